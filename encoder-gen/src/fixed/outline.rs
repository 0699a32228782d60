//! Works out the outlines that a form's text can have, by which the matcher passes over most forms.
//!
//! An outline has a bit for the number of commas outside braces, and one for the class of the first
//! character of each of the first three operands. Only names and numbers count here: the matcher
//! has a slower way for symbols.

use super::Form;
use super::names::NameSet;
use super::operand::Kind;
use super::syntax::Token;

/// The class of everything but letters and opening brackets.
const NUMBER: u16 = 1;

pub(super) struct Outliner {
    /// For each set of names, the classes that they start with, unless a name has a comma.
    initials: Vec<Option<u16>>,
}

/// An outline so far.
#[derive(Default)]
struct Outlines {
    classes: u64,
    commas: u32,
    depth: u32,
    has_begun: bool,
}

impl Outliner {
    pub(super) fn new(name_sets: &[NameSet]) -> Self {
        let initials = name_sets.iter().map(|set| {
            let numbers = if set.accepts_number { NUMBER } else { 0 };
            set.names.iter().try_fold(numbers, |classes, name| {
                let initial = name.spelling.bytes().next()?;
                (!name.spelling.contains(',')).then(|| classes | class(initial))
            })
        });
        Self { initials: initials.collect() }
    }

    pub(super) fn outlines(&self, form: &Form) -> u64 {
        let mut outlines = Outlines::default();
        for token in &form.syntax {
            let (operand, braces) = match *token {
                Token::Text(ref text) => {
                    text.bytes().for_each(|byte| outlines.add_byte(byte));
                    continue;
                }
                Token::Constant(_) | Token::Digits(_) => continue,
                Token::Operand(operand) | Token::Repeat { operand, .. } => (operand, 0),
                Token::List { operand, .. } => (operand, class(b'{')),
            };
            match form.operands[operand].kind {
                Kind::Names(set) => match self.initials[set] {
                    Some(initials) => outlines.add(initials | braces),
                    None => return u64::MAX,
                },
                _ => outlines.add(NUMBER),
            }
        }
        outlines.classes | 1 << outlines.commas
    }
}

impl Outlines {
    fn add(&mut self, classes: u16) {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.classes |= u64::from(classes).unbounded_shl(16 * (self.commas + 1));
        }
    }

    fn add_byte(&mut self, byte: u8) {
        if byte != b' ' {
            self.add(class(byte));
        }
        match byte {
            b'{' => self.depth += 1,
            b'}' => self.depth = self.depth.saturating_sub(1),
            b',' if self.depth == 0 => {
                (self.commas, self.has_begun) = ((self.commas + 1).min(15), false);
            }
            _ => {}
        }
    }
}

fn class(initial: u8) -> u16 {
    match initial.to_ascii_lowercase() {
        letter @ b'a'..=b'z' => 2 << (letter % 14),
        b'[' | b'{' => 1 << 15,
        _ => NUMBER,
    }
}
