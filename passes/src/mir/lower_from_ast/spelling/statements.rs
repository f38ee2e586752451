//! Spells the statements of a closure in an assertion.

use php_ast::{self as ast, Expr, Stmt, StmtKind};

use super::Speller;

impl Speller<'_, '_, '_> {
    pub(super) fn block(&mut self, statements: &[Stmt<'_, '_>]) {
        self.braced(|this| this.statements(statements));
    }

    fn body(&mut self, body: &Stmt<'_, '_>) {
        self.block(std::slice::from_ref(body));
    }

    fn statements(&mut self, statements: &[Stmt<'_, '_>]) {
        for statement in statements {
            match &statement.kind {
                StmtKind::Nop => {}
                StmtKind::Block(block) => self.statements(&block.stmts),
                StmtKind::Echo(values) => self.lines(values, |this, value| this.keyword("echo", Some(value))),
                StmtKind::Global(variables) => self.lines(variables, |this, it| this.keyword("global", Some(it))),
                StmtKind::Unset(places) => self.lines(places, |this, place| {
                    this.headed("unset", place);
                    this.put(";");
                }),
                StmtKind::StaticVar(variables) => self.lines(variables, |this, variable| {
                    this.put(&format!("static ${}", variable.name.or_error()));
                    this.initializer(variable.default.as_ref());
                    this.put(";");
                }),
                _ => self.lines(std::slice::from_ref(statement), Self::statement),
            }
        }
    }

    pub(super) fn lines<T>(&mut self, items: &[T], mut spell: impl FnMut(&mut Self, &T)) {
        for item in items {
            self.start_line();
            spell(self, item);
            self.put("\n");
        }
    }

    pub(super) fn initializer(&mut self, value: Option<&Expr<'_, '_>>) {
        if let Some(value) = value {
            self.put(" = ");
            self.expression(value);
        }
    }

    fn keyword(&mut self, keyword: &str, operand: Option<&Expr<'_, '_>>) {
        self.put(keyword);
        if let Some(operand) = operand {
            self.put(" ");
            self.expression(operand);
        }
        self.put(";");
    }

    fn headed(&mut self, keyword: &str, subject: &Expr<'_, '_>) {
        self.put(&format!("{keyword}("));
        self.expression(subject);
        self.put(")");
    }

    fn statement(&mut self, statement: &Stmt<'_, '_>) {
        match &statement.kind {
            StmtKind::Expression(expression) => {
                self.expression(expression);
                self.put(";");
            }
            StmtKind::InlineHtml(text) => {
                self.put("echo ");
                self.string(&self.lowerer.source.bytes(text));
                self.put(";");
            }
            StmtKind::Return(value) => self.keyword("return", value.as_deref()),
            StmtKind::Break(depth) => self.keyword("break", depth.as_deref()),
            StmtKind::Continue(depth) => self.keyword("continue", depth.as_deref()),
            StmtKind::Throw(exception) => self.keyword("throw", Some(exception)),
            StmtKind::Goto(label) => self.put(&format!("goto {};", label.or_error())),
            StmtKind::Label(label) => self.put(&format!("{}:", label.or_error())),
            StmtKind::If(written) => self.conditional(written),
            StmtKind::While(written) => {
                self.headed("while ", &written.condition);
                self.body(written.body);
            }
            StmtKind::DoWhile(written) => {
                self.put("do");
                self.body(written.body);
                self.headed(" while ", &written.condition);
                self.put(";");
            }
            StmtKind::For(written) => self.for_loop(written),
            StmtKind::Foreach(written) => self.foreach(written),
            StmtKind::Switch(written) => self.switch(written),
            StmtKind::TryCatch(written) => self.attempt(written),
            StmtKind::Declare(written) => {
                self.put("declare(");
                self.separated(&written.directives, ", ", |this, (name, value)| {
                    this.put(name);
                    this.initializer(Some(value));
                });
                self.put(")");
                match written.body {
                    Some(body) => self.body(body),
                    None => self.put(";"),
                }
            }
            kind => self.declaration(kind),
        }
    }

    fn conditional(&mut self, written: &ast::IfStmt<'_, '_>) {
        self.headed("if ", &written.condition);
        self.body(written.then_branch);
        for branch in written.elseif_branches.iter() {
            self.headed(" elseif ", &branch.condition);
            self.body(&branch.body);
        }
        let Some(otherwise) = written.else_branch else { return };
        self.put(" else");
        if let StmtKind::If(nested) = &otherwise.kind {
            self.put(" ");
            return self.conditional(nested);
        }
        self.body(otherwise);
    }

    fn for_loop(&mut self, written: &ast::ForStmt<'_, '_>) {
        self.put("for (");
        self.expressions(&written.init);
        for clause in [&written.condition, &written.update] {
            self.put(if clause.is_empty() { ";" } else { "; " });
            self.expressions(clause);
        }
        self.put(")");
        self.body(written.body);
    }

    fn foreach(&mut self, written: &ast::ForeachStmt<'_, '_>) {
        self.put("foreach (");
        self.expression(&written.expr);
        self.put(" as ");
        if let Some(key) = &written.key {
            self.expression(key);
            self.put(" => ");
        }
        self.put_if(written.by_ref, "&");
        self.expression(&written.value);
        self.put(")");
        self.body(written.body);
    }

    fn switch(&mut self, written: &ast::SwitchStmt<'_, '_>) {
        self.headed("switch ", &written.expr);
        self.braced(|this| {
            for case in written.body.cases.iter() {
                this.start_line();
                this.put(if case.value.is_some() { "case " } else { "default" });
                this.expressions(case.value.as_slice());
                this.put(":\n");
                this.indent += 1;
                this.statements(&case.body);
                this.indent -= 1;
            }
        });
    }

    fn attempt(&mut self, written: &ast::TryCatchStmt<'_, '_>) {
        self.put("try");
        self.block(&written.body.stmts);
        for clause in written.catches.iter() {
            self.put(" catch (");
            self.separated(&clause.types, "|", |this, name| this.put(&name.join_parts()));
            if let Some(variable) = clause.var {
                self.put(&format!(" ${}", variable.or_error()));
            }
            self.put(")");
            self.block(&clause.body.stmts);
        }
        if let Some(finally) = written.finally {
            self.put(" finally");
            self.block(&finally.stmts);
        }
    }
}
