<?php
final class Point { function __construct(public float $x, public float $y) {} }
final class Segment { function __construct(public Point $from, public Point $to, public string $name) {} }

function length(Segment $segment, int $depth): float {
    return $depth > 0 ? length($segment, $depth - 1) : abs($segment->to->x - $segment->from->x) + strlen($segment->name);
}
function firstOf(Segment $segment, int $depth): Point { return $depth > 0 ? firstOf($segment, $depth - 1) : $segment->from; }

// Objects in the frame, and one that a callee lets out from inside another.
function objects(int $n): array {
    $total = 0.0;
    $kept = [];
    for ($i = 0; $i < $n; $i++) {
        $total += length(new Segment(new Point($i, 0), new Point(2 * $i, 1), "s$i"), 2);
        $kept[] = firstOf(new Segment(new Point($i, 7), new Point(0, 0), 'kept'), 2);
    }
    return [$total, $kept];
}
echo json_encode(objects($argc + 2)), "\n";

// An object that lives into the next round cannot share its place with the next one.
function lingering(int $n): float {
    $last = new Point(0, 0);
    $total = 0.0;
    for ($i = 1; $i < $n; $i++) {
        $next = new Point($i, 0);
        $total += length(new Segment($last, $next, ''), 1);
        $last = $next;
    }
    return $total;
}
echo lingering($argc + 4), "\n";

// Strings and arrays leave by a cold path, or come back from a built-in as they are.
function copies(int $n): array {
    $kept = [];
    for ($i = 0; $i < $n; $i++) {
        $text = "item $i";
        $row = ['id' => $i, 'twice' => 2 * $i];
        $kept[] = trim($text);
        try {
            if ($row[$i % 2 ? 'id' : 'twice'] > 2) {
                $kept[] = $row;
                throw new Exception($text);
            }
        } catch (Exception $e) {
            $kept[] = $e->getMessage();
        }
    }
    return $kept;
}
echo json_encode(copies($argc + 3)), "\n";

// More than the arena holds, with an outer string alive all the while.
function nested(int $depth): int {
    $outer = str_repeat('x', 500) . $depth;
    $sum = $depth > 0 ? nested($depth - 1) : 0;
    for ($i = 0; $i < 3; $i++) {
        $sum += strlen("$outer/$i") + ord($outer[-1]);
    }
    return $sum;
}
echo nested($argc * 400), "\n";
