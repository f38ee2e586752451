//! What a debugger is told about a PHP program. The DWARF is read back, and given to gdb where that is installed.

use expect_test::expect;
use gimli::{BaseAddresses, CfaRule, DebugFrame, LittleEndian, RegisterRule, UnwindContext, UnwindSection, X86_64};
use object::read::elf::ElfFile64;
use object::{Object, ObjectSection, ObjectSymbol};

use crate::dwarf;
use crate::programs::{Executable, options};

const VARIABLES: &str = r#"<?php
enum Unit: int { case Metre = 1; case Mile = 1609; }
trait Tagged { public $tag = 'new'; }
class Place { private int $id = 4; public int $never; }
final class Point extends Place { use Tagged; public ?Point $next = null; public Unit $unit = Unit::Metre;
    function __construct(public float $x) {} }
function walk(int $steps, string $label, Unit $unit, $anything, &$shared) {
    $near = new Point($steps);
    $map = ['k' => 1.5, 7 => $near];
    for ($i = 0; $i < 3; $i++) {
        $isOdd = $i % 2 == 1;
    }
    $late = [$steps, 2];
    return $near;
}
function resume(int $n) {
    $text = "v$n";
    try { yield; } catch (Error) {
        echo 'caught ';
    }
}
$total = 2.5;
walk($argc + 6, "tr" . "\0$argc", Unit::Mile, Unit::Mile, $total);
resume(3)->throw(new Error);
echo 'done';
"#;

const INLINED: &str = r#"<?php
function inner(int $n) {
    echo $n;
}
function middle(int $n) {
    inner($n & 7);
}
function outer(int $count) {
    for ($i = 0; $i < $count; $i++) middle($i);
}
for ($round = 0; $round < 2; $round++) outer($argc + 1);
"#;

#[test]
fn debug_information_changes_no_code() {
    for (source, optimize) in [(VARIABLES, false), (VARIABLES, true), (INLINED, true)] {
        let [plain, described] =
            [false, true].map(|debug| Executable::compiled(source, &options(optimize, debug)).bytes());
        assert!(dwarf::section(&plain, ".debug_info").1.is_empty() && !dwarf::section(&plain, ".text").1.is_empty());
        assert!(dwarf::section(&plain, ".text") == dwarf::section(&described, ".text"));
        assert!(described == Executable::compiled(source, &options(optimize, true)).bytes());
    }
}

/// perf goes by offsets in the file, and would put such a name on the code that follows the data there.
#[test]
fn no_symbol_names_zeroed_memory() {
    let bytes = Executable::compiled(INLINED, &options(true, true)).bytes();
    let file: ElfFile64 = ElfFile64::parse(&*bytes).unwrap();
    let zeroed = file.section_by_name(".bss").unwrap().index();
    assert!(file.symbols().count() > 1000);
    assert!(file.symbols().all(|symbol| symbol.section_index() != Some(zeroed)));
}

#[test]
fn a_stripped_program_still_runs() {
    let program = Executable::compiled(VARIABLES, &options(false, true));
    if program.given_to("strip", &[]).is_some() {
        assert!(dwarf::section(&program.bytes(), ".debug_info").1.is_empty());
    }
    assert_eq!(program.prints(), "caught done");
}

