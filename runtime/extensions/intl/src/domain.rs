//! International domain names, by UTS 46. Labels are checked here because PHP says which rule each one breaks.

use icu_normalizer::uts46::Uts46Mapper;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};
use idna::punycode;
use idna::uts46::{AsciiDenyList, Hyphens, Uts46};
use sengi_core::error::argument_error;
use sengi_core::{Array, OrFalse, Reference, Throws, builtin, constants};

constants! {
    const IDNA_DEFAULT: i64 = 0;
    const IDNA_ALLOW_UNASSIGNED: i64 = 1;
    const IDNA_USE_STD3_RULES: i64 = 2;
    const IDNA_CHECK_BIDI: i64 = 4;
    const IDNA_CHECK_CONTEXTJ: i64 = 8;
    const IDNA_NONTRANSITIONAL_TO_ASCII: i64 = 16;
    const IDNA_NONTRANSITIONAL_TO_UNICODE: i64 = 32;
    const INTL_IDNA_VARIANT_UTS46: i64 = 1;
    const IDNA_ERROR_EMPTY_LABEL: i64 = 1;
    const IDNA_ERROR_LABEL_TOO_LONG: i64 = 2;
    const IDNA_ERROR_DOMAIN_NAME_TOO_LONG: i64 = 4;
    const IDNA_ERROR_LEADING_HYPHEN: i64 = 8;
    const IDNA_ERROR_TRAILING_HYPHEN: i64 = 16;
    const IDNA_ERROR_HYPHEN_3_4: i64 = 32;
    const IDNA_ERROR_LEADING_COMBINING_MARK: i64 = 64;
    const IDNA_ERROR_DISALLOWED: i64 = 128;
    const IDNA_ERROR_PUNYCODE: i64 = 256;
    const IDNA_ERROR_LABEL_HAS_DOT: i64 = 512;
    const IDNA_ERROR_INVALID_ACE_LABEL: i64 = 1024;
    const IDNA_ERROR_BIDI: i64 = 2048;
    const IDNA_ERROR_CONTEXTJ: i64 = 4096;
}

const LONGEST_LABEL: usize = 63;
const LONGEST_NAME: usize = 253;
/// PHP gives nothing for a result of this many bytes, in ASCII and in Unicode.
const ASCII_LIMIT: usize = 255;
const UNICODE_LIMIT: usize = 1008;
const JOINERS: [char; 2] = ['\u{200C}', '\u{200D}'];
const BAD: char = char::REPLACEMENT_CHARACTER;

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Ascii,
    Unicode,
}

struct Conversion {
    target: Target,
    flags: i64,
    errors: i64,
}

fn mapped(text: &str) -> String {
    Uts46Mapper::new().map_normalize(text.chars()).collect()
}

impl Conversion {
    fn flag(&mut self, error: i64, is_broken: bool) {
        if is_broken {
            self.errors |= error;
        }
    }

