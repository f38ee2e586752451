<?php

function attempt(callable $work): void
{
    try {
        echo json_encode($work(), JSON_PRESERVE_ZERO_FRACTION | JSON_UNESCAPED_SLASHES), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}

set_error_handler(function (int $level, string $message) {
    echo "[$level] $message\n";
});

enum Level
{
    case High;
}

class Node
{
    public $peer;
    protected $weight = 1.5;
    private $level = Level::High;

    public function __wakeup()
    {
        echo "woke\n";
    }
}

class Packed
{
    public function __construct(public array $items) {}

    public function __serialize(): array
    {
        return $this->items;
    }

    public function __unserialize(array $items): void
    {
        $this->items = array_reverse($items);
    }
}

$node = new Node();
$node->peer = $node;
$shared = [1];
$text = serialize([$node, &$shared, &$shared, new Packed([$node, 'x'])]);
echo strtr($text, "\0", '~'), "\n";
$copy = unserialize($text);
$copy[1][] = 2;
var_dump($copy[0]->peer === $copy[0], $copy[2], $copy[3]->items[1] === $copy[0]);

$unknown = unserialize('O:4:"Gone":1:{s:1:"a";i:1;}');
print_r($unknown);
echo serialize($unknown), "\n";
foreach (['a:1:{i:0;', 's:9:"ab";', 'i:1;i:2;', 'E:9:"Level:Low";', 'O:7:"Closure":0:{}'] as $bad) {
    attempt(fn() => unserialize($bad));
}
attempt(fn() => unserialize('a:1:{i:0;a:1:{i:0;N;}}', ['max_depth' => 1]));
