//! `mir`: a typed tree that mirrors the source, with structured control flow.
//!
//! Its types are *predictions*. Inference assumes that integers do not overflow and that elements exist, and it
//! cannot see what reflection does to a property. Nothing relies on them: they say which guards are worth trying.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use sengi_abi::declaration::{ClassId, FunctionId};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::manifest::BuiltinFlags;
use typed_arena::Arena;

use crate::function::Heat;
use crate::php::{AllocationKind, Placement};
use crate::print::Names;
use crate::site::{Forker, Site, Sites};
use crate::types::{Shape, Type};
use crate::walk::{DeepClone, Walk, WalkMut, leaves};

mod effects;
mod inventory;
mod node;
mod print;
mod verify;

pub use effects::Effects;
pub use inventory::{Inventory, PassedProperty};
pub use node::*;
pub use print::{Detail, print, print_classes, print_signatures};
pub use sengi_abi::declaration::Declarations;
pub use verify::verify;

pub type Nodes<'m> = Arena<Node<'m>>;

impl Names for Declarations {
    fn class(&self, class: ClassId) -> String {
        let name = &self.classes[class.index()].name;
        String::from_utf8_lossy(name.split(|&byte| byte == 0).next().unwrap_or(name)).into_owned()
    }
}

/// The code of a whole program, in some state. A pass that others rely on gives the module a state of its own, which
/// only it can construct.
pub struct Module<'m, State = Lowered> {
    pub nodes: &'m Nodes<'m>,
    pub bodies: Vec<Body<'m>>,
    state: State,
}

/// The state of a module that is as `lower-from-ast` gave it, or has only been simplified since. It has no types.
pub struct Lowered;

impl<'m> Module<'m> {
    pub fn new(nodes: &'m Nodes<'m>) -> Module<'m> {
        Module { nodes, bodies: Vec::new(), state: Lowered }
    }
}

