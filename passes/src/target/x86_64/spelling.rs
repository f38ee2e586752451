//! Spells each pattern out.
//!
//! Any operand may turn out to be in a slot, so `rax`, a spare register, `xmm14` and `xmm15` are kept free to load it.

use iced_x86::{Code, Instruction, Register as X};
use sengi_abi::import::{Import, Variable};
use sengi_dialects::location::{Schedule, Step};
use sengi_dialects::machine::{self, Execute, JumpAmong, JumpTo, Lower};
use sengi_dialects::pattern::{Address, Base, Relation, Source, Test};
use sengi_dialects::physical::*;
use sengi_dialects::target::x86_64::{Encodable, Field, Flag};
use sengi_dialects::target::{Target, X86_64};
use sengi_dialects::word::{Condition, Definition, Symbol, Width};

use super::comparisons::conditional;
use super::operands::{Operand, Place, low_half, small_integer};
use super::spare;
use crate::machine::lay_out_frames::{PROBE_INTERVAL, Writer};

impl Writer<X86_64> {
    pub(super) fn plain(&mut self, code: Code) {
        self.cursor.push(Execute { instruction: Encodable { instruction: Instruction::with(code), symbol: None } });
    }

    pub(super) fn prologue(&mut self) {
        self.emit(Code::Push_r64, &[X::RBP.into()]);
        self.emit(Code::Mov_r64_rm64, &[X::RBP.into(), X::RSP.into()]);
        for depth in (PROBE_INTERVAL..=self.frame_size()).step_by(PROBE_INTERVAL as usize) {
            self.emit(Code::Test_rm64_r64, &[Operand::Memory(Place::framed(-(depth as i32))), X::RAX.into()]);
        }
        if self.frame_size() > 0 {
            self.with_immediate([Code::Sub_rm64_imm8, Code::Sub_rm64_imm32], X::RSP.into(), self.frame_size() as i32);
        }
    }

    fn run(&mut self, Schedule(steps): Schedule<X86_64>) {
        for step in steps {
            match step {
                Step::Copy { to, from } => self.copy(self.at(to), self.at(from)),
                Step::Park { scratch, from } => self.copy(scratch.into(), self.at(from)),
                Step::Materialize { to, source } => self.materialize(self.at(to), &source),
            }
        }
    }

    fn call(&mut self, symbol: Symbol) {
        let instruction = Instruction::with_branch(Code::Call_rel32_64, 0).expect("a call takes a target");
        self.cursor.push(Execute { instruction: Encodable { instruction, symbol: Some((Field::Branch, symbol)) } });
    }

    fn push(&mut self, source: &Source) {
        match (source, small_integer(source)) {
            (_, Some(int)) => {
                let code = if i8::try_from(int).is_ok() { Code::Pushq_imm8 } else { Code::Pushq_imm32 };
                self.emit(code, &[Operand::Immediate(int.into())]);
            }
            (Source::Address(Address { base: Base::Symbol(symbol), displacement, .. }), _) => {
                self.emit(Code::Pushq_imm32, &[Operand::Symbol(symbol.clone(), *displacement)]);
            }
            _ => match self.register_or_memory(source, X::RAX) {
                register @ Operand::Register(_) => self.emit(Code::Push_r64, &[register]),
                memory => self.emit(Code::Push_rm64, &[memory]),
            },
        }
    }

    /// Whether the flags are still those that a detour has left.
    fn follows_detour(&self) -> bool {
        use Code::{Mov_r64_rm64, Mov_rm64_r64, Pop_r64, Pop_rm64};
        let written = self.cursor.func[self.cursor.block].insts.iter().rev();
        let mut instructions = written.map_while(|inst| Some(&inst.get::<Execute<X86_64>>()?.instruction));
        let moves = [Mov_r64_rm64, Mov_rm64_r64, Pop_r64, Pop_rm64];
        let last = instructions.find(|it| !moves.contains(&it.instruction.code())).and_then(|it| it.symbol.as_ref());
        last.is_some_and(|(_, symbol)| matches!(symbol.definition(), Definition::Imported(Import::Detour(_))))
    }
}

/// Whether a test holds when something is pending.
fn is_for_pending(test: &Test) -> bool {
    let Source::Memory(_, Address { base: Base::Symbol(symbol), .. }) = &test.left else { return false };
    matches!(symbol.definition(), Definition::Imported(Import::Variable(Variable::Pending)))
        && (test.relation, &test.right, test.negated)
            == (Relation::Compare(Condition::NotEqual), &Source::Integer(0), false)
}

