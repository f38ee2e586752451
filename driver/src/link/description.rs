//! Writes the tables through which a program describes itself to the runtime.

use std::collections::{BTreeMap, BTreeSet};

use sengi_abi::declaration::{ClassId, FunctionId};
use sengi_abi::layout::Address;
use sengi_abi::literal::Bytes;
use sengi_abi::program::{EmbeddedFile, Overview, Position, Table, encode};
use sengi_passes::analysis::world::World;
use sengi_passes::low::symbols::{class_cell, class_of_cell};
use sengi_passes::machine::encode::Code;

use super::{Linker, Segment};
use crate::Options;
use crate::sources::{DataFile, Loaded};

/// Gives the address of the [`ProgramHeader`](sengi_abi::program::ProgramHeader), and defines the class cells.
pub(super) fn describe(
    linker: &mut Linker,
    placed: &[(Address, &Code)],
    world: &World<'_>,
    loaded: &Loaded,
    reflected: Option<&BTreeSet<ClassId>>,
    options: &Options,
) -> Address {
    let symbols = placed.iter().flat_map(|(_, code)| &code.relocations).map(|relocation| &relocation.symbol);
    // A debugger tells the classes of mirrored objects by their cells, and the code must be the same without one.
    let declared = world.declarations.classes.iter().filter(|_| !options.optimize);
    let declared: Vec<_> = declared.map(|class| class_cell(&class.name)).collect();
    let cells: BTreeMap<_, _> =
        symbols.chain(&declared).filter_map(|symbol| Some((class_of_cell(symbol)?, symbol.name()))).collect();
    let class_cells = linker.data.words(&vec![0; cells.len()], 1);
    let addresses = (class_cells.start..).step_by(size_of::<Address>());
    linker.addresses.extend(cells.values().map(|&name| name.to_owned()).zip(addresses));

    let (declarations, data) = (world.declarations, &mut linker.data);
    let files = loaded.files.iter().map(|DataFile { path, withheld, contents }| {
        let Table { start, length } = data.blob(contents);
        EmbeddedFile { path: path.clone(), withheld: *withheld, start, length }
    });
    let overview = overview(cells.into_keys().collect(), files.collect(), world, loaded, options);
    let overview = data.blob(&encode(&overview));
    let keeps = |class| reflected.is_none_or(|reflected| reflected.contains(&class));
    let mut functions = Vec::new();
    for (function, id) in declarations.functions.iter().zip((0..).map(FunctionId)) {
        let entry = world.symbol(id).and_then(|symbol| linker.addresses.get(&symbol.to_string()));
        let Table { start, length } = data.blob(&if function.class.map_or(reflected.is_none(), keeps) {
            encode(function)
        } else {
            encode(&function.undocumented())
        });
        functions.extend([entry.copied().unwrap_or(0), start, length]);
    }
    let classes: Vec<_> = declarations
        .classes
        .iter()
        .zip((0..).map(ClassId))
        .map(|(class, id)| data.blob(&if keeps(id) { encode(class) } else { encode(&class.undocumented()) }))
        .flat_map(|it| [it.start, it.length])
        .collect();

    let (mut call_sites, mut positions) = (Vec::new(), Vec::<u32>::new());
    for (start, code) in placed {
        let first = positions.len() as u32 / 3;
        call_sites
            .extend(code.call_sites.iter().flat_map(|(offset, position)| [*start as u32 + offset, first + position]));
        let caller = |caller| if caller == Position::OUTERMOST { caller } else { first + caller };
        positions.extend(code.positions.iter().flat_map(|it| [it.callee, it.line, caller(it.caller)]));
    }

    let tables = [
        overview,
        data.words(&functions, 3),
        data.words(&classes, 2),
        class_cells,
        data.halves(&call_sites, 2),
        data.halves(&positions, 3),
    ];
    data.words(&tables.map(|table| [table.start, table.length]).concat(), 1).start
}

fn overview(
    class_names: Vec<Bytes>,
    files: Vec<EmbeddedFile>,
    world: &World<'_>,
    loaded: &Loaded,
    options: &Options,
) -> Overview {
    let declarations = world.declarations;
    let prelude = declarations.units.iter().filter(|unit| unit.is_prelude).flat_map(|unit| &unit.classes);
    let mut prelude_classes: Vec<_> =
        prelude.map(|&class| (declarations.class(class).name.lowercase(), class.0)).collect();
    let mut assumed_classes: Vec<_> = world.assumed_classes().cloned().collect();
    prelude_classes.sort_unstable();
    assumed_classes.sort_unstable();
    Overview {
        units: declarations.units.clone(),
        script_name: loaded.script_name.clone(),
        class_names,
        assumed_classes,
        prelude_classes,
        settings: options.settings.iter().map(|(name, value)| (name.as_str().into(), value.as_str().into())).collect(),
        files,
        links: loaded.links.clone(),
        check_heap: options.check_heap,
    }
}

impl Segment {
    fn blob(&mut self, bytes: &[u8]) -> Table {
        Table { start: self.append(bytes, 1), length: bytes.len() }
    }

    /// A table of records that have so many words each.
    pub(super) fn words(&mut self, words: &[usize], per_record: usize) -> Table {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        Table { start: self.append(&bytes, 8), length: words.len() / per_record }
    }

    fn halves(&mut self, halves: &[u32], per_record: usize) -> Table {
        let bytes: Vec<_> = halves.iter().flat_map(|half| half.to_le_bytes()).collect();
        Table { start: self.append(&bytes, 8), length: halves.len() / per_record }
    }
}
