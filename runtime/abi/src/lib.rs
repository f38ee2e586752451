//! Everything that the compiler and the runtime must agree on, written once.
//!
//! | Module | Settles |
//! |---|---|
//! | [`architecture`] | The processors |
//! | [`tag`], [`layout`] | How values look in registers and in memory |
//! | [`entry`] | The runtime functions that compiled code calls, and the calling convention |
//! | [`operator`], [`scalar`], [`numeric`] | Operators, and their meaning on numbers and numeric strings |
//! | [`literal`], [`declaration`], [`slots`] | What a program declares, and where properties live |
//! | [`module`], [`import`], [`relocation`], [`numbering`] | Compiled code that can be linked or loaded, and what it names outside itself |
//! | [`program`] | How a compiled program describes itself to the runtime |
//! | [`profile`] | What a run has seen, for the next compilation |
//! | [`manifest`], [`behaviour`] | How the runtime describes itself to the compiler |

pub mod architecture;
pub mod behaviour;
pub mod declaration;
pub mod entry;
pub mod import;
pub mod ini;
pub mod layout;
pub mod literal;
pub mod manifest;
pub mod module;
pub mod numbering;
pub mod numeric;
pub mod operator;
pub mod package;
pub mod profile;
pub mod program;
pub mod relocation;
pub mod scalar;
pub mod slots;
pub mod tag;
