//! What `eval` and includes at run time cost. The scripts of `late_code/` time themselves.

use std::fs;

use crate::measurement::{Measurement, geometric_mean, least};
use crate::speed;
use crate::workbench::{Workbench, material};

const LIBRARY_FUNCTIONS: usize = 1000;

fn report_start_up(bench: &Workbench) {
    bench.write("closed.php", "<?php echo 1;");
    bench.write("open.php", "<?php echo 1; if ($argc > 1) eval($argv[1]);");
    bench.compile("closed.php", "closed", &[]);
    bench.compile("open.php", "open", &[]);
    let [closed, open, php] = [bench.executable("closed"), bench.executable("open"), bench.php(&[], "open.php")]
        .map(|mut command| 1e3 * least(200, || Measurement::of(&mut command).clock_seconds));
    println!("  start-up: {closed:.1} ms closed, {open:.1} ms open, {php:.1} ms under php");
}

fn report_eval(bench: &Workbench) {
    bench.compile("eval.php", "eval", &[]);
    println!("  eval: {}", Measurement::of(&mut bench.executable("eval")).printed.trim());
    println!("  eval under php: {}", Measurement::of(&mut bench.php(&[], "eval.php")).printed.trim());
}

fn report_library(bench: &Workbench) {
    bench.compile("library.php", "library", &[]);
    let function = bench.read("function.template");
    let functions: String = (0..LIBRARY_FUNCTIONS).map(|number| function.replace('#', &number.to_string())).collect();
    bench.write("library.inc", &format!("<?php\n{functions}"));

    let milliseconds = |mut command: std::process::Command| -> f64 {
        Measurement::of(command.arg("library.inc")).printed.parse().unwrap()
    };
    let cold = least(5, || {
        bench.empty_cache();
        milliseconds(bench.executable("library"))
    });
    let cached = least(5, || milliseconds(bench.executable("library")));
    let php = least(5, || milliseconds(bench.php(&[], "library.php")));
    let lines = functions.lines().count();
    println!("  including {lines} lines and calling a tenth: {cold} ms cold, {cached} ms cached, {php} ms under php");
}

fn report_loops(bench: &Workbench) {
    bench.write("loader.php", "<?php require getenv('SCRIPT');");
    bench.compile("loader.php", "loader", &[]);
    let mut ratios = Vec::new();
    for program in speed::programs("compute") {
        fs::copy(&program.script, bench.path("program.inc")).unwrap();
        bench.compile("program.inc", "ahead", &[]);
        let ahead = least(3, || Measurement::of(&mut bench.executable("ahead")).cpu_seconds);
        let late = least(3, || {
            bench.empty_cache();
            Measurement::of(bench.executable("loader").env("SCRIPT", "program.inc")).cpu_seconds
        });
        ratios.push(ahead / late);
    }
    let worst = ratios.iter().copied().fold(f64::INFINITY, f64::min);
    println!("  compute as late code: {:.2}× its speed ahead of time, {worst:.2}× at worst", geometric_mean(&ratios));
}

pub fn report(bench: &Workbench) {
    println!("late code");
    bench.copy(&material("late_code"), ".");
    report_start_up(bench);
    report_eval(bench);
    report_library(bench);
    report_loops(bench);
}
