<?php
// A reference that is never used again still makes its other holder one.
function share(array $items) {
    $unused = &$items[0];
    $copy = $items;
    $items[0] = 'changed';
    return $copy[0];
}
echo share(['original']), "\n";
