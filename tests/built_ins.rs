//! Holds the runtime's manifest against the list in `docs/built-ins.md`, and against the names that PHP has.
//! `UPDATE_EXPECT=1` rewrites that list and the one of missing names.

use std::collections::{BTreeMap, BTreeSet};

use expect_test::expect_file;
use sengi_abi::manifest::{BuiltinFlags, Manifest};
use sengi_abi::package::Package;

/// The page's text up to here is written by hand.
const HEADING: &str = "## Functions\n";

fn manifest() -> Manifest {
    let description = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.description"));
    sengi_abi::program::decode(description)
}

fn table(title: &str, names: impl Iterator<Item = (String, String)>) -> String {
    let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
    for (group, name) in names {
        groups.entry(group).or_default().insert(format!("`{name}`"));
    }
    let row = |(group, names): (String, BTreeSet<String>)| {
        format!("| {group} | {} | {} |\n", names.len(), Vec::from_iter(names).join(" "))
    };
    format!("\n| {title} | Count | Names |\n|---|--:|---|\n{}", groups.into_iter().map(row).collect::<String>())
}

fn functions(manifest: &Manifest) -> impl Iterator<Item = (String, String)> {
    let functions =
        manifest.builtins.iter().filter(|it| it.class.is_none() && !it.flags.contains(BuiltinFlags::HIDDEN));
    functions.map(|function| (function.extension.to_string(), function.name.to_string()))
}

/// By the crate whose prelude declares them.
fn classes(manifest: &Manifest) -> impl Iterator<Item = (String, String)> {
    manifest.prelude.iter().flat_map(|file| {
        let (path, source) = (file.name.to_string(), file.source.to_string());
        let origin = path.trim_start_matches("sengi-").split('/').next().unwrap_or_default().to_owned();
        let is_hidden = move |name: &str| {
            let mut declarations =
                source.split("\n#[\\Sengi\\Hidden]\n").skip(1).filter_map(|rest| rest.split('{').next());
            declarations.any(|head| {
                let mut words =
                    head.split_whitespace().skip_while(|word| !["class", "interface", "trait", "enum"].contains(word));
                words.nth(1) == name.rsplit('\\').next()
            })
        };
        file.classes
            .iter()
            .map(ToString::to_string)
            .filter(move |name| !is_hidden(name))
            .map(move |name| (origin.clone(), name))
    })
}

#[test]
fn the_page_lists_every_built_in() {
    let (manifest, page) = (manifest(), expect_file!["../docs/built-ins.md"]);
    let text = page.data();
    let (introduction, _) = text.split_once(HEADING).expect("the page has the heading");
    let (functions, classes) = (table("Extension", functions(&manifest)), table("Library", classes(&manifest)));
    page.assert_eq(&format!("{introduction}{HEADING}{functions}\n## Classes\n{classes}"));
}

#[test]
fn no_name_is_registered_twice() {
    let manifest = manifest();
    let mut names = BTreeSet::new();
    for builtin in &manifest.builtins {
        assert!(names.insert((builtin.class.clone(), builtin.name.lowercase())), "{}", builtin.name);
    }
    let mut constants = BTreeSet::new();
    for name in manifest.constants.iter().map(|constant| &constant.name) {
        assert!(constants.insert(name), "{name}");
    }
}

/// The php that `names/list.php` ran on was built without these.
const UNLISTED: [Package; 4] = [
    Package::SERVER,
    Package::named("sengi-ext-gd"),
    Package::named("sengi-ext-mysqli"),
    Package::named("sengi-ext-pdo_mysql"),
];

/// `names/php.txt` has what PHP 8.5's `ReflectionExtension` lists: on each line an extension, a kind and some names.
#[test]
fn only_the_known_names_of_php_are_missing() {
    let mut manifest = manifest();
    manifest.builtins.retain(|builtin| !UNLISTED.contains(&builtin.package));
    manifest.prelude.retain(|file| !UNLISTED.contains(&file.package));
    manifest.constants.retain(|constant| !UNLISTED.contains(&constant.package));
    let mut provided = BTreeSet::new();
    provided.extend(functions(&manifest).map(|(_, name)| ("function", name)));
    provided.extend(classes(&manifest).map(|(_, name)| ("class", name)));
    provided.extend(manifest.constants.iter().map(|constant| ("constant", constant.name.to_string())));

    let mut missing = String::new();
    for line in include_str!("names/php.txt").lines() {
        let mut words = line.split(' ');
        let (extension, kind) = (words.next().unwrap(), words.next().unwrap());
        for name in words {
            let key = if kind == "function" { name.to_lowercase() } else { name.to_owned() };
            if !provided.remove(&(kind, key)) {
                missing += &format!("{extension} {kind} {name}\n");
            }
        }
    }
    expect_file!["names/missing.txt"].assert_eq(&missing);
    assert_eq!(
        provided,
        [("function", "ob_iconv_handler".into())].into(),
        "PHP has that only as a handler, and not the others"
    );
}
