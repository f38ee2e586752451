//! The procedural macros behind the dialects and the built-ins.

mod builtin;

/// Makes a Rust function a PHP built-in. The runtime's core documents the options.
#[proc_macro_attribute]
pub fn builtin(options: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    builtin::expand(options.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
