//! Describes forms and methods as a processor's manual would: `add Xd, Xn, #i`.

use super::method::Method;
use super::operand::Kind;
use super::syntax::Token;
use super::{Form, Table};

/// A method with more forms than this shows only the first.
const MOST_SHOWN: usize = 16;

impl Table {
    /// A form's text, with a name in the place of each operand.
    pub(super) fn synopsis(&self, form: &Form) -> String {
        let named = |kind: &Kind, operand: usize, step: u8| {
            let name = self.placeholder(kind, &form.operands[operand].name);
            if step == 0 { name } else { format!("{name}+{step}") }
        };
        let name = |operand: usize, step| named(&form.operands[operand].kind, operand, step);
        let pieces = form.syntax.iter().map(|token| match token {
            Token::Text(text) | Token::Constant(text) => text.clone(),
            &Token::Operand(operand) => name(operand, 0),
            &Token::Digits(operand) => format!("<{}>", name(operand, 0)),
            &Token::Repeat { operand, step, names } => named(&Kind::Names(names), operand, step),
            Token::List { operand, count, suffix } => {
                let members: Vec<_> = (0..*count).map(|it| name(*operand, it) + suffix).collect();
                format!("{{{}}}", members.join(", "))
            }
        });
        format!("{} {}", form.mnemonic, pieces.collect::<String>()).trim_end().into()
    }

    /// The operand's name, after what the names of its registers start with.
    fn placeholder(&self, kind: &Kind, name: &str) -> String {
        let Kind::Names(set) = *kind else { return name.into() };
        let mut spellings = self.name_sets[set].names.iter().take(2).map(|name| &name.spelling);
        let stem = spellings.find_map(|spelling| {
            let stem = spelling.trim_end_matches(|c: char| c.is_ascii_digit());
            let letters = stem.trim_start_matches('%');
            (stem != spelling && matches!(letters.len(), 1 | 2)).then_some(letters)
        });
        stem.unwrap_or_default().to_uppercase() + name
    }

    /// The documentation of a method: its first form, and then a table of them all.
    pub(super) fn manual_page(&self, method: &Method) -> String {
        let first = &self.forms[method.first()];
        let (synopsis, notes) = (self.synopsis(first), self.notes(first));
        let gate = method.cargo.as_ref().map(|name| format!("Cargo feature: `{name}`.\n\n"));
        let gate = gate.unwrap_or_default();
        if method.folds.is_empty() {
            return format!("`{synopsis}`\n\n{gate}{notes}");
        }
        let mut page =
            format!("`{synopsis}`, and its kin\n\n{gate}| With | Emits | |\n|---|---|---|\n");
        for (form, members) in method.choices(self).take(MOST_SHOWN) {
            let arguments = method.folds.iter().zip(members).map(|(&fold, member)| {
                format!("`{}::{}`", self.folds[fold].name, self.folds[fold].members[member].name)
            });
            let (arguments, form) = (arguments.collect::<Vec<_>>().join(", "), &self.forms[form]);
            page +=
                &format!("| {arguments} | `{}` | {} |\n", self.synopsis(form), self.notes(form));
        }
        if method.forms.iter().flatten().count() > MOST_SHOWN {
            page += "| … | … | |\n";
        }
        if method.forms.contains(&None) {
            page += "\nThe other choices are an error.";
        }
        page
    }

    /// The values that a form's numbers can have, and the features that it needs.
    fn notes(&self, form: &Form) -> String {
        let ranges = form.operands.iter().filter_map(|operand| {
            Some(format!("`{}` is {}.", operand.name, values(&operand.kind)?))
        });
        let needs = form.needs.iter().map(|&it| format!("Needs `{}`.", self.features[it].name));
        ranges.chain(needs).collect::<Vec<_>>().join(" ")
    }
}

fn values(kind: &Kind) -> Option<String> {
    let range = |min: i32, max: i32, step: i128| {
        let steps = if step == 1 { String::new() } else { format!(" in steps of {step}") };
        format!("from {} to {}{steps}", i128::from(min) * step, i128::from(max) * step)
    };
    Some(match *kind {
        Kind::Names(_) => return None,
        Kind::Number { min, max, shift } => range(min, max, 1 << shift),
        Kind::Multiple { min, max, factor } => range(min, max, factor.into()),
        Kind::Among { ref values, is_float } => {
            let values = values.iter().map(|&value| match is_float {
                true => format!("{:?}", f64::from_bits(value as u64)),
                false => value.to_string(),
            });
            values.collect::<Vec<_>>().join(" or ")
        }
        Kind::Relative { bits, shift } => format!("within {} bytes", 1_u128 << (bits + shift - 1)),
        Kind::Bitmask { bits, .. } | Kind::BroadBitmask { bits } => {
            format!("a rotated run of ones, repeated through {bits} bits")
        }
        Kind::Halfword { shift, .. } => format!("16 bits from bit {shift} up"),
        Kind::RunOfOnes => "a run of ones, which may wrap around".into(),
        Kind::Float => "a float with three bits of exponent and four of fraction".into(),
        Kind::ByteMask => "eight bytes, each 0 or 0xff".into(),
    })
}
