//! From declared types to shapes.

use sengi_abi::declaration::*;
use sengi_abi::literal::Bytes;
use sengi_abi::tag::Kinds;
use sengi_dialects::types::Shape;

use super::{Ancestry, Hierarchy};

/// The name that every object of a type is an instance of.
fn only_class(declared: &DeclaredType) -> Option<&Bytes> {
    let any_object = Keywords::MIXED | Keywords::OBJECT | Keywords::CALLABLE | Keywords::STATIC;
    match &declared.classes[..] {
        [names] if !declared.keywords.intersects(any_object) => names.first(),
        _ => None,
    }
}

fn shape_with(declared: Option<&DeclaredType>, objects: impl FnOnce(&Bytes) -> Option<Shape>) -> Shape {
    let Some(declared) = declared else { return Shape::of(Kinds::MIXED) };
    match only_class(declared).and_then(objects) {
        Some(objects) => Shape::of(declared.possible() - Kinds::OBJECT).join(objects),
        None => Shape::of(declared.possible()),
    }
}

impl Hierarchy {
    /// A shape that holds every value of a type that is declared in some file, inside some class.
    pub fn proved_shape(&self, declared: Option<&DeclaredType>, unit: UnitId, class: Option<ClassId>) -> Shape {
        shape_with(declared, |name| Some(self.instances(self.proved_class(name, unit, class)?)))
    }

    /// The same for a type in the signature of a function.
    pub fn proved_shape_in(&self, declared: Option<&DeclaredType>, function: &FunctionDeclaration) -> Shape {
        self.proved_shape(declared, function.unit, function.class)
    }

    /// The shape that the values of a declared type are expected to have.
    pub fn likely_shape(&self, declared: Option<&DeclaredType>) -> Shape {
        shape_with(declared, |name| Some(Shape::object(self.likely_class(name)?)))
    }

    /// A shape whose every value has a declared type. Proved.
    pub fn accepted_shape(&self, declared: &DeclaredType) -> Shape {
        let name = if matches!(&declared.classes[..], [only] if only.len() == 1) { only_class(declared) } else { None };
        let objects = name.and_then(|name| self.likely_class(name)).map_or(Shape::NEVER, Shape::object);
        Shape::of(declared.accepted()).join(objects)
    }

    /// What calling a function is proved to give, by its declaration.
    pub fn result_of(&self, function: FunctionId) -> Shape {
        let function = self.declarations.function(function);
        match &function.signature {
            _ if function.flags.contains(FunctionFlags::GENERATOR) => Shape::of(Kinds::OBJECT),
            Signature { returns_reference: true, .. } => Shape::of(Kinds::MIXED | Kinds::REF),
            Signature { returns: Some(never), .. } if never.keywords == Keywords::NEVER => Shape::of(Kinds::NULL),
            signature => self.proved_shape_in(signature.returns.as_ref(), function),
        }
    }
}
