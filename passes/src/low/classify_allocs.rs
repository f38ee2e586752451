//! Says of each stack alloc whether its address escapes. [`crate::analysis::allocs`] has the rules.

use std::fmt::{self, Display, Formatter};

use sengi_dialects::{Function, Low, Value};

use crate::analysis::allocs::{AllocClass, alloc_classes};

/// A function with the classes of its allocs. It cannot be changed, so they stay true.
pub struct Classified {
    pub(super) func: Function<Low>,
    pub(super) classes: Vec<(Value, AllocClass)>,
}

impl Classified {
    pub fn func(&self) -> &Function<Low> {
        &self.func
    }
}

pub fn classify_allocs(func: Function<Low>) -> Classified {
    Classified { classes: alloc_classes(&func), func }
}

/// The classes alone, to be printed below the function as comments of its text form.
impl Display for Classified {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.classes.iter().try_for_each(|(alloc, class)| writeln!(f, "  ; alloc {alloc}: {class}"))
    }
}
