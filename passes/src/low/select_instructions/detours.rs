//! Decides which calls of the runtime go by their [detours](sengi_abi::entry#detours).
//!
//! A detour takes some ten cycles more than a call and a third of its bytes, and is no call to the allocator. It does not
//! preserve floats, so a function has none if a float may live across a call.

use rustc_hash::FxHashMap;
use sengi_abi::entry::Entry;
use sengi_abi::import::Import;
use sengi_dialects::function::Heat;
use sengi_dialects::low::Op;
use sengi_dialects::print::{Show, Unnamed};
use sengi_dialects::word::{Definition, Symbol, Width};
use sengi_dialects::{Function, Low};

use crate::target::Backend;

pub struct Detours {
    are_allowed: bool,
    symbols: FxHashMap<Entry, Symbol>,
}

impl Detours {
    pub fn of<T: Backend>(func: &Function<Low>) -> Detours {
        Detours { are_allowed: T::HAS_DETOURS && !has_lasting_floats(func), symbols: FxHashMap::default() }
    }

    /// What to call in place of a symbol, from code of this heat.
    pub fn to(&mut self, callee: &Symbol, heat: Heat) -> Option<Symbol> {
        let &Definition::Imported(Import::Entry(entry)) = callee.definition() else { return None };
        // The second word of a result takes the place of an argument.
        if !self.are_allowed || heat > Heat::Tepid || entry.parameters().is_empty() {
            return None;
        }
        let import = Import::Detour(entry);
        Some(self.symbols.entry(entry).or_insert_with(|| Symbol::imported(import.show(&Unnamed), import)).clone())
    }
}

/// Whether a float is used after a call or in another block. A comparison may be done where it is used, and so counts as one.
fn has_lasting_floats(func: &Function<Low>) -> bool {
    if func.values.iter().all(|(_, &width)| width == Width::Word) {
        return false;
    }
    // Each float with the run of instructions that defines it. A constant is made where it is needed.
    let (mut born_in, mut run) = (func.per_value(None), 0_u32);
    for (_, block) in &func.blocks {
        run += 1;
        for &parameter in block.parameters.iter().filter(|&&it| func.values[it] == Width::Float) {
            born_in[parameter] = Some(run);
        }
        for inst in &block.insts {
            run += u32::from(matches!(inst.op, Op::Invoke(_)));
            let mut depends = false;
            inst.for_operands(|value| depends |= born_in[value].is_some() && func.values[value] == Width::Word);
            let is_fused = match &inst.op {
                Op::Holds(holds) => holds.condition.width() == Width::Float || depends,
                Op::Compute(_) => depends,
                _ => false,
            };
            for &result in &inst.results {
                let is_float = func.values[result] == Width::Float && !matches!(inst.op, Op::Bits(_));
                born_in[result] = (is_float || is_fused).then_some(run);
            }
        }
    }
    let (mut lasts, mut run) = (false, 0);
    for (_, block) in &func.blocks {
        run += 1;
        for inst in &block.insts {
            inst.for_operands(|value| lasts |= born_in[value].is_some_and(|born| born != run));
            run += u32::from(matches!(inst.op, Op::Invoke(_)));
        }
    }
    lasts
}
