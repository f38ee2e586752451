<?php

// A point without digits is no precision, except for floats.
printf("[%.s] [%5.s] [%.d] [%.x] [%.f] [%.e]\n", 'abc', 'abc', 12, 255, 1.55, 1.55);

// A conversion whose width is missing takes no value.
foreach (['%*d %s', '%.*2$-+o'] as $format) {
    try {
        sprintf($format);
    } catch (ArgumentCountError $error) {
        echo $error->getMessage(), "\n";
    }
}

// Ranges can share an end, and order their bytes as signed.
echo json_encode([sscanf('-2.7', '%[a-z- ]'), sscanf('-2', '%[a-c-9]'), sscanf('0x', "%[a-\x8B]")]), "\n";

// Delete is a character of its own, even in a broken sequence.
echo bin2hex(htmlspecialchars("\xE0\x7F")), ' ', bin2hex(json_encode("\xC6\x7F", JSON_INVALID_UTF8_IGNORE)), "\n";

// More elements than the rest of the text could hold.
unserialize('a:3:{i:0;');

// A message ends a date at its first NUL byte.
try {
    new DateTime("2024-13-45\0 more");
} catch (Exception $error) {
    echo $error->getMessage(), "\n";
}
