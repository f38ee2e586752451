//! `IntlChar`: the properties of a code point.

use icu_casemap::CaseMapper;
use icu_normalizer::properties::CanonicalCombiningClassMap;
use icu_properties::props::{
    BidiClass, BidiMirroringGlyph, GeneralCategory as Category, GeneralCategoryGroup as Group,
};
use icu_properties::{CodePointMapData, CodePointSetData};
use sengi_core::{Array, IntOrString, Throws, Value, builtin};

use crate::status::{attempt, illegal, unsupported};

/// The names of the binary properties, by the numbers of the `PROPERTY_` constants. `-` is one that is not supported.
const BINARY_PROPERTIES: &str = "Alpha AHex Bidi_C Bidi_M Dash DI Dep Dia Ext - Gr_Base Gr_Ext - Hex - IDC IDS Ideo \
    IDSB IDST Join_C LOE Lower Math NChar QMark Radical SD Term UIdeo Upper White_Space XIDC XIDS - STerm VS - - - - - Pat_Syn \
    Pat_WS - - - - - Cased CI CWL CWU CWT CWCF CWCM CWKCF Emoji EPres EMod EBase EComp RI - ExtPict";
const NO_BREAK_SPACES: [u32; 3] = [0xA0, 0x2007, 0x202F];

/// `None`, after an error has been noted, if the argument is no code point.
fn with_code<T>(given: IntOrString, read: impl FnOnce(u32) -> T) -> Throws<Option<T>> {
    let code = attempt(|| {
        match given {
        IntOrString::Int(code @ 0..=0x10FFFF) => Ok(code as u32),
        IntOrString::Int(_) => Err(illegal("Codepoint out of range")),
        IntOrString::String(text) => text.as_utf8().and_then(|text| text.parse::<char>().ok()).map(u32::from).ok_or_else(|| {
            illegal("Passing a UTF-8 character for codepoint requires a string which is exactly one UTF-8 codepoint long.")
        }),
    }
    });
    Ok(code?.0.map(read))
}

/// Gives a string for a string, and a number for a number.
fn map(given: IntOrString, change: impl FnOnce(char) -> char) -> Throws<Value> {
    let changed = with_code(given, |code| char::from_u32(code).map_or(code, |it| change(it).into()))?;
    Ok(match given {
        IntOrString::Int(_) => changed.into(),
        IntOrString::String(_) => changed.map(encode).into(),
    })
}

/// As UTF-8, and a surrogate as if it were a character.
fn encode(code: u32) -> Vec<u8> {
    match char::from_u32(code) {
        Some(character) => character.to_string().into_bytes(),
        None => vec![0xED, 0x80 | (code >> 6 & 0x3F) as u8, 0x80 | (code & 0x3F) as u8],
    }
}

fn category(code: u32) -> Category {
    CodePointMapData::<Category>::new().get32(code)
}

fn is_in(code: u32, group: Group) -> bool {
    group.contains(category(code))
}

fn has(code: u32, property: &str) -> bool {
    CodePointSetData::new_for_ecma262(property.as_bytes()).is_some_and(|set| set.contains32(code))
}

fn is_control_space(code: u32) -> bool {
    matches!(code, 9..=13 | 0x1C..=0x1F)
}

/// Decimal digits come in runs of ten, from 0 to 9.
pub fn digit_value(code: u32) -> Option<u32> {
    let run = (0..=code).rev().take_while(|&earlier| category(earlier) == Category::DecimalNumber).count();
    Some(run.checked_sub(1)? as u32 % 10)
}

/// The value of a Latin letter as a digit, in its ordinary or its full width.
fn letter_value(code: u32) -> Option<u32> {
    let ascii = if (0xFF21..=0xFF5A).contains(&code) { code - 0xFEE0 } else { code };
    char::from_u32(ascii)?.to_digit(36)
}

#[builtin(name = "IntlChar::chr")]
fn chr(codepoint: IntOrString) -> Throws<Option<Vec<u8>>> {
    with_code(codepoint, encode)
}

