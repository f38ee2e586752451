//! Generators: the state around a compiled state machine.

mod class;
mod delegation;
mod reflection;

use std::cell::{Cell, RefCell};
use std::mem::offset_of;
use std::ptr;

use sengi_abi::layout::{GeneratorFrame, GeneratorStatus as Status, RESUME};

use self::delegation::Source;
use crate::call::{Definition, Receiver};
use crate::class::known;
use crate::error::pending::{self, Pending};
use crate::error::{check_pending, error, throw_new};
use crate::value::counted::Flags;
use crate::value::slot::Slot;
use crate::{Function, Object, Thrown, Throws, Tracer, Value};

/// Follows a generator's object header, and is followed by the saved values.
#[repr(C)]
pub struct Generator {
    definition: &'static Definition,
    /// Null unless the function's scope is dynamic.
    function: *const Function,
    /// It follows the function as it does in a frame, so that a stack walk can read both.
    receiver: Cell<Receiver>,
    /// Keeps the function alive.
    closure: Slot,
    result: Slot,
    source: Cell<Option<Source>>,
    /// The generators that this one was last seen to wait for, outermost first.
    delegates: RefCell<Vec<Object>>,
    /// Whether the source has yet to give its first element.
    is_source_fresh: Cell<bool>,
    is_at_first_yield: Cell<bool>,
    // A `GeneratorFrame`.
    key: Slot,
    value: Slot,
    received: Slot,
    next_key: Cell<i64>,
    status: Cell<Status>,
    is_delegating: Cell<bool>,
    is_closing: Cell<bool>,
    /// Whether it has come out of `yield from` a generator while another drove it, and has not been resumed by itself since. PHP
    /// then takes it to be running, and destroys it without its `finally` blocks.
    skips_finally: Cell<bool>,
    state: Cell<u64>,
    line: Cell<u64>,
    saved: Cell<usize>,
}

const FRAME: usize = offset_of!(Generator, key);
const _: () = assert!(FRAME + size_of::<GeneratorFrame>() == size_of::<Generator>());

#[inline(always)]
pub fn state(object: &Object) -> Option<&Generator> {
    // SAFETY: the flag says that the record follows the header.
    object.0.head.has(Flags::GENERATOR).then(|| unsafe { &*object.0.as_ptr().add(1).cast() })
}

pub fn create(
    definition: &'static Definition,
    function: Option<&Function>,
    receiver: Receiver,
    slots: usize,
) -> Object {
    let function = if definition.has_dynamic_scope() { function } else { None };
    let generator = Generator {
        definition,
        function: function.map_or(ptr::null(), ptr::from_ref),
        closure: Slot::new(function.and_then(Function::owner).into()),
        receiver: Cell::new(if definition.is_static() { receiver.without_object() } else { receiver.retain() }),
        key: Slot::new(Value::NULL),
        value: Slot::new(Value::NULL),
        received: Slot::new(Value::NULL),
        result: Slot::new(Value::UNDEF),
        source: Cell::new(None),
        delegates: RefCell::new(Vec::new()),
        next_key: Cell::new(0),
        status: Cell::new(Status::Unstarted),
        is_delegating: Cell::new(false),
        line: Cell::new(0),
        is_source_fresh: Cell::new(false),
        is_at_first_yield: Cell::new(false),
        is_closing: Cell::new(false),
        skips_finally: Cell::new(false),
        state: Cell::new(0),
        saved: Cell::new(0),
    };
    // SAFETY: the record is written at once, and says that none of the values behind it is saved.
    unsafe {
        let object = Object::allocate(known::generator(), size_of::<Generator>() + slots * size_of::<Value>());
        object.0.as_ptr().add(1).cast::<Generator>().write(generator);
        object.0.head.mark(Flags::GENERATOR);
        object
    }
}

impl Generator {
    pub fn frame(&self) -> *mut Value {
        self.key.as_ptr()
    }

    /// # Safety
    /// The pointer came from [`Generator::frame`], and the generator is alive.
    #[inline(always)]
    pub unsafe fn of_frame<'a>(frame: *mut Value) -> &'a Generator {
        // SAFETY: the caller's promise.
        unsafe { &*frame.byte_sub(FRAME).cast() }
    }

    fn saved_values(&self) -> &[Slot] {
        // SAFETY: compiled code has saved that many values behind the record.
        unsafe { std::slice::from_raw_parts(ptr::from_ref(self).add(1).cast(), self.saved.get()) }
    }

    pub fn yields_references(&self) -> bool {
        self.definition.signature.returns_reference
    }

    #[inline(always)]
    pub fn set_element(&self, key: Value, value: Value) -> Throws<()> {
        if self.is_closing.get() {
            return Err(error("Cannot yield from finally in a force-closed generator"));
        }
        let key = key.defined().unwrap_or_else(|| self.next_key.get().into());
        if let Some(int) = key.as_int() {
            self.next_key.set(self.next_key.get().max(int.wrapping_add(1)));
        }
        self.value.set(value);
        self.key.set(key);
        Ok(())
    }

    #[inline]
    pub fn take_received(&self) -> Value {
        self.received.replace(Value::NULL)
    }

