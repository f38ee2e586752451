<?php // Serialized properties may come in any order, twice, or under an older visibility.

#[AllowDynamicProperties]
class Base { private $secret = 'base'; protected $shared = 0; public $open = 0; }
class Derived extends Base { private $secret = 'derived'; public int $unset; public $last = 0; }

$properties = ["\0Base\0secret", "\0*\0shared", 'open', "\0Derived\0secret", 'last', 'shared', 'extra', 'open'];
foreach ([$properties, array_reverse($properties)] as $names) {
    $body = implode(array_map(fn ($name, $index) => serialize($name) . "i:$index;", $names, array_keys($names)));
    $object = unserialize('O:7:"Derived":8:{' . $body . '}');
    echo addcslashes(serialize($object), "\0"), "\n", json_encode([$object, new Derived()]), "\n";
}
