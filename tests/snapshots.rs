//! What each pass makes of a small program, in `snapshots/PASS.txt`. `UPDATE_EXPECT=1` rewrites them.
//!
//! Every pass has a program that it changes, so no snapshot can be that of the pass before.

use std::path::Path;

use expect_test::expect_file;
use sengi::{Options, Script, Stage};

const FOLDING: &str = "const N = 4; if (N > 3) { echo N * 2; } else { echo 'never'; }";
const GLOBALS: &str = "$sum = $argc; $sum += 2; echo $sum;";
const SHAPES: &str = "function first(array $a) { foreach ($a as $x) return $x; } echo first([1]), first([0.5]);";
const TYPES: &str = "function f(int $n): float { $unused = $n & 1; return is_int($n) ? 1.5 * 2 * $n : 0.0; }";
const CALLS: &str = "function pair(int $n, int $k) { return [$n, $k & 3]; }
    function f(int $n) { while ($n < 9) $n = pair($n, 7)[1] | $n; return $n; }";
const LOOP: &str =
    "function f(string $s, int $n) { for ($i = 0; $i < strlen($s); $i++) $n ^= ord($s[$i]) + strlen($s); return $n; }";
const ALLOCATING: &str = "function f(string $s) { $list = [$s, $s . '!']; return $list; }";
const OBJECT: &str =
    "final class P { public int $x = 2; } function f(int $n) { while ($n < 9) $n |= (new P)->x; return $n; }";
const PRUNING: &str = "function f(int $n): float { $n & 1; return is_int($n) ? 1.5 * 2 * $n : 0.0; }";
const MAPPING: &str = "function f(array $a) { return array_map(fn($n) => $n + 1, $a); }";
const REJOINING: &str = "function f($s) { return implode('+', explode(' ', $s)); }";
const REFLECTING: &str = "class A {} class B extends A {} class C {} function f() { new ReflectionClass(B::class); }";
const CHARACTER: &str = "function f(string $s) { $c = $s[0]; return $c === '-' || $c === '+'; }";
const CLOSURE: &str = "function f(int $n) { $g = fn(int $k) => $k ^ $n; return $g(1); }";
const RECURSION: &str = "function f(int $n) { if ($n & 1) echo f($n >> 1)[1]; return [$n, 1]; }";
const TEXT: &str = "function f(int $n) { return mb_strlen(\"<$n>\"); }";
const TEMPORARY: &str = "function f(int $n) { while ($n >>= 1) echo \"<$n>\"; }";
const COUNTING: &str = "final class V { public float $x; public V $a; function dot(V $o) { return $this->x * $o->x; }
    function f(V $v) { while ($v->dot($this->a) < 1) $v = $v->a; } } for (;;) (new V)->f(new V);";
const ROWS: &str = "function f(array $a, int $n) { while ($n < $a[0]) $n |= 1; }";
const SUMMING: &str = "for ($n = 1; $n < 9; $n |= $n << 1); eval('');";
const HALVING: &str = "function f(int $n) { return $n ? f($n >> 1) : 0; }";
const DIGITS: &str = "function f(int $n) { while ($n > 9) $n = intdiv($n, 10); return $n; }";
const UNTYPED: &str = "function f($a, $n) { while ($n < 9) { $k = $a[$n]; $n = $k + 1; } } for (;;) f([1, 2], 0);";
const GENERATOR: &str = "function f(string $s) { yield 1; echo $s; }";
const DEAD_CALL: &str = "function f(int $n) { if ($n % 1) var_dump($n); }";
const TAGS: &str = "function f(array $a) { return $a[0] === 1; }";
const SWITCH: &str = "function f(int $n) { return match ($n) { 1, 2 => 7, 3, 5 => 8, 6 => 9, default => 0 }; }";
const CHOICE: &str = "function f(int $n, int $m) { return $n < $m ? $n ^ 1 : $m; }";
const ARITHMETIC: &str = "function f(int $n) { return $n % 10 < 3 ? $n % 10 * 1.0 : 0.5; }";
const LARGE: &str = "function unused() { return 1; } function filler($a) { «8000 print $a + 1;» }";
const CALLING: &str = "function f($a, $b, $c, $d, $e, $f, $g, $h) { «2400 $a->g($b, $c, $d, $e, $f, $g, $h);» }";

