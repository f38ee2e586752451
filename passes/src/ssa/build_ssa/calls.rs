//! Builds calls: straight to a callee that is known, and through a function record to one that is not.
//!
//! The callee is found before the arguments are evaluated, since failing to find it comes first.

use std::mem::offset_of;

use sengi_abi::declaration::FunctionId;
use sengi_abi::entry::Entry;
use sengi_abi::layout::{CallablePrefix, FunctionPrefix};
use sengi_abi::literal::Bytes;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Argument, BodyId, Callee, ClassRef};
use sengi_dialects::php::{Class, Target, Typing};
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;
use sengi_dialects::{Block, Value};

use super::arguments::{is_positional, mask_bit};
use super::frame::direct_receiver;
use super::named_arguments::Names;
use super::{Builder, Join, proven};
use crate::analysis::functions::References;
use crate::mir::proofs::references;

/// What all the ways of building one call share.
#[derive(Clone, Copy)]
pub(super) struct CallSite {
    pub copy: Option<BodyId>,
    pub line: u32,
    pub expected: Shape,
    pub references: References,
    /// Whether the call is a statement of its own, which a function may mind.
    pub is_discarded: bool,
    /// Whether it names a function that no namespace could hide.
    pub is_sure_of_name: bool,
}

/// A callee that was found at run time.
pub(super) struct Record {
    pub function: Value,
    pub receiver: Value,
    /// The name that it was found by, if it is a method of an object.
    pub method: Option<Bytes>,
    /// The callable that must outlive the call.
    pub owner: Option<Value>,
}

impl Record {
    pub fn new(function: Value, receiver: Value) -> Record {
        Record { function, receiver, method: None, owner: None }
    }
}

