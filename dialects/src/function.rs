//! The container that every dialect after `mir` shares: blocks with parameters, in SSA form.
//!
//! An instruction may have a *side exit*, a block that it leaves for when it throws or its guard fails, so a block
//! has one way in and several ways out. Only a jump passes arguments, so no other edge ever needs splitting.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use id_arena::{Arena, ArenaBehavior};
use sengi_abi::declaration::FunctionId;
use sengi_abi::program::{Callee, Position};
use smallvec::SmallVec;

use crate::site::{Forker, Site, Sites};
use crate::walk::{DeepClone, Walk, WalkMut};
use crate::{Dialect, Effect, Has, Operation};

/// An index that is four bytes, also inside an `Option`.
pub trait Entity: Copy + Eq {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident = $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display)]
        #[display("{}{}", $prefix, self.index())]
        pub struct $name(NonZeroU32);

        impl Entity for $name {
            #[inline]
            fn new(index: usize) -> Self {
                $name(NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{self}")
            }
        }
    )*};
}

entities! {
    /// A block parameter or the result of an instruction.
    Value = "v";
    Block = "b";
    /// A source line, with the calls that it was inlined at.
    Origin = "at";
}

/// Makes an arena's ids plain indices.
#[derive(Clone, Debug)]
pub struct Compact<Id>(PhantomData<Id>);

impl<Id: Entity> ArenaBehavior for Compact<Id> {
    type Id = Id;

    fn new_id(_: u32, index: usize) -> Id {
        Id::new(index)
    }

    fn index(id: Id) -> usize {
        id.index()
    }

    fn arena_id(_: Id) -> u32 {
        0
    }

    fn new_arena_id() -> u32 {
        0
    }
}

pub type Values<T> = Arena<T, Compact<Value>>;

/// Data beside a function, for each of its values or blocks.
#[derive(Clone, Debug)]
pub struct Table<Id, T>(Vec<T>, PhantomData<Id>);

impl<Id: Entity, T: Clone> Table<Id, T> {
    pub fn filled(item: T, count: usize) -> Self {
        Table(vec![item; count], PhantomData)
    }

    /// Makes room for entities that were added since.
    pub fn grow(&mut self, item: T, count: usize) {
        self.0.resize(count, item);
    }

    /// `None` for an entity that is newer than the table.
    pub fn get(&self, id: Id) -> Option<&T> {
        self.0.get(id.index())
    }
}

impl<Id: Entity, T> Index<Id> for Table<Id, T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        &self.0[id.index()]
    }
}

impl<Id: Entity, T> IndexMut<Id> for Table<Id, T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        &mut self.0[id.index()]
    }
}

pub type Results = SmallVec<[Value; 4]>;

#[derive(Debug)]
pub struct Inst<D: Dialect> {
    pub op: D::Op,
    /// They have no value along the exit.
    pub results: Results,
    pub exit: Option<Block>,
    pub origin: Origin,
}

impl<D: Dialect> Inst<D> {
    /// An instruction with no results and no exit.
    pub fn new(op: impl Into<D::Op>, origin: Origin) -> Self {
        Inst { op: op.into(), results: Results::new(), exit: None, origin }
    }

    pub fn defining(mut self, result: Value) -> Self {
        self.results.push(result);
        self
    }

    pub fn exiting(self, exit: Option<Block>) -> Self {
        Inst { exit, ..self }
    }

    pub fn get<F>(&self) -> Option<&F>
    where
        D::Op: Has<F>,
    {
        self.op.get()
    }

    pub fn for_operands(&self, mut visit: impl FnMut(Value)) {
        self.op.walk(&mut |&value: &Value| visit(value));
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        self.op.walk_mut(&mut |value: &mut Value| *value = map(*value));
    }

    /// The exit first, then a terminator's targets.
    pub fn for_successors(&self, mut visit: impl FnMut(Block)) {
        if let Some(exit) = self.exit {
            visit(exit);
        }
        self.op.walk(&mut |&block: &Block| visit(block));
    }

