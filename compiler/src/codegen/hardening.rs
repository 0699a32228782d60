//! What the back ends share about [`Hardening`], and the note by which an object claims it.

use ::object::Endianness;
use ::object::write::WritableBufferExt;
use rustc_hash::FxHashSet;

use crate::ir::{Function, Label};
use crate::object::{Object, SectionKind, elf};
use crate::target::{Arch, Hardening};

impl Hardening {
    /// The least that a guard below a stack covers.
    pub(crate) const PROBE_INTERVAL: u32 = 4096;

    /// The protections of branches and returns, as both the note and the macro `__CET__` number them.
    pub(crate) fn features(self) -> u32 {
        u32::from(self.branch_targets) | u32::from(self.returns) << 1
    }

    /// The labels of a function that must be marked as the targets of indirect branches.
    pub(crate) fn marked_labels(self, function: &Function) -> FxHashSet<Label> {
        let labels = function.addressed_labels.iter().map(|&(label, _)| label);
        labels.filter(|_| self.branch_targets).collect()
    }

    /// Tells the linker and the loader which checks the processor may make of this object's code.
    pub(crate) fn add_note(self, object: &mut Object) {
        let property = match object.target().arch {
            _ if self.features() == 0 => return,
            Arch::X86_64 => elf::GNU_PROPERTY_X86_FEATURE_1_AND,
            Arch::Aarch64 => elf::GNU_PROPERTY_AARCH64_FEATURE_1_AND,
            Arch::PowerPc => return,
        };
        let (owner, value) = (*b"GNU\0", [property.0, size_of::<u32>() as u32, self.features(), 0]);
        let header =
            [owner.len() as u32, size_of_val(&value) as u32, elf::NT_GNU_PROPERTY_TYPE_0.0];
        let mut note = Vec::new();
        for word in header.into_iter().chain([u32::from_le_bytes(owner)]).chain(value) {
            note.write_u32(Endianness::Little, word);
        }
        let section =
            object.section(b".note.gnu.property", SectionKind::READ_ONLY.with_type(elf::SHT_NOTE));
        object[section].append(&note, 8);
    }
}
