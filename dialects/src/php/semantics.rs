//! The effects of the operations on PHP values, what they do about ownership, and how they treat their operands.

use sengi_abi::entry::{Entry, Mode, Outcome};
use sengi_abi::operator::{Action, BinaryOp, Comparison};
use sengi_abi::tag::{Kinds, Tag};
use smallvec::{SmallVec, smallvec};

use super::EscapeRoute::{Compared, Converted, Offset, Passed, Returned, Stored};
use super::Use::{Calls, Echoes, Escapes, Inspects, Merges, Renames, Stores};
use super::{Allocation, AllocationKind, Class, Presence, Primitive, Provenance, Typing, Use, rules};
use crate::escape::{Allocate, Evacuate};
use crate::function::{Value, Values};
use crate::memops::{ArenaEnter, ArenaLeave, Cow, Release, Retain, Root};
use crate::resumable::StoreWord;
use crate::site::Site;
use crate::ssa::*;
use crate::{Effect, Semantics};

/// Each row reads `Form |this, kinds| { what differs from a pure operation that borrows its operands and lets them
/// escape }`.
macro_rules! semantics {
    ($(
        $form:ty |$this:pat_param, $kinds:pat_param| {
            $(terminator: $terminator:expr;)?
            $(guard |$guarder:pat_param|: $guard:expr;)?
            $(effect: $effect:expr;)?
            $(frees |$freer:pat_param, $freed:pat_param|: $frees:expr;)?
            $(consumes |$consumer:ident|: $consumed:expr;)?
            $(gives |$giver:pat_param|: $provenance:expr;)?
            $(allocates |$allocator:ident|: $allocation:expr;)?
            $(uses |$user:pat_param, $operand:pat_param, $told:pat_param|: $treatment:expr;)?
        }
    )*) => {$(
        impl Semantics<Typing> for $form {
            $(fn is_terminator(&self) -> bool {
                $terminator
            })?

            $(fn is_guard(&self) -> bool {
                let $guarder = self;
                $guard
            })?

            $(fn effect(&self, types: &Values<Typing>) -> Effect {
                let ($this, $kinds) = (self, |value: Value| types[value].proven.kinds);
                $effect
            })?

            $(fn may_free(&self, types: &Values<Typing>) -> bool {
                let ($freer, $freed) = (self, |value: Value| types[value].proven.kinds);
                $frees
            })?

            $(fn consumed(&self) -> SmallVec<[Value; 4]> {
                let $consumer = self;
                $consumed
            })?

            $(fn provenance(&self) -> Provenance {
                let $giver = self;
                $provenance
            })?

            $(fn allocation(&self) -> Option<(&Site, &Allocation, &[Value])> {
                let $allocator = self;
                Some($allocation)
            })?

            $(fn treatment(&self, operand: Value, types: &Values<Typing>) -> Use {
                let ($user, $operand, $told) = (self, operand, |value: Value| types[value].proven.kinds);
                $treatment
            })?
        }
    )*};
}

fn pure_if(quiet: bool) -> Effect {
    if quiet { Effect::Pure } else { Effect::Runs }
}

/// Freeing a string, or giving an id back, runs no destructor.
fn effect_of_release(kinds: Kinds) -> Effect {
    if kinds.intersects(Kinds::MORTAL - Kinds::ID) { Effect::Runs } else { Effect::Writes }
}

