//! Finds out whether the checks catch mutants.
//!
//! The comparison with the unmutated tables only tells which forms to check. A mutant is caught if a
//! check of an ordinary run fails on it, and holds for the same rows without the mutation.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::OnceLock;
use std::{fs, io};

use rcc_encoder_gen::Tables;

use super::mutant::{File, Mutant};
use crate::facts::Facts;
use crate::oracle::Oracles;
use crate::proof::{self, Proof};
use crate::report::Report;

/// Most mutants fail on the first few of the forms that they change.
const FIRST_FORMS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// By `encoder-gen check`.
    Refused,
    WithoutEffect,
    /// By these checks.
    Caught(BTreeSet<&'static str>),
    Survived,
}

/// The unmutated tables, against which mutants are tried.
pub(super) struct Bench<'a> {
    files: &'a [File],
    originals: &'a [Box<dyn Proof + 'a>],
    facts: &'a Facts,
    /// Those of all forms of each original.
    behaviours: Vec<OnceLock<Behaviours>>,
}

/// Forms, each with a hash of what the tables say of it.
type Behaviours = Vec<(usize, u64)>;

/// Tables with or without a mutation, and the forms in which they differ from their counterpart.
struct Side<'a> {
    proof: &'a dyn Proof,
    changed: Vec<usize>,
    /// The mnemonics and the rows of the changed forms on either side.
    mnemonics: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    FirstForms,
    /// The changed forms, those with their mnemonics or of their rows, and the tables as a whole.
    Relatives,
}

impl<'a> Bench<'a> {
    pub(super) fn new(
        files: &'a [File],
        originals: &'a [Box<dyn Proof + 'a>],
        facts: &'a Facts,
    ) -> Self {
        Self {
            files,
            originals,
            facts,
            behaviours: originals.iter().map(|_| OnceLock::new()).collect(),
        }
    }
}

