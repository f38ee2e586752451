//! Finds the allocations that hot code never needs to exist, and for each of the others, the first use that does.
//!
//! An allocation is local if its only uses in hot code look inside it at a known place, or pass it to a block parameter
//! in which only local allocations of its layout meet. Uses in other code do not count: `promote` builds the value on
//! the way there. What has an identity must not come to be built twice, so it has to die when it is passed to a
//! parameter, and only `Dismantle` brings it back into hot code. All start as local, and one that is not takes with it
//! those that it meets.

use sengi_abi::layout::slot_offset;
use sengi_abi::literal::{Literal, LiteralKey};
use sengi_abi::operator::Action;
use sengi_abi::tag::Kinds;
use sengi_dialects::escape::*;
use sengi_dialects::facts::{Absent, Facts, Namespace, SiteTable};
use sengi_dialects::function::{Heat, Table};
use sengi_dialects::graph::Graph;
use sengi_dialects::php::{Allocation, AllocationKind, EscapeClass, EscapeRoute, Primitive};
use sengi_dialects::{Block, Escape, Function, Inst, Operation, Ssa, Value, ssa};

use crate::analysis::liveness::{LiveIn, live_in_through};
use crate::analysis::world::World;
use crate::generic::editor::Boundary;
use crate::ssa::build_ssa::MORTAL;
use crate::ssa::split_results::part_types;

const MOST_PARTS: usize = 16;

/// What a local value is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub what: Allocation,
    pub parts: usize,
}

/// The escape namespace. Only this pass can make one.
#[derive(Debug)]
pub struct Escapes {
    classes: SiteTable<Option<EscapeClass>>,
    layouts: Table<Value, Option<Layout>>,
    keys: Table<Value, Option<LiteralKey>>,
}

impl Escapes {
    /// `None` unless the value is a local allocation, or a parameter that only they meet in.
    pub fn layout(&self, value: Value) -> Option<&Layout> {
        self.layouts.get(value)?.as_ref()
    }

    pub fn has_locals(&self) -> bool {
        self.classes.iter().any(|(_, class)| *class == Some(EscapeClass::Local))
    }

    /// The local value that an operation reads or writes at a known place, and the position of that part.
    pub fn access(&self, op: &Op) -> Option<(Value, usize)> {
        let (Op::Load(Load { base: whole, .. })
        | Op::Exchange(Exchange { base: whole, .. })
        | Op::Probe(Probe { array: whole, .. })
        | Op::Read(Read { variable: whole, .. })
        | Op::Modify(Modify { variable: whole, .. })) = *op
        else {
            return None;
        };
        let Layout { what, parts } = self.layout(whole)?;
        let part = match (op, what) {
            (Op::Load(Load { offset, .. }) | Op::Exchange(Exchange { offset, .. }), Allocation::Instance { .. }) => {
                (0..*parts).find(|&slot| slot_offset(slot) == *offset as usize)?
            }
            (Op::Probe(Probe { key, .. }), Allocation::List) => {
                (0..*parts).find(|&index| self.keys[*key] == Some(LiteralKey::Int(index as i64)))?
            }
            (Op::Probe(Probe { key, .. }), Allocation::Shaped(Literal::Array(template))) => {
                template.iter().position(|(known, _)| Some(known) == self.keys[*key].as_ref())?
            }
            (Op::Read(_), Allocation::Reference) => 0,
            (Op::Modify(Modify { action, .. }), Allocation::Reference) => {
                Some(0).filter(|_| !matches!(action, Action::MakeReference | Action::BindReference))?
            }
            _ => return None,
        };
        Some((whole, part))
    }
}

impl Namespace for Escapes {
    fn lines(&self) -> Vec<String> {
        self.classes.iter().filter_map(|(site, class)| Some(format!("{site} is {}", (*class)?))).collect()
    }
}

