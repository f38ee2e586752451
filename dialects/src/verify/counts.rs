//! Proves that retains and releases balance on every path, throw exits included.
//!
//! The state is how many counts the function holds of each value, under whatever name. A definition that is owned
//! and a retain add one, and whatever consumes the value takes one. No count may go below zero, every edge into a
//! block must bring the same counts, and a return must leave none. A value may only be used while the function holds
//! a count of it or of something that it was loaded from.
//!
//! Once a test has shown that a value is of no counted kind, its count means nothing on that path.

use std::collections::BTreeMap;

use sengi_abi::tag::Kinds;

use super::{Verdict, Violation, require};
use crate::function::Table;
use crate::graph::Graph;
use crate::memops::{Op, Retain};
use crate::php::Provenance;
use crate::{Block, Function, Inst, MemOps, Operation, Value};

/// `None` for a value that has turned out to be uncounted. No entry is a count of zero.
type Counts = BTreeMap<Value, Option<u32>>;

struct Checker<'a> {
    func: &'a Function<MemOps>,
    provenance: Table<Value, Provenance>,
    arrivals: Table<Block, Option<Counts>>,
    is_done: Table<Block, bool>,
}

pub fn check(func: &Function<MemOps>, graph: &Graph) -> Verdict {
    let mut provenance = func.per_value(Provenance::Owned);
    for &lent in &func[func.entry].parameters[..func.lent] {
        provenance[lent] = Provenance::Static;
    }
    for inst in func.insts() {
        for &result in &inst.results {
            provenance[result] = inst.op.form().provenance();
        }
    }
    let mut checker = Checker { func, provenance, arrivals: func.per_block(None), is_done: func.per_block(false) };
    graph.order.iter().try_for_each(|&block| {
        checker.is_done[block] = true;
        let mut counts = checker.arrivals[block].clone().unwrap_or_default();
        checker.define(&func[block].parameters, &mut counts);
        let verdict = func[block].insts.iter().try_for_each(|inst| checker.inst(inst, &mut counts));
        verdict.map_err(|Violation(problem)| Violation(format!("{problem} in {block}")))
    })
}

impl Checker<'_> {
    fn is_counted(&self, value: Value) -> bool {
        self.func.values[value].proven.may_be(Kinds::COUNTED)
    }

    fn original(&self, value: Value) -> Value {
        if let Provenance::Same(original) = self.provenance[value] { self.original(original) } else { value }
    }

    fn is_alive(&self, value: Value, counts: &Counts) -> bool {
        let original = self.original(value);
        !self.is_counted(value)
            || counts.contains_key(&original)
            || match self.provenance[original] {
                Provenance::Inside(container) => self.is_alive(container, counts),
                provenance => provenance == Provenance::Static,
            }
    }

    fn define(&self, values: &[Value], counts: &mut Counts) {
        for &value in values {
            match self.provenance[value] {
                Provenance::Owned if self.is_counted(value) => _ = counts.insert(value, Some(1)),
                Provenance::Same(other) if !self.is_counted(value) && self.is_counted(other) => {
                    counts.insert(self.original(other), None);
                }
                _ => _ = counts.remove(&value),
            }
        }
    }

    fn inst(&mut self, inst: &Inst<MemOps>, counts: &mut Counts) -> Verdict {
        let mut dead = None;
        inst.for_operands(|value| dead = dead.or(Some(value).filter(|&value| !self.is_alive(value, counts))));
        dead.map_or(Ok(()), |value| Err(Violation(format!("{value} is used after its release"))))?;
        if let Op::Retain(Retain { value, .. }) = inst.op
            && let Some(count) = counts.entry(self.original(value)).or_insert(Some(0))
        {
            *count += 1;
        }
        for value in inst.op.form().consumed().into_iter().filter(|&value| self.is_counted(value)) {
            match counts.get_mut(&self.original(value)) {
                None => return Err(Violation(format!("{value} is given away without a count"))),
                Some(Some(1)) => _ = counts.remove(&self.original(value)),
                Some(count) => *count = count.map(|count| count - 1),
            }
        }
        if let (Op::Return(_), Some((value, _))) = (&inst.op, counts.iter().find(|(_, count)| count.is_some())) {
            return Err(Violation(format!("{value} is never released")));
        }
        let mut verdict = Ok(());
        inst.for_successors(|target| {
            if verdict.is_ok() {
                verdict = self.arrive(target, counts);
            }
        });
        self.define(&inst.results, counts);
        verdict
    }

    fn arrive(&mut self, target: Block, counts: &Counts) -> Verdict {
        let known = self.arrivals[target].get_or_insert_with(|| counts.clone());
        for &value in known.keys().chain(counts.keys()) {
            let [one, other] = [&*known, counts].map(|counts| counts.get(&value).copied().unwrap_or(Some(0)));
            let agrees = one.zip(other).is_none_or(|(one, other)| one == other);
            require(agrees, || format!("the ways into {target} differ in their counts of {value}"))?;
        }
        if !self.is_done[target] {
            known.retain(|value, count| {
                *count = count.or(counts.get(value).copied().unwrap_or(Some(0)));
                *count != Some(0)
            });
        }
        Ok(())
    }
}
