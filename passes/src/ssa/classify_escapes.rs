//! Finds the allocations that hot code never needs to exist, and for each of the others, the first use that does.
//!
//! An allocation is local if its only uses in hot code look inside it at a known place, or pass it to a block parameter
//! in which only local allocations of its layout meet. Uses in other code do not count: `promote` builds the value on
//! the way there. What has an identity must not come to be built twice, so it has to die when it is passed to a
//! parameter, and only `Dismantle` brings it back into hot code. All start as local, and one that is not takes with it
//! those that it meets.
//!
//! An object that holds nothing mortal is *bare*: giving its id back is all that its death does. So where it is only
//! kept alive, by a [keeper](crate::analysis::keepers) or up to an `EndLifetime`, its id stands in for it and it is
//! not built.

use std::mem::offset_of;

use sengi_abi::declaration::ClassId;
use sengi_abi::layout::{ObjectLayout, slot_offset};
use sengi_abi::literal::{Literal, LiteralKey};
use sengi_abi::operator::Action;
use sengi_abi::tag::Kinds;
use sengi_dialects::facts::{Analyzed, Namespace, SiteTable};
use sengi_dialects::function::{Heat, Table};
use sengi_dialects::graph::Graph;
use sengi_dialects::php::{Allocation, EscapeClass, EscapeRoute, Primitive};
use sengi_dialects::ssa::*;
use sengi_dialects::{Block, Function, Inst, Operation, Ssa, Value};

use super::split_results::part_types;
use super::stage::{Specialized, Staged};
use crate::analysis::hierarchy::Layouts;
use crate::analysis::keepers::Keepers;
use crate::analysis::liveness::{LiveIn, live_in_by, live_in_through};

/// Each part takes a register or a slot for as long as the whole lives.
const MOST_PARTS: usize = 17;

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
    /// The classes of which some local instance may hold something mortal.
    laden: Vec<ClassId>,
    /// The local values that are used from each block on, other than by being kept alive where they are bare.
    needed: LiveIn,
    /// The local values that are used in any way from each block on.
    live: LiveIn,
    keepers: Option<Keepers>,
}

impl Escapes {
    /// `None` unless the value is a local allocation, or a parameter that only they meet in.
    pub fn layout(&self, value: Value) -> Option<&Layout> {
        self.layouts.get(value)?.as_ref()
    }

    pub fn has_locals(&self) -> bool {
        self.classes.iter().any(|(_, class)| *class == Some(EscapeClass::Local))
    }

    pub fn is_bare(&self, value: Value) -> bool {
        matches!(self.layout(value), Some(Layout { what: Allocation::Instance(class), .. }) if !self.laden.contains(class))
    }

    /// The local values that have to be whole from a block on, if that is not hot.
    pub fn needed_in(&self, block: Block) -> impl Iterator<Item = Value> {
        self.needed[block].iter().copied().filter(|&value| self.layout(value).is_some())
    }

    /// Whether a jump may pass the id of a local value in its place. An id has one owner, so the value must end there.
    pub fn passes_id(&self, jump: &Jump, argument: Value, parameter: Value) -> bool {
        let is_keeper = self.keepers.as_ref().is_some_and(|keepers| keepers.contains(parameter));
        is_keeper && self.is_bare(argument) && ends_at(jump, argument, &self.live)
    }

