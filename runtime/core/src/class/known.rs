//! The classes of the core's prelude that are needed too often to look up by name.

use std::cell::OnceCell;

use crate::{Class, Global};

macro_rules! known {
    ($($function:ident: $name:literal,)*) => {$(
        #[inline]
        pub fn $function() -> Class {
            static CLASS: Global<OnceCell<Class>> = Global::new(OnceCell::new());
            *CLASS.get_or_init(|| Class::builtin($name))
        }
    )*};
}

known! {
    closure: "Closure",
    generator: "Generator",
    standard: "stdClass",
    countable: "Countable",
}

impl Class {
    /// `stdClass`.
    pub fn standard() -> Class {
        standard()
    }
}
