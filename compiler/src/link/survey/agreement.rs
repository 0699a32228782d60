//! Checks that all files say compatible things of each symbol, and makes them say the same.

use ::object::U64;
use ::object::read::elf::Sym as _;

use super::symbols::{Demand, Strength, Symbol, Visibility};
use super::{Context, ObjectFile, Survey, script, search};
use crate::link::elf_file::{LE, Sym};
use crate::link::fault::{Fault, Outcome};
use crate::link::request::Symbolic;
use crate::link::{Product, shown};
use crate::object::elf;

/// The embedded linker would lose them in `-r`.
pub(super) fn refuse_commons(survey: &Survey) -> Outcome {
    let common = survey.symbols.iter().filter(|symbol| symbol.is_common());
    common.filter_map(|symbol| Some((symbol.name, symbol.definition?))).try_for_each(
        |(name, definition)| {
            let (name, file) = (shown(name), &survey.objects[definition.file].name);
            Err(Fault::Beyond(format!("-r must keep the common symbol '{name}' of '{file}'")))
        },
    )
}

pub(super) fn check(context: Context, survey: &mut Survey) -> Outcome {
    for symbol in survey.symbols.iter() {
        check_symbol(context, survey, symbol)?;
    }
    for object in &survey.objects {
        object.globals().try_for_each(|(id, entry)| {
            check_entry(context, survey, object, entry, &survey.symbols[id])
        })?;
    }
    let is_dynamic = survey.is_dynamic(context.request);
    for object in &mut survey.objects {
        for (id, entry) in Vec::from_iter(object.globals()) {
            let symbol = &mut survey.symbols[id];
            harmonize(object, entry, symbol);
            symbol.has_slot |= has_own_convention(entry)
                || symbol.import.is_some_and(|it| has_own_convention(it.entry));
            if is_bound_only_by_gnu_ld(context, entry) {
                context.doubt_in(object, || {
                    format!("the symbol '{}' of no type", shown(symbol.name))
                })?;
                let home = object.parts.get(usize::from(entry.st_shndx(LE).0));
                if home.is_some_and(|part| part.has(elf::SHF_EXECINSTR)) {
                    object.patch(
                        &entry.st_info.0,
                        elf::SymbolInfo::new(entry.st_bind(), elf::STT_FUNC).0,
                    );
                }
            }
        }
        for entry in object.symbols.iter().filter(|entry| !entry.is_undefined(LE)) {
            if entry.st_type() == elf::STT_GNU_IFUNC && (is_dynamic || !object.is_from_toolchain())
            {
                let name = shown(object.name_of(entry));
                context.caution.doubt(|| format!("'{}' has the ifunc '{name}'", object.name))?;
                survey.notes.has_own_ifunc = true;
            }
            survey.notes.has_data_in_code |=
                context.request.fixes_erratum && marks_data_in_code(object, entry);
        }
    }
    check_version_scripts(context, survey)
}

/// Such a function, like one of AArch64's with vector arguments, cannot be found lazily: the loader
/// would not keep all its registers.
fn has_own_convention(entry: &Sym) -> bool {
    entry.st_other.with_visibility(elf::STV_DEFAULT).0 != 0
}

/// Under `-Bsymbolic-functions`, GNU ld binds all but variables, and the embedded linker only what
/// has the type of a function.
fn is_bound_only_by_gnu_ld(context: Context, entry: &Sym) -> bool {
    (context.request.symbolic, context.request.product) == (Symbolic::Functions, Product::Shared)
        && entry.st_type() == elf::STT_NOTYPE
        && Visibility::of(entry) == Visibility::Default
        && !entry.is_undefined(LE)
}

/// AArch64's mapping symbol `$d` starts data.
fn marks_data_in_code(object: &ObjectFile, entry: &Sym) -> bool {
    let part = object.parts.get(usize::from(entry.st_shndx(LE).0));
    part.is_some_and(|part| part.has(elf::SHF_EXECINSTR))
        && object.name_of(entry).starts_with(b"$d")
}

fn check_symbol(context: Context, survey: &Survey, symbol: &Symbol) -> Outcome {
    let name = shown(symbol.name);
    let is_narrow = symbol.visibility != Visibility::Default;
    if is_narrow
        && symbol.is_undefined()
        && symbol.from_objects.max(symbol.from_libraries) == Demand::Strong
        && !symbol.is_provided
        && context.request.layout_scripts.is_empty()
    {
        return Err(Fault::Suspect(format!(
            "undefined reference to the hidden or protected symbol '{name}'"
        )));
    }
    let Some(import) = symbol.import else { return Ok(()) };
    let library = survey.libraries[import.file].path.display();
    let is_thread_local = |entry: &Sym| entry.st_type() == elf::STT_TLS;
    let is_plain = match symbol.definition {
        Some(own) if is_thread_local(own.entry) != is_thread_local(import.entry) => {
            return Err(Fault::Suspect(format!(
                "'{name}' is thread-local in only one of its definitions, of which one is in '{library}'"
            )));
        }
        Some(_) if import.entry.is_absolute(LE) => {
            return Err(Fault::Suspect(format!(
                "'{name}' is also defined as a number in '{library}'"
            )));
        }
        None if is_narrow => {
            return Err(Fault::Beyond(format!(
                "'{name}' is hidden or protected, and must not be taken from '{library}'"
            )));
        }
        None if symbol.from_objects != Demand::None
            && import.entry.st_type() == elf::STT_NOTYPE
            && import.entry.st_size(LE) == 0 =>
        {
            return context.warn(format!("'{library}' gives '{name}' no type and no size"));
        }
        Some(_) if symbol.yields_to(import.entry) => {
            return Err(Fault::Beyond(format!(
                "the common symbol '{name}' may have to take its value from '{library}'"
            )));
        }
        // The embedded linker lets the library's visibility narrow that of the object's definition.
        Some(_)
            if context.request.product == Product::Shared
                && Visibility::of(import.entry) > symbol.visibility =>
        {
            return Err(Fault::Beyond(format!(
                "'{name}' is protected in '{library}', but not here"
            )));
        }
        Some(own) => !symbol.is_common() && own.entry.st_type() == import.entry.st_type(),
        None if symbol.from_objects == Demand::None => true,
        None => {
            let is_usual = matches!(
                import.entry.st_type(),
                elf::STT_FUNC | elf::STT_GNU_IFUNC | elf::STT_OBJECT | elf::STT_TLS
            );
            is_usual && !import.entry.is_absolute(LE) && !has_own_convention(import.entry)
        }
    };
    if is_plain {
        Ok(())
    } else {
        context.caution.doubt(|| format!("'{library}' has an unusual definition of '{name}'"))
    }
}

