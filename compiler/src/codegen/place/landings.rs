//! Tells the unwinder about landing pads, in the table that libgcc's personality routine for C reads.

use std::ops::Range;

use gimli::constants as dw;
use gimli::leb128::write::Leb128;

use super::{Placer, frame_changes};
use crate::codegen::code::Code;
use crate::object::{
    EncodedPointer, FrameStyle, FrameTable, Relocation, SectionId, SectionKind, SymbolId,
};

const PERSONALITY: &[u8] = b"__gcc_personality_v0";
const RELATIVE: u8 = dw::DW_EH_PE_pcrel.0 | dw::DW_EH_PE_sdata4.0;

impl Placer<'_> {
    /// Describes the frames of a function that lies at `range` in `text`.
    pub(super) fn add_unwind_info(&mut self, text: SectionId, range: Range<u64>, code: &Code) {
        let operations = match frame_changes::operations(code, self.object.cfa_offset_on_entry()) {
            Ok(operations) => operations,
            Err(error) => return self.errors.push(error),
        };
        if !code.settings.has_unwind_table(&self.unit.options.target) {
            // A debugger still wants to find the caller.
            if code.frame.is_some() {
                let style = FrameStyle { table: FrameTable::Debugger, ..FrameStyle::default() };
                self.object.add_styled_unwind_info(text, range, &operations, style, None);
            }
            return;
        }
        if code.landings.is_empty() {
            return self.object.add_unwind_info(text, range, &operations);
        }
        let kind = self.unit.machine.relative_relocation;
        let pointer = |encoding, symbol| {
            Some(EncodedPointer { encoding, size: size_of::<i32>() as u8, kind, symbol })
        };
        let personality = pointer(RELATIVE | dw::DW_EH_PE_indirect.0, self.personality_word());
        let section = self.object.section(b".gcc_except_table", SectionKind::READ_ONLY);
        let offset = self.object[section].append(&call_site_table(code.landings), 1);
        let table = pointer(RELATIVE, self.object.label(section, offset));
        let style = FrameStyle { personality, ..FrameStyle::default() };
        self.object.add_styled_unwind_info(text, range, &operations, style, table);
    }

    /// A word that holds the routine's address, since the unwind table is read-only.
    fn personality_word(&mut self) -> SymbolId {
        let id = self.object.section(&[b".data.rel.ro.", PERSONALITY].concat(), SectionKind::DATA);
        if self.object[id].size() == 0 {
            let (word, kind) =
                (self.unit.options.target.pointer_size.into(), self.unit.machine.word_relocation);
            let symbol = self.object.symbol(PERSONALITY);
            let section = &mut self.object[id];
            let offset = section.align_to(word);
            section.append_zeros(word);
            section.relocations.push(Relocation { offset, symbol, kind, addend: 0 });
        }
        self.object[id].start()
    }
}

/// The routine looks a call up by the byte before its return address.
fn call_site_table(landings: &[(u32, u32)]) -> Vec<u8> {
    const NO_ACTION: u32 = 0;
    let mut sites = Vec::new();
    for number in
        landings.iter().flat_map(|&(return_address, pad)| [return_address - 1, 1, pad, NO_ACTION])
    {
        sites.extend(Leb128::unsigned(number.into()).bytes());
    }
    // Pads count from the function's start, and there is no table of types.
    let header = [dw::DW_EH_PE_omit.0, dw::DW_EH_PE_omit.0, dw::DW_EH_PE_uleb128.0];
    [&header, Leb128::unsigned(sites.len() as u64).bytes(), &sites].concat()
}
