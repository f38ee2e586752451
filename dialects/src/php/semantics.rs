//! The effects of the operations on PHP values, and what they do about ownership.

use sengi_abi::entry::{Mode, Outcome};
use sengi_abi::operator::Comparison;
use sengi_abi::tag::{Kinds, Tag};
use smallvec::{SmallVec, smallvec};

use super::{Allocation, Presence, Provenance, Typing, rules};
use crate::escape::Allocate;
use crate::function::{Value, Values};
use crate::memops::{Release, Retain};
use crate::resumable::StoreWord;
use crate::ssa::*;
use crate::{Effect, Semantics};

/// Each row reads `Form |this, kinds| { what differs from a pure operation that borrows its operands }`.
macro_rules! semantics {
    ($(
        $form:ty |$this:pat_param, $kinds:pat_param| {
            $(terminator: $terminator:expr;)?
            $(effect: $effect:expr;)?
            $(consumes |$consumer:ident|: $consumed:expr;)?
            $(gives |$giver:pat_param|: $provenance:expr;)?
        }
    )*) => {$(
        impl Semantics<Typing> for $form {
            $(fn is_terminator(&self) -> bool {
                $terminator
            })?

            $(fn effect(&self, types: &Values<Typing>) -> Effect {
                let ($this, $kinds) = (self, |value: Value| types[value].proven.kinds);
                $effect
            })?

            $(fn consumed(&self) -> SmallVec<[Value; 4]> {
                let $consumer = self;
                $consumed
            })?

            $(fn provenance(&self) -> Provenance {
                let $giver = self;
                $provenance
            })?
        }
    )*};
}

fn pure_if(quiet: bool) -> Effect {
    if quiet { Effect::Pure } else { Effect::Runs }
}

semantics! {
    Jump |_, _| { terminator: true; consumes |op|: op.arguments[..].into(); }
    Branch |_, _| { terminator: true; }
    Return |_, _| { terminator: true; consumes |op|: op.value.into_iter().collect(); }
    Unreachable |_, _| { terminator: true; }

    Const |_, _| { gives |_|: Provenance::Static; }
    Undefined |_, _| {}
    Binary |op, kinds| { effect: pure_if(rules::binary_is_quiet(op.op, kinds(op.left), kinds(op.right))); }
    Compare |op, kinds| {
        effect: match rules::comparison_is_quiet(op.op, kinds(op.left), kinds(op.right)) {
            // Arrays can hold references, through which they change.
            false if op.op == Comparison::Identical => Effect::Reads,
            quiet => pure_if(quiet),
        };
    }
    Not |_, _| {}
    Cast |op, kinds| { effect: pure_if(rules::cast_is_quiet(op.to, kinds(op.value))); }
    Is |_, _| {}
    // An instance proves that its class and every ancestor are declared, so the answer never changes.
    InstanceOf |_, _| {}
    Narrow |_, _| { gives |op|: Provenance::Same(op.value); }
    Guard |_, _| { gives |op|: Provenance::Same(op.value); }
    Apply |_, _| { gives |_|: Provenance::Static; }

    Read |op, kinds| {
        effect: match kinds(op.variable) {
            kinds if kinds.contains(Kinds::UNDEF) && op.name.is_some() => Effect::Runs,
            kinds if kinds.contains(Kinds::REF) => Effect::Reads,
            _ => Effect::Pure,
        };
        gives |op|: Provenance::Inside(op.variable);
    }
    Load |_, _| { effect: Effect::Reads; gives |op|: Provenance::Inside(op.base); }
    Take |_, _| { effect: Effect::Writes; }
    Exchange |_, _| { effect: Effect::Writes; consumes |op|: smallvec![op.value]; }
    LoadWord |_, _| { effect: Effect::Reads; }
    // An array is a value, and a probe does not look through references.
    Probe |_, _| { gives |op|: Provenance::Inside(op.array); }
    Modify |op, kinds| {
        effect: if op.appends_quietly(kinds) { Effect::Writes } else { Effect::Runs };
        consumes |op|: smallvec![op.variable, op.operand];
    }
    ModifyAt |_, _| { effect: Effect::Runs; consumes |op|: smallvec![op.operand]; }
    GetProperty |_, _| { effect: Effect::Runs; }
    ModifyProperty |_, _| { effect: Effect::Runs; consumes |op|: smallvec![op.operand]; }

    FindClass |op, _| {
        effect: match op.presence {
            Presence::Certain => Effect::Pure,
            Presence::Optional => Effect::Reads,
            Presence::Required => Effect::Runs,
        };
    }
    Call |_, _| { effect: Effect::Runs; consumes |op|: op.arguments[..].into(); }
    CallDirect |_, _| { effect: Effect::Runs; consumes |op|: op.arguments[op.lent.into()..].into(); }
    CallBuiltin |op, kinds| {
        effect: match &op.builtin.pure_for {
            Some(wanted) if wanted.iter().zip(&op.arguments).all(|(wanted, &it)| wanted.contains(kinds(it))) => {
                Effect::Reads
            }
            _ => Effect::Runs,
        };
    }
    Runtime |op, kinds| {
        effect: if op.iterates_array(kinds) { Effect::Reads } else { op.entry.effect() };
        consumes |op|: {
            let owned = op.groups().filter(|(mode, _)| matches!(mode, Mode::Owned | Mode::OwnedList));
            owned.flat_map(|(_, values)| values).copied().collect()
        };
        gives |op|: match op.entry.outcome() {
            Outcome::Borrowed => Provenance::Inside(op.operands[0]),
            _ => Provenance::Owned,
        };
    }
    New |op, _| { effect: op.what.effect(); consumes |op|: op.what.consumed(&op.operands).into(); }
    Allocate |op, _| { effect: op.what.effect(); consumes |op|: op.what.consumed(&op.operands).into(); }

    EndLifetime |_, _| { effect: Effect::Runs; }
    CheckPending |_, _| { effect: Effect::Reads; }
    SaveContext |_, _| { effect: Effect::Writes; }
    Mirror |_, _| { effect: Effect::Writes; }
    Waypoint |_, _| { effect: Effect::Writes; }
    FrameSize |_, _| {}
    Yield |_, _| { effect: Effect::Runs; consumes |op|: op.result.into_iter().collect(); }
    Retain |_, _| { effect: Effect::Writes; }
    Release |_, _| { effect: Effect::Runs; consumes |op|: smallvec![op.value]; }
    StoreWord |_, _| { effect: Effect::Writes; }
}

