<?php
// The loop borrows the list from the object that it replaces, so the new object cannot take the old one's place.
class Shelf {
    public array $list = [1, 2, 3];
}

function restock(int $rounds): int {
    $shelf = new Shelf;
    $sum = 0;
    for ($round = 0; $round < $rounds; $round++) {
        foreach ($shelf->list as $item) {
            $sum += $item;
            $shelf = new Shelf;
        }
    }
    return $sum + $shelf->list[2]++;
}

for ($rounds = 1; $rounds < 4; $rounds++) {
    echo restock($rounds + $argc), "\n";
}
