//! The reasons for which the embedded linker does not do a link.

use std::cell::OnceCell;

/// Each holds a message for the user.
pub(super) enum Fault {
    /// GNU ld refuses the link too.
    Failed(String),
    /// GNU ld is expected to refuse the link, and has the last word if it is installed.
    Suspect(String),
    /// The embedded linker would do the link otherwise than GNU ld, or cannot do it.
    Beyond(String),
}

pub(super) type Outcome<T = ()> = Result<T, Fault>;

/// Decides on a link with something that is neither proven right nor known to go wrong.
pub(super) struct Caution<'a> {
    look_for_gnu_ld: &'a dyn Fn() -> bool,
    has_gnu_ld: OnceCell<bool>,
}

impl<'a> Caution<'a> {
    pub(super) fn new(look_for_gnu_ld: &'a dyn Fn() -> bool) -> Self {
        Self { look_for_gnu_ld, has_gnu_ld: OnceCell::new() }
    }

    /// Leaves the link to GNU ld if that is installed. Otherwise the embedded linker goes on.
    pub(super) fn doubt(&self, reason: impl FnOnce() -> String) -> Outcome {
        let has_gnu_ld = *self.has_gnu_ld.get_or_init(self.look_for_gnu_ld);
        if has_gnu_ld { Err(Fault::Beyond(reason())) } else { Ok(()) }
    }
}
