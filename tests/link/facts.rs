//! What is compared of two linked files, as sets of lines.

use std::collections::{BTreeSet, HashMap};
use std::error::Error;

use object::elf;
use object::read::elf::{ElfFile64, ProgramHeader, SectionHeader, Sym};
use object::{LittleEndian as LE, Object, ObjectSymbol, SymbolIndex};

use crate::unit::is_in_universe;

type File<'a> = ElfFile64<'a, LE>;

pub type Facts = BTreeSet<String>;

/// The imports of gcc's `crtbegin.o`, in whose place rcc has an object of its own, and one that
/// GNU ld keeps after it has rewritten all calls of it.
const UNUSED: [&str; 4] = [
    "__tls_get_addr",
    "_ITM_deregisterTMCloneTable",
    "_ITM_registerTMCloneTable",
    "__cxa_finalize",
];

/// How the facts on the alignments of segments start.
pub const ALIGNMENT: &str = "alignment";

pub fn of_file(data: &[u8]) -> Result<Facts, Box<dyn Error>> {
    let file = File::parse(data)?;
    let mut facts = Facts::new();
    facts.insert(format!("kind {:?}", file.kind()));
    facts.insert(format!("build ID of {:?} bytes", file.build_id()?.map(<[u8]>::len)));
    add_segments(&file, &mut facts);
    add_places(&file, &mut facts)?;
    add_dynamic_entries(&file, data, &mut facts)?;
    add_dynamic_symbols(&file, data, &mut facts)?;
    Ok(facts)
}

fn add_segments(file: &File, facts: &mut Facts) {
    let mut load_align = 0;
    for segment in file.elf_program_headers() {
        let (kind, flags, align) =
            (segment.p_type(LE), segment.p_flags(LE), segment.p_align(LE).max(1));
        if segment.p_vaddr(LE) % align != segment.p_offset(LE) % align {
            facts.insert(format!("segment {kind:?} has an offset that disagrees with its address"));
        }
        match kind {
            elf::PT_LOAD if flags.contains(elf::PF_W | elf::PF_X) => {
                _ = facts.insert("writable code".into());
            }
            elf::PT_LOAD => load_align = load_align.max(align),
            elf::PT_TLS if segment.p_vaddr(LE) % align != 0 => {
                facts.insert("thread-locals that start out of line".into());
            }
            elf::PT_TLS => _ = facts.insert(format!("{ALIGNMENT} of thread-locals {align}")),
            elf::PT_GNU_STACK | elf::PT_GNU_RELRO | elf::PT_INTERP | elf::PT_DYNAMIC => {
                facts.insert(format!("segment {kind:?} with flags {flags:?}"));
            }
            _ => {}
        }
    }
    facts.insert(format!("{ALIGNMENT} of segments {load_align}"));
}

/// The access that each symbol has when the program runs, and the order of the local variables.
fn add_places(file: &File, facts: &mut Facts) -> Result<(), Box<dyn Error>> {
    let mut variables = Vec::new();
    for symbol in file
        .symbols()
        .filter(|it| it.section_index().is_some() && it.kind() != object::SymbolKind::Tls)
    {
        let name = symbol.name()?.split('@').next().unwrap_or_default();
        let address = symbol.address();
        let holders = file.elf_program_headers().iter().filter(|it| {
            matches!(it.p_type(LE), elf::PT_LOAD | elf::PT_GNU_RELRO)
                && address.wrapping_sub(it.p_vaddr(LE)) < it.p_memsz(LE)
        });
        let is_writable = holders.clone().all(|it| it.p_flags(LE).contains(elf::PF_W));
        let is_executable = holders.clone().any(|it| it.p_flags(LE).contains(elf::PF_X));
        // On AArch64, GNU ld leaves constants in the segment of the code.
        let may_be_executable = !is_writable
            && file.architecture() == object::Architecture::Aarch64
            && !name.starts_with('f');
        if is_in_universe(name) || name.starts_with("to_") {
            facts.insert(format!(
                "{name}: writable {is_writable}, executable {}",
                is_executable || may_be_executable
            ));
        } else if name.starts_with("data_") && name != "data_start" || name.starts_with("zeros_") {
            variables.push((address, name));
        }
    }
    variables.sort();
    facts.insert(format!("variables {:?}", Vec::from_iter(variables.iter().map(|(_, name)| name))));
    Ok(())
}

