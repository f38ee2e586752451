//! Links a module against the live tables, and puts it where it can run.

use rustc_hash::FxHashMap;
use sengi_abi::import::{Cell, Import};
use sengi_abi::layout::{Address, Binding, Header, IMMORTAL_COUNT};
use sengi_abi::module::{DATA_ALIGNMENT, Module, Placement};
use sengi_abi::program::Watch;

use super::memory::{Block, DATA, TEXT};
use super::positions::Registration;
use crate::class::{table, watch};
use crate::image::DIRECTORY;
use crate::program;

/// A module in memory. Dropping it frees that.
pub(super) struct Loaded {
    pub text: Block,
    data: Block,
    literals: Vec<u32>,
    _positions: Registration,
}

/// The cells that the modules of one part share.
pub(super) type Cells = FxHashMap<Cell, Block>;

impl Loaded {
    /// The module must have the ids of the running program.
    pub fn new(module: &mut Module, cells: &mut Cells) -> Loaded {
        let zeroed = module.data.len().next_multiple_of(DATA_ALIGNMENT);
        module.data.resize(zeroed + module.zeroed, 0);
        let (text, data) = (TEXT.reserve(module.text.len()), DATA.reserve(module.data.len()));
        let imports: Vec<_> = module.imports.iter().map(|import| resolve(import, cells)).collect();
        module.relocate(Placement { text: text.start(), data: data.start(), zeroed: data.start() + zeroed }, &imports);
        data.write(&module.data);
        text.write_code(&module.text);
        super::symbols::announce(&module.routines, text.start());
        let positions = Registration::new(module, text.range.clone());
        Loaded { text, data, literals: std::mem::take(&mut module.literals), _positions: positions }
    }

    /// Whether a value somewhere is one of its strings or arrays. Those are counted like any other.
    pub fn lends_literals(&self) -> bool {
        // SAFETY: each literal starts with a header.
        let count_at = |offset: u32| unsafe { (*((self.data.start() + offset as usize) as *const Header)).count };
        self.literals.iter().any(|&offset| count_at(offset) != IMMORTAL_COUNT)
    }
}

fn resolve(import: &Import, cells: &mut Cells) -> usize {
    match import {
        Import::Entry(entry) => DIRECTORY.entries[*entry as usize].addr(),
        Import::Detour(entry) => DIRECTORY.detours[*entry as usize].addr(),
        Import::Variable(variable) => DIRECTORY.variables[*variable as usize].addr(),
        Import::Builtin(id) => program::builtins()[id.index()].entry as Address,
        Import::Function(id) => id.index(),
        Import::Class(id) => id.index(),
        Import::Code(_) => unreachable!("late code calls other modules through function records"),
        // Any part may come to share it, so it stays.
        Import::Cell(Cell::Named(name)) => {
            table::import_cell(name, || std::mem::ManuallyDrop::new(blank_cell()).start())
        }
        Import::Cell(cell) => cells.entry(cell.clone()).or_insert_with(|| open(cell)).start(),
    }
}

fn blank_cell() -> Block {
    let block = DATA.reserve(size_of::<Binding>());
    block.write(&[0; size_of::<Binding>()]);
    block
}

fn open(cell: &Cell) -> Block {
    let block = blank_cell();
    // Only a part that declares a class watches one, and such a part is never unloaded.
    if let Cell::Class { lineage, fact } = cell {
        watch::keep(Watch { lineage: lineage.clone(), fact: fact.clone(), address: block.start() });
    }
    block
}
