//! Writes random PHP programs about arithmetic, retyping, references and destructors. They always end, and their operands depend on `$argc`, so that nothing folds away.

use fastrand::Rng;

const NUMBERS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "7",
    "-1",
    "-3",
    "63",
    "64",
    "255",
    "1000003",
    "4611686018427387904",
    "3037000500",
    "PHP_INT_MAX",
    "PHP_INT_MIN",
    "PHP_INT_MAX - 2",
];
const OTHERS: &[&str] =
    &["0.5", "-0.0", "2.0", "1e18", "null", "true", "false", "''", "'7'", "'1.5'", "'ab'", "'3x'", "[]", "[1, 2]"];
const OPERATORS: &[&str] = &["+", "+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "<<", ">>"];
const COMPARISONS: &[&str] = &["<", "<=", ">", ">=", "==", "!=", "===", "!=="];
const SCALARS: &[&str] = &["$a", "$b", "$c", "$d"];
const ARRAYS: &[&str] = &["$p", "$q"];
const PROPERTIES: &[&str] = &["any", "int", "float"];

pub struct Generator {
    rng: Rng,
    /// How often, in a hundred, a value is not an int. Few programs would stay in their fast copies otherwise.
    wildness: u32,
    /// The functions that have been written, and so may be called.
    functions: usize,
    loops: usize,
    in_function: bool,
}

impl Generator {
    pub fn program(seed: u64) -> String {
        let mut rng = Rng::with_seed(seed);
        let wildness = [0, 3, 10, 35][rng.usize(..4)];
        let destructor = if rng.bool() { "function __destruct() { echo \"~$this->int\\n\"; }" } else { "" };
        let mut this = Generator { rng, wildness, functions: 0, loops: 0, in_function: true };
        let mut text = format!(
            "<?php\nclass Box {{\npublic $any = 1; public int $int = 2; public float $float = 0.5; public array $list = [1, 2, 3];\n\
             function __construct($int) {{ $this->int = (int) $int; }}\n\
             function add($n) {{ return $this->int += $n; }}\n{destructor}\n}}\n\
             function show(...$all) {{ foreach ($all as $v) echo $v instanceof Box ? 'box' : strtr(var_export($v, true), \"\\n\", ' '), ' '; echo \"\\n\"; }}\n\
             function steps($n) {{ for ($i = 0; $i < 3; $i++) {{ yield $i => $n; $n = $n * 3 + $i; }} }}\n"
        );
        for index in 0..2 {
            let (first, result) =
                (this.pick(&["$a", "int $a", "&$a", "float $a"]), this.pick(&["", "", ": int", ": int|float"]));
            text += &format!(
                "function f{index}({first}, $b, array $p){result} {{\n$c = $b; $d = 3; $q = [4, 5, 6]; $o = new Box($d);\n"
            );
            text += &format!("{}return {};\n}}\n", this.statements(2), this.expression(2));
            this.functions += 1;
        }
        this.in_function = false;
        text += "$p = [$argc, 2, 3]; $q = [7, 8, $argc]; $o = new Box($argc);\n";
        for name in SCALARS.iter() {
            text += &format!("{name} = $argc ? {} : 0;\n", this.literal());
        }
        for _ in 0..2 {
            let body = this.statements(2);
            text += &format!(
                "for ($n = 0; $n < 3; $n++) try {{\n{body}}} catch (Throwable $e) {{ echo $e->getLine(), $e->getMessage(), \"\\n\"; }}\n"
            );
            text += "show($a, $b, $c, $d, $p, $q, $o->any, $o->int, $o->float, $o->list);\n";
        }
        text
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn is_wild(&mut self) -> bool {
        self.rng.u32(..100) < self.wildness
    }

    fn literal(&mut self) -> String {
        let choices = if self.is_wild() {
            OTHERS
        } else if self.rng.u32(..4) == 0 {
            NUMBERS
        } else {
            &NUMBERS[..7]
        };
        format!("({})", self.pick(choices))
    }

    fn key(&mut self) -> String {
        match self.rng.u32(..3) {
            _ if self.is_wild() => self.pick(&["'k'", "5", "-1", "$a", "'1'"]).to_owned(),
            0 if self.loops > 0 => format!("$i{}", self.rng.usize(..self.loops)),
            _ => self.rng.u32(..3).to_string(),
        }
    }

    fn place(&mut self) -> String {
        match self.rng.u32(..10) {
            0..5 => self.pick(SCALARS).to_owned(),
            5 if self.is_wild() => format!("{}[{}][{}]", self.pick(ARRAYS), self.key(), self.key()),
            5..8 => format!("{}[{}]", self.pick(ARRAYS), self.key()),
            8 => format!("$o->{}", self.pick(PROPERTIES)),
            _ => format!("$o->list[{}]", self.key()),
        }
    }

    fn condition(&mut self) -> String {
        match self.rng.u32(..8) {
            0 => self.expression(1),
            1 => format!("isset({})", self.place()),
            2 => format!("({} && !({}))", self.condition(), self.expression(0)),
            _ => format!("{} {} {}", self.expression(1), self.pick(COMPARISONS), self.expression(1)),
        }
    }

    fn expression(&mut self, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else {
            return if self.rng.u32(..3) == 0 { self.literal() } else { self.place() };
        };
        match self.rng.u32(..20) {
            0 => format!("({} ? {} : {})", self.condition(), self.expression(inner), self.expression(inner)),
            1 => format!("({} ?? {})", self.place(), self.expression(inner)),
            2 => format!(
                "{}({}, {})",
                self.pick(&["min", "max", "intdiv"]),
                self.expression(inner),
                self.expression(inner)
            ),
            3 => format!("({}({}))", self.pick(&["abs", "(int)", "-", "~"]), self.expression(inner)),
            4 => format!("{}{}", self.place(), self.pick(&["++", "--"])),
            5 | 6 if self.functions > 0 => {
                format!(
                    "f{}({}, {}, {})",
                    self.rng.usize(..self.functions),
                    self.pick(SCALARS),
                    self.expression(inner),
                    self.pick(ARRAYS)
                )
            }
            7 => format!("{}->add({})", self.pick(&["$o", "(new Box(5))"]), self.expression(inner)),
            8 => format!("({} <=> count({}))", self.expression(inner), self.pick(ARRAYS)),
            9 if self.is_wild() => format!("substr({} . {}, -6)", self.expression(inner), self.expression(inner)),
            10 if self.is_wild() => format!("((float) {})", self.expression(inner)),
            _ => format!("({} {} {})", self.expression(inner), self.pick(OPERATORS), self.expression(inner)),
        }
    }

    fn statements(&mut self, depth: u32) -> String {
        (0..self.rng.u32(1..4)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn repeated(&mut self, depth: u32, head: impl FnOnce(&mut Self, &str) -> String) -> String {
        let head = head(self, &format!("$i{}", self.loops));
        self.loops += 1;
        let body = self.statements(depth);
        self.loops -= 1;
        format!("{head} {{\n{body}}}")
    }

    fn statement(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.rng.u32(..if depth == 0 { 15 } else { 23 }) {
            0..4 => format!("{} = {};", self.place(), self.expression(2)),
            4..7 => format!("{} {}= {};", self.place(), self.pick(OPERATORS), self.expression(1)),
            7 => format!("{}{};", self.pick(&["++", "--"]), self.place()),
            8 => format!("if (count($q) < 6) $q[] = {};", self.expression(1)),
            9 => self
                .pick(&[
                    "$p = $q;",
                    "$q = $p;",
                    "$o->list = $p;",
                    "$q = $o->list;",
                    "[$a, $b] = [$b, $a];",
                    "[$p, $q] = [$q, $p];",
                ])
                .to_owned(),
            10 => format!("$o = new Box({});", self.expression(0)),
            11 => format!("show({});", self.expression(1)),
            12 if self.is_wild() => match self.rng.u32(..3) {
                0 => format!("{} = &{};", self.pick(SCALARS), self.place()),
                1 => format!("unset({});", self.place()),
                _ => format!("(function () use (&$a, $b) {{ $a = $b {} 2; }})();", self.pick(OPERATORS)),
            },
            13 if self.loops > 0 => format!("if ({}) {};", self.condition(), self.pick(&["break", "continue"])),
            14 if self.in_function => format!("if ({}) return {};", self.condition(), self.expression(1)),
            12..15 => format!("if ({}) throw new Exception('thrown');", self.condition()),
            15 | 16 => format!(
                "if ({}) {{\n{}}} else {{\n{}}}",
                self.condition(),
                self.statements(inner),
                self.statements(inner)
            ),
            17..20 => self.repeated(inner, |_, counter| format!("for ({counter} = 0; {counter} < 3; {counter}++)")),
            20 => self.repeated(inner, |this, key| {
                format!("foreach ({} as {key} => {})", this.pick(&["$p", "$o->list", "steps($d)"]), this.pick(SCALARS))
            }),
            21 => {
                format!("try {{\n{}}} catch (Error $e) {{ echo $e->getMessage(), \"\\n\"; }}", self.statements(inner))
            }
            _ => {
                format!("try {{\n{}}} finally {{ {} = {}; }}", self.statements(inner), self.place(), self.expression(1))
            }
        }
    }
}
