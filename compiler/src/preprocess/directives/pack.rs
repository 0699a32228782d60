//! `#pragma pack`, which limits the alignment of members.

use super::expression::integer_constant;

/// The limit in bytes. 0 lifts every limit, and `None` leaves it to the command line.
pub(super) type Limit = Option<u32>;

#[derive(Default)]
pub(super) struct Packs {
    pub(super) current: Limit,
    /// Each saved limit, with its label.
    pushed: Vec<(Option<String>, Limit)>,
}

impl Packs {
    /// Carries out `pack(operands)`. Gives `None`, and changes nothing, if they make no sense.
    pub(super) fn change(&mut self, operands: &[&str]) -> Option<()> {
        self.current = match *operands {
            [] => None,
            ["push"] => self.push(None),
            ["push", ",", label] if is_label(label) => self.push(Some(label)),
            ["push", ",", bytes] => self.push_and_set(None, bytes)?,
            ["push", ",", label, ",", bytes] | ["push", ",", bytes, ",", label]
                if is_label(label) =>
            {
                self.push_and_set(Some(label), bytes)?
            }
            ["pop"] => self.pushed.pop()?.1,
            ["pop", ",", label] if is_label(label) => {
                let found = self.pushed.iter().rposition(|it| it.0.as_deref() == Some(label));
                self.pushed.truncate(found.map_or(usize::MAX, |index| index + 1));
                self.pushed.pop()?.1
            }
            [bytes] => Some(alignment(bytes)?),
            _ => return None,
        };
        Some(())
    }

    fn push(&mut self, label: Option<&str>) -> Limit {
        self.pushed.push((label.map(str::to_owned), self.current));
        self.current
    }

    fn push_and_set(&mut self, label: Option<&str>, bytes: &str) -> Option<Limit> {
        let bytes = alignment(bytes)?;
        self.push(label);
        Some(Some(bytes))
    }
}

fn is_label(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

fn alignment(number: &str) -> Option<u32> {
    let bytes = integer_constant(number.as_bytes())?;
    matches!(bytes, 0 | 1 | 2 | 4 | 8 | 16).then_some(bytes as u32)
}
