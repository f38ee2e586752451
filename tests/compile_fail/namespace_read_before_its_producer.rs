use sengi_dialects::Ssa;
use sengi_dialects::facts::Analyzed;
use sengi_dialects::site::AllocSiteId;

fn ask_too_early(func: Analyzed<Ssa>, site: AllocSiteId) {
    func.facts().lifetime.of(site);
}

fn main() {}
