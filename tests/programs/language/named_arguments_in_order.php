<?php
// Names are resolved by the compiler where the callee is likely, and by the runtime where it is another.
function noted(string $text): string { echo "[$text]"; return $text; }
function three($a, $b = 'b', $c = 'c') { return json_encode([$a, $b, $c, func_get_args()]); }
function rest($a, ...$rest) { return json_encode([$a, $rest]); }
function shared($a, &$b = null) { $b = 'changed'; }
class Loud { function __construct(public string $name) {} function __destruct() { echo "~$this->name"; } }
class Point
{
    function __construct(public int $x = 0, public int $y = 0, public ?Loud $tag = null) {}
    function moved($dx = 0, $dy = 0) { return "$dx,$dy"; }
    function both($dx) { return $this->moved(dy: noted('dy'), dx: $dx) . $this->moved(dy: $dx, dx: noted('dx')); }
    static function origin($x = 1, $y = 2) { return "$x,$y"; }
    function __call($name, $arguments) { return json_encode($arguments); }
}
class Swapped extends Point { function moved($dy = 0, $dx = 0) { return "$dx;$dy"; } }
class Renamed extends Point { function moved($dx = 0, $down = 0) { return 'never'; } }

function attempt(Closure $work): void
{
    try {
        for ($round = 0; $round < 2; $round++) {
            echo $work(), ' ';
        }
    } catch (Error $error) {
        echo get_class($error), ': ', str_replace(__FILE__, 'this file', $error->getMessage()), ' at ', $error->getLine();
    }
    echo "\n";
}

foreach (['three', 'rest'] as $function) {
    attempt(fn () => $function(c: noted('c'), a: noted('a')));
    attempt(fn () => $function(noted('first'), a: noted('a'), c: noted('c')));
    attempt(fn () => $function(d: new Loud('d'), a: noted('a')));
    attempt(fn () => $function(c: 1));
}
attempt(fn () => three(c: noted('c'), a: noted('a')));
attempt(fn () => three(1, c: 3));
attempt(fn () => three(1, a: noted('a'), c: noted('c')));
attempt(fn () => three(d: noted('d'), a: noted('a')));
attempt(fn () => three(b: 1));
attempt(fn () => three(c: @$missing, a: new Loud('a')));
attempt(fn () => rest(b: 1, a: 2));
attempt(function () { shared(b: $out, a: 1); return $out; });
attempt(fn () => json_encode(new Point(y: 2)));
attempt(fn () => json_encode(new Point(tag: new Loud('tag'), x: '3')));
attempt(fn () => json_encode(new Point(y: 'many')));
attempt(fn () => Point::origin(y: 5));
attempt(fn () => (new Point)->unknown(1, z: 2));
attempt(fn () => implode(' ', array_map(fn (Point $point) => $point->both(7), [new Point, new Swapped, new Renamed])));
attempt(fn () => str_pad(length: 4, string: 'a', pad_type: STR_PAD_LEFT));
attempt(fn () => count(new ArrayObject(flags: 0)));
