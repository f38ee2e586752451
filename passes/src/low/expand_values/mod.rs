//! Spells PHP values out as words, and PHP operations as loads, stores and calls into the runtime.
//!
//! ```text
//! v2: int = guard v1, int else b1   =>   v4 = holds not_equal, v1.tag, INT
//!                                        exit_if v4 else b1
//!                                        v2 = v1.payload
//! ```
//!
//! A value whose kind is proven is a bare word or float, and any other is a tag and a payload. An operation tries
//! its common cases inline and calls the runtime for the rest. In code that is cold or runs once, it only calls.

use std::mem::offset_of;

use rustc_hash::FxHashMap;
use sengi_abi::entry::Entry;
use sengi_abi::import::Variable;
use sengi_abi::layout::{
    Arena, RawValue, ReferenceLayout, SAVED_ARGUMENTS_OFFSET, SAVED_FUNCTION_OFFSET, SAVED_RECEIVER_OFFSET,
};
use sengi_abi::literal::Literal;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::{Heat, Results, Table, Values};
use sengi_dialects::graph::Graph;
use sengi_dialects::low::{self, Lower};
use sengi_dialects::php::{Presence, Typing};
use sengi_dialects::resumable::*;
use sengi_dialects::word::{Access, Condition, Definition, Operator, Symbol};
use sengi_dialects::{Block, Function, Low, Resumable, Value};

use self::boxed::Boxed;
use self::emitter::Emitter;
use self::pinned::Pinned;
pub use self::pinned::mirror_offset;
use self::views::View;
use crate::analysis::world::World;
use crate::generic::variables::{self, Variables};
use crate::ssa::split_results::MOST_PARTS;

mod allocations;
mod arrays;
mod boxed;
mod calls;
mod emitter;
mod generators;
mod hashes;
mod ids;
mod nested;
mod objects;
mod operators;
mod paths;
mod pinned;
mod property_writes;
mod views;
mod writes;

pub fn expand_values(mut func: Function<Resumable>, world: &World) -> Function<Low> {
    let (graph, mut variables) = (Graph::of(&func), Variables::default());
    let (views, order) = (views::plan(&func, &graph, &mut variables), graph.order);
    let (expanded, parameters) = (func.per_value(None), func.per_block(Vec::new()));
    let (pinned, types) = (Pinned::of(&func), std::mem::take(&mut func.values));
    let (func, mut bodies) = func.reopen(Values::new());
    let mut expander = Expander {
        emitter: Emitter::new(func, variables),
        world,
        pinned,
        framed: None,
        types,
        expanded,
        views,
        parameters,
        pending_after_write: None,
        literals: FxHashMap::default(),
        results: Results::new(),
        exit: None,
    };
    for &block in &order {
        let parameters = std::mem::take(&mut expander.func[block].parameters);
        for &parameter in &parameters {
            let kinds = expander.types[parameter].proven.kinds;
            expander.expanded[parameter] = Some(expander.add_boxed_parameter(block, kinds));
        }
        expander.parameters[block] = parameters;
    }
    for block in order {
        expander.block = block;
        if block == expander.func.entry {
            expander.load_views(&expander.parameters[block].clone());
        }
        for inst in std::mem::take(&mut bodies[block]) {
            let hands_view_on = matches!(inst.op, Op::Cow(_) | Op::Modify(_));
            expander.pending_after_write.take_if(|_| !matches!(inst.op, Op::CheckPending(_)));
            (expander.results, expander.exit, expander.origin) = (inst.results, inst.exit, inst.origin);
            expander.lower(inst.op);
            if !hands_view_on {
                expander.load_views(&expander.results.clone());
            }
        }
    }
    expander.emitter.finish()
}

struct Expander<'a> {
    emitter: Emitter,
    world: &'a World,
    pinned: Pinned,
    /// The first of the variables in the frame.
    framed: Option<Value>,
    types: Values<Typing>,
    expanded: Table<Value, Option<Boxed>>,
    views: Table<Value, Option<View>>,
    /// The pending flag after the write that has just been lowered, whose fast paths need not look at it.
    pending_after_write: Option<variables::Variable>,
    /// As they were before they became words.
    parameters: Table<Block, Vec<Value>>,
    /// The values that are the same on every run: constants, and `None` for pointers to classes.
    literals: FxHashMap<Value, Option<Literal>>,
    /// Of the instruction that is being lowered.
    results: Results,
    exit: Option<Block>,
}

impl std::ops::Deref for Expander<'_> {
    type Target = Emitter;

    fn deref(&self) -> &Emitter {
        &self.emitter
    }
}

impl std::ops::DerefMut for Expander<'_> {
    fn deref_mut(&mut self) -> &mut Emitter {
        &mut self.emitter
    }
}

