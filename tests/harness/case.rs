//! Finds the files that are tests, and reads the settings in their comments.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Failed, Trial};
use rcc_tests::toolchain::{self, Target};

/// One test file.
#[derive(Clone)]
pub struct Case {
    /// Such as `c/bitfields/promotes-to-int`.
    pub name: String,
    pub path: PathBuf,
    pub text: String,
}

impl Case {
    /// The files in `folder` and its subfolders that have `suffix` and no other dot in their name.
    /// A folder called `NAME.files` belongs to a test, and is not searched.
    pub fn find(folder: &Path, suffix: &str) -> Result<Vec<Self>, Failed> {
        let mut cases = Vec::new();
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        collect(folder, &name, suffix, &mut cases)
            .map_err(|error| format!("{}: {error}", folder.display()))?;
        cases.retain(|case| case.setting("long").is_none() || toolchain::wants_long_tests());
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(cases)
    }

    /// The value of a line like `// flags: -std=c99` or `# long: builds SQLite`.
    pub fn setting(&self, key: &str) -> Option<&str> {
        self.text.lines().find_map(|line| {
            let comment = ["// ", "/* ", "# "].iter().find_map(|start| line.strip_prefix(start))?;
            Some(comment.strip_prefix(key)?.strip_prefix(':')?.trim_end_matches("*/").trim())
        })
    }

    /// Whether `value` is in the list of the setting `key`, if there is such a setting.
    pub fn allows(&self, key: &str, value: &str) -> bool {
        self.setting(key).is_none_or(|list| list.split(' ').any(|item| item == value))
    }

    /// Those of the selected targets that the test is for.
    pub fn targets(&self) -> Result<Vec<Target>, Failed> {
        for name in self.setting("targets").unwrap_or_default().split_whitespace() {
            Target::named(name).map_err(|error| format!("{}: {error}", self.name))?;
        }
        let selected = Target::selected()?.into_iter();
        Ok(selected.filter(|target| self.allows("targets", target.name)).collect())
    }

    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.setting("flags").unwrap_or_default().split_whitespace()
    }

    /// The file `NAME.suffix` beside the test, if there is one.
    pub fn companion(&self, suffix: &str) -> Option<PathBuf> {
        Some(self.path.with_extension(suffix)).filter(|path| path.exists())
    }

    pub fn trial(self, check: impl FnOnce(&Self) -> Result<(), Failed> + Send + 'static) -> Trial {
        Trial::test(self.name.clone(), move || check(&self))
    }
}

fn collect(
    folder: &Path,
    prefix: &str,
    suffix: &str,
    cases: &mut Vec<Case>,
) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("{prefix}/{stem}");
        if path.is_dir() && path.extension().is_none_or(|extension| extension != "files") {
            collect(&path, &name, suffix, cases)?;
        } else if path.extension().is_some_and(|found| found == suffix) && !stem.contains('.') {
            let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
            cases.push(Case { name, path, text });
        }
    }
    Ok(())
}

/// Fails with a diff unless the texts are equal.
pub fn expect_same(actual: &str, expected: &str) -> Result<(), Failed> {
    if actual == expected {
        return Ok(());
    }
    let diff = pretty_assertions::StrComparison::new(actual, expected);
    Err(format!("the actual text (left) is not the expected one (right)\n{diff}").into())
}
