//! What is certain of a value.

use sengi_abi::declaration::{ClassId, DeclaredType, Keywords};
use sengi_abi::literal::Literal;
use sengi_abi::tag::Kinds;

use super::family::Family;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Instance {
    Exactly(ClassId),
    /// Of that class or interface, or of anything below it.
    Within(ClassId),
}

impl Instance {
    pub fn class(self) -> ClassId {
        let (Instance::Exactly(class) | Instance::Within(class)) = self;
        class
    }
}

#[derive(Clone)]
pub struct Known {
    /// Empty if there is no such value, since the code is not reached.
    pub kinds: Kinds,
    /// What it is if it is an object.
    pub instance: Option<Instance>,
    pub value: Option<Literal>,
}

impl Known {
    pub const ANYTHING: Known = Known::of(Kinds::MIXED);
    pub const NOTHING: Known = Known::of(Kinds::empty());

    pub const fn of(kinds: Kinds) -> Known {
        Known { kinds, instance: None, value: None }
    }

    pub fn literal(literal: Literal) -> Known {
        Known { kinds: Kinds::of(literal.tag()), instance: None, value: Some(literal) }
    }

    pub fn object(instance: Option<Instance>) -> Known {
        Known { kinds: Kinds::OBJECT, instance, value: None }
    }

    pub fn declared(declared: Option<&DeclaredType>, family: &Family<'_>) -> Known {
        let Some(declared) = declared else { return Known::ANYTHING };
        let any_object = Keywords::MIXED | Keywords::OBJECT | Keywords::CALLABLE | Keywords::STATIC;
        let class = match &declared.classes[..] {
            [names] if names.len() == 1 && !declared.keywords.intersects(any_object) => family.named(&names[0]),
            _ => None,
        };
        Known { kinds: declared.possible(), instance: class.map(Instance::Within), value: None }
    }

    pub fn without(self, kinds: Kinds) -> Known {
        if kinds.contains(self.kinds) { Known::NOTHING } else { Known { kinds: self.kinds - kinds, ..self } }
    }

    /// Whether there is such a value, and it has none of these kinds.
    pub fn is_never(&self, kinds: Kinds) -> bool {
        !self.kinds.is_empty() && !self.kinds.intersects(kinds)
    }

    /// What holds of a value that is either.
    pub fn join(self, other: Known, family: &Family<'_>) -> Known {
        if self.kinds.is_empty() {
            return other;
        }
        if other.kinds.is_empty() {
            return self;
        }
        let instance = match (self.instance, other.instance) {
            (_, instance) if !self.kinds.contains(Kinds::OBJECT) => instance,
            (instance, _) if !other.kinds.contains(Kinds::OBJECT) => instance,
            (Some(one), Some(other)) if one == other => Some(one),
            (Some(one), Some(other)) => family.wider(one.class(), other.class()).map(Instance::Within),
            _ => None,
        };
        let value = if self.value == other.value { self.value } else { None };
        Known { kinds: self.kinds | other.kinds, instance, value }
    }

    /// As PHP's messages name its type.
    pub fn spelled(&self, family: &Family<'_>) -> String {
        let name = |tag| match self.instance {
            Some(instance) if Kinds::of(tag) == Kinds::OBJECT => family.title(instance.class()),
            _ => format!("{tag}"),
        };
        self.kinds.tags().map(name).collect::<Vec<_>>().join("|")
    }
}
