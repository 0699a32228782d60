//! Lays the code out, and fills in what refers to labels.
//!
//! Nearly always every instruction reaches its target, and the code is copied as it stands. If not,
//! each that can grow is first taken to be long, and each padding at its longest. One that reaches
//! even so is short for good. A fixed number of such rounds keeps the time linear, at the price of
//! a long form for a branch that would have reached only just.

use alloc::vec::Vec;

use super::{Architecture, Assembler, Target, WIDTH};
use crate::label::UNBOUND;
use crate::{Error, ErrorKind, Label};

const ROUNDS: usize = 4;

/// A position in the buffer, and how many links lie before it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub position: u32,
    pub links: u32,
}

impl Mark {
    pub(super) const UNBOUND: Self = Self { position: UNBOUND, links: 0 };
}

/// A part of the buffer that depends on the layout.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub position: u32,
    pub item: Item,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "aarch64"), allow(dead_code))]
pub(crate) enum Item {
    Reference {
        form: u16,
        target: Target,
    },
    /// Words of `filler`, as many as reach `boundary` from the position.
    Padding {
        boundary: u32,
        filler: u32,
    },
    Address(Label),
    Difference {
        to: Label,
        from: Label,
    },
}

/// The bytes from `offset` up to a multiple of `boundary`.
pub(crate) fn gap(offset: i64, boundary: u32) -> i64 {
    -offset & i64::from(boundary - 1)
}

impl<A: Architecture> Assembler<A> {
    pub(super) fn link(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        let start = out.len();
        self.shifts.clear();
        if self.words.len() > i32::MAX as usize / WIDTH {
            self.fail(ErrorKind::CodeTooLarge);
        }
        if self.error.is_none() && start & (self.alignment as usize - 1) == 0 {
            append::<A>(&self.words, out);
            match self.fill(out, start) {
                Err(error) if error.kind == ErrorKind::JumpOutOfRange => out.truncate(start),
                outcome => return outcome,
            }
        }
        self.link_with_moves(out)
    }

    #[cold]
    fn link_with_moves(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        let (start, pinned) = (out.len(), *self.pinned.get_mut() as usize);
        self.plan(start, pinned);
        if let Some(error) = self.error {
            let offset = start as i64 + self.moved_position(error.position.into());
            return Err(Error { offset: offset as u32, ..error });
        }
        if i64::from(self.size()) + self.shifts[self.links.len()] > i32::MAX.into() {
            return Err(Error::new(ErrorKind::CodeTooLarge, 0));
        }
        // Only a padding changes the length of a pinned link, or changes it by part of a word.
        let is_misplaced = |&index: &usize| match self.growth(index) {
            growth if index < pinned => growth != 0,
            growth => growth % WIDTH as i64 != 0,
        };
        if let Some(index) = (0..self.links.len()).find(is_misplaced) {
            return Err(self.error_at(index, start, ErrorKind::Misaligned));
        }
        self.copy_moved(out);
        self.fill(out, start)
    }

    /// Chooses the long forms, and leaves the outcome in `shifts`.
    fn plan(&mut self, start: usize, pinned: usize) {
        let mut growths = alloc::vec![0; self.links.len()];
        self.sum_up(&growths, Some(start));
        if (pinned..growths.len()).all(|index| self.growth_needed(index) == 0) {
            return;
        }
        for (growth, link) in growths.iter_mut().zip(&self.links).skip(pinned) {
            if let Item::Reference { form, target: Target::Label(_) } = link.item {
                *growth = long_form_growth::<A>(form);
            }
        }
        for _ in 0..ROUNDS {
            self.sum_up(&growths, None);
            for (index, growth) in growths.iter_mut().enumerate().filter(|it| *it.1 != 0) {
                *growth = self.growth_needed(index);
            }
        }
        self.sum_up(&growths, Some(start));
    }

