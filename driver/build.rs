//! Builds the runtime as two static executables, without the chain and with it, and asks each to describe itself. The
//! compiler embeds all four.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

const TARGET: &str = "x86_64-unknown-linux-gnu";
/// Fixed addresses let compiled code name the runtime's directly, and frame pointers give stack traces.
const FLAGS: [&str; 5] = [
    "-Ctarget-feature=+crt-static",
    "-Crelocation-model=static",
    "-Cforce-frame-pointers=yes",
    "-Cstrip=debuginfo",
    "-Clink-arg=-Wl,--build-id=none",
];

fn main() {
    // Not `env!`: this script outlives the checkout that it was compiled in when a target folder is moved or shared.
    let driver = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets CARGO_MANIFEST_DIR"));
    let workspace = driver.parent().expect("the driver is inside the workspace");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for input in ["runtime", "macros", "dialects", "passes/src", "passes/Cargo.toml", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", workspace.join(input).display());
    }

    let target_dir = runtime_target(&out, workspace);
    let status = Command::new(env::var_os("CARGO").expect("cargo sets CARGO"))
        .current_dir(workspace)
        .args([
            "build",
            "--package=sengi-runtime",
            "--package=sengi-open",
            "--profile=runtime",
            "--target",
            TARGET,
            "--target-dir",
        ])
        .arg(&target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", format!("{}\x1f{}", FLAGS.join("\x1f"), hide_cargo_home()))
        .env("PCRE2_SYS_STATIC", "1")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CLIPPY_ARGS")
        .status()
        .expect("cargo runs");
    assert!(status.success(), "the runtime does not build");

    for name in ["closed", "open"] {
        let image = target_dir.join(TARGET).join(format!("runtime/sengi-{name}"));
        let description = Command::new(&image).stderr(Stdio::inherit()).output().expect("the runtime runs");
        assert!(description.status.success(), "the runtime does not describe itself");
        write_if_changed(&out.join(format!("{name}.image")), &fs::read(image).expect("the runtime was built"));
        write_if_changed(&out.join(format!("{name}.description")), &description.stdout);
    }
}

/// A panic's message names its source file, and every compiled program would so name whoever built the compiler.
fn hide_cargo_home() -> String {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    format!("--remap-path-prefix={}=cargo", home.expect("cargo has a home").display())
}

/// `OUT_DIR` is `PROFILE/build/PACKAGE/out`. Beside the profiles, one build of the runtime serves them all.
fn runtime_target(out: &Path, workspace: &Path) -> PathBuf {
    let target = out.ancestors().nth(4).expect("OUT_DIR is inside a target folder");
    if target.starts_with(workspace) {
        return target.join("image");
    }
    // A dependent's folder sees one checkout for each revision, and cargo takes the files of those never to change.
    target.join(format!("image-{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(workspace)))
}

fn write_if_changed(path: &Path, contents: &[u8]) {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return;
    }
    fs::write(path, contents).expect("OUT_DIR is writable");
}
