//! Expands the taking of an object's id and the giving back of one, on the runtime's [`ObjectIds`].

use std::mem::offset_of;

use sengi_abi::entry::Entry;
use sengi_abi::import::Variable;
use sengi_abi::layout::{Address, ObjectIds};
use sengi_dialects::Value;
use sengi_dialects::function::Heat;
use sengi_dialects::word::{Access, Operator};

use super::Expander;

const NEXT: usize = offset_of!(ObjectIds, next);

impl Expander<'_> {
    /// The address of the table's word for an id.
    fn entry_of(&mut self, id: Value) -> Value {
        let ids = self.variable(Variable::Ids);
        let entries = self.fetch(Access::Word, ids, offset_of!(ObjectIds, entries));
        let offset = self.compute_with(Operator::Shl, id, size_of::<Address>().ilog2().into());
        self.compute(Operator::Add, entries, offset)
    }

    pub(super) fn take_id(&mut self) -> Value {
        let ids = self.variable(Variable::Ids);
        let id = self.fetch(Access::Word, ids, NEXT);
        let entry = self.entry_of(id);
        let link = self.fetch(Access::Word, entry, 0);
        let following = self.compute_with(Operator::Shr, link, 1);
        self.store(Access::Word, ids, NEXT, following);

        let (exhausted, after) = (self.func.add_block(Heat::Cold), self.sibling());
        self.branch(following, after, exhausted);
        self.block = exhausted;
        self.call_entry(Entry::ExtendIds, &[]);
        self.continue_in(after);
        id
    }

    pub(super) fn return_id(&mut self, id: Value) {
        let ids = self.variable(Variable::Ids);
        let following = self.fetch(Access::Word, ids, NEXT);
        let doubled = self.compute(Operator::Add, following, following);
        let (link, entry) = (self.compute_with(Operator::Add, doubled, 1), self.entry_of(id));
        self.store(Access::Word, entry, 0, link);
        self.store(Access::Word, ids, NEXT, id);
    }

    /// Enters an object under the id that has been taken for it.
    pub(super) fn list_object(&mut self, id: Value, object: Value) {
        let entry = self.entry_of(id);
        self.store(Access::Word, entry, 0, object);
    }
}
