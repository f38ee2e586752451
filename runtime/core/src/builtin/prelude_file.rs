//! The PHP files that declare the built-in classes.

use sengi_abi::literal::Bytes;
use sengi_abi::manifest::PreludeFile;

pub struct PreludeSource {
    pub origin: &'static str,
    pub name: &'static str,
    pub source: &'static str,
    pub is_self_contained: bool,
}

crate::table! {
    pub static PRELUDE: PreludeSource;
}

pub fn prelude_files() -> impl Iterator<Item = &'static PreludeSource> {
    crate::registry::present(&PRELUDE)
}

/// Registers a file in the crate's `prelude` folder: `prelude!("heaps.php");`.
///
/// It holds only classes, interfaces, traits and enums, each of which starts at the beginning of a line. With
/// `, self_contained` after the name, it says what [`PreludeFile::is_self_contained`] does.
#[macro_export]
macro_rules! prelude {
    ($name:literal) => {
        $crate::prelude!(@register $name, false);
    };
    ($name:literal, self_contained) => {
        $crate::prelude!(@register $name, true);
    };
    (@register $name:literal, $is_self_contained:literal) => {
        $crate::register!(
            $crate::builtin::PRELUDE,
            $crate::builtin::PreludeSource,
            $crate::builtin::PreludeSource {
                origin: env!("CARGO_PKG_NAME"),
                name: concat!(env!("CARGO_PKG_NAME"), "/", $name),
                source: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/prelude/", $name)),
                is_self_contained: $is_self_contained,
            }
        );
    };
}

impl PreludeSource {
    /// The names that the file declares.
    pub fn classes(&self) -> Vec<String> {
        let mut namespace = String::new();
        let mut classes = Vec::new();
        for line in self.source.lines().filter(|line| !line.starts_with(' ')) {
            let words = line.split([' ', ';', ':', '{']);
            let mut words = words.skip_while(|word| matches!(*word, "abstract" | "final" | "readonly"));
            match (words.next(), words.next()) {
                (Some("namespace"), Some("")) => namespace.clear(),
                (Some("namespace"), Some(name)) => namespace = format!("{name}\\"),
                (Some("class" | "interface" | "trait" | "enum"), Some(name)) => {
                    classes.push(format!("{namespace}{name}"))
                }
                _ => {}
            }
        }
        classes
    }

    pub fn extension(&self) -> &'static str {
        super::extension_of(self.origin)
    }

    pub(crate) fn describe(&self, package: crate::registry::Package) -> PreludeFile {
        let classes = self.classes().into_iter().map(Bytes::from).collect();
        PreludeFile {
            name: self.name.into(),
            source: self.source.into(),
            classes,
            package,
            is_self_contained: self.is_self_contained,
        }
    }
}
