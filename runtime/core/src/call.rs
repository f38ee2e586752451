//! Functions, and calling them from the runtime.

pub(crate) mod arguments;
pub(crate) mod callable;
mod closure;
mod definition;
mod markers;
pub(crate) mod method;
mod resolve;
mod site;
pub mod table;
mod trampoline;

use std::cell::{Cell, OnceCell};
use std::ptr;

use sengi_abi::declaration::{Modifiers, Signature, Visibility};
use sengi_abi::layout::{CLASS_KIND, FunctionPrefix, RawValue};

pub use self::arguments::take_named_arguments;
pub use self::callable::Callable;
pub use self::definition::{Code, Definition};
pub use self::markers::is_result_discarded;
pub use self::site::as_if_written_at;
use crate::builtin::{Arguments, Builtin, finish};
use crate::error::{check_pending, error};
use crate::global::leak;
use crate::process::foresight;
use crate::scope::Scope;
use crate::value::counted::Head;
use crate::value::opaque::Opaque;
use crate::value::slot::Slot;
use crate::{Array, Class, Object, Str, Tag, Throws, Value, stack};

/// What a function is called on, lent: an object, a class or nothing. Some built-ins get a scope or an array.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Receiver(*const Head);

impl Receiver {
    pub(crate) const NONE: Receiver = Receiver(ptr::null());

    /// # Safety
    /// `T` is the owning pointer for that kind.
    #[inline(always)]
    unsafe fn as_kind<T>(&self, kind: u8) -> Option<&T> {
        // SAFETY: a receiver is null or lent, and the pointer types are transparent.
        unsafe { self.0.as_ref().filter(|head| head.kind == kind).map(|_| &*ptr::from_ref(self).cast()) }
    }

    #[inline(always)]
    pub(crate) fn object(&self) -> Option<&Object> {
        // SAFETY: the kind goes with the type.
        unsafe { self.as_kind(Tag::Object as u8) }
    }

    /// The class, or the object's.
    #[inline]
    pub(crate) fn class(&self) -> Option<Class> {
        // SAFETY: the kind goes with the type.
        self.object().map(Object::class).or_else(|| unsafe { self.as_kind(CLASS_KIND).copied() })
    }

    pub(crate) fn array(&self) -> Option<&Array> {
        // SAFETY: the kind goes with the type.
        unsafe { self.as_kind(Tag::Array as u8) }
    }

    pub(crate) fn scope(&self) -> Option<&Scope> {
        // SAFETY: the only `Opaque` that is ever a receiver is a scope.
        unsafe { self.as_kind::<&Opaque<Scope>>(Tag::Opaque as u8).map(|record| &record.state) }
    }

    /// What a method that is called on an object keeps of it.
    pub(crate) fn of_method(method: &Function, object: &Object) -> Receiver {
        if method.is_static() { Some(object.class()).into() } else { object.into() }
    }

    /// Only the class, as a static function keeps it.
    #[inline]
    pub(crate) fn without_object(self) -> Receiver {
        self.class().into()
    }

    #[inline]
    pub(crate) fn retain(self) -> Receiver {
        if let Some(object) = self.object() {
            object.0.head.retain();
        }
        self
    }

    /// # Safety
    /// The receiver was [retained](Self::retain).
    #[inline]
    pub(crate) unsafe fn release(self) {
        // SAFETY: the caller gives up its count.
        drop(self.object().map(|object| unsafe { ptr::read(object) }));
    }
}

impl From<&Object> for Receiver {
    #[inline(always)]
    fn from(object: &Object) -> Receiver {
        Receiver(object.0.as_ptr().cast())
    }
}

impl From<Option<Class>> for Receiver {
    #[inline(always)]
    fn from(class: Option<Class>) -> Receiver {
        class.map_or(Receiver::NONE, |class| Receiver(ptr::from_ref(class.data()).cast()))
    }
}

pub(crate) type GenericEntry = unsafe extern "C" fn(*const Function, Receiver, *mut Value, usize) -> RawValue;

/// A function, a method as one class has it, or the function inside one closure.
#[repr(C)]
pub struct Function {
    entry: Cell<GenericEntry>,
    by_reference: u64,
    scope: Option<Class>,
    /// Null unless the record is inside a closure.
    captures: *mut Value,
    minds_discarding: usize,
    definition: &'static Definition,
    /// The topmost method that this one overrides or implements.
    prototype: Cell<Option<&'static Function>>,
    statics: OnceCell<Box<Statics>>,
}

const _: () =
    assert!(std::mem::offset_of!(Function, minds_discarding) == std::mem::offset_of!(FunctionPrefix, minds_discarding));

/// The `static` variables of a function.
pub(crate) struct Statics(Box<[Slot]>);

