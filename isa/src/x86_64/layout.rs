//! Decides the length of every jump, then lays the code out and fills in what refers to labels.
//!
//! Jumps are emitted short. One that cannot reach grows, which can only push out of reach the
//! short jumps across it, and those lie within 128 bytes. So each jump grows at most once and
//! looks at a bounded number of neighbours: the result is the shortest, in linear time.
//!
//! Most jumps that grow are too far from the outset. A processor cannot predict which those are,
//! so they are grown, and later filled in, without a branch.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use super::encoding::Encoding;
use super::writer::OPERAND_SIZE_PREFIX;
use crate::label::{Owner, UNBOUND};
use crate::{Error, ErrorKind, Label, Labels, Relocation, Symbol};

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
    owner: Owner,
    offsets: &'a [u32],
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
    /// To a multiple of `boundary`, unless that takes more than `longest` bytes.
    Padding {
        boundary: u32,
        longest: u32,
    },
}

#[derive(Clone, Copy)]
struct Jump {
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

    /// What the near form would add; nothing if there is none.
    #[inline]
    fn full_growth(&self) -> u8 {
        ((self.near.opcode_len() + self.near.immediate_len()) as u8)
            .saturating_sub(SHORT_JUMP_LEN as u8)
    }
}

/// What a 32-bit field stands for. Addends count from the start of the field.
#[derive(Clone, Copy)]
pub(super) enum Reference {
    Label { target: Label, addend: i64 },
    Difference { to: Label, from: Label },
    Symbol { symbol: Symbol, addend: i64 },
}

struct Fixup {
    instruction: u32,
    field: Mark,
    reference: Reference,
}

/// Everything in the buffer that depends on the final layout.
#[derive(Default)]
pub(super) struct Links {
    owner: Owner,
    /// The owner of the labels in `offsets`.
    finished: Owner,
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
    pub(super) fn jump(&mut self, position: u32, near: Encoding, target: Label) {
        let kind = StretchKind::Jump(Jump { near, target, distance: 0, growth: 0 });
        self.stretches.push(Stretch { position, kind });
    }

    pub(super) fn align(&mut self, position: u32, boundary: u32, longest: u32) {
        self.stretches.push(Stretch { position, kind: StretchKind::Padding { boundary, longest } });
    }

    pub(super) fn refer(&mut self, instruction: u32, field: u32, reference: Reference) {
        self.fixups.push(Fixup { instruction, field: self.mark(field), reference });
    }

    /// The position after the last stretch.
    pub(super) fn fixed_since(&self) -> u32 {
        self.stretches.last().map_or(0, |stretch| match stretch.kind {
            StretchKind::Padding { longest, .. } => stretch.position + longest,
            _ => stretch.position.wrapping_add(SHORT_JUMP_LEN),
        })
    }

    #[inline]
    fn mark(&self, position: u32) -> Mark {
        Mark { position, stretches: self.stretches.len() as u32 }
    }

    pub(super) fn clear(&mut self) {
        self.owner = Owner::default();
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
        self.grow_distant_jumps()?;
        self.allow_for_growth()?;
        while let Some(jump) = self.grown.pop() {
            self.push_neighbours(jump as usize)?;
        }
        self.copy(code, output);
        check_length(output.len())?;
        self.offsets.clear();
        self.offsets.extend(self.labels.iter().map(|&label| match label.position {
            UNBOUND => UNBOUND,
            _ => offset_of(label, &self.shifts),
        }));
        self.fill_jumps(output);
        self.fill_references(output)
    }

