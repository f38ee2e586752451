//! The programs in `examples/`.

use expect_test::expect;
use sengi::Script;

use crate::dwarf;
use crate::programs::{Executable, options};

#[path = "../../examples/loop_calls.rs"]
mod loop_calls;
#[path = "../../examples/own_dialect.rs"]
mod own_dialect;
#[path = "../../examples/own_pass.rs"]
mod own_pass;
#[path = "../../examples/single_pass.rs"]
mod single_pass;
#[path = "../../examples/tiny.rs"]
mod tiny;

const CALLER: &str = r#"#include <stdio.h>
unsigned gcd(unsigned, unsigned), trend(signed char, signed char);
extern unsigned rounds;
int main(void) {
    unsigned divisor = gcd(4000000000u, 3000000000u);
    printf("%u %u ", divisor, rounds);
    printf("%u", trend(100, -100));
    printf("%u%u", trend(7, 7), trend(-1, 1));
}"#;

fn tiny_object(debug: bool) -> Vec<u8> {
    tiny::compile("sample.tiny".as_ref(), tiny::SAMPLE, &options(true, debug)).unwrap()
}

#[test]
fn tiny_gives_a_working_object_file_with_its_own_types() {
    let program = Executable::linked(&tiny_object(true), CALLER, &[]);
    assert_eq!(program.prints(), "1000000000 2 012");
    expect![[r#"
        variable rounds: Count = unsigned int (DW_ATE_unsigned, 4)
        fn gcd at 5: Count = unsigned int (DW_ATE_unsigned, 4)
          parameter a: Count = unsigned int (DW_ATE_unsigned, 4)
          parameter b: Count = unsigned int (DW_ATE_unsigned, 4)
          variable rest: Count = unsigned int (DW_ATE_unsigned, 4)
        fn trend at 15: enum Trend {Falling = 0, Steady = 1, Rising = 2} of unsigned int (DW_ATE_unsigned, 4)
          parameter before: signed char (DW_ATE_signed_char, 1)
          parameter after: signed char (DW_ATE_signed_char, 1)
          variable result: enum Trend {Falling = 0, Steady = 1, Rising = 2} of unsigned int (DW_ATE_unsigned, 4)
    "#]]
    .assert_eq(&dwarf::outline(&program.bytes(), 0));
    program.assert_gdb_shows(
        &["break gcd", "break sample.tiny:17", "run", "whatis a", "continue", "print result", "print rounds", "up"],
        &[
            "gcd (a=4000000000, b=3000000000) at ./sample.tiny:6",
            "type = Count",
            r"trend (before=100 'd', after=-100 '\234') at ./sample.tiny:17",
            "= Falling",
            "= 2",
            " in main ",
        ],
    );
}

#[test]
fn debug_types_change_no_code() {
    let (plain, described) = (tiny_object(false), tiny_object(true));
    assert!(dwarf::section(&plain, ".debug_info").1.is_empty() && !dwarf::section(&plain, ".text").1.is_empty());
    assert_eq!(dwarf::section(&plain, ".text"), dwarf::section(&described, ".text"));
}

#[test]
fn loop_calls_sees_what_a_single_pass_did() {
    let script = Script::new("sample.php".as_ref(), loop_calls::SAMPLE);
    let report = |passes| loop_calls::report(&script, passes).map_err(|error| error.to_string());
    let [strlen, var_dump, trim] = ["4: strlen() at depth 2", "5: var_dump() at depth 2", "7: trim() at depth 1"]
        .map(|it| format!("sample.php:{it}"));
    assert_eq!(report(&[]), Ok(vec![strlen.clone(), var_dump, trim.clone()]));
    assert_eq!(report(&["const-fold"]), Ok(vec![strlen, trim]));
    assert_eq!(report(&["cse"]), Err("there is no pass on `mir` called `cse`".into()));
}

#[test]
fn a_pass_of_ones_own_changes_the_executable() {
    let script = Script::new("/case.php".as_ref(), "<?php echo 'muted'; printf('kept');");
    for optimize in [false, true] {
        let program = Executable::of(&own_pass::compile(&script, options(optimize, false)).unwrap());
        assert_eq!(program.prints(), "kept");
    }
}

#[test]
fn a_single_pass_gives_its_facts() {
    let script = Script::new("/case.php".as_ref(), single_pass::SAMPLE);
    assert_eq!(single_pass::confined_lines(&script).unwrap(), [3]);
}

#[test]
fn generic_passes_work_on_a_dialect_of_ones_own() {
    expect![[r#"
        audio chord
          b0:
            v0: i64 = tone 440
            v3: i64 = mix v0, v0
            play v3
            stop
    "#]]
    .assert_eq(&own_dialect::tidied());
}
