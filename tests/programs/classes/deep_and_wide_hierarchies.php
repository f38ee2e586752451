<?php // `instanceof` and type checks, for more ancestors and interfaces than a class has places for.

interface Root {}
class Level0 implements Root {}
for ($depth = 1; $depth <= 40; $depth++) {
    $parent = 'Level' . ($depth - 1);
    eval("interface Mark$depth {} class Level$depth extends $parent implements Mark$depth {}");
}
class Branch extends Level20 {}

function takes(Level30 $level): string { return 'taken'; }

foreach ([new Level0(), new Level7(), new Branch(), new Level30(), new Level40(), new stdClass()] as $object) {
    echo get_class($object), ' ';
    for ($depth = 1; $depth <= 40; $depth++) {
        echo (int) ($object instanceof ("Level$depth")) + (int) ($object instanceof ("Mark$depth"));
    }
    echo ' ', json_encode([$object instanceof Root, $object instanceof Level8, $object instanceof Mark21, $object instanceof Branch]);
    try {
        echo ' ', takes($object), "\n";
    } catch (TypeError) {
        echo "refused\n";
    }
}
