//! Random programs must do the same at `-O0`, at `-O2` and in one of the other modes, and under php if `PHP` names one.
//!
//! `SEEDS=1000..6000` asks for a longer run.

use std::process::Command;
use std::{env, fs};

use self::execution::{outcome_of, run_compiled};

mod aliasing;
mod arithmetic;
mod containers;
#[path = "../execution.rs"]
mod execution;
mod lifetimes;
mod suspension;
mod tables;

const WRITERS: [fn(u64) -> String; 6] = [
    lifetimes::Generator::program,
    arithmetic::Generator::program,
    aliasing::Generator::program,
    suspension::Generator::program,
    containers::Generator::program,
    tables::Generator::program,
];
const MODES: [&str; 3] = ["--alloc-policy=tail-bank", "--memory=rc", "--memory=arena"];

/// The first line on which two outputs differ.
fn difference(expected: &str, actual: &str) -> String {
    let mut lines = expected.lines().chain(["(end)"]).zip(actual.lines().chain(["(end)"]));
    lines
        .find(|(expected, actual)| expected != actual)
        .map_or("the exit code".into(), |it| format!("{:?} became {:?}", it.0, it.1))
}

fn check(seed: u64) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("random.php");
    let (round, writer) = (seed as usize / WRITERS.len(), seed as usize % WRITERS.len());
    fs::write(&file, WRITERS[writer](seed)).unwrap();
    let flags = ["-O0", "-O2", MODES[round % MODES.len()]];

    let settings = ["-n", "-dzend.exception_ignore_args=1", "-dfatal_error_backtraces=0", "-dlog_errors=0"];
    let reference = env::var_os("PHP").map(|php| ("php", outcome_of(Command::new(php).args(settings).arg(&file))));
    let outcomes: Vec<_> = reference.into_iter().chain(flags.map(|flag| (flag, run_compiled(&file, flag)))).collect();
    let (first, expected) = &outcomes[0];
    let (other, actual) =
        outcomes.iter().find(|(_, outcome)| outcome != expected || !matches!(outcome.1, Some(0 | 255)))?;
    let kept = folder.keep().join("random.php");
    Some(format!("seed {seed}, {first} against {other}: {} ({})", difference(&expected.0, &actual.0), kept.display()))
}

#[test]
fn random_programs_agree() {
    let seeds = env::var("SEEDS").unwrap_or("0..90".into());
    let (first, end) = seeds.split_once("..").expect("SEEDS is a range");
    let failures =
        (first.parse().unwrap()..end.parse().unwrap()).filter_map(check).inspect(|failure| eprintln!("{failure}"));
    assert_eq!(failures.count(), 0);
}