semantics! {
    Jump |_, _| { terminator: true; consumes |op|: op.arguments[..].into(); uses |_, _, _|: Merges; }
    Branch |_, _| { terminator: true; }
    Return |_, _| { terminator: true; consumes |op|: op.value.into_iter().collect(); uses |_, _, _|: Escapes(Returned); }
    Unreachable |_, _| { terminator: true; }

    Const |_, _| { gives |_|: Provenance::Static; }
    Undefined |_, _| {}
    Binary |op, kinds| {
        effect: pure_if(rules::binary_is_quiet(op.op, kinds(op.left), kinds(op.right)));
        uses |_, _, _|: Echoes(Converted);
    }
    Compare |op, kinds| {
        effect: match rules::comparison_is_quiet(op.op, kinds(op.left), kinds(op.right)) {
            // Arrays can hold references, through which they change.
            false if op.op == Comparison::Identical => Effect::Reads,
            quiet => pure_if(quiet),
        };
        uses |_, _, _|: Inspects(Compared);
    }
    Not |_, _| {}
    Cast |op, kinds| {
        effect: match rules::cast_is_quiet(op.to, kinds(op.value)) {
            // An XML element is false while it is empty.
            true if op.to == Tag::Bool && kinds(op.value).contains(Kinds::OBJECT) => Effect::Reads,
            quiet => pure_if(quiet),
        };
        uses |op, _, _|: match op.to {
            Tag::Array | Tag::Object => Escapes(Converted),
            Tag::String => Echoes(Converted),
            _ => Inspects(Converted),
        };
    }
    Is |_, _| { uses |_, _, _|: Inspects(Compared); }
    // An instance proves that its class and every ancestor are declared, but one of them can still gain a name.
    InstanceOf |op, _| {
        effect: if matches!(op.class, Class::Named(_)) { Effect::Reads } else { Effect::Pure };
        uses |_, _, _|: Inspects(Compared);
    }
    Narrow |_, _| { gives |op|: Provenance::Same(op.value); uses |_, _, _|: Renames; }
    Guard |_, _| { guard |_|: true; gives |op|: Provenance::Same(op.value); uses |_, _, _|: Renames; }
    Apply |_, _| {
        guard |_|: true;
        gives |_|: Provenance::Static;
        uses |op, _, _|: if op.op == Primitive::This { Escapes(Converted) } else { Inspects(Offset) };
    }

    Read |op, kinds| {
        effect: match kinds(op.variable) {
            kinds if kinds.contains(Kinds::UNDEF) && op.name.is_some() => Effect::Runs,
            kinds if kinds.contains(Kinds::REF) => Effect::Reads,
            _ => Effect::Pure,
        };
        gives |op|: Provenance::Inside(op.variable);
        uses |_, _, _|: Renames;
    }
    Load |_, _| { effect: Effect::Reads; gives |op|: Provenance::Inside(op.base); uses |_, _, _|: Inspects(Offset); }
    Take |_, _| { effect: Effect::Writes; frees |_, _|: false; }
    Exchange |_, _| {
        effect: Effect::Writes;
        frees |op, _|: op.old.may_be(Kinds::COUNTED);
        consumes |op|: smallvec![op.value];
        uses |op, operand, _|: if operand == op.value { Stores(Some(op.base)) } else { Inspects(Offset) };
    }
    LoadWord |_, _| { effect: Effect::Reads; uses |_, _, _|: Inspects(Offset); }
    // An array is a value, and a probe does not look through references.
    Probe |_, _| { guard |_|: true; gives |op|: Provenance::Inside(op.array); uses |_, _, _|: Inspects(Offset); }
    Modify |op, kinds| {
        effect: if op.appends_quietly(kinds) { Effect::Writes } else { Effect::Runs };
        consumes |op|: smallvec![op.variable, op.operand];
        uses |op, operand, kinds|: {
            if op.appends_quietly(kinds) && operand != op.variable { Inspects(Converted) } else { Escapes(Stored) }
        };
    }
    ModifyAt |_, _| { effect: Effect::Runs; consumes |op|: smallvec![op.operand]; uses |_, _, _|: Escapes(Stored); }
    GetProperty |_, _| { effect: Effect::Runs; uses |_, _, _|: Inspects(Offset); }
    ModifyProperty |_, _| {
        effect: Effect::Runs;
        consumes |op|: smallvec![op.operand];
        uses |op, operand, _|: op.treatment(operand);
    }

    Linked |_, _| {}
    Watch |_, _| { uses |_, _, _|: Inspects(Compared); }
    FindClass |op, _| {
        guard |op|: op.presence == Presence::Guarded;
        effect: match op.presence {
            // A class that is declared stays so.
            Presence::Certain | Presence::Guarded => Effect::Pure,
            Presence::Optional => Effect::Reads,
            Presence::Required => Effect::Runs,
        };
    }
    Call |_, _| { effect: Effect::Runs; consumes |op|: op.arguments[..].into(); uses |_, _, _|: Calls; }
    CallDirect |_, _| {
        effect: Effect::Runs;
        consumes |op|: op.arguments[op.lent.into()..].into();
        uses |_, _, _|: Calls;
    }
    CallBuiltin |op, kinds| {
        effect: if op.is_pure(kinds) { Effect::Reads } else { Effect::Runs };
        uses |op, _, _|: op.builtin.treatment;
    }
    Runtime |op, kinds| {
        effect: if op.iterates_array(kinds) { Effect::Reads } else { op.entry.effect() };
        consumes |op|: {
            let owned = op.groups().filter(|(mode, _)| matches!(mode, Mode::Owned | Mode::OwnedList));
            owned.flat_map(|(_, values)| values).copied().collect()
        };
        gives |op|: match op.entry.outcome() {
            // Its class holds it for good.
            _ if op.entry == Entry::ClassConstant => Provenance::Static,
            Outcome::Borrowed => Provenance::Inside(op.operands[0]),
            _ => Provenance::Owned,
        };
        uses |op, operand, kinds|: op.treatment(operand, kinds);
    }
    TakeId |_, _| { effect: Effect::Writes; frees |_, _|: false; }
    New |op, _| {
        effect: op.what.effect();
        frees |op, _|: op.what.effect() == Effect::Runs;
        consumes |op|: op.what.consumed(&op.operands).into();
        allocates |op|: (&op.site, &op.what, &op.operands);
        uses |op, _, _|: op.what.treatment();
    }
    Allocate |op, _| {
        effect: op.what.effect();
        frees |op, _|: op.what.effect() == Effect::Runs;
        consumes |op|: op.what.consumed(&op.operands).into();
        gives |op|: if op.is_uncounted() { Provenance::Static } else { Provenance::Owned };
        allocates |op|: (&op.site, &op.what, &op.operands);
        uses |op, _, _|: op.what.treatment();
    }
    // What it finds depends on counts, which change without a write.
    Dismantle |_, _| { guard |_|: true; effect: Effect::Writes; uses |_, _, _|: Inspects(Offset); }
    ResultArea |_, _| {}
    FramedSlot |_, _| {}
    Reentry |_, _| { guard |_|: true; effect: Effect::Writes; frees |_, _|: false; }
    Evacuate |_, _| { effect: Effect::Writes; consumes |op|: smallvec![op.value]; }

    EndLifetime |op, kinds| {
        effect: effect_of_release(kinds(op.value));
        frees |op, kinds|: effect_of_release(kinds(op.value)) == Effect::Runs;
        uses |_, _, _|: Inspects(Passed);
    }
    CheckPending |_, _| { guard |_|: true; effect: Effect::Reads; }
    SaveContext |_, _| { effect: Effect::Writes; }
    SaveArguments |_, _| { effect: Effect::Writes; }
    Mirror |_, _| { effect: Effect::Writes; }
    Waypoint |_, _| { effect: Effect::Writes; }
    FrameSize |_, _| {}
    Yield |_, _| { effect: Effect::Runs; consumes |op|: op.result.into_iter().collect(); }
    Retain |_, _| { effect: Effect::Writes; }
    Release |op, kinds| { effect: effect_of_release(kinds(op.value)); consumes |op|: smallvec![op.value]; }
    Cow |_, _| { effect: Effect::Writes; consumes |op|: smallvec![op.value]; }
    Root |_, _| { effect: Effect::Writes; }
    ArenaEnter |_, _| { effect: Effect::Writes; }
    ArenaLeave |_, _| { effect: Effect::Writes; }
    StoreWord |_, _| { effect: Effect::Writes; }
}

