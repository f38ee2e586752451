//! Replaces local stack allocs by SSA values, one variable for each offset that is accessed.
//!
//! ```text
//! v1 = alloc 16
//! store v1, 8, v2    =>
//! v3 = fetch v1, 8
//! ret (v3)                ret (v2)
//! ```
//!
//! An alloc stays if an access is out of its bounds, if two overlap without covering the same bytes, or if it is
//! pinned, since stack walks read those. What is loaded before any store is zero.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_dialects::function::Entity;
use sengi_dialects::low::*;
use sengi_dialects::word::{Access, Conversion, Operator, Width};
use sengi_dialects::{Function, Inst, Low, Value};

use super::classify_allocs::Classified;
use crate::analysis::allocs::{AllocClass, Derived, SlotAccess, address_temps, load_width};
use crate::generic::editor::Editor;
use crate::generic::variables::Variables;

pub fn promote_allocs(Classified { mut func, classes }: Classified) -> Function<Low> {
    let is_promotable =
        |class: &AllocClass| matches!(class, AllocClass::Local { size, accesses } if fit(accesses, *size));
    let mut promoted: FxHashSet<_> = classes.iter().filter(|it| is_promotable(&it.1)).map(|it| it.0).collect();
    if !promoted.is_empty() {
        let pinned = func.insts().filter(|inst| inst.get::<Alloc>().is_some_and(|alloc| alloc.pinned));
        for inst in pinned {
            promoted.remove(&inst.results[0]);
        }
    }
    if promoted.is_empty() {
        return func;
    }

    let addresses = address_temps(&func);
    let within = |value: Value| addresses.get(value).copied().flatten().filter(|it| promoted.contains(&it.alloc));
    let (zero, entry) = (func.values.alloc(Width::Word), func.entry);
    func[entry].insts.insert(0, Inst::new(Bits { width: Width::Word, bits: 0 }, Entity::new(0)).defining(zero));

    let (mut variables, mut cells) = (Variables::default(), FxHashMap::default());
    let mut func = Editor::rewrite(func, |editor, inst| {
        let mut cell = |Derived { alloc, offset }, more: i32| {
            *cells.entry((alloc, offset + i128::from(more))).or_insert_with(|| variables.declare(Width::Word))
        };
        match inst.op {
            Op::Fetch(Fetch { address, offset, .. }) if let Some(base) = within(address) => {
                let (variable, here) = (cell(base, offset), editor.here());
                let value = variables.read(&mut editor.func, variable, here);
                editor.replace(inst, &[value]);
            }
            Op::Store(Store { access, address, offset, value }) if let Some(base) = within(address) => {
                let (variable, value) = (cell(base, offset), as_loaded(editor, access, value));
                variables.write(variable, editor.here(), value);
            }
            _ if inst.results.iter().any(|&result| within(result).is_some()) => {}
            _ => editor.append(inst),
        }
    });
    variables.finish(&mut func, zero);
    func
}

/// The set is in the order of the offsets, so it is enough to compare neighbours.
fn fit(accesses: &BTreeSet<SlotAccess>, size: u32) -> bool {
    let spans: Vec<_> = accesses.iter().map(|it| (it.offset, it.offset + i128::from(it.width.bytes()))).collect();
    spans.iter().all(|&(start, end)| 0 <= start && end <= size.into())
        && spans.windows(2).all(|pair| pair[0] == pair[1] || pair[0].1 <= pair[1].0)
}

/// The word that a load would give back after a store of this value.
fn as_loaded(editor: &mut Editor<Low>, access: Access, value: Value) -> Value {
    match load_width(access).map(|width| width.bytes()) {
        None => editor.emit(Convert { op: Conversion::FloatToBits, value }, Width::Word),
        Some(8) => value,
        Some(bytes) => {
            let mask = editor.emit(Bits { width: Width::Word, bits: (1 << (8 * bytes)) - 1 }, Width::Word);
            editor.emit(Compute { op: Operator::And, left: value, right: mask }, Width::Word)
        }
    }
}
