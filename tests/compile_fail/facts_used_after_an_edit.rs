use sengi_dialects::Ssa;
use sengi_dialects::site::AllocSiteId;
use sengi_passes::generic::dead_code::dead_code;
use sengi_passes::ssa::infer_lifetimes::WithLifetimes;

fn ask_afterwards(func: WithLifetimes<Ssa>, site: AllocSiteId) {
    let lifetimes = &func.facts().lifetime;
    func.edit(|func, _| dead_code(func));
    lifetimes.of(site);
}

fn main() {}