impl CallBuiltin {
    fn is_pure(&self, kinds: impl Fn(Value) -> Kinds) -> bool {
        let accepts =
            |wanted: &Vec<Kinds>| wanted.iter().zip(&self.arguments).all(|(wanted, &it)| wanted.contains(kinds(it)));
        self.builtin.pure_for.as_ref().is_some_and(accepts)
    }
}

impl Modify {
    /// Whether it writes into what is proven to be an array, which has to be unique by then.
    pub fn changes_array(&self, kinds: impl Fn(Value) -> Kinds) -> bool {
        kinds(self.variable) == Kinds::ARRAY && !self.keys.is_empty()
    }

    /// Whether it appends one string to another.
    pub fn appends_quietly(&self, kinds: impl Fn(Value) -> Kinds) -> bool {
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
        matches!(self.entry, Entry::AdvanceIteration | Entry::IterationValue | Entry::IterationKey)
            && kinds(self.operands[0]) == Kinds::ARRAY
    }

    fn treatment(&self, operand: Value, kinds: impl Fn(Value) -> Kinds) -> Use {
        use Entry::*;
        let is_only_first = !self.operands.iter().skip(1).any(|&other| other == operand);
        match self.entry {
            // An `ArrayAccess` may keep the key.
            ReadElement | ReadElementQuietly | ReadListElement | IssetElement | ArrayFind
                if is_only_first || !kinds(self.operands[0]).contains(Kinds::OBJECT) =>
            {
                Inspects(Offset)
            }
            AdvanceIteration | IterationValue | IterationKey => Inspects(Offset),
            ReadProperty | ReadPropertyQuietly | IssetProperty if is_only_first => Inspects(Offset),
            Echo | FindMethod if is_only_first => Inspects(Passed),
            Observe => Inspects(Passed),
            Dereference => Echoes(Converted),
            BeginIteration => Echoes(Offset),
            CheckArgument | CheckResult if operand == self.operands[0] => Echoes(Converted),
            CheckArgument | CheckResult => Inspects(Passed),
            _ => Escapes(Passed),
        }
    }
}

