//! Says what takes the space in an executable.

use std::collections::BTreeMap;

use sengi_abi::program::Callee;

use crate::link::Program;

/// A folder that has one of these is a package, as Composer or a distribution installs it.
const MARKERS: [&str; 2] = ["composer.json", "autoload.php"];

/// The code of each package, the embedded files, and the rest; the largest first.
pub fn by_package(program: &Program<'_>, total: usize) -> Vec<(String, usize)> {
    let declarations = &program.world.declarations;
    let mut by_unit = BTreeMap::<_, usize>::new();
    for code in program.code {
        if let Some(function) = code.positions.first().and_then(|first| Callee::from_code(first.callee).function()) {
            *by_unit.entry(declarations.function(function).unit).or_default() += code.bytes.len();
        }
    }
    let mut sizes = BTreeMap::<_, usize>::new();
    for (unit, size) in by_unit.into_iter().filter(|&(unit, _)| !declarations.unit(unit).is_prelude) {
        let path = program.loaded.root.source_of(&declarations.unit(unit).path);
        let package = path.ancestors().skip(1).find(|folder| MARKERS.iter().any(|name| folder.join(name).exists()));
        *sizes.entry(package.or(path.parent()).unwrap_or(&path).display().to_string()).or_default() += size;
    }
    sizes.insert("(embedded files)".into(), program.loaded.files.iter().map(|file| file.contents.len()).sum());
    sizes.insert("(the runtime, constants and tables)".into(), total - sizes.values().sum::<usize>());
    let mut sizes: Vec<_> = sizes.into_iter().filter(|&(_, size)| size > 0).collect();
    sizes.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
    sizes
}
