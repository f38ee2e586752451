//! The formats that start with a signature.

use memchr::memmem;
use sengi_pictures::{Format, Reader};

use crate::kind::{Kind, kind};

/// In a signature, `?` stands for any byte. The first that fits counts.
#[rustfmt::skip]
const SIGNATURES: &[(&[u8], Kind)] = &[
    (b"\xFF\xD8\xFF", kind("image/jpeg", "jpeg/jpg/jpe/jfif", "JPEG image data")),
    (b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR", kind("image/png", "png", "PNG image data")),
    (b"GIF87a", kind("image/gif", "gif", "GIF image data, version 87a")),
    (b"GIF89a", kind("image/gif", "gif", "GIF image data, version 89a")),
    (b"RIFF????WEBP", kind("image/webp", "webp", "RIFF (little-endian) data, Web/P image")),
    (b"RIFF????WAVE", kind("audio/x-wav", "wav/wave", "RIFF (little-endian) data, WAVE audio")),
    (b"RIFF????AVI ", kind("video/x-msvideo", "avi/divx", "RIFF (little-endian) data, AVI")),
    (b"BM?????????????\0\0\0", kind("image/bmp", "bmp", "PC bitmap")),
    (b"II*\0", kind("image/tiff", "tif/tiff", "TIFF image data, little-endian")),
    (b"MM\0*", kind("image/tiff", "tif/tiff", "TIFF image data, big-endian")),
    (b"8BPS\0\x01", kind("image/vnd.adobe.photoshop", "psd", "Adobe Photoshop Image")),
    (b"\0\0\x01\0?\0???\0", kind("image/vnd.microsoft.icon", "ico", "MS Windows icon resource")),
    (b"\0\0\0\x0CjP  \r\n\x87\n", kind("image/jp2", "jp2", "JPEG 2000 Part 1 (JP2)")),
    (b"\0\0\0\x0CJXL \r\n\x87\n", kind("image/jxl", "jxl", "JPEG XL container")),
    (b"AT&TFORM", kind("image/vnd.djvu", "djvu/djv", "DjVu")),
    (b"????ftypavi", kind("image/avif", "", "ISO Media, AVIF Image")),
    (b"????ftyphei", kind("image/heic", "", "ISO Media, HEIF Image HEVC Main or Main Still Picture Profile")),
    (b"????ftypmif1", kind("image/heif", "", "ISO Media, HEIF Image")),
    (b"????ftypM4A ", kind("audio/x-m4a", "", "ISO Media, Apple iTunes ALAC/AAC-LC (.M4A) Audio")),
    (b"????ftypM4V ", kind("video/x-m4v", "", "ISO Media, Apple iTunes Video (.M4V) Video")),
    (b"????ftypqt  ", kind("video/quicktime", "", "ISO Media, Apple QuickTime movie")),
    (b"????ftyp3gp", kind("video/3gpp", "", "ISO Media, MPEG v4 system, 3GPP")),
    (b"????ftypisom", kind("video/mp4", "mp4", "ISO Media, MP4 Base Media v1 [ISO 14496-12:2003]")),
    (b"\0???ftyp", kind("video/mp4", "", "ISO Media")),
    (b"\0\0\x01\xBA", kind("video/mpeg", "", "MPEG sequence")),
    (b"\0\0\x01\xB3", kind("video/mpeg", "", "MPEG sequence")),
    (b"FLV\x01", kind("video/x-flv", "", "Macromedia Flash Video")),
    (b"\x30\x26\xB2\x75\x8E\x66\xCF\x11", kind("video/x-ms-asf", "", "Microsoft ASF")),
    (b"OggS????????????????????????\x80theora", kind("video/ogg", "", "Ogg data, Theora video")),
    (b"OggS\0", kind("audio/ogg", "", "Ogg data")),
    (b"fLaC", kind("audio/flac", "", "FLAC audio bitstream data")),
    (b"MThd", kind("audio/midi", "", "Standard MIDI data")),
    (b"FORM????AIF", kind("audio/x-aiff", "", "IFF data, AIFF audio")),
    (b"ID3?\0", kind("audio/mpeg", "", "Audio file with ID3 version 2")),
    (b"\xFF\xFB", kind("audio/mpeg", "", "MPEG ADTS, layer III, v1")),
    (b"\xFF\xFA", kind("audio/mpeg", "", "MPEG ADTS, layer III, v1")),
    (b"\xFF\xF3", kind("audio/mpeg", "", "MPEG ADTS, layer III, v2")),
    (b"\xFF\xF1", kind("audio/x-hx-aac-adts", "", "MPEG ADTS, AAC, v4")),
    (b"%PDF-", kind("application/pdf", "pdf", "PDF document")),
    (b"%!PS", kind("application/postscript", "", "PostScript document text")),
    (b"{\\rtf", kind("text/rtf", "rtf", "Rich Text Format data")),
    (b"\x1F\x8B", kind("application/gzip", "", "gzip compressed data")),
    (b"BZh?1AY", kind("application/x-bzip2", "bz2", "bzip2 compressed data")),
    (b"\xFD7zXZ\0", kind("application/x-xz", "xz", "XZ compressed data")),
    (b"\x28\xB5\x2F\xFD", kind("application/zstd", "zst", "Zstandard compressed data (v0.8+)")),
    (b"7z\xBC\xAF\x27\x1C", kind("application/x-7z-compressed", "7z/cb7", "7-zip archive data")),
    (b"Rar!\x1A\x07", kind("application/vnd.rar", "rar/cbr", "RAR archive data")),
    (b"PK\x03\x04", kind("application/zip", "", "Zip archive data")),
    (b"PK\x05\x06", kind("application/zip", "zip/cbz", "Zip archive data (empty)")),
    (b"wOFF", kind("font/woff", "", "Web Open Font Format")),
    (b"wOF2", kind("font/woff2", "woff2", "Web Open Font Format (Version 2)")),
    (b"OTTO\0", kind("application/vnd.ms-opentype", "", "OpenType font data")),
    (b"\0\x01\0\0\0", kind("font/sfnt", "ttf/tte", "TrueType Font data")),
    (b"\0asm", kind("application/wasm", "wasm", "WebAssembly (wasm) binary module")),
    (b"SQLite format 3\0", kind("application/vnd.sqlite3", "sqlite/sqlite3/db", "SQLite 3.x database")),
    (b"\xDE\x12\x04\x95", kind("application/x-gettext-translation", "gmo/mo", "GNU message catalog (little endian)")),
    (b"\x7FELF????????????\x01\0", kind("application/x-object", "", "ELF relocatable")),
    (b"\x7FELF????????????\x03\0", kind("application/x-sharedlib", "", "ELF shared object")),
    (b"\x7FELF", kind("application/x-executable", "", "ELF executable")),
    (b"\xCA\xFE\xBA\xBE", kind("application/x-java-applet", "class", "compiled Java class data")),
    (b"FWS????\0", kind("application/x-shockwave-flash", "", "Macromedia Flash data")),
    (b"CWS????\0", kind("application/x-shockwave-flash", "", "Macromedia Flash data (compressed)")),
];

/// Archives whose first entry is named `mimetype` and holds their type.
const DECLARED: [Kind; 5] = [
    kind("application/epub+zip", "", "EPUB document"),
    kind("application/vnd.oasis.opendocument.text", "odt", "OpenDocument Text"),
    kind("application/vnd.oasis.opendocument.spreadsheet", "ods", "OpenDocument Spreadsheet"),
    kind("application/vnd.oasis.opendocument.presentation", "odp", "OpenDocument Presentation"),
    kind("application/vnd.oasis.opendocument.graphics", "odg", "OpenDocument Drawing"),
];

/// Archives that are known by how the name of an entry starts.
#[rustfmt::skip]
const BY_ENTRY: [(&str, Kind); 4] = [
    ("word/", kind("application/vnd.openxmlformats-officedocument.wordprocessingml.document", "docx", "Microsoft Word 2007+")),
    ("xl/", kind("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx", "Microsoft Excel 2007+")),
    ("ppt/", kind("application/vnd.openxmlformats-officedocument.presentationml.presentation", "pptx", "Microsoft PowerPoint 2007+")),
    ("META-INF/MANIFEST.MF", kind("application/java-archive", "jar", "Java archive data (JAR)")),
];

/// Compound documents, by the name of a stream in them.
const BY_STREAM: [(&str, &str); 3] = [
    ("WordDocument", "application/msword"),
    ("Workbook", "application/vnd.ms-excel"),
    ("PowerPoint Document", "application/vnd.ms-powerpoint"),
];

fn archived_document(bytes: &[u8]) -> Option<Kind> {
    const NAME: usize = 30;
    if let Some(declared) = bytes.get(NAME..)?.strip_prefix(b"mimetype") {
        return DECLARED.into_iter().find(|kind| declared.starts_with(kind.mime_type.as_bytes()));
    }
    let is_office = memmem::find(bytes, b"[Content_Types].xml").is_some();
    let candidates = if is_office { &BY_ENTRY[..3] } else { &BY_ENTRY[3..] };
    let mut names = memmem::find_iter(bytes, b"PK\x03\x04").filter_map(|entry| bytes.get(entry + NAME..));
    names.find_map(|name| Some(candidates.iter().find(|it| name.starts_with(it.0.as_bytes()))?.1))
}

fn compound_document(bytes: &[u8]) -> Kind {
    let has_stream = |name: &str| {
        let wide: Vec<u8> = name.bytes().flat_map(|byte| [byte, 0]).collect();
        memmem::find(bytes, &wide).is_some()
    };
    let mime_type = BY_STREAM.iter().find(|it| has_stream(it.0)).map_or("application/x-ole-storage", |it| it.1);
    kind(mime_type, "", "Composite Document File V2 Document")
}

fn container(bytes: &[u8]) -> Option<Kind> {
    let start = &bytes[..bytes.len().min(64)];
    match bytes {
        [b'P', b'K', 3, 4, ..] => archived_document(bytes),
        [0xD0, 0xCF, 0x11, 0xE0, 0xA1, 0xB1, 0x1A, 0xE1, ..] => Some(compound_document(bytes)),
        [0x1A, 0x45, 0xDF, 0xA3, ..] if memmem::find(start, b"webm").is_some() => Some(kind("video/webm", "", "WebM")),
        [0x1A, 0x45, 0xDF, 0xA3, ..] => Some(kind("video/x-matroska", "", "Matroska data")),
        [b'M', b'Z', ..] if start.contains(&0) => {
            let header = Reader(bytes).little(60, 4).and_then(|at| bytes.get(at as usize..)).unwrap_or_default();
            Some(if header.starts_with(b"PE\0\0") {
                kind("application/vnd.microsoft.portable-executable", "exe/com", "PE32 executable")
            } else {
                kind("application/x-dosexec", "exe/com/vlm/drv", "MS-DOS executable")
            })
        }
        _ => match bytes.get(257..263)? {
            b"ustar\0" => Some(kind("application/x-tar", "tar/ustar", "POSIX tar archive")),
            b"ustar " if bytes[..257].contains(&0) => {
                Some(kind("application/x-tar", "tar/gtar", "POSIX tar archive (GNU)"))
            }
            _ => None,
        },
    }
}

pub fn recognize(bytes: &[u8]) -> Option<Kind> {
    let fits = |signature: &[u8]| {
        signature.len() <= bytes.len()
            && signature.iter().zip(bytes).all(|(wanted, byte)| *wanted == b'?' || wanted == byte)
    };
    container(bytes).or_else(|| Some(SIGNATURES.iter().find(|it| fits(it.0))?.1))
}

/// What follows the name of the format in a description.
pub fn details(kind: Kind, bytes: &[u8]) -> Option<String> {
    match kind.mime_type {
        "image/gif" => Format::Gif.header(bytes).map(|header| format!(", {} x {}", header.width, header.height)),
        "image/png" => {
            let header = Format::Png.header(bytes)?;
            let colors = match bytes.get(25)? {
                0 => " grayscale",
                2 => "/color RGB",
                3 => " colormap",
                4 => " gray+alpha",
                _ => "/color RGBA",
            };
            let order = if *bytes.get(28)? == 0 { "non-interlaced" } else { "interlaced" };
            Some(format!(", {} x {}, {}-bit{colors}, {order}", header.width, header.height, header.bits))
        }
        "application/pdf" => Some(format!(", version {}", bytes.get(5..8)?.escape_ascii())),
        _ => None,
    }
}
