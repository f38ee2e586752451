//! `getimagesize`, of a file or a string.

use sengi_core::error::{error, notice};
use sengi_core::{Array, OrFalse, Path, Reference, Str, Throws, builtin};

use crate::Format;
use crate::format::image_type_to_mime_type;

/// Enough for nearly every header. A file that needs more is read in ever larger pieces.
const FIRST_READ: usize = 32 * 1024;
/// PHP reports a file that ends before the longest signature would.
const LONGEST_SIGNATURE: usize = 12;

fn describe(bytes: &[u8], name: &Str, image_info: Option<&Reference>) -> Throws<OrFalse<Array>> {
    let format = Format::of(bytes);
    if format.is_none() && bytes.len() < LONGEST_SIGNATURE {
        notice(format_args!("Error reading from {}!", name.up_to_nul()))?;
    }
    if format == Some(Format::Swc) {
        return Err(error("Sengi does not support measuring compressed Flash files"));
    }
    let header = format.and_then(|format| format.header(bytes));
    if let Some(image_info) = image_info {
        let mut segments = Array::new();
        for &(number, data) in header.iter().flat_map(|header| &header.segments) {
            let key = format!("APP{number}");
            if !segments.contains(key.as_str()) {
                segments.insert(key.as_str(), data);
            }
        }
        image_info.set(segments)?;
    }
    let (Some(format), Some(header)) = (format, header) else { return Ok(OrFalse::FALSE) };
    let mut facts = Array::list([header.width, header.height, format as u32]);
    if header.units == [None, None] {
        facts.push(format!("width=\"{}\" height=\"{}\"", header.width, header.height));
    }
    for (key, count) in [("bits", header.bits), ("channels", header.channels)] {
        if count != 0 {
            facts.insert(key, count);
        }
    }
    facts.insert("mime", image_type_to_mime_type(format as i64));
    facts.insert("width_unit", header.units[0].unwrap_or("px"));
    facts.insert("height_unit", header.units[1].unwrap_or("px"));
    Ok(OrFalse::some(facts))
}

#[builtin]
fn getimagesize(filename: Path, #[optional] image_info: Option<&Reference>) -> Throws<OrFalse<Array>> {
    let Some(file) = sengi_files::open(&filename, b"rb", false, None)? else { return Ok(OrFalse::FALSE) };
    let mut bytes = file.stream.read_all(FIRST_READ)?;
    while Format::of(&bytes).is_some_and(|format| format.header(&bytes).is_none()) {
        let more = file.stream.read_all(bytes.len())?;
        if more.is_empty() {
            break;
        }
        bytes.append(&more);
    }
    describe(&bytes, &filename, image_info)
}

#[builtin]
fn getimagesizefromstring(string: &Str, #[optional] image_info: Option<&Reference>) -> Throws<OrFalse<Array>> {
    describe(string, string, image_info)
}
