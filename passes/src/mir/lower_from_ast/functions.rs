//! Lowers everything that has a body: scripts, functions, methods, closures and initializers.

use php_ast::resolve::NameContext;
use php_ast::{self as ast, Comment, Expr, ExprKind, Param, Span, TypeHint};
use rustc_hash::FxHashMap;
use sengi_abi::declaration::*;
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::manifest::BuiltinFlags;
use sengi_abi::operator::Action;
use sengi_abi::tag::Kinds;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::Tally;
use sengi_dialects::mir::{Body, Child, Inventory, Kind, Local, Storage, Variable};
use sengi_dialects::site::{Site, SiteKind, Sites};
use sengi_dialects::types::Type;

use super::Lowerer;
use super::classes::modifiers;
use super::imports::Symbol;
use super::spelling::Folded;

/// A function while it is being lowered.
pub(super) struct Frame {
    pub name: Bytes,
    /// As `__METHOD__` has it.
    pub full_name: Bytes,
    pub role: Role,
    pub class: Option<ClassId>,
    /// The property that it is a hook of.
    pub hooked: Option<Bytes>,
    pub uses_backing: bool,
    /// Whether a default or the value of a `const` statement is being lowered.
    pub is_in_constant: bool,
    pub returns_reference: bool,
    pub flags: FunctionFlags,
    /// Whether something can name its variables at run time.
    pub exposes_variables: bool,
    pub called_builtins: BuiltinFlags,
    pub statics: Vec<(Bytes, Option<Literal>)>,
    /// The loops around the current statement, innermost last: `true` for a `switch`.
    pub loops: Vec<bool>,
    pub sites: Sites,
    locals: Vec<Variable>,
    by_name: FxHashMap<Bytes, Local>,
}

/// What every kind of function has in front of its body.
pub(super) struct Header<'h, 'arena, 'src> {
    pub name: Bytes,
    pub role: Role,
    pub parameters: &'h [Param<'arena, 'src>],
    pub returns: Option<&'h TypeHint<'arena, 'src>>,
    pub returns_reference: bool,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub attributes: &'h [ast::Attribute<'arena, 'src>],
    pub doc_comment: Option<&'h Comment<'src>>,
    pub span: Span,
}

impl Header<'_, '_, '_> {
    pub fn bare(name: Bytes, role: Role, span: Span) -> Self {
        Header {
            name,
            role,
            parameters: &[],
            returns: None,
            returns_reference: false,
            visibility: Visibility::Public,
            modifiers: Modifiers::empty(),
            attributes: &[],
            doc_comment: None,
            span,
        }
    }
}

