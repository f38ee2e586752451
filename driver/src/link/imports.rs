//! What the imports of the modules stand for in one executable.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sengi_abi::declaration::{ClassDeclaration, FunctionId};
use sengi_abi::import::{Cell, Import};
use sengi_abi::layout::{Address, Binding};
use sengi_abi::manifest::Addresses;

use super::{Placed, Segment};

pub(super) struct Imports<'a> {
    pub runtime: &'a Addresses,
    /// The generic entries.
    pub entries: FxHashMap<FunctionId, Address>,
    /// Those that are [named](Cell::Named) sort first, and lie in a row.
    pub cells: BTreeMap<Cell, Address>,
}

impl<'a> Imports<'a> {
    /// Makes room in `data` for the cells that the modules use, and for the names of the classes in `shown`.
    pub fn lay_out(
        modules: &[Placed],
        shown: &[ClassDeclaration],
        runtime: &'a Addresses,
        data: &mut Segment,
    ) -> Imports<'a> {
        let mut entries = FxHashMap::default();
        let mut cells: BTreeMap<_, _> = shown.iter().map(|class| (Cell::named(&class.name), 0)).collect();
        for Placed { module, at } in modules {
            entries.extend(
                module.routines.iter().filter_map(|routine| Some((routine.entry_of?, at.text + routine.range.start))),
            );
            for import in &module.imports {
                if let Import::Cell(cell) = import {
                    cells.insert(cell.clone(), 0);
                }
            }
        }
        for (cell, address) in &mut cells {
            let size = if matches!(cell, Cell::Binding(_)) { size_of::<Binding>() } else { size_of::<Address>() };
            *address = data.append(&vec![0; size], size_of::<Address>());
        }
        Imports { runtime, entries, cells }
    }

    pub fn resolve(&self, import: &Import) -> usize {
        match import {
            Import::Entry(entry) => self.runtime.entries[*entry as usize],
            Import::Detour(entry) => self.runtime.detours[*entry as usize],
            Import::Variable(variable) => self.runtime.variables[*variable as usize],
            Import::Builtin(id) => self.runtime.builtins[id.index()].entry,
            // Only a prediction names a method of a class that is left out, and that never comes true.
            Import::Code(function) => self.entries.get(function).copied().unwrap_or(0),
            Import::Function(id) => id.index(),
            Import::Class(id) => id.index(),
            Import::Cell(cell) => self.cells[cell],
        }
    }
}
