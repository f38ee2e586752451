//! One parameter of a built-in: its attributes, its descriptor, and the code that takes its argument.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, GenericArgument, LitStr, Pat, PatType, PathArguments, Token, Type};

enum Presence {
    Required,
    Default { text: String, value: TokenStream },
    Variadic,
}

pub struct Parameter {
    position: usize,
    name: String,
    /// The type of one argument that is there.
    rust_type: TokenStream,
    written: Option<String>,
    checks_written: bool,
    presence: Presence,
    /// Whether the Rust parameter is an `Option` that is `None` when the argument is left out.
    tells_omission: bool,
    passing: Ident,
}

impl Parameter {
    /// Reads a parameter and takes our attributes off it.
    pub fn take(input: &mut PatType, position: usize) -> syn::Result<Parameter> {
        let Pat::Ident(pattern) = &*input.pat else {
            return Err(syn::Error::new_spanned(&input.pat, "a built-in's parameter needs a name"));
        };
        let mut parameter = Parameter {
            position,
            name: pattern.ident.unraw().to_string().trim_start_matches('_').to_owned(),
            rust_type: without_lifetimes(&input.ty),
            written: None,
            checks_written: false,
            presence: Presence::Required,
            tells_omission: false,
            passing: format_ident!("Value"),
        };
        if parameter.rust_type.to_string().replace(' ', "") == "&[Value]" {
            (parameter.presence, parameter.rust_type) = (Presence::Variadic, quote!(&::sengi_core::Value));
        }
        for attribute in std::mem::take(&mut input.attrs) {
            let text = || attribute.parse_args::<LitStr>().map(|text| text.value());
            match attribute.path().require_ident()?.to_string().as_str() {
                "name" => parameter.name = text()?,
                "php" => (parameter.written, parameter.checks_written) = (Some(text()?), true),
                "shown" => parameter.written = Some(text()?),
                "default" => parameter.presence = parse_default(&attribute)?,
                "optional" => (parameter.tells_omission, parameter.rust_type) = (true, inside_option(&input.ty)?),
                "by_reference" => parameter.passing = format_ident!("Reference"),
                "prefer_reference" => parameter.passing = format_ident!("PreferReference"),
                _ => input.attrs.push(attribute),
            }
        }
        Ok(parameter)
    }

    pub fn is_variadic(&self) -> bool {
        matches!(self.presence, Presence::Variadic)
    }

    pub fn variable(&self) -> Ident {
        format_ident!("__argument{}", self.position)
    }

    pub fn spec(&self) -> TokenStream {
        let Parameter { name, rust_type, checks_written, passing, .. } = self;
        let written = super::optional(self.written.as_deref());
        let default = match &self.presence {
            Presence::Required if self.tells_omission => quote!(Unknown),
            Presence::Required => quote!(Required),
            Presence::Default { text, value } => quote!(Known(#text, || #value)),
            Presence::Variadic => quote!(Variadic),
        };
        quote! {
            __builtin::ParameterSpec {
                name: #name,
                inferred: <#rust_type as __builtin::Argument>::TYPE,
                written: #written,
                checks_written: #checks_written,
                default: __builtin::DefaultSpec::#default,
                passing: __declaration::Passing::#passing,
                fits: |value| <#rust_type as __builtin::Argument>::exact(value).is_some(),
            }
        }
    }

    /// Statements that bind the [variable](Self::variable), or leave the block `'exact`.
    pub fn binding(&self) -> TokenStream {
        let Parameter { position, rust_type, .. } = self;
        let variable = self.variable();
        let check = self.checks_written.then(|| quote!(if !__BUILTIN.admits(#position, __value) { break 'exact }));
        let exact = quote! {
            match <#rust_type as __builtin::Argument>::exact(__value) { Some(exact) => exact, None => break 'exact }
        };
        match &self.presence {
            _ if self.tells_omission => quote! {
                let #variable = match __arguments.get(#position) { Some(__value) => { #check Some(#exact) } None => None };
            },
            Presence::Required => quote! {
                let Some(__value) = __arguments.all().get(#position) else { break 'exact };
                #check
                let #variable = #exact;
            },
            Presence::Default { value, .. } => quote! {
                let __default;
                let __value = match __arguments.get(#position) {
                    Some(__value) => { #check __value }
                    None => { __default = #value; &__default }
                };
                let #variable = #exact;
            },
            Presence::Variadic => {
                let check = check.map(|check| quote!(for __value in #variable { #check }));
                quote!(let #variable = __arguments.from(#position); #check)
            }
        }
    }
}

fn parse_default(attribute: &Attribute) -> syn::Result<Presence> {
    let parts = attribute.parse_args_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
    let expression = parts.first().ok_or_else(|| syn::Error::new_spanned(attribute, "expected a default"))?;
    let spelled = expression.to_token_stream().to_string();
    let value = match spelled.as_str() {
        "null" => quote!(::sengi_core::Value::NULL),
        "[]" => quote!(::sengi_core::Value::from(::sengi_core::Array::new())),
        _ => quote!(::sengi_core::Value::from(#expression)),
    };
    let text = match parts.get(1) {
        Some(text) => syn::parse2::<LitStr>(text.to_token_stream())?.value(),
        None if spelled.starts_with("- ") => spelled.replacen(' ', "", 1),
        None => spelled,
    };
    Ok(Presence::Default { text, value })
}

fn inside_option(rust_type: &Type) -> syn::Result<TokenStream> {
    if let Type::Path(path) = rust_type
        && let Some(last) = path.path.segments.last().filter(|last| last.ident == "Option")
        && let PathArguments::AngleBracketed(generics) = &last.arguments
        && let Some(GenericArgument::Type(inner)) = generics.args.first()
    {
        return Ok(without_lifetimes(inner));
    }
    Err(syn::Error::new_spanned(rust_type, "an optional parameter is an `Option`"))
}

/// The type as it can be written outside its function.
pub fn without_lifetimes(rust_type: &Type) -> TokenStream {
    fn erase(tokens: TokenStream) -> TokenStream {
        let mut after_tick = false;
        let erased = tokens.into_iter().map(|token| {
            let is_lifetime = after_tick;
            after_tick = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '\'');
            match token {
                TokenTree::Ident(name) if is_lifetime => Ident::new("_", name.span()).into(),
                TokenTree::Group(group) => Group::new(group.delimiter(), erase(group.stream())).into(),
                other => other,
            }
        });
        erased.collect()
    }
    erase(rust_type.to_token_stream())
}
