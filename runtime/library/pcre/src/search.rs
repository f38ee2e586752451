//! Goes through the matches of a pattern in a string.

use std::cell::LazyCell;
use std::ops::Range;

use sengi_core::setting::{Setting, quantity};
use sengi_core::{Global, Str, Throws, settings};
use sengi_pcre2::{Context, Match, Options, Regex, Start, Subject};

use crate::pattern::Pattern;
use crate::status::LAST_ERROR;

settings! {
    BACKTRACK_LIMIT = Setting::new("pcre.backtrack_limit", "1000000")
        .validated(|text| set_limits(quantity(text), RECURSION_LIMIT.int()));
    RECURSION_LIMIT = Setting::new("pcre.recursion_limit", "100000")
        .validated(|text| set_limits(BACKTRACK_LIMIT.int(), quantity(text)));
}

const JIT_STACK_SIZE: usize = 192 * 1024;

static CONTEXT: Global<LazyCell<Context>> = Global::new(LazyCell::new(|| {
    let context = Context::new(JIT_STACK_SIZE);
    context.set_limits(BACKTRACK_LIMIT.int() as u32, RECURSION_LIMIT.int() as u32);
    context
}));

pub(crate) fn prepare() {
    LazyCell::force(&CONTEXT);
}

fn set_limits(backtracks: i64, depth: i64) -> Throws<bool> {
    CONTEXT.set_limits(backtracks as u32, depth as u32);
    Ok(true)
}

/// Whether an expression without delimiters matches anywhere in a text. `None` if it is malformed or too costly.
pub fn finds(expression: &[u8], text: &[u8]) -> Option<bool> {
    let regex = Regex::compile(expression, Options::empty(), false).ok()?;
    regex.search(Subject::Bytes(text), Start::From(0), &CONTEXT, &mut Match::new(&regex)).ok()
}

pub struct Search<'a> {
    pub pattern: &'a Pattern,
    pub text: &'a Str,
    subject: Subject<'a>,
    /// Always there, until it is handed back to the pattern.
    found: Option<Box<Match>>,
    start: Start,
    has_failed: bool,
}

impl<'a> Search<'a> {
    /// Starts a search, and forgets the last one's error.
    #[inline(always)]
    pub fn new(pattern: &'a Pattern, text: &'a Str, offset: usize) -> Search<'a> {
        LAST_ERROR.set(None);
        let checked = if pattern.regex.is_unicode() { text.as_utf8() } else { None };
        let subject = checked.map_or(Subject::Bytes(text), Subject::Text);
        let found = pattern.spare.take().or_else(|| Some(Box::new(Match::new(&pattern.regex))));
        Search { pattern, text, subject, found, start: Start::From(offset), has_failed: false }
    }

    /// Moves to the next match and gives its span. After an empty one, a longer one at the same place comes first.
    #[inline(always)]
    pub fn advance(&mut self) -> Option<Range<usize>> {
        let is_found = match self.start {
            Start::From(offset) => self.run(Start::From(offset)),
            Start::NonEmptyAt(offset) => self.run_after_empty(offset),
        };
        let span = if is_found { self.group(0)? } else { return None };
        self.start = if span.is_empty() { Start::NonEmptyAt(span.end) } else { Start::From(span.end) };
        Some(span)
    }

    /// Whether there is a match. An error is noted, and counts as none.
    #[inline(always)]
    fn run(&mut self, start: Start) -> bool {
        let Some(found) = &mut self.found else { return false };
        self.pattern.regex.search(self.subject, start, &CONTEXT, found).unwrap_or_else(|error| {
            self.has_failed = true;
            LAST_ERROR.set(Some(error));
            false
        })
    }

    #[inline(never)]
    fn run_after_empty(&mut self, offset: usize) -> bool {
        let is_found = self.run(Start::NonEmptyAt(offset));
        if is_found || self.has_failed || offset >= self.text.len() {
            return is_found;
        }
        let continues = |byte: &&u8| self.pattern.regex.is_unicode() && **byte & 0xC0 == 0x80;
        let next = offset + 1 + self.text[offset + 1..].iter().take_while(continues).count();
        self.run(Start::From(next))
    }

    /// The result, unless the search ended in an error.
    #[inline]
    pub fn unless_failed<T>(&self, result: T) -> Option<T> {
        (!self.has_failed).then_some(result)
    }

    /// How many groups there are up to the last that took part in the current match.
    #[inline]
    pub fn used_groups(&self) -> usize {
        self.found.as_deref().map_or(0, Match::used_groups)
    }

    #[inline]
    pub fn group(&self, index: usize) -> Option<Range<usize>> {
        self.found.as_ref()?.group(index)
    }

    #[inline]
    pub fn mark(&self) -> Option<&[u8]> {
        self.found.as_ref()?.mark()
    }
}

impl Drop for Search<'_> {
    #[inline]
    fn drop(&mut self) {
        self.pattern.spare.set(self.found.take());
    }
}
