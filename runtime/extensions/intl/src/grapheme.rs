//! Text as the characters that a reader sees, each of which may be several code points.

use icu_casemap::CaseMapper;
use sengi_core::error::argument_error;
use sengi_core::{Array, OrFalse, Reference, Str, Throws, Value, builtin, constants};
use unicode_segmentation::UnicodeSegmentation;

use crate::locale::Tag;
use crate::normalizer::Form;
use crate::status::{Attempt, attempt, illegal, utf8};

constants! {
    const GRAPHEME_EXTR_COUNT: i64 = 0;
    const GRAPHEME_EXTR_MAXBYTES: i64 = 1;
    const GRAPHEME_EXTR_MAXCHARS: i64 = 2;
}

const LARGEST_COUNT: i64 = (1 << 30) - 1;

fn graphemes(bytes: &[u8]) -> Attempt<Vec<&str>> {
    Ok(utf8(bytes, "input string")?.graphemes(true).collect())
}

fn positive(count: i64, argument: usize) -> Throws<usize> {
    if !(1..=LARGEST_COUNT).contains(&count) {
        return Err(argument_error(
            argument,
            format_args!("must be greater than 0 and less than or equal to {LARGEST_COUNT}"),
        ));
    }
    Ok(count as usize)
}

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Matters,
    Folded,
    /// With a dotted and a dotless I.
    FoldedTurkic,
}

impl Case {
    fn ignored(locale: &[u8]) -> Case {
        let is_turkic = matches!(Tag::parse(&String::from_utf8_lossy(locale)).language.as_str(), "tr" | "az");
        if is_turkic { Case::FoldedTurkic } else { Case::Folded }
    }

    /// Is equal for graphemes that count as the same.
    fn key(self, grapheme: &str) -> String {
        let folded = match self {
            Case::Matters => grapheme.into(),
            Case::Folded => CaseMapper::new().fold_string(grapheme),
            Case::FoldedTurkic => CaseMapper::new().fold_turkic_string(grapheme),
        };
        Form::D.apply(&folded).into_owned()
    }

    /// The keys between bytes that UTF-8 never has, so that a search for bytes finds only whole graphemes.
    fn searchable(self, graphemes: &[&str]) -> Vec<u8> {
        let mut bytes = vec![BOUNDARY];
        for grapheme in graphemes {
            bytes.extend(self.key(grapheme).bytes());
            bytes.push(BOUNDARY);
        }
        bytes
    }
}

const BOUNDARY: u8 = 0xFF;

#[derive(Clone, Copy, PartialEq)]
enum Occurrence {
    First,
    Last,
}

fn find(haystack: &[&str], needle: &[&str], offset: i64, case: Case, wanted: Occurrence) -> Throws<Option<usize>> {
    let total = haystack.len();
    if offset.unsigned_abs() > total as u64 {
        return Err(argument_error(3, "must be contained in argument #1 ($haystack)"));
    }
    let position = if offset < 0 { total - offset.unsigned_abs() as usize } else { offset as usize };
    let limits_end = offset < 0 && wanted == Occurrence::Last;
    let range = if limits_end { 0..total.min(position + needle.len()) } else { position..total };
    let (text, needle) = (case.searchable(&haystack[range.clone()]), case.searchable(needle));
    let found = match wanted {
        Occurrence::First => memchr::memmem::find(&text, &needle),
        Occurrence::Last => memchr::memmem::rfind(&text, &needle),
    };
    Ok(found.map(|at| range.start + memchr::memchr_iter(BOUNDARY, &text[..at]).count()))
}

fn position(haystack: &[u8], needle: &[u8], offset: i64, case: Case, wanted: Occurrence) -> Throws<OrFalse<usize>> {
    let found = attempt(|| Ok(find(&graphemes(haystack)?, &graphemes(needle)?, offset, case, wanted)?))?;
    Ok(found.0.flatten().into())
}

fn part(haystack: &[u8], needle: &[u8], is_before: bool, case: Case) -> Throws<OrFalse<String>> {
    let found = attempt(|| {
        let haystack = graphemes(haystack)?;
        let at = find(&haystack, &graphemes(needle)?, 0, case, Occurrence::First)?;
        Ok(at.map(|at| if is_before { haystack[..at].concat() } else { haystack[at..].concat() }))
    })?;
    Ok(found.0.flatten().into())
}

#[builtin]
fn grapheme_strpos(
    haystack: &[u8],
    needle: &[u8],
    #[default(0)] offset: i64,
    #[default("")]
    #[name("locale")]
    _locale: &[u8],
) -> Throws<OrFalse<usize>> {
    position(haystack, needle, offset, Case::Matters, Occurrence::First)
}

#[builtin]
fn grapheme_stripos(
    haystack: &[u8],
    needle: &[u8],
    #[default(0)] offset: i64,
    #[default("")] locale: &[u8],
) -> Throws<OrFalse<usize>> {
    position(haystack, needle, offset, Case::ignored(locale), Occurrence::First)
}

#[builtin]
fn grapheme_strrpos(
    haystack: &[u8],
    needle: &[u8],
    #[default(0)] offset: i64,
    #[default("")]
    #[name("locale")]
    _locale: &[u8],
) -> Throws<OrFalse<usize>> {
    position(haystack, needle, offset, Case::Matters, Occurrence::Last)
}

