//! Writes. Each is a root, a path of keys and an [`Action`] at its end.
//!
//! The walk holds pointers into arrays, which any PHP code could move. So it never runs any: where it has to warn
//! or convert, it stops, does that, and starts again from the root. Most writes need none of that, and are [`quick`].

pub mod element;
pub(crate) mod overloaded;
pub(crate) mod quick;
mod string_offset;

use sengi_abi::operator::{Action, BinaryOp};

use crate::array::OCCUPIED;
use crate::class::Property;
use crate::error::{deprecate, error, pending, type_error, warn};
use crate::value::convert::illegal_offset;
use crate::value::operator;
use crate::value::slot::Slot;
use crate::{Array, Key, Reference, Tag, Thrown, Throws, Value, collector, stack};

/// What to do, and where from the root. An `Undef` key appends.
pub struct Change<'a> {
    pub action: Action,
    pub operand: Value,
    pub keys: &'a [Value],
}

impl Change<'_> {
    pub fn of(action: Action) -> Self {
        Change { action, operand: Value::NULL, keys: &[] }
    }

    pub fn assign(operand: Value) -> Self {
        Change { action: Action::Assign, operand, keys: &[] }
    }

    pub fn only_unsets(&self) -> bool {
        matches!(self.action, Action::Unset | Action::DescendToUnset)
    }

    /// Whether it replaces the root's value, and does not reach into it or share it.
    pub fn is_direct(&self) -> bool {
        self.keys.is_empty() && (self.action.reads() || matches!(self.action, Action::Assign | Action::Unset))
    }

    /// Does an action that reads, given the old value and a way to store the new one.
    pub fn update(&self, old: Value, store: impl FnOnce(Value) -> Throws<Value>) -> Throws<Value> {
        let stored = store(match self.action {
            Action::Compound(op) => operator::binary(op, &old, &self.operand)?,
            _ => operator::step(operator_of(self.action), &old)?,
        })?;
        Ok(if gives_old(self.action) { old } else { stored })
    }
}

/// The operator of an action that [reads](Action::reads).
#[inline(always)]
fn operator_of(action: Action) -> BinaryOp {
    match action {
        Action::Compound(op) => op,
        Action::PreIncrement | Action::PostIncrement => BinaryOp::Add,
        _ => BinaryOp::Sub,
    }
}

#[inline(always)]
fn gives_old(action: Action) -> bool {
    matches!(action, Action::PostIncrement | Action::PostDecrement)
}

/// A variable, and the property whose type constrains it.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    slot: &'a Slot,
    property: Option<&'static Property>,
}

/// Changes a value that no variable holds. It has an effect through a reference or an object.
pub fn modify_temporary(value: Value, change: Change) -> Throws<Value> {
    Place::variable(&Slot::new(value)).modify(change)
}

/// Why a walk has stopped before the end of its path.
enum Stop {
    /// There is nothing to unset.
    Nothing,
    OddKey,
    MissingKey(Key),
    False,
    /// The container is no array or object, and cannot become an array.
    Container(Value),
    Typed(&'static Property, &'static str),
    Occupied,
}

impl<'a> Place<'a> {
    #[inline(always)]
    pub fn variable(slot: &'a Slot) -> Self {
        Place { slot, property: None }
    }

    #[inline(always)]
    pub fn property(slot: &'a Slot, property: &'static Property) -> Self {
        Place { slot, property: Some(property) }
    }

