//! PHP's functions on images, as far as thumbnails need them.

mod color;
mod copying;
mod decoding;
mod drawing;
mod encoding;
mod image;
mod palette;
mod reshaping;
