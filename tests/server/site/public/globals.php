<?php // Prints the executable's writable segments, which hold every global of the runtime and of each extension.

$headers = file_get_contents('/proc/self/exe', length: 4096);
$memory = fopen('/proc/self/mem', 'r');
foreach (array_slice(str_split(substr($headers, 64), 56), 0, unpack('v', $headers, 56)[1]) as $header) {
    $segment = unpack('Vtype/Vflags/Poffset/Paddress/Pphysical/Pstored/Psize', $header);
    if ($segment['type'] === 1 && $segment['flags'] & 2) {
        fseek($memory, $segment['address']);
        echo stream_get_contents($memory, $segment['size']);
    }
}
