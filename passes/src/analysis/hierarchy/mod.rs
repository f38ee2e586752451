//! What is known about classes: which declaration a name means, and what a class inherits.
//!
//! A name is only *likely* to mean its one declaration, since an alias or late code can take the name first. For the
//! same reason a class's *lineage*, the list of it and its ancestors, is a prediction. So the lattice has two proofs:
//! `obj<C>` is an instance of whatever was linked from that declaration, or of a subclass, and `obj<=C>` is one of
//! exactly that class, whose lineage the runtime has confirmed.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::declaration::*;
use sengi_abi::import::{Cell, ClassFact};
use sengi_abi::literal::Bytes;
use sengi_dialects::mir::ClassRef;
use sengi_dialects::php::{Class, Slot};
use sengi_dialects::types::{Classes, Shape};

use self::layout::Layout;
use super::library::Library;

mod layout;
mod members;
mod properties;
mod shapes;

/// How classes are related, which is what it takes to compare shapes.
pub trait Ancestry: Sync {
    /// Whether every value of one shape has the other. Proved.
    fn is_within(&self, shape: Shape, bound: Shape) -> bool;

    /// The one declaration that has a name. An instance of it is proved to be an instance of that name.
    fn likely_class(&self, name: &Bytes) -> Option<ClassId>;
}

/// What is in an object, and where.
pub trait Layouts: Ancestry {
    /// Where an access from `scope` finds a plain property in every object of a shape. Proved, or watched if the
    /// slot says so.
    fn slot(&self, object: Shape, name: &Bytes, scope: &Class) -> Option<Slot>;

    /// What each slot of an object of exactly this class holds once it is initialised, unless that is a reference. Proved.
    fn slot_shapes(&self, class: ClassId) -> Vec<Shape>;

    /// Whether no operation on an object of exactly this class runs its code, short of calling a method by name. Proved.
    fn is_inert(&self, class: ClassId) -> bool;

    /// Whether the instances of a class are expected to have exactly that class.
    fn is_likely_leaf(&self, class: ClassId) -> bool;

    /// The one class that is seen to declare a property of this name.
    fn likely_owner(&self, property: &Bytes) -> Option<ClassId>;

    /// The cell that watches a class with its predicted lineage.
    fn cell(&self, class: ClassId, fact: ClassFact) -> Cell;
}

pub struct Hierarchy {
    declarations: Arc<Declarations>,
    library: Arc<Library>,
    /// By lowercase name.
    named: FxHashMap<Bytes, Vec<ClassId>>,
    /// By lowercase name: the classes that extend it.
    children: FxHashMap<Bytes, Vec<ClassId>>,
    /// By class, for those whose ancestors are all at hand.
    layouts: Vec<Option<Layout>>,
    /// By name: the classes that declare such a property.
    property_owners: FxHashMap<Bytes, Vec<ClassId>>,
    /// The names of the properties that have a hook in some class.
    hooked: FxHashSet<Bytes>,
    /// Those of the program's [opening](super::opening).
    opening: BTreeSet<ClassId>,
}

impl Hierarchy {
    pub fn new(declarations: Arc<Declarations>, library: Arc<Library>, opening: BTreeSet<ClassId>) -> Hierarchy {
        let mut this = Hierarchy {
            declarations: declarations.clone(),
            library,
            opening,
            named: FxHashMap::default(),
            children: FxHashMap::default(),
            layouts: Vec::new(),
            property_owners: FxHashMap::default(),
            hooked: FxHashSet::default(),
        };
        for (id, class) in declarations.class_ids() {
            this.named.entry(class.name.lowercase()).or_default().push(id);
            if let Some(parent) = &class.parent {
                this.children.entry(parent.lowercase()).or_default().push(id);
            }
            for property in &class.properties {
                this.property_owners.entry(property.name.clone()).or_default().push(id);
                if property.get_hook.or(property.set_hook).is_some() {
                    this.hooked.insert(property.name.clone());
                }
            }
        }
        this.lay_out_classes();
        this
    }

