//! Which packages of the runtime a program gets.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use sengi_abi::package::Package;

use super::DESCRIPTION;
use crate::Error;

/// The packages that are no part of PHP's library.
pub const MACHINERY: [Package; 2] = [Package::CHAIN, Package::SERVER];
/// How the name of a package starts that `--extensions` can leave out.
const OPTIONAL: &str = "sengi-ext-";

/// Crates that have sections of their own in the image.
struct Group {
    /// The packages whose own crates are among them.
    members: Vec<&'static str>,
    needed_by: Vec<Package>,
}

/// By the number in the names of their sections.
static GROUPS: LazyLock<Vec<Group>> = LazyLock::new(|| {
    let group = |line: &'static str| Group {
        members: line.split_whitespace().filter_map(|name| name.strip_prefix('*')).collect(),
        needed_by: line.split_whitespace().map(|name| Package::named(name.trim_start_matches('*'))).collect(),
    };
    include_str!(concat!(env!("OUT_DIR"), "/runtime.groups")).lines().map(group).collect()
});

fn package_names() -> impl Iterator<Item = &'static str> {
    GROUPS.iter().flat_map(|group| group.members.iter().copied())
}

/// Whether there is an extension of this name that a program can leave out.
pub fn is_optional(extension: &str) -> bool {
    package_names().filter_map(|name| name.strip_prefix(OPTIONAL)).any(|name| name.eq_ignore_ascii_case(extension))
}

/// A set of packages that has all that they depend on.
#[derive(Clone)]
pub struct Selection(BTreeSet<Package>);

impl Selection {
    pub fn of(wanted: impl IntoIterator<Item = Package>) -> Selection {
        let mut waiting: Vec<_> = wanted.into_iter().chain([Package::CORE]).collect();
        let mut packages = BTreeSet::new();
        while let Some(package) = waiting.pop() {
            if !packages.insert(package) {
                continue;
            }
            for group in GROUPS.iter().filter(|group| group.needed_by.contains(&package)) {
                waiting.extend(group.members.iter().map(|name| Package::named(name)));
            }
            for part in DESCRIPTION.prelude.parts.iter().filter(|part| part.package == package) {
                waiting.extend(&part.needs);
            }
        }
        Selection(packages)
    }

    /// The library with the extensions of these names, or else with all.
    pub fn with_extensions(names: Option<&[String]>) -> Result<Selection, Error> {
        if let Some(name) = names.into_iter().flatten().find(|name| !crate::has_extension(name)) {
            return Err(Error::UnknownExtension { name: name.clone() });
        }
        let is_wanted = |package: &&str| match (package.strip_prefix(OPTIONAL), names) {
            (Some(extension), Some(names)) => names.iter().any(|name| name.eq_ignore_ascii_case(extension)),
            _ => !MACHINERY.contains(&Package::named(package)),
        };
        Ok(Selection::of(package_names().filter(is_wanted).map(Package::named)))
    }

    pub fn with(self, package: Package) -> Selection {
        Selection::of(self.0.into_iter().chain([package]))
    }

    pub fn has(&self, package: Package) -> bool {
        self.0.contains(&package)
    }

    /// Whether it has all of PHP's library, and is not a server.
    pub fn is_usual(&self) -> bool {
        !self.has(Package::SERVER) && self.left_out().iter().all(|package| MACHINERY.contains(package))
    }

    /// Sorted.
    pub fn left_out(&self) -> Vec<Package> {
        let all: BTreeSet<_> = package_names().map(Package::named).collect();
        all.difference(&self.0).copied().collect()
    }

    /// Whether the program needs the section of the image that has this name.
    pub fn needs_section(&self, name: &str) -> bool {
        let group = name.split_once(".group.").and_then(|(_, number)| GROUPS.get(number.parse::<usize>().ok()?));
        group.is_none_or(|group| group.needed_by.iter().any(|&package| self.has(package)))
    }
}
