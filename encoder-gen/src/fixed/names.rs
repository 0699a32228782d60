//! Reads the kinds of operands that have names: a file's `registers`, and the folds that can be one.

use super::features::{self, Feature, Needs};
use super::row::Registers;
use crate::fold::{Fold, check_identifier};

/// A spelling, and the code that it stands for.
#[derive(Clone, Debug)]
pub struct Name {
    /// In lower case.
    pub spelling: String,
    pub code: u16,
    pub needs: Needs,
}

/// What an operand of one kind may be called.
#[derive(Clone, Debug, Default)]
pub struct NameSet {
    pub kind: String,
    /// The encoder's type for it. Without one it takes the code.
    pub ty: Option<String>,
    /// The type's documentation, if the generator is to define it.
    pub doc: Option<String>,
    /// The fold that it is made from. The first names are then those of its members, in order.
    pub fold: Option<usize>,
    pub letter: String,
    pub accepts_number: bool,
    pub names: Vec<Name>,
}

impl NameSet {
    pub(super) fn of_registers(
        kind: &str,
        row: &Registers,
        earlier: &[Self],
        features: &[Feature],
    ) -> Result<Self, String> {
        row.ty.map_or(Ok(()), check_identifier)?;
        if row.doc.is_some() && row.ty.is_none() {
            return Err(format!("`{kind}` has a `doc`, but no `type` for it to describe"));
        }
        let mut names = read_names(row, features)?;
        for included in row.include.split_whitespace() {
            let set = earlier.iter().find(|set| set.kind == included);
            let set = set.ok_or_else(|| format!("no earlier kind is called `{included}`"))?;
            names.extend_from_slice(&set.names);
        }
        if names.is_empty() {
            return Err(format!("`{kind}` has no names"));
        }
        let initial = || kind.chars().take(1).collect::<String>().to_lowercase();
        Ok(Self {
            kind: kind.into(),
            ty: row.ty.map(String::from),
            doc: row.doc.map(String::from),
            fold: None,
            letter: row.letter.map_or_else(initial, String::from),
            accepts_number: row.numbers,
            names,
        })
    }

    /// The set of a fold whose columns are a spelling, its bits, and other spellings.
    pub(super) fn of_fold(index: usize, fold: &Fold) -> Option<Self> {
        let columns = fold.members[0].values.len();
        let names = (0..columns).filter(|&column| column != 1).flat_map(|column| {
            fold.members.iter().map(move |member| {
                let code = u16::from_str_radix(&member.values.get(1)?.replace('_', ""), 2).ok()?;
                let spelling = member.values[column].to_lowercase();
                Some(Name { spelling, code, needs: Needs::new() })
            })
        });
        let names = names.collect::<Option<Vec<_>>>().filter(|names| !names.is_empty())?;
        Some(Self { kind: fold.name.clone(), fold: Some(index), names, ..Self::default() })
    }

    /// Each code once, in ascending order.
    pub(super) fn codes(&self) -> Vec<u16> {
        let mut codes: Vec<_> = self.names.iter().map(|name| name.code).collect();
        codes.sort_unstable();
        codes.dedup();
        codes
    }
}

/// An item that starts with `+` says what the names after it need.
fn read_names(row: &Registers, features: &[Feature]) -> Result<Vec<Name>, String> {
    let widths = row.widths.split_whitespace().map(|width| width.parse().ok().filter(|&n| n <= 16));
    let widths: Vec<u32> = widths.collect::<Option<_>>().ok_or("`widths` are numbers up to 16")?;
    let (mut names, mut heading) = (Vec::new(), Needs::new());
    for item in row.names.split_whitespace() {
        let (family, needs) = item.split_once('+').unwrap_or((item, ""));
        let needs = features::needs(features, needs)?;
        if family.is_empty() {
            heading = needs;
            continue;
        }
        let needs = features::sorted([&heading[..], &needs].concat());
        let members = read_family(family, &widths)
            .ok_or_else(|| format!("`{item}` is neither `name=code` nor `prefix0..31`"))?;
        let name = |(spelling, code)| Name { spelling, code, needs: needs.clone() };
        names.extend(members.into_iter().map(name));
    }
    Ok(names)
}

/// Reads `xzr=31`, `x0..30`, whose numbers are their codes, or `bvr0..15_el1=2.0.0.0.4*8`, whose codes
/// start there and go up in steps.
fn read_family(text: &str, widths: &[u32]) -> Option<Vec<(String, u16)>> {
    let text = text.to_lowercase();
    let (spelling, code) = text.split_once('=').map_or((&*text, None), |it| (it.0, Some(it.1)));
    let Some((first, last)) = spelling.split_once("..") else {
        return Some(vec![(spelling.into(), read_code(code?, widths)?)]);
    };
    let prefix = first.trim_end_matches(|c: char| c.is_ascii_digit());
    let suffix = last.trim_start_matches(|c: char| c.is_ascii_digit());
    // Leading zeros stay.
    let digits = first.len() - prefix.len();
    let first: u16 = first[prefix.len()..].parse().ok()?;
    let last: u16 = last[..last.len() - suffix.len()].parse().ok()?;
    let (base, step): (u16, u16) = match code.map(|it| it.split_once('*').unwrap_or((it, "1"))) {
        Some((base, step)) => (read_code(base, widths)?, step.parse().ok()?),
        None => (first, 1),
    };
    let member = |number: u16| {
        let code = base.checked_add((number - first).checked_mul(step)?)?;
        Some((format!("{prefix}{number:0digits$}{suffix}"), code))
    };
    (first..=last).map(member).collect()
}

fn read_code(text: &str, widths: &[u32]) -> Option<u16> {
    if !text.contains('.') {
        return text.parse().ok();
    }
    let parts: Vec<_> = text.split('.').collect();
    let code = parts.iter().zip(widths).try_fold(0_u16, |code, (part, &width)| {
        let part = part.parse::<u32>().ok().filter(|part| part >> width == 0)?;
        (u32::from(code) << width | part).try_into().ok()
    });
    code.filter(|_| parts.len() == widths.len())
}
