//! What a path of a URL stands for. It is resolved as `php -S` resolves it, and then held against what may be served.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use sengi_core::abi::program::EmbeddedFile;
use sengi_core::{include, program};
use sengi_files::os_path;

use crate::access;
use crate::options::Options;

const INDEXES: [&str; 2] = ["index.php", "index.html"];
/// A file that has one of these anywhere among its extensions holds PHP, as `config.php.bak` does.
const SOURCE_EXTENSIONS: [&str; 6] = ["inc", "phar", "php", "phpt", "phtml", "pht"];
/// The one hidden folder that is meant for clients.
const WELL_KNOWN: &str = ".well-known";

pub struct Site {
    pub document_root: PathBuf,
    scripts: BTreeSet<&'static Path>,
    embedded: BTreeMap<&'static Path, &'static EmbeddedFile>,
    /// Those that hold any of these, whether or not the disk still has them.
    folders: BTreeSet<&'static Path>,
    runs_any_script: bool,
    follows_links: bool,
}

pub enum Target {
    Script(Script),
    File(PathBuf),
    Forbidden,
    Missing,
}

pub struct Script {
    pub path: PathBuf,
    /// Its path in URLs.
    pub name: Vec<u8>,
    /// What the URL has after that.
    pub rest: Vec<u8>,
}

/// The names in a path that has been decoded, with `.` and `..` worked out. Nothing climbs above the start.
fn segments(path: &[u8]) -> Vec<&[u8]> {
    let mut segments = Vec::new();
    for segment in path.split(|&byte| byte == b'/') {
        match segment {
            b"" | b"." => {}
            b".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    segments
}

fn is_script(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("php"))
}

fn holds_source(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().as_bytes().to_ascii_lowercase();
    let mut extensions = name.split(|&byte| byte == b'.').skip(1);
    extensions.any(|extension| {
        // Versions and editors add digits, `s`, `~` and the like.
        let letters = extension.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        extension.starts_with(b"phps")
            || SOURCE_EXTENSIONS.iter().any(|known| known.as_bytes() == &extension[..letters])
    })
}

impl Site {
    pub fn new(options: &Options) -> Site {
        let overview = program::overview();
        let document_root =
            [program::root().unwrap_or_default(), program::document_root().unwrap_or_default()].concat();
        let scripts: BTreeSet<_> =
            overview.units.iter().filter(|unit| !unit.is_prelude).map(|unit| os_path(&unit.path)).collect();
        let whole_files = overview.files.iter().filter(|file| file.withheld == 0);
        let embedded: BTreeMap<_, _> = whole_files.map(|file| (os_path(&file.path), file)).collect();
        Site {
            document_root: os_path(&document_root).components().collect(),
            folders: scripts.iter().chain(embedded.keys()).flat_map(|file| file.ancestors().skip(1)).collect(),
            scripts,
            embedded,
            runs_any_script: options.runs_any_script,
            follows_links: options.follows_links,
        }
    }

    pub fn embedded(&self, file: &Path) -> Option<&'static [u8]> {
        self.embedded.get(file).map(|file| program::contents_of(file))
    }

    pub fn read(&self, file: &Path) -> std::io::Result<Vec<u8>> {
        fs::read(file).or_else(|cause| self.embedded(file).map(<[u8]>::to_vec).ok_or(cause))
    }

    fn is_file(&self, path: &Path) -> bool {
        self.scripts.contains(path) || self.embedded.contains_key(path) || path.is_file()
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.folders.contains(path) || path.is_dir()
    }

    /// `path` has been decoded.
    pub fn resolve(&self, path: &[u8]) -> Target {
        let segments = segments(path);
        let (mut found, mut used) = (self.document_root.clone(), 0);
        let mut is_file = false;
        for segment in &segments {
            let next = found.join(os_path(segment));
            is_file = self.is_file(&next);
            if is_file || self.is_folder(&next) {
                (found, used) = (next, used + 1);
            } else {
                break;
            }
            if is_file {
                break;
            }
        }
        if !is_file {
            match INDEXES.into_iter().map(|index| found.join(index)).find(|index| self.is_file(index)) {
                Some(index) => found = index,
                None => return Target::Missing,
            }
        }
        if !is_script(&found) {
            return if self.may_send(&found) { Target::File(found) } else { Target::Forbidden };
        }
        if !self.may_run(&found) {
            return Target::Forbidden;
        }
        let mut rest: Vec<u8> = segments[used..].iter().flat_map(|segment| [b"/", *segment].concat()).collect();
        if path.ends_with(b"/") && (is_file || !rest.is_empty()) {
            rest.push(b'/');
        }
        let name = [b"/", found.strip_prefix(&self.document_root).unwrap_or(&found).as_os_str().as_bytes()].concat();
        Target::Script(Script { path: found, name, rest })
    }

    /// Whether a file lies under the document root, is not hidden, and is not barred by an `.htaccess`.
    fn is_public(&self, file: &Path) -> bool {
        let Ok(inside) = file.strip_prefix(&self.document_root) else { return false };
        let is_hidden = |name: &std::ffi::OsStr| name.as_bytes().starts_with(b".") && name != WELL_KNOWN;
        !inside.iter().any(is_hidden) && access::allows(self, file)
    }

    /// Whether clients may start a script.
    pub fn may_run(&self, script: &Path) -> bool {
        if !is_script(script) || !self.is_public(script) {
            return false;
        }
        if self.scripts.contains(script) {
            return true;
        }
        let compiled =
            include::unit_at(script.as_os_str().as_bytes()).map(|unit| os_path(&program::unit(unit).path).to_owned());
        let on_disk = || if self.runs_any_script { script.canonicalize().ok() } else { None };
        let Some(real) = compiled.or_else(on_disk) else {
            return false;
        };
        // A link gives a script a second name, and the rules hold for the real one too.
        !real.starts_with(&self.document_root) || self.is_public(&real)
    }

    fn may_send(&self, file: &Path) -> bool {
        if holds_source(file) || self.scripts.contains(file) || !self.is_public(file) {
            return false;
        }
        // A link gives a file a second name, and the rules hold for the real one too.
        let (Ok(real), Ok(real_root)) = (file.canonicalize(), self.document_root.canonicalize()) else {
            return self.embedded.contains_key(file);
        };
        !holds_source(&real)
            && match real.strip_prefix(real_root).map(|inside| self.document_root.join(inside)) {
                Ok(other) => other == file || self.is_public(&other),
                Err(_) => self.follows_links,
            }
    }
}

/// The most bytes that a request's body may have.
pub fn largest_body() -> u64 {
    let setting = sengi_core::setting::Setting::named(b"post_max_size").map_or(0, |setting| setting.int());
    u64::try_from(setting).ok().filter(|&size| size > 0).unwrap_or(u64::MAX)
}