    pub fn map_successors(&mut self, mut map: impl FnMut(Block) -> Block) {
        self.exit = self.exit.map(&mut map);
        self.op.walk_mut(&mut |block: &mut Block| *block = map(*block));
    }

    pub fn for_sites(&self, mut visit: impl FnMut(&Site)) {
        self.op.walk(&mut visit);
    }

    pub fn is_terminator(&self) -> bool {
        self.op.form().is_terminator()
    }

    pub fn effect(&self, types: &Values<D::Type>) -> Effect {
        self.op.form().effect(types)
    }

    pub fn deep_clone(&self, forker: &mut Forker<'_>) -> Self {
        Inst { op: self.op.deep_clone(forker), results: self.results.clone(), ..*self }
    }
}

/// How often a block is expected to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Heat {
    /// Slow paths and unwinding: kept small and out of the way.
    Cold,
    /// Code that runs once: kept small.
    Tepid,
    /// The generic copy of code that has a fast one.
    Warm,
    Hot,
}

#[derive(Debug)]
pub struct BlockData<D: Dialect> {
    pub parameters: Vec<Value>,
    /// The last is the terminator. A block that has been removed is empty.
    pub insts: Vec<Inst<D>>,
    pub heat: Heat,
}

/// How a function that was written in PHP is called. Both ways follow System V.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Convention {
    /// Through its [generic entry](sengi_abi::entry), by anyone.
    #[default]
    Generic,
    /// With arguments of known shapes in registers, from its own module. Such a copy was judged to be hot.
    Direct,
}

#[derive(Debug)]
pub struct Function<D: Dialect> {
    /// Its symbol.
    pub name: Arc<str>,
    pub convention: Convention,
    /// Whether it has the cold form, which no optional pass is spent on.
    pub is_cold: bool,
    /// Its parameters are the function's, and nothing jumps to it.
    pub entry: Block,
    /// So many of its first parameters are lent to it. It owns the rest.
    pub lent: usize,
    /// The bytes below the frame pointer that are spoken for, once allocs have been placed.
    pub frame_size: u32,
    pub blocks: Arena<BlockData<D>, Compact<Block>>,
    pub values: Values<D::Type>,
    /// A position's `caller` is the index of another.
    pub origins: Arena<Position, Compact<Origin>>,
    pub sites: Sites,
}

impl<D: Dialect> Function<D> {
    /// A function that has only an empty entry block.
    pub fn new(name: Arc<str>, heat: Heat) -> Self {
        let mut blocks = Arena::new();
        let entry = blocks.alloc(BlockData { parameters: Vec::new(), insts: Vec::new(), heat });
        Function {
            name,
            convention: Convention::default(),
            is_cold: false,
            entry,
            lent: 0,
            frame_size: 0,
            blocks,
            values: Arena::new(),
            origins: Arena::new(),
            sites: Sites::default(),
        }
    }

    pub fn add_block(&mut self, heat: Heat) -> Block {
        self.blocks.alloc(BlockData { parameters: Vec::new(), insts: Vec::new(), heat })
    }

    pub fn add_parameter(&mut self, block: Block, ty: D::Type) -> Value {
        let value = self.values.alloc(ty);
        self.blocks[block].parameters.push(value);
        value
    }

