//! Parses CSS selectors.

use sengi_core::Str;
use sengi_ext_libxml::names;

/// How deep selectors may nest, and how long one may be. Matching recurses as far.
const MAX_DEPTH: usize = 64;
const MAX_COMPOUNDS: usize = 256;

const STATES: &str = "root scope empty link any-link checked disabled enabled required optional read-only read-write \
                      placeholder-shown hover active focus focus-within focus-visible visited target";

/// Each compound, after the combinator that leads to it: a space, `>`, `+` or `~`.
pub type Selector = Vec<(u8, Vec<Test>)>;

pub enum Test {
    Name(Str),
    /// The operator is the character before `=`, or that itself, or nothing.
    Attribute {
        name: Str,
        operator: Option<u8>,
        value: Str,
        ignores_case: bool,
    },
    /// `step * n + offset`.
    Position {
        step: i64,
        offset: i64,
        from_end: bool,
        among: Peers,
    },
    Is(Vec<Selector>),
    Not(Vec<Selector>),
    Has(Vec<Selector>),
    State(&'static str),
}

pub enum Peers {
    All,
    SameType,
    Matching(Vec<Selector>),
}

struct Parser<'a> {
    rest: &'a [u8],
    depth: usize,
}

/// Gives the text at which it is stuck if the selectors are wrong.
pub fn parse(text: &[u8]) -> Result<Vec<Selector>, &[u8]> {
    let mut parser = Parser { rest: text, depth: 0 };
    match parser.list() {
        Some(list) if parser.rest.is_empty() => Ok(list),
        _ => Err(parser.rest),
    }
}

fn formula(text: &str) -> Option<(i64, i64)> {
    let number = |digits: &str| digits.parse::<i32>().ok().map(i64::from);
    match (text, text.split_once('n')) {
        ("odd", _) => Some((2, 1)),
        ("even", _) => Some((2, 0)),
        (_, None) => Some((0, number(text)?)),
        (_, Some((step, offset))) => {
            let step = if matches!(step, "" | "+" | "-") { number(&format!("{step}1")) } else { number(step) };
            Some((step?, if offset.is_empty() { 0 } else { number(offset)? }))
        }
    }
}

impl Parser<'_> {
    fn accept(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        self.skip_spaces();
        let byte = *self.rest.first().filter(|byte| bytes.contains(byte))?;
        self.rest = &self.rest[1..];
        Some(byte)
    }

    /// Text with escapes, as long as `continues` holds.
    fn text(&mut self, continues: impl Fn(u8) -> bool) -> Str {
        let mut text = Vec::new();
        while let [byte, rest @ ..] = self.rest
            && (*byte == b'\\' || continues(*byte))
        {
            self.rest = rest;
            match rest.iter().take(6).take_while(|it| it.is_ascii_hexdigit()).count() {
                _ if *byte != b'\\' => text.push(*byte),
                0 => text.extend(self.rest.split_off_first()),
                digits => {
                    let number = names::referenced_number(&[b"x", &rest[..digits]].concat());
                    names::push_character(&mut text, number.and_then(char::from_u32).unwrap_or('\u{FFFD}'));
                    self.rest = &rest[digits..];
                    self.accept(" ");
                }
            }
        }
        text.into()
    }

    fn identifier(&mut self) -> Option<Str> {
        if self.rest.first()?.is_ascii_digit() {
            return None;
        }
        Some(self.text(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"-_".contains(&byte)))
            .filter(|it| !it.is_empty())
    }

    /// Selectors that start without a combinator.
    fn list(&mut self) -> Option<Vec<Selector>> {
        let start = self.rest;
        let selectors = self.relative_list()?;
        if selectors.iter().any(|selector| selector[0].0 != b' ') {
            self.rest = start;
            return None;
        }
        Some(selectors)
    }

    fn relative_list(&mut self) -> Option<Vec<Selector>> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
        let mut selectors = vec![Selector::new()];
        loop {
            let combinator = self.one_of(b">+~").unwrap_or(b' ');
            self.skip_spaces();
            let selector = selectors.last_mut().filter(|selector| selector.len() < MAX_COMPOUNDS)?;
            selector.push((combinator, self.compound()?));
            if self.one_of(b",").is_some() {
                selectors.push(Selector::new());
            } else if matches!(self.rest, [] | [b')', ..]) {
                self.depth -= 1;
                return Some(selectors);
            }
        }
    }

    fn compound(&mut self) -> Option<Vec<Test>> {
        self.accept("*|");
        let is_universal = self.accept("*");
        let mut tests = Vec::from_iter(self.identifier().map(Test::Name));
        let attribute = |name: &str, operator, value| Test::Attribute {
            name: name.into(),
            operator: Some(operator),
            value,
            ignores_case: false,
        };
        loop {
            if self.accept("#") {
                tests.push(attribute("id", b'=', self.identifier()?));
            } else if self.accept(".") {
                tests.push(attribute("class", b'~', self.identifier()?));
            } else if self.accept("[") {
                tests.push(self.attribute()?);
            } else if self.accept(":") {
                tests.extend(self.pseudo_class()?);
            } else {
                return (is_universal || !tests.is_empty()).then_some(tests);
            }
        }
    }

    fn attribute(&mut self) -> Option<Test> {
        self.skip_spaces();
        let name = self.identifier()?;
        let operator = self.one_of(b"=~|^$*");
        if operator.is_some_and(|operator| operator != b'=') {
            self.one_of(b"=")?;
        }
        let value = match (operator, self.one_of(b"\"'")) {
            (None, None) => Str::default(),
            (_, None) => self.identifier()?,
            (_, Some(quote)) => (self.text(|byte| byte != quote), self.one_of(&[quote])?).0,
        };
        let ignores_case = matches!(self.one_of(b"iIsS"), Some(b'i' | b'I'));
        self.one_of(b"]").map(|_| Test::Attribute { name, operator, value, ignores_case })
    }

    fn pseudo_class(&mut self) -> Option<Vec<Test>> {
        let name = self.identifier()?.lowercase().to_string();
        let peers = || if name.ends_with("-of-type") { Peers::SameType } else { Peers::All };
        let edge = |from_end| Test::Position { step: 0, offset: 1, from_end, among: peers() };
        if !self.accept("(") {
            return Some(match &*name {
                "first-child" | "first-of-type" => vec![edge(false)],
                "last-child" | "last-of-type" => vec![edge(true)],
                "only-child" | "only-of-type" => vec![edge(false), edge(true)],
                _ => vec![Test::State(STATES.split(' ').find(|state| *state == name)?)],
            });
        }
        let test = match &*name {
            "is" | "where" => Test::Is(self.list()?),
            "not" => Test::Not(self.list()?),
            "has" => Test::Has(self.relative_list()?),
            "nth-child" | "nth-last-child" | "nth-of-type" | "nth-last-of-type" => {
                let length =
                    (0..self.rest.len()).find(|&at| self.rest[at] == b')' || self.rest[at..].starts_with(b" of "))?;
                let (step, offset) =
                    formula(&String::from_utf8_lossy(self.rest.split_off(..length)?).to_lowercase().replace(' ', ""))?;
                let among = if self.accept(" of ") { Peers::Matching(self.list()?) } else { peers() };
                Test::Position { step, offset, from_end: name.contains("last"), among }
            }
            _ => return None,
        };
        self.one_of(b")").map(|_| vec![test])
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_ascii_start();
    }
}
