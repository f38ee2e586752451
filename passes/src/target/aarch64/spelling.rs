//! Spells each pattern out.

use sengi_dialects::location::{Location, Schedule, Step};
use sengi_dialects::machine::{self, JumpAmong, JumpTo, Lower};
use sengi_dialects::pattern::Source;
use sengi_dialects::physical::*;
use sengi_dialects::target::aarch64::Register::*;
use sengi_dialects::target::aarch64::{Arithmetic, Direction, Flag, Instruction, Place, When};
use sengi_dialects::target::{AArch64, Target};

use crate::machine::lay_out_frames::{PROBE_INTERVAL, Writer};

impl Writer<AArch64> {
    pub(super) fn prologue(&mut self) {
        self.emit(Instruction::PushLink);
        self.emit(Instruction::Immediate { op: Arithmetic::Add, to: X29, left: Sp, right: 0 });
        let lower = |by: u32| Instruction::Immediate { op: Arithmetic::Sub, to: Sp, left: Sp, right: by.into() };
        for _ in 0..self.frame_size() / PROBE_INTERVAL {
            self.emit(lower(PROBE_INTERVAL));
            let place = Place::Offset { base: Sp, offset: 0 };
            self.emit(Instruction::Access { direction: Direction::Store, shift: 3, register: Xzr, place });
        }
        if let rest @ 1.. = self.frame_size() % PROBE_INTERVAL {
            self.emit(lower(rest));
        }
    }

    fn run(&mut self, Schedule(steps): Schedule<AArch64>) {
        for step in steps {
            match step {
                Step::Copy { to, from } => self.copy(to, from),
                Step::Park { scratch, from } => self.copy(Location::Register(scratch), from),
                Step::Materialize { to, source } => self.materialize(to, &source),
            }
        }
    }
}

impl Lower<AArch64> for Writer<AArch64> {
    fn carry(&mut self, op: machine::Op<AArch64>) {
        self.cursor.push(op);
    }

    fn lower_unreachable(&mut self, _: Unreachable) {
        self.emit(Instruction::Trap);
    }

    fn lower_edge(&mut self, Edge { target, moves, .. }: Edge<AArch64>) {
        self.run(moves);
        self.cursor.push(JumpTo { target });
    }

    fn lower_epilogue(&mut self, Epilogue { moves, .. }: Epilogue<AArch64>) {
        self.run(moves);
        if self.frame_size() > 0 {
            self.emit(Instruction::Immediate { op: Arithmetic::Add, to: Sp, left: X29, right: 0 });
        }
        self.emit(Instruction::PopLink);
        self.emit(Instruction::Return);
    }

    fn lower_dispatch(&mut self, Dispatch { callee, before, after, .. }: Dispatch<AArch64>) {
        self.run(before);
        self.emit(callee.symbol().cloned().map_or(Instruction::CallRegister(AArch64::CALLEE), Instruction::Call));
        self.run(after);
    }

    fn lower_detour(&mut self, _: Detour) {
        unreachable!("no detour is selected for this target");
    }

    fn lower_fork(&mut self, Fork { test, yes, no }: Fork) {
        let flag = self.flag(&test);
        self.jump_if(flag, yes);
        self.cursor.push(JumpTo { target: no });
    }

    fn lower_switch(&mut self, Switch { index, targets, otherwise }: Switch) {
        self.load(AArch64::CALLEE, &Source::Value(index));
        self.arithmetic(Arithmetic::Subs, Xzr, AArch64::CALLEE, &Source::Integer(targets.len() as i64));
        self.jump_if(Flag::When(When::Hs), otherwise);
        self.cursor.push(JumpAmong { targets, scratch: X17 });
    }

    fn lower_exit_when(&mut self, ExitWhen { test }: ExitWhen) {
        let flag = self.flag(&test);
        self.exit_if(flag);
    }

    fn lower_set_when(&mut self, SetWhen { test }: SetWhen) {
        let when = self.test(&test);
        self.define(|this, to| this.emit(Instruction::Set { to, when }));
    }

    fn lower_move_when(&mut self, MoveWhen { test, yes, no }: MoveWhen) {
        let when = self.test(&test);
        let (yes, no) = (self.left(&yes), self.right(&no));
        self.define(|this, to| this.emit(Instruction::Select { to, yes, no, when }));
    }

    fn lower_move(&mut self, Move { source }: Move) {
        self.define(|this, to| this.load(to, &source));
    }

    fn lower_alu(&mut self, op: Alu) {
        self.alu(op);
    }

    fn lower_unary(&mut self, op: Unary) {
        self.unary(op);
    }

    fn lower_write(&mut self, Write { access, address, source }: Write) {
        self.store(&address, access, &source);
    }

    fn lower_bump(&mut self, Bump { address, by }: Bump) {
        let place = self.place(&address, 2);
        let access = |direction| Instruction::Access { direction, shift: 2, register: X16, place: place.clone() };
        self.emit(access(Direction::Load));
        if by.unsigned_abs() < 1 << 12 {
            self.emit(Instruction::Count { counter: X16, by: by as i16 });
        } else {
            self.arithmetic(Arithmetic::Add, X16, X16, &Source::Integer(by.into()));
            self.emit(Instruction::Count { counter: X16, by: 0 });
        }
        self.emit(access(Direction::Store));
        self.exit_if(Flag::When(When::Eq));
    }
}
