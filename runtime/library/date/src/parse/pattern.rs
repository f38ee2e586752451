//! A small pattern language for the date grammar. Unlike a regular expression, it finds the longest match.
//!
//! | Form | Matches |
//! |---|---|
//! | `a`, `A` | A lowercase letter in either case; any other byte as it is |
//! | `[a-z.]` | One of these bytes |
//! | `(a\|b)` | Either |
//! | `?`, `*`, `+`, `{2,4}` | Repetitions |
//! | `<name>` | A symbol that was defined before, whose text is captured if it has a meaning |

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

type ByteSet = Box<[bool; 256]>;

pub enum Pattern<M> {
    Bytes(ByteSet),
    Sequence(Vec<Pattern<M>>),
    /// Each option comes with the bytes that it can start with, which rules out most at a glance.
    Choice(Vec<(ByteSet, Pattern<M>)>),
    Repeat(Box<Pattern<M>>, Range<usize>),
    Symbol(Rc<Pattern<M>>, Option<M>),
}

pub type Symbols<M> = HashMap<&'static [u8], (Rc<Pattern<M>>, Option<M>)>;

/// The meaning and the span of each captured symbol, in order.
pub type Captures<M> = Vec<(M, Range<usize>)>;

/// What a match goes on with, given where it has got to.
type Continuation<'a, M> = &'a mut dyn FnMut(usize, &mut Captures<M>);

impl<M: Copy> Pattern<M> {
    pub fn compile(source: &str, symbols: &Symbols<M>) -> Self {
        Reader { source: source.as_bytes(), symbols }.choice()
    }

    /// The length of the longest match at the start of `text`. Among equals, the first alternative wins.
    pub fn longest_match(&self, text: &[u8]) -> Option<(usize, Captures<M>)> {
        let mut best: Option<(usize, Captures<M>)> = None;
        self.each_match(text, 0, &mut Vec::new(), &mut |end, captures| {
            if best.as_ref().is_none_or(|(longest, _)| end > *longest) {
                best = Some((end, captures.clone()));
            }
        });
        best
    }

    /// Adds the bytes that a match can start with, and says whether it can be empty.
    fn add_first_bytes(&self, set: &mut [bool; 256]) -> bool {
        let mut add = |bytes: &ByteSet| {
            for (has, adds) in set.iter_mut().zip(bytes.iter()) {
                *has |= adds;
            }
        };
        match self {
            Pattern::Bytes(bytes) => add(bytes),
            // An option that can be empty has every byte.
            Pattern::Choice(options) => {
                for (bytes, _) in options.iter() {
                    add(bytes);
                }
            }
            Pattern::Sequence(parts) => return parts.iter().all(|part| part.add_first_bytes(set)),
            Pattern::Repeat(inner, counts) => return inner.add_first_bytes(set) || counts.start == 0,
            Pattern::Symbol(inner, _) => return inner.add_first_bytes(set),
        }
        false
    }

    fn each_match(&self, text: &[u8], start: usize, captures: &mut Captures<M>, then: Continuation<M>) {
        match self {
            Pattern::Bytes(set) if text.get(start).is_some_and(|&byte| set[usize::from(byte)]) => {
                then(start + 1, captures)
            }
            Pattern::Bytes(_) => {}
            Pattern::Sequence(parts) => Self::each_sequence_match(parts, text, start, captures, then),
            Pattern::Choice(options) => {
                for (_, option) in
                    options.iter().filter(|(first, _)| text.get(start).is_none_or(|&byte| first[usize::from(byte)]))
                {
                    option.each_match(text, start, captures, then);
                }
            }
            Pattern::Repeat(inner, counts) if let Pattern::Bytes(set) = &**inner => {
                let run = text[start..].iter().take(counts.end - 1).take_while(|&&byte| set[usize::from(byte)]).count();
                for count in (counts.start..=run).rev() {
                    then(start + count, captures);
                }
            }
            Pattern::Repeat(inner, counts) => inner.each_repetition(counts.clone(), text, start, captures, then),
            Pattern::Symbol(inner, None) => inner.each_match(text, start, captures, then),
            Pattern::Symbol(inner, Some(meaning)) => inner.each_match(text, start, captures, &mut |end, captures| {
                captures.push((*meaning, start..end));
                then(end, captures);
                captures.pop();
            }),
        }
    }

