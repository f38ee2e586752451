//! The tables to which the library's crates add built-ins, constants, settings, stream wrappers and the like.
//!
//! The linker gathers each table. A program leaves out the pages of the extensions that it does not need, but not their
//! rows, so a row is only looked into after its [`Package`] has been found [`present`].

#[doc(hidden)]
pub use linkme;
pub use sengi_abi::package::Package;

use crate::program;

pub struct Row<T> {
    package: Package,
    item: T,
}

impl<T> Row<T> {
    pub const fn new(package: &str, item: T) -> Row<T> {
        Row { package: Package::named(package), item }
    }

    /// For the crate that has added the row.
    pub const fn own(&self) -> &T {
        &self.item
    }
}

/// The items of the crates that this program has.
pub fn present<T>(table: &'static [Row<T>]) -> impl Iterator<Item = &'static T> + Clone {
    let left_out = &program::overview().left_out;
    table.iter().filter(|row| left_out.binary_search(&row.package).is_err()).map(|row| &row.item)
}

/// Every item, with its crate. Only an image that has no program, and so leaves nothing out, may ask.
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
