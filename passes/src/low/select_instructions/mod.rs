//! Matches `low` to patterns: immediates, addressing modes, memory operands and fused comparisons.
//!
//! ```text
//! v2 = add v1, 8
//! v3 = fetch v2, 0        =>   branch [v1 + 8] < 5, b1, b2
//! v4 = holds less, v3, 5
//! branch v4, b1, b2
//! ```
//!
//! Blocks and instructions are taken last to first. A pattern absorbs the definitions of its operands where it can,
//! and otherwise asks for them in registers; a definition that nothing has asked for by its turn is dropped.

use sengi_dialects::function::{Heat, Table};
use sengi_dialects::graph::Graph;
use sengi_dialects::pattern::{Address, Base, Relation, Source, Test};
use sengi_dialects::selected::{self, Lower};
use sengi_dialects::word::{Access, Condition, Operator, Symbol, Width};
use sengi_dialects::{Block, Effect, Function, Low, Selected, Value, low};

use self::detours::Detours;
use crate::analysis::loops::Loops;
use crate::generic::editor::Boundary;
use crate::target::Backend;

mod detours;

/// Constants below this go into displacements, where a few of them can be added up safely.
const FARTHEST: i64 = 1 << 28;

/// What a pattern can absorb.
#[derive(Clone)]
enum Shape {
    Opaque,
    Constant(Source),
    Arithmetic(Operator, Value, Value),
    Relation(Condition, Value, Value),
    /// It can be done later only within its stretch.
    Load {
        access: Access,
        address: Value,
        offset: i32,
        stretch: Stretch,
    },
}

/// A block, and how many writes in it have gone before.
type Stretch = (Block, u32);

pub fn select_instructions<T: Backend>(mut func: Function<Low>) -> Function<Selected<T>> {
    let graph = Graph::of(&func);
    let (depth, order) = ((!func.is_cold).then(|| Loops::of(&func, &graph).depth), graph.order);
    let (shapes, uses) = survey(&mut func, &order);
    let detours = Detours::of::<T>(&func);
    let (wanted, values) = (func.per_value(false), std::mem::take(&mut func.values));
    let (func, mut bodies) = func.reopen(values);
    let stretch = (func.entry, 0);
    let mut selector =
        Selector { boundary: Boundary::new(func), shapes, uses, wanted, stretch, detours, is_in_loop: false };
    for &block in order.iter().rev() {
        let effects: Vec<_> =
            bodies[block].iter().map(|inst| inst.effect(&selector.boundary.cursor.func.values)).collect();
        selector.boundary.cursor.block = block;
        selector.is_in_loop =
            selector.boundary.cursor.heat() == Heat::Hot && depth.as_ref().is_some_and(|depth| depth[block] > 0);
        selector.stretch = (block, effects.iter().filter(|&&effect| effect >= Effect::Writes).count() as u32);
        for (inst, effect) in std::mem::take(&mut bodies[block]).into_iter().zip(effects).rev() {
            selector.stretch.1 -= u32::from(effect >= Effect::Writes);
            let has_effect = effect >= Effect::Writes && inst.get::<low::Alloc>().is_none();
            if has_effect
                || inst.exit.is_some()
                || inst.is_terminator()
                || inst.results.iter().any(|&it| selector.wanted[it])
            {
                let op = selector.boundary.begin(inst);
                selector.lower(op);
            }
        }
        selector.boundary.cursor.func[block].insts.reverse();
    }
    selector.boundary.cursor.func
}

