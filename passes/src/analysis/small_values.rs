//! Which small numbers each word of a `low` function may be, at each point. Tags and truths are such words.
//!
//! A value starts with what its definition allows; a parameter, with what its jumps may pass, or with anything if one
//! of them closes a loop. A test of a value against constants narrows it, on each of the test's two ways out, at every
//! point that the way dominates. That is sound because a value does not change where its definition dominates.

use std::ops::{BitAnd, BitOr};

use sengi_dialects::function::Table;
use sengi_dialects::graph::{Dominators, Graph, Point};
use sengi_dialects::low::*;
use sengi_dialects::word::{Condition, Operator, Width};
use sengi_dialects::{Block, Function, Inst, Low, Value};

/// Only so many of a value's narrowings are looked at, which keeps a function with thousands of them linear.
const MOST_NARROWINGS: usize = 12;

/// A bit for each number below [`Possible::LIMIT`], and the top bit for all other words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Possible(u64);

impl Possible {
    pub const LIMIT: i64 = 63;
    pub const ANY: Possible = Possible(u64::MAX);
    const NONE: Possible = Possible(0);
    const OTHER: Possible = Possible(1 << Possible::LIMIT);

    fn just(number: i64) -> Possible {
        if (0..Possible::LIMIT).contains(&number) { Possible(1 << number) } else { Possible::OTHER }
    }

    /// The small numbers below a bound.
    fn below(bound: i64) -> Possible {
        Possible((1 << bound.clamp(0, Possible::LIMIT)) - 1)
    }

    fn complement(self) -> Possible {
        Possible(!self.0)
    }

    pub fn single(self) -> Option<i64> {
        (self.0.is_power_of_two() && self != Possible::OTHER).then(|| self.0.trailing_zeros().into())
    }
}

impl BitAnd for Possible {
    type Output = Possible;

    fn bitand(self, other: Possible) -> Possible {
        Possible(self.0 & other.0)
    }
}

impl BitOr for Possible {
    type Output = Possible;

    fn bitor(self, other: Possible) -> Possible {
        Possible(self.0 | other.0)
    }
}

/// What a condition says about one value.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub subject: Value,
    /// What the subject may be if the condition is zero, and if it is not.
    sides: [Possible; 2],
}

impl Test {
    /// It holds for exactly these words.
    fn exactly(subject: Value, holds: Possible) -> Test {
        Test { subject, sides: [holds.complement(), holds] }
    }

    /// It holds for these small numbers, and may go either way for the others.
    fn partly(subject: Value, holds: Possible) -> Test {
        Test { subject, sides: [holds.complement() | Possible::OTHER, holds | Possible::OTHER] }
    }

    fn negated(self) -> Test {
        Test { sides: [self.sides[1], self.sides[0]], ..self }
    }

    pub fn side(self, holds: bool) -> Possible {
        self.sides[usize::from(holds)]
    }

    pub fn outcome(self, subject: Possible) -> Option<bool> {
        let [may_fail, may_hold] = self.sides.map(|side| side & subject != Possible::NONE);
        (may_fail != may_hold).then_some(may_hold)
    }
}

/// What a value is, so far as tests care.
#[derive(Clone, Copy)]
enum Form {
    Opaque,
    Constant(i64),
    /// A value less a small constant.
    Lowered(Value, i64),
    /// A constant shifted right by a value.
    Shifted(i64, Value),
    /// One if the test holds, and otherwise zero.
    Truth(Test),
}

#[derive(Clone, Copy)]
struct Entry {
    form: Form,
    everywhere: Possible,
    latest_narrowing: Option<u32>,
}

struct Narrowing {
    from: Point,
    /// With all that was known before.
    possible: Possible,
    earlier: Option<u32>,
}

pub struct SmallValues {
    dominators: Dominators,
    entries: Table<Value, Entry>,
    narrowings: Vec<Narrowing>,
}

impl SmallValues {
    /// Tells `found` of each operand that can be only one number where it is used, and is not already a constant.
    pub fn of(func: &Function<Low>, graph: &Graph, mut found: impl FnMut(Point, Value, i64)) -> SmallValues {
        let entries = func.per_value(Entry { form: Form::Opaque, everywhere: Possible::ANY, latest_narrowing: None });
        let mut this = SmallValues { dominators: Dominators::of(func, graph), entries, narrowings: Vec::new() };
        for &block in &graph.order {
            this.enter(block, func, graph);
            for (index, inst) in func[block].insts.iter().enumerate() {
                let here = Point { block, index };
                inst.for_operands(|value| {
                    if this.constant(value).is_none()
                        && let Some(number) = this.at(value, here).single()
                    {
                        found(here, value, number);
                    }
                });
                this.pass(inst, here);
            }
        }
        this
    }

    pub fn at(&self, value: Value, point: Point) -> Possible {
        let Entry { form, everywhere, latest_narrowing } = self.entries[value];
        if let Form::Truth(test) = form {
            return test.outcome(self.at(test.subject, point)).map_or(everywhere, |holds| Possible::just(holds.into()));
        }
        let narrowing = |index: Option<u32>| Some(&self.narrowings[index? as usize]);
        let mut latest =
            std::iter::successors(narrowing(latest_narrowing), |it| narrowing(it.earlier)).take(MOST_NARROWINGS);
        latest.find(|it| self.dominators.dominates_point(it.from, point)).map_or(everywhere, |it| it.possible)
    }

