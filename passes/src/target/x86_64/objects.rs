//! Makes a function fit an object file.

use iced_x86::{Code, Instruction, Register};
use sengi_dialects::machine::Execute;
use sengi_dialects::target::X86_64;
use sengi_dialects::target::x86_64::{Encodable, Field};
use sengi_dialects::verify::{Violation, require};
use sengi_dialects::{Function, Has, Inst, Machine};

const VECTOR_ARGUMENTS: u32 = 8;

/// Makes each symbol in a memory operand relative to the instruction, so that the code can be loaded anywhere.
/// `indirect_symbols` has left no other use of a symbol but calls.
pub fn address_relatively(mut func: Function<Machine<X86_64>>) -> Result<Function<Machine<X86_64>>, Violation> {
    for Execute { instruction: encodable } in func.insts_mut().filter_map(|inst| inst.op.get_mut()) {
        let Some((field @ (Field::Displacement | Field::Immediate), _)) = encodable.symbol else { continue };
        let registers = [encodable.instruction.memory_base(), encodable.instruction.memory_index()];
        require(field == Field::Displacement && registers == [Register::None; 2], || {
            format!("`{encodable}` needs a fixed address")
        })?;
        encodable.instruction.set_memory_base(Register::RIP);
    }
    Ok(func)
}

/// Any callee may be a variadic C function, which expects `al` to bound the number of vector registers that hold
/// arguments. The bound need not be tight.
pub fn count_vector_arguments(mut func: Function<Machine<X86_64>>) -> Function<Machine<X86_64>> {
    for block in func.block_ids() {
        for mut inst in std::mem::take(&mut func[block].insts) {
            let origin = inst.origin;
            let mut add = |instruction: Result<Instruction, _>| {
                let instruction = Encodable { instruction: instruction.expect("the operands fit"), symbol: None };
                func[block].insts.push(Inst::new(Execute { instruction }, origin));
            };
            if let Some(Execute { instruction: call }) = inst.op.get_mut()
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
