//! What code needs that runs where it is made: a base address, constants, and branches that can be
//! given another target later.

use alloc::vec::Vec;

use super::Assembler;
use super::reference::{Reference, VENEER, VENEER_LEN};
use crate::patch::Reach;
use crate::pool::{Extent, Pool};
use crate::{Address, Label, PatchPoint};

/// A jump's target that must be reached with an 8-bit distance, or else `finish` fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Short(pub Label);

/// A jump's target that gets a 32-bit distance, however close it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Near(pub Label);

/// Where a [`PatchPoint`] leads at first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// To a place in this code.
    Label(Label),
    /// To any address.
    Address(Address),
}

impl From<Label> for Destination {
    fn from(label: Label) -> Self {
        Self::Label(label)
    }
}

impl From<Address> for Destination {
    fn from(address: Address) -> Self {
        Self::Address(address)
    }
}

/// What `finish` places after the code.
#[derive(Default)]
pub(super) struct Appendix {
    pool: Pool,
    patch_points: Vec<PatchPoint>,
}

impl Appendix {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.pool.is_empty() && self.patch_points.is_empty()
    }
}

impl Assembler {
    /// Says where the first byte of the vector that `finish` is given will lie when the code runs.
    /// It holds until the next call.
    ///
    /// A call or jump to an [`Address`] then goes there directly if 32 bits reach it. Otherwise,
    /// and without a base, it goes through a veneer after the code, which changes no register.
    ///
    /// ```
    /// use rcc_isa::{Address, x86_64::Assembler};
    ///
    /// let (mut asm, mut code) = (Assembler::new(), Vec::new());
    /// asm.set_base(0x1000);
    /// asm.call(Address(0x1105));
    /// asm.finish(&mut code)?;
    /// assert_eq!(code, [0xE8, 0, 1, 0, 0]);
    /// # Ok::<(), rcc_isa::Error>(())
    /// ```
    pub fn set_base(&mut self, address: u64) {
        self.links.base = Some(address);
    }

    /// Emits the 64-bit address of `label`, which needs [`set_base`](Self::set_base).
    pub fn label_address(&mut self, label: Label) {
        self.field::<8>(Reference::Absolute(label));
    }

    /// The label of `bytes`, which `finish` places after the code at a multiple of `alignment`.
    /// Equal bytes are stored once. [`Mem::label`](super::Mem::label) reaches them.
    pub fn constant(&mut self, bytes: &[u8], alignment: u32) -> Label {
        let alignment = if self.check_alignment(alignment) { alignment } else { 1 };
        self.appendix.pool.insert(bytes, alignment, || self.links.new_labels(1).get(0))
    }

    /// A `jmp` that [`PatchPoint::retarget`] can aim anywhere. Up to three bytes of `nop` before it
    /// align its distance, so that one store changes all four bytes.
    pub fn patchable_jump(&mut self, target: impl Into<Destination>) -> PatchPoint {
        self.patch_point(|asm| match target.into() {
            Destination::Label(label) => asm.jmp(Near(label)),
            Destination::Address(address) => asm.jmp(address),
        })
    }

    /// The same for a `call`.
    pub fn patchable_call(&mut self, target: impl Into<Destination>) -> PatchPoint {
        self.patch_point(|asm| match target.into() {
            Destination::Label(label) => asm.call(label),
            Destination::Address(address) => asm.call(address),
        })
    }

    fn patch_point(&mut self, branch: impl FnOnce(&mut Self)) -> PatchPoint {
        if self.mode != super::Mode::Bits64 {
            self.fail(crate::ErrorKind::WrongMode);
        }
        self.pad(4, 3, 1);
        branch(self);
        let (end, veneer, slot) = (self.here(), self.label(), self.label());
        let point = PatchPoint { reach: Reach::Rel32, end, veneer, slot };
        self.appendix.patch_points.push(point);
        point
    }

    #[cold]
    pub(super) fn place_appendix(&mut self) {
        for PatchPoint { veneer, slot, .. } in core::mem::take(&mut self.appendix.patch_points) {
            self.pad(8, 7, VENEER.len() as u8);
            self.bind(veneer);
            self.bytes(&VENEER);
            self.bind(slot);
            self.bytes(&[0; 8]);
        }
        for constant in self.appendix.pool.take() {
            self.align(constant.alignment);
            // A caller who has bound the label itself gets the error for binding twice.
            self.bind(constant.label);
            self.bytes(&constant.bytes);
        }
    }

    #[cfg(all(feature = "executable", unix))]
    pub(crate) fn base_mut(&mut self) -> &mut Option<u64> {
        &mut self.links.base
    }

    /// The most that `finish` can append.
    #[cfg_attr(not(all(feature = "executable", unix)), expect(dead_code))]
    pub(crate) fn extent(&self) -> Extent {
        let (growth, pool) = (self.links.growth(), self.appendix.pool.extent());
        let veneers = self.appendix.patch_points.len() * (7 + VENEER_LEN);
        Extent {
            size: self.position() as usize + growth.size + pool.size + veneers,
            alignment: growth.alignment.max(pool.alignment).max(8),
        }
    }
}
