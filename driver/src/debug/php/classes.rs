//! Spells each class as a record of its properties. One that is not initialised is left out, as in `var_dump`.

use rustc_hash::FxHashMap;
use sengi_abi::declaration::{ClassId, ClassKind, PropertyDeclaration};
use sengi_abi::layout::slot_offset;
use sengi_abi::literal::Bytes;
use sengi_abi::slots::Slots;
use sengi_abi::tag::Kinds;
use sengi_dialects::print::Names;
use sengi_dialects::types::Shape;
use sengi_passes::analysis::hierarchy::{Ancestry, Layouts};
use sengi_passes::analysis::world::World;

use super::values::Speller;
use crate::debug::spelling::{Member, Record, Spelling};

/// Stops a cycle of parents or of traits, which only fails when the program gets there.
const MOST_ANCESTORS: usize = 256;

impl Speller<'_> {
    pub fn spell_classes(&mut self) {
        let declarations = &*self.world.declarations;
        let names: Vec<_> =
            (0..declarations.classes.len() as u32).map(|id| Names::class(declarations, ClassId(id))).collect();
        let unqualified = |name: &'_ String| name.rsplit('\\').next().unwrap_or_default().to_owned();
        let mut namesakes = FxHashMap::<_, usize>::default();
        for name in names.iter() {
            *namesakes.entry(unqualified(name)).or_default() += 1;
        }
        for name in &names {
            let name = Some(unqualified(name)).filter(|it| namesakes[it] == 1).unwrap_or_else(|| name.clone());
            let record = self.types.add(Spelling::Record(Record::default()));
            let target = self.types.add(Spelling::Typedef { name, target: record });
            self.classes.push((record, self.types.add(Spelling::Pointer(target))));
        }
        for (name, class) in names.into_iter().zip((0..).map(ClassId)) {
            let record = self.record_of(class, name);
            self.types.complete(self.classes[class.index()].0, record);
        }
    }

    fn record_of(&self, class: ClassId, name: String) -> Record {
        let declaration = self.world.declarations.class(class);
        let slots: Vec<(Bytes, Shape)> = if declaration.kind == ClassKind::Enum {
            let value = declaration.backing.as_ref().map(|_| ("value".into(), Shape::of(Kinds::KEY)));
            [("name".into(), Shape::of(Kinds::STRING))].into_iter().chain(value).collect()
        } else {
            let shape = |it: &PropertyDeclaration| {
                self.world.classes.likely_shape(it.declared.as_ref()).join(Shape::of(Kinds::REF))
            };
            properties(self.world, class).into_iter().map(|it| (it.name.clone(), shape(it))).collect()
        };
        let choice = |(slot, (name, shape)): (usize, &(Bytes, Shape))| {
            self.choice(slot_offset(slot), *shape, |_| name.to_string())
        };
        // An instance of a subclass has more than this shows, so it says what it is.
        let own_class = (!self.world.classes.is_likely_leaf(class) && declaration.kind != ClassKind::Enum)
            .then(|| Member::new("__CLASS__", self.common.name_of_object, 0));
        Record {
            name,
            size: slot_offset(slots.len()) as u64,
            members: own_class.into_iter().collect(),
            choices: slots.iter().enumerate().map(choice).collect(),
        }
    }
}

/// The properties of a class by slot, up to the first whose slot depends on a name with no single declaration.
fn properties(world: &World, class: ClassId) -> Vec<&PropertyDeclaration> {
    let lineage: Vec<_> =
        std::iter::successors(Some(class), |&it| world.classes.likely_parent(it)).take(MOST_ANCESTORS).collect();
    let (mut slots, mut by_slot) = (Slots::default(), Vec::new());
    if lineage.last().is_some_and(|&root| world.declarations.class(root).parent.is_some()) {
        return by_slot;
    }
    for &ancestor in lineage.iter().rev() {
        let (mut pending, mut declared) = (vec![Some(ancestor)], Vec::new());
        for _ in 0..MOST_ANCESTORS {
            let Some(&Some(part)) = pending.last() else { break };
            let declaration = world.declarations.class(part);
            for property in &declaration.properties {
                if !declared.contains(&&property.name) {
                    declared.push(&property.name);
                    by_slot.extend(slots.declare(property).filter(|&slot| slot == by_slot.len()).map(|_| property));
                }
            }
            pending.pop();
            pending.extend(declaration.traits.iter().rev().map(|name| world.classes.likely_class(name)));
        }
        if !pending.is_empty() {
            break;
        }
    }
    by_slot
}
