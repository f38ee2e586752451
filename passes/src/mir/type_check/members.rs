//! What methods, properties and constants have in common: which classes they may be looked up in, and who may see them.

use sengi_abi::declaration::{ClassId, ConstantValue, Initializer, Modifiers, Role, UnitId, Visibility};
use sengi_abi::literal::Bytes;
use sengi_dialects::mir::{ClassRef, Node};

use super::family::Lookup;
use super::flow::Standing;
use super::known::{Instance, Known};
use super::{Checker, Extent, Fault, Problem, suggestion};

impl Checker<'_> {
    /// The class that a reference names.
    pub(super) fn referent(&self, class: &ClassRef<'_>) -> Option<Instance> {
        let scope = self.declaration().scope();
        match class {
            ClassRef::Named(name) => self.family.named(name).map(Instance::Exactly),
            ClassRef::Own => scope.map(Instance::Exactly),
            ClassRef::Parent => self.family.named(self.family.class(scope?).parent.as_ref()?).map(Instance::Exactly),
            ClassRef::Static if self.questioned.contains(&b"this"[..]) => None,
            ClassRef::Static => scope.map(Instance::Within),
            ClassRef::Anonymous(class) => Some(Instance::Exactly(*class)),
            ClassRef::Dynamic(_) => None,
        }
    }

    /// Checks a reference to a class, and gives what it names.
    pub(super) fn class(&mut self, class: &ClassRef<'_>) -> Option<Instance> {
        self.require_class(class);
        match class {
            ClassRef::Dynamic(value) => _ = self.visit(value),
            ClassRef::Anonymous(class) if self.state.standing != Standing::Plain => {
                _ = self.excused_classes.insert(*class)
            }
            _ => {}
        }
        self.referent(class)
    }

    /// Whether an object can have only the one class.
    pub(super) fn is_sealed(&self, instance: Instance) -> bool {
        matches!(instance, Instance::Exactly(_)) || self.world.classes.is_final(instance.class())
    }

    /// The classes that an object may have, unless it must have one that is not at hand.
    pub(super) fn possible_classes(&self, instance: Instance) -> Option<Vec<ClassId>> {
        let class = instance.class();
        if self.is_sealed(instance) {
            return Some(vec![class]);
        }
        let subtypes = self.family.subtypes(class);
        // Only the built-in classes that the program names are loaded.
        let has_all = self.extent == Extent::Program && !self.family.is_builtin(class);
        let is_implemented = has_all && subtypes.iter().any(|&subtype| self.family.has_instances(subtype));
        (self.family.has_instances(class) || is_implemented).then_some(subtypes)
    }

    /// What is wrong for the class that an object is known by, if something is for every class that it may have.
    pub(super) fn problems_in_all(&self, instance: Instance, check: impl Fn(ClassId) -> Vec<Problem>) -> Vec<Problem> {
        if self.state.standing != Standing::Plain {
            return Vec::new();
        }
        let problems = check(instance.class());
        let all_fail = |classes: Vec<ClassId>| classes.into_iter().all(|class| !check(class).is_empty());
        if !problems.is_empty() && self.possible_classes(instance).is_some_and(all_fail) {
            problems
        } else {
            Vec::new()
        }
    }

    /// Whether the function at hand is sure not to see a member of `owner`.
    pub(super) fn is_hidden(&self, visibility: Visibility, owner: ClassId) -> bool {
        let is_hidden_from = |scope| match visibility {
            Visibility::Public => false,
            Visibility::Protected => !self.family.may_be_related(scope, owner),
            Visibility::Private => scope != owner,
        };
        let function = self.declaration();
        match function.role {
            _ if visibility == Visibility::Public => false,
            Role::Function => true,
            Role::Script => self.unit == UnitId(0) || self.survey.includers.iter().copied().all(is_hidden_from),
            // A closure may be bound to any class, and a trait used by any.
            _ => function.scope().is_some_and(is_hidden_from),
        }
    }

    /// Where a member is looked up for an object of `class`: a private one of the scope wins over any other.
    pub(super) fn home(&self, class: ClassId, is_private_in: impl Fn(ClassId) -> bool) -> ClassId {
        let scope = self.declaration().class;
        scope
            .filter(|&scope| scope != class && self.family.is_within(class, scope) && is_private_in(scope))
            .unwrap_or(class)
    }

    pub(super) fn class_constant(&mut self, class: &ClassRef<'_>, name: &Node<'_>) -> Known {
        let instance = self.class(class);
        self.visit(name);
        let Some((instance, name)) = instance.zip(name.kind.string()) else { return Known::ANYTHING };
        self.report_any(self.problems_in_all(instance, |class| Vec::from_iter(self.constant_problem(class, name))));

        let Lookup::Found((owner, constant)) = self.family.constant(instance.class(), name) else {
            return Known::ANYTHING;
        };
        let is_fixed = self.is_sealed(instance) || constant.modifiers.contains(Modifiers::FINAL);
        let value = match &constant.value {
            ConstantValue::Case(_) => return Known::object(Some(Instance::Exactly(owner))),
            ConstantValue::Plain(Initializer::Literal(value)) => Some(value),
            ConstantValue::Plain(Initializer::Code(code)) => self.survey.initializers.get(code),
        };
        match value {
            Some(value) if is_fixed && constant.declared.is_none() => Known::literal(value.clone()),
            _ => Known::declared(constant.declared.as_ref(), &self.family),
        }
    }

    fn constant_problem(&self, class: ClassId, name: &Bytes) -> Option<Problem> {
        match self.family.constant(class, name) {
            Lookup::Missing => {
                let constants = self.family.declarations(class).flat_map(|it| &it.constants).map(|it| &it.name);
                let (title, hint) = (self.family.title(class), suggestion(name, "", constants));
                Some(Problem::new(Fault::UnknownConstant, name, format!("Undefined constant {title}::{name}{hint}")))
            }
            Lookup::Found((owner, constant)) if self.is_hidden(constant.visibility, owner) => {
                let message =
                    format!("Cannot access {} constant {}::{name}", constant.visibility, self.family.title(class));
                Some(Problem::new(Fault::Inaccessible, name, message))
            }
            _ => None,
        }
    }
}
