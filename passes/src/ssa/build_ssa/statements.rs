//! Builds statements: control flow, and the paths that exceptions and jumps take through `finally`.

use sengi_abi::declaration::FunctionFlags;
use sengi_abi::entry::Entry;
use sengi_abi::import::Import;
use sengi_abi::literal::Bytes;
use sengi_abi::operator::{Action, Comparison};
use sengi_abi::tag::Kinds;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Catch, Child, Kind, Local, Node, Tally};
use sengi_dialects::php::{Presence, Typing};
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;
use sengi_dialects::{Block, Value};

use super::calls::CallSite;
use super::places::Write;
use super::{Builder, proven};
use crate::generic::variables::Variable;

/// Something that a jump may have to leave.
pub enum Construct {
    Loop {
        after: Block,
        next: Block,
        /// The iteration of a `foreach`, or the subject of a `switch`.
        held: Option<Value>,
    },
    /// A `try` with catches, which do not see what is thrown once it has been left.
    Try {
        outer_handler: Block,
    },
    Finally(Finally),
    /// A `finally` block. A `return` in it drops what waits for its end: a result, and an exception.
    Waiting([Value; 2]),
}

/// A `finally` block is built once. Each way into it sets `way` to its place in `continuations`, and its end goes on there.
pub struct Finally {
    entry: Block,
    way: Variable,
    /// What was pending when it was entered, or `Undef`.
    suspended: Variable,
    /// What `return` was giving when it was entered, or `Undef`.
    result: Variable,
    continuations: Vec<Block>,
    /// The labels that it protects.
    labels: Vec<Bytes>,
    outer_handler: Block,
}

