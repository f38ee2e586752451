//! Seeded random functions: any graph, both banks, calls with stack arguments, and more values than registers.

use fastrand::Rng;
use sengi_dialects::function::Heat;
use sengi_dialects::pattern::{Address, Base, Source};
use sengi_dialects::selected::{Alu, Transfer};
use sengi_dialects::target::{AArch64, X86_64};
use sengi_dialects::word::{Operator, Width};
use sengi_dialects::{Block, Function, Selected, Value};
use sengi_passes::machine::encode::{Survey, encode};
use sengi_passes::machine::lay_out_frames::lay_out_frames;
use sengi_passes::physical::allocation::Totals;
use sengi_passes::physical::policy::Policy;
use sengi_passes::physical::verify_allocation::verify_allocation;
use sengi_passes::target::Backend;

use crate::builder::{Builder, POLICIES, allocated};

struct Generator<T: Backend> {
    builder: Builder<T>,
    rng: Rng,
    /// Defined on every path to here. There is one of each width.
    known: Vec<Value>,
    blocks: Vec<Block>,
    /// Those of the blocks that have no parameters.
    bare: Vec<Block>,
}

pub fn random_function<T: Backend>(seed: u64) -> Function<Selected<T>> {
    let (builder, rng) = (Builder::new(), Rng::with_seed(seed));
    let mut this = Generator { builder, rng, known: Vec::new(), blocks: Vec::new(), bare: Vec::new() };
    for index in 0..this.rng.usize(2..12) {
        let block = this.builder.0.func.add_block([Heat::Hot, Heat::Hot, Heat::Warm, Heat::Cold][this.rng.usize(..4)]);
        let widths = this.widths(if index % 2 == 0 { 0 } else { 18 });
        this.builder.parameters(block, &widths);
        this.blocks.push(block);
        this.bare.extend(widths.is_empty().then_some(block));
    }
    let (entry, widths) = (this.builder.0.func.entry, [this.widths(18), vec![Width::Word, Width::Float]].concat());
    this.known = this.builder.parameters(entry, &widths);
    this.fill(entry);
    // Whatever follows the entry's first exit is not known everywhere.
    for block in this.blocks.clone() {
        this.known.truncate(widths.len());
        this.known.extend(&this.builder.0.func[block].parameters);
        this.fill(block);
    }
    this.builder.0.func
}

impl<T: Backend> Generator<T> {
    fn widths(&mut self, most: usize) -> Vec<Width> {
        (0..self.rng.usize(..=most)).map(|_| if self.rng.u8(..3) == 0 { Width::Float } else { Width::Word }).collect()
    }

    fn value(&mut self, width: Width) -> Value {
        let fitting: Vec<_> = self.known.iter().filter(|&&value| self.builder.0.func.values[value] == width).collect();
        *fitting[self.rng.usize(..fitting.len())]
    }

    fn source(&mut self, width: Width) -> Source {
        let bits = self.rng.i64(..) >> self.rng.u32(..64);
        match (self.rng.u8(..12), width) {
            (0, Width::Word) => Source::Integer(bits),
            (1, Width::Word) => Source::Address(Address::at(Base::Frame, -8)),
            (0, Width::Float) => Source::Float(bits),
            _ => Source::Value(self.value(width)),
        }
    }

    fn bare_block(&mut self) -> Block {
        self.bare[self.rng.usize(..self.bare.len())]
    }

    fn fill(&mut self, block: Block) {
        self.builder.enter(block);
        for _ in 0..self.rng.usize(..10) {
            self.inst();
        }
        match self.rng.u8(..8) {
            0 => {
                let values: Vec<_> = self.widths(2).into_iter().map(|width| self.value(width)).collect();
                self.builder.leave(&values);
            }
            1 | 2 => {
                let (yes, no) = (self.bare_block(), self.bare_block());
                self.builder.fork(yes, no);
            }
            _ => {
                let (target, func) = (self.blocks[self.rng.usize(..self.blocks.len())], &self.builder.0.func);
                let widths: Vec<_> = func[target].parameters.iter().map(|&parameter| func.values[parameter]).collect();
                let arguments = widths.into_iter().map(|width| self.source(width)).collect();
                self.builder.goto(target, arguments);
            }
        }
    }

    fn inst(&mut self) {
        let operators = [Operator::Add, Operator::Sub, Operator::Rem, Operator::Shl, Operator::FloatMul];
        let op = operators[self.rng.usize(..operators.len())];
        match self.rng.u8(..12) {
            0 => {
                let arguments = self.widths(14).into_iter().map(|width| self.source(width)).collect();
                let (callee, results) = (self.source(Width::Word), self.widths(2));
                self.known.extend(self.builder.0.emit_all(Transfer { callee, arguments }, results, None));
            }
            1 | 2 => {
                let target = self.bare_block();
                self.builder.exit(target);
            }
            3..6 => {
                let value = self.value(op.width());
                self.builder.store(&[value]);
            }
            _ => {
                let (left, right) = (self.source(op.width()), self.source(op.width()));
                let exit = (op == Operator::Sub).then(|| self.bare_block());
                self.known.push(self.builder.0.emit_exiting(Alu { op, left, right }, op.width(), exit));
            }
        }
    }
}

fn checked_totals<T: Backend>(policy: Policy) -> impl Iterator<Item = Totals> {
    (0..500).map(move |seed| {
        let [allocation, again] = [(); 2].map(|()| allocated(random_function::<T>(seed), policy));
        assert_eq!((allocation.seal, allocation.applied_policy()), (again.seal, policy), "seed {seed}");
        encode(lay_out_frames(verify_allocation(allocation).unwrap()), Survey::None);
        again.totals
    })
}

#[test]
fn random_functions_are_proven_repeatable_and_encodable() {
    for policy in POLICIES {
        let seen: Vec<_> = checked_totals::<X86_64>(policy).chain(checked_totals::<AArch64>(policy)).collect();
        let figures: [fn(&Totals) -> u64; 4] =
            [|it| it.registers, |it| it.spills, |it| it.immediates, |it| it.scratch_saves];
        for (index, figure) in figures.into_iter().enumerate() {
            let count = seen.iter().filter(|totals| figure(totals) > 0).count();
            assert!(count >= 20, "{policy} rarely meets case {index}");
        }
    }
}
