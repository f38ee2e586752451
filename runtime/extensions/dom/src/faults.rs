//! `DOMException`.

use sengi_core::error::{new_exception, throw_with_code, warning};
use sengi_core::{Object, Str, Thrown, Throws, Value, builtin};
use sengi_ext_libxml::tree::Node;

#[derive(Clone, Copy)]
pub enum Fault {
    IndexSize = 1,
    Hierarchy = 3,
    WrongDocument = 4,
    InvalidCharacter = 5,
    NoModification = 7,
    NotFound = 8,
    NotSupported = 9,
    InUse = 10,
    InvalidState = 11,
    Syntax = 12,
    Namespace = 14,
}

impl Fault {
    fn message(self) -> &'static str {
        match self {
            Fault::IndexSize => "Index Size Error",
            Fault::Hierarchy => "Hierarchy Request Error",
            Fault::WrongDocument => "Wrong Document Error",
            Fault::InvalidCharacter => "Invalid Character Error",
            Fault::NoModification => "No Modification Allowed Error",
            Fault::NotFound => "Not Found Error",
            Fault::NotSupported => "Not Supported Error",
            Fault::InUse => "Inuse Attribute Error",
            Fault::InvalidState => "Invalid State Error",
            Fault::Syntax => "Syntax Error",
            Fault::Namespace => "Namespace Error",
        }
    }

    pub fn throw(self) -> Thrown {
        self.saying(self.message())
    }

    pub fn saying(self, message: impl std::fmt::Display) -> Thrown {
        throw_with_code("DOMException", message, self as i64)
    }

    /// Throws, or warns and gives false if the node's document has `strictErrorChecking` off.
    pub fn raise(self, node: &Node) -> Throws<Value> {
        if node.document().is_some_and(|document| document.settings.borrow().is_lenient) {
            return warning(self.message()).map(|()| Value::FALSE);
        }
        Err(self.throw())
    }
}

#[builtin(hidden)]
fn dom_unserializable(node: &Object, what: &Str) -> Object {
    let (class, methods) = (node.class(), what.lowercase());
    let message = format!("{what} of '{class}' is not allowed, unless {methods} methods are implemented in a subclass");
    new_exception("Exception", &message, 0)
}
