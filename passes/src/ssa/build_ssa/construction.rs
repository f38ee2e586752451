//! Builds `new`: the object, and then the call of its constructor.

use sengi_abi::declaration::ClassId;
use sengi_abi::entry::Entry;
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::tag::Kinds;
use sengi_dialects::Value;
use sengi_dialects::mir::{Argument, ClassRef};
use sengi_dialects::php::{Allocation, Typing};
use sengi_dialects::site::{Site, SiteKind};
use sengi_dialects::ssa::{New, TakeId};
use sengi_dialects::types::Shape;

use super::bets::Bet;
use super::calls::{CallSite, Record, are_simple};
use super::{Builder, proven};

const CONSTRUCTOR: &str = "__construct";

impl Builder<'_> {
    pub(super) fn construct(
        &mut self,
        allocation: Site,
        class: ClassRef<'_>,
        arguments: Vec<Argument<'_>>,
        site: CallSite,
    ) -> Value {
        let classes = &self.world.classes;
        let proved = classes.proved_referent(&class, self.declaration);
        let is_proved = proved.is_some_and(|class| classes.has_proved_lineage(class));
        let likely = match class {
            // That a class is linked says nothing of which one these name.
            ClassRef::Static | ClassRef::Parent => proved,
            _ => classes.likely_referent(&class, self.static_scope()),
        };
        let likely = likely.filter(|&class| classes.is_laid_out(class) && (is_proved || self.is_worth_a_bet(site)));
        let any = Typing { proven: proved.map_or(Shape::of(Kinds::OBJECT), Shape::object), expected: site.expected };

        let pointer = self.class_pointer(class);
        self.at(site.line);
        self.func.sites.describe(&allocation, likely.map_or(any.proven, Shape::object));
        let is_won = if is_proved { None } else { likely.map(|class| self.is_linked_as_laid_out(class)) };
        let instantiate =
            |this: &mut Self, site: Site| this.op(New { site, what: Allocation::Object, operands: vec![pointer] }, any);
        let defaults = likely.and_then(|class| Some((class, classes.plain_defaults(class)?)));
        let is_plain = defaults.is_some();
        let object = match (defaults, likely) {
            (Some((class, defaults)), _) => self.won_or_lost(
                is_won,
                |this| this.new_instance(allocation, class, defaults),
                |this| {
                    let site = this.site(SiteKind::Object);
                    instantiate(this, site)
                },
            ),
            (None, Some(class)) => {
                let object = instantiate(self, allocation);
                self.won_or_lost(is_won, |this| this.narrow(object, Shape::exactly(class)), |_| object)
            }
            (None, None) => instantiate(self, allocation),
        };

        // A plain class has no destructor to keep from running, and this use would keep its objects from being promoted.
        let doomed = if is_plain { self.won_or_lost(is_won, |this| this.undefined, |_| object) } else { object };
        let site = CallSite { expected: Shape::NEVER, is_discarded: false, ..site };
        let initialize =
            |this: &mut Self| this.initialize(object, pointer, likely.map(|class| (class, is_won)), arguments, site);
        if doomed == self.undefined {
            initialize(self);
        } else {
            self.protected(initialize, |this| _ = this.runtime(Entry::AbandonConstruction, &[doomed]));
        }
        object
    }

    fn new_instance(&mut self, site: Site, class: ClassId, defaults: Vec<Option<Literal>>) -> Value {
        let mut operands = vec![self.emit(TakeId {}, proven(Kinds::ID))];
        operands.extend(defaults.into_iter().map(|default| default.map_or(self.undefined, |it| self.constant(it))));
        self.op(New { site, what: Allocation::Instance(class), operands }, Typing::exactly(Shape::exactly(class)))
    }

    /// `likely` is the class that is bet on, with the outcome of the bet.
    fn initialize(
        &mut self,
        object: Value,
        pointer: Value,
        likely: Option<(ClassId, Option<Value>)>,
        arguments: Vec<Argument<'_>>,
        site: CallSite,
    ) {
        let find = |this: &mut Self| {
            let scope = this.scope_pointer();
            Record::new(this.runtime(Entry::FindConstructor, &[pointer, scope]), object)
        };
        let (classes, name) = (&self.world.classes, Bytes::from(CONSTRUCTOR));
        let bet = |is_won, function, mask| Bet { is_won, function, mask, reads_variables_last: false, find: &find };
        let result = match likely {
            Some((class, is_won))
                if let Some(function) = classes.method_of(class, &name, self.static_scope())
                    && let Some(mask) = self.mask_if_callable(function, &arguments, site) =>
            {
                self.call_betting(&bet(is_won, Some(function), mask), arguments, site, |this, values| {
                    let receiver = this.narrow(object, Shape::exactly(class));
                    this.call_known(function, receiver, values, site)
                })
            }
            Some((class, is_won)) if classes.lacks_method(class, &name) && are_simple(&arguments, 0) => self
                .call_betting(&bet(is_won, None, 0), arguments, site, |this, values| {
                    for value in values {
                        this.end_lifetime(value);
                    }
                    this.undefined
                }),
            _ => {
                let record = find(self);
                self.call_record(&record, arguments, site)
            }
        };
        self.end_lifetime(result);
    }
}