    pub(super) fn opening(&self) -> &BTreeSet<ClassId> {
        &self.opening
    }

    /// Whether the program or the prelude has a class of this name anywhere.
    pub fn declares(&self, name: &Bytes) -> bool {
        let key = name.lowercase();
        self.named.contains_key(&key) || self.library.prelude_file(&key).is_some()
    }

    /// The declaration that a name means in some file, and inside some class of it, whenever it means anything.
    pub fn proved_class(&self, name: &Bytes, unit: UnitId, enclosing: Option<ClassId>) -> Option<ClassId> {
        if let Some(own) = enclosing.filter(|&own| self.declarations.class(own).name.eq_ignore_ascii_case(name)) {
            return Some(own);
        }
        let class = self.likely_class(name)?;
        (self.is_builtin(class) || self.is_declared_with(class, unit)).then_some(class)
    }

    fn is_builtin(&self, class: ClassId) -> bool {
        self.declarations.unit(self.declarations.class(class).unit).is_prelude
    }

    /// Whether a class is declared before any code of a file runs. PHP does that for one that builds on nothing.
    pub fn is_declared_with(&self, id: ClassId, unit: UnitId) -> bool {
        if self.opening.contains(&id) && !self.declarations.unit(unit).is_prelude {
            return true;
        }
        let class = self.declarations.class(id);
        let is_to_string =
            |&method: &FunctionId| self.declarations.function(method).name.eq_ignore_ascii_case(b"__toString");
        class.unit == unit
            && class.kind == ClassKind::Class
            && class.parent.is_none()
            && class.interfaces.is_empty()
            && class.traits.is_empty()
            && !class.methods.iter().any(is_to_string)
            && !self.is_builtin(id)
            && self.declarations.unit(unit).classes.binary_search(&id).is_ok()
    }

    /// A name, as the code of a function refers to it.
    pub fn refer_to(&self, name: &Bytes, function: &FunctionDeclaration) -> Class {
        self.proved_class(name, function.unit, function.class)
            .map_or_else(|| Class::Named(name.clone()), Class::Declared)
    }

    /// The class that a reference is expected to name, in code that has this scope.
    pub fn likely_referent(&self, class: &ClassRef<'_>, scope: Option<ClassId>) -> Option<ClassId> {
        match class {
            ClassRef::Named(name) => self.likely_class(name),
            ClassRef::Own => scope,
            ClassRef::Parent => self.likely_parent(scope?),
            ClassRef::Static => scope.filter(|&class| self.is_likely_leaf(class)),
            ClassRef::Anonymous(class) => Some(*class),
            ClassRef::Dynamic(_) => None,
        }
    }

    /// The class that a reference names in the code of a function, whenever it names any.
    pub fn proved_referent(&self, class: &ClassRef<'_>, function: &FunctionDeclaration) -> Option<ClassId> {
        match class {
            ClassRef::Named(name) => self.proved_class(name, function.unit, function.class),
            ClassRef::Own => function.scope(),
            ClassRef::Parent => self.proved_lineage(function.scope()?).nth(1),
            ClassRef::Static => function.scope().filter(|&class| self.is_final(class)),
            ClassRef::Anonymous(class) => Some(*class),
            ClassRef::Dynamic(_) => None,
        }
    }

    pub fn likely_parent(&self, class: ClassId) -> Option<ClassId> {
        self.likely_class(self.declarations.class(class).parent.as_ref()?)
    }

    pub fn is_final(&self, class: ClassId) -> bool {
        let class = self.declarations.class(class);
        class.kind == ClassKind::Enum || class.modifiers.contains(Modifiers::FINAL)
    }

    /// The class and the ancestors that it is expected to have, nearest first. Empty if those are not all at hand.
    fn likely_lineage(&self, class: ClassId) -> &[ClassId] {
        self.layout(class).map_or(&[], |layout| &layout.lineage)
    }

