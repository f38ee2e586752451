//! The type lattice.
//!
//! A [`Type`] is a fixed number of [`Shape`]s: the value's own, that of its elements if it is an array, that of
//! theirs, and so on. Every part is a small finite set, so the lattice has a bounded height, and joins go part by
//! part: two known types never collapse to unknown.

use std::fmt::{self, Display, Formatter};

use sengi_abi::declaration::ClassId;
use sengi_abi::literal::{Literal, LiteralKey, is_list};
use sengi_abi::tag::{Kinds, Tag};

use crate::print::{Names, Show, Unnamed};

/// The classes that an object may be an instance of, subclasses included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Classes {
    None,
    /// This class and no subclass, with the ancestors that the compiler laid it out for.
    Exactly(ClassId),
    One(ClassId),
    /// In ascending order.
    Two(ClassId, ClassId),
    Any,
}

impl Classes {
    fn join(self, other: Classes) -> Classes {
        use Classes::*;
        match (self, other) {
            (None, classes) | (classes, None) => classes,
            _ if self == other => self,
            (Exactly(class), classes) | (classes, Exactly(class)) => One(class).join(classes),
            (One(a), One(b)) => Two(a.min(b), a.max(b)),
            (One(one), Two(a, b)) | (Two(a, b), One(one)) if one == a || one == b => Two(a, b),
            _ => Any,
        }
    }
}

/// The keys that an array may have. Each includes the ones before it, except that `Strings` includes no `Ints`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Keys {
    None,
    List,
    Ints,
    Strings,
    Any,
}

impl Keys {
    pub fn join(self, other: Keys) -> Keys {
        match (self.min(other), self.max(other)) {
            (Keys::List | Keys::Ints, Keys::Strings) => Keys::Any,
            (_, wider) => wider,
        }
    }

    pub fn kinds(self) -> Kinds {
        match self {
            Keys::None => Kinds::empty(),
            Keys::List | Keys::Ints => Kinds::INT,
            Keys::Strings => Kinds::STRING,
            Keys::Any => Kinds::KEY,
        }
    }
}

/// What is known of a value without looking inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub kinds: Kinds,
    pub classes: Classes,
    pub keys: Keys,
}

impl Shape {
    pub const NEVER: Shape = Shape::of(Kinds::empty());

    pub const fn of(kinds: Kinds) -> Shape {
        Shape {
            kinds,
            classes: if kinds.contains(Kinds::OBJECT) { Classes::Any } else { Classes::None },
            keys: if kinds.contains(Kinds::ARRAY) { Keys::Any } else { Keys::None },
        }
    }

    pub const fn object(class: ClassId) -> Shape {
        Shape { kinds: Kinds::OBJECT, classes: Classes::One(class), keys: Keys::None }
    }

    pub const fn exactly(class: ClassId) -> Shape {
        Shape { kinds: Kinds::OBJECT, classes: Classes::Exactly(class), keys: Keys::None }
    }

    pub fn join(self, other: Shape) -> Shape {
        Shape {
            kinds: self.kinds | other.kinds,
            classes: self.classes.join(other.classes),
            keys: self.keys.join(other.keys),
        }
    }

    /// The part of the shape that has one of these kinds.
    pub fn only(self, kinds: Kinds) -> Shape {
        Shape {
            kinds: self.kinds & kinds,
            classes: if kinds.contains(Kinds::OBJECT) { self.classes } else { Classes::None },
            keys: if kinds.contains(Kinds::ARRAY) { self.keys } else { Keys::None },
        }
    }

    /// A shape that holds every value that is in both. Where both name classes, it names `other`'s, unless its own is exact.
    pub fn meet(self, other: Shape) -> Shape {
        let keeps_own =
            other.classes == Classes::Any || (self.exact_class().is_some() && other.exact_class().is_none());
        let classes = if keeps_own { self.classes } else { other.classes };
        Shape { classes, ..self }.only(self.kinds & other.kinds)
    }

    /// Whether every value has one of these kinds.
    pub fn is(self, kinds: Kinds) -> bool {
        kinds.contains(self.kinds)
    }

    pub fn may_be(self, kinds: Kinds) -> bool {
        self.kinds.intersects(kinds)
    }

    /// The one class that its objects are instances of.
    pub fn class(self) -> Option<ClassId> {
        if let Classes::Exactly(class) | Classes::One(class) = self.classes { Some(class) } else { None }
    }

    pub fn exact_class(self) -> Option<ClassId> {
        if let Classes::Exactly(class) = self.classes { Some(class) } else { None }
    }
}

impl From<Tag> for Shape {
    fn from(tag: Tag) -> Shape {
        Shape::of(Kinds::of(tag))
    }
}

const DEPTH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type([Shape; DEPTH]);

impl Type {
    /// The type of what has no value, and of what inference has not reached.
    pub const NEVER: Type = Type([Shape::NEVER; DEPTH]);
    pub const UNKNOWN: Type = Type([Shape::of(Kinds::MIXED); DEPTH]);

    pub fn of(kinds: Kinds) -> Type {
        Shape::of(kinds).into()
    }

    pub fn array(keys: Keys, element: Type) -> Type {
        let mut levels = [Shape { kinds: Kinds::ARRAY, classes: Classes::None, keys }; DEPTH];
        levels[1..].copy_from_slice(&element.0[..DEPTH - 1]);
        Type(levels)
    }

