//! Keeps what a loop needs of an array's header in words of its own.
//!
//! ```text
//! loop: exit unless a.storage is ints           limit = a.storage is ints ? a.length : 0
//!       exit unless i < a.length        =>      data = a.data
//!       x = a.data[i]                           loop: exit unless i < limit
//!                                                     x = data[i]
//! ```
//!
//! An array is a value, and a write consumes it and gives another. So the header is the same for as long as the value
//! lives, whatever is called meanwhile, and its *view* is read once, where it is defined. A write that only replaces an
//! element hands the view on to its result, and so does a jump to its target's parameter.

use sengi_abi::layout::Storage;
use sengi_abi::operator::Action;
use sengi_abi::tag::Kinds;
use sengi_dialects::function::{Heat, Table};
use sengi_dialects::graph::Graph;
use sengi_dialects::low::Select;
use sengi_dialects::resumable::{Cow, Jump, Modify, Op, Probe};
use sengi_dialects::word::{Access, Condition, Width};
use sengi_dialects::{Function, Inst, Low, Resumable, Value};

use super::arrays::{DATA, LENGTH, STORAGE, likely_storage};
use super::emitter::Emitter;
use crate::analysis::loops::Loops;
use crate::generic::variables::{Variable, Variables};

#[derive(Clone, Copy)]
pub struct View {
    pub storage: Storage,
    /// The length if the array has that storage, and otherwise zero.
    pub limit: Variable,
    pub data: Variable,
}

/// The views that pay, by the array that each is of.
pub fn plan(func: &Function<Resumable>, graph: &Graph, variables: &mut Variables<Low>) -> Table<Value, Option<View>> {
    let mut views = func.per_value(None);
    if func.is_cold {
        return views;
    }
    let depth = Loops::of(func, graph).depth;
    // For each value, how many loops it is defined in, and the arrays that could hand it a view.
    let (mut defined_at, mut sources) = (func.per_value(0), func.per_value(Vec::new()));
    let mut uses = Vec::new();
    for &block in &graph.order {
        let is_hot = func[block].heat == Heat::Hot && depth[block] > 0;
        for &parameter in &func[block].parameters {
            defined_at[parameter] = depth[block];
        }
        for inst in &func[block].insts {
            for &result in &inst.results {
                defined_at[result] = depth[block];
            }
            if is_hot {
                note_sources(func, inst, &mut sources);
                uses.extend(indexed_array(func, inst).map(|(array, storage)| (array, storage, depth[block])));
            }
        }
    }

    // The innermost use decides the storage.
    uses.sort_by_key(|&(.., depth)| depth);
    uses.retain(|&(array, _, depth)| defined_at[array] < depth || !sources[array].is_empty());
    while let Some((array, storage, depth)) = uses.pop() {
        if views[array].is_none() && func.values[array].proven.kinds == Kinds::ARRAY {
            let [limit, data] = [(); 2].map(|()| variables.declare(Width::Word));
            views[array] = Some(View { storage, limit, data });
            let handed_on = sources[array].iter().filter(|&&source| defined_at[source] >= depth);
            uses.extend(handed_on.map(|&source| (source, storage, depth)));
        }
    }
    views
}

fn note_sources(func: &Function<Resumable>, inst: &Inst<Resumable>, sources: &mut Table<Value, Vec<Value>>) {
    match &inst.op {
        Op::Jump(Jump { target, arguments }) if func[*target].heat == Heat::Hot => {
            for (&parameter, &argument) in func[*target].parameters.iter().zip(arguments) {
                sources[parameter].push(argument);
            }
        }
        Op::Cow(Cow { value, .. }) => sources[inst.results[0]].push(*value),
        Op::Modify(write) if indexed_array(func, inst).is_some() => sources[inst.results[0]].push(write.variable),
        _ => {}
    }
}

/// The array that an instruction reads or overwrites an element of, and the storage that it expects.
fn indexed_array(func: &Function<Resumable>, inst: &Inst<Resumable>) -> Option<(Value, Storage)> {
    let likely = |value: Value| func.values[value].likely().kinds;
    let (array, key, elements) = match inst.op {
        Op::Probe(Probe { array, key, shape, packed: true }) => (array, key, shape.kinds),
        Op::Probe(Probe { array, key, .. }) => (array, key, likely(inst.results[0]) - Kinds::NULL),
        Op::Modify(Modify { variable, ref keys, action: Action::Assign, operand }) => match keys[..] {
            [key] => (variable, key, likely(operand)),
            [key, ..] => (variable, key, Kinds::ARRAY),
            [] => return None,
        },
        _ => return None,
    };
    (likely(key) == Kinds::INT).then(|| (array, likely_storage(elements)))
}

impl Emitter {
    /// Reads a view from its array.
    pub fn load_view(&mut self, view: View, array: Value) {
        let words = self.look_at(array, view.storage);
        self.set_view(view, words);
    }

    /// The limit and the data.
    pub fn look_at(&mut self, array: Value, expected: Storage) -> [Value; 2] {
        let storage = self.fetch(Access::Byte, array, STORAGE);
        let (length, none) = (self.fetch(Access::Word, array, LENGTH), self.bits(0));
        let data = self.fetch(Access::Word, array, DATA);
        let condition = self.holds_for(Condition::Equal, storage, expected as i64);
        [self.emit_word(Select { condition, yes: length, no: none }), data]
    }

    pub fn words_of(&mut self, view: View) -> [Value; 2] {
        [view.limit, view.data].map(|variable| self.read_variable(variable))
    }

    pub fn set_view(&mut self, view: View, [limit, data]: [Value; 2]) {
        self.write_variable(view.limit, limit);
        self.write_variable(view.data, data);
    }
}