/// Whether arguments can be handed as they are to a callee with this reference mask. Anything else needs the runtime
/// to bind it or to complain about it.
pub(super) fn are_simple(arguments: &[Argument<'_>], mask: u64) -> bool {
    let suits =
        |(position, argument): (usize, &Argument<'_>)| mask & mask_bit(position) == 0 || argument.value.kind.is_place();
    is_positional(arguments) && arguments.iter().enumerate().all(suits)
}

impl Builder<'_> {
    pub(super) fn call_site(&self, callee: &Callee<'_>, copy: Option<BodyId>, line: u32, expected: Shape) -> CallSite {
        CallSite {
            copy,
            line,
            expected,
            references: references(callee, self.id, self.world),
            is_discarded: false,
            is_sure_of_name: matches!(callee, Callee::Function(name) if name.fallback.is_none()),
        }
    }

    pub(super) fn call(&mut self, callee: Callee<'_>, arguments: Vec<Argument<'_>>, site: CallSite) -> Value {
        match callee {
            Callee::New { site: allocation, class } => self.construct(allocation, class, arguments, site),
            Callee::Function(name) => self.call_function(name, arguments, site),
            Callee::Method { object, name } => self.call_method(object, name, arguments, site),
            Callee::Static { class, name } => self.call_static(class, name, arguments, site),
            Callee::Value(_) => self.find_and_call(callee, arguments, site),
        }
    }

    /// The reference mask of a function, if this call can go straight to it.
    pub(super) fn mask_if_callable(
        &self,
        function: FunctionId,
        arguments: &[Argument<'_>],
        site: CallSite,
    ) -> Option<u64> {
        let declaration = self.world.declarations.function(function);
        let mask = declaration.signature.reference_mask();
        let minds = site.is_discarded && declaration.minds_discarding();
        let have_suitable_names =
            || mask == 0 && Names::of(arguments).is_some_and(|names| names.sources(&declaration.signature).is_some());
        let suit = are_simple(arguments, mask) || have_suitable_names();
        (self.callees.symbol(function).is_some() && !minds && suit).then_some(mask)
    }

    /// Whether a call runs often enough to be worth the code of a bet.
    pub(super) fn is_worth_a_bet(&self, site: CallSite) -> bool {
        site.copy.is_some() || self.heat() == Heat::Hot
    }

    pub(super) fn find_and_call(&mut self, callee: Callee<'_>, arguments: Vec<Argument<'_>>, site: CallSite) -> Value {
        let record = self.find(callee, site.line);
        let result = self.call_record(&record, arguments, site);
        self.end_receiver(record.owner.unwrap_or(record.receiver));
        result
    }

    fn find(&mut self, callee: Callee<'_>, line: u32) -> Record {
        match callee {
            Callee::Function(name) => {
                let operands = self.lookup_names(&name);
                Record::new(self.runtime(Entry::FindFunction, &operands), self.null_pointer)
            }
            Callee::Value(value) => {
                let value = self.value(value);
                self.at(line);
                let callable = self.runtime(Entry::ResolveCallable, &[value]);
                let function = self.load_word(callable, offset_of!(CallablePrefix, function));
                let receiver = self.load_word(callable, offset_of!(CallablePrefix, receiver));
                Record { owner: Some(callable), ..Record::new(function, receiver) }
            }
            Callee::Method { object, name } => {
                let method = name.kind.string().cloned();
                let operands = [self.operand(object), self.operand(name)];
                self.at(line);
                let [object, name] = operands.map(|operand| self.force(operand));
                self.find_method(object, name, method)
            }
            Callee::Static { class, name } => {
                let forwards = class.forwards();
                let (class, name) = (self.class_pointer(class), self.value(name));
                self.at(line);
                self.find_static_method(class, name, forwards)
            }
            Callee::New { site, class } => {
                self.func.sites.retire(site);
                if let ClassRef::Dynamic(class) = class {
                    class.retire(&mut self.func.sites);
                }
                let nothing = self.fail("Cannot create Closure for \"new\" expression");
                Record::new(nothing, nothing)
            }
        }
    }

    pub(super) fn first_class_callable(&mut self, callee: Callee<'_>, line: u32) -> Value {
        let Record { function, receiver, owner, .. } = self.find(callee, line);
        self.runtime(Entry::FirstClassCallable, &[owner.unwrap_or(self.undefined), function, receiver])
    }

    fn unknown_result(&self, record: &Record, site: CallSite) -> Typing {
        let targets = record.method.as_ref().and_then(|name| self.world.functions.method_targets(name));
        let by_name = targets.and_then(|all| all.map(|method| self.result_of(method)).reduce(Shape::join));
        Typing { proven: by_name.unwrap_or(Shape::of(Kinds::MIXED | Kinds::REF)), expected: site.expected }
    }

    pub(super) fn call_record(&mut self, record: &Record, arguments: Vec<Argument<'_>>, site: CallSite) -> Value {
        if let Some(names) = Names::of(&arguments) {
            let mut values = Vec::new();
            for (index, argument) in arguments.into_iter().enumerate() {
                let argument = self.evaluate_argument(argument.value);
                values.push(self.pass_among(&names, record.function, site.references, index, &argument));
            }
            return self.call_with_values(record, values, &names, site);
        }
        let array = self.argument_array(arguments, record.function, site.references);
        self.announce(record, site);
        let operands = vec![array, record.function, record.receiver];
        self.op(Runtime { entry: Entry::CallWithArray, operands }, self.unknown_result(record, site))
    }

    pub(super) fn call_with_values(
        &mut self,
        record: &Record,
        mut arguments: Vec<Value>,
        names: &Names,
        site: CallSite,
    ) -> Value {
        if !names.is_empty() {
            self.announce(record, site);
            arguments.extend([self.constant(names.to_list()), record.function, record.receiver]);
            return self
                .op(Runtime { entry: Entry::CallWithNames, operands: arguments }, self.unknown_result(record, site));
        }
        if self.is_frugal() {
            self.at(site.line);
            let entry = if site.is_discarded { Entry::CallAndDiscard } else { Entry::CallFunction };
            arguments.extend([record.function, record.receiver]);
            return self.op(Runtime { entry, operands: arguments }, self.unknown_result(record, site));
        }
        self.announce(record, site);
        let target =
            record.method.clone().map_or(Target::Record(record.function), |it| Target::Method(record.function, it));
        self.op(Call { target, receiver: record.receiver, arguments }, self.unknown_result(record, site))
    }

    /// Goes back to the line of the call, and warns there if the callee minds that its result is not used.
    fn announce(&mut self, record: &Record, site: CallSite) {
        self.at(site.line);
        if site.is_discarded {
            let minds = self.load_word(record.function, offset_of!(FunctionPrefix, minds_discarding));
            let minds = self.cast(Tag::Bool, minds);
            self.when(minds, true, Heat::Cold, |this| _ = this.runtime(Entry::DiscardedCall, &[record.function]));
        }
    }

    /// The caller's own receiver is not the caller's to release.
    pub(super) fn end_receiver(&mut self, receiver: Value) {
        if receiver != self.context.receiver {
            self.end_lifetime(receiver);
        }
    }

    /// Calls a function for which [`Self::mask_if_callable`] has an answer: its specialised copy if the receiver and
    /// the arguments have the shapes of that, and otherwise its generic entry.
    pub(super) fn call_known(
        &mut self,
        function: FunctionId,
        receiver: Value,
        arguments: Vec<Value>,
        site: CallSite,
    ) -> Value {
        let ty = Typing { proven: self.result_of(function), expected: site.expected };
        let target = Target::Known(function, self.callees.symbol(function).cloned().unwrap_or_default());
        let copy = site.copy.and_then(|copy| self.callees.copy(copy));
        let Some(entry) = copy.filter(|entry| entry.function == function) else {
            return self.op(Call { target, receiver, arguments }, ty);
        };
        let (mut join, fallback) = (Join::new(self), self.func.add_block(Heat::Cold));
        let lent = direct_receiver(self.world.declarations.function(function), &self.world.classes);
        let mut operands = Vec::new();
        operands.extend(lent.map(|shape| match shape.exact_class() {
            Some(_) => self.require_shape(receiver, shape, fallback),
            // Whatever a method is called on is an instance of the class that has it.
            None => self.narrow(receiver, shape),
        }));
        for (&value, &shape) in arguments.iter().zip(&entry.shapes) {
            operands.push(self.require_shape(value, shape, fallback));
        }
        let shapes = lent.into_iter().chain(entry.shapes.iter().copied()).collect();
        let call =
            CallDirect { symbol: entry.symbol.clone(), arguments: operands, shapes, lent: lent.is_some().into() };
        let result = self.op(call, ty);
        join.arrive(self, result);

        self.block = fallback;
        let result = self.op(Call { target, receiver, arguments }, ty);
        join.arrive(self, result);
        join.finish(self)
    }

    /// Whether a value has the kinds of a shape, and its class if it names one.
    pub(super) fn has_shape(&mut self, value: Value, shape: Shape) -> Value {
        let test: Op = match (shape.exact_class(), shape.class()) {
            (None, Some(class)) => InstanceOf { value, class: Class::Declared(class) }.into(),
            _ => Is { value, shape }.into(),
        };
        self.emit(test, proven(Kinds::BOOL))
    }

    fn require_shape(&mut self, value: Value, shape: Shape, otherwise: Block) -> Value {
        let shape = if shape.class().is_some() { shape } else { Shape::of(shape.kinds) };
        let (fits, next) = (self.has_shape(value, shape), self.sibling());
        self.branch(fits, next, otherwise);
        self.block = next;
        self.narrow(value, shape)
    }
}
