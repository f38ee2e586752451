//! Fixes the frame, and spells each pattern out as instructions.
//!
//! From the frame pointer down lie the allocs, the saved registers and the slots; outgoing arguments lie at the stack
//! pointer. Any operand may turn out to be in a slot, so `rax`, the policy's spare register, `xmm14` and `xmm15` are
//! kept free to load it.

use iced_x86::{Code, Instruction, Register as X};
use sengi_dialects::function::Values;
use sengi_dialects::machine::{self, JumpAmong, JumpIf, JumpTo, Lower};
use sengi_dialects::physical::*;
use sengi_dialects::word::Width;
use sengi_dialects::x86::{Encodable, Field, Flag, Location, Register, Schedule, Source, Step};
use sengi_dialects::{Block, Function, Machine, Value};

use self::comparisons::conditional;
use self::operands::{Operand, Place, low_half};
use crate::generic::editor::Cursor;
use crate::physical::allocation::{Allocation, Lanes, lanes_by_block};
use crate::physical::policy::Policy;
use crate::physical::verify_allocation::Verified;

mod arithmetic;
mod comparisons;
mod operands;

pub use operands::SYMBOL_BIAS;
pub(super) use operands::named;

const PAGE: u32 = 4096;

pub fn lay_out_frames(verified: Verified) -> Function<Machine> {
    let allocation = verified.into_allocation();
    let policy = allocation.applied_policy();
    let Allocation { func: mut physical, widths, regions, preserved, slots, .. } = allocation;
    let steps = physical.insts().filter_map(|inst| inst.get::<Dispatch>()).flat_map(|call| &call.before.0);
    let outgoing = steps.map(|step| match step {
        Step::Copy { to: Location::Outgoing(index), .. } | Step::Materialize { to: Location::Outgoing(index), .. } => {
            index + 1
        }
        _ => 0,
    });
    let (allocs, words) = (physical.frame_size, preserved.len() as u32 + slots + outgoing.max().unwrap_or(0));
    physical.frame_size = (allocs + 8 * words).next_multiple_of(16);

    let lanes = lanes_by_block(&physical, &regions);
    let homes = std::mem::take(&mut physical.values);
    let (func, mut bodies) = physical.reopen(Values::new());
    let mut writer = Writer {
        cursor: Cursor::new(func),
        homes,
        widths,
        lanes: Lanes::default(),
        policy,
        spare: operands::named(policy.spare()),
        allocs,
        saved: preserved,
        result: None,
        exit: None,
    };
    writer.prologue();
    for block in writer.cursor.func.block_ids() {
        writer.cursor.block = block;
        writer.cursor.func[block].parameters.clear();
        writer.lanes.clone_from(lanes[block]);
        for inst in std::mem::take(&mut bodies[block]) {
            (writer.result, writer.exit, writer.cursor.origin) =
                (inst.results.first().copied(), inst.exit, inst.origin);
            writer.lower(inst.op);
        }
    }
    writer.cursor.func
}

struct Writer {
    cursor: Cursor<Machine>,
    homes: Values<Location>,
    widths: Values<Width>,
    /// Of the block that is being lowered.
    lanes: Lanes,
    policy: Policy,
    spare: X,
    /// The bytes that the allocs take.
    allocs: u32,
    /// The callee-saved registers that the entry's moves keep, each in its `save_place`.
    saved: Vec<Register>,
    /// Of the instruction that is being lowered.
    result: Option<Value>,
    exit: Option<Block>,
}

impl Writer {
    fn plain(&mut self, code: Code) {
        self.cursor
            .push(machine::X86 { instruction: Encodable { instruction: Instruction::with(code), symbol: None } });
    }

    fn save_place(&self, index: usize) -> Operand {
        Operand::Memory(Place::framed(-(self.allocs as i32 + 8 * (index as i32 + 1))))
    }

    fn prologue(&mut self) {
        self.emit(Code::Push_r64, &[X::RBP.into()]);
        self.emit(Code::Mov_r64_rm64, &[X::RBP.into(), X::RSP.into()]);
        // Touching each page in turn keeps a large frame from stepping over the stack's guard page.
        for depth in (PAGE..=self.cursor.func.frame_size).step_by(PAGE as usize) {
            self.emit(Code::Test_rm64_r64, &[Operand::Memory(Place::framed(-(depth as i32))), X::RAX.into()]);
        }
        if self.cursor.func.frame_size > 0 {
            self.with_immediate(
                [Code::Sub_rm64_imm8, Code::Sub_rm64_imm32],
                X::RSP.into(),
                self.cursor.func.frame_size as i32,
            );
        }
    }

    fn run(&mut self, Schedule(steps): Schedule) {
        for step in steps {
            match step {
                Step::Copy { to, from } => self.copy(self.at(to), self.at(from)),
                Step::Park { scratch, from } => self.copy(scratch.into(), self.at(from)),
                Step::Materialize { to, source } => self.materialize(self.at(to), &source),
            }
        }
    }

    fn jump_if(&mut self, flag: Flag, target: Block) {
        self.cursor.emit_all(JumpIf { flag }, [], Some(target));
    }

    fn result(&self) -> Operand {
        self.home(self.result.expect("the pattern has a result"))
    }
}

impl Lower for Writer {
    fn carry(&mut self, op: machine::Op) {
        self.cursor.push(op);
    }

    fn lower_unreachable(&mut self, _: Unreachable) {
        self.plain(Code::Ud2);
    }

    fn lower_edge(&mut self, Edge { target, moves, .. }: Edge) {
        self.run(moves);
        self.cursor.push(JumpTo { target });
    }

    fn lower_epilogue(&mut self, Epilogue { moves, .. }: Epilogue) {
        self.run(moves);
        self.plain(Code::Leaveq);
        self.plain(Code::Retnq);
    }

    fn lower_dispatch(&mut self, Dispatch { callee, before, after, .. }: Dispatch) {
        self.run(before);
        match callee.symbol().cloned() {
            Some(symbol) => {
                let instruction = Instruction::with_branch(Code::Call_rel32_64, 0).expect("a call takes a target");
                self.cursor.push(machine::X86 {
                    instruction: Encodable { instruction, symbol: Some((Field::Branch, symbol)) },
                });
            }
            None => self.emit(Code::Call_rm64, &[Register::CALLEE.into()]),
        }
        self.run(after);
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
        self.cursor.push(JumpAmong { targets, scratch: self.policy.spare() });
    }

    fn lower_exit_when(&mut self, ExitWhen { test }: ExitWhen) {
        let flag = self.test(&test);
        self.exit.into_iter().for_each(|exit| self.jump_if(flag, exit));
    }

    fn lower_set_when(&mut self, SetWhen { test }: SetWhen) {
        let flag = self.test(&test);
        self.emit(conditional(Code::Seto_rm8, 1, flag), &[X::AL.into()]);
        self.define(X::RAX, |this, work| this.emit(Code::Movzx_r32_rm8, &[low_half(work).into(), X::AL.into()]));
    }

    fn lower_move_when(&mut self, MoveWhen { test, yes, no }: MoveWhen) {
        let flag = self.test(&test);
        let (flag, yes, no) = if self.is_in_result(&yes) { (flag.negated(), no, yes) } else { (flag, yes, no) };
        // Nothing here touches the flags.
        let chosen = self.register_or_memory(&yes, self.spare);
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
        self.exit.into_iter().for_each(|exit| self.jump_if(Flag::Equal, exit));
    }
}
