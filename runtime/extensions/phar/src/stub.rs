//! The PHP code that runs when an archive is run.

use sengi_core::Str;

pub const HALT: &[u8] = b"__HALT_COMPILER();";
pub const DEFAULT_INDEX: &[u8] = b"index.php";

/// The code up to where the compiler halts, with the ending that a manifest follows.
pub fn trimmed(code: &[u8]) -> Option<Str> {
    let start = memchr::memmem::find(&code.to_ascii_uppercase(), HALT)?;
    Some(Str::concat(&[&code[..start + HALT.len()], b" ?>\r\n"]))
}

fn quoted(text: &[u8]) -> Vec<u8> {
    let mut literal = vec![b'"'];
    for &byte in text {
        // Without underscores, no name can pass for the end of the stub.
        match byte.is_ascii_alphanumeric() || b"./-".contains(&byte) {
            true => literal.push(byte),
            false => literal.extend(format!("\\x{byte:02x}").bytes()),
        }
    }
    literal.push(b'"');
    literal
}

/// A stub that runs one file of the archive from the command line, and another on the web.
pub fn starting(index: &[u8], web_index: &[u8]) -> Str {
    Str::concat(&[
        b"<?php\nset_include_path('phar://' . __FILE__ . PATH_SEPARATOR . get_include_path());\nPhar::webPhar(null, ",
        &quoted(web_index),
        b");\nreturn include 'phar://' . __FILE__ . '/' . ",
        &quoted(index),
        b";\n",
        HALT,
        b" ?>\r\n",
    ])
}
