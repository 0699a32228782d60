//! Decides the length of every jump, then lays the code out and fills in what refers to labels.
//!
//! Jumps are emitted short. One that cannot reach grows, which can only push out of reach the
//! short jumps across it, and those lie within 128 bytes. So each jump grows at most once and
//! looks at a bounded number of neighbours: the result is the shortest, in linear time.
//!
//! Most jumps that grow are too far from the outset. A processor cannot predict which those are,
//! so they are grown, and later filled in, without a branch.
//!
//! Code with a mistake is laid out all the same, which tells where the mistake would have stood.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::hint::select_unpredictable;

use super::encoding::Encoding;
use super::raw::Name;
use super::reference::{Filler, Reference, VENEER_LEN};
use super::writer::OPERAND_SIZE_PREFIX;
use crate::label::{Owner, UNBOUND};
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
    pub(crate) offsets: &'a [u32],
    relocations: &'a [Relocation],
}

impl<'a> Layout<'a> {
    /// The label's offset in the output vector, if it was bound.
    #[inline]
    pub fn offset(&self, label: Label) -> Option<u32> {
        self.offsets.get(self.owner.index(label)).copied().filter(|&offset| offset != UNBOUND)
    }

    /// The references to outside symbols, in order of offset.
    #[inline]
    pub fn relocations(&self) -> &'a [Relocation] {
        self.relocations
    }
}

/// A position in the buffer, and how many stretches lie before it.
#[derive(Clone, Copy)]
struct Mark {
    position: u32,
    stretches: u32,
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

    fn length_at(self, offset: usize) -> usize {
        let gap = (offset + usize::from(self.skew)).wrapping_neg() & (self.boundary as usize - 1);
        if gap <= self.longest as usize { gap } else { 0 }
    }
}

#[derive(Clone, Copy)]
struct Jump {
    name: Name,
    near: Encoding,
    target: Label,
    /// While it is short: to its target from its end.
    distance: i32,
    /// The bytes that it has gained, which are none while it is short.
    growth: u8,
}

impl Jump {
    #[inline]
    fn is_too_far(&self) -> bool {
        i8::try_from(self.distance).is_err()
    }

    /// What the near form would add.
    #[inline]
    fn full_growth(&self) -> u8 {
        (self.near.opcode_len() + self.near.immediate_len()) as u8 - SHORT_JUMP_LEN as u8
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
    /// The owner of the labels in `offsets`.
    finished: Owner,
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
    offsets: Vec<u32>,
    relocations: Vec<Relocation>,
}

impl Links {
    #[inline]
    pub(super) fn new_labels(&mut self, count: u32) -> Labels {
        let first = self.labels.len();
        self.labels.resize(first + count as usize, Mark { position: UNBOUND, stretches: 0 });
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
    pub(super) fn jump(&mut self, position: u32, name: Name, near: Encoding, target: Label) {
        let kind = StretchKind::Jump(Jump { name, near, target, distance: 0, growth: 0 });
        self.stretches.push(Stretch { position, kind });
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
                Extent { size: extent.size + usize::from(jump.full_growth()), ..extent }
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
        self.owner = Owner::default();
        self.fault = None;
        self.labels.clear();
        self.stretches.clear();
        self.fixups.clear();
        self.grown.clear();
    }

    pub(super) fn layout(&self) -> Layout<'_> {
        Layout { owner: self.finished, offsets: &self.offsets, relocations: &self.relocations }
    }

    /// Appends the final form of `code` to `output`.
    pub(super) fn resolve(&mut self, code: &[u8], output: &mut Vec<u8>) -> Result<(), Error> {
        let check_length = |length: usize| match i32::try_from(length) {
            Ok(_) => Ok(()),
            Err(_) => Err(Error::new(ErrorKind::CodeTooLarge, 0)),
        };
        self.finished = self.owner;
        check_length(code.len())?;
        self.grow_distant_jumps();
        self.allow_for_growth();
        while let Some(jump) = self.grown.pop() {
            self.push_neighbours(jump as usize);
        }
        self.copy(code, output);
        check_length(output.len())?;
        self.offsets.clear();
        self.offsets.extend(self.labels.iter().map(|&label| match label.position {
            UNBOUND => UNBOUND,
            _ => offset_of(label, &self.shifts),
        }));
        self.fill_jumps(output);
        self.fill_references(output);
        check_length(output.len())?;
        let Some((kind, Site { start, name })) = self.fault else { return Ok(()) };
        let offset = offset_of(start, &self.shifts);
        Err(Error { kind, position: start.position, offset, instruction: name })
    }

