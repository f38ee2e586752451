//! What the runs of an instrumented program have seen. Users keep these files, so the format has a version.
//!
//! ```text
//! sengi profile 1
//! 0d3c52f7a1b09e44 1200 a - list o App\Item
//! end 1
//! ```
//!
//! A line has a probe's key, how often it ran, and the kinds and the class of its values. For arrays, it then has their
//! keys, and the kinds and the class of their first elements. `-` stands for none, and `*` for several.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use crate::tag::Kinds;

/// Names the file that an instrumented program adds to.
pub const VARIABLE: &str = "SENGI_PROFILE";
const HEADING: &str = "sengi profile ";
const VERSION: &str = "1";

const LETTERS: [(char, Kinds); 8] = [
    ('n', Kinds::NULL),
    ('b', Kinds::BOOL),
    ('i', Kinds::INT),
    ('f', Kinds::FLOAT),
    ('s', Kinds::STRING),
    ('a', Kinds::ARRAY),
    ('o', Kinds::OBJECT),
    ('r', Kinds::RESOURCE),
];

/// By the key of each probe that has run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile(pub BTreeMap<u64, Observation>);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    pub count: u64,
    pub values: Values,
    /// Of the arrays that were not empty: `list`, `ints` or `strings`.
    pub keys: Sole,
    pub elements: Values,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Values {
    pub kinds: Kinds,
    pub class: Sole,
}

/// A word, as long as all agree on it.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Sole {
    #[default]
    None,
    One(String),
    Several,
}

impl Sole {
    pub fn add(&mut self, word: &str) {
        match self {
            // An anonymous class has no name to write down.
            Sole::None if word.chars().all(|it| !it.is_whitespace() && !it.is_control()) => {
                *self = Sole::One(word.into())
            }
            Sole::One(known) if known == word => {}
            _ => *self = Sole::Several,
        }
    }

    fn merge(&mut self, other: &Sole) {
        match other {
            Sole::None => {}
            Sole::One(word) => self.add(word),
            Sole::Several => *self = Sole::Several,
        }
    }

    fn parse(word: &str) -> Sole {
        match word {
            "-" => Sole::None,
            "*" => Sole::Several,
            _ => Sole::One(word.into()),
        }
    }
}

impl Default for Values {
    fn default() -> Values {
        Values { kinds: Kinds::empty(), class: Sole::None }
    }
}

impl Values {
    fn merge(&mut self, other: &Values) {
        self.kinds |= other.kinds;
        self.class.merge(&other.class);
    }

    fn parse(letters: &str, class: &str) -> Option<Values> {
        let kind = |letter| LETTERS.iter().find(|it| it.0 == letter).map(|it| it.1);
        let kinds = letters.trim_start_matches('-').chars().map(kind).collect::<Option<_>>()?;
        Some(Values { kinds, class: Sole::parse(class) })
    }
}

impl Profile {
    pub fn merge(&mut self, other: &Profile) {
        for (&key, more) in &other.0 {
            let known = self.0.entry(key).or_default();
            known.count = known.count.saturating_add(more.count);
            known.values.merge(&more.values);
            known.keys.merge(&more.keys);
            known.elements.merge(&more.elements);
        }
    }

    /// An error says what is wrong with the file.
    pub fn parse(bytes: &[u8]) -> Result<Profile, String> {
        let text = String::from_utf8_lossy(bytes);
        let mut lines = text.lines();
        match lines.next().and_then(|first| first.strip_prefix(HEADING)) {
            Some(VERSION) => {}
            Some(other) => return Err(format!("it has version {}, and only {VERSION} is known", other.escape_debug())),
            None => return Err("it is not a profile".into()),
        }
        let stated = lines.next_back().and_then(|last| last.strip_prefix("end ")?.parse().ok());
        let parse = |(line, number)| parse_line(line).ok_or_else(|| format!("its line {number} is damaged"));
        let profile = Profile(lines.zip(2..).map(parse).collect::<Result<_, _>>()?);
        if stated == Some(profile.0.len()) { Ok(profile) } else { Err("it is incomplete".into()) }
    }
}

fn parse_line(line: &str) -> Option<(u64, Observation)> {
    let [key, count, kinds, class, keys, inner_kinds, inner_class] = line.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let (values, elements) = (Values::parse(kinds, class)?, Values::parse(inner_kinds, inner_class)?);
    let observation = Observation { count: count.parse().ok()?, values, keys: Sole::parse(keys), elements };
    Some((u64::from_str_radix(key, 16).ok()?, observation))
}

impl Display for Sole {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Sole::None => "-",
            Sole::One(word) => word,
            Sole::Several => "*",
        })
    }
}

impl Display for Values {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let letters: String = LETTERS.iter().filter(|it| self.kinds.contains(it.1)).map(|it| it.0).collect();
        write!(f, "{} {}", if letters.is_empty() { "-" } else { &letters }, self.class)
    }
}

impl Display for Profile {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADING}{VERSION}")?;
        for (key, Observation { count, values, keys, elements }) in &self.0 {
            writeln!(f, "{key:016x} {count} {values} {keys} {elements}")?;
        }
        writeln!(f, "end {}", self.0.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST_VERSION: &str = "sengi profile 1\n000000000000002a 3 na - list o App\\Item\nend 1\n";

    #[test]
    fn the_first_version_is_read_and_written_whole() {
        assert_eq!(Profile::parse(FIRST_VERSION.as_bytes()).unwrap().to_string(), FIRST_VERSION);
    }

    #[test]
    fn runs_add_up() {
        let mut profile = Profile::parse(FIRST_VERSION.as_bytes()).unwrap();
        profile.merge(&Profile::parse(b"sengi profile 1\n2a 4 ia - list o Other\nend 1").unwrap());
        assert_eq!(profile.to_string().lines().nth(1), Some("000000000000002a 7 nia - list o *"));
    }

    #[test]
    fn every_truncation_is_refused() {
        for end in 0..FIRST_VERSION.len() - 1 {
            assert!(Profile::parse(&FIRST_VERSION.as_bytes()[..end]).is_err(), "{end}");
        }
    }
}
