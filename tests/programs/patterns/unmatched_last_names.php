<?php // A match has keys only up to the last group that took part.

foreach (['a', 'ab', 'ac', 'abc', 'a'] as $text) {
    preg_match('/(a)(?<second>b)?(?<third>c)?/', $text, $groups);
    $groups[] = 'next';
    echo json_encode($groups), "\n";
}
echo json_encode([preg_split('/x*/u', 'éxà'), preg_replace('/b*/', '-', 'abc'), preg_replace('/b/', '[$0]', 'abc')]), "\n";
