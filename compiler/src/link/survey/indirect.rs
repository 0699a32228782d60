//! Follows the shared libraries of a program to those that they need in turn.
//!
//! GNU ld reads them all. The program exports what any of them refers to or also defines, and the
//! link fails if one of them needs a symbol that nothing has.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::symbols::{Demand, Symbol, Visibility};
use super::{Context, Library, Survey};
use crate::link::fault::{Fault, Outcome};
use crate::link::shared_library::{Need, SharedLibrary};
use crate::link::{Product, elf_file, path_from, shown};
use crate::object::elf;
use crate::target::Target;

/// `unneeded` are the libraries on the command line that the output does not name.
pub(super) fn check(context: Context, survey: &mut Survey, unneeded: Vec<Library>) -> Outcome {
    let request = context.request;
    if request.product == Product::Shared && request.allows_open_libraries {
        return Ok(());
    }
    let mut all = survey.libraries.clone();
    // GNU ld reads no further libraries unless it is to check what they need.
    let is_checked =
        !request.allows_open_libraries && add_dependencies(context, &mut all, &unneeded)?;
    let indirect = &all[survey.libraries.len()..];
    let mut exports = Vec::new();
    for library in &all {
        for need in library.file.needs() {
            let own = survey
                .symbols
                .find(need.name)
                .filter(|it| it.definition.is_some() || it.is_provided);
            exports.extend(
                own.filter(|it| it.from_libraries == Demand::None && need.version.is_none()),
            );
            check_need(library, &need, own, if is_checked { Some(&all) } else { None })?;
        }
    }
    for symbol in survey.symbols.iter().filter(|symbol| symbol.import.is_none()) {
        let Some(library) = indirect.iter().find(|it| symbol.definition_in(it).is_some()) else {
            continue;
        };
        if symbol.definition.is_some() && !symbol.is_common() {
            exports.push(symbol);
        } else if symbol.from_objects != Demand::None || symbol.is_common() {
            let (name, path) = (shown(symbol.name), library.path.display());
            context
                .caution
                .doubt(|| format!("'{name}' is in '{path}', which the link does not name"))?;
        }
    }
    let exports = exports.into_iter().filter(|symbol| symbol.visibility != Visibility::Hidden);
    let options =
        Vec::from_iter(exports.map(|it| format!("--export-dynamic-symbol={}", shown(it.name))));
    survey.notes.options.extend(options);
    Ok(())
}

/// `all` are the libraries of which one must meet the need, if the output does not.
fn check_need(
    library: &Library,
    need: &Need,
    own: Option<&Symbol>,
    all: Option<&[Library]>,
) -> Outcome {
    let is_met = || all.is_none_or(|all| all.iter().any(|other| other.file.meets(need)));
    let problem = match own {
        _ if Demand::of(need.symbol) == Demand::Weak => return Ok(()),
        Some(own) if own.visibility != Visibility::Hidden => return Ok(()),
        Some(_) if need.version.is_none() && (all.is_none() || !is_met()) => "the hidden symbol",
        _ if is_met() => return Ok(()),
        _ => "the undefined symbol",
    };
    Err(Fault::Suspect(format!(
        "'{}' refers to {problem} '{}'",
        library.path.display(),
        shown(need.name)
    )))
}

/// Says whether all were found.
fn add_dependencies(
    context: Context,
    all: &mut Vec<Library>,
    unneeded: &[Library],
) -> Outcome<bool> {
    let (mut next, mut is_complete) = (0, true);
    while let Some(user) = all.get(next).cloned() {
        for name in user.file.names(elf::DT_NEEDED) {
            if all.iter().any(|library| library.name == name) {
                continue;
            }
            let named = unneeded.iter().find(|library| library.name == name).cloned();
            match named.map_or_else(|| find(context, &user, path_from(name)), |it| Ok(Some(it)))? {
                Some(library) => all.push(Library { name: name.to_vec(), ..library }),
                None => {
                    context.warn(format!(
                        "cannot find '{}', which '{}' needs",
                        shown(name),
                        user.path.display()
                    ))?;
                    is_complete = false;
                }
            }
        }
        next += 1;
    }
    Ok(is_complete)
}

/// Searches as the dynamic loader will, but first where the link's options say.
fn find(context: Context, user: &Library, name: &Path) -> Outcome<Option<Library>> {
    let Context { request, system, caution } = context;
    let open = |dir: &PathBuf| {
        let path = if name.as_os_str().as_bytes().contains(&b'/') {
            name.to_owned()
        } else {
            dir.join(name)
        };
        let data = elf_file::contents(&path).ok()?;
        elf_file::header(data, system.target.arch)?;
        Some(Library::new(&path, name, SharedLibrary::parse(data)?.into()))
    };
    let origin = user.path.parent().filter(|dir| *dir != Path::new("")).unwrap_or(".".as_ref());
    let in_lists = |lists: &[&[u8]]| {
        lists.iter().flat_map(|list| directories(list, origin)).find_map(|dir| open(&dir))
    };
    if let Some(library) = in_lists(&Vec::from_iter(request.link_paths.iter().map(Vec::as_slice))) {
        return Ok(Some(library));
    }
    let variable = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let mut lists = Vec::from_iter(request.run_paths.iter().map(Vec::as_slice));
    lists.extend(Some(variable.as_bytes()).filter(|list| !list.is_empty()));
    lists.extend([elf::DT_RUNPATH, elf::DT_RPATH].into_iter().flat_map(|tag| user.file.names(tag)));
    let Some(library) = in_lists(&lists) else {
        return Ok(system.library_dirs.iter().find_map(open));
    };
    // A linker for another system has rules of its own for these paths.
    if system.target.arch != Target::HOST.arch {
        caution.doubt(|| {
            format!("'{}' is found through a path for run time", library.path.display())
        })?;
    }
    Ok(Some(library))
}

fn directories(list: &[u8], origin: &Path) -> impl Iterator<Item = PathBuf> {
    list.split(|&byte| byte == b':').map(move |dir| {
        match dir.strip_prefix(b"$ORIGIN").or(dir.strip_prefix(b"${ORIGIN}")) {
            Some(rest) => path_from(&[origin.as_os_str().as_bytes(), rest].concat()).to_owned(),
            None => path_from(dir).to_owned(),
        }
    })
}
