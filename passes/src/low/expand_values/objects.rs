//! Expands class lookups, `instanceof`, property reads, and the hits of inline caches.

use std::mem::offset_of;

use sengi_abi::declaration::ClassId;
use sengi_abi::entry::Entry;
use sengi_abi::import::{Cell, ClassFact};
use sengi_abi::layout::{Cache, Header, ReceiverPrefix};
use sengi_abi::literal::Literal;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::Heat;
use sengi_dialects::php::{Class, Slot};
use sengi_dialects::resumable::GetProperty;
use sengi_dialects::word::{Access, Condition, Operator};
use sengi_dialects::{Block, Value};

use super::Expander;
use super::boxed::Boxed;
use super::paths::Paths;
use crate::analysis::hierarchy::{Ancestry, Layouts};

impl Expander<'_> {
    /// Null if the class has not been declared.
    pub(super) fn class_pointer(&mut self, class: &Class) -> Value {
        match class {
            Class::None => self.bits(0),
            Class::Dynamic(pointer) => self.get(*pointer).payload,
            Class::Named(name) => self.read_cell(Cell::named(name)),
            Class::Declared(id) => self.read_cell(Cell::declared(*id)),
        }
    }

    pub(super) fn required_class(&mut self, class: &Class) -> Value {
        let name = match class {
            Class::Named(name) => name,
            Class::Declared(id) => &self.world.declarations.class(*id).name,
            Class::None | Class::Dynamic(_) => return self.class_pointer(class),
        };
        let mut paths = self.paths(Kinds::INT);
        paths.attempt(self, |this, next| {
            let pointer = this.class_pointer(class);
            this.exit_unless(pointer, next);
            this.boxed(Tag::Int, pointer)
        });
        let found = paths.otherwise(self, |this| {
            let name = this.literal(&Literal::String(name.clone()));
            this.call_entry(Entry::ClassNamed, &[name.payload])
        });
        found.payload
    }

    pub(super) fn class_of(&mut self, object: Value) -> Value {
        self.fetch(Access::Word, object, offset_of!(ReceiverPrefix, class))
    }

    /// Whether an object has exactly this class, with the lineage that it was laid out for.
    pub(super) fn has_class(&mut self, object: Value, class: ClassId) -> Value {
        let cell = self.world.classes.cell(class, ClassFact::Linked);
        let (actual, wanted) = (self.class_of(object), self.read_cell(cell));
        self.holds(Condition::Equal, actual, wanted)
    }

    pub(super) fn is_exactly(&mut self, value: Boxed, class: ClassId) -> Boxed {
        let mut paths = self.paths(Kinds::BOOL);
        paths.unless_impossible(self, value, Kinds::OBJECT, |this, object| {
            let is_exact = this.has_class(object.payload, class);
            this.boxed(Tag::Bool, is_exact)
        });
        paths.or_else(self, |this| this.truth(false))
    }

    pub(super) fn instance_of(&mut self, value: Boxed, class: &Class) -> Boxed {
        let mut paths = self.paths(Kinds::BOOL);
        paths.unless_impossible(self, value, Kinds::OBJECT, |this, object| {
            let (actual, wanted) = (this.class_of(object.payload), this.class_pointer(class));
            let is_exact = this.holds(Condition::Equal, actual, wanted);
            if class.id().is_some_and(|class| this.world.classes.is_final(class)) {
                return this.boxed(Tag::Bool, is_exact);
            }
            let mut paths = this.paths(Kinds::BOOL);
            paths.attempt(this, |this, next| {
                this.exit_unless(is_exact, next);
                this.truth(true)
            });
            let likely =
                if let Class::Named(name) = class { this.world.classes.likely_class(name) } else { class.id() };
            if likely.is_some_and(|class| this.world.classes.is_likely_leaf(class)) {
                paths.attempt(this, |this, next| this.unless_inherited(wanted, next));
            }
            paths.otherwise(this, |this| this.call_entry(Entry::IsSubclass, &[actual, wanted]))
        });
        paths.or_else(self, |this| this.truth(false))
    }

    /// Gives false for a class that is not declared or has no subclass, and otherwise exits.
    fn unless_inherited(&mut self, class: Value, exit: Block) -> Boxed {
        let (declared, after) = (self.sibling(), self.sibling());
        self.branch(class, declared, after);
        self.block = declared;
        self.require_field(Access::Byte, class, offset_of!(Header, shape), 0, exit);
        self.continue_in(after);
        self.truth(false)
    }

    /// The object in which a slot can be used. It exits for any other value, and if the slot's watch fails.
    pub(super) fn object_with_slot(&mut self, object: Boxed, slot: Slot, exit: Block) -> Value {
        let object = self.require(object, Kinds::OBJECT, exit).payload;
        if let Some(class) = slot.watch {
            let cell = self.world.classes.cell(class, ClassFact::PlainProperties);
            let holds = self.read_cell(cell);
            self.exit_unless(holds, exit);
        }
        object
    }

    /// Exits unless a cache was filled for this class, and for this scope if that is given. Gives its target.
    pub(super) fn cache_target(&mut self, cache: Value, class: Value, scope: Option<Value>, exit: Block) -> Value {
        for (offset, key) in [(offset_of!(Cache, class), Some(class)), (offset_of!(Cache, scope), scope)] {
            if let Some(key) = key {
                let cached = self.fetch(Access::Word, cache, offset);
                self.require_equal(key, cached, exit);
            }
        }
        self.fetch(Access::Word, cache, offset_of!(Cache, target))
    }

    /// Whether a call of a method by this name may well see several classes.
    pub(super) fn is_polymorphic(&self, name: Value) -> bool {
        const FEWEST_METHODS: usize = 3;
        let Some(Some(Literal::String(name))) = self.literals.get(&name) else { return false };
        self.heat() == Heat::Hot && self.world.functions.likely_methods(name).len() >= FEWEST_METHODS
    }

    /// Looks a method up through one of several caches, which a hash of the class's address picks.
    pub(super) fn attempt_polymorphic(&mut self, paths: &mut Paths, object: Value, name: Value, scope: Value) {
        const WAY_BITS: i64 = 4;
        const SPREAD: i64 = 0x9E37_79B9_7F4A_7C15_u64 as i64;
        let caches = self.new_caches(1 << WAY_BITS);
        paths.attempt(self, |this, no_object| {
            let object = this.get(object);
            let object = this.require(object, Kinds::OBJECT, no_object);
            let class = this.class_of(object.payload);
            let steps =
                [(Operator::Mul, SPREAD), (Operator::Shr, 64 - WAY_BITS), (Operator::Mul, size_of::<Cache>() as i64)];
            let offset = steps.into_iter().fold(class, |word, (op, by)| this.compute_with(op, word, by));
            let (cache, mut paths) = (this.compute(Operator::Add, caches, offset), this.paths(Kinds::INT));
            paths.attempt(this, |this, miss| {
                let scope = this.varying_scope(scope);
                let function = this.cache_target(cache, class, scope, miss);
                this.boxed(Tag::Int, function)
            });
            paths.otherwise(this, |this| {
                let name = this.get(name);
                let words = [&this.pair(object)[..], &this.pair(name), &[this.word(scope), cache]].concat();
                this.call_entry(Entry::FindMethod, &words)
            })
        });
    }

    /// The address of the slot that a cache knows for a property of this object.
    pub(super) fn cached_slot(&mut self, object: Boxed, scope: &Class, cache: Value, exit: Block) -> Value {
        let object = self.require(object, Kinds::OBJECT, exit).payload;
        let scope = matches!(scope, Class::Dynamic(_)).then(|| self.class_pointer(scope));
        let class = self.class_of(object);
        let offset = self.cache_target(cache, class, scope, exit);
        self.compute(Operator::Add, object, offset)
    }

    /// A plain value in memory, with a count of its own.
    pub(super) fn copy_out(&mut self, base: Value, offset: usize, exit: Block) -> Boxed {
        let kinds = self.result_kinds(0);
        let content = self.load_boxed(base, offset, kinds | Kinds::UNDEF | Kinds::REF);
        let value = self.require(content, Kinds::MIXED, exit);
        self.retain(value)
    }

    pub(super) fn get_property(&mut self, op: GetProperty) -> Boxed {
        let (object, cache, mut paths) = (self.get(op.object), self.new_cache(), self.paths(self.result_kinds(0)));
        paths.attempt(self, |this, next| match op.slot.as_deref() {
            Some(&slot) => {
                let object = this.object_with_slot(object, slot, next);
                this.copy_out(object, slot.offset as usize, next)
            }
            None => {
                let slot = this.cached_slot(object, &op.scope, cache, next);
                this.copy_out(slot, 0, next)
            }
        });
        paths.otherwise(self, |this| {
            let name = this.literal(&Literal::String(op.name.clone())).payload;
            let words = [&this.pair(object)[..], &[name, this.class_pointer(&op.scope), cache]].concat();
            this.call_entry(if op.quietly { Entry::ReadPropertyQuietly } else { Entry::ReadProperty }, &words)
        })
    }
}