    /// The local object that an operation asks for extra state, of which it has none.
    pub fn extra_state(&self, op: &Op) -> Option<Value> {
        let &Op::LoadWord(LoadWord { base, offset }) = op else { return None };
        let is_instance = matches!(self.layout(base)?.what, Allocation::Instance(_));
        (is_instance && offset as usize == offset_of!(ObjectLayout, extra)).then_some(base)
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
            (Op::Load(Load { offset, .. }) | Op::Exchange(Exchange { offset, .. }), Allocation::Instance(_)) => {
                (1..*parts).find(|&part| slot_offset(part - 1) == *offset as usize)?
            }
            (Op::Probe(Probe { key, .. }), Allocation::List) => {
                (0..*parts).find(|&index| self.keys[*key] == Some(LiteralKey::Int(index as i64)))?
            }
            (Op::Probe(Probe { key, .. }), Allocation::Shaped(Literal::Array(template))) => {
                template.iter().position(|(known, _)| Some(known) == self.keys[*key].as_ref())?
            }
            (Op::Read(_), Allocation::Reference) => 0,
            (Op::Modify(Modify { action, .. }), Allocation::Reference)
                if !matches!(action, Action::MakeReference | Action::BindReference) =>
            {
                0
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

pub fn classify_escapes(func: Staged<Specialized>, layouts: &dyn Layouts) -> Analyzed<Ssa, Escapes> {
    reclassify(func.finish(), layouts)
}

pub(super) fn reclassify(func: Function<Ssa>, layouts: &dyn Layouts) -> Analyzed<Ssa, Escapes> {
    Analyzed::from(func).with_escape(|func| classify(func, layouts))
}

/// Whether a jump is the last use of one of its arguments, and passes it only once.
fn ends_at(jump: &Jump, value: Value, live: &LiveIn) -> bool {
    live[jump.target].binary_search(&value).is_err() && jump.arguments.iter().filter(|&&it| it == value).count() == 1
}

fn classify(func: &Function<Ssa>, layouts: &dyn Layouts) -> Escapes {
    let escapes = Escapes {
        classes: SiteTable::filled(None, &func.sites),
        layouts: func.per_value(None),
        keys: func.per_value(None),
        laden: Vec::new(),
        needed: func.per_block(Vec::new()),
        live: func.per_block(Vec::new()),
        keepers: None,
    };
    let mut classifier = Classifier { func, layouts, escapes, meetings: Vec::new(), rejections: Vec::new() };
    if !classifier.find_candidates() {
        return classifier.escapes;
    }
    let (routes, mut escapes) = (classifier.solve(), classifier.escapes);
    for inst in func.insts() {
        if let Op::New(New { site, .. }) = &inst.op {
            let local = escapes.layout(inst.results[0]).map(|_| EscapeClass::Local);
            escapes.classes[site.id()] = routes[inst.results[0]].map(EscapeClass::Escapes).or(local);
        }
    }
    escapes
}

struct Classifier<'a> {
    func: &'a Function<Ssa>,
    layouts: &'a dyn Layouts,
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

    fn is_promotable(&self, what: &Allocation, operands: &[Value], suspends: bool) -> bool {
        let has_reference = operands.iter().any(|&it| self.func.values[it].proven.may_be(Kinds::REF));
        operands.len() <= MOST_PARTS
            && match what {
                Allocation::String | Allocation::Object | Allocation::Closure(_) => false,
                Allocation::List | Allocation::Shaped(_) | Allocation::Reference => !has_reference,
                // A suspended generator's values belong to the runtime, which knows no bare ids.
                Allocation::Instance(_) => !suspends,
            }
    }

    /// Returns whether there are any.
    fn find_candidates(&mut self) -> bool {
        let (mut found, suspends) = (false, self.func.insts().any(|inst| inst.get::<Yield>().is_some()));
        for inst in self.func.blocks.iter().filter(|(_, block)| block.heat == Heat::Hot).flat_map(|(_, it)| &it.insts) {
            if let Op::New(New { what, operands, .. }) = &inst.op
                && self.is_promotable(what, operands, suspends)
            {
                self.escapes.layouts[inst.results[0]] = Some(Layout { what: what.clone(), parts: operands.len() });
                found = true;
            }
        }
        found
    }

    /// Gives the layouts of the candidates to the parameters that they are passed to.
    fn spread_layouts(&mut self, graph: &Graph) {
        for &block in graph.order.iter().filter(|&&block| self.func[block].heat == Heat::Hot) {
            for (argument, parameter) in self.edges(block) {
                if self.escapes.layouts[parameter].is_none() {
                    self.escapes.layouts[parameter] = self.escapes.layouts[argument].clone();
                }
            }
        }
    }

    fn find_laden_classes(&mut self, graph: &Graph) {
        let is_mortal = |value: &Value| self.func.values[*value].proven.may_be(Kinds::MORTAL);
        for &block in &graph.order {
            let mut note = |whole: Value, holds_mortal: &dyn Fn(ClassId) -> bool| {
                if let Some(&Layout { what: Allocation::Instance(class), .. }) = self.escapes.layout(whole)
                    && holds_mortal(class)
                {
                    self.escapes.laden.push(class);
                }
            };
            for inst in &self.func[block].insts {
                match &inst.op {
                    Op::New(New { operands, .. }) => note(inst.results[0], &|_| operands[1..].iter().any(is_mortal)),
                    Op::Exchange(Exchange { base, value, .. }) => note(*base, &|_| is_mortal(value)),
                    // What is dismantled on the way back into hot code holds whatever its class allows.
                    Op::Jump(Jump { target, .. }) if self.func[block].heat != Heat::Hot => {
                        let may_hold =
                            |class| self.layouts.slot_shapes(class).iter().any(|it| it.may_be(Kinds::MORTAL));
                        for &parameter in &self.func[*target].parameters {
                            note(parameter, &may_hold);
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    /// Takes the layouts away from the keepers of bare objects, and works out where each value is really needed.
    fn find_needs(&mut self, graph: &Graph) {
        let (func, escapes) = (self.func, &mut self.escapes);
        escapes.live =
            live_in_through(func, graph, |value| func.values[value].proven.may_be(Kinds::MORTAL).then_some(value));
        let is_linear = |jump: &Jump, value| {
            !func.values[value].proven.may_be(Kinds::MORTAL) || ends_at(jump, value, &escapes.live)
        };
        // A keeper that is passed on twice would need two owners of an id.
        let keepers = Keepers::of(func, graph, is_linear);
        for &parameter in graph.order.iter().flat_map(|&block| &func[block].parameters) {
            if keepers.contains(parameter) && escapes.is_bare(parameter) {
                escapes.layouts[parameter] = None;
            }
        }
        escapes.keepers = Some(keepers);
        escapes.needed = live_in_by(func, graph, |inst, note| match &inst.op {
            Op::EndLifetime(EndLifetime { value }) if escapes.is_bare(*value) => {}
            Op::Jump(jump) => {
                for (&argument, &parameter) in jump.arguments.iter().zip(&func[jump.target].parameters) {
                    if escapes.layout(argument).is_some() && !escapes.passes_id(jump, argument, parameter) {
                        note(argument);
                    }
                }
            }
            _ => inst.for_operands(|value| {
                if escapes.layout(value).is_some() {
                    note(value);
                }
            }),
        });
    }

    /// Gives the route by which each candidate escapes, and takes its layout away.
    fn solve(&mut self) -> Table<Value, Option<EscapeRoute>> {
        let (func, graph) = (self.func, Graph::of(self.func));
        for inst in func.insts() {
            if let Op::Const(Const { value }) = &inst.op {
                self.escapes.keys[inst.results[0]] = value.as_key();
            }
        }
        self.spread_layouts(&graph);
        self.find_laden_classes(&graph);
        self.find_needs(&graph);
        self.check_written_references();
        for &block in &graph.order {
            if self.is_hot(block) {
                for inst in &func[block].insts {
                    self.check_uses(inst);
                }
                self.check_hot_jump(block);
            } else {
                self.check_way_back(block);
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

    /// A write through a reference gives that back, which would be a second name for a local one.
    fn check_written_references(&mut self) {
        let mut is_used = self.func.per_value(false);
        for inst in self.func.insts() {
            inst.for_operands(|value| is_used[value] = true);
        }
        for inst in self.func.insts() {
            if let Op::Modify(Modify { variable, .. }) = inst.op
                && is_used[inst.results[0]]
            {
                self.rejections.push((variable, EscapeRoute::Merged));
            }
        }
    }

    fn check_uses(&mut self, inst: &Inst<Ssa>) {
        // The value that an access goes through is its first operand.
        let mut accessed = self.escapes.access(&inst.op).is_some() || self.escapes.extra_state(&inst.op).is_some();
        inst.for_operands(|value| {
            let Some(layout) = self.escapes.layout(value) else { return };
            if std::mem::take(&mut accessed) {
                return;
            }
            match &inst.op {
                Op::Jump(_) | Op::EndLifetime(_) | Op::Apply(Apply { op: Primitive::Length, .. }) => {}
                Op::Dismantle(Dismantle { what, .. }) if *what == layout.what && inst.results.len() == layout.parts => {
                }
                op => self.rejections.push((value, op.form().treatment(value, &self.func.values).route())),
            }
        });
    }

    fn check_hot_jump(&mut self, block: Block) {
        let Some(jump) = self.func[block].insts.last().and_then(|last| last.get::<Jump>()) else { return };
        for (argument, parameter) in self.edges(block) {
            if self.escapes.passes_id(jump, argument, parameter) && self.escapes.layout(parameter).is_none() {
                continue;
            }
            if self.escapes.layout(argument) != self.escapes.layout(parameter)
                || (self.has_identity(argument) && !ends_at(jump, argument, &self.escapes.live))
            {
                self.rejections.extend([argument, parameter].map(|value| (value, EscapeRoute::Merged)));
            } else if self.escapes.layout(argument).is_some() {
                self.meetings.push((argument, parameter));
            }
        }
    }

    /// Checks the edges from a block that is not hot into those that are.
    fn check_way_back(&mut self, block: Block) {
        let (func, mut stranded) = (self.func, Vec::new());
        for inst in &func[block].insts {
            inst.for_successors(|target| {
                if self.is_hot(target) {
                    stranded.extend(self.escapes.needed_in(target).filter(|&value| self.has_identity(value)));
                }
            });
        }
        let may_turn_back = func[block].insts.iter().any(|inst| matches!(inst.op, Op::Reentry(_)));
        let can_dismantle = |Layout { what, parts }: &Layout| {
            may_turn_back && part_types(what, std::iter::repeat_n(what.shape(), *parts), self.layouts).is_some()
        };
        let parameters = self.edges(block).map(|(_, parameter)| parameter);
        stranded.extend(parameters.filter(|&it| self.escapes.layout(it).is_some_and(|layout| !can_dismantle(layout))));
        self.rejections.extend(stranded.into_iter().map(|value| (value, EscapeRoute::Merged)));
    }
}
