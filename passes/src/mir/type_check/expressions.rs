//! Checks each kind of node, and says what is certain of its value.

use sengi_abi::declaration::FunctionFlags;
use sengi_abi::literal::Literal;
use sengi_abi::operator::{Action, BinaryOp, Comparison};
use sengi_abi::scalar::arithmetic;
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{ClassRef, Kind, Node};

use super::coercion::Receiver;
use super::conditions::{compare, subject_name};
use super::flow::Standing;
use super::known::{Instance, Known};
use super::properties::Access;
use super::variables::root;
use super::{Checker, Fault, Problem};
use crate::mir::const_fold;

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Div => "/",
        BinaryOp::Mod => "%",
        BinaryOp::Pow => "**",
        BinaryOp::Concat => ".",
        BinaryOp::BitAnd => "&",
        BinaryOp::BitOr => "|",
        BinaryOp::BitXor => "^",
        BinaryOp::Shl => "<<",
        BinaryOp::Shr => ">>",
    }
}

impl Checker<'_> {
    pub(super) fn visit(&mut self, node: &Node<'_>) -> Known {
        self.access(node, Access::Read)
    }

    pub(super) fn access(&mut self, node: &Node<'_>, access: Access<'_>) -> Known {
        self.line = node.line;
        let known = self.place(node, access);
        if self.writes_by_name(node) {
            self.state.locals.fill(Known::ANYTHING);
        }
        let is_questioned =
            !self.questioned.is_empty() && subject_name(node).is_some_and(|it| self.questioned.contains(&it));
        if is_questioned { Known::ANYTHING } else { known }
    }

    fn place(&mut self, node: &Node<'_>, access: Access<'_>) -> Known {
        match &node.kind {
            Kind::Local(local) | Kind::Take(local) => {
                self.require_variable(*local);
                self.state.locals[local.0].clone()
            }
            Kind::Element { container, key } => {
                self.access(container, access.on_the_way());
                if let Some(key) = key {
                    self.visit(key);
                }
                Known::ANYTHING
            }
            Kind::Property { object, name, .. } => self.property(object, name, access),
            Kind::StaticProperty { class, name } => self.static_property(class, name, access),
            Kind::NullSafe(object) => {
                let known = self.access(object, access).without(Kinds::NULL);
                if known.kinds.is_empty() {
                    // The rest of the chain is skipped.
                    self.guard();
                }
                known
            }
            Kind::ShortCircuit(chain) => {
                let skipped = self.state.clone();
                let known = self.access(chain, access);
                self.merge(skipped);
                known.join(Known::of(Kinds::NULL), &self.family)
            }
            _ => self.expression(node),
        }
    }

    fn expression(&mut self, node: &Node<'_>) -> Known {
        match &node.kind {
            Kind::Literal(literal) => Known::literal(literal.clone()),
            Kind::Constant(name) => self.constant(name),
            Kind::ClassConstant { class, name } => self.class_constant(class, name),
            Kind::This => match self.declaration().scope() {
                Some(class) => Known::object(Some(Instance::Within(class))),
                None => Known::ANYTHING,
            },
            Kind::Call { callee, arguments, .. } => self.call(callee, Some(arguments), node.line),
            Kind::Callable(callee) => {
                self.call(callee, None, node.line);
                Known::of(Kinds::OBJECT)
            }
            Kind::Closure { function, .. } => {
                if self.state.standing != Standing::Plain {
                    self.excused_functions.insert(*function);
                }
                self.with_children(node, Kinds::OBJECT)
            }

            Kind::Store { place, action, value } => self.store(place, *action, value.as_deref()),
            Kind::CoalesceStore { place, value } => {
                let known = self.coalesce(place, value);
                if let Some(local) = root(place) {
                    self.assign(local, Known::ANYTHING);
                }
                known
            }
            Kind::Coalesce(left, right) => self.coalesce(left, right),
            Kind::Reference(place) | Kind::Quietly(place) | Kind::Silence(place) => {
                self.access(place, Access::Probe);
                Known::ANYTHING
            }
            Kind::Isset(place) => {
                self.access(place, Access::Probe);
                Known::of(Kinds::BOOL)
            }

            Kind::Binary { op, left, right } => {
                let (left, right) = (self.visit(left), self.visit(right));
                self.binary(*op, &left, &right)
            }
            Kind::Compare { op, left, right, swapped } => {
                let (first, second) = (self.visit(left).value, self.visit(right).value);
                let (left, right) = if *swapped { (second, first) } else { (first, second) };
                let kinds = if *op == Comparison::Spaceship { Kinds::INT } else { Kinds::BOOL };
                left.zip(right)
                    .and_then(|(left, right)| compare(*op, &left, &right))
                    .map_or(Known::of(kinds), Known::literal)
            }
            Kind::Cast { to, value } => {
                let value = self.visit(value).value.and_then(|value| const_fold::cast(*to, &value));
                value.map_or(Known::of(Kinds::of(*to)), Known::literal)
            }
            Kind::Not(_) | Kind::And(..) | Kind::Or(..) => self.logical(node),
            Kind::InstanceOf { value, .. } | Kind::ClassName(ClassRef::Dynamic(value)) => {
                let kinds = if matches!(node.kind, Kind::ClassName(_)) { Kinds::STRING } else { Kinds::BOOL };
                let known = self.with_children(node, kinds);
                self.question(value);
                known
            }
            Kind::Concat { .. } | Kind::ClassName(_) => self.with_children(node, Kinds::STRING),
            Kind::Array { .. } => self.with_children(node, Kinds::ARRAY),
            Kind::Clone { object, changes: None } => Known { value: None, ..self.visit(object) },

            Kind::Ternary { condition, then: Some(then), otherwise } | Kind::If { condition, then, otherwise } => {
                self.choice(condition, then, otherwise)
            }
            Kind::Ternary { condition, then: None, otherwise } => {
                let if_false = self.branch(condition);
                let if_true = std::mem::replace(&mut self.state, if_false);
                self.visit(otherwise);
                self.merge(if_true);
                Known::ANYTHING
            }
            Kind::Match { subject, arms } => self.matching(subject, arms),
            Kind::Sequence { statements, value } => {
                for statement in statements {
                    self.visit(statement);
                }
                self.visit(value)
            }
            _ => {
                self.statement(node);
                Known::ANYTHING
            }
        }
    }

    fn statement(&mut self, node: &Node<'_>) {
        match &node.kind {
            Kind::Loop { condition, body, step, tests_first: true } => {
                self.repetition(node, Some(condition), &[body, step])
            }
            Kind::Loop { condition, body, .. } => self.repetition(node, None, &[body, condition]),
            Kind::Foreach { subject, body, .. } => {
                self.visit(subject);
                self.repetition(body, None, &[body]);
            }
            Kind::Switch { subject, arms } => self.switch(subject, arms),
            Kind::Try { body, catches, finally } => self.attempt(body, catches, finally.as_deref()),
            Kind::Label(_) => {
                self.state.locals.fill(Known::ANYTHING);
                // Nothing says which conditions the jumps to it depend on.
                self.state.standing = Standing::Guarded;
            }
            Kind::DeclareFunction(function) if self.state.standing == Standing::Unreachable => {
                self.excused_functions.insert(*function);
            }
            Kind::DeclareClass(class) if self.state.standing != Standing::Plain => {
                self.excused_classes.insert(*class);
            }
            Kind::Eval(code) => {
                self.visit(code);
                self.note_question(&"eval".into());
            }
            Kind::Return(Some(value)) => self.returning(value),
            Kind::Throw(exception) => self.throwing(exception),
            _ => node.for_children(|child| _ = self.visit(child)),
        }
        if let Kind::Return(_) | Kind::Throw(_) | Kind::Fail(_) | Kind::Break(_) | Kind::Continue(_) | Kind::Goto(_) =
            node.kind
        {
            self.state.standing = Standing::Unreachable;
        }
    }

    fn with_children(&mut self, node: &Node<'_>, kinds: Kinds) -> Known {
        node.for_children(|child| _ = self.visit(child));
        Known::of(kinds)
    }

    fn logical(&mut self, node: &Node<'_>) -> Known {
        let if_false = self.branch(node);
        let known = match (self.state.standing, if_false.standing) {
            (Standing::Unreachable, Standing::Unreachable) => Known::of(Kinds::BOOL),
            (Standing::Unreachable, _) => Known::literal(Literal::Bool(false)),
            (_, Standing::Unreachable) => Known::literal(Literal::Bool(true)),
            _ => Known::of(Kinds::BOOL),
        };
        self.merge(if_false);
        known
    }

    fn coalesce(&mut self, left: &Node<'_>, right: &Node<'_>) -> Known {
        let present = self.access(left, Access::Probe).without(Kinds::NULL);
        let skipped = self.state.clone();
        let fallback = self.visit_if_reached(right);
        self.merge(skipped);
        present.join(fallback, &self.family)
    }

    fn store(&mut self, place: &Node<'_>, action: Action, value: Option<&Node<'_>>) -> Known {
        let operand = value.map_or(Known::ANYTHING, |value| self.visit(value));
        let access = match action {
            Action::Assign => Access::Assign(&operand),
            _ if action.reads() => Access::Update,
            _ => Access::Probe,
        };
        let old = self.access(place, access);
        let stored = match action {
            Action::Assign => operand,
            Action::Compound(op) => self.binary(op, &old, &operand),
            _ => Known::ANYTHING,
        };
        if let Kind::Local(local) = place.kind {
            self.assign(local, stored.clone());
            return stored;
        }
        if let Some(local) = root(place) {
            let is_array = self.state.locals[local.0].kinds == Kinds::ARRAY;
            self.assign(local, if is_array { Known::of(Kinds::ARRAY) } else { Known::ANYTHING });
        }
        // A typed property may have converted it.
        Known::ANYTHING
    }

    fn binary(&mut self, op: BinaryOp, left: &Known, right: &Known) -> Known {
        if op == BinaryOp::Concat {
            return Known::of(Kinds::STRING);
        }
        let partners = if op == BinaryOp::Add { Kinds::ARRAY | Kinds::OBJECT } else { Kinds::OBJECT };
        let is_unsupported = |one: &Known, other: &Known| one.kinds == Kinds::ARRAY && other.is_never(partners);
        let number = |known: &Known| known.value.as_ref()?.as_number();
        let subject = symbol(op).into();
        if is_unsupported(left, right) || is_unsupported(right, left) {
            let (left, right) = (left.spelled(&self.family), right.spelled(&self.family));
            self.report(Problem::new(
                Fault::WrongType,
                &subject,
                format!("Unsupported operand types: {left} {subject} {right}"),
            ));
        } else if matches!(op, BinaryOp::Div | BinaryOp::Mod) && number(right).is_some_and(|it| it.to_float() == 0.0) {
            let message = if op == BinaryOp::Div { "Division by zero" } else { "Modulo by zero" };
            self.report(Problem::new(Fault::DivisionByZero, &subject, message.into()));
        }

        if let Some(result) = number(left).zip(number(right)).and_then(|(left, right)| arithmetic(op, left, right)) {
            return Known::literal(result.into());
        }
        let is_bitwise = matches!(op, BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor);
        let is_numeric = !is_bitwise && Kinds::SCALAR.contains(left.kinds | right.kinds);
        if is_numeric { Known::of(Kinds::NUMBER) } else { Known::ANYTHING }
    }

    fn returning(&mut self, value: &Node<'_>) {
        let (function, line) = (self.declaration(), self.line);
        let known = self.access(value, if function.signature.returns_reference { Access::Probe } else { Access::Read });
        if let Some(declared) = &function.signature.returns
            && !function.flags.contains(FunctionFlags::GENERATOR)
            && !self.may_fit(&known, declared, Receiver::Program)
        {
            self.line = line;
            let (title, given) = (self.own_title(), known.spelled(&self.family));
            let message = format!("{title}(): Return value must be of type {declared}, {given} returned");
            self.report(Problem::new(Fault::WrongType, &"return".into(), message));
        }
    }

    fn throwing(&mut self, exception: &Node<'_>) {
        let known = self.visit(exception);
        let is_plain_object = |instance| {
            let Instance::Exactly(class) = instance else { return false };
            self.family.lineage(class).is_complete && !self.family.declarations(class).any(|it| it.name == *"Throwable")
        };
        let message = if known.is_never(Kinds::OBJECT) {
            "Can only throw objects"
        } else if known.instance.is_some_and(is_plain_object) {
            "Cannot throw objects that do not implement Throwable"
        } else {
            return;
        };
        self.report(Problem::new(Fault::WrongType, &"throw".into(), message.into()));
    }
}
