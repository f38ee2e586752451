//! What a function may assume of the others in its module, once it goes on alone.

use std::collections::BTreeSet;

use sengi_dialects::{Function, Ssa};

use crate::analysis::summaries::Summaries;
use crate::analysis::whereabouts::{Callee, callee_of};
use crate::ssa::inline_known_closures::SmallClosures;
use crate::ssa::split_results::SplitResults;

/// The default assumes nothing.
#[derive(Default, Hash)]
pub struct Neighbours {
    /// Which arguments each keeps.
    pub summaries: Summaries,
    /// Those that give their results in parts.
    pub split: SplitResults,
    /// The closures that are worth inlining where they turn out to be known.
    pub closures: SmallClosures,
}

impl Neighbours {
    /// The part that concerns one function. Since that is all the function gets, a change to the rest cannot change its code.
    pub fn around(&self, func: &Function<Ssa>) -> Neighbours {
        if func.is_cold {
            return Neighbours::default();
        }
        let closures = self.closures.made_by(func);
        let insts = closures.functions().chain([func]).flat_map(Function::insts);
        let callees: BTreeSet<_> = insts.filter_map(callee_of).map(|(callee, ..)| callee).collect();
        let copies =
            callees.iter().filter_map(|it| if let Callee::Direct(symbol) = it { Some(&**symbol) } else { None });
        let split = self.split.about(copies.chain([func.name.as_bytes()]));
        Neighbours { summaries: self.summaries.about(&callees), split, closures }
    }
}
