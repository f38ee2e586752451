//! The `sengi` command, as a user meets it.

use std::fs;
use std::io::Read;
use std::process::{Command, Output};

use expect_test::expect;
use tempfile::TempDir;

mod analysis;
mod caches;
mod manual;
mod profiles;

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
fn the_output_never_replaces_any_other_php_file() {
    let folder =
        Folder::with(&[("a.php", "<?php"), ("b.php", "text"), ("tool", "#!/usr/bin/php\n<?php"), ("tool.php", "")]);
    for command in ["compile a.php -o b.php", "compile tool.php"] {
        assert!(text(&folder.sengi(command).stderr).contains("is a PHP source"), "{command}");
    }
    assert_eq!((folder.read("b.php"), folder.read("tool")), (b"text".into(), b"#!/usr/bin/php\n<?php".into()));
}

#[test]
fn settings_are_read_as_php_reads_them() {
    let folder = Folder::with(&[("a.php", "<?php echo error_reporting(), ini_get('log_errors'), ini_get('from');")]);
    let output = folder.sengi("run -d error_reporting=E_ALL&~E_NOTICE -d log_errors=Off -d from=(a) -d form=b a.php");
    assert_eq!(text(&output.stdout), "30711(a)");
    assert_eq!(text(&output.stderr), "warning: there is no setting called `form`\n");
}

#[test]
fn a_disabled_function_is_neither_bound_nor_folded() {
    let source = "<?php function exec() { return 'own '; } echo exec(), (int) function_exists('strlen'), ' ';
        try { echo strlen('abc'); } catch (Error $error) { echo $error->getMessage(); }";
    let output = Folder::with(&[("a.php", source)]).sengi("run -d disable_functions=exec,strlen a.php");
    assert_eq!(text(&output.stdout), "own 0 Call to undefined function strlen()");
}

#[test]
fn a_prepended_and_an_appended_file_share_the_variables_of_the_script() {
    let folder =
        Folder::with(&[("before.php", "<?php $n = 1;"), ("a.php", "<?php $n += 2;"), ("after.php", "<?php echo $n;")]);
    assert_eq!(folder.sengi("run -d auto_prepend_file=before.php -d auto_append_file=after.php a.php").stdout, b"3");
}

#[test]
fn the_time_limit_ends_a_loop_that_calls_nothing() {
    let source = "<?php register_shutdown_function(fn() => print connection_status()); while (true);";
    let output = Folder::with(&[("a.php", source)]).sengi("run -d max_execution_time=1 a.php");
    let printed = text(&output.stdout);
    assert!(printed.contains("Maximum execution time of 1 second exceeded") && printed.ends_with("1\n2"), "{printed}");
    assert_eq!(output.status.code(), Some(255));
}

#[test]
fn a_full_disk_fails_a_write_and_ends_the_program_at_an_echo() {
    let source = "<?php register_shutdown_function(fn() => fwrite(STDERR, 'shutdown ' . connection_aborted()));
        fwrite(STDERR, var_export(@fwrite(STDOUT, 'a'), true) . ' '); echo 'b'; fwrite(STDERR, 'not reached');";
    let folder = Folder::with(&[("a.php", source)]);
    let output = folder.command("run a.php").stdout(fs::File::create("/dev/full").unwrap()).output().unwrap();
    assert_eq!((text(&output.stderr).as_str(), output.status.code()), ("false shutdown 1", Some(255)));
}

#[test]
fn closing_stdout_frees_its_descriptor_for_the_next_file() {
    let folder = Folder::with(&[("a.php", "<?php echo 'a'; fclose(STDOUT); $log = fopen('log', 'w'); echo 'b';")]);
    assert_eq!((folder.sengi("run a.php").stdout, folder.read("log")), (b"a".into(), b"b".into()));
}

/// The form and the path of each file that went in, from the folder on.
fn listing(folder: &Folder, command: &str) -> String {
    let root = format!("{}/", folder.0.path().canonicalize().unwrap().display());
    text(&folder.sengi(command).stdout).replace(&root, "").replace('\t', " | ")
}

