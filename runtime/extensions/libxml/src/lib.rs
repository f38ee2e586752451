//! The XML engine that the other XML extensions share, and the `libxml_*` functions.
//!
//! The [`parser`] turns bytes into events, and the [`builder`] turns those into a [`tree`]. [`serialize`], [`xpath`]
//! and [`validation`] work on trees. All of them report through [`diagnostics`], with the codes and words of libxml2,
//! since programs match on those.

pub mod builder;
pub mod diagnostics;
pub mod dtd;
pub mod encoding;
pub mod names;
pub mod options;
pub mod parser;
pub mod resources;
pub mod serialize;
pub mod tree;
pub mod uri;
pub mod validation;
pub mod xpath;

sengi_core::prelude!("error.php");
