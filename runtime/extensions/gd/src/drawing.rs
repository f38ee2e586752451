//! Pixels and filled areas.

use sengi_core::error::{error, notice};
use sengi_core::{Object, OrFalse, Throws, builtin};

use crate::image::open;

fn pixel_value(color: i64) -> Throws<u32> {
    u32::try_from(color).map_err(|_| error("Sengi does not support drawing with styles, brushes or tiles"))
}

#[builtin]
fn imagecolorat(#[php("GdImage")] image: &Object, x: i64, y: i64) -> Throws<OrFalse<i64>> {
    let pixel = open(image).map(|image| image.position(x, y).map(|position| i64::from(image.pixels[position])))?;
    if pixel.is_none() {
        notice(format_args!("{x},{y} is out of bounds"))?;
    }
    Ok(pixel.into())
}

#[builtin]
fn imagesetpixel(#[php("GdImage")] image: &Object, x: i64, y: i64, color: i64) -> Throws<bool> {
    imagefilledrectangle(image, x, y, x, y, color)
}

#[builtin]
fn imagefilledrectangle(
    #[php("GdImage")] image: &Object,
    x1: i64,
    y1: i64,
    x2: i64,
    y2: i64,
    color: i64,
) -> Throws<bool> {
    let pixel = pixel_value(color)?;
    let mut image = open(image)?;
    let span = |from: i64, to: i64, length: usize| from.min(to).max(0)..=from.max(to).min(length as i64 - 1);
    let width = image.width;
    for y in span(y1, y2, image.height) {
        for x in span(x1, x2, width) {
            image.paint(y as usize * width + x as usize, pixel);
        }
    }
    Ok(true)
}

/// Fills a run of a row at a time, and notes where runs start in the rows beside it.
#[builtin]
fn imagefill(#[php("GdImage")] image: &Object, x: i64, y: i64, color: i64) -> Throws<bool> {
    let new = pixel_value(color)?;
    let mut image = open(image)?;
    let Some(start) = image.position(x, y) else { return Ok(true) };
    let (old, width) = (image.pixels[start], image.width);
    if old == new || image.palette.as_ref().is_some_and(|palette| new as usize >= palette.len()) {
        return Ok(true);
    }
    let pixels = &mut image.pixels;
    let mut seeds = vec![start];
    while let Some(seed) = seeds.pop() {
        if pixels[seed] != old {
            continue;
        }
        let row = seed - seed % width;
        let left = seed - pixels[row..seed].iter().rev().take_while(|&&pixel| pixel == old).count();
        let length = pixels[left..row + width].iter().take_while(|&&pixel| pixel == old).count();
        pixels[left..left + length].fill(new);
        let beside = [left.checked_sub(width), Some(left + width).filter(|&below| below < pixels.len())];
        for first in beside.into_iter().flatten() {
            seeds.extend(
                (first..first + length).filter(|&at| pixels[at] == old && (at == first || pixels[at - 1] != old)),
            );
        }
    }
    Ok(true)
}
