<?php // Leaves state behind in many parts of the runtime.

final class Counter
{
    public static int $requests = 0;
}

define('LEFT', ++Counter::$requests);
ini_set('precision', '3');
putenv('LEFT=1');
date_default_timezone_set('Asia/Tokyo');
mb_internal_encoding('ISO-8859-1');
mt_srand(7);
strtok('a b', ' ');
json_decode('{');
bcscale(9);
libxml_use_internal_errors(true);
simplexml_load_string('<a');
openssl_random_pseudo_bytes(4);
stream_wrapper_unregister('data');
$left = [fopen(__FILE__, 'r'), new Fiber(fn () => Fiber::suspend()), umask(0o077)];
$left[1]->start();
echo LEFT, ' ', $left[2], ' ', count(scandir('/proc/self/fd'));
