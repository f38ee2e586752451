<?php
set_error_handler(function (int $level, string $message, string $file, int $line) {
    echo "$line: $message\n";
});

function unread(): void
{
    $never;
    for ($start; false; $step);
    echo "nothing was read\n";
}
unread();

echo match ($subject) {
    7 => "seven\n",
    null => "null\n",
};
switch ($subject) {
    case 'a':
    case false:
        echo "false\n";
}