impl Function {
    #[inline]
    pub(crate) fn new(definition: &'static Definition, scope: Option<Class>) -> Function {
        let Definition { by_reference, minds_discarding, .. } = *definition;
        let (entry, minds_discarding) = (definition.entry.clone(), minds_discarding.into());
        let (captures, prototype, statics) = (ptr::null_mut(), Cell::new(None), OnceCell::new());
        Function { entry, by_reference, scope, captures, minds_discarding, definition, prototype, statics }
    }

    /// Makes this record, and those that are made from its definition later, go straight to other code.
    pub(crate) fn redirect(&self, entry: GenericEntry) {
        self.entry.set(entry);
        self.definition.redirect(entry);
    }

    pub(crate) fn of_builtin(builtin: &'static Builtin, scope: Option<Class>) -> &'static Function {
        leak(Function::new(leak(Definition::builtin(builtin)), scope))
    }

    #[inline]
    pub fn definition(&self) -> &'static Definition {
        foresight::note(self.definition)
    }

    /// The class that `self` names in it.
    #[inline]
    pub fn scope(&self) -> Option<Class> {
        self.scope
    }

    pub fn name(&self) -> &'static Str {
        &self.definition.name
    }

    /// `f` or `Class::f`.
    pub fn qualified_name(&self) -> Str {
        self.scope.map_or_else(|| self.name().clone(), |class| Str::formatted(format_args!("{class}::{}", self.name())))
    }

    pub fn signature(&self) -> &'static Signature {
        self.definition.signature
    }

    pub fn visibility(&self) -> Visibility {
        self.definition.visibility
    }

    #[inline]
    pub fn is_static(&self) -> bool {
        self.definition.is_static()
    }

    pub fn is_abstract(&self) -> bool {
        self.definition.modifiers.contains(Modifiers::ABSTRACT)
    }

    pub fn prototype(&self) -> Option<&'static Function> {
        self.prototype.get()
    }

    pub(crate) fn set_prototype(&self, prototype: &'static Function) {
        self.prototype.set(Some(prototype));
    }

    pub fn is_visible_from(&self, scope: Option<Class>) -> bool {
        match self.visibility() {
            Visibility::Public => true,
            Visibility::Private => self.scope == scope,
            Visibility::Protected => {
                let root = self.prototype().map_or(self.scope, Function::scope);
                self.scope == scope || root.is_some_and(|root| root.is_related_to(scope))
            }
        }
    }

    /// Whether the argument at a position goes by reference, or prefers to.
    #[inline]
    pub fn takes_reference(&self, position: usize) -> bool {
        self.by_reference >> position.min(63) & 1 != 0
    }

    pub(crate) fn minds_discarding(&self) -> bool {
        self.minds_discarding != 0
    }

    /// Its `static` variables: its own where its scope is dynamic, and otherwise its declaration's.
    pub(crate) fn statics(&self) -> &[Slot] {
        let cell = if self.definition.has_dynamic_scope() { &self.statics } else { &self.definition.statics };
        &cell.get_or_init(|| self.definition.blank_statics()).0
    }

    /// Its captured and `static` variables by name, as Reflection and `var_dump` show them.
    pub fn static_variables(&self) -> Array {
        let Some(declaration) = self.definition.declaration() else { return Array::new() };
        let statics = declaration.statics.iter().zip(self.statics()).map(|((name, first), slot)| {
            let value = slot.peek(Value::copied_element).defined();
            (&**name, value.or_else(|| first.as_ref().map(Value::from)).unwrap_or_default())
        });
        let mut variables = self.captured_variables();
        for (name, value) in statics {
            variables.insert(name, value);
        }
        variables
    }

    /// A closure's captured variables by name.
    pub fn captured_variables(&self) -> Array {
        let names = self.definition.declaration().into_iter().flat_map(|declaration| &declaration.captures);
        names
            .zip(self.captures())
            .filter_map(|(name, value)| Some((&**name, value.copied_element().defined()?)))
            .collect()
    }

    #[inline]
    fn captures(&self) -> &[Value] {
        if self.captures.is_null() {
            &[]
        } else {
            // SAFETY: a closure's record points at its captures, which do not change.
            unsafe { std::slice::from_raw_parts(self.captures, self.definition.capture_count) }
        }
    }

    /// Calls the generic entry.
    ///
    /// # Safety
    /// The entry may take over `count` values, which are references exactly where it wants them.
    #[inline(always)]
    pub(crate) unsafe fn enter(&self, receiver: Receiver, arguments: *mut Value, count: usize) -> Throws<Value> {
        // SAFETY: the caller's promise.
        unsafe { run(self.entry.get(), self, receiver, arguments, count) }
    }

    /// Calls with values, or with references where it wants them. The result may be a reference.
    #[inline(always)]
    pub(crate) fn call_stored<const N: usize>(&self, receiver: Receiver, mut arguments: [Value; N]) -> Throws<Value> {
        if self.by_reference != 0 || arguments.iter().any(|argument| argument.tag() == Tag::Ref) {
            self.adapt_all(&mut arguments)?;
        }
        check_pending()?;
        // SAFETY: the arguments are given up, and are references exactly where it wants them.
        let result = unsafe { self.enter(receiver, arguments.as_mut_ptr(), N) };
        std::mem::forget(arguments);
        result
    }

    /// Calls a method on an object of a class that has it.
    #[inline]
    pub fn call_on<const N: usize>(&self, object: &Object, arguments: [Value; N]) -> Throws<Value> {
        self.call_stored((&object.clone()).into(), arguments).map(Value::into_dereferenced)
    }
}

