//! Makes text match itself.

use sengi_core::{builtin, bytes};

#[builtin(pure)]
fn preg_quote(str: &[u8], #[default(null)] delimiter: Option<&[u8]>) -> Vec<u8> {
    let delimiter = delimiter.and_then(<[u8]>::first);
    let mut out = Vec::with_capacity(2 * str.len());
    for byte in str {
        match byte {
            0 => out.extend(br"\000"),
            _ if bytes::find_byte(br".\+*?[^$(){}=!><|:-#]", *byte).is_some() || Some(byte) == delimiter => {
                out.extend([b'\\', *byte])
            }
            _ => out.push(*byte),
        }
    }
    out
}
