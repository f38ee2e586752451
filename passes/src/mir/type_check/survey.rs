//! What any part of the program may do to the variables, properties and classes of another.

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::declaration::{ClassId, ClassKind, FunctionId};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::operator::Action;
use sengi_dialects::mir::{Kind, Module, Node, VariableTable};

use crate::analysis::world::World;

#[derive(Default)]
pub struct Survey {
    /// The globals that some function names.
    pub shared_globals: FxHashSet<Bytes>,
    pub writes_any_global: bool,
    /// The names of the properties that a write may create.
    pub created_properties: FxHashSet<Bytes>,
    /// The classes and traits that write properties of `$this` by computed names.
    pub extensible: FxHashSet<ClassId>,
    /// The classes that include files, which then see their private members.
    pub includers: FxHashSet<ClassId>,
    /// The methods that `eval` may give a subclass, as a mock gets them: those of interfaces and traits, by lowercase name.
    pub mixed_in: FxHashSet<Bytes>,
    /// Whether it includes, by a constant path, a file that is not at hand.
    pub lacks_files: bool,
    /// The values of the constant expressions that have been worked out.
    pub initializers: FxHashMap<FunctionId, Literal>,
}

/// Whether some file's path ends as an included one does after its last `./` or `../`.
fn is_at_hand(path: &[u8], world: &World) -> bool {
    let ending = path.windows(2).rposition(|pair| pair == b"./").map_or(path, |start| &path[start + 1..]);
    world.declarations.units.iter().any(|unit| unit.path.ends_with(ending))
}

impl Survey {
    pub fn of(module: &Module<'_>, world: &World) -> Survey {
        let (mut survey, mut evaluates) = (Survey::default(), false);
        for body in &module.bodies {
            let class = world.declarations.function(body.function).class;
            body.for_nodes(|node| match &node.kind {
                Kind::Variable { table: VariableTable::Global, name } => {
                    survey.shared_globals.extend(name.kind.string().cloned())
                }
                Kind::Store { action: Action::Unset, .. } => {}
                Kind::Store { place, .. } | Kind::CoalesceStore { place, .. } | Kind::Reference(place) => {
                    survey.note_write(place, class, world)
                }
                Kind::Include { path, .. } => {
                    survey.includers.extend(class);
                    survey.lacks_files =
                        survey.lacks_files || path.kind.string().is_some_and(|path| !is_at_hand(path, world));
                }
                Kind::Eval(_) => evaluates = true,
                _ => {}
            });
        }
        if evaluates {
            let classes = world.declarations.classes.iter();
            let mixins = classes.filter(|class| matches!(class.kind, ClassKind::Interface | ClassKind::Trait));
            let methods = mixins.flat_map(|mixin| &mixin.methods);
            survey.mixed_in = methods.map(|&method| world.declarations.function(method).name.lowercase()).collect();
        }
        survey
    }

    fn note_write(&mut self, place: &Node<'_>, class: Option<ClassId>, world: &World) {
        match &place.kind {
            Kind::Element { container, .. } => self.note_write(container, class, world),
            Kind::Variable { table: VariableTable::Global, name } => {
                self.writes_any_global |= name.kind.string().is_none()
            }
            Kind::Property { object, name, .. } => {
                let own = if matches!(object.kind, Kind::This) { class } else { None };
                let Some(name) = name.kind.string() else { return self.extensible.extend(own) };
                let declares = |class| world.declarations.class(class).properties.iter().any(|it| it.name == *name);
                if !own.is_some_and(declares) {
                    self.created_properties.insert(name.clone());
                }
            }
            _ => {}
        }
    }
}
