<?php // What a handler prints is dropped, with a deprecation.

function shout(string $text): string
{
    echo 'dropped';
    return strtoupper($text);
}
set_error_handler(fn($level, $message) => print "[$message]\n");
header_register_callback(fn() => print "before the first byte\n");
ob_start('shout');
echo "first\n";
ob_flush();
echo "second\n";
ob_end_flush();