    /// The slot that holds the value: this one, or its reference's.
    #[inline(always)]
    pub(crate) fn target(self) -> &'a Slot {
        // SAFETY: the reference lives until PHP code runs, and by then the walk has let go.
        self.slot
            .peek(|value| value.as_reference().map(|it| std::ptr::from_ref(it.slot())))
            .map_or(self.slot, |slot| unsafe { &*slot })
    }

    #[inline(always)]
    fn is_constrained(self) -> bool {
        self.property.is_some_and(|property| property.declared.is_some())
            || self.slot.peek(|value| value.as_reference().is_some_and(Reference::is_constrained))
    }

    /// The first property that holds the place and would not take the value, and how it holds it.
    fn refusing(self, value: &Value) -> Option<(&'static Property, &'static str)> {
        match self.slot.reference() {
            Some(reference) => {
                reference.constraints().into_iter().find(|it| !it.admits(value)).map(|it| (it, "a reference held by "))
            }
            None => self.property.filter(|property| !property.admits(value)).map(|property| (property, "")),
        }
    }

    #[inline(always)]
    pub fn modify(self, Change { action, operand, keys }: Change) -> Throws<Value> {
        if keys.is_empty() && action == Action::Assign {
            return self.assign(operand);
        }
        match quick::modify(self.slot, keys, action, &operand) {
            Some(result) => Ok(result),
            None => self.modify_after(Change { action, operand, keys }, 0),
        }
    }

    /// `reported` is the number of leading keys that need no more warnings.
    #[inline(never)]
    fn modify_after(self, mut change: Change, reported: usize) -> Throws<Value> {
        let (mut place, keys) = (self, change.keys);
        for (depth, key) in keys.iter().enumerate() {
            if let Some(object) = place.target().peek(|container| container.as_object().cloned()) {
                return overloaded::modify(&object, Change { keys: &keys[depth..], ..change });
            }
            let stop = match place.enter(key, &change, depth < reported) {
                Err(stop) => stop,
                Ok((array, found)) if depth + 1 == keys.len() && change.action == Action::Unset => {
                    drop(found.map(|position| array.remove_at(position)));
                    return Ok(Value::NULL);
                }
                Ok((array, found)) => {
                    let is_last = depth + 1 == keys.len();
                    let position = match found {
                        Some(position) => position,
                        None if is_last && change.action == Action::Assign => {
                            add_element(array, key, change.operand.clone());
                            return Ok(change.operand);
                        }
                        None => add_element(array, key, Value::NULL),
                    };
                    if is_last && let Some(result) = change_element(array, position, &mut change) {
                        return Ok(result);
                    }
                    place = Place::variable(Slot::from_mut(array.stored_mut(position)));
                    continue;
                }
            };
            return self.resume(stop, change, depth, reported);
        }
        place.act(change, self)
    }

    /// The array in this place, made if need be, and where the key is in it.
    #[inline(always)]
    fn enter(self, key: &Value, change: &Change, is_reported: bool) -> Result<(&'a mut Array, Option<usize>), Stop> {
        if self.target().tag() != Tag::Array {
            self.make_array(change, is_reported)?;
        }
        // SAFETY: the walk runs no PHP code while it uses the array.
        let array = unsafe { &mut *self.target().as_ptr() }.as_array_mut().ok_or(Stop::Nothing)?;
        if key.is_undef() {
            return array.next_key().map(|_| (array, None)).ok_or(Stop::Occupied);
        }
        let key = key.plain_key().ok_or(Stop::OddKey)?;
        match array.position_of(key) {
            None if change.only_unsets() => Err(Stop::Nothing),
            None if change.action.expects_value() && !is_reported => Err(Stop::MissingKey(key.into())),
            found => Ok((array, found)),
        }
    }

    #[inline(never)]
    fn make_array(self, change: &Change, is_reported: bool) -> Result<(), Stop> {
        let container = self.target().stored();
        let is_false = container.as_bool() == Some(false);
        if !is_false && container.tag() > Tag::Null {
            return Err(Stop::Container(container));
        }
        let array = Array::new().into();
        if !change.only_unsets() {
            if let Some((property, holding)) = self.refusing(&array) {
                return Err(Stop::Typed(property, holding));
            }
            self.target().set(array);
        }
        match is_false && !is_reported {
            true => Err(Stop::False),
            false if change.only_unsets() => Err(Stop::Nothing),
            false => Ok(()),
        }
    }

    #[cold]
    fn resume(self, stop: Stop, change: Change, depth: usize, reported: usize) -> Throws<Value> {
        match stop {
            Stop::Nothing => Ok(Value::NULL),
            Stop::Occupied => Err(error(OCCUPIED)),
            Stop::Typed(property, holding) => Err(type_error(format_args!(
                "Cannot auto-initialize an array inside {holding}property {}",
                property.with_type()
            ))),
            Stop::OddKey => {
                let (mut keys, key) = (change.keys.to_vec(), &change.keys[depth]);
                let is_unset = change.action == Action::Unset && depth + 1 == keys.len();
                let illegal = || match is_unset {
                    true => type_error(format_args!("Cannot unset offset of type {} on array", key.type_name())),
                    false => illegal_offset(key, "array"),
                };
                keys[depth] = if is_unset && key.is_null() {
                    "".into()
                } else {
                    key.converted_key()?.ok_or_else(illegal)?.into()
                };
                self.restart(Change { keys: &keys, ..change }, depth, reported)
            }
            Stop::MissingKey(key) => {
                warn(format_args!("Undefined array key {key}"))?;
                self.restart(change, depth, depth + 1)
            }
            Stop::False => {
                deprecate("Automatic conversion of false to array is deprecated")?;
                if change.only_unsets() { Ok(Value::NULL) } else { self.restart(change, depth, reported) }
            }
            Stop::Container(container) => match container.view() {
                crate::View::String(_) => string_offset::modify(self, container, change, depth),
                _ if change.only_unsets() => Err(error("Cannot unset offset in a non-array variable")),
                _ => Err(error("Cannot use a scalar value as an array")),
            },
        }
    }

    /// Walks again, along the elements that the first `depth` keys have appended.
    fn restart(self, change: Change, depth: usize, reported: usize) -> Throws<Value> {
        let keys = self.settled_keys(change.keys, depth);
        self.modify_after(Change { keys: &keys, ..change }, reported)
    }

    fn settled_keys(self, keys: &[Value], depth: usize) -> Vec<Value> {
        let (mut keys, mut container) = (keys.to_vec(), self.slot.get());
        for key in &mut keys[..depth] {
            let Some(array) = container.into_array() else { break };
            if key.is_undef() {
                *key = array.keys().next_back().map_or(Value::UNDEF, Value::from);
            }
            container = key.plain_key().and_then(|key| array.get(key)).unwrap_or_default();
        }
        keys
    }

    /// Does the action here, at the end of the path from `root`.
    fn act(self, change: Change, root: Place) -> Throws<Value> {
        match change.action {
            Action::Assign => self.assign(change.operand),
            Action::MakeReference if change.keys.is_empty() => self.make_reference().map(Value::from),
            Action::MakeReference => {
                let reference = self.make_reference()?;
                collector::references::watch(&reference);
                collector::collect_if_due().map(|()| reference.into())
            }
            Action::BindReference => self.bind(Reference::new(change.operand), !change.keys.is_empty()),
            Action::Unset => {
                self.release(self.slot.replace(Value::UNSET));
                Ok(Value::NULL)
            }
            action if action.descends() => Ok(self.slot.get().defined().unwrap_or_default()),
            _ => self.update(change, root),
        }
    }

    #[inline(never)]
    pub fn assign(self, mut value: Value) -> Throws<Value> {
        if let Some(property) = self.property {
            value = property.admit(value)?;
        }
        if let Some(reference) = self.slot.reference() {
            value = reference.admit(value)?;
        }
        self.target().set(value.clone());
        Ok(value)
    }

    pub fn make_reference(self) -> Throws<Reference> {
        if let Some(reference) = self.slot.reference() {
            return Ok(reference);
        }
        if let Some(property) = self.property.filter(|property| self.slot.is_undef() && !property.admits(&Value::NULL))
        {
            let kind = if property.is_static() { "static property" } else { "property" };
            return Err(error(format_args!("Cannot access uninitialized non-nullable {kind} {property} by reference")));
        }
        let reference = self.slot.make_reference();
        if let Some(property) = self.property {
            reference.constrain(property);
        }
        Ok(reference)
    }

    fn bind(self, reference: Reference, is_element: bool) -> Throws<Value> {
        if let Some(property) = self.property {
            property.admit_reference(&reference)?;
            reference.constrain(property);
        }
        if is_element {
            collector::references::watch(&reference);
        }
        self.release(self.slot.replace(reference.clone().into()));
        // The old value's destructor may have assigned to it.
        collector::collect_if_due().map(|()| reference.get())
    }

    fn release(self, old: Value) {
        if let (Some(reference), Some(property)) = (old.as_reference(), self.property) {
            reference.unconstrain(property);
        }
    }

    fn update(self, change: Change, root: Place) -> Throws<Value> {
        if let Some(result) = self.target().edit(|value| quick::update_in_place(value, change.action, &change.operand))
        {
            return Ok(result);
        }
        let old = self.slot.get().defined().unwrap_or_default();
        let is_step = !matches!(change.action, Action::Compound(_));
        if is_step
            && self.is_constrained()
            && old.as_int().is_some()
            && let Some((property, holding)) = self.refusing(&0.5.into())
        {
            return Err(overflow(property, holding, operator_of(change.action)));
        }
        let keys = root.settled_keys(change.keys, change.keys.len());
        let store = |value| root.modify_after(Change { keys: &keys, ..Change::assign(value) }, keys.len());
        match (change.action, self.zero_after_failure()) {
            (Action::Compound(op), Some(zero)) => match operator::binary(op, &old, &change.operand) {
                Err(thrown) if op != BinaryOp::Concat && !stack::is_strict() => {
                    pending::suspended(|| store(zero)).and(Err(thrown))
                }
                result => store(result?),
            },
            _ => change.update(old, store),
        }
    }

    /// When the operator of `op=` throws in weak mode, PHP 8.5 coerces the missing result to the property's type,
    /// which makes it zero if that allows numbers.
    fn zero_after_failure(self) -> Option<Value> {
        let zeros = self.is_constrained().then(|| [Value::from(0), Value::from(0.0)])?;
        zeros.into_iter().find(|zero| self.refusing(zero).is_none())
    }
}

#[cold]
fn overflow(property: &Property, holding: &str, op: BinaryOp) -> Thrown {
    let (verb, bound) = if op == BinaryOp::Add { ("increment", "maximal") } else { ("decrement", "minimal") };
    type_error(format_args!("Cannot {verb} {holding}property {} past its {bound} value", property.with_type()))
}

/// Does what can be done to an element without widening packed storage.
#[inline(always)]
fn change_element(array: &mut Array, position: usize, change: &mut Change) -> Option<Value> {
    let element = array.lend(position);
    let new = match change.action {
        action if action.descends() => return Some(element.dereferenced()),
        _ if element.head().is_some() => return None,
        Action::Assign => std::mem::take(&mut change.operand),
        action if action.reads() => quick::updated_number(&element, action, &change.operand)?,
        _ => return None,
    };
    let old = array.replace_at(position, new.clone());
    Some(if gives_old(change.action) { old } else { new })
}

/// Adds an element under a key that is missing, or appends one, and gives its position.
#[inline]
fn add_element(array: &mut Array, key: &Value, value: Value) -> usize {
    match key.plain_key() {
        Some(key) => array.add(key, value),
        None => array.push(value),
    }
    array.last_position()
}
