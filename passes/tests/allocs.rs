//! The escape classes of stack allocs, and their promotion.

use expect_test::{Expect, expect};
use sengi_dialects::function::Heat;
use sengi_dialects::low::*;
use sengi_dialects::print::{Unnamed, function};
use sengi_dialects::verify::verify;
use sengi_dialects::word::Width::{Float, Word};
use sengi_dialects::word::{Access, Condition, Conversion, Operator};
use sengi_dialects::{Function, Inst, Low, Value};
use sengi_passes::analysis::allocs::{Derived, address_temps, alloc_classes, def_counts, load_width};
use sengi_passes::generic::editor::Cursor;
use sengi_passes::low::{classify_allocs::classify_allocs, promote_allocs::promote_allocs};

/// A function with one argument and one alloc of 16 bytes.
struct Case {
    cursor: Cursor<Low>,
    argument: Value,
    alloc: Value,
}

type Body = fn(&mut Case);

impl Case {
    fn build(body: impl FnOnce(&mut Case)) -> Function<Low> {
        let mut cursor = Cursor::new(Function::new("f".into(), Heat::Hot));
        let argument = cursor.func.add_parameter(cursor.block, Word);
        let alloc = cursor.emit(Alloc { size: 16, pinned: false }, Word);
        let mut case = Case { cursor, argument, alloc };
        body(&mut case);
        if case.cursor.func[case.cursor.block].insts.last().is_none_or(|last| !last.is_terminator()) {
            case.cursor.push(Ret { values: Vec::new() });
        }
        case.cursor.func
    }

    fn word(&mut self, op: impl Into<Op>) -> Value {
        self.cursor.emit(op, Word)
    }

    fn bits(&mut self, bits: i64) -> Value {
        self.word(Bits { width: Word, bits })
    }

    fn with(&mut self, op: Operator, left: Value, right: i64) -> Value {
        let right = self.bits(right);
        self.word(Compute { op, left, right })
    }

    fn load(&mut self, access: Access, address: Value, offset: i32) -> Value {
        self.cursor.emit(Fetch { access, address, offset }, access.width())
    }

    fn store(&mut self, access: Access, offset: i32, value: Value) {
        self.cursor.push(Store { access, address: self.alloc, offset, value });
    }

    fn copy_into(&mut self, result: Value, value: Value) {
        self.cursor.append(Inst::new(Convert { op: Conversion::Copy, value }, self.cursor.origin).defining(result));
    }
}

fn classes(func: &Function<Low>) -> String {
    alloc_classes(func).iter().map(|(_, class)| class.to_string()).collect::<Vec<_>>().join("; ")
}

fn promoted(body: Body) -> Function<Low> {
    let func = Case::build(body);
    verify(&func).unwrap();
    let func = promote_allocs(classify_allocs(func));
    verify(&func).unwrap();
    func
}

fn check_promotion(body: Body, expected: Expect) {
    expected.assert_eq(&function(&promoted(body), &Unnamed));
}

#[test]
fn accesses_are_followed_through_copies_and_constant_offsets() {
    let func = Case::build(|it| {
        let copy = it.word(Convert { op: Conversion::Copy, value: it.alloc });
        let twelve = it.bits(12);
        let past = it.word(Compute { op: Operator::Add, left: twelve, right: copy });
        let middle = it.with(Operator::Sub, past, 4);
        it.load(Access::Pointer, middle, 0);
        it.load(Access::Word, middle, 0);
        it.load(Access::Half, past, -8);
        it.load(Access::Quarter, copy, 2);
        it.store(Access::Byte, 0, it.argument);
        it.load(Access::Byte, it.alloc, 0);
        it.word(Alloc { size: 3, pinned: false });
    });
    assert_eq!(classes(&func), "local(16, [0:b, 2:h, 4:w, 8:l, 8:p]); local(3, [])");
    assert_eq!(load_width(Access::Float), None);
}

#[test]
fn each_way_to_escape() {
    type Escape = fn(&mut Case, Value);
    let cases: [(&str, Escape); 16] = [
        ("stored", |it, address| it.store(Access::Pointer, 0, address)),
        ("passed", |it, address| it.cursor.push(Invoke { callee: it.argument, arguments: vec![address] })),
        ("passed", |it, address| it.cursor.push(Invoke { callee: address, arguments: Vec::new() })),
        ("passed", |it, address| it.cursor.push(Adjust { address, by: 1 })),
        ("returned", |it, address| it.cursor.push(Ret { values: vec![address] })),
        ("compared", |it, left| _ = it.word(Holds { condition: Condition::Equal, left, right: it.argument })),
        ("compared", |it, condition| _ = it.word(Select { condition, yes: it.argument, no: it.argument })),
        ("compared", |it, left| {
            let (right, exit) = (it.bits(1), it.cursor.sibling());
            it.cursor.emit_exiting(Compute { op: Operator::Add, left, right }, Word, Some(exit));
            it.cursor.continue_in(exit);
        }),
        ("converted", |it, value| _ = it.cursor.emit(Convert { op: Conversion::IntToFloat, value }, Float)),
        ("converted", |it, address| _ = it.with(Operator::And, address, -8)),
        ("converted", |it, right| {
            let left = it.bits(0);
            it.word(Compute { op: Operator::Sub, left, right });
        }),
        ("merged", |it, yes| _ = it.word(Select { condition: it.argument, yes, no: it.argument })),
        ("merged", |it, address| {
            let target = it.cursor.sibling();
            it.cursor.func.add_parameter(target, Word);
            it.cursor.push(Jump { target, arguments: vec![address] });
            it.cursor.block = target;
        }),
        ("variable_offset", |it, left| _ = it.word(Compute { op: Operator::Add, left, right: it.argument })),
        ("variable_offset", |it, left| _ = it.word(Compute { op: Operator::Sub, left, right: it.argument })),
        ("unsupported_load", |it, address| _ = it.load(Access::Float, address, 0)),
    ];
    for (why, escape) in cases {
        let func = Case::build(|it| {
            it.word(Alloc { size: 8, pinned: false });
            let address = it.with(Operator::Add, it.alloc, 8);
            escape(it, address);
        });
        verify(&func).unwrap();
        assert_eq!(classes(&func), format!("escapes({why}); local(8, [])"));
    }
}

