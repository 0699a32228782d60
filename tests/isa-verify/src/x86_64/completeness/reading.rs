//! Asks `llvm-mc --disassemble` what it finds at the start of many strings of bytes.

use std::fmt::Write;
use std::io;

use rcc_encoder_gen::llvm_mc::LlvmMc;
use rcc_encoder_gen::x86_64 as tables;
use rcc_isa::x86_64::Mode;
use rcc_isa::x86_64::dynamic::Reg;

use super::space::is_prefix;

/// Stands before each string. No candidate holds this `enter`, which is the same in every mode.
const MARKER: &str = "0xc8,0x34,0x12,0x56";
/// The words that llvm-mc prints before a mnemonic.
const PREFIXES: [&str; 9] =
    ["rep", "repne", "notrack", "addr16", "addr32", "data16", "data32", "xacquire", "xrelease"];

/// An instruction as llvm-mc reads it.
pub(super) struct Reading {
    pub mode: Mode,
    /// In AT&T's syntax.
    pub text: String,
    /// How llvm-mc writes it again: without the prefixes and bits that it ignored.
    pub bytes: Vec<u8>,
}

impl Reading {
    /// Empty if llvm-mc took a prefix for a whole instruction.
    pub(super) fn mnemonic(&self) -> &str {
        let is_mnemonic = |word: &&str| !word.starts_with('{') && !PREFIXES.contains(word);
        self.text.split_whitespace().find(is_mnemonic).unwrap_or_default()
    }

    /// Whether its mnemonic is one of the words of `mnemonics`.
    pub(super) fn is_among(&self, mnemonics: &str) -> bool {
        mnemonics.split_whitespace().any(|it| it == self.mnemonic())
    }

    pub(super) fn registers(&self) -> impl Iterator<Item = Reg> {
        let names = self.text.split('%').skip(1);
        let names = names.filter_map(|it| it.split(|it: char| !it.is_alphanumeric()).next());
        names.filter_map(|name| Reg::named(name.as_bytes()))
    }

    pub(super) fn has_prefix(&self, prefix: u8) -> bool {
        self.bytes.iter().take_while(|&&it| is_prefix(self.mode, it)).any(|&it| it == prefix)
    }

    /// The first byte after the legacy prefixes and REX.
    pub(super) fn opcode(&self) -> Option<u8> {
        self.bytes.iter().copied().find(|&it| !is_prefix(self.mode, it))
    }

    /// Reads the first of some lines such as `jmp 102  # encoding: [0xeb,A]`. A letter stands for
    /// a byte that is left to the layout.
    fn parse(mode: Mode, lines: &str) -> Option<Self> {
        let (before, after) = lines.split_once("# encoding: [")?;
        let (encoding, _) = after.split_once(']')?;
        let byte = |word: &str| u8::from_str_radix(word.strip_prefix("0x")?, 16).ok();
        let text = before.lines().last()?.trim().replace('\t', " ");
        Some(Self {
            mode,
            text,
            bytes: encoding.split(',').map(|it| byte(it).unwrap_or(0)).collect(),
        })
    }
}

/// The first instruction of each of `strings`, where there is one.
pub(super) fn read(
    llvm: &LlvmMc,
    mode: Mode,
    strings: impl ExactSizeIterator<Item = Vec<u8>>,
) -> io::Result<Vec<Option<Reading>>> {
    let (count, mut input) = (strings.len(), String::new());
    for bytes in strings {
        // Brackets make it give a string up at the first failure.
        let _ = write!(input, "[{MARKER}][");
        bytes.iter().for_each(|byte| _ = write!(input, "{byte} "));
        input.push_str("]\n");
    }
    let target = tables::check::target(tables::Mode::ALL[mode as usize]);
    let listing = llvm.disassemble(&[target, "--show-encoding"], &input)?;
    let marker = format!("# encoding: [{MARKER}]");
    let readings: Vec<_> =
        listing.split(&marker).skip(1).map(|it| Reading::parse(mode, it)).collect();
    if readings.len() != count {
        return Err(io::Error::other("llvm-mc --disassemble did not read all of its input"));
    }
    Ok(readings)
}
