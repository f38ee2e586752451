//! `Collator`: the order of text in a language.

use std::cmp::Ordering;
use std::rc::Rc;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use sengi_arrays::hybrid_sort::hybrid_sort;
use sengi_core::value::{compare, numeric};
use sengi_core::{Array, ArrayReference, Number, Object, OrFalse, Throws, True, Value, builtin};

use crate::locale::{Tag, ULOC_ACTUAL_LOCALE, ULOC_VALID_LOCALE};
use crate::state::{Service, procedural};
use crate::status::{Attempt, illegal, unsupported, utf8};

const DEFAULT_VALUE: i64 = -1;
const OFF: i64 = 16;
const ON: i64 = 17;
const SHIFTED: i64 = 20;
const NON_IGNORABLE: i64 = 21;
const LOWER_FIRST: i64 = 24;
const UPPER_FIRST: i64 = 25;
const STRENGTHS: [(i64, Strength); 5] = [
    (0, Strength::Primary),
    (1, Strength::Secondary),
    (2, Strength::Tertiary),
    (3, Strength::Quaternary),
    (15, Strength::Identical),
];

const FRENCH_COLLATION: usize = 0;
const ALTERNATE_HANDLING: usize = 1;
const CASE_FIRST: usize = 2;
const CASE_LEVEL: usize = 3;
const STRENGTH: usize = 5;
const NUMERIC_COLLATION: usize = 7;

const SORT_STRING: i64 = 1;
const SORT_NUMERIC: i64 = 2;

/// Languages whose usual order is that of no language in particular.
const UNTAILORED: [&str; 11] = ["ca", "de", "en", "fr", "ga", "id", "it", "ms", "nl", "pt", "sw"];

type Attributes = [i64; 8];

#[derive(Clone)]
struct Collator {
    tag: Tag,
    defaults: Attributes,
    attributes: Attributes,
    engine: Rc<CollatorBorrowed<'static>>,
}

impl Service for Collator {
    const CLASS: &'static str = "Collator";
}

fn engine(preferences: CollatorPreferences, options: CollatorOptions) -> Attempt<Rc<CollatorBorrowed<'static>>> {
    CollatorBorrowed::try_new(preferences, options).map(Rc::new).map_err(|_| illegal("unable to open ICU collator"))
}

impl Collator {
    fn new(locale: &[u8]) -> Attempt<Collator> {
        let tag = Tag::given(locale)?;
        let engine = engine(tag.to_icu().into(), CollatorOptions::default())?;
        let options = engine.resolved_options();
        let switch = |is_on: bool| if is_on { ON } else { OFF };
        let mut defaults = [OFF; 8];
        defaults[FRENCH_COLLATION] = switch(tag.language == "fr" && tag.region == "CA");
        defaults[ALTERNATE_HANDLING] =
            if options.alternate_handling == AlternateHandling::Shifted { SHIFTED } else { NON_IGNORABLE };
        defaults[CASE_FIRST] = match options.case_first {
            CollationCaseFirst::Upper => UPPER_FIRST,
            CollationCaseFirst::Lower => LOWER_FIRST,
            _ => OFF,
        };
        defaults[STRENGTH] = 2;
        defaults[NUMERIC_COLLATION] = switch(options.numeric == CollationNumericOrdering::True);
        let mut collator = Collator { tag, defaults, attributes: defaults, engine };
        let strength = collator.tag.keywords.get("colstrength").map(String::as_str);
        let names = [["primary", "level1"], ["secondary", "level2"], ["tertiary", "level3"], ["quaternary", "level4"]];
        if let Some(level) = names.iter().position(|names| strength.is_some_and(|it| names.contains(&it))) {
            collator.set(STRENGTH as i64, level as i64)?;
        }
        Ok(collator)
    }

