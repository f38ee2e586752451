//! What a condition says in each of its branches: that one is ruled out, what a variable is, or that the code is asking
//! about its surroundings.

use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::operator::Comparison;
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Argument, Callee, ClassRef, Kind, Local, Node};

use super::Checker;
use super::flow::{Standing, State};
use super::known::{Instance, Known};
use crate::mir::const_fold;

/// The built-ins by which code asks what exists.
const EXISTENCE_TESTS: [&str; 10] = [
    "class_exists",
    "defined",
    "enum_exists",
    "extension_loaded",
    "function_exists",
    "interface_exists",
    "is_callable",
    "method_exists",
    "property_exists",
    "trait_exists",
];

/// Those by which it asks what their first argument is, besides `is_*`.
const TYPE_TESTS: [&str; 4] = ["class_implements", "get_class", "get_debug_type", "gettype"];

/// How the names start of the constants that describe the platform.
const PLATFORM: [&str; 7] =
    ["PHP_VERSION", "PHP_MAJOR_", "PHP_MINOR_", "PHP_RELEASE_", "PHP_OS", "PHP_INT_SIZE", "DIRECTORY_SEPARATOR"];

pub fn compare(op: Comparison, left: &Literal, right: &Literal) -> Option<Literal> {
    let is_word = |text: &Bytes| !text.iter().any(u8::is_ascii_digit);
    match (left, right) {
        (Literal::String(left), Literal::String(right)) if op == Comparison::Equal && is_word(left) => {
            Some(Literal::Bool(left == right))
        }
        _ => const_fold::compare(op, left, right),
    }
}

/// What `version_compare` gives for versions that are only numbers and dots.
pub fn compare_versions(arguments: &[Known]) -> Option<Literal> {
    let text = |position: usize| match arguments.get(position)?.value.as_ref()? {
        Literal::String(text) => str::from_utf8(text).ok(),
        _ => None,
    };
    let version = |position| text(position)?.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>();
    let order = version(0)?.cmp(&version(1)?);
    if arguments.len() == 2 {
        return Some(Literal::Int(order as i64));
    }
    Some(Literal::Bool(match text(2)? {
        "<" | "lt" => order.is_lt(),
        "<=" | "le" => order.is_le(),
        ">" | "gt" => order.is_gt(),
        ">=" | "ge" => order.is_ge(),
        "==" | "eq" => order.is_eq(),
        "!=" | "<>" | "ne" => order.is_ne(),
        _ => return None,
    }))
}

/// The variable that holds the value of an expression afterwards.
fn holder(node: &Node<'_>) -> Option<Local> {
    match &node.kind {
        Kind::Local(local) => Some(*local),
        Kind::Store { place: inner, .. } | Kind::Quietly(inner) => holder(inner),
        _ => None,
    }
}

/// The name by which the same value is likely to be asked for again.
pub fn subject_name(node: &Node<'_>) -> Option<Bytes> {
    match &node.kind {
        Kind::This => Some("this".into()),
        Kind::Property { name, .. }
        | Kind::StaticProperty { name, .. }
        | Kind::ClassConstant { name, .. }
        | Kind::Call { callee: Callee::Method { name, .. } | Callee::Static { name, .. }, .. } => {
            name.kind.string().cloned()
        }
        Kind::Call { callee: Callee::Function(name), .. } => Some(name.global().clone()),
        Kind::ShortCircuit(inner) => subject_name(inner),
        _ => None,
    }
}

impl Checker<'_> {
    /// Checks a condition. Leaves the state in which it holds, and gives that in which it does not.
    pub(super) fn branch(&mut self, condition: &Node<'_>) -> State {
        match &condition.kind {
            Kind::Not(inner) => {
                let if_true = self.branch(inner);
                std::mem::replace(&mut self.state, if_true)
            }
            Kind::And(left, right) => {
                let first = self.branch(left);
                let second = self.branch(right);
                self.join(first, second)
            }
            Kind::Or(left, right) => {
                let if_false = self.branch(left);
                let if_true = std::mem::replace(&mut self.state, if_false);
                let if_false = self.branch(right);
                self.merge(if_true);
                if_false
            }
            Kind::InstanceOf { value, class: ClassRef::Named(name) } if let Some(local) = holder(value) => {
                let known = self.visit(value);
                let if_false = self.split(known.is_never(Kinds::OBJECT).then_some(false));
                // Of an object that has two unrelated types, neither tells all.
                let is_narrower = |&class: &_| known.instance.is_none_or(|it| self.family.is_within(class, it.class()));
                let class = self.family.named(name).filter(is_narrower);
                self.assign(local, Known::object(class.map(Instance::Within)));
                if_false
            }
            _ => self.plain_branch(condition),
        }
    }

    fn plain_branch(&mut self, condition: &Node<'_>) -> State {
        let outcome = self.visit(condition).value.as_ref().and_then(Literal::truth);
        if outcome.is_none() {
            self.guard_if_about_platform(condition);
        }
        let mut if_false = self.split(outcome);
        let is_null = |node: &Node<'_>| node.kind.literal() == Some(&Literal::Null);
        let (subject, state) = match &condition.kind {
            Kind::Compare { op: Comparison::Identical | Comparison::Equal, left, right, .. } => {
                let subject = match (is_null(left), is_null(right)) {
                    (true, _) => holder(right),
                    (false, true) => holder(left),
                    (false, false) => None,
                };
                (subject, &mut if_false)
            }
            Kind::Isset(place) => (holder(place), &mut self.state),
            _ => (holder(condition), &mut self.state),
        };
        if let Some(Local(index)) = subject {
            state.locals[index] = state.locals[index].clone().without(Kinds::NULL);
        }
        if_false
    }

    /// Branches on an outcome that may be known.
    pub(super) fn split(&mut self, outcome: Option<bool>) -> State {
        let if_false = if outcome == Some(true) { self.state.unreachable() } else { self.state.clone() };
        if outcome == Some(false) {
            self.state.standing = Standing::Unreachable;
        }
        if_false
    }

    pub(super) fn guard(&mut self) {
        self.state.standing = self.state.standing.max(Standing::Guarded);
    }

    /// For a test that could not be worked out.
    pub(super) fn guard_if_about_platform(&mut self, test: &Node<'_>) {
        test.for_descendants(&mut |node| match &node.kind {
            Kind::Constant(name) if PLATFORM.iter().any(|start| name.global().starts_with(start.as_bytes())) => {
                self.guard()
            }
            Kind::Call { callee: Callee::Function(name), .. } if name.global() == "version_compare" => self.guard(),
            _ => {}
        });
    }

    /// The code asks what a value is, so it may do with it what only some answer allows.
    pub(super) fn question(&mut self, subject: &Node<'_>) {
        match holder(subject) {
            Some(local) => self.assign(local, Known::ANYTHING),
            None => self.questioned.extend(subject_name(subject)),
        }
    }

    /// Takes note of what a call of a built-in asks.
    pub(super) fn note_test(&mut self, function: &Bytes, arguments: &[Argument<'_>]) {
        let is_among = |names: &[&str]| names.iter().any(|name| function == *name);
        if let Some(first) = arguments.first()
            && (function.starts_with(b"is_") || is_among(&TYPE_TESTS))
        {
            self.question(first.value);
        }
        if is_among(&EXISTENCE_TESTS) {
            self.guard();
            for argument in arguments {
                argument.value.for_descendants(&mut |node| self.excuse_member(node));
            }
        }
    }

    pub(super) fn excuse_member(&mut self, name: &Node<'_>) {
        self.excused_members.extend(name.kind.string().map(|name| (self.unit, name.lowercase())));
    }
}
