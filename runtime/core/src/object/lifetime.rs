//! Making, cloning, destructing and freeing objects.

use std::cell::Cell;
use std::ptr;

use sengi_abi::declaration::{ClassKind, Modifiers, Visibility};

use super::{Object, ObjectData, ids, weak, write};
use crate::class::Traits;
use crate::error::{error, exception, pending, warn};
use crate::iteration::generator;
use crate::value::counted::{Counted, Flags, Head, release_held};
use crate::value::slot::Slot;
use crate::{Array, Callable, Class, Global, Tag, Throws, Tracer, Value, collector, heap, stack};

static RUNS_DESTRUCTORS: Global<Cell<bool>> = Global::new(Cell::new(true));

pub fn disable_destructors() {
    RUNS_DESTRUCTORS.set(false);
}

impl ObjectData {
    /// A header for something that is laid out like an object but has no id.
    #[inline(always)]
    pub fn unlisted(tag: Tag, class: Class, extra: usize) -> ObjectData {
        let size = (size_of::<ObjectData>() + extra) as u32;
        ObjectData { head: Head::new(tag), class, id: 0, size, extra: Cell::new(ptr::null_mut()) }
    }
}

impl Object {
    /// # Safety
    /// The caller initialises the `extra` bytes behind the header before any other code runs.
    #[inline(always)]
    pub(crate) unsafe fn allocate(class: Class, extra: usize) -> Object {
        let object = Counted::allocate(ObjectData::unlisted(Tag::Object, class, extra), extra);
        // SAFETY: the record is new.
        unsafe { (*object.as_ptr()).id = ids::take(object.as_ptr() as usize) };
        Object(object)
    }

    /// The same with an id that has been taken.
    ///
    /// # Safety
    /// As for [`Self::allocate`].
    #[inline(always)]
    pub(crate) unsafe fn allocate_as(id: usize, class: Class, extra: usize) -> Object {
        let object =
            Counted::allocate(ObjectData { id: id as u32, ..ObjectData::unlisted(Tag::Object, class, extra) }, extra);
        ids::list(id, object.as_ptr() as usize);
        Object(object)
    }

    /// Takes the id away from an object that is about to be freed, for compiled code to keep.
    pub(crate) fn surrender_id(&self) -> usize {
        // SAFETY: nothing borrows the field.
        let id = unsafe { std::mem::take(&mut (*self.0.as_ptr()).id) } as usize;
        ids::unlist(id);
        id
    }

    #[inline(always)]
    fn with_slots(class: Class, values: impl ExactSizeIterator<Item = Value>) -> Object {
        // SAFETY: callers pass a value for each slot, and producing them runs no PHP code.
        unsafe {
            let object = Object::allocate(class, values.len() * size_of::<Value>());
            let slots = object.0.as_ptr().add(1).cast::<Value>();
            for (index, value) in values.enumerate() {
                slots.add(index).write(value);
            }
            object
        }
    }

    /// Keeps the destructor from running, as when the constructor has thrown.
    pub fn abandon(&self) {
        self.0.head.mark(Flags::DESTRUCTED);
    }

    /// `clone`, as code in that scope does it. `changes` are then assigned, even to readonly properties.
    pub fn duplicate(&self, scope: Option<Class>, changes: &Array) -> Throws<Object> {
        let class = self.class();
        if class.has(Traits::UNCLONEABLE) {
            return Err(error(format_args!("Trying to clone an uncloneable object of class {class}")));
        }
        collector::collect_if_due()?;
        let hook = class.magic.clone;
        if let Some(hook) = hook.filter(|hook| !hook.is_visible_from(scope)) {
            return Err(crate::call::method::invisible(hook, &hook.definition().name, scope));
        }
        if self.is_hollow() && self.initialized()? != *self {
            return self.clone_proxy(&self.initialized()?, scope, changes);
        }
        let copy = match self.as_closure() {
            Some(closure) => closure.duplicate(),
            None => self.copy_state(),
        };
        if let Some(hook) = class.magic.after_copy {
            hook.call_on(&copy, [])?;
        }
        if let Some(hook) = hook {
            write::reinitializing(&copy, || hook.call_on(&copy, []))?;
        }
        if !changes.is_empty() {
            write::reinitializing(&copy, || {
                changes.stored_iter().try_for_each(|(name, value)| match value.as_reference() {
                    Some(_) => Err(error("Cannot assign by reference when cloning with updated properties")),
                    None => copy.set(&name.to_str(), value, scope),
                })
            })?;
        }
        Ok(copy)
    }

