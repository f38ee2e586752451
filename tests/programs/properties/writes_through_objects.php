<?php // `$a->b->c = …` in a loop, where `b` is usually an object and then is not.

class Link {
    public ?Link $next = null;
    public array $children = [];
    public int $count = 0;
    public $loose;
    function __construct(public readonly ?Link $parent = null, public readonly array $fixed = []) {}
}
class Noisy {
    function __construct(public Link $owner) {}
    function __destruct() { $this->owner->loose = 'overwritten'; }
}

function poke(Link $link, array $links, int $step): void {
    for ($i = 0; $i < 3; $i++) {
        try {
            match ($step) {
                0 => $link->next->count = $i,
                1 => $link->parent->count++,
                2 => $link->children[$i]->count += 2,
                3 => $link->fixed[0]->count++,
                4 => $links[$i]->next = $link,
                5 => $link->loose->count = $link->count = '7',
                6 => print(json_encode($link->loose = [$i])),
            };
            if ($step === 0) {
                unset($link->next->loose);
            }
        } catch (Error $error) {
            echo $error->getMessage(), "\n";
        }
    }
    echo json_encode([array_keys($links), array_keys($link->children)]), "\n";
}

for ($round = 0; $round < 3; $round++) {
    for ($step = 0; $step < 7; $step++) {
        $other = new Link();
        $link = new Link($round ? null : $other, [$other]);
        $link->next = $round === 1 ? null : $other;
        $link->children = $round ? [$other, 5] : [$other, $other, $other];
        $link->loose = [$other, 'text', new Noisy($link)][$round === 2 && $step < 6 ? 1 : $round];
        if ($round === 2) {
            $alias = &$link->next;
        }
        poke($link, $link->children, $step);
        echo $other->count, ' ', $link->count, ' ', gettype($link->loose), "\n";
    }
}

// An update warns of everything that is missing on its way, and an assignment of nothing.
$attempts = [
    function () { $rows['first']['second']->count++; },
    function () { $rows['first']['second']->count = 1; },
    function () { $object = new stdClass(); $object->rows['first']->count .= 'x'; },
    function () { $link = new Link(); unset($link->loose); $link->loose->count--; },
    function () { $link = new Link(); unset($link->next); $link->next->count++; },
    function () { $GLOBALS['missing']->count++; },
];
foreach ($attempts as $attempt) {
    try {
        $attempt();
    } catch (Error $error) {
        echo $error->getMessage(), "\n";
    }
}
