//! What `finish` places after the code: the veneers of addresses and patch points, and constants.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::far::Class;
use super::regs::X16;
use super::{Assembler, INSTRUCTIONS, Size};
use crate::fixed::{Item, Target, WIDTH};
use crate::patch::Reach;
use crate::pool::{Extent, Pool};
use crate::{Address, ErrorKind, Label, PatchPoint};

/// A veneer's two instructions, its slot, and the padding that aligns the slot.
const VENEER_ROOM: usize = 3 * WIDTH + size_of::<u64>();

#[derive(Debug, Default)]
pub(crate) struct Appendix {
    pool: Pool,
    patch_points: Vec<PatchPoint>,
    /// Whether any instruction refers to an [`Address`].
    pub has_addresses: bool,
}

impl Appendix {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.pool.is_empty() && self.patch_points.is_empty() && !self.has_addresses
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        if !self.is_empty() {
            *self = Self::default();
        }
    }
}

impl Assembler {
    /// The label of `bytes`, which `finish` places after the code at a multiple of `alignment`.
    /// Equal bytes are stored once. `adr` and the literal loads reach them.
    pub fn constant(&mut self, bytes: &[u8], alignment: u32) -> Label {
        let alignment = self.checked_alignment(alignment);
        let mut pool = core::mem::take(&mut self.appendix.pool);
        let label = pool.insert(bytes, alignment, || self.label());
        self.appendix.pool = pool;
        label
    }

    /// A `b` that [`PatchPoint::retarget`] can aim anywhere. It may change `x16`.
    pub fn patchable_jump(&mut self, target: impl Into<Target>) -> PatchPoint {
        self.b(target);
        self.patch_point()
    }

    /// The same for a `bl`.
    pub fn patchable_call(&mut self, target: impl Into<Target>) -> PatchPoint {
        self.bl(target);
        self.patch_point()
    }

    fn patch_point(&mut self) -> PatchPoint {
        let (end, veneer, slot) = (self.here(), self.label(), self.label());
        let point = PatchPoint { reach: Reach::Imm26, end, veneer, slot };
        self.appendix.patch_points.push(point);
        point
    }

    pub(super) fn place_appendix(&mut self, start: usize) {
        let veneers =
            if self.appendix.has_addresses { self.divert(start) } else { BTreeMap::new() };
        for (address, veneer) in veneers {
            let slot = self.label();
            self.veneer(veneer, slot, address);
        }
        for point in core::mem::take(&mut self.appendix.patch_points) {
            self.veneer(point.veneer, point.slot, Address(0));
        }
        for constant in self.appendix.pool.take() {
            self.align(constant.alignment);
            self.bind(constant.label);
            self.bytes(&constant.bytes);
        }
    }

    /// Aims a branch at a veneer, unless it reaches its address from anywhere in the code.
    fn divert(&mut self, start: usize) -> BTreeMap<Address, Label> {
        let ends = [0, self.extent().size.next_multiple_of(WIDTH)].map(|at| (start + at) as u64);
        let mut veneers = BTreeMap::new();
        for index in 0..self.links.len() {
            let Item::Reference { form, target: Target::Address(address) } = self.links[index].item
            else {
                continue;
            };
            let reaches = |base: u64, at: u64| {
                let distance = address.0.wrapping_sub(base).wrapping_sub(at);
                INSTRUCTIONS.label_bits(form, distance as i64).is_ok()
            };
            let is_near = self.base.is_some_and(|base| ends.iter().all(|&at| reaches(base, at)));
            if !is_near && Class::of(form).is_branch() {
                if address.0 % WIDTH as u64 != 0 {
                    self.refuse_link(index, ErrorKind::Misaligned);
                }
                let veneer = *veneers.entry(address).or_insert_with(|| self.label());
                self.links[index].item = Item::Reference { form, target: veneer.into() };
            }
        }
        veneers
    }

    /// The procedure call standard lets a veneer change `x16`, and `bti c` admits a jump through it.
    fn veneer(&mut self, veneer: Label, slot: Label, address: Address) {
        self.align(size_of::<u64>() as u32);
        self.bind(veneer);
        self.ldr_literal(Size::X, X16, Target::Short(slot));
        self.br(X16);
        self.bind(slot);
        self.bytes(&address.0.to_le_bytes());
    }

    /// The most that `finish` can append.
    pub(crate) fn extent(&self) -> Extent {
        let growth = self.links.iter().map(|link| match link.item {
            Item::Reference { target: Target::Address(_), .. } => WIDTH + VENEER_ROOM,
            Item::Reference { .. } => 2 * WIDTH,
            Item::Padding { boundary, .. } => boundary as usize,
            Item::Address(_) | Item::Difference { .. } => 0,
        });
        let (pool, veneers) = (self.appendix.pool.extent(), self.appendix.patch_points.len());
        Extent {
            size: self.words.len() * WIDTH
                + growth.sum::<usize>()
                + pool.size
                + veneers * VENEER_ROOM,
            alignment: self.alignment.max(pool.alignment).max(size_of::<u64>() as u32),
        }
    }
}
