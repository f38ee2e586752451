//! Has a function that returns a fresh tuple or object hand over its parts instead.
//!
//! ```text
//! callee: return [$a, $b];        callee: area = $a, $b; return Undef;
//! caller: $pair = f();       =>   caller: f(); $pair = [area.0, area.1];
//! ```
//!
//! The callee dismantles its result into the result area and returns `Undef`, and the caller builds it again. Both
//! allocations are then local, and usually go. A result that cannot be dismantled is returned as it is, and the caller
//! takes a cold path, so the choice of functions is only a prediction.
//!
//! No PHP code runs while the area is in use: the callee has ended its variables' lifetimes by then, and the caller ends
//! the receiver's afterwards.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sengi_abi::layout::RawValue;
use sengi_abi::literal::Bytes;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::{Convention, Heat};
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::php::{Allocation, Typing};
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;
use sengi_dialects::{Function, Inst, Ssa, Value};

use super::stage::{Built, Inlined, Split, Staged};
use crate::analysis::hierarchy::Layouts;
use crate::analysis::summaries::Summaries;
use crate::analysis::whereabouts::{Role, Whereabouts};
use crate::generic::editor::{Cursor, split_block};

/// The result area has room for so many.
pub const MOST_PARTS: usize = 9;

#[derive(Clone, PartialEq, Hash)]
struct Parts {
    what: Allocation,
    types: Vec<Typing>,
}

impl Parts {
    fn join(self, other: &Parts) -> Option<Parts> {
        let join = |(one, other): (&Typing, &Typing)| Typing { expected: one.expected.join(other.expected), ..*one };
        let is_alike = self.what == other.what && self.types.len() == other.types.len();
        is_alike.then(|| Parts { types: self.types.iter().zip(&other.types).map(join).collect(), ..self })
    }
}

/// What one copy returns on its usual paths.
#[derive(Default)]
struct Returned {
    built: Vec<Parts>,
    /// The copies whose results it passes on.
    forwarded: Vec<Bytes>,
}

/// The copies that return parts, by symbol.
#[derive(Default, Hash)]
pub struct SplitResults(BTreeMap<Bytes, Parts>);

impl SplitResults {
    pub fn among(functions: &[Staged<Built>], summaries: &Summaries, layouts: &dyn Layouts) -> SplitResults {
        const DEEPEST: usize = 4;
        let survey = Survey { summaries, layouts };
        let functions = || functions.iter().map(Staged::func);
        let copies = functions().filter(|func| func.convention == Convention::Direct);
        let returned: FxHashMap<Bytes, _> =
            copies.filter_map(|func| Some((func.name.as_ref().into(), survey.returned(func)?))).collect();

        // Each round looks through one more call.
        let mut known = FxHashMap::<Bytes, Parts>::default();
        for _ in 0..DEEPEST {
            let parts = |symbol: &Bytes, it: &Returned| {
                let forwarded = it.forwarded.iter().filter(|&callee| callee != symbol).map(|callee| known.get(callee));
                let all = it.built.iter().map(Some).chain(forwarded).collect::<Option<Vec<_>>>()?;
                all.iter().copied().try_fold((*all.first()?).clone(), Parts::join)
            };
            known = returned.iter().filter_map(|(symbol, it)| Some((symbol.clone(), parts(symbol, it)?))).collect();
        }
        let wanted = functions().flat_map(|func| survey.results_kept_local(func, &known));
        SplitResults(wanted.map(|symbol| (symbol.clone(), known[&symbol].clone())).collect())
    }

    /// Only what it says of some copies.
    pub fn about<'a>(&self, symbols: impl Iterator<Item = &'a [u8]>) -> SplitResults {
        let known = symbols.filter_map(|symbol| self.0.get_key_value(symbol));
        SplitResults(known.map(|(symbol, parts)| (symbol.clone(), parts.clone())).collect())
    }
}

struct Survey<'a> {
    summaries: &'a Summaries,
    layouts: &'a dyn Layouts,
}

impl Survey<'_> {
    fn stays_local(&self, whereabouts: &Whereabouts<'_, Ssa>, value: Value) -> bool {
        self.summaries.leak(&whereabouts.follow(value, Role::Itself, false)).is_none()
    }

    fn returned(&self, func: &Function<Ssa>) -> Option<Returned> {
        let result = func.insts().find_map(|inst| inst.get::<Return>()?.value)?;
        if !func.values[result].proven.may_be(Kinds::ARRAY | Kinds::OBJECT) {
            return None;
        }
        let graph = Graph::of(func);
        let (whereabouts, mut returned) = (Whereabouts::of(func, &graph, self.layouts), Returned::default());
        for source in whereabouts.sources(result, Heat::Tepid)? {
            match &source.op {
                Op::New(New { what, operands, .. }) => {
                    let likely = operands.iter().map(|&it| func.values[it].likely());
                    let is_free = !what.kind().has_identity() || self.stays_local(&whereabouts, source.results[0]);
                    if !is_free {
                        return None;
                    }
                    let types = part_types(what, likely, self.layouts)?;
                    returned.built.push(Parts { what: what.clone(), types });
                }
                Op::CallDirect(CallDirect { symbol, .. }) if self.stays_local(&whereabouts, source.results[0]) => {
                    returned.forwarded.push(symbol.clone())
                }
                _ => return None,
            }
        }
        Some(returned)
    }

    /// The copies whose result the hot code of a function has no need to build.
    fn results_kept_local(&self, func: &Function<Ssa>, known: &FxHashMap<Bytes, Parts>) -> Vec<Bytes> {
        let hot = func.blocks.iter().filter(|(_, block)| block.heat == Heat::Hot).flat_map(|(_, block)| &block.insts);
        let calls = hot.filter_map(|inst| Some((&inst.get::<CallDirect>()?.symbol, inst.results[0])));
        let calls: Vec<_> = calls.filter(|(symbol, _)| known.contains_key(*symbol)).collect();
        if calls.is_empty() {
            return Vec::new();
        }
        let graph = Graph::of(func);
        let whereabouts = Whereabouts::of(func, &graph, self.layouts);
        let local = calls.into_iter().filter(|&(_, result)| self.stays_local(&whereabouts, result));
        local.map(|(symbol, _)| symbol.clone()).collect()
    }
}

