//! Each kind of parallel copy, as the back edge of a loop.

use expect_test::{Expect, expect};
use sengi_dialects::Value;
use sengi_dialects::pattern::Source;
use sengi_dialects::word::Width::{self, Float, Word};

use crate::builder::{POLICIES, allocated, sources};
use crate::x86_64::{Builder, Edge};

fn check(widths: &[Width], next: fn(&[Value]) -> Vec<Source>, expected: Expect) {
    let back_edge = |policy| {
        let mut builder = Builder::new();
        builder.repeat(widths, |_, state| next(state));
        let allocation = allocated(builder.finish(), policy);
        let mut edges = allocation.func.insts().filter_map(|inst| inst.get::<Edge>());
        let (moves, totals) = (&edges.nth(2).unwrap().moves, allocation.totals);
        let counts = [totals.moves, totals.frame_loads, totals.frame_stores, totals.immediates, totals.scratch_saves];
        format!(
            "{policy}: {moves}\n  moves, loads, stores, immediates, saves {counts:?}; {} bytes\n",
            totals.byte_bound
        )
    };
    expected.assert_eq(&POLICIES.map(back_edge).concat());
}

/// The same values, but that those at these positions each take the next one's.
fn rotated(state: &[Value], cycles: &[&[usize]]) -> Vec<Source> {
    let mut next = state.to_vec();
    for cycle in cycles {
        for (&to, &from) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
            next[to] = state[from];
        }
    }
    sources(&next)
}

#[test]
fn register_to_register() {
    check(
        &[Word; 2],
        |state| sources(&[state[1], state[1]]),
        expect![[r#"
        full: {r9 <- r10}
          moves, loads, stores, immediates, saves [1, 0, 0, 0, 0]; 15 bytes
        tail-bank: {rsi <- rdi}
          moves, loads, stores, immediates, saves [1, 0, 0, 0, 0]; 15 bytes
    "#]],
    );
}

#[test]
fn spill_to_spill() {
    check(
        &[Word; 16],
        |state| rotated(state, &[&[14, 15]]),
        expect![[r#"
        full: {park r11 <- slot3; slot3 <- slot2; slot2 <- r11}
          moves, loads, stores, immediates, saves [12, 7, 7, 0, 1]; 210 bytes
        tail-bank: {park rax <- slot15; slot15 <- slot14; slot14 <- rax}
          moves, loads, stores, immediates, saves [2, 2, 2, 0, 1]; 60 bytes
    "#]],
    );
}

#[test]
fn immediates() {
    check(
        &[Word, Float],
        |_| vec![Source::Integer(7), Source::Float(1.5_f64.to_bits() as i64)],
        expect![[r#"
        full: {r10 <- 7; xmm0 <- 1.5}
          moves, loads, stores, immediates, saves [0, 0, 0, 2, 0]; 30 bytes
        tail-bank: {rdi <- 7; xmm3 <- 1.5}
          moves, loads, stores, immediates, saves [0, 0, 0, 2, 0]; 30 bytes
    "#]],
    );
}

#[test]
fn registers_slots_and_immediates_mixed() {
    let next = |state: &[Value]| {
        let mut next = rotated(state, &[&[0, 14, 15]]);
        (next[1], next[13]) = (Source::Integer(1), Source::Integer(i64::MAX));
        next
    };
    check(
        &[Word; 16],
        next,
        expect![[r#"
        full: {park r11 <- slot0; slot0 <- slot1; slot1 <- r10; r10 <- r11; slot2 <- 1; slot3 <- 9223372036854775807}
          moves, loads, stores, immediates, saves [13, 7, 9, 2, 1]; 285 bytes
        tail-bank: {park rax <- slot12; slot12 <- slot13; slot13 <- rdi; rdi <- rax; slot14 <- 1; slot15 <- 9223372036854775807}
          moves, loads, stores, immediates, saves [3, 2, 4, 2, 1]; 135 bytes
    "#]],
    );
}

#[test]
fn a_cycle_of_two() {
    check(
        &[Word; 2],
        |state| rotated(state, &[&[0, 1]]),
        expect![[r#"
        full: {park r11 <- r9; r9 <- r10; r10 <- r11}
          moves, loads, stores, immediates, saves [2, 0, 0, 0, 1]; 45 bytes
        tail-bank: {park rax <- rsi; rsi <- rdi; rdi <- rax}
          moves, loads, stores, immediates, saves [2, 0, 0, 0, 1]; 45 bytes
    "#]],
    );
}

#[test]
fn a_longer_cycle() {
    check(
        &[Word; 5],
        |state| rotated(state, &[&[0, 1, 2, 3, 4]]),
        expect![[r#"
        full: {park r11 <- r9; r9 <- r8; r8 <- rcx; rcx <- rdx; rdx <- r10; r10 <- r11}
          moves, loads, stores, immediates, saves [5, 0, 0, 0, 1]; 90 bytes
        tail-bank: {park rax <- rsi; rsi <- r9; r9 <- r10; r10 <- r11; r11 <- rdi; rdi <- rax}
          moves, loads, stores, immediates, saves [5, 0, 0, 0, 1]; 90 bytes
    "#]],
    );
}

#[test]
fn a_cycle_in_each_bank() {
    check(
        &[Word, Word, Float, Float, Float],
        |state| rotated(state, &[&[0, 1], &[2, 3, 4]]),
        expect![[r#"
        full: {park r11 <- r9; r9 <- r10; r10 <- r11; park xmm15 <- xmm1; xmm1 <- xmm2; xmm2 <- xmm0; xmm0 <- xmm15}
          moves, loads, stores, immediates, saves [5, 0, 0, 0, 2]; 105 bytes
        tail-bank: {park rax <- rsi; rsi <- rdi; rdi <- rax; park xmm0 <- xmm4; xmm4 <- xmm5; xmm5 <- xmm3; xmm3 <- xmm0}
          moves, loads, stores, immediates, saves [5, 0, 0, 0, 2]; 105 bytes
    "#]],
    );
}
