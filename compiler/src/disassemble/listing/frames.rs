//! Turns an object's unwind table back into `.cfi` directives.

use gimli::{
    BaseAddresses, CallFrameInstruction as Op, CieOrFde, EhFrame, RunTimeEndian, UnwindSection,
};
use rustc_hash::FxHashMap;

use super::{Contents, Mark, Rank};
use crate::object::{Definition, Object, SectionId};
use crate::target::Endian;

/// The bytes of an entry before the address of its code.
const ADDRESS_FIELD: u64 = 8;

/// Returns the table's section, if the directives say all that it does. Otherwise nothing is
/// marked, and the table has to be written as data.
pub(super) fn describe(object: &Object, contents: &mut [Contents]) -> Option<SectionId> {
    let (table, common_entry) = object.plain_unwind_entry()?;
    for (section, mark) in marks(object, table, common_entry)? {
        contents[section.index()].marks.push(mark);
    }
    Some(table)
}

fn marks(object: &Object, table: SectionId, common_entry: usize) -> Option<Vec<(SectionId, Mark)>> {
    let endian = if object.target().endian == Endian::Big {
        RunTimeEndian::Big
    } else {
        RunTimeEndian::Little
    };
    let mut frames = EhFrame::new(&object[table].bytes, endian);
    frames.set_address_size(object.target().pointer_size);
    let bases = BaseAddresses::default().set_eh_frame(0);
    let starts: FxHashMap<_, _> =
        object[table].relocations.iter().map(|it| (it.offset, it)).collect();
    let (mut entries, mut marks) = (frames.entries(&bases), Vec::new());
    while let Some(entry) = entries.next().ok()? {
        let CieOrFde::Fde(entry) = entry else { continue };
        let entry = entry
            .parse(EhFrame::cie_from_offset)
            .ok()
            .filter(|it| it.cie().offset() == common_entry)?;
        let start = starts.get(&(entry.offset() as u64 + ADDRESS_FIELD))?;
        let Definition::InSection { section, offset } = object[start.symbol].definition else {
            return None;
        };
        let mut offset = offset.wrapping_add_signed(start.addend);
        let end = offset + entry.len();
        if offset == end {
            continue;
        }
        let mut add = |offset, text: &str| {
            let rank = if offset == end { Rank::FrameEnd } else { Rank::Frame };
            marks.push((section, Mark { offset, rank, text: format!("\t.cfi_{text}") }));
        };
        add(offset, "startproc");
        let mut operations = entry.instructions(&frames, &bases);
        while let Some(operation) = operations.next().ok()? {
            match operation {
                Op::AdvanceLoc { delta } => {
                    offset += u64::from(delta) * entry.cie().code_alignment_factor()
                }
                Op::Nop => {}
                _ => add(offset, &directive(&operation, entry.cie().data_alignment_factor())?),
            }
        }
        add(end, "endproc");
    }
    Some(marks)
}

fn directive(operation: &Op<usize>, unit: i64) -> Option<String> {
    Some(match *operation {
        Op::DefCfa { register, offset } => format!("def_cfa {}, {offset}", register.0),
        Op::DefCfaRegister { register } => format!("def_cfa_register {}", register.0),
        Op::DefCfaOffset { offset } => format!("def_cfa_offset {offset}"),
        Op::Offset { register, factored_offset } => {
            format!("offset {}, {}", register.0, factored_offset.cast_signed() * unit)
        }
        Op::OffsetExtendedSf { register, factored_offset } => {
            format!("offset {}, {}", register.0, factored_offset * unit)
        }
        Op::Register { dest_register, src_register } => {
            format!("register {}, {}", dest_register.0, src_register.0)
        }
        Op::Restore { register } => format!("restore {}", register.0),
        Op::Undefined { register } => format!("undefined {}", register.0),
        Op::SameValue { register } => format!("same_value {}", register.0),
        Op::RememberState => "remember_state".into(),
        Op::RestoreState => "restore_state".into(),
        _ => return None,
    })
}
