//! Builds a call whose callee is likely, but not proved.
//!
//! A *bet* is a test that the callee is the likely one. If it is won, the call goes straight there. If it is lost, cold
//! code finds a function record and calls that:
//!
//! ```text
//! is_won = watch unoverridden.Item.price
//! if is_won { call_direct Item::price, (this, a) } else cold { f = find_method this, "price"; call f, this, (a) }
//! ```
//!
//! The arguments are built once. One that must be passed before the next is evaluated gets a test of its own.

use sengi_abi::declaration::FunctionId;
use sengi_abi::import::Cell;
use sengi_abi::tag::Kinds;
use sengi_dialects::Value;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Argument, Kind, Node};
use sengi_dialects::ssa::Watch;
use sengi_dialects::types::Shape;

use super::arguments::{Evaluated, mask_bit};
use super::calls::{CallSite, Record};
use super::named_arguments::Names;
use super::{Builder, proven};

pub(super) struct Bet<'f, 'a> {
    /// `None` if it cannot be lost.
    pub is_won: Option<Value>,
    /// The likely callee, unless that is a built-in or there is none. Only then may arguments have names.
    pub function: Option<FunctionId>,
    /// The arguments that the likely callee takes by reference.
    pub mask: u64,
    /// Whether the likely callee reads the arguments that are plain variables last, as some built-ins do.
    pub reads_variables_last: bool,
    /// Finds the callee if the bet is lost. It gives the same each time.
    pub find: &'f dyn Fn(&mut Builder<'a>) -> Record,
}

enum Progress {
    Waiting(Evaluated),
    /// With the shape that it has if the bet is won.
    Passed(Value, Shape),
}

/// Whether evaluating an argument does nothing that the passing of an earlier one could be told to come after.
fn can_wait(node: &Node<'_>) -> bool {
    let is_operand = |node: &Node<'_>| matches!(node.kind, Kind::Local(_)) || node.tree_effects().is_empty();
    match &node.kind {
        Kind::Element { container, key } => can_wait(container) && key.as_deref().is_none_or(is_operand),
        Kind::Property { object, name, .. } => can_wait(object) && is_operand(name),
        _ => is_operand(node),
    }
}

impl<'a> Builder<'a> {
    pub(super) fn watch(&mut self, cell: Cell, subject: Option<Value>) -> Value {
        self.emit(Watch { cell, subject }, proven(Kinds::BOOL))
    }

    /// Builds one way if a bet is won or cannot be lost, and a cold one if it is lost.
    pub(super) fn won_or_lost(
        &mut self,
        is_won: Option<Value>,
        won: impl FnOnce(&mut Self) -> Value,
        lost: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        match is_won {
            Some(is_won) => self.choose(is_won, won, Heat::Cold, lost),
            None => won(self),
        }
    }

    /// `won` makes the call that is bet on, with the arguments' values.
    pub(super) fn call_betting(
        &mut self,
        bet: &Bet<'_, 'a>,
        arguments: Vec<Argument<'_>>,
        site: CallSite,
        won: impl FnOnce(&mut Self, Vec<Value>) -> Value,
    ) -> Value {
        let names = Names::of(&arguments).expect("no call that spreads is bet on");
        let signature = bet.function.map(|function| &self.world.declarations.function(function).signature);
        let won = |this: &mut Self, values| {
            let values = this.arranged(values, &names, signature);
            won(this, values)
        };
        let mut progress = self.start_arguments(bet, arguments, &names, site);
        let passes_reference = |position| bet.mask & mask_bit(position) != 0;
        if bet.is_won.is_none() {
            let values = progress.drain(..).enumerate().map(|(position, argument)| match argument {
                Progress::Waiting(argument) => self.pass(&argument, passes_reference(position)),
                Progress::Passed(value, _) => value,
            });
            let values = values.collect();
            self.at(site.line);
            return won(self, values);
        }
        let call_likely = |this: &mut Self| {
            let values = progress.iter().enumerate().map(|(position, argument)| match argument {
                Progress::Waiting(argument) => this.pass(argument, passes_reference(position)),
                &Progress::Passed(value, shape) => this.narrow(value, shape),
            });
            let values = values.collect();
            this.at(site.line);
            won(this, values)
        };
        let call_other = |this: &mut Self| {
            this.at(site.line);
            let record = (bet.find)(this);
            let values = progress.iter().enumerate().map(|(position, argument)| match argument {
                Progress::Waiting(argument) => {
                    this.pass_among(&names, record.function, site.references, position, argument)
                }
                &Progress::Passed(value, _) => value,
            });
            let values = values.collect();
            this.call_with_values(&record, values, &names, site)
        };
        self.won_or_lost(bet.is_won, call_likely, call_other)
    }

    /// Evaluates the arguments, and passes those that cannot wait until the bet is settled for the call itself.
    fn start_arguments(
        &mut self,
        bet: &Bet<'_, 'a>,
        arguments: Vec<Argument<'_>>,
        names: &Names,
        site: CallSite,
    ) -> Vec<Progress> {
        let last_to_act = arguments.iter().rposition(|argument| !can_wait(argument.value));
        if let (Some(is_won), Some(_)) = (bet.is_won, last_to_act) {
            // Failing to find the callee comes before the arguments.
            self.when(is_won, false, Heat::Cold, |this| _ = (bet.find)(this));
        }
        let mut progress = Vec::new();
        for (position, Argument { value, .. }) in arguments.into_iter().enumerate() {
            let is_read_last = bet.reads_variables_last && matches!(value.kind, Kind::Local(_));
            let argument = self.evaluate_argument(value);
            if is_read_last || last_to_act.is_none_or(|last| position >= last) {
                progress.push(Progress::Waiting(argument));
                continue;
            }
            let mut shape = Shape::NEVER;
            let as_predicted = |this: &mut Self| {
                let value = this.pass(&argument, bet.mask & mask_bit(position) != 0);
                shape = this.func.values[value].proven;
                value
            };
            let as_found = |this: &mut Self| {
                let function = (bet.find)(this).function;
                this.pass_among(names, function, site.references, position, &argument)
            };
            let may_be_reference = (site.references.possible | bet.mask) & mask_bit(position) != 0;
            let can_differ = may_be_reference || names.at(position).is_some();
            let is_won = if can_differ { bet.is_won } else { None };
            let value = self.won_or_lost(is_won, as_predicted, as_found);
            progress.push(Progress::Passed(value, shape));
        }
        progress
    }
}
