use sengi_dialects::site::{Site, Sites};

fn revive(site: Site, sites: &mut Sites) -> Site {
    sites.retire(site);
    site
}

fn main() {}
