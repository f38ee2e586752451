//! Builds one function of `low`, an instruction at a time.

use gimli::write::Expression;
use sengi_abi::program::Position;
use sengi_dialects::function::{Entity, Heat, Origin};
use sengi_dialects::low::*;
use sengi_dialects::verify::verify;
use sengi_dialects::word::{Access, Symbol};
use sengi_dialects::{Function, Inst, Low};
use sengi_passes::generic::editor::Cursor;
use sengi_passes::generic::simplify_cfg::remove_unreachable;

use super::types::Storage;
use super::{
    Block, Condition, Conversion, DebugType, FloatWidth, IntWidth, Module, Operator, Type, Value, Width, invalid,
};
use crate::Error;
use crate::debug::{Scope, Variable};

/// Appends instructions to the current block, which at first is the entry. [`Builder::finish`] reports any mistake.
///
/// A value is 64 bits. An integer that is narrower in memory or in a signature arrives extended with zeros.
pub struct Builder<'m> {
    module: &'m mut Module,
    cursor: Cursor<Low>,
    parameters: Vec<Type>,
    arguments: Vec<Value>,
    /// The widths that it returns, and their spelling.
    result: (Option<Width>, DebugType),
    /// They go to the start of the entry, so that every block may use them.
    allocs: Vec<Inst<Low>>,
    /// The bytes that the variables take below the frame pointer.
    pinned: i64,
    variables: Vec<Variable>,
    first_mistake: Option<String>,
}

/// How a value of some type is held.
#[derive(Clone, Copy)]
enum Scalar {
    Int(IntWidth),
    Float,
}

impl Scalar {
    fn width(self) -> Width {
        if let Scalar::Float = self { Width::Float } else { Width::Word }
    }
}

