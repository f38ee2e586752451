//! The runtime's manifest, indexed by name.

use std::ops::Index;

use rustc_hash::FxHashMap;
use sengi_abi::behaviour::Intrinsic;
use sengi_abi::declaration::{BuiltinId, DeclaredType, Keywords};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::manifest::{BuiltinDeclaration, BuiltinFlags, Manifest};
use sengi_abi::package::Package;
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Callee, ClassRef};
use sengi_dialects::php::{Builtin, EscapeRoute, Use};
use sengi_dialects::types::Shape;

#[derive(Clone)]
pub struct Library {
    pub manifest: Manifest,
    functions: FxHashMap<Bytes, BuiltinId>,
    /// By lowercase class name.
    methods: FxHashMap<Bytes, Vec<BuiltinId>>,
    /// By lowercase name: the arguments that some method of a built-in class takes by reference.
    method_references: FxHashMap<Bytes, u64>,
    intrinsics: FxHashMap<Intrinsic, BuiltinId>,
    constants: FxHashMap<Bytes, usize>,
    prelude_files: FxHashMap<Bytes, usize>,
}

impl Library {
    pub fn new(manifest: Manifest) -> Library {
        let mut library = Library {
            manifest: Manifest::default(),
            functions: FxHashMap::default(),
            methods: FxHashMap::default(),
            method_references: manifest.prelude_methods.iter().cloned().collect(),
            intrinsics: FxHashMap::default(),
            constants: manifest
                .constants
                .iter()
                .enumerate()
                .map(|(index, constant)| (constant.name.clone(), index))
                .collect(),
            prelude_files: FxHashMap::default(),
        };
        for (builtin, id) in manifest.builtins.iter().zip((0..).map(BuiltinId)) {
            let name = builtin.name.lowercase();
            if let Some(class) = &builtin.class {
                library.methods.entry(class.lowercase()).or_default().push(id);
                *library.method_references.entry(name).or_default() |= builtin.signature.reference_mask();
            } else {
                library.functions.insert(name, id);
            }
            if let Some(intrinsic) = builtin.behaviour.intrinsic {
                library.intrinsics.entry(intrinsic).or_insert(id);
            }
        }
        for (index, file) in manifest.prelude.iter().enumerate() {
            library.prelude_files.extend(file.classes.iter().map(|class| (class.lowercase(), index)));
        }
        Library { manifest, ..library }
    }

    pub fn function(&self, lowercase: &[u8], from_prelude: bool) -> Option<BuiltinId> {
        let is_visible = |&id: &BuiltinId| from_prelude || !self[id].flags.contains(BuiltinFlags::HIDDEN);
        self.functions.get(lowercase).copied().filter(is_visible)
    }

    /// The built-in function or static method that a call names, whether or not the program hides it.
    pub fn named_by(&self, callee: &Callee<'_>) -> Option<BuiltinId> {
        match callee {
            Callee::Function(name) => self.function(&name.global().lowercase(), false),
            Callee::Static { class: ClassRef::Named(class), name } => {
                self.method(&class.lowercase(), name.kind.string()?)
            }
            _ => None,
        }
    }

    /// What the built-in function of this name is to the compiler.
    pub fn intrinsic_named(&self, name: &Bytes) -> Option<Intrinsic> {
        self[self.function(&name.lowercase(), false)?].behaviour.intrinsic
    }

    /// A built-in function that programs can call for an intrinsic.
    pub fn provider(&self, intrinsic: Intrinsic) -> Option<BuiltinId> {
        self.function(&self[*self.intrinsics.get(&intrinsic)?].name, false)
    }

    /// Keeps a function from programs, as `disable_functions` does. The prelude still has it.
    pub fn hide(&mut self, name: &[u8]) {
        if let Some(id) = self.functions.get(name) {
            self.manifest.builtins[id.index()].flags |= BuiltinFlags::HIDDEN;
        }
    }

    /// The native methods of a prelude class.
    pub fn methods(&self, lowercase_class: &[u8]) -> impl Iterator<Item = &BuiltinDeclaration> + use<'_> {
        self.methods.get(lowercase_class).into_iter().flatten().map(|&id| &self[id])
    }

    /// The native method that a prelude class itself has under a name.
    pub fn method(&self, lowercase_class: &[u8], name: &[u8]) -> Option<BuiltinId> {
        self.methods.get(lowercase_class)?.iter().copied().find(|&id| self[id].name.eq_ignore_ascii_case(name))
    }

    /// Whether any built-in class has a method of this name.
    pub fn has_method(&self, lowercase: &[u8]) -> bool {
        self.method_references.contains_key(lowercase)
    }

    /// The arguments that a method of this name, in any built-in class, takes by reference.
    pub fn method_references(&self, lowercase: &[u8]) -> u64 {
        self.method_references.get(lowercase).copied().unwrap_or(0)
    }

    /// `Some(None)` for a constant that exists but is only known at run time.
    pub fn constant(&self, name: &[u8]) -> Option<Option<&Literal>> {
        self.constants.get(name).map(|&index| self.manifest.constants[index].value.as_ref())
    }

    pub fn package_of_constant(&self, name: &[u8]) -> Option<Package> {
        self.constants.get(name).map(|&index| self.manifest.constants[index].package)
    }

    /// The position in the prelude of the file that declares a class.
    pub fn prelude_file(&self, lowercase_class: &[u8]) -> Option<usize> {
        self.prelude_files.get(lowercase_class).copied()
    }

    /// What the operations need to know about a call of a built-in with so many arguments.
    pub fn describe(&self, id: BuiltinId, count: usize) -> Builtin {
        let BuiltinDeclaration { name, class, signature, flags, behaviour, .. } = &self[id];
        let name = class.as_ref().map_or_else(|| name.clone(), |class| format!("{class}::{name}").into());
        let accepted = |position| {
            let declared = &signature.parameter_at(position)?.declared;
            Some(declared.as_ref().map_or(Kinds::MIXED, DeclaredType::accepted))
        };
        let is_pure = flags.contains(BuiltinFlags::PURE) && count >= signature.required();
        let pure_for = if is_pure { (0..count).map(accepted).collect() } else { None };
        let keeps_nothing = is_pure || flags.contains(BuiltinFlags::BORROWS);
        let gives_an_argument = matches!(behaviour.intrinsic, Some(Intrinsic::Min | Intrinsic::Max));
        let treatment = match self.result_of(id) {
            _ if gives_an_argument => Use::Echoes(EscapeRoute::Passed),
            result if keeps_nothing && !result.may_be(Kinds::COUNTED) => Use::Inspects(EscapeRoute::Passed),
            result if keeps_nothing && result.is(Kinds::SCALAR) => Use::Echoes(EscapeRoute::Passed),
            _ => Use::Escapes(EscapeRoute::Passed),
        };
        Builtin { id, name, behaviour: *behaviour, pure_for, treatment }
    }

    /// What a built-in gives, as its declaration promises.
    pub fn result_of(&self, id: BuiltinId) -> Shape {
        let builtin = &self[id];
        match &builtin.signature.returns {
            _ if builtin.flags.contains(BuiltinFlags::RETURNS_RESOURCE) => Shape::of(Kinds::MIXED),
            Some(never) if never.keywords == Keywords::NEVER => Shape::of(Kinds::NULL),
            declared => Shape::of(declared.as_ref().map_or(Kinds::MIXED, DeclaredType::possible)),
        }
    }
}

impl Index<BuiltinId> for Library {
    type Output = BuiltinDeclaration;

    fn index(&self, id: BuiltinId) -> &BuiltinDeclaration {
        &self.manifest.builtins[id.index()]
    }
}
