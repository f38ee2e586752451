//! Races each program, compiled with and without a profile, against php, its JIT and the same algorithm in C.
//!
//! A program is `GROUP/NAME.php`, or `GROUP/NAME/main.php` with its data. Beside it, `.out` is what it must print,
//! `.arguments` what it is run with, and `.c` its twin.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measurement::{Measurement, geometric_mean};
use crate::workbench::{INCLUDE_PATH, JIT, Workbench, material};

const GROUPS: [&str; 6] = ["compute", "alloc", "app", "idioms", "builtins", "libraries"];
const CONTENDERS: [&str; 5] = ["Sengi", "trained", "php", "JIT", "C"];
const RUNS: usize = 3;

pub struct Program {
    pub name: String,
    pub script: PathBuf,
}

/// The programs of a group, by name.
pub fn programs(group: &str) -> Vec<Program> {
    let mut programs = Vec::new();
    for entry in fs::read_dir(material(group)).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        if path.is_dir() {
            programs.push(Program { name, script: path.join("main.php") });
        } else if path.extension().is_some_and(|extension| extension == "php") {
            programs.push(Program { name, script: path });
        }
    }
    programs.sort_by(|left, right| left.name.cmp(&right.name));
    programs
}

/// Builds the program, and gives the command of each of [`CONTENDERS`] that it has.
fn contenders(bench: &Workbench, script: &Path) -> Vec<Command> {
    bench.copy(script.parent().unwrap(), ".");
    let neighbours = fs::read_to_string(material("neighbours.php")).unwrap();
    bench.write("crowded.php", &(fs::read_to_string(script).unwrap() + neighbours.trim_start_matches("<?php")));

    bench.compile("crowded.php", "plain", &[INCLUDE_PATH]);
    bench.compile("crowded.php", "instrumented", &[INCLUDE_PATH, "--instrument"]);
    Measurement::of(bench.executable("instrumented").env("SENGI_PROFILE", "profile"));
    bench.compile("crowded.php", "trained", &[INCLUDE_PATH, "--profile", "profile"]);
    let mut commands = vec![
        bench.executable("plain"),
        bench.executable("trained"),
        bench.php(&[], "crowded.php"),
        bench.php(&JIT, "crowded.php"),
    ];

    let twin = script.with_extension("c");
    if twin.exists() {
        Measurement::of(bench.command("gcc").arg("-O2").arg(twin).args(["-o", "twin", "-lm"]));
        commands.push(bench.executable("twin"));
    }
    commands
}

/// The best run of each contender. They take turns, so that a busy spell of the machine hits them alike.
fn race(script: &Path) -> Vec<Measurement> {
    let bench = Workbench::new();
    let expected = fs::read_to_string(script.with_extension("out")).unwrap();
    let arguments = fs::read_to_string(script.with_extension("arguments")).unwrap_or_default();
    let mut commands = contenders(&bench, script);
    for command in &mut commands {
        command.args(arguments.split_whitespace());
    }

    let mut runs: Vec<Vec<Measurement>> = commands.iter().map(|_| Vec::new()).collect();
    for _ in 0..RUNS {
        for (command, runs) in commands.iter_mut().zip(&mut runs) {
            let run = Measurement::of(command);
            assert!(run.printed == expected, "{command:?} prints something else for {}", script.display());
            runs.push(run);
        }
    }
    let by_time = |left: &Measurement, right: &Measurement| left.cpu_seconds.total_cmp(&right.cpu_seconds);
    runs.into_iter().filter_map(|runs| runs.into_iter().min_by(by_time)).collect()
}

fn report_group(group: &str, programs: &[Program]) {
    println!("{group:24}{}", CONTENDERS.map(|name| format!("{name:>18}")).concat());
    // How many times as long as Sengi each contender takes, for each program.
    let mut ratios = CONTENDERS.map(|_| Vec::new());
    for program in programs {
        let best = race(&program.script);
        print!("  {:22}", program.name);
        for (run, ratios) in best.iter().zip(&mut ratios) {
            print!("{:8.3} s{:4.0} MiB", run.cpu_seconds, run.peak_mib);
            ratios.push(run.cpu_seconds / best[0].cpu_seconds);
        }
        println!();
    }
    print!("  {:22}", "geometric mean");
    for ratios in ratios.iter().filter(|ratios| !ratios.is_empty()) {
        print!("{:17.2}×", geometric_mean(ratios));
    }
    println!();
}

pub fn report(word: &str) {
    for group in GROUPS {
        let mut programs = programs(group);
        programs.retain(|program| group == word || program.name.contains(word));
        if !programs.is_empty() {
            report_group(group, &programs);
        }
    }
}
