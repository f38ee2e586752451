//! The functions that pass a call on to `__call` or `__callStatic`, one for each name.
//!
//! Those for the names in the program's source, and for the first few others, are kept for good, so that caches may
//! point at them. A program can make up any number of names, so each further one is *transient*: it is freed when the
//! call that it was made for returns, or with the last callable that has it.

use std::cell::{Cell, LazyCell};
use std::ptr;

use sengi_abi::declaration::{Parameter, Signature};
use sengi_abi::layout::IMMORTAL_COUNT;

use super::{Code, Definition, Function};
use crate::global::leak;
use crate::value::counted::Flags;
use crate::{Global, Str};

/// How many computed names a class keeps. Each takes about 400 bytes, and saves that allocation on every call.
const MOST_KEPT: usize = 512;

static SIGNATURE: Global<LazyCell<Signature>> = Global::new(LazyCell::new(|| {
    let parameters = vec![Parameter { name: "arguments".into(), variadic: true, ..Parameter::default() }];
    Signature { parameters, ..Signature::default() }
}));

#[repr(C)]
struct Transient {
    function: Function,
    definition: *mut Definition,
    holders: Cell<usize>,
}

pub fn trampoline(magic: &'static Function, name: &Str) -> &'static Function {
    let class = magic.scope().expect("a magic method has a class");
    let table = &class.data().trampolines[usize::from(magic.is_static())];
    if let Some(&known) = table.borrow().get(name) {
        return known;
    }
    let head = name.0.head();
    let is_literal = head.count.get() >= IMMORTAL_COUNT / 2 && !head.has(Flags::TRANSIENT);
    if is_literal || table.borrow().items().len() < MOST_KEPT {
        let function = leak(Function::new(
            leak(Definition::magic(
                name,
                Code::Magic { method: magic, is_transient: false, has_frame: false },
                &SIGNATURE,
            )),
            Some(class),
        ));
        table.borrow_mut().insert(function.name(), function);
        return function;
    }
    transient(magic, name, false)
}

/// What a closure calls in place of a function. Over a trampoline, PHP gives it a frame of its own.
pub(super) fn for_closure(function: &Function) -> &Function {
    match function.definition.code {
        Code::Magic { method, has_frame: false, .. } => transient(method, function.name(), true),
        _ => function,
    }
}

fn transient(magic: &'static Function, name: &Str, has_frame: bool) -> &'static Function {
    let code = Code::Magic { method: magic, is_transient: true, has_frame };
    let definition = Box::into_raw(Box::new(Definition::magic(name, code, &SIGNATURE)));
    // SAFETY: the definition is freed with the function.
    let function = Function::new(unsafe { &*definition }, magic.scope());
    let transient = Box::into_raw(Box::new(Transient { function, definition, holders: Cell::new(0) }));
    // SAFETY: it lives until `release` frees it.
    unsafe { &(*transient).function }
}

impl Function {
    /// Whether no cache may keep it.
    #[inline(always)]
    pub(crate) fn is_transient(&self) -> bool {
        matches!(self.definition.code, Code::Magic { is_transient: true, .. })
    }

    /// Whether both are one function, or stand for the same name.
    #[inline]
    pub(super) fn is_same(&self, other: &Function) -> bool {
        let is_alike = || self.scope == other.scope && self.is_static() == other.is_static();
        ptr::eq(self, other) || (self.is_transient() && is_alike() && self.name() == other.name())
    }
}

/// Keeps a function alive, if it needs that.
#[inline(always)]
pub(super) fn hold(function: &Function) {
    if function.is_transient() {
        // SAFETY: such a function starts this record.
        let holders = unsafe { &(*ptr::from_ref(function).cast::<Transient>()).holders };
        holders.set(holders.get() + 1);
    }
}

/// # Safety
/// The caller [holds](hold) the function, and does not use it again.
#[inline(always)]
pub(super) unsafe fn release(function: *const Function) {
    // SAFETY: the caller's promise. A transient function starts its record, and both of its blocks are boxes.
    unsafe {
        if (*function).is_transient() {
            let transient = function.cast::<Transient>().cast_mut();
            if (*transient).holders.replace((*transient).holders.get() - 1) == 1 {
                let definition = Box::from_raw(transient).definition;
                drop(Box::from_raw(definition));
            }
        }
    }
}
