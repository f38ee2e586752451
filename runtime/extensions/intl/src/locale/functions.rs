//! `Locale`: takes names apart, puts them together, and matches them.

use sengi_core::error::{argument_error, argument_type_error};
use sengi_core::{Array, OrFalse, Path, Str, Throws, True, Value, builtin};

use super::{DEFAULT_LOCALE, LOCALES, Tag, ancestors, default_name, modern_name, name_of};
use crate::status::{Attempt, attempt, illegal};

const SEPARATORS: &[char] = &['-', '_'];

const RIGHT_TO_LEFT_LANGUAGES: &str = "ar ckb dv fa he iw ks lrc mzn nqo ps sd syr ug ur yi";
const RIGHT_TO_LEFT_SCRIPTS: &str = "Adlm Arab Hebr Mand Nkoo Rohg Samr Syrc Thaa";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// `None` for a name that is too long.
fn parsed<T>(locale: &[u8], read: impl FnOnce(&str, Tag) -> Option<T>) -> Throws<Option<T>> {
    let name = attempt(|| name_of(locale))?.0;
    Ok(name.and_then(|name| read(&name, Tag::parse(&name))))
}

#[builtin(name = "Locale::getDefault", alias = "locale_get_default")]
fn get_default() -> String {
    default_name()
}

#[builtin(name = "Locale::setDefault", alias = "locale_set_default")]
fn set_default(locale: Path) -> Throws<True> {
    DEFAULT_LOCALE.set(locale.0.clone()).map(|_| True)
}

#[builtin(name = "Locale::getPrimaryLanguage", alias = "locale_get_primary_language")]
fn get_primary_language(locale: Path) -> Throws<Option<String>> {
    parsed(&locale, |name, tag| Some(if modern_name(name).is_some() { name.into() } else { tag.language }))
}

#[builtin(name = "Locale::getScript", alias = "locale_get_script")]
fn get_script(locale: Path) -> Throws<Option<String>> {
    parsed(&locale, |name, tag| modern_name(name).is_none().then_some(tag.script))
}

#[builtin(name = "Locale::getRegion", alias = "locale_get_region")]
fn get_region(locale: Path) -> Throws<Option<String>> {
    parsed(&locale, |name, tag| modern_name(name).is_none().then_some(tag.region))
}

#[builtin(name = "Locale::getKeywords", alias = "locale_get_keywords", returns = "array|false|null")]
fn get_keywords(locale: Path) -> Throws<Value> {
    let keywords = |tag: Tag| tag.keywords.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect::<Array>();
    Ok(parsed(&locale, |_, tag| Some(keywords(tag)).filter(|keywords| !keywords.is_empty()))?.into())
}

#[builtin(name = "Locale::getAllVariants", alias = "locale_get_all_variants")]
fn get_all_variants(locale: Path) -> Throws<Option<Array>> {
    parsed(&locale, |name, tag| {
        Some(if modern_name(name).is_some() { Array::new() } else { Array::list(tag.variants) })
    })
}

#[builtin(name = "Locale::canonicalize", alias = "locale_canonicalize")]
fn canonicalize(locale: Path) -> Throws<Option<String>> {
    parsed(&locale, |_, tag| Some(tag.name()))
}

#[builtin(name = "Locale::isRightToLeft", alias = "locale_is_right_to_left")]
fn is_right_to_left(locale: Path) -> Throws<bool> {
    let answer = parsed(&locale, |_, tag| match tag.script.as_str() {
        "" => Some(is_among(RIGHT_TO_LEFT_LANGUAGES, &tag.language)),
        script => Some(is_among(RIGHT_TO_LEFT_SCRIPTS, script)),
    });
    Ok(answer? == Some(true))
}

#[builtin(name = "Locale::parseLocale", alias = "locale_parse")]
fn parse_locale(locale: Path) -> Throws<Option<Array>> {
    parsed(&locale, |name, tag| {
        let mut parts = Array::new();
        if modern_name(name).is_some() {
            parts.insert("grandfathered", name);
            return Some(parts);
        }
        for (key, part) in [("language", tag.language), ("script", tag.script), ("region", tag.region)] {
            if !part.is_empty() {
                parts.insert(key, part);
            }
        }
        for (index, variant) in tag.variants.into_iter().enumerate() {
            parts.insert(format!("variant{index}").as_str(), variant);
        }
        let private = name.split(SEPARATORS).skip_while(|part| !part.eq_ignore_ascii_case("x")).skip(1);
        for (index, part) in private.enumerate().take_while(|(index, part)| *index == 0 || part.len() > 1) {
            parts.insert(format!("private{index}").as_str(), part);
        }
        Some(parts)
    })
}

