//! The processors that there is a runtime for. Both run Linux, and have 64-bit words with the low byte first.

use serde::{Deserialize, Serialize};

/// What code is compiled for.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
pub enum Architecture {
    #[strum(to_string = "x86_64-linux")]
    X86_64,
    #[strum(to_string = "aarch64-linux")]
    AArch64,
}

impl Architecture {
    /// The one that this code runs on.
    pub const HOST: Architecture = if cfg!(target_arch = "aarch64") { Self::AArch64 } else { Self::X86_64 };

    /// The largest size that a kernel may give its pages.
    pub const fn largest_page(self) -> usize {
        match self {
            Architecture::X86_64 => 4 << 10,
            Architecture::AArch64 => 64 << 10,
        }
    }
}