impl Builder<'_> {
    pub(super) fn statement(&mut self, node: Child<'_>) {
        let line = node.line;
        self.at(line);
        self.mark_statement(&node.kind);
        if let probe @ Tally::Probe(_) = node.tally() {
            node.predict().tally = Tally::None;
            self.observe(probe, self.undefined);
        }
        match node.take() {
            Kind::Block(statements) => {
                for statement in statements {
                    self.statement(statement);
                }
            }
            Kind::Store { place, action, value } => _ = self.store(place, action, value, false),
            // As destructuring makes them. A store has quicker forms when nothing wants its result.
            Kind::Sequence { statements, value } if matches!(value.kind, Kind::Store { .. }) => {
                for statement in statements.into_iter().chain([value]) {
                    self.statement(statement);
                }
            }
            Kind::Echo(value) => {
                let value = self.value(value);
                self.runtime(Entry::Echo, &[value]);
            }
            Kind::Return(value) => self.return_statement(value, line),
            Kind::Throw(exception) => {
                let exception = self.value(exception);
                self.runtime(Entry::Throw, &[exception]);
                self.unwind();
            }
            Kind::Fail(message) => _ = self.fail(message),
            Kind::Static { local, index, initial } => self.static_variable(local, index, initial),
            Kind::DeclareFunction(function) => {
                let id = self.linked(Import::Function(function));
                self.runtime(Entry::DeclareFunction, &[id]);
            }
            Kind::DeclareClass(class) => {
                let id = self.linked(Import::Class(class));
                self.runtime(Entry::DeclareClass, &[id]);
            }
            Kind::Tick(period) => {
                let period = self.int(period);
                self.runtime(Entry::Tick, &[period]);
            }
            Kind::DeclareConstant { name, value, annotated } => {
                let (value, name) = (self.value(value), self.text(name));
                let annotated = annotated.map(|function| self.linked(Import::Function(function)));
                let operands = [value, name, annotated.unwrap_or_else(|| self.int(-1))];
                self.runtime(Entry::DeclareConstant, &operands);
            }

            Kind::If { condition, then, otherwise } => {
                let (yes, no, after) =
                    (self.block_for(then, otherwise), self.block_for(otherwise, then), self.sibling());
                self.condition(condition, yes, no);
                for (block, branch) in [(yes, then), (no, otherwise)] {
                    self.block = block;
                    self.statement(branch);
                    self.jump(after);
                }
                self.block = after;
            }
            Kind::Loop { condition, body, step, tests_first } => {
                let ([test, start, next], after) = (self.loop_blocks(), self.sibling());
                self.jump(if tests_first { test } else { start });
                self.block = test;
                self.condition(condition, start, after);
                self.block = start;
                self.inside(body, Construct::Loop { after, next, held: None });
                self.continue_in(next);
                self.statement(step);
                self.jump(test);
                self.block = after;
            }
            Kind::Foreach { subject, key, value, body } => self.foreach(subject, key, value, body),
            Kind::Switch { subject, arms } => self.switch(subject, arms),
            Kind::Break(depth) => self.leave_loops(depth, false),
            Kind::Continue(depth) => self.leave_loops(depth, true),
            Kind::Label(label) => {
                let block = self.label(label);
                self.continue_in(block);
            }
            Kind::Goto(label) => {
                let protects = |it: &Construct| matches!(it, Construct::Finally(it) if it.labels.contains(&label));
                let kept = self.constructs.iter().rposition(protects).map_or(0, |index| index + 1);
                let target = self.label(label);
                self.leave_constructs(kept, |this| this.jump(target));
            }
            Kind::Try { body, catches, finally: None } => self.try_catch(body, catches),
            Kind::Try { body, catches, finally: Some(finally) } => self.try_finally(body, catches, finally),
            Kind::Call { callee, arguments, copy } => {
                // The prelude knows what it is doing.
                let is_discarded = !self.world.declarations.unit(self.declaration.unit).is_prelude;
                let site = CallSite { is_discarded, ..self.call_site(&callee, copy, line, Shape::NEVER) };
                let value = self.call(callee, arguments, site);
                self.end_lifetime(value);
            }
            expression => {
                node.kind = expression;
                let value = self.value_or_reference(node);
                self.end_lifetime(value);
            }
        }
    }

    /// A block for a branch: a cold one if it ends by throwing, or if a profile has only ever seen the other.
    pub(super) fn block_for(&mut self, branch: &Node<'_>, other: &Node<'_>) -> Block {
        /// Fewer runs of the other are too little evidence.
        const CONVINCING: u64 = 200;

        fn throws(node: &Node<'_>) -> bool {
            match &node.kind {
                Kind::Block(statements) => statements.last().is_some_and(|last| throws(last)),
                kind => matches!(kind, Kind::Throw(_)),
            }
        }
        let is_block = matches!(branch.kind, Kind::Block(_));
        let is_shunned =
            is_block && matches!((branch.tally(), other.tally()), (Tally::Counted(0), Tally::Counted(CONVINCING..)));
        if throws(branch) || is_shunned { self.func.add_block(Heat::Cold) } else { self.sibling() }
    }

    fn loop_blocks<const N: usize>(&mut self) -> [Block; N] {
        let heat = if self.heat() == Heat::Cold { Heat::Cold } else { self.heat_of_repetition() };
        std::array::from_fn(|_| self.func.add_block(heat))
    }

    fn heat_of_repetition(&self) -> Heat {
        if self.func.is_cold { Heat::Tepid } else { Heat::Hot }
    }

    pub(super) fn inside(&mut self, body: Child<'_>, construct: Construct) {
        self.constructs.push(construct);
        self.statement(body);
        self.constructs.pop();
    }

    fn label(&mut self, label: Bytes) -> Block {
        let heat = self.heat_of_repetition();
        *self.labels.entry(label).or_insert_with(|| self.cursor.func.add_block(heat))
    }

    fn foreach(&mut self, subject: Child<'_>, key: Option<Local>, value: Local, body: Child<'_>) {
        let line = self.line_after(subject);
        let by_reference = matches!(subject.kind, Kind::Reference(_));
        let (keys, element) = (Shape::of(subject.ty().shape().keys.kinds()), subject.ty().element().shape());
        let predicted = subject.ty().shape();
        let is_array = !by_reference && subject.ty().kinds() == Kinds::ARRAY;
        let subject = if by_reference { self.value_or_reference(subject) } else { self.value(subject) };
        self.at(line);
        let iteration = self.runtime(Entry::BeginIteration, &[subject]);
        let [next, start] = self.loop_blocks();
        let (after, cursor, before_first) = (self.sibling(), self.variables.declare(Typing::WORD), self.int(-1));
        self.set(cursor, before_first);
        self.continue_in(next);

        let previous = self.get(cursor);
        let position = self.runtime(Entry::AdvanceIteration, &[iteration, previous]);
        self.set(cursor, position);
        let is_more = self.compare(Comparison::Less, before_first, position);
        self.branch(is_more, start, after);

        self.block = start;
        let (entry, kinds) = (Entry::IterationValue, if by_reference { Kinds::REF } else { Kinds::MIXED });
        let current = self.op(Runtime { entry, operands: vec![iteration, position] }, proven(kinds));
        self.initialize_local(value, current);
        let current_key = key.map(|key| {
            let current = self.runtime(Entry::IterationKey, &[iteration, position]);
            self.initialize_local(key, current);
            current
        });
        if is_array {
            self.expect(iteration, predicted);
            self.expect(current, element);
            if let Some(key) = current_key {
                self.expect(key, keys);
            }
        } else if by_reference {
            self.expect(iteration, Shape::of(Kinds::OPAQUE));
        }
        self.inside(body, Construct::Loop { after, next, held: Some(iteration) });
        self.jump(next);
        self.block = after;
        self.end_lifetime(iteration);
    }

    fn leave_loops(&mut self, depth: u32, continues: bool) {
        let loops = self.constructs.iter().enumerate().rev().filter_map(|(index, construct)| match construct {
            Construct::Loop { after, next, .. } => Some((index, if continues { *next } else { *after })),
            _ => None,
        });
        let (index, target) = loops.take(depth as usize).last().expect("the parser keeps a jump inside its loops");
        self.leave_constructs(index + 1, |this| this.jump(target));
    }

    /// Leaves all but the `kept` outermost constructs, and then ends the path with `end`.
    pub(super) fn leave_constructs(&mut self, kept: usize, end: impl FnOnce(&mut Self)) {
        self.leave_with_result(kept, self.undefined, |this, _| end(this));
    }

    /// The same for a `return`. Each `finally` on the way keeps the result meanwhile, and may drop it.
    pub(super) fn leave_with_result(&mut self, kept: usize, mut result: Value, end: impl FnOnce(&mut Self, Value)) {
        let (handler, heat) = (self.handler, self.heat());
        for index in (kept..self.constructs.len()).rev() {
            match &self.constructs[index] {
                Construct::Loop { held, .. } => {
                    if let Some(value) = *held {
                        self.end_lifetime(value);
                    }
                }
                &Construct::Try { outer_handler } => self.handler = outer_handler,
                &Construct::Waiting(values) => {
                    for value in values {
                        self.end_lifetime(value);
                    }
                }
                &Construct::Finally(Finally { outer_handler, result: waiting, .. }) => {
                    self.set(waiting, result);
                    self.through_finally(index, self.undefined);
                    result = self.get(waiting);
                    self.handler = outer_handler;
                }
            }
        }
        end(self, result);
        self.handler = handler;
        self.block = self.func.add_block(heat);
    }

    /// Runs a `finally` block and goes on after it.
    fn through_finally(&mut self, index: usize, pending: Value) {
        let continuation = self.sibling();
        let Construct::Finally(finally) = &mut self.constructs[index] else { return };
        finally.continuations.push(continuation);
        let (entry, way, suspended, count) =
            (finally.entry, finally.way, finally.suspended, finally.continuations.len());
        let number = self.int(count - 1);
        self.set(way, number);
        self.set(suspended, pending);
        self.jump(entry);
        self.block = continuation;
    }

    /// Builds `body` so that anything thrown in it runs `clean_up` on its way out.
    pub(super) fn protected<T>(&mut self, body: impl FnOnce(&mut Self) -> T, clean_up: impl FnOnce(&mut Self)) -> T {
        let handler = self.func.add_block(Heat::Cold);
        let outer = std::mem::replace(&mut self.handler, handler);
        let result = body(self);
        self.handler = outer;
        let resume = (std::mem::replace(&mut self.block, handler), self.origin);
        clean_up(self);
        self.jump(outer);
        (self.cursor.block, self.cursor.origin) = resume;
        result
    }

    fn try_catch(&mut self, body: Child<'_>, catches: Vec<Catch<'_>>) {
        let after = self.sibling();
        let select = |this: &mut Self| {
            for Catch { classes, exception, body } in catches {
                let caught = this.sibling();
                for name in classes {
                    let class = this.find_class(this.refer_to(&name), Presence::Optional);
                    let (matches, next) = (this.runtime(Entry::PendingIs, &[class]), this.sibling());
                    this.branch(matches, caught, next);
                    this.block = next;
                }
                let unmatched = std::mem::replace(&mut this.block, caught);
                let thrown = this.runtime(Entry::TakePending, &[]);
                let thrown = this.narrow(thrown, Shape::of(Kinds::OBJECT));
                this.initialize_local(exception, thrown);
                this.statement(body);
                this.jump(after);
                this.block = unmatched;
            }
        };
        let construct = Construct::Try { outer_handler: self.handler };
        self.protected(|this| this.inside(body, construct), select);
        self.continue_in(after);
    }

    fn try_finally(&mut self, body: Child<'_>, catches: Vec<Catch<'_>>, finally: Child<'_>) {
        let mut labels = Vec::new();
        let mut note_label = |node: &Node<'_>| {
            labels.extend(if let Kind::Label(label) = &node.kind { Some(label.clone()) } else { None })
        };
        body.for_descendants(&mut note_label);
        for catch in &catches {
            catch.body.for_descendants(&mut note_label);
        }
        let (entry, index) = (self.sibling(), self.constructs.len());
        let (way, suspended) = (
            self.variables.declare(proven(Kinds::INT | Kinds::UNDEF)),
            self.variables.declare(proven(Kinds::VARIABLE)),
        );
        let (outer_handler, result) = (self.handler, self.variables.declare(proven(Kinds::VARIABLE)));
        self.set(result, self.undefined);
        self.constructs.push(Construct::Finally(Finally {
            entry,
            way,
            suspended,
            result,
            continuations: Vec::new(),
            labels,
            outer_handler,
        }));

        let resume_pending = |this: &mut Self| {
            let pending = this.get(suspended);
            this.runtime(Entry::RestorePending, &[pending]);
        };
        let on_throw = |this: &mut Self| {
            let is_exit = this.runtime(Entry::PendingIsExit, &[]);
            this.when(is_exit, false, Heat::Cold, |this| {
                let pending = this.runtime(Entry::TakePending, &[]);
                this.through_finally(index, pending);
                resume_pending(this);
            });
        };
        self.protected(|this| this.try_catch(body, catches), on_throw);
        self.through_finally(index, self.undefined);

        let Some(Construct::Finally(Finally { mut continuations, .. })) = self.constructs.pop() else { return };
        let after = std::mem::replace(&mut self.block, entry);
        let waiting = [self.get(result), self.get(suspended)];
        let abandon = |this: &mut Self| {
            resume_pending(this);
            this.push(EndLifetime { value: waiting[0] });
        };
        self.protected(|this| this.inside(finally, Construct::Waiting(waiting)), abandon);
        let (way, last) = (self.get(way), continuations.pop().unwrap_or(after));
        let way = self.narrow(way, Shape::of(Kinds::INT));
        for (number, continuation) in continuations.into_iter().enumerate() {
            let number = self.int(number);
            let (is_this_way, next) = (self.compare(Comparison::Identical, way, number), self.sibling());
            self.branch(is_this_way, continuation, next);
            self.block = next;
        }
        self.jump(last);
        self.block = after;
    }

    /// What the loops that are under way hold, outermost first, unless a `finally` block waits around them.
    pub(super) fn held_without_finally(&self) -> Vec<Value> {
        let held = self.constructs.iter().map(|construct| match construct {
            Construct::Loop { held, .. } => Some(*held),
            Construct::Try { .. } | Construct::Waiting(_) => Some(None),
            Construct::Finally(_) => None,
        });
        held.collect::<Option<Vec<_>>>().into_iter().flatten().flatten().collect()
    }

    fn static_variable(&mut self, local: Local, index: u32, initial: Child<'_>) {
        let has_own = self.declaration.flags.contains(FunctionFlags::DYNAMIC_SCOPE);
        let operands =
            [self.own_id(), if has_own { self.context.function } else { self.null_pointer }, self.int(index)];
        let slot = self.runtime(Entry::StaticVariable, &operands);
        let content = self.emit(Load { base: slot, offset: 0 }, proven(Kinds::VARIABLE));
        let is_shared = self.is(content, Kinds::REF);
        let operand = self.choose(
            is_shared,
            |this| this.narrow(content, Shape::of(Kinds::REF)),
            Heat::Tepid,
            |this| this.share_static(slot, initial),
        );
        self.write_local(local, Vec::new(), Write { action: Action::BindReference, operand, wanted: None });
    }

    /// Makes a `static` variable a reference, after giving it its first value if it has none.
    fn share_static(&mut self, slot: Value, initial: Child<'_>) -> Value {
        let is_unset = |this: &mut Self| {
            let content = this.emit(Load { base: slot, offset: 0 }, proven(Kinds::VARIABLE));
            this.is(content, Kinds::UNDEF)
        };
        let is_first = is_unset(self);
        self.when(is_first, true, Heat::Tepid, |this| {
            let operand = this.value(initial);
            // A recursive call from the initializer may have got there first.
            let is_still_first = is_unset(this);
            let assign = Write { action: Action::Assign, operand, wanted: None };
            this.when(is_still_first, true, Heat::Tepid, |this| _ = this.modify_at(slot, Vec::new(), assign));
        });
        let share = Write { action: Action::MakeReference, operand: self.undefined, wanted: Some(Shape::NEVER) };
        self.modify_at(slot, Vec::new(), share)
    }
}
