//! Reflection. A [reflector] points at the runtime's own record of a declaration, and its methods read from that.
//!
//! A class's methods are in one file, in the order in which PHP lists them. The reflectors that are made of other
//! reflectors and of traces are written in the prelude.

mod attribute;
mod class;
mod class_constant;
mod enums;
mod extension;
mod function;
mod global_constant;
mod lazy;
mod members;
mod method;
mod modifiers;
mod names;
mod parameter;
mod printer;
mod property;
mod reference;
mod reflector;
mod routine;
mod types;

use sengi_core::prelude;

prelude!("extension.php");
prelude!("fiber.php");
prelude!("generator.php");
prelude!("reference.php");
prelude!("reflectors.php");
