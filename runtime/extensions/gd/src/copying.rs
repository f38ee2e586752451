//! Copies a rectangle of one image into a rectangle of another.

use std::ops::Range;

use sengi_core::{Object, Throws, builtin};

use crate::color::{CLEAR, Color};
use crate::image::{Image, open, side};

/// Where a copy goes and comes from, in one direction.
#[derive(Clone, Copy)]
pub struct Axis {
    to: i64,
    to_length: i64,
    from: i64,
    from_length: i64,
}

impl Axis {
    /// PHP takes each number as 32 bits.
    pub fn new(to: i64, to_length: i64, from: i64, from_length: i64) -> Axis {
        let [to, to_length, from, from_length] = [to, to_length, from, from_length].map(|it| i64::from(it as i32));
        Axis { to, to_length, from, from_length }
    }

    fn targets(self, limit: usize) -> Range<i64> {
        self.to.max(0)..(self.to + self.to_length).min(limit as i64)
    }

    /// The one source pixel that a target pixel repeats.
    fn nearest(self, target: i64) -> i64 {
        self.from + ((target - self.to + 1) * self.from_length - 1).div_euclid(self.to_length)
    }

    /// The source pixels that a target pixel covers, and how much of each.
    fn covered(self, target: i64, limit: usize) -> Vec<(usize, f64)> {
        let edge =
            |target: i64| self.from as f64 + ((target - self.to) * self.from_length) as f64 / self.to_length as f64;
        let (start, end) = (edge(target), edge(target + 1));
        let sources = start as usize..(end.ceil() as usize).min(limit);
        sources.map(|source| (source, end.min(source as f64 + 1.0) - start.max(source as f64))).collect()
    }
}

pub type Copier = fn(&mut Image, &Image, Axis, Axis);

pub fn repeat_pixels(target: &mut Image, source: &Image, across: Axis, down: Axis) {
    for y in down.targets(target.height) {
        for x in across.targets(target.width) {
            let Some(position) = source.position(across.nearest(x), down.nearest(y)) else { continue };
            let pixel = source.pixels[position];
            if source.transparent != Some(pixel) {
                let pixel = target.resolve(source.color_of(pixel));
                target.paint(y as usize * target.width + x as usize, pixel);
            }
        }
    }
}

/// Each target pixel is the mean of the area that it covers, in which colours count as far as they are opaque.
pub fn average_pixels(target: &mut Image, source: &Image, across: Axis, down: Axis) {
    if target.palette.is_some() {
        return repeat_pixels(target, source, across, down);
    }
    let columns: Vec<_> = across.targets(target.width).map(|x| (x as usize, across.covered(x, source.width))).collect();
    for y in down.targets(target.height) {
        let rows = down.covered(y, source.height);
        for (x, columns) in &columns {
            let (mut sums, mut opacity, mut area) = ([0.0; 3], 0.0, 0.0);
            for (row, height) in &rows {
                for (column, width) in columns {
                    let color = source.color_of(source.pixels[row * source.width + column]);
                    let weight = f64::from(CLEAR - color.alpha) * width * height;
                    for (sum, channel) in sums.iter_mut().zip(color.rgb) {
                        *sum += f64::from(channel) * weight;
                    }
                    opacity += weight;
                    area += width * height;
                }
            }
            if area > 0.0 {
                let rgb = sums.map(|sum| (sum / opacity).round() as u8);
                let alpha = (f64::from(CLEAR) - opacity / area).round() as u8;
                target.paint(y as usize * target.width + x, Color { rgb, alpha }.pack());
            }
        }
    }
}

fn copy(target: &Object, source: &Object, across: Axis, down: Axis, copier: Copier) -> Throws<bool> {
    let mut image = open(target)?;
    if target == source {
        let before = image.clone();
        copier(&mut image, &before, across, down);
    } else {
        copier(&mut image, &*open(source)?, across, down);
    }
    Ok(true)
}

#[builtin]
#[allow(clippy::too_many_arguments, reason = "PHP's signature")]
fn imagecopy(
    #[php("GdImage")] dst_image: &Object,
    #[php("GdImage")] src_image: &Object,
    dst_x: i64,
    dst_y: i64,
    src_x: i64,
    src_y: i64,
    src_width: i64,
    src_height: i64,
) -> Throws<bool> {
    let (across, down) =
        (Axis::new(dst_x, src_width, src_x, src_width), Axis::new(dst_y, src_height, src_y, src_height));
    copy(dst_image, src_image, across, down, repeat_pixels)
}

#[builtin]
#[allow(clippy::too_many_arguments, reason = "PHP's signature")]
fn imagecopyresized(
    #[php("GdImage")] dst_image: &Object,
    #[php("GdImage")] src_image: &Object,
    dst_x: i64,
    dst_y: i64,
    src_x: i64,
    src_y: i64,
    dst_width: i64,
    dst_height: i64,
    src_width: i64,
    src_height: i64,
) -> Throws<bool> {
    for (length, argument) in [dst_width, dst_height, src_width, src_height].into_iter().zip(7..) {
        side(length, argument)?;
    }
    let (across, down) =
        (Axis::new(dst_x, dst_width, src_x, src_width), Axis::new(dst_y, dst_height, src_y, src_height));
    copy(dst_image, src_image, across, down, repeat_pixels)
}

#[builtin]
#[allow(clippy::too_many_arguments, reason = "PHP's signature")]
fn imagecopyresampled(
    #[php("GdImage")] dst_image: &Object,
    #[php("GdImage")] src_image: &Object,
    dst_x: i64,
    dst_y: i64,
    src_x: i64,
    src_y: i64,
    dst_width: i64,
    dst_height: i64,
    src_width: i64,
    src_height: i64,
) -> Throws<bool> {
    let (across, down) =
        (Axis::new(dst_x, dst_width, src_x, src_width), Axis::new(dst_y, dst_height, src_y, src_height));
    copy(dst_image, src_image, across, down, average_pixels)
}
