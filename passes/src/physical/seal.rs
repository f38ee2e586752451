//! The canonical bytes of an allocation and of its input, and their SHA-256 digests.
//!
//! The bytes are what `Hash` feeds a hasher, with each integer as short as it can be. A digest therefore identifies
//! an allocation within one build of the compiler.

use std::fmt::{self, Display, Formatter};
use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use sengi_dialects::function::Values;
use sengi_dialects::physical::{Dispatch, Edge, Epilogue, Op};
use sengi_dialects::word::Width;
use sengi_dialects::{Dialect, Function, Selected};
use sha2::{Digest as _, Sha256};
use strum::VariantArray;

use super::allocation::Allocation;
use super::policy::Limit;
use crate::target::Backend;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(pub [u8; 32]);

impl Display for Digest {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// Canonical bytes.
pub struct Evidence(Vec<u8>);

impl Evidence {
    pub fn of_input<T: Backend>(func: &Function<Selected<T>>) -> Evidence {
        Evidence::of_function(func, &func.values, Hash::hash)
    }

    /// The same bytes, from an allocation with its homes and moves left out.
    pub fn of_erased<T: Backend>(Allocation { func, widths, .. }: &Allocation<T>) -> Evidence {
        Evidence::of_function(func, widths, |op, bytes| match op {
            Op::Edge(Edge { target, arguments, .. }) => (discriminant(op), target, arguments).hash(bytes),
            Op::Epilogue(Epilogue { values, .. }) => (discriminant(op), values).hash(bytes),
            Op::Dispatch(Dispatch { callee, arguments, .. }) => (discriminant(op), callee, arguments).hash(bytes),
            _ => op.hash(bytes),
        })
    }

    fn of_function<D: Dialect>(
        func: &Function<D>,
        widths: &Values<Width>,
        write_op: impl Fn(&D::Op, &mut Evidence),
    ) -> Evidence {
        let mut bytes = Evidence(Vec::with_capacity(24 * func.size()));
        (&func.name, func.entry, func.frame_size, widths.len(), func.blocks.len()).hash(&mut bytes);
        for (_, width) in widths {
            width.hash(&mut bytes);
        }
        for (_, block) in &func.blocks {
            (block.parameters.len(), block.insts.len()).hash(&mut bytes);
            for parameter in &block.parameters {
                parameter.hash(&mut bytes);
            }
            for inst in &block.insts {
                write_op(&inst.op, &mut bytes);
                (&inst.results, inst.exit).hash(&mut bytes);
            }
        }
        bytes
    }

    /// What the seal covers: the input's digest, the policy with its registers and limits, and every decision.
    pub fn of<T: Backend>(allocation: &Allocation<T>) -> Evidence {
        let Allocation {
            func,
            widths: _,
            policy,
            fallback,
            refusal,
            regions,
            preserved,
            slots,
            totals,
            input,
            seal: _,
        } = allocation;
        let mut bytes = Evidence(Vec::with_capacity(256 + 8 * func.values.len()));
        (&func.name, input, policy, T::ARCHITECTURE, T::banks(*policy), T::BYTES_PER_OPERATION).hash(&mut bytes);
        for limit in Limit::VARIANTS {
            limit.most().hash(&mut bytes);
        }
        (fallback, refusal, regions, preserved, slots, totals).hash(&mut bytes);
        for (_, home) in &func.values {
            home.hash(&mut bytes);
        }
        for inst in func.insts() {
            match &inst.op {
                Op::Edge(Edge { moves, .. }) | Op::Epilogue(Epilogue { moves, .. }) => moves.hash(&mut bytes),
                Op::Dispatch(Dispatch { before, after, .. }) => (before, after).hash(&mut bytes),
                _ => {}
            }
        }
        bytes
    }

    pub fn size(&self) -> u64 {
        self.0.len() as u64
    }

    pub fn digest(&self) -> Digest {
        Digest(Sha256::digest(&self.0).into())
    }
}

/// Integers go seven bits to a byte, with the top bit set on all but the last.
impl Hasher for Evidence {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    #[inline]
    fn write_u8(&mut self, byte: u8) {
        self.0.push(byte);
    }

    #[inline]
    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    #[inline]
    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    #[inline]
    fn write_u64(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    fn finish(&self) -> u64 {
        self.digest().0[..8].iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
    }
}
