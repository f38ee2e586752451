<?php // A site that has found a global or a dynamic property once must see whatever happens to it later.

function bump() { global $counter; return ++$counter; }
function peek() { return $GLOBALS['counter'] ?? 'unset'; }
function query() { return $_GET['page'] ?? 'none'; }
function fill($key) { global $table; $table[$key] = $key; }

for ($round = 0; $round < 6; $round++) {
    echo bump(), ' ', peek(), ' ', query(), "\n";
    match ($round) {
        0 => $_GET['page'] = 'first',
        1 => (function () { unset($GLOBALS['counter'], $_GET); })(),
        2 => $GLOBALS['counter'] = &$other,
        3 => $GLOBALS['_G' . 'ET'] = ['page' => 'second'],
        default => $other = 40,
    };
    // So many names come and go that the table of globals forgets the undefined ones.
    for ($i = 0; $i < 600; $i++) {
        $GLOBALS["passing$round.$i"] = $i;
        unset($GLOBALS["passing$round.$i"]);
    }
    fill($round);
    $before = $table;
    fill("after $round");
    echo count($before), ' ', count($table), "\n";
}

#[AllowDynamicProperties]
class Magical {
    function __get($name) { return "magic $name"; }
    function __isset($name) { return true; }
}
class Declared { public $name = 'declared'; }

$shared = 'shared';
$linked = new stdClass();
$linked->name = &$shared;
$magical = new Magical();
$changing = json_decode('{"name": "decoded"}');
$objects = [$changing, $changing, new Declared(), $linked, $magical, new ArrayObject(['name' => 'element'], 2)];
foreach (['decoded', null, 'gone', 'back'] as $step) {
    if ($step === 'gone') {
        unset($changing->name, $magical->name);
    } else {
        $changing->name = $magical->name = $shared = $step;
    }
    foreach ($objects as $object) {
        echo json_encode([isset($object->name), $object->name ?? '-', @$object->name]);
    }
    echo "\n";
}
