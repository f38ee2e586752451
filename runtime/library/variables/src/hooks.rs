//! The methods by which a class takes part in `serialize` and `unserialize`.

use std::ptr;

use sengi_core::Class;
use sengi_core::memo::Memo;

/// Which of them a class has.
#[derive(Clone, Copy)]
pub struct Hooks {
    pub serialize: bool,
    pub unserialize: bool,
    pub sleep: bool,
    pub wakeup: bool,
    /// Those of `Serializable`.
    pub interface: bool,
}

impl Hooks {
    #[inline]
    pub fn of(class: Class) -> Hooks {
        static KNOWN: Memo<Class, Hooks, 128> = Memo::empty();
        KNOWN.get_or(ptr::from_ref(class.name()) as u64, class, || Hooks {
            serialize: class.method(b"__serialize").is_some(),
            unserialize: class.method(b"__unserialize").is_some(),
            sleep: class.method(b"__sleep").is_some(),
            wakeup: class.method(b"__wakeup").is_some(),
            interface: class.implements("Serializable"),
        })
    }
}
