<?php
$names = ['img12', 'img10', 'IMG2', 'img1', 'img01'];
usort($names, strnatcasecmp(...));
echo implode(' ', $names), "\n";

$versions = ['1.0', '1.0pl1', '1.0-dev', '1.0RC1', '1.0.0', '1.0b2', '1.10', '1.9'];
usort($versions, version_compare(...));
echo implode(' ', $versions), "\n";

echo levenshtein('kitten', 'sitting'), ' ', similar_text('World', 'Word', $percent), ' ', round($percent, 1), "\n";
echo soundex('Tymczak'), ' ', metaphone('Knightly school'), ' ', str_increment('Az9'), ' ', str_decrement('100'), "\n";
