//! Lazy objects: ghosts, which fill themselves in when they are first used, and proxies, which then fetch an
//! instance and stand for it.
//!
//! A lazy property is an empty slot. Compiled code leaves those to the runtime, so nothing else pays for laziness.

use std::cell::RefCell;

use super::lookup::Found;
use crate::class::Property;
use crate::error::{check_pending, error, type_error};
use crate::value::counted::Flags;
use crate::{Array, Callable, Class, Function, Native, Object, Str, Throws, Tracer, Value};

/// What an object that is not initialised waits with.
#[derive(Clone)]
pub struct Plan {
    pub initializer: Callable,
    pub is_proxy: bool,
    /// Whether `serialize` takes the object as it is.
    pub skips_serialization: bool,
}

#[derive(Clone, Default)]
enum Stage {
    #[default]
    Ordinary,
    /// With whether each slot is lazy.
    Waiting(Plan, Vec<bool>),
    /// Its initializer is running, and sees an ordinary object.
    Initializing,
    Proxying(Object),
}

#[derive(Default)]
struct Laziness(RefCell<Stage>);

impl Native for Laziness {
    fn trace(&self, tracer: &mut Tracer) {
        match &*self.0.borrow() {
            Stage::Ordinary | Stage::Initializing => {}
            Stage::Waiting(plan, _) => tracer.callable(&plan.initializer),
            Stage::Proxying(instance) => tracer.object(instance),
        }
    }

    fn debug_properties(&self, object: &Object) -> Throws<Option<Array>> {
        Ok(object.proxied().map(|instance| [("instance", instance)].into_iter().collect()))
    }
}

impl Object {
    #[inline]
    fn stage(&self) -> Stage {
        if let Some(laziness) = self.native::<Laziness>() { laziness.0.borrow().clone() } else { Stage::Ordinary }
    }

    fn enter(&self, stage: Stage) {
        self.native_or(Laziness::default).0.replace(stage);
    }

    /// `None` unless the object is lazy and not initialised.
    pub fn lazy_plan(&self) -> Option<Plan> {
        if let Stage::Waiting(plan, _) = self.stage() { Some(plan) } else { None }
    }

    /// The instance of a proxy that is initialised.
    pub fn proxied(&self) -> Option<Object> {
        if let Stage::Proxying(instance) = self.stage() { Some(instance) } else { None }
    }

    /// Only an object with state of its own has its destructor run.
    #[inline]
    pub(crate) fn is_hollow(&self) -> bool {
        self.native::<Laziness>()
            .is_some_and(|laziness| matches!(*laziness.0.borrow(), Stage::Waiting(..) | Stage::Proxying(_)))
    }

    pub fn is_lazy_property(&self, property: &Property) -> bool {
        matches!((self.stage(), property.slot), (Stage::Waiting(_, lazy), Some(slot)) if lazy[slot])
    }

    fn empty_slot(&self, index: usize) {
        if let Some(reference) = self.slot(index).take().as_reference() {
            reference.unconstrain(self.class().slot_property(index));
        }
    }

    fn empty_slots(&self, which: &[bool]) {
        for index in (0..which.len()).filter(|&index| which[index]) {
            self.empty_slot(index);
        }
    }

    /// Drops the properties that `class` has, and the dynamic ones, until they are needed.
    pub fn make_lazy(&self, class: Class, plan: Plan, runs_destructor: bool) -> Throws<()> {
        match self.stage() {
            Stage::Initializing => return Err(error("Can not reset an object while it is being initialized")),
            Stage::Proxying(_) => self.enter(Stage::Ordinary),
            _ if runs_destructor && self.awaits_destruction() => {
                self.abandon();
                self.class().magic.destructor.map(|destructor| destructor.call_on(self, [])).transpose()?;
            }
            _ => {}
        }
        self.0.head.unmark(Flags::DESTRUCTED);
        // A parent's readonly property cannot be initialised a second time.
        let is_settled = |index: usize| {
            let property = self.class().slot_property(index);
            property.is_readonly() && property.class != class && !self.slot(index).is_undef()
        };
        let lazy: Vec<_> =
            (0..self.slots().len()).map(|index| index < class.slot_count() && !is_settled(index)).collect();
        self.empty_slots(&lazy);
        self.set_dynamic_properties(Array::new());
        self.enter(if lazy.contains(&true) { Stage::Waiting(plan, lazy) } else { Stage::Ordinary });
        check_pending()
    }

    /// Gives a property its default value in place of its laziness. With the last one, the object is ordinary.
    pub fn skip_laziness(&self, property: &Property) -> Throws<()> {
        let (Stage::Waiting(plan, mut lazy), Some(slot)) = (self.stage(), property.slot) else { return Ok(()) };
        if std::mem::take(&mut lazy[slot]) {
            self.slot(slot).set(self.class().defaults()?[slot].clone());
            self.enter(if lazy.contains(&true) { Stage::Waiting(plan, lazy) } else { Stage::Ordinary });
        }
        Ok(())
    }

