<?php
// Writes the tables in this folder, by asking php about every byte sequence and every character. Run it with php.
// src/encoding/table.rs describes the format.

const BAD = 0x10FFFD;

// Each encoding, and the one whose table it corrects.
const BASES = [
    'EUC-JP' => null, 'eucJP-win' => 'EUC-JP', 'CP51932' => 'EUC-JP', 'EUC-JP-2004' => 'EUC-JP',
    'SJIS' => null, 'CP932' => 'SJIS', 'SJIS-win' => 'CP932', 'SJIS-mac' => 'SJIS', 'SJIS-2004' => 'SJIS',
    'SJIS-Mobile#DOCOMO' => 'SJIS-win', 'SJIS-Mobile#KDDI' => 'SJIS-win', 'SJIS-Mobile#SOFTBANK' => 'SJIS-win',
    'CP936' => null, 'EUC-CN' => 'CP936', 'GB18030' => 'CP936', 'GB18030-2022' => 'GB18030', 'HZ' => 'EUC-CN',
    'BIG-5' => null, 'CP950' => 'BIG-5', 'EUC-TW' => null, 'UHC' => null, 'EUC-KR' => 'UHC', 'ISO-2022-KR' => 'EUC-KR',
    'JIS' => 'EUC-JP', 'ISO-2022-JP' => 'JIS', 'ISO-2022-JP-MS' => 'CP51932', 'ISO-2022-JP-2004' => 'EUC-JP-2004',
    'ISO-2022-JP-MOBILE#KDDI' => 'CP51932', 'CP50221' => 'eucJP-win', 'CP50220' => 'CP50221', 'CP50222' => 'CP50221',
    'UTF-8-Mobile#DOCOMO' => null, 'UTF-8-Mobile#KDDI-A' => null, 'UTF-8-Mobile#KDDI-B' => null,
    'UTF-8-Mobile#SOFTBANK' => null, 'ArmSCII-8' => null, 'CP850' => null, 'KOI8-U' => null,
];

// These read JIS X 0212, but do not write it.
const WITHOUT_SUPPLEMENT = ['ISO-2022-JP', 'CP50220', 'CP50221', 'CP50222'];

// What selects a set in an encoding that shifts: the size of its characters, and what their keys add to their bytes.
const SHIFTS = [
    "\e(J" => [1, 0x100], "\e(I" => [1, 0x8E80], "\e\$B" => [2, 0x8080], "\e\$(Q" => [2, 0x8080],
    "\e\$(D" => [2, 0x8F8080], "\e\$(P" => [2, 0x8F8080], "\e\$(?" => [2, 0x8F8080],
    "\e\$)C\x0E" => [2, 0x8080], "\x0E" => [1, 0x8E80], '~{' => [2, 0x8080],
];

function decode(string $bytes, string $encoding): array
{
    mb_substitute_character(BAD);
    return array_values(unpack('N*', mb_convert_encoding($bytes, 'UTF-32BE', $encoding)));
}

function isText(array $codes): bool
{
    return $codes !== [] && !in_array(BAD, $codes, true);
}

function shiftsOf(string $encoding): array
{
    $escapes = match (true) {
        $encoding === 'HZ' => ['~{'],
        $encoding === 'ISO-2022-KR' => ["\e\$)C\x0E"],
        $encoding === 'ISO-2022-JP-2004' => ["\e\$(Q", "\e\$(P"],
        $encoding === 'ISO-2022-JP-MS' => ["\e(J", "\e(I", "\e\$B", "\e\$(?"],
        preg_match('/JP-MOBILE/', $encoding) === 1 => ["\e(J", "\e(I", "\e\$B"],
        preg_match('/^(JIS|ISO-2022|CP5022)/', $encoding) === 1 => ["\e(J", "\e(I", "\e\$B", "\e\$(D"],
        default => [],
    };
    return array_intersect_key(SHIFTS, array_flip($escapes));
}

function keyOf(string $bytes, string $encoding): ?int
{
    if (str_starts_with($encoding, 'UTF-8')) {
        return mb_strlen($bytes, 'UTF-8') === 1 ? mb_ord($bytes, 'UTF-8') : null;
    }
    if (str_starts_with($encoding, 'GB18030') && strlen($bytes) === 4) {
        [, $a, $b, $c, $d] = unpack('C*', $bytes);
        return 0x1000000 + ((($a - 0x81) * 10 + $b - 0x30) * 126 + $c - 0x81) * 10 + $d - 0x30;
    }
    if (shiftsOf($encoding) === []) {
        return strlen($bytes) <= 4 ? hexdec(bin2hex($bytes)) : null;
    }
    foreach (SHIFTS as $shift => [$size, $offset]) {
        if (strlen($bytes) > strlen($shift) + $size && str_starts_with($bytes, $shift)) {
            return hexdec(bin2hex(substr($bytes, strlen($shift), $size))) + $offset;
        }
    }
    return ord($bytes[-1]);
}

