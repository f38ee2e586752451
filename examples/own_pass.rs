//! A pass of one's own, put into the chain: the program that comes out has every `echo` left out of it.
//!
//! `cargo run --example own_pass FILE OUT`

use sengi::dialects::abi::entry::Entry;
use sengi::dialects::ssa::Runtime;
use sengi::dialects::{Function, Ssa};
use sengi::passes::generic::{editor::Editor, simplify_cfg::simplify_cfg};
use sengi::{Error, Insertion, Options, Script};

fn mute(func: Function<Ssa>) -> Function<Ssa> {
    let muted = Editor::rewrite(func, |editor, inst| match inst.get::<Runtime>() {
        Some(Runtime { entry: Entry::Echo, .. }) => editor.replace(inst, &[]),
        _ => editor.append(inst),
    });
    // The blocks that handled a throw in an `echo` may have no way in any more.
    simplify_cfg(muted)
}

pub fn compile(script: &Script, mut options: Options) -> Result<Vec<u8>, Error> {
    options
        .insertions
        .built
        .push(Insertion::new("mute", |func: sengi::passes::ssa::stage::Staged<_>, _| func.edit(mute)));
    Ok(script.compile(&options)?.executable)
}

// The tests include this file as a module.
#[cfg(not(test))]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::os::unix::fs::PermissionsExt;

    let [_, file, output] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("give a script and an output".into());
    };
    std::fs::write(output, compile(&Script::read(file.as_ref())?, Options::default())?)?;
    Ok(std::fs::set_permissions(output, std::fs::Permissions::from_mode(0o755))?)
}
