<?php
// A callee's own class is only known to be declared once the call has been reached.
if ($argc) {
    class Late {
        private static function secret() { return 'reached'; }
        static function open() { $name = 'secret'; return self::$name(); }
    }
}
spl_autoload_register(function () { class Later { static function name() { return static::class; } } });
for ($i = 0; $i < 2; $i++) echo Late::open(), ' ', Later::name(), "\n";