fn add_dynamic_entries(file: &File, data: &[u8], facts: &mut Facts) -> Result<(), Box<dyn Error>> {
    let table = file.elf_section_table().dynamic_table(LE, data)?;
    let mut needed = Vec::new();
    for entry in table.iter() {
        let text = || table.string(entry).map(String::from_utf8_lossy);
        match entry.tag {
            elf::DT_NEEDED => needed.push(text()?),
            elf::DT_SONAME | elf::DT_RUNPATH | elf::DT_RPATH => {
                _ = facts.insert(format!("entry {:?}: {}", entry.tag, text()?));
            }
            // GNU ld sets the flag for static thread-locals only on x86-64.
            elf::DT_FLAGS => {
                _ = facts.insert(format!("flags {:#x}", entry.val & !elf::DF_STATIC_TLS.0));
            }
            elf::DT_FLAGS_1 => _ = facts.insert(format!("more flags {:#x}", entry.val)),
            elf::DT_TEXTREL | elf::DT_INIT | elf::DT_FINI => {
                _ = facts.insert(format!("entry {:?}", entry.tag));
            }
            _ => {}
        }
    }
    facts.remove("flags 0x0");
    facts.insert(format!("needs {needed:?}"));
    Ok(())
}

/// An import counts only if a relocation uses it, and is lazy if only its stub's slot has one.
fn add_dynamic_symbols(file: &File, data: &[u8], facts: &mut Facts) -> Result<(), Box<dyn Error>> {
    let (sections, symbols) = (file.elf_section_table(), file.elf_dynamic_symbol_table());
    let versions = sections.versions(LE, data)?.unwrap_or_default();
    let mut is_lazy = HashMap::new();
    for section in sections.iter() {
        for relocation in section.rela(LE, data)?.map_or(&[][..], |(relocations, _)| relocations) {
            let is_stub = matches!(
                relocation.r_type(LE, false),
                elf::R_X86_64_JUMP_SLOT | elf::R_AARCH64_JUMP_SLOT
            );
            *is_lazy.entry(SymbolIndex(relocation.r_sym(LE, false) as usize)).or_insert(true) &=
                is_stub;
        }
    }
    let binds_now = sections
        .dynamic_table(LE, data)?
        .iter()
        .any(|it| it.tag == elf::DT_FLAGS && it.val & elf::DF_BIND_NOW.0 != 0);
    for (index, symbol) in symbols.enumerate().filter(|(_, symbol)| !symbol.is_local()) {
        let name = str::from_utf8(symbols.symbol_name(LE, symbol)?)?;
        let version = versions.version(versions.version_index(LE, index).index())?;
        let version = version.map(|version| String::from_utf8_lossy(version.name()));
        let start = format!(
            "{name} {version:?} {:?} {:?} {:?}",
            symbol.st_bind(),
            symbol.st_type(),
            symbol.st_visibility()
        );
        // With a copy of `environ`, rcc exports both of its aliases and GNU ld only one.
        if UNUSED.contains(&name) || name == "_environ" {
            continue;
        } else if !symbol.is_undefined(LE) {
            facts.insert(format!("exports {start} of {} bytes", symbol.st_size(LE)));
        } else if let Some(&is_lazy) = is_lazy.get(&index) {
            facts.insert(format!("imports {start}, lazily {}", is_lazy && !binds_now));
        }
    }
    Ok(())
}

/// Replaces each address, which follows an `@`, with its rank of first appearance.
pub fn without_addresses(output: &str) -> String {
    let mut seen = vec!["@0"];
    let words = output.split_inclusive([' ', '\n']).map(|word| {
        let address = word.trim_end();
        if !address.starts_with('@') {
            return word.to_owned();
        }
        if !seen.contains(&address) {
            seen.push(address);
        }
        word.replace(
            address,
            &format!("@{}", seen.iter().take_while(|&&other| other != address).count()),
        )
    });
    words.collect()
}