#[builtin(name = "IntlChar::ord")]
fn ord(character: IntOrString) -> Throws<Option<i64>> {
    with_code(character, i64::from)
}

#[builtin(name = "IntlChar::hasBinaryProperty")]
fn has_binary_property(codepoint: IntOrString, property: i64) -> Throws<Option<bool>> {
    match BINARY_PROPERTIES.split(' ').nth(property as usize) {
        None | Some("-") => Err(unsupported(format_args!("the binary property {property}"))),
        Some(name) => with_code(codepoint, |code| has(code, name)),
    }
}

#[builtin(name = "IntlChar::charDirection")]
#[allow(deprecated, reason = "PHP's constants are ICU's numbers")]
fn char_direction(codepoint: IntOrString) -> Throws<Option<i64>> {
    with_code(codepoint, |code| CodePointMapData::<BidiClass>::new().get32(code).to_icu4c_value().into())
}

#[builtin(name = "IntlChar::digit", returns = "int|false|null")]
fn digit(codepoint: IntOrString, #[default(10)] base: i64) -> Throws<Value> {
    let Some(value) = with_code(codepoint, |code| digit_value(code).or_else(|| letter_value(code)))? else {
        return Ok(Value::NULL);
    };
    let value = value.map(i64::from).filter(|&value| (2..=36).contains(&base) && value < base);
    attempt(|| value.ok_or_else(|| illegal("Invalid digit"))).map(Value::from)
}

#[builtin(name = "IntlChar::getUnicodeVersion")]
fn get_unicode_version() -> Array {
    let (major, minor, update) = char::UNICODE_VERSION;
    Array::list([major, minor, update, 0].map(i64::from))
}

#[builtin(name = "IntlChar::forDigit")]
fn for_digit(digit: i64, #[default(10)] base: i64) -> i64 {
    let is_valid = (2..=36).contains(&base) && (0..base).contains(&digit);
    if is_valid { char::from_digit(digit as u32, 36).map_or(0, |it| it as i64) } else { 0 }
}

#[builtin(name = "IntlChar::foldCase", returns = "string|int|null")]
fn fold_case(codepoint: IntOrString, #[default(0, "IntlChar::FOLD_CASE_DEFAULT")] options: i64) -> Throws<Value> {
    let mapper = CaseMapper::new();
    map(codepoint, |it| if options & 1 == 0 { mapper.simple_fold(it) } else { mapper.simple_fold_turkic(it) })
}

#[builtin(name = "IntlChar::tolower", returns = "string|int|null")]
fn tolower(codepoint: IntOrString) -> Throws<Value> {
    map(codepoint, |it| CaseMapper::new().simple_lowercase(it))
}

#[builtin(name = "IntlChar::toupper", returns = "string|int|null")]
fn toupper(codepoint: IntOrString) -> Throws<Value> {
    map(codepoint, |it| CaseMapper::new().simple_uppercase(it))
}

#[builtin(name = "IntlChar::totitle", returns = "string|int|null")]
fn totitle(codepoint: IntOrString) -> Throws<Value> {
    map(codepoint, |it| CaseMapper::new().simple_titlecase(it))
}

#[builtin(name = "IntlChar::charMirror", returns = "string|int|null")]
fn char_mirror(codepoint: IntOrString) -> Throws<Value> {
    map(codepoint, |it| CodePointMapData::<BidiMirroringGlyph>::new().get(it).mirroring_glyph.unwrap_or(it))
}

#[builtin(name = "IntlChar::charType")]
fn char_type(codepoint: IntOrString) -> Throws<Option<i64>> {
    with_code(codepoint, |code| category(code) as i64)
}

#[builtin(name = "IntlChar::charDigitValue")]
fn char_digit_value(codepoint: IntOrString) -> Throws<Option<i64>> {
    with_code(codepoint, |code| digit_value(code).map_or(-1, i64::from))
}

