//! The built-in functions, constants and classes that are the language's own.

mod assertions;
mod autoloading;
pub(crate) mod configuration;
mod constants;
mod errors;
mod exceptions;
pub(crate) mod fiber;
mod lifecycle;
pub(crate) mod ticks;
mod variables;
mod weak;

crate::prelude!("language.php", self_contained);
crate::prelude!("exceptions.php", self_contained);
crate::prelude!("attributes.php", self_contained);
crate::prelude!("fiber.php");
crate::prelude!("weak.php", self_contained);
crate::prelude!("internal_iterator.php");
