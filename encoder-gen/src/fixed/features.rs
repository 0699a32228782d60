//! Reads the optional features of an architecture's processors, and what rows need of them.

use super::row::File;
use crate::fold::check_identifier;
use crate::source::{Blame, Fault};

/// The most features that a set in `rcc-isa` has room for.
pub(super) const MAX_FEATURES: usize = 256;

/// Indices of features, in ascending order.
pub type Needs = Vec<usize>;

#[derive(Clone, Debug)]
pub struct Feature {
    /// As llvm-mc's `-mattr` has it.
    pub name: String,
    pub doc: String,
    /// The features that every processor with this one has, as the table gives them.
    pub implies: Needs,
}

impl Feature {
    /// Its member of the generated enum: `Sve2Aes` for `sve2-aes`, and `V8_1a` for `v8.1a`.
    pub(super) fn variant(&self) -> String {
        let words = self.name.split('-').flat_map(|word| {
            let mut letters = word.chars();
            letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters)
        });
        words.collect::<String>().replace('.', "_")
    }
}

pub(super) fn read<'a>(files: &[&File<'a>], report: &mut impl FnMut(Fault<'a>)) -> Vec<Feature> {
    let mut features = Vec::<Feature>::new();
    for &(name, doc) in files.iter().flat_map(|file| &file.features.0) {
        let feature = Feature { name: name.into(), doc: doc.into(), implies: Needs::new() };
        match check_new(&features, &feature).blame(name) {
            Ok(()) => features.push(feature),
            Err(fault) => report(fault),
        }
    }
    for &(name, implied) in files.iter().flat_map(|file| &file.implies.0) {
        match (find(&features, name).blame(name), needs(&features, implied).blame(implied)) {
            (Ok(index), Ok(implied)) => features[index].implies.extend(implied),
            (Err(fault), _) | (_, Err(fault)) => report(fault),
        }
    }
    features
}

fn check_new(earlier: &[Feature], feature: &Feature) -> Result<(), String> {
    let variant = feature.variant();
    if earlier.iter().any(|other| other.variant() == variant) {
        return Err(format!("the feature `{}` is defined twice", feature.name));
    }
    if earlier.len() == MAX_FEATURES {
        return Err(format!("there are more than {MAX_FEATURES} features"));
    }
    check_identifier(&variant)
}

fn find(features: &[Feature], name: &str) -> Result<usize, String> {
    let index = features.iter().position(|feature| feature.name == name);
    index.ok_or_else(|| format!("no file's `features` has `{name}`"))
}

/// Reads names that are separated by spaces, commas or plus signs.
pub(super) fn needs(features: &[Feature], text: &str) -> Result<Needs, String> {
    let names = text.split([',', '+']).flat_map(str::split_whitespace);
    names.map(|name| find(features, name)).collect::<Result<_, _>>().map(sorted)
}

pub(super) fn sorted(mut needs: Needs) -> Needs {
    needs.sort_unstable();
    needs.dedup();
    needs
}

/// `needs`, and all that they imply.
pub(super) fn closure(features: &[Feature], needs: &[usize]) -> Needs {
    let (mut all, mut pending) = (Needs::new(), needs.to_vec());
    while let Some(feature) = pending.pop() {
        if !all.contains(&feature) {
            all.push(feature);
            pending.extend(&features[feature].implies);
        }
    }
    sorted(all)
}