/// The strings under a key, or under that key with 0, 1 and so on after it.
fn subtags(all: &Array, key: &str) -> Attempt<Vec<Str>> {
    let values: Vec<Value> = match all.get(key) {
        Some(value) => value.as_array().map_or_else(|| vec![value.clone()], |list| list.values().collect()),
        None => (0..15).filter_map(|index| all.get(format!("{key}{index}").as_str())).collect(),
    };
    values
        .into_iter()
        .map(|it| it.into_str().ok_or_else(|| illegal("parameter array element is not a string")))
        .collect()
}

#[builtin(name = "Locale::composeLocale", alias = "locale_compose")]
fn compose_locale(#[name("subtags")] all: &Array) -> Throws<OrFalse<Vec<u8>>> {
    if all.is_empty() {
        return Ok(OrFalse::FALSE);
    }
    attempt(|| {
        let mut parts = subtags(all, "grandfathered")?;
        if parts.is_empty() {
            if !all.contains("language") {
                return Err(argument_error(1, "must contain a \"language\" key").into());
            }
            for key in ["language", "extlang", "script", "region", "variant", "private"] {
                let found = subtags(all, key)?;
                if key == "private" && !found.is_empty() {
                    parts.push("x".into());
                }
                parts.extend(found);
            }
        }
        Ok(parts.iter().map(Str::as_bytes).collect::<Vec<_>>().join(&b'_'))
    })
}

fn comparable(name: &str, canonicalize: bool) -> String {
    let name = if canonicalize { Tag::parse(name).name() } else { name.into() };
    name.to_ascii_lowercase().replace('-', "_")
}

#[builtin(name = "Locale::filterMatches", alias = "locale_filter_matches")]
fn filter_matches(
    #[name("languageTag")] tag: Path,
    locale: Path,
    #[default(false)] canonicalize: bool,
) -> Throws<Option<bool>> {
    parsed(&locale, |range, _| {
        let tag = comparable(&String::from_utf8_lossy(&tag), canonicalize);
        let rest = tag.strip_prefix(&comparable(range, canonicalize));
        let ends_part = |rest: &str| rest.is_empty() || rest.starts_with('_') || canonicalize && rest.starts_with('@');
        Some(range == "*" || rest.is_some_and(ends_part))
    })
}

#[builtin(name = "Locale::lookup", alias = "locale_lookup")]
fn lookup(
    #[name("languageTag")] tags: &Array,
    locale: Path,
    #[default(false)] canonicalize: bool,
    #[default(null)]
    #[name("defaultLocale")]
    fallback: Option<Path>,
) -> Throws<Option<Str>> {
    let mut offers = Vec::new();
    for tag in tags.values() {
        let tag = tag.into_str().ok_or_else(|| argument_type_error(1, "must only contain string values"))?;
        offers.push((comparable(&String::from_utf8_lossy(&tag), canonicalize), tag));
    }
    parsed(&locale, |range, _| {
        let range = comparable(range, canonicalize);
        let found = ancestors(&range, &['_', '@']).find_map(|range| offers.iter().find(|offer| offer.0 == range));
        Some(match found {
            Some((canonical, _)) if canonicalize => canonical.as_str().into(),
            Some((_, given)) => given.clone(),
            None if tags.is_empty() => Default::default(),
            None => fallback.map(|name| name.0.clone()).unwrap_or_default(),
        })
    })
}

#[builtin(name = "Locale::acceptFromHttp", alias = "locale_accept_from_http")]
fn accept_from_http(header: &[u8]) -> OrFalse<&'static str> {
    let wish = |item: &str| {
        let (name, weight) = item.split_once(';').unwrap_or((item, "q=1"));
        let weight = weight.trim().strip_prefix("q=")?.parse::<f64>().ok().filter(|&weight| weight > 0.0)?;
        Some((Tag::parse(name.trim()), weight))
    };
    let mut wishes: Vec<_> = String::from_utf8_lossy(header).split(',').filter_map(wish).collect();
    wishes.sort_by(|left, right| right.1.total_cmp(&left.1));
    let tag = wishes.iter().map(|wish| &wish.0).find(|tag| tag.is_known());
    tag.and_then(|tag| ancestors(&tag.base_name(), &['_']).find_map(|name| LOCALES.get(name, "name"))).into()
}
