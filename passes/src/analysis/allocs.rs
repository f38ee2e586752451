//! Which stack allocs of a `low` function are only loaded from and stored to, at known offsets.
//!
//! An alloc can be reached only through its own address, so it is enough to follow that address through copies and
//! constant offsets, and to look at every instruction that reads one of the results. Offsets are exact: a constant
//! that would wrap gives a huge offset instead, which promotion finds out of bounds.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashMap;
use sengi_dialects::function::Table;
use sengi_dialects::low::*;
use sengi_dialects::word::{Access, Conversion, Operator};
use sengi_dialects::{Function, Inst, Low, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AllocClass {
    Local { size: u32, accesses: BTreeSet<SlotAccess> },
    Escapes(Why),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SlotAccess {
    pub offset: i128,
    pub width: SlotWidth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum SlotWidth {
    #[strum(to_string = "b")]
    Byte,
    #[strum(to_string = "h")]
    Quarter,
    #[strum(to_string = "w")]
    Half,
    #[strum(to_string = "l")]
    Word,
    #[strum(to_string = "p")]
    Pointer,
}

impl SlotWidth {
    pub fn bytes(self) -> u32 {
        match self {
            SlotWidth::Byte => 1,
            SlotWidth::Quarter => 2,
            SlotWidth::Half => 4,
            SlotWidth::Word | SlotWidth::Pointer => 8,
        }
    }
}

/// What was done with an address that escapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Why {
    Stored,
    /// To a call, or to an operation that both reads and writes there.
    Passed,
    Returned,
    /// Or tested, as by a branch or for overflow.
    Compared,
    /// To a float, or to a number that is no offset from it.
    Converted,
    /// In a block parameter or a selection.
    Merged,
    VariableOffset,
    UnsupportedLoad,
    /// It, or a value derived from it, has several definitions, so its offsets are unknown.
    Redefined,
}

/// An address within an alloc, or beyond it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Derived {
    pub alloc: Value,
    pub offset: i128,
}

/// The class of every alloc, in order.
pub fn alloc_classes(func: &Function<Low>) -> Vec<(Value, AllocClass)> {
    let local = |inst: &Inst<Low>| {
        inst.get().map(|&Alloc { size, .. }| (inst.results[0], AllocClass::Local { size, accesses: BTreeSet::new() }))
    };
    let allocs: Vec<_> = func.insts().filter_map(local).collect();
    if allocs.is_empty() {
        return allocs;
    }
    let counts = def_counts(func);
    let constants = constants(func, &counts);
    let addresses = follow_addresses(func, &constants);
    let mut classes: FxHashMap<_, _> = allocs.iter().cloned().collect();
    let mut locals = classes.len();
    for inst in func.insts() {
        for_events(inst, &counts, &constants, |value, event| {
            let Some(Derived { alloc, offset }) = addresses[value] else { return };
            let Some(class) = classes.get_mut(&alloc) else { return };
            match (&mut *class, event) {
                (AllocClass::Local { accesses, .. }, Ok(access)) => {
                    accesses.insert(SlotAccess { offset: offset + access.offset, ..access });
                }
                (AllocClass::Local { .. }, Err(why)) => (*class, locals) = (AllocClass::Escapes(why), locals - 1),
                (AllocClass::Escapes(_), _) => {}
            }
        });
        if locals == 0 {
            break;
        }
    }
    allocs.into_iter().map(|(alloc, _)| (alloc, classes[&alloc].clone())).collect()
}

/// Each alloc, and each value derived from one by constant offsets, whatever the alloc's class.
pub fn address_temps(func: &Function<Low>) -> Table<Value, Option<Derived>> {
    follow_addresses(func, &constants(func, &def_counts(func)))
}

/// `None` for a load that promotion does not support.
pub fn load_width(access: Access) -> Option<SlotWidth> {
    match access {
        Access::Byte => Some(SlotWidth::Byte),
        Access::Quarter => Some(SlotWidth::Quarter),
        Access::Half => Some(SlotWidth::Half),
        Access::Word => Some(SlotWidth::Word),
        Access::Pointer => Some(SlotWidth::Pointer),
        Access::Float => None,
    }
}

/// How often each value is defined, as a parameter or as a result. The verifier allows once.
pub fn def_counts(func: &Function<Low>) -> Table<Value, u32> {
    let mut counts = func.per_value(0);
    let parameters = func.blocks.iter().flat_map(|(_, block)| &block.parameters);
    for &value in parameters.chain(func.insts().flat_map(|inst| &inst.results)) {
        counts[value] += 1;
    }
    counts
}

type Constants = FxHashMap<Value, i64>;

fn constants(func: &Function<Low>, counts: &Table<Value, u32>) -> Constants {
    let all = func.insts().filter_map(|inst| inst.get().map(|&Bits { bits, .. }| (inst.results[0], bits)));
    all.filter(|&(value, _)| counts[value] == 1).collect()
}

/// The value that an instruction adds a constant to, and that constant.
fn derivation(op: &Op, constants: &Constants) -> Option<(Value, i128)> {
    let constant = |value| constants.get(&value).copied().map(i128::from);
    match *op {
        Op::Convert(Convert { op: Conversion::Copy, value }) => Some((value, 0)),
        Op::Compute(Compute { op: Operator::Sub, left, right }) => Some((left, -constant(right)?)),
        Op::Compute(Compute { op: Operator::Add, left, right }) => {
            constant(right).map(|offset| (left, offset)).or_else(|| Some((right, constant(left)?)))
        }
        _ => None,
    }
}

/// Goes outwards from the allocs a layer at a time, so a value with several definitions takes the one that is nearest
/// to an alloc, and of those the first.
fn follow_addresses(func: &Function<Low>, constants: &Constants) -> Table<Value, Option<Derived>> {
    let (mut layer, mut steps) = (Vec::new(), Vec::new());
    for (position, inst) in func.insts().enumerate() {
        if inst.get::<Alloc>().is_some() {
            layer.push((position, inst.results[0], Derived { alloc: inst.results[0], offset: 0 }));
        }
        steps.extend(derivation(&inst.op, constants).map(|(source, by)| (source, position, inst.results[0], by)));
    }
    steps.sort_unstable();

    let mut addresses = func.per_value(None);
    while !layer.is_empty() {
        layer.sort_unstable_by_key(|&(position, ..)| position);
        for (_, value, derived) in std::mem::take(&mut layer) {
            if addresses[value].is_some() {
                continue;
            }
            addresses[value] = Some(derived);
            let onward =
                steps[steps.partition_point(|step| step.0 < value)..].iter().take_while(|step| step.0 == value);
            layer.extend(onward.map(|&(_, position, result, by)| {
                (position, result, Derived { offset: derived.offset + by, ..derived })
            }));
        }
    }
    addresses
}

/// An access relative to an operand, or its escape.
type Event = Result<SlotAccess, Why>;

/// What an instruction does with each of its operands, should that be an address. Deriving another is no event.
fn for_events(inst: &Inst<Low>, counts: &Table<Value, u32>, constants: &Constants, mut note: impl FnMut(Value, Event)) {
    let is_redefined = || counts[inst.results[0]] > 1;
    let why = match inst.op {
        Op::Fetch(Fetch { access, address, offset }) => {
            let access = load_width(access).map(|width| SlotAccess { offset: offset.into(), width });
            return note(address, access.ok_or(Why::UnsupportedLoad));
        }
        Op::Store(Store { access, address, offset, value }) => {
            // A float is stored as the word of its bits.
            note(
                address,
                Ok(SlotAccess { offset: offset.into(), width: load_width(access).unwrap_or(SlotWidth::Word) }),
            );
            return note(value, Err(Why::Stored));
        }
        Op::Alloc(_) if is_redefined() => return note(inst.results[0], Err(Why::Redefined)),
        Op::Select(Select { condition, .. }) => {
            note(condition, Err(Why::Compared));
            Why::Merged
        }
        Op::Compute(_) if inst.exit.is_some() => Why::Compared,
        _ if derivation(&inst.op, constants).is_some() => match is_redefined() {
            true => Why::Redefined,
            false => return,
        },
        Op::Compute(Compute { op: Operator::Sub, left, .. }) if constants.contains_key(&left) => Why::Converted,
        Op::Compute(Compute { op: Operator::Add | Operator::Sub, .. }) => Why::VariableOffset,
        Op::Compute(_) | Op::Convert(_) => Why::Converted,
        Op::Holds(_) | Op::Branch(_) | Op::Switch(_) | Op::ExitIf(_) => Why::Compared,
        Op::Jump(_) => Why::Merged,
        Op::Ret(_) => Why::Returned,
        _ => Why::Passed,
    };
    inst.for_operands(|value| note(value, Err(why)));
}

impl Display for AllocClass {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            AllocClass::Escapes(why) => write!(f, "escapes({why})"),
            AllocClass::Local { size, accesses } => {
                let accesses: Vec<_> = accesses.iter().map(|it| format!("{}:{}", it.offset, it.width)).collect();
                write!(f, "local({size}, [{}])", accesses.join(", "))
            }
        }
    }
}
