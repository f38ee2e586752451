//! The registers and the frame of the machine that the replay runs on. They hold tokens, not numbers.

use std::fmt::{self, Display, Formatter};

use sengi_dialects::Value;
use sengi_dialects::print::{Show, Unnamed};
use sengi_dialects::x86::{Location, Register, Registers, Source};

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Value(Value),
    Constant(&'a Source),
    /// What the caller had in a callee-saved register.
    Callers(Register),
}

impl<'a> From<&'a Source> for Token<'a> {
    fn from(source: &'a Source) -> Self {
        source.value().map_or(Token::Constant(source), Token::Value)
    }
}

impl Display for Token<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Token::Value(value) => value.fmt(f),
            Token::Constant(source) => f.write_str(&source.show(&Unnamed)),
            Token::Callers(register) => write!(f, "the caller's {register}"),
        }
    }
}

/// Emptying any number of cells takes constant time.
#[derive(Default)]
pub struct Cells<'a> {
    /// By [`Location::index`], each with the time at which it was written.
    written: Vec<Option<(Token<'a>, u64)>>,
    full: Registers,
    now: u64,
    /// When the frame was last emptied, and when the outgoing arguments were.
    frame_emptied: u64,
    outgoing_emptied: u64,
}

impl<'a> Cells<'a> {
    pub fn now(&self) -> u64 {
        self.now
    }

    #[inline]
    pub fn read(&self, location: Location) -> Option<Token<'a>> {
        let (token, time) = (*self.written.get(location.index())?)?;
        let is_full = match location {
            Location::Register(register) => self.full.contains(register),
            Location::Outgoing(_) => time > self.outgoing_emptied,
            _ => time > self.frame_emptied,
        };
        is_full.then_some(token)
    }

    pub fn is_written_since(&self, location: Location, start: u64) -> bool {
        self.read(location).is_some() && self.written[location.index()].is_some_and(|(_, time)| time > start)
    }

    #[inline]
    pub fn write(&mut self, location: Location, token: Token<'a>) {
        if self.written.len() <= location.index() {
            self.written.resize(2 * location.index() + 1, None);
        }
        self.now += 1;
        self.written[location.index()] = Some((token, self.now));
        location.register().into_iter().for_each(|register| self.full.insert(register));
    }

    pub fn destroy(&mut self, registers: Registers) {
        self.full = self.full.without(registers);
    }

    /// Empties what a callee may change.
    pub fn call(&mut self) {
        (self.full, self.outgoing_emptied) = (self.full.within(Registers::CALLEE_SAVED), self.now);
    }

    pub fn clear(&mut self) {
        (self.full, self.frame_emptied, self.outgoing_emptied) = (Registers::default(), self.now, self.now);
    }
}
