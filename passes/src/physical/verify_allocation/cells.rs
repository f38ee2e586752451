//! The registers and the frame of the machine that the replay runs on. They hold tokens, not numbers.

use std::fmt::{self, Display, Formatter};

use crate::target::Backend;
use sengi_dialects::Value;
use sengi_dialects::location::{Location, Registers};
use sengi_dialects::pattern::Source;
use sengi_dialects::print::{Show, Unnamed};

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a, T: Backend> {
    Value(Value),
    Constant(&'a Source),
    /// What the caller had in a callee-saved register.
    Callers(T::Register),
}

impl<'a, T: Backend> From<&'a Source> for Token<'a, T> {
    fn from(source: &'a Source) -> Self {
        source.value().map_or(Token::Constant(source), Token::Value)
    }
}

impl<T: Backend> Display for Token<'_, T> {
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
pub struct Cells<'a, T: Backend> {
    /// By [`Location::index`], each with the time at which it was written.
    written: Vec<Option<(Token<'a, T>, u64)>>,
    full: Registers<T>,
    now: u64,
    /// When the frame was last emptied, and when the outgoing arguments were.
    frame_emptied: u64,
    outgoing_emptied: u64,
}

impl<'a, T: Backend> Cells<'a, T> {
    pub fn now(&self) -> u64 {
        self.now
    }

    #[inline]
    pub fn read(&self, location: Location<T>) -> Option<Token<'a, T>> {
        let (token, time) = (*self.written.get(location.index())?)?;
        let is_full = match location {
            Location::Register(register) => self.full.contains(register),
            Location::Outgoing(_) => time > self.outgoing_emptied,
            _ => time > self.frame_emptied,
        };
        is_full.then_some(token)
    }

    pub fn is_written_since(&self, location: Location<T>, start: u64) -> bool {
        self.read(location).is_some() && self.written[location.index()].is_some_and(|(_, time)| time > start)
    }

    #[inline]
    pub fn write(&mut self, location: Location<T>, token: Token<'a, T>) {
        if self.written.len() <= location.index() {
            self.written.resize(2 * location.index() + 1, None);
        }
        self.now += 1;
        self.written[location.index()] = Some((token, self.now));
        if let Some(register) = location.register() {
            self.full.insert(register);
        }
    }

    pub fn destroy(&mut self, registers: Registers<T>) {
        self.full = self.full.without(registers);
    }

    /// Empties what a callee may change.
    pub fn call(&mut self) {
        (self.full, self.outgoing_emptied) = (self.full.within(Registers::callee_saved()), self.now);
    }

    pub fn clear(&mut self) {
        (self.full, self.frame_emptied, self.outgoing_emptied) = (Registers::default(), self.now, self.now);
    }
}
