<?php // What a constant expression may not do to an object.

enum Size: int { case Small = 1; }
const BOX = new ArrayObject([1]);
const LIST_ = [1, 2];
function allowed($a = Size::Small->value, $b = LIST_[1], $c = [...LIST_]) { return json_encode([$a, $b, $c]); }
function property($a = BOX->size) {}
function element($a = BOX[0]) {}
function spread($a = [...BOX]) {}
function written() { $f = function (&$it) {}; $f(LIST_[0]); }
foreach (['allowed', 'property', 'element', 'spread', 'written'] as $f) {
    try { echo $f(), "\n"; } catch (Error $e) { echo $e->getMessage(), "\n"; }
}