impl Expander<'_> {
    fn get(&self, value: Value) -> Boxed {
        let boxed = self.expanded[value].expect("definitions are expanded before their uses");
        Boxed { likely: self.types[value].likely().kinds, view: self.views[value], ..boxed }
    }

    fn all(&self, values: &[Value]) -> Vec<Boxed> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    /// The kinds of one of the instruction's results.
    fn result_kinds(&self, index: usize) -> Kinds {
        self.results.get(index).map_or(Kinds::empty(), |&result| self.types[result].proven.kinds)
    }

    fn define_nth(&mut self, index: usize, boxed: Boxed) {
        if let Some(&result) = self.results.get(index) {
            self.expanded[result] = Some(self.emitter.convert(boxed, self.types[result].proven.kinds));
        }
    }

    fn define(&mut self, boxed: Boxed) {
        self.define_nth(0, boxed);
    }

    fn define_word(&mut self, tag: Tag, word: Value) {
        let boxed = self.boxed(tag, word);
        self.define(boxed);
    }

    fn load_views(&mut self, values: &[Value]) {
        for &value in values {
            if let Some(view) = self.views[value] {
                let array = self.get(value).payload;
                self.load_view(view, array);
            }
        }
    }

    /// The words that a view of an array has, from the one that it has already if that is alike.
    fn words_for(&mut self, view: View, array: Boxed) -> [Value; 2] {
        match array.view.filter(|own| own.storage == view.storage) {
            Some(own) => self.words_of(own),
            None => self.look_at(array.payload, view.storage),
        }
    }

    /// Gives the instruction's first result the view of an array, for the paths that leave its header alone.
    fn hand_view_on(&mut self, array: Boxed) {
        if let Some(view) = self.views[self.results[0]] {
            let words = self.words_for(view, array);
            self.set_view(view, words);
        }
    }

    /// Gives it the view of an array whose header is new.
    fn renew_view(&mut self, array: Boxed) -> Boxed {
        if let Some(view) = self.views[self.results[0]] {
            self.load_view(view, array.payload);
        }
        array
    }

    fn fetch_pending(&mut self) -> Value {
        let flag = self.variable(Variable::Pending);
        self.fetch(Access::Byte, flag, 0)
    }

    /// Takes the instruction's exit if something is pending.
    fn check_pending(&mut self) {
        if let Some(exit) = self.exit {
            let pending = match self.pending_after_write.take() {
                Some(known) => self.read_variable(known),
                None => self.fetch_pending(),
            };
            self.exit_if(pending, exit);
        }
    }

    /// The block that a failed guard leaves for.
    fn guard_exit(&mut self) -> Block {
        self.exit.expect("the verifier gives every guard an exit")
    }
}

