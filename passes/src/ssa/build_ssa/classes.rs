//! Builds what has to do with classes: finding them, `$this`, constants, `instanceof` and closures.

use std::mem::offset_of;

use sengi_abi::declaration::{FunctionId, Role};
use sengi_abi::entry::Entry;
use sengi_abi::import::{Cell, Import};
use sengi_abi::layout::ReceiverPrefix;
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::operator::Comparison;
use sengi_abi::tag::Kinds;
use sengi_dialects::Value;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Child, ClassRef, Kind};
use sengi_dialects::php::{Allocation, Class, Presence, Primitive, Typing};
use sengi_dialects::site::Site;
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;

use super::places::Reading;
use super::{Builder, Join, proven};
use crate::analysis::hierarchy::Ancestry;

impl Builder<'_> {
    pub(super) fn refer_to(&self, name: &Bytes) -> Class {
        self.world.classes.refer_to(name, self.declaration)
    }

    pub(super) fn find_class(&mut self, class: Class, presence: Presence) -> Value {
        match class {
            Class::None => self.null_pointer,
            Class::Dynamic(pointer) => pointer,
            class => self.op(FindClass { class, presence }, Typing::WORD),
        }
    }

    pub(super) fn scope_pointer(&mut self) -> Value {
        self.find_class(self.context.scope.clone(), Presence::Certain)
    }

    pub(super) fn class_pointer(&mut self, class: ClassRef<'_>) -> Value {
        let scope = self.static_scope();
        let parent = scope.and_then(|scope| self.world.declarations.class(scope).parent.clone());
        let relative = match (class, parent) {
            (ClassRef::Named(name), _) => {
                let (classes, class) = (&self.world.classes, self.refer_to(&name));
                let is_running = |class| scope.is_some_and(|scope| classes.extends(scope, class));
                let is_certain =
                    class.id().is_some_and(|it| is_running(it) || classes.is_declared_with(it, self.declaration.unit));
                return self.find_class(class, if is_certain { Presence::Certain } else { Presence::Required });
            }
            (ClassRef::Anonymous(class), _) => {
                let id = self.linked(Import::Class(class));
                return self.runtime(Entry::DeclareClass, &[id]);
            }
            (ClassRef::Dynamic(value), _) => {
                let value = self.value(value);
                return self.runtime(Entry::ClassOf, &[value]);
            }
            (ClassRef::Own, _) if scope.is_some() => return self.scope_pointer(),
            (ClassRef::Parent, Some(parent)) => return self.find_class(Class::Named(parent), Presence::Certain),
            (ClassRef::Static, _) if self.declaration.role == Role::Method => return self.called_class(),
            (ClassRef::Own, _) => 0,
            (ClassRef::Parent, _) => 1,
            (ClassRef::Static, _) => 2,
        };
        let operands = [self.int(relative), self.scope_pointer(), self.context.receiver];
        self.runtime(Entry::RelativeClass, &operands)
    }

    /// In a method, the class that `static` names.
    pub(super) fn called_class(&mut self) -> Value {
        self.load_word(self.context.receiver, offset_of!(ReceiverPrefix, class))
    }

    pub(super) fn class_name(&mut self, class: ClassRef<'_>) -> Value {
        if let ClassRef::Dynamic(value) = class {
            let value = self.value(value);
            return self.runtime(Entry::ObjectClassName, &[value]);
        }
        let which = match class {
            _ if self.static_scope().is_some() => None,
            ClassRef::Own => Some(0),
            ClassRef::Parent => Some(1),
            ClassRef::Static => Some(2),
            _ => None,
        };
        if let Some(which) = which {
            let operands = [self.int(which), self.scope_pointer(), self.context.receiver];
            return self.runtime(Entry::RelativeClassName, &operands);
        }
        let class = self.class_pointer(class);
        self.runtime(Entry::ClassName, &[class])
    }

    pub(super) fn class_constant(&mut self, class: ClassRef<'_>, name: Child<'_>, expected: Shape) -> Value {
        let (classes, scope) = (&self.world.classes, self.static_scope());
        let proved = classes.proved_referent(&class, self.declaration);
        let likely = match &class {
            ClassRef::Named(name) if self.heat() == Heat::Hot => proved.or(classes.likely_class(name)),
            _ => proved,
        };
        let text = name.kind.string();
        let literal =
            likely.zip(text).and_then(|(class, name)| Some((class, classes.class_constant(class, name, scope)?)));
        let case = proved.zip(text).filter(|&(class, name)| classes.is_case(class, name));
        let ty = Typing { proven: case.map_or(Shape::of(Kinds::MIXED), |(class, _)| Shape::exactly(class)), expected };

        let pointer = self.class_pointer(class);
        let look_up = move |this: &mut Self| {
            let name = name;
            let operands = vec![this.value(name), pointer, this.scope_pointer()];
            this.op(Runtime { entry: Entry::ClassConstant, operands }, ty)
        };
        let Some((class, literal)) = literal else { return look_up(self) };
        let is_won = proved.is_none().then(|| self.watch(Cell::declared(class), None));
        self.won_or_lost(is_won, |this| this.constant(literal.clone()), look_up)
    }

    pub(super) fn instance_of(&mut self, value: Child<'_>, class: ClassRef<'_>) -> Value {
        let value = self.value(value);
        let class = match class {
            ClassRef::Named(name) => self.refer_to(&name),
            ClassRef::Own if self.static_scope().is_some() => self.context.scope.clone(),
            ClassRef::Dynamic(class) => {
                let class = self.value(class);
                Class::Dynamic(self.runtime(Entry::LoadedClassOf, &[class]))
            }
            class => Class::Dynamic(self.class_pointer(class)),
        };
        self.emit(InstanceOf { value, class }, proven(Kinds::BOOL))
    }

    pub(super) fn this(&mut self) -> Value {
        self.this_or(Heat::Cold, |this| this.fail("Using $this when not in object context"))
    }

    pub(super) fn this_or_null(&mut self) -> Value {
        self.this_or(Heat::Hot, |this| this.constant(Literal::Null))
    }

    /// Outside an instance method, the receiver is an object if it is neither null nor its own class.
    fn this_or(&mut self, heat: Heat, otherwise: impl FnOnce(&mut Self) -> Value) -> Value {
        let receiver = self.context.receiver;
        if self.kinds(receiver) == Kinds::OBJECT {
            return receiver;
        }
        let heat = heat.min(self.heat());
        let (mut join, absent, present, object) =
            (Join::new(self), self.func.add_block(heat), self.sibling(), self.sibling());
        let is_null = self.compare(Comparison::Identical, receiver, self.null_pointer);
        self.branch(is_null, absent, present);
        self.block = present;
        let class = self.called_class();
        let is_class = self.compare(Comparison::Identical, receiver, class);
        self.branch(is_class, absent, object);

        self.block = object;
        let expected = self.declaration.class.map_or(Shape::NEVER, Shape::object);
        let this = self.emit(Apply { op: Primitive::This, operands: vec![receiver] }, proven(Kinds::OBJECT));
        self.expect(this, expected);
        join.arrive(self, this);
        self.block = absent;
        let value = otherwise(self);
        join.arrive(self, value);
        join.finish(self)
    }

    pub(super) fn closure(&mut self, site: Site, function: FunctionId, captures: Vec<Child<'_>>) -> Value {
        let capture = |capture: Child<'_>| match &capture.kind {
            Kind::Quietly(variable) if let Kind::Local(local) = variable.kind => {
                let content = self.raw_local(local);
                let is_defined = self.is(content, !Kinds::UNDEF);
                self.choose(is_defined, |this| this.read_local(local, Reading::Quiet), Heat::Hot, |this| this.undefined)
            }
            _ => self.value_or_reference(capture),
        };
        let mut operands: Vec<_> = captures.into_iter().map(capture).collect();
        operands.extend([self.scope_pointer(), self.context.receiver]);
        self.op(New { site, what: Allocation::Closure(function), operands }, proven(Kinds::OBJECT))
    }
}
