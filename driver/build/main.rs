//! Builds the runtime as a static executable for each target, and asks the one that runs here to describe them. The compiler
//! embeds all that.

mod layout;

use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

const X86_64: &str = "x86_64-unknown-linux-gnu";
const AARCH64: &str = "aarch64-unknown-linux-gnu";
const HOST: &str = if cfg!(target_arch = "aarch64") { AARCH64 } else { X86_64 };
/// Fixed addresses let compiled code name the runtime's directly, and frame pointers give stack traces.
const FLAGS: [&str; 5] = [
    "-Ctarget-feature=+crt-static",
    "-Crelocation-model=static",
    "-Cforce-frame-pointers=yes",
    "-Cstrip=debuginfo",
    "-Clink-arg=-Wl,--build-id=none",
];

/// What is meant for the outer build alone. The runtime is not linted here, and always has its own C libraries.
const OUTER_VARIABLES: [&str; 5] =
    ["CLIPPY_ARGS", "OPENSSL_DIR", "OPENSSL_NO_VENDOR", "RUSTC_WORKSPACE_WRAPPER", "SODIUM_LIB_DIR"];

fn main() {
    // Not `env!`: this script outlives the checkout that it was compiled in when a target folder is moved or shared.
    let driver = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
    let workspace = driver.parent().expect("the driver is inside the workspace");
    let out = PathBuf::from(variable("OUT_DIR"));
    for input in ["runtime", "macros", "dialects", "passes/src", "passes/Cargo.toml", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", workspace.join(input).display());
    }

    // One layout serves both targets.
    let tree = ["--edges=normal,no-proc-macro", "--prefix=depth", "--format= {lib} {p}", "--target", X86_64];
    let tree = output_of(cargo("tree", workspace, AARCH64).args(tree), "cargo does not list the runtime's crates");
    let groups = layout::Graph::parse(&String::from_utf8_lossy(&tree)).groups();
    write_if_changed(&out.join("runtime.groups"), groups.table().as_bytes());

    let target_dir = runtime_target(&out, workspace);
    let build = |target| build_image(workspace, target, &target_dir, &groups.linker_script());
    let own = build(HOST);
    let embed = |name: &str, path: &Path| {
        let description = output_of(Command::new(&own).arg(path), "the runtime does not describe the image");
        let mut image = fs::read(path).expect("the runtime was built");
        hide_folder(&mut image, &target_dir);
        println!("cargo::rustc-env={}_DIGEST={:016x}", name.to_uppercase(), digest(&image));
        write_if_changed(&out.join(name).with_extension("image"), &image);
        write_if_changed(&out.join(name).with_extension("description"), &description);
    };
    embed("runtime", &own);
    if cfg!(feature = "aarch64") {
        embed("aarch64", &build(AARCH64));
    }
}

fn variable(name: &str) -> OsString {
    env::var_os(name).unwrap_or_else(|| panic!("cargo sets {name}"))
}

fn cargo(action: &str, workspace: &Path, target: &str) -> Command {
    let mut command = Command::new(variable("CARGO"));
    command.current_dir(workspace).args([action, "--package=sengi-runtime", "--target", target]);
    command
}

fn output_of(command: &mut Command, complaint: &str) -> Vec<u8> {
    let output = command.stderr(Stdio::inherit()).output().expect(complaint);
    assert!(output.status.success(), "{complaint}");
    output.stdout
}

fn digest(contents: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(contents)
}

/// Gives the executable's path.
fn build_image(workspace: &Path, target: &str, target_dir: &Path, linker_script: &str) -> PathBuf {
    // Cargo links again when an argument changes, not when a file that it names does.
    let script = target_dir.join(format!("layout-{:016x}.ld", digest(linker_script)));
    fs::create_dir_all(target_dir).expect("the target folder is writable");
    write_if_changed(&script, linker_script.as_bytes());
    let mut command = cargo("rustc", workspace, target);
    command
        .args(["--profile=runtime", "--target-dir"])
        .arg(target_dir)
        .args(["--", &format!("-Clink-arg=-T{}", script.display())])
        .env("CARGO_ENCODED_RUSTFLAGS", format!("{}\x1f{}", FLAGS.join("\x1f"), hide_cargo_home()))
        .env("PCRE2_SYS_STATIC", "1");
    if target != HOST {
        command.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    }
    for name in OUTER_VARIABLES {
        command.env_remove(name);
    }
    output_of(&mut command, "the runtime does not build");
    target_dir.join(target).join("runtime/sengi-runtime")
}

/// A panic's message names its source file, and every compiled program would so name whoever built the compiler.
fn hide_cargo_home() -> String {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    format!("--remap-path-prefix={}=cargo", home.expect("cargo has a home").display())
}

/// OpenSSL remembers where it was built, and would look for modules there. Under `/dev/null` there can be none.
fn hide_folder(image: &mut [u8], folder: &Path) {
    let folder = folder.as_os_str().as_encoded_bytes();
    let starts: Vec<_> = memchr::memmem::find_iter(image, folder).collect();
    for start in starts {
        for (byte, &replacement) in image[start..][..folder.len()].iter_mut().zip(b"/dev/null/".iter().cycle()) {
            *byte = replacement;
        }
    }
}

/// `OUT_DIR` is `PROFILE/build/PACKAGE/out`. Beside the profiles, one build of the runtime serves them all.
fn runtime_target(out: &Path, workspace: &Path) -> PathBuf {
    let target = out.ancestors().nth(4).expect("OUT_DIR is inside a target folder");
    if target.starts_with(workspace) {
        return target.join("image");
    }
    // A dependent's folder sees one checkout for each revision, and cargo takes the files of those never to change.
    target.join(format!("image-{:016x}", digest(workspace)))
}

fn write_if_changed(path: &Path, contents: &[u8]) {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return;
    }
    fs::write(path, contents).expect("the target folder is writable");
}