impl Lower for Expander<'_> {
    fn carry(&mut self, op: low::Op) {
        self.push(op);
    }

    fn lower_jump(&mut self, Jump { target, arguments }: Jump) {
        let (mut words, mut views) = (Vec::new(), Vec::new());
        for (position, &argument) in arguments.iter().enumerate() {
            let (boxed, parameter) = (self.get(argument), self.parameters[target][position]);
            words.extend(self.emitter.flatten(boxed, self.types[parameter].proven.kinds));
            if let Some(view) = self.views[parameter] {
                views.push((view, self.words_for(view, boxed)));
            }
        }
        // Two arrays may be changing places, so none is written before all are read.
        for (view, words) in views {
            self.set_view(view, words);
        }
        self.push(Jump { target, arguments: words });
    }

    fn lower_branch(&mut self, Branch { condition, yes, no }: Branch) {
        let condition = self.get(condition).payload;
        self.branch(condition, yes, no);
    }

    fn lower_return(&mut self, Return { value, representation }: Return) {
        let boxed = value.map(|value| self.get(value)).unwrap_or_else(|| self.absent(Tag::Null));
        let values = self.flatten(boxed, representation.kinds).to_vec();
        self.push(low::Ret { values });
    }

    fn lower_const(&mut self, Const { value }: Const) {
        let boxed = self.literal(&value);
        self.define(boxed);
        self.literals.insert(self.results[0], Some(value));
    }

    fn lower_undefined(&mut self, _: Undefined) {
        let boxed = self.absent(Tag::Undef);
        self.define(boxed);
    }

    fn lower_binary(&mut self, op: Binary) {
        let result = self.binary(op.op, self.get(op.left), self.get(op.right));
        self.define(result);
    }

    fn lower_compare(&mut self, op: Compare) {
        let result = self.compare(op);
        self.define(result);
    }

    fn lower_not(&mut self, Not { value }: Not) {
        let word = self.get(value).payload;
        let negated = self.holds_for(Condition::Equal, word, 0);
        self.define_word(Tag::Bool, negated);
    }

    fn lower_cast(&mut self, Cast { to, value }: Cast) {
        let result = self.cast(to, self.get(value));
        self.define(result);
    }

    fn lower_is(&mut self, Is { value, shape }: Is) {
        let boxed = self.get(value);
        if let Some(class) = shape.exact_class() {
            let holds = self.is_exactly(boxed, class);
            return self.define(holds);
        }
        let holds = self.is(boxed, shape.kinds);
        self.define_word(Tag::Bool, holds);
    }

    fn lower_instance_of(&mut self, InstanceOf { value, class }: InstanceOf) {
        let result = self.instance_of(self.get(value), &class);
        self.define(result);
    }

    fn lower_narrow(&mut self, Narrow { value, .. }: Narrow) {
        self.define(self.get(value));
    }

    fn lower_guard(&mut self, Guard { value, shape }: Guard) {
        let (boxed, exit) = (self.get(value), self.guard_exit());
        let boxed = self.require(boxed, shape.kinds, exit);
        if let Some(class) = shape.exact_class() {
            let is_exact = self.has_class(boxed.payload, class);
            self.exit_unless(is_exact, exit);
        }
        self.define(boxed);
    }

    fn lower_apply(&mut self, Apply { op, operands }: Apply) {
        let word = self.apply(op, &self.all(&operands));
        self.define_word(op.result(), word);
    }

    fn lower_read(&mut self, Read { variable, name }: Read) {
        let variable = self.get(variable);
        let mut paths = self.paths(self.result_kinds(0));
        paths.unless_impossible(self, variable, Kinds::MIXED, |_, value| value);
        paths.unless_impossible(self, variable, Kinds::REF, |this, reference| {
            this.load_boxed(reference.payload, offset_of!(ReferenceLayout, value), Kinds::MIXED)
        });
        let value = paths.otherwise(self, |this| {
            if let Some(name) = name
                && variable.kinds.contains(Kinds::UNDEF)
            {
                let name = this.literal(&Literal::String(name));
                this.call_entry(Entry::UndefinedVariable, &[name.payload]);
            }
            this.absent(Tag::Null)
        });
        self.define(value);
    }

    fn lower_load(&mut self, Load { base, offset }: Load) {
        let (base, kinds) = (self.get(base).payload, self.result_kinds(0));
        let boxed = self.load_boxed(base, offset as usize, kinds);
        self.define(boxed);
    }

    fn lower_take(&mut self, Take { base, offset }: Take) {
        self.lower_load(Load { base, offset });
    }

    fn lower_exchange(&mut self, Exchange { base, offset, value, old }: Exchange) {
        let (base, offset, value) = (self.get(base).payload, offset as usize, self.get(value));
        let previous = self.load_boxed(base, offset, old.kinds);
        self.store_over(base, offset, value, old.kinds);
        self.define(previous);
    }

    fn lower_load_word(&mut self, LoadWord { base, offset }: LoadWord) {
        let base = self.get(base).payload;
        let word = self.fetch(Access::Word, base, offset as usize);
        self.define_word(Tag::Int, word);
    }

    fn lower_store_word(&mut self, StoreWord { base, offset, value }: StoreWord) {
        let (base, value) = (self.get(base).payload, self.get(value).payload);
        self.store(Access::Word, base, offset as usize, value);
    }

    fn lower_probe(&mut self, Probe { array, key, shape, packed }: Probe) {
        let exit = self.guard_exit();
        if packed {
            let element = self.packed_probe(self.get(array), self.get(key), shape.kinds, exit);
            return self.define(element);
        }
        let element = self.find_element(array, key, shape.kinds, |this, found| this.require(found, shape.kinds, exit));
        self.define(element);
    }

    fn lower_modify(&mut self, op: Modify) {
        self.modify(op);
    }

    fn lower_modify_at(&mut self, op: ModifyAt) {
        self.modify_at(op);
    }

    fn lower_get_property(&mut self, op: GetProperty) {
        let value = self.get_property(op);
        self.define(value);
    }

    fn lower_modify_property(&mut self, op: ModifyProperty) {
        self.modify_property(op);
    }

    fn lower_linked(&mut self, Linked { import }: Linked) {
        let word = self.import(import);
        self.define_word(Tag::Int, word);
    }

    fn lower_watch(&mut self, Watch { cell, .. }: Watch) {
        let content = self.read_cell(cell);
        let holds = self.holds_for(Condition::NotEqual, content, 0);
        self.define_word(Tag::Bool, holds);
    }

    fn lower_take_id(&mut self, _: TakeId) {
        let id = self.take_id();
        self.define_word(Tag::Id, id);
    }

    fn lower_save_arguments(&mut self, SaveArguments { address }: SaveArguments) {
        let ((base, offset), word) = (self.pinned(SAVED_ARGUMENTS_OFFSET), self.get(address).payload);
        self.store(Access::Word, base, offset, word);
    }

    fn lower_find_class(&mut self, FindClass { class, presence }: FindClass) {
        let pointer = match presence {
            Presence::Required => self.required_class(&class),
            _ => self.class_pointer(&class),
        };
        if presence == Presence::Guarded {
            let exit = self.guard_exit();
            self.exit_unless(pointer, exit);
        }
        self.define_word(Tag::Int, pointer);
        self.literals.insert(self.results[0], None);
    }

    fn lower_call(&mut self, op: Call) {
        self.call(op);
    }

    fn lower_call_direct(&mut self, op: CallDirect) {
        self.call_direct(op);
    }

    fn lower_call_builtin(&mut self, CallBuiltin { builtin, site, receiver, arguments }: CallBuiltin) {
        self.func.sites.retire(site);
        self.call_builtin(&builtin, receiver, &arguments);
    }

    fn lower_runtime(&mut self, op: Runtime) {
        self.runtime(op);
    }

    fn lower_allocate(&mut self, Allocate { site, what, operands, kind }: Allocate) {
        self.func.sites.retire(site);
        let result = self.allocate(&what, &operands, kind);
        self.define(result);
    }

    fn lower_dismantle(&mut self, op: Dismantle) {
        self.dismantle(op);
    }

    fn lower_result_area(&mut self, _: ResultArea) {
        let area = self.address_of(Symbol::new("results", Definition::Zeroed(MOST_PARTS * size_of::<RawValue>())));
        self.define_word(Tag::Int, area);
    }

    fn lower_framed_slot(&mut self, FramedSlot { index, count }: FramedSlot) {
        let size = size_of::<RawValue>();
        let first = *self.framed.get_or_insert_with(|| self.emitter.frame_room(count as usize * size));
        let address = self.compute_with(Operator::Add, first, (index as usize * size) as i64);
        self.define_word(Tag::Int, address);
    }

    fn lower_evacuate(&mut self, Evacuate { value }: Evacuate) {
        let result = self.evacuate(self.get(value));
        self.define(result);
    }

    fn lower_cow(&mut self, Cow { value, .. }: Cow) {
        let result = self.cow(self.get(value));
        self.define(result);
    }

    fn lower_root(&mut self, Root { value, .. }: Root) {
        let boxed = self.get(value);
        let words = self.pair(boxed);
        self.call_entry(Entry::Root, &words);
    }

    fn lower_arena_enter(&mut self, _: ArenaEnter) {
        let arena = self.variable(Variable::Arena);
        let mark = self.fetch(Access::Word, arena, offset_of!(Arena, top));
        self.define_word(Tag::Int, mark);
    }

    fn lower_arena_leave(&mut self, ArenaLeave { mark }: ArenaLeave) {
        let (arena, mark) = (self.variable(Variable::Arena), self.word(mark));
        self.store(Access::Word, arena, offset_of!(Arena, top), mark);
    }

    fn lower_check_pending(&mut self, _: CheckPending) {
        self.check_pending();
    }

    fn lower_save_context(&mut self, SaveContext { function, receiver }: SaveContext) {
        for (value, offset) in [(function, SAVED_FUNCTION_OFFSET), (receiver, SAVED_RECEIVER_OFFSET)] {
            let ((base, offset), word) = (self.pinned(offset), self.get(value).payload);
            self.store(Access::Word, base, offset, word);
        }
    }

    fn lower_mirror(&mut self, Mirror { value, slot, .. }: Mirror) {
        let ((base, offset), value) = (self.pinned(mirror_offset(slot)), self.get(value));
        self.store_boxed(base, offset, value);
    }

    fn lower_waypoint(&mut self, _: Waypoint) {
        let (scratch, zero) = (self.scratch(1), self.bits(0));
        self.store(Access::Byte, scratch, 0, zero);
    }

    fn lower_retain(&mut self, Retain { value, .. }: Retain) {
        let boxed = self.get(value);
        let runs_seldom = !self.inlines() && self.func[self.func.entry].heat == Heat::Tepid;
        // A call is less code than the test of a tag, and has no branch to compile.
        if runs_seldom && !Kinds::COUNTED.contains(boxed.kinds) && !boxed.kinds.contains(Kinds::ID) {
            let words = self.pair(boxed);
            self.call_entry(Entry::Retain, &words);
        } else {
            self.retain(boxed);
        }
    }

    fn lower_release(&mut self, Release { value, .. }: Release) {
        self.release(self.get(value));
    }
}
