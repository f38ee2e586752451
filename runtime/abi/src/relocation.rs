//! The fields of code and data that get their contents once everything has an address.

use serde::{Deserialize, Serialize};

use crate::layout::Address;

/// A field that is to hold an address or a number.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Relocation {
    pub field: Field,
    pub offset: u32,
    pub base: Base,
    pub addend: i32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Base {
    Text,
    Data,
    Zeroed,
    /// A position in [`Module::imports`](crate::module::Module::imports).
    Import(u32),
}

/// All but the first are in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Field {
    /// Eight bytes of the data.
    Pointer,
    /// x86-64: four bytes.
    Absolute,
    /// x86-64: the same, counted from their own end.
    Relative,
    /// AArch64: the target of `bl`. One that is out of reach leaves the field as an earlier relocation has filled it.
    Branch,
    /// AArch64: the immediates of a `movz` and of the `movk` after it.
    Halves,
    /// AArch64: the 4 KiB page that `adrp` gives.
    Page,
    /// AArch64: the offset in that page, for a load or a store of `1 << shift` bytes.
    InPage { shift: u8 },
}

impl Field {
    /// `bytes` start with the field, which will be at the address `here`.
    pub fn fill(self, bytes: &mut [u8], here: Address, target: i64) {
        let here = here as i64;
        match self {
            Field::Pointer => bytes[..8].copy_from_slice(&target.to_le_bytes()),
            Field::Absolute => insert(bytes, 0..32, target),
            Field::Relative => insert(bytes, 0..32, target - (here + 4)),
            Field::Branch if (-(1 << 27)..1 << 27).contains(&(target - here)) => {
                insert(bytes, 0..26, (target - here) >> 2)
            }
            Field::Branch => {}
            Field::Halves => {
                insert(bytes, 5..21, target);
                insert(&mut bytes[4..], 5..21, target >> 16);
            }
            Field::Page => {
                let pages = (target >> 12) - (here >> 12);
                insert(bytes, 29..31, pages);
                insert(bytes, 5..24, pages >> 2);
            }
            Field::InPage { shift } => insert(bytes, 10..22, (target & 0xFFF) >> shift),
        }
    }
}

/// Replaces some bits of a 32-bit word by the low bits of a number.
fn insert(bytes: &mut [u8], bits: std::ops::Range<u32>, number: i64) {
    let word = bytes.first_chunk_mut().expect("the field lies inside its section");
    let mask = u32::MAX >> (32 - (bits.end - bits.start)) << bits.start;
    *word = (u32::from_le_bytes(*word) & !mask | (number as u32) << bits.start & mask).to_le_bytes();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_that_is_out_of_reach_keeps_its_veneer() {
        let mut call = 0x9400_0000_u32.to_le_bytes();
        Field::Branch.fill(&mut call, 0x1000_0000, 0x1000_0010);
        Field::Branch.fill(&mut call, 0x1000_0000, 0x1800_0000);
        assert_eq!(u32::from_le_bytes(call), 0x9400_0004);
        Field::Branch.fill(&mut call, 0x1000_0000, 0x0800_0000);
        assert_eq!(u32::from_le_bytes(call), 0x9600_0000);
    }
}
