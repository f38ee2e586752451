<?php
class Noisy {
    function __construct(public string $name) {}
    function __destruct() { echo "~$this->name\n"; }
    function take($value) {}
}
function fail(int $n) { $local = new Noisy('local'); if ($n) throw new Exception; }
for ($i = 0; $i < 2; $i++) {
    try { (new Noisy('receiver'))->take(fail($argc)); } catch (Exception) { echo "caught\n"; }
}

class Thrower { public $x = 1; function __destruct() { throw new Exception('from the destructor'); } }
function leave() {
    foreach (new Thrower as $x) {
        try { return; } catch (Exception) { echo "too late for this catch\n"; }
    }
}
try { leave(); } catch (Exception $e) { echo $e->getMessage(), "\n"; }