impl<'m> Lowerer<'_, 'm> {
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("all code is inside a script")
    }

    pub(super) fn local(&mut self, name: Bytes) -> Local {
        let Frame { locals, by_name, .. } = self.frame();
        *by_name.entry(name).or_insert_with_key(|name| add_local(locals, Some(name.clone())))
    }

    pub(super) fn temporary(&mut self) -> Local {
        add_local(&mut self.frame().locals, None)
    }

    pub(super) fn site(&mut self, kind: SiteKind, line: u32) -> Site {
        self.frame().sites.mint(kind, line)
    }

    fn enter(&mut self, name: Bytes, role: Role) {
        let full_name = match &self.class {
            Some(class) if role == Role::Method => [&class.name[..], b"::", &name].concat().into(),
            _ => name.clone(),
        };
        let is_fixed = role == Role::Function
            || (role == Role::Method && self.class.as_ref().is_some_and(|class| class.kind != ClassKind::Trait));
        self.frames.push(Frame {
            name,
            full_name,
            role,
            class: self.class_id(),
            hooked: None,
            uses_backing: false,
            is_in_constant: false,
            returns_reference: false,
            flags: if is_fixed {
                FunctionFlags::empty()
            } else {
                FunctionFlags::DYNAMIC_SCOPE | FunctionFlags::SAVES_CONTEXT
            },
            exposes_variables: role == Role::Script,
            called_builtins: BuiltinFlags::empty(),
            statics: Vec::new(),
            loops: Vec::new(),
            sites: Sites::default(),
            locals: Vec::new(),
            by_name: FxHashMap::default(),
        });
    }

    /// Declares a function. `body` lowers its code, if it has any, and may still adjust its declaration.
    pub(super) fn function(
        &mut self,
        header: Header<'_, '_, '_>,
        body: impl FnOnce(&mut Self, &mut FunctionDeclaration) -> Option<Child<'m>>,
    ) -> FunctionId {
        self.enter(header.name.clone(), header.role);
        self.frame().returns_reference = header.returns_reference;
        let (parameters, defaults) = self.parameters(header.parameters, self.line(header.span));
        let returns = header.returns.map(|hint| self.declared_type(hint));
        let is_void = returns.as_ref().is_some_and(|ty| ty.keywords == Keywords::VOID);
        if header.returns_reference && (is_void || header.name.ends_with(b"::set")) {
            let message =
                format!("{}(): Returning by reference from a void function is deprecated", self.frame().full_name);
            self.report(Severity::Deprecation, message, header.span);
        }
        let mut declaration = FunctionDeclaration {
            signature: Signature { parameters, returns, returns_reference: header.returns_reference },
            annotations: self.annotations(header.attributes, header.doc_comment),
            visibility: header.visibility,
            modifiers: header.modifiers,
            ..self.bare_declaration(header.name, header.role, header.span)
        };
        let code = body(self, &mut declaration);
        self.leave(declaration, defaults, code)
    }

    fn bare_declaration(&self, name: Bytes, role: Role, span: Span) -> FunctionDeclaration {
        FunctionDeclaration {
            name,
            role,
            unit: self.unit_id,
            class: self.class_id(),
            signature: Signature::default(),
            visibility: Visibility::Public,
            modifiers: Modifiers::empty(),
            flags: FunctionFlags::empty(),
            captures: Vec::new(),
            statics: Vec::new(),
            lines: self.lines(span),
            annotations: Annotations::default(),
        }
    }

    fn leave(
        &mut self,
        declaration: FunctionDeclaration,
        mut defaults: Vec<Option<Child<'m>>>,
        code: Option<Child<'m>>,
    ) -> FunctionId {
        let frame = self.frames.pop().expect("the function was entered");
        let function = FunctionId(self.declarations.functions.len() as u32);
        defaults.resize_with(declaration.signature.parameters.len(), || None);
        self.declarations.functions.push(FunctionDeclaration {
            flags: frame.flags,
            statics: frame.statics,
            ..declaration
        });
        let Some(code) = code else { return function };

        let label = match frame.role {
            Role::Closure => "{closure}".to_owned(),
            _ => frame.full_name.split(|&byte| byte == 0).next().unwrap_or_default().escape_ascii().to_string(),
        };
        let symbol = format!("{}#{function}", label.replace("\\\\", "\\")).into();
        let (locals, sites) = (frame.locals, frame.sites);
        let inventory = Inventory::of(defaults.iter().flatten().chain([&code]).map(|root| &**root)).into();
        let mut body = Body {
            function,
            symbol,
            locals,
            defaults,
            code,
            called_builtins: frame.called_builtins,
            inventory,
            heat: Heat::Hot,
            tally: Tally::None,
            returns: Type::NEVER,
            result: None,
            specialized: None,
            sites,
            effects: None,
        };
        if frame.exposes_variables {
            for local in body.locals.iter_mut().filter(|local| local.name.is_some()) {
                local.storage = Storage::Named;
            }
        }
        self.module.bodies.push(body);
        function
    }

    fn parameters(
        &mut self,
        parameters: &[Param<'_, '_>],
        first_line: u32,
    ) -> (Vec<Parameter>, Vec<Option<Child<'m>>>) {
        for parameter in parameters {
            self.local(self.source.bytes(parameter.name.or_error()));
        }
        let last_required = parameters.iter().rposition(|it| it.default.is_none() && !it.variadic);
        let lower = |(index, parameter): (usize, &Param<'_, '_>)| {
            let required_after =
                last_required.filter(|&last| last > index).map(|last| parameters[last].name.or_error());
            self.parameter(parameter, required_after, first_line)
        };
        parameters.iter().enumerate().map(lower).unzip()
    }

    fn parameter(
        &mut self,
        parameter: &Param<'_, '_>,
        required_after: Option<&str>,
        first_line: u32,
    ) -> (Parameter, Option<Child<'m>>) {
        let name = self.source.bytes(parameter.name.or_error());
        let mut declared = parameter.type_hint.as_ref().map(|hint| self.declared_type(hint));
        // Whether `"parent::method"` or `[A::class, 'method']` is callable depends on `$this`.
        if !self.unit.is_prelude && declared.as_ref().is_some_and(|ty| ty.keywords.contains(Keywords::CALLABLE)) {
            self.needs_context();
        }
        let outer = self.folded.replace(Folded::default());
        let mut code = parameter.default.as_ref().map(|default| self.constant_expression(default));
        let folded = std::mem::replace(&mut self.folded, outer).unwrap_or_default();
        let function = self.frame().full_name.clone();

        let defaults_to_null = code.as_ref().is_some_and(|code| code.kind.literal() == Some(&Literal::Null));
        let widened = declared
            .as_mut()
            .filter(|ty| defaults_to_null && !is_promoted(parameter) && !ty.accepted().contains(Kinds::NULL));
        let is_implicitly_nullable = widened.map(|ty| ty.keywords |= Keywords::NULL).is_some();
        if is_implicitly_nullable {
            let message = format!(
                "{function}(): Implicitly marking parameter ${name} as nullable is deprecated, \
                 the explicit nullable type must be used instead"
            );
            self.report(Severity::Deprecation, message, parameter.span);
        }
        if let Some(required) = required_after
            && let Some(dropped) = code.take()
        {
            dropped.retire(&mut self.frame().sites);
            if !is_implicitly_nullable {
                let message = format!(
                    "{function}(): Optional parameter ${name} declared before required parameter ${required} \
                     is implicitly treated as a required parameter"
                );
                self.report(Severity::Deprecation, message, parameter.span);
            }
        }

        let default = parameter.default.as_ref().zip(code.as_ref()).map(|(default, _)| DefaultValue {
            text: self.default_text(default, &folded),
            value: Some(self.initializer(default)),
        });
        let promoted = if is_promoted(parameter) { Modifiers::PROMOTED } else { Modifiers::empty() };
        let lowered = Parameter {
            name,
            declared,
            default,
            passing: if parameter.by_ref { Passing::Reference } else { Passing::Value },
            variadic: parameter.variadic,
            modifiers: modifiers(&parameter.modifiers) | promoted,
            annotations: self.annotations(&parameter.attributes, parameter.doc_comment.as_ref()),
            lines_below: self.line_of_parameter(parameter).saturating_sub(first_line),
        };
        (lowered, code)
    }

    /// Its attributes and modifiers do not count. One without a type can only be missing, and then it ends with its name.
    fn line_of_parameter(&self, parameter: &Param<'_, '_>) -> u32 {
        parameter.type_hint.as_ref().map_or_else(|| self.lines(parameter.span).1, |hint| self.line(hint.span))
    }

    /// A built-in's default shows as it is declared.
    pub(super) fn default_text(&self, default: &Expr<'_, '_>, folded: &Folded) -> Bytes {
        match &default.kind {
            _ if !self.unit.is_prelude => self.spell_constant(default, folded),
            ExprKind::Name(name) => self.global_name(name, NameContext::Const).name,
            _ => self.source.bytes(self.source.slice(default.span)),
        }
    }

    pub(super) fn named_function(&mut self, function: &ast::FunctionDecl<'_, '_>, span: Span) -> FunctionId {
        let header = Header {
            parameters: &function.params,
            returns: function.return_type.as_ref(),
            returns_reference: function.by_ref,
            attributes: &function.attributes,
            doc_comment: function.doc_comment.as_ref(),
            ..Header::bare(self.qualified(function.name.or_error()), Role::Function, span)
        };
        if header.name.eq_ignore_ascii_case(b"__autoload") {
            let message = "__autoload() is no longer supported, use spl_autoload_register() instead";
            self.report(Severity::Fatal, message, span);
        }
        self.check_declaration(Symbol::Function, &header.name, span);
        let class = self.class.take();
        let id = self.function(header, |this, _| Some(this.block(function.body)));
        self.class = class;
        id
    }

    pub(super) fn closure_header<'h, 'arena, 'src>(&self, is_static: bool, span: Span) -> Header<'h, 'arena, 'src> {
        let place = match self.frames.iter().rev().find(|frame| frame.role != Role::Initializer) {
            Some(frame) if frame.role == Role::Closure => frame.name.to_vec(),
            Some(frame) if frame.role != Role::Script => [&frame.full_name[..], b"()"].concat(),
            _ => self.unit.path.to_vec(),
        };
        let name = [b"{closure:", &place[..], format!(":{}}}", self.line(span)).as_bytes()].concat();
        let modifiers = if is_static { Modifiers::STATIC } else { Modifiers::empty() };
        Header { modifiers, ..Header::bare(name.into(), Role::Closure, span) }
    }

    pub(super) fn closure(&mut self, closure: &ast::ClosureExpr<'_, '_>, span: Span) -> Kind<'m> {
        let header = Header {
            parameters: &closure.params,
            returns: closure.return_type.as_ref(),
            returns_reference: closure.by_ref,
            attributes: &closure.attributes,
            ..self.closure_header(closure.is_static, span)
        };
        let names: Vec<_> = closure.use_vars.iter().map(|it| self.source.bytes(it.name.or_error())).collect();
        let function = self.function(header, |this, declaration| {
            declaration.captures = names.clone();
            for name in &names {
                this.local(name.clone());
            }
            Some(this.block(closure.body))
        });
        let capture = |(variable, name): (&ast::ClosureUseVar<'_>, Bytes)| {
            let (local, line) = (self.local(name), self.line(variable.span));
            let value = self.node(Kind::Local(local), line);
            if variable.by_ref { self.node(Kind::Reference(value), line) } else { value }
        };
        let captures = closure.use_vars.iter().zip(names).map(capture).collect();
        self.closure_node(function, captures, span)
    }

    /// It captures every variable that it mentions, and minds none being undefined.
    pub(super) fn arrow_function(&mut self, arrow: &ast::ArrowFunctionExpr<'_, '_>, span: Span) -> Kind<'m> {
        let header = Header {
            parameters: &arrow.params,
            returns: arrow.return_type.as_ref(),
            returns_reference: arrow.by_ref,
            attributes: &arrow.attributes,
            ..self.closure_header(arrow.is_static, span)
        };
        let line = self.line(span);
        let function = self.function(header, |this, declaration| {
            let never = declaration.signature.returns.as_ref().is_some_and(|ty| ty.keywords == Keywords::NEVER);
            let code = if never { this.expression(arrow.body) } else { this.returning(Some(arrow.body), line) };
            let mentioned = &this.frame().locals[arrow.params.len()..];
            declaration.captures = mentioned.iter().filter_map(|local| local.name.clone()).collect();
            Some(code)
        });
        let names = self.declarations.function(function).captures.clone();
        let capture = |name| {
            let local = self.local(name);
            let value = self.node(Kind::Local(local), line);
            self.node(Kind::Quietly(value), line)
        };
        let captures = names.into_iter().map(capture).collect();
        self.closure_node(function, captures, span)
    }

    fn closure_node(&mut self, function: FunctionId, captures: Vec<Child<'m>>, span: Span) -> Kind<'m> {
        let inherited = self.declarations.function(function).flags & FunctionFlags::USES_THIS;
        self.frame().flags |= inherited;
        Kind::Closure { site: self.site(SiteKind::Closure, self.line(span)), function, captures }
    }

    /// The assignments that promoted parameters stand for.
    pub(super) fn promotions(&mut self, parameters: &[Param<'_, '_>]) -> Vec<Child<'m>> {
        let promote = |(index, parameter): (usize, &Param<'_, '_>)| {
            let line = self.line(parameter.span);
            let (object, name) = (self.node(Kind::This, line), self.string(parameter.name.or_error(), line));
            let place = self.node(Kind::Property { object, name, backing: false }, line);
            let value = self.node(Kind::Local(Local(index)), line);
            if parameter.by_ref { self.bind(place, value) } else { self.store(place, Action::Assign, Some(value)) }
        };
        parameters.iter().enumerate().filter(|(_, parameter)| is_promoted(parameter)).map(promote).collect()
    }

    pub(super) fn initializer(&mut self, expression: &Expr<'_, '_>) -> Initializer {
        self.initializer_of(expression.span, |this| this.expression(expression))
    }

    fn initializer_of(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Child<'m>) -> Initializer {
        let name = Bytes::from("{initializer}");
        self.enter(name.clone(), Role::Initializer);
        let value = lower(self);
        if let Some(literal) = value.kind.literal() {
            self.frames.pop();
            return Initializer::Literal(literal.clone());
        }
        let code = self.node(Kind::Return(Some(value)), self.line(span));
        Initializer::Code(self.leave(self.bare_declaration(name, Role::Initializer, span), Vec::new(), Some(code)))
    }

    pub(super) fn annotations(
        &mut self,
        attributes: &[ast::Attribute<'_, '_>],
        doc: Option<&Comment<'_>>,
    ) -> Annotations {
        let attributes = attributes.iter().map(|attribute| self.attribute(attribute)).collect();
        let doc = doc.filter(|comment| comment.text.as_bytes().get(3).is_some_and(u8::is_ascii_whitespace));
        Annotations { doc_comment: doc.map(|comment| self.source.bytes(comment.text)), attributes }
    }

    /// A declaration that only has the attributes of a global constant, if that has any.
    pub(super) fn attribute_holder(&mut self, attributes: &[ast::Attribute<'_, '_>], span: Span) -> Option<FunctionId> {
        let header = Header { attributes, ..Header::bare("{initializer}".into(), Role::Initializer, span) };
        (!attributes.is_empty()).then(|| self.function(header, |_, _| None))
    }

    fn attribute(&mut self, attribute: &ast::Attribute<'_, '_>) -> Attribute {
        let line = self.line(attribute.span);
        let names: Vec<_> =
            attribute.args.iter().filter_map(|argument| Some(argument.name.as_ref()?.join_parts())).collect();
        if let Some((_, name)) = names.iter().enumerate().find(|(index, name)| names[..*index].contains(name)) {
            self.report(Severity::Fatal, format!("Duplicate named parameter ${name}"), attribute.span);
        }
        let arguments = self.initializer_of(attribute.span, |this| this.argument_array(&attribute.args, line));
        Attribute { name: self.class_name(&attribute.name), arguments, line }
    }
}

pub(super) fn is_promoted(parameter: &Param<'_, '_>) -> bool {
    !parameter.modifiers.is_empty() || !parameter.hooks.is_empty()
}

fn add_local(locals: &mut Vec<Variable>, name: Option<Bytes>) -> Local {
    locals.push(Variable { name, storage: Storage::Private, ty: Type::NEVER, tally: Tally::None });
    Local(locals.len() - 1)
}