    /// The class, and as many of its ancestors as are proved.
    fn proved_lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        let ancestors = self.layout(class).map_or(&[][..], |layout| &layout.lineage[1..layout.proved]);
        std::iter::once(class).chain(ancestors.iter().copied())
    }

    pub fn is_laid_out(&self, class: ClassId) -> bool {
        self.layout(class).is_some()
    }

    /// Whether a class, once it is linked, is sure to have the lineage that it was laid out for.
    pub fn has_proved_lineage(&self, class: ClassId) -> bool {
        self.layout(class).is_some_and(|layout| layout.proved == layout.lineage.len())
    }

    /// Whether `class` is proved to be or extend `ancestor`.
    pub fn extends(&self, class: ClassId, ancestor: ClassId) -> bool {
        self.proved_lineage(class).any(|class| class == ancestor)
    }

    /// Whether it does if its lineage is as predicted.
    pub fn likely_extends(&self, class: ClassId, ancestor: ClassId) -> bool {
        class == ancestor || self.likely_lineage(class).contains(&ancestor)
    }

    /// The most that is proved of any instance of a class.
    pub fn instances(&self, class: ClassId) -> Shape {
        if self.is_final(class) && self.has_proved_lineage(class) {
            Shape::exactly(class)
        } else {
            Shape::object(class)
        }
    }

    /// The shape to test an object for that is predicted to be an instance of a class.
    pub fn likely_instances(&self, class: ClassId) -> Shape {
        if self.is_likely_leaf(class) { Shape::exactly(class) } else { Shape::object(class) }
    }
}

impl Ancestry for Hierarchy {
    fn is_within(&self, shape: Shape, bound: Shape) -> bool {
        let classes_fit = match (shape.classes, bound.classes) {
            (Classes::None, _) | (_, Classes::Any) => true,
            (Classes::Exactly(class), Classes::One(bound)) => self.likely_extends(class, bound),
            (Classes::One(class), Classes::One(bound)) => self.extends(class, bound),
            (Classes::One(class), Classes::Exactly(bound)) => self.instances(class) == Shape::exactly(bound),
            (Classes::Two(first, second), Classes::One(bound)) => {
                self.extends(first, bound) && self.extends(second, bound)
            }
            (classes, bound) => classes == bound,
        };
        shape.is(bound.kinds) && classes_fit
    }

    fn likely_class(&self, name: &Bytes) -> Option<ClassId> {
        if let [only] = self.named.get(&name.lowercase())?[..] { Some(only) } else { None }
    }
}

impl Layouts for Hierarchy {
    fn slot(&self, object: Shape, name: &Bytes, scope: &Class) -> Option<Slot> {
        self.plain_slot(object, name, scope)
    }

    fn slot_shapes(&self, class: ClassId) -> Vec<Shape> {
        self.slot_properties(class).map(|(owner, property)| self.property_shape(owner, property)).collect()
    }

    fn is_inert(&self, class: ClassId) -> bool {
        self.runs_no_code_of_its_own(class)
    }

    fn is_likely_leaf(&self, id: ClassId) -> bool {
        let class = self.declarations.class(id);
        let is_concrete = match class.kind {
            ClassKind::Class => self.layout(id).is_some() && !class.modifiers.contains(Modifiers::ABSTRACT),
            ClassKind::Enum => true,
            ClassKind::Interface | ClassKind::Trait => false,
        };
        is_concrete && !self.children.contains_key(&class.name.lowercase())
    }

    fn likely_owner(&self, property: &Bytes) -> Option<ClassId> {
        if let [only] = self.property_owners.get(property)?[..] { Some(only) } else { None }
    }

    fn cell(&self, class: ClassId, fact: ClassFact) -> Cell {
        let lineage = self.layout(class).map_or_else(|| [class].into(), |layout| layout.lineage.clone());
        Cell::Class { lineage, fact }
    }
}