/// Notes each value's shape and number of uses, and places the allocs.
fn survey(func: &mut Function<Low>, order: &[Block]) -> (Table<Value, Shape>, Table<Value, u32>) {
    let (mut shapes, mut uses, mut allocs) = (func.per_value(Shape::Opaque), func.per_value(0), Vec::new());
    for &block in order {
        let mut writes = 0;
        for inst in &func[block].insts {
            inst.for_operands(|value| uses[value] += 1);
            writes += u32::from(inst.effect(&func.values) >= Effect::Writes);
            let (Some(&result), None) = (inst.results.first(), inst.exit) else { continue };
            shapes[result] = match inst.op {
                low::Op::Bits(low::Bits { width: Width::Word, bits }) => Shape::Constant(Source::Integer(bits)),
                low::Op::Bits(low::Bits { bits, .. }) => Shape::Constant(Source::Float(bits)),
                low::Op::AddressOf(ref it) => {
                    Shape::Constant(Source::Address(Address::at(Base::Symbol(it.symbol.clone()), 0)))
                }
                low::Op::Compute(low::Compute { op, left, right }) => Shape::Arithmetic(op, left, right),
                low::Op::Holds(low::Holds { condition, left, right }) => Shape::Relation(condition, left, right),
                low::Op::Fetch(low::Fetch { access, address, offset }) => {
                    Shape::Load { access, address, offset, stretch: (block, writes) }
                }
                low::Op::Alloc(low::Alloc { size, pinned }) => {
                    allocs.push((!pinned, result, size));
                    continue;
                }
                _ => continue,
            };
        }
    }
    allocs.sort_unstable();
    for (_, alloc, size) in allocs {
        func.frame_size += size.next_multiple_of(8);
        shapes[alloc] = Shape::Constant(Source::Address(Address::at(Base::Frame, -(func.frame_size as i32))));
    }
    fold_offsets(func, order, &mut shapes);
    (shapes, uses)
}

/// A constant address plus a small number is a constant too, and so needs no register.
fn fold_offsets(func: &Function<Low>, order: &[Block], shapes: &mut Table<Value, Shape>) {
    for &result in order.iter().flat_map(|&block| &func[block].insts).flat_map(|inst| &inst.results) {
        if let Shape::Arithmetic(Operator::Add, base, offset) = shapes[result]
            && let Shape::Constant(Source::Address(address)) = &shapes[base]
            && let Shape::Constant(Source::Integer(offset @ 0..FARTHEST)) = shapes[offset]
            && i64::from(address.displacement) + offset < FARTHEST
        {
            let displacement = address.displacement + offset as i32;
            shapes[result] = Shape::Constant(Source::Address(Address { displacement, ..address.clone() }));
        }
    }
}

struct Selector<T: Backend> {
    boundary: Boundary<Selected<T>>,
    detours: Detours,
    shapes: Table<Value, Shape>,
    uses: Table<Value, u32>,
    wanted: Table<Value, bool>,
    stretch: Stretch,
    /// Whether the block is hot and in one.
    is_in_loop: bool,
}

impl<T: Backend> Selector<T> {
    fn register(&mut self, value: Value) -> Value {
        self.wanted[value] = true;
        value
    }

    fn small_constant(&self, value: Value) -> Option<i32> {
        if let Shape::Constant(Source::Integer(int)) = self.shapes[value]
            && (-FARTHEST..FARTHEST).contains(&int)
        {
            Some(int as i32)
        } else {
            None
        }
    }

    /// A constant, or a register.
    fn simple(&mut self, value: Value) -> Source {
        if let Shape::Constant(source) = &self.shapes[value] {
            source.clone()
        } else {
            Source::Value(self.register(value))
        }
    }

    fn simples(&mut self, values: &[Value]) -> Vec<Source> {
        values.iter().map(|&value| self.simple(value)).collect()
    }

    /// The load that defines a value, if this is its only use and it can be done here.
    fn absorbed_load(&mut self, value: Value) -> Option<(Access, Address)> {
        let Shape::Load { access, address, offset, stretch } = self.shapes[value] else { return None };
        (self.uses[value] == 1 && stretch == self.stretch).then(|| (access, self.address(address, offset)))
    }

    /// A constant, a register or memory.
    fn operand(&mut self, value: Value) -> Source {
        match self.shapes[value] {
            Shape::Constant(ref constant) if self.is_in_loop && T::is_costly(constant) => {
                Source::Value(self.register(value))
            }
            _ if !T::HAS_MEMORY_OPERANDS => self.simple(value),
            Shape::Constant(Source::Float(bits)) => {
                Source::Memory(Access::Float, Address::at(Base::Symbol(Symbol::holding(bits)), 0))
            }
            _ => self
                .absorbed_load(value)
                .map_or_else(|| self.simple(value), |(access, address)| Source::Memory(access, address)),
        }
    }

    /// The other operand and the constant, if a value is the result of this operator on a small one.
    fn with_constant(&self, value: Value, op: Operator) -> Option<(Value, i32)> {
        match self.shapes[value] {
            Shape::Arithmetic(own, left, right) if own == op => Some((left, self.small_constant(right)?)),
            _ => None,
        }
    }

