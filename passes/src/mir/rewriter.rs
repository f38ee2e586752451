//! What the passes on `mir` build new trees with.

use sengi_abi::behaviour::Intrinsic;
use sengi_abi::declaration::FunctionId;
use sengi_abi::literal::Literal;
use sengi_abi::operator::Action;
use sengi_dialects::mir::Tally;
use sengi_dialects::mir::*;
use sengi_dialects::types::Type;

use crate::analysis::functions::Resolved;
use crate::analysis::world::World;

pub struct Rewriter<'a, 'm> {
    nodes: &'m Nodes<'m>,
    locals: &'a mut Vec<Variable>,
    function: FunctionId,
    pub world: &'a World,
    /// What new nodes get.
    pub line: u32,
}

/// Hands each node of a body to `edit`, its children first.
pub fn rewrite<'m>(
    body: &mut Body<'m>,
    nodes: &'m Nodes<'m>,
    world: &World,
    mut edit: impl FnMut(&mut Rewriter<'_, 'm>, &mut Node<'m>),
) {
    fn visit<'m>(node: &mut Node<'m>, edit: &mut dyn FnMut(&mut Node<'m>)) {
        node.for_children_mut(|child| visit(child, edit));
        edit(node);
    }
    let mut rewriter = Rewriter { nodes, locals: &mut body.locals, function: body.function, world, line: 0 };
    visit(body.code, &mut |node| {
        rewriter.line = node.line;
        edit(&mut rewriter, node);
    });
}

impl<'m> Rewriter<'_, 'm> {
    /// The intrinsic that a node is proved to be a plain call of, and its arguments.
    pub fn intrinsic_call<'n>(&self, node: &'n mut Node<'m>) -> Option<(Intrinsic, &'n mut Vec<Argument<'m>>)> {
        let Kind::Call { callee: Callee::Function(name), arguments, .. } = &mut node.kind else { return None };
        let Resolved::Builtin(id) = self.world.functions.proved(name, self.function)? else { return None };
        let is_plain = arguments.iter().all(|argument| argument.name.is_none() && !argument.spread);
        is_plain.then_some((self.world.library[id].behaviour.intrinsic?, arguments))
    }

    /// Whether the program can call all of these, none being disabled.
    pub fn can_call(&self, intrinsics: &[Intrinsic]) -> bool {
        intrinsics.iter().all(|&intrinsic| self.world.library.provider(intrinsic).is_some())
    }

    pub fn node(&self, kind: Kind<'m>) -> Child<'m> {
        self.nodes.alloc(Node::new(kind, self.line))
    }

    pub fn literal(&self, literal: Literal) -> Child<'m> {
        self.node(Kind::Literal(literal))
    }

    pub fn temporary(&mut self) -> Local {
        self.locals.push(Variable { name: None, storage: Storage::Private, ty: Type::NEVER, tally: Tally::None });
        Local(self.locals.len() - 1)
    }

    pub fn read(&self, local: Local) -> Child<'m> {
        self.node(Kind::Local(local))
    }

    pub fn take(&self, local: Local) -> Child<'m> {
        self.node(Kind::Take(local))
    }

    pub fn assign(&self, place: Child<'m>, value: Child<'m>) -> Child<'m> {
        self.node(Kind::Store { place, action: Action::Assign, value: Some(value) })
    }

    /// Moves a node's content into a new temporary, and has the node take that. Gives the store.
    pub fn evaluate_early(&mut self, node: &mut Node<'m>) -> (Local, Child<'m>) {
        let local = self.temporary();
        let value = self.nodes.alloc(std::mem::replace(node, Node::new(Kind::Take(local), self.line)));
        (local, self.assign(self.read(local), value))
    }

    pub fn call(&self, callee: Callee<'m>, arguments: impl IntoIterator<Item = Child<'m>>) -> Child<'m> {
        let arguments = arguments.into_iter().map(|value| Argument { name: None, spread: false, value }).collect();
        self.node(Kind::Call { callee, arguments, copy: None })
    }

    /// The caller has made sure that it [can call](Self::can_call) the intrinsic.
    pub fn call_intrinsic(&self, intrinsic: Intrinsic, arguments: impl IntoIterator<Item = Child<'m>>) -> Child<'m> {
        let builtin = self.world.library.provider(intrinsic).expect("the intrinsic can be called");
        let name = GlobalName::qualified(self.world.library[builtin].name.clone());
        self.call(Callee::Function(Box::new(name)), arguments)
    }

    /// Runs the statements, and then gives `fast` if a temporary passes a test such as `is_array`, or else what the
    /// node was.
    pub fn specialize(
        &self,
        node: &mut Node<'m>,
        statements: Vec<Child<'m>>,
        (test, tested): (Intrinsic, Local),
        fast: Child<'m>,
    ) {
        let (condition, otherwise) = (self.call_intrinsic(test, [self.read(tested)]), self.node(node.take()));
        node.kind =
            Kind::Sequence { statements, value: self.node(Kind::Ternary { condition, then: Some(fast), otherwise }) };
    }
}
