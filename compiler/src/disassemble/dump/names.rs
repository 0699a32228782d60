//! Names the addresses in a dump by the symbols that they lie in.

use super::file::{Elf, Symbol};
use crate::disassemble::{Fidelity, Named, Names, Notation, Site, decoder};
use crate::object::elf::{self, RelocationType};
use crate::target::Arch;

pub(super) struct Namer<'a> {
    pub(super) file: &'a Elf<'a>,
    /// That of the section at hand.
    pub(super) space: usize,
}

impl Namer<'_> {
    /// The best symbol at or before `address`, unless that is known to end earlier.
    fn containing(&self, space: usize, address: u64) -> Option<&Symbol> {
        let places = &self.file.places;
        let count =
            |address| places.partition_point(|it| (it.space, it.address) <= (Some(space), address));
        let start = places[..count(address)].last().filter(|it| it.space == Some(space))?.address;
        let first =
            &places[places.partition_point(|it| (it.space, it.address) < (Some(space), start))];
        let is_in_code =
            |address| self.file.code.iter().position(|it| it.offset_of(address).is_some());
        let is_open = first.size == 0
            && (!self.file.is_linked
                || is_in_code(start).is_some_and(|it| is_in_code(address) == Some(it)));
        (address == start || address - start < first.size || is_open).then_some(first)
    }

    /// The function that the stub at `address` leads to, which is the first whose entry it reads.
    fn stub(&self, address: u64) -> Option<&String> {
        const MAX_INSTRUCTIONS: usize = 2;
        let mut stubs = self
            .file
            .code
            .iter()
            .filter(|it| it.name.starts_with(".plt") && self.file.arch == Arch::X86_64);
        let mut bytes = stubs.find_map(|it| Some(&it.bytes[it.offset_of(address)?..]))?;
        let (mut decoder, mut address, mut read) =
            (decoder(self.file.arch, Default::default()), address, Recorder(None));
        for _ in 0..MAX_INSTRUCTIONS {
            let site = Site {
                bytes,
                address,
                links: &[],
                notation: Notation::Gnu,
                fidelity: Fidelity::Reading,
            };
            let length = decoder.decode(site, &mut read)?.length;
            (bytes, address) = (&bytes[length..], address + length as u64);
        }
        self.file.imports.get(&read.0?)
    }
}

impl Names for Namer<'_> {
    fn symbol(&mut self, symbol: usize, mut addend: i64) -> Named {
        let mut symbol = self.file.symbols.get(&symbol);
        if let Some(&Symbol { is_section: true, space: Some(space), .. }) = symbol
            && let Some(inner) =
                self.containing(space, addend.cast_unsigned()).filter(|it| it.size > 0)
        {
            (symbol, addend) = (Some(inner), addend.wrapping_sub_unsigned(inner.address));
        }
        let name = symbol.map_or("0".into(), |it| it.name.clone());
        Named { name, addend, is_local: symbol.is_some_and(|it| it.is_local), is_near: false }
    }

    fn place(&mut self, address: u64) -> String {
        if let Some(name) = self.stub(address) {
            return format!("{name}@PLT");
        }
        match (self.containing(self.space, address), self.file.imports.get(&address)) {
            (None, Some(name)) if self.file.arch == Arch::X86_64 => format!("{name}@GOTPCREL"),
            (None, _) => format!("{address:#x}"),
            (Some(symbol), _) if symbol.address == address => symbol.name.clone(),
            (Some(symbol), _) => format!("{}+{:#x}", symbol.name, address - symbol.address),
        }
    }
}

/// Notes the first address that code refers to.
struct Recorder(Option<u64>);

impl Names for Recorder {
    fn symbol(&mut self, _: usize, _: i64) -> Named {
        unreachable!("a stub is decoded without relocations")
    }

    fn place(&mut self, address: u64) -> String {
        self.0.get_or_insert(address);
        String::new()
    }
}

/// The names of the relocations that compilers put in code. Another is shown by its number.
pub(super) fn relocation(arch: Arch, kind: RelocationType) -> String {
    macro_rules! names {
        ($($name:ident)*) => {
            match kind {
                $(elf::$name => stringify!($name).into(),)*
                _ => format!("relocation {}", kind.0),
            }
        };
    }
    match arch {
        Arch::X86_64 => names!(
            R_X86_64_64 R_X86_64_32 R_X86_64_32S R_X86_64_PC32 R_X86_64_PC64 R_X86_64_PLT32
            R_X86_64_GOTPCREL R_X86_64_GOTPCRELX R_X86_64_REX_GOTPCRELX R_X86_64_GOTPC32
            R_X86_64_GOTPC64 R_X86_64_GOT64 R_X86_64_GOTOFF64 R_X86_64_PLTOFF64 R_X86_64_TLSGD
            R_X86_64_TLSLD R_X86_64_DTPOFF32 R_X86_64_GOTTPOFF R_X86_64_TPOFF32
            R_X86_64_GOTPC32_TLSDESC R_X86_64_TLSDESC_CALL R_X86_64_16 R_X86_64_PC16
            R_X86_64_CODE_4_GOTTPOFF R_X86_64_CODE_6_GOTTPOFF R_X86_64_CODE_4_GOTPC32_TLSDESC
        ),
        Arch::Aarch64 => names!(
            R_AARCH64_ABS64 R_AARCH64_PREL32 R_AARCH64_CALL26 R_AARCH64_JUMP26 R_AARCH64_CONDBR19
            R_AARCH64_TSTBR14 R_AARCH64_LD_PREL_LO19 R_AARCH64_ADR_PREL_LO21
            R_AARCH64_ADR_PREL_PG_HI21 R_AARCH64_ADD_ABS_LO12_NC R_AARCH64_LDST8_ABS_LO12_NC
            R_AARCH64_LDST16_ABS_LO12_NC R_AARCH64_LDST32_ABS_LO12_NC R_AARCH64_LDST64_ABS_LO12_NC
            R_AARCH64_LDST128_ABS_LO12_NC R_AARCH64_ADR_GOT_PAGE R_AARCH64_LD64_GOT_LO12_NC
            R_AARCH64_LD64_GOTPAGE_LO15 R_AARCH64_TLSLE_ADD_TPREL_HI12
            R_AARCH64_TLSLE_ADD_TPREL_LO12_NC R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21
            R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC R_AARCH64_TLSDESC_ADR_PAGE21
            R_AARCH64_TLSDESC_LD64_LO12 R_AARCH64_TLSDESC_ADD_LO12 R_AARCH64_TLSDESC_CALL
        ),
        Arch::PowerPc => names!(
            R_PPC_ADDR32 R_PPC_ADDR16_LO R_PPC_ADDR16_HI R_PPC_ADDR16_HA R_PPC_REL24 R_PPC_REL14
            R_PPC_REL32 R_PPC_PLTREL24 R_PPC_LOCAL24PC R_PPC_GOT16 R_PPC_REL16_LO R_PPC_REL16_HA
            R_PPC_TPREL16_LO R_PPC_TPREL16_HA R_PPC_GOT_TPREL16 R_PPC_GOT_TLSGD16 R_PPC_GOT_TLSLD16
            R_PPC_DTPREL16_LO R_PPC_DTPREL16_HA R_PPC_TLS R_PPC_TLSGD R_PPC_TLSLD
        ),
    }
}