    fn set(&mut self, attribute: i64, value: i64) -> Attempt<()> {
        let attribute = attribute as usize;
        let is_allowed = match attribute {
            8.. => false,
            _ if value == DEFAULT_VALUE => true,
            ALTERNATE_HANDLING => [SHIFTED, NON_IGNORABLE].contains(&value),
            CASE_FIRST => [OFF, LOWER_FIRST, UPPER_FIRST].contains(&value),
            STRENGTH => STRENGTHS.iter().any(|it| it.0 == value),
            _ => [OFF, ON].contains(&value),
        };
        if !is_allowed {
            return Err(illegal("Error setting attribute value"));
        }
        self.attributes[attribute] = if value == DEFAULT_VALUE { self.defaults[attribute] } else { value };
        let attributes = self.attributes;
        if attributes[FRENCH_COLLATION] != self.defaults[FRENCH_COLLATION] {
            return Err(unsupported("changing Collator::FRENCH_COLLATION; the locale fr_CA has it").into());
        }
        let mut preferences = CollatorPreferences::from(self.tag.to_icu());
        preferences.case_first = Some(match attributes[CASE_FIRST] {
            UPPER_FIRST => CollationCaseFirst::Upper,
            LOWER_FIRST => CollationCaseFirst::Lower,
            _ => CollationCaseFirst::False,
        });
        let is_numeric = attributes[NUMERIC_COLLATION] == ON;
        preferences.numeric_ordering =
            Some(if is_numeric { CollationNumericOrdering::True } else { CollationNumericOrdering::False });
        let mut options = CollatorOptions::default();
        options.strength = STRENGTHS.iter().find(|it| it.0 == attributes[STRENGTH]).map(|it| it.1);
        options.case_level = Some(if attributes[CASE_LEVEL] == ON { CaseLevel::On } else { CaseLevel::Off });
        let is_shifted = attributes[ALTERNATE_HANDLING] == SHIFTED;
        options.alternate_handling =
            Some(if is_shifted { AlternateHandling::Shifted } else { AlternateHandling::NonIgnorable });
        self.engine = engine(preferences, options)?;
        Ok(())
    }

    fn order(&self, left: &Value, right: &Value) -> Throws<Ordering> {
        match (left.as_str(), right.as_str()) {
            (Some(left), Some(right)) => Ok(self.engine.compare_utf8(left, right)),
            _ => compare::compare(left, right),
        }
    }

    /// The keys and values in order.
    fn sorted(&self, array: &Array, flags: i64) -> Throws<Vec<(sengi_core::Key, Value)>> {
        let comparable = |value: Value| match flags {
            SORT_NUMERIC => value.to_float().map(Value::from),
            _ if flags == SORT_STRING || value.as_object().is_some() => value.to_str().map(Value::from),
            _ => Ok(value),
        };
        let values = array.values().map(comparable).collect::<Throws<Vec<Value>>>()?;
        let number = |value: &Value| if flags == SORT_STRING { None } else { numeric::parse(value.as_str()?) };
        let numbers: Vec<Option<Number>> = values.iter().map(number).collect();
        let mut positions: Vec<usize> = (0..values.len()).collect();
        let mut outcome = Ok(());
        hybrid_sort(&mut positions, |left, right| {
            let order = match (numbers[left], numbers[right]) {
                _ if outcome.is_err() => Ok(Ordering::Equal),
                (Some(left), Some(right)) => Ok(compare::numbers(left, right)),
                _ => self.order(&values[left], &values[right]),
            };
            let order = order.unwrap_or_else(|thrown| {
                outcome = Err(thrown);
                Ordering::Equal
            });
            order.then(left.cmp(&right)).is_gt()
        });
        let entries: Vec<_> = array.stored_iter().collect();
        outcome.map(|()| positions.into_iter().map(|position| entries[position].clone()).collect())
    }
}

#[builtin(name = "Collator::__construct", returns = "")]
fn construct(this: &Object, locale: &[u8]) -> Throws<()> {
    Collator::construct(this, Collator::new(locale))
}

#[builtin(name = "Collator::create", alias = "collator_create", returns = "?Collator")]
fn create(locale: &[u8]) -> Throws<Option<Object>> {
    Collator::create(Collator::new(locale))
}

#[builtin(name = "Collator::compare")]
fn compare_strings(this: &Object, string1: &[u8], string2: &[u8]) -> Throws<OrFalse<i64>> {
    Collator::ask(this, |collator| {
        Ok(collator.engine.compare(utf8(string1, "first argument")?, utf8(string2, "second argument")?) as i64)
    })
}

#[builtin(name = "Collator::sort")]
fn sort(this: &Object, array: ArrayReference, #[default(0, "Collator::SORT_REGULAR")] flags: i64) -> Throws<bool> {
    let entries = Collator::of(this)?.sorted(&array.get(), flags)?;
    array.set(entries.into_iter().map(|entry| entry.1).collect());
    Ok(true)
}

