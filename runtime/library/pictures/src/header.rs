//! Reads the size of an image from the start of its file.

use crate::Format;

#[derive(Default)]
pub struct Header<'a> {
    pub width: u32,
    pub height: u32,
    /// 0 where the format does not say, as for `channels`.
    pub bits: u32,
    pub channels: u32,
    /// Of the width and the height, where they are not pixels.
    pub units: [Option<&'a str>; 2],
    /// A JPEG file's application segments, by number.
    pub segments: Vec<(u8, &'a [u8])>,
}

fn sized(width: u32, height: u32, bits: u32, channels: u32) -> Option<Header<'static>> {
    Some(Header { width, height, bits, channels, ..Header::default() })
}

/// Reads numbers of up to four bytes, or `None` past the end.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    pub fn big(self, at: usize, size: usize) -> Option<u32> {
        Some(self.0.get(at..at + size)?.iter().fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    pub fn little(self, at: usize, size: usize) -> Option<u32> {
        Some(self.big(at, size)?.swap_bytes() >> (32 - 8 * size))
    }

    /// The position after the first occurrence of a tag.
    fn after(self, tag: &[u8]) -> Option<usize> {
        Some(self.0.windows(tag.len()).position(|window| window == tag)? + tag.len())
    }
}

impl Format {
    /// `None` if the header is broken or cut short.
    pub fn header(self, bytes: &[u8]) -> Option<Header<'_>> {
        let file = Reader(bytes);
        match self {
            Format::Gif => sized(file.little(6, 2)?, file.little(8, 2)?, (file.big(10, 1)? & 7) + 1, 3),
            Format::Jpeg => jpeg(file),
            Format::Png => sized(file.big(16, 4)?, file.big(20, 4)?, file.big(24, 1)?, 0),
            Format::Swf => flash(file),
            Format::Psd => sized(file.big(18, 4)?, file.big(14, 4)?, 0, 0),
            Format::Bmp => bitmap(file),
            Format::LittleTiff => tiff(|at, size| file.little(at, size)),
            Format::BigTiff => tiff(|at, size| file.big(at, size)),
            Format::Jpc => codestream(file),
            Format::Jp2 => codestream(Reader(&bytes[file.after(b"jp2c")?..])),
            Format::Iff => {
                let at = file.after(b"BMHD")? + 4;
                sized(file.big(at, 2)?, file.big(at + 2, 2)?, file.big(at + 8, 1)?, 0)
            }
            Format::Wbmp => wireless_bitmap(bytes),
            Format::Xbm => sized(defined(bytes, "width")?, defined(bytes, "height")?, 0, 0),
            Format::Ico => icon(file),
            Format::Webp => webp(file),
            Format::Avif | Format::Heif => item_properties(file),
            Format::Svg => svg(bytes),
            Format::Swc | Format::Jpx | Format::Jb2 => None,
        }
    }
}

fn jpeg(file: Reader<'_>) -> Option<Header<'_>> {
    let (mut header, mut segments) = (None, Vec::new());
    let mut at = 2;
    while let (Some(marker), Some(length)) = (file.big(at, 2), file.big(at + 2, 2)) {
        match marker {
            // Padding, or stray bytes between segments.
            ..=0xFF00 | 0xFFFF => {
                at += 1;
                continue;
            }
            0xFFD9 | 0xFFDA => break,
            0xFFC0..=0xFFCF if header.is_none() && ![0xFFC4, 0xFFC8, 0xFFCC].contains(&marker) => {
                header = sized(file.big(at + 7, 2)?, file.big(at + 5, 2)?, file.big(at + 4, 1)?, file.big(at + 9, 1)?);
            }
            0xFFE0..=0xFFEF => {
                segments.extend(file.0.get(at + 4..at + 2 + length as usize).map(|data| (marker as u8 & 15, data)));
            }
            _ => {}
        }
        at += 2 + length as usize;
    }
    Some(Header { segments, ..header? })
}

/// The frame is four numbers of as many bits as the first five say, in twentieths of a pixel.
fn flash(file: Reader) -> Option<Header<'static>> {
    let bits = |start: usize, count: usize| {
        (start..start + count)
            .try_fold(0, |number, bit| Some(number << 1 | file.big(8 + bit / 8, 1)? >> (7 - bit % 8) & 1))
    };
    let size = bits(0, 5)? as usize;
    let extent =
        |first: usize| Some(bits(5 + (first + 1) * size, size)?.wrapping_sub(bits(5 + first * size, size)?) / 20);
    sized(extent(0)?, extent(2)?, 0, 0)
}

fn bitmap(file: Reader) -> Option<Header<'static>> {
    match file.little(14, 4)? {
        12 => sized(file.little(18, 2)?, file.little(20, 2)?, file.little(24, 2)?, 0),
        13..=64 | 108 | 124 => {
            sized(file.little(18, 4)?, (file.little(22, 4)? as i32).unsigned_abs(), file.little(28, 2)?, 0)
        }
        _ => None,
    }
}

