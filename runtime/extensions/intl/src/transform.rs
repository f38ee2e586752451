//! The steps that a transliterator's id names, such as `NFD; [:Nonspacing Mark:] Remove; Lower`.

use icu_casemap::CaseMapper;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::{CodePointMapData, PropertyParser};
use unicode_segmentation::UnicodeSegmentation;

use crate::normalizer::Form;
use crate::table::Table;

static TRANSFORMS: Table = Table(include_str!("../tables/transforms.txt"));

const ANY_LATIN: &str = "";
pub const SCRIPTS: &str = "Arabic Armenian Bengali Cyrillic Devanagari Georgian Greek Gujarati Gurmukhi Han Hangul \
    Hebrew Hiragana Kannada Katakana Malayalam Oriya Syriac Tamil Telugu Thaana Thai";
pub const BGN_LANGUAGES: &str = "Amharic Arabic Armenian Azerbaijani Belarusian Bulgarian Georgian Greek Hebrew Kazakh \
    Kirghiz Macedonian Maldivian Mongolian Pashto Persian Russian Serbian Turkmen Ukrainian Uzbek";
/// Deeper sets are refused, which bounds the recursion.
const MAX_DEPTH: usize = 32;

/// Characters, as in `[^a-z[:Mark:]]`.
#[derive(Clone)]
enum Set {
    Range(char, char),
    Category(GeneralCategoryGroup),
    Script(Script),
    Union(Vec<Set>),
    Not(Box<Set>),
}

fn script_of(character: char) -> Script {
    CodePointMapData::<Script>::new().get(character)
}

impl Set {
    fn contains(&self, character: char) -> bool {
        match self {
            Set::Range(first, last) => (*first..=*last).contains(&character),
            Set::Category(group) => group.contains(CodePointMapData::<GeneralCategory>::new().get(character)),
            Set::Script(script) => script_of(character) == *script,
            Set::Union(sets) => sets.iter().any(|set| set.contains(character)),
            Set::Not(set) => !set.contains(character),
        }
    }

    fn named(name: &str) -> Option<Set> {
        if let Some(name) = name.strip_prefix('^') {
            return Set::named(name.trim_start_matches('^')).map(|set| Set::Not(set.into()));
        }
        let category = PropertyParser::<GeneralCategoryGroup>::new().get_loose(name).map(Set::Category);
        let script = || PropertyParser::<Script>::new().get_loose(name).map(Set::Script);
        category.or_else(script).or_else(|| name.eq_ignore_ascii_case("ascii").then_some(Set::Range('\0', '\x7F')))
    }

    fn take(text: &mut &str, depth: usize) -> Option<Set> {
        for (opening, closing) in [("[:", ":]"), ("\\p{", "}")] {
            if let Some(rest) = text.strip_prefix(opening) {
                let name;
                (name, *text) = rest.split_once(closing)?;
                return Set::named(name);
            }
        }
        let Some(rest) = text.strip_prefix('[') else {
            let first = take_character(text)?;
            let Some(rest) = text.strip_prefix('-').filter(|rest| !rest.starts_with(']')) else {
                return Some(Set::Range(first, first));
            };
            *text = rest;
            return Some(Set::Range(first, take_character(text)?));
        };
        *text = rest.strip_prefix('^').unwrap_or(rest).trim_start();
        let mut members = Vec::new();
        while !text.starts_with(']') {
            // Differences and intersections are left out.
            if depth > MAX_DEPTH || text.starts_with("-[") || text.starts_with('&') {
                return None;
            }
            members.push(Set::take(text, depth + 1)?);
            *text = text.trim_start();
        }
        *text = &text[1..];
        Some(if rest.starts_with('^') { Set::Not(Set::Union(members).into()) } else { Set::Union(members) })
    }
}

fn take_character(text: &mut &str) -> Option<char> {
    if let Some(rest) = text.strip_prefix("\\u") {
        let digits;
        (digits, *text) = rest.split_at_checked(4)?;
        return char::from_u32(u32::from_str_radix(digits, 16).ok()?);
    }
    let mut characters = text.strip_prefix('\\').unwrap_or(text).chars();
    let character = characters.next();
    *text = characters.as_str();
    character
}

#[derive(Clone)]
enum Action {
    Keep,
    Remove,
    Lower,
    Upper,
    Title,
    Normalize(Form),
    /// By a section of the table.
    Spell(String),
    GermanAscii,
}

#[derive(Clone)]
pub struct Step {
    filters: Vec<Set>,
    action: Action,
}

