//! Seeded random functions, dense in tests of a few small words. Their graphs need not be reducible.

use fastrand::Rng;
use sengi_dialects::function::Heat;
use sengi_dialects::graph::{Dominators, Graph, Point};
use sengi_dialects::low::*;
use sengi_dialects::word::{Condition, Operator, Width};
use sengi_dialects::{Block, Function, Low, Value};
use sengi_passes::generic::editor::Cursor;
use sengi_passes::generic::simplify_cfg::remove_unreachable;

pub const NUMBERS: [i64; 12] = [0, 0, 1, 1, 2, 3, 5, 62, 63, 65, -1, i64::MIN];

struct Generator {
    cursor: Cursor<Low>,
    rng: Rng,
    blocks: Vec<Block>,
    /// Stands for an operand that is chosen once the graph is known.
    open: Value,
}

pub fn random_function(seed: u64) -> Function<Low> {
    let mut cursor = Cursor::new(Function::new("f".into(), Heat::Hot));
    let [open, ..] = [(); 3].map(|()| cursor.func.add_parameter(cursor.block, Width::Word));
    let mut this = Generator { blocks: vec![cursor.block], cursor, rng: Rng::with_seed(seed), open };
    for _ in 0..this.rng.usize(3..14) {
        let block = this.cursor.sibling();
        for _ in 0..this.rng.usize(..3) {
            this.cursor.func.add_parameter(block, Width::Word);
        }
        this.blocks.push(block);
    }
    for position in 0..this.blocks.len() {
        this.fill(position);
    }
    this.choose_operands();
    this.cursor.func
}

impl Generator {
    fn word(&mut self, op: impl Into<Op>) -> Value {
        self.cursor.emit(op, Width::Word)
    }

    fn bits(&mut self, bits: i64) -> Value {
        self.word(Bits { width: Width::Word, bits })
    }

    fn number(&mut self) -> Value {
        let bits = NUMBERS[self.rng.usize(..NUMBERS.len())];
        self.bits(bits)
    }

    fn condition(&mut self) -> Value {
        use Condition::*;
        let condition = [Equal, NotEqual, Less, LessOrEqual, Below, BelowOrEqual][self.rng.usize(..6)];
        let (open, number) = (self.open, self.number());
        let (op, left) = match self.rng.u8(..9) {
            0 => return open,
            1 => (Operator::And, self.word(Compute { op: Operator::Shr, left: number, right: open })),
            2 => (Operator::Xor, self.condition()),
            3 => return self.word(Holds { condition, left: number, right: open }),
            4 => {
                let (left, right) =
                    (self.word(Compute { op: Operator::Sub, left: open, right: number }), self.number());
                return self.word(Holds { condition, left, right });
            }
            _ => return self.word(Holds { condition, left: open, right: number }),
        };
        let right = self.bits(1);
        self.word(Compute { op, left, right })
    }

    fn call(&mut self) {
        self.word(Invoke { callee: self.open, arguments: vec![self.open; 2] });
    }

    /// Mostly to a later block. The way back to an earlier one makes a call.
    fn jump(&mut self, position: usize) {
        if position + 1 == self.blocks.len() && self.rng.bool() {
            return self.cursor.push(Ret { values: vec![self.open; 2] });
        }
        let goes_back = position + 1 == self.blocks.len() || position > 0 && self.rng.u8(..8) == 0;
        let range = if goes_back { 1..position + 1 } else { position + 1..self.blocks.len().min(position + 4) };
        let target = self.blocks[self.rng.usize(range)];
        if goes_back {
            self.call();
        }
        let count = self.cursor.func[target].parameters.len();
        let arguments = (0..count).map(|_| if self.rng.bool() { self.number() } else { self.open }).collect();
        self.cursor.push(Jump { target, arguments });
    }

    /// A block without parameters that leads on from a position.
    fn way_on(&mut self, position: usize) -> Block {
        let next = self.blocks.get(position + self.rng.usize(1..3)).copied();
        next.filter(|&next| self.cursor.func[next].parameters.is_empty()).unwrap_or_else(|| {
            let (here, landing) = (self.cursor.block, self.cursor.sibling());
            self.cursor.block = landing;
            self.jump(position);
            self.cursor.block = here;
            landing
        })
    }

    fn fill(&mut self, position: usize) {
        self.cursor.block = self.blocks[position];
        for _ in 0..self.rng.usize(..3) {
            if self.rng.u8(..3) == 0 {
                self.call();
            } else {
                let (condition, exit) = (self.condition(), self.way_on(position));
                self.cursor.emit_all(ExitIf { condition }, [], Some(exit));
            }
        }
        if self.rng.u8(..3) == 0 {
            return self.jump(position);
        }
        let (condition, yes, no) = (self.condition(), self.way_on(position), self.way_on(position));
        self.cursor.branch(condition, yes, no);
    }

    /// Each open operand becomes one of the nearest values that dominate it.
    fn choose_operands(&mut self) {
        let func = &mut self.cursor.func;
        remove_unreachable(func);
        let graph = Graph::of(func);
        let (dominators, mut defined) = (Dominators::of(func, &graph), Vec::new());
        for &block in &graph.order {
            defined.extend(func[block].parameters.iter().map(|&parameter| (parameter, Point { block, index: 0 })));
            for (index, inst) in func[block].insts.iter_mut().enumerate() {
                let visible =
                    defined.iter().rev().filter(|it| dominators.dominates_point(it.1, Point { block, index }));
                let nearest: Vec<_> = visible.map(|it| it.0).take(3).collect();
                inst.map_operands(|value| if value == self.open { nearest[self.rng.usize(..3)] } else { value });
                if inst.get::<Invoke>().is_some() || inst.get::<Holds>().is_some() && self.rng.u8(..4) == 0 {
                    defined.push((inst.results[0], Point { block, index: index + 1 }));
                }
            }
        }
    }
}
