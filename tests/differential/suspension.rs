//! Writes random generators and their consumers. The generators hold counted values across their yields, in hot loops
//! and in `try` blocks, and are run to their end, thrown into, left half-way, never started, or left in a cycle.

use fastrand::Rng;

const PRELUDE: &str = r#"<?php
final class Holder { public $held; }
function show(...$all) { echo json_encode($all), "\n"; }
function same($value, int $depth) { return $depth > 0 ? same($value, $depth - 1) : $value; }
function g0($n, $s, $list, $box) { yield $n; yield $s => $list; return $box; }
"#;
const QUIET_BOX: &str = "final class Box { function __construct(public $item) {} }\n";
const LOUD_BOX: &str =
    "final class Box { function __construct(public $item) {} function __destruct() { show('gone', $this->item); } }\n";
const GENERATORS: usize = 3;

pub struct Generator {
    rng: Rng,
    /// The generators declared so far. One only uses those before it, so every program ends.
    declared: usize,
    /// Whether boxes have a destructor. They then stay out of cycles, whose order of destruction is not promised.
    is_loud: bool,
    /// Whether the generator at hand delegates to others. It then has no `finally`, which php might skip.
    delegates: bool,
    loops: usize,
}

impl Generator {
    pub fn program(seed: u64) -> String {
        let mut rng = Rng::with_seed(seed);
        let mut this = Generator { is_loud: rng.bool(), rng, declared: 1, delegates: false, loops: 0 };
        let mut text = PRELUDE.to_owned() + if this.is_loud { LOUD_BOX } else { QUIET_BOX };
        while this.declared <= GENERATORS {
            this.delegates = this.rng.bool();
            let parameters = this.pick(&["$n, $s, $list, $box", "int|float $n, string $s, array $list, Box $box"]);
            let (first, repeated, last) = (this.statements(1), this.repeated(2), this.anything());
            text += &format!("function g{}({parameters}) {{\n{first}{repeated}\nyield {last};\n}}\n", this.declared);
            this.declared += 1;
        }
        let uses: String = (0..4).map(|_| format!("try {{ {} }} {}\n", this.consumer(), this.catch())).collect();
        text + &format!(
            "function run($n) {{ for ($round = 0; $round < 2; $round++) {{\n\
             $s = \"s$n\"; $list = [$n, $round]; $box = new Box(\"b$round\");\n{uses}}} }}\n\
             run($argc); run(PHP_INT_MAX - $argc); show('end');\n"
        )
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn number(&mut self) -> &'static str {
        self.pick(&["$n", "($n + 1)", "($n * 2)", "strlen($s)", "count($list)", "3"])
    }

    fn text(&mut self) -> String {
        match self.rng.u32(..5) {
            0 => format!("('t' . {})", self.number()),
            1 => "(substr($s, -6) . 'x')".to_owned(),
            2 => "same($s, 1)".to_owned(),
            _ => "$s".to_owned(),
        }
    }

    fn list(&mut self) -> String {
        match self.rng.u32(..6) {
            0 => format!("[{}, {}]", self.number(), self.number()),
            1 => format!("[{}, 'k' => {}]", self.text(), self.number()),
            2 => "same($list, 1)".to_owned(),
            _ => "$list".to_owned(),
        }
    }

    fn boxed(&mut self) -> String {
        if self.rng.u32(..3) == 0 { format!("new Box({})", self.text()) } else { "$box".to_owned() }
    }

    fn anything(&mut self) -> String {
        match self.rng.u32(..7) {
            0 | 1 => self.number().to_owned(),
            2 => self.text(),
            3 => self.list(),
            4 => self.boxed(),
            5 => "$box->item".to_owned(),
            _ => "$list[0]".to_owned(),
        }
    }

    fn call(&mut self) -> String {
        let callee = self.rng.usize(self.declared.saturating_sub(2)..self.declared);
        format!("g{callee}({}, {}, {}, {})", self.number(), self.text(), self.list(), self.boxed())
    }

    fn catch(&mut self) -> String {
        format!("catch (Throwable $e) {{ show($e->getMessage(), {}); }}", self.number())
    }

    fn statements(&mut self, depth: u32) -> String {
        (0..self.rng.u32(1..4)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn repeated(&mut self, depth: u32) -> String {
        let name = format!("$i{}", self.loops);
        self.loops += 1;
        let body = self.statements(depth - 1);
        self.loops -= 1;
        match self.rng.u32(..5) {
            0 | 1 => format!("for ({name} = 0; {name} < 2; {name}++) {{\n{body}}}"),
            2 | 3 => format!("foreach ({} as {name}) {{\n{body}yield {name};\n}}", self.list()),
            _ => format!("foreach ({} as {name}) {{\n{body}yield {name};\nif ($n > 1) break;\n}}", self.call()),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.rng.u32(..if depth == 0 { 15 } else { 20 }) {
            0 => format!("$n = {};", self.number()),
            1 => format!("$s = {};", self.text()),
            2 => format!("$list = {};", self.list()),
            3 => format!("$list[{}] = {};", self.rng.u32(..2), self.text()),
            4 => format!("$box = {};", self.boxed()),
            5 => format!("$box->item = {};", self.text()),
            6 | 7 => format!("yield {};", self.anything()),
            8 => format!("yield {} => {};", self.text(), self.anything()),
            9 => format!("show({}, yield {}, {});", self.list(), self.anything(), self.anything()),
            10 => format!("$list = [{}, yield];", self.text()),
            11 if self.delegates => format!("show(yield from {});", self.call()),
            11 => format!("show(yield from {});", self.list()),
            12 => format!("$f = fn() => [$s, $list]; yield {}; show($f());", self.anything()),
            13 => format!("if ($n > 4) throw new Exception({});", self.text()),
            14 => format!("if ($n > 3) return {};", self.anything()),
            15 | 16 => self.repeated(depth),
            17 => format!("try {{\n{}}} {}", self.statements(depth - 1), self.catch()),
            18 if !self.delegates => {
                format!("try {{\n{}}} finally {{ show('finally', $s); }}", self.statements(depth - 1))
            }
            _ => format!("if ({} > 2) {{\n{}}}", self.number(), self.statements(depth - 1)),
        }
    }

    fn consumer(&mut self) -> String {
        let (call, steps) = (self.call(), self.rng.u32(1..6));
        let advance = format!("for ($step = 0; $step < {steps}; $step++)");
        match self.rng.u32(..if self.is_loud { 6 } else { 7 }) {
            0 => format!("$g = {call};"),
            1 => format!("$step = 0; foreach ({call} as $k => $v) {{ show($k, $v); if (++$step > 40) break; }}"),
            2 => format!("$step = 0; foreach ({call} as $v) {{ show($v); if (++$step == {steps}) break; }}"),
            3 => format!("$g = {call}; {advance} show($g->send({}));", self.anything()),
            4 => format!("$g = {call}; {advance} $g->next(); show($g->throw(new Exception('thrown in')));"),
            5 => format!("$g = {call}; {advance} {{ show($g->current()); $g->next(); gc_collect_cycles(); }}"),
            _ => format!(
                "$h = new Holder; $h->held = g{}($n, $s, [$h], $box); $h = null; gc_collect_cycles();",
                self.rng.usize(..self.declared)
            ),
        }
    }
}
