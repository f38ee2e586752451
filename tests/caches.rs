//! What builds keep for later ones.

use std::fs;
use std::path::PathBuf;

use crate::{Folder, text};

/// Large enough to have cold functions, with hot ones that inline from each other and from a closure.
fn project() -> Folder {
    let idle = |number| {
        let steps = "$text .= strtoupper($text[$n] ?? 'x') . count([$n, $text]);\n".repeat(10);
        format!("function idle{number}($text, $n) {{\n{steps}return $text . label();\n}}\n")
    };
    let library = format!("<?php\n{}", (0..250).map(idle).collect::<String>());
    Folder::with(&[("main.php", MAIN), ("shapes.php", SHAPES), ("library.php", &library)])
}

const MAIN: &str = "<?php
require __DIR__ . '/shapes.php';
require __DIR__ . '/library.php';
$sum = 0;
for ($i = 0; $i < 100; $i++) { $sum += area(new Square($i)) + pair($i)[1]; }
echo $sum, ' ', ('idle' . $argc)('a', 0)[-1], ' ';
try { area(new Square(-1)); } catch (Exception $e) { echo $e->getLine(); }
";

const SHAPES: &str = "<?php
final class Square { public int $margin = 0; function __construct(public int $side) {} }
function area(Square $square) {
    if ($square->side < 0) { throw new Exception(); }
    $scale = fn ($n) => $n * 1;
    return $scale($square->side * $square->side) + $square->margin;
}
function pair($n) { return [$n, 0]; }
function label() { return 'a'; }
";

impl Folder {
    fn cache(&self) -> PathBuf {
        self.0.path().join("cache")
    }

    /// Gives the executable, and whether any function was allocated registers.
    fn build(&self, uses_cache: bool) -> (Vec<u8>, bool) {
        let mut command = self.command("compile main.php -o out --timings");
        command.env("XDG_CACHE_HOME", self.cache()).envs((!uses_cache).then_some(("SENGI_NO_CACHE", "1")));
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", text(&output.stderr));
        (self.read("out"), text(&output.stderr).contains("verify-allocation"))
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        let contents = text(&self.read(name));
        assert!(contents.contains(old));
        fs::write(self.0.path().join(name), contents.replacen(old, new, 1)).unwrap();
    }
}

#[test]
fn a_rebuild_gives_the_bytes_of_a_clean_build() {
    let folder = project();
    assert!(folder.build(true).1);
    assert!(!folder.build(true).1, "nothing has changed, so nothing is compiled");
    assert_eq!(folder.printed_by("out"), "328350 a 4");
    for (old, new, printed) in [
        ("$n * 1", "$n * 2", "656700 a 4"),
        ("[$n, 0]", "$n ? [$n, 1] : 'x1'", "656800 a 4"),
        ("return 'a'", "return 7", "656800 7 4"),
        ("final class", "\n\nfinal class", "656800 7 6"),
        ("public int $margin = 0;", "public $first; public int $margin = 1;", "656900 7 6"),
    ] {
        folder.edit("shapes.php", old, new);
        let (cached, _) = folder.build(true);
        assert_eq!(folder.printed_by("out"), printed, "after {new}");
        assert!(cached == folder.build(false).0, "after {new}");
    }
}

#[test]
fn a_damaged_cache_costs_only_time() {
    let folder = project();
    let (clean, _) = folder.build(true);
    let entry = fs::read_dir(folder.cache().join("sengi/build")).unwrap().next().unwrap().unwrap().path();
    let mut bytes = fs::read(&entry).unwrap();
    bytes[1000] ^= 1;
    fs::write(&entry, bytes).unwrap();
    assert!(folder.build(true) == (clean, true));
}

#[test]
fn a_program_that_is_run_has_the_whole_runtime_as_have_its_workers() {
    let script = r#"<?php echo md5('a')[0], sin(0); if ($argc == 1) { passthru(PHP_BINARY . ' a.php worker'); }"#;
    assert_eq!(text(&Folder::with(&[("a.php", script)]).sengi("run a.php").stdout), "0000");
}
