//! PHP's operators, as both the IRs and the runtime's entry points name them.

use strum::{Display, EnumIter, FromRepr};

/// An operator that also has a compound assignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumIter, FromRepr)]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Pow,
    Concat,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
}

/// A comparison. `>` and `>=` swap their operands, and the negated ones are a `not` of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Comparison {
    Equal,
    Identical,
    Less,
    LessOrEqual,
    Spaceship,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, FromRepr)]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
pub enum IncludeKind {
    Include,
    IncludeOnce,
    Require,
    RequireOnce,
}

/// What a write does at the end of its path of keys. Every write in PHP is a root, a path and one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::Display)]
#[display(rename_all = "snake_case")]
pub enum Action {
    /// Stores the operand, and gives what was stored.
    Assign,
    /// `op=`; gives what was stored.
    #[display("{_0}_assign")]
    Compound(BinaryOp),
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
    /// Makes the place a reference if it is not one, and gives the reference.
    MakeReference,
    /// Puts the operand, a reference, in the place; gives the value that it holds.
    BindReference,
    Unset,
    /// Creates the path as a write does and gives the value there, whose property is about to be written.
    Descend,
    /// The same for `op=`, `++` and `--`, which warn of what is missing.
    DescendToUpdate,
    /// The same for `unset`, which creates nothing.
    DescendToUnset,
}

impl Action {
    const PLAIN: [Action; 11] = [
        Action::Assign,
        Action::PreIncrement,
        Action::PreDecrement,
        Action::PostIncrement,
        Action::PostDecrement,
        Action::MakeReference,
        Action::BindReference,
        Action::Unset,
        Action::Descend,
        Action::DescendToUpdate,
        Action::DescendToUnset,
    ];

    /// Whether it only leads to an object, whose property is about to be written.
    pub fn descends(self) -> bool {
        matches!(self, Action::Descend | Action::DescendToUpdate | Action::DescendToUnset)
    }

    /// The action that leads to the object whose property gets this one.
    pub fn descent(self) -> Action {
        match self {
            Action::Unset => Action::DescendToUnset,
            _ if self.reads() => Action::DescendToUpdate,
            _ => Action::Descend,
        }
    }

    /// Whether it warns of what is missing on its way.
    pub fn expects_value(self) -> bool {
        self.reads() || self == Action::DescendToUpdate
    }

    /// Whether the new value follows from the old one.
    pub fn reads(self) -> bool {
        use Action::*;
        matches!(self, Compound(_) | PreIncrement | PreDecrement | PostIncrement | PostDecrement)
    }

    /// The word that stands for the action in a call to the runtime.
    pub fn code(self) -> u64 {
        match self {
            Action::Compound(op) => Action::PLAIN.len() as u64 + op as u64,
            plain => Action::PLAIN.iter().take_while(|&&other| other != plain).count() as u64,
        }
    }

    #[inline]
    pub fn from_code(code: u64) -> Option<Action> {
        let compound = || BinaryOp::from_repr((code as usize - Action::PLAIN.len()) as u8).map(Action::Compound);
        Action::PLAIN.get(code as usize).copied().or_else(compound)
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn every_action_survives_its_code() {
        for action in Action::PLAIN.into_iter().chain(BinaryOp::iter().map(Action::Compound)) {
            assert_eq!(Action::from_code(action.code()), Some(action));
        }
    }
}
