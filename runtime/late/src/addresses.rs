//! Reads where things are in an image of the runtime, which may be one for another processor.

use std::error::Error;
use std::mem::offset_of;

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSegment, ObjectSymbol};
use rustc_hash::FxHashMap;
use sengi_abi::architecture::Architecture;
use sengi_abi::layout::Address;
use sengi_abi::manifest::{Addresses, BuiltinAddresses, DIRECTORY_SYMBOL, Directory, Manifest, builtin_key};

/// What the linker calls the table of built-ins.
const BUILTINS_SECTION: &str = "linkme_BUILTINS";
const WORD: usize = size_of::<Address>();

fn word_at(bytes: &[u8], offset: usize) -> usize {
    usize::from_le_bytes(*bytes[offset..].first_chunk().expect("the word is inside its record"))
}

pub fn read(image: &[u8], manifest: &Manifest) -> Result<(Architecture, Addresses), Box<dyn Error>> {
    let file = ElfFile64::<LittleEndian>::parse(image)?;
    let start = file.symbol_by_name(DIRECTORY_SYMBOL).ok_or("the image has no directory")?.address();
    let bytes_at = |start: u64, size: usize| {
        let bytes = file.segments().find_map(|segment| segment.data_range(start, size as u64).ok()?);
        bytes.ok_or("a record is in no segment")
    };
    let directory = bytes_at(start, size_of::<Directory>())?;
    let word = |offset: usize| word_at(directory, offset);
    let words = |start: usize, end: usize| (start..end).step_by(WORD).map(word).collect();

    let table = file.section_by_name(BUILTINS_SECTION).ok_or("the image has no built-ins")?;
    let row_size = word(offset_of!(Directory, row_size));
    let mut by_key = FxHashMap::default();
    for row in table.data()?.chunks(row_size) {
        let descriptor = word_at(row, word(offset_of!(Directory, descriptor_offset)));
        let field = |offset| bytes_at((descriptor + word(offset)) as u64, WORD).map(|bytes| word_at(bytes, 0));
        let (key, entry) = (field(offset_of!(Directory, key_offset))?, field(offset_of!(Directory, entry_offset))?);
        by_key.insert(key as u64, BuiltinAddresses { entry, descriptor });
    }
    // Taking each out makes two with one key an error.
    let builtins = manifest.builtins.iter().map(|builtin| {
        let key = builtin_key(builtin.class.as_ref().map(ToString::to_string).as_deref(), &builtin.name.to_string());
        by_key.remove(&key).ok_or_else(|| format!("the image has no row for {}", builtin.name))
    });

    let addresses = Addresses {
        program_pointer: word(offset_of!(Directory, program_pointer)),
        variables: words(offset_of!(Directory, variables), offset_of!(Directory, entries)),
        entries: words(offset_of!(Directory, entries), offset_of!(Directory, detours)),
        detours: words(offset_of!(Directory, detours), offset_of!(Directory, row_size)),
        builtins: builtins.collect::<Result<_, _>>()?,
    };
    let is_arm = file.architecture() == object::Architecture::Aarch64;
    Ok((if is_arm { Architecture::AArch64 } else { Architecture::X86_64 }, addresses))
}
