<?php // Calls the common built-ins on a small input and on two larger ones, one ten times the other.
//
// Without arguments it prints a checksum for each. With `times` it prints the nanoseconds that a call takes, and with
// `times FILE` how many times as fast it is as the run that printed FILE:
//
//     php -n survey.php times > php.tsv
//     sengi run survey.php times php.tsv

const SIZES = [4, 100, 1000];

final class Item
{
    public function __construct(public int $id, public string $name, protected float $price)
    {
    }
}

final class Input
{
    public string $text, $copy, $wide, $markup, $digits, $csv, $json, $serializedRows, $serializedObjects;
    public array $ints, $words, $map, $rows, $objects;
    public DateTimeImmutable $day;

    public function __construct(public int $size)
    {
        $this->text = 'The ' . str_repeat('quick fox ', $size >> 1) . 'end!';
        $this->copy = strrev(strrev($this->text));
        $this->wide = str_repeat('Größe café ', $size >> 1) . 'end!';
        $this->markup = str_repeat('<a href="x">this &amp; that</a> ', $size >> 2);
        $this->digits = str_repeat('12', $size);
        $this->ints = array_map(fn ($index) => $index * 7919 % 1009, range(1, $size));
        $this->words = array_map(fn ($int) => "w$int", $this->ints);
        $this->map = array_combine($this->words, array_reverse($this->words));
        $this->rows = array_map(fn ($id) => ['id' => $id, 'name' => "item $id", 'price' => $id / 4.0], $this->ints);
        $this->objects = array_map(fn ($row) => new Item(...$row), $this->rows);
        $this->csv = implode(',', $this->words);
        $this->json = json_encode($this->rows);
        $this->serializedRows = serialize($this->rows);
        $this->serializedObjects = serialize($this->objects);
        $this->day = new DateTimeImmutable("2024-03-09 +$size days", new DateTimeZone('Europe/Paris'));
    }
}

function changed(array $array, Closure $change, mixed ...$arguments): array
{
    $change($array, ...$arguments);

    return $array;
}

/** The least of a few short runs, which leaves out what else the machine was doing. */
function nanoseconds(Closure $call, Input $input): float
{
    $least = INF;
    for ($rounds = 1, $runs = 0; $runs < 4;) {
        $start = hrtime(true);
        for ($round = 0; $round < $rounds; $round++) {
            $call($input);
        }
        $elapsed = hrtime(true) - $start;
        if ($elapsed < 200_000) {
            $rounds *= 2;
            continue;
        }
        $least = min($least, $elapsed / $rounds);
        $runs++;
    }

    return $least;
}

function checksum(Closure $call, Input $input): int
{
    for ($round = 0; $round < 4000 / $input->size; $round++) {
        $result = $call($input);
    }

    return crc32(serialize($result));
}

