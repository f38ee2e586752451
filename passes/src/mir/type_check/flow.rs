//! Follows control flow, and keeps what each variable holds.
//!
//! One walk is enough: where control can come back or break in, as at the head of a loop or in a `catch`, every variable
//! that the construct writes is forgotten first.

use sengi_abi::declaration::{FunctionFlags, Keywords, Role};
use sengi_abi::literal::Literal;
use sengi_abi::manifest::BuiltinFlags;
use sengi_abi::operator::Comparison;
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Arm, Body, Callee, Catch, Kind, Local, Module, Node, VariableTable};

use super::conditions::compare;
use super::known::{Instance, Known};
use super::variables::{Usage, root};
use super::{Checker, Fault, Problem};
use crate::analysis::functions::Resolved;

/// Ordered by how little is said of the code.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    #[default]
    Plain,
    /// It runs only after a question about the platform or about what exists, and may be meant for another answer.
    Guarded,
    Unreachable,
}

/// What holds at a point of a function.
#[derive(Clone, Default)]
pub struct State {
    pub standing: Standing,
    pub locals: Vec<Known>,
}

impl State {
    pub fn unreachable(&self) -> State {
        State { standing: Standing::Unreachable, locals: self.locals.clone() }
    }
}

impl Checker<'_> {
    /// Works out the constant expressions of classes, in order, so that one may build on another.
    pub(super) fn evaluate_initializers(&mut self, module: &Module<'_>) {
        for body in &module.bodies {
            self.state.standing = Standing::Guarded;
            self.function = body.function;
            self.unit = self.declaration().unit;
            if let (Role::Initializer, Kind::Return(Some(value))) = (self.declaration().role, &body.code.kind)
                && body.locals.is_empty()
                && let Some(value) = self.visit(value).value
            {
                self.survey.initializers.insert(body.function, value);
            }
        }
        self.excused_functions.clear();
    }

    pub(super) fn body(&mut self, body: &Body<'_>) {
        let function = self.declaration();
        let is_excused = self.excused_functions.contains(&body.function)
            || function.class.is_some_and(|class| self.excused_classes.contains(&class));
        let standing = if is_excused { Standing::Guarded } else { Standing::Plain };
        self.state = State { standing, locals: vec![Known::ANYTHING; body.locals.len()] };
        self.usages = self.usages(body);
        self.questioned.clear();

        for default in body.defaults.iter().flatten() {
            self.visit(default);
        }
        for (index, parameter) in function.signature.parameters.iter().enumerate() {
            let declared = Known::declared(parameter.declared.as_ref(), &self.family);
            self.assign(Local(index), if parameter.variadic { Known::of(Kinds::ARRAY) } else { declared });
        }
        self.visit(body.code);
        self.end_of(body);
    }

    /// Whether the end is reached often hangs on what only the author knows, unless there is no other way out.
    fn end_of(&mut self, body: &Body<'_>) {
        let function = self.declaration();
        let Some(declared) = &function.signature.returns else { return };
        let mut may_leave = function.flags.contains(FunctionFlags::GENERATOR);
        body.for_nodes(|node| {
            may_leave |= matches!(node.kind, Kind::Return(_) | Kind::Throw(_) | Kind::Call { .. } | Kind::Loop { .. })
        });
        if !may_leave && !declared.keywords.intersects(Keywords::VOID | Keywords::NEVER) {
            self.line = function.lines.1;
            let message = format!("{}(): Return value must be of type {declared}, none returned", self.own_title());
            self.report(Problem::new(Fault::WrongType, &"}".into(), message));
        }
    }

    pub(super) fn assign(&mut self, local: Local, known: Known) {
        if matches!(self.usages[local.0], Usage::Tracked) {
            self.state.locals[local.0] = known;
        }
    }

    /// Adds another way to get to this point.
    pub(super) fn merge(&mut self, other: State) {
        let own = std::mem::take(&mut self.state);
        self.state = self.join(own, other);
    }

    pub(super) fn join(&self, one: State, other: State) -> State {
        match (one.standing, other.standing) {
            (_, Standing::Unreachable) => one,
            (Standing::Unreachable, _) => other,
            (first, second) => {
                let pairs = one.locals.into_iter().zip(other.locals);
                let locals = pairs.map(|(one, other)| one.join(other, &self.family)).collect();
                State { standing: first.max(second), locals }
            }
        }
    }

    /// Whether a node may write variables by name.
    pub(super) fn writes_by_name(&self, node: &Node<'_>) -> bool {
        match &node.kind {
            Kind::Include { .. } | Kind::Eval(_) | Kind::Variable { table: VariableTable::Local, .. } => true,
            Kind::Call { callee: Callee::Function(name), .. } => matches!(
                self.world.functions.likely(name, self.function),
                Some(Resolved::Builtin(id)) if self.world.library[id].flags.contains(BuiltinFlags::TAKES_SCOPE)
            ),
            _ => false,
        }
    }

    fn forget_written_in(&mut self, tree: &Node<'_>) {
        tree.for_descendants(&mut |node| match &node.kind {
            Kind::Store { place, .. } | Kind::CoalesceStore { place, .. } => {
                if let Some(local) = root(place) {
                    self.assign(local, Known::ANYTHING);
                }
            }
            _ if self.writes_by_name(node) => self.state.locals.fill(Known::ANYTHING),
            _ => {}
        });
    }

    /// `if` or `? :`.
    pub(super) fn choice(&mut self, condition: &Node<'_>, then: &Node<'_>, otherwise: &Node<'_>) -> Known {
        let before = self.state.standing;
        let if_false = self.branch(condition);
        let first = self.visit_if_reached(then);
        let after_first = std::mem::replace(&mut self.state, if_false);
        let second = self.visit_if_reached(otherwise);
        let standings = [after_first.standing, self.state.standing];
        self.merge(after_first);
        if !standings.contains(&Standing::Unreachable) {
            // Both ways lead here, so the question no longer matters.
            self.state.standing = before;
        }
        first.join(second, &self.family)
    }

    /// An expression that is not reached, or not left, has no value.
    pub(super) fn visit_if_reached(&mut self, node: &Node<'_>) -> Known {
        let known = self.visit(node);
        if self.state.standing == Standing::Unreachable { Known::NOTHING } else { known }
    }

    /// A loop, with the parts of one round in order.
    pub(super) fn repetition(&mut self, whole: &Node<'_>, condition: Option<&Node<'_>>, parts: &[&Node<'_>]) {
        self.forget_written_in(whole);
        let mut exit = self.state.clone();
        if let Some(condition) = condition {
            let if_false = self.branch(condition);
            exit = self.join(exit, if_false);
        }
        let start = self.state.clone();
        for part in parts {
            self.visit(part);
            // `continue` leads to the next part from anywhere in this one.
            self.merge(start.clone());
        }
        self.merge(exit);
    }

    pub(super) fn attempt(&mut self, body: &Node<'_>, catches: &[Catch<'_>], finally: Option<&Node<'_>>) {
        let before = self.state.clone();
        self.visit(body);
        let mut after = std::mem::replace(&mut self.state, before);
        self.forget_written_in(body);
        for catch in catches {
            let thrown = self.state.clone();
            let class = if let [only] = &catch.classes[..] { self.family.named(only) } else { None };
            self.assign(catch.exception, Known::object(class.map(Instance::Within)));
            self.visit(catch.body);
            let caught = std::mem::replace(&mut self.state, thrown);
            after = self.join(after, caught);
        }
        if let Some(finally) = finally {
            for catch in catches {
                self.forget_written_in(catch.body);
            }
            self.visit(finally);
        }
        self.state = after;
        if let Some(finally) = finally {
            self.forget_written_in(finally);
        }
    }

    /// Gives the state in which each arm is chosen, and leaves that in which none is.
    fn choose_arms(&mut self, subject: &Node<'_>, arms: &[Arm<'_>], op: Comparison) -> Vec<State> {
        let known = self.visit(subject);
        if known.value.is_none() {
            self.guard_if_about_platform(subject);
        }
        let mut entries = Vec::new();
        for arm in arms {
            let mut entry = self.state.unreachable();
            for condition in &arm.conditions {
                let unmatched = match &known.value {
                    Some(Literal::Bool(true)) if op == Comparison::Equal || is_test(condition) => {
                        self.branch(condition)
                    }
                    value => {
                        let case = self.visit(condition).value;
                        let outcome = value.as_ref().zip(case).and_then(|(value, case)| compare(op, value, &case));
                        self.split(outcome.as_ref().and_then(Literal::truth))
                    }
                };
                let matched = std::mem::replace(&mut self.state, unmatched);
                entry = self.join(entry, matched);
            }
            entries.push(entry);
        }
        if let Some(default) = arms.iter().position(|arm| arm.conditions.is_empty()) {
            entries[default] = self.state.clone();
        }
        entries
    }

    pub(super) fn switch(&mut self, subject: &Node<'_>, arms: &[Arm<'_>]) {
        let before = self.state.standing;
        let entries = self.choose_arms(subject, arms, Comparison::Equal);
        let mut exit = self.state.clone();
        self.state.standing = Standing::Unreachable;
        for (arm, entry) in arms.iter().zip(entries) {
            exit = self.join(exit, entry.clone());
            self.merge(entry);
            self.visit(arm.body);
        }
        self.state = State { standing: before, ..exit };
        for arm in arms {
            self.forget_written_in(arm.body);
        }
    }

    pub(super) fn matching(&mut self, subject: &Node<'_>, arms: &[Arm<'_>]) -> Known {
        let entries = self.choose_arms(subject, arms, Comparison::Identical);
        let (mut result, mut exit) = (Known::NOTHING, self.state.unreachable());
        for (arm, entry) in arms.iter().zip(entries) {
            self.state = entry;
            result = self.visit_if_reached(arm.body).join(result, &self.family);
            exit = self.join(exit, self.state.clone());
        }
        self.state = exit;
        result
    }
}

/// Whether an expression always gives a bool.
fn is_test(node: &Node<'_>) -> bool {
    matches!(
        node.kind,
        Kind::Not(_) | Kind::And(..) | Kind::Or(..) | Kind::InstanceOf { .. } | Kind::Isset(_) | Kind::Compare { .. }
    )
}
