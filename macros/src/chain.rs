//! Parses the input of `dialects!` and works out which forms each dialect has.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, FieldsNamed, Generics, Ident, Result, Token, Type, braced};

syn::custom_keyword!(extends);

pub struct Chain {
    pub dialects: Vec<Dialect>,
}

pub struct Dialect {
    pub attributes: Vec<Attribute>,
    pub name: Ident,
    /// Its type parameters, such as a target. A form has them if its fields name one.
    pub generics: Generics,
    /// What the dialect knows about each value.
    pub value_type: Type,
    pub parent: Option<Ident>,
    pub kept: Vec<Ident>,
    pub removed: Vec<Ident>,
    pub added: Vec<Form>,
    /// The forms of the dialect before that have type parameters.
    pub inherited_generic: Vec<Ident>,
}

pub struct Form {
    pub attributes: Vec<Attribute>,
    pub name: Ident,
    pub fields: FieldsNamed,
}

impl Dialect {
    pub fn forms(&self) -> impl Iterator<Item = &Ident> {
        self.kept.iter().chain(self.added.iter().map(|form| &form.name))
    }

    /// Whether one of its forms, or a removed one, takes the type parameters.
    pub fn is_generic(&self, name: &Ident) -> bool {
        let names_parameter = |form: &Form| {
            self.generics.type_params().any(|parameter| mentions(form.fields.to_token_stream(), &parameter.ident))
        };
        let added = self.added.iter().find(|form| form.name == *name);
        added.map_or_else(|| self.inherited_generic.contains(name), names_parameter)
    }
}

fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}

impl Parse for Chain {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut dialects = Vec::new();
        while !input.is_empty() {
            dialects.push(parse_dialect(input, dialects.last())?);
        }
        Ok(Chain { dialects })
    }
}

fn parse_dialect(input: ParseStream, previous: Option<&Dialect>) -> Result<Dialect> {
    let attributes = input.call(Attribute::parse_outer)?;
    input.parse::<Token![pub]>()?;
    let name: Ident = input.parse()?;
    let generics = input.parse()?;
    input.parse::<Token![:]>()?;
    let value_type = input.parse()?;
    let parent = input.parse::<Option<extends>>()?.map(|_| input.parse::<Ident>()).transpose()?;
    if parent.as_ref() != previous.map(|dialect| &dialect.name) {
        return Err(Error::new(name.span(), "a dialect extends exactly the one before it"));
    }

    let kept: Vec<_> = previous.into_iter().flat_map(Dialect::forms).cloned().collect();
    let was_generic = |form: &&Ident| previous.is_some_and(|dialect| dialect.is_generic(form));
    let inherited_generic = kept.iter().filter(was_generic).cloned().collect();
    let (removed, added) = (Vec::new(), Vec::new());
    let mut dialect =
        Dialect { attributes, name, generics, value_type, parent, kept, removed, added, inherited_generic };
    let body;
    braced!(body in input);
    while !body.is_empty() {
        parse_change(&body, &mut dialect)?;
    }
    if dialect.added.is_empty() && dialect.removed.is_empty() {
        return Err(Error::new(dialect.name.span(), "a dialect must differ from the one before it"));
    }
    Ok(dialect)
}

fn parse_change(input: ParseStream, dialect: &mut Dialect) -> Result<()> {
    let attributes = input.call(Attribute::parse_outer)?;
    if input.parse::<Option<Token![+]>>()?.is_some() {
        let name: Ident = input.parse()?;
        if dialect.forms().any(|form| *form == name) {
            return Err(Error::new(name.span(), "the dialect has this form already"));
        }
        dialect.added.push(Form { attributes, name, fields: input.parse()? });
    } else if input.parse::<Option<Token![=]>>()?.is_some() {
        match dialect.parent {
            Some(_) => transfer(input.parse()?, &mut dialect.removed, &mut dialect.kept, "this form was not removed")?,
            None => dialect.kept.push(input.parse()?),
        }
    } else {
        input.parse::<Token![-]>()?;
        if input.parse::<Option<Token![*]>>()?.is_some() {
            dialect.removed.append(&mut dialect.kept);
        } else {
            transfer(input.parse()?, &mut dialect.kept, &mut dialect.removed, "the dialect before has no such form")?;
        }
    }
    Ok(())
}

fn transfer(name: Ident, from: &mut Vec<Ident>, to: &mut Vec<Ident>, complaint: &str) -> Result<()> {
    let position = from.iter().position(|form| *form == name).ok_or_else(|| Error::new(name.span(), complaint))?;
    to.push(from.remove(position));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn complaint(input: &str) -> String {
        syn::parse_str::<Chain>(input).err().expect("the chain is wrong").to_string()
    }

    #[test]
    fn a_dialect_is_a_difference() {
        let chain: Chain = syn::parse_str("pub A: T { + X {} + Y {} } pub B: T extends A { - * = Y + Z {} }").unwrap();
        assert_eq!(chain.dialects[1].forms().map(Ident::to_string).collect::<Vec<_>>(), ["Y", "Z"]);
        assert_eq!(chain.dialects[1].removed, ["X"]);
    }

    #[test]
    fn a_form_is_generic_if_its_fields_are() {
        let text = "pub A<T>: W { + X { at: Vec<T> } + Y {} } pub B<T>: W extends A { + Z { to: T::Place } }";
        let chain: Chain = syn::parse_str(text).unwrap();
        let generic = chain.dialects[1].forms().filter(|form| chain.dialects[1].is_generic(form));
        assert_eq!(generic.map(Ident::to_string).collect::<Vec<_>>(), ["X", "Z"]);
    }

    #[test]
    fn aliases_and_unknown_forms_are_refused() {
        assert_eq!(
            complaint("pub A: T { + X {} } pub B: T extends A {}"),
            "a dialect must differ from the one before it"
        );
        assert_eq!(complaint("pub A: T { + X {} } pub B: T extends A { - Y }"), "the dialect before has no such form");
    }
}
