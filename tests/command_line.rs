//! The `sengi` command, as a user meets it.

use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        for (name, contents) in files {
            let path = folder.0.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, contents).unwrap();
        }
        folder
    }

    fn sengi(&self, arguments: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_sengi"))
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .env_clear()
            .output()
            .unwrap()
    }

    fn printed_by(&self, program: &str) -> String {
        text(&Command::new(self.0.path().join(program)).output().unwrap().stdout)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn remove(&self, name: &str) {
        fs::remove_dir_all(self.0.path().join(name)).unwrap();
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[test]
fn run_passes_on_arguments_and_the_exit_code() {
    let output = Folder::with(&[("a.php", "<?php echo $argv[1], ini_get('precision'); exit(3);")])
        .sengi("run -d precision=5 a.php --help");
    assert_eq!((text(&output.stdout).as_str(), output.status.code()), ("--help5", Some(3)));
}

#[test]
fn an_error_shows_its_line_and_keeps_the_earlier_output() {
    let folder = Folder::with(&[("a.php", "<?php\n\necho 1 +;\n"), ("out", "earlier")]);
    let output = folder.sengi("compile a.php -o out");
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("a.php:3") && text(&output.stderr).contains("echo 1 +;"));
    assert_eq!(folder.read("out"), b"earlier");
}

#[test]
fn run_reports_an_error_as_php_does() {
    let output = Folder::with(&[("a.php", "<?php function f() {} function F() {}")]).sengi("run a.php");
    assert!(text(&output.stdout).starts_with("\nFatal error: Cannot redeclare function F() (previously declared in "));
    assert_eq!(output.status.code(), Some(255));
}

#[test]
fn the_output_never_replaces_a_source() {
    let folder = Folder::with(&[("a.php", "<?php require 'b.php';"), ("b.php", "<?php echo 1;")]);
    assert_eq!(folder.sengi("compile a.php -o ./b.php").status.code(), Some(1));
    assert_eq!(folder.read("b.php"), b"<?php echo 1;");
}

#[test]
fn a_program_runs_with_its_sources_gone() {
    let folder = Folder::with(&[
        (
            "src/a.php",
            "<?php spl_autoload_register(fn($c) => require __DIR__ . \"/lib/$c.php\"); echo B::C, file_get_contents(__DIR__ . '/d.txt');",
        ),
        ("src/lib/B.php", "<?php class B { const C = 'code '; }"),
        ("src/lib/Broken.php", "<?php class {"),
        ("src/d.txt", "data"),
    ]);
    assert!(text(&folder.sengi("compile src/a.php -o out --embed src/d.txt").stderr).contains("Broken.php:1"));
    folder.remove("src");
    assert_eq!(folder.printed_by("out"), "code data");
}

#[test]
fn two_builds_give_the_same_bytes() {
    let folder =
        Folder::with(&[("a.php", "<?php function f($n) { return $n ? f($n - 1) . 'x' : ''; } echo f($argc);")]);
    folder.sengi("compile a.php -o one");
    folder.sengi("compile a.php -o two");
    assert!(folder.read("one") == folder.read("two"));
}

#[test]
fn an_unknown_stage_is_named() {
    let output = Folder::with(&[("a.php", "")]).sengi("dump a.php --after=nothing");
    assert_eq!(text(&output.stderr), "error: there is no pass called `nothing`\n");
}
