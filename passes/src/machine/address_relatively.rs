//! For object files: makes each symbol in a memory operand relative to the instruction, so that the code can be
//! loaded anywhere. `indirect_symbols` has left no other use of a symbol but calls.

use iced_x86::Register;
use sengi_dialects::machine::X86;
use sengi_dialects::verify::{Violation, require};
use sengi_dialects::x86::Field;
use sengi_dialects::{Function, Has, Machine};

pub fn address_relatively(mut func: Function<Machine>) -> Result<Function<Machine>, Violation> {
    for X86 { instruction: encodable } in func.insts_mut().filter_map(|inst| inst.op.get_mut()) {
        let Some((field @ (Field::Displacement | Field::Immediate), _)) = encodable.symbol else { continue };
        let registers = [encodable.instruction.memory_base(), encodable.instruction.memory_index()];
        require(field == Field::Displacement && registers == [Register::None; 2], || {
            format!("`{encodable}` needs a fixed address")
        })?;
        encodable.instruction.set_memory_base(Register::RIP);
    }
    Ok(func)
}
