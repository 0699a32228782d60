//! Draws mutants: tables in which one field of one row, fold, register list or exception differs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use fastrand::Rng;

use super::reword::{exchange, reword};
use super::syntax::{self, Entry, Node, Span};

/// Fields that say which table this is, or that only describe.
const FIXED: [&str; 3] = ["schema", "arch", "doc"];
/// Half the time, words are borrowed from one of this many places on either side.
const NEARBY: usize = 4;
const WORDS_SHOWN: usize = 16;

/// The text of one table.
pub(super) struct File {
    pub path: PathBuf,
    pub text: String,
    pub arch: String,
    root: Node,
}

impl File {
    pub(super) fn read(path: &Path) -> io::Result<Self> {
        let text =
            String::from_utf8_lossy(&fs::read(path)?).trim_start_matches('\u{feff}').to_owned();
        let root = syntax::parse(&text);
        let root =
            root.ok_or_else(|| io::Error::other(format!("{} is not RON", path.display())))?;
        let mut file = Self { path: path.into(), text, arch: "x86_64".into(), root };
        if let Some(arch) = file.field(&file.root, "arch") {
            file.arch = file.text[arch.value.span.clone()].trim_matches('"').into();
        }
        Ok(file)
    }

    /// The name of the structure's field that `entry` is, if it is one.
    fn name_of(&self, entry: &Entry) -> Option<&str> {
        Some(&self.text[entry.key.clone()?]).filter(|key| !key.starts_with('"'))
    }

    fn field<'n>(&self, node: &'n Node, name: &str) -> Option<&'n Entry> {
        node.entries.iter().flatten().find(|entry| self.name_of(entry) == Some(name))
    }

    /// The row that holds `offset`.
    pub(super) fn row_at(&self, offset: usize) -> Option<Span> {
        let rows = self.field(&self.root, "rows")?.value.entries.iter().flatten();
        rows.map(|row| row.span.clone()).find(|row| row.contains(&offset))
    }

    /// The table with `row` for its rows, and without exceptions for Go.
    pub(super) fn outline(&self, row: &str) -> String {
        let mut text = self.text.clone();
        let entries = self.root.entries.iter().flatten().rev();
        for entry in entries {
            match self.name_of(entry) {
                Some("go") => text.replace_range(entry.span.clone(), ""),
                Some("rows") => text.replace_range(entry.value.span.clone(), &format!("[{}]", row)),
                _ => {}
            }
        }
        text
    }

    pub(super) fn line_at(&self, offset: usize) -> usize {
        1 + self.text[..offset].matches('\n').count()
    }
}

/// One change to one table.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Mutant {
    /// The index of the table.
    pub file: usize,
    pub span: Span,
    pub replacement: String,
    /// The field, such as `rows.args`.
    pub field: String,
}

impl Mutant {
    pub(super) fn text(&self, files: &[File]) -> String {
        let text = &files[self.file].text;
        [&text[..self.span.start], &self.replacement, &text[self.span.end..]].concat()
    }

    pub(super) fn describe(&self, files: &[File]) -> impl fmt::Display {
        let file = &files[self.file];
        let [old, new] = [&file.text[self.span.clone()], &self.replacement]
            .map(|text| Vec::from_iter(text.split_whitespace()));
        // Of a long list, only the words from the first change on.
        let same = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let start = if old.len() > WORDS_SHOWN { same } else { 0 };
        let [old, new] =
            [old, new].map(|it| it[start..it.len().min(start + WORDS_SHOWN)].join(" "));
        let (path, line) = (file.path.display(), file.line_at(self.span.start));
        format!("{path}:{line}: {}: `{old}` becomes `{new}`", self.field)
    }
}

/// An entry that can be changed, among those of its brackets.
#[derive(Clone, Copy)]
struct Site<'f> {
    file: usize,
    parent: &'f Node,
    entry: &'f Entry,
}

/// Every place in the tables, by architecture and field.
pub(super) struct Sites<'f> {
    files: &'f [File],
    fields: BTreeMap<(&'f str, String), Vec<Site<'f>>>,
    /// Every structure, by architecture and the field that holds it.
    structures: BTreeMap<(&'f str, String), Vec<(usize, &'f Node)>>,
}

impl<'f> Sites<'f> {
    pub(super) fn new(files: &'f [File], is_wanted: impl Fn(&File) -> bool) -> Self {
        let mut sites = Self { files, fields: BTreeMap::new(), structures: BTreeMap::new() };
        for (index, file) in files.iter().enumerate().filter(|(_, file)| is_wanted(file)) {
            sites.collect(index, &file.root, "");
        }
        sites
    }

    pub(super) fn field_count(&self) -> usize {
        self.fields.len()
    }

