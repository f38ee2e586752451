use sengi_passes::ssa::inline_small::{Inlinable, inline_small};
use sengi_passes::ssa::stage::{Specialized, Staged};

fn inline_too_late(func: Staged<Specialized>, inlinable: &Inlinable) {
    inline_small(func, inlinable);
}

fn main() {}
