<?php // What #[\NoDiscard] and #[\Deprecated] say.

set_error_handler(function (int $level, string $message, string $file, int $line) { echo "[$level, $line] $message\n"; });
#[NoDiscard('it is the point')] function total(int $a = 0) { echo "total\n"; return 1; }
#[NoDiscard, Deprecated(since: '2')] function both() { return 1; }
trait Sums { #[NoDiscard] function sum() { return 1; } }
class Cart {
    use Sums { sum as again; }
    #[NoDiscard] static function make() { return 1; }
    #[NoDiscard, Deprecated] function __call($name, $arguments) { return 1; }
}
total(print "argument\n"); (void) total(); $kept = total(); both();
(new Cart)->sum(); (new Cart)->again(); Cart::make(); (new Cart)->missing();
$closure = #[NoDiscard] fn () => 1;
$name = 'total'; $name();
$date = new DateTimeImmutable('2020-01-01'); $date->modify('+1 day'); (new DateTime)->modify('+1 day');
#[Deprecated('use NEW', since: '2.1')] const OLD = 3;
#[Deprecated(SELF_NAMED)] const SELF_NAMED = 'itself';
echo OLD, constant('OLD'), SELF_NAMED, "\n";
