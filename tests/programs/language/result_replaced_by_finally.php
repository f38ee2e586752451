<?php // What waits for a finally block lives until that block drops it.

class Token extends Exception {
    function __construct(public string $name) {}
    function __destruct() { echo "free $this->name\n"; }
}
function say(string $text): string { echo "$text\n"; return $text; }
function replaced() { $local = new Token('local'); try { return new Token('result'); } finally { say('finally'); return say('other'); } }
function thrown() { try { return new Token('result'); } finally { say('finally'); throw new Error(say('error')); } }
function swallowed() { try { throw new Token('exception'); } finally { say('finally'); return say('other'); } }
function nested() { try { try { return new Token('first'); } finally { say('inner'); return new Token('second'); } } finally { say('outer'); } }
function &checked_again(): int { $x = 1; try { return $x; } finally { $x = 'text'; } }
foreach (['replaced', 'thrown', 'swallowed', 'nested', 'checked_again'] as $f) {
    try { $f(); } catch (Error $e) { echo 'caught ', $e->getMessage(), "\n"; }
    echo "end of $f\n";
}
