//! The buffer that typed methods write instructions into.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::distance::Distances;
use super::link::{Item, Link, Mark};
use super::{Features, InstructionSet, Kind, WIDTH};
use crate::label::{Owner, Owners, UNBOUND};
use crate::{Address, Error, ErrorKind, Label, Labels};

/// An architecture with 32-bit instructions.
pub trait Architecture {
    /// Its instructions as data.
    fn instructions() -> &'static InstructionSet;

    /// The number of words that stand for an instruction whose label is too far; 1 if none can.
    #[doc(hidden)]
    fn long_form_words(_form: u16) -> u32 {
        1
    }

    /// Emits them for `word`, which lacks its distance.
    #[doc(hidden)]
    fn long_form(_asm: &mut Assembler<Self>, _form: u16, _word: u32, _distance: i64)
    where
        Self: Sized,
    {
    }

    /// Emits what follows the code, which will start at byte `start` of the output.
    #[doc(hidden)]
    fn place_appendix(_asm: &mut Assembler<Self>, _start: usize)
    where
        Self: Sized,
    {
    }
}

/// Where a branch goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// To a place in this code.
    Label(Label),
    /// This many bytes from the instruction. Zero leaves the field to a relocation.
    Distance(i64),
    /// To an absolute address. Only on AArch64 can a veneer stand in for one that is out of reach.
    Address(Address),
    /// To a label, in one instruction, or else `finish` fails.
    Short(Label),
    /// To a label, in the form that a distant one would get.
    Long(Label),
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

impl From<Address> for Target {
    #[inline]
    fn from(address: Address) -> Self {
        Self::Address(address)
    }
}