#[test]
fn the_first_escape_is_the_reason() {
    let func = Case::build(|it| {
        it.load(Access::Word, it.alloc, 0);
        it.store(Access::Word, 0, it.alloc);
        it.cursor.push(Ret { values: vec![it.alloc] });
    });
    assert_eq!(classes(&func), "escapes(stored)");
}

#[test]
fn a_value_defined_twice_is_rejected_and_every_alloc_that_it_may_name_escapes() {
    let mut named = None;
    let func = Case::build(|it| {
        let other = it.word(Alloc { size: 8, pinned: false });
        let far = it.with(Operator::Add, it.alloc, 4);
        let twice = it.word(Convert { op: Conversion::Copy, value: far });
        it.copy_into(twice, other);
        named = Some((twice, other));
    });
    let (twice, other) = named.unwrap();
    assert_eq!(verify(&func).unwrap_err().0, format!("{twice} is defined twice"));
    assert_eq!((def_counts(&func)[twice], def_counts(&func)[other]), (2, 1));
    assert_eq!(address_temps(&func)[twice], Some(Derived { alloc: other, offset: 0 }), "the nearer definition wins");
    assert_eq!(classes(&func), "escapes(redefined); escapes(redefined)");

    assert_eq!(classes(&Case::build(|it| it.copy_into(it.alloc, it.argument))), "escapes(redefined)");
    assert_eq!(classes(&Case::build(|it| it.copy_into(it.argument, it.alloc))), "escapes(redefined)");
}

#[test]
fn a_cycle_with_no_alloc_in_it_is_no_address() {
    let func = Case::build(|it| it.copy_into(it.argument, it.argument));
    assert_eq!(address_temps(&func)[func[func.entry].parameters[0]], None);
}

fn wrapping_offset(it: &mut Case) {
    let half_way = it.with(Operator::Sub, it.alloc, i64::MIN);
    let around = it.with(Operator::Sub, half_way, i64::MIN);
    it.load(Access::Word, around, 0);
}

#[test]
fn offsets_do_not_wrap() {
    assert_eq!(classes(&Case::build(wrapping_offset)), "local(16, [18446744073709551616:l])");
}

#[test]
fn promotion_refuses_what_is_out_of_bounds_overlaps_escapes_or_is_pinned() {
    let refused: [Body; 7] = [
        wrapping_offset,
        |it| _ = it.load(Access::Word, it.alloc, 9),
        |it| it.store(Access::Byte, -1, it.argument),
        |it| _ = [Access::Half, Access::Word].map(|access| it.load(access, it.alloc, 0)),
        |it| _ = [0, 7].map(|offset| it.load(Access::Word, it.alloc, offset)),
        |it| it.store(Access::Word, 0, it.alloc),
        |it| {
            for inst in it.cursor.func.insts_mut() {
                inst.op = Alloc { size: 16, pinned: true }.into();
            }
        },
    ];
    for body in refused {
        assert_eq!(function(&promoted(body), &Unnamed), function(&Case::build(body), &Unnamed));
    }
}

#[test]
fn narrow_stores_truncate_and_floats_become_bits() {
    let body: Body = |it| {
        let float = it.cursor.emit(Convert { op: Conversion::IntToFloat, value: it.argument }, Float);
        it.store(Access::Float, 8, float);
        it.store(Access::Quarter, 6, it.argument);
        let values = vec![it.load(Access::Quarter, it.alloc, 6), it.load(Access::Pointer, it.alloc, 8)];
        it.cursor.push(Ret { values });
    };
    check_promotion(
        body,
        expect![[r#"
        low f
          b0(v0: i64):
            v5: i64 = bits i64, 0
            v2: f64 = convert int_to_float, v0
            v6: i64 = convert float_to_bits, v2
            v7: i64 = bits i64, 65535
            v8: i64 = compute and, v0, v7
            ret (v8, v6)
    "#]],
    );
}

#[test]
fn a_counter_in_a_loop_becomes_a_parameter_and_an_exit_sees_the_stores_before_it() {
    let body: Body = |it| {
        let (round, done) = (it.cursor.sibling(), it.cursor.sibling());
        let second = it.with(Operator::Add, it.alloc, 8);
        it.cursor.continue_in(round);
        let count = it.load(Access::Word, second, 0);
        let next = it.with(Operator::Add, count, 1);
        it.cursor.emit_all(ExitIf { condition: it.argument }, [], Some(done));
        it.store(Access::Word, 8, next);
        it.cursor.jump(round);
        it.cursor.block = done;
        let values = vec![it.load(Access::Word, second, 0)];
        it.cursor.push(Ret { values });
    };
    check_promotion(
        body,
        expect![[r#"
        low f
          b0(v0: i64):
            v8: i64 = bits i64, 0
            v2: i64 = bits i64, 8
            jump b1, (v8)
          b1(v9: i64):
            v5: i64 = bits i64, 1
            v6: i64 = compute add, v9, v5
            exit_if v0 else b2
            jump b1, (v6)
          b2:
            ret (v9)
    "#]],
    );
}