impl<'m> Builder<'m> {
    pub(super) fn new(
        module: &'m mut Module,
        name: &str,
        signature: Type,
        spelled: DebugType,
        line: u32,
    ) -> Result<Builder<'m>, Error> {
        let Storage::Function { parameters, result } = module.types.storage(signature).clone() else {
            return Err(invalid(name, "its type is not a signature"));
        };
        let (arguments, allocs, variables) = Default::default();
        let mut builder = Builder {
            result: (None, module.debug_types().or_default(spelled, result)),
            module,
            cursor: Cursor::new(Function::new(name.into(), Heat::Hot)),
            parameters: parameters.clone(),
            arguments,
            allocs,
            pinned: 0,
            variables,
            first_mistake: None,
        };
        builder.at_line(line);
        builder.result.0 = builder.result_of(result).map(Scalar::width);
        for ty in parameters {
            let (scalar, entry) = (builder.scalar(ty), builder.cursor.func.entry);
            let raw = builder.cursor.func.add_parameter(entry, scalar.width());
            let argument = builder.extend_zeros(raw, scalar);
            builder.arguments.push(argument);
        }
        Ok(builder)
    }

    /// The module, for making types on the way.
    pub fn module(&mut self) -> &mut Module {
        self.module
    }

    /// What the function was called with.
    pub fn arguments(&self) -> &[Value] {
        &self.arguments
    }

    /// Says that what follows comes from this line. The first call ends the prologue.
    pub fn at_line(&mut self, line: u32) {
        self.cursor.origin = self.cursor.func.origins.alloc(Position { callee: 0, line, caller: Position::OUTERMOST });
    }

    /// A new block, and its parameters.
    pub fn block(&mut self, parameters: &[Width]) -> (Block, Vec<Value>) {
        let block = self.cursor.sibling();
        (block, parameters.iter().map(|&width| self.cursor.func.add_parameter(block, width)).collect())
    }

    /// Makes a block the current one.
    pub fn switch_to(&mut self, block: Block) {
        self.cursor.block = block;
    }

    /// The address of memory in the frame, which passes may move into registers.
    pub fn alloc(&mut self, ty: Type) -> Value {
        self.reserve(ty, false).0
    }

    /// The address of a variable that stays in the frame, where a debugger finds it.
    pub fn local(&mut self, name: &str, ty: Type, spelled: DebugType) -> Value {
        self.variable(name, ty, spelled, false)
    }

    /// The same for a parameter. It stores the argument at `index` there.
    pub fn parameter(&mut self, index: usize, name: &str, spelled: DebugType) -> Value {
        let Some((&ty, &argument)) = self.parameters.get(index).zip(self.arguments.get(index)) else {
            self.mistake(format!("it has no parameter {index}"));
            return self.int(0);
        };
        let address = self.variable(name, ty, spelled, true);
        self.store(ty, address, 0, argument);
        address
    }

    /// A constant word.
    pub fn int(&mut self, int: i64) -> Value {
        self.cursor.emit(Bits { width: Width::Word, bits: int }, Width::Word)
    }

    /// A constant float.
    pub fn float(&mut self, float: f64) -> Value {
        self.cursor.emit(Bits { width: Width::Float, bits: float.to_bits() as i64 }, Width::Float)
    }

    /// The address of a function or of data, in this module or for the linker to find.
    pub fn address_of(&mut self, name: &str) -> Value {
        if name.is_empty() {
            self.mistake("a name may not be empty");
        }
        self.cursor.emit(AddressOf { symbol: Symbol::external(name) }, Width::Word)
    }

    /// Arithmetic on two words or two floats.
    pub fn compute(&mut self, op: Operator, left: Value, right: Value) -> Value {
        let op = op.in_dialect();
        self.cursor.emit(Compute { op, left, right }, op.width())
    }

    /// A sum, a difference or a product of words, which leaves for a block if it overflows.
    pub fn compute_or(&mut self, op: Operator, left: Value, right: Value, overflow: Block) -> Value {
        let op = op.in_dialect();
        self.cursor.emit_exiting(Compute { op, left, right }, op.width(), Some(overflow))
    }

    /// Converts between words and floats.
    pub fn convert(&mut self, op: Conversion, value: Value) -> Value {
        let op = op.in_dialect();
        self.cursor.emit(Convert { op, value }, op.widths().1)
    }

    /// The low bits of a word, taken as a signed number.
    pub fn extend_sign(&mut self, value: Value, from: IntWidth) -> Value {
        let spare = self.int(64 - 8 * from as i64);
        let raised = self.compute(Operator::Shl, value, spare);
        self.compute(Operator::Sar, raised, spare)
    }

    /// 1 if the relation holds, or else 0.
    pub fn holds(&mut self, condition: Condition, left: Value, right: Value) -> Value {
        self.cursor.emit(Holds { condition: condition.in_dialect(), left, right }, Width::Word)
    }

    /// One of two words: `yes` unless the condition is zero.
    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.cursor.emit(Select { condition, yes, no }, Width::Word)
    }

    /// Reads a value from memory.
    pub fn load(&mut self, ty: Type, address: Value, offset: i32) -> Value {
        let access = access(self.scalar(ty));
        let mut fetch = |access: Access, offset| self.cursor.emit(Fetch { access, address, offset }, access.width());
        if let Some(access) = access {
            return fetch(access, offset);
        }
        let (low, high) = (fetch(Access::Byte, offset), fetch(Access::Byte, offset.saturating_add(1)));
        let high = self.compute_with(Operator::Shl, high, 8);
        self.compute(Operator::Or, low, high)
    }

    /// Writes as much of a value as its type holds.
    pub fn store(&mut self, ty: Type, address: Value, offset: i32, value: Value) {
        let access = access(self.scalar(ty));
        self.cursor.push(Store { access: access.unwrap_or(Access::Byte), address, offset, value });
        if access.is_none() {
            let value = self.compute_with(Operator::Shr, value, 8);
            self.cursor.push(Store { access: Access::Byte, address, offset: offset.saturating_add(1), value });
        }
    }

    /// Calls a function, and gives its result unless that is void. For a variadic one, the signature is this call's.
    pub fn call(&mut self, signature: Type, callee: Value, arguments: &[Value]) -> Option<Value> {
        let Storage::Function { parameters, result } = self.module.types.storage(signature).clone() else {
            self.mistake("the type of a call is not a signature");
            return Some(self.int(0));
        };
        let widths: Vec<_> = parameters.into_iter().map(|ty| self.scalar(ty).width()).collect();
        self.require_widths(arguments, &widths, "the arguments of a call do not suit its signature");
        let result = self.result_of(result);
        let raw =
            self.cursor.emit_all(Invoke { callee, arguments: arguments.to_vec() }, result.map(Scalar::width), None);
        result.map(|scalar| self.extend_zeros(raw[0], scalar))
    }

    /// Ends the block by going to another.
    pub fn jump(&mut self, target: Block, arguments: &[Value]) {
        self.cursor.push(Jump { target, arguments: arguments.to_vec() });
    }

    /// Ends the block by going to `yes`, or to `no` if the condition is zero. Neither may have parameters.
    pub fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        self.cursor.branch(condition, yes, no);
    }

    /// Ends the block by returning the result, or nothing if that is void.
    pub fn ret(&mut self, values: &[Value]) {
        let result = self.result.0;
        self.require_widths(values, result.as_slice(), "what it returns does not suit its signature");
        self.cursor.push(Ret { values: values.to_vec() });
    }

    /// Ends the block with a trap.
    pub fn unreachable(&mut self) {
        self.cursor.push(Unreachable {});
    }

    /// Verifies the function and adds it to the module. Blocks that nothing leads to are dropped.
    pub fn finish(self) -> Result<(), Error> {
        let (name, mut func, module) = (self.cursor.func.name.clone(), self.cursor.func, self.module);
        if let Some(mistake) = self.first_mistake {
            return Err(invalid(&name, mistake));
        }
        func.blocks[func.entry].insts.splice(..0, self.allocs);
        remove_unreachable(&mut func);
        verify(&func).map_err(|violation| invalid(&name, violation))?;
        module.add_function(func, self.result.1)?;
        let scope = Scope { prologue: Origin::new(0), variables: self.variables };
        module.description.as_mut().map(|description| description.scopes.insert(name, scope));
        Ok(())
    }

    fn mistake(&mut self, problem: impl Into<String>) {
        let line = self.cursor.func.origins[self.cursor.origin].line;
        self.first_mistake.get_or_insert_with(|| format!("{} (line {line})", problem.into()));
    }

    fn require_widths(&mut self, values: &[Value], widths: &[Width], problem: &str) {
        if !values.iter().map(|&value| &self.cursor.func.values[value]).eq(widths) {
            self.mistake(problem);
        }
    }

    fn scalar(&mut self, ty: Type) -> Scalar {
        match *self.module.types.storage(ty) {
            Storage::Bool => Scalar::Int(IntWidth::Bits8),
            Storage::Int(width) | Storage::Enumeration { width, .. } => Scalar::Int(width),
            Storage::Pointer(_) => Scalar::Int(IntWidth::Bits64),
            Storage::Float(FloatWidth::Bits64) => Scalar::Float,
            _ => {
                self.mistake("only integers, pointers and 64-bit floats can be values");
                Scalar::Int(IntWidth::Bits64)
            }
        }
    }

    fn result_of(&mut self, ty: Type) -> Option<Scalar> {
        (*self.module.types.storage(ty) != Storage::Void).then(|| self.scalar(ty))
    }

    fn compute_with(&mut self, op: Operator, left: Value, right: i64) -> Value {
        let right = self.int(right);
        self.compute(op, left, right)
    }

    /// System V leaves the bits above a narrow argument or result undefined.
    fn extend_zeros(&mut self, value: Value, scalar: Scalar) -> Value {
        match scalar {
            Scalar::Int(IntWidth::Bits64) | Scalar::Float => value,
            Scalar::Int(width) => self.compute_with(Operator::And, value, (1 << (8 * width as u32)) - 1),
        }
    }

    /// Gives the address and the size.
    fn reserve(&mut self, ty: Type, pinned: bool) -> (Value, u32) {
        let size = u32::try_from(self.module.types.size(ty)).unwrap_or(u32::MAX);
        let address = self.cursor.func.values.alloc(Width::Word);
        self.allocs.push(Inst::new(Alloc { size, pinned }, Origin::new(0)).defining(address));
        (address, size)
    }

    fn variable(&mut self, name: &str, ty: Type, spelled: DebugType, is_parameter: bool) -> Value {
        let (address, size) = self.reserve(ty, true);
        self.pinned += u64::from(size).next_multiple_of(8) as i64;
        if self.module.description.is_some() {
            let (ty, mut location) = (self.module.debug_types().or_default(spelled, ty), Expression::new());
            location.op_fbreg(-self.pinned);
            self.variables.push(Variable { name: name.to_owned(), ty, location, is_parameter });
        }
        address
    }
}

/// `low` has no access of 16 bits.
fn access(scalar: Scalar) -> Option<Access> {
    match scalar {
        Scalar::Int(IntWidth::Bits8) => Some(Access::Byte),
        Scalar::Int(IntWidth::Bits16) => None,
        Scalar::Int(IntWidth::Bits32) => Some(Access::Half),
        Scalar::Int(IntWidth::Bits64) => Some(Access::Word),
        Scalar::Float => Some(Access::Float),
    }
}
