//! Gets sources into registers, and moves data. Nothing here touches the flags.
//!
//! An operand that has no register is loaded into [`LEFT`] or [`RIGHT`]. Working out an address takes `x15` and `x17`.

use sengi_dialects::location::Location;
use sengi_dialects::machine::Execute;
use sengi_dialects::pattern::{Address, Base, Source};
use sengi_dialects::target::AArch64;
use sengi_dialects::target::aarch64::Register::{self, *};
use sengi_dialects::target::aarch64::{Arithmetic, Direction, Instruction, Place, Shift, Wide};
use sengi_dialects::target::aarch64::{is_near, is_summand, mask_fields};
use sengi_dialects::word::{Access, Width};

use crate::machine::lay_out_frames::Writer;

/// By width.
pub const LEFT: [Register; 2] = [X16, D30];
pub const RIGHT: [Register; 2] = [X14, D31];
/// The size of a word, as a shift.
const WORD: u8 = 3;

fn shift_of(access: Access) -> u8 {
    match access {
        Access::Byte => 0,
        Access::Quarter => 1,
        Access::Half => 2,
        Access::Word | Access::Pointer | Access::Float => WORD,
    }
}

impl Writer<AArch64> {
    pub(super) fn emit(&mut self, instruction: Instruction) {
        self.cursor.push(Execute { instruction });
    }

    pub(super) fn combine(&mut self, op: Arithmetic, to: Register, left: Register, right: Register) {
        self.emit(Instruction::Shifted { op, to, left, right, shift: Shift::Lsl, by: 0 });
    }

    pub(super) fn width_of(&self, source: &Source) -> Width {
        source.width(|value| self.widths[value])
    }

    pub(super) fn constant(&mut self, to: Register, bits: i64) {
        if to.is_float() {
            let from = self.in_register(&Source::Integer(bits), X17);
            return self.emit(Instruction::Move { to, from });
        }
        let quarters = [0, 16, 32, 48].map(|position: u8| (position, (bits >> position) as u16));
        let count = |wanted: u16| quarters.iter().filter(|&&(_, bits)| bits == wanted).count();
        let (first, filler) = if count(u16::MAX) > count(0) { (Wide::Movn, u16::MAX) } else { (Wide::Movz, 0) };
        if count(filler) < 3 && mask_fields(bits as u64).is_some() {
            return self.emit(Instruction::Immediate { op: Arithmetic::Orr, to, left: Xzr, right: bits as u64 });
        }
        let mut needed = quarters.into_iter().filter(|&(_, bits)| bits != filler);
        let (position, bits) = needed.next().unwrap_or((0, filler));
        self.emit(Instruction::MoveWide { op: first, to, bits: bits ^ filler, position });
        for (position, bits) in needed {
            self.emit(Instruction::MoveWide { op: Wide::Movk, to, bits, position });
        }
    }

    /// A large number goes through `x15`, and cannot be added to the stack pointer.
    fn add_constant(&mut self, to: Register, left: Register, number: i32) {
        let (op, size) = (if number < 0 { Arithmetic::Sub } else { Arithmetic::Add }, number.unsigned_abs().into());
        if is_summand(size) {
            return self.emit(Instruction::Immediate { op, to, left, right: size });
        }
        self.constant(X15, size as i64);
        self.combine(op, to, left, X15);
    }

    /// A far offset goes into `scratch`.
    fn reach(&mut self, base: Register, offset: i32, shift: u8, scratch: Register) -> Place {
        if is_near(offset, shift) {
            return Place::Offset { base, offset };
        }
        self.constant(scratch, offset.into());
        Place::Indexed { base, index: scratch, is_scaled: false }
    }

    /// Offsets upwards reach farther, so the frame is addressed from the stack pointer.
    fn in_frame(&mut self, offset: i32, shift: u8, scratch: Register) -> Place {
        self.reach(Sp, offset + self.frame_size() as i32, shift, scratch)
    }

    /// The base of an address in a register, and what is still to be added to it.
    fn base_of(&mut self, address: &Address, scratch: Register) -> (Register, i32) {
        match &address.base {
            Base::Frame => (X29, address.displacement),
            Base::Value(value) => (self.in_register(&Source::Value(*value), scratch), address.displacement),
            Base::Symbol(symbol) => {
                self.emit(Instruction::AddressOf { to: scratch, symbol: symbol.clone(), addend: address.displacement });
                (scratch, 0)
            }
        }
    }

    fn index_of(&mut self, address: &Address) -> Option<(Register, u8)> {
        address.index.map(|index| (self.in_register(&Source::Value(index), X15), address.scale.ilog2() as u8))
    }

