//! Keeps the properties of a local object in SSA values, and builds the object only on the way out of hot code.
//!
//! That takes a plain class, and a program that cannot observe lifetimes, since the object takes no id. An object that
//! would come back into hot code once built stays as it is.

use rustc_hash::FxHashMap;
use sengi_abi::layout::slot_offset;
use sengi_abi::literal::Literal;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::escape::*;
use sengi_dialects::facts::Facts;
use sengi_dialects::function::Heat;
use sengi_dialects::graph::Graph;
use sengi_dialects::php::{Allocation, EscapeClass, EscapeRoute, Typing};
use sengi_dialects::site::SiteKind;
use sengi_dialects::types::Shape;
use sengi_dialects::{Block, Escape, Function, Inst, Value};

use super::classify_escapes::Escapes;
use crate::analysis::liveness::{LiveIn, live_in};
use crate::analysis::world::World;
use crate::generic::editor::Cursor;
use crate::generic::variables::{Variable, Variables};

#[derive(Clone)]
struct Promoted {
    class_pointer: Value,
    /// The object, where it has been built.
    built: Variable,
    /// Each slot, with its default.
    slots: Vec<(Variable, Option<Literal>)>,
}

/// The facts are used up: the sites that this adds have none.
pub fn promote(func: Function<Escape>, facts: Facts<Escapes>, world: &World<'_>) -> Function<Escape> {
    let mut variables = Variables::default();
    let mut objects = candidates(&func, &facts.escape, &mut variables, world);
    if objects.is_empty() {
        return func;
    }
    let graph = Graph::of(&func);
    let live = live_in(&func, &graph);
    for &block in graph.order.iter().filter(|&&block| func[block].heat == Heat::Hot) {
        if graph.predecessors[block].iter().any(|from| func[from.block].heat != Heat::Hot) {
            objects.retain(|object, _| live[block].binary_search(object).is_err());
        }
        // A jump has no room for a landing between its arguments and their parameters.
        if let Some(Jump { target, .. }) = func[block].insts.last().and_then(|last| last.get())
            && func[*target].heat != Heat::Hot
        {
            objects.retain(|object, _| live[*target].binary_search(object).is_err());
        }
        for inst in func[block].insts.iter().filter(|inst| !matches!(inst.op, Op::Load(_) | Op::Exchange(_))) {
            inst.for_operands(|value| _ = objects.remove(&value));
            // Nothing can be built while an exception is pending.
            if let Some(handler) = inst.exit.filter(|_| !matches!(inst.op, Op::Guard(_) | Op::Probe(_) | Op::Apply(_)))
            {
                live[handler].iter().for_each(|value| _ = objects.remove(value));
            }
        }
    }

    let mut promoter = Promoter { cursor: Cursor::new(func), variables, objects, live };
    let entry = promoter.cursor.func.entry;
    let undefined = promoter.cursor.func.values.alloc(Typing::exactly(Tag::Undef.into()));
    promoter.cursor.func[entry].insts.insert(0, Inst::new(Undefined {}, promoter.cursor.origin).defining(undefined));
    for block in graph.order {
        promoter.cursor.block = block;
        std::mem::take(&mut promoter.cursor.func[block].insts)
            .into_iter()
            .for_each(|inst| promoter.inst(inst, undefined));
    }
    let mut func = promoter.cursor.func;
    promoter.variables.finish(&mut func, undefined);
    func
}

fn candidates(
    func: &Function<Escape>,
    escapes: &Escapes,
    variables: &mut Variables<Escape>,
    world: &World<'_>,
) -> FxHashMap<Value, Promoted> {
    let is_hot = |heat| heat == Heat::Hot && !world.usage.observes_lifetimes;
    let hot = func.blocks.iter().filter(|(_, block)| is_hot(block.heat)).flat_map(|(_, block)| &block.insts);
    let candidate = |inst: &Inst<Escape>| {
        let Allocate { site, what, operands, .. } = inst.get()?;
        let (object, is_local) = (inst.results[0], escapes.class(site.index()) == EscapeClass::Local);
        let class = func.values[object].proven.class().filter(|_| is_local && *what == Allocation::Object)?;
        let anything = Typing::exactly(Shape::of(Kinds::VARIABLE));
        let slots =
            world.plain_defaults(class)?.into_iter().map(|default| (variables.declare(anything), default)).collect();
        Some((object, Promoted { class_pointer: operands[0], built: variables.declare(func.values[object]), slots }))
    };
    hot.filter_map(candidate).collect()
}

