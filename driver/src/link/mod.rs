//! Joins the program's module, the prelude's and an image of the runtime into one executable, with no linker but this.

use std::collections::BTreeSet;

use sengi_abi::declaration::ClassId;
use sengi_abi::layout::Address;
use sengi_abi::module::{DATA_ALIGNMENT, Module, Placement, TEXT_ALIGNMENT};
use sengi_passes::analysis::world::World;
use sengi_passes::machine::assemble::assemble;
use sengi_passes::machine::encode::Code;

use self::elf::{Additions, Image};
use self::executable::Executable;
use self::imports::Imports;
use self::numbering::Joined;
use crate::debug::php::Mirrors;
use crate::runtime::Runtime;
use crate::sources::Loaded;
use crate::{Error, Options};

mod description;
mod dwarf;
mod elf;
pub mod executable;
mod imports;
mod loan;
mod numbering;
pub mod object;

const UNWIND_TABLES: [&str; 3] = [".eh_frame", ".eh_frame_hdr", ".gcc_except_table"];
/// How the names start of the sections that are constant, and are not the core's.
const LENT_SECTIONS: [&str; 2] = [".rodata.group.", ".text.group."];

/// What the chain has made of a program.
pub struct Program<'a> {
    pub code: &'a [Code],
    pub runtime: &'a Runtime,
    pub world: &'a World,
    pub loaded: &'a Loaded,
    /// The classes that Reflection can come to look at, if not all.
    pub reflected: Option<BTreeSet<ClassId>>,
    pub options: &'a Options,
}

/// Bytes that know where they will be loaded.
pub struct Segment {
    address: Address,
    bytes: Vec<u8>,
}

impl Segment {
    /// It starts as far into the next page as the one before ends in its own, so that the file needs no padding between them.
    fn after(end: Address, page: usize) -> Segment {
        Segment { address: end.next_multiple_of(TEXT_ALIGNMENT.max(DATA_ALIGNMENT)) + page, bytes: Vec::new() }
    }

    fn end(&self) -> Address {
        self.address + self.bytes.len()
    }

    /// Gives the address that the bytes get.
    fn append(&mut self, bytes: &[u8], alignment: usize) -> Address {
        self.bytes.resize(self.bytes.len().next_multiple_of(alignment), 0);
        self.bytes.extend_from_slice(bytes);
        self.end() - bytes.len()
    }

    fn patch(&mut self, address: Address, bytes: &[u8]) {
        self.bytes[address - self.address..][..bytes.len()].copy_from_slice(bytes);
    }
}

struct Placed {
    module: Module,
    at: Placement,
}

pub fn link(program: &Program<'_>, mirrors: &[Mirrors]) -> Result<Executable, Error> {
    let (description, packages) = (&**program.runtime.description, &program.loaded.packages);
    let (page, addresses) = (program.options.target.largest_page(), &description.addresses);
    let image = Image::parse(program.runtime.image, page);
    let Joined { declarations, modules, is_present } =
        Joined::of(assemble(program.code), &program.world.declarations, &description.prelude, packages);

    // What starts as zeroes continues the runtime's own such data.
    let mut placed: Vec<_> = modules.into_iter().map(|module| Placed { module, at: Placement::default() }).collect();
    let mut zeroed_end = image.end();
    for Placed { module, at } in &mut placed {
        at.zeroed = zeroed_end.next_multiple_of(DATA_ALIGNMENT);
        zeroed_end = at.zeroed + module.zeroed;
    }
    let text_size = placed.iter().map(|part| part.module.text.len() + TEXT_ALIGNMENT).sum();
    let mut text = Segment { address: zeroed_end.next_multiple_of(page), bytes: Vec::with_capacity(text_size) };
    for Placed { module, at } in &mut placed {
        at.text = text.append(&module.text, TEXT_ALIGNMENT);
    }
    let mut data = Segment::after(text.end(), page);
    for Placed { module, at } in &mut placed {
        at.data = data.append(&module.data, DATA_ALIGNMENT);
    }

    // A debugger tells the classes of mirrored objects by their cells, and the code must be the same without one.
    let shown = if program.options.optimize { &[][..] } else { &declarations.classes };
    let imports = Imports::lay_out(&placed, shown, addresses, &mut data);
    let mut positions = 0;
    for Placed { module, at } in &mut placed {
        let resolved: Vec<_> = module.imports.iter().map(|import| imports.resolve(import)).collect();
        module.relocate(*at, &resolved);
        module.place_positions(at.text, positions);
        positions += module.positions.len() as u32;
        text.patch(at.text, &module.text);
        data.patch(at.data, &module.data);
    }
    let loan = if program.options.borrows_runtime { loan::offer(&image) } else { None };
    // These are never written, so that a server's workers share them.
    let mut tables = Segment::after(data.end(), page);
    let header =
        description::describe(program, declarations, &is_present, &placed, &imports, loan.as_ref(), &mut tables);
    // Code holds addresses as signed 32-bit numbers, and late code needs the upper half of those.
    if tables.end() >= 1 << 30 {
        return Err(Error::TooLarge { what: "the program with its embedded files".to_owned(), gibibytes: 1 });
    }

    let debug = if program.options.debug {
        dwarf::sections(program, &placed[0], &imports, mirrors, &mut tables)
    } else {
        Vec::new()
    };
    let functions: Vec<_> = placed
        .iter()
        .flat_map(|part| {
            part.module
                .routines
                .iter()
                .map(|routine| (&*routine.name, part.at.text + routine.range.start, routine.range.len()))
        })
        .collect();
    let is_needed = |section: &str| {
        let is_lent = loan.is_some() && LENT_SECTIONS.iter().any(|prefix| section.starts_with(prefix));
        // Nothing unwinds, so only a debugger reads those.
        let is_idle = !program.options.debug && UNWIND_TABLES.contains(&section);
        packages.needs_section(section) && !is_lent && !is_idle
    };
    let additions = Additions {
        zeroed_end,
        text,
        data,
        tables,
        functions: &functions,
        debug: &debug,
        patch: (addresses.program_pointer, header),
    };
    Ok(image.write(is_needed, additions))
}