    fn collect(&mut self, index: usize, parent: &'f Node, path: &str) {
        let file = &self.files[index];
        let entries = parent.entries.as_deref().unwrap_or_default();
        if entries.iter().any(|entry| file.name_of(entry).is_some()) {
            self.structures.entry((&file.arch, path.into())).or_default().push((index, parent));
        }
        for entry in entries {
            let name = file.name_of(entry);
            if name.is_some_and(|name| FIXED.contains(&name)) {
                continue;
            }
            let path = name.map_or(path.into(), |name| format!("{path}.{name}"));
            let path = path.trim_start_matches('.');
            // A whole row, fold or section is not one field.
            let inner = entry.value.entries.as_deref().unwrap_or_default();
            let is_section = !inner.is_empty() && parent.span == file.root.span;
            if !is_section && inner.iter().all(|it| file.name_of(it).is_none()) {
                let site = Site { file: index, parent, entry };
                self.fields.entry((&file.arch, path.into())).or_default().push(site);
            }
            self.collect(index, &entry.value, path);
        }
    }

    /// A field's chance grows with the root of its places, so that the rare ones get their turn.
    pub(super) fn draw(&self, rng: &mut Rng) -> Mutant {
        let weight = |sites: &Vec<Site<'_>>| sites.len().isqrt();
        let mut ticket = rng.usize(..self.fields.values().map(weight).sum::<usize>());
        let drawn = self.fields.iter().find(|(_, sites)| {
            ticket.checked_sub(weight(sites)).map(|rest| ticket = rest).is_none()
        });
        let ((arch, field), sites) = drawn.expect("the ticket is below the sum");
        loop {
            let index = rng.usize(..sites.len());
            let nearby = index.saturating_sub(NEARBY)..sites.len().min(index + NEARBY + 1);
            let lenders = if rng.bool() { nearby } else { 0..sites.len() };
            let (site, lender) = (sites[index], sites[rng.usize(lenders)]);
            let change = match rng.u8(..10) {
                0 => Some((site.file, site.entry.span.clone(), String::new())),
                1 => self.add(site, lender, (arch, field), rng),
                2 => self.exchange_values(site, rng),
                _ => self.reword(site, lender, rng),
            };
            if let Some((file, span, replacement)) = change
                && self.files[file].text[span.clone()] != replacement
            {
                return Mutant { file, span, replacement, field: field.clone() };
            }
        }
    }

    /// Gives a structure a field that it lacks, or a list or map one more entry.
    fn add(
        &self,
        site: Site<'_>,
        lender: Site<'_>,
        (arch, field): (&'f str, &str),
        rng: &mut Rng,
    ) -> Option<(usize, Span, String)> {
        let lent = &self.files[lender.file];
        let entry =
            format!("{}, ", &lent.text[lender.entry.span.start..lender.entry.value.span.end]);
        let (file, start) = match lent.name_of(lender.entry) {
            Some(name) => {
                let holder = field.rsplit_once('.').map_or("", |it| it.0);
                let &(file, node) = rng.choice(self.structures.get(&(arch, holder.into()))?)?;
                let is_free = self.files[file].field(node, name).is_none();
                (file, node.entries.as_ref()?.last().filter(|_| is_free)?.span.start)
            }
            None => (site.file, site.entry.span.start),
        };
        Some((file, start..start, entry))
    }

    /// Exchanges the values of two entries of a map, so that each key leads to the other's.
    fn exchange_values(&self, site: Site<'_>, rng: &mut Rng) -> Option<(usize, Span, String)> {
        let file = &self.files[site.file];
        site.entry.key.as_ref().filter(|_| file.name_of(site.entry).is_none())?;
        let (a, b) =
            (&site.entry.value.span, &rng.choice(site.parent.entries.as_ref()?)?.value.span);
        let span = a.start.min(b.start)..a.end.max(b.end);
        let within = |it: &Span| it.start - span.start..it.end - span.start;
        Some((site.file, span.clone(), exchange(&file.text[span.clone()], within(a), within(b))?))
    }

    fn reword(
        &self,
        site: Site<'_>,
        lender: Site<'_>,
        rng: &mut Rng,
    ) -> Option<(usize, Span, String)> {
        let wants_key = rng.u8(..3) == 0;
        let part = |site: Site<'_>| {
            let file = &self.files[site.file];
            let key =
                site.entry.key.clone().filter(|_| wants_key && file.name_of(site.entry).is_none());
            let value = &site.entry.value;
            let span = key.or(value.entries.is_none().then(|| value.span.clone()))?;
            let quotes = usize::from(file.text[span.clone()].starts_with('"'));
            let span = span.start + quotes..span.end - quotes;
            Some((&file.text[span.clone()], span, quotes))
        };
        let ((text, span, quotes), (other, _, lent_quotes)) = (part(site)?, part(lender)?);
        // An enum or a truth value can only be mistaken for another.
        let is_word = quotes == 0 && text.starts_with(char::is_alphabetic);
        let new = if is_word { other.into() } else { reword(text, other, rng)? };
        (quotes == lent_quotes).then_some((site.file, span, new))
    }
}