    /// Grows the jumps that are too far even if all others stay short, and sums their growth up
    /// in `shifts`. One that has no target is a mistake, and from here on only two bytes.
    fn grow_distant_jumps(&mut self) {
        let mut shift = 0;
        self.shifts.clear();
        self.shifts.push(shift);
        for (stretches, Stretch { position, kind }) in (0..).zip(&mut self.stretches) {
            if let StretchKind::Jump(jump) = kind {
                let label = self.labels.get(self.owner.index(jump.target));
                if let Some(label) = label.filter(|mark| mark.position != UNBOUND) {
                    jump.distance = label.position.wrapping_sub(*position + SHORT_JUMP_LEN) as i32;
                    jump.growth = select_unpredictable(jump.is_too_far(), jump.full_growth(), 0);
                    shift = shift.wrapping_add(jump.growth.into());
                } else {
                    let start = Mark { position: *position, stretches };
                    let site = Site { start, name: Some(jump.name) };
                    self.fault.get_or_insert((self.owner.fault(jump.target), site));
                    *kind = StretchKind::Padding(Padding::NONE);
                }
            }
            self.shifts.push(shift);
        }
    }

    /// Lengthens each jump by the growth so far between it and its target.
    fn allow_for_growth(&mut self) {
        for index in 0..self.stretches.len() {
            if let StretchKind::Jump(Jump { target, .. }) = self.stretches[index].kind {
                let at_target = self.shifts[self.labels[target.index as usize].stretches as usize];
                self.lengthen(index, at_target.wrapping_sub(self.shifts[index + 1]) as i32);
            }
        }
    }

    /// Adds `change` to a jump's distance, and grows a short one if that is too far.
    #[inline]
    fn lengthen(&mut self, index: usize, change: i32) {
        let StretchKind::Jump(jump) = &mut self.stretches[index].kind else { return };
        jump.distance =
            select_unpredictable(jump.growth == 0, jump.distance.saturating_add(change), 0);
        if jump.is_too_far() {
            jump.growth = jump.full_growth();
            self.grown.push(index as u32);
        }
    }

    /// Lengthens the short jumps across the one that has grown.
    fn push_neighbours(&mut self, grown: usize) {
        let Stretch { position, kind: StretchKind::Jump(jump) } = self.stretches[grown] else {
            return;
        };
        let growth = i32::from(jump.growth);
        for index in (0..grown).rev() {
            if position - self.stretches[index].position > SHORT_REACH {
                break;
            }
            if self.short_target(index).is_some_and(|target| target > grown) {
                self.lengthen(index, growth);
            }
        }
        for index in grown + 1..self.stretches.len() {
            if self.stretches[index].position - position > SHORT_REACH {
                break;
            }
            if self.short_target(index).is_some_and(|target| target <= grown) {
                self.lengthen(index, -growth);
            }
        }
    }

    /// How many stretches lie before the target of a jump that is still short.
    fn short_target(&self, index: usize) -> Option<usize> {
        let StretchKind::Jump(Jump { target, growth: 0, .. }) = self.stretches[index].kind else {
            return None;
        };
        Some(self.labels[target.index as usize].stretches as usize)
    }

    /// Copies the code with every stretch at its final length, and records the shifts.
    fn copy(&mut self, code: &[u8], output: &mut Vec<u8>) {
        let mut copied = 0;
        self.shifts.clear();
        self.shifts.push(output.len() as u32);
        for stretch in &self.stretches {
            let position = stretch.position as usize;
            match stretch.kind {
                StretchKind::Jump(Jump { growth: 0, .. }) => {}
                StretchKind::Jump(Jump { near, .. }) => {
                    output.extend_from_slice(&code[copied..position]);
                    let end = output.len() + near.opcode_len() + near.immediate_len();
                    output.extend_from_slice(&u64::from(near.opcode()).to_le_bytes());
                    output.truncate(end);
                    copied = position + SHORT_JUMP_LEN as usize;
                }
                StretchKind::Padding(padding) => {
                    output.extend_from_slice(&code[copied..position]);
                    pad_with_nops(output, padding.length_at(output.len()));
                    copied = position + padding.longest as usize;
                }
            }
            self.shifts.push(output.len().wrapping_sub(copied) as u32);
        }
        output.extend_from_slice(&code[copied..]);
    }

    fn fill_jumps(&self, output: &mut [u8]) {
        for (stretch, shift_after) in self.stretches.iter().zip(&self.shifts[1..]) {
            let StretchKind::Jump(Jump { target, growth, .. }) = stretch.kind else { continue };
            let end = (stretch.position + SHORT_JUMP_LEN).wrapping_add(*shift_after);
            let distance = self.offsets[target.index as usize].wrapping_sub(end);
            // For a short jump all four bytes go to one place, and the lowest comes last.
            let step = usize::from(growth != 0);
            for (back, byte) in distance.to_be_bytes().into_iter().enumerate() {
                output[end as usize - 1 - back * step] = byte;
            }
        }
    }

    fn fill_references(&mut self, output: &mut Vec<u8>) {
        self.relocations.clear();
        if self.fixups.is_empty() {
            return;
        }
        let layout = Layout { owner: self.owner, offsets: &self.offsets, relocations: &[] };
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

fn offset_of(mark: Mark, shifts: &[u32]) -> u32 {
    mark.position.wrapping_add(shifts[mark.stretches as usize])
}
