//! Bounds each int, and removes the checks that the bounds make needless: for overflow, on divisors and shift counts,
//! and on offsets into strings.
//!
//! ```text
//! v2 = and v1, 255                 v2 = and v1, 255      ; 0 to 255
//! v3 = add v2, 1 else b1      =>   v3 = add v2, 1        ; cannot overflow
//! ```
//!
//! A value's range is the least that its operation's rule allows, except that a bound which moves at a loop's header
//! goes at once to zero or the extreme. Where a value is used, the comparisons on the way there narrow it further.

use sengi_abi::literal::Literal;
use sengi_abi::operator::{BinaryOp, Comparison};
use sengi_abi::tag::Kinds;
use sengi_dialects::function::Table;
use sengi_dialects::graph::{Dominators, Graph};
use sengi_dialects::php::{Primitive, Typing};
use sengi_dialects::ssa::*;
use sengi_dialects::{Block, Function, Inst, Ssa, Value};

use crate::generic::simplify_cfg::remove_unreachable;

/// No string or array is longer.
const LONGEST: i128 = 1 << 40;
/// Only the nearest comparisons are looked at, which keeps long chains of them linear.
const MOST_COMPARISONS: usize = 8;

/// Wide enough for the exact result of any one operation.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Range {
    least: i128,
    most: i128,
}

const ANY: Range = Range { least: i64::MIN as i128, most: i64::MAX as i128 };
const NATURAL: Range = Range { least: 0, ..ANY };

impl Range {
    fn spanning(bounds: impl IntoIterator<Item = i128>) -> Range {
        let widen = |range: Range, bound: i128| Range { least: range.least.min(bound), most: range.most.max(bound) };
        bounds.into_iter().fold(Range { least: i128::MAX, most: i128::MIN }, widen)
    }

    fn is_within(self, least: i128, most: i128) -> bool {
        least <= self.least && self.most <= most
    }

    fn fits(self) -> bool {
        self.is_within(ANY.least, ANY.most)
    }

    /// The exact range of an operation, before anything wraps or exits.
    fn apply(self, op: BinaryOp, right: Range) -> Range {
        let corners = [self.least, self.most].into_iter().flat_map(|it| [(it, right.least), (it, right.most)]);
        let ones = |most: i128| (most as u128 + 1).next_power_of_two() as i128 - 1;
        match op {
            BinaryOp::Add => Range::spanning(corners.map(|(left, right)| left + right)),
            BinaryOp::Sub => Range::spanning(corners.map(|(left, right)| left - right)),
            BinaryOp::Mul => Range::spanning(corners.map(|(left, right)| left * right)),
            BinaryOp::Div if right.least > 0 => Range::spanning(corners.map(|(left, right)| left / right)),
            BinaryOp::Shl if right.is_within(0, 63) => Range::spanning(corners.map(|(left, right)| left << right)),
            BinaryOp::Shr if right.is_within(0, 63) => Range::spanning(corners.map(|(left, right)| left >> right)),
            BinaryOp::Mod => {
                let most = (right.least.abs().max(right.most.abs()) - 1).max(0);
                Range { least: self.least.clamp(-most, 0), most: self.most.clamp(0, most) }
            }
            BinaryOp::BitAnd => [self, right]
                .into_iter()
                .filter(|it| it.least >= 0)
                .map(|it| it.most)
                .min()
                .map_or(ANY, |most| Range { least: 0, most }),
            BinaryOp::BitOr | BinaryOp::BitXor if self.least.min(right.least) >= 0 => {
                Range { least: 0, most: ones(self.most.max(right.most)) }
            }
            _ => ANY,
        }
    }
}

/// `low + gap <= high` holds from a block on.
#[derive(Clone, Copy)]
struct Order {
    low: Value,
    high: Value,
    gap: i128,
    /// The block of the one before it.
    outer: Option<Block>,
}

struct Ranges {
    /// `None` until the value is reached.
    known: Table<Value, Option<Range>>,
    orders: Table<Block, Option<Order>>,
    /// The block of the last order that holds in each.
    nearest: Table<Block, Option<Block>>,
    /// What each value is the length of.
    measured: Table<Value, Option<Value>>,
}

