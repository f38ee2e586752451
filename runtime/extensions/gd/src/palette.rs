//! Choosing colours, and palettes.

use std::collections::BTreeMap;

use color_quant::NeuQuant;
use sengi_core::error::{argument_error, error};
use sengi_core::{Array, Object, OrFalse, Throws, builtin};

use crate::color::{CLEAR, Color};
use crate::image::{Image, PALETTE_SIZE, open};

/// How many pixels the quantiser learns from. With a few thousand, its colours are visibly off.
const LESSONS: usize = 1 << 16;
/// It passes over no more than this many at a time.
const WIDEST_STEP: usize = 30;
/// It needs a palette of at least this size.
const FEWEST_LEARNED: usize = 64;

impl Image {
    /// The same picture with a palette of at most `size` colours. One that has no more keeps them exactly.
    pub fn quantized(&self, size: usize) -> Image {
        let mut indexes = BTreeMap::new();
        let mut palette = Vec::new();
        for color in self.colors() {
            indexes.entry(color.pack()).or_insert_with(|| {
                palette.push(color);
                palette.len() as u32 - 1
            });
            if palette.len() > size {
                return self.approximated(size);
            }
        }
        let pixels = self.colors().map(|color| indexes[&color.pack()]).collect();
        let transparent = self.transparent.and_then(|pixel| indexes.get(&self.color_of(pixel).pack()).copied());
        Image { transparent, ..Image::new(self.width, self.height, pixels, Some(palette)) }
    }

    fn approximated(&self, size: usize) -> Image {
        let samples: Vec<u8> = self.colors().flat_map(Color::rgba).collect();
        let reserved = usize::from(self.transparent.is_some() && size > 1);
        let wanted = size - reserved;
        let (step, rounds) = (self.pixels.len() / LESSONS, LESSONS / self.pixels.len());
        let lessons = if rounds > 1 { &samples.repeat(rounds) } else { &samples };
        let learned = NeuQuant::new(step.clamp(1, WIDEST_STEP) as i32, wanted.max(FEWEST_LEARNED), lessons);
        let colors: Vec<Color> = learned.color_map_rgba().chunks(4).map(Color::from_samples).collect();
        let palette = (0..wanted).map(|index| colors[index * colors.len() / wanted]).collect();
        let mut image = Image::new(self.width, self.height, Vec::new(), Some(palette));
        let kept: Vec<u32> = colors.iter().map(|&color| image.closest(color).unwrap_or_default()).collect();
        if let (1, Some(pixel), Some(palette)) = (reserved, self.transparent, &mut image.palette) {
            palette.push(self.color_of(pixel));
            image.transparent = Some(wanted as u32);
        }
        let index = |(pixel, sample): (&u32, &[u8])| match image.transparent {
            Some(index) if self.transparent == Some(*pixel) => index,
            _ => kept[learned.index_of(sample)],
        };
        image.pixels = self.pixels.iter().zip(samples.chunks(4)).map(index).collect();
        image
    }
}

/// The colour that the second to fifth arguments give.
fn color(red: i64, green: i64, blue: i64, alpha: i64) -> Throws<Color> {
    let channel = |value: i64, limit: u8, argument: usize| {
        let value = u8::try_from(value).ok().filter(|&value| value <= limit);
        value.ok_or_else(|| argument_error(argument, format_args!("must be between 0 and {limit} (inclusive)")))
    };
    let rgb = [channel(red, u8::MAX, 2)?, channel(green, u8::MAX, 3)?, channel(blue, u8::MAX, 4)?];
    Ok(Color { rgb, alpha: channel(alpha, CLEAR, 5)? })
}

#[builtin]
fn imagecolorallocate(#[php("GdImage")] image: &Object, red: i64, green: i64, blue: i64) -> Throws<OrFalse<usize>> {
    imagecolorallocatealpha(image, red, green, blue, 0)
}

#[builtin]
fn imagecolorallocatealpha(
    #[php("GdImage")] image: &Object,
    red: i64,
    green: i64,
    blue: i64,
    alpha: i64,
) -> Throws<OrFalse<usize>> {
    let color = color(red, green, blue, alpha)?;
    Ok(OrFalse(match &mut open(image)?.palette {
        None => Some(color.pack() as usize),
        Some(palette) if palette.len() == PALETTE_SIZE => None,
        Some(palette) => {
            palette.push(color);
            Some(palette.len() - 1)
        }
    }))
}

