//! Resolves names: of classes, functions and constants, in types, and in magic constants.

use php_ast::resolve::{NameContext, ResolvedName, SpecialClass};
use php_ast::{BuiltinType, Expr, ExprKind, MagicConstKind, Name, NameKind, Span, TypeHint, TypeHintKind};
use sengi_abi::declaration::{ClassKind, DeclaredType, Keywords, Role, Severity};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::program::ROOT_CONSTANT;
use sengi_dialects::mir::{Child, ClassRef, GlobalName, Kind};
use sengi_dialects::site::SiteKind;

use super::{EnclosingClass, Lowerer};

impl<'m> Lowerer<'_, 'm> {
    /// The full name of something that is declared here.
    pub(super) fn qualified(&self, name: &str) -> Bytes {
        match self.resolver.namespace() {
            Some(namespace) => self.source.bytes(format!("{namespace}\\{name}")),
            None => self.source.bytes(name),
        }
    }

    pub(super) fn global_name(&self, name: &Name<'_, '_>, context: NameContext) -> GlobalName {
        let offset = name.span().start;
        let (name, fallback) = match self.resolver.resolve_name(name, context) {
            ResolvedName::Fqn(name) => (name, None),
            ResolvedName::Fallback { namespaced, global } => (namespaced, Some(global)),
            _ => (name.join_parts().into_owned(), None),
        };
        GlobalName { name: self.source.bytes(name), fallback: fallback.map(|name| self.source.bytes(name)), offset }
    }

    pub(super) fn class_name(&self, name: &Name<'_, '_>) -> Bytes {
        self.global_name(name, NameContext::Class).name
    }

    /// The class that `self` is bound to mean. A trait's user decides, and a closure can be rebound.
    pub(super) fn fixed_class(&self) -> Option<&EnclosingClass> {
        let in_closure = self.frames.iter().any(|frame| frame.role == Role::Closure && frame.class == self.class_id());
        self.class.as_ref().filter(|class| class.kind != ClassKind::Trait && !in_closure)
    }

    pub(super) fn class_id(&self) -> Option<sengi_abi::declaration::ClassId> {
        self.class.as_ref().map(|class| class.id)
    }

    pub(super) fn class_ref(&mut self, class: &Expr<'_, '_>) -> ClassRef<'m> {
        match &class.kind {
            ExprKind::Name(name) => match self.resolver.resolve_name(name, NameContext::Class) {
                ResolvedName::Special(SpecialClass::Self_) => ClassRef::Own,
                ResolvedName::Special(SpecialClass::Parent) => ClassRef::Parent,
                ResolvedName::Special(SpecialClass::Static) => ClassRef::Static,
                _ => ClassRef::Named(self.class_name(name)),
            },
            ExprKind::AnonymousClass(declaration) => ClassRef::Anonymous(self.class_like(declaration, class.span)),
            _ => ClassRef::Dynamic(self.expression(class)),
        }
    }

    /// `class::class`.
    pub(super) fn name_of_class(&mut self, class: ClassRef<'m>, line: u32) -> Child<'m> {
        let known = match &class {
            ClassRef::Named(name) => Some(name.clone()),
            ClassRef::Own => self.fixed_class().map(|class| class.name.clone()),
            ClassRef::Parent => self.fixed_class().and_then(|class| class.parent.clone()),
            _ => None,
        };
        self.node(known.map_or(Kind::ClassName(class), |name| Kind::Literal(Literal::String(name))), line)
    }

    pub(super) fn constant(&mut self, name: &Name<'_, '_>) -> Kind<'m> {
        let name = self.global_name(name, NameContext::Const);
        let global = name.fallback.as_ref().unwrap_or(&name.name);
        match (&*global.lowercase(), self.unit.halt_offset) {
            (b"true", _) => Kind::Literal(Literal::Bool(true)),
            (b"false", _) => Kind::Literal(Literal::Bool(false)),
            (b"null", _) => Kind::Literal(Literal::Null),
            (_, Some(offset)) if global == "__COMPILER_HALT_OFFSET__" => Kind::Literal(Literal::Int(offset)),
            _ => Kind::Constant(name),
        }
    }

    /// The executable's path, and then `rest`.
    fn below_root(&mut self, rest: Bytes, line: u32) -> Kind<'m> {
        let root = self.node(Kind::Constant(GlobalName::qualified(ROOT_CONSTANT)), line);
        let parts = vec![root, self.literal(Literal::String(rest), line)];
        Kind::Concat { site: self.frame().sites.mint(SiteKind::String, line), parts }
    }

    pub(super) fn magic_constant(&mut self, which: &MagicConstKind, span: Span) -> Kind<'m> {
        let path = &self.unit.path;
        let class = self.class.as_ref();
        let in_trait = class.filter(|class| class.kind == ClassKind::Trait);
        let function = self.frames.iter().rev().find(|frame| frame.role != Role::Initializer);
        let function = function.filter(|frame| frame.role != Role::Script && frame.class == self.class_id());
        let text = match which {
            MagicConstKind::Line => return Kind::Literal(Literal::Int(self.line(span).into())),
            MagicConstKind::Class if in_trait.is_some() => return Kind::ClassName(ClassRef::Own),
            MagicConstKind::Class => class.map(|class| class.name.clone()),
            MagicConstKind::Trait => in_trait.map(|class| class.name.clone()),
            MagicConstKind::File | MagicConstKind::Dir if self.is_movable => {
                let path = [b"/", &path[..]].concat();
                let is_folder = matches!(which, MagicConstKind::Dir);
                let end = path.iter().rposition(|&byte| is_folder && byte == b'/').unwrap_or(path.len());
                return self.below_root(path[..end].into(), self.line(span));
            }
            MagicConstKind::File => Some(path.clone()),
            MagicConstKind::Dir => path.iter().rposition(|&byte| byte == b'/').map(|end| path[..end.max(1)].into()),
            MagicConstKind::Namespace => self.resolver.namespace().map(|name| self.source.bytes(name)),
            MagicConstKind::Function => function.map(|frame| frame.name.clone()),
            MagicConstKind::Method => function.map(|frame| frame.full_name.clone()),
            MagicConstKind::Property => function.map_or(self.property.clone(), |frame| {
                frame.hooked.clone().or(if frame.role == Role::Method { self.property.clone() } else { None })
            }),
            _ => return self.unknown(span).take(),
        };
        Kind::Literal(Literal::String(text.unwrap_or_default()))
    }

    /// Warns of a class name that looks like one of the built-in types.
    fn check_type_name(&mut self, name: &Name<'_, '_>) {
        let written = &*name.join_parts();
        let meant = match written {
            _ if name.kind() != NameKind::Unqualified || self.is_imported_class(written) => return,
            "boolean" => Some("bool"),
            "integer" => Some("int"),
            "double" => Some("float"),
            "resource" => None,
            _ => return,
        };
        let problem = match meant {
            Some(meant) => format!("will be interpreted as a class name. Did you mean \"{meant}\"?"),
            None => "is not a supported builtin type and will be interpreted as a class name.".into(),
        };
        let import = if self.resolver.namespace().is_some() { " or import the class with \"use\"" } else { "" };
        let advice = format!("Write \"\\{}\"{import} to suppress this warning", self.class_name(name));
        self.report(Severity::Warning, format!("\"{written}\" {problem} {advice}"), name.span());
    }

    pub(super) fn declared_type(&mut self, hint: &TypeHint<'_, '_>) -> DeclaredType {
        let mut declared = DeclaredType::default();
        self.add_type(hint, &mut declared);
        if matches!(hint.kind, TypeHintKind::Union(_)) {
            declared.keywords -= Keywords::ITERABLE;
        }
        declared
    }

    fn add_type(&mut self, hint: &TypeHint<'_, '_>, declared: &mut DeclaredType) {
        match &hint.kind {
            TypeHintKind::Named(name) => {
                self.check_type_name(name);
                declared.classes.push(vec![self.class_name(name)]);
            }
            TypeHintKind::Nullable(inner) => {
                self.add_type(inner, declared);
                declared.keywords |= Keywords::NULL;
            }
            TypeHintKind::Union(members) => {
                for member in members.iter() {
                    self.add_type(member, declared);
                }
            }
            TypeHintKind::Intersection(members) => {
                let names = members.iter().flat_map(|member| self.declared_type(member).classes).flatten();
                declared.classes.push(names.collect());
            }
            TypeHintKind::Keyword(BuiltinType::Self_, _) => {
                declared.classes.push(vec![self.fixed_class().map_or("self".into(), |class| class.name.clone())]);
            }
            TypeHintKind::Keyword(BuiltinType::Parent_, _) => {
                let parent = self.fixed_class().and_then(|class| class.parent.clone());
                declared.classes.push(vec![parent.unwrap_or("parent".into())]);
            }
            TypeHintKind::Keyword(BuiltinType::Iterable, _) => {
                declared.classes.push(vec!["Traversable".into()]);
                declared.keywords |= Keywords::ARRAY | Keywords::ITERABLE;
            }
            TypeHintKind::Keyword(keyword, _) => {
                declared.keywords |= Keywords::from_name(&keyword.as_str().to_uppercase()).unwrap_or_default();
            }
            _ => declared.keywords |= Keywords::MIXED,
        }
    }
}
