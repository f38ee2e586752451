//! `#[builtin]`: a direct entry and a descriptor for an ordinary Rust function.
//!
//! The PHP types come from the `Argument` and `Outcome` traits of the runtime's core, whose documentation lists
//! the options. The entry takes the arguments if all fit as they are, and otherwise leaves them to the descriptor.

mod options;
mod parameter;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{FnArg, ItemFn, Pat, ReturnType};

use self::options::Options;
use self::parameter::{Parameter, without_lifetimes};

pub fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let options = Options::parse(options)?;
    let mut function: ItemFn = syn::parse2(item)?;
    let mut receiver = None;
    let mut parameters = Vec::new();
    for input in &mut function.sig.inputs {
        let FnArg::Typed(input) = input else {
            return Err(syn::Error::new_spanned(input, "a built-in takes `this`, not `self`"));
        };
        if matches!(&*input.pat, Pat::Ident(name) if name.ident == "this" || name.ident == "_this") {
            receiver = Some(without_lifetimes(&input.ty));
        } else {
            parameters.push(Parameter::take(input, parameters.len())?);
        }
    }
    let own_name = options.name.clone().unwrap_or_else(|| function.sig.ident.unraw().to_string());
    let registrations = std::iter::once(&own_name).chain(&options.aliases);
    let registrations = registrations.map(|name| register(name, &function, receiver.as_ref(), &parameters, &options));
    Ok(quote! { #function #(#registrations)* })
}

fn register(
    name: &str,
    function: &ItemFn,
    receiver: Option<&TokenStream>,
    parameters: &[Parameter],
    options: &Options,
) -> TokenStream {
    let (class, name) = name.split_once("::").map_or((None, name), |(class, method)| (Some(class), method));
    let result = match &function.sig.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, result) => without_lifetimes(result),
    };
    let is_static = match (class, receiver) {
        (None, _) => quote!(false),
        (_, None) => quote!(true),
        (_, Some(receiver)) => quote!(!<#receiver as __builtin::FromReceiver>::IS_OBJECT),
    };
    let entry = entry(function, receiver.is_some(), parameters, options);
    let specs = parameters.iter().map(Parameter::spec);
    let Options { flags, visibility, is_final, takes_named, .. } = options;
    let intrinsic = variant(quote!(Intrinsic), options.intrinsic.as_ref());
    let predicts = variant(quote!(Prediction), options.predicts.as_ref());
    let text = variant(quote!(Text), options.text.as_ref());
    let origin = options.extension.as_ref().map_or(quote!(env!("CARGO_PKG_NAME")), |name| quote!(#name));
    let (class, returns, deprecated) =
        (optional(class), optional(options.returns.as_deref()), optional(options.deprecated.as_deref()));
    quote! {
        const _: () = {
            use ::sengi_core::abi::{behaviour as __behaviour, declaration as __declaration, manifest as __manifest};
            use ::sengi_core::builtin as __builtin;

            #entry

            static __RECORD: __builtin::Record = __builtin::Record::empty();

            ::sengi_core::register!(__builtin::BUILTINS, &__builtin::Builtin, &__BUILTIN);

            static __BUILTIN: __builtin::Builtin = __builtin::Builtin {
                key: __manifest::builtin_key(#class, #name),
                name: #name,
                class: #class,
                origin: #origin,
                parameters: &[#(#specs),*],
                returns: <#result as __builtin::Outcome>::TYPE,
                written_returns: #returns,
                flags: __manifest::BuiltinFlags::empty()#(.union(__manifest::BuiltinFlags::#flags))*,
                visibility: __declaration::Visibility::#visibility,
                modifiers: __builtin::modifiers(#is_static, #is_final),
                behaviour: __behaviour::Behaviour { intrinsic: #intrinsic, predicts: #predicts, text: #text },
                deprecated: #deprecated,
                takes_named: #takes_named,
                line: line!(),
                entry: __entry,
                record: &__RECORD,
            };
        };
    }
}

fn entry(function: &ItemFn, has_receiver: bool, parameters: &[Parameter], options: &Options) -> TokenStream {
    let callee = &function.sig.ident;
    let most = parameters.len();
    let count_check = (!parameters.last().is_some_and(Parameter::is_variadic))
        .then(|| quote!(if __arguments.all().len() > #most { break 'exact }));
    let bindings = parameters.iter().map(Parameter::binding);
    let variables = parameters.iter().map(Parameter::variable);
    let receiver = has_receiver.then(|| quote!(__builtin::FromReceiver::from_receiver(&__receiver),));
    let deprecation = options.deprecated.as_ref().map(|_| {
        quote!(if __BUILTIN.report_deprecation().is_err() {
            return ::sengi_core::Value::NULL;
        })
    });
    // The prelude does not expect a program's code to run in the middle of its own.
    let is_quiet = options.flags.iter().any(|flag| flag == "PURE" || flag == "HIDDEN");
    let poll = (!is_quiet).then(|| quote!(::sengi_core::process::signals::poll();));
    quote! {
        #[allow(unreachable_code, reason = "a lone variadic parameter takes anything")]
        extern "C" fn __entry(__receiver: __builtin::Receiver, __arguments: __builtin::Arguments) -> ::sengi_core::Value {
            'exact: {
                #count_check
                #(#bindings)*
                #deprecation
                let __result = __builtin::Outcome::into_value(#callee(#receiver #(#variables),*));
                #poll
                return __builtin::finish(__result);
            }
            __BUILTIN.coerce_and_call(__receiver, __arguments)
        }
    }
}

fn optional(text: Option<&str>) -> TokenStream {
    text.map_or(quote!(None), |text| quote!(Some(#text)))
}

fn variant(of: TokenStream, name: Option<&Ident>) -> TokenStream {
    name.map_or(quote!(None), |name| quote!(Some(__behaviour::#of::#name)))
}
