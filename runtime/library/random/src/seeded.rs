//! The engine classes that take a seed.

use std::cell::{RefCell, RefMut};

use sengi_core::error::{argument_error, throw_new};
use sengi_core::{Array, IntOrString, Native, Object, Throws, Value, builtin};
use sengi_strings::hex;

use crate::pcg::Pcg;
use crate::secure::fill_securely;
use crate::shared::{MT_RAND_MT19937, MT_RAND_PHP, unpredictable, variant};
use crate::twister::{Twister, Variant, WORDS};
use crate::xoshiro::{JUMP, LONG_JUMP, Xoshiro};

#[derive(Clone)]
pub enum Seeded {
    Twister(Box<Twister>),
    Pcg(Pcg),
    Xoshiro(Xoshiro),
}

struct State(RefCell<Seeded>);

impl Native for State {
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        Some(Box::new(State(self.0.clone())))
    }
}

impl Seeded {
    /// `None` for any other engine.
    pub fn of(engine: &Object) -> Option<RefMut<'_, Seeded>> {
        engine.native::<State>().map(|state| state.0.borrow_mut())
    }

    fn store(self, engine: &Object) {
        engine.native_or(|| State(RefCell::new(self.clone()))).0.replace(self);
    }

    pub fn generate(&mut self) -> (u64, usize) {
        match self {
            Seeded::Twister(twister) => (twister.next_word().into(), 4),
            Seeded::Pcg(pcg) => (pcg.next_word(), 8),
            Seeded::Xoshiro(xoshiro) => (xoshiro.next_word(), 8),
        }
    }

    /// Each word is in hexadecimal, with its low byte first.
    fn export(&self) -> Array {
        let spell = |word: u64| hex::bin2hex(&word.to_le_bytes());
        match self {
            Seeded::Twister(twister) => {
                let words = twister.words.iter().map(|word| Value::from(hex::bin2hex(&word.to_le_bytes())));
                words.chain([twister.used.into(), i64::from(twister.variant == Variant::Legacy).into()]).collect()
            }
            Seeded::Pcg(Pcg(state)) => Array::list([(state >> 64) as u64, *state as u64].map(spell)),
            Seeded::Xoshiro(Xoshiro(words)) => Array::list(words.map(spell)),
        }
    }

    fn import(engine: &Object, state: &Array) -> Option<Seeded> {
        fn words<const COUNT: usize>(state: &Array, size: usize) -> Option<[u64; COUNT]> {
            let word = |value: Value| {
                let digits = value.into_str().filter(|digits| digits.len() == 2 * size)?;
                digits.rchunks(2).try_fold(0, |word, pair| Some(word << 8 | u64::from(hex::leading_byte(pair)?)))
            };
            state.values().take(COUNT).map(word).collect::<Option<Vec<_>>>()?.try_into().ok()
        }
        let int = |index: usize, most: usize| {
            usize::try_from(state.get(index as i64)?.as_int()?).ok().filter(|&int| int <= most)
        };
        Some(match (engine.class().name().as_bytes(), state.len()) {
            (br"Random\Engine\Mt19937", length) if length == WORDS + 2 => Seeded::Twister(Box::new(Twister {
                words: words(state, 4)?.map(|word| word as u32),
                used: int(WORDS, WORDS)?,
                variant: [Variant::Standard, Variant::Legacy][int(WORDS + 1, 1)?],
            })),
            (br"Random\Engine\PcgOneseq128XslRr64", 2) => Seeded::Pcg(Pcg(join(words(state, 8)?))),
            (br"Random\Engine\Xoshiro256StarStar", 4) => {
                Seeded::Xoshiro(Xoshiro(words(state, 8).filter(|words| *words != [0; 4])?))
            }
            _ => return None,
        })
    }
}

fn join([high, low]: [u64; 2]) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// The words of a seed that is a string, or else from the system.
fn seed_words<const COUNT: usize>(seed: Option<IntOrString>) -> Throws<[u64; COUNT]> {
    let mut words = [[0; 8]; COUNT];
    match seed {
        Some(IntOrString::String(bytes)) if bytes.len() == 8 * COUNT => words.as_flattened_mut().copy_from_slice(bytes),
        Some(_) => {
            return Err(argument_error(1, format_args!("must be a {} byte ({} bit) string", 8 * COUNT, 64 * COUNT)));
        }
        None => fill_securely(words.as_flattened_mut())?,
    }
    Ok(words.map(u64::from_le_bytes))
}

