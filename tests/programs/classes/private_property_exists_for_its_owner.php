<?php
class Base
{
    private $own = 1;

    public function sees(object|string $subject): bool
    {
        return property_exists($subject, 'own');
    }
}

class Heir extends Base
{
}

$heir = new Heir();
var_dump($heir->sees($heir), $heir->sees(Heir::class), property_exists($heir, 'own'));
