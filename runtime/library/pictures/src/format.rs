//! The image formats that PHP knows, and how each begins.

use sengi_core::{OrFalse, builtin, constants};

use crate::header;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Gif = 1,
    Jpeg,
    Png,
    Swf,
    Psd,
    Bmp,
    LittleTiff,
    BigTiff,
    Jpc,
    Jp2,
    Jpx,
    Jb2,
    Swc,
    Iff,
    Wbmp,
    Xbm,
    Ico,
    Webp,
    Avif,
    Heif,
    Svg,
}

constants! {
    const IMAGETYPE_GIF: i64 = Format::Gif as i64;
    const IMAGETYPE_JPEG: i64 = Format::Jpeg as i64;
    const IMAGETYPE_PNG: i64 = Format::Png as i64;
    const IMAGETYPE_SWF: i64 = Format::Swf as i64;
    const IMAGETYPE_PSD: i64 = Format::Psd as i64;
    const IMAGETYPE_BMP: i64 = Format::Bmp as i64;
    const IMAGETYPE_TIFF_II: i64 = Format::LittleTiff as i64;
    const IMAGETYPE_TIFF_MM: i64 = Format::BigTiff as i64;
    const IMAGETYPE_JPC: i64 = Format::Jpc as i64;
    const IMAGETYPE_JP2: i64 = Format::Jp2 as i64;
    const IMAGETYPE_JPX: i64 = Format::Jpx as i64;
    const IMAGETYPE_JB2: i64 = Format::Jb2 as i64;
    const IMAGETYPE_SWC: i64 = Format::Swc as i64;
    const IMAGETYPE_IFF: i64 = Format::Iff as i64;
    const IMAGETYPE_WBMP: i64 = Format::Wbmp as i64;
    const IMAGETYPE_JPEG2000: i64 = Format::Jpc as i64;
    const IMAGETYPE_XBM: i64 = Format::Xbm as i64;
    const IMAGETYPE_ICO: i64 = Format::Ico as i64;
    const IMAGETYPE_WEBP: i64 = Format::Webp as i64;
    const IMAGETYPE_AVIF: i64 = Format::Avif as i64;
    const IMAGETYPE_HEIF: i64 = Format::Heif as i64;
    const IMAGETYPE_UNKNOWN: i64 = 0;
    const IMAGETYPE_COUNT: i64 = Format::Svg as i64 + 1;
    const IMAGETYPE_SVG: i64 = Format::Svg as i64;
}

const BYTES: &str = "application/octet-stream";

/// The MIME type and the extension of each format, in the order of their numbers.
const NAMES: [(&str, &str); 21] = [
    ("image/gif", ".gif"),
    ("image/jpeg", ".jpeg"),
    ("image/png", ".png"),
    ("application/x-shockwave-flash", ".swf"),
    ("image/psd", ".psd"),
    ("image/bmp", ".bmp"),
    ("image/tiff", ".tiff"),
    ("image/tiff", ".tiff"),
    (BYTES, ".jpc"),
    ("image/jp2", ".jp2"),
    (BYTES, ".jpx"),
    (BYTES, ".jb2"),
    ("application/x-shockwave-flash", ".swf"),
    ("image/iff", ".iff"),
    ("image/vnd.wap.wbmp", ".bmp"),
    ("image/xbm", ".xbm"),
    ("image/vnd.microsoft.icon", ".ico"),
    ("image/webp", ".webp"),
    ("image/avif", ".avif"),
    ("image/heif", ".heif"),
    ("image/svg+xml", ".svg"),
];

const SIGNATURES: [(&[u8], Format); 13] = [
    (b"GIF", Format::Gif),
    (b"\xFF\xD8\xFF", Format::Jpeg),
    (b"\x89PNG\r\n\x1A\n", Format::Png),
    (b"FWS", Format::Swf),
    (b"CWS", Format::Swc),
    (b"8BP", Format::Psd),
    (b"BM", Format::Bmp),
    (b"\xFF\x4F\xFF", Format::Jpc),
    (b"II*\0", Format::LittleTiff),
    (b"MM\0*", Format::BigTiff),
    (b"FORM", Format::Iff),
    (b"\0\0\x01\0", Format::Ico),
    (b"\0\0\0\x0CjP  \r\n\x87\n", Format::Jp2),
];

impl Format {
    pub fn of(bytes: &[u8]) -> Option<Format> {
        if let Some(&(_, format)) = SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
            return Some(format);
        }
        if bytes.starts_with(b"RIFF") {
            return (bytes.get(8..12)? == b"WEBP").then_some(Format::Webp);
        }
        if bytes.get(4..8) == Some(b"ftyp") {
            let end = (header::Reader(bytes).big(0, 4)? as usize).min(bytes.len());
            let has_brand = |brands: &[&[u8]]| bytes[..end].chunks(4).any(|brand| brands.contains(&brand));
            if has_brand(&[b"avif", b"avis"]) {
                return Some(Format::Avif);
            }
            return has_brand(&[b"heic", b"heix", b"mif1"]).then_some(Format::Heif);
        }
        [Format::Wbmp, Format::Xbm, Format::Svg].into_iter().find(|format| format.header(bytes).is_some())
    }
}

fn names(image_type: i64) -> Option<&'static (&'static str, &'static str)> {
    NAMES.get(usize::try_from(image_type).ok()?.checked_sub(1)?)
}

#[builtin(pure)]
pub fn image_type_to_mime_type(image_type: i64) -> &'static str {
    names(image_type).map_or(BYTES, |names| names.0)
}

#[builtin(pure)]
fn image_type_to_extension(image_type: i64, #[default(true)] include_dot: bool) -> OrFalse<&'static str> {
    names(image_type).map(|names| &names.1[usize::from(!include_dot)..]).into()
}
