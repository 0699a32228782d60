//! Decides the length of every jump, then lays the code out and fills in what refers to labels.
//!
//! Jumps are emitted short. One that cannot reach grows, which can only push out of reach the
//! short jumps across it, and those lie within 128 bytes. So each jump grows at most once and
//! looks at a bounded number of neighbours: the result is the shortest, in linear time.
//!
//! Most jumps that grow are too far from the outset. A processor cannot predict which those are,
//! so they are grown, and later copied and filled in, without a branch.
//!
//! Code with a mistake is laid out all the same, which tells where the mistake would have stood.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::hint::{cold_path, select_unpredictable};

use super::encoding::Encoding;
use super::raw::Name;
use super::reference::{Filler, Reference, VENEER_LEN};
use super::writer::OPERAND_SIZE_PREFIX;
use crate::label::{Owner, Owners, UNBOUND};
use crate::pool::Extent;
use crate::{Error, ErrorKind, Label, Labels, Relocation};

const SHORT_JUMP_LEN: u32 = 2;
/// No short jump that starts farther than this from a byte passes over it.
const SHORT_REACH: u32 = 128 + SHORT_JUMP_LEN;

/// The one-byte `nop`, for gaps in code that are filled a byte at a time.
pub const FILLER: u8 = 0x90;

