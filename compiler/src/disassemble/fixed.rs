//! Writes AArch64's and PowerPC's instructions with names in the place of addresses.

use rcc_isa::fixed::{Instruction, InstructionSet, WIDTH};

use super::{Decoded, Link, Names, Site};
use crate::asm::{Spelling, spelling};
use crate::inline_asm::Dialect;
use crate::target::Arch;

/// The bytes of what `adrp` counts.
const PAGE: u64 = 1 << 12;

pub(super) struct Decoder {
    arch: Arch,
    set: &'static InstructionSet,
    /// The address that PowerPC code has last put in the link register, to count from.
    anchor: Option<u64>,
}

impl Decoder {
    pub(super) fn new(arch: Arch) -> Self {
        let set = if arch == Arch::Aarch64 {
            &rcc_isa::aarch64::INSTRUCTIONS
        } else {
            &rcc_isa::powerpc::INSTRUCTIONS
        };
        Self { arch, set, anchor: None }
    }

    fn unrelocated(
        &mut self,
        instruction: &Instruction,
        address: u64,
        names: &mut dyn Names,
    ) -> String {
        let Some(field) = instruction.open_field().filter(|it| it.is_relative) else {
            return instruction.to_string();
        };
        let origin = if instruction.mnemonic() == "adrp" { address / PAGE * PAGE } else { address };
        let target = origin.wrapping_add_signed(field.value);
        if instruction.mnemonic() == "bcl" {
            self.anchor = Some(target);
        }
        instruction.text_with(&names.place(target)).to_string()
    }

    fn expression(
        &self,
        link: &Link,
        spelling: Spelling,
        address: u64,
        names: &mut dyn Names,
    ) -> String {
        if !spelling.is_relative || spelling.size == WIDTH as u8 {
            let mut target = names.symbol(link.symbol, link.addend);
            if self.is_misread(&target.name) {
                target.name = format!("({})", target.name);
            }
            return target.with_operator(self.arch, spelling.operator);
        }
        let origin = self.anchor.unwrap_or(address);
        let target = names.symbol(
            link.symbol,
            link.addend.wrapping_sub_unsigned(link.address.wrapping_sub(origin)),
        );
        let at = if spelling.operator.is_empty() { "" } else { "@" };
        format!("({}-{}){at}{}", target.with_suffix(""), names.place(origin), spelling.operator)
    }

    /// Whether llvm-mc takes the name for a symbol only in parentheses.
    fn is_misread(&self, name: &str) -> bool {
        match self.arch {
            Arch::Aarch64 => (Dialect::of(self.arch).register)(&name.to_lowercase()).is_some(),
            _ => name.starts_with('"'),
        }
    }

    /// Adds a relocation that only tells the linker which thread-local an instruction is for.
    fn marked(
        &self,
        text: &str,
        link: &Link,
        operator: &str,
        names: &mut dyn Names,
    ) -> Option<String> {
        let target = names.symbol(link.symbol, link.addend);
        let expression = target.with_operator(self.arch, operator);
        Some(match (self.arch, operator) {
            (Arch::Aarch64, _) => format!(".{operator}\t{}\n\t{text}", target.name),
            (_, "tls") => format!("{},{expression}", text.rsplit_once(',')?.0),
            _ => {
                let (call, suffix) = text.split_at(text.rfind('@').unwrap_or(text.len()));
                format!("{call}({expression}){suffix}")
            }
        })
    }
}

impl super::Decoder for Decoder {
    fn decode(&mut self, site: Site, names: &mut dyn Names) -> Option<Decoded> {
        let word = *site.bytes.first_chunk()?;
        let spelled =
            site.links(WIDTH).iter().map(|link| Some((link, spelling(self.arch, link.kind)?)));
        let (marks, fields): (Vec<_>, Vec<_>) =
            spelled.collect::<Option<Vec<_>>>()?.into_iter().partition(|(_, it)| it.size == 0);
        let mut text = match fields[..] {
            [] => self.unrelocated(&self.set.decode(word)?, site.address, names),
            [(link, spelling)] if !spelling.is_data || link.address != site.address => {
                let instruction = self.set.decode_open(word)?;
                let text = instruction
                    .text_with(&self.expression(link, spelling, site.address, names))
                    .to_string();
                // An operator implies its shift.
                text.rsplit_once(", lsl #").map_or(&*text, |parts| parts.0).into()
            }
            _ => return None,
        };
        for (link, spelling) in marks {
            text = self.marked(&text, link, spelling.operator, names)?;
        }
        Some(Decoded { length: WIDTH, text, is_padding: false })
    }

    fn fields(&self, bytes: &[u8]) -> Vec<(String, String)> {
        let Some(instruction) = bytes.first_chunk().and_then(|&word| self.set.decode(word)) else {
            return Vec::new();
        };
        let word = bytes.first_chunk().copied().map_or(
            0,
            if self.arch == Arch::PowerPc { u32::from_be_bytes } else { u32::from_le_bytes },
        );
        let bits = |mask: u32| {
            let digit = |bit| {
                if mask >> bit & 1 == 0 {
                    '.'
                } else if word >> bit & 1 == 0 {
                    '0'
                } else {
                    '1'
                }
            };
            (0..u32::BITS).rev().map(digit).collect()
        };
        let masks: Vec<_> = instruction.operand_masks().filter(|&mask| mask != 0).collect();
        let opcode = ("opcode".into(), bits(!masks.iter().fold(0, |all, mask| all | mask)));
        let operands =
            (1..).zip(masks).map(|(number, mask)| (format!("operand {number}"), bits(mask)));
        [opcode].into_iter().chain(operands).collect()
    }

    fn alignment(&self) -> usize {
        WIDTH
    }
}
