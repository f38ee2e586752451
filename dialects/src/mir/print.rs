//! Prints `mir`: a statement a line, and an expression as `(kind details children): type`.

use pretty::RcDoc;
use sengi_abi::declaration::{ClassDeclaration, ClassId, Role};

use super::{Body, Callee, ClassRef, Declarations, Kind, Local, Node, Storage, Variable};
use crate::function::Heat;
use crate::print::{Names, PAGE_WIDTH, Show, indented};
use crate::types::Type;

/// What is shown of each node besides its type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Plain,
    Effects,
}

pub fn print(body: &Body<'_>, bodies: &[Body<'_>], declarations: &Declarations, detail: Detail) -> String {
    let printer = Printer { body, bodies, declarations, detail };
    let function = declarations.function(body.function);
    let typed = |index| format!("{}: {}", printer.local(Local(index)), body.locals[index].ty.show(declarations));

    let effects = body.effects.map(|effects| format!(" {effects}")).unwrap_or_default();
    let result =
        body.result.map(|shape| format!(" always {}", Type::from(shape).show(declarations))).unwrap_or_default();
    let heat = if body.heat == Heat::Hot { String::new() } else { format!(" {}", body.heat) };
    let heading = format!("mir {}{result}{effects}{heat}", signature(body, declarations));

    let stored = |(index, local): (usize, &Variable)| match local.storage {
        Storage::Named => Some(format!("cell {}", typed(index))),
        Storage::Framed => Some(format!("framed {}", typed(index))),
        _ => None,
    };
    let statics = function.statics.iter().map(|(name, _)| format!("cell static ${name}"));
    let cells = body.locals.iter().enumerate().filter_map(stored).chain(statics).map(RcDoc::text);
    let defaults = body.defaults.iter().enumerate().filter_map(|(index, default)| {
        let label = format!("default {} = ", printer.local(Local(index)));
        Some(RcDoc::text(label).append(printer.node(default.as_ref()?)))
    });
    let lines = cells.chain(defaults).chain(printer.statements(body.code));
    format!("{}\n", indented(RcDoc::text(heading), lines).pretty(PAGE_WIDTH))
}

fn signature(body: &Body<'_>, declarations: &Declarations) -> String {
    let parameters = declarations.function(body.function).signature.parameters.iter().zip(&body.locals);
    let parameters: Vec<_> =
        parameters.map(|(parameter, local)| format!("${}: {}", parameter.name, local.ty.show(declarations))).collect();
    format!("{}({}): {}", body.symbol, parameters.join(", "), body.returns.show(declarations))
}

/// A line for each class of the prelude, or for each of the others.
pub fn print_classes(declarations: &Declarations, of_prelude: bool) -> String {
    let classes = declarations.classes.iter().zip((0..).map(ClassId));
    let line = |(class, id): (&ClassDeclaration, ClassId)| {
        let ancestors: String = class.parent.iter().chain(&class.interfaces).map(|name| format!(" < {name}")).collect();
        format!("{} {}{ancestors}\n", class.kind, Names::class(declarations, id))
    };
    classes.filter(|(class, _)| declarations.units[class.unit.index()].is_prelude == of_prelude).map(line).collect()
}

/// The program's own classes and functions.
pub fn print_signatures(bodies: &[Body<'_>], declarations: &Declarations) -> String {
    let is_declared = |body: &&Body<'_>| {
        let function = declarations.function(body.function);
        matches!(function.role, Role::Function | Role::Method) && !declarations.units[function.unit.index()].is_prelude
    };
    let functions =
        bodies.iter().filter(is_declared).map(|body| format!("function {}\n", signature(body, declarations)));
    print_classes(declarations, false) + &functions.collect::<String>()
}

struct Printer<'a, 'b, 'm> {
    body: &'a Body<'b>,
    /// Those of its module, which its calls refer to.
    bodies: &'a [Body<'m>],
    declarations: &'a Declarations,
    detail: Detail,
}

