//! Finds the edges that decide the tests that they lead to.
//!
//! A thread passes only jumps, decided tests and a little pure arithmetic. It never enters a loop's header, so it
//! gives no loop a second way in, and meets no value for the second time.

use sengi_dialects::function::Heat;
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::low::*;
use sengi_dialects::{Block, Function, Low, Value};
use smallvec::SmallVec;

use crate::analysis::small_values::{Possible, SmallValues};

const MOST_INSTRUCTIONS: usize = 24;
/// Of those, so many may be arithmetic since the last decided test.
const MOST_BETWEEN_TESTS: usize = 4;

pub struct Thread {
    /// The instruction whose edge it starts with.
    pub from: Point,
    /// The instructions that it passes, up to its last test.
    pub path: Vec<Point>,
    /// Where that test goes on.
    pub to: Point,
}

pub fn find(func: &Function<Low>, graph: &Graph, values: &SmallValues) -> Vec<Thread> {
    let mut is_header = func.per_block(false);
    for &block in &graph.order {
        is_header[block] = graph.predecessors[block].iter().any(|from| graph.rank(from.block) >= graph.rank(block));
    }
    let joins =
        graph.order.iter().filter(|&&block| graph.predecessors[block].len() > 1 && func[block].heat >= Heat::Warm);
    let edges = joins.flat_map(|&join| graph.predecessors[join].iter().map(move |&from| (from, join)));
    let worthwhile = edges.filter(|(from, _)| func[from.block].heat >= Heat::Warm);
    worthwhile.filter_map(|(from, join)| follow(from, join, func, values, |block| is_header[block])).collect()
}

/// What is known along one thread.
struct Traveller<'a> {
    values: &'a SmallValues,
    from: Point,
    learnt: SmallVec<[(Value, Possible); 8]>,
}

impl Traveller<'_> {
    fn possible(&self, value: Value) -> Possible {
        let learnt = self.learnt.iter().rfind(|it| it.0 == value);
        learnt.map_or_else(|| self.values.at(value, self.from), |it| it.1)
    }

    fn outcome(&self, condition: Value) -> Option<bool> {
        let test = self.values.test(condition);
        test.outcome(self.possible(test.subject))
    }

    fn jump(&mut self, Jump { target, arguments }: &Jump, func: &Function<Low>) {
        for (&parameter, &argument) in func[*target].parameters.iter().zip(arguments) {
            self.learnt.push((parameter, self.possible(argument)));
        }
    }
}

fn follow(
    from: Point,
    join: Block,
    func: &Function<Low>,
    values: &SmallValues,
    is_header: impl Fn(Block) -> bool,
) -> Option<Thread> {
    let (first, mut traveller) =
        (&func[from.block].insts[from.index], Traveller { values, from, learnt: SmallVec::new() });
    if let Some(jump) = first.get() {
        traveller.jump(jump, func);
    }
    if let Some((test, holds)) = values.test_on_edge(first, join) {
        traveller.learnt.push((test.subject, traveller.possible(test.subject) & test.side(holds)));
    }

    let start_of = |block| Point { block, index: 0 };
    let (mut here, mut path) = (start_of(join), SmallVec::<[Point; MOST_INSTRUCTIONS]>::new());
    let (mut furthest, mut arithmetic) = (None, 0);
    while path.len() < MOST_INSTRUCTIONS && arithmetic <= MOST_BETWEEN_TESTS && !is_header(here.block) {
        let (inst, next) = (&func[here.block].insts[here.index], Point { index: here.index + 1, ..here });
        path.push(here);
        let decided = match inst.op {
            Op::Branch(Branch { condition, yes, no }) => {
                traveller.outcome(condition).map(|holds| start_of(if holds { yes } else { no }))
            }
            Op::ExitIf(ExitIf { condition }) => {
                traveller.outcome(condition).map(|holds| if holds { inst.exit.map_or(next, start_of) } else { next })
            }
            Op::Jump(ref jump) => {
                traveller.jump(jump, func);
                here = start_of(jump.target);
                continue;
            }
            Op::Bits(_) | Op::Holds(_) | Op::Compute(_) if inst.exit.is_none() => {
                (here, arithmetic) = (next, arithmetic + 1);
                continue;
            }
            _ => None,
        };
        let Some(to) = decided else { break };
        (here, furthest, arithmetic) = (to, Some((path.len(), to)), 0);
    }
    furthest.map(|(length, to)| Thread { from, path: path[..length].to_vec(), to })
}
