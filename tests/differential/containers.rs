//! Writes random programs about strings and lists inside arrays and objects. What is read out of a container is often
//! still in use when the container is changed, copied or replaced, which tries borrowing and copy-on-write.

use fastrand::Rng;

const PRELUDE: &str = r#"<?php
class Node { public $items = ['i']; public $next; public array $map = ['a' => 'x'];
    function __construct(public $text) {}
    function name() { return $this->text; }
    function items() { return $this->items; }
    function put($key, $text) { $this->map[$key] = $text; return $this; }
    function reset() { $old = $this->text; $this->text = 'r' . strlen($old); $this->items = [$old]; return $old; } }
final class Plain { public string $text = 'p'; public array $items = ['u', 'v']; }
class Kept { static $text = 'k'; static $items = []; }
function show(...$all) { echo json_encode($all), "\n"; }
function longer($list, $text) { if (count($list) < 4) $list[] = $text; return $list; }
function rotate(array &$list) { $first = array_shift($list) ?? 'none'; $list[] = $first; return $first; }
function second($first, $second) { return strlen($first) > 3 ? $first : $second; }
"#;
const QUIET_LEAF: &str = "final class Leaf extends Node { function name() { return 'L' . $this->text; } }\n";
const LOUD_LEAF: &str = "final class Leaf extends Node { function __destruct() { show('gone', $this->text); } }\n";

const TEXTS: &[&str] = &["$s", "$z", "$s", "$a->text", "$b->text", "$p->text", "Kept::$text"];
const LISTS: &[&str] = &["$l", "$m", "$l", "$a->items", "$b->items", "$p->items", "Kept::$items", "$h['a']"];
const NODES: &[&str] = &["$a", "$b"];
const KEYS: &[&str] = &["'a'", "'b'", "$s", "$n", "0"];

pub struct Generator {
    rng: Rng,
    loops: usize,
}

impl Generator {
    pub fn program(seed: u64) -> String {
        let mut this = Generator { rng: Rng::with_seed(seed), loops: 0 };
        let mut text = PRELUDE.to_owned() + if this.rng.u32(..4) == 0 { LOUD_LEAF } else { QUIET_LEAF };
        for index in 0..3 {
            text += &format!(
                "function f{index}($n, $s, $l, $a) {{\n$z = \"z$n\"; $m = [$s, $z]; $h = ['a' => $l]; $fuel = 0;\n\
                 $b = new Node($z); $p = new Plain;\n{}{}\nreturn [{}, {}];\n}}\n",
                this.statements(0),
                this.repeated(2),
                this.text(1),
                this.list(1),
            );
            text += &format!(
                "for ($n = $argc; $n < 4; $n++) try {{ show(f{index}($n, \"s$n\", [\"e$n\", 'f'], new Leaf(\"t$n\"))); }}\n\
                 catch (Throwable $e) {{ show($e->getMessage(), $e->getLine()); }}\n"
            );
        }
        text
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn text(&mut self, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.pick(TEXTS).to_owned() };
        match self.rng.u32(..17) {
            0 | 1 => format!("substr({} . {}, -7)", self.text(inner), self.text(inner)),
            2 => format!("({})->{}", self.node(inner), self.pick(&["text", "name()", "reset()"])),
            3 | 4 => format!("(({})[{}] ?? {})", self.list(inner), self.pick(&["0", "1", "$n"]), self.text(inner)),
            5 => format!("(({})->map[{}] ?? 'absent')", self.node(inner), self.pick(KEYS)),
            6 => format!("({} = {})", self.text(0), self.text(inner)),
            7 => format!("({} ? {} : {})", self.condition(), self.text(inner), self.text(inner)),
            8 => format!("second({}, {})", self.text(inner), self.text(inner)),
            9 => format!("rotate({})", self.list(0)),
            10 => format!("substr(implode('-', {}), -7)", self.list(inner)),
            11 => format!("(fn($t) => $t[-1] . $z)({})", self.text(inner)),
            12 => format!("match (({})[0]) {{ 's', 'e' => {}, default => 'other' }}", self.text(inner), self.text(0)),
            13 => format!("({}->next?->text ?? {})", self.node(0), self.text(inner)),
            14 if self.loops > 0 => format!("\"v$v{}\"", self.rng.usize(..self.loops)),
            _ => self.text(0),
        }
    }

