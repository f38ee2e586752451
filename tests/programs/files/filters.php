<?php

class Brackets extends php_user_filter
{
    public function filter($in, $out, &$consumed, bool $closing): int
    {
        while ($bucket = stream_bucket_make_writeable($in)) {
            $consumed += $bucket->datalen;
            $bucket->data = "[$bucket->data]";
            stream_bucket_append($out, $bucket);
        }
        return PSFS_PASS_ON;
    }
}

stream_filter_register('brackets', Brackets::class);
$output = fopen('php://output', 'w');
stream_filter_append($output, 'brackets');
$rotation = stream_filter_prepend($output, 'string.rot13');
fwrite($output, 'abc');
stream_filter_remove($rotation);
fwrite($output, 'abc');
fclose($output);

echo "\n", file_get_contents('php://filter/read=string.toupper|convert.base64-encode/resource=data:,four'), "\n";
