//! Jumps and calls whose target can be changed in the finished code.
//!
//! Each has a veneer of its own after the code, which jumps to the address in a slot. The branch
//! goes straight to a target that it reaches, and to its veneer otherwise.

use crate::{Address, ErrorKind, Label};

/// How the four bytes that end a branch hold its distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// x86: in bytes, from the end.
    Rel32,
    /// AArch64: the low 26 bits, in words, from the start.
    #[cfg(feature = "aarch64")]
    Imm26,
}

impl Reach {
    /// The instructions of a veneer, which its slot follows.
    fn veneer(self) -> &'static [u8] {
        match self {
            Self::Rel32 => &crate::x86_64::VENEER,
            // `ldr x16, .+8` and `br x16`
            #[cfg(feature = "aarch64")]
            Self::Imm26 => &[0x50, 0x00, 0x00, 0x58, 0x00, 0x02, 0x1f, 0xd6],
        }
    }

    /// What becomes of `word` for a target at `distance` from the branch's end.
    fn aim(self, word: u32, distance: i64) -> Option<u32> {
        let (mask, code) = match self {
            Self::Rel32 => (u32::MAX, i32::try_from(distance).ok()?),
            #[cfg(feature = "aarch64")]
            Self::Imm26 => {
                let bytes = i32::try_from(distance.checked_add(4)?).ok()?;
                let reaches = matches!(bytes >> 27, 0 | -1) && bytes % 4 == 0;
                (u32::MAX >> 6, reaches.then_some(bytes >> 2)?)
            }
        };
        Some(word & !mask | code as u32 & mask)
    }
}

/// A jump or call that can be given another target once the code is finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PatchPoint {
    pub(crate) reach: Reach,
    /// Bound just after the branch.
    pub(crate) end: Label,
    pub(crate) veneer: Label,
    /// The eight bytes that the veneer jumps through.
    pub(crate) slot: Label,
}

impl PatchPoint {
    /// The place just after the instruction, to which a call returns.
    pub fn end(&self) -> Label {
        self.end
    }

    /// Aims the branch at `target`, however far away. `code` runs at `base`, and `offset` tells where
    /// a label lies in it. x86-64's offsets count from the start of the vector that `finish` filled,
    /// and AArch64's from the start of what it appended, so give that much of the vector.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidLabel`] if no patch point lies there in `code`, which is then unchanged.
    pub fn retarget(
        &self,
        code: &mut [u8],
        base: Address,
        offset: impl Fn(Label) -> Option<u32>,
        target: Address,
    ) -> Result<(), ErrorKind> {
        let patch = self.patch(code, base, offset, target).ok_or(ErrorKind::InvalidLabel)?;
        for (at, bytes) in patch.writes() {
            code[at..][..bytes.len()].copy_from_slice(bytes);
        }
        Ok(())
    }

    pub(crate) fn patch(
        &self,
        code: &[u8],
        base: Address,
        offset: impl Fn(Label) -> Option<u32>,
        target: Address,
    ) -> Option<Patch> {
        let (end, veneer, slot) = (offset(self.end)?, offset(self.veneer)?, offset(self.slot)?);
        let (text, _) = code.get(..slot as usize + size_of::<u64>())?.split_last_chunk::<8>()?;
        if text.get(veneer as usize..)? != self.reach.veneer() {
            return None;
        }
        let (before, field) = text.get(..end as usize)?.split_last_chunk()?;
        let aim = |distance| self.reach.aim(u32::from_le_bytes(*field), distance);
        let direct = aim(target.0.wrapping_sub(base.0).wrapping_sub(end.into()) as i64);
        let word = direct.or_else(|| aim(i64::from(veneer) - i64::from(end)))?;
        let slot = direct.is_none().then_some((text.len(), target.0.to_le_bytes()));
        Some(Patch { slot, field: (before.len(), word.to_le_bytes()) })
    }
}

/// The bytes that give a patch point a new target, and their offsets.
pub(crate) struct Patch {
    slot: Option<(usize, [u8; 8])>,
    field: (usize, [u8; 4]),
}

impl Patch {
    /// The slot comes first, so that the branch never leads through an empty one.
    pub(crate) fn writes(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let slot = self.slot.iter().map(|(at, bytes)| (*at, &bytes[..]));
        slot.chain([(self.field.0, &self.field.1[..])])
    }
}
