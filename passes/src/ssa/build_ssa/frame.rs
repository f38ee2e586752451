//! Builds what surrounds a function's code: its entry, the binding and checking of parameters, and its ways out.

use std::mem::offset_of;

use sengi_abi::declaration::*;
use sengi_abi::entry::Entry;
use sengi_abi::layout::{FunctionPrefix, KeptArguments, RawValue, ReceiverPrefix};
use sengi_abi::literal::Literal;
use sengi_abi::operator::Comparison;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::Value;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Body, Child, Kind, Local, Storage};
use sengi_dialects::php::{Class, Typing};
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;

use super::statements::Construct;
use super::{Builder, Join, proven};
use crate::analysis::hierarchy::Hierarchy;
use crate::analysis::world::World;
use crate::mir::proofs::{inspects_arguments, names_variables};

/// What each argument of a specialised copy is proven to be.
pub fn direct_shapes(body: &Body<'_>, world: &World) -> Option<Vec<Shape>> {
    let parameters = &world.declarations.function(body.function).signature.parameters;
    let shape = |(ty, parameter): (&sengi_dialects::types::Type, &Parameter)| match ty.kinds().single() {
        _ if parameter.passing != Passing::Value => Tag::Ref.into(),
        Some(Tag::Object) => {
            ty.shape().class().map_or(Tag::Object.into(), |class| world.classes.likely_instances(class))
        }
        Some(tag) => tag.into(),
        None => Shape::of(Kinds::MIXED),
    };
    Some(body.specialized.as_ref()?.iter().zip(parameters).map(shape).collect())
}

/// How a method takes its receiver. `instances` gives the shape of an instance of its class.
fn receiver_shape(function: &FunctionDeclaration, instances: impl FnOnce(ClassId) -> Shape) -> Option<Shape> {
    (function.role == Role::Method).then(|| match function.scope() {
        _ if function.modifiers.contains(Modifiers::STATIC) => Typing::WORD.proven,
        Some(class) => instances(class),
        None => Tag::Object.into(),
    })
}

/// How a specialised copy of a method takes its receiver.
pub fn direct_receiver(function: &FunctionDeclaration, classes: &Hierarchy) -> Option<Shape> {
    receiver_shape(function, |class| classes.likely_instances(class))
}

fn has_named_locals(body: &Body<'_>) -> bool {
    body.locals.iter().any(|local| local.storage == Storage::Named)
}

fn value_offset(position: usize) -> u32 {
    (position * size_of::<RawValue>()) as u32
}

