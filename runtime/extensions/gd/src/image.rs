//! An image in memory, and the `GdImage` that holds it.

use std::cell::{RefCell, RefMut};

use sengi_core::error::{argument_error, error, warning};
use sengi_core::{Class, Native, Object, Throws, Value, builtin, prelude};

use crate::color::{CLEAR, Color};

prelude!("image.php");

/// Room for the photographs of any common camera, at four bytes a pixel. A small file can claim any size.
pub const MAX_PIXELS: usize = 1 << 27;
pub const PALETTE_SIZE: usize = 256;

#[derive(Clone)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    /// Row by row: packed colours, or positions in the palette if there is one.
    pub pixels: Vec<u32>,
    pub palette: Option<Vec<Color>>,
    /// The pixel value that stands for nothing.
    pub transparent: Option<u32>,
    pub blends: bool,
    pub saves_alpha: bool,
    pub is_interlaced: bool,
}

pub fn check_size(width: usize, height: usize) -> Result<(), String> {
    match width.saturating_mul(height) {
        0 => Err("The image has no pixels".into()),
        1..=MAX_PIXELS => Ok(()),
        _ => Err(format!("An image of {width} x {height} exceeds the limit of {MAX_PIXELS} pixels")),
    }
}

impl Image {
    pub fn new(width: usize, height: usize, pixels: Vec<u32>, palette: Option<Vec<Color>>) -> Image {
        let blends = palette.is_none();
        Image { width, height, pixels, palette, transparent: None, blends, saves_alpha: false, is_interlaced: false }
    }

    /// A black image in true colour.
    pub fn blank(width: usize, height: usize) -> Result<Image, String> {
        check_size(width, height).map(|()| Image::new(width, height, vec![0; width * height], None))
    }

    pub fn position(&self, x: i64, y: i64) -> Option<usize> {
        let is_inside = (0..self.width as i64).contains(&x) && (0..self.height as i64).contains(&y);
        is_inside.then(|| y as usize * self.width + x as usize)
    }

    pub fn color_of(&self, pixel: u32) -> Color {
        let color = match &self.palette {
            Some(palette) => palette.get(pixel as usize).copied().unwrap_or_default(),
            None => Color::unpack(pixel),
        };
        if self.transparent == Some(pixel) { Color { alpha: CLEAR, ..color } } else { color }
    }

    pub fn colors(&self) -> impl Iterator<Item = Color> {
        self.pixels.iter().map(|&pixel| self.color_of(pixel))
    }

    /// The pixel value of the nearest colour that the image has.
    pub fn closest(&self, color: Color) -> Option<u32> {
        let Some(palette) = &self.palette else { return Some(color.pack()) };
        (0..palette.len() as u32).min_by_key(|&index| palette[index as usize].distance(color))
    }

    /// The pixel value of a colour, which joins the palette if there is room.
    pub fn resolve(&mut self, color: Color) -> u32 {
        match &mut self.palette {
            Some(palette) if palette.len() < PALETTE_SIZE && !palette.contains(&color) => {
                palette.push(color);
                palette.len() as u32 - 1
            }
            _ => self.closest(color).unwrap_or_default(),
        }
    }

    pub fn paint(&mut self, position: usize, pixel: u32) {
        let target = &mut self.pixels[position];
        *target = match self.palette {
            Some(_) => pixel % PALETTE_SIZE as u32,
            None if self.blends => Color::unpack(pixel).over(Color::unpack(*target)).pack(),
            None => pixel,
        };
    }

    pub fn make_true_color(&mut self) {
        if self.palette.is_some() {
            self.pixels = self.colors().map(Color::pack).collect();
            self.transparent = self.transparent.map(|pixel| self.color_of(pixel).pack());
            self.palette = None;
            self.blends = false;
            self.saves_alpha = true;
        }
    }
}

struct Held(RefCell<Image>);

impl Native for Held {}

/// No PHP code may run while the result lives.
pub fn open(object: &Object) -> Throws<RefMut<'_, Image>> {
    Ok(object.native::<Held>().ok_or_else(|| error("The GdImage has not been created"))?.0.borrow_mut())
}

/// A `GdImage`, or false after a warning.
pub fn hand_out(image: Result<Image, String>) -> Throws<Value> {
    match image {
        Ok(image) => {
            let object = Class::builtin("GdImage").instantiate_builtin();
            object.native_or(|| Held(image.into()));
            Ok(object.into())
        }
        Err(reason) => warning(reason).map(|()| Value::FALSE),
    }
}

pub fn side(length: i64, argument: usize) -> Throws<usize> {
    match length {
        ..=0 => Err(argument_error(argument, "must be greater than 0")),
        _ if length >= i32::MAX.into() => Err(argument_error(argument, format_args!("must be less than {}", i32::MAX))),
        _ => Ok(length as usize),
    }
}

#[builtin(returns = "GdImage|false")]
fn imagecreatetruecolor(width: i64, height: i64) -> Throws<Value> {
    hand_out(Image::blank(side(width, 1)?, side(height, 2)?))
}

#[builtin(returns = "GdImage|false")]
fn imagecreate(width: i64, height: i64) -> Throws<Value> {
    let image = Image::blank(side(width, 1)?, side(height, 2)?);
    hand_out(image.map(|image| Image { palette: Some(Vec::new()), blends: false, ..image }))
}

#[builtin(deprecated = "since 8.5, as it has no effect since PHP 8.0")]
fn imagedestroy(
    #[php("GdImage")]
    #[name("image")]
    _image: &Object,
) -> bool {
    true
}

#[builtin]
fn imagesx(#[php("GdImage")] image: &Object) -> Throws<usize> {
    Ok(open(image)?.width)
}

#[builtin]
fn imagesy(#[php("GdImage")] image: &Object) -> Throws<usize> {
    Ok(open(image)?.height)
}

#[builtin]
fn imageistruecolor(#[php("GdImage")] image: &Object) -> Throws<bool> {
    Ok(open(image)?.palette.is_none())
}

#[builtin]
fn imagealphablending(#[php("GdImage")] image: &Object, enable: bool) -> Throws<bool> {
    open(image)?.blends = enable;
    Ok(true)
}

#[builtin]
fn imagesavealpha(#[php("GdImage")] image: &Object, enable: bool) -> Throws<bool> {
    open(image)?.saves_alpha = enable;
    Ok(true)
}

#[builtin]
fn imageinterlace(#[php("GdImage")] image: &Object, #[default(null)] enable: Option<bool>) -> Throws<bool> {
    let mut image = open(image)?;
    image.is_interlaced = enable.unwrap_or(image.is_interlaced);
    Ok(image.is_interlaced)
}