    fn copy_state(&self) -> Object {
        let copy = Object::with_slots(self.class(), self.slots().iter().map(|slot| slot.peek(Value::copied_element)));
        for (index, slot) in copy.slots().iter().enumerate() {
            if let Some(reference) = slot.reference() {
                reference.constrain(self.class().slot_property(index));
            }
        }
        if self.extra().is_some() {
            let mut properties = self.dynamic_properties();
            properties.make_unique();
            copy.set_dynamic_properties(properties);
            if let Some(state) = self.native_state().and_then(|state| state.duplicate()) {
                copy.ensure_extra().native.get_or_init(|| state);
            }
        }
        copy
    }

    #[inline(always)]
    pub(crate) fn awaits_destruction(&self) -> bool {
        self.class().has(Traits::DESTRUCTS) && !self.0.head.has(Flags::DESTRUCTED) && RUNS_DESTRUCTORS.get()
    }

    /// Runs the destructor, unless it has run.
    #[inline(never)]
    pub(crate) fn destruct(&self) {
        if !self.awaits_destruction() || self.is_hollow() {
            return;
        }
        self.abandon();
        if let Some(generator) = generator::state(self) {
            return generator.destroy();
        }
        match self.class().magic.destructor {
            Some(destructor) => pending::suspended(|| {
                if destructor.visibility() == Visibility::Public || self.may_destruct(destructor).is_ok_and(|may| may) {
                    drop(destructor.call_on(self, []));
                }
            }),
            None => crate::engine::fiber::destroy(self),
        }
    }

    #[cold]
    fn may_destruct(&self, destructor: &crate::Function) -> Throws<bool> {
        let call = format!("Call to {} {}::__destruct() from", destructor.visibility(), self.class());
        match stack::caller().map(|frame| frame.scope()) {
            None => warn(format_args!("{call} global scope during shutdown ignored")).map(|()| false),
            Some(scope) if destructor.is_visible_from(scope) => Ok(true),
            Some(scope) => Err(error(format_args!("{call} {}", crate::call::method::scope_name(scope)))),
        }
    }

    #[inline(always)]
    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        if let Some(closure) = self.as_closure() {
            closure.trace(tracer);
        } else if let Some(generator) = generator::state(self) {
            generator.trace(tracer);
        }
        for slot in self.slots() {
            tracer.slot(slot);
        }
        if let Some(extra) = self.extra() {
            tracer.slot(&extra.dynamic);
            if let Some(native) = extra.native.get() {
                native.trace(tracer);
            }
        }
    }

    /// Releases what the object holds.
    ///
    /// # Safety
    /// No code can reach the object any more.
    #[inline(always)]
    pub(crate) unsafe fn empty(&self) {
        if self.0.head.has(Flags::EMPTIED) {
            return;
        }
        self.0.head.mark(Flags::EMPTIED);
        weak::sever(self);
        if self.extra().is_some() {
            let extra = self.0.extra.replace(ptr::null_mut());
            // SAFETY: the block is the object's, and nothing borrows from it.
            unsafe {
                extra.drop_in_place();
                heap::free(extra.cast(), size_of::<super::Extra>());
            }
        }
        for slot in self.slots().iter().filter(|slot| slot.tag() >= Tag::FIRST_COUNTED) {
            if slot.tag() == Tag::Ref {
                unconstrain(self, slot);
            }
            drop(slot.take());
        }
        if let Some(closure) = self.as_closure() {
            // SAFETY: the caller's promise.
            unsafe { closure.empty() };
        } else if let Some(generator) = generator::state(self) {
            generator.empty();
        }
    }
}

/// # Safety
/// The count has reached zero.
#[inline]
pub unsafe fn free(data: *mut ObjectData) {
    // SAFETY: the object lives on this count until it is freed below, or a destructor has kept it.
    let object = std::mem::ManuallyDrop::new(Object(unsafe { Counted::share(data) }));
    if object.awaits_destruction() {
        object.destruct();
        let count = &object.0.head.count;
        if count.get() > 1 {
            return count.set(count.get() - 1);
        }
    }
    // SAFETY: nothing else points at it.
    unsafe { object.empty() };
    // SAFETY: it is empty now.
    unsafe { free_emptied(data) }
}

