//! How `tail-bank` divides a function and shares out its lanes, and what `full` keeps across calls.

use expect_test::expect;
use sengi_dialects::print::{Unnamed, function};
use sengi_dialects::word::Width::{Float, Word};
use sengi_passes::physical::policy::Policy;

use crate::builder::{allocated, sources};
use crate::x86_64::Builder;

/// Two values that live through a loop, and through a call on its side exit.
fn dump(policy: Policy) -> String {
    let mut builder = Builder::new();
    let arguments = builder.parameters(builder.0.func.entry, &[Word, Float]);
    builder.repeat(&[Word], |builder, state| {
        let (slow, join) = (builder.block(), builder.block());
        builder.exit(slow);
        builder.store(&arguments[..1]);
        builder.goto(join, Vec::new());
        builder.enter(slow);
        builder.call(sources(state), &[]);
        builder.goto(join, Vec::new());
        builder.enter(join);
        sources(state)
    });
    builder.store(&arguments);
    let allocation = allocated(builder.finish(), policy);
    let text = function(&allocation.func, &Unnamed) + &allocation.to_string();
    text[..text.find("  input ").unwrap()].to_owned()
}

#[test]
fn lanes_are_stored_on_the_way_to_a_call_and_loaded_after_it() {
    expect![[r#"
        physical f
          b0(v0: rdi, v1: xmm0):
            edge b1, (v0, v1), {rsi <- rdi; xmm3 <- xmm0}
          b1(v2: slot1, v3: slot2):
            v4: slot0 = move l[@input]
            edge b2, (v4), {}
          b2(v5: slot0):
            fork not_equal(b[@flag], 0), b3, b6
          b3:
            exit_when not_equal(b[@flag], 0) else b7
            write l, [@output], v2
            edge b5, (), {}
          b4:
            dispatch &[@g], (v5), {rdi <- slot0}, {}
            edge b5, (), {rsi <- slot1; xmm3 <- slot2; rdi <- slot0}
          b5:
            edge b2, (v5), {}
          b6:
            write l, [@output], v5
            write l, [@output], v2
            write d, [@output], v3
            epilogue (), {}
          b7:
            edge b4, (), {slot1 <- rsi; slot2 <- xmm3; slot0 <- rdi}
          policy tail-bank
          region b1 b2 b3 b5 b6 b7: pressure 1 i64, 0 f64
            slot0: i64 in rdi, degree 1, occurrences 5
            slot1: i64 in rsi, degree 1, occurrences 3
            slot2: f64 in xmm3, degree 0, occurrences 2
          slots 3, preserved none
          locations 3, registers 3, spills 0, interference pairs 1
          moves 9, frame loads 4, frame stores 3, immediates 0, scratch saves 0
          work units 33, byte bound 135
    "#]]
    .assert_eq(&dump(Policy::TailBank));
}

#[test]
fn callee_saved_registers_are_kept_by_the_entry_and_restored_by_the_return() {
    expect![[r#"
        physical f
          b0(v0: rdi, v1: xmm0):
            edge b1, (v0, v1), {kept0 <- rbx; kept1 <- r12; r12 <- rdi; slot0 <- xmm0}
          b1(v2: r12, v3: slot0):
            v4: rbx = move l[@input]
            edge b2, (v4), {}
          b2(v5: rbx):
            fork not_equal(b[@flag], 0), b3, b6
          b3:
            exit_when not_equal(b[@flag], 0) else b4
            write l, [@output], v2
            edge b5, (), {}
          b4:
            dispatch &[@g], (v5), {rdi <- rbx}, {}
            edge b5, (), {}
          b5:
            edge b2, (v5), {}
          b6:
            write l, [@output], v5
            write l, [@output], v2
            write d, [@output], v3
            epilogue (), {rbx <- kept0; r12 <- kept1}
          policy full
          slots 1, preserved rbx r12
          locations 6, registers 5, spills 1, interference pairs 2
          moves 7, frame loads 2, frame stores 3, immediates 0, scratch saves 0
          work units 28, byte bound 105
    "#]]
    .assert_eq(&dump(Policy::Full));
}

#[test]
fn lanes_go_by_degree_then_occurrences_then_slot() {
    let mut builder = Builder::new();
    let (floats, words) = (builder.load(&[Float; 2]), builder.load(&[Word; 7]));
    builder.store(&[&floats.repeat(9)[..], &[words[6]; 2], &[words[4]], &words, &floats[1..]].concat());
    expect![[r#"
        region b1: pressure 0 i64, 0 f64
            slot2: i64 in rdi, degree 6, occurrences 4
            slot3: i64 in rsi, degree 6, occurrences 3
            slot4: i64 in r9, degree 6, occurrences 2
            slot5: i64 in r10, degree 6, occurrences 2
            slot6: i64 in r11, degree 6, occurrences 2
            slot7: i64 spilled, degree 6, occurrences 2
            slot8: i64 spilled, degree 6, occurrences 2
            slot0: f64 in xmm3, degree 1, occurrences 11
            slot1: f64 in xmm4, degree 1, occurrences 10
    "#]]
    .assert_eq(allocated(builder.finish(), Policy::TailBank).regions[0].to_string().strip_prefix("  ").unwrap());
}
