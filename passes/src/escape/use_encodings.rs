//! Replaces `mb_*` calls on text of a known encoding: ASCII needs only the byte functions, and valid text no check.

use sengi_abi::literal::Literal;
use sengi_abi::tag::Kinds;
use sengi_dialects::escape::*;
use sengi_dialects::php::Primitive;
use sengi_dialects::{Escape, Function, Inst, Value};

use super::infer_encodings::{Encoding, Encodings, WithEncodings};
use crate::analysis::world::World;
use crate::generic::editor::Editor;

/// What stands in for a function on ASCII, and how many arguments come before the encoding's name.
const BYTE_FUNCTIONS: [(&[u8], &[u8], usize); 3] =
    [(b"mb_strtolower", b"strtolower", 1), (b"mb_strtoupper", b"strtoupper", 1), (b"mb_substr", b"substr", 3)];

pub fn use_encodings((func, facts): WithEncodings, world: &World<'_>) -> Function<Escape> {
    if facts.encoding.is_empty() {
        return func;
    }
    Editor::rewrite(func, |editor, mut inst| {
        if let Op::CallBuiltin(call) = &mut inst.op
            && let Some(cheaper) = cheapen(call, editor, &facts.encoding, world)
        {
            let call = std::mem::replace(&mut inst.op, cheaper);
            editor.func.discard(Inst::<Escape>::new(call, inst.origin));
            inst.exit = None;
        }
        editor.append(inst);
    })
}

/// Changes the call, or gives an operation to replace it.
fn cheapen(call: &mut CallBuiltin, editor: &Editor<Escape>, encodings: &Encodings, world: &World<'_>) -> Option<Op> {
    let kinds = |value: Value| editor.func.values[value].proven.kinds;
    let text = *call.arguments.first().filter(|&&text| kinds(text) == Kinds::STRING)?;
    let means_utf8 = |position: usize| match call.arguments.get(position..).unwrap_or_default() {
        [] => !world.usage.changes_encoding,
        [name] => {
            matches!(editor.definition(*name), Some(Op::Const(Const { value: Literal::String(name) })) if name.eq_ignore_ascii_case(b"UTF-8"))
        }
        _ => false,
    };
    match (&*call.builtin.name, encodings.of(text)) {
        (b"mb_check_encoding", Encoding::Ascii | Encoding::Utf8) if means_utf8(1) => {
            Some(Const { value: Literal::Bool(true) }.into())
        }
        (b"mb_strlen", Encoding::Ascii) if means_utf8(1) => {
            Some(Apply { op: Primitive::Length, operands: vec![text] }.into())
        }
        (name, Encoding::Ascii) => {
            let &(_, twin, count) =
                BYTE_FUNCTIONS.iter().find(|(wide, _, count)| *wide == name && means_utf8(*count))?;
            // `mb_substr` refuses the least int, so its bounds must be in sight.
            let is_modest = |&bound: &Value| matches!(editor.definition(bound), Some(Op::Const(Const { value: Literal::Int(int) })) if *int != i64::MIN);
            let arguments = &call.arguments[..count.min(call.arguments.len())];
            let id = world.library.function(twin, false)?;
            if arguments.len() >= world.library[id].signature.required() && arguments[1..].iter().all(is_modest) {
                call.builtin = world.describe_builtin(id, arguments.len());
                call.arguments.truncate(count);
            }
            None
        }
        _ => None,
    }
}
