//! The names of locales, and what is known of each.

mod display;
mod functions;

use std::collections::BTreeMap;

use sengi_core::error::argument_error;
use sengi_core::setting::Setting;
use sengi_core::{Raw, Throws, constants, settings};

use crate::status::{Attempt, illegal, unsupported};
use crate::table::Table;

constants! {
    const INTL_MAX_LOCALE_LEN: i64 = 156;
    pub const ULOC_ACTUAL_LOCALE: i64 = 0;
    pub const ULOC_VALID_LOCALE: i64 = 1;
}

settings! {
    DEFAULT_LOCALE = Setting::unset("intl.default_locale");
}

static LOCALES: Table = Table(include_str!("../tables/locales.txt"));

/// The keys of a tag's `-u-` extension, and the keywords that they stand for.
const KEYWORDS: [(&str, &str); 7] = [
    ("ca", "calendar"),
    ("co", "collation"),
    ("cu", "currency"),
    ("kf", "colcasefirst"),
    ("kn", "colnumeric"),
    ("ks", "colstrength"),
    ("nu", "numbers"),
];
const VALUES: [(&str, &str); 5] =
    [("phonebk", "phonebook"), ("trad", "traditional"), ("gregory", "gregorian"), ("true", "yes"), ("false", "no")];

/// A locale's name in parts, of which those that are absent are empty.
#[derive(Clone, Default)]
pub struct Tag {
    pub language: String,
    pub script: String,
    pub region: String,
    pub variants: Vec<String>,
    pub keywords: BTreeMap<String, String>,
}

pub fn default_name() -> String {
    let name = DEFAULT_LOCALE.text();
    if name.is_empty() { "en_US_POSIX".into() } else { String::from_utf8_lossy(&name).into_owned() }
}

/// The default, if the name is empty.
pub fn name_of(given: &[u8]) -> Attempt<String> {
    if given.len() > INTL_MAX_LOCALE_LEN as usize {
        let limit = INTL_MAX_LOCALE_LEN;
        return Err(illegal(format_args!("Locale string too long, should be no longer than {limit} characters")));
    }
    Ok(if given.is_empty() { default_name() } else { String::from_utf8_lossy(given).into_owned() })
}

/// What has replaced a tag from before the present syntax, such as `i-klingon`.
fn modern_name(name: &str) -> Option<&'static str> {
    LOCALES.get("root", &format!("legacy.{}", name.to_ascii_lowercase()))
}

fn long_form(short: &str, names: &[(&str, &str)]) -> String {
    names.iter().find(|it| it.0 == short).map_or(short, |it| it.1).to_owned()
}

