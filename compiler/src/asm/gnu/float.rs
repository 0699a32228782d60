//! The operands of `.float` and `.double`, as GNU as converts them.

#[derive(Clone, Copy)]
pub(super) enum Precision {
    Single,
    Double,
}

impl Precision {
    pub(super) fn size(self) -> usize {
        match self {
            Self::Single => size_of::<f32>(),
            Self::Double => size_of::<f64>(),
        }
    }

    /// The significant digits that GNU as looks at.
    fn heeded_digits(self) -> usize {
        match self {
            Self::Single => 12,
            Self::Double => 22,
        }
    }

    /// `None` if `text` is no decimal number, or too large or too small. A zero and any letter may lead it.
    pub(super) fn bits_of(self, text: &str) -> Option<u64> {
        let text = match text.as_bytes() {
            [b'0', letter, ..] if letter.is_ascii_alphabetic() => &text[2..],
            _ => text,
        };
        let sign = u64::from(text.starts_with('-')) << (8 * self.size() - 1);
        let magnitude = text.strip_prefix(['+', '-']).unwrap_or(text);
        if magnitude.eq_ignore_ascii_case("nan") {
            return Some(sign | u64::MAX >> (65 - 8 * self.size()));
        }
        let (mantissa, exponent) =
            magnitude.split_at(magnitude.find(['e', 'E']).unwrap_or(magnitude.len()));
        let digits = mantissa.trim_matches(['0', '.']).bytes().filter(u8::is_ascii_digit).count();
        // A whole number that is a tie goes away from zero, so a digit far to the right tips it.
        let is_whole = magnitude.parse::<f64>().ok()?.fract() == 0.0;
        let tip = match is_whole && (1..=self.heeded_digits()).contains(&digits) {
            true => format!("{}{:0>40}", if mantissa.contains('.') { "" } else { "." }, 1),
            false => String::new(),
        };
        let text = format!("{mantissa}{tip}{exponent}");
        let (bits, value) = match self {
            Self::Single => text.parse().map(|it: f32| (it.to_bits().into(), it.into())).ok()?,
            Self::Double => text.parse().map(|it: f64| (it.to_bits(), it)).ok()?,
        };
        let is_in_range = digits == 0 || value.is_finite() && value != 0.0;
        is_in_range.then_some(sign | bits)
    }
}
