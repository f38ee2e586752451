//! Lowers calls, and the constructs that are calls in disguise: `new`, `exit`, backticks and the pipe.

use php_ast::resolve::NameContext;
use php_ast::{self as ast, Arg, CallableCreateKind, Expr, ExprKind, Span};
use sengi_abi::declaration::{FunctionFlags, Role, Severity};
use sengi_abi::literal::Literal;
use sengi_abi::manifest::BuiltinFlags;
use sengi_abi::operator::Action;
use sengi_dialects::mir::{Argument, ArrayElement, Callee, Child, ClassRef, GlobalName, Kind, VariableTable};
use sengi_dialects::site::SiteKind;

use super::Lowerer;
use super::expressions::binds_references;

pub(super) fn positional(value: Child<'_>) -> Argument<'_> {
    Argument { name: None, spread: false, value }
}

pub(super) fn global_function<'m>(name: &str) -> Callee<'m> {
    Callee::Function(Box::new(GlobalName::qualified(name)))
}

impl<'m> Lowerer<'_, 'm> {
    /// `None` if the expression is no call.
    pub(super) fn call(&mut self, expression: &Expr<'_, '_>, is_null_safe: &mut bool) -> Option<Child<'m>> {
        let mut line = self.line(expression.span);
        let (callee, arguments) = match &expression.kind {
            ExprKind::FunctionCall(call) if let Some(callee) = self.misread_static(call.name, is_null_safe) => {
                (callee, self.arguments(&call.args))
            }
            ExprKind::FunctionCall(call) => {
                let (callee, mut arguments) = (self.function_callee(call.name), self.arguments(&call.args));
                self.describe_assertion(&callee, &call.args, &mut arguments);
                (callee, arguments)
            }
            ExprKind::MethodCall(call) | ExprKind::NullsafeMethodCall(call) => {
                let guarded = matches!(expression.kind, ExprKind::NullsafeMethodCall(_));
                let object = self.object_link(call.object, guarded, is_null_safe);
                line = self.line(call.method.span);
                (Callee::Method { object, name: self.member_name(call.method) }, self.arguments(&call.args))
            }
            ExprKind::StaticMethodCall(ast::StaticMethodCallExpr { class, method, args })
            | ExprKind::StaticMethodCallDynamic(ast::StaticMethodCallDynamicExpr { class, method, args }) => {
                if let Some(hook) = self.parent_hook(class, method, args) {
                    return Some(self.node(hook, line));
                }
                line = self.line(method.span);
                let class = self.class_link(class, is_null_safe);
                self.note_native_call(&class);
                (Callee::Static { class, name: self.member_name(method) }, self.arguments(args))
            }
            ExprKind::New(new) => {
                if matches!(new.class.kind, ExprKind::Name(_)) {
                    line = self.line(new.class.span);
                }
                let class = self.class_ref(new.class);
                self.note_native_call(&class);
                (Callee::New { site: self.site(SiteKind::Object, line), class }, self.arguments(&new.args))
            }
            ExprKind::Exit(status) => {
                (global_function("exit"), status.iter().map(|status| positional(self.expression(status))).collect())
            }
            ExprKind::ShellExec(parts) => {
                let message = "The backtick (`) operator is deprecated, use shell_exec() instead";
                self.report(Severity::Deprecation, message, expression.span);
                (global_function("shell_exec"), vec![positional(self.interpolation(parts, line))])
            }
            ExprKind::CallableCreate(callable) => {
                let callee = self.callable_callee(&callable.kind, expression.span);
                let refusal = self.refuse_magic_callable(&callee, line);
                let value = self.node(Kind::Callable(callee), line);
                let Some(refusal) = refusal else { return Some(value) };
                return Some(self.node(Kind::Sequence { statements: vec![refusal], value }, line));
            }
            _ => return None,
        };
        Some(self.node(Kind::Call { callee, arguments, copy: None }, line))
    }

    pub(super) fn class_link(&mut self, class: &Expr<'_, '_>, is_null_safe: &mut bool) -> ClassRef<'m> {
        match class.kind {
            ExprKind::Name(_) => self.class_ref(class),
            _ => ClassRef::Dynamic(self.link(class, is_null_safe)),
        }
    }

    /// The parser takes `A::class()` and `A::$$name()` for calls of a constant's or a property's value.
    fn misread_static(&mut self, callee: &Expr<'_, '_>, is_null_safe: &mut bool) -> Option<Callee<'m>> {
        match &callee.kind {
            ExprKind::ClassConstAccess(ast::StaticAccessExpr { class, member })
            | ExprKind::StaticPropertyAccessDynamic { class, member } => {
                let class = self.class_link(class, is_null_safe);
                let mut name = self.member_name(member);
                if !matches!(member.kind, ExprKind::Identifier(_) | ExprKind::VariableVariable(_)) {
                    self.frame().exposes_variables = true;
                    name = self.node(Kind::Variable { table: VariableTable::Local, name }, self.line(member.span));
                }
                Some(Callee::Static { class, name })
            }
            _ => None,
        }
    }

    fn function_callee(&mut self, callee: &Expr<'_, '_>) -> Callee<'m> {
        let ExprKind::Name(name) = &callee.kind else {
            self.needs_context();
            return Callee::Value(self.expression(callee));
        };
        // The keyword is another spelling of `exit`, unlike the function `\die`.
        if self.source.slice(callee.span).eq_ignore_ascii_case("die") {
            return global_function("exit");
        }
        let name = self.global_name(name, NameContext::Function);
        let global = name.fallback.as_ref().unwrap_or(&name.name).lowercase();
        if let Some(flags) = self.library.function(&global, self.unit.is_prelude).map(|id| self.library[id].flags) {
            self.frame().exposes_variables |= flags.contains(BuiltinFlags::TAKES_SCOPE);
            if flags.intersects(BuiltinFlags::READS_CALLER | BuiltinFlags::TAKES_SCOPE) {
                self.needs_context();
            }
        }
        Callee::Function(Box::new(name))
    }

    fn note_native_call(&mut self, class: &ClassRef<'m>) {
        if let ClassRef::Named(name) = class
            && self.library.methods(&name.lowercase()).any(|method| method.flags.contains(BuiltinFlags::READS_CALLER))
        {
            self.needs_context();
        }
    }

    /// The runtime may want this function's `$this` or `static`.
    pub(super) fn needs_context(&mut self) {
        if self.frame().role == Role::Method {
            self.frame().flags |= FunctionFlags::SAVES_CONTEXT;
        }
    }

    fn callable_callee(&mut self, callable: &CallableCreateKind<'_, '_>, span: Span) -> Callee<'m> {
        match callable {
            CallableCreateKind::Function(function) => self.function_callee(function),
            CallableCreateKind::Method { object, method } | CallableCreateKind::NullsafeMethod { object, method } => {
                Callee::Method { object: self.expression(object), name: self.member_name(method) }
            }
            CallableCreateKind::StaticMethod { class, method } => {
                Callee::Static { class: self.class_ref(class), name: self.member_name(method) }
            }
            _ => Callee::Value(self.unknown(span)),
        }
    }

    pub(super) fn arguments(&mut self, arguments: &[Arg<'_, '_>]) -> Vec<Argument<'m>> {
        let lower = |argument: &Arg<'_, '_>| {
            let Some(value) = argument.value() else {
                self.report(Severity::Syntax, "syntax error, unexpected placeholder", argument.span);
                return None;
            };
            let name = argument.name.as_ref().map(|name| self.source.bytes(&*name.join_parts()));
            Some(Argument { name, spread: argument.is_spread(), value: self.argument(value) })
        };
        arguments.iter().filter_map(lower).collect()
    }

    /// `$a = &$b` and `[&$a] = $b` give the reference, which a parameter may take.
    fn argument(&mut self, argument: &Expr<'_, '_>) -> Child<'m> {
        let lowered = self.expression(argument);
        let shared = match (&argument.kind, &lowered.kind) {
            (ExprKind::Assign(assignment), _)
                if binds_references(assignment.target) && matches!(assignment.value.kind, ExprKind::Variable(_)) =>
            {
                self.expression(assignment.value)
            }
            // A call may give no reference, and is then only assigned.
            (_, Kind::Store { place, action: Action::BindReference, value: Some(source) })
                if matches!(&source.kind, Kind::Reference(source) if source.kind.is_place())
                    && let Kind::Local(local) = place.kind =>
            {
                self.node(Kind::Local(local), lowered.line)
            }
            _ => return lowered,
        };
        let line = lowered.line;
        let value = self.node(Kind::Reference(shared), line);
        self.node(Kind::Sequence { statements: vec![lowered], value }, line)
    }

    /// An array of the arguments, in which those with names have string keys.
    pub(super) fn argument_array(&mut self, arguments: &[Arg<'_, '_>], line: u32) -> Child<'m> {
        let mut elements = Vec::new();
        for Argument { name, spread, value } in self.arguments(arguments) {
            let key = name.map(|name| self.literal(Literal::String(name), line));
            elements.push(ArrayElement { key, spread, value });
        }
        let site = self.site(SiteKind::Array, line);
        self.node(Kind::Array { site, elements }, line)
    }

    /// An `assert` without a description gets its own code as one.
    fn describe_assertion(&mut self, callee: &Callee<'m>, written: &[Arg<'_, '_>], arguments: &mut Vec<Argument<'m>>) {
        if let (Callee::Function(name), [assertion]) = (callee, written)
            && name.fallback.as_ref().unwrap_or(&name.name).eq_ignore_ascii_case(b"assert")
            && !assertion.is_spread()
        {
            let value = self.literal(Literal::String(self.spell_assertion(assertion)), self.line(assertion.span));
            let name = assertion.name.as_ref().map(|_| "description".into());
            arguments.push(Argument { name, spread: false, value });
        }
    }

    fn parent_hook(
        &mut self,
        class: &Expr<'_, '_>,
        hook: &Expr<'_, '_>,
        arguments: &[Arg<'_, '_>],
    ) -> Option<Kind<'m>> {
        let ExprKind::StaticPropertyAccess(access) = &class.kind else { return None };
        let property = self.source.bytes(access.member.name_str()?);
        let is_parent = self.source.slice(access.class.span).eq_ignore_ascii_case("parent");
        let is_hook =
            matches!(&hook.kind, ExprKind::Identifier(name) if ["get", "set"].contains(&&*name.to_lowercase()));
        (is_parent && is_hook && self.frame().hooked.as_ref() == Some(&property)).then(|| {
            let sets = self.frame().name.ends_with(b"::set");
            Kind::ParentHook { property, sets, arguments: self.argument_array(arguments, self.line(class.span)) }
        })
    }

    /// `input |> callable`. The input is evaluated first, and is never passed by reference.
    pub(super) fn pipe(&mut self, input: Child<'m>, callable: &Expr<'_, '_>) -> Child<'m> {
        let line = self.line(callable.span);
        let mut statements = Vec::new();
        let kept = self.keep(input, &mut statements);
        let callee = match &callable.kind {
            ExprKind::CallableCreate(created) => self.callable_callee(&created.kind, callable.span),
            _ => {
                self.needs_context();
                Callee::Value(self.expression(callable))
            }
        };
        let arguments = vec![positional(self.node(Kind::Take(kept), line))];
        let value = self.node(Kind::Call { callee, arguments, copy: None }, line);
        self.node(Kind::Sequence { statements, value }, line)
    }
}
