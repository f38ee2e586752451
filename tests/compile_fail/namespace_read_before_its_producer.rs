use sengi_dialects::facts::Facts;
use sengi_dialects::site::SiteIndex;

fn ask_too_early(facts: Facts, site: SiteIndex) {
    facts.escape.class(site);
}

fn main() {}
