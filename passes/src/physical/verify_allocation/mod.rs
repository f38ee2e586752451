//! Proves an allocation of either policy. It trusts nothing of the allocators, and shares no analysis with them.
//!
//! 1. The seal is that of the artifact, and the artifact less its homes and moves is the sealed input.
//! 2. `liveness` derives what is live into each block, and how many pairs of values interfere.
//! 3. `regions` derives the one set of regions and lanes that `tail-bank` may give for these frame locations.
//! 4. `replay` runs the function on symbols, and counts the steps.
//! 5. The totals are what those found, and the limits were kept or their passing is reported.

use sengi_dialects::location::{Location, argument_locations};
use sengi_dialects::verify::{Verdict, Violation, require};

use self::liveness::Liveness;
use super::allocation::{Allocation, Totals};
use super::policy::{Excess, Limit, Policy};
use super::seal::Evidence;
use crate::target::Backend;
use sengi_dialects::target::MOST_REGISTERS;
use sengi_dialects::target::Register;

mod cells;
mod liveness;
mod regions;
mod replay;

/// An allocation that has been proven. Only such a one can be turned into code.
pub struct Verified<T: Backend>(Allocation<T>);

impl<T: Backend> Verified<T> {
    pub fn allocation(&self) -> &Allocation<T> {
        &self.0
    }

    pub fn into_allocation(self) -> Allocation<T> {
        self.0
    }
}

pub fn verify_allocation<T: Backend>(allocation: Allocation<T>) -> Result<Verified<T>, Violation> {
    let evidence = Evidence::of(&allocation);
    ensure(evidence.digest() == allocation.seal, "the seal is broken")?;
    ensure(Evidence::of_erased(&allocation).digest() == allocation.input, "this is not an allocation of its input")?;
    check_fallback(&allocation)?;
    check_homes(&allocation)?;

    let liveness = Liveness::of(&allocation)?;
    let mut totals = Totals { work: liveness.work, ..Totals::default() };
    match allocation.applied_policy() {
        Policy::Full => count_homes(&allocation, &liveness, &mut totals)?,
        Policy::TailBank => regions::check(&allocation, &mut totals)?,
    }
    replay::check(&allocation, &liveness, &mut totals)?;
    require(totals == allocation.totals, || format!("the totals should be\n{totals}"))?;
    check_limits(&allocation, evidence.size())?;
    Ok(Verified(allocation))
}

fn ensure(holds: bool, rule: &str) -> Verdict {
    require(holds, || rule.to_owned())
}

/// Nothing remains of an attempt that fell back, so its figure can only be seen to be past its limit.
fn check_fallback<T: Backend>(&Allocation { policy, fallback, .. }: &Allocation<T>) -> Verdict {
    let is_grounded = |Excess { limit, found }| {
        let is_of_function = matches!(limit, Limit::Pairs | Limit::Steps | Limit::Work | Limit::Evidence);
        policy == Policy::TailBank && is_of_function && found > limit.most()
    };
    ensure(fallback.is_none_or(is_grounded), "there is no ground for falling back")
}

/// The arguments are where the caller leaves them, and every other value is in the frame or in a register of its
/// bank that the policy may use. Exactly the callee-saved ones among those are preserved.
fn check_homes<T: Backend>(allocation: &Allocation<T>) -> Verdict {
    let Allocation { func, widths, preserved, slots, refusal, .. } = allocation;
    ensure(func.values.len() == widths.len(), "a value has no home")?;
    let parameters = &func[func.entry].parameters;
    let mut arrivals = func.per_value(None);
    let places = argument_locations(parameters.iter().map(|&parameter| widths[parameter]), Location::Incoming);
    for (&parameter, place) in parameters.iter().zip(places) {
        arrivals[parameter] = Some(place);
    }

    let has_registers = allocation.applied_policy() == Policy::Full && refusal.is_none();
    let mut is_used = [false; MOST_REGISTERS];
    for (value, &home) in &func.values {
        let fits = match (arrivals[value], home) {
            (Some(arrival), _) => home == arrival,
            (None, Location::Register(register)) => {
                is_used[register.number()] = true;
                has_registers && T::banks(Policy::Full).of(widths[value]).contains(&register)
            }
            (None, Location::Slot(slot)) => slot < *slots,
            (None, _) => false,
        };
        require(fits, || format!("{value} cannot live in {home}"))?;
    }
    let used = T::CALLEE_SAVED.iter().filter(|&&register| is_used[register.number()]);
    ensure(used.eq(preserved), "the preserved registers are not the callee-saved ones in use")
}

fn count_homes<T: Backend>(
    Allocation { func, regions, .. }: &Allocation<T>,
    liveness: &Liveness,
    totals: &mut Totals,
) -> Verdict {
    for (_, home) in &func.values {
        let kind = if matches!(home, Location::Register(_)) { &mut totals.registers } else { &mut totals.spills };
        *kind = kind.strict_add(1);
    }
    (totals.locations, totals.interference_pairs) = (totals.registers.strict_add(totals.spills), liveness.pairs);
    ensure(regions.is_empty(), "`full` has no regions")
}

fn check_limits<T: Backend>(allocation: &Allocation<T>, evidence: u64) -> Verdict {
    let Allocation { totals, refusal, .. } = allocation;
    if allocation.applied_policy() == Policy::Full {
        return ensure(*refusal == Limit::FullWork.check(totals.work).err(), "the refusal does not match the work");
    }
    ensure(refusal.is_none(), "`tail-bank` refuses only regions")?;
    let figures = [
        (Limit::Pairs, totals.interference_pairs),
        (Limit::Steps, totals.steps()),
        (Limit::Work, totals.work),
        (Limit::Evidence, evidence),
    ];
    figures
        .into_iter()
        .try_for_each(|(limit, found)| limit.check(found))
        .map_err(|excess| Violation(excess.to_string()))
}
