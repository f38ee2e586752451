use sengi_dialects::facts::Analyzed;
use sengi_dialects::{Function, Ssa};
use sengi_passes::ssa::infer_lifetimes::WithLifetimes;

fn transplant(donor: WithLifetimes<Ssa>, other: Function<Ssa>) -> WithLifetimes<Ssa> {
    donor.edit(|_, facts| Analyzed::from(other).with_lifetime(|_| facts.lifetime))
}

fn main() {}
