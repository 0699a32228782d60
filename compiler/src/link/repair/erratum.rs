//! Keeps AArch64 code clear of the Cortex-A53's erratum 843419.
//!
//! After an `adrp` in one of the last two words of a page, that processor may compute a wrong
//! address for a load or store two or three instructions later, if that adds an unsigned offset to
//! the `adrp`'s result. Such an access is moved to a veneer, which does no harm where the other
//! conditions of the erratum are not met.

use rcc_isa::aarch64::{Assembler, INSTRUCTIONS};

use super::image::Image;
use crate::link::elf_file::LE;
use crate::link::fault::{Fault, Outcome};
use crate::link::survey::Survey;
use crate::object::{Object, SectionKind, elf};

const PAGE: u64 = 4096;
const WIDTH: u64 = 4;
const VENEERS: &[u8] = b".veneers";

/// The moved instruction, and a branch back.
const VENEER_SIZE: u64 = 2 * WIDTH;

type Word = [u8; WIDTH as usize];

/// Two veneers for each page are far more than code needs, whatever padding it gets.
pub(super) fn reserve(object: &mut Object, survey: &Survey) {
    let size = (survey.notes.code_size / PAGE + 2) * 2 * VENEER_SIZE;
    super::reserve(object, VENEERS, SectionKind::TEXT, size as usize, WIDTH);
}

pub(super) fn avoid(image: &mut Image, survey: &Survey) -> Outcome {
    let is_code =
        |&section: &usize| image.sections[section].sh_flags.get(LE).contains(elf::SHF_EXECINSTR);
    let code = (0..image.sections.len()).filter(is_code);
    let mut accesses = Vec::from_iter(code.flat_map(|section| endangered(image, section)));
    accesses.sort();
    accesses.dedup();
    for (number, (address, access)) in accesses.into_iter().enumerate() {
        // What looks like the sequence may be data.
        if survey.notes.has_data_in_code || divert(image, address, access, number as u64).is_none()
        {
            return Err(Fault::Beyond(format!(
                "the code at {address:#x} meets the Cortex-A53's erratum 843419"
            )));
        }
    }
    Ok(())
}

/// The addresses of the accesses in a section that may go wrong, and their instructions.
fn endangered(image: &Image, section: usize) -> Vec<(u64, Word)> {
    let (start, words) = (image.address(section), image.table::<u8>(section).as_chunks().0);
    let word_at = |address: u64| words.get((address.checked_sub(start)? / WIDTH) as usize).copied();
    let page_ends =
        (start / PAGE + 1..=(start + size_of_val(words) as u64) / PAGE).map(|page| page * PAGE);
    let mut accesses = Vec::new();
    for address in page_ends.flat_map(|end| [end - 2 * WIDTH, end - WIDTH]) {
        let Some(register) = word_at(address).and_then(page_register) else { continue };
        let later = [2, 3].into_iter().map(|count| address + count * WIDTH);
        let mut later = later.filter_map(|address| Some((address, word_at(address)?)));
        accesses.extend(later.find(|&(_, word)| base_register(word) == Some(register)));
    }
    accesses
}

/// The register that an `adrp` writes.
fn page_register(word: Word) -> Option<u32> {
    let instruction = INSTRUCTIONS.decode(word).filter(|it| it.mnemonic() == "adrp")?;
    Some(operand(word, instruction.operand_masks().next()?))
}

/// The base of a load or store with an unsigned offset, which no other kind gives twelve bits.
fn base_register(word: Word) -> Option<u32> {
    let instruction = INSTRUCTIONS.decode_open(word)?;
    let is_such = instruction.open_field()?.bits == 12 && instruction.to_string().contains('[');
    Some(operand(word, instruction.operand_masks().nth(1).filter(|_| is_such)?))
}

fn operand(word: Word, mask: u32) -> u32 {
    (u32::from_le_bytes(word) & mask) >> mask.trailing_zeros()
}

/// Moves the access at `address` to the veneer with this number.
fn divert(image: &mut Image, address: u64, access: Word, number: u64) -> Option<()> {
    let has_room =
        |&section: &usize| (number + 1) * VENEER_SIZE <= image.sections[section].sh_size.get(LE);
    let veneer = image.address(image.find(VENEERS).filter(has_room)?) + number * VENEER_SIZE;
    let distance = veneer.wrapping_sub(address) as i64;
    image.write(veneer, &[&access[..], &branch(-distance)?].concat())?;
    image.write(address, &branch(distance)?)
}

fn branch(distance: i64) -> Option<Vec<u8>> {
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    asm.b(distance);
    asm.finish(&mut code).ok()?;
    Some(code)
}
