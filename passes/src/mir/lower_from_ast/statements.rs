//! Lowers statements.

use php_ast::{self as ast, Expr, ExprKind, NamespaceBody, Span, Stmt, StmtKind};
use sengi_abi::declaration::{ClassId, Severity};
use sengi_abi::literal::Literal;
use sengi_abi::operator::Action;
use sengi_dialects::mir::{Arm, Catch, Child, Kind, Node, VariableTable};

use super::Lowerer;
use super::imports::Symbol;

impl<'m> Lowerer<'_, 'm> {
    /// Statements outside any function or control structure, whose declarations are hoisted.
    fn top_level(&mut self, statements: &[Stmt<'_, '_>], line: u32) -> Child<'m> {
        let statements = statements.iter().map(|statement| self.top_statement(statement)).collect();
        self.node(Kind::Block(statements), line)
    }

    pub(super) fn top_statement(&mut self, statement: &Stmt<'_, '_>) -> Child<'m> {
        self.resolver.observe_stmt(statement);
        let line = self.line(statement.span);
        match &statement.kind {
            StmtKind::Block(block) => self.top_level(&block.stmts, line),
            StmtKind::Use(usage) => {
                self.check_imports(usage);
                self.nothing(line)
            }
            StmtKind::Namespace(namespace) => {
                self.taken = Default::default();
                match &namespace.body {
                    NamespaceBody::Braced(block) => self.top_level(&block.stmts, line),
                    _ => self.nothing(line),
                }
            }
            StmtKind::Function(function) => {
                let span = self.past_attributes(statement.span, &function.attributes);
                let id = self.named_function(function, span);
                self.check_redeclaration(function.name.or_error(), span);
                self.unit.functions.push(id);
                self.nothing(line)
            }
            _ => match self.class_statement(statement) {
                Some(class) => {
                    self.unit.classes.push(class);
                    self.node(Kind::DeclareClass(class), self.declarations.class(class).lines.0)
                }
                None => self.statement(statement),
            },
        }
    }

    fn check_redeclaration(&mut self, name: &str, span: Span) {
        let name = self.qualified(name);
        if let Some(line) = self.declared.insert(name.lowercase(), self.line(span)) {
            let message =
                format!("Cannot redeclare function {name}() (previously declared in {}:{line})", self.unit.path);
            self.report(Severity::Fatal, message, span);
        } else if self.library.function(&name.lowercase(), false).is_some() {
            self.report(Severity::Fatal, format!("Cannot redeclare function {name}()"), span);
        }
    }

    fn class_statement(&mut self, statement: &Stmt<'_, '_>) -> Option<ClassId> {
        let span = statement.span;
        Some(match &statement.kind {
            StmtKind::Class(it) => self.class_like(it, self.past_attributes(span, &it.attributes)),
            StmtKind::Interface(it) => self.interface(it, self.past_attributes(span, &it.attributes)),
            StmtKind::Trait(it) => self.trait_declaration(it, self.past_attributes(span, &it.attributes)),
            StmtKind::Enum(it) => self.enumeration(it, self.past_attributes(span, &it.attributes)),
            _ => return None,
        })
    }

    pub(super) fn nothing(&mut self, line: u32) -> Child<'m> {
        self.node(Kind::Block(Vec::new()), line)
    }

    pub(super) fn block(&mut self, block: &ast::Block<'_, '_>) -> Child<'m> {
        let kind = self.each(&block.stmts, Self::statement);
        self.node(kind, self.line(block.span))
    }

    fn each<T>(&mut self, items: &[T], mut lower: impl FnMut(&mut Self, &T) -> Child<'m>) -> Kind<'m> {
        Kind::Block(items.iter().map(|item| lower(self, item)).collect())
    }

    fn statement(&mut self, statement: &Stmt<'_, '_>) -> Child<'m> {
        let node = self.unticked_statement(statement);
        let is_list = matches!(statement.kind, StmtKind::Echo(_) | StmtKind::Unset(_) | StmtKind::Global(_));
        if is_list || matches!(statement.kind, StmtKind::Block(_) | StmtKind::Label(_) | StmtKind::Nop) {
            return node;
        }
        self.ticked(node)
    }

    /// Adds a tick, unless the statement's code ends with one, even one that is not always reached.
    fn ticked(&mut self, statement: Child<'m>) -> Child<'m> {
        if self.ticks == 0 || ends_with_tick(statement) {
            return statement;
        }
        let line = statement.line;
        let tick = self.node(Kind::Tick(self.ticks), line);
        self.node(Kind::Block(vec![statement, tick]), line)
    }

    /// For what PHP takes as a statement for each item.
    fn each_ticked<T>(&mut self, items: &[T], mut lower: impl FnMut(&mut Self, &T) -> Child<'m>) -> Kind<'m> {
        self.each(items, |this, item| {
            let statement = lower(this, item);
            this.ticked(statement)
        })
    }

    fn unticked_statement(&mut self, statement: &Stmt<'_, '_>) -> Child<'m> {
        let (span, line) = (statement.span, self.line(statement.span));
        if let Some(class) = self.class_statement(statement) {
            return self.node(Kind::DeclareClass(class), line);
        }
        let kind = match &statement.kind {
            StmtKind::Expression(expression) => Kind::Block(vec![self.discarded(expression)]),
            StmtKind::Block(block) => return self.block(block),
            StmtKind::Return(value) => return self.returning(value.as_deref(), line),
            StmtKind::Echo(values) => self.each_ticked(values, |this, value| {
                let value = this.expression(value);
                let line = value.line;
                this.node(Kind::Echo(value), line)
            }),
            StmtKind::InlineHtml(text) => Kind::Echo(self.string(text, line)),
            StmtKind::Throw(exception) => Kind::Throw(self.expression(exception)),
            StmtKind::Unset(places) => self.each_ticked(places, |this, place| {
                let place = this.expression(place);
                this.store(place, Action::Unset, None)
            }),
            StmtKind::Global(variables) => self.each_ticked(variables, Self::global),
            StmtKind::StaticVar(variables) => self.each_ticked(variables, Self::static_variable),
            StmtKind::Const(items) => self.each(items, |this, item| {
                let (name, value) = (this.qualified(item.name.or_error()), this.constant_expression(&item.value));
                this.check_declaration(Symbol::Constant, &name, item.span);
                let annotated = this.attribute_holder(&item.attributes, item.span);
                this.node(Kind::DeclareConstant { name, value, annotated }, this.line(item.span))
            }),
            StmtKind::Function(function) => Kind::DeclareFunction(self.named_function(function, span)),
            StmtKind::Declare(declare) => return self.declare_statement(declare, span),

            StmtKind::If(written) => return self.conditional(written, line),
            StmtKind::While(it) => {
                let (condition, body) = (self.expression(&it.condition), self.loop_body(it.body));
                Kind::Loop { condition, body, step: self.nothing(line), tests_first: true }
            }
            StmtKind::DoWhile(it) => {
                let (body, condition) = (self.loop_body(it.body), self.expression(&it.condition));
                Kind::Loop { condition, body, step: self.nothing(line), tests_first: false }
            }
            StmtKind::For(written) => self.for_loop(written, line),
            StmtKind::Foreach(written) => self.foreach(written, line),
            StmtKind::Switch(written) => self.switch(written),
            StmtKind::Break(depth) => Kind::Break(jump_depth(depth.as_deref())),
            StmtKind::Continue(depth) => self.continuation(jump_depth(depth.as_deref()), span),
            StmtKind::Goto(label) => Kind::Goto(self.source.bytes(label.or_error())),
            StmtKind::Label(label) => Kind::Label(self.source.bytes(label.or_error())),
            StmtKind::TryCatch(written) => Kind::Try {
                body: self.block(written.body),
                catches: written.catches.iter().map(|clause| self.catch(clause)).collect(),
                finally: written.finally.map(|block| self.block(block)),
            },
            _ => Kind::Block(Vec::new()),
        };
        self.node(kind, line)
    }

    /// An expression whose value is not used. PHP does not read a variable for nothing, so it misses none.
    fn discarded(&mut self, expression: &Expr<'_, '_>) -> Child<'m> {
        let lowered = self.expression(expression);
        if let Kind::Local(_) = lowered.kind { self.nothing(lowered.line) } else { lowered }
    }

    pub(super) fn returning(&mut self, value: Option<&Expr<'_, '_>>, line: u32) -> Child<'m> {
        let value = value.map(|value| self.expression(value));
        self.node(Kind::Return(value), line)
    }

    fn declare_statement(&mut self, declare: &ast::DeclareStmt<'_, '_>, span: Span) -> Child<'m> {
        let outer_ticks = self.ticks;
        for (directive, value) in declare.directives.iter() {
            match &*directive.to_lowercase() {
                "strict_types" => self.unit.strict_types = matches!(value.kind, ExprKind::Int(1)),
                "ticks" => self.ticks = tick_period(value),
                "encoding" => {
                    let message =
                        "declare(encoding=...) ignored because Zend multibyte feature is turned off by settings";
                    self.report(Severity::Warning, message, span);
                }
                _ => self.report(Severity::Warning, format!("Unsupported declare '{directive}'"), span),
            }
        }
        match declare.body {
            Some(body) => {
                let body = self.statement(body);
                self.ticks = outer_ticks;
                body
            }
            None => self.nothing(self.line(span)),
        }
    }

    fn global(&mut self, variable: &Expr<'_, '_>) -> Child<'m> {
        let line = self.line(variable.span);
        let mut statements = Vec::new();
        let (place, name) = match self.expression(variable).take() {
            Kind::Variable { table, name } => {
                // The name is evaluated once and used twice.
                let kept = self.keep(name, &mut statements);
                let name = self.node(Kind::Local(kept), line);
                (Kind::Variable { table, name }, self.node(Kind::Local(kept), line))
            }
            place => (place, self.string(variable.name_str().unwrap_or_default(), line)),
        };
        let global = self.node(Kind::Variable { table: VariableTable::Global, name }, line);
        let place = self.node(place, line);
        statements.push(self.bind(place, global));
        self.node(Kind::Block(statements), line)
    }

    fn static_variable(&mut self, variable: &ast::StaticVar<'_, '_>) -> Child<'m> {
        let (name, line) = (self.source.bytes(variable.name.or_error()), self.line(variable.span));
        let initial = match &variable.default {
            Some(default) => self.expression(default),
            None => self.literal(Literal::Null, line),
        };
        let (local, index) = (self.local(name.clone()), self.frame().statics.len() as u32);
        self.frame().statics.push((name, initial.kind.literal().cloned()));
        self.node(Kind::Static { local, index, initial }, line)
    }

    fn conditional(&mut self, written: &ast::IfStmt<'_, '_>, line: u32) -> Child<'m> {
        let mut arms = vec![(self.expression(&written.condition), self.statement(written.then_branch))];
        for branch in written.elseif_branches.iter() {
            arms.push((self.expression(&branch.condition), self.statement(&branch.body)));
        }
        let last = match written.else_branch {
            Some(branch) => self.statement(branch),
            None => self.nothing(line),
        };
        arms.into_iter()
            .rfold(last, |otherwise, (condition, then)| self.node(Kind::If { condition, then, otherwise }, line))
    }

    fn loop_body(&mut self, body: &Stmt<'_, '_>) -> Child<'m> {
        self.frame().loops.push(false);
        let body = self.statement(body);
        self.frame().loops.pop();
        body
    }

    fn for_loop(&mut self, written: &ast::ForStmt<'_, '_>, line: u32) -> Kind<'m> {
        let mut statements: Vec<_> = written.init.iter().map(|start| self.discarded(start)).collect();
        let mut tests = self.expressions(&written.condition);
        let mut condition = tests.pop().unwrap_or_else(|| self.literal(Literal::Bool(true), line));
        if !tests.is_empty() {
            condition = self.node(Kind::Sequence { statements: tests, value: condition }, line);
        }
        let body = self.loop_body(written.body);
        let step = self.each(&written.update, Self::discarded);
        let step = self.node(step, line);
        statements.push(self.node(Kind::Loop { condition, body, step, tests_first: true }, line));
        Kind::Block(statements)
    }

    fn foreach(&mut self, written: &ast::ForeachStmt<'_, '_>, line: u32) -> Kind<'m> {
        let by_reference = written.by_ref || super::expressions::binds_references(&written.value);
        let mut subject = self.expression(&written.expr);
        if by_reference {
            subject = self.node(Kind::Reference(subject), line);
        }
        let value = self.temporary();
        let taken = self.node(Kind::Take(value), line);
        let mut statements = vec![self.assign_to(&written.value, taken, by_reference)];
        let key = written.key.as_ref().map(|target| {
            let key = self.temporary();
            let taken = self.node(Kind::Take(key), line);
            statements.push(self.assign_to(target, taken, false));
            key
        });
        statements.push(self.loop_body(written.body));
        Kind::Foreach { subject, key, value, body: self.node(Kind::Block(statements), line) }
    }

    fn switch(&mut self, written: &ast::SwitchStmt<'_, '_>) -> Kind<'m> {
        let subject = self.expression(&written.expr);
        self.frame().loops.push(true);
        let arm = |case: &ast::SwitchCase<'_, '_>| {
            let label_end =
                case.value.as_ref().map_or(case.span.start + "default".len() as u32, |value| value.span.end);
            if self.source.slice(Span::new(label_end, case.span.end)).trim_start().starts_with(';') {
                let message = "Case statements followed by a semicolon (;) are deprecated, use a colon (:) instead";
                self.report(Severity::Deprecation, message, case.span);
            }
            let conditions = self.expressions(case.value.as_slice());
            let body = self.each(&case.body, Self::statement);
            Arm { conditions, body: self.node(body, self.line(case.span)) }
        };
        let arms = with_lines_of_php(written.body.cases.iter().map(arm).collect(), subject.line);
        self.frame().loops.pop();
        Kind::Switch { subject, arms }
    }

    fn continuation(&mut self, depth: u32, span: Span) -> Kind<'m> {
        let loops = &self.frame().loops;
        if let Some(outside) = loops.len().checked_sub(depth as usize).filter(|&index| loops[index]) {
            let count = if depth == 1 { String::new() } else { format!(" {depth}") };
            let mut message = format!("\"continue{count}\" targeting switch is equivalent to \"break{count}\"");
            if outside > 0 {
                message += &format!(". Did you mean to use \"continue {}\"?", depth + 1);
            }
            self.report(Severity::Warning, message, span);
        }
        Kind::Continue(depth)
    }

    fn catch(&mut self, clause: &ast::CatchClause<'_, '_>) -> Catch<'m> {
        let (exception, line) = (self.temporary(), self.line(clause.span));
        let mut first = self.node(Kind::Take(exception), line);
        if let Some(variable) = clause.var {
            let place = self.variable(variable.or_error(), line);
            first = self.store(place, Action::Assign, Some(first));
        }
        let statements = vec![first, self.block(clause.body)];
        let classes = clause.types.iter().map(|name| self.class_name(name)).collect();
        Catch { classes, exception, body: self.node(Kind::Block(statements), line) }
    }
}