/// `None` if any part is unknown.
pub fn parse(id: &str) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    // A filter at the very start applies to every step.
    let mut overall = None;
    for part in id.split(';').map(|part| part.trim().trim_start_matches("::").trim()).filter(|part| !part.is_empty()) {
        let mut name = part;
        let filter = if name.starts_with(['[', '\\']) { Some(Set::take(&mut name, 0)?) } else { None };
        // What is in brackets is for the other direction.
        let name = name.split('(').next()?.trim().to_ascii_lowercase();
        if steps.is_empty() && overall.is_none() {
            overall = filter.clone();
        }
        if name.is_empty() && steps.is_empty() {
            continue;
        }
        let mut filters: Vec<Set> = overall.iter().cloned().chain(filter).collect();
        let is_among = |list: &str, word: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(word));
        let action = match name.strip_prefix("any-").unwrap_or(&name) {
            "null" => Action::Keep,
            "remove" => Action::Remove,
            "lower" => Action::Lower,
            "upper" => Action::Upper,
            "title" => Action::Title,
            "nfd" => Action::Normalize(Form::D),
            "nfkd" => Action::Normalize(Form::Kd),
            "nfc" => Action::Normalize(Form::C),
            "nfkc" => Action::Normalize(Form::Kc),
            "latin" | "latn" => Action::Spell(ANY_LATIN.into()),
            "latin-ascii" => Action::Spell(name.clone()),
            "de-ascii" => Action::GermanAscii,
            other => match other.split_once("-latin")? {
                (language, "/bgn") if is_among(BGN_LANGUAGES, language) => Action::Spell(other.into()),
                (script, "") if is_among(SCRIPTS, script) => {
                    filters.push(Set::Union(vec![Set::named(script)?, Set::Range('ー', 'ー')]));
                    Action::Spell(ANY_LATIN.into())
                }
                _ => return None,
            },
        };
        steps.push(Step { filters, action });
    }
    Some(steps).filter(|steps| !steps.is_empty())
}

impl Step {
    /// Acts on each run of the characters that the filters let through.
    pub fn apply(&self, mut text: &str) -> String {
        let is_chosen = |character| self.filters.iter().all(|filter| filter.contains(character));
        let mut output = String::with_capacity(text.len());
        while !text.is_empty() {
            let (chosen, rest) = text.split_at(text.find(|it| !is_chosen(it)).unwrap_or(text.len()));
            output += &self.action.apply(chosen);
            let passed;
            (passed, text) = rest.split_at(rest.find(is_chosen).unwrap_or(rest.len()));
            output += passed;
        }
        output
    }
}

impl Action {
    fn apply(&self, text: &str) -> String {
        match self {
            Action::Keep => text.into(),
            Action::Remove => String::new(),
            Action::Lower => text.to_lowercase(),
            Action::Upper => text.to_uppercase(),
            Action::Title => text.split_word_bounds().map(capitalized).collect(),
            Action::Normalize(form) => form.apply(text).into_owned(),
            Action::Spell(section) if section == "latin-ascii" => ascii(text),
            Action::Spell(section) => spell(section, text),
            Action::GermanAscii => ascii(&without_umlauts(text)),
        }
    }
}

fn capitalized(word: &str) -> String {
    let mut characters = word.chars();
    let first = characters.next().map(|first| CaseMapper::new().simple_titlecase(first));
    first.into_iter().chain(characters.as_str().to_lowercase().chars()).collect()
}

fn without_umlauts(text: &str) -> String {
    let text = Form::C.apply(text);
    let mut output = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let Some(index) = "äöüÄÖÜ".chars().position(|umlaut| umlaut == character) else {
            output.push(character);
            continue;
        };
        let is_small = character.is_lowercase() || text[at + character.len_utf8()..].starts_with(char::is_lowercase);
        output.extend([char::from(b"aouAOU"[index]), if is_small { 'e' } else { 'E' }]);
    }
    output
}

/// Takes the marks off Latin letters and digits, and spells what else has a likeness.
fn ascii(text: &str) -> String {
    let marks = Set::Category(GeneralCategoryGroup::NonspacingMark);
    let mut is_latin = false;
    let mut bare = Form::D.apply(text).into_owned();
    bare.retain(|character| {
        if marks.contains(character) {
            return !is_latin;
        }
        is_latin = character.is_ascii_digit() || script_of(character) == Script::Latin;
        true
    });
    spell("latin-ascii", &bare)
}

/// Writes each character as the table does alone, or after the character before it.
fn spell(section: &str, text: &str) -> String {
    let mut source = String::with_capacity(text.len());
    for character in Form::C.apply(text).chars() {
        match script_of(character) {
            Script::Hangul if section == ANY_LATIN => source += &Form::D.apply(&character.to_string()),
            _ => source.push(character),
        }
    }
    let mut output = String::with_capacity(source.len());
    let (mut previous, mut follows_han) = (0, false);
    for (start, character) in source.char_indices() {
        let end = start + character.len_utf8();
        let pair = &source[std::mem::replace(&mut previous, start)..end];
        let is_han = section == ANY_LATIN && script_of(character) == Script::Han;
        let ends_word = |last: char| last.is_alphabetic() || follows_han && ",.;:!?，、".contains(last);
        if is_han && output.ends_with(ends_word) {
            output.push(' ');
        }
        follows_han = is_han || follows_han && !character.is_alphanumeric();
        if character.is_ascii() {
            output.push(character);
        } else if let Some((dropped, added)) = TRANSFORMS.get(section, pair).and_then(|row| row.split_once('\t')) {
            output.truncate(output.strip_suffix(dropped).map_or(output.len(), str::len));
            output += added;
        } else {
            output += TRANSFORMS.get(section, &source[start..end]).unwrap_or(&source[start..end]);
        }
    }
    Form::C.apply(&output).into_owned()
}