impl ModifyProperty {
    fn treatment(&self, operand: Value) -> Use {
        let shares = matches!(self.action, Action::MakeReference | Action::BindReference);
        match self.slot {
            None => Escapes(Stored),
            Some(_) if shares || self.keys.contains(&operand) => Escapes(Stored),
            Some(_) if operand != self.operand => Inspects(Offset),
            Some(_) if self.action == Action::Assign && self.keys.is_empty() => Stores(Some(self.object)),
            Some(_) => Escapes(Stored),
        }
    }
}

impl Allocation {
    /// Allocating a string or an array is as good as pure. An object has an identity, and its class may refuse.
    fn effect(&self) -> Effect {
        match self {
            Allocation::String | Allocation::List | Allocation::Shaped(_) => Effect::Reads,
            Allocation::Instance(_) | Allocation::Closure(_) | Allocation::Reference => Effect::Writes,
            Allocation::Object => Effect::Runs,
        }
    }

    fn consumed<'a>(&self, operands: &'a [Value]) -> &'a [Value] {
        match self {
            Allocation::String | Allocation::Object => &[],
            Allocation::Closure(_) => &operands[..operands.len() - 2],
            _ => operands,
        }
    }

    fn treatment(&self) -> Use {
        match self {
            Allocation::String => Inspects(Converted),
            Allocation::Instance(_) => Stores(None),
            _ => Escapes(Stored),
        }
    }
}

impl Allocate {
    /// Whether it is an array in the frame, which holds nothing counted. A string may not fit there after all.
    pub fn is_uncounted(&self) -> bool {
        self.kind == AllocationKind::NoRefcount && matches!(self.what, Allocation::List | Allocation::Shaped(_))
    }
}
