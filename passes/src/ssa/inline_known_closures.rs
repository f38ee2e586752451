//! Inlines a small closure where it is called in the function that makes it, as it often is once that function's
//! callees are inlined.
//!
//! ```text
//! $add = fn ($x) => $x + $n;        $add = fn ($x) => $x + $n;
//! $y = $add(2);                =>   $y = 2 + $n;
//! ```
//!
//! The closure's generic entry is turned into one that takes its receiver, scope, captures and arguments as values.
//! Its frame then saves no context, so it must not call anything that asks for that.

use std::collections::BTreeMap;
use std::mem::offset_of;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sengi_abi::declaration::{FunctionDeclaration, FunctionId, Modifiers, Role, Signature};
use sengi_abi::entry::Entry;
use sengi_abi::layout::{CallablePrefix, FunctionPrefix, RawValue, ReceiverPrefix};
use sengi_abi::literal::Literal;
use sengi_abi::manifest::BuiltinFlags;
use sengi_abi::tag::Kinds;
use sengi_dialects::function::{Entity, Heat, Origin};
use sengi_dialects::graph::Point;
use sengi_dialects::php::{Allocation, Target, Typing};
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;
use sengi_dialects::{Function, Inst, Ssa, Value};

use super::fold_rules::Rules;
use super::inline_small::{LARGEST_CALLER, hold_temporaries, splice, warm_size};
use super::refine_types::refine_types;
use super::stage::{Inlined, Staged};
use crate::analysis::world::{Reach, World};
use crate::generic::editor::split_block;
use crate::generic::{const_fold::const_fold, dead_code::dead_code, simplify_cfg::simplify_cfg};

/// In instructions that are not cold, the entry's checks included.
const LARGEST_CLOSURE: usize = 120;
/// An inlined closure may call one that it makes or captures.
const MOST_ROUNDS: usize = 2;

/// The closures that can be inlined.
#[derive(Default, Hash)]
pub struct SmallClosures(BTreeMap<FunctionId, Arc<Function<Ssa>>>);

impl SmallClosures {
    pub fn among(functions: &[Staged<Inlined>], world: &World) -> SmallClosures {
        let candidate = |func: &Function<Ssa>| {
            let id = func.declaration()?;
            let declaration = world.declarations.function(id);
            let is_plain = declaration.role == Role::Closure && declaration.signature.reference_mask() == 0;
            let fits = is_plain
                && !func.is_cold
                && warm_size(func) <= LARGEST_CLOSURE
                && !func.insts().any(|it| needs_frame(it, func, declaration, world));
            fits.then(|| (id, Arc::new(func.deep_clone())))
        };
        SmallClosures(functions.iter().map(Staged::func).filter_map(candidate).collect())
    }

