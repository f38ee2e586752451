//! What a program declares, as it was written. The compiler analyses these records and stores them in the
//! executable; the runtime links them when the program gets there.
//!
//! Class and function names are fully resolved and have no leading backslash.

mod interface;

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::literal::{Bytes, Literal};
use crate::tag::Kinds;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, derive_more::Display)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A source file.
    UnitId;
    /// A [`FunctionDeclaration`].
    FunctionId;
    /// A [`ClassDeclaration`].
    ClassId;
    /// A position in [`Manifest::builtins`](crate::manifest::Manifest::builtins).
    BuiltinId;
}

bitflags::bitflags! {
    /// The parts of a declared type that are not class names.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Keywords: u16 {
        const MIXED = 1;
        const STATIC = 1 << 1;
        const CALLABLE = 1 << 2;
        const OBJECT = 1 << 3;
        const ARRAY = 1 << 4;
        const STRING = 1 << 5;
        const INT = 1 << 6;
        const FLOAT = 1 << 7;
        const FALSE = 1 << 8;
        const TRUE = 1 << 9;
        const BOOL = Self::FALSE.bits() | Self::TRUE.bits();
        const VOID = 1 << 10;
        const NEVER = 1 << 11;
        const NULL = 1 << 12;
        /// No part of the type: it says that `Traversable|array` was written `iterable` or `?iterable`.
        const ITERABLE = 1 << 13;
    }
}

/// A declared type, in disjunctive normal form. `iterable` is `Traversable|array`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DeclaredType {
    pub keywords: Keywords,
    /// A union of intersections. `self` and `parent` stay as they are where the class is not known: in traits
    /// and closures.
    pub classes: Vec<Vec<Bytes>>,
}

impl DeclaredType {
    /// The kinds whose every value has this type.
    pub fn accepted(&self) -> Kinds {
        [
            (Keywords::MIXED, Kinds::MIXED),
            (Keywords::OBJECT, Kinds::OBJECT),
            (Keywords::ARRAY, Kinds::ARRAY),
            (Keywords::STRING, Kinds::STRING),
            (Keywords::INT, Kinds::INT),
            (Keywords::FLOAT, Kinds::FLOAT),
            (Keywords::BOOL, Kinds::BOOL),
            (Keywords::NULL, Kinds::NULL),
            (Keywords::VOID, Kinds::NULL),
        ]
        .into_iter()
        .filter_map(|(keyword, kinds)| self.keywords.contains(keyword).then_some(kinds))
        .collect()
    }

    /// The kinds of which some value has this type.
    pub fn possible(&self) -> Kinds {
        let mut kinds = self.accepted();
        if self.keywords.intersects(Keywords::BOOL) {
            kinds |= Kinds::BOOL;
        }
        if self.keywords.contains(Keywords::CALLABLE) {
            kinds |= Kinds::STRING | Kinds::ARRAY | Kinds::OBJECT;
        }
        if self.keywords.contains(Keywords::STATIC) || !self.classes.is_empty() {
            kinds |= Kinds::OBJECT;
        }
        kinds
    }
}

/// Spells the type as PHP's messages do.
impl Display for DeclaredType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let in_union = self.classes.len() > 1 || !self.keywords.is_empty();
        let classes = self.classes.iter().map(|names| {
            let joined = names.iter().map(Bytes::to_string).collect::<Vec<_>>().join("&");
            if names.len() > 1 && in_union { format!("({joined})") } else { joined }
        });
        let keywords = self.keywords.iter_names().filter_map(|(name, _)| match name {
            "FALSE" if self.keywords.contains(Keywords::BOOL) => Some("bool".to_owned()),
            "ITERABLE" => None,
            "TRUE" if self.keywords.contains(Keywords::BOOL) => None,
            _ => Some(name.to_lowercase()),
        });
        match &classes.chain(keywords).collect::<Vec<_>>()[..] {
            [only, null] if null == "null" && !only.starts_with('(') => write!(f, "?{only}"),
            parts => f.write_str(&parts.join("|")),
        }
    }
}