// Follows every sequence that starts with `$prefix`. One that takes the next byte with it is a prefix too.
function explore(string $prefix, string $encoding, array &$table): void
{
    for ($byte = 0; $byte < 256; $byte++) {
        $bytes = $prefix . chr($byte);
        $codes = decode($bytes, $encoding);
        $isWide = str_starts_with($encoding, 'GB18030') && strlen($bytes) === 2 && ctype_digit($bytes[1]);
        if (isText($codes) || $bytes === "\e") {
            $table['read'][hexdec(bin2hex($bytes))] = $bytes === "\e" ? [0x1B] : $codes;
        } elseif (strlen($bytes) === 2 && count($codes) > 1) {
            $table['apart'][hexdec(bin2hex($bytes))] = true;
        } elseif (!$isWide && strlen($bytes) < 4 && count(decode("$bytes\0", $encoding)) === 1) {
            $table['prefix'][hexdec(bin2hex($bytes))] = true;
            explore($bytes, $encoding, $table);
        }
    }
}

function measureReading(string $encoding): array
{
    $table = ['read' => [], 'prefix' => [], 'apart' => [], 'size' => [], 'write' => []];
    $try = function (string $bytes, int $key) use ($encoding, &$table): void {
        $codes = decode($bytes, $encoding);
        if (isText($codes)) {
            $table['read'][$key] = $codes;
        }
    };
    if (str_starts_with($encoding, 'UTF-8')) {
        foreach (range(0xE000, 0xF8FF) as $code) {
            $try(mb_chr($code), $code);
        }
        $table['read'] = array_filter($table['read'], fn ($codes, $key) => $codes !== [$key], ARRAY_FILTER_USE_BOTH);
        return $table;
    }
    if (shiftsOf($encoding) !== []) {
        $table['read'] = array_map(fn ($code) => [$code], range(0, 0x7F));
        foreach (shiftsOf($encoding) as $shift => [$size, $offset]) {
            foreach (range(0x21, $size === 2 ? 0x97 : 0x7E) as $first) {
                foreach ($size === 2 ? array_map('chr', range(0x21, 0x7E)) : [''] as $second) {
                    $bytes = chr($first) . $second;
                    if ($first < 0x7F || count(decode($shift . $bytes, $encoding)) === 1) {
                        $try($shift . $bytes, hexdec(bin2hex($bytes)) + $offset);
                    }
                }
            }
        }
        return $table;
    }
    explore('', $encoding, $table);
    for ($index = 0; $index < 50400 && str_starts_with($encoding, 'GB18030'); $index++) {
        $digits = [0x81 + intdiv($index, 12600), 0x30 + intdiv($index, 1260) % 10, 0x81 + intdiv($index, 10) % 126];
        $try(pack('C*', ...$digits) . $index % 10, 0x1000000 + $index);
    }
    for ($lead = 0x80; $lead < 256 && !str_starts_with($encoding, 'GB18030'); $lead++) {
        $table['size'][$lead] = strlen(mb_str_split(chr($lead) . 'aaaa', 1, $encoding)[0]);
    }
    return $table;
}

// Only where writing is not the reverse of reading, with the lowest key for what has several.
function measureWriting(string $encoding, array $read): array
{
    $reverse = $written = [];
    foreach ($read as $key => $codes) {
        if ($key < 0x8F0000 || !in_array($encoding, WITHOUT_SUPPLEMENT, true)) {
            $reverse[pack('N*', ...$codes)] ??= $key;
        }
    }
    $texts = array_keys($reverse);
    foreach (range(0xFF61, 0xFF9F) as $kana) {
        array_push($texts, pack('N*', $kana, 0xFF9E), pack('N*', $kana, 0xFF9F));
    }
    $last = str_starts_with($encoding, 'GB18030') ? 0xFFFF : 0x2FFFF;
    foreach ([...range(0, 0xD7FF), ...range(0xE000, $last), ...$last > 0xFFFF ? range(0xFE000, 0xFEFFF) : []] as $code) {
        $texts[] = pack('N', $code);
    }
    mb_substitute_character('none');
    $encode = fn (string $text) => mb_convert_encoding($text, $encoding, 'UTF-32BE');
    foreach ($texts as $text) {
        $bytes = $encode($text);
        $key = $bytes === '' ? null : keyOf($bytes, $encoding);
        $expected = $reverse[$text] ?? null;
        // For what it lacks, php's ISO-2022-KR writes the number of the code point, which reads as something else.
        $key = $encoding === 'ISO-2022-KR' ? $expected : $key;
        if (strlen($text) > 4) {
            mb_substitute_character(BAD);
            $isOneCharacter = $expected !== null || count(decode($bytes, $encoding)) === 1;
            mb_substitute_character('none');
            $key = $isOneCharacter && $bytes !== implode(array_map($encode, str_split($text, 4))) ? $key : null;
        } elseif (str_starts_with($encoding, 'UTF-8')) {
            $expected ??= unpack('N', $text)[1];
        }
        if ($key !== $expected) {
            $written[implode('+', array_map('hex', unpack('N*', $text)))] = $key === null ? '-' : hex($key);
        }
    }
    return $written;
}