/// Whether an object has nothing but its slots: no destructor, flags, closure or extra state.
///
/// # Safety
/// The object has not been freed.
#[inline(always)]
pub unsafe fn is_plain(data: *const ObjectData) -> bool {
    // SAFETY: the caller's promise.
    let ObjectData { head, class, extra, .. } = unsafe { &*data };
    head.flags.get().is_empty() && head.shape.get() == 0 && extra.get().is_null() && !class.has(Traits::DESTRUCTS)
}

/// # Safety
/// The object [is plain](is_plain), and its count has reached zero.
#[inline(never)]
pub unsafe fn free_plain(data: *mut ObjectData, depth: u32) {
    /// So far down a tree of plain objects, this function calls itself, and nothing else counts the depth.
    const MOST_DIRECT: u32 = 24;
    // SAFETY: nothing else points at it, and the flag hides it from the collector while its slots go.
    unsafe {
        let object = std::mem::ManuallyDrop::new(Object(Counted::adopt(data)));
        object.0.head.flags.set(Flags::EMPTIED);
        for slot in object.slots() {
            let value = &*slot.as_ptr();
            let inner = value.payload() as *mut ObjectData;
            match value.tag() {
                tag if tag < Tag::FIRST_COUNTED => continue,
                Tag::Object if (*inner).head.is_unique() && depth < MOST_DIRECT && is_plain(inner) => {
                    (*inner).head.count.set(0);
                    free_plain(inner, depth + 1);
                    continue;
                }
                Tag::Ref => unconstrain(&object, slot),
                _ => {}
            }
            release_held(value, depth);
        }
        free_emptied(data);
    }
}

#[cold]
#[inline(never)]
fn unconstrain(object: &Object, slot: &Slot) {
    let index = (slot.as_ptr().addr() - object.slots().as_ptr().addr()) / size_of::<Slot>();
    if let Some(reference) = slot.reference() {
        reference.unconstrain(object.class().slot_property(index));
    }
}

/// Gives back an object's id and its memory.
#[inline(always)]
unsafe fn free_emptied(data: *mut ObjectData) {
    // SAFETY: the record is still there.
    let (id, size) = unsafe { ((*data).id as usize, (*data).size as usize) };
    if id != 0 {
        ids::give_back(id);
    }
    // An object without a size is in a frame.
    if size != 0 {
        // SAFETY: the record has its own size.
        unsafe { heap::free(data.cast(), size) };
    }
}

impl Class {
    /// An object with its default properties, without calling the constructor.
    #[inline(always)]
    pub fn instantiate(self) -> Throws<Object> {
        if self.has(Traits::UNINSTANTIABLE) {
            return Err(self.refuse_instantiation());
        }
        collector::collect_if_due()?;
        self.allocate()
    }

    /// The same for a built-in class that the runtime makes itself, even if `new` may not.
    pub fn instantiate_builtin(self) -> Object {
        pending::suspended(|| self.allocate()).expect("a built-in class has constant defaults")
    }

    #[inline(always)]
    pub(crate) fn allocate(self) -> Throws<Object> {
        let object = Object::with_slots(self, self.defaults()?.iter().cloned());
        if self.has(Traits::THROWABLE) {
            exception::locate(&object);
        }
        Ok(object)
    }

    /// An enum case, which does not wait for the enum's other constants.
    pub(crate) fn new_case(self, name: Value, value: Option<Value>) -> Object {
        Object::with_slots(self, [name, value.unwrap_or_default()].into_iter().take(self.slot_count()))
    }

    #[cold]
    fn refuse_instantiation(self) -> crate::Thrown {
        match self.kind() {
            ClassKind::Class if self.modifiers().contains(Modifiers::ABSTRACT) => {
                error(format_args!("Cannot instantiate abstract class {self}"))
            }
            ClassKind::Class => error(self.refusal()),
            kind => error(format_args!("Cannot instantiate {kind} {self}")),
        }
    }

    /// `new`, whatever the constructor's visibility. String keys are named arguments.
    pub fn construct(self, arguments: Array) -> Throws<Object> {
        let object = self.instantiate()?;
        if let Some(constructor) = self.magic.constructor {
            Callable::of_method(constructor, &object).call_with(arguments).inspect_err(|_| object.abandon())?;
        }
        Ok(object)
    }
}
