//! The built-in types of XML Schema and their facets, which RELAX NG uses too.

use std::cell::RefCell;
use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use sengi_core::Str;
use sengi_pcre2::{Context, Match, Options, Regex, Start, Subject};

use crate::names;

const DATE: &str =
    "-?([1-9][0-9]{4,}|[0-9]{4})-((0[13578]|1[02])-31|(0[13-9]|1[0-2])-30|(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]))";
const TIME: &str = r"(([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?|24:00:00(\.0+)?)";
const ZONE: &str = "(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])?";
const DECIMAL: &str = r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)";

#[derive(Default)]
pub struct Datatypes {
    expressions: RefCell<FxHashMap<String, Option<Regex>>>,
}

fn integer_range(name: &[u8]) -> Option<(i128, i128)> {
    let signed = |bits: u32| (-1 << (bits - 1), (1 << (bits - 1)) - 1);
    let unsigned = |bits: u32| (0, (1 << bits) - 1);
    Some(match name {
        b"integer" => (i128::MIN, i128::MAX),
        b"nonNegativeInteger" => (0, i128::MAX),
        b"positiveInteger" => (1, i128::MAX),
        b"nonPositiveInteger" => (i128::MIN, 0),
        b"negativeInteger" => (i128::MIN, -1),
        b"long" => signed(64),
        b"int" => signed(32),
        b"short" => signed(16),
        b"byte" => signed(8),
        b"unsignedLong" => unsigned(64),
        b"unsignedInt" => unsigned(32),
        b"unsignedShort" => unsigned(16),
        b"unsignedByte" => unsigned(8),
        _ => return None,
    })
}

pub fn normalize(builtin: &[u8], value: &Str) -> Str {
    match builtin {
        b"string" | b"anySimpleType" | b"anyType" => value.clone(),
        b"normalizedString" => {
            value.iter().map(|&it| if names::is_space(it) { b' ' } else { it }).collect::<Vec<_>>().into()
        }
        _ => names::collapse(value),
    }
}

/// Numbers compare by value, and all else by its text.
pub fn compare(builtin: &[u8], left: &Str, right: &Str) -> Ordering {
    let (left, right) = (normalize(builtin, left).to_string(), normalize(builtin, right).to_string());
    let is_number = integer_range(builtin).is_some() || matches!(builtin, b"decimal" | b"float" | b"double");
    match (left.parse::<i128>().ok().zip(right.parse().ok()), left.parse::<f64>().ok().zip(right.parse::<f64>().ok())) {
        (Some((left, right)), _) if is_number => left.cmp(&right),
        (_, Some((left, right))) if is_number => (left + 0.0).total_cmp(&(right + 0.0)),
        _ if builtin == b"boolean" => matches!(&*left, "true" | "1").cmp(&matches!(&*right, "true" | "1")),
        _ => left.cmp(&right),
    }
}

/// From XML Schema's dialect of regular expressions to PCRE's.
fn translate(pattern: &str) -> String {
    let mut out = String::new();
    let mut class_starts = Vec::new();
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => {
                let letter = characters.next().unwrap_or('\\');
                let class = match letter.to_ascii_lowercase() {
                    'i' => r"\p{L}_:",
                    'c' => r"\p{L}\p{M}\p{Nd}._:\-",
                    'w' => r"\p{L}\p{M}\p{N}\p{S}",
                    _ => "",
                };
                out += &match class {
                    "" => format!("\\{letter}"),
                    _ if !class_starts.is_empty() => class.into(),
                    _ => format!("[{}{class}]", if letter.is_uppercase() { "^" } else { "" }),
                };
            }
            '^' | '$' if class_starts.is_empty() => out.extend(['\\', character]),
            // A subtraction, `[a-z-[x]]`, becomes `(?:[a-z](?<![x]))`.
            '-' if characters.peek() == Some(&'[')
                && let Some((start, subtracts)) = class_starts.last_mut() =>
            {
                out.insert_str(*start, "(?:");
                out += "](?<!";
                *subtracts = true;
            }
            '[' => {
                class_starts.push((out.len(), false));
                out.push('[');
            }
            ']' if class_starts.pop().is_some_and(|(_, subtracts)| subtracts) => out += "))",
            _ => out.push(character),
        }
    }
    out
}

impl Datatypes {
    fn matches(&self, expression: &str, value: &[u8]) -> bool {
        let mut expressions = self.expressions.borrow_mut();
        let compile = || Regex::compile(format!(r"\A(?:{expression})\z").as_bytes(), Options::UNICODE, false).ok();
        let regex = expressions.entry(expression.into()).or_insert_with(compile);
        let Some((regex, text)) = regex.as_ref().zip(str::from_utf8(value).ok()) else { return false };
        matches!(
            regex.search(Subject::Text(text), Start::From(0), &Context::new(1 << 15), &mut Match::new(regex)),
            Ok(true)
        )
    }

