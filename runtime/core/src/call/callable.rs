//! A function together with its receiver: a closure, or what any other callable resolves to.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr;

use sengi_abi::layout::CLOSURE_SHAPE;

use super::{Function, Receiver, trampoline};
use crate::class::known;
use crate::object::ObjectData;
use crate::value::counted::{Counted, Flags};
use crate::{Array, Class, Object, Str, Tag, Throws, Tracer, Value, View, heap};

/// A [`CallablePrefix`](sengi_abi::layout::CallablePrefix). Behind it, a closure expression has its function and
/// captures; anything else has the value that it was resolved from.
#[repr(C)]
pub(crate) struct CallableData {
    object: ObjectData,
    function: *const Function,
    pub(super) receiver: Cell<Receiver>,
}

const FIELDS: usize = size_of::<CallableData>() - size_of::<ObjectData>();

impl CallableData {
    #[inline(always)]
    fn tail<T>(&self) -> *mut T {
        ptr::from_ref(self).wrapping_add(1).cast_mut().cast()
    }

    #[inline(always)]
    pub fn function(&self) -> &Function {
        // SAFETY: the function is inside this record, inside the source, or lives for good.
        unsafe { &*self.function }
    }

    /// Whether it comes from a closure expression.
    #[inline(always)]
    pub fn owns_function(&self) -> bool {
        self.function == self.tail()
    }

    fn source(&self) -> Option<&Value> {
        // SAFETY: that is what follows where the function does not.
        (!self.owns_function()).then(|| unsafe { &*self.tail() })
    }

    /// # Safety
    /// The block is new and has room for the fields and a value.
    unsafe fn wrap(data: *mut CallableData, function: &Function, receiver: Receiver, source: Value) {
        trampoline::hold(function);
        // SAFETY: the caller's promise.
        unsafe {
            (&raw mut (*data).function).write(function);
            (&raw mut (*data).receiver).write(Cell::new(receiver.retain()));
            data.add(1).cast::<Value>().write(source);
        }
    }

    /// A closure for a function that lives for good.
    pub fn wrapping_closure(function: &Function, receiver: Receiver) -> Object {
        // SAFETY: `wrap` initialises all that follows the header.
        unsafe {
            let closure = Object::allocate(known::closure(), FIELDS + size_of::<Value>());
            closure.0.head.shape.set(CLOSURE_SHAPE);
            // A trampoline that was made only for this goes once it has been replaced.
            trampoline::hold(function);
            CallableData::wrap(closure.0.as_ptr().cast(), trampoline::for_closure(function), receiver, Value::NULL);
            trampoline::release(function);
            closure
        }
    }

    /// A closure with its own function, and a value for each variable that it captures.
    #[inline]
    pub fn owning_closure(mut function: Function, receiver: Receiver, captures: impl Iterator<Item = Value>) -> Object {
        let count = function.definition.capture_count;
        // SAFETY: the fields, the function and all its captures are written before anything else runs.
        unsafe {
            let closure =
                Object::allocate(known::closure(), FIELDS + size_of::<Function>() + count * size_of::<Value>());
            closure.0.head.shape.set(CLOSURE_SHAPE);
            let data = closure.0.as_ptr().cast::<CallableData>();
            let record = data.add(1).cast::<Function>();
            function.captures = record.add(1).cast();
            for (index, value) in captures.take(count).enumerate() {
                function.captures.add(index).write(value);
            }
            record.write(function);
            (&raw mut (*data).function).write(record);
            (&raw mut (*data).receiver).write(Cell::new(receiver.retain()));
            closure
        }
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        if let Some(object) = self.receiver.get().object() {
            tracer.object(object);
        }
        match self.source() {
            Some(source) => tracer.value(source),
            None => {
                for value in self.function().captures() {
                    tracer.value(value);
                }
                if let Some(statics) = self.function().statics.get() {
                    for slot in &statics.0 {
                        tracer.slot(slot);
                    }
                }
            }
        }
    }

    /// Releases what it holds.
    ///
    /// # Safety
    /// No code can reach it any more.
    #[inline]
    pub unsafe fn empty(&self) {
        // SAFETY: each part is taken out before it is dropped.
        unsafe {
            if self.owns_function() {
                let function = &mut *self.tail::<Function>();
                for index in 0..function.definition.capture_count {
                    drop(function.captures.add(index).replace(Value::NULL));
                }
                function.statics.take();
            } else {
                trampoline::release(self.function);
                drop(self.tail::<Value>().replace(Value::NULL));
            }
            self.receiver.replace(Receiver::NONE).release();
        }
    }
}

impl Function {
    /// The closure that the record is inside.
    pub(crate) fn owner(&self) -> Option<Object> {
        let closure = ptr::from_ref(self).cast::<CallableData>().wrapping_sub(1);
        // SAFETY: a record with captures follows its closure's fields.
        (!self.captures.is_null()).then(|| Object(unsafe { Counted::share(closure.cast()) }))
    }
}

