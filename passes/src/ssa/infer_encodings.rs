//! Proves which strings are ASCII, and which are valid UTF-8.
//!
//! Literals are looked at, numbers print as ASCII, and joining strings keeps the worst of their encodings, since two
//! valid texts end and start between characters. Some built-ins declare that they give ASCII or keep it. A block
//! parameter starts as ASCII and sinks to the worst that arrives.

use sengi_abi::behaviour::{Intrinsic, Text};
use sengi_abi::literal::Literal;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::facts::{Absent, Analyzed, Namespace};
use sengi_dialects::function::{Entity, Table};
use sengi_dialects::graph::Graph;
use sengi_dialects::php::Allocation;
use sengi_dialects::ssa::*;
use sengi_dialects::{Function, Inst, Ssa, Value};

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Encoding {
    Ascii,
    Utf8,
    Bytes,
}

/// The encoding namespace: what each value is as a string. It is empty in a function that has no use for it.
#[derive(Debug)]
pub struct Encodings {
    table: Table<Value, Encoding>,
    strings: Vec<Value>,
}

impl Encodings {
    pub fn is_empty(&self) -> bool {
        self.strings.is_empty()
    }

    pub fn of(&self, value: Value) -> Encoding {
        self.table.get(value).copied().unwrap_or(Encoding::Bytes)
    }
}

impl Namespace for Encodings {
    fn lines(&self) -> Vec<String> {
        let known = self.strings.iter().filter(|&&value| self.of(value) != Encoding::Bytes);
        known.map(|&value| format!("{value} is {}", self.of(value))).collect()
    }
}

pub type WithEncodings = Analyzed<Ssa, Absent, Absent, Encodings>;

pub fn infer_encodings(func: Function<Ssa>) -> WithEncodings {
    Analyzed::from(func).with_encoding(encodings)
}

fn depends_on_encoding(call: &CallBuiltin) -> bool {
    use Intrinsic::*;
    matches!(
        call.builtin.behaviour.intrinsic,
        Some(TextLength | TextLowercase | TextUppercase | TextSubstring | CheckEncoding)
    )
}

fn encodings(func: &Function<Ssa>) -> Encodings {
    let is_asked = func.insts().filter_map(Inst::get).any(depends_on_encoding);
    let count = if is_asked { func.values.len() } else { 0 };
    let mut table = Table::filled(Encoding::Ascii, count);
    if is_asked {
        for &parameter in &func[func.entry].parameters {
            table[parameter] = Encoding::Bytes;
        }
        let (order, mut changed) = (Graph::of(func).order, true);
        while std::mem::take(&mut changed) {
            for inst in order.iter().flat_map(|&block| &func[block].insts) {
                let encoding = derive(inst, &table, func);
                for &result in &inst.results {
                    table[result] = encoding;
                }
                let Op::Jump(Jump { target, arguments }) = &inst.op else { continue };
                for (&argument, &parameter) in arguments.iter().zip(&func[*target].parameters) {
                    changed |= table[argument] > table[parameter];
                    table[parameter] = table[parameter].max(table[argument]);
                }
            }
        }
    }
    let defined =
        func.insts().flat_map(|inst| &inst.results).chain(func.blocks.iter().flat_map(|(_, it)| &it.parameters));
    let strings =
        defined.copied().filter(|&it| it.index() < count && func.values[it].proven.kinds == Kinds::STRING).collect();
    Encodings { table, strings }
}

fn derive(inst: &Inst<Ssa>, table: &Table<Value, Encoding>, func: &Function<Ssa>) -> Encoding {
    let of = |value: Value| match func.values[value].proven {
        shape if shape.is(Kinds::SCALAR - Kinds::STRING) => Encoding::Ascii,
        shape if shape.is(Kinds::SCALAR) => table[value],
        _ => Encoding::Bytes,
    };
    match &inst.op {
        Op::Const(Const { value: Literal::String(text) }) if text.is_ascii() => Encoding::Ascii,
        Op::Const(Const { value: Literal::String(text) }) if str::from_utf8(text).is_ok() => Encoding::Utf8,
        Op::Const(Const { value: Literal::String(_) | Literal::Array(_) }) => Encoding::Bytes,
        Op::Const(_) | Op::Undefined(_) => Encoding::Ascii,
        Op::Narrow(Narrow { value, .. })
        | Op::Guard(Guard { value, .. })
        | Op::Cast(Cast { to: Tag::String, value }) => of(*value),
        Op::New(New { what: Allocation::String, operands, .. }) => {
            operands.iter().map(|&part| of(part)).max().unwrap_or(Encoding::Ascii)
        }
        Op::Modify(append) if append.appends_quietly(|value| func.values[value].proven.kinds) => {
            of(append.variable).max(of(append.operand))
        }
        Op::CallBuiltin(CallBuiltin { builtin, arguments, .. }) => {
            match (builtin.behaviour.text, arguments.first().map(|&it| of(it))) {
                (Some(Text::Ascii), _) | (Some(Text::KeepsAscii), Some(Encoding::Ascii)) => Encoding::Ascii,
                (Some(Text::AsciiByDefault), _) if arguments.len() == 1 => Encoding::Ascii,
                (Some(Text::KeepsCharacters), Some(encoding)) => encoding,
                _ => Encoding::Bytes,
            }
        }
        _ => Encoding::Bytes,
    }
}