fn tiff(read: impl Fn(usize, usize) -> Option<u32>) -> Option<Header<'static>> {
    const WIDTH: u32 = 256;
    const HEIGHT: u32 = 257;
    let directory = read(4, 4)? as usize;
    let field = |tag: u32| {
        let mut entries = (0..read(directory, 2)? as usize).map(|index| directory + 2 + 12 * index);
        let entry = entries.find(|&entry| read(entry, 2) == Some(tag))?;
        let size = match read(entry + 2, 2)? {
            1 | 6 => 1,
            3 | 8 => 2,
            _ => 4,
        };
        read(entry + 8, size)
    };
    sized(field(WIDTH)?, field(HEIGHT)?, 0, 0)
}

fn codestream(file: Reader) -> Option<Header<'static>> {
    let channels = file.big(40, 2)?;
    let depths = (0..channels as usize).filter_map(|channel| file.big(42 + 3 * channel, 1));
    sized(file.big(8, 4)?, file.big(12, 4)?, depths.max()? + 1, channels)
}

/// The format has no signature, so only a small size is believed.
fn wireless_bitmap(bytes: &[u8]) -> Option<Header<'static>> {
    const LARGEST: u32 = 2048;
    let mut numbers = bytes.strip_prefix(b"\0")?.split_inclusive(|byte| byte & 0x80 == 0).skip(1).map(|digits| {
        let append = |number: u32, digit: &u8| Some(number << 7 | u32::from(digit & 0x7F)).filter(|&it| it <= LARGEST);
        digits.iter().try_fold(0, append).filter(|&number| number > 0)
    });
    sized(numbers.next()??, numbers.next()??, 0, 0)
}

/// The number in a line such as `#define icon_width 16`.
fn defined(bytes: &[u8], ending: &str) -> Option<u32> {
    bytes.split(|&byte| byte == b'\n').find_map(|line| {
        let mut words = str::from_utf8(line.strip_prefix(b"#define")?).ok()?.split_whitespace();
        if words.next()?.rsplit('_').next()? == ending { words.next()?.parse().ok() } else { None }
    })
}

/// Of the icons in a file, the last with the most colours counts.
fn icon(file: Reader) -> Option<Header<'static>> {
    let entries = (0..file.little(4, 2)? as usize).map(|index| 6 + 16 * index);
    let entry = entries.max_by_key(|entry| file.little(entry + 6, 2))?;
    let side = |at| file.big(at, 1).map(|side| if side == 0 { 256 } else { side });
    sized(side(entry)?, side(entry + 1)?, file.little(entry + 6, 2)?, 0)
}

fn webp(file: Reader) -> Option<Header<'static>> {
    const SIDE: u32 = (1 << 14) - 1;
    match file.0.get(12..16)? {
        b"VP8 " => sized(file.little(26, 2)? & SIDE, file.little(28, 2)? & SIDE, 8, 0),
        b"VP8L" => sized((file.little(21, 4)? & SIDE) + 1, (file.little(21, 4)? >> 14 & SIDE) + 1, 8, 0),
        b"VP8X" => sized(file.little(24, 3)? + 1, file.little(27, 3)? + 1, 8, 0),
        _ => None,
    }
}

/// Tiles and thumbnails have extents too, so the largest is taken for the image's.
fn item_properties(file: Reader) -> Option<Header<'static>> {
    let start = file.after(b"ipco")?;
    let boxes = Reader(file.0.get(start..start.checked_sub(8)? + file.big(start - 8, 4)? as usize)?);
    let (mut extent, mut bits, mut channels, mut alpha) = ((0, 0), 0, 0, 0);
    let mut at = 0;
    while let Some(length @ 8..) = boxes.big(at, 4) {
        match boxes.0.get(at + 4..at + 8)? {
            b"ispe" => extent = extent.max((boxes.big(at + 12, 4)?, boxes.big(at + 16, 4)?)),
            b"pixi" if channels == 0 => (channels, bits) = (boxes.big(at + 12, 1)?, boxes.big(at + 13, 1)?),
            b"auxC" => alpha = 1,
            _ => {}
        }
        at += length as usize;
    }
    sized(extent.0, extent.1, bits, channels + alpha)
}

fn svg(bytes: &[u8]) -> Option<Header<'_>> {
    let mut rest = bytes.utf8_chunks().next()?.valid().trim_start_matches('\u{FEFF}').trim_start();
    while rest.starts_with("<?") || rest.starts_with("<!") {
        let has_subset = rest.split_once('>')?.0.contains('[');
        let end = if rest.starts_with("<!--") {
            "-->"
        } else if has_subset {
            "]>"
        } else {
            ">"
        };
        rest = rest.split_once(end)?.1.trim_start();
    }
    let (name, attributes) = rest.strip_prefix('<')?.split_once('>')?.0.split_once(char::is_whitespace)?;
    if !name.rsplit(':').next()?.eq_ignore_ascii_case("svg") {
        return None;
    }
    let pieces: Vec<&str> = attributes.split(['"', '\'']).collect();
    let length = |wanted: &str| {
        let value = pieces.windows(2).find(|pair| pair[0].trim_end_matches(['=', ' ']).trim() == wanted)?[1];
        let digits = value.trim_end_matches(|it: char| it.is_ascii_alphabetic());
        Some((digits.parse().ok()?, Some(&value[digits.len()..]).filter(|unit| !["", "px"].contains(unit))))
    };
    let (width, height) = (length("width")?, length("height")?);
    Some(Header { width: width.0, height: height.0, units: [width.1, height.1], ..Header::default() })
}
