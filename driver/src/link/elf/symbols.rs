//! An executable's table of symbols, and tables of strings.

use std::ffi::CStr;

use object::elf::{STB_GLOBAL, STB_LOCAL, STT_FUNC, Sym64};
use object::{LittleEndian as Le, U16, U32, U64, bytes_of_slice};
use sengi_abi::layout::Address;

pub struct Strings(Vec<u8>);

impl Default for Strings {
    fn default() -> Strings {
        Strings(vec![0])
    }
}

impl Strings {
    /// Gives the name's offset.
    pub fn add(&mut self, name: &str) -> U32<Le> {
        let offset = U32::new(Le, self.0.len() as u32);
        self.0.extend_from_slice(name.as_bytes());
        self.0.push(0);
        offset
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

pub fn string_at(table: &[u8], offset: u32) -> &str {
    CStr::from_bytes_until_nul(&table[offset as usize..]).ok().and_then(|name| name.to_str().ok()).unwrap_or_default()
}

pub struct Symbols {
    symbols: Vec<Sym64<Le>>,
    names: Strings,
}

impl Default for Symbols {
    fn default() -> Symbols {
        Symbols { symbols: vec![Sym64::default()], names: Strings::default() }
    }
}

impl Symbols {
    /// Takes over another table's symbols, as local ones, if their sections have new numbers.
    pub fn adopt(&mut self, table: &[u8], names: &[u8], new_numbers: &[Option<u16>]) {
        let symbols: &[Sym64<Le>] = object::slice_from_all_bytes(table).expect("the table holds whole symbols");
        for symbol in symbols {
            let Some(&Some(section)) = new_numbers.get(usize::from(symbol.st_shndx.get(Le))) else { continue };
            self.symbols.push(Sym64 {
                st_name: self.names.add(string_at(names, symbol.st_name.get(Le))),
                st_info: STB_LOCAL << 4 | symbol.st_type(),
                st_shndx: U16::new(Le, section),
                ..*symbol
            });
        }
    }

    pub fn add_function(&mut self, name: &str, section: u16, address: Address, size: usize) {
        self.symbols.push(Sym64 {
            st_name: self.names.add(name),
            st_info: STB_GLOBAL << 4 | STT_FUNC,
            st_other: 0,
            st_shndx: U16::new(Le, section),
            st_value: U64::new(Le, address as u64),
            st_size: U64::new(Le, size as u64),
        });
    }

    pub fn count(&self) -> usize {
        self.symbols.len()
    }

    pub fn table(&self) -> &[u8] {
        bytes_of_slice(&self.symbols)
    }

    pub fn names(&self) -> &[u8] {
        self.names.bytes()
    }
}
