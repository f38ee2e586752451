//! What all the records of one function share.

use std::cell::{Cell, OnceCell};

use sengi_abi::declaration::{
    Annotations, FunctionDeclaration, FunctionFlags, FunctionId, Modifiers, Signature, Visibility,
};
use sengi_abi::manifest::BuiltinFlags;

use super::{Function, GenericEntry, Statics, enter_abstract, enter_builtin, enter_magic, generic};
use crate::builtin::Builtin;
use crate::global::leak;
use crate::process::foresight;
use crate::stack::DirectEntry;
use crate::types::Type;
use crate::value::slot::Slot;
use crate::{Class, Str, Value, class, program};

#[derive(Clone, Copy)]
pub enum Code {
    Compiled(FunctionId, &'static FunctionDeclaration),
    Builtin(&'static Builtin),
    /// A method that this `__call` or `__callStatic` stands in for.
    Magic {
        method: &'static Function,
        is_transient: bool,
        /// Whether a stack trace shows the call under its own name too.
        has_frame: bool,
    },
    /// The constructor of a class that has none.
    Nothing,
}

/// What a call and a stack walk read comes first, on one line of the processor's cache.
#[repr(C)]
pub struct Definition {
    pub(super) entry: Cell<GenericEntry>,
    pub(super) by_reference: u64,
    pub(super) minds_discarding: bool,
    is_prelude: bool,
    is_hidden: bool,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub(crate) flags: FunctionFlags,
    pub code: Code,
    pub name: Str,
    /// A built-in's, which its generic entry goes on to.
    pub(super) direct_entry: Option<DirectEntry>,
    pub(super) capture_count: usize,
    parameter_types: Box<[Option<Type>]>,
    pub signature: &'static Signature,
    pub(super) statics: OnceCell<Box<Statics>>,
    return_type: Option<Type>,
}

impl Definition {
    fn new(name: Str, code: Code, signature: &'static Signature, entry: GenericEntry) -> Definition {
        let (visibility, modifiers, capture_count) = match code {
            Code::Compiled(_, it) => (it.visibility, it.modifiers, it.captures.len()),
            Code::Builtin(it) => (it.visibility, it.modifiers, 0),
            Code::Magic { method, .. } => (Visibility::Public, method.definition.modifiers & Modifiers::STATIC, 0),
            Code::Nothing => Default::default(),
        };
        let is_prelude = matches!(code, Code::Compiled(_, it) if program::unit(it.unit).is_prelude);
        let is_hidden = match code {
            Code::Builtin(it) => it.class.is_some() && it.flags.contains(BuiltinFlags::HIDDEN),
            Code::Compiled(_, it) if is_prelude => {
                class::is_hidden_name(&name) || class::attribute(&it.annotations, "Sengi\\Hidden").is_some()
            }
            _ => false,
        };
        Definition {
            name,
            code,
            signature,
            visibility,
            modifiers,
            is_prelude,
            is_hidden,
            flags: if let Code::Compiled(_, declaration) = code { declaration.flags } else { FunctionFlags::empty() },
            entry: Cell::new(entry),
            minds_discarding: match code {
                Code::Compiled(_, declaration) => declaration.minds_discarding(),
                Code::Builtin(builtin) => {
                    builtin.flags.intersects(BuiltinFlags::GIVES_COPY | BuiltinFlags::SEES_DISCARDING)
                }
                Code::Magic { method, .. } => method.definition.minds_discarding,
                Code::Nothing => false,
            },
            direct_entry: if let Code::Builtin(builtin) = code { Some(builtin.entry) } else { None },
            by_reference: signature.reference_mask(),
            capture_count,
            statics: OnceCell::new(),
            parameter_types: signature.parameters.iter().map(|it| it.declared.as_ref().map(Type::new)).collect(),
            return_type: signature.returns.as_ref().map(Type::new),
        }
    }

    pub(crate) fn compiled(id: FunctionId, declaration: &'static FunctionDeclaration, entry: usize) -> Definition {
        // SAFETY: a function's record has its generic entry, or null.
        let entry =
            unsafe { std::mem::transmute::<usize, Option<GenericEntry>>(entry) }.unwrap_or(generic(enter_abstract));
        Definition::new((&declaration.name).into(), Code::Compiled(id, declaration), &declaration.signature, entry)
    }

    pub(super) fn builtin(builtin: &'static Builtin) -> Definition {
        Definition::new(builtin.name.into(), Code::Builtin(builtin), leak(builtin.signature()), generic(enter_builtin))
    }

    pub(super) fn magic(name: &Str, code: Code, signature: &'static Signature) -> Definition {
        Definition::new(name.lasting(), code, signature, generic(enter_magic))
    }

    pub(super) fn nothing() -> Definition {
        Definition::new("__construct".into(), Code::Nothing, leak(Signature::default()), generic(enter_builtin))
    }

    /// The same code under another name or with other modifiers, as a class takes it from a trait.
    pub(crate) fn adapted(&self, name: Str, visibility: Visibility, modifiers: Modifiers) -> Definition {
        Definition { visibility, modifiers, ..Definition::new(name, self.code, self.signature, self.entry.get()) }
    }

    pub(crate) fn redirect(&self, entry: GenericEntry) {
        self.entry.set(entry);
    }

    #[inline]
    pub fn declaration(&self) -> Option<&'static FunctionDeclaration> {
        if let Code::Compiled(_, declaration) = self.code { Some(declaration) } else { None }
    }

    /// The same, unless it is the prelude's.
    #[inline]
    pub fn user_declaration(&self) -> Option<&'static FunctionDeclaration> {
        if self.is_prelude { None } else { self.declaration() }
    }

