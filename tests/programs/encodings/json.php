<?php
enum Suit: string
{
    case Hearts = 'H';
}

class Card implements JsonSerializable
{
    public function jsonSerialize(): array
    {
        return ['suit' => Suit::Hearts, 'rank' => 10.0];
    }
}

$value = ['card' => new Card(), 'text' => "é/😀\n", 'empty' => [[], new stdClass()], 3 => 1e25];
echo json_encode($value), "\n";
echo json_encode($value, JSON_PRETTY_PRINT | JSON_UNESCAPED_UNICODE | JSON_PRESERVE_ZERO_FRACTION), "\n";
var_dump(json_decode('{"a": [1, -0, 1e2, 12345678901234567890], "": "\ud83d\ude00", "1": null}'));

foreach (['[1}', '[[1]]', '"\ud83d"', "\"\xFF\"", '[1,]', '"a'] as $text) {
    json_decode($text, depth: 1);
    echo json_last_error_msg(), "\n";
}

$loop = new stdClass();
$loop->self = $loop;
echo json_encode([$loop, NAN], JSON_PARTIAL_OUTPUT_ON_ERROR), "\n";
try {
    json_encode($loop, JSON_THROW_ON_ERROR);
} catch (JsonException $error) {
    echo $error->getCode(), ' ', $error->getMessage(), "\n";
}
