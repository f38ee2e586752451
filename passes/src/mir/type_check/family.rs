//! How classes are related, through interfaces and traits too, and where each has a member from.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::declaration::*;
use sengi_abi::literal::Bytes;
use sengi_dialects::print::Names;

use crate::analysis::hierarchy::Ancestry;
use crate::analysis::world::World;

/// The methods that the linker gives an enum.
const ENUM_METHODS: [&[u8]; 3] = [b"cases", b"from", b"tryfrom"];

pub fn supertypes(class: &ClassDeclaration) -> impl Iterator<Item = &Bytes> {
    class.traits.iter().chain(&class.parent).chain(&class.interfaces)
}

/// Something that a class takes members from.
#[derive(Clone, Copy)]
pub struct Source {
    pub class: ClassId,
    /// The class that those members then belong to, which for a trait is the one that uses it.
    pub owner: ClassId,
}

pub struct Lineage {
    /// The class itself first, and the others in the order in which their members take precedence.
    pub sources: Vec<Source>,
    /// Whether every supertype is known.
    pub is_complete: bool,
}

pub enum Lookup<T> {
    Found(T),
    Missing,
    Unsure,
}

/// A method or a function, whether the program declares it or the runtime.
#[derive(Clone, Copy)]
pub struct Routine<'a> {
    pub name: &'a Bytes,
    pub owner: Option<ClassId>,
    pub signature: &'a Signature,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub is_builtin: bool,
}

pub struct Family<'a> {
    world: &'a World,
    /// By lowercase name: what extends or implements it.
    children: FxHashMap<Bytes, Vec<ClassId>>,
    /// The classes with an alias for a supertype, which may be below any other.
    strays: Vec<ClassId>,
    /// By class.
    lineages: Vec<OnceCell<Lineage>>,
}

impl<'a> Family<'a> {
    pub fn new(world: &'a World) -> Family<'a> {
        let lineages = world.declarations.classes.iter().map(|_| OnceCell::new()).collect();
        let mut family = Family { world, children: FxHashMap::default(), strays: Vec::new(), lineages };
        for (id, class) in world.declarations.class_ids() {
            for name in class.parent.iter().chain(&class.interfaces).map(Bytes::lowercase) {
                if world.hints.aliases.contains(&name) {
                    family.strays.push(id);
                }
                family.children.entry(name).or_default().push(id);
            }
        }
        family
    }

    pub fn class(&self, class: ClassId) -> &'a ClassDeclaration {
        self.world.declarations.class(class)
    }

    /// As messages spell it.
    pub fn title(&self, class: ClassId) -> String {
        Names::class(&*self.world.declarations, class)
    }

    /// The one class that a name can mean.
    pub fn named(&self, name: &Bytes) -> Option<ClassId> {
        if self.world.hints.aliases.contains(&name.lowercase()) {
            return None;
        }
        self.world.classes.likely_class(name)
    }

    pub fn is_builtin(&self, class: ClassId) -> bool {
        self.world.declarations.unit(self.class(class).unit).is_prelude
    }

    pub fn has_instances(&self, class: ClassId) -> bool {
        let class = self.class(class);
        matches!(class.kind, ClassKind::Class | ClassKind::Enum) && !class.modifiers.contains(Modifiers::ABSTRACT)
    }

    pub fn lineage(&self, class: ClassId) -> &Lineage {
        self.lineages[class.index()].get_or_init(|| {
            let mut lineage = Lineage { sources: Vec::new(), is_complete: true };
            let mut pending = vec![Source { class, owner: class }];
            let mut seen = FxHashSet::default();
            while let Some(source) = pending.pop() {
                if !seen.insert((source.class, source.owner)) {
                    continue;
                }
                lineage.sources.push(source);
                let names: Vec<_> = supertypes(self.class(source.class)).collect();
                for name in names.into_iter().rev() {
                    let Some(class) = self.named(name) else {
                        lineage.is_complete = false;
                        continue;
                    };
                    let owner = if self.class(class).kind == ClassKind::Trait { source.owner } else { class };
                    pending.push(Source { class, owner });
                }
            }
            lineage
        })
    }