    pub(super) fn place(&mut self, address: &Address, shift: u8) -> Place {
        match (&address.base, address.index) {
            (Base::Frame, None) => return self.in_frame(address.displacement, shift, X15),
            // A symbol is aligned for whatever is kept there.
            (Base::Symbol(symbol), None) if address.displacement % (1 << shift) == 0 => {
                let addend = address.displacement;
                self.emit(Instruction::PageOf { to: X17, symbol: symbol.clone(), addend });
                return Place::InPage { base: X17, symbol: symbol.clone(), addend };
            }
            _ => {}
        }
        let (base, offset) = self.base_of(address, X17);
        match self.index_of(address) {
            None => self.reach(base, offset, shift, X15),
            Some((index, by)) if offset == 0 && (by == 0 || by == shift) => {
                Place::Indexed { base, index, is_scaled: by != 0 }
            }
            Some((right, by)) => {
                self.emit(Instruction::Shifted {
                    op: Arithmetic::Add,
                    to: X17,
                    left: base,
                    right,
                    shift: Shift::Lsl,
                    by,
                });
                self.reach(X17, offset, shift, X15)
            }
        }
    }

    fn load_address(&mut self, to: Register, address: &Address) {
        let (mut base, offset) = self.base_of(address, if address.index.is_some() { X17 } else { to });
        if let Some((right, by)) = self.index_of(address) {
            self.emit(Instruction::Shifted { op: Arithmetic::Add, to, left: base, right, shift: Shift::Lsl, by });
            base = to;
        }
        if offset != 0 || base != to {
            self.add_constant(to, base, offset);
        }
    }

    pub(super) fn fetch(&mut self, to: Register, from: Location<AArch64>) {
        match from {
            Location::Register(from) if from == to => {}
            Location::Register(from) => self.emit(Instruction::Move { to, from }),
            _ => {
                let place = self.in_frame(self.offset_of(from), WORD, if to.is_float() { X17 } else { to });
                self.emit(Instruction::Access { direction: Direction::Load, shift: WORD, register: to, place });
            }
        }
    }

    pub(super) fn put(&mut self, to: Location<AArch64>, from: Register) {
        if let Location::Register(to) = to {
            return self.fetch(to, Location::Register(from));
        }
        let place = self.in_frame(self.offset_of(to), WORD, if from == X17 { X15 } else { X17 });
        self.emit(Instruction::Access { direction: Direction::Store, shift: WORD, register: from, place });
    }

    pub(super) fn copy(&mut self, to: Location<AArch64>, from: Location<AArch64>) {
        let through = from.register().or(to.register()).unwrap_or(X15);
        self.fetch(through, from);
        self.put(to, through);
    }

    /// Puts a constant anywhere. Any register may be taken but `x15` and `x17`.
    pub(super) fn materialize(&mut self, to: Location<AArch64>, source: &Source) {
        match to {
            Location::Register(register) => self.load(register, source),
            _ => {
                let from = self.in_register(source, X17);
                self.put(to, from);
            }
        }
    }

    pub(super) fn load(&mut self, to: Register, source: &Source) {
        match *source {
            Source::Value(value) => self.fetch(to, self.location(value)),
            Source::Integer(bits) | Source::Float(bits) => self.constant(to, bits),
            Source::Address(ref address) => self.load_address(to, address),
            Source::Memory(access, ref address) => {
                let (shift, place) = (shift_of(access), self.place(address, shift_of(access)));
                self.emit(Instruction::Access { direction: Direction::Load, shift, register: to, place });
            }
        }
    }

    pub(super) fn store(&mut self, address: &Address, access: Access, source: &Source) {
        let register = self.in_register(source, X16);
        let (shift, place) = (shift_of(access), self.place(address, shift_of(access)));
        self.emit(Instruction::Access { direction: Direction::Store, shift, register, place });
    }

    /// The register that holds a source already, which may be the zero register, or else `scratch`, loaded with it.
    pub(super) fn in_register(&mut self, source: &Source, scratch: Register) -> Register {
        match *source {
            Source::Value(value) if let Location::Register(register) = self.location(value) => register,
            Source::Integer(0) | Source::Float(0) if !scratch.is_float() => Xzr,
            _ => {
                self.load(scratch, source);
                scratch
            }
        }
    }

    pub(super) fn left(&mut self, source: &Source) -> Register {
        self.in_register(source, LEFT[self.width_of(source) as usize])
    }

    pub(super) fn right(&mut self, source: &Source) -> Register {
        self.in_register(source, RIGHT[self.width_of(source) as usize])
    }

    /// Has `compute` put the result in its register, or in a scratch register on the way to its slot.
    pub(super) fn define(&mut self, compute: impl FnOnce(&mut Self, Register)) {
        let (home, width) = (self.location(self.results[0]), self.widths[self.results[0]]);
        let work = home.register().unwrap_or(LEFT[width as usize]);
        compute(self, work);
        self.put(home, work);
    }
}
