//! The methods that the language itself calls.

use super::Members;
use crate::object::container::Shortcuts;
use crate::{Class, Function};

const MAGIC_NAMES: &str = "construct destruct get set isset unset call callStatic toString invoke clone debugInfo \
                           serialize unserialize sleep wakeup set_state";

/// Whether a member of a prelude class is hidden by its name: two underscores, and no magic method's name after them.
/// The hooks through which such a class changes what the runtime does are named so.
pub(crate) fn is_hidden_name(name: &[u8]) -> bool {
    name.strip_prefix(b"__").is_some_and(|rest| MAGIC_NAMES.split(' ').all(|magic| magic.as_bytes() != rest))
}

type Method = Option<&'static Function>;

#[derive(Default)]
pub struct Magic {
    pub constructor: Method,
    pub destructor: Method,
    pub get: Method,
    pub set: Method,
    pub isset: Method,
    pub unset: Method,
    pub call: Method,
    pub call_static: Method,
    pub to_string: Method,
    pub invoke: Method,
    pub clone: Method,
    pub debug_info: Method,
    /// `Countable::count`.
    pub count: Method,
    /// `JsonSerializable::jsonSerialize`.
    pub json_serialize: Method,
    pub(crate) to_array: Method,
    pub(crate) compare: Method,
    pub(crate) after_copy: Method,
    pub(crate) shortcuts: Shortcuts,
    pub(crate) array_access: Option<ArrayAccess>,
    pub(crate) iterator: Option<IteratorMethods>,
    pub(crate) get_iterator: Method,
}

pub(crate) struct ArrayAccess {
    pub get: &'static Function,
    pub set: &'static Function,
    /// Stands for `set` in `$object[] = $value`, and gets null for a key.
    pub append: &'static Function,
    pub exists: &'static Function,
    pub unset: &'static Function,
    /// Gives an element that is about to be modified.
    pub reference: &'static Function,
    /// The same for `$object[]`. It gets null for a key.
    pub next_reference: &'static Function,
}

pub(crate) struct IteratorMethods {
    pub rewind: &'static Function,
    pub valid: &'static Function,
    pub current: &'static Function,
    pub key: &'static Function,
    pub next: &'static Function,
}

impl Magic {
    pub(super) fn find(class: Class, members: &Members) -> Magic {
        let method = |name: &str| members.methods.get(name).copied();
        let internal = |name| method(name).filter(|method| method.definition().is_internal());
        // A program's method of the same name does not replace a hook.
        let method_of = |interface, name| {
            let found = method(name)?;
            class.implements(interface).then_some(found)
        };
        let hook =
            |name: &'static str| internal(name).or_else(|| class.parent()?.builtin_ancestor()?.method(name.as_bytes()));
        let unless_overridden = |own, name| internal(name).and(hook(own)).or(method(name));
        let array_access = || {
            let set = unless_overridden("__offsetwrite", "offsetset")?;
            let reference = unless_overridden("__offsetreference", "offsetget")?;
            Some(ArrayAccess {
                get: unless_overridden("__offsetread", "offsetget")?,
                set,
                append: internal("offsetset").and(hook("__offsetappend")).unwrap_or(set),
                exists: unless_overridden("__offsetisset", "offsetexists")?,
                unset: unless_overridden("__offsetremove", "offsetunset")?,
                reference,
                next_reference: internal("offsetget").and(hook("__offsetnext")).unwrap_or(reference),
            })
        };
        let iterator = || {
            let (valid, current) = (method("valid")?, method("current")?);
            let (rewind, next) =
                (unless_overridden("__loopstart", "rewind")?, unless_overridden("__loopstep", "next")?);
            Some(IteratorMethods { rewind, valid, current, key: method("key")?, next })
        };
        Magic {
            constructor: method("__construct"),
            destructor: method("__destruct"),
            get: method("__get"),
            set: method("__set"),
            isset: method("__isset"),
            unset: method("__unset"),
            call: method("__call"),
            call_static: method("__callstatic"),
            to_string: method("__tostring"),
            invoke: method("__invoke"),
            clone: method("__clone"),
            debug_info: method("__debuginfo"),
            count: method_of("Countable", "count"),
            json_serialize: method_of("JsonSerializable", "jsonserialize"),
            to_array: hook("__toarray"),
            compare: hook("__compare"),
            after_copy: hook("__aftercopy"),
            shortcuts: Shortcuts::find(class, |name| {
                method(name).is_some_and(|method| !method.definition().is_internal())
            }),
            array_access: class.implements("ArrayAccess").then(array_access).flatten(),
            iterator: class.implements("Iterator").then(iterator).flatten(),
            get_iterator: method_of("IteratorAggregate", "getiterator"),
        }
    }
}

impl Class {
    /// Whether it implements a built-in interface.
    pub fn implements(self, interface: &str) -> bool {
        self.interfaces().iter().any(|own| *own.name() == *interface)
    }
}
