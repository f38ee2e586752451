<?php // Repeating work that keeps nothing does not raise memory use. This sees the runtime's own buffers too.

final class Magic {
    public function __get(string $name): int { return strlen($name); }
    public function __call(string $name, array $arguments): int { return count($arguments); }
}
enum Suit: string { case Hearts = 'H'; }

function inner(int $i): Generator { try { yield $i; yield $i + 1; } finally { $i++; } }
function outer(int $i): Generator { return yield from inner($i); }

$kinds = [
    'abandoned delegation' => function (int $i): void { foreach (outer($i) as $_) { break; } },
    'finished delegation' => fn(int $i): array => iterator_to_array(outer($i)),
    'abandoned fiber' => fn(int $i): mixed => new Fiber(fn(): mixed => Fiber::suspend("at $i"))->start(),
    'rebound closure' => fn(int $i): int => (function () use ($i): int { static $n = 0; return $n += $i; })->call(new Magic),
    'magic members' => fn(int $i): int => new Magic()->{"p$i"} + new Magic()->missing(1, named: 2),
    'dynamic properties' => fn(int $i): object => clone (object) ["p$i" => $i],
    'caught exception' => function (int $i): void { try { Suit::from("s$i"); } catch (ValueError $error) { "$error"; } },
    'loop by reference' => function (int $i): void { $list = [$i, 2]; foreach ($list as &$element) { break; } },
    'weak map' => function (int $i): void { [$map, $key] = [new WeakMap, new Magic]; $map[$key] = WeakReference::create($key); },
    'heap' => fn(int $i): bool => new SplMinHeap()->insert([$i]),
    'output buffer' => function (int $i): void { ob_start(fn(string $text): string => ''); echo $i; ob_end_flush(); },
    'filtered stream' => function (int $i): void {
        $stream = fopen('php://memory', 'w+');
        stream_filter_append($stream, 'convert.base64-encode');
        fwrite($stream, "line $i");
    },
    'serialization' => fn(int $i): mixed => unserialize(serialize([new ArrayObject([$i]), json_decode("{\"a\":$i}")])),
    'pattern' => fn(int $i): string => preg_replace_callback('/(?<digit>\d)/', fn(array $m): string => "$m[1]!", "n$i"),
    'date' => fn(int $i): string => new DateTimeImmutable("@$i")->setTimezone(new DateTimeZone('Europe/Oslo'))->format('c'),
    'incremental hash' => fn(int $i): bool => hash_update(hash_init('sha256'), "$i"),
];

const ROUNDS = 1000;

foreach ($kinds as $name => $work) {
    // The first pass fills caches.
    for ($pass = 0; $pass < 2; $pass++) {
        $before = memory_get_usage();
        for ($i = 0; $i < ROUNDS; $i++) {
            $work($pass * ROUNDS + $i);
        }
    }
    $growth = memory_get_usage() - $before;
    echo $name, ': ', $growth < 4 * ROUNDS ? 'steady' : "grows by $growth", "\n";
}
