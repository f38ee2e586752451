//! What a call reaches by the name of a function or a method alone.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::declaration::*;
use sengi_abi::literal::Bytes;
use sengi_dialects::mir::GlobalName;

use super::library::Library;
use super::world::Reach;

/// With more methods of one name, what they have in common is seldom of use.
const MOST_TARGETS: usize = 8;

/// What a call by name reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolved {
    Builtin(BuiltinId),
    User(FunctionId),
}

/// The arguments of a call that go by reference, a bit for each as in
/// [`FunctionPrefix::by_reference`](sengi_abi::layout::FunctionPrefix::by_reference).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct References {
    /// Those that some callee which is at hand takes so.
    pub likely: u64,
    /// It is proved that no other does.
    pub possible: u64,
}

impl References {
    pub const ANY: References = References::exactly(u64::MAX);

    pub const fn exactly(mask: u64) -> References {
        References { likely: mask, possible: mask }
    }
}

pub struct Functions {
    declarations: Arc<Declarations>,
    library: Arc<Library>,
    reach: Reach,
    /// By lowercase name, as are the tables below.
    functions: FxHashMap<Bytes, Vec<FunctionId>>,
    methods: FxHashMap<Bytes, Vec<FunctionId>>,
    /// The arguments that some method of that name takes by reference.
    reference_masks: FxHashMap<Bytes, u64>,
    /// The names that a native method or a trait's alias has, and so more methods than `methods` lists.
    open_methods: FxHashSet<Bytes>,
    /// The functions that are declared before their file's code runs.
    hoisted: FxHashSet<FunctionId>,
}

impl Functions {
    pub fn new(declarations: Arc<Declarations>, library: Arc<Library>, reach: Reach) -> Functions {
        let mut this = Functions {
            declarations: declarations.clone(),
            library,
            reach,
            functions: FxHashMap::default(),
            methods: FxHashMap::default(),
            reference_masks: FxHashMap::default(),
            open_methods: FxHashSet::default(),
            hoisted: declarations.units.iter().flat_map(|unit| &unit.functions).copied().collect(),
        };
        for (id, function) in declarations.function_ids() {
            let name = function.name.lowercase();
            match function.role {
                Role::Function => this.functions.entry(name).or_default().push(id),
                Role::Method => {
                    *this.reference_masks.entry(name.clone()).or_default() |= function.signature.reference_mask();
                    this.methods.entry(name).or_default().push(id);
                }
                _ => {}
            }
        }
        // A closure's `__invoke` and an alias can stand for any function.
        let aliases = declarations.classes.iter().flat_map(|class| &class.trait_rules).filter_map(|rule| match rule {
            TraitRule::Alias { alias, .. } => alias.as_ref().map(Bytes::lowercase),
            TraitRule::Prefer { .. } => None,
        });
        for name in aliases.chain(["__invoke".into()]) {
            this.reference_masks.insert(name.clone(), u64::MAX);
            this.open_methods.insert(name);
        }
        this
    }

    pub fn declares(&self, name: &Bytes) -> bool {
        self.functions.contains_key(&name.lowercase())
    }

    /// The function that a name is expected to mean.
    pub fn likely(&self, name: &GlobalName, caller: FunctionId) -> Option<Resolved> {
        let from_prelude = self.declarations.unit_of(caller).is_prelude;
        for candidate in [Some(&name.name), name.fallback.as_ref()].into_iter().flatten() {
            let key = candidate.lowercase();
            if let Some(builtin) = self.library.function(&key, from_prelude) {
                return Some(Resolved::Builtin(builtin));
            }
            match self.functions.get(&key).map(Vec::as_slice) {
                // The prelude is compiled without the program, so its copies must not take notice of it.
                _ if from_prelude => {}
                Some(&[only]) => return Some(Resolved::User(only)),
                Some(_) => return None,
                None => {}
            }
        }
        None
    }

    /// The function that a name means whenever the call is reached.
    pub fn proved(&self, name: &GlobalName, caller: FunctionId) -> Option<Resolved> {
        let (likely, from) = (self.likely(name, caller)?, self.declarations.function(caller).unit);
        let found = match likely {
            Resolved::Builtin(id) => &self.library[id].name,
            Resolved::User(id) => &self.declarations.function(id).name,
        };
        let falls_back = !found.eq_ignore_ascii_case(&name.name);
        if falls_back && self.reach == Reach::Open && !self.declarations.unit(from).is_prelude {
            return None;
        }
        match likely {
            Resolved::Builtin(_) => Some(likely),
            Resolved::User(id) => {
                let is_declared = self.hoisted.contains(&id) && self.declarations.function(id).unit == from;
                is_declared.then_some(likely)
            }
        }
    }

    pub fn signature(&self, function: Resolved) -> &Signature {
        match function {
            Resolved::Builtin(id) => &self.library[id].signature,
            Resolved::User(id) => &self.declarations.function(id).signature,
        }
    }

    pub fn references_of_function(&self, name: &GlobalName, caller: FunctionId) -> References {
        let Some(function) = self.likely(name, caller) else { return References::ANY };
        let likely = self.signature(function).reference_mask();
        let is_only_one = self.reach == Reach::Closed && name.fallback.is_none();
        if is_only_one || self.proved(name, caller).is_some() {
            return References::exactly(likely);
        }
        References { likely, possible: u64::MAX }
    }

    pub fn references_of_method(&self, name: &Bytes) -> References {
        let key = name.lowercase();
        let likely = self.reference_masks.get(&key).copied().unwrap_or(0) | self.library.method_references(&key);
        References { likely, possible: if self.reach == Reach::Closed { likely } else { u64::MAX } }
    }

    /// The methods of this name that are at hand.
    pub fn likely_methods(&self, name: &Bytes) -> &[FunctionId] {
        self.methods.get(&name.lowercase()).map_or(&[], Vec::as_slice)
    }

    /// All that a call of a method by this name can run, whatever the object, if that is few enough to be of use.
    pub fn method_targets(&self, name: &Bytes) -> Option<impl Iterator<Item = FunctionId>> {
        let key = name.lowercase();
        let has_catch_all = |name: &[u8]| self.methods.contains_key(name) || self.open_methods.contains(name);
        let is_complete = self.reach == Reach::Closed
            && !self.open_methods.contains(&key)
            && !self.library.has_method(&key)
            && !has_catch_all(b"__call");
        let methods = self.likely_methods(name);
        let has_body = |id: &FunctionId| !self.declarations.function(*id).modifiers.contains(Modifiers::ABSTRACT);
        (is_complete && (1..=MOST_TARGETS).contains(&methods.len())).then(|| methods.iter().copied().filter(has_body))
    }
}
