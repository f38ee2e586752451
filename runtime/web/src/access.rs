//! Reads from `.htaccess` files whether a file may be had. Applications keep their private data so.
//!
//! Only the directives about access count. One that admits some clients and not others admits none here, since the
//! server knows neither their passwords nor, behind a proxy, their addresses.

use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use sengi_files::wildcard;

use crate::site::Site;

/// The file must lie under the document root. The last folder on the way that has a say decides.
pub fn allows(site: &Site, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().as_bytes();
    let folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(&site.document_root));
    let mut rulings = Vec::new();
    for folder in folders {
        match site.read(&folder.join(".htaccess")) {
            Ok(text) => rulings.push(Rulings::of(&String::from_utf8_lossy(&text), name)),
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(_) => return false,
        }
    }
    // What is said of certain files overrides all that is said of folders.
    let by_name = rulings.iter().find_map(|rulings| rulings.by_name.allows());
    by_name.or_else(|| rulings.iter().find_map(|rulings| rulings.general.allows())).unwrap_or(true)
}

/// What one file says.
#[derive(Default)]
struct Rulings {
    general: Ruling,
    /// In the `<Files>` sections that fit.
    by_name: Ruling,
}

#[derive(Default)]
struct Ruling {
    grants: bool,
    denies: bool,
    /// Under `Order deny,allow`, which is the default, `Allow from all` outweighs a denial.
    denial_is_last: bool,
    is_denied_by_host: bool,
    is_allowed_by_host: bool,
}

impl Ruling {
    fn allows(&self) -> Option<bool> {
        let by_host = match self.denial_is_last {
            true => Some(self.is_allowed_by_host && !self.is_denied_by_host),
            false => (self.is_allowed_by_host || self.is_denied_by_host).then_some(self.is_allowed_by_host),
        };
        let by_requirement = (self.grants || self.denies).then_some(!self.denies);
        by_host.into_iter().chain(by_requirement).reduce(|first, second| first && second)
    }

    fn take(&mut self, words: &[&str]) {
        match words {
            ["require", "all", "granted"] => self.grants = true,
            ["require", "not", ..] => {}
            ["require", ..] => self.denies = true,
            ["order", first, ..] => self.denial_is_last = !first.starts_with("deny"),
            ["deny", "from", "all"] => self.is_denied_by_host = true,
            ["allow", "from", "all"] => self.is_allowed_by_host = true,
            _ => {}
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    General,
    ThisFile,
    OtherFiles,
}

impl Rulings {
    fn of(text: &str, name: &[u8]) -> Rulings {
        let (mut rulings, mut section) = (Rulings::default(), Section::General);
        for line in text.trim_start_matches('\u{FEFF}').lines().map(str::trim) {
            let lowercase = line.to_ascii_lowercase();
            let words: Vec<_> = lowercase.split_whitespace().collect();
            match (words.first().copied().unwrap_or_default(), section) {
                ("<files" | "<filesmatch", _) => {
                    section = if fits(line, name) { Section::ThisFile } else { Section::OtherFiles }
                }
                ("</files>" | "</filesmatch>", _) => section = Section::General,
                (_, Section::General) => rulings.general.take(&words),
                (_, Section::ThisFile) => rulings.by_name.take(&words),
                (_, Section::OtherFiles) => {}
            }
        }
        rulings
    }
}

/// Whether a line such as `<Files "*.log">` or `<FilesMatch "\.log$">` is about a name. One that cannot be read is.
fn fits(line: &str, name: &[u8]) -> bool {
    let (keyword, rest) = line.trim_end_matches('>').split_once(char::is_whitespace).unwrap_or_default();
    let (rest, has_tilde) = rest.trim().strip_prefix('~').map_or((rest, false), |rest| (rest, true));
    let pattern = rest.trim().trim_matches(['"', '\'']).as_bytes();
    if has_tilde || keyword.eq_ignore_ascii_case("<FilesMatch") {
        return sengi_pcre::search::finds(pattern, name).unwrap_or(true);
    }
    wildcard::matches(pattern, name, wildcard::Rules::empty())
}
