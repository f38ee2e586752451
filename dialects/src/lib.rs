//! Sengi's intermediate representations. Nothing here transforms a program.
//!
//! [`mir`] is a tree. Every later dialect is a [`Function`] over its own operations, and [`chain`] declares them
//! all, each as its difference from the one before.

// The macros name this crate as they do in any other.
extern crate self as sengi_dialects;

use std::fmt::Debug;
use std::hash::Hash;

pub mod chain;
pub mod facts;
pub mod function;
pub mod graph;
pub mod location;
pub mod mir;
pub mod pattern;
pub mod php;
pub mod print;
pub mod site;
pub mod target;
pub mod text;
pub mod types;
pub mod verify;
pub mod walk;
pub mod word;

pub use chain::*;
pub use function::{Block, Function, Inst, Value};
pub use sengi_abi as abi;
pub use sengi_abi::entry::Effect;
pub use sengi_macros::{Walk, dialects};

use print::Show;
use site::{Forker, Site};
use walk::{DeepClone, Walk, WalkMut};

/// One language of the chain. Only `dialects!` implements it.
pub trait Dialect: Debug + Sized + 'static {
    const NAME: &'static str;
    type Op: Operation<Self::Type>;
    /// What the dialect knows about each value.
    type Type: Copy + Debug + Show + Send + Sync;
}

/// A dialect in SSA form whose control flow is jumps and branches, which is what the generic passes need.
pub trait Branching: Dialect<Op: Has<ssa::Jump> + Has<ssa::Branch>> {}

impl<D: Dialect<Op: Has<ssa::Jump> + Has<ssa::Branch>>> Branching for D {}

/// Declares [`Php`] and gives it to every dialect that has the forms.
macro_rules! php_dialects {
    ($($form:ident),*) => {
        /// A dialect of PHP values, for the analyses that run in several.
        pub trait Php: Dialect<Type = php::Typing, Op: $(Has<ssa::$form> +)*> {}

        impl<D: Dialect<Type = php::Typing, Op: $(Has<ssa::$form> +)*>> Php for D {}
    };
}

php_dialects!(
    Jump, Branch, Return, Const, Binary, Compare, Not, Is, InstanceOf, Narrow, Guard, Read, Take, Probe, Modify, Call,
    CallDirect
);

/// The enum of a dialect's operations.
pub trait Operation<T>:
    Debug
    + Eq
    + Hash
    + Send
    + Sync
    + Show
    + Walk<Value>
    + WalkMut<Value>
    + Walk<Block>
    + WalkMut<Block>
    + Walk<Site>
    + for<'a> DeepClone<Forker<'a>>
{
    fn form(&self) -> &dyn Semantics<T>;
}

/// Says that a dialect has the form `F`, for passes that run in several.
pub trait Has<F>: From<F> {
    fn get(&self) -> Option<&F>;
    fn get_mut(&mut self) -> Option<&mut F>;
}

/// What passes need to know about a form, in a dialect whose values have types `T`.
pub trait Semantics<T> {
    /// Whether it ends its block.
    fn is_terminator(&self) -> bool {
        false
    }

    /// Whether its exit is a test of its own, and not that of a throw.
    fn is_guard(&self) -> bool {
        false
    }

    /// The most that it may do, given its operands' types. Taking a side exit is not an effect.
    fn effect(&self, _types: &function::Values<T>) -> Effect {
        Effect::Pure
    }

    /// Whether it may make a container let go of something, and so end the life of what was loaded from that.
    fn may_free(&self, types: &function::Values<T>) -> bool {
        self.effect(types) >= Effect::Writes
    }

    /// The operands whose ownership it takes. The others are lent to it.
    fn consumed(&self) -> smallvec::SmallVec<[Value; 4]> {
        smallvec::SmallVec::new()
    }

    /// The symbol that it names, which may bring a definition along.
    fn symbol(&self) -> Option<&word::Symbol> {
        None
    }

    /// Who owns its result.
    fn provenance(&self) -> php::Provenance {
        php::Provenance::Owned
    }

    /// What it allocates, and from which operands.
    fn allocation(&self) -> Option<(&Site, &php::Allocation, &[Value])> {
        None
    }

    /// What it does with one of its operands, if that is a string, a flat array or an object without magic.
    fn treatment(&self, _operand: Value, _types: &function::Values<T>) -> php::Use {
        php::Use::Escapes(php::EscapeRoute::Passed)
    }
}