impl Printer<'_, '_, '_> {
    fn statements(&self, node: &Node<'_>) -> Vec<RcDoc<'static>> {
        match &node.kind {
            Kind::Block(statements) => statements.iter().flat_map(|statement| self.statements(statement)).collect(),
            _ => vec![self.node(node)],
        }
    }

    fn node(&self, node: &Node<'_>) -> RcDoc<'static> {
        let mut ty =
            if node.ty() == Type::NEVER { String::new() } else { format!(": {}", node.ty().show(self.declarations)) };
        if self.detail == Detail::Effects && !node.effects.is_empty() {
            ty += &format!(" {}", node.effects);
        }
        match &node.kind {
            Kind::Literal(literal) => RcDoc::as_string(literal),
            Kind::Local(local) => RcDoc::text(self.local(*local) + &ty),
            Kind::Block(statements) if statements.is_empty() => RcDoc::text("{}"),
            Kind::Block(_) => indented(RcDoc::text("{"), self.statements(node)).append(RcDoc::hardline()).append("}"),
            kind => {
                let mut children = RcDoc::nil();
                node.for_children(|child| children = children.clone().append(RcDoc::line()).append(self.node(child)));
                let head = format!("({} {}", <&str>::from(kind), self.details(kind));
                RcDoc::text(head.trim_end().to_owned()).append(children.nest(2)).append(")").append(ty).group()
            }
        }
    }

    /// What a node holds besides its children.
    fn details(&self, kind: &Kind<'_>) -> String {
        match kind {
            Kind::Constant(name) => name.to_string(),
            Kind::ClassConstant { class, .. }
            | Kind::ClassName(class)
            | Kind::StaticProperty { class, .. }
            | Kind::InstanceOf { class, .. } => self.class(class),
            Kind::Variable { table, .. } => table.to_string(),
            Kind::Take(local) | Kind::Static { local, .. } => self.local(*local),
            Kind::Store { action, .. } => action.to_string(),
            Kind::Binary { op, .. } => op.to_string(),
            Kind::Compare { op, swapped, .. } => format!("{op}{}", if *swapped { " swapped" } else { "" }),
            Kind::Cast { to, .. } => to.to_string(),
            Kind::Concat { site, .. } | Kind::Array { site, .. } => site.id().get().to_string(),
            Kind::Closure { function, .. } | Kind::DeclareFunction(function) => {
                self.declarations.function(*function).name.to_string()
            }
            Kind::Call { copy: Some(copy), .. } => self.bodies[copy.index()].symbol.to_string(),
            Kind::Call { callee, .. } | Kind::Callable(callee) => match callee {
                Callee::Function(name) => name.to_string(),
                Callee::Value(_) => "value".to_owned(),
                Callee::Method { .. } => "method".to_owned(),
                Callee::Static { class, .. } => format!("static {}", self.class(class)),
                Callee::New { site, class } => format!("new {} {}", self.class(class), site.id().get()),
            },
            Kind::Include { kind, .. } => kind.to_string(),
            Kind::DeclareClass(class) => Names::class(self.declarations, *class),
            Kind::ParentHook { property: name, .. }
            | Kind::DeclareConstant { name, .. }
            | Kind::Label(name)
            | Kind::Goto(name)
            | Kind::Fail(name) => name.to_string(),
            Kind::Loop { tests_first: false, .. } => "do".to_owned(),
            Kind::Foreach { key, value, .. } => {
                key.iter().chain([value]).map(|&local| self.local(local)).collect::<Vec<_>>().join(" => ")
            }
            Kind::Break(count) | Kind::Continue(count) | Kind::Tick(count) => count.to_string(),
            Kind::Try { catches, .. } => {
                catches.iter().flat_map(|catch| &catch.classes).map(ToString::to_string).collect::<Vec<_>>().join("|")
            }
            _ => String::new(),
        }
    }

    fn local(&self, local: Local) -> String {
        self.body.locals[local.0].name.as_ref().map_or_else(|| format!("%{local}"), |name| format!("${name}"))
    }

    fn class(&self, class: &ClassRef<'_>) -> String {
        match class {
            ClassRef::Named(name) => name.to_string(),
            ClassRef::Own => "self".to_owned(),
            ClassRef::Parent => "parent".to_owned(),
            ClassRef::Static => "static".to_owned(),
            ClassRef::Dynamic(_) => "of".to_owned(),
            ClassRef::Anonymous(class) => Names::class(self.declarations, *class),
        }
    }
}
