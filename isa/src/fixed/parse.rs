//! Matches the text of an instruction against the forms of its mnemonic.
//!
//! Most texts have only names and numbers. For those, the first form that fits is the one meant, and
//! the text's *outline* rules out nearly all others at a glance. A text in which a word may be
//! either a name or a symbol is compared with every form.

use core::fmt;

use super::instruction::MAX_OPERANDS;
use super::set::{Form, Header};
use super::split::Pieces;
use super::{Instruction, InstructionSet};
use crate::ErrorKind;

/// An instruction, and the expression for its open field if that has no value yet.
type Parsed<'a> = Result<(Instruction, Option<&'a [u8]>), ErrorKind>;

impl InstructionSet {
    /// Whether an instruction has this mnemonic, in either case.
    pub fn knows(&self, mnemonic: &[u8]) -> bool {
        self.candidates(mnemonic).next().is_some()
    }

    /// The instruction that `mnemonic` and the text of its `operands` spell.
    ///
    /// `evaluate` gives the value of an expression, or `None` if only the layout or the linker can
    /// tell. One such expression is allowed, in the [open field](Instruction::open_field): it is
    /// returned beside the instruction, which holds zero for it.
    ///
    /// # Errors
    ///
    /// No form has such operands, or their values do not fit.
    pub fn parse<'a>(
        &'static self,
        mnemonic: &[u8],
        operands: &'a [u8],
        mut evaluate: impl FnMut(&'a [u8]) -> Option<i64>,
    ) -> Result<(Instruction, Option<&'a [u8]>), ErrorKind> {
        self.parse_with(mnemonic, operands, &mut evaluate)
    }

    /// The forms of `mnemonic`, as a message would list them: `add xN, xN, #0..4095`.
    pub fn patterns(&'static self, mnemonic: &[u8]) -> impl Iterator<Item = impl fmt::Display> {
        let forms = self.candidates(mnemonic).map(|(_, form)| self.form(form));
        forms.map(move |form| fmt::from_fn(move |f| self.write_pattern(f, form)))
    }

    /// The numbers of a mnemonic's forms, each after the outlines that it may have.
    #[inline(always)]
    fn candidates(
        &self,
        mnemonic: &[u8],
    ) -> impl ExactSizeIterator<Item = (u64, usize)> + Clone + use<> {
        let found = self.names(self.header(Header::Mnemonics) as u32).find(mnemonic);
        let (start, count) = found.map_or((0, 0), |name| {
            (name.meaning as usize + 1, self.word(name.meaning as usize) as usize)
        });
        let records = self.records(start, count);
        records.map(|record: &[_; 3]| {
            let [low, high, form] = record.map(u32::from_le_bytes);
            (u64::from(high) << 32 | u64::from(low), form as usize)
        })
    }

    fn parse_with<'a>(
        &'static self,
        mnemonic: &[u8],
        text: &'a [u8],
        evaluate: &mut dyn FnMut(&'a [u8]) -> Option<i64>,
    ) -> Parsed<'a> {
        let (candidates, mut pieces) = (self.candidates(mnemonic), Pieces::default());
        let is_only = candidates.len() == 1;
        let outline = if is_only { 0 } else { outline(text) };
        for (_, form) in candidates.clone().filter(|(outlines, _)| outline & !outlines == 0) {
            let form = self.form(form);
            if self.split(form, text, &mut pieces) && (is_only || !pieces.is_doubtful) {
                let parsed = self.resolve(form, &mut pieces, evaluate);
                if is_only || parsed.is_ok() {
                    return parsed;
                }
            }
        }
        self.parse_by_rank(mnemonic, text, evaluate)
    }

    /// What one form reads as a register is no symbol to another.
    #[inline(never)]
    fn parse_by_rank<'a>(
        &'static self,
        mnemonic: &[u8],
        text: &'a [u8],
        evaluate: &mut dyn FnMut(&'a [u8]) -> Option<i64>,
    ) -> Parsed<'a> {
        let mut pieces = Pieces::default();
        let forms = self.candidates(mnemonic).map(|(_, form)| self.form(form));
        let rank = |form| self.split(form, text, &mut pieces).then_some(pieces.rank);
        let best = forms.clone().filter_map(rank).max();
        let mut error = ErrorKind::NoSuchForm;
        for form in forms {
            if self.split(form, text, &mut pieces) && Some(pieces.rank) == best {
                match self.resolve(form, &mut pieces, evaluate) {
                    Err(ErrorKind::NoSuchForm) => {}
                    Err(closer) => error = closer,
                    parsed => return parsed,
                }
            }
        }
        Err(error)
    }

    #[inline(always)]
    fn resolve<'a>(
        &'static self,
        form: Form,
        pieces: &mut Pieces<'a>,
        evaluate: &mut dyn FnMut(&'a [u8]) -> Option<i64>,
    ) -> Parsed<'a> {
        if pieces.constant.is_some_and(|(text, value)| evaluate(text) != Some(value)) {
            return Err(ErrorKind::NoSuchForm);
        }
        let mut open = None;
        while pieces.unknown != 0 {
            let operand = pieces.unknown.trailing_zeros() as usize % MAX_OPERANDS;
            pieces.unknown &= pieces.unknown - 1;
            let text = pieces.expressions[operand];
            pieces.values[operand] = match evaluate(text) {
                Some(value) => value,
                None if form.open() == Some(operand) => {
                    open = Some(text);
                    0
                }
                None => return Err(ErrorKind::NoSuchForm),
            };
        }
        Ok((Instruction::new(self, form, pieces.values)?, open))
    }
}

/// Sixteen bits for the start of each of the first three operands, and sixteen for the number of
/// commas, with one bit set in each. The generator gives a form all the bits that fit it.
fn outline(text: &[u8]) -> u64 {
    let (mut outline, mut commas, mut rest) = (0, 0_u32, text.trim_ascii_start());
    while let Some(&initial) = rest.first() {
        let class = match initial | 0x20 {
            letter @ b'a'..=b'z' => 1 + letter % 14,
            b'{' => 15,
            _ => 0,
        };
        outline |= 1_u64.unbounded_shl(16 * (commas + 1) + u32::from(class));
        if initial == b'{' {
            rest = &rest[rest.iter().position(|&byte| byte == b'}').unwrap_or(0)..];
        }
        let Some(comma) = rest.iter().position(|&byte| byte == b',') else { break };
        (commas, rest) = ((commas + 1).min(15), rest[comma + 1..].trim_ascii_start());
    }
    outline | 1 << commas
}
