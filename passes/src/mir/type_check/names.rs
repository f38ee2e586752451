//! Checks that the functions, classes and constants that code names exist.

use sengi_abi::declaration::{ClassDeclaration, Modifiers, Role};
use sengi_abi::literal::Bytes;
use sengi_dialects::mir::{ClassRef, GlobalName};

use super::family::supertypes;
use super::flow::Standing;
use super::known::Known;
use super::{Checker, Extent, Fault, Problem, suggestion};
use crate::analysis::functions::Resolved;
use crate::analysis::world::Reach;

/// Shorter names are often one letter apart by chance, as `env` and `end` are.
const SHORTEST_MISSPELLING: usize = 6;

/// The namespace, and the rest.
fn split(name: &[u8]) -> (&[u8], &[u8]) {
    name.split_at(name.iter().rposition(|&byte| byte == b'\\').map_or(0, |last| last + 1))
}

impl Checker<'_> {
    pub(super) fn supertypes(&mut self, class: &ClassDeclaration) {
        self.unit = class.unit;
        self.line = class.lines.0;
        if !self.world.declarations.unit(class.unit).is_prelude {
            for name in supertypes(class) {
                self.class_name(name);
            }
        }
    }

    pub(super) fn require_class(&mut self, class: &ClassRef<'_>) {
        if let ClassRef::Named(name) = class {
            self.class_name(name);
        }
    }

    pub(super) fn class_name(&mut self, name: &Bytes) {
        let exists = self.world.classes.declares(name) || self.world.hints.aliases.contains(&name.lowercase());
        if exists || self.state.standing != Standing::Plain || self.is_in_foreign_namespace(name) {
            return;
        }
        let hint = if self.gives_hints { self.class_hint(name) } else { String::new() };
        if !self.may_be_declared_elsewhere(name, &hint) {
            self.report(Problem::new(Fault::UnknownClass, name, format!("Class \"{name}\" not found{hint}")));
        }
    }

    fn class_hint(&self, name: &Bytes) -> String {
        let prelude = self.world.library.manifest.prelude.iter().flat_map(|file| &file.classes);
        let known = self.world.declarations.classes.iter().map(|it| &it.name).chain(prelude);
        // The likeliest mistake is a missing `use`.
        match known.clone().find(|it| split(it).1.eq_ignore_ascii_case(split(name).1)) {
            Some(namesake) if !self.may_be_declared_elsewhere(name, "") => format!("; did you mean \\{namesake}?"),
            _ => suggestion(name, "", known),
        }
    }

    fn function_hint(&self, name: &GlobalName) -> String {
        let builtins = self.world.library.manifest.builtins.iter().filter(|it| it.class.is_none()).map(|it| &it.name);
        let functions = self.world.declarations.functions.iter().filter(|it| it.role == Role::Function);
        let declared = functions.map(|it| &it.name);
        let hints =
            [suggestion(name.global(), "", builtins.chain(declared.clone())), suggestion(&name.name, "", declared)];
        hints.into_iter().find(|hint| !hint.is_empty()).unwrap_or_default()
    }

    /// Whether a library names something in a namespace where it has no class, and which is therefore another's.
    fn is_in_foreign_namespace(&self, name: &Bytes) -> bool {
        let (namespace, _) = split(name);
        // An anonymous class is named after what it extends.
        let is_neighbour = |class: &ClassDeclaration| {
            !class.modifiers.contains(Modifiers::ANONYMOUS) && split(&class.name).0.eq_ignore_ascii_case(namespace)
        };
        self.extent == Extent::Library
            && !namespace.is_empty()
            && !self.world.declarations.classes.iter().any(is_neighbour)
    }

    /// Whether a library may get a name from code that is not at hand, and is not likely to have misspelt it.
    fn may_be_declared_elsewhere(&self, name: &Bytes, hint: &str) -> bool {
        let (namespace, name) = split(name);
        // Another first word names another extension, as in `ftp_close` and `zip_close`.
        let first_word = name.iter().position(|&byte| byte == b'_').map_or(&[][..], |end| &name[..=end]);
        let meant = hint.rsplit([' ', '\\']).next().unwrap_or_default().as_bytes();
        let is_misspelt = !hint.is_empty() && name.len() >= SHORTEST_MISSPELLING && meant.starts_with(first_word);
        // Its own autoloader has nothing more for its own namespaces.
        let is_open = if namespace.is_empty() { self.world.reach == Reach::Open } else { self.survey.lacks_files };
        self.extent == Extent::Library && is_open && !is_misspelt
    }

    pub(super) fn function_named(&mut self, name: &GlobalName) -> Option<Resolved> {
        let (world, global) = (self.world, name.global());
        let resolved = world.functions.likely(name, self.function);
        match resolved {
            Some(Resolved::Builtin(id)) => self.note_question(&world.library[id].name),
            None if !world.functions.declares(&name.name) && !world.functions.declares(global) => {
                let hint = if self.gives_hints { self.function_hint(name) } else { String::new() };
                if !self.is_in_foreign_namespace(global) && !self.may_be_declared_elsewhere(global, &hint) {
                    let message = format!("Call to undefined function {name}(){hint}");
                    self.report(Problem::new(Fault::UnknownFunction, global, message));
                }
            }
            _ => {}
        }
        resolved
    }

    pub(super) fn note_question(&mut self, function: &Bytes) {
        let faults: &[Fault] = match &**function {
            b"function_exists" | b"is_callable" => &[Fault::UnknownFunction, Fault::UnknownConstant],
            b"class_exists" | b"interface_exists" | b"trait_exists" | b"enum_exists" => &[Fault::UnknownClass],
            // What these declare may have a computed name.
            b"class_alias" => &[Fault::UnknownClass],
            b"defined" | b"define" => &[Fault::UnknownConstant],
            b"extension_loaded" | b"eval" => &[Fault::UnknownFunction, Fault::UnknownClass, Fault::UnknownConstant],
            _ => &[],
        };
        self.excused.extend(faults.iter().map(|&fault| (self.unit, fault)));
    }

    pub(super) fn constant(&mut self, name: &GlobalName) -> Known {
        let (hints, library, global) = (&self.world.hints, &*self.world.library, name.global());
        if let Some(value) = hints.likely_constant(name, library) {
            return Known::literal(value.clone());
        }
        let exists = |name: &Bytes| hints.constants.contains_key(name) || library.constant(name).is_some();
        if !exists(&name.name) && !exists(global) && !self.is_in_foreign_namespace(global) {
            let known = library.manifest.constants.iter().map(|it| &it.name).chain(hints.constants.keys());
            let hint = suggestion(global, "", known);
            if !self.may_be_declared_elsewhere(global, &hint) {
                self.report(Problem::new(
                    Fault::UnknownConstant,
                    global,
                    format!("Undefined constant \"{name}\"{hint}"),
                ));
            }
        }
        Known::ANYTHING
    }
}
