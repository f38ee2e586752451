use sengi_dialects::mir::Module;
use sengi_dialects::site::{Site, SiteKind};
use sengi_dialects::walk::Walk;

use crate::{MemoryMode, MirInsertion, Options, Script};

const POINT: &str = "final class P { function __construct(public float $x) {} }";

/// What is said of the sites on the second line, which starts a function `f`.
fn explained(memory: MemoryMode, declarations: &str, function: &str) -> Vec<String> {
    let options = Options { memory, explain: true, verify: true, ..Options::default() };
    let script = Script::new("/case.php".as_ref(), format!("<?php {POINT} {declarations}\n{function}"));
    let sites = script.compile(&options).unwrap().allocations.into_iter().filter(|site| site.line == 2);
    sites.map(|site| format!("{}: {}: {}", site.what, site.home, site.why)).collect()
}

fn homes(memory: MemoryMode, declarations: &str, function: &str) -> Vec<String> {
    let without_reason = |line: String| line.split(": ").take(2).collect::<Vec<_>>().join(": ");
    explained(memory, declarations, function).into_iter().map(without_reason).collect()
}

#[test]
fn each_kind_of_aggregate_is_promoted() {
    let promoted = |declarations, function| homes(MemoryMode::Hybrid, declarations, function);
    assert_eq!(promoted("", "function f(float $x) { $p = new P($x); $p->x += 1; return $p->x; }"), ["new P: promoted"]);
    assert_eq!(
        promoted("", "function f(int $n) { while ($n < 9) { $t = $n & 1 ? [$n, 1] : [2, $n]; $n += $t[0]; } }"),
        ["array: promoted"]
    );
    let raise = "function raise(&$n) { $n++; } for (;;) f($argc);";
    assert!(promoted(raise, "function f(int $n) { raise($n); echo $n; }").contains(&"reference: promoted".to_owned()));
}

#[test]
fn a_cold_exit_does_not_make_a_value_escape() {
    let function = "function f(float $x) { $p = new P($x); if ($x < 0) {\n throw new Exception(json_encode($p)); } return $p->x; }";
    assert_eq!(homes(MemoryMode::Hybrid, "", function), ["new P: promoted"]);
}

#[test]
fn summaries_tell_a_callee_that_looks_from_one_that_keeps() {
    let callees = "function look(P $p, int $n) { return $n ? look($p, $n - 1) : $p->x; }
                   function keep(P $p, int $n) { if ($n) keep($p, $n - 1); else $GLOBALS['kept'] = $p; }"
        .replace('\n', "");
    let passed_to = |name| format!("function f(float $x) {{ {name}(new P($x), 2); }}");
    assert_eq!(homes(MemoryMode::Hybrid, &callees, &passed_to("look")), ["new P: frame"]);
    assert_eq!(homes(MemoryMode::Hybrid, &callees, &passed_to("keep")), ["new P: heap"]);
}

#[test]
fn the_heap_comes_with_its_reason() {
    let why = |declarations, function| explained(MemoryMode::Hybrid, declarations, function);
    assert_eq!(why("", "function f(float $x) { $p = new P($x);\n\n return $p; }"), ["new P: heap: returned at line 4"]);
    assert_eq!(why("", "function f($o, int $n) { $s = \"#$n\";\n $o->s = $s; }"), ["string: heap: stored at line 3"]);
    assert_eq!(
        why("var_dump(1); class D { function __destruct() {} }", "function f(float $x) { return new P($x)->x; }"),
        ["new P: promoted: nothing needs more than its parts"]
    );
}

#[test]
fn the_mode_places_what_is_confined_and_what_escapes() {
    let function = "function f(int $n) { echo \"#$n\"; return [$n, $n]; }";
    assert_eq!(homes(MemoryMode::Rc, "", function), ["array: heap", "string: frame"]);
    assert_eq!(homes(MemoryMode::Hybrid, "", function), ["array: heap", "string: arena"]);
    assert_eq!(homes(MemoryMode::Arena, "", function), ["array: arena", "string: arena"]);
}

#[test]
fn constants_and_aliases_need_no_memory() {
    assert_eq!(homes(MemoryMode::Hybrid, "", "function f() { return [1, 2]; }"), ["array: static"]);
    assert_eq!(homes(MemoryMode::Hybrid, "", "function f() { $n = 2; return \"#$n\"; }"), ["string: static"]);
    assert_eq!(homes(MemoryMode::Hybrid, "", "function f(string $s) { return $s . ''; }"), ["string: borrowed"]);
}

#[test]
fn renumbering_the_sites_changes_no_byte() {
    fn numbers(module: &Module<'_>) -> Vec<usize> {
        let mut numbers = Vec::new();
        for body in &module.bodies {
            body.for_nodes(|node| node.kind.walk(&mut |site: &Site| numbers.push(site.id().get())));
        }
        numbers
    }
    // A copy numbers its sites afresh, and every later one moves up too.
    fn renumber(module: &mut Module<'_>) {
        let before = numbers(module);
        for body in &mut module.bodies {
            *body = body.deep_clone(body.symbol.clone(), module.nodes);
            let unused = body.sites.mint(SiteKind::String, 1);
            body.sites.retire(unused);
        }
        assert_ne!(numbers(module), before);
    }
    let script =
        Script::new("/case.php".as_ref(), &include_bytes!("../../../tests/programs/memory/confined_values.php")[..]);
    let mut options = Options::default();
    let plain = script.compile(&options).unwrap();
    options.insertions.mir.push(MirInsertion::of_module("renumber", |module, _| renumber(module)));
    assert!(plain.executable == script.compile(&options).unwrap().executable);
}