#[builtin(name = r"Random\Engine\Mt19937::__construct")]
fn construct_twister(
    this: &Object,
    #[default(null)] seed: Option<i64>,
    #[default(MT_RAND_MT19937)] mode: i64,
) -> Throws<()> {
    if !matches!(mode, MT_RAND_MT19937 | MT_RAND_PHP) {
        return Err(argument_error(2, "must be either MT_RAND_MT19937 or MT_RAND_PHP"));
    }
    Seeded::Twister(Box::new(Twister::new(seed.map_or_else(unpredictable, i64::cast_unsigned) as u32, variant(mode)?)))
        .store(this);
    Ok(())
}

#[builtin(name = r"Random\Engine\PcgOneseq128XslRr64::__construct")]
fn construct_pcg(this: &Object, #[default(null)] seed: Option<IntOrString>) -> Throws<()> {
    let words = if let Some(IntOrString::Int(seed)) = seed { [0, seed as u64] } else { seed_words(seed)? };
    Seeded::Pcg(Pcg::new(join(words))).store(this);
    Ok(())
}

#[builtin(name = r"Random\Engine\Xoshiro256StarStar::__construct")]
fn construct_xoshiro(this: &Object, #[default(null)] seed: Option<IntOrString>) -> Throws<()> {
    let xoshiro =
        if let Some(IntOrString::Int(seed)) = seed { Xoshiro::new(seed as u64) } else { Xoshiro(seed_words(seed)?) };
    if xoshiro.0 == [0; 4] {
        return Err(argument_error(1, "must not consist entirely of NUL bytes"));
    }
    Seeded::Xoshiro(xoshiro).store(this);
    Ok(())
}

#[builtin(
    name = r"Random\Engine\Mt19937::generate",
    alias = r"Random\Engine\PcgOneseq128XslRr64::generate",
    alias = r"Random\Engine\Xoshiro256StarStar::generate"
)]
fn generate(this: &Object) -> Vec<u8> {
    let (bits, size) = Seeded::of(this).map_or((0, 0), |mut engine| engine.generate());
    bits.to_le_bytes()[..size].to_vec()
}

#[builtin(name = r"Random\Engine\PcgOneseq128XslRr64::jump")]
fn jump_pcg(this: &Object, advance: i64) -> Throws<()> {
    let steps = advance.try_into().map_err(|_| argument_error(1, "must be greater than or equal to 0"))?;
    if let Some(Seeded::Pcg(pcg)) = Seeded::of(this).as_deref_mut() {
        pcg.jump(steps);
    }
    Ok(())
}

fn jump_xoshiro(engine: &Object, polynomial: [u64; 4]) {
    if let Some(Seeded::Xoshiro(xoshiro)) = Seeded::of(engine).as_deref_mut() {
        xoshiro.jump(polynomial);
    }
}

#[builtin(name = r"Random\Engine\Xoshiro256StarStar::jump")]
fn jump(this: &Object) {
    jump_xoshiro(this, JUMP);
}

#[builtin(name = r"Random\Engine\Xoshiro256StarStar::jumpLong")]
fn jump_long(this: &Object) {
    jump_xoshiro(this, LONG_JUMP);
}

#[builtin(
    name = r"Random\Engine\Mt19937::__serialize",
    alias = r"Random\Engine\PcgOneseq128XslRr64::__serialize",
    alias = r"Random\Engine\Xoshiro256StarStar::__serialize"
)]
fn serialize(this: &Object) -> Array {
    Array::list([Array::new(), Seeded::of(this).map(|engine| engine.export()).unwrap_or_default()])
}

#[builtin(
    name = r"Random\Engine\Mt19937::__unserialize",
    alias = r"Random\Engine\PcgOneseq128XslRr64::__unserialize",
    alias = r"Random\Engine\Xoshiro256StarStar::__unserialize"
)]
fn unserialize(this: &Object, data: &Array) -> Throws<()> {
    let state = if data.len() == 2 { data.get(1) } else { None };
    let engine = state.and_then(|state| Seeded::import(this, state.as_array()?));
    let invalid = || throw_new("Exception", format_args!("Invalid serialization data for {} object", this.class()));
    engine.map(|engine| engine.store(this)).ok_or_else(invalid)
}

#[builtin(
    name = r"Random\Engine\Mt19937::__debugInfo",
    alias = r"Random\Engine\PcgOneseq128XslRr64::__debugInfo",
    alias = r"Random\Engine\Xoshiro256StarStar::__debugInfo"
)]
fn debug_info(this: &Object) -> Array {
    Seeded::of(this).map(|engine| ("__states", engine.export())).into_iter().collect()
}
