//! The names of languages, scripts and regions, in a language.

use sengi_core::{OrFalse, Throws, builtin};

use super::{Data, Tag};
use crate::status::{attempt, unsupported};

#[derive(Clone, Copy)]
enum Part {
    Language,
    Script,
    Region,
    Variant,
    Name,
}

/// A code that has no name stands for itself.
fn lookup(data: &Data, kind: &str, code: &str) -> Throws<String> {
    let key = format!("{kind}.{code}");
    match data.find(&key) {
        Some(name) => Ok(name.into()),
        None if Tag::parse("en").data().find(&key).is_none() => Ok(code.into()),
        None => Err(unsupported(format_args!("the name of the {kind} \"{code}\" in the locale \"{}\"", data.name()))),
    }
}

fn name(tag: &Tag, data: &Data, part: Part) -> Throws<String> {
    match part {
        Part::Language => lookup(data, "language", &tag.language),
        Part::Script => lookup(data, "script", &tag.script),
        Part::Region => lookup(data, "region", &tag.region),
        Part::Variant => Ok(tag.variants.join("_")),
        Part::Name => {
            let parts = [Part::Script, Part::Region, Part::Variant];
            let mut details = parts.into_iter().map(|part| name(tag, data, part)).collect::<Throws<Vec<_>>>()?;
            if let Some(shorter) = data.find(&format!("qualifier.{}", tag.script)) {
                details[0] = shorter.into();
            }
            details.retain(|detail| !detail.is_empty());
            let language = name(tag, data, Part::Language)?;
            if details.is_empty() {
                return Ok(language);
            }
            Ok(data.get("qualified").replace("{0}", &language).replace("{1}", &details.join(data.get("separator"))))
        }
    }
}

fn display(locale: &[u8], shown_in: Option<&[u8]>, part: Part) -> Throws<OrFalse<String>> {
    attempt(|| Ok(name(&Tag::given(locale)?, &Tag::given(shown_in.unwrap_or_default())?.data(), part)?))
}

#[builtin(name = "Locale::getDisplayScript", alias = "locale_get_display_script")]
fn get_display_script(
    locale: &[u8],
    #[default(null)]
    #[name("displayLocale")]
    shown_in: Option<&[u8]>,
) -> Throws<OrFalse<String>> {
    display(locale, shown_in, Part::Script)
}

#[builtin(name = "Locale::getDisplayRegion", alias = "locale_get_display_region")]
fn get_display_region(
    locale: &[u8],
    #[default(null)]
    #[name("displayLocale")]
    shown_in: Option<&[u8]>,
) -> Throws<OrFalse<String>> {
    display(locale, shown_in, Part::Region)
}

#[builtin(name = "Locale::getDisplayName", alias = "locale_get_display_name")]
fn get_display_name(
    locale: &[u8],
    #[default(null)]
    #[name("displayLocale")]
    shown_in: Option<&[u8]>,
) -> Throws<OrFalse<String>> {
    display(locale, shown_in, Part::Name)
}

#[builtin(name = "Locale::getDisplayLanguage", alias = "locale_get_display_language")]
fn get_display_language(
    locale: &[u8],
    #[default(null)]
    #[name("displayLocale")]
    shown_in: Option<&[u8]>,
) -> Throws<OrFalse<String>> {
    display(locale, shown_in, Part::Language)
}

#[builtin(name = "Locale::getDisplayVariant", alias = "locale_get_display_variant")]
fn get_display_variant(
    locale: &[u8],
    #[default(null)]
    #[name("displayLocale")]
    shown_in: Option<&[u8]>,
) -> Throws<OrFalse<String>> {
    display(locale, shown_in, Part::Variant)
}
