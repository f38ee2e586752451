//! The same `low` must do the same on both targets. `SEEDS=0..5000` makes the property test longer.

use fastrand::Rng;
use sengi::low::{
    Builder, Condition, Conversion, DebugType, FloatWidth, IntWidth, Module, Operator, Pass, Type, Value, Width,
};
use sengi::{AllocPolicy, Options, Target};

use crate::programs::{Executable, options};

const NUMBERS: [i64; 14] =
    [0, 1, -1, 2, 7, 63, 255, 4095, 4096, -4097, 0x7FFF_FFFF, 0x0F0F_0F0F_0F0F_0F0F, i64::MAX, i64::MIN];
/// So large that some offsets fit no instruction.
const BUFFER: i32 = 40_000;

fn assert_targets_agree(module: impl Fn(&Options) -> Module, c_source: &str) {
    for alloc_policy in [AllocPolicy::Full, AllocPolicy::TailBank] {
        let object = |target| {
            let mut options = options(true, true);
            (options.target, options.alloc_policy) = (target, alloc_policy);
            module(&options).object().unwrap()
        };
        let native = Executable::linked(&object(Target::HOST), c_source, &[]).prints();
        let Some(emulated) = Executable::emulated(&object(Target::AArch64), c_source) else { return };
        assert!(!native.is_empty() && native.len() == emulated.len(), "{native}\n{emulated}");
        for (native, emulated) in native.lines().zip(emulated.lines()) {
            assert_eq!(native, emulated);
        }
    }
}

#[test]
fn version_1_means_the_same_on_both() {
    let parse = |options: &Options| Module::parse("a.low".as_ref(), include_str!("version-1.low"), options).unwrap();
    assert_targets_agree(parse, include_str!("version-1.c"));
}

/// Makes `long f(long, long)`: a loop of random operations, which returns a digest of all its words.
struct Generator<'m> {
    builder: Builder<'m>,
    rng: Rng,
    words: Vec<Value>,
    floats: Vec<Value>,
    buffer: Value,
}

