//! Writes the tables through which a program describes itself to the runtime.

use std::os::unix::ffi::OsStrExt;

use sengi_abi::declaration::{ClassId, Declarations};
use sengi_abi::import::Cell;
use sengi_abi::layout::Address;
use sengi_abi::module::digest;
use sengi_abi::package::Package;
use sengi_abi::program::{Briefing, EmbeddedFile, Loan, Overview, Root, Table, Watch, encode};

use super::imports::Imports;
use super::{Placed, Program, Segment};
use crate::Site;
use crate::sources::DataFile;

/// Gives the address of the [`ProgramHeader`](sengi_abi::program::ProgramHeader).
pub(super) fn describe(
    program: &Program<'_>,
    declarations: Declarations,
    is_present: &[bool],
    modules: &[Placed],
    imports: &Imports<'_>,
    loan: Option<&Loan>,
    tables: &mut Segment,
) -> Address {
    let functions = function_records(program, &declarations, is_present, imports, tables);
    let classes = class_records(program, &declarations, is_present, imports, tables);
    let overview = overview(program, declarations, is_present, imports, tables);
    let first_cell = imports.cells.values().next().copied().unwrap_or(0);

    let call_sites = modules.iter().flat_map(|part| &part.module.call_sites);
    let call_sites: Vec<_> = call_sites.flat_map(|site| [site.return_address, site.position]).collect();
    let positions = modules.iter().flat_map(|part| &part.module.positions);
    let positions: Vec<_> = positions.flat_map(|position| [position.callee, position.line, position.caller]).collect();
    let builtins: Vec<_> = imports.runtime.builtins.iter().map(|builtin| builtin.descriptor).collect();
    let declared = program.world.library.manifest.builtins.iter().zip(&builtins);
    let present: Vec<_> =
        declared.filter(|(it, _)| program.loaded.packages.has(it.package)).map(|(_, &address)| address).collect();
    let (first, last) = (&modules[0], &modules[modules.len() - 1]);
    let text = Table { start: first.at.text, length: last.at.text + last.module.text.len() - first.at.text };
    let briefing = if program.loaded.packages.has(Package::CHAIN) { encode(&briefing(program)) } else { Vec::new() };

    let header = [
        tables.blob(&encode(&overview)),
        tables.words(&functions, 3),
        tables.words(&classes, 4),
        Table { start: first_cell, length: overview.class_names.len() },
        tables.halves(&call_sites, 2),
        tables.halves(&positions, 3),
        tables.words(&builtins, 1),
        tables.words(&present, 1),
        text,
        tables.blob(&program.options.site.as_ref().map(document_root).unwrap_or_default()),
        tables.blob(&briefing),
        tables.blob(&loan.map(encode).unwrap_or_default()),
    ];
    tables.words(&header.map(|table| [table.start, table.length]).concat(), 1).start
}

fn document_root(site: &Site) -> Vec<u8> {
    let inside = site.document_root.strip_prefix(&site.project).unwrap_or(&site.document_root);
    [b"/", inside.as_os_str().as_bytes()].concat()
}

/// Whether the comments of a class, or of what is in none, are of any use to the program.
fn keeps_comments(program: &Program<'_>, class: Option<ClassId>) -> bool {
    program.reflected.as_ref().is_none_or(|reflected| class.is_some_and(|class| reflected.contains(&class)))
}

fn function_records(
    program: &Program<'_>,
    declarations: &Declarations,
    is_present: &[bool],
    imports: &Imports<'_>,
    tables: &mut Segment,
) -> Vec<usize> {
    let mut words = Vec::new();
    for (id, function) in declarations.function_ids() {
        if !is_present[function.unit.index()] {
            words.extend([0; 3]);
            continue;
        }
        let encoded =
            if keeps_comments(program, function.class) { encode(function) } else { encode(&function.undocumented()) };
        let Table { start, length } = tables.blob(&encoded);
        words.extend([imports.entries.get(&id).copied().unwrap_or(0), start, length]);
    }
    words
}

fn class_records(
    program: &Program<'_>,
    declarations: &Declarations,
    is_present: &[bool],
    imports: &Imports<'_>,
    tables: &mut Segment,
) -> Vec<usize> {
    let mut watches = vec![Vec::new(); declarations.classes.len()];
    for (cell, &address) in &imports.cells {
        if let Cell::Class { lineage, fact } = cell {
            watches[lineage[0].index()].push(Watch { lineage: lineage.clone(), fact: fact.clone(), address });
        }
    }
    let mut words = Vec::new();
    for ((id, class), watches) in declarations.class_ids().zip(watches) {
        if !is_present[class.unit.index()] {
            words.extend([0; 4]);
            continue;
        }
        let encoded = if keeps_comments(program, Some(id)) { encode(class) } else { encode(&class.undocumented()) };
        for Table { start, length } in [tables.blob(&encoded), tables.blob(&encode(&watches))] {
            words.extend([start, length]);
        }
    }
    words
}

fn overview(
    program: &Program<'_>,
    declarations: Declarations,
    is_present: &[bool],
    imports: &Imports<'_>,
    tables: &mut Segment,
) -> Overview {
    let Program { loaded, options, .. } = program;
    let files = loaded.files.iter().map(|DataFile { path, withheld, contents }| {
        let Table { start, length } = tables.blob(contents);
        EmbeddedFile { path: path.clone(), withheld: *withheld, start, length }
    });
    let prelude =
        declarations.units.iter().zip(is_present).filter(|&(unit, &is_present)| unit.is_prelude && is_present);
    let prelude = prelude.flat_map(|(unit, _)| &unit.classes);
    let mut prelude_classes: Vec<_> =
        prelude.map(|&class| (declarations.class(class).name.lowercase(), class.0)).collect();
    prelude_classes.sort_unstable();
    let name_of = |cell: &Cell| if let Cell::Named(name) = cell { Some(name.clone()) } else { None };
    Overview {
        units: declarations.units,
        script_name: loaded.script_name.clone(),
        class_names: imports.cells.keys().map_while(name_of).collect(),
        prelude_classes,
        settings: options.settings.iter().map(|(name, value)| (name.as_str().into(), value.as_str().into())).collect(),
        files: files.collect(),
        links: loaded.links.clone(),
        check_heap: options.check_heap,
        root: match (&options.site, &options.root) {
            (Some(site), _) => Root::Folder(site.project.as_os_str().as_bytes().into()),
            (None, Some(_)) => Root::Executable,
            (None, None) => Root::Fixed,
        },
        left_out: loaded.packages.left_out(),
    }
}

fn briefing(program: &Program<'_>) -> Briefing {
    let (optimize, verify, awaits_signals) =
        (program.options.optimize, program.options.verify, program.loaded.awaits_signals);
    let mut manifest = program.world.library.manifest.clone();
    for file in &mut manifest.prelude {
        // Late code inlines nothing of the prelude.
        file.source = Default::default();
    }
    let manifest = encode(&manifest);
    let fingerprint = digest(&encode(&(program.runtime.digest, digest(&manifest), optimize, verify, awaits_signals)));
    Briefing { fingerprint, optimize, verify, awaits_signals, manifest }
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