$calls = [
    'substr' => fn ($in) => substr($in->text, 3, -3),
    'strpos' => fn ($in) => strpos($in->text, 'end'),
    'stripos' => fn ($in) => stripos($in->text, 'END'),
    'strrpos' => fn ($in) => strrpos($in->text, 'The'),
    'strripos' => fn ($in) => strripos($in->text, 'the'),
    'strstr' => fn ($in) => strstr($in->text, 'end'),
    'strrchr' => fn ($in) => strrchr($in->text, ' '),
    'strpbrk' => fn ($in) => strpbrk($in->text, '!?'),
    'str_contains' => fn ($in) => str_contains($in->text, 'absent'),
    'str_ends_with' => fn ($in) => str_ends_with($in->text, 'end!'),
    'substr_count' => fn ($in) => substr_count($in->text, ' '),
    'substr_compare' => fn ($in) => substr_compare($in->text, 'end!', -4),
    'substr_replace' => fn ($in) => substr_replace($in->text, 'x', 3, 2),
    'strspn' => fn ($in) => strspn($in->digits, '0123456789'),
    'strcspn' => fn ($in) => strcspn($in->text, "!\n"),
    'str_replace, a word' => fn ($in) => str_replace('fox', 'wolf', $in->text),
    'str_replace, a byte' => fn ($in) => str_replace(' ', '_', $in->text),
    'str_replace, lists' => fn ($in) => str_replace(["\r\n", "\r", 'fox'], ["\n", "\n", 'wolf'], $in->text),
    'str_ireplace' => fn ($in) => str_ireplace('FOX', 'wolf', $in->text),
    'strtr, bytes' => fn ($in) => strtr($in->text, '\\ ', '/_'),
    'strtr, few pairs' => fn ($in) => strtr($in->text, ['fox' => 'wolf', '%name%' => 'x', 'end' => 'stop']),
    'strtr, many pairs' => fn ($in) => strtr('a w1 and a w2', $in->map),
    'strtolower' => fn ($in) => strtolower($in->text),
    'strtoupper' => fn ($in) => strtoupper($in->text),
    'ucfirst' => fn ($in) => ucfirst($in->digits),
    'ucwords' => fn ($in) => ucwords($in->text),
    'trim' => fn ($in) => trim($in->text),
    'rtrim' => fn ($in) => rtrim($in->text, '.,!?'),
    'str_repeat, a byte' => fn ($in) => str_repeat(' ', $in->size),
    'str_repeat, a word' => fn ($in) => str_repeat('ab', $in->size),
    'str_pad' => fn ($in) => str_pad('7', $in->size, '0', STR_PAD_LEFT),
    'strrev' => fn ($in) => strrev($in->text),
    'wordwrap' => fn ($in) => wordwrap($in->text, 20),
    'nl2br' => fn ($in) => nl2br($in->text),
    'strcmp' => fn ($in) => strcmp($in->text, $in->copy),
    'strcasecmp' => fn ($in) => strcasecmp($in->text, $in->copy),
    'strncasecmp' => fn ($in) => strncasecmp($in->text, $in->copy, 8),
    'strnatcmp' => fn ($in) => strnatcmp($in->text, $in->copy),
    'sprintf, plain' => fn ($in) => sprintf('%s: %d', $in->text, $in->size),
    'sprintf, styled' => fn ($in) => sprintf('%05d %-8s %.2f %x', $in->size, 'ab', $in->size / 7, $in->size),
    'vsprintf' => fn ($in) => vsprintf('%s %s', $in->words),
    'number_format' => fn ($in) => number_format($in->size * 1234.567, 2),
    'sscanf' => fn ($in) => sscanf("$in->size apples", '%d %s'),
    'implode, strings' => fn ($in) => implode(', ', $in->words),
    'implode, ints' => fn ($in) => implode(',', $in->ints),
    'implode, a map' => fn ($in) => implode(',', $in->map),
    'explode' => fn ($in) => explode(' ', $in->text),
    'str_split' => fn ($in) => str_split($in->text, 3),
    'str_word_count' => fn ($in) => str_word_count($in->text),
    'str_getcsv' => fn ($in) => str_getcsv($in->csv, escape: ''),
    'addslashes' => fn ($in) => addslashes($in->markup),
    'stripslashes' => fn ($in) => stripslashes($in->markup),
    'addcslashes' => fn ($in) => addcslashes($in->markup, '"\\'),
    'htmlspecialchars, markup' => fn ($in) => htmlspecialchars($in->markup),
    'htmlspecialchars, plain' => fn ($in) => htmlspecialchars($in->text),
    'html_entity_decode' => fn ($in) => html_entity_decode($in->markup),
    'strip_tags' => fn ($in) => strip_tags($in->markup),
    'urlencode' => fn ($in) => urlencode($in->text),
    'rawurlencode' => fn ($in) => rawurlencode($in->text),
    'rawurldecode' => fn ($in) => rawurldecode($in->text),
    'http_build_query' => fn ($in) => http_build_query($in->map),
    'parse_url' => fn ($in) => parse_url("https://example.org/a/$in->digits?b=c#d"),
    'basename' => fn ($in) => basename("/a/b/$in->digits.txt"),
    'dirname' => fn ($in) => dirname("/a/b/$in->digits.txt"),
    'pathinfo' => fn ($in) => pathinfo("/a/b/$in->digits.txt"),
    'base64_encode' => fn ($in) => base64_encode($in->text),
    'base64_decode' => fn ($in) => base64_decode($in->digits),
    'bin2hex' => fn ($in) => bin2hex($in->text),
    'hex2bin' => fn ($in) => hex2bin($in->digits),
    'md5' => fn ($in) => md5($in->text),
    'sha1' => fn ($in) => sha1($in->text),
    'crc32' => fn ($in) => crc32($in->text),
    'hash, sha256' => fn ($in) => hash('sha256', $in->text),
    'hash, xxh128' => fn ($in) => hash('xxh128', $in->text),
    'pack' => fn ($in) => pack('N*', ...$in->ints),
    'unpack' => fn ($in) => unpack('C*', $in->text),
    'ctype_digit' => fn ($in) => ctype_digit($in->digits),
    'is_numeric' => fn ($in) => is_numeric($in->digits),
    'levenshtein' => fn ($in) => levenshtein($in->text, 'The quick dog'),
    'version_compare' => fn ($in) => version_compare("1.$in->size.0", '1.4.1'),
    'filter_var' => fn ($in) => filter_var("$in->size", FILTER_VALIDATE_INT),
    'dechex' => fn ($in) => dechex($in->size),
    'hexdec' => fn ($in) => hexdec("f$in->size"),
    'round' => fn ($in) => round($in->size / 7, 2),
    'strval' => fn ($in) => strval($in->size / 7),
    'max' => fn ($in) => max($in->ints),
    'preg_match, no groups' => fn ($in) => preg_match('/end!$/', $in->text),
    'preg_match, groups' => fn ($in) => preg_match('/(\w+) (\w+)/', $in->text, $groups),
    'preg_match, names' => fn ($in) => preg_match('/(?<first>\w+) (?<second>\w+)(?<third>!)?/', $in->text, $groups),
    'preg_match_all' => fn ($in) => preg_match_all('/\w+/', $in->text, $groups),
    'preg_replace' => fn ($in) => preg_replace('/\s+/', '-', $in->text),
    'preg_replace_callback' => fn ($in) => preg_replace_callback('/f(o)x/', fn ($groups) => $groups[1], $in->text),
    'preg_split' => fn ($in) => preg_split('/\s+/', $in->text),
    'preg_quote' => fn ($in) => preg_quote($in->text, '/'),
    'mb_strlen, default' => fn ($in) => mb_strlen($in->wide),
    'mb_strlen, UTF-8' => fn ($in) => mb_strlen($in->wide, 'UTF-8'),
    'mb_strlen, 8bit' => fn ($in) => mb_strlen($in->wide, '8bit'),
    'mb_substr' => fn ($in) => mb_substr($in->wide, $in->size, 5),
    'mb_strpos' => fn ($in) => mb_strpos($in->wide, '!'),
    'mb_stripos' => fn ($in) => mb_stripos($in->wide, 'END'),
    'mb_strtoupper' => fn ($in) => mb_strtoupper($in->wide),
    'mb_strtolower' => fn ($in) => mb_strtolower($in->text),
    'mb_convert_case' => fn ($in) => mb_convert_case($in->wide, MB_CASE_TITLE),
    'mb_strwidth' => fn ($in) => mb_strwidth($in->wide),
    'mb_str_split' => fn ($in) => mb_str_split($in->wide),
    'mb_check_encoding' => fn ($in) => mb_check_encoding($in->wide, 'UTF-8'),
    'mb_detect_encoding' => fn ($in) => mb_detect_encoding($in->wide, null, true),
    'mb_convert_encoding' => fn ($in) => mb_convert_encoding($in->wide, 'ISO-8859-1', 'UTF-8'),
    'in_array, loose' => fn ($in) => in_array('absent', $in->words),
    'in_array, strict' => fn ($in) => in_array('absent', $in->words, true),
    'array_search' => fn ($in) => array_search('absent', $in->map, true),
    'array_keys' => fn ($in) => array_keys($in->map),
    'array_values' => fn ($in) => array_values($in->map),
    'array_merge, lists' => fn ($in) => array_merge($in->words, $in->words),
    'array_merge, maps' => fn ($in) => array_merge($in->map, ['extra' => 1]),
    'array_replace' => fn ($in) => array_replace($in->map, ['w1' => 1]),
    'array_slice' => fn ($in) => array_slice($in->words, 1),
    'array_reverse' => fn ($in) => array_reverse($in->words),
    'array_flip' => fn ($in) => array_flip($in->words),
    'array_unique' => fn ($in) => array_unique($in->words),
    'array_combine' => fn ($in) => array_combine($in->words, $in->ints),
    'array_fill_keys' => fn ($in) => array_fill_keys($in->words, true),
    'array_fill' => fn ($in) => array_fill(0, $in->size, 0),
    'array_chunk' => fn ($in) => array_chunk($in->words, 2),
    'array_column' => fn ($in) => array_column($in->rows, 'name', 'id'),
    'array_count_values' => fn ($in) => array_count_values($in->words),
    'array_diff' => fn ($in) => array_diff($in->words, ['w1', 'w2']),
    'array_diff_key' => fn ($in) => array_diff_key($in->map, ['w1' => 1]),
    'array_intersect' => fn ($in) => array_intersect($in->words, ['w1', 'w2']),
    'array_intersect_key' => fn ($in) => array_intersect_key($in->map, ['w1' => 1]),
    'array_map, closure' => fn ($in) => array_map(fn ($int) => $int + 1, $in->ints),
    'array_map, name' => fn ($in) => array_map('trim', $in->words),
    'array_filter, closure' => fn ($in) => array_filter($in->ints, fn ($int) => $int % 2),
    'array_filter, truth' => fn ($in) => array_filter($in->words),
    'array_reduce' => fn ($in) => array_reduce($in->ints, fn ($sum, $int) => $sum + $int),
    'array_sum' => fn ($in) => array_sum($in->ints),
    'range' => fn ($in) => range(0, $in->size),
    'sort, ints' => fn ($in) => changed($in->ints, sort(...)),
    'sort, strings' => fn ($in) => changed($in->words, sort(...)),
    'ksort' => fn ($in) => changed($in->map, ksort(...)),
    'arsort' => fn ($in) => changed($in->map, arsort(...)),
    'usort' => fn ($in) => changed($in->ints, usort(...), fn ($left, $right) => $left <=> $right),
    'array_shift' => fn ($in) => changed($in->words, array_shift(...)),
    'array_unshift' => fn ($in) => changed($in->words, array_unshift(...), 'first'),
    'array_splice' => fn ($in) => changed($in->words, array_splice(...), 1, 1),
    'json_encode, arrays' => fn ($in) => json_encode($in->rows),
    'json_encode, objects' => fn ($in) => json_encode($in->objects),
    'json_encode, text' => fn ($in) => json_encode($in->wide),
    'json_decode, arrays' => fn ($in) => json_decode($in->json, true),
    'json_decode, objects' => fn ($in) => json_decode($in->json),
    'serialize, arrays' => fn ($in) => serialize($in->rows),
    'serialize, objects' => fn ($in) => serialize($in->objects),
    'unserialize, arrays' => fn ($in) => unserialize($in->serializedRows),
    'unserialize, objects' => fn ($in) => unserialize($in->serializedObjects),
    'var_export' => fn ($in) => var_export($in->rows, true),
    'print_r' => fn ($in) => print_r($in->rows, true),
    'get_object_vars' => fn ($in) => get_object_vars($in->objects[0]),
    'date' => fn ($in) => date('Y-m-d H:i:s', $in->size * 100_000),
    'gmdate' => fn ($in) => gmdate('D, d M Y', $in->size * 100_000),
    'mktime' => fn ($in) => mktime(1, 2, 3, 4, $in->size, 2024),
    'strtotime' => fn ($in) => strtotime("+$in->size days", 1_700_000_000),
    'new DateTimeImmutable' => fn ($in) => new DateTimeImmutable('2024-03-09T10:11:12+01:00'),
    'new DateTimeZone' => fn ($in) => new DateTimeZone('Europe/Paris'),
    'DateTime::createFromFormat' => fn ($in) => DateTime::createFromFormat('!Y-m-d', '2024-03-09'),
    'DateTimeImmutable::format' => fn ($in) => $in->day->format(DATE_ATOM),
    'DateTimeImmutable::modify' => fn ($in) => $in->day->modify('+1 day'),
    'DateTimeImmutable::diff' => fn ($in) => $in->day->diff($in->day),
];

$inputs = array_map(fn ($size) => new Input($size), SIZES);
$others = [];
foreach (isset($argv[2]) ? file($argv[2], FILE_IGNORE_NEW_LINES) : [] as $line) {
    $columns = explode("\t", $line);
    $others[array_shift($columns)] = $columns;
}
foreach ($calls as $name => $call) {
    echo $name;
    foreach ($inputs as $index => $input) {
        echo "\t", match (true) {
            !isset($argv[1]) => checksum($call, $input),
            isset($others[$name]) => sprintf('%.2fx', $others[$name][$index] / nanoseconds($call, $input)),
            default => round(nanoseconds($call, $input), 1),
        };
    }
    echo "\n";
}
