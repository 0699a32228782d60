//! Tells the stack protector which slots may be overrun, and where the C library keeps its secret.

use rustc_hash::FxHashMap;

use super::Context;
use crate::front::types::Type;
use crate::ir::{Canary, Exposure, Secret};
use crate::target::{Arch, StackProtector};

/// gcc's default for `--param=ssp-buffer-size`.
const LEAST_BUFFER: u64 = 8;

/// What a function with the context's settings needs for a canary, if it may have one.
pub(super) fn canary(cx: &mut Context) -> Option<Canary> {
    if cx.settings.stack_protector == StackProtector::Off {
        return None;
    }
    let secret = match cx.types.target.arch {
        Arch::X86_64 => Secret::OfThread(0x28),
        Arch::PowerPc => Secret::OfThread(-0x7008),
        Arch::Aarch64 => Secret::Global(cx.unit.named_symbol(b"__stack_chk_guard")),
    };
    Some(Canary { secret, failure: cx.unit.named_symbol(b"__stack_chk_fail") })
}

/// Rates types by what they hold.
#[derive(Default)]
pub(super) struct Protector {
    records: FxHashMap<Type, Exposure>,
}

impl Protector {
    pub(super) fn exposure_of(&mut self, cx: &Context, ty: Type) -> Exposure {
        let types = cx.types;
        if let Some(array) = types.array(ty) {
            let least_buffer = cx.options.least_buffer.unwrap_or(LEAST_BUFFER);
            let mut element = array.element;
            while let Some(inner) = types.array(element) {
                element = inner.element;
            }
            return match types.is_integer(element) && types.size_of(element) == 1 {
                true if types.size_of(ty) >= least_buffer || !types.is_complete(ty) => {
                    Exposure::Buffer
                }
                true => Exposure::SmallBuffer,
                false => self.exposure_of(cx, element).max(Exposure::Array),
            };
        }
        let Some(record) = types.as_record(ty) else { return Exposure::None };
        // Records that hold each other several times would take exponential time.
        if let Some(&known) = self.records.get(&ty) {
            return known;
        }
        let fields = types.fields(record).iter();
        let exposure = fields.map(|field| self.exposure_of(cx, field.ty)).max().unwrap_or_default();
        self.records.insert(ty, exposure);
        exposure
    }
}
