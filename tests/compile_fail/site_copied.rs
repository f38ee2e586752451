use sengi_dialects::site::Site;

fn share(site: Site) -> (Site, Site) {
    (site, site)
}

fn main() {}
