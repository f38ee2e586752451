//! What a property's name means from a scope, and the guards that keep magic methods from calling themselves.

use std::cell::RefCell;

use sengi_abi::declaration::Visibility;

use crate::class::Property;
use crate::error::{E_NOTICE, error, report};
use crate::memo::{MemberMemo, Mention};
use crate::{Class, Function, Global, Object, Str, Thrown, Throws, Value};

#[derive(Clone, Copy)]
pub enum Found {
    Declared(&'static Property),
    Invisible(&'static Property),
    /// A static property, which an object does not have.
    Static,
    Dynamic,
}

static FOUND: MemberMemo<Found> = MemberMemo::empty();

#[inline(always)]
pub fn find(class: Class, name: &Str, scope: Option<Class>) -> Found {
    if !class.declares_properties() {
        return Found::Dynamic;
    }
    let mention = Mention { class, name, scope };
    FOUND.get(mention).unwrap_or_else(|| search_and_remember(mention))
}

#[inline(never)]
fn search_and_remember(mention: Mention) -> Found {
    FOUND.teach(mention, |lesson| Mention::recall(lesson, |it| _ = find(it.class, it.name, it.scope)));
    FOUND.put(mention, search(mention.class, mention.name, mention.scope))
}

fn search(class: Class, name: &Str, scope: Option<Class>) -> Found {
    let Some(mut property) = class.property(name) else { return Found::Dynamic };
    if let Some(scope) = scope.filter(|&scope| scope != property.class && class.is_subclass_of(scope))
        && let Some(own) =
            scope.property(name).filter(|own| own.class == scope && own.visibility() == Visibility::Private)
        && (!own.is_static() || property.is_static())
    {
        property = own;
    }
    match property.is_visible_from(scope) {
        true if property.is_static() => Found::Static,
        true => Found::Declared(property),
        false if property.class != class && property.visibility() == Visibility::Private => Found::Dynamic,
        false if property.is_hidden() => Found::Dynamic,
        false => Found::Invisible(property),
    }
}

impl Found {
    /// What PHP says about the name itself, where no magic method steps in.
    pub fn complain(self, class: Class, name: &Str) -> Throws<()> {
        match self {
            Found::Invisible(property) => Err(invisible(property, class)),
            Found::Static => report(E_NOTICE, format_args!("Accessing static property {class}::${name} as non static")),
            Found::Dynamic if name.starts_with(b"\0") => Err(error("Cannot access property starting with \"\\0\"")),
            _ => Ok(()),
        }
    }
}

#[cold]
pub fn invisible(property: &Property, class: Class) -> Thrown {
    error(format_args!("Cannot access {} property {class}::${}", property.visibility(), property.name))
}

/// A magic method that is running: the object's id, the method and the property.
type Guard = (i64, *const Function, Str);

static RUNNING: Global<RefCell<Vec<Guard>>> = Global::new(RefCell::new(Vec::new()));

impl Object {
    /// The magic method, unless it is running for this property already.
    #[inline(always)]
    pub(crate) fn unguarded(&self, method: Option<&'static Function>, name: &Str) -> Option<&'static Function> {
        // `Option::filter` is not inlined here, and this is on the path of every magic read.
        let method = method?;
        self.guard_position(method, name).is_none().then_some(method)
    }

    #[inline(always)]
    fn guard_position(&self, method: &Function, name: &Str) -> Option<usize> {
        let running = RUNNING.borrow();
        // Few are running, mostly none, so the loop is worth less than a call of `rposition`.
        for (position, (id, guarded, property)) in running.iter().enumerate().rev() {
            if *id == self.id() && std::ptr::eq(*guarded, method) && property == name {
                return Some(position);
            }
        }
        None
    }

    /// Runs an access to a proxy's instance, for which the proxy's running magic methods count as its own.
    pub(crate) fn on_behalf<R>(&self, instance: &Object, name: &Str, access: impl FnOnce() -> R) -> R {
        let magic = &self.class().data().magic;
        let theirs = &instance.class().data().magic;
        let pairs = [
            (magic.get, theirs.get),
            (magic.set, theirs.set),
            (magic.isset, theirs.isset),
            (magic.unset, theirs.unset),
        ];
        let running = pairs.into_iter().filter_map(|(own, theirs)| self.guard_position(own?, name).and(theirs));
        let methods: Vec<_> = running.collect();
        RUNNING.borrow_mut().extend(methods.iter().map(|&method| (instance.id(), method as *const _, name.clone())));
        let result = access();
        for position in methods.into_iter().filter_map(|method| instance.guard_position(method, name)) {
            RUNNING.borrow_mut().remove(position);
        }
        result
    }

    /// Calls a magic method for a property. The result may be a reference.
    #[inline(always)]
    pub(crate) fn call_magic(&self, method: &'static Function, name: &Str, value: Option<Value>) -> Throws<Value> {
        let this = self.clone();
        RUNNING.borrow_mut().push((self.id(), method, name.clone()));
        let result = match value {
            Some(value) => method.call_stored((&this).into(), [name.into(), value]),
            None => method.call_stored((&this).into(), [name.into()]),
        };
        // It is the last, unless another fiber has come between.
        if let Some(position) = self.guard_position(method, name) {
            let mut running = RUNNING.borrow_mut();
            if position + 1 == running.len() { drop(running.pop()) } else { drop(running.remove(position)) }
        }
        result
    }
}