#[builtin(name = "Collator::sortWithSortKeys")]
fn sort_with_sort_keys(this: &Object, array: ArrayReference) -> Throws<bool> {
    sort(this, array, SORT_STRING)
}

#[builtin(name = "Collator::asort")]
fn asort(this: &Object, array: ArrayReference, #[default(0, "Collator::SORT_REGULAR")] flags: i64) -> Throws<bool> {
    array.set(Collator::of(this)?.sorted(&array.get(), flags)?.into_iter().collect());
    Ok(true)
}

#[builtin(name = "Collator::getAttribute")]
fn get_attribute(this: &Object, attribute: i64) -> Throws<OrFalse<i64>> {
    Collator::ask(this, |collator| {
        collator.attributes.get(attribute as usize).copied().ok_or_else(|| illegal("Error getting attribute value"))
    })
}

#[builtin(name = "Collator::setAttribute")]
fn set_attribute(this: &Object, attribute: i64, value: i64) -> Throws<bool> {
    Collator::change(this, |collator| collator.set(attribute, value))
}

#[builtin(name = "Collator::getStrength")]
fn get_strength(this: &Object) -> Throws<i64> {
    Ok(Collator::of(this)?.attributes[STRENGTH])
}

#[builtin(name = "Collator::setStrength")]
fn set_strength(this: &Object, strength: i64) -> Throws<True> {
    set_attribute(this, STRENGTH as i64, strength).map(|_| True)
}

#[builtin(name = "Collator::getLocale")]
fn get_locale(this: &Object, r#type: i64) -> Throws<OrFalse<String>> {
    Collator::ask(this, |Collator { tag, .. }| match r#type {
        ULOC_ACTUAL_LOCALE | ULOC_VALID_LOCALE if !tag.is_known() => Ok("root".into()),
        ULOC_ACTUAL_LOCALE if UNTAILORED.contains(&tag.language.as_str()) => Ok("root".into()),
        ULOC_VALID_LOCALE if tag.data().name().starts_with("en_US") => Ok(tag.data().name().into()),
        ULOC_ACTUAL_LOCALE | ULOC_VALID_LOCALE => Ok(tag.language.clone()),
        _ => Err(illegal("Error getting locale by type")),
    })
}

#[builtin(name = "Collator::getSortKey")]
fn get_sort_key(this: &Object, string: &[u8]) -> Throws<OrFalse<Vec<u8>>> {
    Collator::ask(this, |collator| {
        let mut key = Vec::new();
        let Ok(()) = collator.engine.write_sort_key_to(utf8(string, "first argument")?, &mut key);
        Ok(key)
    })
}

#[builtin(name = "Collator::getErrorCode")]
fn get_error_code(this: &Object) -> Throws<i64> {
    Ok(Collator::status(this)?.code())
}

#[builtin(name = "Collator::getErrorMessage")]
fn get_error_message(this: &Object) -> Throws<String> {
    Ok(Collator::status(this)?.message())
}

procedural! {
    "Collator" as object;
    collator_get_error_code = get_error_code() -> Throws<i64>;
    collator_get_error_message = get_error_message() -> Throws<String>;
    collator_compare = compare_strings(string1: &[u8], string2: &[u8]) -> Throws<OrFalse<i64>>;
    collator_sort = sort(array: ArrayReference, #[default(0, "Collator::SORT_REGULAR")] flags: i64) -> Throws<bool>;
    collator_sort_with_sort_keys = sort_with_sort_keys(array: ArrayReference) -> Throws<bool>;
    collator_asort = asort(array: ArrayReference, #[default(0, "Collator::SORT_REGULAR")] flags: i64) -> Throws<bool>;
    collator_get_attribute = get_attribute(attribute: i64) -> Throws<OrFalse<i64>>;
    collator_set_attribute = set_attribute(attribute: i64, value: i64) -> Throws<bool>;
    collator_get_strength = get_strength() -> Throws<i64>;
    collator_set_strength = set_strength(strength: i64) -> Throws<True>;
    collator_get_locale = get_locale(r#type: i64) -> Throws<OrFalse<String>>;
    collator_get_sort_key = get_sort_key(string: &[u8]) -> Throws<OrFalse<Vec<u8>>>;
}