    pub fn of_literal(literal: &Literal) -> Type {
        let Literal::Array(elements) = literal else { return Shape::from(literal.tag()).into() };
        let key = |key: &LiteralKey| match key {
            LiteralKey::Int(_) => Keys::Ints,
            LiteralKey::String(_) => Keys::Strings,
        };
        let keys = match &elements[..] {
            [_, ..] if is_list(elements) => Keys::List,
            _ => elements.iter().fold(Keys::None, |keys, element| keys.join(key(&element.0))),
        };
        Type::array(keys, elements.iter().fold(Type::NEVER, |ty, element| ty.join(Type::of_literal(&element.1))))
    }

    pub fn shape(self) -> Shape {
        self.0[0]
    }

    pub fn kinds(self) -> Kinds {
        self.0[0].kinds
    }

    /// The type of the elements of its arrays.
    pub fn element(self) -> Type {
        let beyond = if self.0[DEPTH - 1].may_be(Kinds::ARRAY) { Shape::of(Kinds::MIXED) } else { Shape::NEVER };
        let mut levels = [beyond; DEPTH];
        levels[..DEPTH - 1].copy_from_slice(&self.0[1..]);
        Type(levels)
    }

    pub fn join(self, other: Type) -> Type {
        Type(std::array::from_fn(|level| self.0[level].join(other.0[level])))
    }

    /// The part of the type that fits a shape.
    pub fn meet(mut self, shape: Shape) -> Type {
        self.0[0] = self.0[0].meet(shape);
        if !self.0[0].may_be(Kinds::ARRAY) {
            self.0[1..].fill(Shape::NEVER);
        }
        self
    }

    pub fn only(self, kinds: Kinds) -> Type {
        self.meet(Shape::of(kinds))
    }
}

/// Nothing is known of the elements.
impl From<Shape> for Type {
    fn from(shape: Shape) -> Type {
        let mut ty = if shape.may_be(Kinds::ARRAY) { Type::UNKNOWN } else { Type::NEVER };
        ty.0[0] = shape;
        ty
    }
}

/// Objects of several classes are a static union, `a|b`; several kinds need a tag and are a `cell{a|b}`.
impl Show for Type {
    fn show(&self, names: &dyn Names) -> String {
        let Shape { kinds, classes, keys } = self.shape();
        if kinds.contains(Kinds::MIXED) {
            let extra = (kinds - Kinds::MIXED).tags().map(|tag| format!("|{tag}"));
            return format!("unknown{}", extra.collect::<String>());
        }
        let object = |class| format!("obj<{}>", names.class(class));
        let arm = |tag| match (tag, classes, keys) {
            (Tag::Object, Classes::Exactly(class), _) => format!("obj<={}>", names.class(class)),
            (Tag::Object, Classes::One(class), _) => object(class),
            (Tag::Object, Classes::Two(first, second), _) => format!("{}|{}", object(first), object(second)),
            (Tag::Array, _, Keys::None | Keys::List) => format!("vec[{}]", self.element().show(names)),
            (Tag::Array, _, Keys::Any) if self.element() == Type::UNKNOWN => "array".to_owned(),
            (Tag::Array, ..) => {
                format!("assoc[{}, {}]", Type::of(keys.kinds()).show(names), self.element().show(names))
            }
            _ => tag.to_string(),
        };
        match &kinds.tags().map(arm).collect::<Vec<_>>()[..] {
            [] => "never".to_owned(),
            [only] => only.clone(),
            arms => format!("cell{{{}}}", arms.join("|")),
        }
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&Type::from(*self).show(&Unnamed))
    }
}

crate::walk::leaves!(Shape);

#[cfg(test)]
mod tests {
    use super::*;

    fn list(kinds: Kinds) -> Type {
        Type::array(Keys::List, Type::of(kinds))
    }

    fn joined(left: Type, right: Type) -> String {
        assert_eq!(left.join(right), right.join(left));
        left.join(right).show(&Unnamed)
    }

    #[test]
    fn known_types_join_to_a_refinement() {
        let object = |class| Type::from(Shape::object(ClassId(class)));
        assert_eq!(joined(Type::of(Kinds::INT), Type::of(Kinds::STRING)), "cell{int|string}");
        assert_eq!(joined(object(1), object(2)), "obj<1>|obj<2>");
        assert_eq!(joined(object(1).join(object(2)), object(3)), "object");
        assert_eq!(joined(list(Kinds::INT), list(Kinds::FLOAT)), "vec[cell{int|float}]");
    }

    #[test]
    fn an_empty_array_takes_the_shape_of_the_other() {
        let empty = Type::of_literal(&Literal::empty_array());
        assert_eq!(joined(empty, list(Kinds::STRING)), "vec[string]");
        assert_eq!(joined(empty, Type::array(Keys::Strings, Type::of(Kinds::INT))), "assoc[string, int]");
    }

    #[test]
    fn nesting_reaches_a_fixed_point() {
        let nest = |ty: Type| ty.join(Type::array(Keys::List, ty));
        let deep = (0..DEPTH).fold(Type::of(Kinds::INT), |ty, _| nest(ty));
        assert_eq!(nest(deep), deep);
    }
}
