//! A web application as the input of a compilation.

use std::path::{Path, PathBuf};

use crate::{Error, Options, Script};

/// A folder whose scripts a server runs, and the project around it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    /// The real path of the folder that URLs lead into.
    pub document_root: PathBuf,
    /// The real path of the folder that the server's `--root` stands for. It holds the document root, or is that.
    pub project: PathBuf,
}

fn real_folder(path: &Path) -> Result<PathBuf, Error> {
    // The slash makes it an error if that is a file.
    path.join("").canonicalize().map_err(|source| Error::Unreadable { path: path.to_owned(), source })
}

impl Site {
    /// The project is the document root's parent if only that has a `composer.json`, and otherwise the document root.
    pub fn at(document_root: &Path) -> Result<Site, Error> {
        let document_root = real_folder(document_root)?;
        let has_manifest = |folder: &&Path| folder.join("composer.json").is_file();
        let project = document_root.ancestors().take(2).find(has_manifest).unwrap_or(&document_root).to_owned();
        Ok(Site { document_root, project })
    }

    /// The site of a project that is known.
    pub fn within(project: &Path, document_root: &Path) -> Result<Site, Error> {
        let (project, document_root) = (real_folder(project)?, real_folder(document_root)?);
        if !document_root.starts_with(&project) {
            return Err(Error::OutsideProject { document_root, project });
        }
        Ok(Site { document_root, project })
    }

    /// Makes the options those for a server of this site, and gives the script to compile with them.
    pub fn prepare(self, options: &mut Options) -> Script {
        // No request runs it.
        let script = Script::new(&self.project.join("(server)"), "");
        options.code.push(self.document_root.clone());
        options.site = Some(self);
        script
    }
}
