//! The formats and sizes of image files.

mod format;
mod functions;
mod header;

pub use crate::format::Format;
pub use crate::header::{Header, Reader};