    /// The same address with a constant addend moved into the offset.
    fn displaced(&self, value: Value, offset: i32) -> Option<(Value, i32)> {
        let (base, more) = self.with_constant(value, Operator::Add)?;
        ((i64::from(offset) + i64::from(more)).abs() < FARTHEST).then(|| (base, offset + more))
    }

    fn address(&mut self, value: Value, offset: i32) -> Address {
        if let Some((base, offset)) = self.displaced(value, offset) {
            return self.address(base, offset);
        }
        // Without displacements beside an index, a sum that has several uses is better made once.
        if !T::HAS_MEMORY_OPERANDS && self.uses[value] > 1 {
            return self.base(value, offset);
        }
        self.sum(value, offset)
    }

    fn sum(&mut self, value: Value, offset: i32) -> Address {
        let Shape::Arithmetic(Operator::Add, base, index) = self.shapes[value] else { return self.base(value, offset) };
        let (index, scale) = match self.with_constant(index, Operator::Shl) {
            Some((index, shift)) if (0..=T::LARGEST_SHIFT).contains(&shift) => (index, 1 << shift),
            _ => (index, 1),
        };
        let (base, offset) = match self.displaced(base, offset) {
            Some(displaced) if T::HAS_MEMORY_OPERANDS => displaced,
            _ => (base, offset),
        };
        Address { index: Some(self.register(index)), scale, ..self.base(base, offset) }
    }

    fn base(&mut self, value: Value, offset: i32) -> Address {
        match &self.shapes[value] {
            Shape::Constant(Source::Address(address)) => {
                Address { displacement: address.displacement + offset, ..address.clone() }
            }
            _ => Address::at(Base::Value(self.register(value)), offset),
        }
    }

    /// Whether a word is not zero.
    fn test(&mut self, mut condition: Value) -> Test {
        let mut negated = false;
        while let Some((inner, flips)) = self.same_test(condition) {
            (condition, negated) = (inner, negated != flips);
        }
        let (relation, left, right) = match self.shapes[condition] {
            Shape::Relation(condition, left, right) => {
                (Relation::Compare(condition), self.operand(left), self.operand(right))
            }
            Shape::Arithmetic(Operator::And, shifted, one)
                if self.small_constant(one) == Some(1)
                    && let Shape::Arithmetic(Operator::Shr | Operator::Sar, bits, number) = self.shapes[shifted] =>
            {
                (Relation::HasBit, self.simple(bits), self.simple(number))
            }
            Shape::Arithmetic(Operator::And, left, right) if self.uses[condition] == 1 => {
                (Relation::Overlap, self.operand(left), self.simple(right))
            }
            _ => (Relation::Compare(Condition::NotEqual), self.operand(condition), Source::Integer(0)),
        };
        Test { relation, left, right, negated }
    }

    /// A simpler word to test in place of this one, and whether the outcome is then the opposite.
    fn same_test(&self, value: Value) -> Option<(Value, bool)> {
        match self.shapes[value] {
            Shape::Relation(condition @ (Condition::Equal | Condition::NotEqual), inner, constant) => {
                let constant =
                    self.small_constant(constant).filter(|&it| it == 0 || it == 1 && self.is_truth(inner))?;
                Some((inner, (condition == Condition::Equal) == (constant == 0)))
            }
            _ => self
                .with_constant(value, Operator::Xor)
                .filter(|&(inner, by)| by == 1 && self.is_truth(inner))
                .map(|it| (it.0, true)),
        }
    }

    /// Whether a value is always 0 or 1.
    fn is_truth(&self, value: Value) -> bool {
        matches!(self.shapes[value], Shape::Relation(..))
            || matches!(self.with_constant(value, Operator::And), Some((_, 1)))
    }

    fn define_constant(&mut self) {
        let source = self.simple(self.boundary.results[0]);
        self.boundary.finish(selected::Move { source });
    }
}

impl<T: Backend> Lower for Selector<T> {
    fn carry(&mut self, op: selected::Op) {
        self.boundary.finish(op);
    }

