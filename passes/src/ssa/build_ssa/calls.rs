//! Builds calls: straight to a callee that is known, and through a function record to one that is not.
//!
//! The callee is found before the arguments are evaluated, since failing to find it comes first.

use std::mem::offset_of;

use sengi_abi::declaration::{ClassId, FunctionId, Modifiers};
use sengi_abi::entry::Entry;
use sengi_abi::layout::CallablePrefix;
use sengi_abi::literal::Bytes;
use sengi_abi::manifest::BuiltinFlags;
use sengi_abi::tag::Kinds;
use sengi_dialects::Value;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Argument, BodyId, Callee, Child, ClassRef, Kind, Node, VariableTable};
use sengi_dialects::php::{Allocation, Target, Typing};
use sengi_dialects::site::Site;
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;

use super::arguments::{is_positional, mask_bit};
use super::frame::receiver_shape;
use super::{Builder, Join, proven};
use crate::analysis::world::Resolved;
use crate::mir::infer_types::likely_class;

/// What all the ways of building one call share.
#[derive(Clone, Copy)]
pub(super) struct CallSite {
    copy: Option<BodyId>,
    pub line: u32,
    pub expected: Shape,
}

/// A callee that was found at run time.
struct Record {
    function: Value,
    receiver: Value,
    /// The callable or the object that must outlive the call.
    owner: Option<Value>,
}

impl Record {
    fn target(&self, method: Option<Bytes>) -> Target {
        method.map_or(Target::Record(self.function), |name| Target::Method(self.function, name))
    }
}

