//! The generic types as most tests here mean them.

use sengi_dialects::target::X86_64;
use sengi_dialects::{location, physical};
use sengi_passes::physical::allocation;

pub type Builder = crate::builder::Builder<X86_64>;
pub type Selected = sengi_dialects::Selected<X86_64>;
pub type Allocation = allocation::Allocation<X86_64>;
pub type Region = allocation::Region<X86_64>;
pub type Location = location::Location<X86_64>;
pub type Step = location::Step<X86_64>;
pub type Edge = physical::Edge<X86_64>;
pub type Dispatch = physical::Dispatch<X86_64>;
