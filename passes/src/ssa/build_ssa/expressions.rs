//! Builds expressions, for their value, for their truth, or for their effects alone.

use sengi_abi::entry::Entry;
use sengi_abi::literal::Literal;
use sengi_abi::operator::{Action, BinaryOp, Comparison};
use sengi_abi::program;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{ArrayElement, Callee, Child, Kind, Node};
use sengi_dialects::php::rules::{self, Outlook};
use sengi_dialects::php::{Allocation, Primitive, Typing};
use sengi_dialects::site::Site;
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;
use sengi_dialects::{Block, Value};

use super::places::Reading;
use super::{Builder, Join, Operand, proven};

/// Whether an expression's value may have no other holder.
pub(super) fn is_temporary(node: &Node<'_>) -> bool {
    match &node.kind {
        Kind::Element { container: inner, .. } | Kind::Property { object: inner, .. } => is_temporary(inner),
        kind => !kind.is_place() && !matches!(kind, Kind::This | Kind::Constant(_) | Kind::ClassConstant { .. }),
    }
}

impl Builder<'_> {
    /// PHP puts the operands of a commutative operator in descending order of this, and its messages show it.
    fn standing(&self, operand: &Node<'_>) -> u8 {
        let library = &self.world.library;
        match &operand.kind {
            Kind::Literal(_) => 0,
            Kind::Constant(name) if name.fallback.is_none() && library.constant(&name.name).flatten().is_some() => 0,
            Kind::Call { callee: callee @ Callee::Function(name), arguments, .. }
                if name.fallback.is_none()
                    && library.named_by(callee).is_some_and(|id| self.ranks_as_operator(id, arguments.len())) =>
            {
                1
            }
            Kind::Call { .. } | Kind::Include { .. } | Kind::Yield { .. } => 2,
            Kind::Silence(value) if matches!(value.kind, Kind::Call { .. }) => self.standing(value),
            Kind::Local(_) => 3,
            _ => 1,
        }
    }

    pub(super) fn value(&mut self, node: Child<'_>) -> Value {
        // A pass holds a block twice while it lowers it, and one of a million instructions takes a gigabyte.
        const LONGEST_BLOCK: usize = 4096;
        if self.here().index > LONGEST_BLOCK {
            let next = self.sibling();
            self.continue_in(next);
        }
        let expected = node.ty().shape();
        let value = self.value_or_reference(node);
        self.dereferenced(value, expected)
    }

    /// The value behind a result. It takes the result's place, and so needs no count of its own.
    pub(super) fn dereferenced(&mut self, result: Value, expected: Shape) -> Value {
        if !self.kinds(result).contains(Kinds::REF | Kinds::OBJECT) {
            return self.look_through(result, None, expected);
        }
        let unwrap = |this: &mut Self| this.runtime(Entry::Dereference, &[result]);
        let value = if self.is_frugal() {
            unwrap(self)
        } else {
            let is_plain = self.is(result, !Kinds::REF);
            self.choose(is_plain, |this| this.narrow(result, Shape::of(Kinds::MIXED)), Heat::Cold, unwrap)
        };
        self.expect(value, expected)
    }

    /// Only a call, perhaps at the end of a sequence, and a `Reference` can give a reference.
    pub(super) fn value_or_reference(&mut self, node: Child<'_>) -> Value {
        let (line, expected, tally) = (node.line, node.ty().shape(), node.tally());
        self.at(line);
        if node.kind.is_place() {
            let place = self.prepare(node, Reading::Loud);
            let value = self.read_place(&place, Reading::Loud);
            self.end_place(&place);
            return value;
        }
        if matches!(node.kind, Kind::And(..) | Kind::Or(..)) {
            let (yes, no, mut join) = (self.sibling(), self.sibling(), Join::new(self));
            self.condition(node, yes, no);
            for (block, truth) in [(yes, true), (no, false)] {
                self.block = block;
                let value = self.constant(Literal::Bool(truth));
                join.arrive(self, value);
            }
            return join.finish(self);
        }

        // Only these ask, and the search goes down every last operand.
        let is_call_or_yield = matches!(node.kind, Kind::Call { .. } | Kind::Yield { .. } | Kind::YieldFrom(_));
        let line_after = if is_call_or_yield { self.line_after(node) } else { line };
        match node.take() {
            Kind::Literal(literal) => self.constant(literal),
            Kind::Constant(name) => self.named_constant(&name, expected),
            Kind::ClassConstant { class, name } => self.class_constant(class, name, expected),
            Kind::ClassName(class) => self.class_name(class),
            Kind::This => self.this(),
            Kind::Take(local) => {
                let taken = self.take_local(local);
                self.look_through(taken, None, expected)
            }
            Kind::Globals => {
                let scope = self.runtime(Entry::GlobalScope, &[]);
                self.runtime(Entry::ScopeToArray, &[scope])
            }
            Kind::ListElement { container, key } => {
                let operands = self.pair(container, key, false, line);
                let value = self.runtime(Entry::ReadListElement, &operands);
                self.observe(tally, value);
                self.expect(value, expected)
            }
            Kind::Quietly(value) => self.as_empty_reads(value),
            Kind::Isset(place) => self.isset(place),
            Kind::Reference(place) => self.reference(place, None),
            Kind::Store { place, action, value } => self.store(place, action, value, true),
            Kind::CoalesceStore { place, value } => {
                let place = self.prepare(place, Reading::Loud);
                let current = self.read_place(&place, Reading::Quiet);
                self.coalesce(current, |this| {
                    let operand = this.operand(value);
                    this.write_place(&place, Action::Assign, Some(operand), true)
                })
            }

            Kind::Binary { op, left, right } => {
                let commutes = matches!(op, BinaryOp::Mul | BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor);
                let swaps = commutes && self.standing(left) < self.standing(right);
                self.on_pair(left, right, swaps, |this, [left, right]| this.binary(op, left, right))
            }
            Kind::Concat { site, parts } => self.concat(site, parts),
            Kind::Compare { op, left, right, swapped } => {
                let commutes = matches!(op, Comparison::Equal | Comparison::Identical);
                let swaps = swapped || (commutes && self.standing(left) < self.standing(right));
                self.on_pair(left, right, swaps, |this, [left, right]| this.compare(op, left, right))
            }
            Kind::Not(value) => {
                let truth = self.truth(value);
                self.not(truth)
            }
            Kind::BitNot(value) => {
                let value = self.value(value);
                let result = self.runtime(Entry::BitNot, &[value]);
                self.expect(result, expected)
            }
            Kind::Cast { to, value } => {
                let (is_temporary, value) = (is_temporary(value), self.value(value));
                self.convert(to, value, is_temporary)
            }
            Kind::InstanceOf { value, class } => self.instance_of(value, class),
            Kind::Ternary { condition, then, otherwise } => self.ternary(condition, then, otherwise),
            Kind::Coalesce(left, right) => {
                let left = self.quietly(left);
                self.coalesce(left, |this| this.value(right))
            }
            Kind::ShortCircuit(chain) => self.short_circuit(|this| this.value(chain)),
            Kind::NullSafe(object) => {
                let object = self.value(object);
                self.unless_null(object)
            }
            Kind::Silence(value) => {
                let level = self.runtime(Entry::BeginSilence, &[]);
                let restore = |this: &mut Self| _ = this.runtime(Entry::EndSilence, &[level]);
                let value = self.protected(|this| this.value(value), restore);
                restore(self);
                value
            }
            Kind::Match { subject, arms } => self.match_arms(subject, arms),

            Kind::Array { site, elements } => self.array(site, elements),
            Kind::Closure { site, function, captures } => self.closure(site, function, captures),
            Kind::Clone { object, changes } => {
                let object = self.value(object);
                let operands =
                    [object, changes.map_or(self.undefined, |changes| self.value(changes)), self.scope_pointer()];
                let clone = self.runtime(Entry::CloneObject, &operands);
                self.expect(clone, expected)
            }
            Kind::Call { callee, arguments, copy } => {
                let site = self.call_site(&callee, copy, line, expected);
                let result = self.call(callee, arguments, site);
                self.observe(tally, result);
                self.at(line_after);
                result
            }
            Kind::Callable(callee) => self.first_class_callable(callee, line),
            Kind::ParentHook { property, sets, arguments } => {
                let operands =
                    [self.value(arguments), self.this(), self.text(property), self.int(sets), self.scope_pointer()];
                self.runtime(Entry::CallParentHook, &operands)
            }
            Kind::Include { kind, path } => {
                let path = self.value(path);
                self.at(line);
                let rest = [self.int(kind as u8), self.scope_pointer(), self.context.receiver];
                self.run_in_scope(Entry::Include, path, &rest)
            }
            Kind::Eval(code) => {
                let code = self.value(code);
                self.at(line);
                let rest = [self.scope_pointer(), self.context.receiver];
                self.run_in_scope(Entry::Eval, code, &rest)
            }
            Kind::Sequence { statements, value } => {
                for statement in statements {
                    self.statement(statement);
                }
                self.value_or_reference(value)
            }
            Kind::Within { builtin, call } => self.within(program::Callee::Builtin(builtin), |this| this.value(call)),
            Kind::CopyElement { target, source, key } => {
                let operands = [target, source, key].map(|operand| self.value(operand));
                self.runtime(Entry::CopyElement, &operands)
            }
            Kind::ByteOf(value) => {
                let operands = vec![self.value(value)];
                self.emit(Apply { op: Primitive::OnlyByte, operands }, proven(Kinds::INT))
            }
            Kind::Yield { key, value } => self.yield_element(key, value, line_after),
            Kind::YieldFrom(source) => self.yield_from(source, line_after),
            statement => {
                node.kind = statement;
                self.statement(node);
                self.constant(Literal::Null)
            }
        }
    }

    fn pair(&mut self, left: Child<'_>, right: Child<'_>, swaps: bool, line: u32) -> [Value; 2] {
        let mut operands = [self.operand(left), self.operand(right)];
        operands.rotate_left(swaps.into());
        self.at(line);
        operands.map(|operand| self.force(operand))
    }

    /// Applies an operator to two operands, and then releases those that nothing else holds.
    fn on_pair(
        &mut self,
        left: Child<'_>,
        right: Child<'_>,
        swaps: bool,
        operator: impl FnOnce(&mut Self, [Value; 2]) -> Value,
    ) -> Value {
        let line = self.line_after(left).max(self.line_after(right));
        let mut are_temporary = [is_temporary(left), is_temporary(right)];
        are_temporary.rotate_left(swaps.into());
        let operands = self.pair(left, right, swaps, line);
        let result = operator(self, operands);
        for (operand, is_temporary) in operands.into_iter().zip(are_temporary) {
            self.end_operand(operand, is_temporary);
        }
        result
    }

    pub(super) fn convert(&mut self, to: Tag, value: Value, is_temporary: bool) -> Value {
        let converted = self.cast(to, value);
        self.end_operand(value, is_temporary);
        converted
    }

    /// What the destructor of a temporary throws must be noticed before the next operation.
    pub(super) fn end_operand(&mut self, value: Value, is_temporary: bool) {
        if is_temporary && self.kinds(value).intersects(Kinds::MORTAL) {
            self.end_lifetime(value);
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let kinds = rules::binary(op, self.kinds(left), self.kinds(right), Outlook::Certain);
        self.op(Binary { op, left, right }, proven(kinds))
    }

    fn truth(&mut self, node: Child<'_>) -> Value {
        let value = self.value(node);
        self.cast(Tag::Bool, value)
    }

    /// Ends the block by going one way or the other.
    pub(super) fn condition(&mut self, node: Child<'_>, yes: Block, no: Block) {
        match node.take() {
            Kind::Not(inner) => self.condition(inner, no, yes),
            Kind::And(left, right) => {
                let next = self.sibling();
                self.condition(left, next, no);
                self.block = next;
                self.condition(right, yes, no);
            }
            Kind::Or(left, right) => {
                let next = self.sibling();
                self.condition(left, yes, next);
                self.block = next;
                self.condition(right, yes, no);
            }
            Kind::Literal(Literal::Bool(truth)) => self.jump(if truth { yes } else { no }),
            kind => {
                node.kind = kind;
                let truth = self.truth(node);
                self.branch(truth, yes, no);
            }
        }
    }

    pub(super) fn quietly(&mut self, node: Child<'_>) -> Value {
        match node.take() {
            Kind::This => self.this_or_null(),
            Kind::ShortCircuit(chain) => self.short_circuit(|this| this.quietly(chain)),
            kind => {
                node.kind = kind;
                let place = self.prepare(node, Reading::Quiet);
                self.read_place(&place, Reading::Quiet)
            }
        }
    }

    /// `empty` tests the offset of a string as `isset` does, which takes fewer than `??`.
    fn as_empty_reads(&mut self, node: Child<'_>) -> Value {
        if !matches!(&node.kind, Kind::Element { key: Some(key), .. } if !matches!(key.kind, Kind::Literal(Literal::Int(_))))
        {
            return self.quietly(node);
        }
        let place = self.prepare(node, Reading::Quiet);
        self.read_tested(&place)
    }

    fn isset(&mut self, node: Child<'_>) -> Value {
        match node.take() {
            Kind::This => {
                let this = self.this_or_null();
                self.is(this, Kinds::OBJECT)
            }
            Kind::ShortCircuit(chain) => {
                let answer = self.short_circuit(|this| this.isset(chain));
                self.cast(Tag::Bool, answer)
            }
            kind => {
                node.kind = kind;
                let place = self.prepare(node, Reading::Quiet);
                let is_set = self.isset_place(&place);
                self.end_place(&place);
                is_set
            }
        }
    }

    fn short_circuit(&mut self, chain: impl FnOnce(&mut Self) -> Value) -> Value {
        let (mut join, skipped) = (Join::new(self), self.sibling());
        let outer = self.null_exit.replace(skipped);
        let value = chain(self);
        self.null_exit = outer;
        join.arrive(self, value);
        self.block = skipped;
        let null = self.constant(Literal::Null);
        join.arrive(self, null);
        join.finish(self)
    }

    pub(super) fn unless_null(&mut self, value: Value) -> Value {
        let (is_null, next) = (self.is(value, Kinds::NULL), self.sibling());
        let skipped = self.null_exit.expect("the verifier keeps a null-safe link inside its chain");
        self.branch(is_null, skipped, next);
        self.block = next;
        self.narrow(value, Shape::of(!Kinds::NULL))
    }

    fn coalesce(&mut self, left: Value, right: impl FnOnce(&mut Self) -> Value) -> Value {
        let is_set = self.is(left, !Kinds::NULL);
        self.choose(is_set, |this| this.narrow(left, Shape::of(!Kinds::NULL)), Heat::Hot, right)
    }

    fn ternary(&mut self, condition: Child<'_>, then: Option<Child<'_>>, otherwise: Child<'_>) -> Value {
        let Some(then) = then else {
            let value = self.value(condition);
            let truth = self.cast(Tag::Bool, value);
            return self.choose(truth, |_| value, Heat::Hot, |this| this.value(otherwise));
        };
        let (yes, no, mut join) = (self.block_for(then, otherwise), self.block_for(otherwise, then), Join::new(self));
        self.condition(condition, yes, no);
        self.block = yes;
        let value = self.value(then);
        join.arrive(self, value);
        self.block = no;
        let value = self.value(otherwise);
        join.arrive(self, value);
        join.finish(self)
    }

    pub(super) fn store(
        &mut self,
        place: Child<'_>,
        action: Action,
        value: Option<Child<'_>>,
        is_wanted: bool,
    ) -> Value {
        let line = match (&place.kind, action, &value) {
            (Kind::Local(_), Action::Compound(_), Some(value)) => self.line_after(value),
            _ => place.line,
        };
        let place = self.prepare(place, Reading::Loud);
        let Some(value) = value else {
            let result = self.write_place(&place, action, None, is_wanted);
            self.end_place(&place);
            return result;
        };
        let is_used_up = matches!(action, Action::Compound(_)) && is_temporary(value);
        let operand = Some(match value.take() {
            Kind::Reference(source) if matches!(source.kind, Kind::Call { .. }) => {
                let result = self.value_or_reference(source);
                return self.bind_result(&place, result, is_wanted);
            }
            Kind::Reference(source) => Operand::Ready(self.reference(source, None)),
            kind => {
                value.kind = kind;
                self.operand(value)
            }
        });
        self.at(line);
        let result = self.write_place(&place, action, operand, is_wanted);
        if let Some(Operand::Ready(operand)) = operand {
            self.end_operand(operand, is_used_up);
        }
        self.end_place(&place);
        result
    }

    /// The longest start of the literal whose keys are known is allocated at once, and the rest is added to it.
    fn array(&mut self, site: Site, elements: Vec<ArrayElement<'_>>) -> Value {
        const MOST_AT_ONCE: usize = 64;
        let listed =
            elements.iter().take(MOST_AT_ONCE).take_while(|element| element.key.is_none() && !element.spread).count();
        let mut seen = rustc_hash::FxHashSet::default();
        let keys = elements
            .iter()
            .map_while(|it| it.key.as_ref()?.kind.literal()?.as_key().filter(|key| seen.insert(key.clone())));
        let template: Vec<_> = keys.take(MOST_AT_ONCE).map(|key| (key, Literal::Null)).collect();
        let (count, what) = match template.len() {
            0 => (listed, Allocation::List),
            count => (count, Allocation::Shaped(Literal::Array(template.into()))),
        };

        let mut elements = elements.into_iter();
        let element_value = |this: &mut Self, value: Child<'_>| match value.kind {
            Kind::Reference(_) => this.value_or_reference(value),
            _ => this.value(value),
        };
        let operands = elements.by_ref().take(count).map(|element| element_value(self, element.value)).collect();
        let ty = Typing::exactly(what.shape());
        let mut array = self.op(New { site, what, operands }, ty);
        for ArrayElement { key, spread, value } in elements {
            let key = key.map(|key| self.operand(key));
            let value = element_value(self, value);
            let key = key.map_or(self.undefined, |key| self.force(key));
            array = match spread {
                true => self.runtime(Entry::ArraySpread, &[array, value]),
                false => self.runtime(Entry::ArrayInsert, &[array, key, value]),
            };
        }
        array
    }
}