impl<'m, State> Module<'m, State> {
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Does the work that takes the module from one state to the next.
    pub fn advance<Next>(self, work: impl FnOnce(&mut Module<'m>, State) -> Next) -> Module<'m, Next> {
        let mut bare = Module { nodes: self.nodes, bodies: self.bodies, state: Lowered };
        let state = work(&mut bare, self.state);
        Module { nodes: bare.nodes, bodies: bare.bodies, state }
    }
}

/// A position in [`Module::bodies`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::Display)]
pub struct BodyId(pub u32);

impl BodyId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A position in [`Body::locals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::Display)]
pub struct Local(pub usize);

leaves!(BodyId, Local);

/// Where a local variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// In SSA values: only this code can name it.
    Private,
    /// In the machine's frame, where one call releases them all. Only this code can name it.
    Framed,
    /// In a table, by name. A script's is its includer's, and so at the top it is a global cell.
    Named,
    /// A global that no other code names. It is in SSA values while the script runs, and goes back to the table
    /// afterwards, where it dies in its turn.
    Lent,
}

#[derive(Clone, Debug, Hash)]
pub struct Variable {
    /// `None` for a temporary.
    pub name: Option<Bytes>,
    pub storage: Storage,
    pub ty: Type,
    /// Of a parameter's argument.
    pub tally: Tally,
}

/// What a profile has to do with a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tally {
    None,
    /// The program is to note under this key that it ran, and what it gave.
    Probe(u64),
    /// It ran so often. If it gave values, they had its type.
    Counted(u64),
}

/// The code of one function, or of a specialised copy of one.
#[derive(Debug, Hash)]
pub struct Body<'m> {
    pub function: FunctionId,
    /// Unique in the program.
    pub symbol: Bytes,
    /// The parameters come first.
    pub locals: Vec<Variable>,
    /// For each parameter.
    pub defaults: Vec<Option<Child<'m>>>,
    pub code: Child<'m>,
    /// The flags of the built-ins that its source calls by name, all together. It saves a search for the rare ones.
    pub called_builtins: BuiltinFlags,
    pub inventory: Arc<Inventory>,
    /// `Tepid` for a body that is expected to run once or never, which gets the cold form. Otherwise `Hot`.
    pub heat: Heat,
    /// Of its calls.
    pub tally: Tally,
    pub returns: Type,
    /// What its result is proven to be, where that says more than its declaration.
    pub result: Option<Shape>,
    /// For a specialised copy, the types of the arguments that it was made for.
    pub specialized: Option<Vec<Type>>,
    pub sites: Sites,
    /// Those of all its nodes, once they have been inferred.
    pub effects: Option<Effects>,
}

impl<'m> Body<'m> {
    /// The trees of the body: the defaults, then the code.
    pub fn roots(&self) -> impl Iterator<Item = &Node<'m>> {
        self.defaults.iter().flatten().chain([&self.code]).map(|root| &**root)
    }

    pub fn roots_mut(&mut self) -> impl Iterator<Item = &mut Node<'m>> {
        self.defaults.iter_mut().flatten().chain([&mut self.code]).map(|root| &mut **root)
    }

    pub fn for_nodes<'a>(&'a self, mut visit: impl FnMut(&'a Node<'m>)) {
        for root in self.roots() {
            root.for_descendants(&mut visit);
        }
    }

    /// Whether it gets the cold form, which no optional pass is spent on.
    pub fn is_cold(&self) -> bool {
        self.heat != Heat::Hot
    }

    pub fn deep_clone(&self, symbol: Bytes, nodes: &'m Nodes<'m>) -> Body<'m> {
        let mut sites = Sites::default();
        let mut copier = Copier { nodes, forker: Forker { from: &self.sites, into: &mut sites } };
        let (defaults, code) = (self.defaults.deep_clone(&mut copier), self.code.deep_clone(&mut copier));
        let (locals, specialized) = (self.locals.clone(), self.specialized.clone());
        Body { symbol, locals, defaults, code, specialized, sites, inventory: self.inventory.clone(), ..*self }
    }
}

/// Most passes wait for memory more than they compute, so a node is kept small.
#[derive(Debug)]
pub struct Node<'m> {
    pub kind: Kind<'m>,
    pub line: u32,
    /// Its own, without its children's.
    pub effects: Effects,
    /// Cold code, which is most code, never gets one.
    prediction: Option<Box<Prediction>>,
}

const _: () = assert!(size_of::<Node<'_>>() <= 88);

/// What inference and a profile expect of a node.
#[derive(Clone, Debug, Hash)]
pub struct Prediction {
    pub ty: Type,
    pub tally: Tally,
}

/// Unlike an operation's, it covers the site.
impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Node { kind, line, effects, prediction } = self;
        (kind, line, effects, prediction).hash(state);
        kind.walk(&mut |site: &Site| site.id().hash(state));
    }
}

pub type Child<'m> = &'m mut Node<'m>;

impl<'m> Node<'m> {
    pub fn new(kind: Kind<'m>, line: u32) -> Node<'m> {
        Node { kind, line, effects: Effects::empty(), prediction: None }
    }

    pub fn ty(&self) -> Type {
        self.prediction.as_ref().map_or(Type::NEVER, |prediction| prediction.ty)
    }

    pub fn tally(&self) -> Tally {
        self.prediction.as_ref().map_or(Tally::None, |prediction| prediction.tally)
    }

    pub fn predict(&mut self) -> &mut Prediction {
        self.prediction.get_or_insert_with(|| Box::new(Prediction { ty: Type::NEVER, tally: Tally::None }))
    }

    pub fn for_children<'a>(&'a self, mut visit: impl FnMut(&'a Node<'m>)) {
        self.kind.walk(&mut visit);
    }

    pub fn for_children_mut(&mut self, mut visit: impl FnMut(&mut Node<'m>)) {
        self.kind.walk_mut(&mut visit);
    }

    /// Visits the node, and then everything below it.
    pub fn for_descendants<'a>(&'a self, visit: &mut dyn FnMut(&'a Node<'m>)) {
        visit(self);
        self.for_children(|child| child.for_descendants(visit));
    }

    /// The effects of the whole tree, once they have been inferred.
    pub fn tree_effects(&self) -> Effects {
        let mut effects = Effects::empty();
        self.for_descendants(&mut |node| effects |= node.effects);
        effects
    }

    /// Moves the node's content out, and leaves an empty block.
    pub fn take(&mut self) -> Kind<'m> {
        std::mem::replace(&mut self.kind, Kind::Block(Vec::new()))
    }

    /// Deletes the tree and retires its sites. It leaves an empty block.
    pub fn retire(&mut self, sites: &mut Sites) {
        self.for_children_mut(|child| child.retire(sites));
        sites.retire(self.take());
    }

    /// Replaces the tree by its value, which will be static data.
    pub fn fold(&mut self, value: Literal, sites: &mut Sites) {
        let placement = Placement { kind: Some(AllocationKind::Static), obstacle: None, at: None };
        self.kind.walk(&mut |site: &Site| sites.place(site, placement));
        self.retire(sites);
        self.kind = Kind::Literal(value);
    }
}

impl<'m> Walk<Node<'m>> for Child<'m> {
    fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node<'m>)) {
        visit(self);
    }
}

impl<'m> WalkMut<Node<'m>> for Child<'m> {
    fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Node<'m>)) {
        visit(self);
    }
}

impl Walk<Site> for Child<'_> {
    fn walk<'a>(&'a self, _: &mut impl FnMut(&'a Site)) {}
}

impl<'m> Walk<Node<'m>> for Site {
    fn walk<'a>(&'a self, _: &mut impl FnMut(&'a Node<'m>))
    where
        'm: 'a,
    {
    }
}

impl<'m> WalkMut<Node<'m>> for Site {
    fn walk_mut(&mut self, _: &mut impl FnMut(&mut Node<'m>)) {}
}

/// What copying a tree needs.
pub struct Copier<'a, 'm> {
    nodes: &'m Nodes<'m>,
    forker: Forker<'a>,
}

impl<'m> DeepClone<Copier<'_, 'm>> for Child<'m> {
    fn deep_clone(&self, copier: &mut Copier<'_, 'm>) -> Self {
        let kind = self.kind.deep_clone(copier);
        copier.nodes.alloc(Node { kind, prediction: self.prediction.clone(), ..**self })
    }
}

impl DeepClone<Copier<'_, '_>> for Site {
    fn deep_clone(&self, copier: &mut Copier<'_, '_>) -> Site {
        copier.forker.fork(self)
    }
}
