//! What the checks are told beside the tables, in `facts/ARCH.ron`: the meanings of names, spellings
//! to try on the oracles, and where an oracle is known to be wrong or silent.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::Path;
use std::{fs, io};

use regex_lite::Regex;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::oracle::Verdict;
use crate::{fixed, x86_64};

pub struct Facts {
    pub x86_64: x86_64::Facts,
    pub fixed: BTreeMap<&'static str, fixed::Facts>,
}

impl Facts {
    pub fn load() -> io::Result<Self> {
        let fixed = ["aarch64", "powerpc"].into_iter().map(|arch| Ok((arch, read(arch)?)));
        Ok(Self { x86_64: read("x86_64")?, fixed: fixed.collect::<io::Result<_>>()? })
    }
}

fn read<T: DeserializeOwned>(arch: &str) -> io::Result<T> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("facts").join(arch).with_extension("ron");
    let in_file =
        |error: &dyn std::fmt::Display| io::Error::other(format!("{}:{error}", path.display()));
    ron::from_str(&fs::read_to_string(&path).map_err(|it| in_file(&it))?).map_err(|it| in_file(&it))
}

/// A regular expression. A line break and the spaces after it are not part of it.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = regex_lite::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let lines = text.split('\n').enumerate();
        let joined: String =
            lines.map(|(at, it)| if at > 0 { it.trim_start() } else { it }).collect();
        Regex::new(&joined).map(Self)
    }
}

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        &self.0
    }
}

/// For each aspect of an instruction, the complaints that an oracle makes without good cause.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Gaps(BTreeMap<String, Pattern>);

impl Gaps {
    /// Fails with `complaint`, unless that is a known one.
    pub fn object(&self, aspect: &str, complaint: String) -> Verdict {
        match self.0.get(aspect) {
            Some(known) if known.is_match(&complaint) => Ok(()),
            _ => Err(format!("{aspect}: {complaint}")),
        }
    }
}

/// Words with spaces between them. `a{b,c}` stands for `ab` and `ac`.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct Words(Vec<String>);

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|it| it == word)
    }
}

impl From<String> for Words {
    fn from(text: String) -> Self {
        Self(text.split_whitespace().flat_map(expand).collect())
    }
}

impl Deref for Words {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

fn expand(word: &str) -> Vec<String> {
    let parts =
        word.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (choices, after))) = parts else { return vec![word.into()] };
    choices.split(',').flat_map(|choice| expand(&format!("{before}{choice}{after}"))).collect()
}
