//! Takes the inputs in order, and chooses what GNU ld would.
//!
//! An archive gives the members that define what is undefined at its place on the command line. It
//! is searched in the order of its index, round after round. A shared library under `--as-needed`
//! counts only if it defines something that is undefined at its place.
//!
//! A log lists the symbols in the order in which they came to be wanted. Each archive and library
//! reads that once, however often a group returns to it, and an archive no more than its own index.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;

use ::object::read::elf::Sym as _;
use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::{Archive, Entry};
use super::search::{self, Input, Library, Search};
use super::symbols::{self, Definition, Demand, Strength, SymbolId, Symbols, Visibility};
use super::{Context, Notes, ObjectFile, Survey, script};
use crate::link::elf_file::{LE, Sym};
use crate::link::fault::{Fault, Outcome};
use crate::link::{Product, path_from, shown};
use crate::object::elf;

/// An input that a group may return to, and how much of the log it has seen.
struct Source {
    kind: SourceKind,
    seen: usize,
}

enum SourceKind {
    /// With the offsets of the members that it has given.
    Archive(Rc<Archive>, FxHashSet<u64>),
    Library(Library),
}

struct Selection<'a> {
    context: Context<'a>,
    survey: Survey,
    wanted: Vec<SymbolId>,
    /// What the needed libraries name as their own dependencies.
    dependencies: FxHashSet<&'static [u8]>,
}

/// Also returns the shared libraries that were not needed.
pub(super) fn select(context: Context) -> Outcome<(Survey, Vec<Library>)> {
    let mut search = Search::new(context);
    let inputs = search.inputs(&context.request.steps)?;
    let survey = Survey {
        target: context.system.target,
        objects: Vec::new(),
        libraries: Vec::new(),
        symbols: Symbols::default(),
        files_read: search.files_read,
        notes: Notes::default(),
    };
    let mut selection =
        Selection { context, survey, wanted: Vec::new(), dependencies: FxHashSet::default() };
    selection.add_roots()?;
    let sources = selection.add_inputs(inputs)?;
    let mut survey = selection.survey;
    survey.symbols.iter_mut().for_each(|symbol| symbol.search(&survey.libraries));
    survey.notes.misplaced = misplaced(&survey, &sources);
    let unneeded = sources.into_iter().filter_map(|source| match source.kind {
        SourceKind::Library(library) => Some(library),
        SourceKind::Archive(..) => None,
    });
    Ok((survey, unneeded.collect()))
}

/// Advice for a link that lacks a symbol, if that is in a library which came too early.
fn misplaced(survey: &Survey, sources: &[Source]) -> Option<String> {
    let mut missing =
        survey.symbols.iter().filter(|it| it.is_undefined() && it.from_objects == Demand::Strong);
    missing.find_map(|symbol| {
        let path = sources.iter().find_map(|source| match &source.kind {
            SourceKind::Archive(archive, _) => {
                archive.entries(symbol.name).first().map(|_| &archive.path)
            }
            SourceKind::Library(library) => symbol.definition_in(library).map(|_| &library.path),
        })?;
        let (path, name) = (path.display(), shown(symbol.name));
        Some(format!("'{path}' defines '{name}'; name a library after the files that use it"))
    })
}

