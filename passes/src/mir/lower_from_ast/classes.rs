//! Lowers classes, interfaces, traits and enums to declarations, and their methods and hooks to functions.

use php_ast::{self as ast, ClassMemberKind, EnumMemberKind, PropertyHookBody, PropertyHookKind, Span};
use sengi_abi::declaration::*;
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::operator::Action;
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::Kind;

use super::functions::{Header, is_promoted};
use super::imports::Symbol;
use super::{EnclosingClass, Lowerer};

pub(super) fn modifiers(written: &ast::Modifiers) -> Modifiers {
    let flags = [
        (written.is_static, Modifiers::STATIC),
        (written.is_abstract, Modifiers::ABSTRACT),
        (written.is_final, Modifiers::FINAL),
        (written.is_readonly, Modifiers::READONLY),
    ];
    flags.into_iter().filter_map(|(set, flag)| set.then_some(flag)).collect()
}

pub(super) fn visibility(written: Option<ast::Visibility>) -> Option<Visibility> {
    written.map(|written| match written {
        ast::Visibility::Public => Visibility::Public,
        ast::Visibility::Protected => Visibility::Protected,
        _ => Visibility::Private,
    })
}

/// An int where only a float will do is converted at compile time.
fn suited(initializer: Initializer, declared: Option<&DeclaredType>) -> Initializer {
    match (&initializer, declared.map(|ty| ty.accepted() & Kinds::NUMBER)) {
        (&Initializer::Literal(Literal::Int(int)), Some(Kinds::FLOAT)) => {
            Initializer::Literal(Literal::float(int as f64))
        }
        _ => initializer,
    }
}

impl Lowerer<'_, '_> {
    fn names(&self, names: &[ast::Name<'_, '_>]) -> Vec<Bytes> {
        names.iter().map(|name| self.class_name(name)).collect()
    }

    fn empty_class(&mut self, name: Bytes, kind: ClassKind, span: Span) -> ClassDeclaration {
        if name.rsplit(|&byte| byte == b'\\').next() == Some(b"_") {
            let article = if matches!(kind, ClassKind::Interface | ClassKind::Enum) { "an" } else { "a" };
            let message = format!("Using \"_\" as {article} {kind} name is deprecated since 8.4");
            self.report(Severity::Deprecation, message, span);
        }
        self.check_declaration(Symbol::Class, &name, span);
        ClassDeclaration {
            name,
            kind,
            unit: self.unit_id,
            modifiers: Modifiers::empty(),
            parent: None,
            interfaces: Vec::new(),
            traits: Vec::new(),
            trait_rules: Vec::new(),
            backing: None,
            constants: Vec::new(),
            properties: Vec::new(),
            methods: Vec::new(),
            lines: self.lines(span),
            annotations: Annotations::default(),
        }
    }

    /// Gives the class its id before `members` runs, since its methods refer to it.
    fn declare(
        &mut self,
        mut class: ClassDeclaration,
        members: impl FnOnce(&mut Self, &mut ClassDeclaration),
    ) -> ClassId {
        let id = ClassId(self.declarations.classes.len() as u32);
        self.declarations.classes.push(class.clone());
        let inner = EnclosingClass { id, name: class.name.clone(), parent: class.parent.clone(), kind: class.kind };
        let outer = (self.class.replace(inner), self.property.take());
        members(self, &mut class);
        (self.class, self.property) = outer;
        self.declarations.classes[id.index()] = class;
        id
    }

    pub(super) fn class_like(&mut self, written: &ast::ClassDecl<'_, '_>, span: Span) -> ClassId {
        let parent = written.extends.as_ref().map(|name| self.class_name(name));
        let interfaces = self.names(&written.implements);
        let name = written.name.map(|name| self.qualified(name.or_error())).unwrap_or_else(|| {
            let kin = parent.as_ref().or(interfaces.first()).map_or(&b"class"[..], |name| name);
            let serial = self.declarations.classes.iter().filter(|it| it.modifiers.contains(Modifiers::ANONYMOUS));
            let place = format!(":{}${:x}", self.line(span), self.first_anonymous + serial.count());
            [kin, b"@anonymous\0", &self.unit.path, place.as_bytes()].concat().into()
        });
        let mut class = ClassDeclaration { parent, interfaces, ..self.empty_class(name, ClassKind::Class, span) };
        class.modifiers.set(Modifiers::ABSTRACT, written.modifiers.is_abstract);
        class.modifiers.set(Modifiers::FINAL, written.modifiers.is_final);
        class.modifiers.set(Modifiers::READONLY, written.modifiers.is_readonly);
        class.modifiers.set(Modifiers::ANONYMOUS, written.name.is_none());
        self.declare(class, |this, class| {
            class.annotations = this.annotations(&written.attributes, written.doc_comment.as_ref());
            this.members(&written.body, class);
        })
    }