    /// Runs to the next element. With an exception pending, the current `yield` throws it.
    #[inline(always)]
    fn resume(&self) -> Throws<()> {
        self.skips_finally.set(false);
        match self.status.get() {
            Status::Finished => return check_pending(),
            Status::Running => return Err(already_running()),
            _ => self.is_at_first_yield.set(false),
        }
        if !self.is_delegating.get() {
            self.run()?;
        }
        if self.is_delegating.get() { self.resume_delegates() } else { Ok(()) }
    }

    /// Runs its own code, up to a `yield`, a `yield from` or the end. Says whether it is suspended.
    #[inline(always)]
    fn run(&self) -> Throws<bool> {
        self.status.set(Status::Running);
        // SAFETY: this is how the ABI resumes a generator, whose code is not running yet.
        match unsafe { self.definition.enter(self.function, self.receiver.get(), self.frame(), RESUME) } {
            Ok(result) if result.is_undef() => self.status.set(Status::Suspended),
            result => return self.finish(result).map(|()| false),
        }
        Ok(true)
    }

    #[inline(never)]
    fn finish(&self, result: Throws<Value>) -> Throws<()> {
        self.status.set(Status::Finished);
        self.release_frame();
        self.result.set(result?.into_dereferenced());
        check_pending()
    }

    fn release_frame(&self) {
        self.end_delegation();
        for slot in self.saved_values() {
            drop(slot.take());
        }
        self.saved.set(0);
        // SAFETY: the generator retained it.
        unsafe { self.receiver.replace(Receiver::NONE).release() };
    }

    #[inline(always)]
    fn start(&self) -> Throws<()> {
        if self.status.get() == Status::Unstarted { self.run_to_first_yield() } else { Ok(()) }
    }

    #[inline(never)]
    fn run_to_first_yield(&self) -> Throws<()> {
        let result = self.resume();
        self.is_at_first_yield.set(true);
        result
    }

    pub fn refuse_if_closed(&self) -> Throws<()> {
        match self.status.get() {
            Status::Finished if !self.is_at_first_yield.get() || self.result.is_undef() => {
                Err(throw_new("Exception", "Cannot traverse an already closed generator"))
            }
            _ => Ok(()),
        }
    }

    pub fn rewind(&self) -> Throws<()> {
        self.start()?;
        if self.is_at_first_yield.get() {
            Ok(())
        } else {
            Err(throw_new("Exception", "Cannot rewind a generator that was already run"))
        }
    }

    #[inline(always)]
    pub fn valid(&self) -> Throws<bool> {
        self.start().map(|()| self.status.get() != Status::Finished)
    }

    #[inline(always)]
    pub fn current(&self) -> Throws<Value> {
        if self.is_at_own_yield() { Ok(self.value.get()) } else { self.element_otherwise(|generator| &generator.value) }
    }

    #[inline(always)]
    fn is_at_own_yield(&self) -> bool {
        self.status.get() == Status::Suspended && !self.is_delegating.get()
    }

    #[inline(never)]
    fn element_otherwise(&self, part: impl FnOnce(&Generator) -> &Slot) -> Throws<Value> {
        Ok(if self.valid()? { part(self.innermost()).get() } else { Value::NULL })
    }

    pub fn current_stored(&self) -> Throws<Value> {
        Ok(if self.valid()? { self.innermost().value.stored() } else { Value::NULL })
    }

    #[inline(always)]
    pub fn key(&self) -> Throws<Value> {
        if self.is_at_own_yield() { Ok(self.key.get()) } else { self.element_otherwise(|generator| &generator.key) }
    }

    #[inline(always)]
    pub fn advance(&self) -> Throws<()> {
        self.start().and_then(|()| self.resume())
    }

    /// Advances one that has started, and says whether it has an element.
    #[inline(always)]
    pub fn proceed(&self) -> Throws<bool> {
        if !self.is_at_own_yield() {
            return self.resume_otherwise();
        }
        self.is_at_first_yield.set(false);
        let is_suspended = self.run()?;
        if is_suspended && self.is_delegating.get() { self.resume_otherwise() } else { Ok(is_suspended) }
    }

    #[inline(never)]
    fn resume_otherwise(&self) -> Throws<bool> {
        self.resume().map(|()| self.status.get() != Status::Finished)
    }

    /// Runs the `finally` blocks of a generator that will never be resumed.
    pub fn destroy(&self) {
        if self.status.get() == Status::Suspended && !self.skips_finally.get() {
            pending::suspended(|| {
                self.is_closing.set(true);
                self.end_delegation();
                pending::raise(Pending::Destruction);
                if self.resume().is_err() && pending::inspect(|pending| matches!(pending, Some(Pending::Destruction))) {
                    pending::take();
                }
            });
        }
    }

    pub fn empty(&self) {
        self.status.set(Status::Finished);
        self.release_frame();
        // The record itself is never dropped, so the list's buffer goes here.
        drop(self.delegates.take());
        for slot in [&self.closure, &self.value, &self.key, &self.received, &self.result] {
            drop(slot.take());
        }
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        let own = [&self.closure, &self.value, &self.key, &self.received, &self.result];
        for slot in own.into_iter().chain(self.saved_values()) {
            tracer.slot(slot);
        }
        if let Some(object) = self.receiver.get().object() {
            tracer.object(object);
        }
        self.trace_delegation(tracer);
    }
}

#[cold]
#[inline(never)]
fn already_running() -> Thrown {
    error("Cannot resume an already running generator")
}