    pub fn test(&self, condition: Value) -> Test {
        match self.entries[condition].form {
            Form::Truth(test) => test,
            _ => Test::exactly(condition, Possible::just(0)).negated(),
        }
    }

    /// The test that an instruction has passed or failed if it goes to this block.
    pub fn test_on_edge(&self, inst: &Inst<Low>, target: Block) -> Option<(Test, bool)> {
        match inst.op {
            Op::Branch(Branch { condition, yes, no }) if yes != no => Some((self.test(condition), target == yes)),
            Op::ExitIf(ExitIf { condition }) => Some((self.test(condition), true)),
            _ => None,
        }
    }

    fn constant(&self, value: Value) -> Option<i64> {
        if let Form::Constant(bits) = self.entries[value].form { Some(bits) } else { None }
    }

    fn enter(&mut self, block: Block, func: &Function<Low>, graph: &Graph) {
        let predecessors = &graph.predecessors[block];
        if let [from] = predecessors[..]
            && let Some((test, holds)) = self.test_on_edge(&func[from.block].insts[from.index], block)
        {
            self.narrow(test, holds, Point { block, index: 0 });
        }
        if block == func.entry || predecessors.iter().any(|from| graph.rank(from.block) >= graph.rank(block)) {
            return;
        }
        for (position, &parameter) in func[block].parameters.iter().enumerate() {
            let passed = |&from: &Point| {
                let jump = func[from.block].insts[from.index].get::<Jump>();
                jump.map_or(Possible::ANY, |jump| self.at(jump.arguments[position], from))
            };
            self.entries[parameter].everywhere = predecessors.iter().map(passed).fold(Possible::NONE, BitOr::bitor);
        }
    }

    fn narrow(&mut self, test: Test, holds: bool, from: Point) {
        let known = self.at(test.subject, from);
        if known & test.side(holds) != known {
            let earlier = self.entries[test.subject].latest_narrowing.replace(self.narrowings.len() as u32);
            self.narrowings.push(Narrowing { from, possible: known & test.side(holds), earlier });
        }
    }

    fn pass(&mut self, inst: &Inst<Low>, here: Point) {
        let form = |value: Value| self.entries[value].form;
        let truth = |test: Option<Test>| (test.map_or(Form::Opaque, Form::Truth), Possible::below(2));
        let (form, everywhere) = match inst.op {
            Op::ExitIf(ExitIf { condition }) => {
                return self.narrow(self.test(condition), false, Point { index: here.index + 1, ..here });
            }
            Op::Bits(Bits { width: Width::Word, bits }) => (Form::Constant(bits), Possible::just(bits)),
            Op::Holds(Holds { condition, left, right }) => truth(self.comparison(condition, left, right)),
            Op::Select(Select { yes, no, .. }) => (Form::Opaque, self.at(yes, here) | self.at(no, here)),
            Op::Compute(Compute { op, left, right }) => match (op, form(left), form(right)) {
                (Operator::And, Form::Shifted(mask, subject), Form::Constant(1)) => {
                    truth(Some(Test::partly(subject, Possible(mask as u64))))
                }
                (Operator::Xor, Form::Truth(test), Form::Constant(1)) => truth(Some(test.negated())),
                (Operator::And, _, Form::Constant(mask @ 0..Possible::LIMIT)) => {
                    (Form::Opaque, Possible::below(mask + 1))
                }
                (Operator::Shr, Form::Constant(mask), _) => (Form::Shifted(mask, right), Possible::ANY),
                (Operator::Sub, _, Form::Constant(by @ 0..Possible::LIMIT)) => (Form::Lowered(left, by), Possible::ANY),
                _ => return,
            },
            _ => return,
        };
        self.entries[inst.results[0]] = Entry { form, everywhere, latest_narrowing: None };
    }

    /// A comparison of a truth is a test of that truth's own subject.
    fn comparison(&self, condition: Condition, left: Value, right: Value) -> Option<Test> {
        use Condition::*;
        let (subject, bound, is_mirrored) = match (self.constant(left), self.constant(right)) {
            (_, Some(bound)) => (left, bound, false),
            (Some(bound), _) => (right, bound, true),
            _ => return None,
        };
        if !(0..Possible::LIMIT).contains(&bound) {
            return None;
        }
        // `bound < subject` is the opposite of `subject <= bound`.
        let end = bound + i64::from(matches!(condition, LessOrEqual | BelowOrEqual) != is_mirrored);
        let (test, is_negated) = match (condition, self.entries[subject].form) {
            (Equal | NotEqual, _) => (Test::exactly(subject, Possible::just(bound)), condition == NotEqual),
            (Below | BelowOrEqual, Form::Lowered(subject, by)) if by + end <= Possible::LIMIT => {
                (Test::exactly(subject, Possible::below(by + end) & Possible::below(by).complement()), is_mirrored)
            }
            (Below | BelowOrEqual, _) => (Test::exactly(subject, Possible::below(end)), is_mirrored),
            (Less | LessOrEqual, _) => (Test::partly(subject, Possible::below(end)), is_mirrored),
            _ => return None,
        };
        let test = if is_negated { test.negated() } else { test };
        let Form::Truth(inner) = self.entries[test.subject].form else { return Some(test) };
        match [0, 1].map(|truth| test.outcome(Possible::just(truth))) {
            [Some(false), Some(true)] => Some(inner),
            [Some(true), Some(false)] => Some(inner.negated()),
            _ => None,
        }
    }
}