    /// Assigns a property without initialising the object. A value that does not fit leaves it lazy.
    pub fn set_without_initialization(&self, property: &'static Property, value: Value) -> Throws<()> {
        if property.is_readonly() && self.raw(property).is_some() {
            return Err(error(format_args!("Cannot modify readonly property {property}")));
        }
        let value = property.admit(value)?;
        self.skip_laziness(property)?;
        self.set_raw(property, value)
    }

    /// The object that has this one's properties, initialised now if need be.
    #[inline]
    pub fn initialized(&self) -> Throws<Object> {
        if self.native_state().is_none() { Ok(self.clone()) } else { self.initialized_otherwise() }
    }

    fn initialized_otherwise(&self) -> Throws<Object> {
        let (plan, lazy) = match self.stage() {
            Stage::Ordinary | Stage::Initializing => return Ok(self.clone()),
            Stage::Proxying(instance) => return instance.initialized(),
            Stage::Waiting(plan, lazy) => (plan, lazy),
        };
        let slots: Vec<_> = self.slots().iter().map(|slot| slot.stored()).collect();
        let dynamic = self.dynamic_properties();
        self.enter(Stage::Initializing);
        let result = if plan.is_proxy { self.fetch_instance(&plan) } else { self.fill_in(&plan, &lazy) };
        if result.is_err() {
            if !plan.is_proxy {
                self.restore(slots, dynamic);
            }
            self.enter(Stage::Waiting(plan, lazy));
        } else if !plan.is_proxy {
            self.enter(Stage::Ordinary);
        }
        result
    }

    /// Undoes what a ghost's initializer did before it failed.
    fn restore(&self, slots: Vec<Value>, dynamic: Array) {
        for (index, value) in slots.into_iter().enumerate() {
            self.empty_slot(index);
            if let Some(reference) = value.as_reference() {
                reference.constrain(self.class().slot_property(index));
            }
            self.slot(index).set(value);
        }
        self.set_dynamic_properties(dynamic);
    }

    fn fill_in(&self, plan: &Plan, lazy: &[bool]) -> Throws<Object> {
        for (index, default) in self.class().defaults()?.iter().enumerate().filter(|&(index, _)| lazy[index]) {
            self.slot(index).set(default.clone());
        }
        match plan.initializer.call([self.into()])?.is_null() {
            true => Ok(self.clone()),
            false => Err(type_error("Lazy object initializer must return NULL or no value")),
        }
    }

    fn fetch_instance(&self, plan: &Plan) -> Throws<Object> {
        let (result, class) = (plan.initializer.call([self.into()])?, self.class());
        let Some(instance) = result.as_object() else {
            let given = result.value_name();
            return Err(type_error(format_args!(
                "Lazy proxy factory must return an instance of a class compatible with {class}, {given} returned"
            )));
        };
        let real = instance.class();
        let special = |class: Class| [class.magic.destructor, class.magic.clone].map(|method| method?.scope());
        if !class.is_subclass_of(real) || class.slot_count() != real.slot_count() || special(class) != special(real) {
            return Err(type_error(format_args!(
                "The real instance class {real} is not compatible with the proxy class {class}. The proxy must be a \
                 instance of the same class as the real instance, or a sub-class with no additional properties, and \
                 no overrides of the __destructor or __clone methods."
            )));
        }
        if instance == self || instance.is_hollow() {
            return Err(error("Lazy proxy factory must return a non-lazy object"));
        }
        self.empty_slots(&vec![true; class.slot_count()]);
        self.set_dynamic_properties(Array::new());
        self.enter(Stage::Proxying(instance.clone()));
        Ok(instance.clone())
    }

    /// Where to look again for a property that has no value, if it is laziness that keeps it away.
    #[inline]
    pub(crate) fn holder_of(&self, found: Found) -> Throws<Option<Object>> {
        match (self.stage(), found) {
            (Stage::Ordinary | Stage::Initializing, _) | (_, Found::Invisible(_)) => Ok(None),
            (Stage::Waiting(..), Found::Declared(property)) if !self.is_lazy_property(property) => Ok(None),
            _ => self.initialized().map(Some),
        }
    }

    /// The same, unless a magic method gets its turn first, as it does for any property but a lazy one.
    #[inline]
    pub(crate) fn holder_unless_magic(
        &self,
        found: Found,
        method: Option<&'static Function>,
        name: &Str,
    ) -> Throws<Option<Object>> {
        if !self.is_hollow() || (!matches!(found, Found::Declared(_)) && self.unguarded(method, name).is_some()) {
            return Ok(None);
        }
        self.holder_of(found)
    }

    /// Makes the copy of a proxy stand for a clone of its instance.
    pub(super) fn clone_proxy(&self, instance: &Object, scope: Option<Class>, changes: &Array) -> Throws<Object> {
        let copy = self.class().allocate()?;
        copy.empty_slots(&vec![true; copy.slots().len()]);
        copy.enter(Stage::Proxying(instance.clone()));
        copy.enter(Stage::Proxying(instance.duplicate(scope, changes)?));
        Ok(copy)
    }
}