impl Builder<'_> {
    /// The arguments that a callee may take by reference.
    pub(super) fn reference_mask(&self, callee: &Callee<'_>) -> u64 {
        let of = |function: FunctionId| self.world.declarations.function(function).signature.reference_mask();
        match callee {
            Callee::Function(name) => match self.world.function_named(name, self.id) {
                Resolved::Builtin(id) => self.world.library[id].signature.reference_mask(),
                Resolved::User { function, .. } => of(function),
                Resolved::Unknown => u64::MAX,
            },
            Callee::Method { name, .. } | Callee::Static { name, .. } => {
                name.kind.string().map_or(u64::MAX, |name| self.world.reference_mask(name))
            }
            Callee::New { class, .. } => {
                let (name, scope) = ("__construct".into(), self.static_scope());
                let known =
                    self.world.resolve(class, scope).and_then(|class| self.world.method_of(class, &name, scope));
                known.map_or_else(|| self.world.reference_mask(&name), of)
            }
            Callee::Value(_) => u64::MAX,
        }
    }

    pub(super) fn needs_variable_table(&self, node: &Node<'_>) -> bool {
        match &node.kind {
            Kind::Include { .. } | Kind::Variable { table: VariableTable::Local, .. } => true,
            Kind::Call { callee: Callee::Function(name), .. } => matches!(
                self.world.function_named(name, self.id),
                Resolved::Builtin(id) if self.world.library[id].flags.contains(BuiltinFlags::TAKES_SCOPE)
            ),
            _ => false,
        }
    }

    pub(super) fn call(
        &mut self,
        callee: Callee<'_>,
        arguments: Vec<Argument<'_>>,
        copy: Option<BodyId>,
        line: u32,
        expected: Shape,
    ) -> Value {
        let (site, mask) = (CallSite { copy, line, expected }, self.reference_mask(&callee));
        // Anything else needs the runtime to bind it or to complain about it.
        let is_simple = is_positional(&arguments)
            && arguments
                .iter()
                .enumerate()
                .all(|(position, it)| mask & mask_bit(position) == 0 || it.value.kind.is_place());
        let callee = match callee {
            Callee::New { site: allocation, class } => {
                return self.construct(allocation, class, arguments, is_simple, mask, site);
            }
            Callee::Function(name) => match self.world.function_named(&name, self.id) {
                Resolved::Builtin(id) if is_simple || self.takes_temporaries(id, &arguments) => {
                    return self.call_builtin(id, arguments, site);
                }
                Resolved::User { function, certain } if is_simple => {
                    if !certain {
                        self.find(Callee::Function(name), line);
                    }
                    return self.call_known(function, self.null_pointer, arguments, site);
                }
                _ => Callee::Function(name),
            },
            Callee::Method { object, name } => match self.likely_method(object, name).filter(|_| is_simple) {
                Some((_, function))
                    if matches!(object.kind, Kind::This) && self.kinds(self.context.receiver) == Kinds::OBJECT =>
                {
                    return self.call_known(function, self.context.receiver, arguments, site);
                }
                Some((class, _)) if mask == 0 && copy.is_some() => {
                    return self.call_likely(class, object, name, arguments, site);
                }
                _ => match self.likely_native(object, name).filter(|_| is_simple && mask == 0) {
                    Some(native) => return self.call_native(native, object, name, arguments, site),
                    None => Callee::Method { object, name },
                },
            },
            Callee::Static { class, name } => match self.static_method(&class, name).filter(|_| is_simple) {
                Some(function) => {
                    let forwards = !matches!(class, ClassRef::Named(_));
                    let named = self.class_pointer(class);
                    let receiver =
                        match self.world.declarations.function(function).modifiers.contains(Modifiers::STATIC) {
                            true if forwards => self.called_class(),
                            true => named,
                            false => self.context.receiver,
                        };
                    return self.call_known(function, receiver, arguments, site);
                }
                None => Callee::Static { class, name },
            },
            callee => callee,
        };
        let method = if let Callee::Method { name, .. } = &callee { name.kind.string().cloned() } else { None };
        let record = self.find(callee, line);
        self.call_record(record.target(method), record, arguments, mask, site)
    }

    /// Whether the callee may be marked `#[\NoDiscard]`.
    pub(super) fn may_mind_discarding(&self, callee: &Callee<'_>) -> bool {
        let marked = &self.world.usage.no_discard;
        let is_marked = |name: &Bytes| marked.contains(&name.lowercase());
        match callee {
            _ if self.world.declarations.units[self.declaration.unit.index()].is_prelude => false,
            Callee::Function(name) => is_marked(&name.name) || name.fallback.as_ref().is_some_and(is_marked),
            Callee::Method { name, .. } | Callee::Static { name, .. } => {
                let Some(text) = name.kind.string() else { return !marked.is_empty() };
                let is_own =
                    matches!(callee, Callee::Method { object, .. } if self.likely_method(object, name).is_some());
                is_marked(text)
                    || ["__call", "__callstatic"].into_iter().any(|magic| is_marked(&magic.into()))
                    || (!is_own && self.world.usage.copying_methods.contains(&text.lowercase()))
            }
            Callee::Value(_) => !marked.is_empty(),
            Callee::New { .. } => false,
        }
    }

    /// A call whose result is dropped, which warns once the arguments are evaluated if the callee minds that.
    pub(super) fn call_discarding(&mut self, callee: Callee<'_>, arguments: Vec<Argument<'_>>, line: u32) -> Value {
        let mask = self.reference_mask(&callee);
        let Record { function, receiver, owner } = self.find(callee, line);
        let arguments = self.argument_array(arguments, function, mask);
        self.at(line);
        self.runtime(Entry::DiscardedCall, &[function]);
        let call = Runtime { entry: Entry::CallWithArray, operands: vec![arguments, function, receiver] };
        let result = self.op(call, proven(Kinds::MIXED | Kinds::REF));
        match owner {
            Some(callable) => self.keep_alive(callable),
            None => self.end_receiver(receiver),
        }
        result
    }

    fn likely_method(&self, object: &Node<'_>, name: &Node<'_>) -> Option<(ClassId, FunctionId)> {
        let name = name.kind.string()?;
        let class = likely_class(object, name, self.id, self.world)?;
        let function = self.world.dispatch(class, name, self.static_scope())?;
        (!self.world.declarations.function(function).modifiers.contains(Modifiers::STATIC)).then_some((class, function))
    }

    /// The method that `class::name()` runs, if it is static or this code's `$this` suits it.
    fn static_method(&self, class: &ClassRef<'_>, name: &Node<'_>) -> Option<FunctionId> {
        let scope = self.static_scope();
        let class = self.world.resolve(class, scope)?;
        let function = self.world.method_of(class, name.kind.string()?, scope)?;
        let has_this =
            self.kinds(self.context.receiver) == Kinds::OBJECT && scope.is_some_and(|it| self.world.extends(it, class));
        (has_this || self.world.declarations.function(function).modifiers.contains(Modifiers::STATIC))
            .then_some(function)
    }

    fn find(&mut self, callee: Callee<'_>, line: u32) -> Record {
        match callee {
            Callee::Function(name) => {
                let operands = self.lookup_names(&name);
                Record {
                    function: self.runtime(Entry::FindFunction, &operands),
                    receiver: self.null_pointer,
                    owner: None,
                }
            }
            Callee::Value(value) => {
                let value = self.value(value);
                self.at(line);
                let callable = self.runtime(Entry::ResolveCallable, &[value]);
                let function = self.load_word(callable, offset_of!(CallablePrefix, function));
                Record {
                    function,
                    receiver: self.load_word(callable, offset_of!(CallablePrefix, receiver)),
                    owner: Some(callable),
                }
            }
            Callee::Method { object, name } => {
                let operands = [self.operand(object), self.operand(name)];
                self.at(line);
                let [object, name] = operands.map(|operand| self.force(operand));
                self.find_method(object, name)
            }
            Callee::Static { class, name } => {
                let forwards = matches!(class, ClassRef::Own | ClassRef::Parent | ClassRef::Static);
                let class = self.class_pointer(class);
                let operands =
                    [self.value(name), class, self.context.receiver, self.int(forwards), self.scope_pointer()];
                self.at(line);
                let found = self.runtime_all(Entry::FindStaticMethod, &operands);
                Record { function: found[0], receiver: found[1], owner: None }
            }
            Callee::New { site, class } => {
                self.func.sites.retire(&site);
                if let ClassRef::Dynamic(class) = class {
                    class.retire(&mut self.func.sites);
                }
                let nothing = self.fail("Cannot create Closure for \"new\" expression");
                Record { function: nothing, receiver: nothing, owner: None }
            }
        }
    }

    fn find_method(&mut self, object: Value, name: Value) -> Record {
        let scope = self.scope_pointer();
        let function = self.runtime(Entry::FindMethod, &[object, name, scope]);
        Record { function, receiver: self.narrow(object, Shape::of(Kinds::OBJECT)), owner: None }
    }

    pub(super) fn first_class_callable(&mut self, callee: Callee<'_>, line: u32) -> Value {
        let Record { function, receiver, owner } = self.find(callee, line);
        self.runtime(Entry::FirstClassCallable, &[owner.unwrap_or(self.undefined), function, receiver])
    }

    fn unknown_result(&self, target: &Target, site: CallSite) -> Typing {
        let kinds = if self.world.returns_references() { Kinds::MIXED | Kinds::REF } else { Kinds::MIXED };
        let by_name = if let Target::Method(_, name) = target {
            self.world.method_targets(name).and_then(|all| all.map(|it| self.result_of(it)).reduce(Shape::join))
        } else {
            None
        };
        Typing { proven: by_name.unwrap_or(Shape::of(kinds)), expected: site.expected }
    }

    fn call_record(
        &mut self,
        target: Target,
        record: Record,
        arguments: Vec<Argument<'_>>,
        mask: u64,
        site: CallSite,
    ) -> Value {
        let Record { function, receiver, owner } = record;
        let ty = self.unknown_result(&target, site);
        let call: Op = if is_positional(&arguments) {
            let arguments = self.positional_arguments(arguments.into_iter(), function, mask);
            Call { target, receiver, arguments }.into()
        } else {
            let operands = vec![self.argument_array(arguments, function, mask), function, receiver];
            Runtime { entry: Entry::CallWithArray, operands }.into()
        };
        self.at(site.line);
        let result = self.op(call, ty);
        match owner {
            Some(callable) => self.keep_alive(callable),
            None => self.end_receiver(receiver),
        }
        result
    }

    /// The caller's own receiver is not the caller's to release.
    pub(super) fn end_receiver(&mut self, receiver: Value) {
        if receiver != self.context.receiver {
            self.end_lifetime(receiver);
        }
    }

    fn call_known(
        &mut self,
        function: FunctionId,
        receiver: Value,
        arguments: Vec<Argument<'_>>,
        site: CallSite,
    ) -> Value {
        let mask = self.world.declarations.function(function).signature.reference_mask();
        let arguments = self.known_arguments(arguments, mask);
        let symbol = self.world.symbol(function).cloned().unwrap_or_default();
        let ty = Typing { proven: self.result_of(function), expected: site.expected };
        self.at(site.line);
        self.try_direct(function, receiver, &arguments, site, |this| {
            this.op(Call { target: Target::Known(symbol), receiver, arguments: arguments.clone() }, ty)
        })
    }

    /// Calls a method of the class that the object is predicted to have, and looks it up only if it has another.
    fn call_likely(
        &mut self,
        class: ClassId,
        object: Child<'_>,
        name: Child<'_>,
        arguments: Vec<Argument<'_>>,
        site: CallSite,
    ) -> Value {
        let Some((_, function)) = self.likely_method(object, name) else { return self.undefined };
        let (method, object, name) = (name.kind.string().cloned(), self.value(object), self.value(name));
        let (_, object) = self.expect_receiver(class, object, name, site.line);
        let arguments = self.known_arguments(arguments, 0);
        self.at(site.line);
        let result = self.try_direct_on(Some(Shape::object(class)), function, object, &arguments, site, |this| {
            this.call_by_name(object, name, method, &arguments, site)
        });
        self.end_receiver(object);
        result
    }

    /// Tests the class of what a method is called on. Any other is looked up, for the errors that come before the arguments.
    pub(super) fn expect_receiver(&mut self, class: ClassId, object: Value, name: Value, line: u32) -> (Value, Value) {
        self.at(line);
        let is_expected = self.has_shape(object, Shape::object(class));
        let expected = |this: &mut Self| this.narrow(object, Shape::object(class));
        (is_expected, self.choose(is_expected, expected, Heat::Cold, |this| this.find_method(object, name).receiver))
    }

    pub(super) fn call_by_name(
        &mut self,
        receiver: Value,
        name: Value,
        method: Option<Bytes>,
        arguments: &[Value],
        site: CallSite,
    ) -> Value {
        let target = self.find_method(receiver, name).target(method);
        let ty = self.unknown_result(&target, site);
        self.op(Call { target, receiver, arguments: arguments.to_vec() }, ty)
    }

    fn has_shape(&mut self, value: Value, shape: Shape) -> Value {
        match shape.class() {
            Some(class) => {
                self.cursor.emit(InstanceOf { value, class: self.world.refer_to_declared(class) }, proven(Kinds::BOOL))
            }
            None => self.is(value, shape.kinds),
        }
    }

    fn try_direct(
        &mut self,
        function: FunctionId,
        receiver: Value,
        arguments: &[Value],
        site: CallSite,
        generic: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        self.try_direct_on(None, function, receiver, arguments, site, generic)
    }

    /// Calls the specialised copy if the receiver and the arguments have its shapes, and otherwise does `generic`.
    fn try_direct_on(
        &mut self,
        unproven_receiver: Option<Shape>,
        function: FunctionId,
        receiver: Value,
        arguments: &[Value],
        site: CallSite,
        generic: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let Some(entry) = site.copy.and_then(|copy| self.entries.get(copy)).filter(|entry| entry.function == function)
        else {
            return generic(self);
        };
        let (mut join, fallback) = (Join::new(self), self.func.add_block(Heat::Cold));
        let mut require = |value: Value, shape: Shape| {
            let shape = if shape.class().is_some() { shape } else { Shape::of(shape.kinds) };
            let (fits, next) = (self.has_shape(value, shape), self.sibling());
            self.branch(fits, next, fallback);
            self.block = next;
            self.narrow(value, shape)
        };
        let receiver = unproven_receiver.map_or(receiver, |shape| require(receiver, shape));
        let mut arguments: Vec<_> =
            arguments.iter().zip(&entry.shapes).map(|(&value, &shape)| require(value, shape)).collect();

        let mut shapes = entry.shapes.clone();
        let lent = receiver_shape(self.world.declarations.function(function), self.world.scope(function));
        if let Some(shape) = lent {
            arguments.insert(0, receiver);
            shapes.insert(0, shape);
        }
        let call = CallDirect { symbol: entry.symbol.clone(), arguments, shapes, lent: lent.is_some().into() };
        let result = self.op(call, Typing { proven: self.result_of(function), expected: site.expected });
        join.arrive(self, result);
        self.block = fallback;
        let result = generic(self);
        join.arrive(self, result);
        join.finish(self)
    }

    fn construct(
        &mut self,
        allocation: Site,
        class: ClassRef<'_>,
        arguments: Vec<Argument<'_>>,
        is_simple: bool,
        mask: u64,
        site: CallSite,
    ) -> Value {
        let (name, scope) = (Bytes::from("__construct"), self.static_scope());
        let known = self.world.resolve(&class, scope);
        let pointer = self.class_pointer(class);
        self.at(site.line);
        let proven = known.map_or(Shape::of(Kinds::OBJECT), Shape::object);
        self.func.sites.describe(&allocation, proven);
        let (what, operands) = match known.and_then(|class| Some((class, self.world.plain_defaults(class)?))) {
            Some((class, defaults)) => {
                let slots = defaults.into_iter().map(|it| it.map_or(self.undefined, |literal| self.constant(literal)));
                let slots = slots.collect();
                (Allocation::Instance { class, is_flat: self.world.is_flat(class) }, slots)
            }
            None => (Allocation::Object, vec![pointer]),
        };
        let new = New { site: allocation, what, operands };
        let object = self.op(new, Typing { proven, expected: site.expected });

        let site = CallSite { expected: Shape::NEVER, ..site };
        let initialize = |this: &mut Self| match known.filter(|_| is_simple) {
            Some(class) if let Some(function) = this.world.method_of(class, &name, scope) => {
                this.call_known(function, object, arguments, site);
            }
            Some(class) if this.world.lacks_method(class, &name) => _ = this.known_arguments(arguments, 0),
            _ => {
                let scope = this.scope_pointer();
                let function = this.runtime(Entry::FindConstructor, &[pointer, scope]);
                this.call_record(
                    Target::Record(function),
                    Record { function, receiver: object, owner: None },
                    arguments,
                    mask,
                    site,
                );
            }
        };
        if self.world.usage.has_destructors {
            self.protected(initialize, |this| _ = this.runtime(Entry::AbandonConstruction, &[object]));
        } else {
            initialize(self);
        }
        object
    }
}
