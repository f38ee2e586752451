<?php
set_error_handler(function (int $level, string $message, string $file, int $line) {
    echo "$line: $message\n";
});
spl_autoload_register(function (string $class) {
    echo "loading $class\n";
    class Registry
    {
        public static int $entry;
    }
});

function value(): string
{
    echo "evaluating\n";
    return '12';
}
var_dump(Registry::$entry = value());

class Loud
{
    public function __toString(): string
    {
        echo "converting\n";
        return 'loud';
    }
}
echo new Loud . [1], "\n";
eval('echo "running\n"; var_dump(((object) ["Array" => 1])->{[]});');