impl Bench<'_> {
    pub(super) fn try_all(&self, mutants: &[Mutant]) -> io::Result<Vec<Fate>> {
        let loaded = mutants.iter().map(|mutant| self.load(mutant));
        let loaded = loaded.collect::<io::Result<Vec<_>>>()?;
        let proofs = loaded.iter().map(|tables| match tables {
            Some(tables) => Ok(proof::all(tables, self.facts)?.pop()),
            None => Ok(None),
        });
        let proofs = proofs.collect::<io::Result<Vec<_>>>()?;
        let mut fates = vec![Fate::Refused; mutants.len()];
        let mut open = Vec::new();
        for (index, (mutant, proof)) in mutants.iter().zip(&proofs).enumerate() {
            let Some(proof) = proof else { continue };
            let sides = self.compare(mutant, proof.as_ref());
            let has_effect = sides.iter().any(|side| !side.changed.is_empty());
            fates[index] = if has_effect { Fate::Survived } else { Fate::WithoutEffect };
            open.extend(has_effect.then_some((index, sides)));
        }
        for reach in [Reach::FirstForms, Reach::Relatives] {
            let mutated = open.iter().map(|(_, [_, mutated])| (mutated, None));
            let failed = self.failing(mutated, reach)?;
            let originals = open.iter().zip(&failed).map(|((_, [it, _]), names)| (it, Some(names)));
            let failed_anyway = self.failing(originals, reach)?;
            for (((index, _), failed), anyway) in open.iter().zip(&failed).zip(&failed_anyway) {
                if !failed.is_subset(anyway) {
                    fates[*index] = Fate::Caught(failed - anyway);
                }
            }
            open.retain(|(index, _)| fates[*index] == Fate::Survived);
            if reach == Reach::FirstForms {
                for (index, [original, mutated]) in &open {
                    let forms = original.forms(reach).into_iter();
                    let patterns =
                        Vec::from_iter(forms.filter_map(|it| original.proof.pattern(it)));
                    if !mutated.proof.sweep_within(&patterns)?
                        && original.proof.sweep_within(&patterns)?
                    {
                        fates[*index] = Fate::Caught(["sweep"].into());
                    }
                }
                open.retain(|(index, _)| fates[*index] == Fate::Survived);
            }
        }
        for (index, _) in open {
            let folder = self.files[mutants[index].file].path.parent().unwrap_or(Path::new(""));
            if loaded[index].as_ref().is_some_and(|it| it.check_buildable(folder).is_err()) {
                fates[index] = Fate::Refused;
            }
        }
        Ok(fates)
    }

    /// The tables of the mutant's architecture, unless they are refused.
    fn load(&self, mutant: &Mutant) -> io::Result<Option<Tables>> {
        let (folder, own) = (tempfile::tempdir()?, &self.files[mutant.file]);
        let files = || self.files.iter().filter(|file| file.arch == own.arch);
        let copy = |file: &File| folder.path().join(file.path.file_name().unwrap_or_default());
        let text = mutant.text(self.files);
        // Most mutants are refused, and a row on its own shows that much sooner.
        if let Some(row) = own.row_at(mutant.span.start) {
            files().try_for_each(|file| fs::write(copy(file), file.outline("")))?;
            let loads = |row: &str| {
                fs::write(copy(own), own.outline(row)).map(|()| Tables::load(&[&folder]).is_ok())
            };
            let end = row.end + text.len() - own.text.len();
            if !loads(&text[row.start..end])? && loads(&own.text[row])? {
                return Ok(None);
            }
        }
        fs::write(copy(own), text)?;
        let paths =
            files().map(|file| if file.path == own.path { copy(own) } else { file.path.clone() });
        Ok(Tables::load(&Vec::from_iter(paths)).ok())
    }

    /// The original side and the mutated one.
    fn compare<'a>(&'a self, mutant: &Mutant, mutated: &'a dyn Proof) -> [Side<'a>; 2] {
        let file = &self.files[mutant.file];
        let at = self.originals.iter().position(|it| it.arch() == file.arch);
        let at = at.expect("each table has an architecture");
        let original = self.originals[at].as_ref();
        let lines = |text: &str| text.matches('\n').count();
        let (removed, added) = (lines(&file.text[mutant.span.clone()]), lines(&mutant.replacement));
        let row = file.row_at(mutant.span.start);
        let row = row.map(|row| (file.line_at(row.start), file.line_at(row.end)));
        let sides = [(original, removed), (mutated, added)].map(|(proof, own)| {
            let lines = row.map(|(first, last)| first..=last + own - removed);
            let is_whole_original = row.is_none() && std::ptr::addr_eq(proof, original);
            match is_whole_original {
                true => {
                    self.behaviours[at].get_or_init(|| behaviours(proof, &file.path, None)).clone()
                }
                false => behaviours(proof, &file.path, lines),
            }
        });
        let changed = [0, 1].map(|side| {
            let others: HashSet<_> = sides[1 - side].iter().map(|(_, it)| it).collect();
            let own = sides[side].iter().filter(|(_, it)| !others.contains(it));
            Vec::from_iter(own.map(|(form, _)| *form))
        });
        let proofs = [original, mutated];
        let names =
            |side: usize| changed[side].iter().map(move |&it| proofs[side].outline(it).1[0]);
        let mnemonics: HashSet<String> = names(0).chain(names(1)).map(String::from).collect();
        let rows: HashSet<_> = (0..2)
            .flat_map(|side| changed[side].iter().map(move |&it| row_of(proofs[side], it)))
            .collect();
        // A form that is lost is missed by the others of its row.
        let of_rows = (0..original.form_count()).filter(|&it| rows.contains(&row_of(original, it)));
        let of_rows = of_rows.map(|form| original.outline(form).1[0].to_owned());
        let mnemonics: HashSet<_> = of_rows.chain(mnemonics).collect();
        [0, 1].map(|side| Side {
            proof: proofs[side],
            changed: changed[side].clone(),
            mnemonics: mnemonics.clone(),
        })
    }

    /// For each side, the names of the checks that fail, of all or of the given ones.
    fn failing<'a>(
        &self,
        sides: impl Iterator<Item = (&'a Side<'a>, Option<&'a BTreeSet<&'static str>>)>,
        reach: Reach,
    ) -> io::Result<Vec<BTreeSet<&'static str>>> {
        let oracles = Oracles::default();
        let (mut failed, mut owners, mut tasks) = (Vec::new(), Vec::new(), Vec::new());
        for (side, wanted) in sides {
            let forms = side.forms(reach).into_iter();
            let mut checks =
                Vec::from_iter(forms.flat_map(|it| side.proof.checks_of_form(it, &oracles)));
            if reach == Reach::Relatives {
                checks.extend(side.proof.checks_of_whole(&oracles));
            }
            checks.retain(|(name, _)| wanted.is_none_or(|names| names.contains(name)));
            for (name, task) in checks {
                owners.push((failed.len(), name));
                tasks.push(task);
            }
            failed.push(BTreeSet::new());
        }
        for ((side, name), verdict) in
            owners.into_iter().zip(oracles.run(tasks, &Report::default())?)
        {
            failed[side].extend(verdict.is_err().then_some(name));
        }
        Ok(failed)
    }
}

impl Side<'_> {
    fn forms(&self, reach: Reach) -> Vec<usize> {
        if reach == Reach::FirstForms {
            let step = self.changed.len().div_ceil(FIRST_FORMS).max(1);
            return self.changed.iter().copied().step_by(step).collect();
        }
        let is_related = |&form: &usize| self.mnemonics.contains(self.proof.outline(form).1[0]);
        (0..self.proof.form_count()).filter(is_related).collect()
    }
}

fn row_of(proof: &dyn Proof, form: usize) -> (Option<&std::ffi::OsStr>, usize) {
    let at = proof.outline(form).0;
    (at.path.file_name(), at.line)
}

/// What the tables say of the forms in these lines of a table, or else of all forms.
fn behaviours(proof: &dyn Proof, table: &Path, lines: Option<RangeInclusive<usize>>) -> Behaviours {
    let is_within = |&form: &usize| {
        let (name, line) = row_of(proof, form);
        lines.as_ref().is_none_or(|lines| lines.contains(&line) && name == table.file_name())
    };
    let hash = |form| BuildHasherDefault::<DefaultHasher>::new().hash_one(proof.behaviour(form));
    (0..proof.form_count()).filter(is_within).map(|form| (form, hash(form))).collect()
}
