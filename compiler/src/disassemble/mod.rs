//! Turns machine code back into assembly, with the decoders and printers of the tables in `isa/`.
//!
//! [`listing`] writes a whole object so that it can be assembled again, for `-S`. [`dump`] shows
//! the functions of an ELF file, for `rcc objdump`. All that they know of an architecture is its
//! [`Decoder`].

pub(crate) mod dump;
mod fixed;
pub(crate) mod listing;
mod x86_64;

use rcc_isa::x86_64::Mode;
pub(crate) use x86_64::go_bytes;

use crate::object::elf::RelocationType;
use crate::target::Arch;

/// The syntaxes of x86-64. The other targets have only the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Notation {
    #[default]
    Gnu,
    Intel,
    Go,
}

trait Decoder {
    /// The instruction at the start of `site`, if there is one whose relocations can be written.
    /// A section's instructions have to come in order.
    fn decode(&mut self, site: Site, names: &mut dyn Names) -> Option<Decoded>;
    /// The parts of the instruction at the start of `bytes`: the name and the contents of each.
    fn fields(&self, bytes: &[u8]) -> Vec<(String, String)>;
    /// Every instruction starts at a multiple of this.
    fn alignment(&self) -> usize;
}

/// Only an x86 has a `mode`.
fn decoder(arch: Arch, mode: Mode) -> Box<dyn Decoder> {
    match arch {
        Arch::X86_64 => Box::new(x86_64::Decoder(mode)),
        Arch::Aarch64 | Arch::PowerPc => Box::new(fixed::Decoder::new(arch)),
    }
}

/// The code from some instruction on.
#[derive(Clone, Copy)]
struct Site<'a> {
    bytes: &'a [u8],
    address: u64,
    /// Those from `address` on, in order.
    links: &'a [Link],
    notation: Notation,
    fidelity: Fidelity,
}

impl<'a> Site<'a> {
    /// The relocations within the first `length` bytes.
    fn links(self, length: usize) -> &'a [Link] {
        let count = self.links.iter().take_while(|it| it.address - self.address < length as u64);
        &self.links[..count.count()]
    }
}

/// What an assembler has to make of the text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fidelity {
    /// Nothing: it is only read.
    Reading,
    /// An instruction that does the same.
    Meaning,
    /// One of the same length too, since distances within the code are recorded as numbers.
    Layout,
}

/// A relocation.
#[derive(Clone, Copy)]
struct Link {
    address: u64,
    kind: RelocationType,
    /// The number by which [`Names`] knows its symbol.
    symbol: usize,
    addend: i64,
}

/// Gives names to what instructions refer to.
trait Names {
    /// The address of a relocation's symbol plus `addend`.
    fn symbol(&mut self, symbol: usize, addend: i64) -> Named;
    /// An address that an instruction holds as a distance from itself.
    fn place(&mut self, address: u64) -> String;
}

struct Named {
    name: String,
    addend: i64,
    /// Nothing in another object can take its place.
    is_local: bool,
    /// It is defined in the section at hand.
    is_near: bool,
}

impl Named {
    /// The expression, with `suffix` right after the name.
    fn with_suffix(&self, suffix: &str) -> String {
        match self.addend {
            0 => format!("{}{suffix}", self.name),
            addend => format!("{}{suffix}{addend:+}", self.name),
        }
    }

    /// The expression with a relocation operator, which may be empty, as the architecture has it.
    fn with_operator(&self, arch: Arch, operator: &str) -> String {
        match arch {
            _ if operator.is_empty() => self.with_suffix(""),
            Arch::X86_64 => self.with_suffix(&format!("@{operator}")),
            Arch::Aarch64 => format!(":{operator}:{}", self.with_suffix("")),
            Arch::PowerPc => format!("{}@{operator}", self.with_suffix("")),
        }
    }
}

struct Decoded {
    length: usize,
    /// A tab follows the mnemonic.
    text: String,
    /// It does nothing, and may be there only to align what follows.
    is_padding: bool,
}

/// The bytes in hexadecimal, each with `prefix`.
fn hexadecimal(bytes: &[u8], prefix: &str, separator: &str) -> String {
    let digits: Vec<_> = bytes.iter().map(|byte| format!("{prefix}{byte:02x}")).collect();
    digits.join(separator)
}
