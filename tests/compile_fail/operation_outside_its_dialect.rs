use sengi_dialects::memops::Retain;
use sengi_dialects::ssa;

fn retain_too_early(retain: Retain) -> ssa::Op {
    ssa::Op::Retain(retain)
}

fn main() {}
