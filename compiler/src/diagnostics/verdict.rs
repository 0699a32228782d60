//! Decides what becomes of a warning at its place: by the options, the pragmas and the kind of file.

use std::iter::successors;

use super::{Control, Level, Options, Warning};
use crate::source::{Loc, Sources};

/// The offsets of the `#include`s that lead to a place, then its own. Keys sort in reading order.
type Key = Vec<u32>;

fn key(sources: &Sources, loc: Loc) -> Key {
    let includer =
        |&loc: &Loc| Some(sources.expansion_site(sources.included_at(sources.file_of(loc)?)));
    let mut key: Key =
        successors(Some(sources.expansion_site(loc)), includer).map(Loc::raw).collect();
    key.reverse();
    // A file of `-include` has no includer, but is read before the main file, which is the first.
    let is_main = key.get(1).is_some_and(|&root| sources.is_in_first_file(Loc::from_raw(root)));
    key[0] = u32::from(is_main);
    key
}

/// For each warning, the level that pragmas have given it.
type Levels = [Option<Level>; Warning::COUNT];

pub(super) struct Judge<'a> {
    options: &'a Options,
    sources: &'a Sources,
    /// The levels from each pragma on, in reading order.
    changes: Vec<(Key, Levels)>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        options: &'a Options,
        controls: &[(Loc, Control)],
        sources: &'a Sources,
    ) -> Self {
        let (mut levels, mut pushed) = ([None; Warning::COUNT], Vec::new());
        let mut changes: Vec<(Key, Levels)> = Vec::new();
        for (loc, control) in controls {
            match *control {
                Control::Push => pushed.push(levels),
                Control::Pop => levels = pushed.pop().unwrap_or([None; Warning::COUNT]),
                Control::Set(warning, level) => levels[warning as usize] = Some(level),
            }
            let previous = changes.last().map(|change| change.0.clone()).unwrap_or_default();
            changes.push((key(sources, *loc).max(previous), levels));
        }
        Self { options, sources, changes }
    }

    pub(super) fn level(&self, warning: Warning, is_breach: bool, loc: Loc) -> Level {
        if self.options.silent || self.is_silenced_by_system_header(warning, loc) {
            return Level::Ignored;
        }
        let here = key(self.sources, loc);
        let passed = &self.changes[..self.changes.partition_point(|change| change.0 <= here)];
        passed
            .last()
            .and_then(|change| change.1[warning as usize])
            .unwrap_or(self.options.level(warning, is_breach))
    }

    fn is_silenced_by_system_header(&self, warning: Warning, loc: Loc) -> bool {
        // These are about how the user's code uses a value, even one that a system macro spells.
        let follows_use = matches!(
            warning,
            Warning::WarnedCall
                | Warning::DiscardedQualifiers
                | Warning::Format
                | Warning::FormatExtraArgs
                | Warning::FormatSecurity
                | Warning::ImplicitFunctionDeclaration
                | Warning::IncompatiblePointerTypes
                | Warning::IntConversion
                | Warning::PointerSign
                | Warning::ReturnMismatch
                | Warning::UnusedResult
                | Warning::ExcessInitializers
                | Warning::DateTime
        );
        let site = if follows_use { loc } else { self.sources.spelling_site(loc) };
        let is_system =
            self.sources.is_in_system_header(loc) || self.sources.is_in_system_header(site);
        is_system && !self.options.system_headers && warning != Warning::Cpp
    }
}