fn short_form<'a>(long: &'a str, names: &[(&'a str, &str)]) -> Option<&'a str> {
    names.iter().find(|it| it.1 == long).map(|it| it.0)
}

impl Tag {
    pub fn given(name: &[u8]) -> Attempt<Tag> {
        name_of(name).map(|name| Tag::parse(&name))
    }

    /// Takes both `de_DE.UTF-8@collation=phonebook` and `de-DE-u-co-phonebk`.
    pub fn parse(name: &str) -> Tag {
        let name = modern_name(name).unwrap_or(name);
        let (base, keywords) = name.split_once('@').unwrap_or((name, ""));
        let base = base.split('.').next().unwrap_or_default().to_ascii_lowercase();
        let mut parts = base.split(['-', '_']).peekable();
        let mut tag = Tag { language: parts.next_if(|part| *part != "x").unwrap_or_default().into(), ..Tag::default() };
        if tag.language == "i" {
            tag.language.extend(parts.next().map(|part| format!("-{part}")));
        }
        if let Some(script) = parts.next_if(|part| part.len() == 4 && part.bytes().all(|it| it.is_ascii_alphabetic())) {
            tag.script = script[..1].to_ascii_uppercase() + &script[1..];
        }
        tag.region = parts.next_if(|part| matches!(part.len(), 0 | 2 | 3)).unwrap_or_default().to_ascii_uppercase();
        while let Some(variant) = parts.next_if(|part| part.len() != 1) {
            if !variant.is_empty() {
                tag.variants.push(variant.to_ascii_uppercase());
            }
        }
        while let Some(singleton) = parts.next() {
            let key_length = if singleton == "u" || singleton.len() == 2 { 2 } else { 1 };
            let value: Vec<&str> =
                std::iter::from_fn(|| parts.next_if(|it| singleton == "x" || it.len() > key_length)).collect();
            if singleton != "u" {
                let value = match value.join("-") {
                    value if singleton == "x" => value,
                    value if value.is_empty() => "yes".into(),
                    value => long_form(&value, &VALUES),
                };
                tag.keywords.insert(long_form(singleton, &KEYWORDS), value);
            }
        }
        for (key, value) in keywords.split(';').filter_map(|pair| pair.split_once('=')) {
            tag.keywords.insert(key.trim().to_ascii_lowercase(), value.trim().into());
        }
        tag
    }

    /// Without the keywords.
    pub fn base_name(&self) -> String {
        let mut parts = vec![self.language.as_str()];
        if !self.script.is_empty() {
            parts.push(&self.script);
        }
        if !self.region.is_empty() || !self.variants.is_empty() {
            parts.push(&self.region);
        }
        parts.extend(self.variants.iter().map(String::as_str));
        parts.join("_")
    }

    pub fn name(&self) -> String {
        let keywords: Vec<String> = self.keywords.iter().map(|(key, value)| format!("{key}={value}")).collect();
        if keywords.is_empty() { self.base_name() } else { format!("{}@{}", self.base_name(), keywords.join(";")) }
    }

    pub fn to_icu(&self) -> icu_locale_core::Locale {
        let mut parts = vec![self.language.as_str(), &self.script, &self.region];
        parts.retain(|part| !part.is_empty());
        let base_length = parts.len();
        for (keyword, value) in &self.keywords {
            if let Some(key) = short_form(keyword, &KEYWORDS) {
                parts.extend([key, short_form(value, &VALUES).unwrap_or(value)]);
            }
        }
        if parts.len() > base_length {
            parts.insert(base_length, "u");
        }
        parts.join("-").parse().unwrap_or(icu_locale_core::Locale::UNKNOWN)
    }

    pub fn is_known(&self) -> bool {
        self.language != "root" && LOCALES.get(&self.language, "name").is_some()
    }

    /// For formatters, which refuse a language that ISO 639 lacks.
    pub fn validated(name: &[u8]) -> Attempt<Tag> {
        let tag = Tag::given(name)?;
        if LOCALES.get("root", &format!("iso.{}", tag.language)).is_none() {
            return Err(argument_error(1, format_args!("\"{}\" is invalid", Raw(name))).into());
        }
        Ok(tag)
    }

    /// From zero to nine.
    pub fn digits(&self) -> Throws<Vec<char>> {
        match self.keywords.get("numbers").map(String::as_str) {
            None => Ok(self.data().get("digits").chars().collect()),
            Some("latn") => Ok(('0'..='9').collect()),
            Some(other) => Err(unsupported(format_args!("choosing the numbering system \"{other}\""))),
        }
    }

    /// The data of the nearest locale that has any, or else of the default locale.
    pub fn data(&self) -> Data {
        if !self.is_known() {
            let default = Tag::parse(&default_name());
            return if default.is_known() { default } else { Tag::parse("en") }.data();
        }
        let script = match (self.language.as_str(), self.script.as_str(), self.region.as_str()) {
            ("zh", "", "TW" | "HK" | "MO") => "Hant",
            ("zh", "", "CN" | "SG") => "Hans",
            ("sr", "", "RS" | "BA") => "Cyrl",
            (_, script, _) => script,
        };
        let full = Tag { script: script.into(), ..self.clone() }.base_name();
        let mut chain: Vec<_> = ancestors(&full, &['_']).filter_map(|name| LOCALES.get(name, "name")).collect();
        chain.push("root");
        Data { chain }
    }
}

/// The name, and each that is left by dropping a part from its end.
fn ancestors<'a>(name: &'a str, separators: &'a [char]) -> impl Iterator<Item = &'a str> {
    std::iter::successors(Some(name), move |name| name.rsplit_once(separators).map(|parts| parts.0))
}

/// A locale's rows of the table.
#[derive(Clone)]
pub struct Data {
    /// The locale and those that it inherits from.
    chain: Vec<&'static str>,
}

impl Data {
    pub fn name(&self) -> &'static str {
        self.chain[0]
    }

    pub fn language(&self) -> &'static str {
        self.name().split('_').next().unwrap_or_default()
    }

    /// What `getLocale` gives.
    pub fn name_by_type(&self, kind: i64) -> Attempt<&'static str> {
        match kind {
            ULOC_ACTUAL_LOCALE => Ok(self.language()),
            ULOC_VALID_LOCALE => Ok(self.name()),
            _ => Err(illegal("Error getting locale")),
        }
    }

    pub fn find(&self, key: &str) -> Option<&'static str> {
        self.chain.iter().find_map(|locale| LOCALES.get(locale, key)).filter(|value| !value.is_empty())
    }

    pub fn get(&self, key: &str) -> &'static str {
        self.find(key).unwrap_or_default()
    }

    pub fn list(&self, key: &str) -> Vec<&'static str> {
        self.get(key).split('|').collect()
    }
}
