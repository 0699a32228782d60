//! Describes a difference from llvm-mc, with the fields of both byte strings labelled.

use std::fmt;

use crate::llvm_mc::Assembled;
use crate::source::Location;
use crate::x86_64::{Form, ModRm, Mode, Space};

/// One case on which a check failed.
#[derive(Debug)]
pub struct Mismatch {
    pub at: Location,
    pub instruction: String,
    /// What each side says, on lines of their own.
    pub detail: String,
}

impl Mismatch {
    pub fn new(form: &Form, text: &str, ours: &Assembled, theirs: &Assembled) -> Self {
        let describe = |outcome: &Assembled| match outcome {
            Ok(bytes) => label_bytes(form, bytes),
            Err(message) => format!("error: {message}"),
        };
        let detail = format!("encoder  {}\nllvm-mc  {}", describe(ours), describe(theirs));
        Self { at: form.at.clone(), instruction: text.into(), detail }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: mismatch: {}", self.at, self.instruction)?;
        self.detail.lines().try_for_each(|line| write!(f, "\n    {line}"))
    }
}

/// Splits bytes into fields. `form` says only whether there is a ModR/M byte, so this works on
/// wrong bytes too.
pub fn label_bytes(form: &Form, mut bytes: &[u8]) -> String {
    let mut fields = Vec::new();
    let mut take = |bytes: &mut &[u8], label: &str, count: usize| {
        let (field, rest) = bytes.split_at(count.min(bytes.len()));
        let hex: Vec<_> = field.iter().map(|byte| format!("{byte:02x}")).collect();
        fields.extend((!field.is_empty()).then(|| format!("{label}[{}]", hex.join(" "))));
        *bytes = rest;
    };
    let is_prefix =
        |byte: &&u8| matches!(byte, 0x26 | 0x2E | 0x36 | 0x3E | 0x64..=0x67 | 0xF0 | 0xF2 | 0xF3);
    let prefixes = bytes.iter().take_while(is_prefix).count();
    take(&mut bytes, "prefix", prefixes);
    let (label, length) = match bytes.first() {
        _ if !form.modes.has(Mode::Bits64) && form.encoding.space == Space::Legacy => ("", 0),
        Some(0x40..0x50) => ("REX", 1),
        Some(0xD5) => ("REX2", 2),
        Some(0x8F) if form.encoding.is_xop() => ("XOP", 3),
        Some(0xC5) => ("VEX", 2),
        Some(0xC4) => ("VEX", 3),
        Some(0x62) => ("EVEX", 4),
        _ => ("", 0),
    };
    take(&mut bytes, label, length);
    let opcode = match bytes {
        [0x0F, 0x38 | 0x3A, ..] if length < 2 => 3,
        [0x0F, ..] if length < 2 => 2,
        _ => 1,
    };
    take(&mut bytes, "opcode", opcode);
    let has_modrm = !matches!(form.encoding.modrm, ModRm::Absent | ModRm::InOpcode);
    if let Some(&modrm) = bytes.first().filter(|_| has_modrm) {
        take(&mut bytes, "ModR/M", 1);
        let has_sib = modrm < 0xC0 && modrm & 7 == 4;
        let base = if has_sib { bytes.first().copied().unwrap_or(0) } else { modrm } & 7;
        take(&mut bytes, "SIB", usize::from(has_sib));
        let displacement = match (modrm >> 6, base) {
            (0, 5) | (2, _) => 4,
            (1, _) => 1,
            _ => 0,
        };
        take(&mut bytes, "disp", displacement);
    }
    take(&mut bytes, "imm", usize::MAX);
    fields.join(" ")
}
