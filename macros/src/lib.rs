//! The procedural macros behind the dialects and the built-ins.

use proc_macro::TokenStream;
use syn::parse_macro_input;

mod builtin;
mod chain;
mod dialects;
mod walk;

/// Declares a chain of dialects, each as its difference from the one before.
///
/// ```text
/// dialects! {
///     pub Sugar: Type {
///         + Unless { condition: Value }
///         + Jump { target: Block }
///     }
///     pub Plain: Type extends Sugar {
///         - Unless
///         + If { condition: Value }
///     }
/// }
/// ```
///
/// `- *` removes every form, and `= Name` keeps one of them. In the first dialect, `= Name` borrows a form that is in
/// scope, such as the `Jump` and the `Branch` that the generic passes need. Each dialect becomes a marker type and a module that
/// holds a struct per operation, the enum `Op`, and the trait `Lower`, which a pass implements to get there from
/// the dialect before: removed forms are its required methods, and the others carry over.
///
/// What it generates names the crate `sengi_dialects`. With only `sengi` at hand, write `use sengi::dialects as sengi_dialects;`.
#[proc_macro]
pub fn dialects(input: TokenStream) -> TokenStream {
    dialects::generate(&parse_macro_input!(input)).into()
}

/// Implements `Walk`, `WalkMut` and `DeepClone` by visiting every field in order.
#[proc_macro_derive(Walk)]
pub fn derive_walk(input: TokenStream) -> TokenStream {
    walk::derive(&parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes a Rust function a PHP built-in. The runtime's core documents the options.
#[proc_macro_attribute]
pub fn builtin(options: TokenStream, item: TokenStream) -> TokenStream {
    builtin::expand(options.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
