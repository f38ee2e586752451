<?php // What unserialize refuses, and where it says that the text stops making sense.

class Typed
{
    public int $count;
    public ?float $share = null;
    public $any;
}
set_error_handler(fn($level, $message) => print "$message: ");
$texts = [
    's:+1:"x";', 'a:+0:{}', 'a:1:{}', 'a:1:{a:0:{}N;}', 'O:5:"Typed":', 'O:5:"Typed":1x{', 'O:5:"Typed":99:{}',
    'O:5:"Typed":1:{s:5:"count";s:1:"1";}', 'O:5:"Typed":1:{s:5:"share";i:1;}',
    'O:5:"Typed":2:{s:3:"any";R:1;s:3:"any";i:0;}', 'O:4:"Gone":1:{i:0;N;}',
];
foreach ($texts as $text) {
    try {
        echo serialize(unserialize($text)), "\n";
    } catch (TypeError $error) {
        echo $error->getMessage(), "\n";
    }
}
