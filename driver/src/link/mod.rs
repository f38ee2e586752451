//! Joins the functions, their data and the runtime's image into one executable, with no linker but this.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use sengi_abi::declaration::ClassId;
use sengi_abi::entry::Entry;
use sengi_abi::layout::Address;
use sengi_dialects::word::{Definition, Symbol};
use sengi_passes::analysis::world::World;
use sengi_passes::low::symbols::{BUILTIN_PREFIX, RUNTIME_PREFIX};
use sengi_passes::machine::encode::{ALIGNMENT, Code};
use strum::IntoEnumIterator;

use self::elf::{Image, PAGE};
use crate::debug::php::Mirrors;
use crate::sources::Loaded;
use crate::{Error, IMAGE, LIBRARY, Options};

mod description;
mod dwarf;
mod elf;
pub mod object;

/// Bytes that know where they will be loaded.
pub struct Segment {
    address: Address,
    bytes: Vec<u8>,
}

impl Segment {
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

pub fn link(
    code: Vec<Code>,
    world: &World<'_>,
    loaded: &Loaded,
    reflected: Option<&BTreeSet<ClassId>>,
    mirrors: &[Mirrors],
    options: &Options,
) -> Result<Vec<u8>, Error> {
    let image = Image::parse(IMAGE);
    let mut text = Segment { address: image.end().next_multiple_of(PAGE), bytes: Vec::new() };
    let placed: Vec<_> = code.iter().map(|code| (text.append(&code.bytes, ALIGNMENT), code)).collect();
    let data = Segment { address: (text.end() + 1).next_multiple_of(PAGE), bytes: Vec::new() };
    let mut linker =
        Linker { data, addresses: placed.iter().map(|(address, code)| (code.name.to_string(), *address)).collect() };
    linker.define_runtime();
    let header = description::describe(&mut linker, &placed, world, loaded, reflected, options);

    for (start, code) in &placed {
        for relocation in &code.relocations {
            let (field, target) = (start + relocation.offset, linker.resolve(&relocation.symbol) as i64);
            let value =
                target + i64::from(relocation.addend) - if relocation.is_relative { field as i64 + 4 } else { 0 };
            text.patch(field, &(value as i32).to_le_bytes());
        }
    }
    // Code holds addresses as signed 32-bit numbers.
    if i32::try_from(linker.data.end()).is_err() {
        return Err(Error::TooLarge { what: "the program with its embedded files".to_owned(), gibibytes: 2 });
    }
    let functions: Vec<_> = placed.iter().map(|(address, code)| (&*code.name, *address, code.bytes.len())).collect();
    let debug =
        if options.debug { dwarf::sections(&mut linker, text.address, &placed, world, mirrors) } else { Vec::new() };
    Ok(image.extend(&text, &linker.data, &functions, &debug, (LIBRARY.manifest.program_pointer, header)))
}

struct Linker {
    data: Segment,
    addresses: FxHashMap<String, Address>,
}

impl Linker {
    fn define_runtime(&mut self) {
        let manifest = &LIBRARY.manifest;
        let entries = Entry::iter().map(<&str>::from).zip(manifest.entries.iter().copied());
        let runtime = entries.chain([
            ("pending", manifest.pending_flag),
            ("bytes", manifest.byte_strings),
            ("arena", manifest.arena),
        ]);
        self.addresses.extend(runtime.map(|(name, address)| (format!("{RUNTIME_PREFIX}{name}"), address)));
    }

    /// Data is laid down when it is first referred to.
    fn resolve(&mut self, symbol: &Symbol) -> Address {
        if let Some(&address) = self.addresses.get(symbol.name()) {
            return address;
        }
        let address = match symbol.definition() {
            Definition::Zeroed(size) => self.data.append(&vec![0; *size], 16),
            Definition::Data { bytes, pointers } => {
                let address = self.data.append(bytes, 8);
                for (offset, target) in pointers {
                    let target = self.resolve(target);
                    self.data.patch(address + offset, &target.to_le_bytes());
                }
                address
            }
            Definition::External => {
                let builtin = symbol.name().strip_prefix(BUILTIN_PREFIX).and_then(|name| LIBRARY.by_full_name(name));
                LIBRARY[builtin.unwrap_or_else(|| panic!("{symbol} is not defined"))].entry
            }
        };
        self.addresses.insert(symbol.name().to_owned(), address);
        address
    }
}