/// A constant expression.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Initializer {
    Literal(Literal),
    /// A function of the role [`Role::Initializer`] computes it, without arguments and with a dynamic scope.
    Code(FunctionId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub name: Bytes,
    /// An array, in which named arguments have string keys.
    pub arguments: Initializer,
    pub line: u32,
}

/// What is written in front of a declaration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotations {
    pub doc_comment: Option<Bytes>,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Visibility {
    #[default]
    Public,
    Protected,
    Private,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Modifiers: u8 {
        const STATIC = 1;
        /// Also set on the members of an interface.
        const ABSTRACT = 1 << 1;
        const FINAL = 1 << 2;
        /// Also set on the properties of a readonly class.
        const READONLY = 1 << 3;
        /// A parameter that declares a property, and that property.
        const PROMOTED = 1 << 4;
        /// A property whose hooks never touch a stored value.
        const VIRTUAL = 1 << 5;
        const ANONYMOUS = 1 << 6;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Passing {
    #[default]
    Value,
    Reference,
    /// By reference if the argument is a variable. Only built-ins have it.
    PreferReference,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct DefaultValue {
    /// The expression's source, with the name resolved if it is one constant.
    pub text: Bytes,
    /// For reflection; the function applies the default itself. `None` where a built-in does not tell it.
    pub value: Option<Initializer>,
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Parameter {
    pub name: Bytes,
    pub declared: Option<DeclaredType>,
    /// `None` if the parameter is required or variadic.
    pub default: Option<DefaultValue>,
    pub passing: Passing,
    pub variadic: bool,
    pub modifiers: Modifiers,
    pub annotations: Annotations,
    /// How far below its function's first line it stands. That stays the same when the function moves.
    pub lines_below: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub returns: Option<DeclaredType>,
    pub returns_reference: bool,
}

impl Signature {
    /// The least number of arguments.
    pub fn required(&self) -> usize {
        let last = self.parameters.iter().rposition(|parameter| parameter.default.is_none() && !parameter.variadic);
        last.map_or(0, |index| index + 1)
    }

    pub fn variadic(&self) -> Option<&Parameter> {
        self.parameters.last().filter(|parameter| parameter.variadic)
    }

    /// The parameter that receives a positional argument.
    pub fn parameter_at(&self, position: usize) -> Option<&Parameter> {
        self.parameters.get(position).or(self.variadic())
    }

    /// The value of [`FunctionPrefix::by_reference`](crate::layout::FunctionPrefix::by_reference).
    pub fn reference_mask(&self) -> u64 {
        let by_reference = |&bit: &usize| self.parameter_at(bit).is_some_and(|it| it.passing != Passing::Value);
        (0..64).filter(by_reference).fold(0, |mask, bit| mask | 1 << bit)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    Function,
    /// A method, or a property hook, which is named like `$size::get`.
    Method,
    /// Named like `{closure:f():3}`.
    Closure,
    /// The top-level code of a file. Its one argument is the scope that holds its variables.
    Script,
    /// See [`Initializer::Code`].
    Initializer,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct FunctionFlags: u8 {
        const GENERATOR = 1;
        /// `self` is the scope of the function record that it is called with, as in closures, trait methods, scripts
        /// and initializers. Elsewhere it is [`FunctionDeclaration::class`], and the record may be null.
        const DYNAMIC_SCOPE = 1 << 1;
        /// Its receiver and function are in its frame for a stack walk to find, and it is never inlined. Set where
        /// the scope is dynamic, and on methods that resolve callables or call a built-in that reads its caller.
        const SAVES_CONTEXT = 1 << 2;
        const USES_THIS = 1 << 3;
        /// A stack walk can find its arguments as well as its context.
        const KEEPS_ARGUMENTS = 1 << 4;
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionDeclaration {
    pub name: Bytes,
    pub role: Role,
    pub unit: UnitId,
    /// The class that it is written in.
    pub class: Option<ClassId>,
    pub signature: Signature,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub flags: FunctionFlags,
    /// The names of a closure's captured variables.
    pub captures: Vec<Bytes>,
    /// The names of its `static` variables, each with its first value if that is a literal.
    pub statics: Vec<(Bytes, Option<Literal>)>,
    /// The first and the last line.
    pub lines: (u32, u32),
    pub annotations: Annotations,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct PropertyDeclaration {
    pub name: Bytes,
    pub declared: Option<DeclaredType>,
    pub default: Option<Initializer>,
    /// How Reflection shows a default that is not a literal.
    pub default_text: Option<Bytes>,
    pub visibility: Visibility,
    /// Only if it is written out, as in `private(set)`.
    pub set_visibility: Option<Visibility>,
    pub modifiers: Modifiers,
    pub get_hook: Option<FunctionId>,
    pub set_hook: Option<FunctionId>,
    pub annotations: Annotations,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum ConstantValue {
    Plain(Initializer),
    /// An enum case, with its backing value.
    Case(Option<Initializer>),
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct ConstantDeclaration {
    pub name: Bytes,
    pub value: ConstantValue,
    pub declared: Option<DeclaredType>,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub annotations: Annotations,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum TraitRule {
    /// `from::method insteadof excluded`.
    Prefer { from: Bytes, method: Bytes, excluded: Vec<Bytes> },
    /// `from::method as visibility alias`.
    Alias { from: Option<Bytes>, method: Bytes, alias: Option<Bytes>, visibility: Option<Visibility>, is_final: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum ClassKind {
    Class,
    Interface,
    Trait,
    Enum,
}

/// The linker adds what PHP implies: `Stringable`, and an enum's interfaces, methods and its two properties.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassDeclaration {
    /// An anonymous class's continues after a NUL byte, as in PHP.
    pub name: Bytes,
    pub kind: ClassKind,
    pub unit: UnitId,
    pub modifiers: Modifiers,
    pub parent: Option<Bytes>,
    /// What a class or an enum implements, or an interface extends.
    pub interfaces: Vec<Bytes>,
    pub traits: Vec<Bytes>,
    pub trait_rules: Vec<TraitRule>,
    /// The type of a backed enum's values.
    pub backing: Option<DeclaredType>,
    pub constants: Vec<ConstantDeclaration>,
    pub properties: Vec<PropertyDeclaration>,
    pub methods: Vec<FunctionId>,
    /// The first and the last line.
    pub lines: (u32, u32),
    pub annotations: Annotations,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Severity {
    /// Including the file throws a `ParseError`.
    Syntax,
    /// Including the file is a fatal error.
    Fatal,
    /// Including the file throws a `CompileError`.
    Refusal,
    /// `E_COMPILE_WARNING`, which no handler gets.
    Warning,
    /// `E_WARNING`.
    Advice,
    Deprecation,
}

/// Something that PHP says when it compiles a file, and so a program says when it includes the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub severity: Severity,
    pub message: Bytes,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnitDeclaration {
    /// Absolute and free of symbolic links, but for the prelude.
    pub path: Bytes,
    /// The prelude's classes are internal: each is declared when it is first looked up, and their code has no
    /// file or line as far as a program can tell.
    pub is_prelude: bool,
    /// Whether it is the argument of `eval`.
    pub is_eval: bool,
    /// The [digest](crate::module::digest) of its text.
    pub digest: u128,
    /// Whether it declares a function or a class that has a name, anywhere.
    pub declares_names: bool,
    pub strict_types: bool,
    /// Where the data after `__halt_compiler()` starts.
    pub halt_offset: Option<i64>,
    /// `None` if the file has an error, which is then the last notice.
    pub script: Option<FunctionId>,
    /// The further parts of a very long script, which run in order after it. Only the last part may `return`.
    pub sequels: Vec<FunctionId>,
    pub notices: Vec<Notice>,
    /// Its top-level functions, which including it declares before its code runs.
    pub functions: Vec<FunctionId>,
    /// Its top-level classes. Including it declares those that PHP hoists; the script declares the rest.
    pub classes: Vec<ClassId>,
}

/// What some files declare, by id.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Declarations {
    pub units: Vec<UnitDeclaration>,
    pub functions: Vec<FunctionDeclaration>,
    pub classes: Vec<ClassDeclaration>,
}

impl Declarations {
    pub fn unit(&self, id: UnitId) -> &UnitDeclaration {
        &self.units[id.index()]
    }

    pub fn function(&self, id: FunctionId) -> &FunctionDeclaration {
        &self.functions[id.index()]
    }

    pub fn class(&self, id: ClassId) -> &ClassDeclaration {
        &self.classes[id.index()]
    }

    /// The file that a function is written in.
    pub fn unit_of(&self, function: FunctionId) -> &UnitDeclaration {
        self.unit(self.function(function).unit)
    }

    pub fn function_ids(&self) -> impl Iterator<Item = (FunctionId, &FunctionDeclaration)> {
        (0..).map(FunctionId).zip(&self.functions)
    }

    /// Whether the code leaves nothing behind but values: it has only a top level and plain closures.
    pub fn are_transient(&self) -> bool {
        let is_plain = |function: &FunctionDeclaration| {
            let parameters = function.signature.parameters.iter().map(|parameter| &parameter.annotations);
            matches!(function.role, Role::Script | Role::Closure)
                && function.statics.is_empty()
                && !function.flags.contains(FunctionFlags::GENERATOR)
                && parameters.chain([&function.annotations]).all(|annotations| annotations.attributes.is_empty())
        };
        self.classes.is_empty() && self.functions.iter().all(is_plain)
    }

    pub fn class_ids(&self) -> impl Iterator<Item = (ClassId, &ClassDeclaration)> {
        (0..).map(ClassId).zip(&self.classes)
    }
}

impl FunctionDeclaration {
    /// The line that errors about an argument have.
    pub fn line_of_parameter(&self, position: usize) -> u32 {
        self.lines.0 + self.signature.parameters.get(position).map_or(0, |parameter| parameter.lines_below)
    }

    /// The class whose private members it can see, if that is the same on every call.
    pub fn scope(&self) -> Option<ClassId> {
        if self.flags.contains(FunctionFlags::DYNAMIC_SCOPE) { None } else { self.class }
    }

    /// Whether a call of it warns if the result is not used.
    pub fn minds_discarding(&self) -> bool {
        self.annotations.attributes.iter().any(|attribute| attribute.name.eq_ignore_ascii_case(b"NoDiscard"))
    }

    /// The same without its doc comment.
    pub fn undocumented(&self) -> FunctionDeclaration {
        let mut function = self.clone();
        function.annotations.doc_comment = None;
        function
    }
}

impl ClassDeclaration {
    /// The same without the doc comments on it, its constants and its properties.
    pub fn undocumented(&self) -> ClassDeclaration {
        let mut class = self.clone();
        let constants = class.constants.iter_mut().map(|constant| &mut constant.annotations);
        let members = constants.chain(class.properties.iter_mut().map(|property| &mut property.annotations));
        for annotations in members.chain([&mut class.annotations]) {
            annotations.doc_comment = None;
        }
        class
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(keywords: Keywords, classes: &[&[&str]]) -> String {
        let classes = classes.iter().map(|names| names.iter().map(|&name| name.into()).collect()).collect();
        DeclaredType { keywords, classes }.to_string()
    }

    #[test]
    fn types_are_spelled_in_phps_order() {
        assert_eq!(spelled(Keywords::NULL | Keywords::BOOL, &[]), "?bool");
        assert_eq!(spelled(Keywords::INT | Keywords::STRING | Keywords::FALSE, &[&["A"]]), "A|string|int|false");
        assert_eq!(spelled(Keywords::NULL, &[&["A", "B"]]), "(A&B)|null");
    }
}
