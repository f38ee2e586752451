<?php
enum Suit: string { case Hearts = 'h'; case Spades = 's'; const WILD = self::Spades; }
class A { function name() { return 'a'; } }
class B extends A { function name() { return 'b'; } }
class C extends A { private function secret() {} function name() { return 'c'; } }

// One site sees many classes, and what is no object.
function names(array $all): string {
    $names = '';
    foreach ([...$all, ...$all] as $one) {
        try { $names .= $one->name(); } catch (Error $e) { $names .= "({$e->getMessage()})"; }
    }
    return $names;
}
echo names([new A, new B, new C, new class extends A {}, null, new stdClass]), "\n";

// A built-in method that is called directly is on the stack trace all the same.
function drain(SplPriorityQueue $queue, Generator $numbers): void {
    for (; $numbers->valid(); $numbers->next()) $queue->insert($numbers->current(), -$numbers->current());
    while (true) echo $queue->extract(), ' ';
}
function numbers(int $fails) { yield 2; yield intdiv(1, $fails); }
foreach ([$argc, 0] as $fails) {
    try {
        drain(new SplPriorityQueue, numbers($fails));
    } catch (Throwable $e) {
        echo $e->getMessage(), "\n", str_replace(__FILE__, '', $e->getTraceAsString()), "\n";
    }
}

function cases(): array {
    for ($all = [], $i = 0; $i < 2; $i++) array_push($all, Suit::Hearts, Suit::WILD === Suit::Spades);
    return $all;
}
echo json_encode(cases()), "\n";