const CASES: &[(&str, &[&str])] = &[
    (FOLDING, &["lower-from-ast"]),
    (LARGE, &["estimate-heat"]),
    (FOLDING, &["const-fold"]),
    (GLOBALS, &["localize-globals"]),
    (TYPES, &["dead-store"]),
    (MAPPING, &["inline-closures"]),
    (REJOINING, &["fuse-split-join"]),
    (SHAPES, &["infer-types"]),
    (CALLS, &["narrow-returns"]),
    (SHAPES, &["monomorphize"]),
    (CHARACTER, &["demote-char-locals"]),
    (REFLECTING, &["reflect-analysis"]),
    (CALLING, &["frame-locals"]),
    (ALLOCATING, &["infer-effects"]),
    (PRUNING, &["build-ssa", "refine-types", "simplify-cfg", "fold", "dead-code"]),
    (CALLS, &["inline-small", "refine-inlined", "simplify-inlined", "fold-inlined", "dead-code-inlined"]),
    (ALLOCATING, &["shorten-lifetimes"]),
    (CLOSURE, &["inline-known-closures"]),
    (RECURSION, &["split-results"]),
    (LOOP, &["specialize", "refine-specialized", "simplify-specialized", "fold-specialized", "dead-code-specialized"]),
    (UNTYPED, &["shorten-specialized"]),
    (SUMMING, &["forward-slots"]),
    (ROWS, &["peel-loops"]),
    (LOOP, &["cse", "ranges", "hoist"]),
    (OBJECT, &["classify-escapes", "promote"]),
    (TEXT, &["infer-encodings", "use-encodings"]),
    (TEMPORARY, &["infer-lifetimes", "infer-alloc-kind", "apply-memory-mode"]),
    (ALLOCATING, &["infer-ownership", "insert-memory-ops"]),
    (COUNTING, &["elide-refcounts"]),
    (HALVING, &["elide-checks"]),
    (GENERATOR, &["lower-generators"]),
    (ARITHMETIC, &["expand-values", "fold-low"]),
    (GENERATOR, &["simplify-low"]),
    (DEAD_CALL, &["classify-allocs", "promote-allocs"]),
    (ARITHMETIC, &["cse-low"]),
    (TAGS, &["decide-tests", "simplify-decided", "fold-decided", "dead-code-low"]),
    (SWITCH, &["form-switches"]),
    (CHOICE, &["convert-ifs"]),
    (DIGITS, &["hoist-low"]),
    (ARITHMETIC, &["select-instructions"]),
    (ARITHMETIC, &["order-blocks", "allocate", "verify-allocation", "lay-out-frames", "peephole", "encode"]),
];

/// `«N TEXT»` stands for so many times that text.
fn spelled_out(source: &str) -> String {
    let [before, repeated, after] = source.split(['«', '»']).collect::<Vec<_>>()[..] else {
        return source.to_owned();
    };
    let (count, text) = repeated.split_once(' ').unwrap();
    [before, &text.repeat(count.parse().unwrap()), after].concat()
}

fn dump(source: &str, stage: Stage) -> sengi::Output {
    let mut options = Options::default();
    options.verify = true;
    Script::new("/case.php".as_ref(), format!("<?php {}", spelled_out(source))).dump(&options, &stage, false).unwrap()
}

/// Function ids, and so digests, depend on the prelude, and the empty script around a function is of no interest.
fn after(pass: &str, source: &str) -> String {
    let text = dump(source, Stage::After(pass.into())).dump;
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    lines.retain(|line| !line.starts_with("  input ") && !line.starts_with("  seal "));
    if source.contains('«') {
        lines.retain(|line| line.starts_with("mir ") || line.starts_with("  framed ") || *line == "\n");
    }
    let text = lines.concat();
    let is_wanted = |function: &&str| {
        !source.ends_with('}') || source.starts_with("const") || !function.lines().next().unwrap().contains("{main}")
    };
    let text = text.split("\n\n").filter(is_wanted).map(str::trim_end).collect::<Vec<_>>().join("\n\n") + "\n";
    text.split('#')
        .enumerate()
        .map(|(index, part)| if index == 0 { part } else { part.trim_start_matches(|it: char| it.is_ascii_digit()) })
        .collect()
}

#[test]
fn every_pass_has_a_snapshot_that_shows_its_work() {
    let chain: Vec<_> = dump("", Stage::Signatures).passes.into_iter().map(|(pass, ..)| pass).collect();
    assert_eq!(CASES.iter().flat_map(|(_, passes)| passes.iter().copied()).collect::<Vec<_>>(), chain);

    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/snapshots");
    let mut idle = Vec::new();
    for (position, (source, pass)) in
        CASES.iter().flat_map(|&(source, passes)| passes.iter().map(move |&pass| (source, pass))).enumerate()
    {
        let text = after(pass, source);
        if position > 0 && text == after(chain[position - 1], source) {
            idle.push(pass);
        }
        expect_file![folder.join(format!("{pass}.txt"))].assert_eq(&format!("<?php {source}\n\n{text}"));
    }
    assert_eq!(idle, ["verify-allocation"], "only the checker may change nothing");
}

#[test]
fn a_dialects_dump_is_that_of_its_last_pass() {
    let passes = dump("", Stage::Signatures).passes;
    for dialect in ["mir", "ssa", "escape", "memops", "resumable", "low", "selected", "physical", "machine"] {
        let (last, ..) = passes.iter().rfind(|pass| pass.1 == dialect).unwrap();
        let text = dump(ALLOCATING, Stage::Dialect(dialect.into())).dump;
        assert!(text.starts_with(dialect), "{text}");
        assert_eq!(text, dump(ALLOCATING, Stage::After(last.to_string())).dump);
    }
}
