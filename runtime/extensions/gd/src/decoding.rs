//! Reads image files. Each size is checked before room is made for the pixels.

use std::error::Error;
use std::io::Cursor;

use sengi_core::{Array, Path, Throws, Value, builtin, constants};
use sengi_pictures::Format;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::color::{CLEAR, Color};
use crate::image::{Image, MAX_PIXELS, check_size, hand_out};

constants! {
    const IMG_GIF: i64 = 1;
    const IMG_JPG: i64 = 2;
    const IMG_JPEG: i64 = 2;
    const IMG_PNG: i64 = 4;
    const IMG_WBMP: i64 = 8;
    const IMG_XPM: i64 = 16;
    const IMG_WEBP: i64 = 32;
    const IMG_BMP: i64 = 64;
    const IMG_TGA: i64 = 128;
    const IMG_AVIF: i64 = 256;
    const GD_BUNDLED: i64 = 0;
    const GD_VERSION: &str = "2.3.3";
    const GD_MAJOR_VERSION: i64 = 2;
    const GD_MINOR_VERSION: i64 = 3;
    const GD_RELEASE_VERSION: i64 = 3;
    const GD_EXTRA_VERSION: &str = "";
}

type Decoded = Result<Image, Box<dyn Error>>;

const BROKEN: &str = "The image data is broken";

fn from_samples(width: usize, height: usize, samples: &[u8]) -> Decoded {
    let channels = samples.len() / (width * height);
    if channels == 0 || samples.len() != channels * width * height {
        return Err(BROKEN.into());
    }
    let pixels = samples.chunks(channels).map(|pixel| Color::from_samples(pixel).pack()).collect();
    Ok(Image::new(width, height, pixels, None))
}

fn png(bytes: &[u8]) -> Decoded {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    let header = decoder.read_header_info()?;
    let (width, height) = (header.width as usize, header.height as usize);
    let (is_indexed, bits) = (header.color_type == png::ColorType::Indexed, header.bit_depth as usize);
    check_size(width, height)?;
    if !is_indexed {
        decoder.set_transformations(png::Transformations::normalize_to_color8());
    }
    let mut reader = decoder.read_info()?;
    let mut samples = vec![0; reader.output_buffer_size().ok_or(BROKEN)?];
    let frame = reader.next_frame(&mut samples)?;
    if (frame.width as usize, frame.height as usize) != (width, height) {
        return Err(BROKEN.into());
    }
    let info = reader.info();
    if !is_indexed {
        return Ok(Image { is_interlaced: info.interlaced, ..from_samples(width, height, &samples)? });
    }
    let mut palette: Vec<Color> = info.palette.as_ref().ok_or(BROKEN)?.chunks(3).map(Color::from_samples).collect();
    for (color, opacity) in palette.iter_mut().zip(info.trns.as_deref().unwrap_or_default()) {
        color.alpha = CLEAR - (opacity >> 1);
    }
    let transparent = palette.iter().position(|color| color.alpha == CLEAR).map(|index| index as u32);
    let index = |row: &[u8], x: usize| u32::from(row[x * bits / 8]) >> (8 - bits - x * bits % 8) & ((1 << bits) - 1);
    let pixels = samples.chunks(frame.line_size).flat_map(|row| (0..width).map(move |x| index(row, x))).collect();
    Ok(Image { transparent, is_interlaced: info.interlaced, ..Image::new(width, height, pixels, Some(palette)) })
}

fn jpeg(bytes: &[u8]) -> Decoded {
    let longest = u16::MAX.into();
    let options = DecoderOptions::default().set_max_width(longest).set_max_height(longest);
    let options = options.jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().ok_or(BROKEN)?;
    check_size(width, height)?;
    from_samples(width, height, &decoder.decode()?)
}

/// Only the first frame counts.
fn gif(bytes: &[u8]) -> Decoded {
    let mut options = gif::DecodeOptions::new();
    options.set_memory_limit(gif::MemoryLimit::Bytes((MAX_PIXELS as u64).try_into()?));
    let mut decoder = options.read_info(bytes)?;
    let shared = decoder.global_palette().map(<[u8]>::to_vec);
    let frame = decoder.read_next_frame()?.ok_or(BROKEN)?;
    let (width, height) = (usize::from(frame.width), usize::from(frame.height));
    check_size(width, height)?;
    let palette =
        frame.palette.as_ref().or(shared.as_ref()).ok_or(BROKEN)?.chunks(3).map(Color::from_samples).collect();
    let pixels = frame.buffer.get(..width * height).ok_or(BROKEN)?.iter().map(|&index| index.into()).collect();
    Ok(Image { transparent: frame.transparent.map(u32::from), ..Image::new(width, height, pixels, Some(palette)) })
}

fn webp(bytes: &[u8]) -> Decoded {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes))?;
    let (width, height) = decoder.dimensions();
    check_size(width as usize, height as usize)?;
    let mut samples = vec![0; decoder.output_buffer_size().ok_or(BROKEN)?];
    decoder.read_image(&mut samples)?;
    Ok(Image { saves_alpha: true, ..from_samples(width as usize, height as usize, &samples)? })
}

fn load(filename: Path, format: &str, decode: fn(&[u8]) -> Decoded) -> Throws<Value> {
    let Some(bytes) = sengi_files::read_file(&filename, false)? else { return Ok(Value::FALSE) };
    hand_out(decode(&bytes).map_err(|reason| format!("\"{}\" is not a valid {format} file: {reason}", filename.0)))
}

#[builtin(returns = "GdImage|false")]
fn imagecreatefrompng(filename: Path) -> Throws<Value> {
    load(filename, "PNG", png)
}

#[builtin(returns = "GdImage|false")]
fn imagecreatefromjpeg(filename: Path) -> Throws<Value> {
    load(filename, "JPEG", jpeg)
}

#[builtin(returns = "GdImage|false")]
fn imagecreatefromgif(filename: Path) -> Throws<Value> {
    load(filename, "GIF", gif)
}

#[builtin(returns = "GdImage|false")]
fn imagecreatefromwebp(filename: Path) -> Throws<Value> {
    load(filename, "WEBP", webp)
}

#[builtin(returns = "GdImage|false")]
fn imagecreatefromstring(data: &[u8]) -> Throws<Value> {
    let image = match Format::of(data) {
        Some(Format::Png) => png(data),
        Some(Format::Jpeg) => jpeg(data),
        Some(Format::Gif) => gif(data),
        Some(Format::Webp) => webp(data),
        _ => Err("Data is not in a recognized format".into()),
    };
    hand_out(image.map_err(|reason| reason.to_string()))
}

#[builtin]
fn imagetypes() -> i64 {
    IMG_GIF | IMG_JPEG | IMG_PNG | IMG_WEBP
}

#[builtin]
fn gd_info() -> Array {
    let mut info = Array::new();
    info.insert("GD Version", GD_VERSION);
    let formats = [
        ("FreeType", 0),
        ("GIF Read", IMG_GIF),
        ("GIF Create", IMG_GIF),
        ("JPEG", IMG_JPEG),
        ("PNG", IMG_PNG),
        ("WBMP", IMG_WBMP),
        ("XPM", IMG_XPM),
        ("XBM", 0),
        ("WebP", IMG_WEBP),
        ("BMP", IMG_BMP),
        ("AVIF", IMG_AVIF),
        ("TGA Read", IMG_TGA),
        ("JIS-mapped Japanese Font", 0),
    ];
    for (name, flag) in formats {
        info.insert(format!("{name} Support").as_str(), imagetypes() & flag != 0);
    }
    info
}
