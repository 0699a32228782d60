//! `--mutate`: measures the checks, by making mistakes in the tables and counting those caught.

#[cfg(test)]
mod corruptions;
mod mutant;
mod reword;
mod syntax;
mod trial;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Mutex;
use std::{fs, io};

use fastrand::Rng;
use rcc_encoder_gen::Tables;

use self::mutant::{File, Mutant, Sites};
use self::trial::{Bench, Fate};
use crate::facts::Facts;
use crate::proof;
use crate::report::{Options, Report, in_parallel};

/// Their tables are all in memory at once.
const MUTANTS_PER_BATCH: usize = 48;
/// After this many draws in a row that give nothing new, the tables have no more mutants.
const MOST_REPEATS: usize = 10_000;

/// Tries mutants until `wanted` of them have loaded and altered something. A survivor is a failure.
pub fn run(folder: &Path, facts: &Facts, wanted: usize, options: &Options) -> io::Result<Report> {
    let tables = Tables::load(&[folder]).map_err(io::Error::other)?;
    let files = read(folder)?;
    let is_wanted = |file: &File| options.selects(&[&file.arch], &file.path);
    let sites = Sites::new(&files, is_wanted);
    if sites.field_count() == 0 {
        return Err(io::Error::other("no architecture or table has such a name"));
    }
    let (originals, report) = (proof::all(&tables, facts)?, Report::default());
    let bench = Bench::new(&files, &originals, facts);
    let (mut rng, mut seen) = (Rng::with_seed(options.seed), HashSet::new());
    let mut tried = Vec::new();
    let counts = |(_, fate): &&(Mutant, Fate)| matches!(fate, Fate::Caught(_) | Fate::Survived);
    while let missing @ 1.. = wanted - tried.iter().filter(counts).count() {
        let mut draw = || {
            let mut draws = (0..MOST_REPEATS).map(|_| sites.draw(&mut rng));
            let new = draws.find(|mutant| seen.insert(mutant.clone()));
            new.ok_or_else(|| io::Error::other("the tables do not have that many mutants"))
        };
        // More than are missing, since some will not count; the surplus is dropped.
        let mutants = (0..2 * missing + 8).map(|_| draw());
        let mutants = mutants.collect::<io::Result<Vec<_>>>()?;
        let mut left = missing;
        let fates = try_in_batches(&bench, &mutants)?;
        for outcome in mutants.into_iter().zip(fates) {
            if left > 0 {
                left -= usize::from(counts(&&outcome));
                tried.push(outcome);
            }
        }
    }
    summarise(&tried, &files, sites.field_count(), &report);
    Ok(report)
}

fn read(folder: &Path) -> io::Result<Vec<File>> {
    let paths = fs::read_dir(folder)?.map(|entry| entry.map(|it| it.path()));
    let paths = paths.collect::<io::Result<BTreeSet<_>>>()?;
    let tables = paths.iter().filter(|path| path.extension().is_some_and(|it| it == "ron"));
    tables.map(|path| File::read(path)).collect()
}

/// A batch has mutants of one architecture as far as it can, so that it needs few tools.
fn try_in_batches(bench: &Bench<'_>, mutants: &[Mutant]) -> io::Result<Vec<Fate>> {
    let mut order = Vec::from_iter(0..mutants.len());
    order.sort_by_key(|&index| mutants[index].file);
    let fates = Mutex::new(BTreeMap::new());
    let size = MUTANTS_PER_BATCH.min(mutants.len().div_ceil(2));
    in_parallel("mutants", &Vec::from_iter(order.chunks(size)), |batch| {
        let own = bench.try_all(&Vec::from_iter(batch.iter().map(|&it| mutants[it].clone())))?;
        fates.lock().expect("no check has panicked").extend(batch.iter().copied().zip(own));
        Ok(())
    })?;
    Ok(fates.into_inner().expect("no check has panicked").into_values().collect())
}

fn summarise(tried: &[(Mutant, Fate)], files: &[File], field_count: usize, report: &Report) {
    // For each check, the mutants that it caught, and those that no other caught.
    let mut by_check: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    let mut by_arch: BTreeMap<&str, usize> = BTreeMap::new();
    let titles = ["refused on loading", "without effect", "caught", "survived"];
    titles.iter().for_each(|title| report.count(title, 0));
    for (mutant, fate) in tried {
        let title = match fate {
            Fate::Refused => titles[0],
            Fate::WithoutEffect => titles[1],
            Fate::Caught(checks) => {
                for check in checks {
                    let (all, alone) = by_check.entry(check).or_default();
                    (*all, *alone) = (*all + 1, *alone + usize::from(checks.len() == 1));
                }
                *by_arch.entry(&files[mutant.file].arch).or_default() += 1;
                titles[2]
            }
            Fate::Survived => {
                let description = mutant.describe(files).to_string();
                report.fail(&description, format!("survived: {description}"));
                titles[3]
            }
        };
        report.count(title, 1);
    }
    let fields = tried.iter().map(|(mutant, _)| (&files[mutant.file].arch, &mutant.field));
    let checks = by_check.iter().map(|(check, (all, alone))| format!("{check} {all} ({alone})"));
    let archs = by_arch.iter().map(|(arch, count)| format!("{arch} {count}"));
    report.note(format!("fields mutated: {} of {field_count}", BTreeSet::from_iter(fields).len()));
    report.note(format!("caught in: {}", Vec::from_iter(archs).join(", ")));
    report.note(format!("caught by (and by it alone): {}", Vec::from_iter(checks).join(", ")));
}
