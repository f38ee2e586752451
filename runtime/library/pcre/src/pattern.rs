//! Compiles patterns with their delimiters and modifiers, and keeps them for the next use.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use sengi_core::error::warning;
use sengi_core::name_table::NameTable;
use sengi_core::process::lessons;
use sengi_core::setting::Setting;
use sengi_core::{Array, Global, Raw, Str, Throws, settings};
use sengi_pcre2::{Match, MatchError, Options, Regex};

use crate::status::LAST_ERROR;

settings! {
    JIT = Setting::new("pcre.jit", "1");
}

const CACHE_SIZE: usize = 4096;

static CACHE: Global<RefCell<NameTable<Rc<Pattern>>>> = Global::new(RefCell::new(NameTable::new()));

/// The keys of a match, and the number of the group for each.
pub(crate) type Keys = (Array, Vec<usize>);

pub struct Pattern {
    pub regex: Regex,
    /// By group; empty if none has a name.
    pub names: Vec<Option<Str>>,
    /// By the number of groups that a match has. Empty if no group has a name, or two have the same.
    keys: Vec<OnceCell<Keys>>,
    /// Left by the last search for the next.
    pub(crate) spare: Cell<Option<Box<Match>>>,
}

impl Pattern {
    pub fn new(mut regex: Regex) -> Pattern {
        if JIT.is_on() {
            regex.compile_natively();
        }
        let mut names = Vec::new();
        for (group, name) in regex.names() {
            names.resize(regex.group_count(), None);
            names[group] = Some(Str::new(name));
        }
        let repeats_names = regex.names().zip(regex.names().skip(1)).any(|(first, second)| first.1 == second.1);
        let keys = if names.is_empty() || repeats_names { Vec::new() } else { vec![OnceCell::new(); names.len() + 1] };
        Pattern { regex, names, keys, spare: Cell::new(None) }
    }

    /// The keys of a match with so many groups, if every such match has the same and is no list.
    #[inline]
    pub(crate) fn keys(&self, count: usize) -> Option<&Keys> {
        Some(self.keys.get(count)?.get_or_init(|| keys_of(&self.names[..count])))
    }

    /// `None` after a warning.
    #[inline]
    pub fn get(source: &Str) -> Throws<Option<Rc<Pattern>>> {
        let cached = CACHE.borrow().get(source).cloned();
        if cached.is_some() { Ok(cached) } else { Pattern::add(source) }
    }

    #[cold]
    fn add(source: &Str) -> Throws<Option<Rc<Pattern>>> {
        let pattern = match compile(source) {
            Ok(regex) => Rc::new(Pattern::new(regex)),
            Err(problem) => {
                let reported = warning(problem);
                LAST_ERROR.set(Some(MatchError::Internal));
                return reported.map(|()| None);
            }
        };
        if lessons::are_wanted() && JIT.is_on() && LEARNED.borrow().len() < MOST_LEARNED {
            lessons::note(learn, source);
        }
        let mut cache = CACHE.borrow_mut();
        if cache.items().len() == CACHE_SIZE {
            *cache = NameTable::new();
        }
        cache.insert(source.lasting(), pattern.clone());
        Ok(Some(pattern))
    }
}

/// The patterns that a server has ready for every request. They are never freed, since their code may fill a mapping.
static LEARNED: Global<RefCell<Vec<Rc<Pattern>>>> = Global::new(RefCell::new(Vec::new()));
const MOST_LEARNED: usize = CACHE_SIZE * 3 / 4;

fn learn(source: &[u8]) {
    if CACHE.borrow().get(source).is_some() || LEARNED.borrow().len() == MOST_LEARNED {
        return;
    }
    if let Ok(regex) = compile(source) {
        crate::search::prepare();
        let pattern = Rc::new(Pattern::new(regex));
        CACHE.borrow_mut().insert(source, pattern.clone());
        LEARNED.borrow_mut().push(pattern);
    }
}

fn keys_of(names: &[Option<Str>]) -> Keys {
    let (mut keys, mut groups) = (Array::with_hash_capacity(names.len() + names.iter().flatten().count()), Vec::new());
    for (group, name) in names.iter().enumerate() {
        if let Some(name) = name {
            keys.add(name, true);
        }
        keys.add(group, true);
        groups.resize(keys.len(), group);
    }
    (keys, groups)
}

fn compile(source: &[u8]) -> Result<Regex, String> {
    let (body, modifiers) = split_at_delimiters(source)?;
    let mut options = Options::empty();
    for modifier in modifiers {
        options |= match modifier {
            b'A' => Options::ANCHORED,
            b'D' => Options::DOLLAR_END_ONLY,
            b'i' => Options::CASELESS,
            b'J' => Options::DUPLICATE_NAMES,
            b'm' => Options::MULTILINE,
            b'n' => Options::NO_AUTO_CAPTURE,
            b's' => Options::DOT_ALL,
            b'u' => Options::UNICODE,
            b'U' => Options::UNGREEDY,
            b'x' => Options::EXTENDED,
            b'r' | b'S' | b'X' | b' ' | b'\n' | b'\r' => Options::empty(),
            0 => return Err("NUL byte is not a valid modifier".to_owned()),
            _ => return Err(format!("Unknown modifier '{}'", Raw(&[*modifier]))),
        };
    }
    Regex::compile(body, options, modifiers.contains(&b'r'))
        .map_err(|error| format!("Compilation failed: {} at offset {}", error.message, error.offset))
}

/// The expression, and the modifiers behind it.
fn split_at_delimiters(source: &[u8]) -> Result<(&[u8], &[u8]), String> {
    let blanks = source.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count();
    let (&opening, rest) = source[blanks..].split_first().ok_or("Empty regular expression")?;
    if opening.is_ascii_alphanumeric() || matches!(opening, b'\\' | 0) {
        return Err("Delimiter must not be alphanumeric, backslash, or NUL byte".to_owned());
    }
    let closing = b"([{<".iter().position(|&bracket| bracket == opening).map_or(opening, |index| b")]}>"[index]);
    let (mut position, mut depth) = (0, 0);
    while let Some(&byte) = rest.get(position) {
        match byte {
            b'\\' => position += 1,
            _ if byte == closing && depth == 0 => return Ok((&rest[..position], &rest[position + 1..])),
            _ if byte == closing => depth -= 1,
            _ if byte == opening => depth += 1,
            _ => {}
        }
        position += 1;
    }
    let kind = if opening == closing { "" } else { "matching " };
    Err(format!("No ending {kind}delimiter '{}' found", Raw(&[closing])))
}

#[cfg(test)]
mod tests {
    use super::split_at_delimiters;

    #[test]
    fn brackets_nest_and_escapes_hide_delimiters() {
        assert_eq!(split_at_delimiters(br" (a(b)\))i"), Ok((&br"a(b)\)"[..], &b"i"[..])));
        assert_eq!(split_at_delimiters(br"/a\/"), Err("No ending delimiter '/' found".to_owned()));
    }
}