#[builtin]
fn imagecolorclosest(#[php("GdImage")] image: &Object, red: i64, green: i64, blue: i64) -> Throws<i64> {
    imagecolorclosestalpha(image, red, green, blue, 0)
}

#[builtin]
fn imagecolorclosestalpha(
    #[php("GdImage")] image: &Object,
    red: i64,
    green: i64,
    blue: i64,
    alpha: i64,
) -> Throws<i64> {
    let color = color(red, green, blue, alpha)?;
    Ok(open(image)?.closest(color).map_or(-1, i64::from))
}

#[builtin]
fn imagecolorexact(#[php("GdImage")] image: &Object, red: i64, green: i64, blue: i64) -> Throws<i64> {
    imagecolorexactalpha(image, red, green, blue, 0)
}

#[builtin]
fn imagecolorexactalpha(#[php("GdImage")] image: &Object, red: i64, green: i64, blue: i64, alpha: i64) -> Throws<i64> {
    let color = color(red, green, blue, alpha)?;
    let image = open(image)?;
    Ok(image.closest(color).filter(|&pixel| image.color_of(pixel).rgb == color.rgb).map_or(-1, i64::from))
}

#[builtin]
fn imagecolorresolve(#[php("GdImage")] image: &Object, red: i64, green: i64, blue: i64) -> Throws<i64> {
    imagecolorresolvealpha(image, red, green, blue, 0)
}

#[builtin]
fn imagecolorresolvealpha(
    #[php("GdImage")] image: &Object,
    red: i64,
    green: i64,
    blue: i64,
    alpha: i64,
) -> Throws<i64> {
    let color = color(red, green, blue, alpha)?;
    Ok(open(image)?.resolve(color).into())
}

#[builtin]
fn imagecolorstotal(#[php("GdImage")] image: &Object) -> Throws<usize> {
    Ok(open(image)?.palette.as_ref().map_or(0, Vec::len))
}

fn has_color(image: &Image, color: i64) -> bool {
    color >= 0 && image.palette.as_ref().is_none_or(|palette| color < palette.len() as i64)
}

#[builtin]
fn imagecolorsforindex(#[php("GdImage")] image: &Object, color: i64) -> Throws<Array> {
    let image = open(image)?;
    if !has_color(&image, color) {
        return Err(argument_error(2, "is out of range"));
    }
    let Color { rgb: [red, green, blue], alpha } =
        if image.palette.is_some() { image.color_of(color as u32) } else { Color::unpack(color as u32) };
    Ok(["red", "green", "blue", "alpha"].into_iter().zip([red, green, blue, alpha].map(i64::from)).collect())
}

#[builtin]
fn imagecolortransparent(#[php("GdImage")] image: &Object, #[default(null)] color: Option<i64>) -> Throws<i64> {
    let mut image = open(image)?;
    match color {
        Some(-1) => image.transparent = None,
        Some(color) if has_color(&image, color) => image.transparent = Some(color as u32),
        _ => {}
    }
    Ok(image.transparent.map_or(-1, i64::from))
}

#[builtin]
fn imagepalettetotruecolor(#[php("GdImage")] image: &Object) -> Throws<bool> {
    open(image)?.make_true_color();
    Ok(true)
}

#[builtin]
fn imagetruecolortopalette(#[php("GdImage")] image: &Object, dither: bool, num_colors: i64) -> Throws<bool> {
    if !(1..i64::from(i32::MAX)).contains(&num_colors) {
        return Err(argument_error(3, format_args!("must be greater than 0 and less than {}", i32::MAX)));
    }
    if dither {
        return Err(error("Sengi does not support dithering in imagetruecolortopalette()"));
    }
    let mut image = open(image)?;
    if image.palette.is_none() {
        *image = Image { is_interlaced: image.is_interlaced, ..image.quantized(PALETTE_SIZE.min(num_colors as usize)) };
    }
    Ok(true)
}
