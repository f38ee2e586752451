<?php // A site that knows a property from one class meets subclasses that keep, shadow, hook or unset it.

class Base
{
    public $size = 1;
    private $secret = 'base';
    function secretOf($other) { return $other->secret ?? 'none'; }
}
class Same extends Base { public $more = 2; }
class Again extends Base { public $size = 3; private $secret = 'again'; }
class Hooked extends Base { public $size = 4 { get => $this->size * 10; set => $value + 100; } }
class Emptied extends Base
{
    function __construct() { unset($this->size); }
    function __get($name) { return 7; }
}
class Stranger { public $first = 0; public $size = 5; public $secret = 'open'; }

function grow($object) { $object->size += 1; return $object->size; }

for ($round = 0; $round < 3; $round++) {
    foreach ([new Base(), new Same(), new Again(), new Hooked(), new Emptied(), new Stranger(), new Same()] as $object) {
        echo $object->size, ' ', grow($object), ' ', new Base()->secretOf($object), '; ';
    }
    echo "\n";
}