#[builtin(name = "IntlChar::getCombiningClass")]
fn get_combining_class(codepoint: IntOrString) -> Throws<Option<i64>> {
    with_code(codepoint, |code| CanonicalCombiningClassMap::new().get32_u8(code).into())
}

#[builtin(name = "IntlChar::isalpha")]
fn isalpha(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| is_in(code, Group::Letter))
}

#[builtin(name = "IntlChar::isalnum")]
fn isalnum(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| is_in(code, Group::Letter.union(Group::DecimalNumber)))
}

#[builtin(name = "IntlChar::isdigit")]
fn isdigit(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| is_in(code, Group::DecimalNumber))
}

#[builtin(name = "IntlChar::isxdigit")]
fn isxdigit(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| letter_value(code).is_some_and(|value| value < 16) || is_in(code, Group::DecimalNumber))
}

#[builtin(name = "IntlChar::islower")]
fn islower(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| is_in(code, Group::LowercaseLetter))
}

#[builtin(name = "IntlChar::isupper")]
fn isupper(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| is_in(code, Group::UppercaseLetter))
}

#[builtin(name = "IntlChar::istitle")]
fn istitle(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| is_in(code, Group::TitlecaseLetter))
}

#[builtin(name = "IntlChar::ispunct")]
fn ispunct(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| is_in(code, Group::Punctuation))
}

#[builtin(name = "IntlChar::isbase")]
fn isbase(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| {
        is_in(code, Group::Letter.union(Group::Number).union(Group::SpacingMark).union(Group::EnclosingMark))
    })
}

#[builtin(name = "IntlChar::isblank")]
fn isblank(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| code == 9 || is_in(code, Group::SpaceSeparator))
}

#[builtin(name = "IntlChar::iscntrl")]
fn iscntrl(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| is_in(code, Group::Control.union(Group::Format)) || matches!(code, 0x2028 | 0x2029))
}

#[builtin(name = "IntlChar::isdefined")]
fn isdefined(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| !is_in(code, Group::Unassigned))
}

#[builtin(name = "IntlChar::isgraph")]
fn isgraph(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| is_in(code, Group::PrivateUse) || !is_in(code, Group::Other.union(Group::Separator)))
}

#[builtin(name = "IntlChar::isprint")]
fn isprint(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| !is_in(code, Group::Other))
}

#[builtin(name = "IntlChar::isspace")]
fn isspace(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| is_in(code, Group::Separator) || is_control_space(code) || code == 0x85)
}

#[builtin(name = "IntlChar::isWhitespace")]
fn is_whitespace(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| {
        is_in(code, Group::Separator) && !NO_BREAK_SPACES.contains(&code) || is_control_space(code)
    })
}

#[builtin(name = "IntlChar::isJavaSpaceChar")]
fn is_java_space_char(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| is_in(code, Group::Separator))
}

#[builtin(name = "IntlChar::isISOControl")]
fn is_iso_control(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| is_in(code, Group::Control))
}

#[builtin(name = "IntlChar::isIDStart")]
fn is_id_start(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| has(code, "IDS"))
}

#[builtin(name = "IntlChar::isIDPart")]
fn is_id_part(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| has(code, "IDC"))
}

#[builtin(name = "IntlChar::isIDIgnorable")]
fn is_id_ignorable(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| is_in(code, Group::Control.union(Group::Format)) && !is_control_space(code))
}

#[builtin(name = "IntlChar::isMirrored")]
fn is_mirrored(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| has(code, "Bidi_M"))
}

#[builtin(name = "IntlChar::isUAlphabetic")]
fn is_u_alphabetic(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| has(code, "Alpha"))
}

#[builtin(name = "IntlChar::isULowercase")]
fn is_u_lowercase(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| has(code, "Lower"))
}

#[builtin(name = "IntlChar::isUUppercase")]
fn is_u_uppercase(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| has(code, "Upper"))
}

#[builtin(name = "IntlChar::isUWhiteSpace")]
fn is_u_white_space(codepoint: IntOrString) -> Throws<Option<bool>> {
    with_code(codepoint, |code| has(code, "White_Space"))
}
