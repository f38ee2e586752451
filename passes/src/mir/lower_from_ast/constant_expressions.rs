//! Constant expressions. They are lowered like any others, with checks for the few things that they may not do.

use php_ast::{Expr, ExprKind};
use sengi_abi::declaration::{Role, Severity};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::tag::Tag;
use sengi_dialects::mir::{Callee, Child, ClassRef, Kind};

use super::Lowerer;
use super::calls::{global_function, positional};

/// What is about to be done to a value.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Property,
    Element,
    Spread,
}

impl<'m> Lowerer<'_, 'm> {
    pub(super) fn constant_expression(&mut self, expression: &Expr<'_, '_>) -> Child<'m> {
        self.frame().is_in_constant = true;
        let value = self.expression(expression);
        self.frame().is_in_constant = false;
        value
    }

    pub(super) fn is_in_constant(&mut self) -> bool {
        self.frame().is_in_constant || self.frame().role == Role::Initializer
    }

    pub(super) fn check_class_of(&mut self, class: &Expr<'_, '_>) {
        if self.is_in_constant() && matches!(class.kind, ExprKind::Array(_)) {
            self.report(Severity::Fatal, "(expression)::class cannot be used in constant expressions", class.span);
        }
    }

    /// A statement that throws if a constant expression makes a closure of a method that only `__callStatic` has.
    pub(super) fn refuse_magic_callable(&mut self, callee: &Callee<'m>, line: u32) -> Option<Child<'m>> {
        let Callee::Static { class, name } = callee else { return None };
        if !self.is_in_constant() {
            return None;
        }
        let method = name.kind.string()?;
        let mut has_method = |method: Bytes| {
            let class = match class {
                ClassRef::Named(name) => Kind::Literal(Literal::String(name.clone())),
                ClassRef::Own => Kind::ClassName(ClassRef::Own),
                ClassRef::Parent => Kind::ClassName(ClassRef::Parent),
                _ => return None,
            };
            let arguments = [class, Kind::Literal(Literal::String(method))].map(|it| positional(self.node(it, line)));
            let call = Kind::Call { callee: global_function("method_exists"), arguments: arguments.into(), copy: None };
            Some(self.node(call, line))
        };
        let (is_declared, is_magic) = (has_method(method.clone())?, has_method("__callStatic".into())?);
        let is_undeclared = self.node(Kind::Not(is_declared), line);
        let condition = self.node(Kind::And(is_undeclared, is_magic), line);
        let message =
            "Creating a callable for the magic __callStatic() method is not supported in constant expressions";
        let (then, otherwise) = (self.node(Kind::Fail(message.into()), line), self.nothing(line));
        Some(self.node(Kind::If { condition, then, otherwise }, line))
    }

    /// An object and its property's name. The name is evaluated and converted before the object is checked.
    pub(super) fn fit_for_property(&mut self, object: Child<'m>, name: Child<'m>) -> (Child<'m>, Child<'m>) {
        if !self.is_in_constant() {
            return (object, name);
        }
        let (line, mut statements) = (object.line, Vec::new());
        let kept_object = self.keep(object, &mut statements);
        let name = self.node(Kind::Cast { to: Tag::String, value: name }, line);
        let kept_name = self.keep(name, &mut statements);
        let object = self.node(Kind::Take(kept_object), line);
        let value = self.fit_for(Access::Property, object);
        (self.node(Kind::Sequence { statements, value }, line), self.node(Kind::Take(kept_name), line))
    }

    /// The value, which throws if it is in a constant expression and unfit for that access there.
    pub(super) fn fit_for(&mut self, access: Access, value: Child<'m>) -> Child<'m> {
        if !self.is_in_constant() || value.kind.literal().is_some() {
            return value;
        }
        let (line, mut statements) = (value.line, Vec::new());
        let kept = self.keep(value, &mut statements);
        let tested = |this: &mut Self, function| {
            let arguments = vec![positional(this.node(Kind::Local(kept), line))];
            this.node(Kind::Call { callee: global_function(function), arguments, copy: None }, line)
        };
        let (condition, message) = match access {
            Access::Element => (tested(self, "is_object"), "Cannot use [] on objects in constant expression"),
            Access::Spread => {
                let is_array = tested(self, "is_array");
                (self.node(Kind::Not(is_array), line), "Only arrays can be unpacked in constant expression")
            }
            Access::Property => {
                let (is_object, value) = (tested(self, "is_object"), self.node(Kind::Local(kept), line));
                let is_case = self.node(Kind::InstanceOf { value, class: ClassRef::Named("UnitEnum".into()) }, line);
                let is_other = Kind::And(is_object, self.node(Kind::Not(is_case), line));
                (self.node(is_other, line), "Fetching properties on non-enums in constant expressions is not allowed")
            }
        };
        let (then, otherwise) = (self.node(Kind::Fail(message.into()), line), self.nothing(line));
        statements.push(self.node(Kind::If { condition, then, otherwise }, line));
        let value = self.node(Kind::Take(kept), line);
        self.node(Kind::Sequence { statements, value }, line)
    }
}