    fn label(&mut self, given: &str) -> String {
        let mut label = match given.strip_prefix("xn--").map(punycode::decode_to_string) {
            None => given.to_owned(),
            Some(Some(decoded)) if !decoded.is_ascii() && !decoded.contains(BAD) && mapped(&decoded) == decoded => {
                decoded
            }
            Some(decoded) => {
                self.errors |= if decoded.is_some() { IDNA_ERROR_INVALID_ACE_LABEL } else { IDNA_ERROR_PUNYCODE };
                return format!("{given}{BAD}");
            }
        };
        if self.flags & IDNA_USE_STD3_RULES != 0 {
            label = label.replace(|it: char| it.is_ascii() && !it.is_ascii_alphanumeric() && it != '-', "\u{FFFD}");
        }
        let is_mark = |it| GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(it));
        self.flag(IDNA_ERROR_EMPTY_LABEL, label.is_empty());
        self.flag(IDNA_ERROR_LEADING_HYPHEN, label.starts_with('-'));
        self.flag(IDNA_ERROR_TRAILING_HYPHEN, label.ends_with('-'));
        self.flag(IDNA_ERROR_HYPHEN_3_4, label.chars().skip(2).take(2).eq(['-', '-']));
        self.flag(IDNA_ERROR_LEADING_COMBINING_MARK, label.starts_with(is_mark));
        self.flag(IDNA_ERROR_DISALLOWED, label.contains(BAD));
        if label.contains(BAD) || label.starts_with(is_mark) {
            return label;
        }
        // Only the rules for joiners and for directions are left for the library to find broken.
        if Uts46::new().to_unicode(label.as_bytes(), AsciiDenyList::EMPTY, Hyphens::Allow).1.is_err() {
            let has_joiner = label.contains(JOINERS);
            self.flag(IDNA_ERROR_CONTEXTJ, has_joiner && self.flags & IDNA_CHECK_CONTEXTJ != 0);
            self.flag(IDNA_ERROR_BIDI, !has_joiner && self.flags & IDNA_CHECK_BIDI != 0);
        }
        if self.target == Target::Ascii {
            if !label.is_ascii() {
                label = format!("xn--{}", punycode::encode_str(&label).unwrap_or_default());
            }
            self.flag(IDNA_ERROR_LABEL_TOO_LONG, label.len() > LONGEST_LABEL);
        }
        label
    }
}

fn convert(
    domain: &[u8],
    flags: i64,
    variant: i64,
    info: Option<&Reference>,
    target: Target,
) -> Throws<OrFalse<String>> {
    if variant != INTL_IDNA_VARIANT_UTS46 {
        return Err(argument_error(2, "must be INTL_IDNA_VARIANT_UTS46"));
    }
    if domain.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    let report = |details: Array| info.map_or(Ok(()), |info| info.set(details));
    report(Array::new())?;
    let (keeps_deviations, limit) = match target {
        Target::Ascii => (flags & IDNA_NONTRANSITIONAL_TO_ASCII != 0, ASCII_LIMIT),
        Target::Unicode => (flags & IDNA_NONTRANSITIONAL_TO_UNICODE != 0, UNICODE_LIMIT),
    };
    let modern = mapped(&String::from_utf8_lossy(domain));
    // Punycode takes quadratic time, so what cannot fit is not tried.
    if modern.chars().count() > UNICODE_LIMIT {
        return Ok(OrFalse::FALSE);
    }
    let transitional = mapped(&modern.replace('ß', "ss").replace('ς', "σ").replace(JOINERS, ""));
    let name = if keeps_deviations { &modern } else { &transitional };
    let labels = name.strip_suffix('.').unwrap_or(name);
    let mut conversion = Conversion { target, flags, errors: 0 };
    let mut result = labels.split('.').map(|label| conversion.label(label)).collect::<Vec<_>>().join(".");
    conversion.flag(IDNA_ERROR_DOMAIN_NAME_TOO_LONG, target == Target::Ascii && result.len() > LONGEST_NAME);
    result += &name[labels.len()..];
    if result.len() >= limit {
        return Ok(OrFalse::FALSE);
    }
    let mut details = Array::new();
    details.insert("result", result.as_str());
    details.insert("isTransitionalDifferent", modern != transitional);
    details.insert("errors", conversion.errors);
    report(details)?;
    Ok((conversion.errors == 0).then_some(result).into())
}

#[builtin]
fn idn_to_ascii(
    domain: &[u8],
    #[default(IDNA_DEFAULT)] flags: i64,
    #[default(INTL_IDNA_VARIANT_UTS46)] variant: i64,
    #[optional] idna_info: Option<&Reference>,
) -> Throws<OrFalse<String>> {
    convert(domain, flags, variant, idna_info, Target::Ascii)
}

#[builtin]
fn idn_to_utf8(
    domain: &[u8],
    #[default(IDNA_DEFAULT)] flags: i64,
    #[default(INTL_IDNA_VARIANT_UTS46)] variant: i64,
    #[optional] idna_info: Option<&Reference>,
) -> Throws<OrFalse<String>> {
    convert(domain, flags, variant, idna_info, Target::Unicode)
}
