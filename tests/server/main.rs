//! A site that was compiled with `--web`, as its clients meet it.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use expect_test::expect;

use self::running::{Response, Server, compile, eventually};

mod running;

const FORM: &str = "Content-Type: application/x-www-form-urlencoded\r\n";

#[test]
fn a_request_fills_the_superglobals() {
    let server = Server::start(&[]);
    let response =
        server.send("POST /a/../b%20c/?x[]=1&y.z=+", &format!("{FORM}Cookie: k=1; k=2; ..Host-a=3\r\n"), b"p[q]=%26");
    expect![[r#"{"script":"/index.php","rest":"/b c/","get":{"x":["1"],"y_z":" "},"post":{"p":{"q":"&"}},"cookie":{"k":"1"},"files":[],"input":"p[q]=%26"}"#]]
        .assert_eq(response.text());
    let body = "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"../x.txt\"\r\n\r\na\r\nb\r\n--b--\r\n";
    let response = server.send("POST /", "Content-Type: multipart/form-data; boundary=b\r\n", body.as_bytes());
    assert!(response.text().ends_with(r#""files":{"f":["x.txt","a\r\nb"]},"input":""}"#), "{}", response.text());
}

#[test]
fn a_connection_carries_several_requests_and_chunked_bodies() {
    let server = Server::start(&[]);
    let (mut connection, mut text) = (TcpStream::connect(&server.address).unwrap(), String::new());
    let first = "PUT / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n";
    write!(connection, "{first}GET /open/digits.txt HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n").unwrap();
    connection.read_to_string(&mut text).unwrap();
    assert!(text.contains(r#""input":"abc""#) && text.ends_with("0123456789"), "{text}");
}

#[test]
fn no_global_keeps_anything_of_a_request() {
    let server = Server::start(&[]);
    let first = server.get("/spoil.php");
    assert!(first.text().starts_with("1 "), "{}", server.log());
    let changed_words = |before: &[u8], after: &[u8]| -> BTreeSet<usize> {
        assert!(before.len() == after.len() && before.len() > 100_000);
        before
            .chunks(8)
            .zip(after.chunks(8))
            .enumerate()
            .filter(|(_, (old, new))| old != new)
            .map(|(index, _)| index)
            .collect()
    };
    // The worker keeps what it learns for a while, and the time of the request differs in any case.
    eventually(|| {
        let [earlier, before] = [(); 2].map(|()| server.get("/globals.php").body);
        assert_eq!(server.get("/spoil.php").text(), first.text());
        let (anyway, changed) =
            (changed_words(&earlier, &before), changed_words(&before, &server.get("/globals.php").body));
        (anyway.len() <= 4 && changed.is_subset(&anyway)).then_some(())
    });
}

#[test]
fn requests_pass_the_heap_check() {
    let server = Server::start_from(&compile("checked-server", "--check-heap"), &[]);
    // Enough of them that some come after the worker has learned from the first.
    for _ in 0..20 {
        assert_eq!(server.send("POST /?a=1", FORM, b"b=2").status, 200, "{}", server.log());
    }
    assert!(!server.log().contains("heap check"), "{}", server.log());
}

#[test]
fn private_files_are_neither_sent_nor_run() {
    let server = Server::start(&[]);
    fs::write(server.path("public/uploaded.php"), "<?php echo 'secret';").unwrap();
    std::os::unix::fs::symlink("../storage/outside.txt", server.path("public/out.txt")).unwrap();
    std::os::unix::fs::symlink("index.php", server.path("public/source.txt")).unwrap();
    std::os::unix::fs::symlink("private", server.path("public/alias")).unwrap();
    let targets = [
        "/.env",
        "/%2eenv",
        "/config.php.bak",
        "/private/notes.txt",
        "/private/script.php",
        "/private/.htaccess",
        "/open/inner/a.log",
        "/uploaded.php",
        "/out.txt",
        "/source.txt",
        "/alias/notes.txt",
        "/alias/script.php",
    ];
    for target in targets {
        assert_eq!(server.get(target).status, 403, "{target}");
    }
    assert!(server.get("/%2e%2e/storage/outside.txt").text().contains(r#""rest":"/storage/outside.txt""#));
    assert_eq!(server.get("/open/digits.txt%00").status, 400);

    let lenient = Server::start(&["--any-script"]);
    fs::write(lenient.path("public/new.php"), "<?php echo 'new';").unwrap();
    assert_eq!(lenient.get("/new.php").text(), "new");
}

#[test]
fn files_have_ranges_and_conditions() {
    let server = Server::start(&["--max-age", "60"]);
    let get = |headers: &str| server.send("GET /open/digits.txt", headers, b"");
    let whole = get("");
    assert_eq!(
        (whole.header("Content-Type"), whole.header("Cache-Control")),
        ("text/plain; charset=UTF-8", "max-age=60")
    );
    assert_eq!(get(&format!("If-None-Match: {}\r\n", whole.header("Etag"))).status, 304);
    assert_eq!(get(&format!("If-Modified-Since: {}\r\n", whole.header("Last-Modified"))).status, 304);
    for (range, status, text) in
        [("2-4", 206, "234"), ("-3", 206, "789"), ("8-99", 206, "89"), ("10-", 416, ""), ("4-2", 200, "0123456789")]
    {
        let response = get(&format!("Range: bytes={range}\r\n"));
        assert_eq!((response.status, response.text()), (status, text), "{range}");
    }
    assert_eq!(get("Range: bytes=2-4\r\nIf-Range: \"other\"\r\n").status, 200);
}

#[test]
fn input_past_a_limit_is_refused() {
    let server = Server::start(&["-d", "post_max_size=1K", "-d", "max_input_vars=3"]);
    assert_eq!(server.send("POST /", "Content-Length: 1025\r\n", b"").status, 413);
    assert_eq!(server.send("POST /", FORM, b"a&b&c&d").status, 400);
    assert_eq!(server.send("POST /", FORM, b"a&b&c").status, 200);
    assert_eq!(server.send("GET /", &format!("X-Long: {}\r\n", "x".repeat(70_000)), b"").status, 431);
}

#[test]
fn a_failure_ends_one_request_and_goes_to_the_log() {
    let server = Server::start(&[]);
    for (action, status) in
        [("throw?message=secret%0A[forged]%0D", 500), ("spin", 500), ("recurse", 500), ("crash", 502)]
    {
        let response = server.get(&format!("/act.php/{action}"));
        assert!(response.status == status && !response.text().contains("secret"), "{action}: {}", response.head);
        assert_eq!(server.get("/").status, 200, "after {action}");
    }
    let log = server.log();
    assert!(
        log.contains("Uncaught LogicException: secret\n    [forged]\\r") && log.contains("Maximum execution time"),
        "{log}"
    );
}

#[test]
fn slow_clients_hold_no_worker() {
    let server = Server::start(&[]);
    let _idle = TcpStream::connect(&server.address).unwrap();
    let _uploading = server.open("POST /", "Content-Length: 10\r\n", b"");
    let mut downloading = server.open("GET /act.php/large", "", b"");
    let mut first = [0];
    downloading.read_exact(&mut first).unwrap();
    assert_eq!(server.get("/").status, 200);
    assert_eq!(Response::read(first.chain(downloading)).body.len(), 20 << 20);
}

#[test]
fn a_response_can_end_before_its_script() {
    assert_eq!(Server::start(&[]).get("/act.php/early").text(), "sent");
}

#[test]
fn termination_waits_for_what_is_in_flight() {
    let mut server = Server::start(&[]);
    let (mut connection, mut first) = (server.open("GET /act.php/slow", "", b""), [0]);
    connection.read_exact(&mut first).unwrap();
    server.terminate();
    eventually(|| TcpStream::connect(&server.address).err());
    fs::write(server.path("storage/go"), "").unwrap();
    assert_eq!(Response::read(first.chain(connection)).text(), "started\nfinished");
    assert_eq!(server.exit_code(), Some(0));
}

#[test]
fn a_server_that_could_not_replace_its_workers_ends_with_an_error() {
    let mut server = Server::start(&[]);
    server.kill_supervisor();
    assert_eq!(server.exit_code(), Some(1));
}

#[test]
fn an_edit_shows_in_the_next_request() {
    let server = Server::start(&[]);
    for version in 0..4 {
        fs::write(server.path("storage/plugin.php"), format!("<?php function plugin() {{ return {version}; }}"))
            .unwrap();
        for _ in 0..3 {
            assert_eq!(server.get("/act.php/plugin").text(), version.to_string());
        }
    }
    fs::write(server.path("public/act.php"), "<?php function descend() {} echo 'edited';").unwrap();
    assert_eq!(server.get("/act.php").text(), "edited");
}

#[test]
fn no_change_on_the_way_to_a_file_goes_unseen() {
    type Change = fn(&Path) -> io::Result<()>;
    let changes: [(&str, Change); 6] = [
        ("2 one", |folder| fs::write(folder.join("one/release.php"), "<?php return 2;")),
        ("3 one", |folder| fs::write(folder.join("other-name"), "<?php return 3;")),
        ("0 two", |folder| fs::rename(folder.join("next"), folder.join("current"))),
        ("none", |folder| fs::remove_file(folder.join("one/release.php"))),
        ("none", |folder| fs::rename(folder.join("one"), folder.join("old"))),
        ("0 one", |folder| fs::rename(folder.join("two/release.php"), folder.join("one/release.php"))),
    ];
    for (expected, change) in changes {
        let server = Server::start(&[]);
        let folder = server.path("storage");
        for (release, link, version) in [("one", "current", 1), ("two", "next", 0)] {
            fs::create_dir(folder.join(release)).unwrap();
            fs::write(folder.join(release).join("release.php"), format!("<?php return {version};")).unwrap();
            std::os::unix::fs::symlink(release, folder.join(link)).unwrap();
        }
        fs::hard_link(folder.join("one/release.php"), folder.join("other-name")).unwrap();
        // The worker learns between requests, and pauses after it has.
        for _ in 0..8 {
            assert_eq!(server.get("/act.php/release").text(), "1 one");
            std::thread::sleep(Duration::from_millis(20));
        }
        change(&folder).unwrap();
        for _ in 0..3 {
            assert_eq!(server.get("/act.php/release").text(), expected);
        }
    }
}

#[test]
fn settings_and_the_root_are_given_at_run_time() {
    assert_eq!(Server::start(&["-d", "precision=5"]).get("/act.php/settings").text(), r#"["128M","5",false,"moved"]"#);
}

#[test]
fn fastcgi_runs_only_the_site() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(&["--fastcgi", folder.path().join("socket").to_str().unwrap()]);
    fs::write(server.path("public/uploaded.php"), "<?php echo 'secret';").unwrap();
    let ask = |script: &str| {
        let record = |kind: u8, content: &[u8]| [&[1, kind, 0, 1, 0, content.len() as u8, 0, 0], content].concat();
        let pair = |name: &str, value: &str| {
            [&[name.len() as u8, value.len() as u8], name.as_bytes(), value.as_bytes()].concat()
        };
        let params = [
            pair("SCRIPT_FILENAME", server.path(script).to_str().unwrap()),
            pair("SCRIPT_NAME", "/a"),
            pair("QUERY_STRING", "q=1"),
        ];
        let (mut connection, mut answer) = (UnixStream::connect(&server.address).unwrap(), Vec::new());
        connection
            .write_all(
                &[record(1, &[0, 1, 0, 0, 0, 0, 0, 0]), record(4, &params.concat()), record(4, b""), record(5, b"")]
                    .concat(),
            )
            .unwrap();
        connection.read_to_end(&mut answer).unwrap();
        String::from_utf8_lossy(&answer).into_owned()
    };
    assert!(ask("public/index.php").contains(r#""get":{"q":"1"}"#));
    for script in ["public/uploaded.php", "public/private/script.php", "public/open/../../public/private/script.php"] {
        assert!(ask(script).contains("Status: 404"), "{script}");
    }
}
