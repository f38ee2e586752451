//! Builds small functions, and allocates them.

use sengi_dialects::function::Heat;
use sengi_dialects::pattern::{Address, Base, Relation, Source, Test};
use sengi_dialects::selected::*;
use sengi_dialects::verify::verify;
use sengi_dialects::word::{Access, Condition, Symbol, Width};
use sengi_dialects::{Block, Function, Selected, Value};
use sengi_passes::generic::editor::Cursor;
use sengi_passes::physical::allocate::allocate;
use sengi_passes::physical::allocation::Allocation;
use sengi_passes::physical::policy::Policy;
use sengi_passes::physical::verify_allocation::verify_allocation;
use sengi_passes::selected::order_blocks::order_blocks;
use sengi_passes::target::Backend;

pub const POLICIES: [Policy; 2] = [Policy::Full, Policy::TailBank];

pub struct Builder<T: Backend>(pub Cursor<Selected<T>>);

pub fn sources(values: &[Value]) -> Vec<Source> {
    values.iter().copied().map(Source::Value).collect()
}

fn global(name: &str) -> Address {
    Address::at(Base::Symbol(Symbol::external(name)), 0)
}

fn access(width: Width) -> Access {
    if width == Width::Word { Access::Word } else { Access::Float }
}

fn flag_is_set() -> Test {
    let left = Source::Memory(Access::Byte, global("flag"));
    Test { relation: Relation::Compare(Condition::NotEqual), left, right: Source::Integer(0), negated: false }
}

impl<T: Backend> Builder<T> {
    pub fn new() -> Self {
        Builder(Cursor::new(Function::new("f".into(), Heat::Hot)))
    }

    pub fn block(&mut self) -> Block {
        self.0.sibling()
    }

    pub fn enter(&mut self, block: Block) {
        self.0.block = block;
    }

    pub fn parameters(&mut self, block: Block, widths: &[Width]) -> Vec<Value> {
        widths.iter().map(|&width| self.0.func.add_parameter(block, width)).collect()
    }

    pub fn load(&mut self, widths: &[Width]) -> Vec<Value> {
        let load = |&width: &Width| self.0.emit(Move { source: Source::Memory(access(width), global("input")) }, width);
        widths.iter().map(load).collect()
    }

    pub fn store(&mut self, values: &[Value]) {
        for &value in values {
            let access = access(self.0.func.values[value]);
            self.0.push(Write { access, address: global("output"), source: Source::Value(value) });
        }
    }

    /// An instruction that has no values.
    pub fn tick(&mut self) {
        self.0.push(Bump { address: global("clock"), by: 1 });
    }

    pub fn call(&mut self, arguments: Vec<Source>, results: &[Width]) -> Vec<Value> {
        let callee = Source::Address(global("g"));
        self.0.emit_all(Transfer { callee, arguments }, results.iter().copied(), None).to_vec()
    }

    pub fn exit(&mut self, target: Block) {
        self.0.emit_all(ExitWhen { test: flag_is_set() }, [], Some(target));
    }

    pub fn goto(&mut self, target: Block, arguments: Vec<Source>) {
        self.0.push(Goto { target, arguments });
    }

    /// Jumps to a new block, and goes on there.
    pub fn next_block(&mut self) {
        let next = self.block();
        self.goto(next, Vec::new());
        self.enter(next);
    }

    pub fn fork(&mut self, yes: Block, no: Block) {
        self.0.push(Fork { test: flag_is_set(), yes, no });
    }

    pub fn leave(&mut self, values: &[Value]) {
        self.0.push(Leave { values: sources(values) });
    }

    /// A loop that starts with loaded values, and whose `body` gives those of the next round. It goes on after it.
    pub fn repeat(&mut self, widths: &[Width], body: impl FnOnce(&mut Self, &[Value]) -> Vec<Source>) {
        let [header, latch, after] = [(); 3].map(|()| self.block());
        let (first, state) = (self.load(widths), self.parameters(header, widths));
        self.goto(header, sources(&first));
        self.enter(header);
        self.fork(latch, after);
        self.enter(latch);
        let next = body(self, &state);
        self.goto(header, next);
        self.enter(after);
        self.store(&state);
    }

    pub fn finish(mut self) -> Function<Selected<T>> {
        self.leave(&[]);
        self.0.func
    }
}

/// The verifier has passed it.
pub fn allocated<T: Backend>(func: Function<Selected<T>>, policy: Policy) -> Allocation<T> {
    verify(&func).unwrap();
    let allocation = allocate(order_blocks(func), policy);
    verify_allocation(allocation).unwrap_or_else(|violation| panic!("{policy}: {violation}")).into_allocation()
}
