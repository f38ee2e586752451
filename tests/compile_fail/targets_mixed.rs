use sengi_dialects::location::Location;
use sengi_dialects::machine::Execute;
use sengi_dialects::target::{AArch64, X86_64, aarch64, x86_64};

fn main() {
    let _ = Location::<AArch64>::Register(x86_64::Register::Rax);
    let _ = Execute::<X86_64> { instruction: aarch64::Instruction::Return };
}