/// Holds what one object says of a symbol against the definition that counts.
fn check_entry(
    context: Context,
    survey: &Survey,
    object: &ObjectFile,
    entry: &Sym,
    symbol: &Symbol,
) -> Outcome {
    let name = shown(symbol.name);
    let is_usual = matches!(entry.st_bind(), elf::STB_GLOBAL | elf::STB_WEAK)
        && !has_own_convention(entry)
        && entry.st_visibility() != elf::STV_INTERNAL
        && (entry.st_shndx(LE).0 < elf::SHN_LORESERVE
            || entry.is_absolute(LE)
            || entry.is_common(LE))
        && !(entry.is_common(LE) && entry.st_type() != elf::STT_OBJECT)
        && !object.name_of(entry).contains(&b'@');
    if !is_usual {
        context.doubt_in(object, || format!("an unusual symbol, '{name}'"))?;
    }
    let Some(definition) = symbol.definition.or(symbol.import) else { return Ok(()) };
    let is_typed = entry.st_type() != elf::STT_NOTYPE || !entry.is_undefined(LE);
    if is_typed && (entry.st_type() == elf::STT_TLS) != (definition.entry.st_type() == elf::STT_TLS)
    {
        return Err(mismatch(object, symbol));
    }
    if symbol.definition.is_none()
        || entry.is_undefined(LE)
        || std::ptr::eq(entry, definition.entry)
    {
        return Ok(());
    }
    let (winner, home) = (definition.entry, &survey.objects[definition.file]);
    let is_alike = match Strength::of(entry) {
        Strength::Common { size } if !winner.is_common(LE) => {
            let section = home.parts.get(usize::from(winner.st_shndx(LE).0));
            let align = entry.st_value(LE).max(1);
            size == winner.st_size(LE)
                && winner.st_value(LE) % align == 0
                && section.is_some_and(|it| it.align() >= align)
        }
        _ => true,
    };
    if !is_alike {
        let (file, other) = (&object.name, &home.name);
        return context
            .warn(format!("'{name}' differs in size or alignment between '{file}' and '{other}'"));
    }
    if entry.st_type() == winner.st_type() {
        return Ok(());
    }
    context.doubt_in(object, || format!("another kind of '{name}' than '{}'", home.name))
}

pub(super) fn mismatch(object: &ObjectFile, symbol: &Symbol) -> Fault {
    let (name, file) = (shown(symbol.name), &object.name);
    Fault::Suspect(format!(
        "'{file}' and the definition of '{name}' disagree on whether it is thread-local"
    ))
}

/// The embedded linker takes a symbol's alignment, and some of its visibility, from one entry.
fn harmonize(object: &mut ObjectFile, entry: &'static Sym, symbol: &Symbol) {
    if entry.is_common(LE) && entry.st_value(LE) != symbol.common_align {
        object.patch(&entry.st_value, U64::new(LE, symbol.common_align));
    }
    let visibility = match symbol.visibility {
        Visibility::Default => elf::STV_DEFAULT,
        Visibility::Protected => elf::STV_PROTECTED,
        Visibility::Hidden => elf::STV_HIDDEN,
    };
    let counts = symbol.definition.is_none_or(|it| std::ptr::eq(it.entry, entry));
    if counts && entry.st_visibility() != visibility {
        object.patch(&entry.st_other.0, entry.st_other.with_visibility(visibility).0);
    }
}

/// Carries out `--no-undefined-version`.
fn check_version_scripts(context: Context, survey: &Survey) -> Outcome {
    let request = context.request;
    for path in request.version_scripts.iter().filter(|_| request.refuses_undefined_versions) {
        let is_missing = |name: &&[u8]| {
            survey.symbols.find(name).is_none_or(|it| it.definition.is_none() && !it.is_provided)
        };
        if let Some(name) = script::exported(search::contents(path)?).into_iter().find(is_missing) {
            return Err(Fault::Failed(format!(
                "'{}' lists '{}', which is not defined",
                path.display(),
                shown(name)
            )));
        }
    }
    Ok(())
}
