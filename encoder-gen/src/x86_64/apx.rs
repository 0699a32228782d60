//! The forms that APX adds to an older one: the `apx` column of a row.
//!
//! Each is the older form under an EVEX prefix, which reaches `r16` to `r31`, can leave the flags
//! alone (`nf`), and can name a new destination (`ndd`).

use super::Form;
use super::effects::Flags;
use super::encoding::{APX_MAP, Encoding, ModRm, NEW_DESTINATION, NO_FLAGS, Space};
use super::mode::Modes;
use super::operand::{Access, Field, Kind, Operand};

/// What the column asks for.
#[derive(Default)]
pub(super) struct Promotion {
    has_plain: bool,
    has_no_flags: bool,
    has_new_destination: bool,
    /// The prefix and the opcode in APX's map, where they are not the older form's.
    opcode: Option<(Option<u8>, u8)>,
}

impl Promotion {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut promotion = Self::default();
        let mut bytes = Vec::new();
        for word in text.split([' ', ',']).filter(|word| !word.is_empty()) {
            match word {
                "evex" => promotion.has_plain = true,
                "nf" => promotion.has_no_flags = true,
                "ndd" => promotion.has_new_destination = true,
                _ => bytes.push(word),
            }
        }
        let usage = || "`apx` has `evex`, `nf` or `ndd`, and perhaps `[prefix] opcode`".to_owned();
        let bytes = bytes.into_iter().map(|word| super::encoding::sum(word, None).ok());
        promotion.opcode = match bytes.collect::<Option<Vec<_>>>().ok_or_else(usage)?[..] {
            [] => None,
            [opcode] => Some((None, opcode)),
            [prefix @ (0x66 | 0xF2 | 0xF3), opcode] => Some((Some(prefix), opcode)),
            _ => return Err(usage()),
        };
        Ok(promotion)
    }

    /// The forms that come from `older`, which need `feature` too.
    pub(super) fn forms(&self, older: &Form, feature: usize) -> Result<Vec<Form>, String> {
        let has_modrm = matches!(older.encoding.modrm, ModRm::Register | ModRm::Digit(_));
        if !has_modrm || older.encoding.space == Space::Evex {
            return Ok(Vec::new());
        }
        let mut plain = Form {
            encoding: self.encoding(&older.encoding)?,
            intrinsics: Vec::new(),
            prefixes: Vec::new(),
            needs: [&older.needs[..], &[feature]].concat(),
            ..older.clone()
        };
        plain.modes = Modes::of(&[], &plain.encoding, &plain.operands);
        let mut forms = Vec::new();
        if self.has_new_destination {
            forms.extend(with_new_destination(&plain));
        }
        if self.has_no_flags {
            forms = forms
                .iter()
                .cloned()
                .chain(forms.iter().chain([&plain]).map(without_flags))
                .collect();
        }
        if older.encoding.takes_rex2() {
            // That prefix is shorter, so only `{evex}` in a text asks for this one.
            plain.method.clear();
        }
        forms.extend(self.has_plain.then_some(plain));
        Ok(forms)
    }

    fn encoding(&self, older: &Encoding) -> Result<Encoding, String> {
        let mut encoding = Encoding { space: Space::Evex, is_apx: true, ..*older };
        if older.space == Space::Legacy {
            encoding.map = APX_MAP;
            // The prefix of `movdir64b` and its kin comes with the address.
            (encoding.mandatory, encoding.opcode) =
                self.opcode.unwrap_or((older.mandatory, older.opcode));
        } else if let Some((prefix, opcode)) = self.opcode {
            (encoding.mandatory, encoding.opcode) = (prefix, opcode);
        }
        encoding.move_size_into_pp()?;
        Ok(encoding)
    }
}

/// The form with a destination of its own, if its first operand is both source and destination.
fn with_new_destination(plain: &Form) -> Option<Form> {
    let first = plain.operands.first().filter(|it| it.access == Access::ReadWrite)?;
    let kind = Kind::Reg(first.kind.class()?);
    let destination = Operand { kind, access: Access::Write, field: Field::Vvvv, ..*first };
    let mut form = renamed(plain, |name| format!("{name}_ndd"));
    form.operands[0].access = Access::Read;
    // Without its `cl`, the text would be the older form's with a slip in the count.
    form.operands.iter_mut().for_each(|it| it.is_optional &= matches!(it.kind, Kind::Const(_)));
    form.operands.insert(0, destination);
    form.encoding.apx_bits |= NEW_DESTINATION;
    Some(form)
}

fn without_flags(plain: &Form) -> Form {
    let mut form = renamed(plain, |name| format!("nf_{name}"));
    form.flags = Flags { read: plain.flags.read, ..Flags::default() };
    form.keeps_flags = true;
    form.encoding.apx_bits |= NO_FLAGS;
    form
}

fn renamed(form: &Form, rename: impl Fn(&str) -> String) -> Form {
    let mut form = form.clone();
    let names = [&mut form.method, &mut form.sized_method].into_iter().chain(&mut form.family);
    names.filter(|name| !name.is_empty()).for_each(|name| *name = rename(name));
    form
}
