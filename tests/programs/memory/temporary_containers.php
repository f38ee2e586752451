<?php
final class Loud {
    public $text;
    public $inner;
    function __construct(public string $name) { $this->text = "text of $name"; }
    function __destruct() { echo "$this->name ends\n"; }
}

function show(...$all) { echo json_encode($all), "\n"; }
function pair(string $name) { return ["first of $name", new Loud($name)]; }
function nested(string $name) {
    $outer = new Loud($name);
    $outer->inner = new Loud("inner $name");
    return $outer;
}
function noted($value) {
    echo "evaluated\n";
    return $value;
}

function run(int $rounds) {
    for ($round = 0; $round < $rounds; $round++) {
        show((new Loud('last argument'))->text);
        show((new Loud('first argument'))->text, noted(1));
        show(pair('element')[0]);
        show(nested('chain')->inner->text);
        switch (new Loud('switch')) {
            case 'other':
                break;
            default:
                echo "default\n";
        }
        show(match (new Loud('match')) { 1 => 2, default => noted(3) }, noted(4));
    }
}
run($argc + 1);
