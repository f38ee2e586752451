<?php
namespace Shop;
class Price { public $net = 10; function gross() { return $this->net + 1; } }
function total(Price $price) {
    for ($sum = $i = 0; $i < 6; $i++) {
        $sum = $sum * 3 + $price->gross() + $price->net;
        if ($i == 1) $price = eval('return new class extends \Shop\Price { function gross() { return 0; } };');
        if ($i == 3) $price = eval('return new class extends \Shop\Price { public $net = 1 { get => 100; } };');
    }
    return $sum;
}
function early() { return strlen('abc') . PHP_INT_SIZE; }
function late() { return strlen('abc') . PHP_INT_SIZE; }
echo total(new Price), ' ', early(), "\n";
eval('namespace Shop; function strlen($text) { return "own"; } const PHP_INT_SIZE = 1;');
echo early(), ' ', late(), "\n";
