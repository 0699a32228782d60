//! Reads an operand's constraint, such as `"=&r"` or `"ri,m"`.

use super::{Bridge, Dialect, Letter};
use crate::ir::{Admits, RegSet};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Input,
    Output,
    /// `+`: an output whose old value is read.
    Update,
}

pub(crate) struct Constraint {
    pub(crate) role: Role,
    /// One for each part between commas.
    pub(crate) alternatives: Vec<Choices>,
}

/// The places that one alternative admits.
#[derive(Clone, Default)]
pub(crate) struct Choices {
    pub(super) registers: RegSet,
    pub(super) memory: bool,
    pub(crate) integers: Vec<Admits>,
    pub(super) symbols: bool,
    pub(super) stack: Option<Option<u8>>,
    pub(super) bridged: Option<(&'static Bridge, &'static [&'static str])>,
    /// The output that this input shares its place with.
    pub(crate) tie: Option<usize>,
    /// `&`: the output is written before all inputs are read.
    pub(super) is_early: bool,
}

impl Constraint {
    /// `outputs` has the name of each output, for the ties of inputs.
    pub(crate) fn parse(
        text: &str,
        dialect: &Dialect,
        outputs: &[Option<&str>],
    ) -> Result<Self, String> {
        let role = match (text.contains('+'), text.contains('=')) {
            (true, _) => Role::Update,
            (false, true) => Role::Output,
            (false, false) => Role::Input,
        };
        let alternatives: Result<Vec<_>, _> =
            text.split(',').map(|it| Choices::parse(it, dialect, outputs)).collect();
        let alternatives =
            alternatives.map_err(|fault| format!("the constraint \"{text}\" {fault}"))?;
        if role != Role::Input && alternatives.iter().any(|it| it.tie.is_some()) {
            return Err(format!("the output constraint \"{text}\" refers to another operand"));
        }
        Ok(Self { role, alternatives })
    }

    /// The hidden input that goes with this constraint of the output number `output`.
    pub(crate) fn old_value(&self, output: usize) -> Self {
        let tied = Choices { tie: Some(output), ..Choices::default() };
        Self { role: Role::Input, alternatives: vec![tied; self.alternatives.len()] }
    }

    /// Whether some alternative has to be met by the object itself rather than by its value.
    pub(crate) fn insists_on_memory(&self) -> bool {
        self.alternatives.iter().any(|it| it.memory && it.registers.is_empty())
    }
}

impl Choices {
    fn parse(mut text: &str, dialect: &Dialect, outputs: &[Option<&str>]) -> Result<Self, String> {
        let mut choices = Self::default();
        while let Some(first) = text.chars().next() {
            let length = match first {
                '#' => break,
                '0'..='9' | '[' => choices.add_tie(text, outputs)?,
                '&' => {
                    choices.is_early = true;
                    1
                }
                // Hints to a register allocator, and the role.
                '=' | '+' | '%' | '?' | '!' | '^' | '$' | '*' | ' ' | '\t' => 1,
                _ => choices.add_letter(text, dialect).ok_or_else(|| {
                    format!("has the letter '{first}', which this target does not support")
                })?,
            };
            text = &text[length..];
        }
        Ok(choices)
    }

    fn add_tie(&mut self, text: &str, outputs: &[Option<&str>]) -> Result<usize, String> {
        let (output, length) = super::template::reference(text.as_bytes(), outputs)
            .filter(|&(output, _)| output < outputs.len())
            .ok_or("refers to no output")?;
        self.tie = Some(output);
        Ok(length)
    }

    /// Adds the constraint at the start of `text`, and returns its length.
    fn add_letter(&mut self, text: &str, dialect: &Dialect) -> Option<usize> {
        let mut all_of = |letters: &[&str]| {
            letters.iter().try_fold(1, |_, letter| self.add_letter(letter, dialect))
        };
        let (letter, length) = match text.as_bytes()[0] {
            b'g' => return all_of(&["r", "m", "i"]),
            b'X' => {
                self.registers = RegSet::of(dialect.order);
                return self.add_letter("g", dialect);
            }
            b'i' => return all_of(&["n", "s"]),
            b'p' => return all_of(&["r", "s"]),
            b'm' | b'o' | b'V' | b'<' | b'>' => (Letter::Memory, 1),
            b'n' => (Letter::Integers(|_| true), 1),
            b's' => (Letter::Symbols, 1),
            // A floating constant is no operand of any instruction on these targets.
            b'E' | b'F' => (Letter::Integers(|_| false), 1),
            _ => (dialect.letter)(text)?,
        };
        match letter {
            Letter::Registers(more) => self.registers = self.registers.union(more),
            Letter::Memory => self.memory = true,
            Letter::Integers(admits) => self.integers.push(admits),
            Letter::Symbols => self.symbols = true,
            Letter::Stack(depth) => self.stack = Some(depth),
            Letter::Bridged(bridge, names) => self.bridged = Some((bridge, names)),
        }
        Some(length)
    }

    /// The constant as the template gets it: with the sign of its `size`, as gcc has it, unless
    /// only its unsigned value is admitted.
    pub(crate) fn admitted(admits: &[Admits], value: i64, size: u8) -> Option<i64> {
        let unused = 64 - 8 * u32::from(size.clamp(1, 8));
        let unsigned = (value.cast_unsigned() << unused >> unused).cast_signed();
        let mut readings = [value << unused >> unused, unsigned].into_iter();
        readings.find(|&reading| admits.iter().any(|admits| admits(reading)))
    }
}