struct Promoter {
    cursor: Cursor<Escape>,
    variables: Variables<Escape>,
    objects: FxHashMap<Value, Promoted>,
    live: LiveIn,
}

impl Promoter {
    fn get(&mut self, variable: Variable) -> Value {
        let here = self.cursor.here();
        self.variables.read(&mut self.cursor.func, variable, here)
    }

    fn slot(&self, object: Value, offset: u32) -> Option<Variable> {
        let slots = &self.objects.get(&object)?.slots;
        Some(slots[(0..slots.len()).find(|&slot| slot_offset(slot) == offset as usize)?].0)
    }

    fn inst(&mut self, mut inst: Inst<Escape>, undefined: Value) {
        self.cursor.origin = inst.origin;
        if self.cursor.heat() != Heat::Hot {
            inst.map_operands(|value| {
                self.objects.get(&value).map(|it| it.built).map_or(value, |built| self.get(built))
            });
            return self.cursor.append(inst);
        }
        match inst.op {
            Op::Allocate(_) if let Some(promoted) = self.objects.get(&inst.results[0]) => {
                for (variable, default) in &promoted.slots {
                    let constant = |value: Literal| {
                        self.cursor.emit(Const { value: value.clone() }, Typing::exactly(value.tag().into()))
                    };
                    let value = default.clone().map_or(undefined, constant);
                    self.variables.write(*variable, self.cursor.here(), value);
                }
                return self.cursor.func.discard(inst);
            }
            Op::Load(Load { base, offset }) | Op::Exchange(Exchange { base, offset, .. })
                if let Some(variable) = self.slot(base, offset) =>
            {
                let old = Narrow { value: self.get(variable), shape: self.cursor.func.values[inst.results[0]].proven };
                if let Op::Exchange(Exchange { value, .. }) = std::mem::replace(&mut inst.op, old.into()) {
                    self.variables.write(variable, self.cursor.here(), value);
                }
            }
            _ => inst.map_successors(|target| self.landing(target)),
        }
        self.cursor.append(inst);
    }

    /// A block that builds the objects which code that is not hot goes on to use.
    fn landing(&mut self, target: Block) -> Block {
        let heat = self.cursor.func[target].heat;
        let needed = self.live[target].iter().filter_map(|&object| Some((object, self.objects.get(&object)?.clone())));
        let needed: Vec<_> = needed.filter(|_| heat != Heat::Hot).collect();
        if needed.is_empty() {
            return target;
        }
        let landing = self.cursor.func.add_block(heat);
        let resume = std::mem::replace(&mut self.cursor.block, landing);
        for (object, Promoted { class_pointer, built, slots }) in needed {
            let site = self.cursor.func.sites.mint(SiteKind::Object, self.cursor.func.origins[self.cursor.origin].line);
            let class = EscapeClass::Escapes(EscapeRoute::Merged);
            let allocate = Allocate { site, what: Allocation::Object, operands: vec![class_pointer], class };
            let base = self.cursor.emit(allocate, self.cursor.func.values[object]);
            for (slot, (variable, default)) in slots.into_iter().enumerate() {
                let (value, old) = (self.get(variable), default.map_or(Tag::Undef, |it| it.tag()).into());
                self.cursor.emit(Exchange { base, offset: slot_offset(slot) as u32, value, old }, Typing::exactly(old));
            }
            self.variables.write(built, self.cursor.here(), base);
        }
        self.cursor.jump(target);
        self.cursor.block = resume;
        landing
    }
}
