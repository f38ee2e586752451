<?php
printf("[%5d] [%-5d] [%05d] [%+d] [%x] [%b] [%u] [%c]\n", 42, 42, -42, 42, 255, 5, -1, 65);
printf("[%.2f] [%8.3f] [%e] [%.1E] [%g] [%G]\n", 1.005, -M_PI, 1234.5, 0.00012, 1e6, 1e-7);
printf("[%'*8s] [%-8s] [%.2s] [%2\$s] [%*d]\n", 'ab', 'cd', 'efg', 4, 7);
echo number_format(1234567.891, 2, ',', '.'), ' ', number_format(-0.4), ' ', number_format(1250, -2), "\n";
echo wordwrap('A very long woooooooooooord.', 8, "|", true), ' ', str_pad('x', 6, 'ab', STR_PAD_BOTH), "\n";
echo json_encode(sscanf('age: 42 0x1F 2.5e1 abc-d', 'age: %d %i %f %[a-c]%n')), "\n";
echo json_encode(str_getcsv('a, "b ""c"" d",e', escape: '')), "\n";
echo json_encode(unpack('nbig/vlittle/c2byte/Z*text', pack('nvc2Z*', 258, 258, -1, 1, 'end'))), "\n";

foreach (['%s %s', '%y', '%0$s'] as $format) {
    try {
        sprintf($format, 1) . '';
    } catch (Error $error) {
        echo $error::class, ': ', $error->getMessage(), "\n";
    }
}
