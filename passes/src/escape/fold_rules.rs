//! What `const_fold` knows about `escape`: the tests that promotion has made needless.

use sengi_dialects::{Escape, Inst, Value};

use crate::analysis::world::World;
use crate::generic::const_fold::Fold;
use crate::generic::editor::Editor;
use crate::ssa::fold_rules::unchanged_operand;
use crate::ssa::refine_types::decide;

pub struct Rules<'a>(pub &'a World<'a>);

impl Fold<Escape> for Rules<'_> {
    fn truth(&self, editor: &Editor<Escape>, condition: Value) -> Option<bool> {
        decide::<Escape>(condition, &|value| editor.definition(value), &editor.func.values, self.0)
    }

    fn fold(&self, editor: &mut Editor<Escape>, inst: Inst<Escape>) {
        match unchanged_operand::<Escape>(&inst.op, &editor.func.values, self.0) {
            Some(value) => editor.replace(inst, &[value]),
            None => editor.append(inst),
        }
    }
}
