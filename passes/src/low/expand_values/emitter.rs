//! Emits `low` instructions. Constants and addresses are defined once, in the entry.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use sengi_abi::import::{Cell, Import, Variable};
use sengi_abi::layout::{Cache, RawValue};
use sengi_dialects::function::{Entity, Origin};
use sengi_dialects::low::*;
use sengi_dialects::print::{Show, Unnamed};
use sengi_dialects::word::{Access, Condition, Conversion, Definition, Operator, Symbol, Width};
use sengi_dialects::{Block, Function, Inst, Low, Value};

use crate::generic::editor::Cursor;
use crate::generic::variables::{self, Variables};

pub struct Emitter {
    cursor: Cursor<Low>,
    prologue: Vec<Inst<Low>>,
    variables: Variables<Low>,
    constants: FxHashMap<(Width, i64), Value>,
    known: FxHashMap<Value, i64>,
    addresses: FxHashMap<Symbol, Value>,
    imports: FxHashMap<Import, Value>,
    /// The memory in which values are handed to calls, and how many it must hold.
    scratch: Option<(Value, usize)>,
    /// The memory of all the caches, and how many there are.
    caches: Option<(Value, usize)>,
}

impl Deref for Emitter {
    type Target = Cursor<Low>;

    fn deref(&self) -> &Cursor<Low> {
        &self.cursor
    }
}

impl DerefMut for Emitter {
    fn deref_mut(&mut self) -> &mut Cursor<Low> {
        &mut self.cursor
    }
}

impl Emitter {
    pub fn new(func: Function<Low>, variables: Variables<Low>) -> Emitter {
        let (constants, known, addresses, imports) = Default::default();
        Emitter {
            cursor: Cursor::new(func),
            prologue: Vec::new(),
            variables,
            constants,
            known,
            addresses,
            imports,
            scratch: None,
            caches: None,
        }
    }

    pub fn finish(mut self) -> Function<Low> {
        if !self.variables.is_empty() {
            let unwritten = self.bits(0);
            std::mem::take(&mut self.variables).finish(&mut self.cursor.func, unwritten);
        }
        if let Some((scratch, count)) = self.scratch {
            let alloc = Alloc { size: (count * size_of::<RawValue>()) as u32, pinned: false };
            self.prologue.push(Inst::new(alloc, Origin::new(0)).defining(scratch));
        }
        if let Some((caches, count)) = self.caches {
            let symbol =
                Symbol::new(format!("{}.caches", self.func.name), Definition::Zeroed(count * size_of::<Cache>()));
            self.prologue.push(Inst::new(AddressOf { symbol }, Origin::new(0)).defining(caches));
        }
        let mut func = self.cursor.func;
        func.blocks[func.entry].insts.splice(..0, self.prologue);
        func
    }

    pub fn declare_variable(&mut self) -> variables::Variable {
        self.variables.declare(Width::Word)
    }

    pub fn read_variable(&mut self, variable: variables::Variable) -> Value {
        let here = self.cursor.here();
        self.variables.read(&mut self.cursor.func, variable, here)
    }

    pub fn write_variable(&mut self, variable: variables::Variable, value: Value) {
        self.variables.write(variable, self.cursor.here(), value);
    }

    pub fn define_early(&mut self, op: impl Into<Op>, width: Width) -> Value {
        let value = self.func.values.alloc(width);
        self.prologue.push(Inst::new(op, Origin::new(0)).defining(value));
        value
    }

    pub fn constant(&mut self, width: Width, bits: i64) -> Value {
        if let Some(&value) = self.constants.get(&(width, bits)) {
            return value;
        }
        let value = self.define_early(Bits { width, bits }, width);
        self.constants.insert((width, bits), value);
        self.known.insert(value, bits);
        value
    }

    pub fn bits(&mut self, bits: i64) -> Value {
        self.constant(Width::Word, bits)
    }

    pub fn known_bits(&self, value: Value) -> Option<i64> {
        self.known.get(&value).copied()
    }

    pub fn address_of(&mut self, symbol: Symbol) -> Value {
        if let Some(&value) = self.addresses.get(&symbol) {
            return value;
        }
        let value = self.define_early(AddressOf { symbol: symbol.clone() }, Width::Word);
        self.addresses.insert(symbol, value);
        value
    }

