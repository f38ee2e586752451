<?php
function bind(string $text) { $reference = &$text[0]; }
try { bind('abc'); } catch (Error $e) { echo $e->getMessage(), "\n"; }

function plain() { return 1; }
function rebind() {
    $other = 0;
    $variable = &$other;
    @$variable = &plain();
    echo $other, "\n";
}
rebind();
