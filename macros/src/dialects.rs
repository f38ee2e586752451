//! Generates each dialect of a chain: its operations, its enum and its boundary.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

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

fn dialect(dialect: &Dialect) -> TokenStream {
    let Dialect { attributes, name, value_type, .. } = dialect;
    let module = module(name);
    let text = module.to_string();
    let structs = dialect.added.iter().map(operation);
    let operations = operations(dialect);
    let boundary = dialect.parent.as_ref().map(|parent| boundary(dialect, parent));
    quote! {
        #(#attributes)*
        #[derive(Debug)]
        pub struct #name;

        impl sengi_dialects::Dialect for #name {
            const NAME: &'static str = #text;
            type Op = #module::Op;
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

fn operation(form: &Form) -> TokenStream {
    let Form { attributes, name, fields } = form;
    let fields = fields.named.iter();
    let declarations = fields.clone().map(|syn::Field { attrs, ident, ty, .. }| quote!(#(#attrs)* pub #ident: #ty));
    let names = fields.map(|field| &field.ident);
    let text = snake(name);
    quote! {
        #(#attributes)*
        #[derive(Debug, PartialEq, Eq, Hash, sengi_dialects::Walk)]
        pub struct #name { #(#declarations),* }

        impl sengi_dialects::print::Show for #name {
            fn show(&self, names: &dyn sengi_dialects::print::Names) -> String {
                sengi_dialects::print::operation(#text, &[#(&self.#names),*], names)
            }
        }
    }
}

fn operations(dialect: &Dialect) -> TokenStream {
    let forms: Vec<_> = dialect.forms().collect();
    let value_type = &dialect.value_type;
    quote! {
        #[derive(Debug, PartialEq, Eq, Hash, sengi_dialects::Walk)]
        pub enum Op { #(#forms(#forms)),* }

        impl sengi_dialects::print::Show for Op {
            fn show(&self, names: &dyn sengi_dialects::print::Names) -> String {
                match self { #(Op::#forms(form) => form.show(names)),* }
            }
        }

        #(
            impl From<#forms> for Op {
                fn from(form: #forms) -> Op {
                    Op::#forms(form)
                }
            }

            impl sengi_dialects::Has<#forms> for Op {
                fn get(&self) -> Option<&#forms> {
                    if let Op::#forms(form) = self { Some(form) } else { None }
                }

                fn get_mut(&mut self) -> Option<&mut #forms> {
                    if let Op::#forms(form) = self { Some(form) } else { None }
                }
            }
        )*

        impl sengi_dialects::Operation<#value_type> for Op {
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
    quote! {
        pub use super::#source::{#(#kept),*};

        #[doc = concat!("The way here from [`", stringify!(#parent), "`]. Only the removed forms need a method.")]
        pub trait Lower {
            /// Takes a form that both dialects have.
            fn carry(&mut self, op: Op);

            #(fn #removed_methods(&mut self, op: #source::#removed);)*

            #(fn #kept_methods(&mut self, op: #kept) {
                self.carry(op.into());
            })*

            fn lower(&mut self, op: #source::Op) {
                match op {
                    #(#source::Op::#removed(form) => self.#removed_methods(form),)*
                    #(#source::Op::#kept(form) => self.#kept_methods(form),)*
                }
            }
        }
    }
}
