//! The passes that rewrite `low` must leave a function doing what it did.

use fastrand::Rng;
use sengi_dialects::function::Heat;
use sengi_dialects::low::*;
use sengi_dialects::print::{Unnamed, function};
use sengi_dialects::verify::verify;
use sengi_dialects::word::{Condition, Conversion, Operator, Width};
use sengi_dialects::{Function, Has, Low, Value};
use sengi_passes::generic::{const_fold::const_fold, editor::Cursor};
use sengi_passes::low::{
    convert_ifs::convert_ifs, decide_tests::decide_tests, fold_rules, form_switches::form_switches,
};

use self::evaluate::evaluate;
use self::generator::{NUMBERS, random_function};

mod evaluate;
mod generator;

fn rewritten(func: &Function<Low>, pass: fn(Function<Low>) -> Function<Low>, inputs: &[Vec<i64>]) -> Function<Low> {
    verify(func).unwrap();
    let after = pass(func.deep_clone());
    let both = || function(func, &Unnamed) + &function(&after, &Unnamed);
    verify(&after).unwrap_or_else(|violation| panic!("{violation}\n{}", both()));
    for it in inputs {
        assert_eq!(evaluate(&after, it), evaluate(func, it), "given {it:?}\n{}", both());
    }
    after
}

fn count<F>(func: &Function<Low>) -> usize
where
    Op: Has<F>,
{
    func.insts().filter_map(|inst| inst.get::<F>()).count()
}

/// Gives the number of functions that the pass `affects`.
fn check_at_random(
    pass: fn(Function<Low>) -> Function<Low>,
    affects: fn(&Function<Low>, &Function<Low>) -> bool,
) -> usize {
    let check = |&seed: &u64| {
        let (func, mut rng) = (random_function(seed), Rng::with_seed(seed));
        let inputs: Vec<_> = (0..12).map(|_| (0..7).map(|_| NUMBERS[rng.usize(..NUMBERS.len())]).collect()).collect();
        affects(&func, &rewritten(&func, pass, &inputs))
    };
    (0..3000).filter(check).count()
}

#[test]
fn deciding_tests_changes_no_run() {
    let threaded = check_at_random(decide_tests, |before, after| after.blocks.len() > before.blocks.len());
    assert!(threaded > 1000, "{threaded}");
}

#[test]
fn converting_ifs_changes_no_run() {
    let converted = check_at_random(convert_ifs, |_, after| count::<Select>(after) > 0);
    assert!(converted > 300, "{converted}");
}

fn of_one_word(body: impl FnOnce(&mut Cursor<Low>, Value) -> Value) -> Function<Low> {
    let mut cursor = Cursor::new(Function::new("f".into(), Heat::Hot));
    let argument = cursor.func.add_parameter(cursor.block, Width::Word);
    let values = vec![body(&mut cursor, argument)];
    cursor.push(Ret { values });
    cursor.func
}

fn bits(cursor: &mut Cursor<Low>, bits: i64) -> Value {
    cursor.emit(Bits { width: Width::Word, bits }, Width::Word)
}

fn around(numbers: &[i64]) -> Vec<Vec<i64>> {
    let edges = numbers.iter().chain(&[0, i64::MIN]);
    edges.flat_map(|number| [-1, 0, 1].map(|step| vec![number.wrapping_add(step)])).collect()
}

/// How many tables and how many branches a chain of comparisons with these numbers becomes.
fn searched(numbers: &[i64]) -> (usize, usize) {
    let func = of_one_word(|cursor, left| {
        for (position, &number) in (0..).zip(numbers) {
            let (right, yes, no) = (bits(cursor, number), cursor.sibling(), cursor.sibling());
            let holds = cursor.emit(Holds { condition: Condition::Equal, left, right }, Width::Word);
            cursor.branch(holds, yes, no);
            cursor.block = yes;
            let values = vec![bits(cursor, position), holds];
            cursor.push(Ret { values });
            cursor.block = no;
        }
        left
    });
    let after = rewritten(&func, form_switches, &around(numbers));
    (count::<Switch>(&after), count::<Branch>(&after))
}

#[test]
fn dense_cases_become_tables_and_sparse_ones_a_search() {
    assert_eq!(searched(&[1, 2, 3, 4]), (0, 4));
    assert_eq!(searched(&[3, -2, 1, 3, 7, 0, -2]), (1, 0), "the first of equal cases wins");
    assert_eq!(searched(&[7; 5]), (0, 1));
    assert_eq!(searched(&[0, 1, 2, 3, 19]), (1, 0));
    assert_eq!(searched(&[0, 1, 2, 3, 20]), (0, 6));
    assert_eq!(searched(&[i64::MAX, i64::MIN, 0, 1000, -1000]), (0, 6));
    assert_eq!(searched(&(0..5).flat_map(|step| [i64::MIN + step, i64::MAX - step]).collect::<Vec<_>>()), (2, 1));
}

fn fold(func: Function<Low>) -> Function<Low> {
    const_fold(func, &fold_rules::Rules)
}

#[test]
fn division_by_a_constant_is_exact_and_divides_nothing() {
    let mut rng = Rng::with_seed(1);
    let powers = (1..63).flat_map(|shift| [-1, 0, 1].map(|step| (1_i64 << shift) + step));
    let random: Vec<_> = (0..300).map(|_| rng.i64(1 << 62..) >> rng.u32(..62)).collect();
    for divisor in (2..200).chain(powers).chain(random).chain([i64::MAX]).filter(|&divisor| divisor > 1) {
        let largest = i64::MAX / divisor * divisor;
        let inputs = around(&[divisor, -divisor, largest, -largest, rng.i64(..)]);
        for (op, mask) in [Operator::Div, Operator::Rem].into_iter().flat_map(|op| [(op, -1), (op, i64::MAX)]) {
            let func = of_one_word(|cursor, left| {
                let right = bits(cursor, mask);
                let (left, right) =
                    (cursor.emit(Compute { op: Operator::And, left, right }, Width::Word), bits(cursor, divisor));
                cursor.emit(Compute { op, left, right }, Width::Word)
            });
            assert!(rewritten(&func, fold, &inputs).insts().filter_map(|it| it.get::<Compute>()).all(|it| it.op != op));
        }
    }
}

#[test]
fn a_float_is_compared_with_a_constant_by_its_bits() {
    let floats = [0.0, -0.0, 1.5, f64::INFINITY, f64::NAN].map(|float| float.to_bits() as i64);
    for constant in floats {
        let func = of_one_word(|cursor, value| {
            let left = cursor.emit(Convert { op: Conversion::FloatFromBits, value }, Width::Float);
            let right = cursor.emit(Bits { width: Width::Float, bits: constant }, Width::Float);
            cursor.emit(Holds { condition: Condition::FloatEqual, left, right }, Width::Word)
        });
        let after = rewritten(&func, fold, &around(&floats));
        assert!(after.insts().filter_map(|inst| inst.get::<Holds>()).all(|it| it.condition == Condition::Equal));
    }
}
