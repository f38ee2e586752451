//! The `sengi` command, as a user meets it.

use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;

mod manual;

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

#[test]
fn build_turns_a_composer_project_into_its_programs() {
    let manifest =
        r#"{"bin": "bin/tool", "autoload": {"psr-4": {"App\\": "src"}}, "extra": {"sengi": {"embed": ["data"]}}}"#;
    let autoloader = "<?php spl_autoload_register(fn($c) => require implode('/', [dirname(__DIR__), 'src', substr($c, 4)]) . '.php');";
    let folder = Folder::with(&[
        ("composer.json", manifest),
        ("bin/tool", "<?php require __DIR__ . '/../vendor/autoload.php'; App\\Main::run();"),
        (
            "src/Main.php",
            "<?php namespace App; class Main { static function run() { readfile(__DIR__ . '/../data/a'); } }",
        ),
        ("data/a", "embedded"),
        ("vendor/autoload.php", autoloader),
    ]);
    assert!(folder.sengi("build").status.success());
    ["src", "data", "vendor"].iter().for_each(|name| folder.remove(name));
    assert_eq!(folder.printed_by("build/tool"), "embedded");
    assert!(text(&folder.sengi("build").stderr).contains("run `composer install` first"));
}

#[test]
fn the_physical_dump_shows_the_policy_and_its_seal() {
    let folder = Folder::with(&[("a.php", "<?php for ($i = 0; $i < $argc; $i++);")]);
    let [full, tail_bank] = ["", " --alloc-policy=tail-bank"]
        .map(|flag| text(&folder.sengi(&format!("dump a.php --dialect=physical{flag}")).stdout));
    assert!(full.contains("  policy full\n") && !full.contains("  region "), "{full}");
    assert!(tail_bank.contains("  policy tail-bank\n  region "), "{tail_bank}");
    let seals = [full, tail_bank].map(|dump| dump.rsplit_once("  seal ").unwrap().1.trim().to_owned());
    assert!(seals[0].len() == 64 && seals[0] != seals[1], "{seals:?}");
    assert!(text(&folder.sengi("compile a.php --alloc-policy=best").stderr).contains("full, tail-bank"));
}

#[test]
fn a_build_names_the_missing_functions_once() {
    let output = Folder::with(&[("a.php", "<?php if ($argc > 5) { no_such(); no_such(); }")]).sengi("compile a.php");
    assert_eq!(text(&output.stderr), "warning: these functions do not exist, and fail if called: no_such\n");
}

#[test]
fn analyze_reports_what_must_fail() {
    let source = "<?php\nfunction f(int $count) { return $cuont; }\nf([]);\nstrlne('a');\nnew Exceptoin;\nf('1');\n";
    let output = Folder::with(&[("a.php", source)]).sengi("analyze a.php --json");
    let findings: Vec<serde_json::Value> = serde_json::from_slice(&output.stdout).unwrap();
    let findings: Vec<_> =
        findings.iter().map(|it| format!("{} {}", it["line"], it["message"].as_str().unwrap())).collect();
    assert_eq!(
        findings,
        [
            "2 Undefined variable $cuont; did you mean count?",
            "3 f(): Argument #1 ($count) must be of type int, array given",
            "4 Call to undefined function strlne(); did you mean strlen?",
            "5 Class \"Exceptoin\" not found; did you mean Exception?",
        ]
    );
    assert_eq!(output.status.code(), Some(1));
}