/// Collects instructions. The first mistake is kept, and [`finish`](Self::finish) returns it.
///
/// Nothing moves that lies before a [`position`](Self::position) that was asked for, so a caller
/// that needs a relocation notes the position itself.
#[derive(Debug)]
pub struct Assembler<A> {
    pub(crate) words: Vec<u32>,
    pub(crate) owner: Owner,
    owners: Owners,
    pub(super) labels: Vec<Mark>,
    pub(crate) links: Vec<Link>,
    /// How far `finish` moved what follows each number of links. Empty if it moved nothing.
    pub(super) shifts: Vec<i64>,
    /// The number of links that must keep their length, as the caller knows what follows them.
    pub(super) pinned: AtomicU32,
    pub(super) distances: Distances,
    pub(super) error: Option<Error>,
    pub(super) features: Option<Features>,
    pub(crate) base: Option<u64>,
    /// The greatest boundary of a padding.
    pub(crate) alignment: u32,
    /// Where the last raw bytes end, while more may still fill their word.
    pub(crate) data_end: usize,
    #[cfg(feature = "aarch64")]
    pub(crate) appendix: crate::aarch64::Appendix,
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
            owners: Owners::default(),
            labels: Vec::new(),
            links: Vec::new(),
            shifts: Vec::new(),
            pinned: AtomicU32::new(0),
            distances: Distances::NONE,
            error: None,
            features: None,
            base: None,
            alignment: 1,
            data_end: 0,
            #[cfg(feature = "aarch64")]
            appendix: Default::default(),
            architecture: PhantomData,
        }
    }

    /// Allows only the instructions that need no processor features but these and those that they
    /// imply, until the next call. Any other is [`ErrorKind::MissingFeature`].
    pub fn restrict(&mut self, features: impl IntoIterator<Item = impl Into<Features>>) {
        self.features = Some(features.into_iter().collect());
    }

    /// Says where the first byte of the vector that `finish` is given will lie when the code runs.
    /// It holds until the next call.
    pub fn set_base(&mut self, address: u64) {
        self.base = Some(address);
    }

    /// Where the next instruction will lie in the finished code. To keep this true, no earlier
    /// branch will be lengthened; [`size`](Self::size) makes no such promise.
    #[inline]
    pub fn position(&self) -> u32 {
        self.pin();
        self.size().wrapping_add(self.shifts.last().map_or(0, |&shift| shift as u32))
    }

    /// The number of bytes so far, before any branch is lengthened.
    #[inline]
    pub fn size(&self) -> u32 {
        (self.words.len() * WIDTH) as u32
    }

    #[inline]
    fn pin(&self) {
        self.pinned.store(self.links.len() as u32, Relaxed);
    }

    /// A new label, which is not yet bound.
    #[inline]
    pub fn label(&mut self) -> Label {
        self.labels.push(Mark::UNBOUND);
        self.owner.label(self.labels.len() as u32 - 1)
    }

    /// Makes `count` labels.
    pub fn labels(&mut self, count: u32) -> Labels {
        let first = self.labels.len();
        self.labels.resize(first + count as usize, Mark::UNBOUND);
        self.owner.labels(first as u32, count)
    }

    /// Lets `label` name the next instruction.
    #[inline]
    pub fn bind(&mut self, label: Label) {
        let here = Mark { position: self.size(), links: self.links.len() as u32 };
        self.data_end = 0;
        match self.labels.get_mut(self.owner.index(label)) {
            Some(mark @ Mark { position: UNBOUND, .. }) => *mark = here,
            _ => self.fail(ErrorKind::InvalidLabel),
        }
    }

    /// Makes a label and binds it.
    #[inline]
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    /// Where `label` lies in the finished code, counted from this code's start, if it is bound.
    /// Before `finish`, it makes the same promise as [`position`](Self::position).
    #[inline]
    pub fn offset(&self, label: Label) -> Option<u32> {
        let mark = self.mark_of(label).ok()?;
        if self.shifts.len() <= mark.links as usize {
            self.pin();
        }
        Some(self.moved(mark) as u32)
    }

    /// Adds a word that is already encoded.
    #[inline]
    pub fn word(&mut self, word: u32) {
        push(&mut self.words, word);
    }

    /// Appends the code to `out`, in linear time. The labels stay valid until [`clear`](Self::clear).
    ///
    /// # Errors
    ///
    /// The first mistake, or a label that is unbound or out of reach. `out` is then unchanged.
    pub fn finish(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        let start = out.len();
        A::place_appendix(self, start);
        self.link(out).inspect_err(|_| {
            out.truncate(start);
            self.shifts.clear();
        })
    }

    /// Forgets the code, the labels and any mistake, and keeps the memory.
    pub fn clear(&mut self) {
        self.words.clear();
        self.owner = self.owners.take();
        self.labels.clear();
        self.links.clear();
        self.shifts.clear();
        (*self.pinned.get_mut(), self.error, self.alignment, self.data_end) = (0, None, 1, 0);
        #[cfg(feature = "aarch64")]
        self.appendix.clear();
    }

    #[cold]
    pub(crate) fn fail(&mut self, kind: ErrorKind) {
        let error = Error::new(kind, self.size());
        self.error.get_or_insert(error);
    }

    #[cold]
    pub(crate) fn refuse(&mut self, kind: ErrorKind, mnemonic: &'static str) {
        let error = Error::new(kind, self.size());
        self.error.get_or_insert(Error { instruction: Some(mnemonic), ..error });
    }

    /// Notes that what is emitted next depends on the layout.
    #[inline(always)]
    pub(crate) fn note(&mut self, item: Item) {
        let link = Link { position: self.size(), item };
        push(&mut self.links, link);
    }

    /// The code for the distance to `target`, from an instruction of form number `form`, as far as
    /// it is known: `finish` fills it in.
    #[inline(always)]
    pub(crate) fn code_of_target(&mut self, kind: Kind, target: Target, form: u16) -> i64 {
        match target {
            Target::Distance(0) => return 0,
            Target::Distance(distance) => _ = self.checked(kind, distance, form),
            #[cfg(feature = "aarch64")]
            Target::Address(_) => self.appendix.has_addresses = true,
            _ => {}
        }
        self.note(Item::Reference { form, target });
        if let Target::Long(_) = target {
            self.reserve_long_form(form);
        }
        0
    }

    /// The instruction itself comes last in the room.
    fn reserve_long_form(&mut self, form: u16) {
        match A::long_form_words(form) {
            1 => self.refuse(ErrorKind::NoSuchForm, A::instructions().mnemonic(form)),
            words => (1..words).for_each(|_| self.word(0)),
        }
    }
}

/// `Vec::push` would keep the item across the call that grows the vector, and jump over that call.
#[inline(always)]
fn push<T>(items: &mut Vec<T>, item: T) {
    #[cold]
    #[inline(never)]
    fn grow_and_push<T>(items: &mut Vec<T>, item: T) {
        items.push(item);
    }

    if items.len() == items.capacity() { grow_and_push(items, item) } else { items.push(item) }
}
