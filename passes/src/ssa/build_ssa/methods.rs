//! Builds calls of methods, with a bet on the receiver's class or on the method not being overridden.

use sengi_abi::declaration::{BuiltinId, ClassId, FunctionId, Modifiers, Role};
use sengi_abi::entry::Entry;
use sengi_abi::import::ClassFact;
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::tag::Kinds;
use sengi_dialects::Value;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Argument, Callee, Child, ClassRef, Kind, Node};
use sengi_dialects::types::Shape;

use super::Builder;
use super::bets::Bet;
use super::calls::{CallSite, Record};
use crate::analysis::hierarchy::Layouts;
use crate::mir::infer_types::likely_class;

#[derive(Clone, Copy)]
enum Method {
    Written(FunctionId),
    Native(BuiltinId),
}

/// The method that a call on an object is likely to run.
struct Likely {
    method: Method,
    mask: u64,
    /// The class that the object is bet to have. `None` if the method is proved.
    class: Option<ClassId>,
}

impl Builder<'_> {
    pub(super) fn find_method(&mut self, object: Value, name: Value, method: Option<Bytes>) -> Record {
        let scope = self.scope_pointer();
        let function = self.runtime(Entry::FindMethod, &[object, name, scope]);
        Record { method, ..Record::new(function, self.narrow(object, Shape::of(Kinds::OBJECT))) }
    }

    pub(super) fn find_static_method(&mut self, class: Value, name: Value, forwards: bool) -> Record {
        let operands = [name, class, self.context.receiver, self.int(forwards), self.scope_pointer()];
        let found = self.runtime_all(Entry::FindStaticMethod, &operands);
        Record::new(found[0], found[1])
    }

    fn is_static(&self, function: FunctionId) -> bool {
        self.world.declarations.function(function).modifiers.contains(Modifiers::STATIC)
    }

    fn has_this(&self) -> bool {
        self.kinds(self.context.receiver) == Kinds::OBJECT
    }

    fn likely_method(
        &self,
        object: &Node<'_>,
        name: &Bytes,
        arguments: &[Argument<'_>],
        site: CallSite,
    ) -> Option<Likely> {
        let (classes, scope) = (&self.world.classes, self.static_scope());
        let written = |function: FunctionId, class: Option<ClassId>| {
            if self.is_static(function) {
                return None;
            }
            let mask = self.mask_if_callable(function, arguments, site)?;
            Some(Likely { method: Method::Written(function), mask, class })
        };
        let is_own = matches!(object.kind, Kind::This) && self.has_this();
        if is_own && let Some(sealed) = classes.sealed_method(scope?, name) {
            return written(sealed, None);
        }
        if !self.is_worth_a_bet(site) {
            return None;
        }
        // On another object, only a copy beats the cache. On `$this`, the watch serves all the subclasses at once.
        let class = likely_class(object, name, self.id, self.world)?;
        if let Some(function) = classes.likely_dispatch(class, name, scope) {
            return if is_own || site.copy.is_some() { written(function, Some(class)) } else { None };
        }
        let native = classes.likely_native_method(class, name)?;
        Some(Likely {
            method: Method::Native(native),
            mask: self.mask_if_direct(native, arguments, site)?,
            class: Some(class),
        })
    }

    pub(super) fn call_method<'m>(
        &mut self,
        object: Child<'m>,
        name: Child<'m>,
        arguments: Vec<Argument<'_>>,
        site: CallSite,
    ) -> Value {
        let likely = name
            .kind
            .string()
            .and_then(|text| Some((text.clone(), self.likely_method(object, text, &arguments, site)?)));
        let Some((text, Likely { method, mask, class })) = likely else {
            return self.find_and_call(Callee::Method { object, name }, arguments, site);
        };
        let (object, name) = (self.operand(object), self.value(name));
        self.at(site.line);
        let object = self.force(object);
        let bet = Bet {
            is_won: class.map(|class| self.dispatches_as(object, class, &text)),
            function: if let Method::Written(function) = method { Some(function) } else { None },
            mask,
            reads_variables_last: false,
            find: &|this| this.find_method(object, name, Some(text.clone())),
        };
        let result = self.call_betting(&bet, arguments, site, |this, values| {
            let receiver =
                class.map_or(object, |class| this.narrow(object, this.world.classes.likely_instances(class)));
            match method {
                Method::Written(function) => this.call_known(function, receiver, values, site),
                Method::Native(id) => this.invoke_builtin(id, receiver, values, site),
            }
        });
        self.end_receiver(object);
        result
    }

    /// Whether a value is an object that has the same method of this name as a class.
    fn dispatches_as(&mut self, object: Value, class: ClassId, name: &Bytes) -> Value {
        let classes = &self.world.classes;
        let shape = classes.likely_instances(class);
        let is_instance = self.has_shape(object, shape);
        if shape.exact_class().is_some() {
            return is_instance;
        }
        let cell = classes.cell(class, ClassFact::Unoverridden(name.lowercase()));
        self.choose(
            is_instance,
            |this| this.watch(cell, Some(object)),
            Heat::Cold,
            |this| this.constant(Literal::Bool(false)),
        )
    }

    pub(super) fn call_static<'m>(
        &mut self,
        class: ClassRef<'m>,
        name: Child<'m>,
        arguments: Vec<Argument<'_>>,
        site: CallSite,
    ) -> Value {
        let likely = self.likely_static_method(&class, name, site);
        let likely = likely.and_then(|(function, watched)| {
            Some((function, watched, self.mask_if_callable(function, &arguments, site)?))
        });
        let Some((function, watched, mask)) = likely else {
            return self.find_and_call(Callee::Static { class, name }, arguments, site);
        };
        let forwards = class.forwards();
        let (named, name) = (self.class_pointer(class), self.value(name));
        self.at(site.line);
        let bet = Bet {
            is_won: watched.map(|class| self.is_linked_as_laid_out(class)),
            function: Some(function),
            mask,
            reads_variables_last: false,
            find: &|this| this.find_static_method(named, name, forwards),
        };
        self.call_betting(&bet, arguments, site, |this, values| {
            let receiver = match this.is_static(function) {
                true if forwards => this.called_class(),
                true => named,
                false => this.context.receiver,
            };
            this.call_known(function, receiver, values, site)
        })
    }

    /// The method that `class::name()` runs if it is static or this code's `$this` suits it, and the class whose lineage
    /// has to be confirmed for that, if any.
    fn likely_static_method(
        &self,
        class: &ClassRef<'_>,
        name: &Node<'_>,
        site: CallSite,
    ) -> Option<(FunctionId, Option<ClassId>)> {
        let (classes, scope, name) = (&self.world.classes, self.static_scope(), name.kind.string()?);
        let proved = classes.proved_referent(class, self.declaration);
        let (likely, watched) = match class {
            ClassRef::Parent => (classes.likely_parent(scope?)?, scope?),
            ClassRef::Static => (proved?, proved?),
            _ => classes.likely_referent(class, scope).map(|class| (class, class))?,
        };
        let function = classes.method_of(likely, name, scope)?;
        let is_ancestor =
            matches!(class, ClassRef::Parent) || scope.is_some_and(|scope| classes.extends(scope, likely));
        let has_receiver = match self.is_static(function) {
            true => !class.forwards() || self.declaration.role == Role::Method,
            false => self.has_this() && is_ancestor,
        };
        if !has_receiver {
            return None;
        }
        if proved.is_some_and(|class| classes.proved_method(class, name) == Some(function)) {
            return Some((function, None));
        }
        self.is_worth_a_bet(site).then_some((function, Some(watched)))
    }

    /// Whether a declaration has been linked, with the ancestors that it was laid out for. Its name then means it.
    pub(super) fn is_linked_as_laid_out(&mut self, class: ClassId) -> Value {
        self.watch(self.world.classes.cell(class, ClassFact::Linked), None)
    }
}
