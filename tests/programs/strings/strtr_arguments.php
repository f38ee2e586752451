<?php // What strtr takes for its second argument depends on whether there is a third.

$named = new class { public function __toString(): string { return 'a'; } };
foreach ([1, 1.5, true, 'a', ['a' => 'b'], new stdClass(), STDIN] as $from) {
    foreach ([fn () => strtr('a1', $from), fn () => strtr('a1', $from, 'x')] as $call) {
        try {
            echo $call(), "\n";
        } catch (TypeError $error) {
            echo $error->getMessage(), "\n";
        }
    }
}
echo strtr('a1', $named, 'x'), "\n";
set_error_handler(fn ($level, $message) => print "$message\n");
echo strtr('a1', null, 'x'), "\n";
