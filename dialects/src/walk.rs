//! Traversal and copying, generic in what is looked for. `#[derive(Walk)]` implements all three traits.

use crate::function::{Block, Value};
use crate::site::Site;

/// Visits each `T` directly inside `self`, in field order.
pub trait Walk<T> {
    fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a T))
    where
        T: 'a;
}

pub trait WalkMut<T> {
    fn walk_mut(&mut self, visit: &mut impl FnMut(&mut T));
}

/// A copy in which every allocation site is forked: copied code allocates on its own.
pub trait DeepClone<Forker> {
    fn deep_clone(&self, forker: &mut Forker) -> Self;
}

macro_rules! containers {
    ($($container:ident => $clone:expr),*) => {$(
        impl<T, Item: Walk<T>> Walk<T> for $container<Item> {
            fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a T)) where T: 'a {
                for item in self.iter() { item.walk(visit); }
            }
        }

        impl<T, Item: WalkMut<T>> WalkMut<T> for $container<Item> {
            fn walk_mut(&mut self, visit: &mut impl FnMut(&mut T)) {
                for item in self.iter_mut() { item.walk_mut(visit); }
            }
        }

        impl<Forker, Item: DeepClone<Forker>> DeepClone<Forker> for $container<Item> {
            fn deep_clone(&self, forker: &mut Forker) -> Self {
                $clone(self.iter().map(|item| item.deep_clone(forker)))
            }
        }
    )*};
}

containers!(Vec => Iterator::collect, Option => Iterator::last);

impl<T, Item: Walk<T>> Walk<T> for Box<Item> {
    fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a T))
    where
        T: 'a,
    {
        (**self).walk(visit);
    }
}

impl<T, Item: WalkMut<T>> WalkMut<T> for Box<Item> {
    fn walk_mut(&mut self, visit: &mut impl FnMut(&mut T)) {
        (**self).walk_mut(visit);
    }
}

impl<Forker, Item: DeepClone<Forker>> DeepClone<Forker> for Box<Item> {
    fn deep_clone(&self, forker: &mut Forker) -> Self {
        Box::new((**self).deep_clone(forker))
    }
}

/// Implements the traits for plain data, in which there is nothing to find.
macro_rules! data {
    ($($leaf:ty),* $(,)?) => {$(
        impl<T> $crate::walk::Walk<T> for $leaf {
            fn walk<'a>(&'a self, _: &mut impl FnMut(&'a T)) where T: 'a {}
        }

        impl<T> $crate::walk::WalkMut<T> for $leaf {
            fn walk_mut(&mut self, _: &mut impl FnMut(&mut T)) {}
        }

        impl<Forker> $crate::walk::DeepClone<Forker> for $leaf {
            fn deep_clone(&self, _: &mut Forker) -> Self {
                Clone::clone(self)
            }
        }
    )*};
}
pub(crate) use data;

/// The same for data that shows as it displays.
macro_rules! leaves {
    ($($leaf:ty),* $(,)?) => {$(
        $crate::walk::data!($leaf);

        impl $crate::print::Show for $leaf {
            fn show(&self, _: &dyn $crate::print::Names) -> String {
                self.to_string()
            }
        }
    )*};
}
pub(crate) use leaves;

leaves!(
    bool,
    u8,
    u32,
    i32,
    i64,
    sengi_abi::declaration::BuiltinId,
    sengi_abi::declaration::ClassId,
    sengi_abi::declaration::FunctionId,
    sengi_abi::entry::Entry,
    sengi_abi::literal::Bytes,
    sengi_abi::literal::Literal,
    sengi_abi::operator::Action,
    sengi_abi::operator::BinaryOp,
    sengi_abi::operator::Comparison,
    sengi_abi::operator::IncludeKind,
    sengi_abi::tag::Tag,
);

/// Implements the walks for something that is looked for: it is itself, and holds none of the others.
macro_rules! sought {
    ($($target:ty: $($other:ty),*;)*) => {$(
        impl Walk<$target> for $target {
            fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a $target)) {
                visit(self);
            }
        }

        impl WalkMut<$target> for $target {
            fn walk_mut(&mut self, visit: &mut impl FnMut(&mut $target)) {
                visit(self);
            }
        }

        $(
            impl Walk<$other> for $target {
                fn walk<'a>(&'a self, _: &mut impl FnMut(&'a $other)) {}
            }

            impl WalkMut<$other> for $target {
                fn walk_mut(&mut self, _: &mut impl FnMut(&mut $other)) {}
            }
        )*
    )*};
}

sought! {
    Value: Block, Site;
    Block: Value, Site;
    Site: Value, Block;
}

impl<Forker> DeepClone<Forker> for Value {
    fn deep_clone(&self, _: &mut Forker) -> Value {
        *self
    }
}

impl<Forker> DeepClone<Forker> for Block {
    fn deep_clone(&self, _: &mut Forker) -> Block {
        *self
    }
}