    /// Sums up the growths. Without the code's `start`, each padding is at its longest.
    fn sum_up(&mut self, growths: &[u8], start: Option<usize>) {
        let mut shift = 0;
        self.shifts.clear();
        self.shifts.push(shift);
        for (link, &growth) in self.links.iter().zip(growths) {
            shift += i64::from(growth);
            if let Item::Padding { boundary, .. } = link.item {
                let position = i64::from(link.position);
                let needed = |start| gap(start as i64 + position + shift, boundary);
                shift += start.map_or(i64::from(boundary) - WIDTH as i64, needed);
                shift -= gap(position, boundary);
            }
            self.shifts.push(shift);
        }
    }

    /// What a link must gain to reach its label, by the present shifts.
    fn growth_needed(&self, index: usize) -> u8 {
        let Item::Reference { form, target: Target::Label(label) } = self.links[index].item else {
            return 0;
        };
        let Ok(target) = self.mark_of(label) else { return 0 };
        let distance = self.moved(target) - self.moved_link(index);
        A::instructions().label_bits(form, distance).map_or(long_form_growth::<A>(form), |_| 0)
    }

    /// Copies the code with every link at its final length.
    fn copy_moved(&self, out: &mut Vec<u8>) {
        let mut copied = 0;
        for (index, link) in self.links.iter().enumerate() {
            let (at, growth) = (link.position as usize / WIDTH, self.growth(index) / WIDTH as i64);
            if growth != 0 {
                append::<A>(&self.words[copied..at], out);
                let filler = if let Item::Padding { filler, .. } = link.item { filler } else { 0 };
                (0..growth).for_each(|_| append::<A>(&[filler], out));
                copied = at + (-growth).max(0) as usize;
            }
        }
        append::<A>(&self.words[copied..], out);
    }

    #[inline]
    fn fill(&mut self, out: &mut [u8], start: usize) -> Result<(), Error> {
        for (index, link) in self.links.iter().enumerate() {
            let outcome = match link.item {
                Item::Reference { form, target: Target::Label(label) }
                    if self.shifts.is_empty() =>
                {
                    self.mark_of(label).and_then(|mark| {
                        let distance = i64::from(mark.position) - i64::from(link.position);
                        let bits = self.distances.bits(A::instructions(), form, distance)?;
                        add_bits::<A>(&mut out[start + link.position as usize..], bits);
                        Ok(())
                    })
                }
                _ => {
                    self.fill_any(index, &mut out[start + self.moved_link(index) as usize..], start)
                }
            };
            outcome.map_err(|kind| self.error_at(index, start, kind))?;
        }
        Ok(())
    }

    #[inline(never)]
    fn fill_any(&self, index: usize, room: &mut [u8], start: usize) -> Result<(), ErrorKind> {
        let (Link { position, item }, here) = (self.links[index], self.moved_link(index));
        let offset = |label| self.mark_of(label).map(|mark| self.moved(mark));
        let address = |offset: i64| {
            let base = self.base.ok_or(ErrorKind::MissingBase)?;
            Ok(base.wrapping_add(start as u64).wrapping_add_signed(offset))
        };
        match item {
            Item::Padding { .. } => {}
            Item::Address(label) => {
                room[..8].copy_from_slice(&address(offset(label)?)?.to_le_bytes())
            }
            Item::Difference { to, from } => {
                let difference = offset(to)? - offset(from)?;
                room[..WIDTH].copy_from_slice(&A::instructions().bytes(difference as u32));
            }
            Item::Reference { form, target } => {
                let distance = match target {
                    Target::Label(label) | Target::Short(label) | Target::Long(label) => {
                        offset(label)? - here
                    }
                    Target::Distance(by) => self.moved_position(i64::from(position) + by) - here,
                    Target::Address(target) => target.0.wrapping_sub(address(here)?) as i64,
                };
                let is_long = matches!(target, Target::Long(_)) || self.growth(index) != 0;
                return (if is_long { lengthen::<A> } else { aim::<A> })(room, form, distance);
            }
        }
        Ok(())
    }

