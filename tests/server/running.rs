//! A server of the site in `site/`, and a client for it.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

fn site() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/server/site")
}

static EXECUTABLE: LazyLock<PathBuf> = LazyLock::new(|| compile("server", "--verify"));

pub fn compile(name: &str, flag: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut command = Command::new(env!("CARGO_BIN_EXE_sengi"));
    command.args(["compile", flag, "-o"]).arg(&path).arg("--web").arg(site().join("public"));
    assert!(command.status().unwrap().success());
    path
}

/// Tries again and again, for a minute at most.
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let pause_and_try = |_| {
        attempt().or_else(|| {
            std::thread::sleep(Duration::from_millis(20));
            None
        })
    };
    (0..3000).find_map(pause_and_try).expect("it happens in time")
}

/// It has one worker, and a copy of the site as its root.
pub struct Server {
    child: Child,
    folder: TempDir,
    pub address: String,
}

pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Response {
    pub fn read(mut connection: impl Read) -> Response {
        let mut bytes = Vec::new();
        // A server that refuses a request may not take all of it, and that ends in a reset.
        connection.read_to_end(&mut bytes).ok();
        let end = bytes.windows(4).position(|window| window == b"\r\n\r\n").expect("the response has a head");
        let head = String::from_utf8_lossy(&bytes[..end + 2]).into_owned();
        Response { status: head.split(' ').nth(1).unwrap().parse().unwrap(), head, body: bytes.split_off(end + 4) }
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap()
    }
}

impl Server {
    pub fn start(options: &[&str]) -> Server {
        Server::start_from(&EXECUTABLE, options)
    }

    pub fn start_from(executable: &Path, options: &[&str]) -> Server {
        let folder = tempfile::tempdir().unwrap();
        assert!(Command::new("cp").arg("-r").arg(site()).arg(folder.path().join("moved")).status().unwrap().success());
        let log = File::create(folder.path().join("log")).unwrap();
        let mut command = Command::new(executable);
        command
            .args(["--listen", "127.0.0.1:0", "--workers", "1", "--root", "moved"])
            .args(options)
            .current_dir(&folder);
        let child = command
            .env("XDG_CACHE_HOME", folder.path())
            .stdin(Stdio::null())
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn()
            .unwrap();
        let mut server = Server { child, folder, address: String::new() };
        let announced = eventually(|| Some(server.log().split_once("Serving ")?.1.split_once('\n')?.0.to_owned()));
        server.address = announced.trim_start_matches("http://").trim_start_matches("FastCGI on ").into();
        server
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub fn path(&self, inside: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join("moved").join(inside)
    }

    /// HTTP/1.0, so that the body comes as it is.
    pub fn open(&self, request: &str, headers: &str, body: &[u8]) -> TcpStream {
        let mut connection = TcpStream::connect(&self.address).unwrap();
        let length = if body.is_empty() { String::new() } else { format!("Content-Length: {}\r\n", body.len()) };
        connection.write_all(&[format!("{request} HTTP/1.0\r\n{length}{headers}\r\n").as_bytes(), body].concat()).ok();
        connection
    }

    pub fn send(&self, request: &str, headers: &str, body: &[u8]) -> Response {
        Response::read(self.open(request, headers, body))
    }

    pub fn get(&self, target: &str) -> Response {
        self.send(&format!("GET {target}"), "", b"")
    }

    pub fn terminate(&self) {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
    }

    pub fn kill_supervisor(&self) {
        let only_child = fs::read_to_string(format!("/proc/{0}/task/{0}/children", self.child.id())).unwrap();
        kill_process(Pid::from_raw(only_child.trim().parse().unwrap()).unwrap(), Signal::KILL).unwrap();
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Server {
    /// The workers end when they find the first process gone.
    fn drop(&mut self) {
        fs::write(self.path("storage/go"), "").ok();
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
