//! Global constants: the built-in ones, and those that the program defines.

use std::borrow::Cow;
use std::cell::{LazyCell, RefCell};

use sengi_abi::declaration::Annotations;
use sengi_abi::manifest::ConstantDeclaration;
use sengi_abi::package::Package;
use sengi_abi::program::ROOT_CONSTANT;

use crate::class::{attribute, report_deprecated};
use crate::error::{E_USER_DEPRECATED, deprecate, error, warn};
use crate::global::leak;
use crate::name_table::NameTable;
use crate::{Global, Raw, Str, Throws, Value};

pub struct BuiltinConstant {
    pub name: &'static str,
    pub origin: &'static str,
    pub value: fn() -> Value,
    /// Whether the compiler may not know its value.
    pub is_computed: bool,
    /// What follows "Constant NAME is deprecated ".
    pub deprecated: Option<&'static str>,
}

crate::table! {
    pub static CONSTANTS: &'static [BuiltinConstant];
}

/// Defines Rust constants and registers them for PHP: `constants! { pub const SORT_NUMERIC: i64 = 1; }`.
#[macro_export]
macro_rules! constants {
    ($($(#[$doc:meta])* $visibility:vis const $name:ident: $type:ty = $value:expr;)*) => {
        $($(#[$doc])* $visibility const $name: $type = $value;)*
        $crate::computed_constant!(@register $(stringify!($name), || $crate::Value::from($name), false, None;)*);
    };
}

/// Registers a constant that is worked out on first use: `computed_constant!("STDIN", || stdin().into());`. A third
/// argument, like `deprecated = "since 8.4"`, makes every use report that.
#[macro_export]
macro_rules! computed_constant {
    ($name:literal, $value:expr) => {
        $crate::computed_constant!(@register $name, $value, true, None;);
    };
    ($name:literal, $value:expr, deprecated = $reason:literal) => {
        $crate::computed_constant!(@register $name, $value, true, Some($reason););
    };
    (@register $($name:expr, $value:expr, $is_computed:expr, $deprecated:expr;)*) => {
        $crate::register!(
            $crate::constant::CONSTANTS,
            &[$crate::constant::BuiltinConstant],
            &[$($crate::constant::BuiltinConstant {
                name: $name,
                origin: env!("CARGO_PKG_NAME"),
                value: $value,
                is_computed: $is_computed,
                deprecated: $deprecated,
            }),*]
        );
    };
}

pub struct Constant {
    pub name: Str,
    pub value: Value,
    pub builtin: Option<&'static BuiltinConstant>,
    pub annotations: Option<&'static Annotations>,
    /// Where the program defined it.
    pub file: Option<Str>,
}

/// The program's constants, and the built-in ones that it has looked up.
static DEFINED: Global<RefCell<NameTable<&'static Constant>>> = Global::new(RefCell::new(NameTable::new()));
static BUILTIN: Global<LazyCell<NameTable<&'static BuiltinConstant>>> = Global::new(LazyCell::new(|| {
    let mut table = NameTable::new();
    for constant in builtins() {
        table.insert(constant.name, constant);
    }
    table
}));

impl BuiltinConstant {
    pub fn extension(&self) -> &'static str {
        crate::builtin::extension_of(self.origin)
    }

    pub(crate) fn describe(&self, package: Package) -> ConstantDeclaration {
        let value = if self.is_computed { None } else { (self.value)().to_literal() };
        ConstantDeclaration { name: self.name.into(), package, value }
    }
}

pub fn builtins() -> impl Iterator<Item = &'static BuiltinConstant> {
    crate::registry::present(&CONSTANTS).flat_map(|group| group.iter())
}

pub(crate) fn prepare() {
    LazyCell::force(&BUILTIN);
}

/// The constants that the program has defined, in order.
pub fn user_constants() -> Vec<&'static Constant> {
    DEFINED.borrow().items().iter().copied().filter(|constant| constant.builtin.is_none()).collect()
}

