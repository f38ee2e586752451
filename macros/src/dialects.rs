//! Generates each dialect of a chain: its operations, its enum and its boundary.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Generics, Ident};

use crate::chain::{Chain, Dialect, Form};

pub fn generate(chain: &Chain) -> TokenStream {
    chain.dialects.iter().map(dialect).collect()
}

fn snake(name: &Ident) -> String {
    name.to_string().to_snake_case()
}

fn module(dialect: &Ident) -> Ident {
    Ident::new(&dialect.to_string().to_lowercase(), dialect.span())
}

/// The dialect's type parameters if they are needed, and otherwise none.
fn generics_if(is_needed: bool, dialect: &Dialect) -> Generics {
    if is_needed { dialect.generics.clone() } else { Generics::default() }
}

/// A name with the arguments that it then takes.
fn applied(name: impl quote::ToTokens, generics: &Generics) -> TokenStream {
    let (_, arguments, _) = generics.split_for_impl();
    quote!(#name #arguments)
}

fn form_type(name: &Ident, dialect: &Dialect) -> TokenStream {
    applied(name, &generics_if(dialect.is_generic(name), dialect))
}

/// Those of its `Op`.
fn operation_generics(dialect: &Dialect) -> Generics {
    generics_if(dialect.forms().any(|form| dialect.is_generic(form)), dialect)
}

fn dialect(dialect: &Dialect) -> TokenStream {
    let Dialect { attributes, name, generics, value_type, .. } = dialect;
    let module = module(name);
    let text = module.to_string();
    let parameters = generics.type_params().map(|parameter| &parameter.ident);
    let fields = (!generics.params.is_empty()).then(|| quote!((#(#parameters),*)));
    let (own, op) = (applied(name, generics), applied(quote!(Op), &operation_generics(dialect)));
    let structs = dialect.added.iter().map(|form| operation(form, dialect));
    let operations = operations(dialect);
    let boundary = dialect.parent.as_ref().map(|parent| boundary(dialect, parent));
    quote! {
        #(#attributes)*
        #[derive(Debug)]
        pub struct #name #generics #fields;

        impl #generics sengi_dialects::Dialect for #own {
            const NAME: &'static str = #text;
            type Op = #module::#op;
            type Type = #value_type;
        }

        #[doc = concat!("The operations of [`", stringify!(#name), "`].")]
        pub mod #module {
            use super::*;

            #(#structs)*
            #operations
            #boundary
        }
    }
}

fn operation(form: &Form, dialect: &Dialect) -> TokenStream {
    let Form { attributes, name, fields } = form;
    let (generics, own) = (generics_if(dialect.is_generic(name), dialect), form_type(name, dialect));
    let fields = fields.named.iter();
    let declarations = fields.clone().map(|syn::Field { attrs, ident, ty, .. }| quote!(#(#attrs)* pub #ident: #ty));
    let names = fields.map(|field| &field.ident);
    let text = snake(name);
    quote! {
        #(#attributes)*
        #[derive(Debug, PartialEq, Eq, Hash, sengi_dialects::Walk)]
        pub struct #name #generics { #(#declarations),* }

        impl #generics sengi_dialects::print::Show for #own {
            fn show(&self, names: &dyn sengi_dialects::print::Names) -> String {
                sengi_dialects::print::operation(#text, &[#(&self.#names),*], names)
            }
        }
    }
}

fn operations(dialect: &Dialect) -> TokenStream {
    let forms: Vec<_> = dialect.forms().collect();
    let types: Vec<_> = forms.iter().map(|form| form_type(form, dialect)).collect();
    let (value_type, generics) = (&dialect.value_type, operation_generics(dialect));
    let op = applied(quote!(Op), &generics);
    quote! {
        #[derive(Debug, PartialEq, Eq, Hash, sengi_dialects::Walk)]
        pub enum Op #generics { #(#forms(#types)),* }

        impl #generics sengi_dialects::print::Show for #op {
            fn show(&self, names: &dyn sengi_dialects::print::Names) -> String {
                match self { #(Op::#forms(form) => form.show(names)),* }
            }
        }

        #(
            impl #generics From<#types> for #op {
                #[inline]
                fn from(form: #types) -> Self {
                    Op::#forms(form)
                }
            }

            impl #generics sengi_dialects::Has<#types> for #op {
                #[inline]
                fn get(&self) -> Option<&#types> {
                    if let Op::#forms(form) = self { Some(form) } else { None }
                }

                #[inline]
                fn get_mut(&mut self) -> Option<&mut #types> {
                    if let Op::#forms(form) = self { Some(form) } else { None }
                }
            }
        )*

        impl #generics sengi_dialects::Operation<#value_type> for #op {
            #[inline]
            fn form(&self) -> &dyn sengi_dialects::Semantics<#value_type> {
                match self { #(Op::#forms(form) => form),* }
            }
        }
    }
}

fn boundary(dialect: &Dialect, parent: &Ident) -> TokenStream {
    let source = module(parent);
    let Dialect { kept, removed, .. } = dialect;
    let method = |form: &Ident| format_ident!("lower_{}", snake(form));
    let kept_methods: Vec<_> = kept.iter().map(method).collect();
    let removed_methods: Vec<_> = removed.iter().map(method).collect();
    let kept_types = kept.iter().map(|form| form_type(form, dialect));
    let removed_types = removed.iter().map(|form| form_type(form, dialect));
    let source_op = applied(quote!(Op), &generics_if(!dialect.inherited_generic.is_empty(), dialect));
    let generics = operation_generics(dialect);
    let op = applied(quote!(Op), &generics);
    quote! {
        pub use super::#source::{#(#kept),*};

        #[doc = concat!("The way here from [`", stringify!(#parent), "`]. Only the removed forms need a method.")]
        pub trait Lower #generics {
            /// Takes a form that both dialects have.
            fn carry(&mut self, op: #op);

            #(fn #removed_methods(&mut self, op: #source::#removed_types);)*

            #(fn #kept_methods(&mut self, op: #kept_types) {
                self.carry(op.into());
            })*

            fn lower(&mut self, op: #source::#source_op) {
                match op {
                    #(#source::Op::#removed(form) => self.#removed_methods(form),)*
                    #(#source::Op::#kept(form) => self.#kept_methods(form),)*
                }
            }
        }
    }
}
