//! Names for places: labels inside the code being assembled, and symbols outside it.

/// A place in the code, which may be used before it is bound. It lasts until `finish`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub(crate) u32);

/// A run of labels made at once, such as one for each basic block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Labels {
    pub(crate) first: u32,
    pub(crate) count: u32,
}

impl Labels {
    /// The label at `index`. Using one past the end of the run is an error at `finish`.
    #[inline]
    pub fn get(self, index: u32) -> Label {
        Label(if index < self.count { self.first + index } else { u32::MAX })
    }
}

/// Something outside the code. Both fields are the caller's and come back in a [`Relocation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// Which symbol is meant.
    pub id: u32,
    /// How to relocate it, for example an ELF relocation type.
    pub kind: u8,
}

/// A field that the linker or loader must fill in. It holds zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relocation {
    /// Where the field starts in the finished code.
    pub offset: u32,
    /// What it refers to.
    pub symbol: Symbol,
    /// ELF's addend: for a PC-relative field it allows for the rest of the instruction.
    pub addend: i64,
}
