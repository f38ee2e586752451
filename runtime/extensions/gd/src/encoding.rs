//! Writes image files.

use std::error::Error;

use sengi_core::error::{argument_error, argument_type_error};
use sengi_core::{Object, Throws, Value, View, builtin, constants, output};
use sengi_files::{Stream, refuse};

use crate::color::Color;
use crate::image::{Image, PALETTE_SIZE, open};

constants! {
    const IMG_WEBP_LOSSLESS: i64 = 101;
    const PNG_NO_FILTER: i64 = 0;
    const PNG_FILTER_NONE: i64 = 8;
    const PNG_FILTER_SUB: i64 = 16;
    const PNG_FILTER_UP: i64 = 32;
    const PNG_FILTER_AVG: i64 = 64;
    const PNG_FILTER_PAETH: i64 = 128;
    const PNG_ALL_FILTERS: i64 = 248;
}

type Encoded = Result<Vec<u8>, Box<dyn Error>>;

impl Image {
    fn rgb_samples(&self) -> Vec<u8> {
        self.colors().flat_map(|color| color.rgb).collect()
    }

    fn rgba_samples(&self) -> Vec<u8> {
        self.colors().flat_map(Color::rgba).collect()
    }

    fn indexes(&self) -> Vec<u8> {
        self.pixels.iter().map(|&index| index as u8).collect()
    }

    /// The palette, long enough for every pixel.
    fn written_palette(&self) -> Vec<Color> {
        let used = self.pixels.iter().max().map_or(0, |&index| index as usize + 1);
        let size = used.max(self.palette.as_ref().map_or(0, Vec::len)).min(PALETTE_SIZE);
        (0..size as u32).map(|index| self.color_of(index)).collect()
    }
}

fn png(image: &Image, quality: i64, filters: i64) -> Encoded {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width as u32, image.height as u32);
    encoder.set_compression(match quality {
        0 => png::Compression::NoCompression,
        1..=3 => png::Compression::Fast,
        7.. => png::Compression::High,
        _ => png::Compression::Balanced,
    });
    match filters {
        PNG_NO_FILTER | PNG_FILTER_NONE => encoder.set_filter(png::Filter::NoFilter),
        PNG_FILTER_SUB => encoder.set_filter(png::Filter::Sub),
        PNG_FILTER_UP => encoder.set_filter(png::Filter::Up),
        PNG_FILTER_AVG => encoder.set_filter(png::Filter::Avg),
        PNG_FILTER_PAETH => encoder.set_filter(png::Filter::Paeth),
        _ => {}
    }
    let (kind, samples) = if image.palette.is_some() {
        let palette = image.written_palette();
        encoder.set_palette(palette.iter().flat_map(|color| color.rgb).collect::<Vec<_>>());
        if palette.iter().any(|color| color.alpha != 0) {
            encoder.set_trns(palette.iter().map(|color| color.rgba()[3]).collect::<Vec<_>>());
        }
        (png::ColorType::Indexed, image.indexes())
    } else if image.saves_alpha {
        (png::ColorType::Rgba, image.rgba_samples())
    } else {
        if let Some(pixel) = image.transparent {
            encoder.set_trns(Color::unpack(pixel).rgb.map(|channel| [0, channel]).concat());
        }
        (png::ColorType::Rgb, image.rgb_samples())
    };
    encoder.set_color(kind);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&samples)?;
    writer.finish()?;
    Ok(bytes)
}

fn jpeg(image: &Image, quality: i64) -> Encoded {
    const USUAL_QUALITY: u8 = 75;
    let mut bytes = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, u8::try_from(quality).unwrap_or(USUAL_QUALITY));
    encoder.set_progressive(image.is_interlaced);
    let (width, height) = (image.width.try_into()?, image.height.try_into()?);
    encoder.encode(&image.rgb_samples(), width, height, jpeg_encoder::ColorType::Rgb)?;
    Ok(bytes)
}

fn gif(image: &Image) -> Encoded {
    if image.palette.is_none() {
        return gif(&image.quantized(PALETTE_SIZE));
    }
    let (width, height) = (image.width.try_into()?, image.height.try_into()?);
    let palette: Vec<u8> = image.written_palette().iter().flat_map(|color| color.rgb).collect();
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &palette)?;
    let transparent = image.transparent.map(|index| index as u8);
    encoder.write_frame(&gif::Frame::from_indexed_pixels(width, height, image.indexes(), transparent))?;
    Ok(encoder.into_inner()?)
}

fn webp(image: &Image) -> Encoded {
    if image.palette.is_some() {
        return Err("Palette image not supported by webp".into());
    }
    let mut bytes = Vec::new();
    let (width, height) = (image.width as u32, image.height as u32);
    image_webp::WebPEncoder::new(&mut bytes).encode(
        &image.rgba_samples(),
        width,
        height,
        image_webp::ColorType::Rgba8,
    )?;
    Ok(bytes)
}

/// The file is opened only once the image is encoded, so a failure leaves it as it was.
fn save(image: &Object, file: &Value, encode: impl FnOnce(&Image) -> Encoded) -> Throws<bool> {
    let encoded = encode(&*open(image)?);
    let bytes = match encoded {
        Ok(bytes) => bytes,
        Err(reason) => return refuse(reason),
    };
    let write = |stream: &Stream| Ok(stream.write(&bytes)? == Some(bytes.len()));
    match file.view() {
        View::Null => {
            output::write(&bytes);
            sengi_core::error::check_pending().map(|()| true)
        }
        View::Resource(resource) => write(&*Stream::supplied(resource)?),
        View::String(path) if path.contains(&0) => Err(argument_type_error(2, "must not contain null bytes")),
        View::String(path) => {
            sengi_files::open(path, b"wb", false, None)?.map_or(Ok(false), |file| write(&file.stream))
        }
        _ => Err(argument_type_error(
            2,
            format_args!("must be a file name or a stream resource, {} given", file.value_name()),
        )),
    }
}

fn check_quality(quality: i64, best: i64) -> Throws<()> {
    if (-1..=best).contains(&quality) {
        Ok(())
    } else {
        Err(argument_error(3, format_args!("must be between -1 and {best}")))
    }
}

#[builtin]
fn imagepng(
    #[php("GdImage")] image: &Object,
    #[shown("")]
    #[default(null)]
    file: &Value,
    #[default(-1)] quality: i64,
    #[default(-1)] filters: i64,
) -> Throws<bool> {
    check_quality(quality, 9)?;
    save(image, file, |image| png(image, quality, filters))
}

#[builtin]
fn imagejpeg(
    #[php("GdImage")] image: &Object,
    #[shown("")]
    #[default(null)]
    file: &Value,
    #[default(-1)] quality: i64,
) -> Throws<bool> {
    check_quality(quality, 100)?;
    save(image, file, |image| jpeg(image, quality))
}

#[builtin]
fn imagegif(
    #[php("GdImage")] image: &Object,
    #[shown("")]
    #[default(null)]
    file: &Value,
) -> Throws<bool> {
    save(image, file, gif)
}

/// The encoder loses nothing, which meets every quality.
#[builtin]
fn imagewebp(
    #[php("GdImage")] image: &Object,
    #[shown("")]
    #[default(null)]
    file: &Value,
    #[default(-1)] quality: i64,
) -> Throws<bool> {
    if quality < -1 {
        return Err(argument_error(3, "must be greater than or equal to -1"));
    }
    save(image, file, webp)
}
