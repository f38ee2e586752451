<?php

require __DIR__ . '/generator.php';

enum Suit
{
    case Hearts;
}

#[AllowDynamicProperties]
class Record
{
    public function __construct(public mixed $open, protected mixed $shared, private int $own)
    {
    }
}

class Packed
{
    public function __construct(private mixed $content)
    {
    }

    public function __serialize(): array
    {
        return [$this->content];
    }

    public function __unserialize(array $data): void
    {
        $this->content = $data[0] ?? null;
    }
}

/** Objects, some of them shared or in a cycle, and references. */
function anyGraph(): array
{
    $nodes = [anyData(anyBytes(...), 1)];
    for ($left = mt_rand(1, 5); $left > 0; $left--) {
        $nodes[] = match (mt_rand(0, 6)) {
            0 => new Record(pick($nodes), pick($nodes), anyInt()),
            1 => new Packed(pick($nodes)),
            2 => (object) ['name' => pick($nodes)],
            3 => Suit::Hearts,
            4 => new ArrayObject([pick($nodes)]),
            5 => SplFixedArray::fromArray([pick($nodes)]),
            6 => anyData(anyBytes(...), 1),
        };
        if (end($nodes) instanceof Record && mt_rand(0, 1)) {
            end($nodes)->open = end($nodes);
        }
    }
    $nodes[] = &$nodes[mt_rand(0, count($nodes) - 1)];
    return $nodes;
}

const TOKENS = [
    'N;', 'b:1;', 'i:-1;', 'd:INF;', 'd:1e999;', 's:1:"a";', 'S:1:"\\61";', 'a:0:{}', 'a:1:{', 'O:8:"stdClass":1:{', 'R:1;',
    'r:1;', 'R:2;', 'r:3;', 'E:11:"Suit:Hearts";', 'C:11:"ArrayObject":2:{x:}', '}', '"', ':', ';', '-', '+', '0',
    '99999999999999999999', '4294967296', '2147483647',
];

check('data comes back', function (): bool {
    $data = anyData(anyBytes(...));
    return outcome(unserialize(...), serialize($data)) === $data;
});

check('a graph keeps its shape', function (): bool {
    $text = serialize(anyGraph());
    return serialize(unserialize($text)) === $text;
});

check('no part of a text is a text', function (): bool {
    $text = serialize([anyData(anyBytes(...))]);
    return outcome(unserialize(...), substr($text, 0, mt_rand(0, strlen($text) - 1))) === false;
});

check('what a damaged text gives can be written and read again', function (): bool {
    $again = outcome(fn(string $text) => serialize(unserialize($text)), damaged(serialize(anyGraph()), TOKENS));
    return $again === null || $again === 'b:0;' || outcome(fn() => unserialize($again) !== false);
});