/// The `nop`s that the processor manuals recommend, from one byte to ten.
const NOPS: [&[u8]; 10] = [
    &[FILLER],
    &[0x66, 0x90],
    &[0x0F, 0x1F, 0x00],
    &[0x0F, 0x1F, 0x40, 0x00],
    &[0x0F, 0x1F, 0x44, 0x00, 0x00],
    &[0x66, 0x0F, 0x1F, 0x44, 0x00, 0x00],
    &[0x0F, 0x1F, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    &[0x66, 0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    &[0x66, 0x2E, 0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

/// Repeated prefixes stretch a `nop` to the length of the longest instruction.
const LONGEST_NOP: usize = 15;

/// Appends `count` bytes of long `nop`s to `output`.
pub fn pad_with_nops(output: &mut Vec<u8>, mut count: usize) {
    while count > 0 {
        let length = count.min(LONGEST_NOP);
        let nop = NOPS[length.min(NOPS.len()) - 1];
        output.resize(output.len() + length - nop.len(), OPERAND_SIZE_PREFIX);
        output.extend_from_slice(nop);
        count -= length;
    }
}

/// Where things ended up in the code that [`finish`](super::Assembler::finish) appended.
#[derive(Clone, Copy, Debug)]
pub struct Layout<'a> {
    pub(crate) owner: Owner,
    labels: &'a [Mark],
    shifts: &'a [u32],
    relocations: &'a [Relocation],
}

impl<'a> Layout<'a> {
    /// The label's offset in the output vector, if it was bound.
    #[inline]
    pub fn offset(&self, label: Label) -> Option<u32> {
        self.offset_at(self.owner.index(label))
    }

    #[inline]
    fn offset_at(&self, index: usize) -> Option<u32> {
        let mark = self.labels.get(index).filter(|mark| mark.position != UNBOUND)?;
        Some(offset_of(*mark, self.shifts))
    }

    /// The offset of every label.
    #[cfg(all(feature = "executable", unix))]
    pub(crate) fn offsets(&self) -> impl Iterator<Item = u32> {
        (0..self.labels.len()).map(|index| self.offset_at(index).unwrap_or(UNBOUND))
    }

    /// The references to outside symbols, in order of offset.
    #[inline]
    pub fn relocations(&self) -> &'a [Relocation] {
        self.relocations
    }
}

/// A position in the buffer, and how many stretches lie before it.
#[derive(Clone, Copy, Debug)]
struct Mark {
    position: u32,
    stretches: u32,
}

impl Mark {
    const UNBOUND: Self = Self { position: UNBOUND, stretches: 0 };
}

/// A part of the buffer whose final length is not known yet.
#[derive(Clone, Copy)]
struct Stretch {
    position: u32,
    kind: StretchKind,
}

#[derive(Clone, Copy)]
enum StretchKind {
    Jump(Jump),
    Padding(Padding),
}

/// Brings what lies `skew` bytes on to a multiple of `boundary`, unless that takes more than
/// `longest` bytes.
#[derive(Clone, Copy)]
pub(super) struct Padding {
    pub boundary: u32,
    pub longest: u32,
    pub skew: u8,
}

impl Padding {
    const NONE: Self = Self { boundary: 1, longest: 0, skew: 0 };

    fn length_at(self, offset: u32) -> u32 {
        let gap = offset.wrapping_add(self.skew.into()).wrapping_neg() & (self.boundary - 1);
        if gap <= self.longest { gap } else { 0 }
    }
}

#[derive(Clone, Copy)]
struct Jump {
    name: Name,
    label: Label,
    /// Where the label is, once all are bound.
    target: Mark,
    /// While it is short: to its target from its end.
    distance: i32,
    /// The opcode of the near form, and what that form adds to the length.
    near: u16,
    full_growth: u16,
    /// The bytes that it has gained, which are none while it is short.
    growth: u16,
}

impl Jump {
    #[inline]
    fn is_too_far(&self) -> bool {
        i8::try_from(self.distance).is_err()
    }

    /// Adds `change` to its distance, and says whether that has made it grow.
    #[inline]
    fn lengthen(&mut self, change: i32) -> bool {
        self.distance =
            select_unpredictable(self.growth == 0, self.distance.saturating_add(change), 0);
        let grows = self.is_too_far();
        if grows {
            self.growth = self.full_growth;
        }
        grows
    }

    /// Its bytes, and others after them.
    #[inline]
    fn encode(&self, short: u8, distance: u32) -> [u8; 8] {
        let opcode = select_unpredictable(self.growth == 0, short.into(), self.near);
        // A near jump that has gained four bytes has two for its opcode.
        let opcode_bits = 8 << (self.growth / 4);
        (u64::from(opcode) | u64::from(distance) << opcode_bits).to_le_bytes()
    }
}

/// The start of an instruction or of data, for an error.
#[derive(Clone, Copy)]
struct Site {
    start: Mark,
    name: Option<&'static str>,
}

/// No stretch lies between the site and the field.
struct Fixup {
    site: Site,
    field: u32,
    reference: Reference,
}

/// Everything in the buffer that depends on the final layout.
#[derive(Default)]
pub(super) struct Links {
    owner: Owner,
    owners: Owners,
    /// The labels of the code that was finished last.
    finished: (Owner, Vec<Mark>),
    /// The address of the output's first byte.
    pub(super) base: Option<u64>,
    /// The first mistake.
    fault: Option<(ErrorKind, Site)>,
    labels: Vec<Mark>,
    stretches: Vec<Stretch>,
    fixups: Vec<Fixup>,
    /// The jumps that have grown, and whose neighbours do not know yet.
    grown: Vec<u32>,
    /// Output offset minus buffer position, wrapping, after each number of stretches.
    shifts: Vec<u32>,
    relocations: Vec<Relocation>,
}

impl Links {
    #[inline]
    pub(super) fn new_labels(&mut self, count: u32) -> Labels {
        let first = self.labels.len();
        self.labels.resize(first + count as usize, Mark::UNBOUND);
        self.owner.labels(first as u32, count)
    }

    #[inline]
    pub(super) fn bind(&mut self, label: Label, position: u32) -> Result<(), ErrorKind> {
        let here = self.mark(position);
        let mark =
            self.labels.get_mut(self.owner.index(label)).filter(|mark| mark.position == UNBOUND);
        *mark.ok_or(ErrorKind::InvalidLabel)? = here;
        Ok(())
    }

    #[inline]
    pub(super) fn jump(&mut self, position: u32, name: Name, near: Encoding, label: Label) {
        let full_growth = (near.opcode_len() + near.immediate_len()) as u16 - SHORT_JUMP_LEN as u16;
        let (near, target) = (near.opcode() as u16, Mark::UNBOUND);
        let jump = Jump { name, label, target, distance: 0, near, full_growth, growth: 0 };
        self.stretches.push(Stretch { position, kind: StretchKind::Jump(jump) });
    }

    pub(super) fn pad(&mut self, position: u32, padding: Padding) {
        self.stretches.push(Stretch { position, kind: StretchKind::Padding(padding) });
    }

    pub(super) fn refer(
        &mut self,
        name: Option<&'static str>,
        start: u32,
        field: u32,
        reference: Reference,
    ) {
        self.fixups.push(Fixup { site: Site { start: self.mark(start), name }, field, reference });
    }

    pub(super) fn fail(&mut self, name: Option<&'static str>, position: u32, kind: ErrorKind) {
        self.fault.get_or_insert((kind, Site { start: self.mark(position), name }));
    }

    /// Records that the last instruction starts at `start`, rather than at `position`.
    pub(super) fn backdate(&mut self, position: u32, start: u32) {
        let (fault, fixup) = (self.fault.as_mut(), self.fixups.last_mut());
        let sites = fault.map(|it| &mut it.1).into_iter().chain(fixup.map(|it| &mut it.site));
        sites.filter(|it| it.start.position == position).for_each(|it| it.start.position = start);
    }

    /// The most that jumps and veneers can add, and the greatest alignment.
    pub(super) fn growth(&self) -> Extent {
        let may_be_far = |fixup: &&Fixup| matches!(fixup.reference, Reference::Address(_));
        let size = self.fixups.iter().filter(may_be_far).count() * VENEER_LEN;
        self.stretches.iter().fold(Extent { size, alignment: 1 }, |extent, it| match it.kind {
            StretchKind::Jump(jump) => {
                Extent { size: extent.size + usize::from(jump.full_growth), ..extent }
            }
            StretchKind::Padding(it) => {
                Extent { alignment: extent.alignment.max(it.boundary), ..extent }
            }
        })
    }

    /// The position after the last stretch.
    pub(super) fn fixed_since(&self) -> u32 {
        self.stretches.last().map_or(0, |stretch| match stretch.kind {
            StretchKind::Padding(padding) => stretch.position + padding.longest,
            _ => stretch.position.wrapping_add(SHORT_JUMP_LEN),
        })
    }

    #[inline]
    fn mark(&self, position: u32) -> Mark {
        Mark { position, stretches: self.stretches.len() as u32 }
    }

    pub(super) fn clear(&mut self) {
        self.finished.0 = core::mem::replace(&mut self.owner, self.owners.take());
        core::mem::swap(&mut self.finished.1, &mut self.labels);
        self.fault = None;
        self.labels.clear();
        self.stretches.clear();
        self.fixups.clear();
        self.grown.clear();
    }

    pub(super) fn layout(&self) -> Layout<'_> {
        let (owner, ref labels) = self.finished;
        Layout { owner, labels, shifts: &self.shifts, relocations: &self.relocations }
    }

    /// Appends the final form of the first `len` bytes of `buffer` to `output`.
    pub(super) fn resolve(
        &mut self,
        buffer: &[u8],
        len: usize,
        output: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let check_length = |length: usize| match i32::try_from(length) {
            Ok(_) => Ok(()),
            Err(_) => Err(Error::new(ErrorKind::CodeTooLarge, 0)),
        };
        check_length(len)?;
        self.grow_distant_jumps();
        self.allow_for_growth();
        while let Some(jump) = self.grown.pop() {
            self.push_neighbours(jump as usize);
        }
        self.sum_shifts(output.len());
        self.copy(buffer, len, output);
        check_length(output.len())?;
        self.fill_references(output);
        check_length(output.len())?;
        let Some((kind, Site { start, name })) = self.fault else { return Ok(()) };
        let offset = offset_of(start, &self.shifts);
        Err(Error { kind, position: start.position, offset, instruction: name })
    }

    /// Grows the jumps that are too far even if all others stay short, and sums their growth up
    /// in `shifts`. One that has no target is a mistake, and from here on only two bytes.
    fn grow_distant_jumps(&mut self) {
        self.shifts.resize(self.stretches.len() + 1, 0);
        self.shifts[0] = 0;
        let (labels, owner, mut shift) = (&self.labels[..], self.owner, 0u32);
        let stretches = self.stretches.iter_mut().zip(&mut self.shifts[1..]).enumerate();
        for (index, (Stretch { position, kind }, shift_after)) in stretches {
            if let StretchKind::Jump(jump) = kind {
                jump.target = labels.get(owner.index(jump.label)).copied().unwrap_or(Mark::UNBOUND);
                if jump.target.position == UNBOUND {
                    cold_path();
                    let start = Mark { position: *position, stretches: index as u32 };
                    let site = Site { start, name: Some(jump.name) };
                    self.fault.get_or_insert((owner.fault(jump.label), site));
                    *kind = StretchKind::Padding(Padding::NONE);
                } else {
                    jump.distance =
                        jump.target.position.wrapping_sub(*position + SHORT_JUMP_LEN) as i32;
                    jump.growth = select_unpredictable(jump.is_too_far(), jump.full_growth, 0);
                    shift = shift.wrapping_add(jump.growth.into());
                }
            }
            *shift_after = shift;
        }
    }

    /// Lengthens each jump by the growth so far between it and its target.
    fn allow_for_growth(&mut self) {
        let shifts = &self.shifts[..];
        for (index, (stretch, shift_after)) in
            self.stretches.iter_mut().zip(&shifts[1..]).enumerate()
        {
            if let StretchKind::Jump(jump) = &mut stretch.kind
                && jump.lengthen(
                    shifts[jump.target.stretches as usize].wrapping_sub(*shift_after) as i32
                )
            {
                self.grown.push(index as u32);
            }
        }
    }

    /// Lengthens the short jumps across the one that has grown.
    fn push_neighbours(&mut self, grown: usize) {
        let Stretch { position, kind: StretchKind::Jump(Jump { growth, .. }) } =
            self.stretches[grown]
        else {
            return;
        };
        let is_near = |it: &&Stretch| it.position.abs_diff(position) <= SHORT_REACH;
        let before = self.stretches[..grown].iter().rev().take_while(is_near).count();
        let after = self.stretches[grown..].iter().take_while(is_near).count();
        for index in grown - before..grown + after {
            if let StretchKind::Jump(jump) = &mut self.stretches[index].kind {
                // 1 if it leads forwards across, and -1 if backwards.
                let crossing =
                    i32::from(jump.target.stretches as usize > grown) - i32::from(index >= grown);
                if jump.lengthen(crossing * i32::from(growth)) {
                    self.grown.push(index as u32);
                }
            }
        }
    }

    /// Gives every stretch its final length, for code that will start at the offset `start`.
    fn sum_shifts(&mut self, start: usize) {
        let mut shift = start as u32;
        self.shifts[0] = shift;
        for (stretch, shift_after) in self.stretches.iter().zip(&mut self.shifts[1..]) {
            shift = shift.wrapping_add(match stretch.kind {
                StretchKind::Jump(jump) => jump.growth.into(),
                StretchKind::Padding(padding) => padding
                    .length_at(stretch.position.wrapping_add(shift))
                    .wrapping_sub(padding.longest),
            });
            *shift_after = shift;
        }
    }

    /// Copies the code with every stretch in its final form.
    fn copy(&self, buffer: &[u8], len: usize, output: &mut Vec<u8>) {
        let (shifts, mut copied) = (&self.shifts[..], 0);
        for (stretch, shift_after) in self.stretches.iter().zip(&shifts[1..]) {
            let position = stretch.position as usize;
            append::<64>(output, &buffer[copied..], position - copied);
            match &stretch.kind {
                StretchKind::Jump(jump) => {
                    let end = (stretch.position + SHORT_JUMP_LEN).wrapping_add(*shift_after);
                    let distance = offset_of(jump.target, shifts).wrapping_sub(end);
                    let length = SHORT_JUMP_LEN as usize + usize::from(jump.growth);
                    append::<8>(output, &jump.encode(buffer[position], distance), length);
                    copied = position + SHORT_JUMP_LEN as usize;
                }
                StretchKind::Padding(padding) => {
                    pad_with_nops(output, padding.length_at(output.len() as u32) as usize);
                    copied = position + padding.longest as usize;
                }
            }
        }
        output.extend_from_slice(&buffer[copied..len]);
    }

    fn fill_references(&mut self, output: &mut Vec<u8>) {
        self.relocations.clear();
        if self.fixups.is_empty() {
            return;
        }
        let layout = Layout {
            owner: self.owner,
            labels: &self.labels,
            shifts: &self.shifts,
            relocations: &[],
        };
        let mut filler = Filler { output, layout, base: self.base, veneers: BTreeMap::new() };
        for &Fixup { site, field, reference } in &self.fixups {
            let offset = offset_of(Mark { position: field, ..site.start }, &self.shifts);
            if let Reference::Symbol { symbol, addend } = reference {
                self.relocations.push(Relocation { offset, symbol, addend });
            } else if let Err(kind) = filler.fill(offset, reference) {
                self.fault.get_or_insert((kind, site));
            }
        }
    }
}

/// Appends the first `count` of `bytes`. Copying `USUAL` bytes and dropping the excess is quicker
/// than a copy whose length cannot be foreseen.
#[inline(always)]
fn append<const USUAL: usize>(output: &mut Vec<u8>, bytes: &[u8], count: usize) {
    let end = output.len() + count;
    match bytes.first_chunk::<USUAL>().filter(|_| count <= USUAL) {
        Some(chunk) => output.extend_from_slice(chunk),
        None => output.extend_from_slice(&bytes[..count]),
    }
    output.truncate(end);
}

fn offset_of(mark: Mark, shifts: &[u32]) -> u32 {
    mark.position.wrapping_add(shifts[mark.stretches as usize])
}
