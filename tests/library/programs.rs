//! Makes executables in a folder of their own, and runs them.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use sengi::{Options, Script};
use tempfile::TempDir;

pub fn options(optimize: bool, debug: bool) -> Options {
    let mut options = Options::default();
    (options.optimize, options.debug, options.verify) = (optimize, debug, true);
    options
}

pub struct Executable {
    folder: TempDir,
}

impl Executable {
    /// With the C compiler that built the runtime, whose linker must have nothing to warn of.
    pub fn linked(object: &[u8], c_source: &str, flags: &[&str]) -> Executable {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("module.o"), object).unwrap();
        fs::write(folder.path().join("main.c"), c_source).unwrap();
        let mut cc = Command::new("cc");
        let output =
            cc.args(flags).args(["main.c", "module.o", "-o", "program"]).current_dir(&folder).output().unwrap();
        assert_eq!((String::from_utf8_lossy(&output.stderr).as_ref(), output.status.code()), ("", Some(0)));
        Executable { folder }
    }

    /// What the same would print on AArch64. `None` without a cross compiler and an emulator.
    pub fn emulated(object: &[u8], c_source: &str) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("module.o"), object).unwrap();
        fs::write(folder.path().join("main.c"), c_source).unwrap();
        let run = |tool: &str, arguments: &[&str]| {
            let output = Command::new(tool).args(arguments).current_dir(&folder).output();
            let output = output.inspect_err(|error| eprintln!("not checked with {tool}: {error}")).ok()?;
            assert_eq!((String::from_utf8_lossy(&output.stderr).as_ref(), output.status.code()), ("", Some(0)));
            String::from_utf8(output.stdout).ok()
        };
        run("aarch64-linux-gnu-gcc", &["-static-pie", "-fPIE", "main.c", "module.o", "-o", "program"])?;
        run("qemu-aarch64", &["program"])
    }

    pub fn compiled(php: &str, options: &Options) -> Executable {
        let output = Script::new("/src/a.php".as_ref(), php).compile(options).unwrap();
        assert!(output.diagnostics.is_empty(), "{:?}", output.diagnostics);
        Executable::of(&output.executable)
    }

    pub fn of(bytes: &[u8]) -> Executable {
        let executable = Executable { folder: tempfile::tempdir().unwrap() };
        fs::write(executable.path(), bytes).unwrap();
        fs::set_permissions(executable.path(), fs::Permissions::from_mode(0o755)).unwrap();
        executable
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("program")
    }

    pub fn bytes(&self) -> Vec<u8> {
        fs::read(self.path()).unwrap()
    }

    pub fn prints(&self) -> String {
        // A process that another test is just starting may still hold the file open for writing.
        let is_settled =
            |run: &io::Result<_>| !run.as_ref().is_err_and(|it| it.kind() == ErrorKind::ExecutableFileBusy);
        let output = std::iter::repeat_with(|| Command::new(self.path()).output()).find(is_settled).unwrap().unwrap();
        assert_eq!(output.status.code(), Some(0));
        String::from_utf8(output.stdout).unwrap()
    }

    /// What a tool prints when it is run on the executable. `None` where it is not installed.
    pub fn given_to(&self, tool: &str, arguments: &[&str]) -> Option<String> {
        let output = Command::new(tool).args(arguments).arg(self.path()).current_dir(&self.folder).output();
        let output = output.inspect_err(|error| eprintln!("not checked with {tool}: {error}")).ok()?;
        Some(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
    }

    /// Where gdb is installed and may trace a process, checks that it prints these things in this order.
    pub fn assert_gdb_shows(&self, commands: &[&str], wanted: &[&str]) {
        let commands = commands.iter().flat_map(|command| ["-ex", command]);
        let arguments: Vec<_> = ["-batch", "-nx", "-ex", "set width 0"].into_iter().chain(commands).collect();
        let Some(session) = self.given_to("gdb", &arguments).filter(|session| !session.contains("ptrace:")) else {
            return;
        };
        wanted.iter().fold(&*session, |rest, text| {
            rest.split_once(text).unwrap_or_else(|| panic!("gdb does not show `{text}` in its place:\n{session}")).1
        });
    }
}
