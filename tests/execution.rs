//! Compiles a PHP file with the `sengi` that was just built, and runs it.

use std::path::Path;
use std::process::{Command, Stdio};

/// What a program printed, and its exit code.
pub type Outcome = (String, Option<i32>);

pub fn outcome_of(command: &mut Command) -> Outcome {
    let output = command.stdin(Stdio::null()).output().expect("the command starts");
    let printed = [output.stdout, output.stderr].concat();
    (printed.iter().map(|&byte| char::from(byte)).collect(), output.status.code())
}

/// Every verifier runs, and the program checks its heap.
pub fn run_compiled(file: &Path, flag: &str) -> Outcome {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sengi"));
    outcome_of(command.args(["run", flag, "--verify", "--check-heap"]).arg(file).current_dir(file.parent().unwrap()))
}