    fn lower_jump(&mut self, low::Jump { target, arguments }: low::Jump) {
        let arguments = self.simples(&arguments);
        self.boundary.finish(selected::Goto { target, arguments });
    }

    fn lower_branch(&mut self, low::Branch { condition, yes, no }: low::Branch) {
        let test = self.test(condition);
        self.boundary.finish(selected::Fork { test, yes, no });
    }

    fn lower_switch(&mut self, switch: low::Switch) {
        self.register(switch.index);
        self.boundary.finish(switch);
    }

    fn lower_ret(&mut self, low::Ret { values }: low::Ret) {
        let values = self.simples(&values);
        self.boundary.finish(selected::Leave { values });
    }

    fn lower_exit_if(&mut self, low::ExitIf { condition }: low::ExitIf) {
        let test = self.test(condition);
        self.boundary.finish(selected::ExitWhen { test });
    }

    fn lower_bits(&mut self, _: low::Bits) {
        self.define_constant();
    }

    fn lower_address_of(&mut self, _: low::AddressOf) {
        self.define_constant();
    }

    fn lower_alloc(&mut self, _: low::Alloc) {
        self.define_constant();
    }

    fn lower_compute(&mut self, low::Compute { op, left, right }: low::Compute) {
        if matches!(self.shapes[self.boundary.results[0]], Shape::Constant(_)) {
            return self.define_constant();
        }
        let is_address = |value| matches!(self.shapes[value], Shape::Constant(Source::Address(_)));
        let shift = self.with_constant(right, Operator::Shl).map(|(_, shift)| shift);
        let is_scaled = self.uses[right] == 1 && shift.is_some_and(|shift| (1..=T::LARGEST_SHIFT).contains(&shift));
        if op == Operator::Add && (is_address(left) || is_scaled) && self.boundary.exit.is_none() {
            let source = Source::Address(self.sum(self.boundary.results[0], 0));
            return self.boundary.finish(selected::Move { source });
        }
        let (mut left, mut right) = (self.operand(left), self.operand(right));
        let rank = |source: &Source| match source {
            Source::Value(_) => 0,
            Source::Memory(..) => 1,
            _ => 2,
        };
        if op.commutes() && rank(&left) > rank(&right) {
            std::mem::swap(&mut left, &mut right);
        }
        self.boundary.finish(selected::Alu { op, left, right });
    }

    fn lower_convert(&mut self, low::Convert { op, value }: low::Convert) {
        let source = self.operand(value);
        self.boundary.finish(selected::Unary { op, source });
    }

    fn lower_holds(&mut self, _: low::Holds) {
        let test = self.test(self.boundary.results[0]);
        self.boundary.finish(selected::SetWhen { test });
    }

    fn lower_select(&mut self, low::Select { condition, yes, no }: low::Select) {
        let mut test = self.test(condition);
        if let (Some(yes @ (0 | 1)), Some(no @ (0 | 1))) = (self.small_constant(yes), self.small_constant(no))
            && yes != no
        {
            test.negated ^= yes == 0;
            return self.boundary.finish(selected::SetWhen { test });
        }
        let (yes, no) = (self.simple(yes), self.simple(no));
        self.boundary.finish(selected::MoveWhen { test: Box::new(test), yes, no });
    }

    fn lower_fetch(&mut self, low::Fetch { access, address, offset }: low::Fetch) {
        let source = Source::Memory(access, self.address(address, offset));
        self.boundary.finish(selected::Move { source });
    }

    fn lower_store(&mut self, low::Store { access, address, offset, value }: low::Store) {
        let (address, source) = (self.address(address, offset), self.simple(value));
        self.boundary.finish(selected::Write { access, address, source });
    }

    fn lower_adjust(&mut self, low::Adjust { address, by }: low::Adjust) {
        let address = self.address(address, 0);
        self.boundary.finish(selected::Bump { address, by });
    }

    fn lower_invoke(&mut self, low::Invoke { callee, arguments }: low::Invoke) {
        let (callee, arguments) = (self.simple(callee), self.simples(&arguments));
        match callee.symbol().and_then(|symbol| self.detours.to(symbol, self.boundary.cursor.heat())) {
            Some(callee) => self.boundary.finish(selected::Detour { callee, arguments }),
            None => self.boundary.finish(selected::Transfer { callee, arguments }),
        }
    }
}
