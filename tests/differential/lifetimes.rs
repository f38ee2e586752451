//! Writes random programs that can tell when their objects die and which ids those have, and whose classes and callees
//! are not what they seem: by traits, aliases, hooks, lazy objects, handlers, fibers and code that arrives late.

use fastrand::Rng;

const PRELUDE: &str = r#"<?php
namespace App;
trait Farewell { function leave() { echo "~{$this->x} "; } }
class Plain { function __construct(public $x = 0, public $next = null) {} function weight($n) { return $this->x + $n; } }
final class Loud extends Plain { function __destruct() { echo "-{$this->x} "; } }
class Aliased extends Plain { use Farewell { leave as __destruct; } }
class Angry extends Plain { function __destruct() { if ($this->x % 3 == 0) throw new \Exception("angry {$this->x}"); } }
class Hooked extends Plain { public $x = 0 { get => $this->x + 1; set { echo "set "; $this->x = $value; } } }
final class Point { function __construct(public int $x = 0, public int $y = 1) {} function weight($n) { return $this->y * $n; } }
class_alias(Loud::class, 'App\\' . strrev('dnoceS'));
function lazy($n) { return new \ReflectionClass(Point::class)->newLazyGhost(function ($it) use ($n) { echo "init "; $it->__construct($n, 2); }); }
function late($n) {
    if (!class_exists(Late::class, false)) eval('namespace App; class Late extends Plain { function weight($n) { return -$n; } }');
    return new Late($n);
}
function pass($it) { return $it; }
function replace(&$it, $with) { $it = $with; }
function total(Plain|Point $it, $n) { for ($sum = $i = 0; $i < 3; $i++) $sum += $it->weight($n) + $it->x; return $sum; }
"#;

const OBJECTS: &[&str] = &["$a", "$b", "$c"];
const CLASSES: &[&str] = &["Plain", "Point", "Point", "Loud", "Aliased", "Angry", "Hooked", "Second"];

pub struct Generator {
    rng: Rng,
}

impl Generator {
    pub fn program(seed: u64) -> String {
        let mut this = Generator { rng: Rng::with_seed(seed) };
        let mut text = PRELUDE.to_owned();
        for index in 0..3 {
            let (first, second) = (this.object(1), this.statements(2));
            text += &format!(
                "function f{index}($n) {{\n$a = new Point($n); $b = new Plain($n); $c = $a; $list = []; $weak = null;\n\
                 for ($i = 0; $i < 3; $i++) {{ $c = {first};\n{second}}}\n{}return {};\n}}\n\
                 foreach ([1, 3] as $n) try {{ echo f{index}($n), \"\\n\"; }} catch (\\Throwable $e) {{\n\
                 for (; $e; $e = $e->getPrevious()) echo $e->getMessage(), ' at ', $e->getLine(), \"\\n\"; }}\n",
                this.statements(1),
                this.number(1)
            );
        }
        text
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn number(&mut self, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.pick(&["$n", "$i", "2", "5"]).to_owned() };
        match self.rng.u32(..8) {
            0 => format!("({} + {})", self.number(inner), self.number(inner)),
            1 | 2 => format!("({})->x", self.object(inner)),
            3 => format!("({})->weight({})", self.object(inner), self.number(inner)),
            4 => format!("total({}, {})", self.object(inner), self.number(0)),
            5 => format!("spl_object_id({})", self.object(inner)),
            6 => format!("[{}, 'weight']({})", self.object(inner), self.number(0)),
            _ => format!("array_sum(array_map({}->weight(...), [1, $n]))", self.pick(OBJECTS)),
        }
    }

    fn object(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.rng.u32(..12) {
            0..3 => self.pick(OBJECTS).to_owned(),
            3..8 => format!("new {}({})", self.pick(CLASSES), self.number(inner)),
            8 => format!("{}({})", self.pick(&["lazy", "late"]), self.number(0)),
            9 => format!("(clone {})", self.pick(OBJECTS)),
            10 if depth > 0 => format!("new Plain($n, {})", self.object(inner)),
            _ => format!("pass({})", self.pick(OBJECTS)),
        }
    }

    fn statements(&mut self, depth: u32) -> String {
        (0..self.rng.u32(2..6)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let (variable, inner) = (self.pick(OBJECTS), depth.saturating_sub(1));
        match self.rng.u32(..if depth == 0 { 12 } else { 15 }) {
            0..3 => format!("{variable} = {};", self.object(2)),
            3 | 4 => format!("echo {}, ' ';", self.number(2)),
            5 => format!("{variable}->x = {};", self.number(1)),
            6 => format!("replace({variable}, {});", self.object(1)),
            7 => format!("$list = [{}, {}];", self.object(1), self.pick(&["1", "&$a", "$list[0] ?? 0"])),
            8 => format!("$weak = ('WeakReference::create')({variable});"),
            9 => "echo $weak?->get() ? 'alive ' : 'gone ';".to_owned(),
            10 => format!(
                "set_error_handler(function () use (&{variable}) {{ {variable} = new Loud(7); }}); echo $missing; restore_error_handler();"
            ),
            11 => format!(
                "$fiber = new \\Fiber(function ($it) {{ \\Fiber::suspend($it->x); }}); echo $fiber->start({}), ' '; $fiber->resume();",
                self.object(1)
            ),
            12 => format!("if ({} % 2) {{\n{}}}", self.number(1), self.statements(inner)),
            13 => format!("try {{\n{}}} catch (\\Exception $e) {{ echo 'caught '; }}", self.statements(inner)),
            _ => format!("try {{\n{}}} finally {{ {} }}", self.statements(inner), self.statement(0)),
        }
    }
}
