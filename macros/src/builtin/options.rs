//! What stands between the parentheses of `#[builtin(…)]`.

use proc_macro2::{Ident, TokenStream};
use quote::format_ident;
use syn::LitStr;
use syn::parse::Parser;

const FLAGS: [&str; 15] = [
    "pure",
    "reads_caller",
    "borrows",
    "self_contained",
    "reads_frames",
    "includes",
    "interrupts",
    "frameless",
    "operation",
    "gives_copy",
    "sees_discarding",
    "takes_scope",
    "takes_arguments",
    "returns_resource",
    "hidden",
];

pub struct Options {
    pub name: Option<String>,
    pub aliases: Vec<String>,
    pub returns: Option<String>,
    pub extension: Option<String>,
    pub deprecated: Option<String>,
    /// Variants of the enums that make up a `Behaviour`.
    pub intrinsic: Option<Ident>,
    pub predicts: Option<Ident>,
    pub text: Option<Ident>,
    pub flags: Vec<Ident>,
    pub visibility: Ident,
    pub is_final: bool,
    pub takes_named: bool,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> syn::Result<Options> {
        let mut options = Options {
            name: None,
            aliases: Vec::new(),
            returns: None,
            extension: None,
            deprecated: None,
            intrinsic: None,
            predicts: None,
            text: None,
            flags: Vec::new(),
            visibility: format_ident!("Public"),
            is_final: false,
            takes_named: false,
        };
        let parser = syn::meta::parser(|option| {
            let text = || Ok::<_, syn::Error>(option.value()?.parse::<LitStr>()?.value());
            match option.path.require_ident()?.to_string().as_str() {
                "name" => options.name = Some(text()?),
                "alias" => options.aliases.push(text()?),
                "returns" => options.returns = Some(text()?),
                "extension" => options.extension = Some(text()?),
                "deprecated" => options.deprecated = Some(text()?),
                "intrinsic" => options.intrinsic = Some(option.value()?.parse()?),
                "predicts" => options.predicts = Some(option.value()?.parse()?),
                "text" => options.text = Some(option.value()?.parse()?),
                "private" => options.visibility = format_ident!("Private"),
                "protected" => options.visibility = format_ident!("Protected"),
                "is_final" => options.is_final = true,
                "named_variadic" => options.takes_named = true,
                flag if FLAGS.contains(&flag) => options.flags.push(format_ident!("{}", flag.to_uppercase())),
                _ => return Err(option.error("unknown option of `builtin`")),
            }
            Ok(())
        });
        parser.parse2(tokens)?;
        Ok(options)
    }
}
