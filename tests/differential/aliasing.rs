//! Writes random programs about short-lived objects, tuples, strings and closures: they are mostly local, but now and
//! then kept, compared or changed through another name, and their numbers overflow into the generic copy.

use fastrand::Rng;

const PRELUDE: &str = r#"<?php
final class Pair { function __construct(public int|float $x, public int|float $y) {}
    function plus(Pair $other): Pair { return new Pair($this->x + $other->x, $this->y - $other->y); }
    function bump($by) { $this->x += $by; return $this; } }
final class Wrap { public $extra = 0; function __construct(public Pair $pair, public $label) {} }
class Kept { static $all = []; static $last; }
function keep($value) { Kept::$all[count(Kept::$all) % 4] = $value; Kept::$last = $value; }
function show(...$all) { echo json_encode($all), "\n"; }
function measure(Wrap $wrap, int $depth) { return $depth > 0 ? measure($wrap, $depth - 1) + $wrap->pair->x : $wrap->pair->y; }
function unwrap(Wrap $wrap, int $depth) { return $depth > 0 ? unwrap($wrap, $depth - 1) : $wrap->pair; }
function leak(Wrap $wrap, int $depth) { if ($depth > 0) leak($wrap, $depth - 1); elseif ($wrap->pair->x > 5) keep($wrap->pair); }
function fold($n, int $depth) { if ($depth < 1) return [$n, 1]; [$a, $b] = fold($n * 3, $depth - 1); return [$b, $a + $b]; }
function grow($n, int $depth): Pair { if ($depth < 1) return new Pair($n, 1); $p = grow($n * 3, $depth - 1); $r = new Pair($p->y, $p->x + 1); if ($n > 1000) keep($r); return $r; }
function weigh($text, int $depth) { return $depth > 0 ? weigh($text, $depth - 1) + 1 : strlen($text); }
function same($value, int $depth) { return $depth > 0 ? same($value, $depth - 1) : $value; }
function swap(&$a, &$b) { $t = $a; $a = $b; $b = $t; $b++; }
function apply(Closure $f, $n) { return $f($n) + 1; }
"#;

const NUMBERS: &[&str] = &["$n", "$m", "$n", "$argc", "2", "7", "$big"];
const PAIRS: &[&str] = &["$p", "$q", "$r"];
const TUPLES: &[&str] = &["$t", "$u"];
const TEXTS: &[&str] = &["$s", "$z"];

pub struct Generator {
    rng: Rng,
    loops: usize,
}

impl Generator {
    pub fn program(seed: u64) -> String {
        let mut this = Generator { rng: Rng::with_seed(seed), loops: 0 };
        let mut text = PRELUDE.to_owned();
        for index in 0..3 {
            text += &format!(
                "function f{index}($n, $big, $argc) {{\n$m = 3; $p = new Pair($n, 1); $q = new Pair(2, $n); $r = new Pair($n, $n);\n\
                 $t = [$n, 5]; $u = [6, $n]; $s = \"s$n\"; $z = \"z$n\";\n{}{}\nreturn {};\n}}\n",
                this.statements(0),
                this.repeated(2),
                this.anything()
            );
            text += &format!(
                "foreach ([1, 9, PHP_INT_MAX - 3] as $big) try {{ show(f{index}($argc, $big, $argc), Kept::$all); }}\n\
                 catch (Throwable $e) {{ show($e->getMessage(), $e->getLine(), array_column($e->getTrace(), 'function')); }}\n"
            );
        }
        text
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn number(&mut self, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.pick(NUMBERS).to_owned() };
        match self.rng.u32(..15) {
            0..3 => format!("({} {} {})", self.number(inner), self.pick(&["+", "-", "*"]), self.number(inner)),
            3..6 => format!("({})->{}", self.pair(inner), self.pick(&["x", "y"])),
            6 | 7 => format!("({})[{}]", self.tuple(inner), self.pick(&["0", "1", "0", "1", "$argc"])),
            8 => format!("measure({}, 1)", self.wrap(inner.max(1))),
            9 => format!("weigh({}, 1)", self.text(inner)),
            10 => format!("strlen({})", self.text(inner)),
            11 => format!("{}({})", self.pick(&["max", "count", "array_sum"]), self.tuple(inner)),
            12 => format!("apply(fn($k) => $k * {} + $m, {})", self.number(0), self.number(inner)),
            13 => format!("array_reduce({}, fn($sum, $k) => $sum + $k * $n, {})", self.tuple(inner), self.number(0)),
            _ if self.loops > 0 => format!("$i{}", self.rng.usize(..self.loops)),
            _ => self.number(0),
        }
    }

