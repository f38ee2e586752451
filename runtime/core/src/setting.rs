//! Ini settings.

mod quantity;

use std::cell::{Cell, RefCell};

pub use self::quantity::{Quantity, quantity};
use crate::memo::Memo;
use crate::{Global, Str, Throws};
pub use sengi_abi::ini::is_on;
use sengi_abi::layout::hash_bytes;

crate::constants! {
    const INI_USER: i64 = 1;
    const INI_PERDIR: i64 = 2;
    const INI_SYSTEM: i64 = 4;
    const INI_ALL: i64 = 7;
}

static IS_STARTING: Global<Cell<bool>> = Global::new(Cell::new(false));

crate::table! {
    pub static SETTINGS: &'static Setting;
}

pub fn all() -> impl Iterator<Item = &'static Setting> {
    crate::registry::present(&SETTINGS).copied()
}

/// Defines and registers settings: `settings! { pub LIMIT = Setting::new("pcre.backtrack_limit", "1000000"); }`.
#[macro_export]
macro_rules! settings {
    ($($(#[$doc:meta])* $visibility:vis $name:ident = $setting:expr;)*) => {$(
        $(#[$doc])*
        $visibility static $name: $crate::setting::Setting = $setting;
        $crate::register!($crate::setting::SETTINGS, &$crate::setting::Setting, &$name);
    )*};
}

/// Looks at a new value before it is stored. It may act on it, and says whether to accept it.
pub type Validator = fn(&[u8]) -> Throws<bool>;

pub struct Setting {
    pub name: &'static str,
    pub default: Option<&'static str>,
    /// The `INI_` flags of the places where PHP lets it be set.
    pub access: i64,
    validator: Option<Validator>,
    is_quantity: bool,
    changed: Global<RefCell<Option<Str>>>,
    int: Global<Cell<Option<i64>>>,
}

impl Setting {
    pub const fn new(name: &'static str, default: &'static str) -> Setting {
        let mut setting = Setting::unset(name);
        setting.default = Some(default);
        setting
    }

    /// A setting without a default.
    pub const fn unset(name: &'static str) -> Setting {
        let changed = Global::new(RefCell::new(None));
        let int = Global::new(Cell::new(None));
        Setting { name, default: None, access: INI_ALL, validator: None, is_quantity: false, changed, int }
    }

    /// Only the compiler's `-d` sets it.
    pub const fn fixed(mut self) -> Setting {
        self.access = INI_SYSTEM;
        self
    }

    /// The same, for one that PHP also reads from a folder's configuration.
    pub const fn per_directory(mut self) -> Setting {
        self.access = INI_PERDIR | INI_SYSTEM;
        self
    }

    /// The same, for one that PHP says it reads from nowhere else.
    pub const fn only_per_directory(mut self) -> Setting {
        self.access = INI_PERDIR;
        self
    }

    /// Whether `ini_set` may change it.
    pub fn is_changeable(&self) -> bool {
        self.access & INI_USER != 0
    }

    /// A value that is no proper [`Quantity`] gets a warning.
    pub const fn of_quantity(mut self) -> Setting {
        self.is_quantity = true;
        self
    }

    pub const fn validated(mut self, validator: Validator) -> Setting {
        self.validator = Some(validator);
        self
    }

    pub fn named(name: &[u8]) -> Option<&'static Setting> {
        // Libraries keep asking for settings that PHP no longer has, so that answer is kept too.
        static FOUND: Memo<Str, Option<&'static Setting>, 32> = Memo::empty();
        let hash = hash_bytes(name).into();
        FOUND.get(hash, |known| known.as_bytes() == name).unwrap_or_else(|| {
            let setting = all().find(|setting| setting.name.as_bytes() == name);
            FOUND.put(hash, name.into(), setting);
            setting
        })
    }

    pub fn get(&self) -> Option<Str> {
        self.changed.borrow().clone().or_else(|| self.default.map(Str::from))
    }

    /// The value, or an empty string.
    pub fn text(&self) -> Str {
        self.get().unwrap_or_default()
    }

    /// The value as a [`quantity`].
    #[inline]
    pub fn int(&self) -> i64 {
        self.int.get().unwrap_or_else(|| {
            let int = quantity(&self.text());
            self.int.set(Some(int));
            int
        })
    }

    pub fn is_on(&self) -> bool {
        self.int() != 0 || self.changed.borrow().as_deref().or(self.default.map(str::as_bytes)).is_some_and(is_on)
    }

    /// Says whether the value was accepted.
    pub fn set(&self, value: Str) -> Throws<bool> {
        if self.is_quantity
            && let Some(complaint) = Quantity::parse(&value).complaint
        {
            crate::error::warn(format_args!("Invalid \"{}\" setting. {complaint}", self.name))?;
        }
        let is_accepted = self.validator.map_or(Ok(true), |validate| validate(&value))?;
        if is_accepted {
            self.store(Some(value));
        }
        Ok(is_accepted)
    }

    pub(crate) fn store(&self, value: Option<Str>) {
        self.changed.replace(value);
        self.int.set(None);
    }

    /// The value that the program started with.
    pub fn initial(&self) -> Option<Str> {
        let given = crate::process::invocation::invocation().settings.iter().rfind(|(name, _)| *name == *self.name);
        given.map(|(_, value)| value.into()).or_else(|| self.default.map(Str::from))
    }

    pub fn restore(&self) -> Throws<()> {
        let initial = self.initial();
        if self.is_changeable() && self.get() != initial && self.set(initial.clone().unwrap_or_default())? {
            self.store(initial);
        }
        Ok(())
    }
}

/// Sets what the compiler's `-d` gave.
pub(crate) fn apply_configured() {
    IS_STARTING.set(true);
    for (name, value) in &crate::process::invocation::invocation().settings {
        if let Some(setting) = Setting::named(name) {
            // No handler is there yet to throw.
            setting.set(value.into()).ok();
        }
    }
    IS_STARTING.set(false);
}

/// Whether a value that is being set comes from `-d`, and not from the program.
pub fn is_starting() -> bool {
    IS_STARTING.get()
}
