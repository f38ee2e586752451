//! For object files: any callee may be a variadic C function, which expects `al` to bound the number of vector
//! registers that hold arguments. The bound need not be tight.

use iced_x86::{Code, Instruction, Register};
use sengi_dialects::machine::X86;
use sengi_dialects::x86::Encodable;
use sengi_dialects::{Function, Has, Inst, Machine};

const VECTOR_ARGUMENTS: u32 = 8;

pub fn count_vector_arguments(mut func: Function<Machine>) -> Function<Machine> {
    for block in func.block_ids() {
        for mut inst in std::mem::take(&mut func[block].insts) {
            let origin = inst.origin;
            let mut add = |instruction: Result<Instruction, _>| {
                let instruction = Encodable { instruction: instruction.expect("the operands fit"), symbol: None };
                func[block].insts.push(Inst::new(X86 { instruction }, origin));
            };
            if let Some(X86 { instruction: call }) = inst.op.get_mut()
                && call.is_call()
            {
                if call.instruction.op0_register() == Register::RAX {
                    add(Instruction::with2(Code::Mov_r64_rm64, Register::R11, Register::RAX));
                    call.instruction.set_op0_register(Register::R11);
                }
                add(Instruction::with2(Code::Mov_r32_imm32, Register::EAX, VECTOR_ARGUMENTS));
            }
            func[block].insts.push(inst);
        }
    }
    func
}
