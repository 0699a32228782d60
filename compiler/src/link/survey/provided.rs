//! Checks the use of the symbols that a linker defines itself.

use ::object::U64;

use super::layout::{Named, Piece};
use super::symbols::{Demand, Symbol};
use super::{Context, Survey};
use crate::link::elf_file::LE;
use crate::link::fault::{Fault, Outcome};
use crate::link::{Product, shown};
use crate::object::elf;

/// Those that mean the same to both linkers in a program.
const PROVEN: &str = "__executable_start __ehdr_start edata _edata __bss_start";

/// Those that both have.
const UNPROVEN: &str = "end _end __tdata_start _DYNAMIC __rela_iplt_start __rela_iplt_end \
    __preinit_array_start __preinit_array_end __init_array_start __init_array_end \
    __fini_array_start __fini_array_end _TLS_MODULE_BASE_";

/// Those that only GNU ld has, on some processor, or only the embedded linker. That also
/// puts constants before the end of the code.
const UNEQUAL: &str = "__GNU_EH_FRAME_HDR _PROCEDURE_LINKAGE_TABLE_ __bss_start__ __bss_end__ \
    _bss_end__ __end__ __end etext _etext __etext";

pub(super) fn check(context: Context, survey: &mut Survey, named: &Named) -> Outcome {
    // GNU ld exports them like any other symbol.
    let are_exported = context.request.product == Product::Shared || context.request.exports_all;
    let mut provided = vec![b"_GLOBAL_OFFSET_TABLE_".to_vec()];
    for list in [PROVEN, UNPROVEN, UNEQUAL] {
        for name in list.split_whitespace().map(str::as_bytes) {
            let Some(symbol) = survey.symbols.find(name) else { continue };
            check_use(context, survey, symbol, list == PROVEN && !are_exported)?;
            if list == UNEQUAL && is_used(survey, name) {
                return Err(Fault::Beyond(format!("the link refers to '{}'", shown(name))));
            }
            provided.push(name.to_vec());
        }
    }
    for section in named.keys() {
        for name in [b"__start_".as_slice(), b"__stop_"].map(|edge| [edge, section].concat()) {
            let Some(symbol) = survey.symbols.find(&name) else { continue };
            check_use(context, survey, symbol, !are_exported)?;
            provided.push(name);
        }
    }
    for name in provided {
        let Some(id) = survey.symbols.id_of(&name) else { continue };
        survey.symbols[id].is_provided = survey.symbols[id].definition.is_none();
    }
    retain_roots(survey);
    check_ends(survey, named)?;
    check_entries(context, survey)
}

fn check_use(context: Context, survey: &Survey, symbol: &Symbol, is_proven: bool) -> Outcome {
    let name = shown(symbol.name);
    if let Some(definition) = symbol.definition {
        return context.doubt_in(&survey.objects[definition.file], || format!("its own '{name}'"));
    }
    if symbol.import.is_some() && symbol.from_objects != Demand::None {
        return Err(Fault::Beyond(format!("a shared library also defines '{name}'")));
    }
    if symbol.from_libraries != Demand::None && context.request.product != Product::Shared {
        context.caution.doubt(|| format!("a shared library refers to '{name}'"))?;
    }
    if !is_proven && is_used(survey, symbol.name) {
        context.caution.doubt(|| format!("the link refers to '{name}'"))?;
    }
    Ok(())
}

/// Whether the user's own code refers to a symbol that no object defines.
fn is_used(survey: &Survey, name: &[u8]) -> bool {
    let id = survey.symbols.id_of(name).filter(|&id| survey.symbols[id].definition.is_none());
    let mut objects = survey.objects.iter().filter(|object| !object.is_from_toolchain());
    id.is_some() && objects.any(|object| object.ids.contains(&id))
}

/// The embedded linker puts named sections after the symbols that mark the ends of the data.
fn check_ends(survey: &Survey, named: &Named) -> Outcome {
    let is_data = |piece: &&Piece| {
        piece.part.has(elf::SHF_WRITE) && !survey.objects[piece.object].is_from_toolchain()
    };
    for Piece { part, .. } in
        named.values().flatten().filter(is_data).filter(|it| it.part.size() > 0)
    {
        let ends = if part.data.is_empty() { ["end", "_end"] } else { ["edata", "_edata"] };
        if let Some(end) = ends.iter().find(|end| is_used(survey, end.as_bytes())) {
            return Err(Fault::Beyond(format!(
                "'{end}' must lie after the section '{}'",
                shown(part.name)
            )));
        }
    }
    Ok(())
}

/// Under `--gc-sections`, the embedded linker would drop what `-u` asks for.
fn retain_roots(survey: &mut Survey) {
    for root in survey.symbols.iter().filter(|it| it.is_root).filter_map(|it| it.definition) {
        let object = &mut survey.objects[root.file];
        let home = object.parts.get(usize::from(root.entry.st_shndx.get(LE).0));
        if let Some(flags) = home.map(|part| &part.header.sh_flags) {
            object.patch(flags, U64::new(LE, flags.get(LE) | elf::SHF_GNU_RETAIN));
        }
    }
}

/// The symbols at which a linker has execution start.
fn check_entries(context: Context, survey: &Survey) -> Outcome {
    for name in ["_init", "_fini"] {
        let definition = survey.symbols.find(name.as_bytes()).and_then(|symbol| symbol.definition);
        let is_own = definition.is_some_and(|it| !survey.objects[it.file].is_from_toolchain());
        if is_own && survey.is_dynamic(context.request) {
            return Err(Fault::Beyond(format!("the dynamic loader must call '{name}'")));
        }
    }
    let is_missing = |symbol: &&Symbol| symbol.is_root && symbol.definition.is_none();
    match survey.symbols.iter().find(is_missing) {
        Some(root) => context.caution.doubt(|| format!("no object defines '{}'", shown(root.name))),
        None => Ok(()),
    }
}
