//! The directives that emit numbers, strings, filling and files.

use super::Parser;
use super::float::Precision;
use crate::asm::fault::Parsed;
use crate::asm::program::{Operator, Signedness};
use crate::object::SectionKind;
use crate::target::Endian;

impl Parser<'_, '_> {
    pub(super) fn data_directive(&mut self, name: &[u8]) -> Option<Parsed<()>> {
        Some(match name {
            b"byte" | b"dc.b" => self.integers(1),
            b"value" | b"short" | b"hword" | b"2byte" | b"dc.w" => self.integers(2),
            b"long" | b"int" | b"4byte" | b"dc.l" => self.integers(4),
            b"quad" | b"8byte" => self.integers(8),
            b"word" => self.integers(self.program.machine.word_size),
            b"dc.a" => self.integers(self.program.object.target().pointer_size),
            b"octa" => self.list(Self::octa),
            b"uleb128" => self.list(|p| p.leb128(Signedness::Unsigned)),
            b"sleb128" => self.list(|p| p.leb128(Signedness::Signed)),
            b"float" | b"single" => self.list(|p| p.float(Precision::Single)),
            b"double" => self.list(|p| p.float(Precision::Double)),
            b"ascii" => self.list(|p| p.strings(b"")),
            b"string" | b"asciz" => self.list(|p| p.strings(b"\0")),
            b"zero" | b"skip" | b"space" => self.space(),
            b"fill" => self.fill(),
            b"org" => self.origin(),
            b"incbin" => self.include_bytes(),
            b"ident" => self.identify(),
            _ => return None,
        })
    }

    pub(in crate::asm) fn integers(&mut self, size: u8) -> Parsed<()> {
        if self.text.at_end() {
            return Ok(());
        }
        self.list(|p| p.expression().and_then(|value| p.program.integer(size, value)))
    }

    fn leb128(&mut self, signedness: Signedness) -> Parsed<()> {
        self.expression().and_then(|value| self.program.leb128(signedness, value))
    }

    fn octa(&mut self) -> Parsed<()> {
        let mut ahead = self.text;
        ahead.word();
        let is_literal =
            self.text.peek().is_ascii_digit() && (ahead.at_end() || ahead.peek() == b',');
        let value = if is_literal {
            self.wide_number()?
        } else {
            self.expression().and_then(|value| self.program.wide_constant(value))?.cast_unsigned()
        };
        self.in_byte_order(&mut value.to_le_bytes())
    }

    fn float(&mut self, precision: Precision) -> Parsed<()> {
        let start = self.text;
        let text = self.text.loose_name()?;
        let bits = precision.bits_of(&String::from_utf8_lossy(&text));
        let bits =
            bits.ok_or_else(|| start.expected("a floating-point number within the type's range"))?;
        self.in_byte_order(&mut bits.to_le_bytes()[..precision.size()])
    }

    fn in_byte_order(&mut self, little_endian: &mut [u8]) -> Parsed<()> {
        if self.program.object.target().endian == Endian::Big {
            little_endian.reverse();
        }
        self.program.emit(little_endian)
    }

    /// Adjacent strings, and one `terminator`.
    fn strings(&mut self, terminator: &[u8]) -> Parsed<()> {
        loop {
            self.program.emit(&self.text.string()?)?;
            if self.text.peek() != b'"' {
                return self.program.emit(terminator);
            }
        }
    }

    /// A byte, signed or not.
    pub(super) fn byte(&mut self) -> Parsed<u8> {
        let start = self.text;
        match self.constant::<i64>()? {
            value @ -128..=255 => Ok(value as u8),
            value => Err(start.fault(format!("{value} does not fit in a byte"))),
        }
    }

    fn space(&mut self) -> Parsed<()> {
        let count = self.expression()?;
        let byte = self.optional(Self::byte)?;
        self.program.fill(count, byte.unwrap_or(0))
    }

    fn origin(&mut self) -> Parsed<()> {
        let target = self.expression()?;
        let byte = self.optional(Self::byte)?;
        self.program.advance_to(target, byte.unwrap_or(0))
    }

    /// `count[, size[, value]]`. Only the low four bytes of the value count, and zeros follow them.
    fn fill(&mut self) -> Parsed<()> {
        let count = self.expression()?;
        let missing = usize::from(self.text.at_end());
        let size = self.optional(Self::constant::<usize>)?.unwrap_or(missing);
        if size > size_of::<u64>() {
            self.program.warn("the size of a .fill is cut to 8");
        }
        let size = size.min(size_of::<u64>());
        let value = self.optional(Self::constant::<i64>)?.unwrap_or(0);
        let bytes = &mut u64::from(value as u32).to_le_bytes()[..size];
        if bytes.iter().all(|&byte| byte == value as u8) {
            let length = self.program.combine(count, Operator::Multiply, (size as i64).into())?;
            return self.program.fill(length, value as u8);
        }
        let count = self.program.constant(count)?;
        if self.program.object.target().endian == Endian::Big {
            bytes[..size.min(size_of::<u32>())].reverse();
        }
        self.program.repeat(bytes, count.try_into().map_err(|_| "the count is negative")?)
    }

    fn identify(&mut self) -> Parsed<()> {
        let text = self.text.string()?;
        self.within_section((b".comment", SectionKind::UNLOADED.strings(1)), 0, |program| {
            program.emit(if program.here().is_start() { b"\0" } else { b"" })?;
            program.emit(&[&text[..], b"\0"].concat())
        })
    }

    /// `tag, number`, from which a linker tells that objects follow different conventions.
    pub(in crate::asm) fn gnu_attribute(&mut self) -> Parsed<()> {
        let tag = self.constant()?;
        self.text.expect(b',')?;
        self.constant().map(|value| _ = self.program.conventions.insert(tag, value))
    }

    /// `"file"[, skip[, count]]`
    fn include_bytes(&mut self) -> Parsed<()> {
        let contents = self.state.included.bytes(&self.text.string()?)?;
        let skip = self.optional(Self::constant)?.unwrap_or(0);
        let count = self.optional(Self::constant)?.filter(|&count| count != 0);
        let rest = contents.get(skip..).and_then(|rest| rest.get(..count.unwrap_or(rest.len())));
        self.program.repeat(rest.ok_or("the file is too short for this")?, 1)
    }
}