    /// The address or the number that the linker gives an import.
    pub fn import(&mut self, import: Import) -> Value {
        if let Some(&value) = self.imports.get(&import) {
            return value;
        }
        let value = self.address_of(Symbol::imported(import.show(&Unnamed), import.clone()));
        self.imports.insert(import, value);
        value
    }

    pub fn variable(&mut self, variable: Variable) -> Value {
        self.import(Import::Variable(variable))
    }

    /// What a cell holds now.
    pub fn read_cell(&mut self, cell: Cell) -> Value {
        let address = self.import(Import::Cell(cell));
        self.fetch(Access::Word, address, 0)
    }

    pub fn new_cache(&mut self) -> Value {
        self.new_caches(1)
    }

    pub fn new_caches(&mut self, count: usize) -> Value {
        let (base, taken) = self.caches.get_or_insert_with(|| (self.cursor.func.values.alloc(Width::Word), 0));
        let (base, offset) = (*base, *taken * size_of::<Cache>());
        *taken += count;
        self.compute_with(Operator::Add, base, offset as i64)
    }

    /// Memory in the frame that nothing else uses.
    pub fn frame_room(&mut self, size: usize) -> Value {
        self.define_early(Alloc { size: size as u32, pinned: false }, Width::Word)
    }

    /// Memory for so many values, which the next user overwrites.
    pub fn scratch(&mut self, count: usize) -> Value {
        let (scratch, most) = self.scratch.get_or_insert_with(|| (self.cursor.func.values.alloc(Width::Word), 0));
        *most = count.max(*most);
        *scratch
    }

    pub fn emit_word(&mut self, op: impl Into<Op>) -> Value {
        self.emit(op, Width::Word)
    }

    pub fn compute(&mut self, op: Operator, left: Value, right: Value) -> Value {
        self.emit(Compute { op, left, right }, op.width())
    }

    pub fn compute_with(&mut self, op: Operator, left: Value, right: i64) -> Value {
        let right = self.bits(right);
        self.compute(op, left, right)
    }

    pub fn conversion(&mut self, op: Conversion, value: Value) -> Value {
        match (op, self.known_bits(value)) {
            (Conversion::FloatFromBits | Conversion::FloatToBits, Some(bits)) => self.constant(op.widths().1, bits),
            (Conversion::IntToFloat, Some(int)) => self.constant(Width::Float, (int as f64).to_bits() as i64),
            _ => self.emit(Convert { op, value }, op.widths().1),
        }
    }

    pub fn holds(&mut self, condition: Condition, left: Value, right: Value) -> Value {
        self.emit_word(Holds { condition, left, right })
    }

    pub fn holds_for(&mut self, condition: Condition, left: Value, right: i64) -> Value {
        let right = self.bits(right);
        self.holds(condition, left, right)
    }

    pub fn fetch(&mut self, access: Access, address: Value, offset: usize) -> Value {
        self.emit(Fetch { access, address, offset: offset as i32 }, access.width())
    }

    pub fn store(&mut self, access: Access, address: Value, offset: usize, value: Value) {
        self.push(Store { access, address, offset: offset as i32, value });
    }

    pub fn exit_if(&mut self, condition: Value, exit: Block) {
        if self.known_bits(condition) != Some(0) {
            self.emit_all(ExitIf { condition }, [], Some(exit));
        }
    }

    pub fn exit_unless(&mut self, condition: Value, exit: Block) {
        let fails = self.holds_for(Condition::Equal, condition, 0);
        self.exit_if(fails, exit);
    }

    /// Exits unless two words are equal.
    pub fn require_equal(&mut self, left: Value, right: Value, exit: Block) {
        let differs = self.holds(Condition::NotEqual, left, right);
        self.exit_if(differs, exit);
    }

    /// Exits unless memory holds a number.
    pub fn require_field(&mut self, access: Access, address: Value, offset: usize, expected: i64, exit: Block) {
        let (field, expected) = (self.fetch(access, address, offset), self.bits(expected));
        self.require_equal(field, expected, exit);
    }

    /// Exits unless `0 <= index < limit`.
    pub fn require_below(&mut self, index: Value, limit: Value, exit: Block) {
        let is_outside = self.holds(Condition::BelowOrEqual, limit, index);
        self.exit_if(is_outside, exit);
    }
}