#[builtin]
fn grapheme_strripos(
    haystack: &[u8],
    needle: &[u8],
    #[default(0)] offset: i64,
    #[default("")] locale: &[u8],
) -> Throws<OrFalse<usize>> {
    position(haystack, needle, offset, Case::ignored(locale), Occurrence::Last)
}

#[builtin]
fn grapheme_strstr(
    haystack: &[u8],
    needle: &[u8],
    #[default(false)]
    #[name("beforeNeedle")]
    is_before: bool,
    #[default("")]
    #[name("locale")]
    _locale: &[u8],
) -> Throws<OrFalse<String>> {
    part(haystack, needle, is_before, Case::Matters)
}

#[builtin]
fn grapheme_stristr(
    haystack: &[u8],
    needle: &[u8],
    #[default(false)]
    #[name("beforeNeedle")]
    is_before: bool,
    #[default("")] locale: &[u8],
) -> Throws<OrFalse<String>> {
    part(haystack, needle, is_before, Case::ignored(locale))
}

#[builtin(returns = "int|false|null")]
fn grapheme_strlen(string: &[u8]) -> Throws<Value> {
    Ok(attempt(|| Ok(utf8(string, "input string")?.graphemes(true).count()))?.0.into())
}

#[builtin]
fn grapheme_substr(
    string: &[u8],
    offset: i64,
    #[default(null)] length: Option<i64>,
    #[default("")]
    #[name("locale")]
    _locale: &[u8],
) -> Throws<OrFalse<String>> {
    attempt(|| {
        let all = graphemes(string)?;
        let total = all.len() as i64;
        let start = if offset < 0 { (total + offset).max(0) } else { offset.min(total) };
        let end = match length {
            None => total,
            Some(length @ ..0) => (total + length).max(start),
            Some(length) => start.saturating_add(length).min(total),
        };
        Ok(all[start as usize..end as usize].concat())
    })
}

#[builtin]
fn grapheme_str_split(string: &[u8], #[default(1)] length: i64) -> Throws<OrFalse<Array>> {
    let length = positive(length, 2)?;
    attempt(|| Ok(Array::list(graphemes(string)?.chunks(length).map(<[&str]>::concat))))
}

#[builtin]
fn grapheme_levenshtein(
    string1: &[u8],
    string2: &[u8],
    #[default(1)] insertion_cost: i64,
    #[default(1)] replacement_cost: i64,
    #[default(1)] deletion_cost: i64,
    #[default("")]
    #[name("locale")]
    _locale: &[u8],
) -> Throws<OrFalse<usize>> {
    let (insertion, replacement) = (positive(insertion_cost, 3)?, positive(replacement_cost, 4)?);
    let deletion = positive(deletion_cost, 5)?;
    attempt(|| {
        let targets: Vec<String> = graphemes(string2)?.into_iter().map(|it| Case::Matters.key(it)).collect();
        let mut costs: Vec<usize> = (0..=targets.len()).map(|count| count * insertion).collect();
        for source in graphemes(string1)? {
            let source = Case::Matters.key(source);
            let mut diagonal = costs[0];
            costs[0] += deletion;
            for (index, target) in targets.iter().enumerate() {
                let replaced = diagonal + if *target == source { 0 } else { replacement };
                diagonal = costs[index + 1];
                costs[index + 1] = replaced.min(diagonal + deletion).min(costs[index] + insertion);
            }
        }
        Ok(costs[targets.len()])
    })
}

#[builtin]
fn grapheme_extract(
    haystack: &Str,
    size: i64,
    #[default(GRAPHEME_EXTR_COUNT)] r#type: i64,
    #[default(0)] offset: i64,
    #[optional] next: Option<&Reference>,
) -> Throws<OrFalse<Str>> {
    let offset = if offset < 0 { offset + haystack.len() as i64 } else { offset };
    let report = |position: i64| next.map_or(Ok(()), |next| next.set(position));
    report(offset)?;
    let measure: fn(&str) -> usize = match r#type {
        GRAPHEME_EXTR_COUNT => |_| 1,
        GRAPHEME_EXTR_MAXBYTES => str::len,
        GRAPHEME_EXTR_MAXCHARS => |grapheme| grapheme.chars().count(),
        _ => {
            return Err(argument_error(
                3,
                "must be one of GRAPHEME_EXTR_COUNT, GRAPHEME_EXTR_MAXBYTES, or GRAPHEME_EXTR_MAXCHARS",
            ));
        }
    };
    attempt(|| {
        let offset = usize::try_from(offset).ok().filter(|&offset| offset < haystack.len());
        let offset = offset.ok_or_else(|| illegal("start not contained in string"))?;
        let mut room = usize::try_from(size).map_err(|_| argument_error(2, "must be greater than or equal to 0"))?;
        let start = (offset..haystack.len())
            .find(|&at| haystack[at] & 0xC0 != 0x80)
            .ok_or_else(|| illegal("start does not index a byte that is the start of a UTF-8 character"))?;
        let rest = match haystack.as_utf8() {
            Some(text) => &text[start..],
            None => haystack[start..].utf8_chunks().next().map_or("", |chunk| chunk.valid()),
        };
        let mut end = start;
        for grapheme in rest.graphemes(true) {
            let Some(left) = room.checked_sub(measure(grapheme)) else { break };
            room = left;
            end += grapheme.len();
        }
        report(end as i64)?;
        Ok(haystack.slice(start..end))
    })
}
