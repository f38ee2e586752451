//! Scaling, cropping, turning and mirroring.

use sengi_core::error::{argument_error, error, value_error};
use sengi_core::{Array, Object, Throws, Value, builtin, constants};

use crate::color::Color;
use crate::copying::{Axis, Copier, average_pixels, repeat_pixels};
use crate::image::{Image, hand_out, open, side};

constants! {
    const IMG_FLIP_HORIZONTAL: i64 = 1;
    const IMG_FLIP_VERTICAL: i64 = 2;
    const IMG_FLIP_BOTH: i64 = 3;
    const IMG_BILINEAR_FIXED: i64 = 3;
    const IMG_BICUBIC: i64 = 4;
    const IMG_BICUBIC_FIXED: i64 = 5;
    const IMG_NEAREST_NEIGHBOUR: i64 = 16;
}

#[builtin(returns = "GdImage|false")]
fn imagescale(
    #[php("GdImage")] image: &Object,
    width: i64,
    #[default(-1)] height: i64,
    #[default(IMG_BILINEAR_FIXED)] mode: i64,
) -> Throws<Value> {
    let source = open(image)?;
    let (old_width, old_height) = (source.width as i64, source.height as i64);
    let (width, height) = match (width, height) {
        (..0, ..0) => {
            return Err(value_error("Argument #2 ($width) and argument #3 ($height) cannot be both negative"));
        }
        (..0, _) => (height.saturating_mul(old_width) / old_height, height),
        (_, ..0) => (width, width.saturating_mul(old_height) / old_width),
        given => given,
    };
    let copier: Copier = if mode == IMG_NEAREST_NEIGHBOUR { repeat_pixels } else { average_pixels };
    let scaled = Image::blank(side(width, 2)?, side(height, 3)?).map(|blank| {
        let mut scaled = Image { blends: false, ..blank };
        copier(&mut scaled, &source, Axis::new(0, width, 0, old_width), Axis::new(0, height, 0, old_height));
        Image { blends: true, ..scaled }
    });
    drop(source);
    hand_out(scaled)
}

#[builtin(returns = "GdImage|false")]
fn imagecrop(#[php("GdImage")] image: &Object, rectangle: &Array) -> Throws<Value> {
    let field = |article: &str, key: &str| match rectangle.get(key) {
        Some(value) => value.to_int(),
        None => Err(argument_error(2, format_args!("must have {article} \"{key}\" key"))),
    };
    let (x, y, width, height) = (field("an", "x")?, field("a", "y")?, field("a", "width")?, field("a", "height")?);
    let source = open(image)?;
    let cropped = Image::blank(width.max(0) as usize, height.max(0) as usize).map(|blank| {
        let mut cropped = Image { blends: false, palette: source.palette.clone(), ..blank };
        repeat_pixels(&mut cropped, &source, Axis::new(0, width, x, width), Axis::new(0, height, y, height));
        Image { blends: source.palette.is_none(), ..cropped }
    });
    drop(source);
    hand_out(cropped)
}

#[builtin(returns = "GdImage|false")]
fn imagerotate(
    #[php("GdImage")] image: &Object,
    angle: f64,
    #[name("background_color")] _background_color: i64,
) -> Throws<Value> {
    if angle % 90.0 != 0.0 {
        return Err(error("Sengi does not support imagerotate() by other than right angles"));
    }
    let source = open(image)?;
    let mut pixels: Vec<u32> = source.colors().map(Color::pack).collect();
    let (mut width, mut height) = (source.width, source.height);
    drop(source);
    let angle = angle.rem_euclid(360.0);
    if angle >= 180.0 {
        pixels.reverse();
    }
    if angle % 180.0 != 0.0 {
        // Anticlockwise, the last column becomes the first row.
        pixels = (0..width).rev().flat_map(|column| pixels[column..].iter().step_by(width).copied()).collect();
        (width, height) = (height, width);
    }
    hand_out(Ok(Image::new(width, height, pixels, None)))
}

#[builtin]
fn imageflip(#[php("GdImage")] image: &Object, mode: i64) -> Throws<bool> {
    if !(IMG_FLIP_HORIZONTAL..=IMG_FLIP_BOTH).contains(&mode) {
        return Err(argument_error(2, "must be one of IMG_FLIP_VERTICAL, IMG_FLIP_HORIZONTAL, or IMG_FLIP_BOTH"));
    }
    let image = &mut *open(image)?;
    if mode != IMG_FLIP_HORIZONTAL {
        image.pixels.reverse();
    }
    if mode != IMG_FLIP_BOTH {
        for row in image.pixels.chunks_mut(image.width) {
            row.reverse();
        }
    }
    Ok(true)
}