    pub(super) fn interface(&mut self, written: &ast::InterfaceDecl<'_, '_>, span: Span) -> ClassId {
        let class = self.empty_class(self.qualified(written.name.or_error()), ClassKind::Interface, span);
        self.declare(ClassDeclaration { interfaces: self.names(&written.extends), ..class }, |this, class| {
            class.annotations = this.annotations(&written.attributes, written.doc_comment.as_ref());
            this.members(&written.body, class);
        })
    }

    pub(super) fn trait_declaration(&mut self, written: &ast::TraitDecl<'_, '_>, span: Span) -> ClassId {
        let class = self.empty_class(self.qualified(written.name.or_error()), ClassKind::Trait, span);
        self.declare(class, |this, class| {
            class.annotations = this.annotations(&written.attributes, written.doc_comment.as_ref());
            this.members(&written.body, class);
        })
    }

    pub(super) fn enumeration(&mut self, written: &ast::EnumDecl<'_, '_>, span: Span) -> ClassId {
        let backing = written.scalar_type.as_ref().map(|name| DeclaredType {
            keywords: Keywords::from_name(&name.join_parts().to_uppercase()).unwrap_or_default(),
            classes: Vec::new(),
        });
        let class = ClassDeclaration {
            interfaces: self.names(&written.implements),
            modifiers: Modifiers::FINAL,
            backing,
            ..self.empty_class(self.qualified(written.name.or_error()), ClassKind::Enum, span)
        };
        self.declare(class, |this, class| {
            class.annotations = this.annotations(&written.attributes, written.doc_comment.as_ref());
            for member in written.body.members.iter() {
                match &member.kind {
                    EnumMemberKind::Case(case) => class.constants.push(this.case(case)),
                    EnumMemberKind::Method(method) => this.method(method, member.span, class),
                    EnumMemberKind::ClassConst(constant) => class.constants.push(this.class_constant(constant)),
                    EnumMemberKind::TraitUse(usage) => this.trait_use(usage, class),
                    EnumMemberKind::Property(property) => this.property(property, class),
                    _ => _ = this.unknown(member.span),
                }
            }
        })
    }

    fn members(&mut self, body: &ast::ClassBody<'_, '_>, class: &mut ClassDeclaration) {
        for member in body.members.iter() {
            match &member.kind {
                ClassMemberKind::Property(property) => self.property(property, class),
                ClassMemberKind::Method(method) => self.method(method, member.span, class),
                ClassMemberKind::ClassConst(constant) => class.constants.push(self.class_constant(constant)),
                ClassMemberKind::TraitUse(usage) => self.trait_use(usage, class),
                _ => _ = self.unknown(member.span),
            }
        }
    }

    fn case(&mut self, case: &ast::EnumCase<'_, '_>) -> ConstantDeclaration {
        ConstantDeclaration {
            name: self.source.bytes(case.name.or_error()),
            value: ConstantValue::Case(case.value.as_ref().map(|value| self.initializer(value))),
            declared: None,
            visibility: Visibility::Public,
            modifiers: Modifiers::empty(),
            annotations: self.annotations(&case.attributes, case.doc_comment.as_ref()),
        }
    }

    fn class_constant(&mut self, constant: &ast::ClassConstDecl<'_, '_>) -> ConstantDeclaration {
        let declared = constant.type_hint.as_ref().map(|hint| self.declared_type(hint));
        ConstantDeclaration {
            name: self.source.bytes(constant.name.or_error()),
            value: ConstantValue::Plain(suited(self.initializer(&constant.value), declared.as_ref())),
            declared,
            visibility: visibility(constant.modifiers.visibility).unwrap_or_default(),
            modifiers: modifiers(&constant.modifiers),
            annotations: self.annotations(&constant.attributes, constant.doc_comment.as_ref()),
        }
    }

