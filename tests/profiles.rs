//! `--instrument` and `--profile`, and the cold form that they and a large program bring.

use std::fs;
use std::process::Command;

use super::{Folder, text};

const PROGRAM: &str = r#"<?php
function twice($x) { return $x + $x; }
function rare(array $all) {
    foreach ($all as $key => &$it) { try { $it = intdiv(10, $it); } catch (Error $e) { $it = $key; } }
    return json_encode($all);
}
$sum = 0;
for ($i = 0; $i < 5000; $i++) { $sum += twice($argc > 1 && $i % 2 ? $i / 2 + .25 : $i); }
echo $sum, $argc > 2 ? rare(['a' => 5, 'b' => 0]) : '';
"#;

fn printed(folder: &Folder, arguments: &[&str]) -> String {
    let mut command = Command::new(folder.0.path().join("a"));
    text(&command.args(arguments).env("SENGI_PROFILE", "a.profile").current_dir(&folder.0).output().unwrap().stdout)
}

fn trained(arguments: &[&str]) -> Folder {
    let folder = Folder::with(&[("a.php", PROGRAM)]);
    assert!(folder.sengi("compile a.php --instrument --verify").status.success());
    printed(&folder, arguments);
    folder
}

/// The warnings, once the program has been seen to be right on what it was not trained for.
fn compile_with_profile(folder: &Folder) -> String {
    let output = folder.sengi("compile a.php --profile a.profile --verify --check-heap");
    assert_eq!(printed(folder, &["floats", "rare"]), r#"18746250{"a":2,"b":"b"}"#);
    text(&output.stderr)
}

#[test]
fn a_profile_is_only_a_prediction() {
    assert_eq!(compile_with_profile(&trained(&[])), "");
}

#[test]
fn runs_add_up_and_explain_says_what_stays_generic() {
    let folder = trained(&[]);
    printed(&folder, &["floats"]);
    let explained = text(&folder.sengi("explain a.php --profile a.profile --function twice").stdout);
    assert!(explained.contains("in 10000 calls") && explained.contains("$x was int|float"), "{explained}");
}

#[test]
fn a_stale_or_damaged_profile_gives_a_warning() {
    let folder = trained(&[]);
    let path = |name| folder.0.path().join(name);
    fs::write(path("a.php"), PROGRAM.replace("<?php", "<?php\n\n// Everything moves down.").replace("10,", "10 + 0,"))
        .unwrap();
    assert_eq!(compile_with_profile(&folder), "");
    fs::write(path("a.php"), PROGRAM.replace("return $x + $x;", "return abs($x) * 2;")).unwrap();
    assert!(compile_with_profile(&folder).contains("is stale"));
    let profile = folder.read("a.profile");
    fs::write(path("a.profile"), &profile[..profile.len() / 2]).unwrap();
    assert!(compile_with_profile(&folder).contains("is not used"));
}

#[test]
fn a_namesake_that_never_ran_does_not_make_a_profile_stale() {
    let source = "<?php echo new class { function f() { return 1; } }->f();
        if ($argc > 1) echo new class { function f() { return strlen('two'); } }->f();";
    let folder = Folder::with(&[("a.php", source)]);
    assert!(folder.sengi("compile a.php --instrument").status.success());
    assert_eq!(printed(&folder, &[]), "1");
    assert_eq!(text(&folder.sengi("compile a.php --profile a.profile").stderr), "");
}

/// Files like it are out there.
#[test]
fn version_1_still_reads() {
    let profile = "sengi profile 1\n0d3c52f7a1b09e44 1200 a - list o App\\Item\nend 1\n";
    let warnings = compile_with_profile(&Folder::with(&[("a.php", PROGRAM), ("a.profile", profile)]));
    assert!(warnings.contains("it fits no function of this program"), "{warnings}");
}
