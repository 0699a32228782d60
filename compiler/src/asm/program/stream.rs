//! Streams: runs of bytes, with the parts between them whose length is still open.

use super::fixup::{Field, Fixup};
use super::{Expr, Program};
use crate::asm::fault::Parsed;
use crate::object::{Section, SectionId, elf};
use crate::source::Loc;

/// The most bytes that directives may repeat, skip or include, outside zero-filled sections.
const MAX_BULK: u64 = 1 << 30;
/// The largest zero-filled section.
const MAX_ZEROS: u64 = 1 << 46;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::asm) struct StreamId(pub(super) u32);

impl StreamId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A place in a stream: after so many fixed bytes and so many stretches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::asm) struct Mark {
    pub(super) stream: StreamId,
    pub(super) stretches: u32,
    pub(super) position: u64,
}

impl Mark {
    pub(in crate::asm) fn is_start(self) -> bool {
        (self.stretches, self.position) == (0, 0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Start {
    Overlay(u64),
    Subsection(u32),
}

pub(super) struct Stream {
    pub(super) section: SectionId,
    pub(super) start: Start,
    /// Its offset in the section. That of a later subsection is known only at the end.
    pub(super) base: u64,
    pub(super) bytes: Vec<u8>,
    /// Stands in for `bytes` in a zero-filled section.
    pub(super) zeros: u64,
    pub(super) is_zero_filled: bool,
    pub(super) stretches: Vec<Stretch>,
    /// For each number of stretches, their total length. Empty until the stream is laid out.
    pub(super) shifts: Vec<u64>,
    pub(super) fixups: Vec<Fixup>,
}

/// Bytes whose number depends on the layout.
pub(super) struct Stretch {
    pub(super) position: u64,
    pub(super) length: u64,
    pub(super) kind: StretchKind,
    pub(super) loc: Loc,
}

#[derive(Clone, Copy)]
pub(super) enum StretchKind {
    Branch(Branch, Expr),
    Align(Padding),
    /// `count` bytes of one value.
    Fill {
        count: Expr,
        byte: u8,
    },
    /// One value, up to an offset in the section, which was `reach` when it was last evaluated.
    Origin {
        target: Expr,
        reach: u64,
        byte: u8,
    },
    Leb128(Signedness, Expr),
}

/// The two encodings of a jump. Each ends with the distance from its own end.
#[derive(Clone, Copy)]
pub(in crate::asm) struct Branch {
    pub(in crate::asm) short: [u8; 2],
    pub(in crate::asm) long: [u8; 6],
    pub(in crate::asm) long_length: u8,
    /// The distance in the long encoding.
    pub(in crate::asm) field: Field,
}

#[derive(Clone, Copy)]
pub(in crate::asm) struct Padding {
    /// A power of two.
    pub(in crate::asm) boundary: u64,
    /// If more bytes than this are needed, there are none.
    pub(in crate::asm) limit: u64,
    /// `None` for the section's own filling.
    pub(in crate::asm) byte: Option<u8>,
}

impl Padding {
    /// As much of the section's own filling as it takes.
    pub(in crate::asm) fn to(boundary: u64) -> Self {
        Self { boundary, limit: u64::MAX, byte: None }
    }

    pub(in crate::asm) fn zeros_to(boundary: u64) -> Self {
        Self { byte: Some(0), ..Self::to(boundary) }
    }

    pub(super) fn length_at(self, offset: u64) -> u64 {
        let needed = offset.wrapping_neg() & (self.boundary - 1);
        if needed <= self.limit { needed } else { 0 }
    }
}

#[derive(Clone, Copy)]
pub(in crate::asm) enum Signedness {
    Signed,
    Unsigned,
}

impl Signedness {
    pub(super) fn widen(self, value: i64) -> i128 {
        match self {
            Self::Signed => value.into(),
            Self::Unsigned => value.cast_unsigned().into(),
        }
    }

    pub(super) fn leb128(self, value: i64) -> gimli::leb128::write::Leb128 {
        match self {
            Self::Signed => gimli::leb128::write::Leb128::signed(value),
            Self::Unsigned => gimli::leb128::write::Leb128::unsigned(value.cast_unsigned()),
        }
    }
}

impl Stream {
    pub(super) fn new(id: SectionId, section: &Section, start: Start) -> Self {
        Self {
            section: id,
            start,
            base: if let Start::Overlay(offset) = start { offset } else { section.size() },
            bytes: Vec::new(),
            zeros: 0,
            is_zero_filled: section.kind.is_zero_filled(),
            stretches: Vec::new(),
            shifts: Vec::new(),
            fixups: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn fixed_length(&self) -> u64 {
        self.bytes.len() as u64 + self.zeros
    }

    /// Its length once it is laid out.
    pub(super) fn length(&self) -> u64 {
        self.fixed_length() + self.shifts.last().unwrap_or(&0)
    }
}

impl Program {
    #[inline]
    pub(super) fn stream(&mut self) -> &mut Stream {
        &mut self.streams[self.current.index()]
    }

    #[inline]
    pub(in crate::asm) fn here(&self) -> Mark {
        let stream = &self.streams[self.current.index()];
        let stretches = stream.stretches.len() as u32;
        Mark { stream: self.current, stretches, position: stream.fixed_length() }
    }

    #[inline]
    pub(in crate::asm) fn emit(&mut self, bytes: &[u8]) -> Parsed<()> {
        let stream = self.stream();
        if stream.is_zero_filled {
            return self.repeat(bytes, 1);
        }
        stream.bytes.extend_from_slice(bytes);
        Ok(())
    }

    /// Emits `count` copies of `bytes`.
    pub(in crate::asm) fn repeat(&mut self, bytes: &[u8], count: u64) -> Parsed<()> {
        let length = count.saturating_mul(bytes.len() as u64);
        self.make_room(self.current, length)?;
        let stream = self.stream();
        match *bytes {
            _ if stream.is_zero_filled && bytes.iter().any(|&byte| byte != 0) => {
                return Err(ONLY_ZEROS.into());
            }
            _ if stream.is_zero_filled => stream.zeros += length,
            [] => {}
            [byte] => stream.bytes.resize(stream.bytes.len() + count as usize, byte),
            _ => (0..count).for_each(|_| stream.bytes.extend_from_slice(bytes)),
        }
        Ok(())
    }

    /// Checks that `stream` may grow by `length` bytes that the source does not spell out.
    pub(super) fn make_room(&mut self, stream: StreamId, length: u64) -> Parsed<()> {
        let stream = &self.streams[stream.index()];
        if stream.is_zero_filled {
            let fits = stream.zeros.saturating_add(length) <= MAX_ZEROS;
            return fits.then_some(()).ok_or_else(|| "the section would exceed 64 TiB".into());
        }
        if self.bulk.saturating_add(length) > MAX_BULK {
            return Err("repeated, skipped and included bytes are limited to 1 GiB".into());
        }
        self.bulk += length;
        Ok(())
    }

    /// Leaves `field`, which starts `back` bytes before the current position, to get `value`.
    #[inline]
    pub(in crate::asm) fn fix(&mut self, back: usize, field: Field, value: Expr) -> Parsed<()> {
        let (mut mark, loc) = (self.here(), self.loc);
        mark.position -= back as u64;
        let stream = self.stream();
        if stream.is_zero_filled {
            return Err(ONLY_ZEROS.into());
        }
        stream.fixups.push(Fixup { mark, field, value, loc });
        Ok(())
    }

    /// Emits an integer of `size` bytes, at most 8, in the target's byte order.
    pub(in crate::asm) fn integer(&mut self, size: u8, value: Expr) -> Parsed<()> {
        let mut bytes = [0; 8];
        let (field, bytes) = (Field::data(size), &mut bytes[..size.into()]);
        let Some(constant) = value.constant() else {
            self.emit(bytes)?;
            return self.fix(size.into(), field, value);
        };
        field.write(self.object.target().endian, constant, bytes)?;
        self.emit(bytes)
    }

    pub(in crate::asm) fn leb128(&mut self, signedness: Signedness, value: Expr) -> Parsed<()> {
        match value.constant() {
            Some(constant) if matches!(signedness, Signedness::Unsigned) => {
                self.emit(signedness.leb128(constant).bytes())
            }
            Some(_) => {
                let (number, mut bytes) = (value.exact(), Vec::new());
                let bits = i128::BITS + 1 - (number ^ number >> (i128::BITS - 1)).leading_zeros();
                pad_leb128(number, bits.div_ceil(7).into(), &mut bytes);
                self.emit(&bytes)
            }
            None => self.filled_stretch(1, StretchKind::Leb128(signedness, value)),
        }
    }

    /// Emits a jump in the shorter encoding that reaches `target`.
    pub(in crate::asm) fn branch(&mut self, branch: Branch, target: Expr) -> Parsed<()> {
        self.filled_stretch(branch.short.len() as u64, StretchKind::Branch(branch, target))
    }

    pub(in crate::asm) fn fill(&mut self, count: Expr, byte: u8) -> Parsed<()> {
        match count.constant() {
            Some(count) => self.repeat(&[byte], count.try_into().map_err(|_| NEGATIVE_SIZE)?),
            None => self.padding_stretch(byte, StretchKind::Fill { count, byte }),
        }
    }

    /// Fills up to `target`, a label or an offset in the section.
    pub(in crate::asm) fn advance_to(&mut self, target: Expr, byte: u8) -> Parsed<()> {
        self.padding_stretch(byte, StretchKind::Origin { target, reach: 0, byte })
    }

    /// Makes the current section start at a multiple of `boundary`.
    pub(in crate::asm) fn require_alignment(&mut self, boundary: u64) {
        let id = self.section_of(self.current);
        self.object[id].align = self.object[id].align.max(boundary);
    }

    pub(in crate::asm) fn align(&mut self, mut padding: Padding) -> Parsed<()> {
        self.require_alignment(padding.boundary);
        let section = &self.object[self.section_of(self.current)];
        if !section.kind.has(elf::SHF_EXECINSTR) || section.kind.is_zero_filled() {
            padding.byte = padding.byte.or(Some(0));
        }
        let stream = self.stream();
        let is_known = stream.stretches.is_empty() && stream.start == Start::Subsection(0);
        if !is_known {
            return self.padding_stretch(padding.byte.unwrap_or(0), StretchKind::Align(padding));
        }
        let length = padding.length_at(stream.base + stream.fixed_length());
        if let Some(byte) = padding.byte {
            return self.repeat(&[byte], length);
        }
        self.make_room(self.current, length)?;
        (self.machine.pad)(&mut self.stream().bytes, length as usize);
        Ok(())
    }

    /// Aligns an instruction of `width` bytes, if data in a section of code may have left it astray.
    #[inline]
    pub(in crate::asm) fn align_after_data(&mut self, width: u64) -> Parsed<()> {
        let stream = self.stream();
        let (start, is_aligned) = match stream.stretches.last() {
            None => (0, true),
            Some(&Stretch { position, kind: StretchKind::Align(padding), .. }) => {
                // One with a limit is taken to stand among instructions, where compilers put it.
                (position, padding.boundary >= width)
            }
            Some(_) => (0, false),
        };
        if is_aligned && (stream.fixed_length() - start).is_multiple_of(width)
            || !self.object[self.section_of(self.current)].kind.has(elf::SHF_EXECINSTR)
        {
            return Ok(());
        }
        self.align(Padding::zeros_to(width))
    }

    fn padding_stretch(&mut self, byte: u8, kind: StretchKind) -> Parsed<()> {
        if byte != 0 {
            return self.filled_stretch(0, kind);
        }
        self.stretch(0, kind);
        Ok(())
    }

    fn filled_stretch(&mut self, length: u64, kind: StretchKind) -> Parsed<()> {
        if self.stream().is_zero_filled {
            return Err(ONLY_ZEROS.into());
        }
        self.stretch(length, kind);
        Ok(())
    }

    fn stretch(&mut self, length: u64, kind: StretchKind) {
        let loc = self.loc;
        let stream = self.stream();
        stream.shifts.clear();
        stream.stretches.push(Stretch { position: stream.fixed_length(), length, kind, loc });
    }
}

const ONLY_ZEROS: &str = "this section takes no room in the file, and can hold only zeros";
pub(super) const NEGATIVE_SIZE: &str = "the size is negative";

/// Writes `value` in exactly `length` bytes, which may be more than it needs.
pub(super) fn pad_leb128(value: i128, length: u64, bytes: &mut Vec<u8>) {
    let byte = |index: u64| (value >> (7 * index)) as u8 & 0x7F | u8::from(index + 1 < length) << 7;
    bytes.extend((0..length).map(byte));
}