impl Generator<'_> {
    fn word(&mut self) -> Value {
        match self.rng.u8(..8) {
            0 => self.builder.int(self.rng.choice(NUMBERS).unwrap()),
            1 => self.builder.int(self.rng.i64(..) >> self.rng.u32(..64)),
            _ => *self.rng.choice(&self.words).unwrap(),
        }
    }

    fn float(&mut self) -> Value {
        match self.rng.u8(..8) {
            0 => self.builder.float(self.rng.choice([0.0, -1.5, 1e19, f64::INFINITY, f64::NAN]).unwrap()),
            _ => *self.rng.choice(&self.floats).unwrap(),
        }
    }

    fn with(&mut self, op: Operator, left: Value, right: i64) -> Value {
        let right = self.builder.int(right);
        self.builder.compute(op, left, right)
    }

    fn condition(&mut self) -> Value {
        use Condition::*;
        let (condition, left, right) = match self.rng.u8(..3) {
            0 => (self.rng.choice([FloatEqual, FloatLess, FloatLessOrEqual]), self.float(), self.float()),
            _ => (self.rng.choice([Equal, NotEqual, Less, LessOrEqual, Below, BelowOrEqual]), self.word(), self.word()),
        };
        self.builder.holds(condition.unwrap(), left, right)
    }

    fn place(&mut self) -> (Type, Value, i32) {
        let width = self.rng.choice([IntWidth::Bits8, IntWidth::Bits16, IntWidth::Bits32, IntWidth::Bits64]).unwrap();
        let (index, scale) = (self.word(), self.rng.i64(0..4));
        let index = self.with(Operator::And, index, 3);
        let index = self.with(Operator::Shl, index, scale);
        let address =
            if self.rng.bool() { self.builder.compute(Operator::Add, self.buffer, index) } else { self.buffer };
        let offset = self.rng.choice([0, 0, 8, 16, 3, 260, BUFFER - 64]).unwrap();
        (self.builder.module().types().int(width), address, offset)
    }

    /// The result, or else the left operand.
    fn checked(&mut self, op: Operator, left: Value, right: Value) -> Value {
        let ((overflow, _), (after, results)) = (self.builder.block(&[]), self.builder.block(&[Width::Word]));
        let result = self.builder.compute_or(op, left, right, overflow);
        self.builder.jump(after, &[result]);
        self.builder.switch_to(overflow);
        self.builder.jump(after, &[left]);
        self.builder.switch_to(after);
        results[0]
    }

    fn call(&mut self) -> Value {
        let types = self.builder.module().types();
        let (long, double) = (types.int(IntWidth::Bits64), types.float(FloatWidth::Bits64));
        let signature = types.function(&[[long, double]; 10].concat(), long);
        let arguments: Vec<_> = (0..10).flat_map(|_| [self.word(), self.float()]).collect();
        let callee = self.builder.address_of("twenty");
        self.builder.call(signature, callee, &arguments).unwrap()
    }

    fn step(&mut self) {
        use Operator::*;
        let (left, right, float, other) = (self.word(), self.word(), self.float(), self.float());
        let word = match self.rng.u8(..16) {
            0 => {
                let divisor = self.with(And, right, 0xFFFF);
                let divisor = self.with(Add, divisor, 1);
                self.builder.compute(self.rng.choice([Div, Rem]).unwrap(), left, divisor)
            }
            1 | 2 => {
                let op = self.rng.choice([Add, Sub, Mul]).unwrap();
                self.checked(op, left, right)
            }
            3 => self.condition(),
            4 => {
                let condition = self.condition();
                self.builder.select(condition, left, right)
            }
            5 | 6 => {
                let (ty, address, offset) = self.place();
                return self.builder.store(ty, address, offset, left);
            }
            7 => {
                let (ty, address, offset) = self.place();
                self.builder.load(ty, address, offset)
            }
            8 => self.builder.convert(Conversion::FloatToInt, float),
            9 => return self.floats.push(self.builder.convert(Conversion::IntToFloat, left)),
            10 => {
                let op = self.rng.choice([FloatAdd, FloatSub, FloatMul, FloatDiv]).unwrap();
                return self.floats.push(self.builder.compute(op, float, other));
            }
            11 if self.rng.bool() => self.call(),
            _ => {
                let op = self.rng.choice([Add, Sub, Mul, MulHigh, And, Or, Xor, Shl, Sar, Shr]).unwrap();
                self.builder.compute(op, left, right)
            }
        };
        self.words.push(word);
    }

    fn fill(mut self) {
        let [(round, state), (again, _), (end, _)] =
            [&[Width::Word; 2][..], &[], &[]].map(|widths| self.builder.block(widths));
        let rounds = self.builder.int(3);
        self.builder.jump(round, &[rounds, self.words[0]]);
        self.builder.switch_to(round);
        self.words.push(state[1]);
        for _ in 0..self.rng.usize(5..70) {
            self.step();
        }
        let digest = self.words.clone().into_iter().fold(state[1], |digest, word| {
            let spread = self.with(Operator::Mul, digest, 31);
            self.builder.compute(Operator::Add, spread, word)
        });
        let left = self.with(Operator::Sub, state[0], 1);
        self.builder.branch(left, again, end);
        self.builder.switch_to(again);
        self.builder.jump(round, &[left, digest]);
        self.builder.switch_to(end);
        self.builder.ret(&[digest]);
        self.builder.finish().unwrap();
    }
}

fn add_random_function(module: &mut Module, seed: u64) {
    let long = module.types().int(IntWidth::Bits64);
    let signature = module.types().function(&[long, long], long);
    let mut builder = module.function(&format!("f{seed}"), signature, DebugType::NONE, 1).unwrap();
    let (words, buffer) = (builder.arguments().to_vec(), builder.address_of("buffer"));
    let floats = vec![builder.convert(Conversion::IntToFloat, words[1])];
    Generator { builder, rng: Rng::with_seed(seed), words, floats, buffer }.fill();
}

#[test]
fn random_functions_give_the_same_on_both() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..150".into());
    let (first, end) = seeds.split_once("..").expect("SEEDS is FIRST..END");
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let module = |options: &Options| {
        let mut module = Module::new("random".as_ref(), options);
        for seed in seeds.clone() {
            add_random_function(&mut module, seed);
        }
        module.run(Pass::DeadCode).unwrap();
        module
    };
    let pairs = |each: fn(usize) -> String, between| (0..10).map(each).collect::<Vec<_>>().join(between);
    let parameters = pairs(|at| format!("unsigned long w{at}, double d{at}"), ", ");
    let sum = pairs(|at| format!("(w{at} << {at}) + (d{at} > 2) * {at}"), " + ");
    let call = |seed| {
        let shown = |arguments| format!("printf(\"{seed} %016lx\\n\", f{seed}({arguments}));");
        format!("long f{seed}(long, long); {} {}\n", shown("5, -3"), shown("1L << 62, 77"))
    };
    let c_source = format!(
        "#include <stdio.h>\nchar buffer[{BUFFER}];\nlong twenty({parameters}) {{ return {sum}; }}\nint main() {{ {} }}",
        seeds.clone().map(call).collect::<String>()
    );
    assert_targets_agree(module, &c_source);
}
