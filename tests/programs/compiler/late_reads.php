<?php
// `??=` reads a variable once for the test and again for the write. Any other key is evaluated once.
function coalescing(int $index) {
    $list = [];
    $list[$index] ??= ++$index;
    $list[$index + 10] ??= ++$index;
    $list[$missing] ??= 'undefined key';
    $object = new stdClass;
    $name = 'before';
    $object->$name ??= $name = 'after';
    echo json_encode([$list, $object]), "\n";
}

function cases(int $one) {
    $subject = $one;
    switch ($subject) {
        case $subject = 5:
            echo "changed\n";
    }
    switch ($missing) {
        case 'list':
        case '0':
        case '':
        case 'edit':
            echo "empty\n";
    }
    switch ($missing) {
        case $one:
        case 2:
    }
    switch ($missing) {
        default:
    }
    echo match ($missing) { 1, 2, 'three' => 'key', default => 'one look-up' }, "\n";
    echo match ($missing) {
        1.5 => 'float',
        null => 'null',
        true => 'true',
    }, "\n";
    echo match ($missing) { default => 'default' }, "\n";
    try {
        match ($missing) { $one => 1, 2.5 => 2 };
    } catch (UnhandledMatchError $error) {
        echo $error->getMessage(), "\n";
    }
}

function interpolation(int $index) {
    $list = ['a', 'b', 'c', 'd'];
    echo "$index{$list[$index++]}$index", ' ', "$index{$list[$index++]}", ' ', $index . $list[$index++] . $index, "\n";
}

coalescing($argc);
cases($argc);
interpolation($argc);