    /// Every block that exists now, removed ones included. The function may change meanwhile.
    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = Block> + use<D> {
        (0..self.blocks.len()).map(Block::new)
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst<D>> {
        self.blocks.iter().flat_map(|(_, block)| &block.insts)
    }

    pub fn insts_mut(&mut self) -> impl Iterator<Item = &mut Inst<D>> {
        self.blocks.iter_mut().flat_map(|(_, block)| &mut block.insts)
    }

    /// The PHP function that it is the code of.
    pub fn declaration(&self) -> Option<FunctionId> {
        let (_, first) = self.origins.iter().next()?;
        Callee::from_code(first.callee).function()
    }

    pub fn size(&self) -> usize {
        self.blocks.iter().map(|(_, block)| block.insts.len()).sum()
    }

    pub fn per_value<T: Clone>(&self, item: T) -> Table<Value, T> {
        Table::filled(item, self.values.len())
    }

    pub fn per_block<T: Clone>(&self, item: T) -> Table<Block, T> {
        Table::filled(item, self.blocks.len())
    }

    /// Deletes an instruction that was taken out of its block, and retires its site.
    pub fn discard(&mut self, inst: Inst<D>) {
        self.sites.retire(inst.op);
    }

    /// Deletes the instructions of a block that fail a test, and retires their sites.
    pub fn retain(&mut self, block: Block, mut keep: impl FnMut(usize, &Inst<D>) -> bool) {
        let mut count = 0;
        let is_dropped = |inst: &mut Inst<D>| {
            count += 1;
            !keep(count - 1, inst)
        };
        for inst in self.blocks[block].insts.extract_if(.., is_dropped) {
            self.sites.retire(inst.op);
        }
    }

    pub fn remove_block(&mut self, block: Block) {
        self.retain(block, |_, _| false);
        self.blocks[block].parameters.clear();
    }

    /// Gives back the room that editing has left unused, before the function is kept for long.
    pub fn shrink_to_fit(&mut self) {
        for (_, block) in &mut self.blocks {
            // In place, the allocator would keep a block that is up to twice as large.
            let mut exact = Vec::with_capacity(block.insts.len());
            exact.append(&mut block.insts);
            block.insts = exact;
        }
    }

    pub fn deep_clone(&self) -> Self {
        let mut sites = Sites::default();
        let mut forker = Forker { from: &self.sites, into: &mut sites };
        let mut blocks = Arena::new();
        for (_, BlockData { parameters, insts, heat }) in &self.blocks {
            let insts = insts.iter().map(|inst| inst.deep_clone(&mut forker)).collect();
            blocks.alloc(BlockData { parameters: parameters.clone(), insts, heat: *heat });
        }
        let (values, origins) = (self.values.clone(), self.origins.clone());
        Function { name: self.name.clone(), blocks, values, origins, sites, ..*self }
    }

    /// Starts the same function in another dialect: the same blocks, empty, and `values` for its values. The
    /// instructions are handed back by block, for a boundary pass to lower.
    pub fn reopen<Next: Dialect>(self, values: Values<Next::Type>) -> (Function<Next>, Table<Block, Vec<Inst<D>>>) {
        let (mut blocks, mut bodies) = (Arena::with_capacity(self.blocks.len()), Vec::new());
        for (_, BlockData { parameters, insts, heat }) in self.blocks {
            blocks.alloc(BlockData { parameters, insts: Vec::with_capacity(insts.len()), heat });
            bodies.push(insts);
        }
        let Function { name, convention, is_cold, entry, lent, frame_size, origins, sites, .. } = self;
        let func = Function { name, convention, is_cold, entry, lent, frame_size, blocks, values, origins, sites };
        (func, Table(bodies, PhantomData))
    }
}

/// It covers all that a pass can see, and so can stand for the function in a cache.
impl<D: Dialect<Op: Hash, Type: Hash>> Hash for Function<D> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Function { name, convention, is_cold, entry, lent, frame_size, blocks, values, origins, sites } = self;
        (name, convention, is_cold, entry, lent, frame_size, sites).hash(state);
        (blocks.len(), values.len(), origins.len()).hash(state);
        for (_, BlockData { parameters, insts, heat }) in blocks {
            (parameters, heat, insts.len()).hash(state);
            for inst @ Inst { op, results, exit, origin } in insts {
                (op, results, exit, origin).hash(state);
                inst.for_sites(|site| site.id().hash(state));
            }
        }
        for (_, ty) in values {
            ty.hash(state);
        }
        for (_, position) in origins {
            position.hash(state);
        }
    }
}

impl<D: Dialect> Index<Block> for Function<D> {
    type Output = BlockData<D>;

    fn index(&self, block: Block) -> &BlockData<D> {
        &self.blocks[block]
    }
}

impl<D: Dialect> IndexMut<Block> for Function<D> {
    fn index_mut(&mut self, block: Block) -> &mut BlockData<D> {
        &mut self.blocks[block]
    }
}
