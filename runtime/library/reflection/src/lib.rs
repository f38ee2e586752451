//! Reflection. Its classes are in the prelude, and get their facts from the hidden built-ins here, as arrays.

mod access;
mod classes;
mod facts;
mod functions;
mod lazy;

use sengi_core::prelude;

prelude!("attribute.php");
prelude!("class.php");
prelude!("constants.php");
prelude!("enums.php");
prelude!("extension.php");
prelude!("fiber.php");
prelude!("functions.php");
prelude!("generator.php");
prelude!("global_constant.php");
prelude!("parameter.php");
prelude!("printer.php");
prelude!("property.php");
prelude!("reference.php");
prelude!("reflector.php");
prelude!("types.php");
