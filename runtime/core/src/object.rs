//! Objects: declared slots, dynamic properties and native state.

pub mod container;
mod field;
pub(crate) mod ids;
pub mod lazy;
pub(crate) mod lifetime;
mod listing;
pub(crate) mod lookup;
mod overload;
pub(crate) mod read;
pub mod weak;
pub(crate) mod write;

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::cmp::Ordering;
use std::mem::ManuallyDrop;

pub use self::field::Field;
pub use self::listing::{Member, unmangle};
pub use self::overload::{Access, Overloads};
use crate::abi::operator::BinaryOp;
use crate::array::AsKey;
use crate::call::callable::CallableData;
use crate::error::error;
use crate::value::counted::{Counted, Head};
use crate::value::slot::Slot;
use crate::{Array, Class, Str, Throws, Tracer, Value};

/// State that a built-in class keeps on its objects. It is shared, so what changes goes in a `Cell` or a `RefCell`.
pub trait Native: Any {
    /// The state of a clone, or `None` if it starts without one.
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        None
    }

    /// Shows the collector each value that this owns, at most once. One that is left out only keeps cycles alive.
    fn trace(&self, _tracer: &mut Tracer) {}

    /// Replaces the ordinary [properties](Object::mangled_properties) in casts and dumps.
    fn properties(&self, _object: &Object) -> Throws<Option<Array>> {
        Ok(None)
    }

    /// Whether `foreach` and `get_object_vars` see [`Native::properties`] too.
    fn lists_properties(&self) -> bool {
        false
    }

    /// Whether they, and `json_encode`, see the virtual properties that the built-in class declares.
    fn lists_virtual_properties(&self) -> bool {
        true
    }

    fn overloads(&self) -> Option<&dyn Overloads> {
        None
    }

    /// A property that lives in this state. It hides a dynamic one of that name.
    fn property(&self, _name: &[u8]) -> Option<Value> {
        None
    }

    /// Whether assigning to that [property](Native::property) goes to [`Native::assign`].
    fn is_assignable(&self, _name: &[u8]) -> bool {
        false
    }

    fn assign(&self, _name: &[u8], _value: &Value) -> Throws<()> {
        Ok(())
    }

    /// Replaces [`Native::properties`] in `var_dump` and `print_r`.
    fn debug_properties(&self, _object: &Object) -> Throws<Option<Array>> {
        Ok(None)
    }

    /// Replaces the ordinary comparison, where the left object has this state.
    fn compare(&self, _left: &Object, _right: &Object) -> Throws<Option<Ordering>> {
        Ok(None)
    }

    /// The same where one side has this state, and the other is not an object that decides for itself.
    fn compare_values(&self, _left: &Value, _right: &Value) -> Throws<Option<Ordering>> {
        Ok(None)
    }

    /// What an operator other than `.` gives, where either operand has this state. `-$a` is `$a * -1`, `$a++` adds 1.
    fn operate(&self, _op: BinaryOp, _left: &Value, _right: &Value) -> Throws<Option<Value>> {
        Ok(None)
    }

    /// What `~` gives.
    fn complement(&self) -> Option<Value> {
        None
    }

    /// What the object is as a number. `wanted` is [`Tag::Int`](crate::Tag::Int) or `Float` for a cast, and `None` in arithmetic.
    fn to_number(&self, _wanted: Option<crate::Tag>) -> Throws<Option<crate::Number>> {
        Ok(None)
    }

    /// What the object is as a condition.
    fn is_truthy(&self) -> bool {
        true
    }
}

/// What most objects do without.
struct Extra {
    /// An array.
    dynamic: Slot,
    native: OnceCell<Box<dyn Native>>,
    cursor: Cell<usize>,
}

/// An [`ObjectLayout`](sengi_abi::layout::ObjectLayout).
#[repr(C)]
pub(crate) struct ObjectData {
    pub head: Head,
    pub class: Class,
    pub id: u32,
    /// The size of the block.
    pub size: u32,
    extra: Cell<*mut Extra>,
}

const _: () =
    assert!(std::mem::offset_of!(ObjectData, extra) == std::mem::offset_of!(sengi_abi::layout::ObjectLayout, extra));

#[derive(Clone)]
#[repr(transparent)]
pub struct Object(pub(crate) Counted<ObjectData>);

impl Object {
    #[inline(always)]
    pub fn class(&self) -> Class {
        self.0.class
    }

    /// As `spl_object_id` gives it.
    #[inline]
    pub fn id(&self) -> i64 {
        self.0.id.into()
    }

    #[inline]
    pub fn is_instance_of(&self, class: Class) -> bool {
        self.class().is_subclass_of(class)
    }

    /// `instanceof` by name, without autoloading.
    pub fn is_a(&self, class: &str) -> bool {
        Class::loaded(class.as_bytes()).is_some_and(|class| self.is_instance_of(class))
    }

    #[inline]
    pub fn is_closure(&self) -> bool {
        self.0.head.shape.get() == sengi_abi::layout::CLOSURE_SHAPE
    }

    #[inline]
    pub(crate) fn as_closure(&self) -> Option<&CallableData> {
        // SAFETY: the shape says so.
        self.is_closure().then(|| unsafe { &*self.0.as_ptr().cast() })
    }

    /// The name of an enum case.
    pub fn case_name(&self) -> Option<Str> {
        self.class().is_enum().then(|| self.slot(0).get().into_str())?
    }

