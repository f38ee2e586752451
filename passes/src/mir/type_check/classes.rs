//! Checks that a class can be linked to what it extends and implements.

use sengi_abi::declaration::{ClassId, ClassKind, Modifiers};

use super::family::Lookup;
use super::{Checker, Fault, Problem};

impl Checker<'_> {
    pub(super) fn inheritance(&mut self, class: ClassId) {
        if !self.family.is_builtin(class) {
            let problem = self.unfit_supertype(class).or_else(|| self.unimplemented_method(class));
            self.report_any(problem);
        }
    }

    fn unfit_supertype(&self, id: ClassId) -> Option<Problem> {
        let (class, title) = (self.family.class(id), self.family.title(id));
        if let Some(parent) = class.parent.as_ref().and_then(|name| self.family.named(name)) {
            let parent = self.family.class(parent);
            let unfit = match parent.kind {
                ClassKind::Class => parent.modifiers.contains(Modifiers::FINAL).then(|| "final class".to_owned()),
                kind => Some(kind.to_string()),
            };
            if let Some(what) = unfit {
                let message = format!("Class {title} cannot extend {what} {}", parent.name);
                return Some(Problem::new(Fault::BadInheritance, &parent.name, message));
            }
        }
        let mut interfaces =
            class.interfaces.iter().filter_map(|name| Some(self.family.class(self.family.named(name)?)));
        let unfit = interfaces.find(|interface| interface.kind != ClassKind::Interface)?;
        let message = format!("{title} cannot implement {} - it is not an interface", unfit.name);
        Some(Problem::new(Fault::BadInheritance, &unfit.name, message))
    }

    fn unimplemented_method(&self, class: ClassId) -> Option<Problem> {
        if !self.family.has_instances(class) || !self.family.lineage(class).is_complete {
            return None;
        }
        let mut required = self.family.methods(class).filter(|method| method.modifiers.contains(Modifiers::ABSTRACT));
        let missing = required.find(|method| {
            matches!(self.family.method(class, method.name), Lookup::Found(found) if found.modifiers.contains(Modifiers::ABSTRACT))
        })?;
        let message = format!("Class {} must implement {}()", self.family.title(class), self.title_of(&missing));
        Some(Problem::new(Fault::BadInheritance, &self.family.class(class).name, message))
    }
}
