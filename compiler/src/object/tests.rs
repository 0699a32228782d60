//! Writes small objects and reads them back.

use ::object::read::elf::{ElfFile, FileHeader};
use ::object::{
    Endianness, Object as _, ObjectComdat, ObjectSection, ObjectSymbol, RelocationTarget,
};

use super::*;
use crate::target::{Arch, Endian};

type File64 = elf::FileHeader64<Endianness>;

fn bytes_of(mut object: Object) -> Vec<u8> {
    let mut bytes = Vec::new();
    object.write(&mut bytes).unwrap();
    bytes
}

/// The name and addend of each relocation of `.text`; a section's symbol goes by its name.
fn text_relocations<Header: FileHeader>(file: &ElfFile<Header>) -> Vec<(String, i64)> {
    let describe = |(_, relocation): (u64, ::object::Relocation)| {
        let RelocationTarget::Symbol(index) = relocation.target() else { panic!("no symbol") };
        let symbol = file.symbol_by_index(index).unwrap();
        let name = match symbol.kind() {
            ::object::SymbolKind::Section => {
                file.section_by_index(symbol.section_index().unwrap()).unwrap().name()
            }
            _ => symbol.name(),
        };
        (name.unwrap().to_owned(), relocation.addend())
    };
    file.section_by_name(".text").unwrap().relocations().map(describe).collect()
}

fn refer(object: &mut Object, symbol: SymbolId, kind: elf::RelocationType, addend: i64) {
    let text = object.section(b".text", SectionKind::TEXT);
    let offset = object[text].append(&[0; 4], 4);
    object[text].relocations.push(Relocation { offset, symbol, kind, addend });
}

#[test]
fn temporary_symbols_give_way_to_their_section_where_that_is_valid() {
    let mut object = Object::new(Target::X86_64);
    let plain = object.section(b".rodata", SectionKind::READ_ONLY);
    let merged = object.section(b".rodata.str1.1", SectionKind::READ_ONLY.strings(1));
    let (table, text) = (object.symbol(b".Ltable"), object.symbol(b".Ltext"));
    object[table].definition = Definition::InSection { section: plain, offset: 24 };
    object[text].definition = Definition::InSection { section: merged, offset: 3 };
    object.symbol(b"never_used");
    refer(&mut object, table, elf::R_X86_64_PC32, -4);
    refer(&mut object, text, elf::R_X86_64_PC32, -4);
    refer(&mut object, text, elf::R_X86_64_32, 0);

    let bytes = bytes_of(object);
    let file = ElfFile::<File64>::parse(&*bytes).unwrap();
    let expected = [(".rodata", 20), (".Ltext", -4), (".rodata.str1.1", 3)];
    assert_eq!(text_relocations(&file), expected.map(|(name, addend)| (name.to_owned(), addend)));
    assert!(file.symbol_by_name(".Ltable").is_none());
    assert!(file.symbol_by_name("never_used").is_none());
    assert!(file.section_by_name(".note.GNU-stack").is_some());
}

#[test]
fn writes_32_bit_big_endian_files() {
    let target =
        Target { arch: Arch::PowerPc, endian: Endian::Big, pointer_size: 4, ..Target::X86_64 };
    let mut object = Object::new(target);
    let callee = object.symbol(b"callee");
    refer(&mut object, callee, elf::R_PPC_REL24, 8);

    let bytes = bytes_of(object);
    let file = ElfFile::<elf::FileHeader32<Endianness>>::parse(&*bytes).unwrap();
    assert!(!file.is_little_endian());
    assert_eq!(text_relocations(&file), [("callee".to_owned(), 8)]);
    assert!(file.symbol_by_name("callee").unwrap().is_global());
}

#[test]
fn a_group_holds_its_sections_and_their_relocations() {
    let mut object = Object::new(Target::X86_64);
    let signature = object.symbol(b"shared");
    let outside = object.section(b".text.shared", SectionKind::TEXT);
    let inside = object.distinct_section(
        b".text.shared",
        SectionKind::TEXT,
        super::Identity { group: Some(signature), ..Default::default() },
    );
    assert_ne!(outside, inside);
    let relocation = Relocation { offset: 0, symbol: signature, kind: elf::R_X86_64_64, addend: 0 };
    object[inside].relocations.push(relocation);

    let bytes = bytes_of(object);
    let file = ElfFile::<File64>::parse(&*bytes).unwrap();
    let group = file.comdats().next().unwrap();
    let name_of = |index| file.section_by_index(index).unwrap().name().unwrap();
    assert_eq!(group.name().unwrap(), "shared");
    assert_eq!(
        group.sections().map(name_of).collect::<Vec<_>>(),
        [".text.shared", ".rela.text.shared"]
    );
}

#[test]
fn symbols_find_sections_numbered_beyond_16_bits() {
    let mut object = Object::new(Target::X86_64);
    let last = object.symbol(b"last");
    for number in 0..70_000 {
        let section = object.section(format!(".text.{number}").as_bytes(), SectionKind::TEXT);
        object[last].definition = Definition::InSection { section, offset: 0 };
    }

    let bytes = bytes_of(object);
    let file = ElfFile::<File64>::parse(&*bytes).unwrap();
    let index = file.symbol_by_name("last").unwrap().section_index().unwrap();
    assert_eq!(file.section_by_index(index).unwrap().name().unwrap(), ".text.69999");
}
