//! Writes call-frame information: how to get back to the caller from any instruction.

use gimli::write::CallFrameInstruction::{Cfa, Offset, Restore};
use gimli::write::{CommonInformationEntry, DebugFrame, EhFrame, FrameDescriptionEntry, FrameTable};
use gimli::{DW_EH_PE_absptr, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DwEhPe, SectionId, X86_64};
use sengi_dialects::x86::Register;
use sengi_passes::machine::landmarks::{Frame, Link};

use super::{Placed, Section, in_text};

/// The return address and the caller's frame pointer lie between the frame pointer and the frame's address.
const LINKAGE: i32 = 16;
/// The DWARF numbers of [`Register::CALLEE_SAVED`].
const CALLEE_SAVED: [gimli::Register; Register::CALLEE_SAVED.len()] =
    [X86_64::RBX, X86_64::R12, X86_64::R13, X86_64::R14, X86_64::R15];

/// For a debugger alone.
pub fn debug_frame(placed: &Placed<'_>) -> (SectionId, Section) {
    let mut section = DebugFrame(Section::default());
    table(placed, DW_EH_PE_absptr).write_debug_frame(&mut section).expect("the rules are well formed");
    (SectionId::DebugFrame, section.0)
}

/// For the program's own unwinder too.
pub fn eh_frame(placed: &Placed<'_>) -> (SectionId, Section) {
    let mut section = EhFrame(Section::default());
    table(placed, DW_EH_PE_pcrel | DW_EH_PE_sdata4).write_eh_frame(&mut section).expect("the rules are well formed");
    (SectionId::EhFrame, section.0)
}

fn table(placed: &Placed<'_>, addresses: DwEhPe) -> FrameTable {
    let encoding = gimli::Encoding { address_size: 8, format: gimli::Format::Dwarf32, version: 1 };
    let (mut table, mut common) = (FrameTable::default(), CommonInformationEntry::new(encoding, 1, -8, X86_64::RA));
    common.fde_address_encoding = addresses;
    common.add_instruction(Cfa(X86_64::RSP, 8));
    common.add_instruction(Offset(X86_64::RA, -8));
    let common = table.add_cie(common);
    for (start, code) in placed {
        let (mut entry, mut before) =
            (FrameDescriptionEntry::new(in_text(*start), code.bytes.len() as u32), Frame::default());
        for landmark in &code.landmarks {
            let mut add = |rule| entry.add_instruction(landmark.offset as u32, rule);
            match landmark.frame.link {
                link if link == before.link => {}
                Link::Absent => add(Cfa(X86_64::RSP, 8)),
                Link::Pushed => add(Cfa(X86_64::RSP, LINKAGE)),
                Link::Complete => add(Cfa(X86_64::RBP, LINKAGE)),
            }
            for ((register, now), _) in saved(landmark.frame).zip(saved(before)).filter(|(now, then)| now != then) {
                add(now.map_or(Restore(register), |offset| Offset(register, offset - LINKAGE)));
            }
            before = landmark.frame;
        }
        table.add_fde(common, entry);
    }
    table
}

/// Where the caller's registers are, from where the frame pointer is or will be.
fn saved(frame: Frame) -> impl Iterator<Item = (gimli::Register, Option<i32>)> {
    CALLEE_SAVED.into_iter().zip(frame.saved).chain([(X86_64::RBP, (frame.link != Link::Absent).then_some(0))])
}
