<?php // Includes a library, calls every tenth function, and prints the milliseconds that took.

$started = hrtime(true);
require $argv[1];
for ($number = 0; function_exists("f$number"); $number += 10) {
    "f$number"([['name' => 'Ab', 'n' => 2]]);
}
printf('%.1f', (hrtime(true) - $started) / 1e6);
