//! The core of the runtime: values, classes, calls and errors, and the entry points that compiled code calls.
//!
//! But for the thin bindings to C, this is the only crate with `unsafe`. The library is written against the safe types that it exports. All of
//! them assume one thread, so a library's unit tests work on plain bytes and numbers, not on values.
//!
//! # Values
//!
//! [`Value`], [`Str`], [`Array`], [`Object`], [`Reference`] and [`Resource`] own a count, and cloning adds one.
//! [`Value::view`] is for matching. Strings and arrays copy themselves on write. Arguments and what arrays and
//! objects hand out are never references, unless a method has `stored` in its name.
//!
//! # Failure
//!
//! Whatever can run PHP code, even a warning, returns [`Throws`]. The exception itself waits in the runtime. See
//! [`error`] for throwing and reporting. A message is anything that displays; [`Str`] and [`Raw`] display
//! in a way that keeps bytes which are not UTF-8.
//!
//! # Built-ins
//!
//! ```text
//! #[builtin(pure)]
//! fn substr(string: &Str, offset: i64, #[default(null)] length: Option<i64>) -> Str { … }
//!
//! #[builtin(name = "Counter::add")]
//! fn add(this: &Object, #[default(1)] step: i64) -> Throws<()> { … }
//! ```
//!
//! | Rust parameter | PHP |
//! |---|---|
//! | `bool`, `i64`, `f64`, [`Number`] | `bool`, `int`, `float`, `int\|float` |
//! | `&Str` or `&[u8]`; [`Path`] | `string`; a string without NUL bytes |
//! | `&Array`, `&Object`, `&Value` | `array`, `object`, `mixed` |
//! | `&Resource`, `&Callable` | a resource, `callable` |
//! | [`ArrayOrString`], [`IntOrString`] | `array\|string`, `string\|int` |
//! | `Option<T>` | `?T` |
//! | `&Reference`, [`ArrayReference`] | `&$name`, `array &$name` |
//! | `&[Value]`, last | `mixed ...$name` |
//! | `this: &Object` or `this: Class`, first | `$this`, or `static`. A method without `$this` is static |
//!
//! | On a parameter | Means |
//! |---|---|
//! | `#[default(EXPRESSION)]` | `null`, `[]`, or Rust that converts into a [`Value`] and reads the same in PHP |
//! | `#[default(EXPRESSION, "PHP text")]` | The same, where it reads differently |
//! | `#[optional]` | On an `Option<T>`: a `T` that is `None` when omitted. A reference shows `= null`; with `#[default]`, that is shown |
//! | `#[php("Countable\|array")]` | The type to declare, check and coerce to, on `&Value`, `&Object` and the like |
//! | `#[shown("array\|object")]` | The type to declare without checking it; `""` is none |
//! | `#[by_reference]`, `#[prefer_reference]` | On `&Value` or `&[Value]`, which then may hold references |
//! | `#[name("type")]` | The PHP name. `r#type` works too |
//!
//! A result is `()`, `bool`, `i64`, `usize`, `f64`, [`Number`], [`Key`], [`Str`], `Vec<u8>`, `String`, `&str`,
//! [`Array`], [`Object`], [`Resource`], [`Value`], [`True`], `Infallible` (`never`), or `Option<T>`, [`OrFalse<T>`]
//! or `Throws<T>` of these. The compiler trusts the result's type.
//!
//! | In `#[builtin(…)]` | Means |
//! |---|---|
//! | `pure`, `reads_caller`, `borrows`, `reads_frames`, `includes`, `interrupts`, `returns_resource`, `frameless`, `operation`, `gives_copy`, `sees_discarding`, `self_contained`, `hidden` | See [`BuiltinFlags`](abi::manifest::BuiltinFlags) |
//! | `name = "…"`, `alias = "…"` | The PHP name, and further ones. `Class::method` is added to a prelude class |
//! | `returns = "array\|string"` | The declared result, where Rust says `Value` or `Object`; `""` is none |
//! | `intrinsic = Abs`, `predicts = AnElement`, `text = Ascii` | What the optimiser may make of it; see [`abi::behaviour`] |
//! | `deprecated = "since 8.2, use f() instead"` | What follows "Function f() is deprecated " |
//! | `named_variadic` | It takes unknown named arguments, from [`call::take_named_arguments`] |
//! | `private`, `protected`, `is_final` | Modifiers of a method |
//! | `extension = "…"` | Where Reflection lists it. By default the crate's name decides |
//!
//! [`constants!`], [`computed_constant!`], [`settings!`] and [`prelude!`] register the rest. A crate is linked by
//! naming it in the image. State lives in a [`Global`], in a [`Resource`], or on an object as [`Native`].
//!
//! # The prelude
//!
//! Every built-in class is declared in a PHP file, and has methods written there, native ones, or both. The return
//! types of methods that can be overridden are tentative. These attributes are for the runtime alone:
//!
//! | Attribute | Means |
//! |---|---|
//! | `#[\Sengi\Hidden]` | A class, property or method that programs cannot list. So is a member named `__name` that is not magic |
//! | `#[\Sengi\Uncloneable]`, `#[\Sengi\Unserializable]` | Also for subclasses |
//! | `#[\Sengi\StrictProperties]` | Creating a dynamic property throws |
//! | `#[\Sengi\NativeFirst]` | The native methods are listed before the written ones, and not after them |
//! | `#[\Sengi\Uninstantiable('message')]` | `new` throws |
//!
//! So are these methods, which are always hidden:
//!
//! | Method | Gives |
//! |---|---|
//! | `__toArray(): array` | What `(array)` does |
//! | `__compare(object $other): ?int` | The order, or null to compare in the ordinary way |
//! | `__afterCopy(): void` | Nothing; it runs on a clone, before `__clone` |
//! | `&__offsetReference(mixed $key)` | An element to modify, unless a program overrides `offsetGet` |
//! | `__offsetRead`, `__offsetWrite`, `__offsetRemove` | What `[]` does in place of the `ArrayAccess` methods, which leaves no frame in a trace |
//! | `__offsetAppend`, `__offsetNext` | The same as `__offsetWrite` and `__offsetReference`, for `$object[]`. The key is null |
//! | `__loopStart`, `__loopStep` | What `foreach` does in place of `rewind` and `next`, also without a frame |
//! | `__offsetIsset(mixed $key): bool` | `isset`, unless a program overrides `offsetExists` |
//!
//! A [`Container`](object::container::Container) answers the common cases before any of these is called, and gets at the
//! class's properties through [`Field`](object::Field)s.

