//! JSON.

mod decode;
mod encode;
mod problem;

use sengi_core::prelude;

prelude!("json_exception.php", self_contained);
prelude!("json_serializable.php", self_contained);

sengi_core::self_contained!();