impl Selection<'_> {
    fn add_roots(&mut self) -> Outcome {
        let request = self.context.request;
        let mut roots = Vec::from_iter(
            request.roots.iter().chain(&request.entry).map(|it| &*it.clone().leak()),
        );
        if request.entry.is_none()
            && !matches!(request.product, Product::Shared | Product::Relocatable)
        {
            roots.push(b"_start");
        }
        for path in &request.layout_scripts {
            let names_inputs = || {
                Fault::Beyond(format!("the linker script '{}' names other files", path.display()))
            };
            roots.extend(script::roots(search::contents(path)?).ok_or_else(names_inputs)?);
        }
        let named =
            request.layout_scripts.iter().chain(&request.version_scripts).chain(&request.lists);
        self.survey.files_read.extend(named.cloned());
        for name in roots {
            let id = self.survey.symbols.intern(name);
            self.survey.symbols[id].is_root = true;
            self.wanted.push(id);
        }
        Ok(())
    }

    fn add_inputs(&mut self, inputs: Vec<Input>) -> Outcome<Vec<Source>> {
        let mut sources = Vec::new();
        for input in inputs {
            let kind = match input {
                Input::Object(object) => {
                    self.add_object(*object, Visibility::Default);
                    continue;
                }
                Input::Archive(archive, modes) if modes.whole_archive => {
                    for member in archive.members(self.survey.target.arch) {
                        self.add_member(&archive, member?);
                    }
                    continue;
                }
                Input::Library(library, modes) if !modes.as_needed => {
                    self.add_library(&library);
                    continue;
                }
                Input::Group(inputs) => {
                    sources.extend(self.add_group(inputs)?);
                    continue;
                }
                Input::Archive(archive, _) => {
                    archive.check_index()?;
                    SourceKind::Archive(archive, FxHashSet::default())
                }
                Input::Library(library, _) => SourceKind::Library(library),
            };
            let mut source = Source { kind, seen: 0 };
            self.consult(&mut source)?;
            sources.push(source);
        }
        Ok(sources)
    }

    fn add_group(&mut self, inputs: Vec<Input>) -> Outcome<Vec<Source>> {
        let mut sources = self.add_inputs(inputs)?;
        while sources.iter().any(|source| source.seen < self.wanted.len()) {
            sources.iter_mut().try_for_each(|source| self.consult(source))?;
        }
        Ok(sources)
    }

    fn consult(&mut self, source: &mut Source) -> Outcome {
        match &mut source.kind {
            SourceKind::Archive(archive, taken) => {
                self.search_archive(archive, taken, source.seen)?
            }
            SourceKind::Library(library) => {
                if self.needs(library, source.seen)? {
                    self.add_library(library);
                }
            }
        }
        source.seen = self.wanted.len();
        Ok(())
    }

    /// The queue holds the entries of the index that may be wanted, by the round that reaches them.
    fn search_archive(
        &mut self,
        archive: &Archive,
        taken: &mut FxHashSet<u64>,
        mut seen: usize,
    ) -> Outcome {
        let mut queue: BinaryHeap<Reverse<(usize, Entry, SymbolId)>> = BinaryHeap::new();
        let (mut round, mut next_position, mut initialized) = (0, 0, FxHashMap::default());
        loop {
            for id in self.wanted_of(archive, std::mem::replace(&mut seen, self.wanted.len())) {
                for &entry in archive.entries(self.survey.symbols[id].name) {
                    queue.push(Reverse((
                        round + usize::from(entry.position < next_position),
                        entry,
                        id,
                    )));
                }
            }
            let Some(Reverse((its_round, entry, id))) = queue.pop() else { return Ok(()) };
            (round, next_position) = (its_round, entry.position + 1);
            let symbol = &mut self.survey.symbols[id];
            symbol.search(&self.survey.libraries);
            let is_common =
                symbol.is_common() && !symbol.import.is_some_and(|it| symbol.yields_to(it.entry));
            if !(symbol.is_undefined() || is_common) || taken.contains(&entry.member) {
                continue;
            }
            let member = || archive.member(entry.member, self.survey.target.arch);
            if symbol.is_common() && !initialized.contains_key(&entry.member) {
                initialized.insert(entry.member, member()?.initialized());
            }
            if symbol.is_undefined() || initialized[&entry.member].contains(symbol.name) {
                taken.insert(entry.member);
                let member = member()?;
                self.add_member(archive, member);
            }
        }
    }

    /// The wanted symbols that an archive may have, from the rest of the log or from the archive's
    /// index, whichever is shorter.
    fn wanted_of(&self, archive: &Archive, seen: usize) -> Vec<SymbolId> {
        let (symbols, unread) = (&self.survey.symbols, &self.wanted[seen..]);
        if unread.len() <= archive.name_count() {
            return unread.to_vec();
        }
        archive
            .names()
            .filter_map(|name| symbols.id_of(name))
            .filter(|&id| symbols[id].is_wanted())
            .collect()
    }

    /// A library that another one names as its dependency is not needed for that one's sake.
    fn needs(&mut self, library: &Library, seen: usize) -> Outcome<bool> {
        let is_dependency = self.dependencies.contains(&*library.name);
        for &id in &self.wanted[seen..] {
            let symbol = &mut self.survey.symbols[id];
            if symbol.definition.is_some() && !symbol.is_common() {
                continue;
            }
            symbol.search(&self.survey.libraries);
            let is_open = symbol.import.is_none() && symbol.visibility == Visibility::Default;
            let Some(entry) = symbol.definition_in(library).filter(|_| is_open) else { continue };
            if symbol.yields_to(entry) {
                return Ok(true);
            } else if symbol.is_common() || symbol.is_root && symbol.from_objects != Demand::Strong
            {
                let (path, name) = (library.path.display(), shown(symbol.name));
                self.context.caution.doubt(|| format!("'{path}' also defines '{name}'"))?;
            } else if symbol.from_objects == Demand::Strong || !is_dependency {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn add_library(&mut self, library: &Library) {
        if self
            .survey
            .libraries
            .iter()
            .any(|other| path_from(&other.name) == path_from(&library.name))
        {
            return;
        }
        self.survey.libraries.push(library.clone());
        self.dependencies.extend(library.file.names(elf::DT_NEEDED));
        // A reference with a version is met by the library that has the version.
        for need in library.file.needs().filter(|need| need.version.is_none()) {
            let id = self.survey.symbols.intern(need.name);
            if raise(&mut self.survey.symbols[id].from_libraries, need.symbol) {
                self.wanted.push(id);
            }
        }
    }

    fn add_member(&mut self, archive: &Archive, member: ObjectFile) {
        let name = archive.path.file_name().unwrap_or_default().as_bytes();
        let is_named =
            |it: &Vec<u8>| it == b"ALL" || it == name || name.strip_suffix(b".a") == Some(it);
        let is_excluded = self.context.request.excluded.iter().any(is_named);
        self.add_object(member, if is_excluded { Visibility::Hidden } else { Visibility::Default });
    }

    /// No definition of the object is more visible than `limit`.
    fn add_object(&mut self, mut object: ObjectFile, limit: Visibility) {
        let file = self.survey.objects.len();
        let entries = object.symbols.symbols().iter();
        object.ids = Vec::from_iter(entries.map(|entry| {
            let name =
                Some(entry).filter(|entry| !entry.is_local()).map(|entry| object.name_of(entry))?;
            let id = if entry.is_undefined(LE) {
                self.refer(name, entry)
            } else {
                self.define(name, Definition { file, entry }, limit)
            };
            let symbol = &mut self.survey.symbols[id];
            symbol.visibility = symbol.visibility.max(Visibility::of(entry));
            Some(id)
        }));
        self.survey.objects.push(object);
    }

    fn refer(&mut self, name: &'static [u8], entry: &Sym) -> SymbolId {
        let is_wrapped = |name: &[u8]| self.context.request.wrapped.iter().any(|it| it == name);
        let name = match name.strip_prefix(b"__real_") {
            Some(real) if is_wrapped(real) => real,
            _ if is_wrapped(name) => [b"__wrap_", name].concat().leak(),
            _ => name,
        };
        let id = self.survey.symbols.intern(name);
        if raise(&mut self.survey.symbols[id].from_objects, entry) {
            self.wanted.push(id);
        }
        id
    }

    fn define(&mut self, name: &'static [u8], new: Definition, limit: Visibility) -> SymbolId {
        let id = self.survey.symbols.intern(symbols::without_default_version(name));
        let symbol = &mut self.survey.symbols[id];
        symbol.visibility = symbol.visibility.max(limit);
        if symbol.definition.is_none_or(|old| Strength::of(old.entry) < Strength::of(new.entry)) {
            symbol.definition = Some(new);
        }
        if new.entry.is_common(LE) {
            symbol.common_align = symbol.common_align.max(new.entry.st_value(LE));
            self.wanted.push(id);
        }
        id
    }
}

/// Adds a reference to `demand`, and says whether it is the first strong one.
fn raise(demand: &mut Demand, reference: &Sym) -> bool {
    let earlier = std::mem::replace(demand, Demand::of(reference).max(*demand));
    *demand == Demand::Strong && earlier != Demand::Strong
}
