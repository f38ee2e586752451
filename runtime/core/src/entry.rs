//! The functions that compiled code calls.
//!
//! The [table](sengi_abi::for_each_entry) generates a C function for each row, which converts its words and calls
//! the Rust function of the same name. So a signature that differs from the table does not compile. The commonest have
//! [`shortcuts`] in front of that.

mod bindings;
mod cache;
mod calls;
mod classes;
mod control;
mod elements;
mod expressions;
mod memory;
mod properties;
mod shortcuts;

use std::mem::ManuallyDrop;

use sengi_abi::entry::Entry;
use strum::EnumCount;

use self::bindings::*;
use self::cache::Cache;
use self::calls::*;
pub(crate) use self::classes::relative_name;
use self::classes::*;
use self::control::*;
use self::elements::*;
use self::expressions::*;
use self::memory::*;
use self::properties::*;
use crate::builtin::{Arguments, finish};
use crate::call::Receiver;
use crate::value::slot::Slot;
use crate::{Class, Function, Str, Throws, Value};

/// Each [`Mode`](sengi_abi::entry::Mode) as it is passed.
mod passed {
    pub type Lent = std::mem::ManuallyDrop<crate::Value>;
    pub type Owned = crate::Value;
    pub type LentList = super::Arguments<'static>;
    pub type OwnedList = super::OwnedList;
    pub type Text = crate::value::string::Text;
    pub type Word = usize;
    pub type Slot = super::Memory;
    pub type Class = Option<crate::Class>;
    pub type Function = Option<&'static crate::Function>;
    pub type Receiver = super::Receiver;
    pub type Cache = Option<&'static super::Cache>;
}

/// Each [`Outcome`](sengi_abi::entry::Outcome) as it is returned.
macro_rules! returned {
    (Nothing) => { () };
    (Word) => { i64 };
    (Int) => { i64 };
    (Bool) => { Flag };
    (Slot) => { Memory };
    (Class) => { Option<Class> };
    (Function) => { Option<&'static Function> };
    (Target) => { Target };
    (Borrowed) => { ManuallyDrop<Value> };
    ($value:ident) => { Value };
}

/// Values that compiled code hands over where they are. The entry that takes one uses each value once.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct OwnedList(Arguments<'static>);

/// Values, or a generator's frame.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Memory(*mut Value);

#[repr(transparent)]
struct Flag(u64);

#[repr(C)]
struct Target(Option<&'static Function>, Receiver);

/// From a parameter as it is passed to what an entry takes.
trait Take<'a, T> {
    fn take(passed: &'a mut ManuallyDrop<Self>) -> T;
}

impl<T> Take<'_, T> for T {
    #[inline(always)]
    fn take(passed: &mut ManuallyDrop<T>) -> T {
        // SAFETY: each parameter is taken once.
        unsafe { ManuallyDrop::take(passed) }
    }
}

macro_rules! takes {
    ($($passed:ty => $taken:ty: |$name:ident| $conversion:expr;)*) => {$(
        impl<'a> Take<'a, $taken> for $passed {
            #[inline(always)]
            fn take($name: &'a mut ManuallyDrop<Self>) -> $taken {
                $conversion
            }
        }
    )*};
}

takes! {
    passed::Lent => &'a Value: |value| value;
    passed::Text => &'a Str: |text| text;
    passed::LentList => &'a [Value]: |list| list.all();
    passed::Word => bool: |word| **word != 0;
    passed::Word => sengi_abi::declaration::FunctionId: |word| sengi_abi::declaration::FunctionId(**word as u32);
    passed::Word => sengi_abi::operator::Action: |word| sengi_abi::operator::Action::from_code(**word as u64).expect("an action");
    passed::Class => Class: |class| class.expect("a class");
    passed::Function => &'a Function: |function| function.expect("a function");
    // SAFETY: compiled code passes the address of a variable.
    passed::Slot => &'a Slot: |memory| unsafe { &*memory.0.cast() };
}

/// From what an entry gives to its outcome as it is returned.
trait Give<T> {
    fn give(self) -> T;
}

impl<T> Give<T> for T {
    #[inline(always)]
    fn give(self) -> T {
        self
    }
}

macro_rules! gives {
    ($($given:ty => $returned:ty: |$name:ident| $conversion:expr;)*) => {$(
        impl Give<$returned> for $given {
            #[inline(always)]
            fn give(self) -> $returned {
                let $name = self;
                $conversion
            }
        }
    )*};
}

gives! {
    crate::Thrown => (): |_thrown| ();
    Throws<()> => (): |_result| ();
    Throws<i64> => i64: |result| result.unwrap_or_default();
    bool => Flag: |flag| Flag(flag.into());
    Throws<bool> => Flag: |result| Flag(result.unwrap_or_default().into());
    &Slot => Memory: |slot| Memory(slot.as_ptr());
    Throws<Class> => Option<Class>: |result| result.ok();
    Throws<Option<Class>> => Option<Class>: |result| result.ok().flatten();
    Throws<&'static Function> => Option<&'static Function>: |result| result.ok();
    Throws<Option<&'static Function>> => Option<&'static Function>: |result| result.ok().flatten();
    Throws<Target> => Target: |result| result.unwrap_or(Target(None, Receiver::NONE));
}

impl<T: Into<Value>> Give<Value> for Throws<T> {
    #[inline(always)]
    fn give(self) -> Value {
        finish(self.map_or(Value::NULL, Into::into))
    }
}

macro_rules! define_entries {
    ($($(#[$doc:meta])* $name:ident($($parameter:ident: $mode:ident),*) -> $outcome:ident, $effect:ident;)*) => {
        mod general {
            use super::*;

            $(
                #[inline(never)]
                pub extern "C" fn $name($($parameter: passed::$mode),*) -> returned!($outcome) {
                    $(let mut $parameter = ManuallyDrop::new($parameter);)*
                    Give::give(super::$name($(Take::take(&mut $parameter)),*))
                }
            )*
        }

        /// What compiled code calls.
        mod raw {
            pub(super) use super::general::*;
            pub(super) use super::shortcuts::{
                array_find, array_find_named, assign_element, concat, isset_element, read_element, read_element_quietly,
                isset_property, read_list_element, read_property, read_property_quietly,
            };
        }

        // A shortcut has the signature of its entry.
        const _: () = { $(let _ = [general::$name, raw::$name];)* };

        crate::processor::detours! {
            $($name: 0 $(+ sengi_abi::entry::Mode::$mode.words())*, sengi_abi::entry::Outcome::$outcome.words();)*
        }

        /// By [`Entry`].
        pub(crate) const ADDRESSES: [*const (); Entry::COUNT] = [$(raw::$name as *const ()),*];
    };
}

sengi_abi::for_each_entry!(define_entries);
