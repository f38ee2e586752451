<?php // What the destructor of an operand throws is noticed before the result is used.

class Loud {
    public $part = 1;
    function __toString() { return 'text' . $this->part; }
    function __destruct() { throw new Exception; }
}
$uses = [
    fn () => var_dump(new Loud . 'more'),
    fn () => var_dump((string) new Loud),
    fn () => var_dump([0] + [new Loud]),
    fn () => var_dump(new Loud === null),
    fn () => var_dump((new Loud)->part),
    fn () => var_dump(isset((new Loud)->part)),
    function () { $list = [0]; var_dump($list += [new Loud]); },
];
foreach ($uses as $number => $use) {
    try { $use(); } catch (Exception) { echo "caught $number\n"; }
}
try { echo spl_object_id(new Loud); } catch (Exception) { echo "caught after a built-in\n"; }
