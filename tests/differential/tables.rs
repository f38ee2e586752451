//! Writes random loops over arrays of numbers, whose storage and length change under them. They stand in functions and
//! at the top of an open program, where an error handler and evaluated code write to the same variables.

use fastrand::Rng;

const PRELUDE: &str = r#"<?php
function show(...$all) { echo json_encode($all, JSON_PARTIAL_OUTPUT_ON_ERROR), "\n"; }
function bump(&$table, $at) { $table[$at & 7] = $at; }
function lend($x, $code) { $y = [$x]; $z = eval($code); return $x + count($y) + $z + eval('return $kept ?? 0;'); }
"#;
const HANDLERS: &[&str] = &[
    "",
    "global $x; $x = 3;",
    "$GLOBALS['y'] = 0.5; $GLOBALS['a'] = [7, 8, 9];",
    "$GLOBALS['x'] = '2'; $GLOBALS['b'][] = 1;",
    "static $count = 0; if (++$count % 4 == 0) throw new Exception($message);",
];
const STARTS: &[&str] =
    &["range(0, 7)", "array_fill(0, 8, 1.5)", "array_fill(1, 8, 2)", "[1, 2, 3]", "[0.5, 1, 2.5, 3, 4, 5, 6, 7]", "[]"];
const TABLES: &[&str] = &["$a", "$a", "$b", "$rows[$i & 1]"];
const INDICES: &[&str] = &["$i", "$i", "$i & 3", "$j", "$i - 1", "$i + 1", "0", "(int) $x & 7"];
const SCALARS: &[&str] = &["$x", "$y"];
const EVALUATED: &[&str] = &["'$x++; return 1;'", "'$y[] = $kept = 5; return 0;'", "'$r = &$x; $r = 2; return $x;'"];

pub struct Generator(Rng);

impl Generator {
    pub fn program(seed: u64) -> String {
        let mut this = Generator(Rng::with_seed(seed));
        let handler = this.pick(HANDLERS);
        let mut text = format!(
            "{PRELUDE}set_error_handler(function ($level, $message, $file, $line) {{ show($message, $line); {handler} }});\n"
        );
        for index in 0..2 {
            text += &format!("function f{index}($n) {{\n{}}}\n", this.body());
            text += &format!("for ($n = $argc; $n < 4; $n++) f{index}($n);\n{}", this.body());
        }
        text
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.0.usize(..choices.len())]
    }

    fn body(&mut self) -> String {
        let [a, b, row] = [(); 3].map(|()| self.pick(STARTS));
        let (inner, outer) = (self.statements(4), self.statements(2));
        format!(
            "$a = {a}; $b = {b}; $rows = [{row}, $a]; $x = $n; $y = {};\n\
             try {{ for ($j = 0; $j < 3; $j++) {{ for ($i = 0; $i < {}; $i++) {{\n{inner}}}\n{outer}}} }}\n\
             catch (Throwable $e) {{ show($e->getMessage(), $e->getLine()); }}\nshow($a, $b, $rows, $x, $y);\n",
            self.pick(&["1", "0.25"]),
            self.0.u32(3..10),
        )
    }

    fn element(&mut self) -> String {
        format!("{}[{}]", self.pick(TABLES), self.pick(INDICES))
    }

    fn number(&mut self) -> String {
        match self.0.u32(..8) {
            0..3 => self.element(),
            3 => format!("{} + {}", self.element(), self.pick(SCALARS)),
            4 => format!("($i * 37 + $j) % {}", self.0.u32(2..12)),
            5 => format!("{} * 0.5", self.pick(SCALARS)),
            _ => self.pick(&["$i", "$x", "$y", "$x + $i", "1", "2.5"]).to_owned(),
        }
    }

    fn statements(&mut self, most: u32) -> String {
        (0..self.0.u32(1..=most)).map(|_| self.statement() + "\n").collect()
    }

    fn statement(&mut self) -> String {
        match self.0.u32(..24) {
            0..6 => format!("{} = {};", self.element(), self.number()),
            6..8 => format!("if (isset({0})) {0} += {1};", self.element(), self.pick(&["$i", "$x", "2.5"])),
            8..14 => format!("{} {} {};", self.pick(SCALARS), self.pick(&["=", "+=", "-="]), self.number()),
            14 => format!("{}[] = {};", self.pick(TABLES), self.number()),
            15 => format!("unset({});", self.element()),
            16 => self.pick(&["[$a, $b] = [$b, $a];", "$b = $a;", "$rows[$j & 1] = $b;", "$a = $rows[0];"]).to_owned(),
            17 => self.pick(&["array_pop($a);", "bump($b, $i);", "$x = $i / 2;", "$y = $undefined + 1;"]).to_owned(),
            18 => format!("$x = lend($x, {});", self.pick(EVALUATED)),
            _ => format!("if ({} > {}) {}", self.number(), self.0.u32(..6), self.statement()),
        }
    }
}
