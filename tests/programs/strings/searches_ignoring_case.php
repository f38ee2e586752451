<?php
foreach ([0, 250, 262, 264, 266, 268, 530, 536] as $padding) {
    $text = str_repeat('a', $padding) . 'AbC' . str_repeat('b', $padding) . 'aBc.';
    echo json_encode([stripos($text, 'abc'), stripos($text, 'ABC', $padding + 1), strripos($text, 'abc'), strripos($text, 'abc', -5),
        stripos($text, 'x'), strripos($text, ''), strlen(stristr($text, 'BCB') ?: '')]), "\n";
}
echo json_encode([unpack('H*hex/Cfirst', 'AB'), unpack('Ca/Cb/h*hex/Cnext', 'ABCD')]), "\n";