pub fn classify_escapes(mut func: Function<Ssa>, world: &World<'_>) -> (Function<Escape>, Facts<Escapes>) {
    let (blocks, values) = (func.block_ids(), std::mem::take(&mut func.values));
    let (func, mut bodies) = func.reopen(values);
    let mut annotator = Annotator(Boundary::new(func));
    for block in blocks {
        annotator.0.cursor.block = block;
        for inst in std::mem::take(&mut bodies[block]) {
            let op = annotator.0.begin(inst);
            annotator.lower(op);
        }
    }
    let mut func = annotator.0.cursor.func;
    let escape = reclassify(&mut func, world);
    (func, Facts { escape, ownership: Absent, encoding: Absent, lifetime: Absent })
}

struct Annotator(Boundary<Escape>);

impl Lower for Annotator {
    fn carry(&mut self, op: Op) {
        self.0.finish(op);
    }

    /// Until something better is proven.
    fn lower_new(&mut self, ssa::New { site, what, operands }: ssa::New) {
        let (class, kind) = (EscapeClass::Escapes(EscapeRoute::Passed), AllocationKind::RcHeap);
        self.0.finish(Allocate { site, what, operands, class, kind });
    }
}

/// Classifies the allocations in hot code, and notes the class on each.
pub(super) fn reclassify(func: &mut Function<Escape>, world: &World<'_>) -> Escapes {
    let mut classifier = Classifier {
        func,
        world,
        escapes: Escapes {
            classes: SiteTable::filled(None, &func.sites),
            layouts: func.per_value(None),
            keys: func.per_value(None),
        },
        meetings: Vec::new(),
        rejections: Vec::new(),
    };
    let routes = if classifier.find_candidates() { classifier.solve() } else { func.per_value(None) };
    let mut escapes = classifier.escapes;
    for inst in func.insts_mut() {
        if let Op::Allocate(Allocate { site, class, .. }) = &mut inst.op {
            let result = inst.results[0];
            if let Some(found) =
                routes[result].map(EscapeClass::Escapes).or(escapes.layout(result).map(|_| EscapeClass::Local))
            {
                (*class, escapes.classes[site.index()]) = (found, Some(found));
            }
        }
    }
    escapes
}

struct Classifier<'a> {
    func: &'a Function<Escape>,
    world: &'a World<'a>,
    escapes: Escapes,
    /// An argument and its parameter.
    meetings: Vec<(Value, Value)>,
    rejections: Vec<(Value, EscapeRoute)>,
}

impl<'a> Classifier<'a> {
    fn is_hot(&self, block: Block) -> bool {
        self.func[block].heat == Heat::Hot
    }

    fn has_identity(&self, value: Value) -> bool {
        self.escapes.layout(value).is_some_and(|layout| layout.what.kind().has_identity())
    }

    fn is_promotable(&self, what: &Allocation, operands: &[Value]) -> bool {
        let any = |kinds| operands.iter().any(|&it| self.func.values[it].proven.may_be(kinds));
        let is_observed = self.world.usage.observes_lifetimes;
        operands.len() <= MOST_PARTS
            && match what {
                Allocation::String | Allocation::Object => false,
                Allocation::List | Allocation::Shaped(_) => !any(if is_observed { MORTAL } else { Kinds::REF }),
                Allocation::Reference => !is_observed && !any(Kinds::REF),
                Allocation::Instance { .. } | Allocation::Closure => !is_observed,
            }
    }

    /// Returns whether there are any.
    fn find_candidates(&mut self) -> bool {
        let mut found = false;
        for inst in self.func.blocks.iter().filter(|(_, block)| block.heat == Heat::Hot).flat_map(|(_, it)| &it.insts) {
            if let Op::Allocate(Allocate { what, operands, .. }) = &inst.op
                && self.is_promotable(what, operands)
            {
                self.escapes.layouts[inst.results[0]] = Some(Layout { what: what.clone(), parts: operands.len() });
                found = true;
            }
        }
        found
    }