impl Lower<X86_64> for Writer<X86_64> {
    fn carry(&mut self, op: machine::Op<X86_64>) {
        self.cursor.push(op);
    }

    fn lower_unreachable(&mut self, _: Unreachable) {
        self.plain(Code::Ud2);
    }

    fn lower_edge(&mut self, Edge { target, moves, .. }: Edge<X86_64>) {
        self.run(moves);
        self.cursor.push(JumpTo { target });
    }

    fn lower_epilogue(&mut self, Epilogue { moves, .. }: Epilogue<X86_64>) {
        self.run(moves);
        self.plain(Code::Leaveq);
        self.plain(Code::Retnq);
    }

    fn lower_dispatch(&mut self, Dispatch { callee, before, after, .. }: Dispatch<X86_64>) {
        self.run(before);
        match callee.symbol().cloned() {
            Some(symbol) => self.call(symbol),
            None => self.emit(Code::Call_rm64, &[X86_64::CALLEE.into()]),
        }
        self.run(after);
    }

    fn lower_detour(&mut self, Detour { callee, arguments }: Detour) {
        for argument in arguments.iter().rev() {
            self.push(argument);
        }
        self.call(callee);
        let used = |index: usize| self.results.get(index).filter(|&&it| self.is_used[it]).map(|&it| self.home(it));
        let (first, second) = (used(0), used(1));
        if let Some(home) = first {
            self.copy(home, X::RAX.into());
        }
        if self.results.len() == 2 {
            match second.unwrap_or(X::RAX.into()) {
                register @ Operand::Register(_) => self.emit(Code::Pop_r64, &[register]),
                memory => self.emit(Code::Pop_rm64, &[memory]),
            }
        }
    }

    fn lower_fork(&mut self, Fork { test, yes, no }: Fork) {
        let flag = self.test(&test);
        self.jump_if(flag, yes);
        self.cursor.push(JumpTo { target: no });
    }

    fn lower_switch(&mut self, Switch { index, targets, otherwise }: Switch) {
        self.load(X::RAX, &Source::Value(index));
        self.with_immediate([Code::Cmp_rm64_imm8, Code::Cmp_rm64_imm32], X::RAX.into(), targets.len() as i32);
        self.jump_if(Flag::AboveOrEqual, otherwise);
        self.cursor.push(JumpAmong { targets, scratch: spare(self.policy) });
    }

    fn lower_exit_when(&mut self, ExitWhen { test }: ExitWhen) {
        let flag = if is_for_pending(&test) && self.follows_detour() { Flag::NotEqual } else { self.test(&test) };
        self.exit_if(flag);
    }

    fn lower_set_when(&mut self, SetWhen { test }: SetWhen) {
        let flag = self.test(&test);
        self.emit(conditional(Code::Seto_rm8, 1, flag), &[X::AL.into()]);
        self.define(X::RAX, |this, work| this.emit(Code::Movzx_r32_rm8, &[low_half(work).into(), X::AL.into()]));
    }

    fn lower_move_when(&mut self, MoveWhen { test, yes, no }: MoveWhen) {
        let flag = self.test(&test);
        let (flag, yes, no) = if self.is_in_result(&yes) { (!flag, no, yes) } else { (flag, yes, no) };
        // Nothing here touches the flags.
        let chosen = self.register_or_memory(&yes, self.spare());
        let work = self.work_register(X::RAX, &chosen);
        self.load(work, &no);
        self.emit(conditional(Code::Cmovo_r64_rm64, 3, flag), &[work.into(), chosen]);
        self.copy(self.result(), work.into());
    }

    fn lower_move(&mut self, Move { source }: Move) {
        let scratch = if source.width(|value| self.widths[value]) == Width::Word { X::RAX } else { X::XMM14 };
        self.define(scratch, |this, work| this.load(work, &source));
    }

    fn lower_alu(&mut self, op: Alu) {
        self.alu(op);
    }

    fn lower_unary(&mut self, op: Unary) {
        self.unary(op);
    }

    fn lower_write(&mut self, Write { access, address, source }: Write) {
        let target = Operand::Memory(self.place(&address));
        self.store(target, access, &source);
    }

    fn lower_bump(&mut self, Bump { address, by }: Bump) {
        let counter = Operand::Memory(self.place(&address));
        self.with_immediate([Code::Add_rm32_imm8, Code::Add_rm32_imm32], counter, by);
        self.exit_if(Flag::Equal);
    }
}
