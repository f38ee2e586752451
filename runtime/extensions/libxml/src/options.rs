//! The `LIBXML_*` options.

sengi_core::constants! {
    const LIBXML_VERSION: i64 = 21501;
    pub const LIBXML_DOTTED_VERSION: &str = "2.15.1";
    const LIBXML_LOADED_VERSION: &str = "21501";
    pub const LIBXML_RECOVER: i64 = 1;
    pub const LIBXML_NOENT: i64 = 2;
    pub const LIBXML_NO_XXE: i64 = 8388608;
    pub const LIBXML_DTDLOAD: i64 = 4;
    pub const LIBXML_DTDATTR: i64 = 8;
    pub const LIBXML_DTDVALID: i64 = 16;
    pub const LIBXML_NOERROR: i64 = 32;
    pub const LIBXML_NOWARNING: i64 = 64;
    pub const LIBXML_NOBLANKS: i64 = 256;
    pub const LIBXML_XINCLUDE: i64 = 1024;
    pub const LIBXML_NSCLEAN: i64 = 8192;
    pub const LIBXML_NOCDATA: i64 = 16384;
    pub const LIBXML_NONET: i64 = 2048;
    pub const LIBXML_PEDANTIC: i64 = 128;
    pub const LIBXML_COMPACT: i64 = 65536;
    pub const LIBXML_NOXMLDECL: i64 = 2;
    pub const LIBXML_PARSEHUGE: i64 = 524288;
    pub const LIBXML_BIGLINES: i64 = 4194304;
    pub const LIBXML_NOEMPTYTAG: i64 = 4;
    pub const LIBXML_SCHEMA_CREATE: i64 = 1;
    pub const LIBXML_HTML_NOIMPLIED: i64 = 8192;
    pub const LIBXML_HTML_NODEFDTD: i64 = 4;
}

#[derive(Clone, Copy, Default)]
pub struct Options(pub i64);

impl Options {
    /// Whether any of these is set.
    pub fn has(self, options: i64) -> bool {
        self.0 & options != 0
    }

    pub fn with(self, option: i64, is_set: bool) -> Options {
        Options(if is_set { self.0 | option } else { self.0 & !option })
    }

    /// How deep elements may nest.
    pub fn depth_limit(self) -> usize {
        if self.has(LIBXML_PARSEHUGE) { 2048 } else { 256 }
    }

    /// How many bytes one tag, comment or run of text may have.
    pub fn length_limit(self) -> usize {
        if self.has(LIBXML_PARSEHUGE) { 1_000_000_000 } else { 10_000_000 }
    }
}