    /// Only those that a function makes, and that those make in turn.
    pub fn made_by(&self, func: &Function<Ssa>) -> SmallClosures {
        let (mut made, mut makers) = (BTreeMap::new(), vec![func]);
        while let Some(maker) = makers.pop() {
            for inst in maker.insts() {
                if let Op::New(New { what: Allocation::Closure(id), .. }) = inst.op
                    && let Some(closure) = self.0.get(&id)
                    && made.insert(id, closure.clone()).is_none()
                {
                    makers.push(closure);
                }
            }
        }
        SmallClosures(made)
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function<Ssa>> {
        self.0.values().map(Arc::as_ref)
    }
}

fn needs_frame(inst: &Inst<Ssa>, func: &Function<Ssa>, declaration: &FunctionDeclaration, world: &World) -> bool {
    let mut uses_record = false;
    inst.for_operands(|value| uses_record |= value == func[func.entry].parameters[0]);
    match &inst.op {
        Op::SaveContext(_) | Op::LoadWord(_) => false,
        Op::Yield(_) | Op::SaveArguments(_) | Op::FramedSlot(_) => true,
        Op::CallBuiltin(CallBuiltin { builtin, .. }) => {
            declaration.class.is_some() && world.library[builtin.id].flags.contains(BuiltinFlags::READS_CALLER)
        }
        Op::Runtime(Runtime { entry: Entry::ResolveCallable, .. }) => declaration.class.is_some(),
        Op::Runtime(Runtime { entry: Entry::Include | Entry::Eval, .. }) => true,
        _ => uses_record,
    }
}

pub fn inline_known_closures(func: Staged<Inlined>, small: &SmallClosures, world: &World) -> Staged<Inlined> {
    func.edit(|func| with_closures_inlined(func, small, world))
}

fn with_closures_inlined(mut func: Function<Ssa>, small: &SmallClosures, world: &World) -> Function<Ssa> {
    for _ in 0..MOST_ROUNDS {
        let calls = find_calls(&mut func, small, world);
        if calls.is_empty() {
            break;
        }
        hold_temporaries(&mut func, |op| matches!(op, Op::Call(Call { target: Target::Record(_), .. })));
        for call in calls.into_iter().rev() {
            inline(&mut func, call, small, world);
        }
        func = dead_code(const_fold(simplify_cfg(refine_types(func, &world.classes)), &Rules(&world.classes)));
    }
    func
}

/// A closure, as the operands that it was made from.
#[derive(Clone)]
struct Made {
    function: FunctionId,
    captures: Vec<Value>,
    scope: Value,
    receiver: Value,
}

/// Surplus arguments are collected from memory, which an inlined call has none of.
fn takes(signature: &Signature, count: usize) -> bool {
    signature.variadic().is_none() && (signature.required()..=signature.parameters.len()).contains(&count)
}

/// The calls to inline, in order. What only served to make them is replaced on the way.
fn find_calls(func: &mut Function<Ssa>, small: &SmallClosures, world: &World) -> Vec<(Point, Made)> {
    if !func.insts().any(|inst| matches!(inst.op, Op::New(New { what: Allocation::Closure(_), .. }))) {
        return Vec::new();
    }
    let definitions: FxHashMap<_, _> =
        func.insts().filter_map(|inst| Some((*inst.results.first()?, &inst.op))).collect();
    let made = |record: Value| {
        let Op::LoadWord(LoadWord { base: callable, offset }) = definitions.get(&record)? else { return None };
        let Op::Runtime(Runtime { entry: Entry::ResolveCallable, operands }) = definitions.get(callable)? else {
            return None;
        };
        let &Op::New(New { what: Allocation::Closure(function), ref operands, .. }) = *definitions.get(&operands[0])?
        else {
            return None;
        };
        let (captures, &[scope, receiver]) = operands.split_last_chunk()?;
        let declaration = world.declarations.function(function);
        // A stack walk takes an inlined closure to be in the class that it is written in, with `$this` unless it is static.
        let has_own_scope = match definitions.get(&scope)? {
            Op::Const(_) => true,
            Op::FindClass(_) => {
                declaration.modifiers.contains(Modifiers::STATIC) || func.values[receiver].proven.kinds == Kinds::OBJECT
            }
            // A script has the scope of whatever includes it, and only the first script of a closed program has none.
            _ => world.reach == Reach::Closed && func.declaration() == world.declarations.units[0].script,
        };
        let fits = has_own_scope
            && small.0.contains_key(&function)
            && *offset as usize == offset_of!(CallablePrefix, function);
        fits.then(|| (*callable, Made { function, captures: captures.to_vec(), scope, receiver }))
    };

    let (mut calls, mut settled, mut size) = (Vec::new(), Vec::new(), warm_size(func));
    for (block, data) in func.blocks.iter().filter(|(_, block)| block.heat == Heat::Hot) {
        for (index, inst) in data.insts.iter().enumerate() {
            if let Op::Call(Call { target: Target::Record(record), arguments, .. }) = &inst.op
                && let Some((callable, closure)) = made(*record)
                && takes(&world.declarations.function(closure.function).signature, arguments.len())
                && size <= LARGEST_CALLER
            {
                size += warm_size(&small.0[&closure.function]);
                settled.extend([callable, *record]);
                calls.push((Point { block, index }, closure));
            }
        }
    }
    for inst in func.insts_mut() {
        match &inst.op {
            Op::Runtime(Runtime { operands, .. }) if inst.results.first().is_some_and(|it| settled.contains(it)) => {
                (inst.op, inst.exit) = (Narrow { value: operands[0], shape: Shape::of(Kinds::OBJECT) }.into(), None);
            }
            // That includes the mask of the arguments that go by reference.
            Op::LoadWord(LoadWord { base, .. }) if settled.contains(base) => {
                inst.op = Const { value: Literal::Int(0) }.into()
            }
            _ => {}
        }
    }
    calls
}

fn inline(func: &mut Function<Ssa>, (at, closure): (Point, Made), small: &SmallClosures, world: &World) {
    let rest = split_block(func, Point { index: at.index + 1, ..at });
    let Inst { op: Op::Call(Call { arguments, .. }), origin, .. } = &func[at.block].insts[at.index] else { return };
    let (origin, mut operands) =
        (*origin, [&[closure.receiver, closure.scope][..], &closure.captures, arguments].concat());
    let callee = with_direct_entry(&small.0[&closure.function], closure.captures.len(), arguments.len());
    let direct = |arguments| CallDirect { symbol: callee.name.as_ref().into(), arguments, shapes: Vec::new(), lent: 0 };
    let is_static = world.declarations.function(closure.function).modifiers.contains(Modifiers::STATIC);
    let called_class = (is_static && func.values[closure.receiver].proven.kinds == Kinds::OBJECT).then(|| {
        operands[0] = func.values.alloc(Typing::WORD);
        let load = LoadWord { base: closure.receiver, offset: offset_of!(ReceiverPrefix, class) as u32 };
        Inst::new(load, origin).defining(operands[0])
    });
    func[at.block].insts[at.index].op = direct(operands).into();
    func[at.block].insts.splice(at.index..at.index, called_class);
    splice(func, at.block, &callee, rest);
}

/// The closure with these parameters: the receiver, the scope, the captures and the arguments.
fn with_direct_entry(closure: &Function<Ssa>, captures: usize, count: usize) -> Function<Ssa> {
    let mut func = closure.deep_clone();
    let entry = func.entry;
    let [record, receiver, base, given] = std::mem::take(&mut func[entry].parameters)[..] else { return func };
    func[entry].parameters.push(receiver);
    let mut add =
        |count| (0..count).map(|_| func.add_parameter(entry, Typing::exactly(Shape::of(Kinds::VARIABLE)))).collect();
    let [scope, captures, arguments]: [Vec<_>; 3] = [1, captures, count].map(&mut add);
    let constant = |(result, int): (Value, usize)| {
        Inst::new(Const { value: Literal::Int(int as i64) }, Origin::new(0)).defining(result)
    };
    func[entry].insts.splice(..0, [(record, 0), (base, 0), (given, count)].map(constant));

    let is_captures = |inst: &&Inst<Ssa>| {
        inst.op == LoadWord { base: record, offset: offset_of!(FunctionPrefix, captures) as u32 }.into()
    };
    let captured = func.insts().find(is_captures).map(|inst| inst.results[0]);
    for (_, block) in &mut func.blocks {
        block.insts.retain(|inst| inst.get::<SaveContext>().is_none());
        for inst in &mut block.insts {
            let nth = |values: &[Value], offset: u32| values.get(offset as usize / size_of::<RawValue>()).copied();
            let value = match inst.op {
                Op::LoadWord(LoadWord { base, .. }) if base == record => Some(scope[0]),
                Op::Load(Load { base, offset }) if Some(base) == captured => nth(&captures, offset),
                Op::Take(Take { base: from, offset }) if from == base => nth(&arguments, offset),
                _ => continue,
            };
            // An argument that is not given is taken only on a path that the count rules out.
            inst.op = value.map_or(Undefined {}.into(), |value| {
                Narrow { value, shape: func.values[inst.results[0]].proven }.into()
            });
        }
    }
    func
}
