//! The passes that can be asked for one at a time.

use std::str::FromStr;

use sengi_dialects::{Function, Low};
use sengi_passes::generic::{const_fold::const_fold, cse::cse, dead_code::dead_code, simplify_cfg::simplify_cfg};
use sengi_passes::low::{classify_allocs::classify_allocs, fold_rules::Rules, promote_allocs::promote_allocs};
use sengi_passes::low::{convert_ifs::convert_ifs, decide_tests::decide_tests, form_switches::form_switches};
use strum::IntoEnumIterator;

use crate::Error;

/// A pass from `low` to `low`. It parses from its own name, such as `dead-code`, and from the one that it has in the
/// chain, such as `dead-code-low`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Pass {
    /// Computes what is constant, and divides by multiplying.
    ConstFold,
    /// Skips empty blocks, and joins a block to its only predecessor.
    SimplifyCfg,
    /// Turns the allocs whose address does not escape into values.
    PromoteAllocs,
    /// Reuses equal computations.
    Cse,
    /// Removes what is unused and has no effect.
    DeadCode,
    /// Removes the tests whose outcome is known, or leads edges past them.
    DecideTests,
    /// Turns chains of comparisons into tables or searches.
    FormSwitches,
    /// Turns short choices into selections.
    ConvertIfs,
}

impl Pass {
    pub(super) fn name(self) -> &'static str {
        match self {
            Pass::ConstFold => "fold-low",
            Pass::SimplifyCfg => "simplify-low",
            Pass::Cse => "cse-low",
            Pass::DeadCode => "dead-code-low",
            _ => self.into(),
        }
    }

    pub(super) fn work(self) -> fn(Function<Low>) -> Function<Low> {
        match self {
            Pass::ConstFold => |func| const_fold(func, &Rules),
            Pass::SimplifyCfg => simplify_cfg,
            Pass::PromoteAllocs => |func| promote_allocs(classify_allocs(func)),
            Pass::Cse => cse,
            Pass::DeadCode => dead_code,
            Pass::DecideTests => decide_tests,
            Pass::FormSwitches => form_switches,
            Pass::ConvertIfs => convert_ifs,
        }
    }
}

impl FromStr for Pass {
    type Err = Error;

    fn from_str(name: &str) -> Result<Pass, Error> {
        let found = Pass::iter().find(|&pass| {
            [pass.name(), pass.into()].contains(&name) || (pass, name) == (Pass::SimplifyCfg, "simplify-decided")
        });
        found.ok_or_else(|| Error::UnknownStage { what: "pass from `low` to `low`", name: name.to_owned() })
    }
}
