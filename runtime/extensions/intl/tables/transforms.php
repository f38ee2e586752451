<?php // Writes transforms.txt from the Unicode CLDR data of a PHP that has ICU: php transforms.php > transforms.txt
// A row is "ID CHARACTER", a tab and what it becomes. Where two characters affect each other, a row for the pair has
// what to take off the end of the first one's output, a tab, and what to write instead. Any-Latin has the empty id.

const CYRILLIC = [0x400, 0x4FF];
const GREEK = [0x386, 0x3CE];
const ARABIC = [0x621, 0x6D3];
const ALPHABETS = [
    [0x400, 0x45F], GREEK, [0x531, 0x587], [0x5B0, 0x5EA], [0x621, 0x652], [0x901, 0x94D], [0x981, 0x9CD],
    [0xA01, 0xA4D], [0xA81, 0xACD], [0xB01, 0xB4D], [0xB82, 0xBCD], [0xC01, 0xC4D], [0xC82, 0xCCD], [0xD02, 0xD4D],
    [0x3041, 0x3096], [0x30A1, 0x30FC],
];

/** @return list<string> */
function characters(int $first, int $last): array
{
    return array_map(mb_chr(...), array_values(array_filter(range($first, $last), IntlChar::isgraph(...))));
}

/** @return array<string, string> */
function rows(string $id, array $characters, array $alphabets): array
{
    $transliterator = Transliterator::create($id);
    $alone = array_combine($characters, array_map($transliterator->transliterate(...), $characters));
    $rows = array_filter($alone, fn(string $to, string $from) => $to !== $from, ARRAY_FILTER_USE_BOTH);
    foreach ($alphabets as $alphabet) {
        $letters = array_filter($alphabet, fn(string $letter) => isset($rows[$letter]) || $letter === 'ー');
        foreach ($letters as $first) {
            foreach ($letters as $second) {
                $both = $transliterator->transliterate($first . $second);
                // A sigma is marked only where it ends a word, as it does in a pair. A long vowel mark only follows.
                if ($both === $alone[$first] . $alone[$second] || $second === 'σ' || $first === 'ー') {
                    continue;
                }
                $kept = $alone[$first];
                while (!str_starts_with($both, $kept)) {
                    $kept = mb_substr($kept, 0, -1);
                }
                $rows[$first . $second] = substr($alone[$first], strlen($kept)) . "\t" . substr($both, strlen($kept));
            }
        }
    }
    return $rows;
}

$all = [...characters(0x80, 0xABFF), ...characters(0xF900, 0xFFEF)];
$alphabets = array_map(fn(array $range) => characters(...$range), ALPHABETS);
$jamo = [...characters(0x1100, 0x1112), ...characters(0x1161, 0x1175), ...characters(0x11A8, 0x11C2)];
$tables = ['' => rows('Any-Latin', $all, [...$alphabets, $jamo])];
// A hyphen parts the Korean syllables that could be divided otherwise.
foreach (characters(0x11A8, 0x11C2) as $final) {
    foreach (characters(0x1100, 0x1112) as $initial) {
        $isParted = str_contains(transliterator_transliterate('Any-Latin', "\u{1100}\u{1161}$final$initial\u{1161}"), '-');
        $tables[''][$final . $initial] = ($isParted ? "\t-" : "\t") . $tables[''][$initial];
    }
}
$spaces = array_map(mb_chr(...), [0xA0, ...range(0x2000, 0x200A), 0x202F, 0x205F, 0x3000]);
$tables['latin-ascii'] = rows('Latin-ASCII', [...$all, ...$spaces, ...characters(0x1D400, 0x1D7FF)], []);
$languages = [
    'Azerbaijani' => CYRILLIC, 'Belarusian' => CYRILLIC, 'Bulgarian' => CYRILLIC, 'Kazakh' => CYRILLIC,
    'Kirghiz' => CYRILLIC, 'Macedonian' => CYRILLIC, 'Mongolian' => CYRILLIC, 'Russian' => CYRILLIC,
    'Serbian' => CYRILLIC, 'Turkmen' => CYRILLIC, 'Ukrainian' => CYRILLIC, 'Uzbek' => CYRILLIC, 'Greek' => GREEK,
    'Arabic' => ARABIC, 'Persian' => ARABIC, 'Pashto' => ARABIC, 'Armenian' => [0x531, 0x587],
    'Hebrew' => [0x5B0, 0x5EA], 'Georgian' => [0x10A0, 0x10FF], 'Maldivian' => [0x780, 0x7B1],
    'Amharic' => [0x1200, 0x137F],
];
foreach ($languages as $language => $range) {
    $letters = characters(...$range);
    $tables[strtolower("$language-latin/bgn")] = rows("$language-Latin/BGN", $letters, $language === 'Amharic' ? [] : [$letters]);
}
$lines = [];
foreach ($tables as $id => $rows) {
    foreach ($rows as $from => $to) {
        $lines[] = "$id $from\t$to\n";
    }
}
sort($lines, SORT_STRING);
echo implode($lines);
