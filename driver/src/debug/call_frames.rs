//! Writes call-frame information: how to get back to the caller from any instruction.

use gimli::write::CallFrameInstruction::{Cfa, Offset, Restore};
use gimli::write::{CommonInformationEntry, DebugFrame, EhFrame, FrameDescriptionEntry, FrameTable};
use gimli::{DW_EH_PE_absptr, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DwEhPe, SectionId};
use sengi_passes::machine::landmarks::{Frame, Link};
use sengi_passes::machine::lay_out_frames::LINKAGE;

use super::registers::Registers;
use super::{Placed, Section, in_text};
use crate::Target;

/// For a debugger alone.
pub fn debug_frame(placed: &Placed<'_>, target: Target) -> (SectionId, Section) {
    let mut section = DebugFrame(Section::default());
    table(placed, &Registers::of(target), DW_EH_PE_absptr)
        .write_debug_frame(&mut section)
        .expect("the rules are well formed");
    (SectionId::DebugFrame, section.0)
}

/// For the program's own unwinder too.
pub fn eh_frame(placed: &Placed<'_>, target: Target) -> (SectionId, Section) {
    let mut section = EhFrame(Section::default());
    table(placed, &Registers::of(target), DW_EH_PE_pcrel | DW_EH_PE_sdata4)
        .write_eh_frame(&mut section)
        .expect("the rules are well formed");
    (SectionId::EhFrame, section.0)
}

fn table(placed: &Placed<'_>, registers: &Registers, addresses: DwEhPe) -> FrameTable {
    let encoding = gimli::Encoding { address_size: 8, format: gimli::Format::Dwarf32, version: 1 };
    let (mut table, mut common) =
        (FrameTable::default(), CommonInformationEntry::new(encoding, 1, -8, registers.return_address));
    common.fde_address_encoding = addresses;
    common.add_instruction(Cfa(registers.stack_pointer, registers.pushed_by_call));
    if registers.pushed_by_call > 0 {
        common.add_instruction(Offset(registers.return_address, -8));
    }
    let common = table.add_cie(common);
    for (start, code) in placed {
        let (mut entry, mut before) =
            (FrameDescriptionEntry::new(in_text(*start), code.bytes.len() as u32), Frame::default());
        for landmark in &code.landmarks {
            let mut add = |rule| entry.add_instruction(landmark.offset as u32, rule);
            match landmark.frame.link {
                link if link == before.link => {}
                Link::Absent => add(Cfa(registers.stack_pointer, registers.pushed_by_call)),
                Link::Pushed => add(Cfa(registers.stack_pointer, LINKAGE)),
                Link::Complete => add(Cfa(registers.frame_pointer, LINKAGE)),
            }
            for ((register, now), _) in
                saved(landmark.frame, registers).zip(saved(before, registers)).filter(|(now, then)| now != then)
            {
                add(now.map_or(Restore(register), |offset| Offset(register, offset - LINKAGE)));
            }
            before = landmark.frame;
        }
        table.add_fde(common, entry);
    }
    table
}

/// Where the caller's registers are, from where the frame pointer is or will be.
fn saved(frame: Frame, registers: &Registers) -> impl Iterator<Item = (gimli::Register, Option<i32>)> {
    let linked = |offset| (frame.link != Link::Absent).then_some(offset);
    let return_address = (registers.pushed_by_call == 0).then_some((registers.return_address, linked(8)));
    let callee_saved = registers.callee_saved.iter().copied().zip(frame.saved);
    callee_saved.chain([(registers.frame_pointer, linked(0))]).chain(return_address)
}
