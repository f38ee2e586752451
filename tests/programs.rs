//! Runs each `programs/TOPIC/NAME.php` that has a `NAME.out`, at `-O0` and at `-O2`, and those about memory in
//! every memory mode.
//!
//! The expected output is PHP's. In it, `{file}` stands for the program's own path.
//!
//! Those in `servers/SERVER` run the same way where `.ci/databases` has started that server, and are ignored elsewhere.

use std::path::{Path, PathBuf};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};

mod execution;

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn check(file: &Path, level: &str) -> Result<(), Failed> {
    let expected: String = fs::read(file.with_extension("out"))?.into_iter().map(char::from).collect();
    let (printed, code) = execution::run_compiled(file, level);
    let printed = printed.replace(file.to_str().unwrap(), "{file}");
    let expected_code = if expected.contains("Fatal error: ") { 255 } else { 0 };
    if printed == expected && code == Some(expected_code) {
        return Ok(());
    }
    let differing = expected.lines().zip(printed.lines()).position(|(expected, printed)| expected != printed);
    Err(format!("exit code {code:?}; first differing line: {:?}\n{printed}", differing.map(|index| index + 1)).into())
}

fn is_program(file: &Path) -> bool {
    file.extension().is_some_and(|it| it == "php") && file.with_extension("out").exists()
}

fn server_trials() -> Vec<Trial> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests").canonicalize().unwrap();
    let mut trials = Vec::new();
    for server in ["mysql", "postgresql"] {
        let is_absent = env::var_os(format!("SENGI_TEST_{}_PORT", server.to_uppercase())).is_none();
        for file in entries(&root.join("servers").join(server)).into_iter().filter(|file| is_program(file)) {
            for level in ["-O0", "-O2"] {
                let (name, file) = (format!("{} {level}", file.strip_prefix(&root).unwrap().display()), file.clone());
                trials.push(Trial::test(name, move || check(&file, level)).with_ignored_flag(is_absent));
            }
        }
    }
    trials
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/programs").canonicalize().unwrap();
    let files = entries(&root).into_iter().flat_map(|topic| entries(&topic));
    let files = files.filter(|file| is_program(file));
    let trials = files.flat_map(|file| {
        let is_about_memory = file.parent().is_some_and(|topic| topic.ends_with("memory"));
        let flags =
            ["-O0", "-O2", "--memory=rc", "--memory=arena"].into_iter().take(if is_about_memory { 4 } else { 2 });
        let root = &root;
        flags.map(move |level| {
            let (name, file) = (format!("{} {level}", file.strip_prefix(root).unwrap().display()), file.clone());
            Trial::test(name, move || check(&file, level))
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.chain(server_trials()).collect()).exit();
}
