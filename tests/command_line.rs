//! The `sengi` command, as a user meets it.

use std::fs;
use std::io::Read;
use std::process::{Command, Output};

use expect_test::expect;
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

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sengi"));
        command.args(arguments.split(' ')).current_dir(&self.0).env_clear();
        command
    }

    fn sengi(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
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
fn a_refusal_names_its_limit() {
    let (nested, chained) =
        (format!("<?php {}1{};", "(".repeat(600), ")".repeat(600)), "<?php 1".to_owned() + &"+$a".repeat(70_000) + ";");
    let folder = Folder::with(&[("nested.php", &nested), ("chained.php", &chained)]);
    fs::File::create(folder.0.path().join("huge.php")).unwrap().set_len((1 << 30) + 1).unwrap();
    for (file, said) in [("nested", "512 levels\n --> nested.php:1:5"), ("chained", "65536"), ("huge", "1 GiB")] {
        let output = folder.sengi(&format!("compile {file}.php"));
        assert!(text(&output.stderr).contains(&format!("the limit of {said}")), "{}", text(&output.stderr));
        assert_eq!(output.status.code(), Some(1));
    }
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

fn findings(source: &str) -> (String, Option<i32>) {
    let output = Folder::with(&[("a.php", source)]).sengi("analyze a.php --json");
    let findings: Vec<serde_json::Value> = serde_json::from_slice(&output.stdout).unwrap();
    let line = |it: &serde_json::Value| format!("{} {}\n", it["line"], it["message"].as_str().unwrap());
    (findings.iter().map(line).collect(), output.status.code())
}

#[test]
fn analyze_reports_what_must_fail() {
    let (findings, code) = findings(
        r#"<?php namespace App;
        abstract class Shape { const SIDES = 0; function scale(float $factor) {} }
        final class Square extends Shape implements \Countabel {}
        final class Circle extends Shape { function grow() { $this->scael(self::SIDE); } }
        enum Unit { case Metre; }
        function area(Circle $circle, int $count = 1) { return $circle->grwo() * $cuont; }
        function wrong(string $name) {
            $circle = new Circle;
            $circle->scale('twice');
            area($name); area(new \stdClass); area($circle, cuont: 2); area();
            aera(strlne(...), \count([], 0, 0), [] . PHP_EOLL);
            new Shape; new Exception; Unit::Meter; Unit::all(); (new \ArrayObject)->cuont();
        }"#,
    );
    expect![[r#"
        3 Class "Countabel" not found; did you mean Countable?
        4 Undefined constant App\Circle::SIDE; did you mean SIDES?
        4 Call to undefined method App\Circle::scael(); did you mean scale?
        6 Call to undefined method App\Circle::grwo(); did you mean grow?
        6 Undefined variable $cuont; did you mean $count?
        9 App\Shape::scale(): Argument #1 ($factor) must be of type float, string given
        10 App\area(): Argument #1 ($circle) must be of type App\Circle, stdClass given
        10 App\area(): Argument #1 ($circle) must be of type App\Circle, string given
        10 App\area(): Unknown named parameter $cuont; did you mean $count?
        10 Too few arguments to App\area(): 0 passed, 1 expected
        11 Call to undefined function App\aera(); did you mean App\area?
        11 Call to undefined function App\strlne(); did you mean strlen?
        11 Undefined constant "App\PHP_EOLL"; did you mean PHP_EOL?
        11 Too many arguments to count(): 3 passed, at most 2 expected
        12 Class "App\Exception" not found; did you mean \Exception?
        12 Undefined constant App\Unit::Meter; did you mean Metre?
        12 Call to undefined method App\Unit::all()
        12 Call to undefined method ArrayObject::cuont(); did you mean count?
        12 Cannot instantiate abstract class App\Shape
    "#]]
    .assert_eq(&findings);
    assert_eq!(code, Some(1));
}

#[test]
fn analyze_is_quiet_on_what_can_work() {
    let source = r#"<?php
        interface Sized { const UNIT = 1; }
        trait Greets { const WORD = 'hi'; function hello() { return $this->provided(); } }
        abstract class Base { function run() { return $this->step(); } }
        final class Box implements Sized { use Greets { hello as hi; } function __toString() { return ''; } }
        final class Proxy { function __call($name, $arguments) {} }
        enum Unit: int { case Metre = 1; }
        function take(Stringable|int $it, ?string $text = null, ...$rest) {}
        function fail(): never { exit; }
        function fill(&$out) { $out = 1; }
        function &shared() { return $created; }
        function all(Proxy $proxy, $any) {
            $box = new Box;
            $box->hi(); $proxy->anything(); Unit::tryFrom(Box::UNIT . Box::WORD);
            take($box, $box, extra: 1); take('12', 5); take(fail()); take(...$any);
            $changes = []; fill($changes); take($changes);
            preg_match('/a/', strlen(null), $groups); echo $groups, $absent ?? '';
            if (function_exists('optional')) optional();
        }"#;
    assert_eq!(findings(source), (String::new(), Some(0)));
}

#[test]
fn an_excerpt_is_of_the_right_line_however_lines_end() {
    for end in ["\n", "\r\n", "\r"] {
        let output =
            Folder::with(&[("a.php", &["<?php", "echo 1;", "strlne(2);", ""].join(end))]).sengi("analyze a.php");
        assert!(text(&output.stdout).contains("3 | strlne(2);\n  | ^^^^^^\n"), "{}", text(&output.stdout));
    }
}

#[test]
fn every_command_has_help_with_an_example_and_is_completed() {
    let folder = Folder::with(&[]);
    let (help, completions) = (text(&folder.sengi("--help").stdout), text(&folder.sengi("completions bash").stdout));
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|it| it.split_whitespace().next());
    let commands: Vec<_> = listed.filter(|&command| command != "help").collect();
    assert!(commands.contains(&"compile") && commands.contains(&"opt"));
    for command in commands {
        let help = text(&folder.sengi(&format!("{command} --help")).stdout);
        assert!(help.split_once("\nExample").is_some_and(|it| it.1.contains(&format!("sengi {command}"))), "{help}");
        assert!(completions.contains(&format!("sengi,{command})")), "{command}");
    }
}

#[test]
fn colour_is_for_a_terminal_that_wants_it() {
    use rustix::pty::{OpenptFlags, openpt, ptsname, unlockpt};
    let folder = Folder::with(&[("a.php", "<?php echo 1 +;")]);
    let on_terminal = |variables: &[(&str, &str)]| {
        let mut screen = fs::File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
        unlockpt(&screen).unwrap();
        let terminal = fs::File::create(ptsname(&screen, []).unwrap().to_str().unwrap()).unwrap();
        folder.command("compile a.php").envs(variables.iter().copied()).stderr(terminal).status().unwrap();
        let mut shown = [0; 4096];
        let length = screen.read(&mut shown).unwrap();
        text(&shown[..length])
    };
    assert!(on_terminal(&[]).contains("\x1b["));
    for plain in [on_terminal(&[("NO_COLOR", "1")]), text(&folder.sengi("compile a.php").stderr)] {
        assert!(plain.starts_with("error: syntax error") && !plain.contains('\x1b'), "{plain}");
    }
}

#[test]
fn a_program_can_come_from_standard_input() {
    let folder = Folder::with(&[("a", "<?php echo $argv[1];")]);
    let source = fs::File::open(folder.0.path().join("a")).unwrap();
    assert_eq!(folder.command("run - given").stdin(source).output().unwrap().stdout, b"given");
}

#[test]
fn the_output_goes_through_a_link_or_into_a_pipe() {
    let folder = Folder::with(&[("a.php", "<?php echo 'new';"), ("real", "earlier")]);
    std::os::unix::fs::symlink("real", folder.0.path().join("link")).unwrap();
    folder.sengi("compile a.php -o link");
    assert_eq!(folder.printed_by("real"), "new");
    assert!(folder.sengi("compile a.php -o /proc/self/fd/1").stdout == folder.read("real"));
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3);
}

#[test]
fn opt_shows_where_a_mistake_is_and_keeps_its_input() {
    let (right, wrong) = ("low-version 1\n\nlow f\n  b0:\n    ret ()\n", "low-version 1\nlow f\n  b0: ret (v1)");
    let folder = Folder::with(&[("right.low", right), ("wrong.low", wrong)]);
    assert_eq!(text(&folder.sengi("opt right.low --passes=dead-code,cse-low").stdout), right);
    assert!(text(&folder.sengi("opt wrong.low").stderr).starts_with("error: v1 is not defined\n --> wrong.low:3:12\n"));
    let codes =
        ["opt right.low -o right.low", "opt right.low --passes=nothing"].map(|it| folder.sengi(it).status.code());
    assert_eq!((codes, folder.read("right.low")), ([Some(1), Some(2)], right.into()));
}
