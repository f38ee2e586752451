//! Runs the examples in the README and in `docs/`. Those in Rust are documentation tests.
//!
//! A fenced block with a file's name after its language is written to that file. In a `console` block, a line that
//! starts with `$` is run, and must print the lines after it, in which `…` stands for anything.

use std::fs;
use std::path::Path;
use std::process::Command;

/// A command that starts with one of these is left out where that is not installed.
const OPTIONAL_TOOLS: [&str; 1] = ["gdb"];

fn matches(printed: &str, wanted: &str) -> bool {
    let mut pieces = wanted.split('…');
    let rest = pieces.next().and_then(|first| printed.strip_prefix(first));
    match pieces.next_back() {
        None => rest == Some(""),
        Some(last) => pieces.fold(rest, |rest, it| Some(rest?.split_once(it)?.1)).is_some_and(|it| it.ends_with(last)),
    }
}

/// Gives the number of commands.
fn run_page(page: &Path) -> usize {
    let (text, folder) = (fs::read_to_string(page).unwrap(), tempfile::tempdir().unwrap());
    let sengi = Path::new(env!("CARGO_BIN_EXE_sengi")).parent().unwrap();
    let path = format!("{}:{}", sengi.display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for (heading, body) in text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if let Some((_, name)) = heading.split_once(' ') {
            fs::write(folder.path().join(name), body).unwrap();
        }
        if heading != "console" {
            continue;
        }
        let steps = format!("\n{}", body.trim_end());
        for step in steps.split("\n$ ").skip(1) {
            let (command, wanted) = step.split_once('\n').unwrap_or((step, ""));
            if OPTIONAL_TOOLS
                .iter()
                .any(|tool| command.starts_with(tool) && Command::new(tool).arg("--version").output().is_err())
            {
                continue;
            }
            let mut shell = Command::new("sh");
            let output = shell.args(["-c", &format!("exec 2>&1; {command}")]).env("PATH", &path).current_dir(&folder);
            let printed = String::from_utf8(output.output().unwrap().stdout).unwrap();
            // Some containers forbid tracing.
            let is_right = matches(printed.trim_end(), wanted) || printed.contains("ptrace:");
            assert!(is_right, "{}: `{command}` prints\n{printed}", page.display());
            count += 1;
        }
    }
    count
}

#[test]
fn the_examples_print_what_the_manual_says() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let entries = ["docs", "docs/extensions"].into_iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let pages = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    assert!(pages.chain([root.join("README.md")]).map(|page| run_page(&page)).sum::<usize>() >= 4);
}

#[test]
fn only_an_ellipsis_matches_other_text() {
    assert!(matches("a1b2c", "a…b…c") && matches("", ""));
    assert!(!matches("ab", "a") && !matches("ac", "a…b…c") && !matches("abx", "a…b"));
}
