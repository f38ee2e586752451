//! PHP's dom extension: the classic `DOM*` classes, and those in `Dom\`, which follow the DOM standard.
//!
//! The prelude declares both families, and each method there calls the hidden function of its name. One function serves
//! both, and asks [`is_modern`](objects::is_modern) where they differ.

mod attributes;
mod canonical;
mod character_data;
mod comparison;
mod constants;
mod creation;
mod documents;
mod faults;
mod html;
mod inclusion;
mod lists;
mod mutation;
mod navigation;
mod objects;
mod properties;
mod selectors;
mod tokens;
mod xpath;

use sengi_core::prelude;

pub use crate::objects::wrap;

prelude!("document.php");
prelude!("element.php");
prelude!("lists.php");
prelude!("nodes.php");
prelude!("text.php");
prelude!("xpath.php");
prelude!("modern/document.php");
prelude!("modern/element.php");
prelude!("modern/lists.php");
prelude!("modern/nodes.php");
prelude!("modern/text.php");
prelude!("modern/xpath.php");
