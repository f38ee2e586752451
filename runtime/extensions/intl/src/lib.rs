//! PHP's functions on international text.
//!
//! Unicode's algorithms come from the ICU4X crates, and what differs between locales from the files in `tables`.

mod character;
mod codes;
mod collator;
mod date;
mod domain;
mod grapheme;
mod locale;
mod message;
mod normalizer;
mod number;
mod state;
mod status;
mod table;
mod transform;
mod transliterator;

sengi_core::prelude!("character.php");
sengi_core::prelude!("formatters.php");
sengi_core::prelude!("text.php");

sengi_core::constants! {
    const INTL_ICU_VERSION: &str = "75.1";
    const INTL_ICU_DATA_VERSION: &str = "75.1";
}
