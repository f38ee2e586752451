//! A temporary folder with a cache of its own, and the commands that run in it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::measurement::Measurement;

/// Where Debian installs PHP's libraries.
pub const LIBRARIES: &str = "/usr/share/php";
pub const INCLUDE_PATH: &str = "-dinclude_path=.:/usr/share/php";
pub const JIT: [&str; 3] = ["-dopcache.enable_cli=1", "-dopcache.jit=tracing", "-dopcache.jit_buffer_size=128M"];

/// The path of one of the benchmark's own files.
pub fn material(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/benchmark").join(name)
}

pub struct Workbench(TempDir);

impl Workbench {
    pub fn new() -> Workbench {
        Workbench(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: impl AsRef<Path>, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// Copies what is in `folder` to `name`, and gives the new files.
    pub fn copy(&self, folder: &Path, name: &str) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            let entry = entry.unwrap();
            let copy = self.path(name).join(entry.path().strip_prefix(folder).unwrap());
            if entry.file_type().is_dir() {
                fs::create_dir_all(copy).unwrap();
            } else {
                fs::copy(entry.path(), &copy).unwrap();
                files.push(copy);
            }
        }
        files
    }

    pub fn empty_cache(&self) {
        fs::create_dir_all(self.path("cache")).unwrap();
        fs::remove_dir_all(self.path("cache")).unwrap();
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("XDG_CACHE_HOME", self.path("cache"));
        command
    }

    pub fn executable(&self, name: &str) -> Command {
        self.command(self.path(name))
    }

    pub fn sengi(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_sengi"))
    }

    pub fn php(&self, settings: &[&str], script: &str) -> Command {
        let mut command = self.command(env::var_os("PHP").expect("`PHP` names the php to compare with"));
        command.arg("-n").arg(INCLUDE_PATH).args(settings).arg(script);
        command
    }

    pub fn compile(&self, script: &str, executable: &str, flags: &[&str]) -> Measurement {
        Measurement::of(self.sengi().args(["compile", script, "-o", executable]).args(flags))
    }
}