    #[cold]
    fn error_at(&self, index: usize, start: usize, kind: ErrorKind) -> Error {
        let Link { position, item } = self.links[index];
        let instruction = match item {
            Item::Reference { form, .. } => Some(A::instructions().mnemonic(form)),
            _ => None,
        };
        Error {
            kind,
            position,
            offset: (start as i64 + self.moved_link(index)) as u32,
            instruction,
        }
    }

    /// Records a mistake in the instruction of an earlier link.
    #[cfg(feature = "aarch64")]
    pub(crate) fn refuse_link(&mut self, index: usize, kind: ErrorKind) {
        self.error = self.error.or(Some(self.error_at(index, 0, kind)));
    }

    #[inline]
    pub(super) fn mark_of(&self, label: Label) -> Result<Mark, ErrorKind> {
        let mark = self.labels.get(self.owner.index(label)).filter(|it| it.position != UNBOUND);
        mark.copied().ok_or_else(|| self.owner.fault(label))
    }

    #[inline]
    fn shift_after(&self, links: usize) -> i64 {
        self.shifts.get(links).copied().unwrap_or(0)
    }

    fn growth(&self, index: usize) -> i64 {
        self.shift_after(index + 1) - self.shift_after(index)
    }

    /// Where a mark ends up, counted from the start of this code.
    #[inline]
    pub(super) fn moved(&self, mark: Mark) -> i64 {
        i64::from(mark.position) + self.shift_after(mark.links as usize)
    }

    #[inline]
    fn moved_link(&self, index: usize) -> i64 {
        i64::from(self.links[index].position) + self.shift_after(index)
    }

    /// Where the instruction at `position` ends up. An empty padding there lies before it.
    fn moved_position(&self, position: i64) -> i64 {
        if self.shifts.is_empty() {
            return position;
        }
        let links = self.links.partition_point(|link| match link.item {
            Item::Padding { boundary, .. } => {
                i64::from(link.position.next_multiple_of(boundary)) <= position
            }
            _ => i64::from(link.position) < position,
        });
        position + self.shifts[links]
    }

    /// Where each label lies in the finished code.
    #[cfg(all(feature = "aarch64", feature = "executable", unix))]
    pub(crate) fn offsets(&self) -> impl Iterator<Item = u32> {
        let offset =
            |&mark: &Mark| if mark.position == UNBOUND { UNBOUND } else { self.moved(mark) as u32 };
        self.labels.iter().map(offset)
    }
}

#[inline]
fn append<A: Architecture>(words: &[u32], out: &mut Vec<u8>) {
    let set = A::instructions();
    out.extend(words.iter().flat_map(|&word| set.bytes(word)));
}

fn long_form_growth<A: Architecture>(form: u16) -> u8 {
    ((A::long_form_words(form) - 1) * WIDTH as u32) as u8
}

/// Puts `distance` into the instruction that `room` starts with.
#[inline]
fn aim<A: Architecture>(room: &mut [u8], form: u16, distance: i64) -> Result<(), ErrorKind> {
    A::instructions().label_bits(form, distance).map(|bits| add_bits::<A>(room, bits))
}

#[inline]
fn add_bits<A: Architecture>(room: &mut [u8], bits: u32) {
    let set = A::instructions();
    let word = room.first_chunk_mut().expect("a reference is followed by its instruction");
    *word = set.bytes(set.word_of(*word) | bits);
}

/// Writes a long form over its room, which ends with the instruction that it stands for.
fn lengthen<A: Architecture>(room: &mut [u8], form: u16, distance: i64) -> Result<(), ErrorKind> {
    let room = &mut room[..A::long_form_words(form) as usize * WIDTH];
    let word = A::instructions().word_of(*room.last_chunk().expect("the room has a word or more"));
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    A::long_form(&mut asm, form, word, distance);
    asm.finish(&mut code).or(Err(ErrorKind::JumpOutOfRange))?;
    room.copy_from_slice(&code);
    Ok(())
}
