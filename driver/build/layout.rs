//! Has the linker keep apart the crates that a program may do without.
//!
//! The runtime's own crates under `library`, `extensions` and `late` are *packages*. Crates that the same packages depend on
//! form a *group*, which gets sections of its own. No crate refers to one that it does not depend on, so a program that
//! needs none of a group's packages never touches those sections, and the compiler leaves their bytes out. Nothing moves.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

type Names = BTreeSet<String>;

/// The direct dependencies of each crate, by the name of its library.
pub struct Graph {
    edges: BTreeMap<String, Names>,
    /// The image's direct dependencies, each with the name of its package.
    packages: BTreeMap<String, String>,
}

/// The crates, by the packages that need them.
pub struct Groups(BTreeMap<Names, Names>);

/// What every program has.
const CORE: &str = "sengi_core";

/// The members of the C library that only packages use, as patterns. They form one more group, which every package needs.
const NAME_LOOKUP: [&str; 8] =
    ["getaddrinfo.o", "gethst*.o", "getnameinfo.o", "ifaddrs.o", "ns_*.o", "nscd_*.o", "res_*.o", "resolv_*.o"];
const FLOAT_PARSING: [&str; 4] = ["strtod_l.o", "strtof128_l.o", "strtof_l.o", "strtold_l.o"];
/// Each has a variant for every kind of processor. The plain one also holds the code that chooses at start-up, so that code stays.
const TRIGONOMETRY: [&str; 5] = ["e_asin", "e_atan2", "s_atan", "s_sin", "s_tan"];

/// The prefix of a group's output section, the input sections that go there, and the linker's section that it follows.
const KINDS: [(&str, &str, &str); 3] = [
    (".rodata", ".rodata .rodata.*", ".rodata"),
    (".text", ".text .text.*", ".text"),
    (".data", ".data.rel.ro .data.rel.ro.* .data .data.*", ".data"),
];

impl Graph {
    /// Reads what `cargo tree --prefix=depth --format=' {lib} {p}'` prints. Two versions of a crate count as one.
    pub fn parse(tree: &str) -> Graph {
        let mut graph = Graph { edges: BTreeMap::new(), packages: BTreeMap::new() };
        let mut ancestors: Vec<&str> = Vec::new();
        for line in tree.lines() {
            let [depth, library, package, ..] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
            ancestors.truncate(depth.parse().expect("a line starts with its depth"));
            match ancestors[..] {
                [] => {}
                [_] => _ = graph.packages.insert(library.into(), package.into()),
                [.., parent] => _ = graph.edges.entry(parent.into()).or_default().insert(library.into()),
            }
            ancestors.push(library);
        }
        graph
    }

    /// A crate and all that it depends on.
    fn closure(&self, library: &str) -> Names {
        let (mut found, mut waiting) = (Names::new(), vec![library]);
        while let Some(next) = waiting.pop() {
            if found.insert(next.into()) {
                waiting.extend(self.edges.get(next).into_iter().flatten().map(String::as_str));
            }
        }
        found
    }

    pub fn groups(&self) -> Groups {
        let common = self.closure(CORE);
        let mut users = BTreeMap::<String, Names>::new();
        for (library, package) in &self.packages {
            for dependency in self.closure(library).difference(&common) {
                users.entry(dependency.clone()).or_default().insert(package.clone());
            }
        }
        let mut groups = BTreeMap::<Names, Names>::new();
        for (library, packages) in users {
            groups.entry(packages).or_default().insert(library);
        }
        Groups(groups)
    }
}

impl Groups {
    pub fn linker_script(&self) -> String {
        // The C start-up code hands the unwind tables to these if they exist, and a program mostly has no such tables.
        let mut script = String::from("__register_frame_info = 0;\n__deregister_frame_info = 0;\n");
        // Nothing of a group may run unasked. OpenSSL has such code, and runs it again when it is first used.
        script += "SECTIONS { /DISCARD/ : { */deps/*.rlib:*(.init .init_array) } } INSERT AFTER .text;\n";
        for (prefix, inputs, predecessor) in KINDS {
            script += "SECTIONS {\n";
            for (number, libraries) in self.0.values().enumerate() {
                // The folder tells these from the standard library's copies of the same crates.
                let patterns: String =
                    libraries.iter().map(|name| format!("*/deps/lib{name}-*.rlib:*({inputs}) ")).collect();
                _ = writeln!(script, "  {prefix}.group.{number} : {{ {patterns}}}");
            }
            _ = writeln!(script, "  {prefix}.group.{} : {{ {} }}", self.0.len(), c_library_patterns(prefix));
            _ = writeln!(script, "}} INSERT AFTER {predecessor};");
        }
        script
    }

    /// A line for each group, with the packages that need it. One whose own crate is in the group has a `*` before it.
    pub fn table(&self) -> String {
        let mut table = String::new();
        for (packages, libraries) in &self.0 {
            for package in packages {
                let mark = if libraries.contains(&package.replace('-', "_")) { "*" } else { "" };
                _ = write!(table, "{mark}{package} ");
            }
            table += "\n";
        }
        let packages: BTreeSet<_> =
            self.0.keys().flatten().filter(|package| package.replace('-', "_") != CORE).collect();
        for package in packages {
            _ = write!(table, "{package} ");
        }
        table + "\n"
    }
}

/// The input sections of one kind that go to the C library's group.
fn c_library_patterns(section: &str) -> String {
    let variants = match section {
        ".text" => "-*.o",
        ".rodata" => "*.o",
        _ => return String::new(),
    };
    let general: String =
        NAME_LOOKUP.iter().chain(&FLOAT_PARSING).map(|member| format!("*/libc.a:{member}({section}) ")).collect();
    let trigonometry = TRIGONOMETRY.map(|member| format!("*/libm*.a:{member}{variants}({section}) "));
    general + &trigonometry.concat()
}