pub fn ranges(mut func: Function<Ssa>) -> Function<Ssa> {
    if !func.insts().any(|inst| inst.exit.is_some() && inst.get::<Apply>().is_some()) {
        return func;
    }
    let graph = Graph::of(&func);
    let mut ranges = Ranges::with_orders(&func, &graph);
    while ranges.grow(&func, &graph) {}
    for &block in &graph.order {
        let room = Vec::with_capacity(func[block].insts.len());
        for mut inst in std::mem::replace(&mut func[block].insts, room) {
            let mut emit = |op: Op| {
                let value = func.values.alloc(Typing::WORD);
                func[block].insts.push(Inst::new(op, inst.origin).defining(value));
                value
            };
            let is_natural = ranges.divides_natural(&inst.op, block);
            let constant = ranges.relax(&mut inst.op, &mut inst.exit, block);
            if let Op::Apply(Apply { operands, .. }) = &mut inst.op {
                if let Some(constant) = constant {
                    operands[1] = emit(Const { value: Literal::Int(constant) }.into());
                } else if is_natural {
                    // The mask changes nothing, and tells `low` that there is no sign to correct for.
                    let right = emit(Const { value: Literal::Int(i64::MAX) }.into());
                    operands[0] = emit(Binary { op: BinaryOp::BitAnd, left: operands[0], right }.into());
                }
            }
            func[block].insts.push(inst);
        }
    }
    remove_unreachable(&mut func);
    func
}

impl Ranges {
    fn with_orders(func: &Function<Ssa>, graph: &Graph) -> Ranges {
        let (mut comparisons, mut measured) = (func.per_value(None), func.per_value(None));
        let is_int = |value: Value| func.values[value].proven.kinds == Kinds::INT;
        for inst in func.insts() {
            match inst.op {
                Op::Compare(Compare { op, left, right }) if is_int(left) && is_int(right) => {
                    comparisons[inst.results[0]] = Some((op, left, right))
                }
                Op::Apply(Apply { op: Primitive::Length, ref operands }) => {
                    measured[inst.results[0]] = Some(operands[0])
                }
                _ => {}
            }
        }
        let dominators = Dominators::of(func, graph);
        let (mut orders, mut nearest) = (func.per_block(None), func.per_block(None));
        for &block in &graph.order {
            let outer = dominators.parent(block).and_then(|above| nearest[above.block]);
            let order = |&Branch { condition, yes, .. }: &Branch| {
                let (op, left, right) =
                    comparisons[condition].filter(|it| matches!(it.0, Comparison::Less | Comparison::LessOrEqual))?;
                let (low, high) = if block == yes { (left, right) } else { (right, left) };
                Some(Order { low, high, gap: ((op == Comparison::Less) == (block == yes)).into(), outer })
            };
            if let [from] = graph.predecessors[block][..] {
                orders[block] = func[from.block].insts[from.index].get().and_then(order);
            }
            nearest[block] = orders[block].map(|_| block).or(outer);
        }
        Ranges { known: func.per_value(None), orders, nearest, measured }
    }

    fn orders_at(&self, block: Block) -> impl Iterator<Item = Order> {
        let first = self.nearest[block].and_then(|block| self.orders[block]);
        std::iter::successors(first, |order| self.orders[order.outer?]).take(MOST_COMPARISONS)
    }

    fn at(&self, value: Value, block: Block) -> Range {
        let anywhere = |value: Value| self.known[value].unwrap_or(ANY);
        // Bounds never cross, so that code which cannot run has a range all the same.
        self.orders_at(block).fold(anywhere(value), |Range { least, most }, Order { low, high, gap, .. }| match value {
            _ if value == low => Range { least, most: (anywhere(high).most - gap).clamp(least, most) },
            _ if value == high => Range { least: (anywhere(low).least + gap).clamp(least, most), most },
            _ => Range { least, most },
        })
    }