/// Only the namespace of a constant's name ignores case.
fn key(name: &[u8]) -> Cow<'_, [u8]> {
    if let Some(end) = name.iter().rposition(|&byte| byte == b'\\') {
        return [&name[..end].to_ascii_lowercase(), &name[end..]].concat().into();
    }
    let keywords = ["TRUE", "FALSE", "NULL"].map(str::as_bytes);
    keywords.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(name)).unwrap_or(name).into()
}

pub fn find(name: &[u8]) -> Option<&'static Constant> {
    if !name.starts_with(b"\\")
        && let Some(&constant) = DEFINED.borrow().get(name)
    {
        return Some(constant);
    }
    let key = key(name.strip_prefix(b"\\").unwrap_or(name));
    if *key != *name
        && let Some(&constant) = DEFINED.borrow().get(&key[..])
    {
        return Some(constant);
    }
    BUILTIN.get(&key[..]).copied().map(bring_in)
}

/// Works out a built-in constant and defines it. It need not be registered, if it is to exist only from some point on.
pub fn bring_in(builtin: &'static BuiltinConstant) -> &'static Constant {
    let (name, value) = (builtin.name.into(), (builtin.value)());
    let constant = leak(Constant { name, value, builtin: Some(builtin), annotations: None, file: None });
    DEFINED.borrow_mut().insert(&key(builtin.name.as_bytes())[..], constant);
    constant
}

/// What a name in code means. The fallback may be empty.
pub(crate) fn find_either(name: &[u8], fallback: &[u8]) -> Throws<&'static Constant> {
    static ROOT: Global<LazyCell<Constant>> = Global::new(LazyCell::new(|| {
        let value = Str::new(crate::program::root().unwrap_or_default()).into();
        Constant { name: ROOT_CONSTANT.into(), value, builtin: None, annotations: None, file: None }
    }));
    if name == ROOT_CONSTANT.as_bytes() {
        return Ok(&ROOT);
    }
    let global = || if fallback.is_empty() { None } else { find(fallback) };
    find(name).or_else(global).ok_or_else(|| undefined(name))
}

/// How many have been defined or looked up.
pub(crate) fn count() -> usize {
    DEFINED.borrow().items().len()
}

impl Constant {
    pub fn deprecation(&self) -> Option<&'static str> {
        self.builtin?.deprecated
    }

    pub fn is_deprecated(&self) -> bool {
        self.deprecation().is_some() || self.annotations.is_some_and(|it| attribute(it, "Deprecated").is_some())
    }

    /// The value, as a use in the program gets it.
    pub fn read(&self) -> Throws<Value> {
        if let Some(reason) = self.deprecation() {
            deprecate(format_args!("Constant {} is deprecated {reason}", self.name))?;
        }
        if let Some(annotations) = self.annotations {
            report_deprecated(format_args!("Constant {}", self.name), annotations, None, E_USER_DEPRECATED, 0)?;
        }
        Ok(self.value.clone())
    }
}

#[cold]
pub(crate) fn undefined(name: &[u8]) -> crate::Thrown {
    error(format_args!("Undefined constant \"{}\"", Raw(name)))
}

/// Says whether the name was free.
pub(crate) fn define(name: &Str, value: Value, annotations: Option<&'static Annotations>) -> Throws<bool> {
    let key = key(name);
    if find(name).is_some() || *name == *"__COMPILER_HALT_OFFSET__" {
        let shown = if name.contains(&b'\\') { Raw(&key) } else { Raw(name) };
        warn(format_args!("Constant {shown} already defined, this will be an error in PHP 9"))?;
        return Ok(false);
    }
    let file = Some(crate::stack::location().file);
    let constant = leak(Constant { name: name.clone(), value, builtin: None, annotations, file });
    DEFINED.borrow_mut().insert(&key[..], constant);
    Ok(true)
}
