//! Recognises JSON without building its values.

use crate::kind::{Kind, kind};

/// Deeper nesting is not taken for JSON, which bounds the recursion.
const MAX_DEPTH: usize = 250;

pub fn recognize(bytes: &[u8]) -> Option<Kind> {
    let bytes = bytes.trim_ascii_start();
    let opening = bytes.first().filter(|byte| b"[{".contains(byte))?;
    let rest = after_value(bytes, 0)?;
    if rest.is_empty() {
        return Some(kind("application/json", "", "JSON text data"));
    }
    let has_second = rest.first() == Some(opening) && after_value(rest, 0).is_some();
    has_second.then_some(kind("application/x-ndjson", "", "New Line Delimited JSON text data"))
}

/// What follows a value and the space around it.
fn after_value(bytes: &[u8], depth: usize) -> Option<&[u8]> {
    let bytes = bytes.trim_ascii_start();
    let rest = match bytes.split_first()? {
        _ if depth > MAX_DEPTH => None,
        (b'"', rest) => after_string(rest),
        (b'[', rest) => after_members(rest, b']', |member| after_value(member, depth + 1)),
        (b'{', rest) => after_members(rest, b'}', |member| {
            let value = after_string(member.strip_prefix(b"\"")?)?.trim_ascii_start().strip_prefix(b":")?;
            after_value(value, depth + 1)
        }),
        (b'-' | b'0'..=b'9', _) => {
            let length = bytes.iter().take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
            str::from_utf8(&bytes[..length]).ok()?.parse::<f64>().ok().map(|_| &bytes[length..])
        }
        _ => ["true", "false", "null"].iter().find_map(|word| bytes.strip_prefix(word.as_bytes())),
    };
    rest.map(<[u8]>::trim_ascii_start)
}

fn after_string(mut bytes: &[u8]) -> Option<&[u8]> {
    loop {
        let at = memchr::memchr3(b'"', b'\\', 0, bytes)?;
        match bytes[at] {
            b'"' => return Some(&bytes[at + 1..]),
            b'\\' => bytes = bytes.get(at + 2..)?,
            _ => return None,
        }
    }
}

fn after_members(mut bytes: &[u8], closing: u8, after_member: impl Fn(&[u8]) -> Option<&[u8]>) -> Option<&[u8]> {
    loop {
        bytes = bytes.trim_ascii_start();
        if let Some(rest) = bytes.strip_prefix(&[closing]) {
            return Some(rest);
        }
        match after_member(bytes)?.split_first()? {
            (b',', rest) => bytes = rest,
            (byte, rest) => return (*byte == closing).then_some(rest),
        }
    }
}
