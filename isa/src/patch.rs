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

    /// Aims the branch at `target`, however far away. `code` is the vector that `finish` filled, or
    /// a copy that runs at `base`, and `offset` tells where a label lies in it.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidLabel`] if the point does not lie in `code`, which is then unchanged.
    pub fn retarget(
        &self,
        code: &mut [u8],
        base: Address,
        offset: impl Fn(Label) -> Option<u32>,
        target: Address,
    ) -> Result<(), ErrorKind> {
        let mut patch = || {
            let (end, veneer) = (offset(self.end)?, offset(self.veneer)?);
            let (text, rest) = code.split_at_mut_checked(offset(self.slot)? as usize)?;
            let (field, slot) =
                (text.get_mut(..end as usize)?.last_chunk_mut()?, rest.first_chunk_mut()?);
            let aim = |distance| self.reach.aim(u32::from_le_bytes(*field), distance);
            let direct = target.0.wrapping_sub(base.0).wrapping_sub(end.into()) as i64;
            let word = aim(direct).or_else(|| aim(i64::from(veneer) - i64::from(end)))?;
            *slot = target.0.to_le_bytes();
            *field = word.to_le_bytes();
            Some(())
        };
        patch().ok_or(ErrorKind::InvalidLabel)
    }
}
