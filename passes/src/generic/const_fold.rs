//! Replaces instructions by simpler ones, and decides the branches whose condition is known.
//!
//! ```text
//! v2 = mul v1, 1
//! v3 = add 2, 3        =>   v3 = const 5
//! branch true, b1, b2       jump b1
//! ```
//!
//! The rules are the dialect's. The blocks that this cuts off are removed.

use sengi_dialects::ssa::{Branch, Jump};
use sengi_dialects::{Branching, Function, Inst, Value};

use super::editor::Editor;
use super::simplify_cfg::remove_unreachable;

/// How one dialect simplifies its instructions.
pub trait Fold<D: Branching> {
    fn truth(&self, editor: &Editor<D>, condition: Value) -> Option<bool>;

    /// Appends the instruction, perhaps changed, or replaces it.
    fn fold(&self, editor: &mut Editor<D>, inst: Inst<D>);
}

pub fn const_fold<D: Branching>(func: Function<D>, rules: &impl Fold<D>) -> Function<D> {
    let mut func = Editor::rewrite(func, |editor, inst| {
        if let Some(&Branch { condition, yes, no }) = inst.get()
            && let Some(holds) = rules.truth(editor, condition)
        {
            return editor.push(Jump { target: if holds { yes } else { no }, arguments: Vec::new() });
        }
        rules.fold(editor, inst);
    });
    remove_unreachable(&mut func);
    func
}
