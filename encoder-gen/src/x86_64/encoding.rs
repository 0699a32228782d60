//! Encodings: the notation of a row's `enc`, and of the options in its `vex` and `evex`.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    #[default]
    Legacy,
    Vex,
    Evex,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ModRm {
    #[default]
    Absent,
    /// `+r`: no ModR/M, and a register in the opcode.
    InOpcode,
    /// `/r`
    Register,
    /// `/0` to `/7`
    Digit(u8),
    /// A whole byte, as in `0F 01 D0`.
    Fixed(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Masking {
    #[default]
    None,
    Merge,
    MergeOrZero,
    Required,
}

/// What EVEX.b means when all operands are registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Embedded {
    #[default]
    None,
    Rounding,
    Sae,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Encoding {
    pub space: Space,
    /// A whole one-byte instruction that goes before this one, as `fwait` does.
    pub lead: Option<u8>,
    pub address32: bool,
    /// Whether `66` gives the operand size, rather than being `mandatory`.
    pub operand16: bool,
    pub mandatory: Option<u8>,
    /// 0 for one-byte opcodes, then `0F`, `0F38` and `0F3A`.
    pub map: u8,
    pub opcode: u8,
    pub modrm: ModRm,
    /// `None` where the bit is ignored.
    pub w: Option<bool>,
    /// The vector length in bits.
    pub length: u16,
    pub ignores_length: bool,
    /// A VEX form that came after its EVEX twin, which assemblers therefore prefer.
    pub is_late: bool,
    /// Whether the operand size is 64 bits without REX.W.
    pub defaults_to_64: bool,
    pub masking: Masking,
    pub broadcasts: bool,
    pub embedded: Embedded,
    /// Whether disp8 counts elements of this many bits rather than whole operands.
    pub disp8_element: Option<u16>,
}

const MAPS: [&str; 4] = ["", "0F", "0F38", "0F3A"];
const MAP_BYTES: [&[u8]; 4] = [&[], &[0x0F], &[0x0F, 0x38], &[0x0F, 0x3A]];

impl Encoding {
    /// Reads `enc` for one form of operand size `size`.
    pub(super) fn parse(text: &str, space: Space, size: Option<u16>) -> Result<Self, String> {
        let mut encoding = Self { space, length: 128, ..Self::default() };
        if space == Space::Evex {
            encoding.masking = Masking::MergeOrZero;
        }
        let mut words: Vec<_> = text.split_whitespace().collect();
        words.retain(|word| !encoding.take_option(word));
        let mut rest = &words[..];
        while let [first, _, ..] = rest
            && !rest[1].starts_with('/')
            && encoding.take_prefix(first)
        {
            rest = &rest[1..];
        }
        if let [first, tail @ ..] = rest
            && let Some(map) = MAPS.iter().position(|map| map == first)
        {
            (encoding.map, rest) = (map as u8, tail);
        }
        encoding.take_opcode(rest, size)?;
        encoding.take_size(size);
        let is_vector = space != Space::Legacy;
        if is_vector && (encoding.map == 0 || encoding.lead.is_some() || encoding.address32) {
            return Err("a VEX or EVEX encoding is `[66|F2|F3] 0F|0F38|0F3A opcode`".into());
        }
        if is_vector && matches!(encoding.modrm, ModRm::Fixed(_) | ModRm::InOpcode)
            || space == Space::Evex && encoding.modrm == ModRm::Absent
        {
            return Err("a VEX or EVEX encoding needs `/r` or `/0` to `/7`".into());
        }
        if encoding.opcode_bytes().len() > 3 {
            return Err("a fixed ModR/M byte cannot follow a three-byte opcode".into());
        }
        Ok(encoding)
    }

    /// Applies `word` if it is an option, which may stand in `enc`, `vex` or `evex`.
    pub(super) fn take_option(&mut self, word: &str) -> bool {
        let is_evex = self.space == Space::Evex;
        match word {
            "W0" => self.w = Some(false),
            "W1" => self.w = Some(true),
            "LIG" => self.ignores_length = true,
            "late" if self.space == Space::Vex => self.is_late = true,
            "d64" => self.defaults_to_64 = true,
            "nomask" if is_evex => self.masking = Masking::None,
            "bcst" if is_evex => self.broadcasts = true,
            "er" if is_evex => self.embedded = Embedded::Rounding,
            "sae" if is_evex => self.embedded = Embedded::Sae,
            _ => match word.strip_prefix('e').and_then(|bits| bits.parse().ok()) {
                Some(bits @ (8 | 16 | 32 | 64)) if is_evex => self.disp8_element = Some(bits),
                _ => return false,
            },
        }
        true
    }

    fn take_prefix(&mut self, word: &str) -> bool {
        match u8::from_str_radix(word, 16) {
            Ok(0x9B) => self.lead = Some(0x9B),
            Ok(0x67) => self.address32 = true,
            Ok(byte @ (0x66 | 0xF2 | 0xF3)) if self.mandatory.is_none() => {
                self.mandatory = Some(byte);
            }
            _ => return false,
        }
        true
    }

    fn take_opcode(&mut self, words: &[&str], size: Option<u16>) -> Result<(), String> {
        let (opcode, modrm) = match *words {
            [opcode] => (opcode, None),
            [opcode, modrm] => (opcode, Some(modrm)),
            _ => return Err("an encoding is `[prefix] [0F|0F38|0F3A] opcode [ModR/M]`".into()),
        };
        let plus_register = opcode.strip_suffix("+r").filter(|_| modrm.is_none());
        self.opcode = sum(plus_register.unwrap_or(opcode), size)?;
        self.modrm = match modrm {
            None if plus_register.is_none() => ModRm::Absent,
            None if self.opcode.is_multiple_of(8) => ModRm::InOpcode,
            None => return Err("an opcode with `+r` must be a multiple of 8".into()),
            Some("/r") => ModRm::Register,
            Some(word) => match word.strip_prefix('/').map(str::parse) {
                Some(Ok(digit @ 0..8)) => ModRm::Digit(digit),
                Some(_) => return Err(format!("`{word}` is not `/r` or `/0` to `/7`")),
                None => match sum(word, size)? {
                    byte @ 0xC0.. => ModRm::Fixed(byte),
                    _ => return Err(format!("the ModR/M byte `{word}` is below C0")),
                },
            },
        };
        Ok(())
    }

    fn take_size(&mut self, size: Option<u16>) {
        self.operand16 = size == Some(16);
        let by_size = match size {
            Some(64) if self.defaults_to_64 => None,
            Some(8) | None => None,
            Some(size) => Some(size == 64),
        };
        self.w = self.w.or(by_size);
    }

    /// The escape bytes, the opcode and a fixed ModR/M of a legacy encoding.
    pub fn opcode_bytes(&self) -> Vec<u8> {
        let fixed = if let ModRm::Fixed(byte) = self.modrm { Some(byte) } else { None };
        let escape = MAP_BYTES[usize::from(self.map)].iter().copied();
        escape.chain([self.opcode]).chain(fixed).collect()
    }

    /// The mandatory prefix as VEX and EVEX number it.
    pub fn pp(&self) -> u8 {
        match self.mandatory {
            None => 0,
            Some(0x66) => 1,
            Some(0xF3) => 2,
            Some(_) => 3,
        }
    }

    /// The width of an element that is broadcast, gathered or scattered.
    pub fn element_bits(&self) -> u16 {
        if self.w == Some(true) { 64 } else { 32 }
    }
}

/// Adds up hexadecimal terms, where `w` is 0 for byte operands and 1 for the others.
fn sum(text: &str, size: Option<u16>) -> Result<u8, String> {
    text.split('+').try_fold(0u8, |total, term| {
        let value = match (term, size) {
            ("w", Some(size)) => u8::from(size != 8),
            _ => u8::from_str_radix(term, 16)
                .map_err(|_| format!("`{term}` is not a hexadecimal byte"))?,
        };
        total.checked_add(value).ok_or(format!("`{text}` is more than a byte"))
    })
}

/// In the notation of the processor manuals.
impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hex = |byte: u8| format!("{byte:02X}");
        let mut words = Vec::new();
        if self.space == Space::Legacy {
            let sizes = [self.address32.then_some(0x67), self.operand16.then_some(0x66)];
            let prefixes = [self.lead].into_iter().chain(sizes).chain([self.mandatory]);
            words.extend(prefixes.flatten().map(hex));
            words.extend((self.w == Some(true)).then(|| "REX.W".into()));
            words.extend(self.opcode_bytes().into_iter().map(hex));
        } else {
            let space = if self.space == Space::Vex { "VEX" } else { "EVEX" };
            let length = if self.ignores_length { "LIG".into() } else { self.length.to_string() };
            let prefix = self.mandatory.map_or("NP".into(), hex);
            let map = MAPS[usize::from(self.map)];
            let w = self.w.map_or("WIG", |w| if w { "W1" } else { "W0" });
            words.extend([format!("{space}.{length}.{prefix}.{map}.{w}"), hex(self.opcode)]);
        }
        f.write_str(&words.join(" "))?;
        match self.modrm {
            ModRm::Absent | ModRm::Fixed(_) => Ok(()),
            ModRm::InOpcode => f.write_str("+r"),
            ModRm::Register => f.write_str(" /r"),
            ModRm::Digit(digit) => write!(f, " /{digit}"),
        }
    }
}
