//! `data:` URLs, as in RFC 2397.

use sengi_core::Array;

use super::Opening;
use crate::Stream;
use crate::device::memory::{Access, Memory};

pub fn open(url: &[u8], mode: &[u8]) -> Opening {
    let rest = &url[b"data:".len()..];
    let rest = rest.strip_prefix(b"//").unwrap_or(rest);
    let comma = rest.iter().position(|&byte| byte == b',').ok_or("rfc2397: no comma in URL")?;
    let (header, payload) = (&rest[..comma], &rest[comma + 1..]);
    let (header, is_base64) = header.strip_suffix(b";base64").map_or((header, false), |header| (header, true));
    let mut metadata = Array::new();
    let fields: Vec<_> = if header.is_empty() { Vec::new() } else { header.split(|&byte| byte == b';').collect() };
    for (index, field) in fields.into_iter().enumerate() {
        match field.iter().position(|&byte| byte == b'=') {
            _ if index == 0 && field.contains(&b'/') => metadata.insert("mediatype", field),
            _ if index == 0 => return Err("rfc2397: illegal media type".into()),
            Some(equals) if &field[..equals] != b"mediatype" => metadata.insert(&field[..equals], &field[equals + 1..]),
            Some(_) => {}
            None => return Err("rfc2397: illegal parameter".into()),
        }
    }
    metadata.insert("base64", is_base64);
    let contents = match is_base64 {
        true => sengi_strings::base64::base64_decode(payload, true).0.ok_or("rfc2397: unable to decode")?,
        false => sengi_url::percent::urldecode(payload),
    };
    Ok(Stream::new(Memory::new(Memory::DATA, Access::Read, contents, Some(metadata)), mode))
}
