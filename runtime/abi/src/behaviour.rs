//! What a built-in's declaration may tell the compiler, beyond its signature and its
//! [flags](crate::manifest::BuiltinFlags). One that tells nothing may do anything.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Behaviour {
    pub intrinsic: Option<Intrinsic>,
    pub predicts: Option<Prediction>,
    pub text: Option<Text>,
}

/// An operation whose meaning the compiler knows, so that it can do without the call for the usual arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::EnumIter)]
pub enum Intrinsic {
    IsNull,
    IsBool,
    IsInt,
    IsFloat,
    IsString,
    IsArray,
    IsObject,
    IsScalar,

    Abs,
    Sqrt,
    IntDiv,
    Min,
    Max,

    StringLength,
    Ord,
    Chr,
    Lowercase,
    Uppercase,
    Substring,
    Split,
    Join,
    Replace,

    /// These four take the name of an encoding last, and are the byte functions above on ASCII.
    TextLength,
    TextLowercase,
    TextUppercase,
    TextSubstring,
    CheckEncoding,

    Count,
    KeyExists,
    Map,
    Filter,
    Reduce,

    /// Defines the constant that its first argument names.
    Define,
    /// Gives a class the name in its second argument.
    AliasClass,
    /// Has its first argument called for each class that is missing.
    RegisterAutoloader,
    /// The directory of a path.
    Dirname,
    /// The same file by another path.
    ResolvePath,
}

/// How the type of a result usually follows from the arguments. Nothing relies on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Prediction {
    /// One of the arguments, or an element of the only one.
    AnArgument,
    /// A number like the first argument.
    LikeNumber,
    /// An element of the first argument.
    AnElement,
    /// A number like the elements of the first argument.
    Total,
    /// An array like the first argument.
    LikeArray,
    /// An array like all the arguments together.
    Merged,
    ListOfArguments,
    ListOfLastArgument,
    ListOfElements,
    ListOfKeys,
    ListOfStrings,
    /// It adds its second argument to the list in its first.
    Appends,
}

/// What is certain about the encoding of a string result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Text {
    /// It is ASCII.
    Ascii,
    /// It is ASCII if the built-in is given one argument.
    AsciiByDefault,
    /// It is ASCII if the first argument is.
    KeepsAscii,
    /// It is ASCII or valid UTF-8 if the first argument is.
    KeepsCharacters,
}