/// # Safety
/// The call keeps the [convention](sengi_abi::entry).
#[inline(always)]
unsafe fn run(
    entry: GenericEntry,
    function: *const Function,
    receiver: Receiver,
    arguments: *mut Value,
    count: usize,
) -> Throws<Value> {
    // SAFETY: the caller's promise. The result only means something if nothing is pending.
    unsafe {
        let result = entry(function, receiver, arguments, count);
        check_pending()?;
        Ok(std::mem::transmute::<RawValue, Value>(result))
    }
}

impl Definition {
    /// Calls the generic entry with a record that may be null.
    ///
    /// # Safety
    /// The call keeps the [convention](sengi_abi::entry).
    #[inline(always)]
    pub(crate) unsafe fn enter(
        &self,
        function: *const Function,
        receiver: Receiver,
        arguments: *mut Value,
        count: usize,
    ) -> Throws<Value> {
        // SAFETY: the caller's promise.
        unsafe { run(self.entry.get(), function, receiver, arguments, count) }
    }
}

/// Takes over the arguments of a generic entry.
///
/// # Safety
/// The caller owns `count` values there.
unsafe fn owned_arguments<'a>(arguments: *mut Value, count: usize) -> &'a mut [Value] {
    // SAFETY: the caller's promise. With no values the pointer may be anything.
    if count == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(arguments, count) } }
}

#[inline(always)]
fn into_raw(result: Value) -> RawValue {
    // SAFETY: the layouts agree, and the count goes to the caller.
    unsafe { std::mem::transmute(finish(result)) }
}

/// The generic entry of every built-in.
unsafe extern "C" fn enter_builtin(
    function: &Function,
    receiver: Receiver,
    arguments: *mut Value,
    count: usize,
) -> RawValue {
    // SAFETY: a generic entry owns its arguments, and these are dropped once.
    unsafe {
        let arguments = owned_arguments(arguments, count);
        let enter = |entry| stack::enter_builtin(function, entry, receiver, Arguments::new(arguments));
        let result = function.definition.direct_entry.map_or(Value::NULL, enter);
        ptr::drop_in_place(arguments);
        into_raw(result)
    }
}

/// The generic entry of a method that `__call` or `__callStatic` stands in for.
unsafe extern "C" fn enter_magic(
    function: &Function,
    receiver: Receiver,
    arguments: *mut Value,
    count: usize,
) -> RawValue {
    // SAFETY: a generic entry owns its arguments.
    let mut list = unsafe { Array::adopt_list(owned_arguments(arguments, count)) };
    if arguments::are_any_named() {
        crate::value::operator::add_missing(&mut list, &arguments::take_named_for(function.definition));
    }
    let Code::Magic { method, has_frame, .. } = function.definition.code else { return into_raw(Value::NULL) };
    trampoline::hold(function);
    markers::STAND_IN.set(function);
    let arguments = [function.name().into(), list.into()];
    let result = if has_frame {
        Ok(stack::enter_builtin(function, call_magic, receiver, Arguments::new(&arguments)))
    } else {
        method.call_stored(receiver, arguments)
    };
    markers::STAND_IN.set(ptr::null());
    // SAFETY: it was held above, and a caller that goes on using it holds it too.
    unsafe { trampoline::release(function) };
    into_raw(result.map_or(Value::NULL, Value::into_dereferenced))
}

/// Calls `__call` or `__callStatic` inside the frame of the function that stands in.
extern "C" fn call_magic(receiver: Receiver, arguments: Arguments) -> Value {
    // SAFETY: `enter_magic` has just set it, and holds the function.
    let method = unsafe { &*markers::STAND_IN.get() }.marked();
    method.call_list(receiver, arguments.all().to_vec()).unwrap_or(Value::NULL)
}

/// The generic entry of a method without a body.
unsafe extern "C" fn enter_abstract(function: &Function, _: Receiver, arguments: *mut Value, count: usize) -> RawValue {
    error(format_args!("Cannot call abstract method {}()", function.qualified_name()));
    // SAFETY: a generic entry owns its arguments.
    unsafe { ptr::drop_in_place(owned_arguments(arguments, count)) };
    into_raw(Value::NULL)
}

/// One of the entries above as a record holds it. They are only ever called through their record.
pub(crate) fn generic(entry: unsafe extern "C" fn(&Function, Receiver, *mut Value, usize) -> RawValue) -> GenericEntry {
    // SAFETY: a reference and a pointer are passed alike.
    unsafe { std::mem::transmute(entry) }
}
