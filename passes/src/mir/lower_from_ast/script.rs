//! Lowers the top level of a file.
//!
//! A generated script can have a hundred thousand statements, and the passes are several times slower on a function that
//! outgrows the processor's caches. Its variables are its includer's, so it can be cut between any two statements that no
//! `goto` or `return` crosses. Each part is a script of its own.

use php_ast::{Program, Stmt, StmtKind};
use sengi_abi::declaration::Role;
use sengi_dialects::mir::{Child, Kind};

use super::Lowerer;
use super::functions::Header;

/// In nodes. Nobody writes a longer top level by hand.
const LONGEST_FIRST_PART: usize = 20_000;
/// The dialects of a part of this size fit the second-level cache.
const LONGEST_SEQUEL: usize = 1_500;

impl<'m> Lowerer<'_, 'm> {
    pub(super) fn script(&mut self, program: &Program<'_, '_>, file_size: usize) {
        self.unit.halt_offset = program.stmts.iter().find_map(|statement| match statement.kind {
            StmtKind::HaltCompiler(rest) => Some((file_size - self.source.bytes(rest).len()) as i64),
            _ => None,
        });
        let mut rest = &program.stmts[..];
        while self.unit.script.is_none() || !rest.is_empty() {
            let header = Header::bare("{main}".into(), Role::Script, program.span);
            let part = self.function(header, |this, _| Some(this.part_of_script(&mut rest)));
            match self.unit.script {
                None => self.unit.script = Some(part),
                Some(_) => self.unit.sequels.push(part),
            }
        }
    }

    fn part_of_script(&mut self, rest: &mut &[Stmt<'_, '_>]) -> Child<'m> {
        let (mut statements, mut size, mut is_last) = (Vec::new(), 0, false);
        let longest = if self.unit.script.is_none() { LONGEST_FIRST_PART } else { LONGEST_SEQUEL };
        while (size < longest || is_last)
            && let Some(written) = rest.split_off_first()
        {
            let statement = self.top_statement(written);
            statement.for_descendants(&mut |node| {
                size += 1;
                is_last |= matches!(node.kind, Kind::Return(_) | Kind::Goto(_) | Kind::Label(_));
            });
            statements.push(statement);
        }
        self.node(Kind::Block(statements), 1)
    }
}
