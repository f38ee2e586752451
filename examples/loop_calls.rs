//! Runs one pass on a PHP program, and then an analysis of its own: which functions are called inside loops?
//!
//! `cargo run --example loop_calls -- [FILE.php]`

use sengi::tree::{Form, Node};
use sengi::{Error, Options, Script};

/// Analysed when no file is given.
pub const SAMPLE: &str = "<?php
const TRACE = false;
foreach (file('numbers.txt') as $line) {
    for ($i = 0; $i < strlen($line); $i++) {
        if (TRACE) { var_dump($i); }
    }
    echo trim($line);
}
";

/// A line for each call, after these passes.
pub fn report(script: &Script, passes: &[&str]) -> Result<Vec<String>, Error> {
    script.with_trees(&Options::default(), |program| {
        program.run(passes)?;
        let mut lines = Vec::new();
        for body in program.bodies() {
            let file = program.path(body).file_name().unwrap_or_default().display();
            visit(body.code(), 0, &mut |line, call| lines.push(format!("{file}:{line}: {call}")));
        }
        Ok(lines)
    })
}

/// Only the forms that matter are spelled out. The generated visitor finds the children of all of them.
fn visit(node: Node<'_, '_>, loops: u32, found: &mut dyn FnMut(u32, String)) {
    let form = node.form();
    if let (Form::FunctionCall(name), 1..) = (&form, loops) {
        found(node.line(), format!("{name}() at depth {loops}"));
    }
    for (position, child) in node.children().into_iter().enumerate() {
        // The subject of a `foreach` is evaluated once.
        let repeats = form == Form::Loop || (form == Form::Foreach && position > 0);
        visit(child, loops + u32::from(repeats), found);
    }
}

// The tests include this file as a module.
#[cfg(not(test))]
fn main() -> Result<(), Error> {
    let script = match std::env::args_os().nth(1) {
        Some(path) => Script::read(path.as_ref())?,
        None => Script::new("sample.php".as_ref(), SAMPLE),
    };
    for line in report(&script, &["const-fold"])?.iter() {
        println!("{line}");
    }
    Ok(())
}
