//! The text form of `low`. `SEEDS=0..100000` makes the property test longer.

use expect_test::expect;
use fastrand::Rng;
use sengi::low::{Module, Pass};
use sengi::{Error, Script, Stage};

use crate::programs::{Executable, options};

/// Never edit it: files like it are out there.
const VERSION_1: &str = include_str!("version-1.low");
const PASSES: [Pass; 8] = [
    Pass::ConstFold,
    Pass::SimplifyCfg,
    Pass::PromoteAllocs,
    Pass::Cse,
    Pass::DecideTests,
    Pass::DeadCode,
    Pass::FormSwitches,
    Pass::ConvertIfs,
];

fn parse(text: &str) -> Result<Module, Error> {
    Module::parse("a.low".as_ref(), text, &options(true, true))
}

#[test]
fn version_1_still_reads_and_means_the_same() {
    let prints =
        "-42 -1 -4 -2 2 -13 -15 -112 -2 2305843009213693950 0 1 1 0 1 3 \n5050 -1\n-1.50\t-1 1 1\n1 c\n0 1 0 -1 -1\n";
    let mut module = parse(VERSION_1).unwrap();
    assert_eq!(module.to_string(), VERSION_1);
    assert_eq!(
        Executable::linked(&module.object().unwrap(), include_str!("version-1.c"), &["-fPIE", "-pie"]).prints(),
        prints
    );
    for pass in PASSES {
        module.run(pass).unwrap();
    }
    assert_eq!(
        Executable::linked(&module.object().unwrap(), include_str!("version-1.c"), &["-no-pie"]).prints(),
        prints
    );
}

#[test]
fn space_and_comments_do_not_matter() {
    let module = parse("\u{feff}; first\r\nlow-version 1 low f b3 ( ) :ret();last").unwrap();
    assert_eq!(module.to_string(), "low-version 1\n\nlow f\n  b3:\n    ret ()\n");
}

#[test]
fn what_php_becomes_survives_printing_and_parsing() {
    let source = b"<?php function caf\xe9(...$all) { try { yield [1.5, 'k' => [\"a \\\"\\0\xff\"]]; } finally { echo $all[0]; } }
        foreach (caf\xe9(new class { function __toString() { return 'x'; } }) as $it) { echo (fn() => $it)()[0] * $argc, $it->any; }";
    for optimize in [false, true] {
        let script = Script::new("/a b.php".as_ref(), source);
        let text = script.dump(&options(optimize, false), &Stage::Dialect("low".into()), true).unwrap().dump;
        assert!(text.contains("\ndata @") && text.contains("\nzeroed @"));
        assert!(parse(&text).unwrap().to_string() == text);
    }
}