    fn pair(&mut self, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.pick(PAIRS).to_owned() };
        match self.rng.u32(..12) {
            0..4 => format!("new Pair({}, {})", self.number(inner), self.number(inner)),
            4..7 => format!("({})->plus({})", self.pair(inner), self.pair(inner)),
            7 => format!("({})->bump({})", self.pair(inner), self.number(inner)),
            8 => format!("({} ? {} : {})", self.condition(), self.pair(inner), self.pair(inner)),
            9 => format!("unwrap({}, 1)", self.wrap(inner)),
            10 => format!("({})->pair", self.wrap(inner)),
            _ => format!("grow({}, 2)", self.number(inner)),
        }
    }

    fn wrap(&mut self, depth: u32) -> String {
        format!("new Wrap({}, {})", self.pair(depth), if self.rng.bool() { self.number(0) } else { self.text(depth) })
    }

    fn tuple(&mut self, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.pick(TUPLES).to_owned() };
        match self.rng.u32(..10) {
            0..4 => format!("[{}, {}]", self.number(inner), self.number(inner)),
            4 => format!("[1 => {}, 0 => {}]", self.number(inner), self.number(inner)),
            5 => format!("({} ? {} : {})", self.condition(), self.tuple(depth), self.tuple(inner)),
            6 => format!("fold({}, 2)", self.number(inner)),
            7 => format!("same({}, 1)", self.tuple(depth)),
            8 => format!("array_map(fn($k) => $k + {}, {})", self.number(0), self.tuple(inner)),
            _ => self.tuple(inner),
        }
    }

    fn text(&mut self, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.pick(TEXTS).to_owned() };
        match self.rng.u32(..8) {
            0..3 => format!("('a' . {} . 'b')", self.number(inner)),
            3 => format!("(substr({}, -9) . 'c')", self.text(inner)),
            4 => format!("{}({})", self.pick(&["trim", "strtolower", "mb_strtoupper", "strval"]), self.text(depth)),
            5 => format!("same({}, 1)", self.text(depth)),
            6 => format!("(str_repeat('long', 40) . {})", self.number(0)),
            _ => self.text(inner),
        }
    }

    fn anything(&mut self) -> String {
        let depth = self.rng.u32(..3);
        match self.rng.u32(..5) {
            0 => self.number(depth),
            1 => self.pair(depth),
            2 => self.tuple(depth),
            3 => self.text(depth),
            _ => self.wrap(depth.min(1)),
        }
    }

    fn condition(&mut self) -> String {
        match self.rng.u32(..8) {
            0 => format!("{} === {}", self.pair(0), self.pick(&["$p", "$q", "Kept::$last"])),
            1 => format!("{} == {}", self.tuple(0), self.tuple(0)),
            _ => format!("{} > {}", self.number(1), self.number(0)),
        }
    }

    fn statements(&mut self, depth: u32) -> String {
        (0..self.rng.u32(1..4)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn repeated(&mut self, depth: u32) -> String {
        let counter = format!("$i{}", self.loops);
        self.loops += 1;
        let body = self.statements(depth - 1);
        self.loops -= 1;
        format!("for ({counter} = 0; {counter} < 4; {counter}++) {{\n{body}}}")
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.rng.u32(..if depth == 0 { 19 } else { 24 }) {
            0..3 => format!("{} = {};", self.pick(&["$n", "$m"]), self.number(3)),
            3 => format!("{} = {};", self.pick(PAIRS), self.pair(0)),
            4 | 5 => format!("{} = {};", self.pick(PAIRS), self.pair(2)),
            6 | 7 => format!("{} = {};", self.pick(TUPLES), self.tuple(2)),
            8 | 9 => format!("{} = {};", self.pick(TEXTS), self.text(2)),
            10 => format!("{}->x {}= {};", self.pick(PAIRS), self.pick(&["", "+"]), self.number(1)),
            11 => format!("{}[{}] += {};", self.pick(TUPLES), self.rng.u32(..2), self.number(1)),
            12 => format!("[$n, $m] = {};", self.tuple(2)),
            13 => format!("if ({}) keep({});", self.condition(), self.anything()),
            14 => format!("leak({}, 1);", self.wrap(1)),
            15 => format!(
                "if ({}) {{ keep({}); throw new Exception({}); }}",
                self.condition(),
                self.anything(),
                self.text(1)
            ),
            16 => format!("show({});", self.anything()),
            17 => self.pick(&["swap($n, $m);", "[$p, $q] = [$q, $p];", "$s .= \"-$m\";"]).to_owned(),
            18 => format!("if ({}) return {};", self.condition(), self.anything()),
            19 | 20 => self.repeated(depth),
            21 => format!(
                "try {{\n{}}} catch (Exception $e) {{ keep({}); }}",
                self.statements(depth - 1),
                self.anything()
            ),
            _ => format!("if ({}) {{\n{}}}", self.condition(), self.statements(depth - 1)),
        }
    }
}
