//! Regular expressions over a node's content, matched by derivatives: what is left to match after one more item.

use std::rc::Rc;

#[derive(Clone, PartialEq)]
pub enum Pattern<T> {
    Empty,
    Impossible,
    Leaf(T),
    Sequence(Rc<[Pattern<T>; 2]>),
    Interleave(Rc<[Pattern<T>; 2]>),
    Choice(Rc<[Pattern<T>]>),
    /// With the least and the most occurrences.
    Repeat(Rc<Pattern<T>>, u32, u32),
}

pub const UNBOUNDED: u32 = u32::MAX;

impl<T: Clone + PartialEq> Pattern<T> {
    fn join(self, other: Self, both: fn(Rc<[Self; 2]>) -> Self) -> Self {
        match [self, other] {
            [Self::Impossible, _] | [_, Self::Impossible] => Self::Impossible,
            [Self::Empty, only] | [only, Self::Empty] => only,
            pair => both(Rc::new(pair)),
        }
    }

    pub fn sequence(parts: Vec<Self>) -> Self {
        parts.into_iter().rfold(Self::Empty, |rest, part| part.join(rest, Self::Sequence))
    }

    pub fn interleave(parts: Vec<Self>) -> Self {
        parts.into_iter().rfold(Self::Empty, |rest, part| part.join(rest, Self::Interleave))
    }

    /// Equal alternatives are kept once, which keeps derivatives from growing.
    pub fn choice(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            for alternative in if let Self::Choice(inner) = &part { &inner[..] } else { std::slice::from_ref(&part) } {
                if *alternative != Self::Impossible && !kept.contains(alternative) {
                    kept.push(alternative.clone());
                }
            }
        }
        if kept.len() > 1 { Self::Choice(kept.into()) } else { kept.pop().unwrap_or(Self::Impossible) }
    }

    pub fn repeat(self, least: u32, most: u32) -> Self {
        match (least, most) {
            (_, 0) => Self::Empty,
            (1, 1) => self,
            _ => Self::Repeat(Rc::new(self), least, most),
        }
    }

    pub fn may_end(&self) -> bool {
        match self {
            Self::Empty => true,
            Self::Impossible | Self::Leaf(_) => false,
            Self::Sequence(pair) | Self::Interleave(pair) => pair.iter().all(Self::may_end),
            Self::Choice(parts) => parts.iter().any(Self::may_end),
            Self::Repeat(inner, least, _) => *least == 0 || inner.may_end(),
        }
    }

    pub fn after(&self, matches: &mut dyn FnMut(&T) -> bool) -> Self {
        self.derive(matches, false)
    }

    /// The same for an attribute, which may stand anywhere in a sequence.
    pub fn after_unordered(&self, matches: &mut dyn FnMut(&T) -> bool) -> Self {
        self.derive(matches, true)
    }

    fn derive(&self, matches: &mut dyn FnMut(&T) -> bool, is_unordered: bool) -> Self {
        let mut derive = |pattern: &Self| pattern.derive(matches, is_unordered);
        match self {
            Self::Leaf(leaf) => {
                if matches(leaf) {
                    Self::Empty
                } else {
                    Self::Impossible
                }
            }
            Self::Empty | Self::Impossible => Self::Impossible,
            Self::Sequence(pair) if !is_unordered => {
                let within = derive(&pair[0]).join(pair[1].clone(), Self::Sequence);
                if pair[0].may_end() { Self::choice([within, derive(&pair[1])]) } else { within }
            }
            Self::Sequence(pair) | Self::Interleave(pair) => {
                let both = if matches!(self, Self::Sequence(_)) { Self::Sequence } else { Self::Interleave };
                Self::choice([
                    derive(&pair[0]).join(pair[1].clone(), both),
                    pair[0].clone().join(derive(&pair[1]), both),
                ])
            }
            Self::Choice(parts) => Self::choice(parts.iter().map(derive)),
            Self::Repeat(inner, least, most) => {
                let most = if *most == UNBOUNDED { UNBOUNDED } else { most - 1 };
                derive(inner).join(Self::clone(inner).repeat(least.saturating_sub(1), most), Self::Sequence)
            }
        }
    }

    /// The leaves that could come next.
    pub fn expected(&self) -> Vec<T> {
        let mut leaves = Vec::new();
        self.after(&mut |leaf| {
            if !leaves.contains(leaf) {
                leaves.push(leaf.clone());
            }
            false
        });
        leaves
    }
}
