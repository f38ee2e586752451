//! The tables to which the library's crates add built-ins, constants, settings, stream wrappers and the like.
//!
//! The linker gathers each table. A program leaves out the pages of the extensions that it does not need, but not their
//! rows, so a row is only looked into after its [`Package`] has been found [`present`].

use std::cell::Cell;

#[doc(hidden)]
pub use linkme;
pub use sengi_abi::package::Package;

use crate::{Global, program};

pub struct Row<T> {
    package: Package,
    item: T,
}

impl<T> Row<T> {
    pub(crate) const ITEM_OFFSET: usize = std::mem::offset_of!(Self, item);

    pub const fn new(package: &str, item: T) -> Row<T> {
        Row { package: Package::named(package), item }
    }
}

/// The items of the crates that this program has.
pub fn present<T>(table: &'static [Row<T>]) -> impl Iterator<Item = &'static T> + Clone {
    let (left_out, withdrawn) = (&program::overview().left_out, WITHDRAWN.get());
    let is_present = move |package| left_out.binary_search(&package).is_err() && withdrawn != Some(package);
    table.iter().filter(move |row| is_present(row.package)).map(|row| &row.item)
}

static WITHDRAWN: Global<Cell<Option<Package>>> = Global::new(Cell::new(None));

/// Makes one more package count as left out. Nothing may have been looked up yet.
pub fn withdraw(package: Package) {
    WITHDRAWN.set(Some(package));
}

pub(crate) fn is_withdrawn(package: &str) -> bool {
    WITHDRAWN.get() == Some(Package::named(package))
}

/// Every item, with its crate. The caller must know that none of them is left out.
pub(crate) fn rows<T>(table: &'static [Row<T>]) -> impl Iterator<Item = (Package, &'static T)> {
    table.iter().map(|row| (row.package, &row.item))
}

/// Declares a table: `table! { pub static FILTERS: Factory; }`.
#[macro_export]
macro_rules! table {
    ($(#[$doc:meta])* $visibility:vis static $name:ident: $item:ty;) => {
        $(#[$doc])*
        #[$crate::registry::linkme::distributed_slice]
        #[linkme(crate = $crate::registry::linkme)]
        $visibility static $name: [$crate::registry::Row<$item>];
    };
}

/// Adds a row to a table: `register!(FILTERS, Factory, Factory { … });`.
#[macro_export]
macro_rules! register {
    ($table:path, $item:ty, $value:expr) => {
        const _: () = {
            #[$crate::registry::linkme::distributed_slice($table)]
            #[linkme(crate = $crate::registry::linkme)]
            static ROW: $crate::registry::Row<$item> = $crate::registry::Row::new(env!("CARGO_PKG_NAME"), $value);
        };
    };
}
