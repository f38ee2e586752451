//! Generators: the state around a compiled state machine, and `yield from`.

use std::cell::Cell;
use std::mem::offset_of;
use std::ptr;

use sengi_abi::layout::RESUME;

use super::Iteration;
use crate::call::{Definition, Receiver};
use crate::class::known;
use crate::error::pending::{self, Pending};
use crate::error::{check_pending, error, is_pending, throw, throw_new};
use crate::value::counted::Flags;
use crate::value::slot::Slot;
use crate::{Array, Function, Object, Throws, Tracer, Value, View, builtin, stack};

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Unstarted,
    Suspended,
    Running,
    Finished,
}

/// What `yield from` draws on.
enum Source {
    /// With the position that comes next.
    Array(Array, usize),
    Iterator(Iteration),
    Generator(Object),
}

/// Follows a generator's object header, and is followed by the saved values.
#[repr(C)]
pub struct Generator {
    definition: &'static Definition,
    /// Null unless the function's scope is dynamic.
    function: *const Function,
    /// Keeps the function alive.
    closure: Slot,
    receiver: Cell<Receiver>,
    key: Slot,
    value: Slot,
    received: Slot,
    result: Slot,
    source: Cell<Option<Box<Source>>>,
    next_key: Cell<i64>,
    status: Cell<Status>,
    is_delegating: Cell<bool>,
    /// The line of the `yield from` that waits for another generator.
    line: Cell<u32>,
    /// Whether the source has yet to give its first element.
    is_source_fresh: Cell<bool>,
    is_at_first_yield: Cell<bool>,
    is_closing: Cell<bool>,
    // A `GeneratorFrame`.
    state: Cell<u64>,
    saved: Cell<usize>,
}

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
    let function = function.filter(|_| definition.has_dynamic_scope());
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
        next_key: Cell::new(0),
        status: Cell::new(Status::Unstarted),
        is_delegating: Cell::new(false),
        line: Cell::new(0),
        is_source_fresh: Cell::new(false),
        is_at_first_yield: Cell::new(false),
        is_closing: Cell::new(false),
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
        self.state.as_ptr().cast()
    }

    /// # Safety
    /// The pointer came from [`Generator::frame`], and the generator is running.
    #[inline(always)]
    pub unsafe fn of_frame<'a>(frame: *mut Value) -> &'a Generator {
        // SAFETY: the caller's promise.
        unsafe { &*frame.byte_sub(offset_of!(Generator, state)).cast() }
    }

    fn saved_values(&self) -> &[Slot] {
        // SAFETY: compiled code has saved that many values behind the record.
        unsafe { std::slice::from_raw_parts(ptr::from_ref(self).add(1).cast(), self.saved.get()) }
    }

    fn with_source<R>(&self, look: impl FnOnce(Option<&Source>) -> R) -> R {
        let source = self.source.take();
        let result = look(source.as_deref());
        self.source.set(source);
        result
    }

    fn inner(&self) -> Option<Object> {
        self.with_source(|source| if let Some(Source::Generator(inner)) = source { Some(inner.clone()) } else { None })
    }

    /// The generator whose element is the current one.
    #[inline(always)]
    fn innermost(&self) -> &Generator {
        let mut generator = self;
        // SAFETY: each generator keeps its source alive, and callers run no PHP code while they use the result.
        while let Some(Source::Generator(inner)) = unsafe { (*generator.source.as_ptr()).as_deref() }
            && let Some(inner) = state(inner)
        {
            generator = inner;
        }
        generator
    }

    pub fn yields_references(&self) -> bool {
        self.definition.signature.returns_reference
    }

    #[inline]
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

    pub fn delegate(&self, source: &Value) -> Throws<()> {
        if self.is_closing.get() {
            return Err(error("Cannot use \"yield from\" in a force closed generator"));
        }
        let source = match source.view() {
            View::Array(array) => Source::Array(array.clone(), 0),
            View::Object(object) if let Some(inner) = state(object) => match inner.status.get() {
                Status::Finished if inner.result.is_undef() => {
                    return Err(error(
                        "Generator passed to yield from was aborted without proper return and is unable to continue",
                    ));
                }
                _ if ptr::eq(inner.innermost(), self) || inner.status.get() == Status::Running => {
                    return Err(error("Impossible to yield from the Generator being currently run"));
                }
                _ => {
                    self.line.set(stack::frames().next().map_or(0, |frame| frame.line));
                    Source::Generator(object.clone())
                }
            },
            View::Object(object) if object.class().is_traversable() => {
                let iteration = Iteration::of(object)?;
                iteration.rewind()?;
                Source::Iterator(iteration)
            }
            _ => return Err(error("Can use \"yield from\" only with arrays and Traversables")),
        };
        self.source.set(Some(Box::new(source)));
        self.is_delegating.set(true);
        self.is_source_fresh.set(true);
        Ok(())
    }

    /// Runs to the next element. With an exception pending, the current `yield` throws it.
    #[inline(always)]
    fn resume(&self) -> Throws<()> {
        match self.status.get() {
            Status::Finished => return check_pending(),
            Status::Running => return Err(error("Cannot resume an already running generator")),
            _ => self.status.set(Status::Running),
        }
        self.is_at_first_yield.set(false);
        while !(self.is_delegating.get() && self.draw()) {
            // SAFETY: this is how the ABI resumes a generator, which is not running yet.
            let result = unsafe { self.definition.enter(self.function, self.receiver.get(), self.frame(), RESUME) };
            match result {
                Ok(result) if result.is_undef() && self.is_delegating.get() => {}
                Ok(result) if result.is_undef() => break,
                result => return self.finish(result),
            }
        }
        self.status.set(Status::Suspended);
        Ok(())
    }

    #[inline(never)]
    fn finish(&self, result: Throws<Value>) -> Throws<()> {
        self.status.set(Status::Finished);
        self.release_frame();
        self.result.set(result?.into_dereferenced());
        check_pending()
    }

    fn release_frame(&self) {
        self.is_delegating.set(false);
        drop(self.source.take());
        self.saved_values().iter().for_each(|slot| drop(slot.take()));
        self.saved.set(0);
        // SAFETY: the generator retained it.
        unsafe { self.receiver.replace(Receiver::NONE).release() };
    }

    /// Takes the source's next element, or else ends `yield from`.
    #[inline(never)]
    fn draw(&self) -> bool {
        let is_fresh = self.is_source_fresh.replace(false);
        let has_element = match self.inner() {
            Some(inner) => state(&inner).map_or(Ok(false), |inner| self.draw_from_generator(inner, is_fresh)),
            None => check_pending().and_then(|()| self.draw_from_iterable(is_fresh)),
        };
        if !matches!(has_element, Ok(true)) {
            self.is_delegating.set(false);
            drop(self.source.take());
        }
        self.is_delegating.get()
    }

    fn draw_from_generator(&self, inner: &Generator, is_fresh: bool) -> Throws<bool> {
        let was_finished = inner.status.get() == Status::Finished;
        let plain = Function::new(self.definition, None);
        // SAFETY: the generator keeps its function alive.
        let function = unsafe { self.function.as_ref() }.unwrap_or(&plain);
        let step = || if is_fresh && !is_pending() { inner.start() } else { inner.resume() };
        stack::as_if_inside(function, self.receiver.get(), self.line.get(), step)?;
        if inner.status.get() != Status::Finished {
            return Ok(true);
        }
        if was_finished && inner.result.is_undef() {
            return Err(throw_new(
                "ClosedGeneratorException",
                "Generator yielded from aborted, no return value available",
            ));
        }
        self.received.set(inner.result.get());
        Ok(false)
    }

    fn draw_from_iterable(&self, is_fresh: bool) -> Throws<bool> {
        let mut source = self.source.take();
        let element = match source.as_deref_mut() {
            Some(Source::Array(array, next)) => array.position_from(*next).map(|position| {
                *next = position + 1;
                (array.value_at(position).unwrap_or_default(), array.key_at(position).into())
            }),
            Some(Source::Iterator(iteration)) => {
                if !is_fresh {
                    iteration.advance()?;
                }
                if iteration.valid()? { Some((iteration.current()?, iteration.key()?)) } else { None }
            }
            _ => None,
        };
        self.source.set(source);
        self.received.set(Value::NULL);
        Ok(element.map(|(value, key)| (self.value.set(value), self.key.set(key))).is_some())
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
        Ok(if self.valid()? { self.innermost().value.get() } else { Value::NULL })
    }

    pub fn current_stored(&self) -> Throws<Value> {
        Ok(if self.valid()? { self.innermost().value.stored() } else { Value::NULL })
    }

    #[inline]
    pub fn key(&self) -> Throws<Value> {
        Ok(if self.valid()? { self.innermost().key.get() } else { Value::NULL })
    }

    #[inline(always)]
    pub fn advance(&self) -> Throws<()> {
        self.start().and_then(|()| self.resume())
    }

    /// Runs the `finally` blocks of a generator that will never be resumed.
    pub fn destroy(&self) {
        if self.status.get() == Status::Suspended {
            pending::suspended(|| {
                self.is_closing.set(true);
                self.is_delegating.set(false);
                drop(self.source.take());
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
        [&self.closure, &self.value, &self.key, &self.received, &self.result]
            .into_iter()
            .for_each(|slot| drop(slot.take()));
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        let own = [&self.closure, &self.value, &self.key, &self.received, &self.result];
        own.into_iter().chain(self.saved_values()).for_each(|slot| tracer.slot(slot));
        self.receiver.get().object().inspect(|object| tracer.object(object));
        self.with_source(|source| match source {
            Some(Source::Array(array, _)) => tracer.array(array),
            Some(Source::Iterator(Iteration { object, .. }) | Source::Generator(object)) => tracer.object(object),
            None => {}
        });
    }
}

fn generator(this: &Object) -> &Generator {
    state(this).expect("only the runtime makes generators")
}

#[builtin(name = "Generator::rewind")]
fn rewind(this: &Object) -> Throws<()> {
    generator(this).rewind()
}

#[builtin(name = "Generator::valid")]
fn valid(this: &Object) -> Throws<bool> {
    generator(this).valid()
}

#[builtin(name = "Generator::current")]
fn current(this: &Object) -> Throws<Value> {
    generator(this).current()
}

#[builtin(name = "Generator::key")]
fn key(this: &Object) -> Throws<Value> {
    generator(this).key()
}

#[builtin(name = "Generator::next")]
fn next(this: &Object) -> Throws<()> {
    generator(this).advance()
}

#[builtin(name = "Generator::send")]
fn send(this: &Object, value: &Value) -> Throws<Value> {
    let generator = generator(this);
    if generator.valid()? && generator.status.get() != Status::Running {
        generator.innermost().received.set(value.clone());
    }
    generator.resume().and_then(|()| generator.current())
}

#[builtin(name = "Generator::throw")]
fn throw_into(this: &Object, #[php("Throwable")] exception: &Object) -> Throws<Value> {
    let generator = generator(this);
    let started = generator.start();
    throw(exception.clone());
    started.and_then(|()| generator.resume()).and_then(|()| generator.current())
}

#[builtin(name = "Generator::getReturn")]
fn result(this: &Object) -> Throws<Value> {
    let generator = generator(this);
    generator.start()?;
    generator
        .result
        .get()
        .defined()
        .ok_or_else(|| throw_new("Exception", "Cannot get return value of a generator that hasn't returned"))
}

#[builtin(name = "Generator::__debugInfo")]
fn debug_info(this: &Object) -> Array {
    let generator = generator(this);
    let (definition, is_finished) = (generator.definition, generator.status.get() == Status::Finished);
    let class = definition.home().filter(|_| !definition.name.starts_with(b"{"));
    let name = class.map_or_else(|| definition.name.to_string(), |class| format!("{class}::{}", definition.name));
    Array::from_iter([("function", (!is_finished).then_some(name))])
}
