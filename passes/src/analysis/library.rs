//! The runtime's manifest, indexed by name.

use std::ops::Index;

use rustc_hash::FxHashMap;
use sengi_abi::declaration::BuiltinId;
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::manifest::{BuiltinDeclaration, BuiltinFlags, Manifest};

#[derive(Clone)]
pub struct Library {
    pub manifest: Manifest,
    functions: FxHashMap<Bytes, BuiltinId>,
    methods: FxHashMap<Bytes, Vec<BuiltinId>>,
    constants: FxHashMap<Bytes, usize>,
    prelude_files: FxHashMap<Bytes, usize>,
}

impl Library {
    pub fn new(manifest: Manifest) -> Library {
        let (mut functions, mut methods) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for (builtin, id) in manifest.builtins.iter().zip((0..).map(BuiltinId)) {
            match &builtin.class {
                Some(class) => methods.entry(class.lowercase()).or_default().push(id),
                None => _ = functions.insert(builtin.name.lowercase(), id),
            }
        }
        let constants = manifest.constants.iter().enumerate().map(|(index, (name, _))| (name.clone(), index)).collect();
        let files = manifest.prelude.iter().enumerate();
        let prelude_files = files.flat_map(|(index, file)| file.classes.iter().map(move |it| (it.lowercase(), index)));
        Library { prelude_files: prelude_files.collect(), manifest, functions, methods, constants }
    }

    pub fn function(&self, lowercase: &[u8], from_prelude: bool) -> Option<BuiltinId> {
        let is_visible = |&id: &BuiltinId| from_prelude || !self[id].flags.contains(BuiltinFlags::HIDDEN);
        self.functions.get(lowercase).copied().filter(is_visible)
    }

    /// Keeps a function from programs, as `disable_functions` does. The prelude still has it.
    pub fn hide(&mut self, name: &[u8]) {
        if let Some(id) = self.functions.get(name) {
            self.manifest.builtins[id.index()].flags |= BuiltinFlags::HIDDEN;
        }
    }

    /// The native methods of a prelude class.
    pub fn methods(&self, lowercase_class: &[u8]) -> impl Iterator<Item = &BuiltinDeclaration> {
        self.methods.get(lowercase_class).into_iter().flatten().map(|&id| &self[id])
    }

    /// The native method that a prelude class itself has under a name.
    pub fn method(&self, lowercase_class: &[u8], name: &[u8]) -> Option<BuiltinId> {
        self.methods.get(lowercase_class)?.iter().copied().find(|&id| self[id].name.eq_ignore_ascii_case(name))
    }

    /// A function by its name, or a method as `Class::name`.
    pub fn by_full_name(&self, name: &str) -> Option<BuiltinId> {
        let name = name.to_ascii_lowercase();
        match name.split_once("::") {
            Some((class, method)) => self.method(class.as_bytes(), method.as_bytes()),
            None => self.function(name.as_bytes(), true),
        }
    }

    /// `Some(None)` for a constant that exists but is only known at run time.
    pub fn constant(&self, name: &[u8]) -> Option<Option<&Literal>> {
        self.constants.get(name).map(|&index| self.manifest.constants[index].1.as_ref())
    }

    /// The position in the prelude of the file that declares a class.
    pub fn prelude_file(&self, lowercase_class: &[u8]) -> Option<usize> {
        self.prelude_files.get(lowercase_class).copied()
    }
}

impl Index<BuiltinId> for Library {
    type Output = BuiltinDeclaration;

    fn index(&self, id: BuiltinId) -> &BuiltinDeclaration {
        &self.manifest.builtins[id.index()]
    }
}
