<?php
preg_match('/(?<year>\d{4})-(x)?(\d\d)(y)?/', 'on 2024-05', $groups);
echo json_encode($groups), "\n";
preg_match('/(a)(b)?/', 'ca', $groups, PREG_OFFSET_CAPTURE | PREG_UNMATCHED_AS_NULL);
echo json_encode($groups), "\n";
preg_match_all('/a(*MARK:A)|(b)/', 'ab', $groups);
echo json_encode($groups), "\n";

echo json_encode(preg_split('//u', 'né', flags: PREG_SPLIT_NO_EMPTY)), "\n";
echo json_encode(preg_split('/(,)\s*/', 'a, b, c', 2, PREG_SPLIT_DELIM_CAPTURE)), "\n";
echo preg_replace('/(\w)(\w*)/', '${2}$1ay\$', 'pig latin'), "\n";

// The callback uses the very pattern that is calling it.
$nest = function (array $match) use (&$nest) {
    return '<' . preg_replace_callback('/\((.*)\)/', $nest, $match[1]) . '>';
};
echo preg_replace_callback('/\((.*)\)/', $nest, 'a(b(c)d)e'), "\n";

// Text that was found to be UTF-8 is checked again once it changes.
$text = str_repeat('é', 2);
var_dump(preg_match('/./u', $text));
$text .= "\xFF";
var_dump(preg_match('/./u', $text), preg_last_error_msg());
var_dump(preg_match('/(/', ''));
