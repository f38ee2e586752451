<?php

enum Suit: string
{
    case Hearts = 'H';
}

class Card
{
    public int $rank;
    protected Suit $suit = Suit::Hearts;
    private array $marks = [0.1, -0.0, 1e100, "it's"];
    public ?Card $next = null;
}

$card = new Card();
$shared = 1;
$values = [PHP_INT_MIN, 'key' => &$shared, $card, (object) [3 => false]];
var_dump($values);
print_r($values);
var_export($values);
$card->next = $card;
var_dump($card);
print_r($card);