    fn trait_use(&mut self, usage: &ast::TraitUseDecl<'_, '_>, class: &mut ClassDeclaration) {
        class.traits.extend(self.names(&usage.traits));
        for adaptation in usage.adaptations.iter() {
            let plain = |name: &ast::Name<'_, '_>| self.source.bytes(&*name.join_parts());
            class.trait_rules.push(match &adaptation.kind {
                ast::TraitAdaptationKind::Precedence { trait_name, method, insteadof } => TraitRule::Prefer {
                    from: self.class_name(trait_name),
                    method: plain(method),
                    excluded: self.names(insteadof),
                },
                ast::TraitAdaptationKind::Alias { trait_name, method, new_modifier, is_final, new_name, .. } => {
                    TraitRule::Alias {
                        from: trait_name.as_ref().map(|name| self.class_name(name)),
                        method: plain(method),
                        alias: new_name.as_ref().map(plain),
                        visibility: visibility(*new_modifier),
                        is_final: *is_final,
                    }
                }
                _ => {
                    self.unknown(adaptation.span);
                    return;
                }
            });
        }
    }

    fn property(&mut self, property: &ast::PropertyDecl<'_, '_>, class: &mut ClassDeclaration) {
        let mut lowered = self.bare_property(property.name.or_error(), &property.modifiers, class);
        let outer = self.property.replace(lowered.name.clone());
        lowered.declared = property.type_hint.as_ref().map(|hint| self.declared_type(hint));
        let outer_folded = self.folded.replace(Default::default());
        let literal_of = |constant: &ConstantDeclaration| match &constant.value {
            ConstantValue::Plain(Initializer::Literal(literal)) => Some((constant.name.clone(), literal.clone())),
            _ => None,
        };
        if property.default.is_some() {
            self.own_constants = class.constants.iter().filter_map(literal_of).collect();
        }
        lowered.default = property.default.as_ref().map(|it| suited(self.initializer(it), lowered.declared.as_ref()));
        let folded = std::mem::replace(&mut self.folded, outer_folded).unwrap_or_default();
        self.own_constants.clear();
        if let (Some(Initializer::Code(_)), Some(default)) = (&lowered.default, &property.default) {
            lowered.default_text = Some(self.default_text(default, &folded));
        }
        lowered.annotations = self.annotations(&property.attributes, property.doc_comment.as_ref());
        self.hooks(&property.hooks, &mut lowered);
        self.property = outer;
        class.properties.push(lowered);
    }

    fn bare_property(&self, name: &str, written: &ast::Modifiers, class: &ClassDeclaration) -> PropertyDeclaration {
        let mut modifiers = modifiers(written) | (class.modifiers & Modifiers::READONLY);
        if class.kind == ClassKind::Interface {
            modifiers |= Modifiers::ABSTRACT;
        }
        PropertyDeclaration {
            name: self.source.bytes(name),
            declared: None,
            default: None,
            default_text: None,
            visibility: visibility(written.visibility).unwrap_or_default(),
            set_visibility: visibility(written.set_visibility),
            modifiers,
            get_hook: None,
            set_hook: None,
            annotations: Annotations::default(),
        }
    }