#[test]
fn a_mistake_has_a_line_and_a_column() {
    let in_block = |body: &str| format!("low-version 1\nlow f\n  b0(v0: i64):\n    {body}");
    let texts = [
        "low f".to_owned(),
        "low-version 2".to_owned(),
        "low-version 1 data @é \"\" ()".to_owned(),
        "low-version 1 data @a \"é\\q\" ()".to_owned(),
        "low-version 1 data @a \"open\n\" ()".to_owned(),
        "low-version 1 data @a \"short\" (0 @a)".to_owned(),
        in_block("ret ()\nzeroed @f 1"),
        in_block("v1: i64 = bits i64, 0"),
        in_block("v1: i64 = compute plus, v0, v0"),
        in_block("v1: i64 = bits i64, 9223372036854775808"),
        in_block("v0: i64 = bits i64, 1"),
        in_block("ret (v7)"),
        in_block("jump b1, ()"),
        in_block("jump b4000000000, ()"),
        in_block("v1: f64 = compute add, v0, v0 ret ()"),
        in_block("v1: i64 = compute div, v0, v0 else b1 ret () b1: ret ()"),
        in_block("branch v0, b1, b1 b1(v1: i64): ret ()"),
        in_block("v1: i64 = store l, v0, 0, v0 ret ()"),
        in_block("v1: i64 = fetch l, v0, 2147483647 ret ()"),
        in_block("v1: i64 = compute add, v1, v0 ret ()"),
    ];
    let messages = texts.map(|text| parse(&text).err().expect("the text is wrong").to_string() + "\n");
    expect![[r#"
        a.low:1:1: expected `low-version 1`, found `low`
        a.low:1:13: version 2 is unknown: this Sengi reads up to version 1
        a.low:1:21: expected a name, found `é`
        a.low:1:25: unknown escape
        a.low:1:23: the quotes are not closed on their line
        a.low:1:32: a pointer at 0 does not fit in 5 bytes
        a.low:5:1: `f` is defined twice
        a.low:4:26: expected an operation (a block ends in one that leaves it, such as `jump` or `ret`), found the end of the file
        a.low:4:23: expected an operator, such as `add`, found `plus`
        a.low:4:25: expected a signed 64-bit number, found `9223372036854775808`
        a.low:4:5: v0 is defined twice
        a.low:4:10: v7 is not defined
        a.low:4:10: b1 is not defined
        a.low:4:10: b4000000000 leaves too many numbers unused
        a.low:4:5: an operation is ill-typed
        a.low:4:5: this operation cannot have an exit
        a.low:4:5: only a jump may lead to a block with parameters
        a.low:4:5: this operation has no result
        a.low:4:5: an offset or a size is past the limit of 256 MiB
        a.low:2:1: v1 is used in b0 but not defined
    "#]].assert_eq(&messages.concat());
}

/// Replaces, drops, repeats or garbles a word or a line. Most replacements are of the same sort, to get past the parser.
fn mutate(text: &str, rng: &mut Rng) -> String {
    const NUMBERS: [&str; 8] =
        ["0", "-1", "64", "255", "268435456", "-268435456", "4294967296", "-9223372036854775808"];
    let by_lines = rng.u8(..4) == 0;
    let is_end = |it: char| if by_lines { it == '\n' } else { !it.is_alphanumeric() && it != '_' && it != '-' };
    let mut pieces: Vec<_> = text.split_inclusive(is_end).map(str::to_owned).collect();
    let index = rng.usize(..pieces.len());
    let word = pieces[index].trim_end_matches(is_end).to_owned();
    let near = &pieces[index.saturating_sub(80)..pieces.len().min(index + 80)];
    let alike: Vec<_> = near.iter().filter(|it| it.chars().next() == word.chars().next()).collect();
    pieces[index] = match rng.u8(..10) {
        0 => String::new(),
        1 => pieces[index].repeat(2),
        2 => format!("{}{}", rng.choice(['"', '\\', ';', '@', '\0', 'é', '(', ',']).unwrap(), pieces[index]),
        _ if word.parse::<i64>().is_ok() => pieces[index].replacen(&word, rng.choice(NUMBERS).unwrap(), 1),
        _ => pieces[index].replacen(&word, rng.choice(alike).map_or("", |it| it.trim_end_matches(is_end)), 1),
    };
    pieces.concat()
}

#[test]
fn any_text_is_refused_in_place_or_compiles_and_prints_back() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..1500".into());
    let (first, end) = seeds.split_once("..").expect("SEEDS is FIRST..END");
    let (mut text, mut changed, mut refused) = (String::new(), 0, 0);
    for (round, seed) in (first.parse::<u64>().unwrap()..end.parse().unwrap()).enumerate() {
        // Mutations that are accepted pile up for a while.
        if round % 300 == 0 {
            text = VERSION_1.to_owned();
        }
        let mutant = mutate(&text, &mut Rng::with_seed(seed));
        match parse(&mutant) {
            Ok(_) if mutant == text => {}
            Ok(mut module) => {
                (text, changed) = (module.to_string(), changed + 1);
                assert_eq!(parse(&text).unwrap().to_string(), text, "seed {seed}");
                module.object().unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
                let optimized = PASSES.into_iter().try_for_each(|pass| module.run(pass));
                let reread = optimized.and_then(|()| parse(&module.to_string())?.object());
                reread.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
            }
            Err(Error::Malformed(mistake)) => {
                let line = mutant.split('\n').nth(mistake.line as usize - 1).expect("the line exists");
                assert!(mistake.column as usize <= line.chars().count() + 1 && mistake.to_string().contains("a.low:"));
                refused += 1;
            }
            Err(error) => assert!(matches!(error, Error::Invalid { .. }), "seed {seed}: {error}"),
        }
    }
    assert!(changed > 100 && refused > 100, "{changed} were accepted and {refused} refused");
}