extern crate self as sengi_core;

pub mod array;
pub mod basedir;
pub mod builtin;
pub mod bytes;
pub mod call;
pub mod class;
pub mod collector;
pub mod constant;
mod engine;
mod entry;
pub mod error;
mod global;
pub mod heap;
pub mod image;
pub mod include;
pub mod iteration;
pub mod late;
pub mod memo;
pub mod name_table;
pub mod object;
pub mod output;
mod place;
pub mod process;
mod processor;
mod profile;
pub mod program;
pub mod registry;
pub mod scope;
pub mod setting;
pub mod source;
pub mod stack;
pub mod types;
pub mod value;

pub use sengi_abi as abi;
pub use sengi_abi::scalar::Number;
pub use sengi_abi::tag::Tag;
pub use sengi_macros::builtin;

pub use crate::array::{Array, Key};
pub use crate::builtin::{ArrayOrString, ArrayReference, IntOrString, OrFalse, Path, True};
pub use crate::call::{Callable, Function};
pub use crate::class::Class;
pub use crate::collector::Tracer;
pub use crate::error::{Thrown, Throws};
pub use crate::global::Global;
pub use crate::object::{Native, Object};
pub use crate::value::{Raw, Reference, Resource, ResourceState, Str, StrBuilder, Value, View};