#[test]
fn paths_are_followed_through_variables_and_constants() {
    let folder = Folder::with(&[
        ("a.php", "<?php $file = __DIR__ . '/inc/init.php'; require $file; require ROOT . \"/lang/$argv[1].ini.php\";"),
        ("inc/init.php", "<?php define('ROOT', dirname(__DIR__));"),
        ("lang/de.ini.php", ""),
        ("lang/local.ini.php", ""),
        ("lang/other.php", ""),
    ]);
    expect![[r#"
        code | a.php | the script
        code | inc/init.php | included by a.php
        code | lang/de.ini.php | fits a path that is included by a.php
    "#]]
    .assert_eq(&listing(&folder, "compile a.php --list --exclude **/local.*"));
}

#[test]
fn nothing_comes_in_from_outside_the_project_by_a_guess_or_a_link() {
    let folder = Folder::with(&[
        ("tool/a.php", "<?php require $argv[1] ?? name('config.php'); require __DIR__ . \"/lib/$argv[2]\";"),
        ("tool/lib/b.php", ""),
        ("config.php", "<?php return 'secret';"),
    ]);
    std::os::unix::fs::symlink("../../config.php", folder.0.path().join("tool/lib/link.php")).unwrap();
    let listed = listing(&folder, "compile tool/a.php --list");
    assert!(listed.contains("lib/b.php") && !listed.contains("config.php"), "{listed}");
}

#[test]
fn a_build_names_missing_classes_and_files() {
    let folder = Folder::with(&[("a.php", "<?php require '/nonexistent/b.php'; new Absent;")]);
    expect![[r#"
        warning: these classes are in none of the compiled files: Absent
        warning: these files are included, and do not exist: /nonexistent/b.php
    "#]]
    .assert_eq(&text(&folder.sengi("compile a.php").stderr));
}

#[test]
fn an_embedded_file_reads_back_as_the_program_leaves_it() {
    let source = "<?php $file = __DIR__ . '/data/log'; readfile($file); file_put_contents($file, ' more', FILE_APPEND);
        echo '|', file_get_contents($file), '|'; unlink($file); var_export(file_exists($file));";
    let folder = Folder::with(&[("a.php", source), ("data/log", "first")]);
    folder.sengi("compile a.php --embed data");
    fs::remove_file(folder.0.path().join("data/log")).unwrap();
    assert_eq!(folder.printed_by("a"), "first|first more|false");
}

#[test]
fn the_data_after_halt_compiler_goes_in_without_the_code_before_it() {
    let source =
        "<?php /* remark */ echo file_get_contents(__FILE__, offset: __COMPILER_HALT_OFFSET__); __halt_compiler();data";
    let folder = Folder::with(&[("src/a.php", source)]);
    folder.sengi("compile src/a.php");
    folder.remove("src");
    assert_eq!(folder.printed_by("a"), "data");
    assert!(!text(&folder.read("a")).contains("/* remark */"));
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
fn sizes_are_told_by_package() {
    let folder = Folder::with(&[
        ("a.php", "<?php require __DIR__ . '/lib/src/b.php'; echo b($argc);"),
        ("lib/composer.json", "{}"),
        ("lib/src/b.php", "<?php function b($n) { return $n . $n; }"),
    ]);
    let report = text(&folder.sengi("compile a.php --sizes").stderr);
    assert!(report.lines().any(|line| line.ends_with("/lib")) && report.contains("(the runtime"), "{report}");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn another_target_is_compiled_for_or_explained() {
    let folder = Folder::with(&[("a.php", "<?php echo $argc + 1;")]);
    assert!(text(&folder.sengi("run --target aarch64-linux a.php").stderr).contains("cannot run here"));
    assert!(text(&folder.sengi("dump a.php --dialect=machine --target aarch64-linux").stdout).contains("stp x29, x30"));
    let refusal = text(&folder.sengi("compile a.php --target aarch64-linux").stderr);
    assert_eq!(refusal.contains("--features aarch64"), cfg!(not(feature = "aarch64")), "{refusal}");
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
    for name in ["src", "data", "vendor"].iter() {
        folder.remove(name);
    }
    assert_eq!(folder.printed_by("build/tool"), "embedded");
    assert!(text(&folder.sengi("build").stderr).contains("run `composer install` first"));
}

#[test]
fn build_follows_the_rules_of_each_package() {
    let manifest = r#"{"bin": ["tool", "deploy"], "require": {"ext-absent": "*", "ext-json": "*"},
        "autoload": {"classmap": ["src"], "exclude-from-classmap": ["/src/local/"]}}"#;
    let installed =
        r#"{"packages": [{"name": "a/lib", "install-path": "../a/lib", "autoload": {"files": ["start"]}}]}"#;
    let folder = Folder::with(&[
        ("composer.json", manifest),
        ("tool", "<?php require implode('/', [__DIR__, 'vendor/a/lib/start']);"),
        ("deploy", "#!/bin/sh"),
        ("src/local/password.php", "<?php"),
        ("lib/start", "<?php readfile(__DIR__ . '/data/greeting');"),
        ("lib/data/greeting", "hello"),
        ("lib/README", ""),
        ("vendor/autoload.php", "<?php"),
        ("vendor/a/.keep", ""),
        ("vendor/composer/installed.json", installed),
    ]);
    std::os::unix::fs::symlink("../../lib", folder.0.path().join("vendor/a/lib")).unwrap();
    expect![[r#"
        warning: ./deploy is not PHP, and is left out
        warning: the project requires ext-absent, which Sengi does not provide
    "#]]
    .assert_eq(&text(&folder.sengi("build").stderr));
    let listed = listing(&folder, "build --list");
    assert!(!listed.contains("password") && !listed.contains("README"), "{listed}");
    for name in ["lib", "vendor"].iter() {
        folder.remove(name);
    }
    assert_eq!(folder.printed_by("build/tool"), "hello");
}

#[test]
fn two_programs_cannot_share_a_name() {
    let manifest = r#"{"bin": ["bin/tool", "admin/tool.php"]}"#;
    let files =
        [("composer.json", manifest), ("bin/tool", "<?php"), ("admin/tool.php", ""), ("vendor/autoload.php", "")];
    assert!(text(&Folder::with(&files).sengi("build").stderr).contains("would both become build/tool"));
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
fn the_dump_of_a_dialect_has_the_cold_functions_too() {
    let source =
        format!("<?php function idle($a) {{ {} }} for ($i = 0; $i < $argc; $i++);", "print $a + 1;".repeat(8000));
    let dump = text(&Folder::with(&[("a.php", &source)]).sengi("dump a.php --dialect=low").stdout);
    assert!(dump.contains("\nlow idle#") && dump.contains("\nlow {main}#"));
}

#[test]
fn a_very_long_script_runs_in_parts() {
    let steps = "$n += 2; $last = __LINE__;\n".repeat(6000);
    let long = format!("<?php namespace A; $n = 0;\n{steps} if ($n > 0) return [$n, $last, __NAMESPACE__];\n{steps}");
    let folder =
        Folder::with(&[("long.php", &long), ("a.php", "<?php echo json_encode(require $argv[1] ?? 'long.php'), $n;")]);
    fs::copy(folder.0.path().join("long.php"), folder.0.path().join("late.txt")).unwrap();
    for command in ["run a.php", "run a.php late.txt"] {
        assert_eq!(text(&folder.sengi(command).stdout), r#"[12000,6001,"A"]12000"#, "{command}");
    }
}

#[test]
fn a_build_names_the_missing_functions_once() {
    let output = Folder::with(&[("a.php", "<?php if ($argc > 5) { no_such(); no_such(); }")]).sengi("compile a.php");
    assert_eq!(text(&output.stderr), "warning: these functions do not exist, and fail if called: no_such\n");
}

#[test]
fn a_long_list_of_missing_functions_is_left_to_list() {
    let calls: String = (0..10).map(|number| format!("absent{number}();")).collect();
    let output = Folder::with(&[("a.php", &format!("<?php {calls}"))]).sengi("compile a.php --list");
    assert!(text(&output.stderr).ends_with("absent7 and 2 more; `--list` prints them all\n"));
    assert_eq!(text(&output.stdout).lines().filter(|line| line.starts_with("missing\tabsent")).count(), 10);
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
    assert!(on_terminal(&[("TERM", "xterm")]).contains("\x1b["));
    for plain in [on_terminal(&[("TERM", "xterm"), ("NO_COLOR", "1")]), text(&folder.sengi("compile a.php").stderr)] {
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
