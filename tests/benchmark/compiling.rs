//! How long builds take by the clock, and how large their executables are.

use std::fs;
use std::path::Path;

use crate::measurement::{Measurement, least};
use crate::workbench::{LIBRARIES, Workbench};

const PACKAGES: [&str; 4] = ["PhpParser", "League", "Monolog", "Brick"];
const EDITED: &str = "Brick/Math/BigInteger.php";

/// Writes `large.php`, which can reach every file of the packages, and gives their lines.
fn write_large_program(bench: &Workbench) -> usize {
    let mut files: Vec<_> =
        PACKAGES.iter().flat_map(|package| bench.copy(&Path::new(LIBRARIES).join(package), package)).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "php"));
    let cases: String =
        (2..).zip(&files).map(|(case, file)| format!("case {case}: require '{}'; break;\n", file.display())).collect();
    bench.write("large.php", &format!("<?php switch ($argc) {{\n{cases}}}\nif ($argc > 1) eval($argv[1]);\n"));
    files.iter().map(|file| bench.read(file).lines().count()).sum()
}

fn report_one_line(bench: &Workbench) {
    bench.write("line.php", "<?php $class = $argv[1] ?? 'ArrayObject'; echo count(new $class);");
    let ours = least(9, || {
        bench.empty_cache();
        Measurement::of(bench.sengi().args(["run", "line.php"])).clock_seconds
    });
    let theirs = least(9, || Measurement::of(&mut bench.php(&[], "line.php")).clock_seconds);
    println!("  one line, compiled and run: {:.1} ms, and {:.1} ms under php", ours * 1e3, theirs * 1e3);
}

pub fn report(bench: &Workbench) {
    println!("compiling");
    report_one_line(bench);

    let lines = write_large_program(bench) as f64;
    let first = least(3, || {
        bench.empty_cache();
        bench.compile("large.php", "large", &[]).clock_seconds
    });
    let again = least(3, || {
        bench.write(EDITED, &bench.read(EDITED).replacen("return ", "clearstatcache(); return ", 1));
        bench.compile("large.php", "large", &[]).clock_seconds
    });
    println!("  {lines} lines: {:.0} a second, and {:.2} of that time after an edit", lines / first, again / first);

    bench.write("closed.php", "<?php echo 1;");
    bench.write("open.php", "<?php eval($argv[1]);");
    bench.compile("closed.php", "closed", &[]);
    bench.compile("open.php", "open", &[]);
    let [closed, open, large] = ["closed", "open", "large"].map(|name| fs::metadata(bench.path(name)).unwrap().len());
    let per_line = (large - open) as f64 / lines;
    println!("  size: {closed} bytes closed, {open} open, and {per_line:.0} for each further line");
}
