<?php
foreach (["[s]\n a=1", " [s]\na=1", "\t[s]\n\ta=1", " \t[s]\na=1", "\t [s]\na=1", "a=1\n  [s]\n  b=2\n", " [k] = v"] as $text) {
    echo json_encode([$text, @parse_ini_string($text, true)]), "\n";
}
