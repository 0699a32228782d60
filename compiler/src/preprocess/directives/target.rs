//! `#pragma GCC target` and its relatives, which change the processor features and their macros.

use super::pragma::Pragma;
use crate::preprocess::{Mistake, Preprocessor};
use crate::source::Loc;
use crate::target::{Arch, Features};

/// `None` stands for the features of the command line.
#[derive(Default)]
pub(super) struct Targets {
    current: Option<Features>,
    pushed: Vec<Option<Features>>,
}

impl Preprocessor {
    /// Carries out `#pragma GCC words`, if that concerns the target.
    pub(super) fn target_pragma(
        &mut self,
        words: &[&str],
        loc: Loc,
    ) -> Result<Option<Pragma>, Mistake> {
        let (targets, given) = (&mut self.pragmas.targets, self.target.features);
        let old = targets.current.unwrap_or(given);
        targets.current = match *words {
            _ if self.target.arch != Arch::X86_64 => return Ok(None),
            ["GCC", "push_options"] => {
                targets.pushed.push(targets.current);
                return Ok(None);
            }
            ["GCC", "pop_options"] => targets.pushed.pop().unwrap_or(targets.current),
            ["GCC", "reset_options"] => None,
            ["GCC", "target", ref operands @ ..] => {
                let text = operands.iter().filter(|word| !matches!(**word, "(" | ")"));
                let text: String = text.map(|word| word.trim_matches('"')).collect();
                Some(old.with_target(&text).map_err(|message| Mistake::new(loc, message))?)
            }
            _ => return Ok(None),
        };
        let current = targets.current;
        self.change_feature_macros(old, current.unwrap_or(given));
        Ok(Some(Pragma::Target(current)))
    }

    fn change_feature_macros(&mut self, old: Features, new: Features) {
        for name in old.macros_beyond(new) {
            let name = self.names.intern(name);
            self.names[name].macro_id = 0;
        }
        for name in new.macros_beyond(old) {
            self.define_as_one(name);
        }
    }
}