    pub fn annotations(&self) -> Option<&'static Annotations> {
        self.declaration().map(|declaration| &declaration.annotations)
    }

    #[inline]
    pub fn is_static(&self) -> bool {
        self.modifiers.contains(Modifiers::STATIC)
    }

    pub(crate) fn has_dynamic_scope(&self) -> bool {
        self.flags.contains(FunctionFlags::DYNAMIC_SCOPE)
    }

    #[inline]
    pub fn is_prelude(&self) -> bool {
        self.is_prelude
    }

    /// Whether PHP would have written it in C.
    #[inline]
    pub fn is_internal(&self) -> bool {
        self.declaration().is_none() || self.is_prelude()
    }

    /// Whether it is a built-in function that only the prelude may call.
    pub(crate) fn serves_prelude(&self) -> bool {
        matches!(self.code, Code::Builtin(builtin) if builtin.class.is_none() && builtin.flags.contains(BuiltinFlags::HIDDEN))
    }

    /// Whether it is the prelude's own, which programs cannot list.
    #[inline]
    pub fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.declaration().map(|it| program::unit(it.unit)).is_some_and(|unit| unit.strict_types && !unit.is_prelude)
    }

    /// The class that it is written in.
    pub(crate) fn home(&self) -> Option<Class> {
        match self.code {
            Code::Compiled(_, declaration) => program::linked(declaration.class?).get(),
            Code::Builtin(builtin) => Class::loaded(builtin.class?.as_bytes()),
            Code::Magic { .. } | Code::Nothing => None,
        }
    }

    /// The type of the argument at a position.
    #[inline]
    pub fn parameter_type(&self, position: usize) -> Option<&Type> {
        self.parameter_types
            .get(position)
            .or_else(|| self.signature.variadic().and(self.parameter_types.last()))
            .map(foresight::note)?
            .as_ref()
    }

    #[inline]
    pub fn return_type(&self) -> Option<&Type> {
        self.return_type.as_ref()
    }

    pub(super) fn blank_statics(&self) -> Box<Statics> {
        let count = self.declaration().map_or(0, |declaration| declaration.statics.len());
        Box::new(Statics((0..count).map(|_| Slot::new(Value::UNDEF)).collect()))
    }

    /// The `static` variables of a function whose scope is not dynamic.
    pub(crate) fn statics(&self) -> &[Slot] {
        &self.statics.get_or_init(|| self.blank_statics()).0
    }
}
