//! `array_walk`, whose callback may change the array as it goes.

use sengi_core::array::TrackedPosition;
use sengi_core::error::{error, type_error};
use sengi_core::{Array, ArrayReference, Callable, Key, Object, Reference, Tag, Throws, True, Value, View, builtin};

use crate::not_an_array;

struct Walk<'a> {
    callback: &'a Callable,
    extra: Option<&'a Value>,
    /// The variables that a recursive walk is inside.
    ancestors: Option<Vec<usize>>,
}

impl Walk<'_> {
    fn run(mut self, variable: &Reference) -> Throws<True> {
        match variable.get() {
            subject if !matches!(subject.tag(), Tag::Array | Tag::Object) => return Err(not_an_array(1, &subject)),
            subject => drop(subject),
        }
        self.walk(variable).map(|()| True)
    }

    fn walk(&mut self, variable: &Reference) -> Throws<()> {
        let tracked = TrackedPosition::new(&Array::new(), 0);
        loop {
            let subject = variable.get();
            match subject.view() {
                View::Array(_) => drop(subject),
                View::Object(object) => return self.walk_properties(object),
                _ => return Err(type_error("Iterated value is no longer an array or object")),
            }
            let next = ArrayReference(variable).modify(|array| {
                let position = array.position_from(tracked.get(array).unwrap_or(0))?;
                let element = array.reference_at(position);
                tracked.set(array, position + 1);
                Some((array.key_at(position), element))
            });
            let Some((key, element)) = next else { return Ok(()) };
            self.visit(key, element)?;
        }
    }

    fn walk_properties(&mut self, object: &Object) -> Throws<()> {
        for member in object.members() {
            let (key, scope) = (Key::String(member.mangled_name()), member.property.map(|property| property.class));
            if member.value.map(drop).is_some() {
                self.visit(key, object.reference_to(&member.name, scope)?)?;
            }
        }
        Ok(())
    }

    fn visit(&mut self, key: Key, element: Reference) -> Throws<()> {
        let is_array = element.get().tag() == Tag::Array;
        if let Some(ancestors) = self.ancestors.as_mut()
            && is_array
        {
            if ancestors.contains(&element.address()) {
                return Err(error("Recursion detected"));
            }
            ancestors.push(element.address());
            self.walk(&element)?;
            self.ancestors.as_mut().and_then(Vec::pop);
            return Ok(());
        }
        match self.extra {
            None => self.callback.call([element.into(), key.into()]).map(drop),
            Some(extra) => self.callback.call([element.into(), key.into(), extra.clone()]).map(drop),
        }
    }
}

#[builtin]
fn array_walk(
    #[shown("object|array")] array: &Reference,
    callback: &Callable,
    #[optional] arg: Option<&Value>,
) -> Throws<True> {
    Walk { callback, extra: arg, ancestors: None }.run(array)
}

#[builtin]
fn array_walk_recursive(
    #[shown("object|array")] array: &Reference,
    callback: &Callable,
    #[optional] arg: Option<&Value>,
) -> Throws<True> {
    Walk { callback, extra: arg, ancestors: Some(Vec::new()) }.run(array)
}