    fn each_sequence_match(
        mut parts: &[Self],
        text: &[u8],
        mut start: usize,
        captures: &mut Captures<M>,
        then: Continuation<M>,
    ) {
        // Single bytes leave no choice to come back to.
        while let [Pattern::Bytes(set), rest @ ..] = parts {
            if !text.get(start).is_some_and(|&byte| set[usize::from(byte)]) {
                return;
            }
            (parts, start) = (rest, start + 1);
        }
        match parts {
            [] => then(start, captures),
            [last] => last.each_match(text, start, captures, then),
            [first, rest @ ..] => first.each_match(text, start, captures, &mut |end, captures| {
                Self::each_sequence_match(rest, text, end, captures, then)
            }),
        }
    }

    fn each_repetition(
        &self,
        counts: Range<usize>,
        text: &[u8],
        start: usize,
        captures: &mut Captures<M>,
        then: Continuation<M>,
    ) {
        if counts.end > 1 {
            let fewer = counts.start.saturating_sub(1)..counts.end - 1;
            self.each_match(text, start, captures, &mut |end, captures| {
                self.each_repetition(fewer.clone(), text, end, captures, then);
            });
        }
        if counts.start == 0 {
            then(start, captures);
        }
    }
}

/// More repetitions than any date has. The limit keeps the search small on hostile input.
const MANY: usize = 64;

struct Reader<'a, M> {
    source: &'a [u8],
    symbols: &'a Symbols<M>,
}

impl<'a, M: Copy> Reader<'a, M> {
    fn eat(&mut self, byte: u8) -> bool {
        self.source.strip_prefix(&[byte]).inspect(|rest| self.source = rest).is_some()
    }

    fn until(&mut self, closing: u8) -> &'a [u8] {
        let end = self.source.iter().position(|&byte| byte == closing).expect("the grammar's brackets are closed");
        let inner = &self.source[..end];
        self.source = &self.source[end + 1..];
        inner
    }

    fn choice(&mut self) -> Pattern<M> {
        let mut options = vec![self.sequence()];
        while self.eat(b'|') {
            options.push(self.sequence());
        }
        if options.len() == 1 {
            return options.remove(0);
        }
        let guarded = |option: Pattern<M>| {
            let mut first = Box::new([false; 256]);
            if option.add_first_bytes(&mut first) {
                first.fill(true);
            }
            (first, option)
        };
        Pattern::Choice(options.into_iter().map(guarded).collect())
    }

    fn sequence(&mut self) -> Pattern<M> {
        let mut parts = Vec::new();
        while let [first, rest @ ..] = self.source
            && !b"|)".contains(first)
        {
            self.source = rest;
            let atom = self.atom(*first);
            parts.push(match self.repetition() {
                Some(counts) => Pattern::Repeat(Box::new(atom), counts),
                None => atom,
            });
        }
        if parts.len() == 1 { parts.remove(0) } else { Pattern::Sequence(parts) }
    }

    fn atom(&mut self, first: u8) -> Pattern<M> {
        let mut set = Box::new([false; 256]);
        match first {
            b'(' => {
                let inner = self.choice();
                self.eat(b')');
                return inner;
            }
            b'<' => {
                let (inner, meaning) = &self.symbols[self.until(b'>')];
                return Pattern::Symbol(inner.clone(), *meaning);
            }
            b'[' => {
                let mut members = self.until(b']');
                while let [low, b'-', high, rest @ ..] | [low @ high, rest @ ..] = members {
                    set[usize::from(*low)..=usize::from(*high)].fill(true);
                    members = rest;
                }
            }
            _ => (set[usize::from(first)], set[usize::from(first.to_ascii_uppercase())]) = (true, true),
        }
        Pattern::Bytes(set)
    }

    fn repetition(&mut self) -> Option<Range<usize>> {
        if self.eat(b'{') {
            let number = |digits: &[u8]| digits.iter().fold(0, |sum, digit| sum * 10 + usize::from(digit - b'0'));
            return Some(number(self.until(b','))..number(self.until(b'}')) + 1);
        }
        [(b'?', 0..2), (b'*', 0..MANY), (b'+', 1..MANY)]
            .into_iter()
            .find_map(|(sign, counts)| self.eat(sign).then_some(counts))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_alternative_wins_and_captures() {
        let number = (Rc::new(Pattern::compile("[0-9]{1,2}", &Symbols::new())), Some('n'));
        let pattern = Pattern::compile("<n>|<n>(st|t)?<n>", &Symbols::from([(&b"n"[..], number)]));
        assert_eq!(pattern.longest_match(b"12T345"), Some((5, vec![('n', 0..2), ('n', 3..5)])));
        assert_eq!(pattern.longest_match(b"x"), None);
    }
}