    /// One round over the function. Returns whether a loop's header has changed.
    fn grow(&mut self, func: &Function<Ssa>, graph: &Graph) -> bool {
        let mut changed = false;
        for &block in &graph.order {
            for inst in &func[block].insts {
                if let Some(&result) = inst.results.first().filter(|&&it| func.values[it].proven.kinds == Kinds::INT) {
                    self.known[result] = Some(self.derive(inst, block, func));
                }
                let Op::Jump(Jump { target, arguments }) = &inst.op else { continue };
                for (&argument, &parameter) in arguments.iter().zip(&func[*target].parameters) {
                    let arriving = self.at(argument, block);
                    let old = self.known[parameter].unwrap_or(arriving);
                    let goes_back = graph.rank(*target) <= graph.rank(block);
                    let widest = if arriving.least >= 0 { NATURAL } else { ANY };
                    let wider = if goes_back { widest } else { arriving };
                    let new = Range {
                        least: if arriving.least < old.least { wider.least } else { old.least },
                        most: if arriving.most > old.most { wider.most } else { old.most },
                    };
                    changed |= goes_back && new != old;
                    self.known[parameter] = Some(new);
                }
            }
        }
        changed
    }

    fn derive(&self, inst: &Inst<Ssa>, block: Block, func: &Function<Ssa>) -> Range {
        let at = |value: Value| if func.values[value].proven.kinds == Kinds::INT { self.at(value, block) } else { ANY };
        let range = match &inst.op {
            &Op::Const(Const { value: Literal::Int(int) }) => Range::spanning([int.into()]),
            &Op::Binary(Binary { op: op @ (BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor), left, right }) => {
                at(left).apply(op, at(right))
            }
            Op::Apply(Apply { op, operands }) => match *op {
                // These exit where they would not fit.
                Primitive::Checked(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)) => {
                    let Range { least, most } = at(operands[0]).apply(op, at(operands[1]));
                    Range::spanning([least, most].map(|bound| bound.clamp(ANY.least, ANY.most)))
                }
                Primitive::Checked(op) | Primitive::Exact(op) => at(operands[0]).apply(op, at(operands[1])),
                Primitive::Quotient => at(operands[0]).apply(BinaryOp::Div, at(operands[1])),
                Primitive::Length => Range { least: 0, most: LONGEST },
                Primitive::Byte => Range { least: 0, most: u8::MAX.into() },
                Primitive::Choose => Range::spanning(operands[1..].iter().flat_map(|&it| [at(it).least, at(it).most])),
                _ => ANY,
            },
            _ => ANY,
        };
        if range.fits() { range } else { ANY }
    }

    /// Whether it divides what is not negative by a constant.
    fn divides_natural(&self, op: &Op, block: Block) -> bool {
        let Op::Apply(Apply { op: Primitive::Checked(BinaryOp::Mod) | Primitive::Quotient, operands }) = op else {
            return false;
        };
        let (dividend, divisor) = (self.at(operands[0], block), self.at(operands[1], block));
        dividend.least >= 0 && divisor.least == divisor.most && divisor.least > 1
    }

    /// Takes an operation's check away, or makes it a cheaper one. Gives the constant that is then its second operand.
    fn relax(&self, op: &mut Op, exit: &mut Option<Block>, block: Block) -> Option<i64> {
        use BinaryOp::*;
        let Op::Apply(Apply { op, operands }) = op else { return None };
        let [left, right] = operands[..] else { return None };
        let (first, second) = (self.at(left, block), self.at(right, block));
        let is_power =
            first.least >= 0 && second.least == second.most && second.least > 0 && second.least.count_ones() == 1;
        let is_measured =
            |order: Order| order.low == right && order.gap == 1 && self.measured[order.high] == Some(left);
        let (cheaper, constant) = match *op {
            Primitive::Checked(Mod) | Primitive::Exact(Mod) if is_power => {
                (Primitive::Exact(BitAnd), Some(second.least as i64 - 1))
            }
            Primitive::Quotient if is_power => (Primitive::Exact(Shr), Some(second.least.ilog2().into())),
            Primitive::Checked(op @ (Add | Sub | Mul)) if first.apply(op, second).fits() => {
                (Primitive::Exact(op), None)
            }
            Primitive::Checked(op @ (Shl | Shr)) if second.is_within(0, 63) => (Primitive::Exact(op), None),
            Primitive::Checked(Mod) if second.least > 0 => (Primitive::Exact(Mod), None),
            Primitive::Quotient if second.least > 0 => (Primitive::Quotient, None),
            Primitive::Byte if second.least >= 0 && self.orders_at(block).any(is_measured) => (Primitive::Byte, None),
            _ => return None,
        };
        (*op, *exit) = (cheaper, None);
        constant
    }
}