#[test]
fn variables_have_the_types_that_are_proven_of_them() {
    let file = Executable::compiled(VARIABLES, &options(false, true)).bytes();
    expect![[r#"
        fn {initializer} at 5: void
        fn Point::__construct at 6: void
          parameter x: float (DW_ATE_float, 8)
          variable this: *Point = struct Point
        fn walk at 7: void
          parameter steps: int (DW_ATE_signed, 8)
          parameter label: [] char (DW_ATE_unsigned_char, 1)
          parameter unit: [] char (DW_ATE_unsigned_char, 1)
          parameter anything: struct mixed
          parameter shared: struct mixed
          variable near: *Point = struct Point
          variable map: *struct array
          variable i: int (DW_ATE_signed, 8)
          variable isOdd: bool (DW_ATE_boolean, 1)
          variable late: *struct array
        fn resume at 16: void
          parameter n: int (DW_ATE_signed, 8)
          variable text: [] char (DW_ATE_unsigned_char, 1)
        fn {main} at 1: void
          variable total: struct mixed
          variable argc: struct mixed
    "#]]
    .assert_eq(&dwarf::outline(&file, 0));
    let members = dwarf::outline(&file, 1);
    let near = members.lines().find(|line| line.contains("variable near")).unwrap();
    for member in ["id @40: int", "x @104: float", "tag @120: [] char", "next @72: *Point"] {
        assert!(near.contains(member), "no {member} in {near}");
    }
}

#[test]
fn every_statement_has_its_line() {
    let rows = dwarf::lines(&Executable::compiled(VARIABLES, &options(false, true)).bytes());
    let missing = (8..=25).filter(|&line| !rows.iter().any(|row| (&*row.0, row.1) == ("/src/a.php", line)));
    assert_eq!(missing.collect::<Vec<_>>(), [12, 20]);
    assert!(rows.contains(&("/src/a.php".into(), 8, true)), "the prologue of walk() ends at its first statement");
}

#[test]
fn gdb_steps_and_reads_variables() {
    let commands = [
        ["break walk", "break a.php:11 if i == 2", "break a.php:14", "break a.php:19", "run"].as_slice(),
        &["info args", "print near", "next", "continue", "info locals", "continue", "print *near", "print *late"],
        &[
            "print map->entries[0]",
            "print map->entries[1]",
            "up",
            "print total",
            "continue",
            "print text",
            "print n * 0.5",
        ],
    ];
    let wanted = [
        ["walk (steps=7, ", "at /src/a.php:8\n", r#"label = "tr\0001""#, r#"unit = "Mile""#].as_slice(),
        &[r#"anything = {name = "Mile", object = 0x"#, "shared = {real = 2.5}", "= <optimized out>", "\n9\t"],
        &["i = 2\nisOdd = true\n", r#"= {id = 4, next = null, unit = "Metre", x = 7, tag = "new"}"#],
        &["= {count = 2, values = {7, 2}}", r#"= {key = "k", value = {real = 1.5}}"#],
        &[r#"= {key = 7, value = {name = "Point", "#, " in {main} () at /src/a.php:23", "= {real = 2.5}"],
        &["resume (n=3) at /src/a.php:19", r#"= "v3""#, "= 1.5"],
    ];
    Executable::compiled(VARIABLES, &options(false, true)).assert_gdb_shows(&commands.concat(), &wanted.concat());
}

#[test]
fn gdb_steps_through_each_round_and_into_calls() {
    let commands = ["break outer", "run", "step", "step", "step", "step", "step", "step", "step"];
    let wanted = ["a.php:9", "middle (n=0) at /src/a.php:6", "inner (n=0) at /src/a.php:3", "middle (n=1)"];
    Executable::compiled(INLINED, &options(false, true)).assert_gdb_shows(&commands, &wanted);
}

#[test]
fn inlined_calls_are_frames_of_their_own() {
    let program = Executable::compiled(INLINED, &options(true, true));
    assert!(dwarf::outline(&program.bytes(), 0).contains("  inlined middle at 9\n    inlined inner at 6\n"));
    program.assert_gdb_shows(
        &["break a.php:3", "run", "backtrace"],
        &[
            "#0  inner () at /src/a.php:3",
            "middle () at /src/a.php:6",
            "outer () at /src/a.php:9",
            "{main} () at /src/a.php:11",
        ],
    );
}

#[test]
fn functions_have_symbols_without_debug_information() {
    let bytes = Executable::compiled(VARIABLES, &options(true, false)).bytes();
    let file: ElfFile64<'_> = ElfFile64::parse(&*bytes).unwrap();
    for name in ["walk#", "Point::__construct#"] {
        assert!(file.symbols().any(|symbol| symbol.name().unwrap().starts_with(name) && symbol.size() > 0), "{name}");
    }
}

#[test]
fn the_caller_is_found_from_every_instruction() {
    let bytes = Executable::compiled(INLINED, &options(true, true)).bytes();
    let (frames, bases) =
        (DebugFrame::new(dwarf::section(&bytes, ".debug_frame").1, LittleEndian), BaseAddresses::default());
    let (text_start, text) = dwarf::section(&bytes, ".text");
    let (mut entries, mut context, mut saves) = (frames.entries(&bases), UnwindContext::new(), 0);
    while let Some(entry) = entries.next().unwrap() {
        let gimli::CieOrFde::Fde(function) = entry else { continue };
        let function = function.parse(DebugFrame::cie_from_offset).unwrap();
        let mut rows = function.rows(&frames, &bases, &mut context).unwrap();
        while let Some(row) = rows.next_row().unwrap() {
            let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else { panic!("the rule is computed") };
            let (before, from) = text.split_at((row.start_address() - text_start) as usize);
            match (register, offset) {
                (X86_64::RSP, 8) => assert!(row.start_address() == function.initial_address() || from[0] == 0xC3),
                (X86_64::RSP, 16) => assert_eq!(before.last(), Some(&0x55), "after `push rbp`"),
                rule => {
                    assert_eq!((rule, row.register(X86_64::RBP)), ((X86_64::RBP, 16), Some(RegisterRule::Offset(-16))))
                }
            }
            saves += u32::from(matches!(row.register(X86_64::RBX), Some(RegisterRule::Offset(..-16))));
        }
    }
    assert!(saves > 0);
}
