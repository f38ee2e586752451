//! For object files: loads each symbol's address from a word of data, which the dynamic linker may fill in.
//!
//! Calls stay direct. So the code names a symbol only as a callee or as a whole memory operand, and both can be
//! relative to the instruction.

use sengi_dialects::low::{AddressOf, Fetch, Op};
use sengi_dialects::word::{Access, Definition, Symbol, Width};
use sengi_dialects::{Function, Inst, Low};

use crate::generic::editor::Editor;

pub fn indirect_symbols(func: Function<Low>) -> Function<Low> {
    let mut direct = func.per_value(None);
    Editor::rewrite(func, |editor, mut inst| {
        match &mut inst.op {
            Op::AddressOf(AddressOf { symbol }) => {
                let pointer = Definition::Data { bytes: vec![0; 8], pointers: vec![(0, symbol.clone())] };
                let pointer = Symbol::new(format!(".Laddress.{}", symbol.name()), pointer);
                direct[inst.results[0]] = Some(editor.emit(AddressOf { symbol: symbol.clone() }, Width::Word));
                let address = editor.emit(AddressOf { symbol: pointer }, Width::Word);
                inst = Inst { op: Fetch { access: Access::Word, address, offset: 0 }.into(), ..inst };
            }
            Op::Invoke(call) => call.callee = direct[call.callee].unwrap_or(call.callee),
            _ => {}
        }
        editor.append(inst);
    })
}