impl Builder<'_> {
    pub(super) fn function(&mut self, mut body: Body<'_>) {
        let unwinding = self.handler;
        // Until the variables exist, there is nothing to clean up.
        self.handler = self.func.add_block(Heat::Cold);
        let early = self.handler;
        let arguments = match direct_shapes(&body, self.world) {
            Some(shapes) => self.direct_entry(&shapes, &body),
            None => self.generic_entry(&body),
        };
        self.enter_scope(&body, &arguments);
        self.handler = unwinding;
        self.bind_parameters(&mut body, &arguments);
        self.observe(body.tally, self.undefined);
        self.start_mirroring();
        if self.declaration.flags.contains(FunctionFlags::GENERATOR) {
            self.start_generator();
        }

        self.statement(body.code);
        self.at(self.declaration.lines.1);
        self.fall_off_the_end();
        self.block = unwinding;
        self.end_locals();
        self.continue_in(early);
        let representation = self.representation;
        self.push(Return { value: None, representation });
        self.build_epilogue(early);
    }

    fn parameter(&mut self, ty: Typing) -> Value {
        let entry = self.func.entry;
        self.func.add_parameter(entry, ty)
    }

    fn direct_entry(&mut self, shapes: &[Shape], body: &Body<'_>) -> Vec<Value> {
        if let Some(shape) = direct_receiver(self.declaration, &self.world.classes) {
            self.context.receiver = self.parameter(Typing::exactly(shape));
            self.func.lent = 1;
        }
        self.representation = self.result_of(self.id);
        self.establish_context();
        let types = shapes.iter().zip(body.specialized.iter().flatten());
        types.map(|(&proven, ty)| self.parameter(Typing { proven, expected: ty.shape() })).collect()
    }

    fn generic_entry(&mut self, body: &Body<'_>) -> Vec<Value> {
        let receiver = receiver_shape(self.declaration, |class| self.world.classes.instances(class))
            .map_or(Typing::WORD, Typing::exactly);
        let [function, receiver, base, count] =
            [Typing::WORD, receiver, Typing::WORD, Typing::WORD].map(|ty| self.parameter(ty));
        self.func.lent = 4;
        self.context.function = function;
        if self.declaration.role != Role::Function {
            self.context.receiver = receiver;
        }
        self.establish_context();
        if self.declaration.role == Role::Script {
            return vec![self.emit(Take { base, offset: 0 }, proven(Kinds::OPAQUE))];
        }

        let signature = &self.declaration.signature;
        let (required, fixed) =
            (signature.required(), signature.parameters.len() - usize::from(signature.variadic().is_some()));
        let is_inspected = inspects_arguments(body, self.world);
        let is_plain = signature.variadic().is_none() && !is_inspected && !self.is_builtin_method();
        let counted = if is_plain && self.is_frugal() {
            let operands = vec![self.own_id(), base, count, self.int(required), self.int(fixed)];
            Some(self.op(Runtime { entry: Entry::CountArguments, operands }, proven(Kinds::MIXED)))
        } else {
            self.check_count(base, count, required, fixed);
            None
        };
        let mut arguments = Vec::new();
        for (position, parameter) in signature.parameters[..fixed].iter().enumerate() {
            let kinds = if parameter.passing == Passing::Value { Kinds::MIXED } else { Kinds::REF };
            let expected = body.locals[position].ty.shape();
            let take = |this: &mut Self, kinds| {
                this.emit(Take { base, offset: value_offset(position) }, Typing { proven: Shape::of(kinds), expected })
            };
            arguments.push(if position < required {
                take(self, kinds)
            } else {
                let number = self.int(position);
                let is_given = self.compare(Comparison::Less, number, count);
                self.choose(is_given, |this| take(this, kinds | Kinds::UNDEF), Heat::Hot, |this| this.undefined)
            });
        }

        let surplus = counted
            .unwrap_or_else(|| self.take_surplus(base, count, fixed, signature.variadic().is_some() || is_inspected));
        arguments.extend(signature.variadic().map(|_| surplus));
        if is_inspected || signature.variadic().is_none() {
            let variable = self.variables.declare(proven(self.kinds(surplus)));
            self.set(variable, surplus);
            self.context.arguments = Some((variable, count));
        }
        arguments
    }

    fn is_builtin_method(&self) -> bool {
        self.world.declarations.unit(self.declaration.unit).is_prelude
            && self.declaration.role == Role::Method
            && self.declaration.visibility == Visibility::Public
    }

    fn check_count(&mut self, base: Value, count: Value, required: usize, fixed: usize) {
        // Like any built-in, a method of the prelude also minds having too many.
        let has_most = self.is_builtin_method() && self.declaration.signature.variadic().is_none();
        let (least, most) = (self.int(required), self.int(fixed));
        for (applies, low, high) in [(required > 0, count, least), (has_most, most, count)] {
            if applies {
                let is_wrong = self.compare(Comparison::Less, low, high);
                self.when(is_wrong, true, Heat::Cold, |this| {
                    let id = this.own_id();
                    this.runtime(Entry::TooFewArguments, &[id, base, count]);
                    this.unwind();
                });
            }
        }
    }

    /// The arguments that no parameter takes. Unless they are wanted, they only have to live as long as the call.
    fn take_surplus(&mut self, base: Value, count: Value, fixed: usize, is_wanted: bool) -> Value {
        let first = self.int(fixed);
        let has_surplus = self.compare(Comparison::Less, first, count);
        let entry = if is_wanted { Entry::SurplusArguments } else { Entry::HoldSurplus };
        let collect = |this: &mut Self| this.runtime(entry, &[base, count, first]);
        let has_none = self.not(has_surplus);
        if is_wanted {
            self.choose(has_none, |this| this.constant(Literal::empty_array()), Heat::Warm, collect)
        } else {
            self.choose(has_none, |this| this.undefined, Heat::Tepid, collect)
        }
    }

    fn establish_context(&mut self) {
        let (function, receiver) = (self.context.function, self.context.receiver);
        if self.declaration.flags.contains(FunctionFlags::SAVES_CONTEXT) {
            self.push(SaveContext { function, receiver });
        }
        self.save_arguments(self.null_pointer);
        self.context.scope = match self.declaration.scope() {
            _ if self.declaration.flags.contains(FunctionFlags::DYNAMIC_SCOPE) => {
                Class::Dynamic(self.load_word(function, offset_of!(FunctionPrefix, scope)))
            }
            Some(class) => Class::Declared(class),
            None => Class::None,
        };
        if self.declaration.role == Role::Method && self.declaration.modifiers.contains(Modifiers::STATIC) {
            self.context.receiver = self.load_word(receiver, offset_of!(ReceiverPrefix, class));
        }
    }

    pub(super) fn keeps_arguments(&self) -> bool {
        self.declaration.flags.contains(FunctionFlags::KEEPS_ARGUMENTS)
    }

    /// Tells a stack walk where the arguments are, or with null that they are not there, if the function keeps them.
    pub(super) fn save_arguments(&mut self, address: Value) {
        if self.keeps_arguments() {
            self.push(SaveArguments { address });
        }
    }

    /// How many values at the start of the frame are the [`KeptArguments`].
    pub(super) fn kept_values(&self) -> u32 {
        if self.keeps_arguments() { (size_of::<KeptArguments>() / size_of::<RawValue>()) as u32 } else { 0 }
    }

    /// Puts what the parameters do not tell of the arguments into the frame before them.
    fn keep_arguments(&mut self, body: &Body<'_>) {
        let Some((surplus, count)) = self.context.arguments else { return };
        let base = self.framed_slot(0);
        let mut kept =
            vec![(offset_of!(KeptArguments, count), count), (offset_of!(KeptArguments, surplus), self.get(surplus))];
        if has_named_locals(body) {
            kept.extend(self.context.table.map(|table| (offset_of!(KeptArguments, scope), table)));
        }
        for (offset, value) in kept {
            self.push(Exchange { base, offset: offset as u32, value, old: Shape::NEVER });
        }
        self.save_arguments(base);
    }

    fn needs_table(&self, body: &Body<'_>) -> bool {
        let mut needs = has_named_locals(body);
        body.for_nodes(|node| needs |= names_variables(node, self.id, self.world));
        needs
    }

    fn enter_scope(&mut self, body: &Body<'_>, arguments: &[Value]) {
        if self.declaration.role == Role::Script {
            self.context.table = Some(arguments[0]);
        } else if self.can_lend_variables(body) {
            let scope = self.variables.declare(proven(Kinds::UNDEF | Kinds::OPAQUE));
            self.set(scope, self.undefined);
            self.context.lending_scope = Some(scope);
        } else if self.needs_table(body) {
            self.context.table = Some(self.runtime(Entry::NewScope, &[]));
        }
        self.declare_locals(body);
        for position in 0..self.declaration.signature.parameters.len() {
            self.initialize_local(Local(position), arguments.get(position).copied().unwrap_or(self.undefined));
        }
        if self.keeps_arguments() {
            self.keep_arguments(body);
        }
        if !self.declaration.captures.is_empty() {
            let base = self.load_word(self.context.function, offset_of!(FunctionPrefix, captures));
            for (position, name) in self.declaration.captures.iter().enumerate() {
                let Some(local) = body.locals.iter().position(|local| local.name.as_ref() == Some(name)) else {
                    continue;
                };
                let captured = self.emit(Load { base, offset: value_offset(position) }, proven(Kinds::VARIABLE));
                self.initialize_local(Local(local), captured);
            }
        }
    }

    fn bind_parameters(&mut self, body: &mut Body<'_>, arguments: &[Value]) {
        if self.declaration.annotations.attributes.iter().any(|it| it.name.eq_ignore_ascii_case(b"Deprecated")) {
            let operands = [self.own_id(), self.scope_pointer()];
            self.runtime(Entry::DeprecatedCall, &operands);
        }
        let defaults = std::mem::take(&mut body.defaults);
        for (position, (parameter, default)) in self.declaration.signature.parameters.iter().zip(defaults).enumerate() {
            let by_reference = parameter.passing != Passing::Value;
            let given = arguments.get(position).copied().unwrap_or(self.undefined);
            let mut value = given;
            if let Some(default) = default {
                let is_given = self.is(value, !Kinds::UNDEF);
                value = self.choose(
                    is_given,
                    |this| this.narrow(value, Shape::of(!Kinds::UNDEF)),
                    Heat::Hot,
                    |this| {
                        if by_reference { this.reference(default, None) } else { this.value(default) }
                    },
                );
            }
            self.at(self.declaration.line_of_parameter(position));
            if parameter.variadic {
                let operands = [value, self.own_id(), self.scope_pointer(), self.context.receiver];
                value = self.runtime(Entry::BindVariadic, &operands);
            } else if let Some(declared) = &parameter.declared {
                value = self.check_type(value, declared, Some(position));
            }
            self.observe(body.locals[position].tally, value);
            if value != given {
                self.initialize_local(Local(position), value);
            }
        }
    }

    /// Checks an argument or the result. The usual ways to pass are tested here, and the rest by the runtime.
    fn check_type(&mut self, checked: Value, declared: &DeclaredType, position: Option<usize>) -> Value {
        let accepted = declared.accepted();
        if accepted == Kinds::MIXED {
            return checked;
        }
        let classes = &self.world.classes;
        let (shape, likely) =
            (classes.proved_shape_in(Some(declared), self.declaration), classes.likely_shape(Some(declared)));
        if self.is_frugal() && !accepted.contains(self.kinds(checked)) {
            return self.check_by_runtime(checked, shape, position);
        }
        let is_reference = self.kinds(checked).contains(Kinds::REF);
        let value = self.look_through(checked, None, likely);
        let mut join = Join::new(self);
        let mut pass_if = |this: &mut Self, test: Value, passed: &dyn Fn(&mut Self) -> Value| {
            let (yes, no) = (this.sibling(), this.sibling());
            this.branch(test, yes, no);
            this.block = yes;
            let result = if is_reference { checked } else { passed(this) };
            join.arrive(this, result);
            this.block = no;
        };

        if !accepted.is_empty() {
            let test = self.is(value, accepted);
            pass_if(self, test, &|this| this.narrow(value, Shape::of(accepted)));
        }
        if accepted & Kinds::NUMBER == Kinds::FLOAT && !is_reference {
            let test = self.is(value, Kinds::INT);
            pass_if(self, test, &|this| {
                let int = this.narrow(value, Tag::Int.into());
                this.cast(Tag::Float, int)
            });
        }
        if declared.keywords.contains(Keywords::CALLABLE) {
            let test =
                self.cursor.emit(InstanceOf { value, class: self.refer_to(&"Closure".into()) }, proven(Kinds::BOOL));
            pass_if(self, test, &|this| this.narrow(value, shape.only(Kinds::OBJECT)));
        }
        let mut is_complete = !declared.keywords.intersects(Keywords::CALLABLE | Keywords::STATIC)
            && accepted | Kinds::OBJECT == shape.kinds | Kinds::OBJECT;
        for names in &declared.classes {
            match &names[..] {
                [name] if *name != *"self" && *name != *"parent" => {
                    let test = self.cursor.emit(InstanceOf { value, class: self.refer_to(name) }, proven(Kinds::BOOL));
                    pass_if(self, test, &|this| this.narrow(value, shape.only(Kinds::OBJECT)));
                }
                _ => is_complete = false,
            }
        }

        if is_complete {
            let rare = self.func.add_block(Heat::Cold);
            self.continue_in(rare);
        }
        let coerced = self.check_by_runtime(checked, shape, position);
        join.arrive(self, coerced);
        join.finish(self)
    }

    /// `shape` is what the declared type proves.
    fn check_by_runtime(&mut self, checked: Value, shape: Shape, position: Option<usize>) -> Value {
        let is_reference = self.kinds(checked).contains(Kinds::REF);
        let mut operands = vec![checked, self.own_id()];
        operands.extend(position.map(|position| self.int(position)));
        operands.extend([self.scope_pointer(), self.context.receiver]);
        let entry = if position.is_some() { Entry::CheckArgument } else { Entry::CheckResult };
        let ty = Typing::exactly(if is_reference { self.func.values[checked].proven.join(shape) } else { shape });
        let ty = if self.kinds(checked) == Kinds::REF { proven(Kinds::REF) } else { ty };
        self.op(Runtime { entry, operands }, ty)
    }

    /// The type that results are checked against, if any.
    fn result_type(&self) -> Option<&'_ DeclaredType> {
        let is_checked = |ty: &&DeclaredType| self.context.frame.is_none() && ty.keywords != Keywords::VOID;
        self.declaration.signature.returns.as_ref().filter(is_checked)
    }

    pub(super) fn return_statement(&mut self, node: Option<Child<'_>>, line: u32) {
        let by_reference = self.declaration.signature.returns_reference && self.context.frame.is_none();
        let is_this = node.as_ref().is_some_and(|node| matches!(node.kind, Kind::This));
        let line = node.as_ref().map_or(line, |node| self.line_after(node));
        let mut value = match node {
            Some(node) if by_reference => {
                self.reference(node, Some("Only variable references should be returned by reference"))
            }
            Some(node) => self.value(node),
            None => self.constant(Literal::Null),
        };
        self.at(line);
        if let Some(declared) = self.result_type().filter(|ty| !(is_this && ty.keywords == Keywords::STATIC)).cloned() {
            value = self.check_type(value, &declared, None);
        }
        self.return_lines.push(line);
        self.return_value(value);
    }

    fn fall_off_the_end(&mut self) {
        let value = match self.result_type() {
            Some(_) => {
                let missing = self.func.add_block(Heat::Cold);
                self.continue_in(missing);
                let operands = [self.undefined, self.own_id(), self.scope_pointer(), self.context.receiver];
                self.runtime(Entry::CheckResult, &operands);
                self.unwind()
            }
            None if self.declaration.role == Role::Script && !self.world.declarations.unit_of(self.id).is_eval => {
                self.int(1)
            }
            None => self.constant(Literal::Null),
        };
        self.return_value(value);
        self.push(Unreachable {});
    }

    fn return_value(&mut self, value: Value) {
        // A `finally` on the way may assign to a variable that is returned by reference.
        let has_finally = self.constructs.iter().any(|construct| matches!(construct, Construct::Finally(_)));
        let may_change = has_finally && self.declaration.signature.returns_reference;
        let checked_again = if may_change { self.result_type().cloned() } else { None };
        self.leave_with_result(0, value, |this, mut value| {
            if let Some(declared) = &checked_again {
                value = this.check_type(value, declared, None);
            }
            let heat = this.func[this.func.entry].heat;
            let (epilogue, result) = *this.epilogue.get_or_insert_with(|| {
                (this.cursor.func.add_block(heat), this.variables.declare(proven(Kinds::VARIABLE)))
            });
            this.set(result, value);
            this.jump(epilogue);
        });
    }

    fn build_epilogue(&mut self, failure: sengi_dialects::Block) {
        let Some((epilogue, result)) = self.epilogue else { return };
        (self.block, self.handler) = (epilogue, failure);
        let start = self.here();
        self.end_locals();
        let is_ending_any = self.here() != start;
        if is_ending_any {
            self.check_pending();
        }
        if let [only] = self.return_lines[..] {
            self.at(only);
        }
        let (value, representation) = (self.get(result), self.representation);
        let value = self.narrow(value, Shape::of(representation.kinds - Kinds::UNDEF));
        self.push(Return { value: Some(value), representation });
    }
}
