//! What the passes on `mir` build new trees with.

use sengi_abi::declaration::FunctionId;
use sengi_abi::literal::Literal;
use sengi_abi::operator::Action;
use sengi_dialects::mir::*;
use sengi_dialects::types::Type;

use crate::analysis::world::{Resolved, World};

pub struct Rewriter<'a, 'm> {
    nodes: &'m Nodes<'m>,
    locals: &'a mut Vec<Variable>,
    function: FunctionId,
    /// What new nodes get.
    pub line: u32,
}

/// Hands each node of a body to `edit`, its children first.
pub fn rewrite<'m>(
    body: &mut Body<'m>,
    nodes: &'m Nodes<'m>,
    mut edit: impl FnMut(&mut Rewriter<'_, 'm>, &mut Node<'m>),
) {
    fn visit<'m>(node: &mut Node<'m>, edit: &mut dyn FnMut(&mut Node<'m>)) {
        node.for_children_mut(|child| visit(child, edit));
        edit(node);
    }
    let mut rewriter = Rewriter { nodes, locals: &mut body.locals, function: body.function, line: 0 };
    visit(body.code, &mut |node| {
        rewriter.line = node.line;
        edit(&mut rewriter, node);
    });
}

impl<'m> Rewriter<'_, 'm> {
    /// The name and the arguments of a plain call of a built-in function.
    pub fn builtin_call<'n, 'w>(
        &self,
        node: &'n mut Node<'m>,
        world: &World<'w>,
    ) -> Option<(&'w [u8], &'n mut Vec<Argument<'m>>)> {
        let Kind::Call { callee: Callee::Function(name), arguments, .. } = &mut node.kind else { return None };
        let Resolved::Builtin(id) = world.function_named(name, self.function) else { return None };
        arguments.iter().all(|it| it.name.is_none() && !it.spread).then_some((&world.library[id].name, arguments))
    }

    pub fn node(&self, kind: Kind<'m>) -> Child<'m> {
        self.nodes.alloc(Node::new(kind, self.line))
    }

    pub fn literal(&self, literal: Literal) -> Child<'m> {
        self.node(Kind::Literal(literal))
    }

    pub fn temporary(&mut self) -> Local {
        self.locals.push(Variable { name: None, storage: Storage::Private, ty: Type::NEVER });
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

    pub fn call_builtin(&self, name: &str, arguments: impl IntoIterator<Item = Child<'m>>) -> Child<'m> {
        self.call(Callee::Function(GlobalName { name: name.into(), fallback: None }), arguments)
    }

    /// Runs the statements, and then gives `fast` if a temporary passes a test such as `is_array`, or else what the
    /// node was.
    pub fn specialize(
        &self,
        node: &mut Node<'m>,
        statements: Vec<Child<'m>>,
        (test, tested): (&str, Local),
        fast: Child<'m>,
    ) {
        let (condition, otherwise) = (self.call_builtin(test, [self.read(tested)]), self.node(node.take()));
        node.kind =
            Kind::Sequence { statements, value: self.node(Kind::Ternary { condition, then: Some(fast), otherwise }) };
    }
}