/// What dismantling gives, if such a value can be dismantled at all.
pub fn part_types(
    what: &Allocation,
    likely: impl Iterator<Item = Shape>,
    layouts: &dyn Layouts,
) -> Option<Vec<Typing>> {
    let types: Vec<_> = match *what {
        Allocation::List | Allocation::Shaped(_) => {
            likely.map(|expected| Typing { proven: Shape::of(Kinds::MIXED), expected }).collect()
        }
        Allocation::Instance(class) => {
            std::iter::once(Tag::Id.into()).chain(layouts.slot_shapes(class)).map(Typing::exactly).collect()
        }
        _ => return None,
    };
    (1..=MOST_PARTS).contains(&types.len()).then_some(types)
}

fn offset(part: usize) -> u32 {
    (part * size_of::<RawValue>()) as u32
}

pub fn split_results(func: Staged<Inlined>, split: &SplitResults) -> Staged<Split> {
    Staged::new(with_split_results(func.finish(), split))
}

fn with_split_results(func: Function<Ssa>, split: &SplitResults) -> Function<Ssa> {
    if split.0.is_empty() {
        return func;
    }
    let own = split.0.get(func.name.as_bytes());
    let mut cursor = Cursor::new(func);
    for block in cursor.func.block_ids() {
        if let Some(parts) = own {
            cursor.block = block;
            return_parts(&mut cursor, parts);
        }
    }
    for block in cursor.func.block_ids() {
        for index in (0..cursor.func[block].insts.len()).rev() {
            if let Some(parts) =
                cursor.func[block].insts[index].get().and_then(|it: &CallDirect| split.0.get(&it.symbol))
            {
                receive_parts(&mut cursor, Point { block, index }, parts);
            }
        }
    }
    cursor.func
}

fn return_parts(cursor: &mut Cursor<Ssa>, Parts { what, types }: &Parts) {
    let block = cursor.block;
    let Some(Inst { op: Op::Return(Return { value, representation }), origin, .. }) =
        cursor.func[block].insts.last_mut()
    else {
        return;
    };
    *representation = representation.join(Tag::Undef.into());
    let (Some(value), representation, origin) = (*value, *representation, *origin) else { return };
    let whole = cursor.func.add_block(Heat::Cold);
    cursor.func[whole].insts = cursor.func[block].insts.pop().into_iter().collect();
    cursor.origin = origin;

    let shape = what.tested_shape();
    let value = cursor.emit_exiting(Guard { value, shape }, Typing::exactly(shape), Some(whole));
    let parts = cursor.emit_all(Dismantle { value, what: what.clone() }, types.iter().copied(), Some(whole));
    let base = cursor.emit(ResultArea {}, Typing::WORD);
    for (part, value) in parts.into_iter().enumerate() {
        cursor.push(Exchange { base, offset: offset(part), value, old: Shape::NEVER });
    }
    let nothing = cursor.emit(Undefined {}, Typing::exactly(Tag::Undef.into()));
    cursor.push(Return { value: Some(nothing), representation });
}

fn receive_parts(cursor: &mut Cursor<Ssa>, call: Point, Parts { what, types }: &Parts) {
    let rest = split_block(&mut cursor.func, Point { index: call.index + 1, ..call });
    let Inst { ref results, origin, .. } = cursor.func[call.block].insts[call.index];
    let (result, ty) = (results[0], cursor.func.values[results[0]]);
    let value = cursor.func.values.alloc(Typing::exactly(ty.proven.join(Tag::Undef.into())));
    cursor.func[call.block].insts.pop();
    cursor.func[call.block].insts[call.index].results[0] = value;
    cursor.func[rest].parameters = vec![result];
    (cursor.block, cursor.origin) = (call.block, origin);

    let is_split = cursor.emit(Is { value, shape: Tag::Undef.into() }, Typing::exactly(Tag::Bool.into()));
    let (split, whole) = (cursor.sibling(), cursor.func.add_block(Heat::Cold));
    cursor.branch(is_split, split, whole);
    cursor.block = whole;
    let returned = cursor.emit(Narrow { value, shape: ty.proven }, ty);
    cursor.push(Jump { target: rest, arguments: vec![returned] });

    cursor.block = split;
    let base = cursor.emit(ResultArea {}, Typing::WORD);
    let take = |(part, &ty)| cursor.emit(Take { base, offset: offset(part) }, ty);
    let operands = types.iter().enumerate().map(take).collect();
    let site = cursor.func.sites.mint(what.kind(), cursor.func.origins[origin].line);
    cursor.func.sites.describe(&site, what.shape());
    let value = cursor.emit(New { site, what: what.clone(), operands }, Typing::exactly(what.shape()));
    cursor.push(Jump { target: rest, arguments: vec![value] });
}
