//! What an object means to a linker, as lines of text that do not depend on who wrote it.

use std::collections::BTreeSet;

use libtest_mimic::Failed;
use object::{
    Architecture, File, Object, ObjectSection, ObjectSymbol, Relocation, RelocationFlags,
    RelocationTarget, Section, SectionKind, Symbol, SymbolKind, elf,
};

/// Hints and notes that only one of the assemblers writes, and the line table, which has many
/// encodings.
const SKIPPED: [&str; 4] = [".note.GNU-stack", ".llvm_addrsig", ".debug_line", ".debug_line_str"];

/// The bytes of a section that one line shows.
const ROW: usize = 16;

/// Describes the sections, relocations and symbols.
pub fn describe(bytes: &[u8]) -> Result<BTreeSet<String>, Failed> {
    let file = File::parse(bytes)?;
    let mut lines = BTreeSet::new();
    for section in file.sections().filter(|it| is_compared(&file, it)) {
        let (name, size) = (section.name()?, section.size());
        // llvm-mc aligns `.text` to four bytes unasked.
        let align = section.align().max(if name == ".text" { 4 } else { 1 });
        // Its `.eh_frame` has a type that only x86-64 knows, which linkers take for plain data.
        let kind = if name == ".eh_frame" { SectionKind::ReadOnlyData } else { section.kind() };
        lines.insert(format!(
            "{name}: {size} bytes, aligned to {align}, {kind:?}, {:?}",
            section.flags()
        ));
        for (row, bytes) in section.data()?.chunks(ROW).enumerate() {
            lines.insert(format!("{name}+{:06x}: {bytes:02x?}", row * ROW));
        }
        for (offset, relocation) in section.relocations() {
            let target = target_of(&file, &relocation)?;
            lines
                .insert(format!("{name}+{offset:06x}: {:?} {target}", type_of(&file, &relocation)));
        }
    }
    for symbol in file.symbols().filter(is_meant) {
        let (name, place) = (symbol.name()?, place_of(&file, &symbol, 0)?);
        lines.insert(format!(
            "symbol {name}: {place}, {} bytes, {:?}",
            symbol.size(),
            symbol.flags()
        ));
    }
    Ok(lines)
}

/// The bytes of `.text` from each of its symbols to the next.
pub fn pieces(bytes: &[u8]) -> Result<Vec<Vec<u8>>, Failed> {
    let file = File::parse(bytes)?;
    let text = file.section_by_name(".text").ok_or("there is no code")?.data()?;
    let mut starts: Vec<_> =
        file.symbols().filter(is_meant).map(|it| it.address() as usize).collect();
    starts.sort_unstable();
    starts.push(text.len());
    Ok(starts.windows(2).map(|pair| text[pair[0]..pair[1]].to_vec()).collect())
}

/// Off x86-64, the assemblers choose different units for the unwind table.
fn is_compared(file: &File, section: &Section) -> bool {
    let name = section.name().unwrap_or_default();
    let has_other_units = name == ".eh_frame" && file.architecture() != Architecture::X86_64;
    let is_table = section.kind() == SectionKind::Metadata;
    section.size() > 0 && !is_table && !SKIPPED.contains(&name) && !has_other_units
}

/// Leaves out what an assembler adds for its own purposes.
fn is_meant(symbol: &Symbol) -> bool {
    let name = symbol.name().unwrap_or_default();
    let is_own = name.is_empty()
        || [".L", "$x", "$d", "_GLOBAL_OFFSET_TABLE_"].iter().any(|it| name.starts_with(it));
    symbol.kind() != SymbolKind::Section && !is_own
}

/// A call to a local symbol needs no entry in the PLT, whichever of the two types it has.
fn type_of(file: &File, relocation: &Relocation) -> RelocationFlags {
    let is_local = matches!(relocation.target(), RelocationTarget::Symbol(index)
        if file.symbol_by_index(index).is_ok_and(|symbol| symbol.is_local()));
    match relocation.flags() {
        RelocationFlags::Elf { r_type: elf::R_X86_64_PLT32 }
            if is_local && file.architecture() == Architecture::X86_64 =>
        {
            RelocationFlags::Elf { r_type: elf::R_X86_64_PC32 }
        }
        flags => flags,
    }
}

/// A local symbol and its section are two ways to name one place.
fn target_of(file: &File, relocation: &Relocation) -> Result<String, Failed> {
    let RelocationTarget::Symbol(index) = relocation.target() else {
        return Ok(format!("Absolute{:+}", relocation.addend()));
    };
    let symbol = file.symbol_by_index(index)?;
    if symbol.is_local() {
        return place_of(file, &symbol, relocation.addend());
    }
    Ok(format!("{}{:+}", symbol.name()?, relocation.addend()))
}

fn place_of(file: &File, symbol: &Symbol, addend: i64) -> Result<String, Failed> {
    let offset = symbol.address().cast_signed() + addend;
    Ok(match symbol.section_index() {
        Some(index) => format!("{}{offset:+}", file.section_by_index(index)?.name()?),
        None => format!("{:?}{offset:+}", symbol.section()),
    })
}
