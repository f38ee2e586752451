use sengi_dialects::{Function, Ssa};
use sengi_passes::low::select_instructions::select_instructions;

fn skip_the_middle(func: Function<Ssa>) {
    select_instructions(func);
}

fn main() {}
