//! `#pragma GCC optimize`, `target` and their relatives, which change how the functions after them
//! are compiled, and the macros that say so.

use super::pragma::Pragma;
use crate::preprocess::{Mistake, Preprocessor};
use crate::source::{Loc, Name};
use crate::target::{Arch, Features, Optimize, optimize_options};

/// What the pragmas so far add to the command line. Each text has commas between its words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FunctionOptions {
    pub(crate) optimize: Option<Name>,
    /// What `target` has come to on x86-64.
    pub(crate) features: Option<Features>,
    /// The words of `target` on another processor.
    pub(crate) target: Option<Name>,
}

#[derive(Default)]
pub(super) struct Stack {
    current: FunctionOptions,
    pushed: Vec<FunctionOptions>,
}

impl Preprocessor {
    /// Carries out `#pragma words`, if that is one of these.
    pub(super) fn options_pragma(
        &mut self,
        words: &[&str],
        loc: Loc,
    ) -> Result<Option<Pragma>, Mistake> {
        let old = self.pragmas.options.current;
        let new = match *words {
            ["GCC", "push_options"] => {
                self.pragmas.options.pushed.push(old);
                return Ok(None);
            }
            ["GCC", "pop_options"] => self.pragmas.options.pushed.pop().unwrap_or(old),
            ["GCC", "reset_options"] => FunctionOptions::default(),
            ["GCC", "optimize", ref operands @ ..] => {
                FunctionOptions { optimize: Some(self.extend_list(old.optimize, operands)), ..old }
            }
            ["GCC", "target", ref operands @ ..] if self.target.arch == Arch::X86_64 => {
                let features = self.features_under(old).with_target(&list(operands));
                let features = features.map_err(|message| Mistake::new(loc, message))?;
                FunctionOptions { features: Some(features), ..old }
            }
            ["GCC", "target", ref operands @ ..] => {
                FunctionOptions { target: Some(self.extend_list(old.target, operands)), ..old }
            }
            _ => return Ok(None),
        };
        self.pragmas.options.current = new;
        self.change_macros(old, new);
        Ok(Some(Pragma::Options(new)))
    }

    /// `earlier` and then the operands. A word that comes again is dropped from its earlier place,
    /// so that the list stays short however often a header repeats its pragma.
    fn extend_list(&mut self, earlier: Option<Name>, operands: &[&str]) -> Name {
        let later = list(operands);
        let earlier = earlier.into_iter().flat_map(|name| self.names.text(name).split(','));
        let kept = earlier.filter(|word| later.split(',').all(|again| again != *word));
        let text = Vec::from_iter(kept.chain([&*later])).join(",");
        self.names.intern(&text)
    }

    fn features_under(&self, options: FunctionOptions) -> Features {
        options.features.unwrap_or(self.target.features)
    }

    fn level_under(&self, options: FunctionOptions) -> Optimize {
        let words =
            options.optimize.into_iter().flat_map(|it| optimize_options(self.names.text(it)));
        let levels =
            words.filter_map(|word| Optimize::from_level(word.strip_prefix("-O")?.as_ref()));
        levels.last().unwrap_or(self.options.optimize)
    }

    fn change_macros(&mut self, old: FunctionOptions, new: FunctionOptions) {
        let macros = |options| {
            let level = self.level_under(options);
            let of_level = [
                (level != Optimize::Nothing).then_some("__OPTIMIZE__"),
                (level == Optimize::Size).then_some("__OPTIMIZE_SIZE__"),
            ];
            let of_features = self.features_under(options).macros_beyond(Features::NONE);
            Vec::from_iter(of_features.chain(of_level.into_iter().flatten()))
        };
        let (old, new) = (macros(old), macros(new));
        for name in old.iter().filter(|name| !new.contains(name)) {
            let name = self.names.intern(name);
            self.names[name].macro_id = 0;
        }
        for name in new.iter().filter(|name| !old.contains(name)) {
            self.define_as_one(name);
        }
    }
}

/// The text of a pragma's strings and numbers, which may stand in parentheses.
fn list(operands: &[&str]) -> String {
    let words = operands.iter().filter(|word| !matches!(**word, "(" | ")"));
    words.map(|word| word.trim_matches('"')).collect()
}