    /// Gives the route by which each candidate escapes, and takes its layout away.
    fn solve(&mut self) -> Table<Value, Option<EscapeRoute>> {
        let (func, graph) = (self.func, Graph::of(self.func));
        for inst in func.insts() {
            if let Op::Const(Const { value }) = &inst.op {
                self.escapes.keys[inst.results[0]] = value.as_key();
            }
        }
        for &block in &graph.order {
            for (argument, parameter) in self.edges(block).filter(|_| func[block].heat == Heat::Hot) {
                if self.escapes.layouts[parameter].is_none() {
                    self.escapes.layouts[parameter] = self.escapes.layouts[argument].clone();
                }
            }
        }
        let live = live_in_through(func, &graph, |value| self.escapes.layout(value).map(|_| value));
        for &block in &graph.order {
            if self.is_hot(block) {
                func[block].insts.iter().for_each(|inst| self.check_uses(inst));
                self.check_hot_jump(block, &live);
            } else {
                self.check_way_back(block, &live);
            }
        }

        let mut neighbours = func.per_value(Vec::new());
        for &(argument, parameter) in &self.meetings {
            neighbours[argument].push(parameter);
            neighbours[parameter].push(argument);
        }
        let (mut routes, mut next) = (func.per_value(None), 0);
        while let Some(&(value, route)) = self.rejections.get(next) {
            if self.escapes.layouts[value].take().is_some() {
                routes[value] = Some(route);
                self.rejections.extend(neighbours[value].iter().map(|&other| (other, EscapeRoute::Merged)));
            }
            next += 1;
        }
        routes
    }

    /// The arguments and parameters of a block's jump into hot code.
    fn edges(&self, block: Block) -> impl Iterator<Item = (Value, Value)> + use<'a> {
        let func = self.func;
        let jump = func[block].insts.last().and_then(|last| last.get::<Jump>()).filter(|jump| self.is_hot(jump.target));
        jump.into_iter()
            .flat_map(|jump| jump.arguments.iter().copied().zip(func[jump.target].parameters.iter().copied()))
    }

    fn check_uses(&mut self, inst: &Inst<Escape>) {
        // The value that an access goes through is its first operand.
        let mut accessed = self.escapes.access(&inst.op).is_some();
        inst.for_operands(|value| {
            let Some(layout) = self.escapes.layout(value).filter(|_| !std::mem::take(&mut accessed)) else { return };
            match &inst.op {
                Op::Jump(_) | Op::EndLifetime(_) | Op::Apply(Apply { op: Primitive::Length, .. }) => {}
                Op::Dismantle(Dismantle { what, .. }) if *what == layout.what && inst.results.len() == layout.parts => {
                }
                op => self.rejections.push((value, op.form().treatment(value, &self.func.values).route())),
            }
        });
    }

    fn check_hot_jump(&mut self, block: Block, live: &LiveIn) {
        let Some(Jump { target, arguments }) = self.func[block].insts.last().and_then(|last| last.get()) else {
            return;
        };
        for (argument, parameter) in self.edges(block) {
            let lives_on =
                || live[*target].contains(&argument) || arguments.iter().filter(|&&it| it == argument).count() > 1;
            if self.escapes.layout(argument) != self.escapes.layout(parameter)
                || (self.has_identity(argument) && lives_on())
            {
                self.rejections.extend([argument, parameter].map(|value| (value, EscapeRoute::Merged)));
            } else if self.escapes.layout(argument).is_some() {
                self.meetings.push((argument, parameter));
            }
        }
    }

    /// Checks the edges from a block that is not hot into those that are.
    fn check_way_back(&mut self, block: Block, live: &LiveIn) {
        let (func, mut stranded) = (self.func, Vec::new());
        for inst in &func[block].insts {
            inst.for_successors(|target| {
                stranded.extend(live[target].iter().filter(|&&it| self.is_hot(target) && self.has_identity(it)))
            });
        }
        let may_turn_back = func[block].insts.iter().any(|inst| matches!(inst.op, Op::Reentry(_)));
        let can_dismantle = |Layout { what, parts }: &Layout| {
            may_turn_back && part_types(what, std::iter::repeat_n(what.shape(), *parts), self.world).is_some()
        };
        let parameters = self.edges(block).map(|(_, parameter)| parameter);
        stranded.extend(parameters.filter(|&it| self.escapes.layout(it).is_some_and(|layout| !can_dismantle(layout))));
        self.rejections.extend(stranded.into_iter().map(|value| (value, EscapeRoute::Merged)));
    }
}
