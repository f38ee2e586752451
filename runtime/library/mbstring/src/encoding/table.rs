//! Character tables, read from the `tables` folder on first use.
//!
//! A *key* is a character's bytes as a big-endian number. A file has these lines, with numbers in hexadecimal:
//!
//! | Line | Means |
//! |---|---|
//! | `base NAME` | Start with what that encoding reads |
//! | `drop KEYS` | but not these |
//! | `read KEYS CODES` | The first key reads as these code points, joined by `+`, and each further key as the next one |
//! | `text KEY TEXT` | The keys from this one on read as the characters of the text |
//! | `write CODES KEY` | Where writing is not by the lowest key that reads so. `-` is none |
//! | `unwritten KEYS` | These are only read |
//! | `prefix KEYS` | These bytes take another with them, even if that makes no character |
//! | `apart KEYS` | except in these pairs, where only the first is malformed |
//! | `size KEYS SIZE` | The size that functions which do not decode take a character with such a first byte to have |

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Encoding, MALFORMED};

/// What one key reads as. A few are a letter and an accent, or a sequence for an emoji.
pub type Codes = SmallVec<[u32; 2]>;

pub struct Table {
    source: &'static str,
    reading: OnceLock<Reading>,
    writing: OnceLock<Writing>,
}

#[derive(Default)]
struct Reading {
    codes: FxHashMap<u32, Codes>,
    prefixes: FxHashSet<u32>,
    apart: FxHashSet<u32>,
    sizes: FxHashMap<u32, usize>,
}

#[derive(Default)]
struct Writing {
    keys: FxHashMap<Codes, Option<u32>>,
    /// For the first code point of sequences, the length of the longest.
    longest: FxHashMap<u32, usize>,
}

fn number(text: &str) -> u32 {
    u32::from_str_radix(text, 16).expect("the tables are well formed")
}

pub fn span(text: &str) -> RangeInclusive<u32> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    number(first)..=number(last)
}

fn sequence(text: &str) -> Codes {
    text.split('+').map(number).collect()
}

impl Table {
    pub const fn new(source: &'static str) -> Table {
        Table { source, reading: OnceLock::new(), writing: OnceLock::new() }
    }

    fn lines(&self) -> impl Iterator<Item = [&'static str; 3]> {
        self.source.lines().map(|line| {
            let mut words = line.splitn(3, ' ');
            [(); 3].map(|()| words.next().unwrap_or_default())
        })
    }

    fn reading(&self) -> &Reading {
        self.reading.get_or_init(|| {
            let mut reading = Reading::default();
            for line in self.lines() {
                reading.add(line);
            }
            reading
        })
    }

    fn writing(&self) -> &Writing {
        self.writing.get_or_init(|| {
            let mut keys = FxHashMap::<Codes, Option<u32>>::default();
            let unwritten = self.lines().find(|[kind, ..]| *kind == "unwritten").map(|[_, keys, _]| span(keys));
            for (&key, codes) in &self.reading().codes {
                if unwritten.as_ref().is_some_and(|unwritten| unwritten.contains(&key)) {
                    continue;
                }
                let lowest = keys.entry(codes.clone()).or_insert(Some(key));
                *lowest = (*lowest).min(Some(key));
            }
            for [_, codes, key] in self.lines().filter(|[kind, ..]| *kind == "write") {
                keys.insert(sequence(codes), (key != "-").then(|| number(key)));
            }
            let mut longest = FxHashMap::default();
            for codes in keys.keys().filter(|codes| codes.len() > 1) {
                let length = longest.entry(codes[0]).or_insert(0);
                *length = codes.len().max(*length);
            }
            Writing { keys, longest }
        })
    }

    pub fn read(&self, key: u32) -> Option<&[u32]> {
        self.reading().codes.get(&key).map(Codes::as_slice)
    }

    pub fn push_read(&self, key: u32, codes: &mut Vec<u32>) {
        codes.extend_from_slice(self.read(key).unwrap_or(&[MALFORMED]));
    }

    pub fn is_prefix(&self, key: u32) -> bool {
        self.reading().prefixes.contains(&key)
    }

    pub fn falls_apart(&self, key: u32) -> bool {
        self.reading().apart.contains(&key)
    }

    pub fn size(&self, lead: u8) -> usize {
        self.reading().sizes.get(&lead.into()).copied().unwrap_or(1)
    }

    /// Whether the table says anything of a code point, even that it cannot be written.
    pub fn mentions(&self, code: u32) -> bool {
        self.writing().keys.contains_key(&[code][..])
    }

    /// The key for the longest start of `codes` that has one, and the length of that start.
    pub fn write(&self, codes: &[u32]) -> Option<(u32, usize)> {
        let Writing { keys, longest } = self.writing();
        let longest = longest.get(codes.first()?).map_or(1, |&length| length.min(codes.len()));
        (1..=longest).rev().find_map(|length| Some(((*keys.get(&codes[..length])?)?, length)))
    }
}

impl Reading {
    fn add(&mut self, line: [&str; 3]) {
        match line {
            ["base", name, _] => {
                let base = Encoding::named(name.as_bytes()).and_then(|base| base.scheme.table());
                self.codes = base.expect("a base has a table").reading().codes.clone();
            }
            ["drop", keys, _] => {
                for key in span(keys) {
                    self.codes.remove(&key);
                }
            }
            ["read", keys, codes] => {
                let mut codes = sequence(codes);
                for key in span(keys) {
                    self.codes.insert(key, codes.clone());
                    codes[0] += 1;
                }
            }
            ["text", first, text] => {
                self.codes
                    .extend((number(first)..).zip(text.chars().map(|letter| Codes::from_slice(&[letter.into()]))));
            }
            ["prefix", keys, _] => self.prefixes.extend(span(keys)),
            ["apart", keys, _] => self.apart.extend(span(keys)),
            ["size", keys, size] => self.sizes.extend(span(keys).map(|lead| (lead, number(size) as usize))),
            _ => {}
        }
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Table) -> bool {
        std::ptr::eq(self, other)
    }
}
