//! The transfer rules: what an operator gives for operands of given kinds, and whether it is quiet about it.
//!
//! Whole-program inference on `mir` and refinement on `ssa` both use them.

use sengi_abi::operator::{Action, BinaryOp, Comparison};
use sengi_abi::tag::{Kinds, Tag};

/// Which outcomes a rule counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// All that can happen.
    Certain,
    /// What usually does: integers do not overflow, and do not divide evenly.
    Usual,
}

pub fn binary(op: BinaryOp, left: Kinds, right: Kinds, outlook: Outlook) -> Kinds {
    use BinaryOp::*;
    let both = |kinds: Kinds, result: Kinds| match left.intersects(kinds) && right.intersects(kinds) {
        true => result,
        false => Kinds::empty(),
    };
    let numbers = || {
        let inexact = Kinds::FLOAT | Kinds::STRING;
        let may_be_float = outlook == Outlook::Certain || (left | right).intersects(inexact);
        let ints = both(Kinds::MIXED - Kinds::FLOAT - Kinds::ARRAY, Kinds::INT);
        ints | both(Kinds::MIXED - Kinds::ARRAY, if may_be_float { Kinds::FLOAT } else { Kinds::empty() })
    };
    // Some built-in classes overload the operators, and others stand for a number.
    let is_overloadable = op != Concat && !left.is_empty() && !right.is_empty();
    let may_be_overloaded = match outlook {
        Outlook::Certain => (left | right).contains(Kinds::OBJECT),
        Outlook::Usual => left == Kinds::OBJECT || right == Kinds::OBJECT,
    };
    let plain = match op {
        Add => numbers() | both(Kinds::ARRAY, Kinds::ARRAY),
        Sub | Mul | Div | Pow => {
            if op == Div {
                numbers() | both(Kinds::MIXED - Kinds::ARRAY, Kinds::FLOAT)
            } else {
                numbers()
            }
        }
        Mod | Shl | Shr => both(Kinds::MIXED, Kinds::INT),
        BitAnd | BitOr | BitXor if (left | right) == Kinds::STRING => both(Kinds::STRING, Kinds::STRING),
        BitAnd | BitOr | BitXor => both(Kinds::MIXED, Kinds::INT) | both(Kinds::STRING, Kinds::STRING),
        Concat => both(Kinds::MIXED, Kinds::STRING),
    };
    if is_overloadable && may_be_overloaded { plain | Kinds::OBJECT } else { plain }
}

/// Whether the operator neither reports nor throws for these kinds.
pub fn binary_is_quiet(op: BinaryOp, left: Kinds, right: Kinds) -> bool {
    use BinaryOp::*;
    match op {
        Add | Sub | Mul => Kinds::NUMBER.contains(left | right),
        BitAnd | BitOr | BitXor => Kinds::INT.contains(left | right),
        Div | Mod | Pow | Shl | Shr | Concat => false,
    }
}

pub fn comparison(op: Comparison) -> Kinds {
    if op == Comparison::Spaceship { Kinds::INT } else { Kinds::BOOL }
}

/// Comparing arrays can find them recursive, comparing objects can convert them, and `NAN` warns as a bool or a string.
pub fn comparison_is_quiet(op: Comparison, left: Kinds, right: Kinds) -> bool {
    match op {
        Comparison::Identical => !(left & right).contains(Kinds::ARRAY),
        _ => Kinds::NUMBER.contains(left | right) || (Kinds::SCALAR - Kinds::FLOAT).contains(left | right),
    }
}

pub fn cast_is_quiet(to: Tag, from: Kinds) -> bool {
    let quiet = match to {
        Tag::Bool => Kinds::MIXED - Kinds::FLOAT,
        Tag::Int => Kinds::NULL | Kinds::BOOL | Kinds::INT,
        Tag::Float => Kinds::SCALAR,
        Tag::String => Kinds::SCALAR - Kinds::FLOAT,
        _ => Kinds::of(to),
    };
    quiet.contains(from)
}

/// What `++` or `--` leaves in a variable that held one of these kinds.
pub fn step(old: Kinds, outlook: Outlook) -> Kinds {
    let from = |kinds: Kinds, result: Kinds| if old.intersects(kinds) { result } else { Kinds::empty() };
    let from_int = if outlook == Outlook::Certain { Kinds::NUMBER } else { Kinds::INT };
    (old & Kinds::MIXED)
        | from(Kinds::INT, from_int)
        | from(Kinds::UNDEF | Kinds::NULL, Kinds::NULL | Kinds::INT)
        | from(Kinds::STRING | Kinds::OBJECT, Kinds::NUMBER)
}

/// What a variable may hold after a write through it with `depth` keys, whether or not the write throws. An error
/// handler cannot reach the variable, unless it is a reference and so stays one.
pub fn modified(old: Kinds, depth: usize, action: Action, operand: Kinds, outlook: Outlook) -> Kinds {
    let plain = old - Kinds::REF;
    let changed =
        match action {
            _ if plain.is_empty() => Kinds::empty(),
            _ if depth > 0 && plain.intersects(Kinds::UNDEF | Kinds::NULL | Kinds::BOOL) => {
                if outlook == Outlook::Usual { Kinds::ARRAY } else { plain | Kinds::ARRAY | Kinds::NULL }
            }
            _ if depth > 0 => plain,
            Action::Assign => operand,
            Action::Compound(op) => plain | binary(op, value_of(plain), operand, outlook) | value_of(plain),
            Action::MakeReference | Action::BindReference => Kinds::REF,
            Action::Unset => Kinds::UNDEF,
            _ if action.descends() => plain | value_of(plain),
            _ => plain | step(plain, outlook),
        };
    (old & Kinds::REF) | changed
}

/// What reading a variable gives.
pub fn value_of(variable: Kinds) -> Kinds {
    match variable {
        _ if variable.contains(Kinds::REF) => Kinds::MIXED,
        _ if variable.contains(Kinds::UNDEF) => (variable - Kinds::UNDEF) | Kinds::NULL,
        _ => variable,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overflow_is_possible_but_not_usual() {
        assert_eq!(binary(BinaryOp::Add, Kinds::INT, Kinds::INT, Outlook::Certain), Kinds::NUMBER);
        assert_eq!(binary(BinaryOp::Add, Kinds::INT, Kinds::INT, Outlook::Usual), Kinds::INT);
        assert_eq!(binary(BinaryOp::Mul, Kinds::SCALAR, Kinds::FLOAT, Outlook::Certain), Kinds::FLOAT);
    }

    #[test]
    fn an_operand_without_a_value_gives_none() {
        assert_eq!(binary(BinaryOp::Div, Kinds::empty(), Kinds::FLOAT, Outlook::Usual), Kinds::empty());
    }
}