impl Modify {
    /// Whether it appends one string to another.
    pub fn appends_quietly(&self, kinds: impl Fn(Value) -> Kinds) -> bool {
        use sengi_abi::operator::{Action, BinaryOp};
        let strings = (kinds(self.variable) | kinds(self.operand)).single() == Some(Tag::String);
        strings && self.keys.is_empty() && self.action == Action::Compound(BinaryOp::Concat)
    }
}

impl Runtime {
    /// The operands for each of the entry's parameters.
    pub fn groups(&self) -> impl Iterator<Item = (Mode, &[Value])> {
        let modes = self.entry.parameters();
        let is_single = |mode: &&Mode| !matches!(mode, Mode::LentList | Mode::OwnedList | Mode::Cache);
        let listed = self.operands.len() - modes.iter().filter(is_single).count();
        modes.iter().scan(&self.operands[..], move |rest, mode| {
            let count = if *mode == Mode::Cache {
                0
            } else if is_single(&mode) {
                1
            } else {
                listed
            };
            Some((*mode, rest.split_off(..count)?))
        })
    }

    fn iterates_array(&self, kinds: impl Fn(Value) -> Kinds) -> bool {
        use sengi_abi::entry::Entry::*;
        matches!(self.entry, AdvanceIteration | IterationValue | IterationKey)
            && kinds(self.operands[0]) == Kinds::ARRAY
    }
}

impl Allocation {
    /// Allocating a string or an array is as good as pure. An object has an identity, and its class may refuse.
    fn effect(&self) -> Effect {
        match self {
            Allocation::String | Allocation::List | Allocation::Shaped(_) => Effect::Reads,
            Allocation::Closure => Effect::Writes,
            Allocation::Object => Effect::Runs,
        }
    }

    fn consumed<'a>(&self, operands: &'a [Value]) -> &'a [Value] {
        match self {
            Allocation::String | Allocation::Object => &[],
            Allocation::List | Allocation::Shaped(_) => operands,
            Allocation::Closure => &operands[..operands.len() - 3],
        }
    }
}
