//! Replaces a chain of branches that compare one word with constants by a binary search among its cases. Where those
//! lie close together the search ends early, in a `Switch`.
//!
//! ```text
//! b0: branch v1 == 1, b5, b1
//! b1: branch v1 == 2, b5, b2        b0: v2 = sub v1, 1
//! b2: branch v1 == 3, b6, b3   =>       switch v2, (b5, b5, b6, b9, b6, b7), b9
//! …
//! ```

use sengi_dialects::function::{Heat, Table};
use sengi_dialects::graph::Graph;
use sengi_dialects::low::*;
use sengi_dialects::word::{Condition, Operator, Width};
use sengi_dialects::{Block, Function, Low, Value};

use crate::generic::editor::Cursor;

/// Fewer cases are compared one by one.
const FEWEST_CASES: usize = 5;
/// A table has at most so many entries for each case.
const MOST_ENTRIES_PER_CASE: u64 = 4;

/// A block that ends by going to `target` if `subject` is `number`, and otherwise to `next`.
#[derive(Clone, Copy)]
struct Link {
    subject: Value,
    number: i64,
    target: Block,
    next: Block,
}

type Case = (i64, Block);

pub fn form_switches(func: Function<Low>) -> Function<Low> {
    let mut links = links(&func);
    let leads_on = |block| links[block].is_some_and(|it| links[it.next].is_some_and(|next| next.subject == it.subject));
    if func.block_ids().filter(|&block| leads_on(block)).count() + 1 < FEWEST_CASES {
        return func;
    }

    let graph = Graph::of(&func);
    let mut cursor = Cursor::new(func);
    for &head in &graph.order {
        let Some(first) = links[head].take() else { continue };
        let only_compares = |block: Block| {
            let insts = &cursor.func[block].insts;
            insts[..insts.len() - 1].iter().all(|inst| matches!(inst.op, Op::Bits(_) | Op::Holds(_)))
        };
        let mut chain = vec![first];
        while let Some(&Link { next, .. }) = chain.last()
            && graph.predecessors[next].len() == 1
            && let Some(link) = links[next].take_if(|link| link.subject == first.subject && only_compares(next))
        {
            chain.push(link);
        }
        if chain.len() >= FEWEST_CASES {
            cursor.block = head;
            replace_chain(&mut cursor, &chain);
        }
    }
    cursor.func
}

fn links(func: &Function<Low>) -> Table<Block, Option<Link>> {
    let mut definitions = func.per_value(None);
    for inst in func.insts() {
        for &result in &inst.results {
            definitions[result] = Some(&inst.op);
        }
    }
    let constant = |value| if let Op::Bits(Bits { bits, .. }) = definitions[value]? { Some(*bits) } else { None };
    let link = |block: Block| {
        let &Branch { condition, yes, no } = func[block].insts.last()?.get()?;
        let &Op::Holds(Holds { condition, left, right }) = definitions[condition]? else { return None };
        let (subject, number) = constant(right).map(|it| (left, it)).or_else(|| Some((right, constant(left)?)))?;
        match condition {
            Condition::Equal => Some(Link { subject, number, target: yes, next: no }),
            Condition::NotEqual => Some(Link { subject, number, target: no, next: yes }),
            _ => None,
        }
    };
    let mut links = func.per_block(None);
    for block in func.block_ids().filter(|&block| func[block].heat != Heat::Cold) {
        links[block] = link(block);
    }
    links
}

/// The chain's comparisons move up into its head, in case something else uses them.
fn replace_chain(cursor: &mut Cursor<Low>, chain: &[Link]) {
    let (head, last) = (cursor.block, chain.len() - 1);
    for link in &chain[..last] {
        let mut insts = std::mem::take(&mut cursor.func[link.next].insts);
        cursor.func[head].insts.pop();
        cursor.func[head].insts.append(&mut insts);
    }
    cursor.origin = cursor.func[head].insts.pop().map_or(cursor.origin, |branch| branch.origin);

    let mut cases: Vec<Case> = chain.iter().map(|link| (link.number, link.target)).collect();
    cases.sort_by_key(|case| case.0);
    cases.dedup_by_key(|case| case.0);
    search(cursor, chain[0].subject, &cases, chain[last].next);
}

fn search(cursor: &mut Cursor<Low>, subject: Value, cases: &[Case], otherwise: Block) {
    let (least, greatest) = (cases[0].0, cases[cases.len() - 1].0);
    let word = |cursor: &mut Cursor<Low>, bits| cursor.emit(Bits { width: Width::Word, bits }, Width::Word);
    let branch = |cursor: &mut Cursor<Low>, condition, number, yes, no| {
        let right = word(cursor, number);
        let holds = cursor.emit(Holds { condition, left: subject, right }, Width::Word);
        cursor.branch(holds, yes, no);
    };
    if let [(number, target), rest @ ..] = cases
        && cases.len() < FEWEST_CASES
    {
        let next = if rest.is_empty() { otherwise } else { cursor.sibling() };
        branch(cursor, Condition::Equal, *number, *target, next);
        if !rest.is_empty() {
            cursor.block = next;
            search(cursor, subject, rest, otherwise);
        }
    } else if greatest.abs_diff(least) < MOST_ENTRIES_PER_CASE * cases.len() as u64 {
        let mut targets = vec![otherwise; greatest.abs_diff(least) as usize + 1];
        for &(number, target) in cases {
            targets[number.abs_diff(least) as usize] = target;
        }
        let right = word(cursor, least);
        let index = cursor.emit(Compute { op: Operator::Sub, left: subject, right }, Width::Word);
        cursor.push(Switch { index, targets, otherwise });
    } else {
        let (lower, upper) = cases.split_at(cases.len() / 2);
        let halves = [lower, upper].map(|half| (cursor.sibling(), half));
        branch(cursor, Condition::Less, upper[0].0, halves[0].0, halves[1].0);
        for (block, half) in halves {
            cursor.block = block;
            search(cursor, subject, half, otherwise);
        }
    }
}
