//! Builds concatenation. PHP reads the first two parts before it converts either, and then converts each part as it comes to it.

use sengi_abi::entry::Entry;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::Value;
use sengi_dialects::mir::Child;
use sengi_dialects::php::{Allocation, AllocationKind, Obstacle, Placement};
use sengi_dialects::site::{Site, SiteKind};
use sengi_dialects::ssa::New;

use super::expressions::is_temporary;
use super::{Builder, proven};

const MOST_PARTS: usize = 32;

impl Builder<'_> {
    pub(super) fn concat(&mut self, site: Site, parts: Vec<Child<'_>>) -> Value {
        let line = parts.iter().take(2).map(|part| self.line_after(part)).max();
        let mut parts = parts.into_iter();
        let first: Vec<_> = parts.by_ref().take(2).map(|part| (is_temporary(part), self.operand(part))).collect();
        if let Some(line) = line {
            self.at(line);
        }
        let first: Vec<_> = first.into_iter().map(|(is_temporary, part)| (is_temporary, self.force(part))).collect();
        let rest = parts.as_slice();
        if self.func.is_cold && rest.len() < MOST_PARTS && rest.iter().all(|part| part.kind.literal().is_some()) {
            return self.concat_in_one_call(site, &first, parts);
        }
        let mut operands: Vec<_> =
            first.into_iter().map(|(is_temporary, part)| self.convert(Tag::String, part, is_temporary)).collect();
        for part in parts {
            // Every part that is waiting is live, and has to be released if a later one throws.
            if operands.len() == MOST_PARTS {
                let line = self.func.sites.get(site.id()).line;
                let site = self.func.sites.mint(SiteKind::String, line);
                operands = vec![self.op(New { site, what: Allocation::String, operands }, proven(Kinds::STRING))];
            }
            let (is_temporary, value) = (is_temporary(part), self.value(part));
            operands.push(self.convert(Tag::String, value, is_temporary));
        }
        self.op(New { site, what: Allocation::String, operands }, proven(Kinds::STRING))
    }

    /// Leaves the conversions to the runtime, where no code runs between them. `first` says which values are temporaries.
    fn concat_in_one_call<'m>(
        &mut self,
        site: Site,
        first: &[(bool, Value)],
        literals: impl Iterator<Item = Child<'m>>,
    ) -> Value {
        let mut operands: Vec<_> = first.iter().map(|&(_, value)| value).collect();
        operands.extend(literals.map(|literal| self.value(literal)));
        let joined = self.runtime(Entry::Concat, &operands);
        for &(is_temporary, value) in first {
            self.end_operand(value, is_temporary);
        }
        let at = Some((self.origin, self.heat()));
        self.func
            .sites
            .place(&site, Placement { kind: Some(AllocationKind::RcHeap), obstacle: Some(Obstacle::Rare), at });
        self.func.sites.retire(site);
        joined
    }
}
