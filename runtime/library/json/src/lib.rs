//! JSON.

mod decode;
mod encode;
mod problem;

use sengi_core::prelude;

prelude!("json_exception.php");
prelude!("json_serializable.php");
