//! Spells functions and classes.

use php_ast::{self as ast, Attribute, ClassMemberKind, EnumMemberKind, Name, Param, StmtKind, TypeHint, TypeHintKind};

use super::super::classes::visibility;
use super::Speller;

/// Where a group of attributes stands.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Inline,
    OwnLine,
}

impl Speller<'_, '_, '_> {
    fn attributes(&mut self, attributes: &[Attribute<'_, '_>], layout: Layout) {
        let source = self.lowerer.source;
        let between = |first: &Attribute<'_, '_>, second: &Attribute<'_, '_>| {
            source.slice(ast::Span::new(first.span.end, second.span.start))
        };
        for group in attributes.chunk_by(|first, second| !between(first, second).contains("#[")) {
            self.put("#[");
            self.separated(group, ", ", |this, attribute| {
                this.class_name(&attribute.name);
                if source.slice(attribute.span).ends_with(')') {
                    this.arguments(&attribute.args);
                }
            });
            self.put(if layout == Layout::Inline { "] " } else { "]\n" });
            if layout == Layout::OwnLine {
                self.start_line();
            }
        }
    }

    fn type_hint(&mut self, hint: &TypeHint<'_, '_>) {
        match &hint.kind {
            TypeHintKind::Named(name) => self.class_name(name),
            TypeHintKind::Keyword(_, span) => self.put_source(*span),
            TypeHintKind::Nullable(inner) => {
                self.put("?");
                self.type_hint(inner);
            }
            TypeHintKind::Union(members) => self.separated(members, "|", Self::type_hint),
            TypeHintKind::Intersection(members) => self.separated(members, "&", Self::type_hint),
            _ => {}
        }
    }

    fn leading_type(&mut self, hint: Option<&TypeHint<'_, '_>>) {
        if let Some(hint) = hint {
            self.type_hint(hint);
            self.put(" ");
        }
    }

    fn result_type(&mut self, hint: Option<&TypeHint<'_, '_>>) {
        if let Some(hint) = hint {
            self.put(": ");
            self.type_hint(hint);
        }
    }

    fn visibilities(&mut self, written: &ast::Modifiers) {
        self.put(&format!("{} ", visibility(written.visibility).unwrap_or_default()));
        if let Some(setter) = visibility(written.set_visibility) {
            self.put(&format!("{setter}(set) "));
        }
    }

    fn modifiers(&mut self, written: &ast::Modifiers) {
        self.visibilities(written);
        self.put_if(written.is_static, "static ");
        self.put_if(written.is_abstract, "abstract ");
        self.put_if(written.is_final, "final ");
        self.put_if(written.is_readonly, "readonly ");
    }

    fn parameters(&mut self, parameters: &[Param<'_, '_>]) {
        self.put("(");
        self.separated(parameters, ", ", |this, parameter| {
            this.attributes(&parameter.attributes, Layout::Inline);
            if parameter.modifiers.visibility.is_some() || parameter.modifiers.set_visibility.is_some() {
                this.visibilities(&parameter.modifiers);
            }
            this.put_if(parameter.modifiers.is_final, "final ");
            this.leading_type(parameter.type_hint.as_ref());
            this.put_if(parameter.by_ref, "&");
            this.put_if(parameter.variadic, "...");
            this.put(&format!("${}", parameter.name.or_error()));
            this.initializer(parameter.default.as_ref());
            this.hooks(&parameter.hooks);
        });
        self.put(")");
    }

    fn hooks(&mut self, hooks: &[ast::PropertyHook<'_, '_>]) {
        if hooks.is_empty() {
            return;
        }
        let spell = |this: &mut Self, hook: &ast::PropertyHook<'_, '_>| {
            this.put_if(hook.modifiers.is_final, "final ");
            this.put_source(hook.name_span);
            match &hook.body {
                ast::PropertyHookBody::Block(block) => return this.block(&block.stmts),
                ast::PropertyHookBody::Expression(value) => {
                    this.put(" => ");
                    this.expression(value);
                }
                _ => {}
            }
            this.put(";");
        };
        self.braced(|this| this.lines(hooks, spell));
    }

    pub(super) fn closure(&mut self, closure: &ast::ClosureExpr<'_, '_>) {
        self.attributes(&closure.attributes, Layout::Inline);
        self.put_if(closure.is_static, "static ");
        self.put(if closure.by_ref { "function &" } else { "function " });
        self.parameters(&closure.params);
        if !closure.use_vars.is_empty() {
            self.put(" use(");
            self.separated(&closure.use_vars, ", ", |this, variable| {
                this.put_if(variable.by_ref, "&");
                this.put(&format!("${}", variable.name.or_error()));
            });
            self.put(")");
        }
        self.result_type(closure.return_type.as_ref());
        self.block(&closure.body.stmts);
    }

    pub(super) fn arrow_function(&mut self, arrow: &ast::ArrowFunctionExpr<'_, '_>) {
        self.attributes(&arrow.attributes, Layout::Inline);
        self.put_if(arrow.is_static, "static ");
        self.put(if arrow.by_ref { "fn&" } else { "fn" });
        self.parameters(&arrow.params);
        self.result_type(arrow.return_type.as_ref());
        self.put(" => ");
        self.expression(arrow.body);
    }

    /// A named function or class, with the blank line that follows it.
    pub(super) fn declaration(&mut self, kind: &StmtKind<'_, '_>) {
        match kind {
            StmtKind::Function(function) => {
                self.attributes(&function.attributes, Layout::OwnLine);
                self.put(if function.by_ref { "function &" } else { "function " });
                self.put(function.name.or_error());
                self.parameters(&function.params);
                self.result_type(function.return_type.as_ref());
                self.block(&function.body.stmts);
            }
            StmtKind::Class(class) => {
                self.attributes(&class.attributes, Layout::OwnLine);
                self.put_if(class.modifiers.is_abstract, "abstract ");
                self.put_if(class.modifiers.is_final, "final ");
                self.put_if(class.modifiers.is_readonly, "readonly ");
                self.put(&format!("class {}", class.name.map_or("", |name| name.or_error())));
                self.class_rest(class);
            }
            StmtKind::Interface(interface) => {
                self.attributes(&interface.attributes, Layout::OwnLine);
                self.put(&format!("interface {}", interface.name.or_error()));
                self.bases(" implements ", &interface.extends);
                self.members(&interface.body);
            }
            StmtKind::Trait(declared) => {
                self.attributes(&declared.attributes, Layout::OwnLine);
                self.put(&format!("trait {}", declared.name.or_error()));
                self.members(&declared.body);
            }
            StmtKind::Enum(declared) => self.enumeration(declared),
            _ => {}
        }
        self.put("\n");
    }

    pub(super) fn anonymous_class(&mut self, class: &ast::ClassDecl<'_, '_>, arguments: &[ast::Arg<'_, '_>]) {
        self.attributes(&class.attributes, Layout::Inline);
        self.put("class");
        if !arguments.is_empty() {
            self.arguments(arguments);
        }
        self.class_rest(class);
    }

    fn class_rest(&mut self, class: &ast::ClassDecl<'_, '_>) {
        self.bases(" extends ", class.extends.as_slice());
        self.bases(" implements ", &class.implements);
        self.members(&class.body);
    }

    fn bases(&mut self, keyword: &str, names: &[Name<'_, '_>]) {
        self.put_if(!names.is_empty(), keyword);
        self.separated(names, ", ", Self::class_name);
    }

    fn members(&mut self, body: &ast::ClassBody<'_, '_>) {
        let source = self.lowerer.source;
        let shares_statement = |first: &ast::ClassMember<'_, '_>, second: &ast::ClassMember<'_, '_>| {
            let between = source.slice(ast::Span::new(first.span.end, second.span.start));
            first.span.start == second.span.start || between.trim_start().starts_with(',')
        };
        let statements: Vec<_> = body.members.chunk_by(shares_statement).collect();
        self.braced(|this| this.lines(&statements, |this, members| this.member_statement(members)));
    }

    /// One member, or the properties or constants that are declared together.
    fn member_statement(&mut self, members: &[ast::ClassMember<'_, '_>]) {
        match &members[0].kind {
            ClassMemberKind::Method(method) => return self.method(method),
            ClassMemberKind::TraitUse(usage) => return self.trait_use(usage),
            ClassMemberKind::ClassConst(constant) => self.constant_head(constant),
            ClassMemberKind::Property(property) => {
                self.attributes(&property.attributes, Layout::OwnLine);
                self.modifiers(&property.modifiers);
                self.leading_type(property.type_hint.as_ref());
            }
            _ => {}
        }
        self.separated(members, ", ", |this, member| match &member.kind {
            ClassMemberKind::ClassConst(constant) => this.constant_item(constant),
            ClassMemberKind::Property(property) => {
                this.put(&format!("${}", property.name.or_error()));
                this.initializer(property.default.as_ref());
                this.hooks(&property.hooks);
            }
            _ => {}
        });
        self.put_if(!matches!(&members[0].kind, ClassMemberKind::Property(it) if !it.hooks.is_empty()), ";");
    }

    fn constant_head(&mut self, constant: &ast::ClassConstDecl<'_, '_>) {
        self.attributes(&constant.attributes, Layout::OwnLine);
        self.visibilities(&constant.modifiers);
        self.put("const ");
        self.leading_type(constant.type_hint.as_ref().map(|hint| -> &TypeHint<'_, '_> { hint }));
    }

    fn constant_item(&mut self, constant: &ast::ClassConstDecl<'_, '_>) {
        self.put(constant.name.or_error());
        self.initializer(Some(&constant.value));
    }

    fn method(&mut self, method: &ast::MethodDecl<'_, '_>) {
        self.attributes(&method.attributes, Layout::OwnLine);
        self.modifiers(&method.modifiers);
        self.put(if method.by_ref { "function &" } else { "function " });
        self.put(method.name.or_error());
        self.parameters(&method.params);
        self.result_type(method.return_type.as_ref());
        match &method.body {
            Some(body) => self.block(&body.stmts),
            None => self.put(";"),
        }
        self.put("\n");
    }

    fn trait_use(&mut self, usage: &ast::TraitUseDecl<'_, '_>) {
        self.bases("use ", &usage.traits);
        if usage.adaptations.is_empty() {
            return self.put(";");
        }
        self.braced(|this| this.lines(&usage.adaptations, Self::adaptation));
    }

    fn adaptation(&mut self, adaptation: &ast::TraitAdaptation<'_, '_>) {
        match &adaptation.kind {
            ast::TraitAdaptationKind::Precedence { trait_name, method, insteadof } => {
                self.put(&format!("{}::{}", trait_name.join_parts(), method.join_parts()));
                self.bases(" insteadof ", insteadof);
            }
            ast::TraitAdaptationKind::Alias { trait_name, method, new_modifier, new_name, .. } => {
                if let Some(name) = trait_name {
                    self.put(&format!("{}::", name.join_parts()));
                }
                self.put(&method.join_parts());
                self.put_if(new_modifier.is_some() || new_name.is_some(), " as");
                if let Some(visibility) = visibility(*new_modifier) {
                    self.put(&format!(" {visibility}"));
                }
                if let Some(name) = new_name {
                    self.put(&format!(" {}", name.join_parts()));
                }
            }
            _ => {}
        }
        self.put(";");
    }

    fn enumeration(&mut self, declared: &ast::EnumDecl<'_, '_>) {
        self.attributes(&declared.attributes, Layout::OwnLine);
        self.put(&format!("enum {}", declared.name.or_error()));
        self.bases(": ", declared.scalar_type.as_slice());
        self.bases(" implements ", &declared.implements);
        let spell = |this: &mut Self, member: &ast::EnumMember<'_, '_>| match &member.kind {
            EnumMemberKind::Method(method) => this.method(method),
            EnumMemberKind::TraitUse(usage) => this.trait_use(usage),
            EnumMemberKind::ClassConst(constant) => {
                this.constant_head(constant);
                this.constant_item(constant);
                this.put(";");
            }
            EnumMemberKind::Case(case) => {
                this.attributes(&case.attributes, Layout::OwnLine);
                this.put(&format!("case {}", case.name.or_error()));
                this.initializer(case.value.as_ref());
                this.put(";");
            }
            _ => {}
        };
        self.braced(|this| this.lines(&declared.body.members, spell));
    }
}
