//! Makes text match itself.

use sengi_core::{Str, StrBuilder, builtin};

fn is_special(byte: u8) -> bool {
    matches!(byte, 0 | b'!' | b'#' | b'$' | b'('..=b'+' | b'-' | b'.' | b':' | b'<'..=b'?' | b'['..=b'^' | b'{'..=b'}')
}

#[builtin(pure)]
fn preg_quote(str: &Str, #[default(null)] delimiter: Option<&[u8]>) -> Str {
    let delimiter = delimiter.and_then(<[u8]>::first).copied().unwrap_or(0);
    let needs_quoting = |byte: u8| is_special(byte) || byte == delimiter;
    let Some(first) = str.iter().position(|&byte| needs_quoting(byte)) else { return str.clone() };
    let mut out = StrBuilder::with_capacity(2 * str.len());
    out.append(&str[..first]);
    for &byte in &str[first..] {
        match byte {
            0 => out.append(br"\000"),
            _ if needs_quoting(byte) => out.append([b'\\', byte]),
            _ => out.push(byte),
        }
    }
    out.finish()
}
