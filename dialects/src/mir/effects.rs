//! What a node or a function may do to memory.

use std::fmt::{self, Display, Formatter};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Effects: u8 {
        /// It makes a fresh heap value.
        const ALLOC = 1;
        /// It lets a value outlive the frame: it returns, yields or throws it, or stores it on the heap.
        const ESCAPE = 1 << 1;
        const THROW = 1 << 2;
        /// It calls something that is only known at run time.
        const CALL_UNKNOWN = 1 << 3;
        /// It writes into an array, an object or a global cell.
        const STORE_HEAP = 1 << 4;
    }
}

impl Display for Effects {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.iter_names().map(|(name, _)| name.to_lowercase()).collect();
        write!(f, "!{{{}}}", names.join(", "))
    }
}
