//! What is said of a kind of file.

#[derive(Clone, Copy)]
pub struct Kind {
    pub mime_type: &'static str,
    /// Separated by slashes. Empty where libmagic knows none.
    pub extensions: &'static str,
    /// A `%` stands for the description of the text's encoding and lines.
    pub description: &'static str,
}

pub const fn kind(mime_type: &'static str, extensions: &'static str, description: &'static str) -> Kind {
    Kind { mime_type, extensions, description }
}

pub const EMPTY: Kind = kind("application/x-empty", "", "empty");
pub const ONE_BYTE: Kind = kind("application/octet-stream", "", "very short file (no magic)");
pub const DATA: Kind = kind("application/octet-stream", "", "data");