/// # Safety
/// It is an `Opaque` whose count has reached zero.
pub(crate) unsafe fn free(data: *mut CallableData) {
    // SAFETY: the caller's promise.
    unsafe {
        (*data).empty();
        heap::free(data.cast(), size_of::<CallableData>() + size_of::<Value>());
    }
}

/// Something that can be called.
#[derive(Clone)]
#[repr(transparent)]
pub struct Callable(Value);

impl Callable {
    /// The function lives for good, or inside the source.
    pub(crate) fn new(function: &Function, receiver: Receiver, source: Value) -> Callable {
        let extra = FIELDS + size_of::<Value>();
        let record =
            ManuallyDrop::new(Counted::allocate(ObjectData::unlisted(Tag::Opaque, known::closure(), extra), extra));
        record.head.mark(Flags::CALLABLE);
        // SAFETY: the block is new, and its count moves into the value.
        unsafe {
            CallableData::wrap(record.as_ptr().cast(), function, receiver, source);
            Callable(Value::from_parts(Tag::Opaque, record.as_ptr() as u64))
        }
    }

    pub fn of_function(function: &'static Function) -> Callable {
        Callable::new(function, function.scope().into(), function.qualified_name().into())
    }

    /// The object's class must have the method.
    pub fn of_method(method: &'static Function, object: &Object) -> Callable {
        Callable::new(method, Receiver::of_method(method, object), Value::NULL)
    }

    /// The class must have the method, which must be static.
    pub fn of_static_method(method: &'static Function, class: Class) -> Callable {
        Callable::new(method, Some(class).into(), Value::NULL)
    }

    /// A closure, as it is.
    #[inline(always)]
    pub fn already_resolved(value: &Value) -> Option<&Callable> {
        let is_resolved = value.tag() == Tag::Opaque || value.as_object().is_some_and(Object::is_closure);
        // SAFETY: the type is transparent, and the only `Opaque` that gets to be an argument is a callable.
        is_resolved.then(|| unsafe { &*ptr::from_ref(value).cast() })
    }

    pub(crate) fn into_resolved(self) -> Value {
        self.0
    }

    #[inline(always)]
    pub(crate) fn data(&self) -> &CallableData {
        // SAFETY: both of its forms have this layout.
        unsafe { &*(self.0.payload() as *const CallableData) }
    }

    #[inline(always)]
    pub fn function(&self) -> &Function {
        self.data().function()
    }

    #[inline(always)]
    pub(crate) fn receiver(&self) -> Receiver {
        self.data().receiver.get()
    }

    pub fn this(&self) -> Option<Object> {
        self.receiver().object().cloned()
    }

    pub fn called_class(&self) -> Option<Class> {
        self.receiver().class()
    }

    /// Whether it is a closure expression, and not a named function or method.
    pub fn is_anonymous(&self) -> bool {
        !self.function().captures.is_null()
    }

    /// The value that the program gave.
    pub fn to_value(&self) -> Value {
        if self.0.tag() != Tag::Opaque {
            return self.0.clone();
        }
        match self.data().source() {
            Some(source) if source.is_null() => self.to_closure().into(),
            source => source.unwrap_or(&self.0).clone(),
        }
    }

    pub fn to_closure(&self) -> Object {
        let existing = self.0.as_object().cloned().or_else(|| self.function().owner());
        existing.unwrap_or_else(|| CallableData::wrapping_closure(self.function(), self.receiver()))
    }

    /// Whether both call the same function on the same receiver.
    #[inline]
    pub fn is_same(&self, other: &Callable) -> bool {
        self.function().is_same(other.function()) && self.receiver() == other.receiver()
    }

    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        tracer.value(&self.0);
    }

    /// An argument may be a reference, which only a parameter that wants one gets.
    #[inline(always)]
    pub fn call<const N: usize>(&self, arguments: [Value; N]) -> Throws<Value> {
        self.function().call_stored(self.receiver(), arguments).map(Value::into_dereferenced)
    }

    pub fn call_list(&self, arguments: Vec<Value>) -> Throws<Value> {
        self.function().call_list(self.receiver(), arguments).map(Value::into_dereferenced)
    }

    /// String keys are named arguments.
    pub fn call_with(&self, arguments: Array) -> Throws<Value> {
        self.function().call_array(self.receiver(), arguments).map(Value::into_dereferenced)
    }

    /// The name that `is_callable` gives for any value.
    pub fn name_of(value: &Value) -> Throws<Str> {
        let joined = |class: &[u8], method: &[u8]| Str::concat(&[class, b"::", method]);
        Ok(match value.view() {
            View::Array(array) => match (array.get(0), array.get(1).and_then(Value::into_str), array.len()) {
                (Some(target), Some(method), 2) => match target.view() {
                    View::String(class) => joined(class, &method),
                    View::Object(object) => joined(object.class().name(), &method),
                    _ => "Array".into(),
                },
                _ => "Array".into(),
            },
            View::Object(object) => match object.as_closure() {
                Some(closure) if closure.owns_function() => closure.function().name().clone(),
                Some(closure) => closure.function().qualified_name(),
                None => joined(object.class().name(), b"__invoke"),
            },
            _ => value.to_str()?,
        })
    }
}
