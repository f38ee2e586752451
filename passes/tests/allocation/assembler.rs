//! The AArch64 encoder against the GNU assembler, where that is installed.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use sengi_dialects::machine::Execute;
use sengi_dialects::target::AArch64;
use sengi_dialects::target::aarch64::{Arithmetic, Instruction, Register, mask_fields};
use sengi_passes::machine::encode::Encoder;
use sengi_passes::machine::lay_out_frames::lay_out_frames;
use sengi_passes::machine::peephole::peephole;
use sengi_passes::physical::verify_allocation::verify_allocation;
use sengi_passes::target::Backend;

use crate::builder::{POLICIES, allocated};
use crate::random::random_function;

fn assembled(text: &str) -> Option<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.s"), text).unwrap();
    for (tool, arguments) in [("as", ["a.s", "-o", "a.o"]), ("objcopy", ["-Obinary", "a.o", "a.bin"])] {
        let run = Command::new(format!("aarch64-linux-gnu-{tool}")).args(arguments).current_dir(&folder).output();
        let output = run.inspect_err(|error| eprintln!("not checked with the assembler: {error}")).ok()?;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    fs::read(folder.path().join("a.bin")).ok()
}

fn check(instructions: impl Iterator<Item = Instruction>, fewest: usize) {
    let encoded = |instruction: Instruction| {
        let mut encoder = <AArch64 as Backend>::Encoder::default();
        encoder.instruction(&instruction);
        (format!("{instruction}\n").replace('@', ""), encoder.into_bytes())
    };
    let ours: BTreeMap<_, _> = instructions.map(encoded).collect();
    assert!(ours.len() >= fewest, "there are only {} instructions", ours.len());
    let Some(theirs) = assembled(&ours.keys().map(String::as_str).collect::<String>()) else { return };
    ours.iter().fold(&theirs[..], |rest, (text, bytes)| {
        assert_eq!(&rest[..bytes.len()], bytes, "{text}");
        &rest[bytes.len()..]
    });
}

#[test]
fn the_instructions_of_random_functions() {
    let instructions = (0..200).flat_map(|seed| {
        let allocation = allocated(random_function::<AArch64>(seed), POLICIES[seed as usize % 2]);
        let func = peephole(lay_out_frames(verify_allocation(allocation).unwrap()));
        let executed = func.insts().filter_map(|inst| inst.get::<Execute<AArch64>>());
        executed.map(|it| it.instruction.clone()).collect::<Vec<_>>()
    });
    check(instructions, 5000);
}

#[test]
fn every_mask() {
    let runs = [2, 4, 8, 16, 32, 64].into_iter().flat_map(|period| (1..period).map(move |ones| (period, ones)));
    let masks = runs.flat_map(|(period, ones)| {
        let repeated = (0..64).step_by(period).fold(0, |all, start| all | ((1_u64 << ones) - 1) << start);
        (0..period as u32).map(move |by| repeated.rotate_left(by))
    });
    let and = |right| Instruction::Immediate { op: Arithmetic::And, to: Register::X0, left: Register::X1, right };
    check(masks.map(and), 5334);
    assert_eq!([0, u64::MAX, 0b101, 0xFF_0000_00F0].map(mask_fields), [None; 4]);
}