function hex(int $number): string
{
    return sprintf('%X', $number);
}

// Splits a map into runs of consecutive keys, in each of which `$continues` holds for neighbouring values.
function runs(array $map, Closure $continues): array
{
    ksort($map);
    $runs = [];
    foreach ($map as $key => $value) {
        if (!array_key_exists($key - 1, $map) || !$continues($map[$key - 1], $value)) {
            $start = $key;
        }
        $runs[$start][] = $value;
    }
    return $runs;
}

function span(int $start, array $run): string
{
    return hex($start) . (count($run) > 1 ? '-' . hex($start + count($run) - 1) : '');
}

function lines(array $table, array $base): Generator
{
    foreach (['prefix', 'apart'] as $kind) {
        foreach (runs($table[$kind], fn () => true) as $start => $run) {
            yield "$kind " . span($start, $run);
        }
    }
    foreach (runs(array_diff($table['size'], [1]), fn ($one, $two) => $one === $two) as $start => $run) {
        yield 'size ' . span($start, $run) . " $run[0]";
    }
    foreach (runs(array_diff_key($base, $table['read']), fn () => true) as $start => $run) {
        yield 'drop ' . span($start, $run);
    }
    $own = array_filter($table['read'], fn ($codes, $key) => $codes !== ($base[$key] ?? null), ARRAY_FILTER_USE_BOTH);
    $letters = [];
    foreach (runs($own, fn ($one, $two) => count($one) === 1 && $two === [$one[0] + 1]) as $start => $run) {
        $text = mb_convert_encoding(pack('N*', ...array_merge(...$run)), 'UTF-8', 'UTF-32BE');
        if (count($run) < 8 && count($run[0]) === 1 && !preg_match('/[\p{Cc}\p{Cf}\p{Co}\p{Z}\p{M}]/u', $text)) {
            $letters += array_combine(range($start, $start + count($run) - 1), mb_str_split($text));
        } else {
            yield 'read ' . span($start, $run) . ' ' . implode('+', array_map('hex', $run[0]));
        }
    }
    foreach (runs($letters, fn () => true) as $start => $run) {
        yield 'text ' . hex($start) . ' ' . implode($run);
    }
    foreach ($table['write'] as $codes => $key) {
        yield "write $codes $key";
    }
}

$readings = [];
foreach (BASES as $encoding => $base) {
    $table = measureReading($encoding);
    ksort($table['read']);
    $table['write'] = measureWriting($encoding, $table['read']);
    $readings[$encoding] = $table['read'];
    $lines = [...$base === null ? [] : ["base $base"], ...lines($table, $base === null ? [] : $readings[$base])];
    if (in_array($encoding, WITHOUT_SUPPLEMENT, true)) {
        $lines[] = 'unwritten 8F0000-8FFFFF';
    }
    file_put_contents(__DIR__ . '/' . strtolower(strtr($encoding, '#', '-')) . '.txt', implode("\n", $lines) . "\n");
}

// As UTF-7, a common character is likelier than its ASCII spelling is as ASCII, and a rare one is not.
$common = [];
foreach ([...range(0x80, 0xD7FF), ...range(0xE000, 0xFFFF)] as $code) {
    if (mb_detect_encoding(mb_convert_encoding(mb_chr($code), 'UTF-7', 'UTF-8'), ['ASCII', 'UTF-7']) === 'UTF-7') {
        $common[$code] = true;
    }
}
$spans = array_map(span(...), array_keys($runs = runs($common, fn () => true)), $runs);
file_put_contents(__DIR__ . '/common.txt', wordwrap(implode(' ', $spans), 120) . "\n");
