//! Tells the stack protector which slots may be overrun, and where the C library keeps its secret.

use super::Emitter;
use crate::front::types::Type;
use crate::ir::{Canary, Exposure, Secret, SlotId};
use crate::target::{Arch, StackProtector};

/// gcc's default for `--param=ssp-buffer-size`.
const LEAST_BUFFER: u64 = 8;

impl Emitter<'_, '_> {
    pub(crate) fn canary(&mut self) -> Option<Canary> {
        if self.cx.settings.stack_protector == StackProtector::Off {
            return None;
        }
        let secret = match self.types.target.arch {
            Arch::X86_64 => Secret::OfThread(0x28),
            Arch::PowerPc => Secret::OfThread(-0x7008),
            Arch::Aarch64 => Secret::Global(self.cx.unit.named_symbol(b"__stack_chk_guard")),
        };
        Some(Canary { secret, failure: self.cx.unit.named_symbol(b"__stack_chk_fail") })
    }

    /// Notes that `slot` holds a value of type `ty`, and is exposed no less than `least`.
    #[inline]
    pub(crate) fn expose(&mut self, slot: SlotId, ty: Type, least: Exposure) {
        if self.cx.settings.stack_protector != StackProtector::Off {
            let exposure = self.exposure_of(ty).max(least);
            self.ir.expose_slot(slot, exposure);
        }
    }

    fn exposure_of(&mut self, ty: Type) -> Exposure {
        let types = self.types;
        if let Some(array) = types.array(ty) {
            let least_buffer = self.cx.options.least_buffer.unwrap_or(LEAST_BUFFER);
            let mut element = array.element;
            while let Some(inner) = types.array(element) {
                element = inner.element;
            }
            return match types.is_integer(element) && types.size_of(element) == 1 {
                true if types.size_of(ty) >= least_buffer || !types.is_complete(ty) => {
                    Exposure::Buffer
                }
                true => Exposure::SmallBuffer,
                false => self.exposure_of(element).max(Exposure::Array),
            };
        }
        let Some(record) = types.as_record(ty) else { return Exposure::None };
        // Records that hold each other several times would take exponential time.
        if let Some(&known) = self.shared.exposures.get(&ty) {
            return known;
        }
        let fields = types.fields(record).iter();
        let exposure = fields.map(|field| self.exposure_of(field.ty)).max().unwrap_or_default();
        self.shared.exposures.insert(ty, exposure);
        exposure
    }
}