    /// Gives `None` if there is no such type. The value has been normalised.
    pub fn admits(&self, builtin: &[u8], value: &[u8]) -> Option<bool> {
        if let Some((least, most)) = integer_range(builtin) {
            let number = String::from_utf8_lossy(value).parse::<i128>();
            return Some(number.is_ok_and(|number| (least..=most).contains(&number)));
        }
        let expression = match builtin {
            b"string" | b"normalizedString" | b"token" | b"anyURI" | b"anySimpleType" | b"anyType" => {
                return Some(true);
            }
            b"boolean" => return Some(matches!(value, b"true" | b"false" | b"1" | b"0")),
            b"Name" => return Some(names::is_name(value)),
            b"NCName" | b"ID" | b"IDREF" | b"ENTITY" => return Some(names::is_local_name(value)),
            b"IDREFS" | b"ENTITIES" => return Some(value.split(|&byte| byte == b' ').all(names::is_local_name)),
            b"NMTOKEN" => return Some(names::is_token(value)),
            b"NMTOKENS" => return Some(value.split(|&byte| byte == b' ').all(names::is_token)),
            b"QName" | b"NOTATION" => return Some(names::is_qualified_name(value)),
            b"decimal" => DECIMAL.into(),
            b"float" | b"double" => format!("{DECIMAL}([eE][+-]?[0-9]+)?|-?INF|NaN"),
            b"date" => format!("{DATE}{ZONE}"),
            b"time" => format!("{TIME}{ZONE}"),
            b"dateTime" => format!("{DATE}T{TIME}{ZONE}"),
            b"gYear" => format!("-?[0-9]{{4,}}{ZONE}"),
            b"gYearMonth" => format!("-?[0-9]{{4,}}-(0[1-9]|1[0-2]){ZONE}"),
            b"gMonth" => format!("--(0[1-9]|1[0-2]){ZONE}"),
            b"gMonthDay" => format!("--(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01]){ZONE}"),
            b"gDay" => format!("---(0[1-9]|[12][0-9]|3[01]){ZONE}"),
            b"duration" => r"-?P(?=.)(\d+Y)?(\d+M)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?".into(),
            b"language" => "[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*".into(),
            b"hexBinary" => "(?:[0-9a-fA-F]{2})*+".into(),
            b"base64Binary" => "[A-Za-z0-9+/ ]*+[= ]{0,3}".into(),
            _ => return None,
        };
        Some(self.matches(&expression, value) && !(builtin.starts_with(b"date") && is_missing_leap_day(value)))
    }

    /// The code and the words for a value that breaks a facet other than `enumeration`.
    pub fn facet_fault(&self, facet: &[u8], limit: &Str, builtin: &[u8], value: &Str) -> Option<(i64, String)> {
        let length = match builtin {
            b"list" | b"NMTOKENS" | b"IDREFS" => names::words(value).count(),
            b"hexBinary" => value.len() / 2,
            b"base64Binary" => value.iter().filter(|byte| !b" =".contains(byte)).count() * 3 / 4,
            _ => names::character_count(value),
        };
        let count = limit.to_string().trim().parse::<usize>().unwrap_or_default();
        let order = || compare(builtin, value, limit);
        let text = value.to_string();
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        let (whole, fraction) = (whole.trim_start_matches(['+', '-', '0']).len(), fraction.trim_end_matches('0').len());
        let sized = |words| format!("has a length of '{length}'; this {words} length of '{limit}'");
        let (code, words) = match facet {
            b"length" if length != count => (1830, sized("differs from the allowed")),
            b"minLength" if length < count => (1831, sized("underruns the allowed minimum")),
            b"maxLength" if length > count => (1832, sized("exceeds the allowed maximum")),
            b"minInclusive" if order().is_lt() => {
                (1833, format!("'{value}' is less than the minimum value allowed ('{limit}')"))
            }
            b"maxInclusive" if order().is_gt() => {
                (1834, format!("'{value}' is greater than the maximum value allowed ('{limit}')"))
            }
            b"minExclusive" if order().is_le() => (1835, format!("'{value}' must be greater than '{limit}'")),
            b"maxExclusive" if order().is_ge() => (1836, format!("'{value}' must be less than '{limit}'")),
            b"totalDigits" if whole + fraction > count => {
                (1837, format!("'{value}' has more digits than are allowed ('{limit}')"))
            }
            b"fractionDigits" if fraction > count => {
                (1838, format!("'{value}' has more fractional digits than are allowed ('{limit}')"))
            }
            b"pattern" if !self.matches(&translate(&limit.to_string()), value) => {
                (1839, format!("'{value}' is not accepted by the pattern '{limit}'"))
            }
            _ => return None,
        };
        Some((code, format!("[facet '{}'] The value {words}.", Str::from(facet))))
    }
}

fn is_missing_leap_day(date: &[u8]) -> bool {
    let year = String::from_utf8_lossy(date).split_once("-02-29").and_then(|(year, _)| year.parse::<i64>().ok());
    year.is_some_and(|year| year % 4 != 0 || (year % 100 == 0 && year % 400 != 0))
}