fn tick_period(value: &Expr<'_, '_>) -> u32 {
    match &value.kind {
        ExprKind::Int(period) => *period as u32,
        ExprKind::Float(period) => *period as u32,
        ExprKind::String(period) => period.to_string_lossy().trim().parse().unwrap_or(0),
        _ => 0,
    }
}

fn ends_with_tick(statement: &Node<'_>) -> bool {
    let is_empty = |node: &Node<'_>| matches!(&node.kind, Kind::Block(statements) if statements.is_empty());
    match &statement.kind {
        Kind::Tick(_) => true,
        Kind::Block(statements) => statements.iter().rfind(|it| !is_empty(it)).is_some_and(|last| ends_with_tick(last)),
        Kind::If { then, otherwise, .. } => ends_with_tick(if is_empty(otherwise) { then } else { otherwise }),
        Kind::Switch { arms, .. } => arms.last().is_some_and(|arm| ends_with_tick(arm.body)),
        Kind::Try { catches, finally: None, .. } => catches.last().is_some_and(|catch| ends_with_tick(catch.body)),
        _ => false,
    }
}

fn jump_depth(depth: Option<&Expr<'_, '_>>) -> u32 {
    match depth.map(|depth| &depth.kind) {
        Some(ExprKind::Int(depth)) => *depth as u32,
        Some(ExprKind::Parenthesized(inner)) => jump_depth(Some(inner)),
        _ => 1,
    }
}

/// If the first condition that suits no jump table is `null`, `true` or `false`, PHP takes it to stand on the subject's line,
/// as a warning about the subject shows.
pub(super) fn with_lines_of_php(mut arms: Vec<Arm<'_>>, subject_line: u32) -> Vec<Arm<'_>> {
    let mut conditions = arms.iter_mut().flat_map(|arm| &mut arm.conditions);
    if let Some(first) = conditions.find(|it| !matches!(it.kind, Kind::Literal(Literal::Int(_) | Literal::String(_))))
        && matches!(first.kind, Kind::Literal(Literal::Null | Literal::Bool(_)))
    {
        first.line = subject_line;
    }
    arms
}
