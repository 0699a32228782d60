//! What the generated methods call. Each check is told its form's number, to name it in an error.

use super::{Architecture, Assembler, Kind, Rule};
use crate::{ErrorKind, Integer};

/// In the place of a form that a method's arguments ask for and the architecture lacks.
const NO_FORM: u16 = u16::MAX;

#[allow(dead_code, reason = "the Cargo features decide which methods there are")]
impl<A: Architecture> Assembler<A> {
    #[cold]
    fn refuse_form(&mut self, kind: ErrorKind, form: u16) {
        self.refuse(kind, A::instructions().mnemonic(form));
    }

    #[inline(always)]
    pub(crate) fn checked(&mut self, kind: Kind, value: i64, form: u16) -> i64 {
        kind.encode(value).unwrap_or_else(|| {
            self.refuse_form(ErrorKind::ImmediateOutOfRange, form);
            0
        })
    }

    /// The value of a number for an operand. Only a pattern of 64 bits may be beyond an `i64`.
    #[inline(always)]
    pub(crate) fn number(&mut self, number: impl Integer, operand: usize, form: u16) -> i64 {
        let number = number.widen();
        i64::try_from(number).unwrap_or_else(|_| self.large_number(number, operand, form))
    }

    #[cold]
    fn large_number(&mut self, number: i128, operand: usize, form: u16) -> i64 {
        let set = A::instructions();
        if u64::try_from(number).is_err() || !set.kind(set.form(form.into()), operand).has_64_bits()
        {
            self.refuse_form(ErrorKind::ImmediateOutOfRange, form);
        }
        number as i64
    }

    /// The number of a register, of whose type the operand takes only some.
    #[inline(always)]
    pub(crate) fn within(&mut self, (least, most): (i64, i64), number: i64, form: u16) -> i64 {
        if number < least || number > most {
            self.refuse_form(ErrorKind::NoSuchForm, form);
        }
        number
    }

    #[inline(always)]
    pub(crate) fn obey(&mut self, rule: Rule, codes: &[i64], form: u16) {
        if let Err(kind) = rule.check(codes) {
            self.refuse_form(kind, form);
        }
    }

    /// `form`, or else `kin`, another form of the method, after an error.
    #[inline(always)]
    pub(crate) fn existing(&mut self, form: u16, kin: u16) -> u16 {
        if form == NO_FORM {
            self.refuse_form(ErrorKind::NoSuchForm, kin);
            return kin;
        }
        form
    }

    /// Refuses a form that needs features beyond those allowed.
    #[inline(always)]
    pub(crate) fn admit(&mut self, form: u16) {
        if self.features.is_some() {
            self.admit_restricted(form);
        }
    }

    #[cold]
    #[inline(never)]
    fn admit_restricted(&mut self, form: u16) {
        let set = A::instructions();
        let needs = set.features(set.form(form.into()).needs());
        if self.features.is_some_and(|allowed| !allowed.contains(needs)) {
            self.refuse_form(ErrorKind::MissingFeature, form);
        }
    }

    /// Encodes from the data, for a method whose forms differ too much to be written out.
    #[inline(never)]
    pub(crate) fn interpret(&mut self, form: u16, values: &[i64]) {
        let instruction = A::instructions().with_values(form.into(), values);
        let admitted = instruction.and_then(|instruction| match self.features {
            Some(allowed) if !allowed.contains(instruction.needs()) => {
                Err(ErrorKind::MissingFeature)
            }
            _ => Ok(instruction.word()),
        });
        let word = admitted.inspect_err(|&kind| self.refuse_form(kind, form));
        self.word(word.unwrap_or(0));
    }
}
