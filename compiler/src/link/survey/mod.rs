//! Looks at all that goes into a link, before the embedded linker may do it.
//!
//! First the survey takes the inputs in order, as GNU ld does, and so chooses the members of
//! archives and the shared libraries that are needed ([`selection`]). Then it holds their symbols,
//! sections and relocations against lists of what the differential test proves. What is not on a
//! list ends the survey with a [`Fault`](super::fault::Fault); some things that are need a change
//! to an input, which becomes a [`Patch`], or to the output, which is noted in the [`Survey`].

mod agreement;
mod archive;
mod indirect;
mod layout;
mod object_file;
mod provided;
mod relocations;
mod script;
mod search;
mod sections;
mod selection;
mod symbols;

use std::path::PathBuf;

pub(super) use object_file::{ObjectFile, Patch};
pub(super) use search::Library;
pub(super) use symbols::Symbols;

use super::elf_file::Rela;
use super::fault::{Caution, Fault, Outcome};
use super::request::Request;
use super::{Product, System};
use crate::output::tell;
use crate::target::Target;

/// What every part of the survey consults.
#[derive(Clone, Copy)]
struct Context<'a> {
    request: &'a Request,
    system: &'a System,
    caution: &'a Caution<'a>,
}

/// What the embedded linker is to link, and what must be done to its result.
pub(super) struct Survey {
    pub(super) target: Target,
    /// In the order in which GNU ld loads them.
    pub(super) objects: Vec<ObjectFile>,
    /// The shared libraries that the output names as needed.
    pub(super) libraries: Vec<Library>,
    pub(super) symbols: Symbols,
    pub(super) files_read: Vec<PathBuf>,
    pub(super) notes: Notes,
}

/// What the checks find out on their way.
#[derive(Default)]
pub(super) struct Notes {
    /// More options for the embedded linker.
    pub(super) options: Vec<String>,
    /// The alignment with which an object's `.data` comes before all other.
    pub(super) data_align: u64,
    pub(super) code_size: u64,
    pub(super) has_data_in_code: bool,
    pub(super) has_own_ifunc: bool,
    /// The symbols that nothing defines, each with the first object that uses it.
    pub(super) missing: Vec<(&'static [u8], usize)>,
    /// What to add to the message of an undefined symbol.
    pub(super) misplaced: Option<String>,
    /// The relocations that give a debugger the offset of a thread-local, and their objects.
    pub(super) debug_offsets: Vec<(usize, &'static Rela)>,
}

impl Survey {
    pub(super) fn take(request: &Request, system: &System, caution: &Caution) -> Outcome<Self> {
        let context = Context { request, system, caution };
        if system.target.is_musl() || request.sysroot.is_some() {
            caution.doubt(|| "the C library is not the system's glibc".into())?;
        }
        let (mut survey, unneeded) = selection::select(context)?;
        if request.product == Product::Relocatable {
            agreement::refuse_commons(&survey)?;
            return Ok(survey);
        }
        let named = sections::check(context, &mut survey)?;
        provided::check(context, &mut survey, &named)?;
        agreement::check(context, &mut survey)?;
        indirect::check(context, &mut survey, unneeded)?;
        relocations::check(context, &mut survey)?;
        Ok(survey)
    }

    /// Whether a dynamic loader will bind the output's symbols.
    pub(super) fn is_dynamic(&self, request: &Request) -> bool {
        matches!(request.product, Product::Pie | Product::Shared) || !self.libraries.is_empty()
    }
}

impl Context<'_> {
    /// Doubts something in an object, unless that is one of those in every link of the test.
    fn doubt_in(self, object: &ObjectFile, what: impl FnOnce() -> String) -> Outcome {
        if object.is_from_toolchain() {
            return Ok(());
        }
        self.caution.doubt(|| format!("'{}' has {}", object.name, what()))
    }

    /// For something of which GNU ld warns.
    fn warn(self, message: String) -> Outcome {
        self.caution.doubt(|| message.clone())?;
        if self.request.fatal_warnings {
            return Err(Fault::Failed(message));
        }
        tell!("rcc: warning: {message}");
        Ok(())
    }
}