    /// Grows the jumps that are too far even if all others stay short, and sums their growth up
    /// in `shifts`.
    fn grow_distant_jumps(&mut self) -> Result<(), Error> {
        let mut shift = 0;
        self.shifts.clear();
        self.shifts.push(shift);
        for Stretch { position, kind } in &mut self.stretches {
            if let StretchKind::Jump(jump) = kind {
                let label = self
                    .labels
                    .get(self.owner.index(jump.target))
                    .filter(|mark| mark.position != UNBOUND);
                let label =
                    label.ok_or_else(|| Error::new(self.owner.fault(jump.target), *position))?;
                jump.distance = label.position.wrapping_sub(*position + SHORT_JUMP_LEN) as i32;
                jump.growth = select_unpredictable(jump.is_too_far(), jump.full_growth(), 0);
                shift = shift.wrapping_add(jump.growth.into());
            }
            self.shifts.push(shift);
        }
        Ok(())
    }

    /// Lengthens each jump by the growth so far between it and its target.
    fn allow_for_growth(&mut self) -> Result<(), Error> {
        for index in 0..self.stretches.len() {
            if let StretchKind::Jump(Jump { target, .. }) = self.stretches[index].kind {
                let at_target = self.shifts[self.labels[target.index as usize].stretches as usize];
                self.lengthen(index, at_target.wrapping_sub(self.shifts[index + 1]) as i32)?;
            }
        }
        Ok(())
    }

    /// Adds `change` to a jump's distance, and grows a short one if that is too far.
    #[inline]
    fn lengthen(&mut self, index: usize, change: i32) -> Result<(), Error> {
        let Stretch { position, kind: StretchKind::Jump(jump) } = &mut self.stretches[index] else {
            return Ok(());
        };
        jump.distance =
            select_unpredictable(jump.growth == 0, jump.distance.saturating_add(change), 0);
        if jump.is_too_far() {
            if !jump.near.exists() {
                return Err(Error::new(ErrorKind::JumpOutOfRange, *position));
            }
            jump.growth = jump.full_growth();
            self.grown.push(index as u32);
        }
        Ok(())
    }

    /// Lengthens the short jumps across the one that has grown.
    fn push_neighbours(&mut self, grown: usize) -> Result<(), Error> {
        let Stretch { position, kind: StretchKind::Jump(jump) } = self.stretches[grown] else {
            return Ok(());
        };
        let growth = i32::from(jump.growth);
        for index in (0..grown).rev() {
            if position - self.stretches[index].position > SHORT_REACH {
                break;
            }
            if self.short_target(index).is_some_and(|target| target > grown) {
                self.lengthen(index, growth)?;
            }
        }
        for index in grown + 1..self.stretches.len() {
            if self.stretches[index].position - position > SHORT_REACH {
                break;
            }
            if self.short_target(index).is_some_and(|target| target <= grown) {
                self.lengthen(index, -growth)?;
            }
        }
        Ok(())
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
                StretchKind::Padding { boundary, longest } => {
                    output.extend_from_slice(&code[copied..position]);
                    let gap = output.len().next_multiple_of(boundary as usize) - output.len();
                    pad_with_nops(output, if gap <= longest as usize { gap } else { 0 });
                    copied = position + longest as usize;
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

    fn fill_references(&mut self, output: &mut [u8]) -> Result<(), Error> {
        self.relocations.clear();
        for fixup in &self.fixups {
            let offset = offset_of(fixup.field, &self.shifts);
            let fault = |kind| Error::new(kind, fixup.instruction);
            let bound = |label: Label| {
                let offset = self.layout().offset(label);
                offset.map(i64::from).ok_or_else(|| fault(self.owner.fault(label)))
            };
            let value = match fixup.reference {
                Reference::Label { target, addend } => {
                    (bound(target)? - i64::from(offset)).saturating_add(addend)
                }
                Reference::Difference { to, from } => bound(to)? - bound(from)?,
                Reference::Symbol { symbol, addend } => {
                    self.relocations.push(Relocation { offset, symbol, addend });
                    continue;
                }
            };
            let value = i32::try_from(value).or(Err(fault(ErrorKind::DisplacementOutOfRange)))?;
            output[offset as usize..][..4].copy_from_slice(&value.to_le_bytes());
        }
        Ok(())
    }
}

fn offset_of(mark: Mark, shifts: &[u32]) -> u32 {
    mark.position.wrapping_add(shifts[mark.stretches as usize])
}