    /// The declarations of a class and of its known supertypes.
    pub fn declarations(&self, class: ClassId) -> impl Iterator<Item = &'a ClassDeclaration> {
        self.lineage(class).sources.iter().map(|source| self.class(source.class))
    }

    pub fn is_within(&self, class: ClassId, ancestor: ClassId) -> bool {
        self.lineage(class).sources.iter().any(|source| source.class == ancestor)
    }

    /// Whichever of two classes is above the other.
    pub fn wider(&self, one: ClassId, other: ClassId) -> Option<ClassId> {
        if self.is_within(one, other) { Some(other) } else { self.is_within(other, one).then_some(one) }
    }

    /// Whether two classes may have an ancestor in common, and so see each other's protected members.
    pub fn may_be_related(&self, one: ClassId, other: ClassId) -> bool {
        let is_shared = |source: &Source| {
            self.class(source.owner).kind != ClassKind::Interface && self.is_within(other, source.owner)
        };
        !self.lineage(one).is_complete || self.lineage(one).sources.iter().any(is_shared)
    }

    /// A class, and all in the program that may be below it.
    pub fn subtypes(&self, class: ClassId) -> Vec<ClassId> {
        let mut all = vec![class];
        all.extend(&self.strays);
        let mut seen: FxHashSet<_> = all.iter().copied().collect();
        let mut done = 0;
        while let Some(&next) = all.get(done) {
            let children = self.children.get(&self.class(next).name.lowercase()).into_iter().flatten();
            all.extend(children.filter(|&&child| seen.insert(child)));
            done += 1;
        }
        all
    }

    pub fn function(&self, function: FunctionId, owner: Option<ClassId>) -> Routine<'a> {
        let is_builtin = self.world.declarations.unit_of(function).is_prelude;
        let FunctionDeclaration { name, signature, visibility, modifiers, .. } =
            self.world.declarations.function(function);
        Routine { name, owner, signature, visibility: *visibility, modifiers: *modifiers, is_builtin }
    }

    /// The methods of a class, with those that others override.
    pub fn methods(&self, class: ClassId) -> impl Iterator<Item = Routine<'a>> {
        self.lineage(class).sources.iter().flat_map(move |source| {
            let (declaration, owner) = (self.class(source.class), Some(source.owner));
            let native = self.world.library.methods(&declaration.name.lowercase()).map(move |method| Routine {
                name: &method.name,
                owner,
                signature: &method.signature,
                visibility: method.visibility,
                modifiers: method.modifiers,
                is_builtin: true,
            });
            declaration.methods.iter().map(move |&method| self.function(method, owner)).chain(native)
        })
    }

    pub fn method(&self, class: ClassId, name: &[u8]) -> Lookup<Routine<'a>> {
        let is_named = |other: &[u8]| other.eq_ignore_ascii_case(name);
        let mentions = |rule: &TraitRule| match rule {
            TraitRule::Prefer { method, .. } => is_named(method),
            TraitRule::Alias { method, alias, .. } => is_named(alias.as_ref().unwrap_or(method)),
        };
        let is_implied = self.class(class).kind == ClassKind::Enum && ENUM_METHODS.into_iter().any(is_named);
        if is_implied || self.declarations(class).flat_map(|class| &class.trait_rules).any(mentions) {
            return Lookup::Unsure;
        }
        let namesakes = self.methods(class).filter(|method| is_named(method.name));
        let found = namesakes.min_by_key(|method| method.modifiers.contains(Modifiers::ABSTRACT));
        self.conclude(class, found.map(|method| (method.owner == Some(class), method)))
    }

    pub fn may_have_method(&self, class: ClassId, name: &str) -> bool {
        !matches!(self.method(class, name.as_bytes()), Lookup::Missing)
    }

    /// A property, with the class that it belongs to.
    pub fn property(&self, class: ClassId, name: &Bytes) -> Lookup<(ClassId, &'a PropertyDeclaration)> {
        self.member(class, |source| source.properties.iter().find(|property| property.name == *name))
    }

    pub fn constant(&self, class: ClassId, name: &Bytes) -> Lookup<(ClassId, &'a ConstantDeclaration)> {
        self.member(class, |source| source.constants.iter().find(|constant| constant.name == *name))
    }

    fn member<T>(&self, class: ClassId, find: impl Fn(&'a ClassDeclaration) -> Option<T>) -> Lookup<(ClassId, T)> {
        let in_source =
            |source: &Source| Some((source.class == class, (source.owner, find(self.class(source.class))?)));
        self.conclude(class, self.lineage(class).sources.iter().find_map(in_source))
    }

    /// An unknown supertype may add a member, or replace any but the class's own.
    fn conclude<T>(&self, class: ClassId, found: Option<(bool, T)>) -> Lookup<T> {
        match (found, self.lineage(class).is_complete) {
            (Some((true, member)), _) | (Some((_, member)), true) => Lookup::Found(member),
            (None, true) => Lookup::Missing,
            (_, false) => Lookup::Unsure,
        }
    }
}
