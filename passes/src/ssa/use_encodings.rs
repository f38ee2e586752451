//! Replaces `mb_*` calls on text of a known encoding: ASCII needs only the byte functions, and valid text no check.
//!
//! ```text
//! v2 = call_builtin mb_strlen, (v1, "UTF-8")      =>      v2 = apply length, (v1)
//! ```
//!
//! The call must name its encoding, since any code can change the default.

use sengi_abi::behaviour::Intrinsic;
use sengi_abi::literal::Literal;
use sengi_abi::tag::Kinds;
use sengi_dialects::php::Primitive;
use sengi_dialects::ssa::*;
use sengi_dialects::{Function, Ssa, Value};

use super::infer_encodings::{Encoding, Encodings, WithEncodings};
use crate::analysis::library::Library;
use crate::generic::editor::Editor;
use crate::generic::simplify_cfg::remove_unreachable;

pub fn use_encodings(func: WithEncodings, library: &Library) -> Function<Ssa> {
    func.edit(|func, facts| {
        if facts.encoding.is_empty() {
            return func;
        }
        let mut func = Editor::rewrite(func, |editor, mut inst| {
            if let Op::CallBuiltin(call) = &mut inst.op
                && let Some(cheaper) = cheapen(call, editor, &facts.encoding, library)
            {
                editor.func.sites.retire(std::mem::replace(&mut inst.op, cheaper));
                inst.exit = None;
            }
            editor.append(inst);
        });
        remove_unreachable(&mut func);
        func
    })
}

/// Changes the call, or gives an operation to replace it.
fn cheapen(call: &mut CallBuiltin, editor: &Editor<Ssa>, encodings: &Encodings, library: &Library) -> Option<Op> {
    let literal =
        |value: Value| if let Op::Const(Const { value }) = editor.definition(value)? { Some(value) } else { None };
    let &[text, ref bounds @ .., encoding] = &call.arguments[..] else { return None };
    let is_utf8 = matches!(literal(encoding), Some(Literal::String(name)) if name.eq_ignore_ascii_case(b"UTF-8"));
    if !is_utf8 || editor.func.values[text].proven.kinds != Kinds::STRING {
        return None;
    }
    // `mb_substr` refuses the least int, so its bounds must be in sight.
    let is_modest = |&bound: &Value| matches!(literal(bound), Some(&Literal::Int(int)) if int != i64::MIN);
    let twin = match (call.builtin.behaviour.intrinsic?, encodings.of(text), bounds) {
        (Intrinsic::CheckEncoding, Encoding::Ascii | Encoding::Utf8, []) => {
            return Some(Const { value: Literal::Bool(true) }.into());
        }
        (Intrinsic::TextLength, Encoding::Ascii, []) => {
            return Some(Apply { op: Primitive::Length, operands: vec![text] }.into());
        }
        (Intrinsic::TextLowercase, Encoding::Ascii, []) => Intrinsic::Lowercase,
        (Intrinsic::TextUppercase, Encoding::Ascii, []) => Intrinsic::Uppercase,
        (Intrinsic::TextSubstring, Encoding::Ascii, [_, _]) if bounds.iter().all(is_modest) => Intrinsic::Substring,
        _ => return None,
    };
    call.builtin = library.describe(library.provider(twin)?, call.arguments.len() - 1);
    call.arguments.pop();
    None
}