    fn hooks(&mut self, hooks: &[ast::PropertyHook<'_, '_>], property: &mut PropertyDeclaration) {
        let mut is_backed = hooks.is_empty();
        for hook in hooks {
            let sets = matches!(hook.kind, PropertyHookKind::Set);
            let name = [&b"$"[..], &property.name[..], if sets { &b"::set"[..] } else { b"::get" }].concat();
            let mut header = Header {
                parameters: &hook.params,
                returns_reference: hook.by_ref,
                visibility: property.visibility,
                modifiers: modifiers(&hook.modifiers),
                attributes: &hook.attributes,
                ..Header::bare(name.into(), Role::Method, hook.span)
            };
            header.modifiers.set(Modifiers::ABSTRACT, matches!(hook.body, PropertyHookBody::Abstract));
            let line = self.line(hook.span);
            let function = self.function(header, |this, declaration| {
                this.frame().hooked = Some(property.name.clone());
                let signature = &mut declaration.signature;
                let void = DeclaredType { keywords: Keywords::VOID, classes: Vec::new() };
                signature.returns = if sets { Some(void) } else { property.declared.clone() };
                if sets && signature.parameters.is_empty() {
                    this.local("value".into());
                    let declared = property.declared.clone();
                    signature.parameters.push(Parameter { name: "value".into(), declared, ..Parameter::default() });
                }
                let code = match &hook.body {
                    PropertyHookBody::Block(block) => Some(this.block(block)),
                    PropertyHookBody::Expression(value) if !sets => Some(this.returning(Some(value), line)),
                    PropertyHookBody::Expression(value) => {
                        let object = this.node(Kind::This, line);
                        let name = this.literal(Literal::String(property.name.clone()), line);
                        let (place, value) = (this.property_node(object, name), this.expression(value));
                        Some(this.store(place, Action::Assign, Some(value)))
                    }
                    _ => None,
                };
                is_backed |= this.frame().uses_backing;
                code
            });
            *if sets { &mut property.set_hook } else { &mut property.get_hook } = Some(function);
        }
        property.modifiers.set(Modifiers::VIRTUAL, !is_backed);
    }

    fn method(&mut self, method: &ast::MethodDecl<'_, '_>, span: Span, class: &mut ClassDeclaration) {
        let name = self.source.bytes(method.name.or_error());
        let mut header = Header {
            parameters: &method.params,
            returns: method.return_type.as_ref(),
            returns_reference: method.by_ref,
            visibility: visibility(method.modifiers.visibility).unwrap_or_default(),
            modifiers: modifiers(&method.modifiers),
            attributes: &method.attributes,
            doc_comment: method.doc_comment.as_ref(),
            ..Header::bare(name.clone(), Role::Method, self.past_attributes(span, &method.attributes))
        };
        header.modifiers.set(Modifiers::ABSTRACT, method.body.is_none());
        self.check_method(&header, class);
        let line = self.line(span);
        let function = self.function(header, |this, declaration| {
            if name.eq_ignore_ascii_case(b"__tostring") {
                let string = DeclaredType { keywords: Keywords::STRING, classes: Vec::new() };
                declaration.signature.returns.get_or_insert(string);
            }
            let mut statements = this.promotions(&method.params);
            statements.push(this.block(method.body.as_ref()?));
            Some(this.node(Kind::Block(statements), line))
        });
        class.methods.push(function);

        for (index, written) in method.params.iter().enumerate().filter(|(_, it)| is_promoted(it)) {
            let parameter = &self.declarations.function(function).signature.parameters[index];
            let mut property = self.bare_property(written.name.or_error(), &written.modifiers, class);
            property.modifiers |= Modifiers::PROMOTED;
            (property.declared, property.annotations) = (parameter.declared.clone(), parameter.annotations.clone());
            self.hooks(&written.hooks, &mut property);
            class.properties.push(property);
        }
    }

    fn check_method(&mut self, header: &Header<'_, '_, '_>, class: &ClassDeclaration) {
        let name = header.name.lowercase();
        let is_private_final = header.visibility == Visibility::Private && header.modifiers.contains(Modifiers::FINAL);
        if is_private_final && name != *"__construct" {
            let message = "Private methods cannot be final as they are never overridden by other classes";
            self.report(Severity::Warning, message, header.span);
        }
        const PUBLIC_MAGIC: &str = "__get __set __isset __unset __call __callstatic __tostring __debuginfo __invoke \
                                    __serialize __unserialize __set_state __sleep __wakeup";
        // PHP only gets to this once the signature is right.
        if !self.is_refused
            && header.visibility != Visibility::Public
            && PUBLIC_MAGIC.split(' ').any(|magic| name == *magic)
        {
            let message = format!("The magic method {}::{}() must have public visibility", class.name, header.name);
            self.report(Severity::Advice, message, header.span);
        }
    }

    /// A declaration's first line is the one after its attributes.
    pub(super) fn past_attributes(&self, span: Span, attributes: &[ast::Attribute<'_, '_>]) -> Span {
        let Some(last) = attributes.last().filter(|last| last.span.end > span.start) else { return span };
        let rest = self.source.slice(Span::new(last.span.end, span.end));
        let skipped = rest.find(|character: char| character.is_alphabetic()).unwrap_or(0);
        Span::new(last.span.end + skipped as u32, span.end)
    }
}
