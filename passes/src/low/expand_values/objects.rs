//! Expands class lookups, `instanceof`, property reads, and the hits of inline caches.

use std::mem::offset_of;

use sengi_abi::declaration::{ClassId, Visibility};
use sengi_abi::entry::Entry;
use sengi_abi::import::{Cell, ClassFact};
use sengi_abi::layout::{Cache, ClassPrefix, ReceiverPrefix, ReferenceLayout, SEVERAL_KIN};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::Heat;
use sengi_dialects::low::Select;
use sengi_dialects::php::{Class, Slot};
use sengi_dialects::resumable::GetProperty;
use sengi_dialects::types::Shape;
use sengi_dialects::word::{Access, Condition, Operator};
use sengi_dialects::{Block, Value};

use super::Expander;
use super::boxed::Boxed;
use super::paths::Paths;
use crate::analysis::hierarchy::Layouts;

/// Where a property is found without a cache.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub slot: Slot,
    /// The class that the object has to be tested to be an instance of, unless its type says so.
    bet: Option<ClassId>,
}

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
            if class.id().is_some_and(|class| this.world.classes.is_final(class)) {
                let is_exact = this.holds(Condition::Equal, actual, wanted);
                return this.boxed(Tag::Bool, is_exact);
            }
            let mut paths = this.paths(Kinds::BOOL);
            paths.attempt(this, |this, several| this.look_among_kin(actual, wanted, several));
            paths.otherwise(this, |this| this.call_entry(Entry::IsSubclass, &[actual, wanted]))
        });
        paths.or_else(self, |this| this.truth(false))
    }

    /// What a class has in the place of another among its [kin](ClassPrefix).
    fn kin_in_place_of(&mut self, class: Value, other: Value) -> Value {
        let place = self.fetch(Access::Word, other, offset_of!(ClassPrefix, place));
        let address = self.compute(Operator::Add, class, place);
        self.fetch(Access::Word, address, 0)
    }

    /// Whether a class is a subclass of one that may be null. It exits if the table cannot tell.
    fn look_among_kin(&mut self, actual: Value, wanted: Value, exit: Block) -> Boxed {
        let mut paths = self.paths(Kinds::BOOL);
        paths.always_attempt(self, |this, unrelated| {
            this.exit_unless(wanted, unrelated);
            let kin = this.kin_in_place_of(actual, wanted);
            let (related, other, is_it) = (this.sibling(), this.sibling(), this.holds(Condition::Equal, kin, wanted));
            this.branch(is_it, related, other);
            this.block = other;
            let is_shared = this.holds_for(Condition::Equal, kin, SEVERAL_KIN as i64);
            this.exit_if(is_shared, exit);
            this.jump(unrelated);
            this.block = related;
            this.truth(true)
        });
        paths.or_else(self, |this| this.truth(false))
    }

    /// Where the types give no slot, it bets on the class that declares the property if that has subclasses, of which a cache
    /// would hold only one.
    pub(super) fn place_of(&self, known: Option<&Slot>, name: &Bytes, scope: &Class) -> Option<Place> {
        if known.is_some() || !self.inlines() {
            return known.map(|&slot| Place { slot, bet: None });
        }
        let classes = &self.world.classes;
        let inner = scope.id().and_then(|scope| classes.likely_property(scope, name));
        let inner = inner.filter(|(_, property)| property.visibility != Visibility::Public).map(|(owner, _)| owner);
        let owner = inner.or_else(|| classes.likely_owner(name)).filter(|&owner| !classes.is_likely_leaf(owner))?;
        Some(Place { slot: classes.slot(Shape::object(owner), name, scope)?, bet: Some(owner) })
    }

    /// The object in which a slot can be used. It exits for any other value, and if the slot's watch fails.
    pub(super) fn object_with_slot(&mut self, object: Boxed, Place { slot, bet }: Place, exit: Block) -> Value {
        let object = self.require(object, Kinds::OBJECT, exit).payload;
        if let Some(owner) = bet {
            let (actual, wanted) = (self.class_of(object), self.read_cell(Cell::declared(owner)));
            self.exit_unless(wanted, exit);
            let kin = self.kin_in_place_of(actual, wanted);
            self.require_equal(kin, wanted, exit);
        }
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

    /// Where a property's slot is, by its place or else by the cache.
    pub(super) fn slot_of(
        &mut self,
        object: Boxed,
        place: Option<Place>,
        scope: &Class,
        cache: Value,
        exit: Block,
    ) -> (Value, usize) {
        match place {
            Some(place) => (self.object_with_slot(object, place, exit), place.slot.offset as usize),
            None => (self.cached_slot(object, scope, cache, exit), 0),
        }
    }

    /// Where the value of a property with that slot is. If the program takes references to it, that may be inside one.
    pub(super) fn value_in_slot(&mut self, name: &Bytes, base: Value, offset: usize) -> (Value, usize) {
        if self.world.hints.referenced_properties.contains(name) {
            self.value_behind(base, offset)
        } else {
            (base, offset)
        }
    }

    /// Where the value of a variable in memory is: there, or in the reference that is there.
    pub(super) fn value_behind(&mut self, base: Value, offset: usize) -> (Value, usize) {
        let content = self.load_boxed(base, offset, Kinds::VARIABLE);
        let condition = self.holds_for(Condition::Equal, content.tag, Tag::Ref as i64);
        let yes = self.compute_with(Operator::Add, content.payload, offset_of!(ReferenceLayout, value) as i64);
        let no = self.compute_with(Operator::Add, base, offset as i64);
        (self.emit_word(Select { condition, yes, no }), 0)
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
        paths.attempt(self, |this, next| {
            let place = this.place_of(op.slot.as_deref(), &op.name, &op.scope);
            let (base, offset) = this.slot_of(object, place, &op.scope, cache, next);
            let (base, offset) = this.value_in_slot(&op.name, base, offset);
            this.copy_out(base, offset, next)
        });
        paths.otherwise(self, |this| {
            let name = this.literal(&Literal::String(op.name.clone())).payload;
            let words = [&this.pair(object)[..], &[name, this.class_pointer(&op.scope), cache]].concat();
            this.call_entry(if op.quietly { Entry::ReadPropertyQuietly } else { Entry::ReadProperty }, &words)
        })
    }
}
