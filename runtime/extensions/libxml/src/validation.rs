//! Checks documents against DTDs, XML Schema 1.0 and RELAX NG.

mod datatypes;
pub mod dtd;
mod pattern;
pub mod relax_ng;
pub mod schema;

use std::rc::Rc;

use sengi_core::{Str, Throws};

use crate::builder::{self, Wording};
use crate::options::{LIBXML_NO_XXE, LIBXML_NOENT, Options};
use crate::tree::Document;
use crate::{resources, uri};

/// How deep a validator recurses: into the document, and through a schema's references.
const MAX_DEPTH: usize = 2100;

#[derive(Clone, Copy)]
pub enum Source<'a> {
    File(&'a Str),
    Text(&'a Str),
}

impl Source<'_> {
    fn name(self) -> Str {
        if let Source::File(url) = self { url.clone() } else { "in_memory_buffer".into() }
    }

    fn fetch(self) -> Throws<Option<Str>> {
        match self {
            Source::File(url) => resources::load(url, Default::default()),
            Source::Text(text) => Ok(Some(text.clone())),
        }
    }

    fn parse(self, text: &[u8]) -> Throws<Option<Rc<Document>>> {
        let url = if let Source::File(url) = self { Some(uri::of_path(url)) } else { None };
        builder::parse(text, url, Options(LIBXML_NOENT | LIBXML_NO_XXE), Wording::WithExcerpt)
    }
}