    /// The value of a backed enum's case, and otherwise null.
    pub fn case_value(&self) -> Value {
        match self.slots() {
            [_, value, ..] if self.class().is_enum() => value.get(),
            _ => Value::NULL,
        }
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> &[Slot] {
        // SAFETY: an object's slots follow its header.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().add(1).cast(), self.class().slot_count()) }
    }

    #[inline(always)]
    pub(crate) fn slot(&self, index: usize) -> &Slot {
        &self.slots()[index]
    }

    #[inline(always)]
    pub(crate) fn has_only_slots(&self) -> bool {
        self.extra().is_none()
    }

    #[inline(always)]
    fn extra(&self) -> Option<&Extra> {
        // SAFETY: the pointer is null or owns a block, which is only freed once nothing can use the object.
        unsafe { self.0.extra.get().as_ref() }
    }

    #[inline]
    fn ensure_extra(&self) -> &Extra {
        if self.extra().is_none() {
            let extra =
                Extra { dynamic: Slot::new(Array::new().into()), native: OnceCell::new(), cursor: Cell::new(0) };
            self.0.extra.set(crate::heap::allocate(size_of::<Extra>()).cast());
            // SAFETY: the block is new.
            unsafe { self.0.extra.get().write(extra) };
        }
        // SAFETY: as for `extra`, and it is not null now.
        unsafe { &*self.0.extra.get() }
    }

    /// Where `current($object)` and its kin stand.
    pub fn cursor(&self) -> &Cell<usize> {
        &self.ensure_extra().cursor
    }

    /// The array of the dynamic properties. Numeric names are integer keys in it.
    pub(crate) fn dynamic_slot(&self) -> &Slot {
        &self.ensure_extra().dynamic
    }

    #[inline]
    pub(crate) fn dynamic_property(&self, name: &Str) -> Option<Value> {
        self.native_state().and_then(|native| native.property(name)).or_else(|| self.stored_dynamic_property(name))
    }

    #[inline]
    fn stored_dynamic_property(&self, name: &Str) -> Option<Value> {
        self.extra()?.dynamic.peek(|properties| properties.as_array()?.lookup(name.as_key()).dereferenced().defined())
    }

    /// A dynamic property as it is stored, or `Undef`, where [a glance](Array::glance) finds that out.
    #[inline(always)]
    pub(crate) fn glance_at_dynamic(&self, name: &Str) -> Option<ManuallyDrop<Value>> {
        let extra = self.extra().filter(|extra| extra.native.get().is_none())?;
        let name = ManuallyDrop::new(Value::from(ManuallyDrop::into_inner(name.lend())));
        extra.dynamic.peek(|properties| properties.as_array()?.glance(&name))
    }

    pub fn dynamic_properties(&self) -> Array {
        self.extra().and_then(|extra| extra.dynamic.stored().into_array()).unwrap_or_default()
    }

    pub fn set_dynamic_properties(&self, properties: Array) {
        if !properties.is_empty() || self.extra().is_some() {
            self.dynamic_slot().set(properties.into());
        }
    }

    /// Stores a dynamic property, which may be a reference, without any check.
    pub fn insert_dynamic_property(&self, name: &Str, value: Value) {
        let replaced = self.dynamic_slot().edit(|properties| {
            let properties = properties.as_array_mut()?;
            let old = properties.get_stored(name);
            properties.insert(name, value);
            old
        });
        drop(replaced);
    }

    #[inline]
    pub(crate) fn native_state(&self) -> Option<&dyn Native> {
        self.extra()?.native.get().map(Box::as_ref)
    }

    /// The native state, if there is one of this type.
    #[inline]
    pub fn native<T: Native>(&self) -> Option<&T> {
        (self.native_state()? as &dyn Any).downcast_ref()
    }

    /// The native state, made now if there is none. An object keeps its first state for good.
    #[inline]
    pub fn native_or<T: Native>(&self, make: impl FnOnce() -> T) -> &T {
        self.native().unwrap_or_else(|| {
            self.set_native(make());
            self.native().expect("a class keeps one type of native state")
        })
    }

    /// Gives the object its native state, unless it has one.
    #[inline]
    pub fn set_native(&self, state: impl Native) {
        drop(self.ensure_extra().native.set(Box::new(state)));
    }

    /// Calls a method whatever its visibility, or `__call`, or throws.
    pub fn call_method<const N: usize>(&self, name: &str, arguments: [Value; N]) -> Throws<Value> {
        match self.class().method(name.as_bytes()) {
            Some(method) => method.call_on(self, arguments),
            None => crate::call::method::find(self.class(), &name.into(), None)?.call_on(self, arguments),
        }
    }

    /// `(string)`.
    pub fn to_str(&self) -> Throws<Str> {
        let unfit = || error(format_args!("Object of class {} could not be converted to string", self.class()));
        self.class().magic.to_string.ok_or_else(unfit)?.call_on(self, [])?.into_str().ok_or_else(unfit)
    }

    /// Runs `walk` unless a walk is inside this object already, which gives `None`.
    pub fn guard_recursion<R>(&self, walk: impl FnOnce() -> R) -> Option<R> {
        self.0.head.guard_recursion(walk)
    }
}

/// `===`.
impl PartialEq for Object {
    #[inline]
    fn eq(&self, other: &Object) -> bool {
        self.0.as_ptr() == other.0.as_ptr()
    }
}
