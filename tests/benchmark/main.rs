//! Times each `GROUP/NAME.php`, compiled, and under php with and without its JIT if `PHP` names one.
//!
//! `cargo bench -- WORD` takes only the programs with that word in their name. A time is the least of a few runs,
//! and only counts if the program prints `NAME.out`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

const GROUPS: [&str; 5] = ["compute", "alloc", "app", "idioms", "builtins"];
const RUNS: usize = 3;
const JIT: [&str; 3] = ["-dopcache.enable_cli=1", "-dopcache.jit=tracing", "-dopcache.jit_buffer_size=128M"];

fn seconds(command: &mut Command, expected: &[u8]) -> f64 {
    let mut run = || {
        let started = Instant::now();
        let printed = command.output().expect("the program starts").stdout;
        assert!(printed == expected, "{command:?} prints something else");
        started.elapsed().as_secs_f64()
    };
    (0..RUNS).map(|_| run()).fold(f64::INFINITY, f64::min)
}

/// Prints a row, and gives how many times as fast as the JIT the compiled program is.
fn race(source: &Path) -> Option<f64> {
    let (folder, expected) = (tempfile::tempdir().unwrap(), fs::read(source.with_extension("out")).unwrap());
    let executable = folder.path().join("program");
    let compiled =
        Command::new(env!("CARGO_BIN_EXE_sengi")).arg("compile").arg(source).arg("-o").arg(&executable).status();
    assert!(compiled.unwrap().success(), "{} does not compile", source.display());

    let ours = seconds(&mut Command::new(executable), &expected);
    let under = |settings: &[&str]| {
        Some(seconds(Command::new(env::var_os("PHP")?).arg("-n").args(settings).arg(source), &expected))
    };
    let theirs = under(&[]).zip(under(&JIT));
    let others = theirs.map(|(plain, jit)| format!("{plain:9.3}{jit:9.3}{:8.1}x", jit / ours)).unwrap_or_default();
    println!("  {:20}{ours:9.3}{others}", source.file_stem().unwrap().display());
    theirs.map(|(_, jit)| jit / ours)
}

fn main() {
    let word = env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let is_wanted = |path: &PathBuf| {
        path.extension().is_some_and(|it| it == "php")
            && path.file_stem().is_some_and(|it| it.to_string_lossy().contains(&word))
    };
    for group in GROUPS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/benchmark").join(group);
        let mut sources: Vec<_> =
            fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(is_wanted).collect();
        sources.sort();
        println!("{group:22}{:>9}{:>9}{:>9}   (seconds)", "sengi", "php", "jit");
        let logarithms: Vec<_> = sources.iter().filter_map(|source| race(source)).map(f64::ln).collect();
        if !logarithms.is_empty() {
            println!(
                "  {:47}{:8.1}x",
                "geometric mean",
                (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
            );
        }
    }
}
