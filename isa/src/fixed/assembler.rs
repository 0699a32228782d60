//! The buffer that typed methods write instructions into.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::{Features, InstructionSet, Kind, WIDTH};
use crate::label::Owner;
use crate::{Error, ErrorKind, Label};

/// An architecture with 32-bit instructions.
pub trait Architecture {
    /// Its instructions as data.
    fn instructions() -> &'static InstructionSet;
}

/// Where a branch goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// To a place in this code.
    Label(Label),
    /// This many bytes from the instruction. Zero leaves the field to a relocation.
    Distance(i64),
}

impl From<Label> for Target {
    #[inline]
    fn from(label: Label) -> Self {
        Self::Label(label)
    }
}

impl From<i64> for Target {
    #[inline]
    fn from(distance: i64) -> Self {
        Self::Distance(distance)
    }
}

/// An instruction that refers to a label.
#[derive(Debug)]
struct Reference {
    position: u32,
    label: Label,
    form: u16,
}

/// Collects instructions. The first mistake is kept, and [`finish`](Self::finish) returns it.
///
/// No instruction ever moves, so a caller that needs a relocation notes the
/// [`position`](Self::position) itself.
#[derive(Debug)]
pub struct Assembler<A> {
    words: Vec<u32>,
    owner: Owner,
    labels: Vec<Option<u32>>,
    references: Vec<Reference>,
    error: Option<Error>,
    pub(super) features: Option<Features>,
    architecture: PhantomData<fn() -> A>,
}

impl<A: Architecture> Default for Assembler<A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<A: Architecture> Assembler<A> {
    /// An empty assembler.
    pub fn new() -> Self {
        Self {
            words: Vec::new(),
            owner: Owner::default(),
            labels: Vec::new(),
            references: Vec::new(),
            error: None,
            features: None,
            architecture: PhantomData,
        }
    }

    /// The number of bytes so far.
    #[inline]
    pub fn position(&self) -> u32 {
        (self.words.len() * WIDTH) as u32
    }

    /// A new label, which is not yet bound.
    #[inline]
    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        self.owner.label(self.labels.len() as u32 - 1)
    }

    /// Lets `label` name the next instruction.
    #[inline]
    pub fn bind(&mut self, label: Label) {
        let position = self.position();
        match self.labels.get_mut(self.owner.index(label)) {
            Some(place @ None) => *place = Some(position),
            _ => self.fail(ErrorKind::InvalidLabel),
        }
    }

    /// The position of `label`, if it is bound.
    #[inline]
    pub fn offset(&self, label: Label) -> Option<u32> {
        *self.labels.get(self.owner.index(label))?
    }

    /// Adds a word that is already encoded.
    #[inline]
    pub fn word(&mut self, word: u32) {
        self.words.push(word);
    }

    /// Appends the code to `out`. The labels stay valid until [`clear`](Self::clear).
    ///
    /// # Errors
    ///
    /// The first mistake, or a label that is unbound or out of reach. `out` is then unchanged.
    pub fn finish(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        if self.words.len() > i32::MAX as usize / WIDTH {
            self.fail(ErrorKind::CodeTooLarge);
        }
        self.error.map_or(Ok(()), Err)?;
        for reference in &self.references {
            let position = reference.position;
            let bits = self.bits_of(reference).map_err(|kind| Error::new(kind, position))?;
            self.words[position as usize / WIDTH] |= bits;
        }
        let set = A::instructions();
        out.extend(self.words.iter().flat_map(|&word| set.bytes(word)));
        Ok(())
    }

    /// Forgets the code, the labels and any mistake, and keeps the memory.
    pub fn clear(&mut self) {
        self.words.clear();
        self.owner = Owner::default();
        self.labels.clear();
        self.references.clear();
        self.error = None;
    }

    fn bits_of(&self, reference: &Reference) -> Result<u32, ErrorKind> {
        let target =
            self.offset(reference.label).ok_or_else(|| self.owner.fault(reference.label))?;
        let distance = i64::from(target) - i64::from(reference.position);
        A::instructions().label_bits(reference.form, distance)
    }

    #[cold]
    fn fail(&mut self, kind: ErrorKind) {
        let position = self.position();
        self.error.get_or_insert(Error::new(kind, position));
    }

    #[cold]
    pub(super) fn refuse(&mut self, kind: ErrorKind, mnemonic: &'static str) {
        let error = Error::new(kind, self.position());
        self.error.get_or_insert(Error { instruction: Some(mnemonic), ..error });
    }

    /// The code for the distance to `target`, from an instruction of form number `form`.
    #[inline(always)]
    pub(crate) fn code_of_target(&mut self, kind: Kind, target: Target, form: u16) -> i64 {
        match target {
            Target::Distance(distance) => self.checked(kind, distance, form),
            Target::Label(label) => {
                self.references.push(Reference { position: self.position(), label, form });
                0
            }
        }
    }
}
