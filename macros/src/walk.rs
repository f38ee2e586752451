//! Derives the traversals. They are generic in what they look for, so a type's fields decide what is found.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Error, Fields, Ident, Member, Result, parse_quote};

/// A struct, or one variant of an enum.
struct Case {
    path: TokenStream,
    members: Vec<Member>,
    bindings: Vec<Ident>,
}

impl Case {
    fn new(path: TokenStream, fields: &Fields) -> Case {
        let bindings = (0..fields.len()).map(|index| format_ident!("field_{index}")).collect();
        Case { path, members: fields.members().collect(), bindings }
    }

    fn arm(&self, body: impl Fn(&Case) -> TokenStream) -> TokenStream {
        let Case { path, members, bindings } = self;
        let body = body(self);
        quote!(#path { #(#members: #bindings),* } => { #body })
    }
}

pub fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let shapes: Vec<(TokenStream, &Fields)> = match &input.data {
        Data::Struct(data) => vec![(quote!(Self), &data.fields)],
        Data::Enum(data) => {
            data.variants.iter().map(|syn::Variant { ident, fields, .. }| (quote!(Self::#ident), fields)).collect()
        }
        Data::Union(_) => return Err(Error::new(input.ident.span(), "a union cannot be walked")),
    };
    let field_types: Vec<_> = shapes.iter().flat_map(|(_, fields)| fields.iter()).map(|field| &field.ty).collect();
    let cases: Vec<_> = shapes.iter().map(|(path, fields)| Case::new(path.clone(), fields)).collect();

    let mut generics = input.generics.clone();
    generics.params.push(parse_quote!(Sought));
    let (name, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    let implement = |name_of_trait: TokenStream, signature: TokenStream, body: &dyn Fn(&Case) -> TokenStream| {
        let arms = cases.iter().map(|case| case.arm(body));
        quote! {
            impl #generics sengi_dialects::walk::#name_of_trait<Sought> for #name #arguments
            where #(#field_types: sengi_dialects::walk::#name_of_trait<Sought>),*
            {
                #[inline]
                #signature { match self { #(#arms)* } }
            }
        }
    };

    let walk = implement(
        quote!(Walk),
        quote!(fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Sought)) where Sought: 'a),
        &|Case { bindings, .. }| quote!(#(sengi_dialects::walk::Walk::walk(#bindings, visit);)*),
    );
    let walk_mut = implement(
        quote!(WalkMut),
        quote!(fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Sought))),
        &|Case { bindings, .. }| quote!(#(sengi_dialects::walk::WalkMut::walk_mut(#bindings, visit);)*),
    );
    let deep_clone = implement(
        quote!(DeepClone),
        quote!(fn deep_clone(&self, forker: &mut Sought) -> Self),
        &|Case { path, members, bindings }| quote!(#path { #(#members: sengi_dialects::walk::DeepClone::deep_clone(#bindings, forker)),* }),
    );
    Ok(quote!(#walk #walk_mut #deep_clone))
}
