//! Matches the text of an instruction against the forms of its mnemonic.
//!
//! Most texts have only names and numbers. For those, the first form that fits is the one meant, and
//! the text's *outline* rules out nearly all others at a glance. A text in which a word may be
//! either a name or a symbol is compared with every form.

use core::fmt;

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
    fn candidates(&self, mnemonic: &[u8]) -> impl Iterator<Item = (u64, usize)> + Clone + use<> {
        let found = self.names(self.header(Header::Mnemonics) as u32).find(mnemonic);
        let (start, count) = found.map_or((0, 0), |name| {
            (name.meaning as usize + 1, self.word(name.meaning as usize) as usize)
        });
        let records = self.records(start, count);
        records.map(|[low, high, form]| (u64::from(high) << 32 | u64::from(low), form as usize))
    }

    fn parse_with<'a>(
        &'static self,
        mnemonic: &[u8],
        text: &'a [u8],
        evaluate: &mut dyn FnMut(&'a [u8]) -> Option<i64>,
    ) -> Parsed<'a> {
        let (candidates, outline) = (self.candidates(mnemonic), outline(text));
        let mut pieces = Pieces::default();
        for (_, form) in candidates.clone().filter(|(outlines, _)| outline & !outlines == 0) {
            let form = self.form(form);
            if self.split(form, text, &mut pieces)
                && !pieces.is_doubtful
                && let parsed @ Ok(_) = self.resolve(form, &pieces, evaluate)
            {
                return parsed;
            }
        }
        // What one form reads as a register is no symbol to another.
        let forms = candidates.map(|(_, form)| self.form(form));
        let rank = |form| self.split(form, text, &mut pieces).then_some(pieces.rank);
        let best = forms.clone().filter_map(rank).max();
        let mut error = ErrorKind::NoSuchForm;
        for form in forms {
            if self.split(form, text, &mut pieces) && Some(pieces.rank) == best {
                match self.resolve(form, &pieces, evaluate) {
                    Err(ErrorKind::NoSuchForm) => {}
                    Err(closer) => error = closer,
                    parsed => return parsed,
                }
            }
        }
        Err(error)
    }

    fn resolve<'a>(
        &'static self,
        form: Form,
        pieces: &Pieces<'a>,
        evaluate: &mut dyn FnMut(&'a [u8]) -> Option<i64>,
    ) -> Parsed<'a> {
        if pieces.constant.is_some_and(|(text, value)| evaluate(text) != Some(value)) {
            return Err(ErrorKind::NoSuchForm);
        }
        let (mut values, mut open) = (pieces.values, None);
        for (operand, &text) in pieces.expressions[..form.operands().length()].iter().enumerate() {
            if text.is_empty() {
                continue;
            }
            values[operand] = match evaluate(text) {
                Some(value) => value,
                None if form.open() == Some(operand) => {
                    open = Some(text);
                    0
                }
                None => return Err(ErrorKind::NoSuchForm),
            };
        }
        Ok((Instruction::new(self, form, values)?, open))
    }
}

/// Sixteen bits for the start of each of the first three operands, and sixteen for the number of
/// commas, with one bit set in each. The generator gives a form all the bits that fit it.
fn outline(text: &[u8]) -> u64 {
    let (mut outline, mut commas, mut depth, mut is_start) = (0, 0_u32, 0_usize, true);
    for &byte in text {
        if is_start && !byte.is_ascii_whitespace() {
            let class = match byte | 0x20 {
                letter @ b'a'..=b'z' => 1 + letter % 14,
                b'{' => 15,
                _ => 0,
            };
            outline |= 1_u64.unbounded_shl(16 * (commas + 1) + u32::from(class));
            is_start = false;
        }
        match byte {
            b',' if depth == 0 => (commas, is_start) = ((commas + 1).min(15), true),
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    outline | 1 << commas
}