    fn list(&mut self, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.pick(LISTS).to_owned() };
        match self.rng.u32(..13) {
            0 | 1 => format!("[{}, {}]", self.text(inner), self.text(inner)),
            2 => format!("({})->{}", self.node(inner), self.pick(&["items", "items()", "map"])),
            3 => format!("($h[{}] ?? {})", self.pick(KEYS), self.list(inner)),
            4 => format!("({} = {})", self.list(0), self.list(inner)),
            5 => format!("longer({}, {})", self.list(inner), self.text(inner)),
            6 => format!("array_slice([...{}, {}], -3)", self.list(inner), self.text(inner)),
            7 => format!("array_map(fn($t) => {}, {})", self.pick(&["$t[0] . $n", "$a->reset()"]), self.list(inner)),
            8 => format!("array_filter({}, fn($t) => $t !== $s)", self.list(inner)),
            9 => format!("({} ? {} : {})", self.condition(), self.list(inner), self.list(inner)),
            10 => "($p = new Plain)->items".to_owned(),
            _ => self.list(0),
        }
    }

    fn node(&mut self, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.pick(NODES).to_owned() };
        match self.rng.u32(..8) {
            0 | 1 => format!("new {}({})", self.pick(&["Node", "Leaf"]), self.text(inner)),
            2 => format!("({}->next ?? {})", self.node(0), self.node(inner)),
            3 => format!("(clone {})", self.node(0)),
            4 => format!("({})->put({}, {})", self.node(inner), self.pick(KEYS), self.text(inner)),
            5 => format!("({} = {})", self.node(0), self.node(inner)),
            _ => self.node(0),
        }
    }

    fn condition(&mut self) -> String {
        match self.rng.u32(..5) {
            0 => format!("{} {} {}", self.text(0), self.pick(&["===", "<", "!="]), self.text(0)),
            1 => format!("count({}) > $n", self.list(0)),
            2 => format!("in_array({}, {}, true)", self.text(0), self.list(0)),
            3 => format!("{} instanceof Leaf", self.node(0)),
            _ => format!("strlen({}) > $n", self.text(0)),
        }
    }

    fn statements(&mut self, depth: u32) -> String {
        (0..self.rng.u32(1..5)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn repeated(&mut self, depth: u32) -> String {
        let name = format!("$v{}", self.loops);
        let (subject, place) = (self.list(1), self.list(0));
        self.loops += 1;
        let body = self.statements(depth - 1);
        self.loops -= 1;
        match self.rng.u32(..7) {
            0..3 => format!("for ({name} = 0; {name} < 3; {name}++) {{\n{body}}}"),
            3..6 => format!("foreach ({subject} as {name}) {{\n{body}$z = \"w{name}\";\n}}"),
            _ => format!(
                "foreach ({place} as &{name}) {{\n{name} = $s; if (++$fuel > 9) break;\n{body}}}\nunset({name});"
            ),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.rng.u32(..if depth == 0 { 20 } else { 26 }) {
            0..3 => format!("{} = {};", self.text(0), self.text(2)),
            3..5 => format!("{} = {};", self.list(0), self.list(2)),
            5 | 6 => format!("{} = {};", self.node(0), self.node(2)),
            7 => "$p = new Plain;".to_owned(),
            8 => format!("{}[{}] {} {};", self.list(0), self.pick(KEYS), self.pick(&["=", "??="]), self.text(2)),
            9 => format!("if (count($l) < 4) $l[] = {};", self.text(1)),
            10 => format!("{} .= ({})[0];", self.text(0), self.text(1)),
            11 => format!("{}[0] = {};", self.pick(&["$s", "$z", "$a->text"]), self.pick(&["'s'", "$z[-1]"])),
            12 => format!("$h[{}] = {};", self.pick(KEYS), self.list(1)),
            13 => format!("if (count({0}) > 1) unset({0}[{1}]);", self.list(0), self.pick(KEYS)),
            14 => format!("{}->next = new Leaf({});", self.node(0), self.text(1)),
            15 => format!("[{}, {}] = [{}, {}];", self.text(0), self.list(0), self.text(1), self.list(1)),
            16 | 17 => format!("show({}, {}, {});", self.text(1), self.list(2), self.text(2)),
            18 => self.pick(&["sort($l);", "$m[0] = &$z;", "(function () use (&$m, $s) { $m = [$s]; })();"]).to_owned(),
            19 => format!("if ({} && $n > 2) throw new Exception({});", self.condition(), self.text(1)),
            20..23 => self.repeated(depth),
            23 => format!("try {{\n{}}} catch (Exception $e) {{ $s = $e->getMessage(); }}", self.statements(depth - 1)),
            _ => format!("if ({}) {{\n{}}}", self.condition(), self.statements(depth - 1)),
        }
    }
}
