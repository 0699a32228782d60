//! The spellings of Go's assembler: a rule, and the exceptions that a table's `go` lists.

use std::collections::{HashMap, HashSet};

use serde_derive::Deserialize;

use super::effects::list;
use super::{File, Form, Kind, Mode, Table};
use crate::fold::{Bindings, Fold, check_identifier};
use crate::schema::Pairs;
use crate::source::{Blame, Errors, Fault, Sources};

const MAX_OPERANDS: usize = 4;

/// The exceptions as they are written.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Exceptions<'a> {
    #[serde(borrow, default)]
    names: Pairs<'a, &'a str>,
    #[serde(borrow, default)]
    missing: Vec<&'a str>,
    #[serde(borrow, default)]
    missing_features: Vec<&'a str>,
}

/// One of Go's operands.
#[derive(Clone, Copy, Debug)]
pub enum Slot {
    /// The form's own at this index.
    Operand(usize),
    /// The same, but an 8-bit immediate there is written with a sign.
    Signed(usize),
    /// An x87 register that the form only implies.
    Stack(usize),
}

/// How Go writes one form.
#[derive(Clone, Default)]
pub struct Spelling {
    /// In lower case. There are none if Go lacks the form.
    pub names: Vec<String>,
    pub slots: Vec<Slot>,
}

/// An unfolded exception: its text in the table, and what follows the key.
type Exception<'a> = (&'a str, String);

/// The spelling of each form.
pub(super) fn spell(
    table: &Table,
    sources: &Sources,
    files: &[File<'_>],
    errors: &mut Errors,
) -> Vec<Spelling> {
    let mut exceptions = HashMap::new();
    for go in files.iter().map(|file| &file.go) {
        let missing = go.missing.iter().map(|key| (*key, &key[..0]));
        for (key, value) in go.names.0.iter().copied().chain(missing) {
            if let Err(fault) = unfold(&table.folds, key, value, &mut exceptions) {
                sources.report(errors, fault);
            }
        }
    }
    let missing_features = missing_features(table, sources, files, errors);
    let mut unused: HashSet<_> = exceptions.keys().collect();
    let mut spell_form = |form: &Form| {
        let is_beyond_go = form.operands.len() > MAX_OPERANDS || !form.modes.has(Mode::Bits64);
        if is_beyond_go || form.needs.iter().any(|feature| missing_features.contains(feature)) {
            return Spelling::default();
        }
        let found = [&form.to_string(), &form.att].map(|key| exceptions.get_key_value(key));
        let Some((key, (place, value))) = found.into_iter().flatten().next() else {
            return Spelling { names: vec![form.att.clone()], slots: usual_slots(form) };
        };
        unused.remove(key);
        parse(value, form)
            .blame(place)
            .map_err(|fault| sources.report(errors, fault))
            .unwrap_or_default()
    };
    let spellings = table.forms.iter().map(&mut spell_form).collect();
    for key in unused {
        errors.add(
            sources.locate(exceptions[key].0),
            format!("`{key}` is no AT&T mnemonic and no form"),
        );
    }
    spellings
}

/// The indices of the features of which Go has no instruction.
fn missing_features(
    table: &Table,
    sources: &Sources,
    files: &[File<'_>],
    errors: &mut Errors,
) -> HashSet<usize> {
    let names = files.iter().flat_map(|file| &file.go.missing_features);
    let index = |name: &&str| {
        let found = table.features.iter().position(|(feature, _)| feature == name);
        if found.is_none() {
            errors.add(sources.locate(name), format!("`{name}` is in no table's `features`"));
        }
        found
    };
    names.filter_map(index).collect()
}

fn unfold<'a>(
    folds: &[Fold],
    key: &'a str,
    value: &'a str,
    exceptions: &mut HashMap<String, Exception<'a>>,
) -> Result<(), Fault<'a>> {
    for bindings in Bindings::default().unfold(folds, &[key]) {
        let filled = bindings.fill(value).blame(value)?.to_lowercase();
        if exceptions.insert(bindings.fill(key).blame(key)?, (key, filled)).is_some() {
            return Err(format!("`{key}` has a Go spelling already")).blame(key);
        }
    }
    Ok(())
}

pub fn usual_slots(form: &Form) -> Vec<Slot> {
    let is_string = form.operands.iter().any(|it| matches!(it.kind, Kind::Indirect(..)));
    (0..if is_string { 0 } else { form.operands.len() }).rev().map(Slot::Operand).collect()
}

fn parse(text: &str, form: &Form) -> Result<Spelling, String> {
    let (names, slots) = match text.split_once(':') {
        Some((names, slots)) => (names, parse_slots(slots, form)?),
        None => (text, usual_slots(form)),
    };
    let names = names.split_whitespace().map(|name| check_identifier(name).map(|()| name.into()));
    Ok(Spelling { names: names.collect::<Result<_, _>>()?, slots })
}

fn parse_slots(text: &str, form: &Form) -> Result<Vec<Slot>, String> {
    let slot = |word: &str| match (word, word.parse::<isize>()) {
        ("f0", _) => Ok(Slot::Stack(0)),
        ("f1", _) => Ok(Slot::Stack(1)),
        (_, Ok(position)) if (1..=form.operands.len()).contains(&position.unsigned_abs()) => {
            let index = position.unsigned_abs() - 1;
            Ok(if position < 0 { Slot::Signed(index) } else { Slot::Operand(index) })
        }
        _ => Err(format!("`{word}` is not F0, F1 or the position of an operand of `{form}`")),
    };
    let slots = list(text).map(slot).collect::<Result<Vec<_>, _>>()?;
    if slots.len() > MAX_OPERANDS {
        return Err("an instruction has at most four operands".into());
    }
    for (index, operand) in form.operands.iter().enumerate() {
        let is_given = slots
            .iter()
            .any(|slot| matches!(*slot, Slot::Operand(it) | Slot::Signed(it) if it == index));
        if !is_given
            && !matches!(operand.kind, Kind::Fixed(..) | Kind::Const(_) | Kind::Indirect(..))
        {
            return Err(format!("operand {} of `{form}` is left out", index + 1));
        }
    }
    Ok(slots)
}

impl Spelling {
    /// The slots as `rcc-isa` reads them: four bits each, the first lowest, up to a zero.
    pub(super) fn packed_slots(&self) -> usize {
        let code = |slot: &Slot| match *slot {
            Slot::Operand(index) => 1 + index,
            Slot::Signed(index) => 1 + MAX_OPERANDS + index,
            Slot::Stack(number) => 1 + 2 * MAX_OPERANDS + number,
        };
        self.slots.iter().rev().fold(0, |packed, slot| packed << 4 | code(slot))
    }
}
