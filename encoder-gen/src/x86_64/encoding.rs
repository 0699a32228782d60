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
    /// The one size of addresses that it has; `67` gives it in a mode that has another.
    pub address_size: Option<u16>,
    /// Its operand size, if that is what `66` changes in a mode that has another.
    pub operand_size: Option<u16>,
    /// Whether a text that gives no size means this form in the mode that has its size.
    pub is_native: bool,
    pub mandatory: Option<u8>,
    /// 0 for one-byte opcodes, and otherwise the number that VEX, XOP and EVEX give it.
    pub map: u8,
    pub opcode: u8,
    pub modrm: ModRm,
    /// Whether `r/m` holds no operand, and is the register 0.
    pub has_no_rm: bool,
    /// The byte after the operands, which is 3DNow!'s real opcode.
    pub suffix: Option<u8>,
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
    /// The bits of a broadcast element, where `W` does not tell them.
    pub element: Option<u16>,
    /// Whether the destination must differ from the sources.
    pub is_distinct: bool,
    pub shuns_rsp: bool,
    /// Whether an address always has a SIB byte.
    pub needs_sib: bool,
    /// Whether it has REX2 or APX's kind of EVEX, with no mask and no scaled displacement.
    pub is_apx: bool,
    /// `ND`, `NF` and the source condition, in their places in the last EVEX byte.
    pub apx_bits: u8,
    /// Whether it has REX2 whatever its operands.
    pub has_rex2: bool,
    pub shuns_rex2: bool,
    /// Whether AT&T's syntax has its operands in Intel's order.
    pub keeps_order: bool,
}

pub(super) const APX_MAP: u8 = 4;
pub(super) const NEW_DESTINATION: u8 = 0x10;
pub(super) const NO_FLAGS: u8 = 0x04;
pub(super) const MAPS: [&str; 11] =
    ["", "0F", "0F38", "0F3A", "MAP4", "MAP5", "MAP6", "MAP7", "XOP8", "XOP9", "XOPA"];
const FIRST_XOP_MAP: u8 = 8;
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
        if encoding.map == APX_MAP {
            (encoding.is_apx, encoding.masking) = (true, Masking::None);
        }
        encoding.check_map()?;
        encoding.fit_whole_modrm()?;
        Ok(encoding)
    }

    fn check_map(&self) -> Result<(), String> {
        let has_modrm = !matches!(self.modrm, ModRm::Absent | ModRm::InOpcode);
        let mistake = match self.space {
            Space::Legacy if self.map >= APX_MAP => "this map needs a `vex` or `evex` column",
            Space::Legacy if self.has_rex2 && !self.takes_rex2() => "this opcode cannot have REX2",
            Space::Legacy => return Ok(()),
            _ if self.map == 0 || self.lead.is_some() || self.suffix.is_some() => {
                "a VEX or EVEX encoding is `[66|F2|F3] map opcode`"
            }
            Space::Vex if self.modrm == ModRm::InOpcode => "a VEX encoding cannot have `+r`",
            Space::Vex if self.map == APX_MAP => "`MAP4` needs an `evex` column",
            Space::Evex if !has_modrm => "an EVEX encoding needs `/r` or `/0` to `/7`",
            Space::Evex if self.is_xop() => "an XOP map needs a `vex` column",
            _ => return Ok(()),
        };
        Err(mistake.into())
    }

    /// A whole ModR/M byte counts as the last of the opcode, and is a digit where that has no room.
    fn fit_whole_modrm(&mut self) -> Result<(), String> {
        let ModRm::Fixed(byte) = self.modrm else { return Ok(()) };
        if self.space != Space::Legacy || self.map > 1 {
            if byte & 7 != 0 {
                return Err("in this map, a whole ModR/M byte must be a multiple of 8".into());
            }
            (self.modrm, self.has_no_rm) = (ModRm::Digit(byte >> 3 & 7), true);
        }
        Ok(())
    }

    /// Applies `word` if it is an option, which may stand in `enc`, `vex` or `evex`.
    pub(super) fn take_option(&mut self, word: &str) -> bool {
        let (is_legacy, is_evex) = (self.space == Space::Legacy, self.space == Space::Evex);
        let number = |lead: &str| word.strip_prefix(lead).and_then(|it| it.parse::<u16>().ok());
        match word {
            "W0" => self.w = Some(false),
            "W1" => self.w = Some(true),
            "LIG" => self.ignores_length = true,
            "late" if self.space == Space::Vex => self.is_late = true,
            "d64" => (self.defaults_to_64, self.is_native) = (true, true),
            "native" if is_legacy => self.is_native = true,
            "o16" | "o32" if is_legacy => self.operand_size = number("o"),
            "a16" | "a32" | "a64" => self.address_size = number("a"),
            "REX2" if is_legacy => (self.has_rex2, self.is_apx) = (true, true),
            "norex2" if is_legacy => self.shuns_rex2 = true,
            "inorder" => self.keeps_order = true,
            "distinct" if !is_legacy => self.is_distinct = true,
            "norsp" if is_evex => self.shuns_rsp = true,
            "ND" if is_evex => self.apx_bits |= NEW_DESTINATION,
            "NF" if is_evex => self.apx_bits |= NO_FLAGS,
            "nomask" if is_evex => self.masking = Masking::None,
            "bcst" | "bcst16" | "bcst32" | "bcst64" if is_evex => {
                (self.broadcasts, self.element) = (true, number("bcst"));
            }
            "er" if is_evex => self.embedded = Embedded::Rounding,
            "sae" if is_evex => self.embedded = Embedded::Sae,
            "e8" | "e16" | "e32" | "e64" if is_evex => self.disp8_element = number("e"),
            _ => match word.strip_prefix("scc=").map(|digit| u8::from_str_radix(digit, 16)) {
                Some(Ok(code @ 0..16)) if is_evex => self.apx_bits |= code,
                _ => return false,
            },
        }
        true
    }

    fn take_prefix(&mut self, word: &str) -> bool {
        match u8::from_str_radix(word, 16) {
            Ok(0x9B) => self.lead = Some(0x9B),
            Ok(0x67) if self.space == Space::Legacy => self.address_size = Some(32),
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
            ["0F", "/r", suffix] if self.map == 1 => {
                (self.suffix, self.shuns_rex2) = (Some(sum(suffix, None)?), true);
                ("0F", Some("/r"))
            }
            [opcode, modrm] => (opcode, Some(modrm)),
            _ => return Err("an encoding is `[prefix] [map] opcode [ModR/M]`".into()),
        };
        let plus_register = opcode.strip_suffix("+r").filter(|_| modrm.is_none());
        self.opcode = sum(plus_register.unwrap_or(opcode), size)?;
        self.modrm = match modrm {
            None if plus_register.is_none() => ModRm::Absent,
            None if self.opcode.is_multiple_of(8) => ModRm::InOpcode,
            None => return Err("an opcode with `+r` must be a multiple of 8".into()),
            Some(word @ ("/r" | "/r0")) => {
                self.has_no_rm = word == "/r0";
                ModRm::Register
            }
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
        let is_prefixed = |&size: &u16| size == 16 || size > 16 && self.is_native;
        self.operand_size = self
            .operand_size
            .filter(|_| size.is_none_or(|it| it == 32))
            .or(size.filter(is_prefixed));
        let by_size = match size {
            Some(64) if self.defaults_to_64 => None,
            Some(8) | None => None,
            Some(size) => Some(size == 64),
        };
        self.w = self.w.or(by_size);
    }

    /// Under APX's EVEX prefix, the `66` of a 16-bit operation takes the place of a mandatory prefix.
    pub(super) fn move_size_into_pp(&mut self) -> Result<(), String> {
        if self.operand_size.take() == Some(16) && self.mandatory.replace(0x66).is_some() {
            return Err("with EVEX, the size 16 cannot go with a mandatory prefix".into());
        }
        Ok(())
    }

    pub fn is_xop(&self) -> bool {
        self.map >= FIRST_XOP_MAP
    }

    /// APX keeps the rows of opcodes that have no use for more registers for itself.
    pub fn takes_rex2(&self) -> bool {
        let is_reserved = match self.map {
            0 => matches!(self.opcode >> 4, 0x4 | 0x7 | 0xA | 0xE) && !self.has_rex2,
            1 => matches!(self.opcode >> 4, 0x3 | 0x8),
            _ => true,
        };
        self.space == Space::Legacy && !is_reserved && !self.shuns_rex2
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
        self.element.unwrap_or(if self.w == Some(true) { 64 } else { 32 })
    }
}

/// Adds up hexadecimal terms, where `w` is 0 for byte operands and 1 for the others.
pub(super) fn sum(text: &str, size: Option<u16>) -> Result<u8, String> {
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
            let (is_a32, is_o16) = (self.address_size == Some(32), self.operand_size == Some(16));
            let sizes = [is_a32.then_some(0x67), is_o16.then_some(0x66)];
            let prefixes = [self.lead].into_iter().chain(sizes).chain([self.mandatory]);
            words.extend(prefixes.flatten().map(hex));
            words.extend(self.has_rex2.then(|| "REX2".into()));
            words.extend((self.w == Some(true)).then(|| "REX.W".into()));
            words.extend(self.opcode_bytes().into_iter().map(hex));
        } else {
            let space = match self.space {
                Space::Evex => "EVEX",
                _ if self.is_xop() => "XOP",
                _ => "VEX",
            };
            let length = if self.ignores_length { "LIG".into() } else { self.length.to_string() };
            let prefix = self.mandatory.map_or("NP".into(), hex);
            let map = MAPS[usize::from(self.map)];
            let w = self.w.map_or("WIG", |w| if w { "W1" } else { "W0" });
            let apx = (self.apx_bits != 0).then(|| format!(".P2={}", hex(self.apx_bits)));
            let apx = apx.unwrap_or_default();
            words.extend([format!("{space}.{length}.{prefix}.{map}.{w}{apx}"), hex(self.opcode)]);
        }
        f.write_str(&words.join(" "))?;
        match self.modrm {
            ModRm::Absent | ModRm::Fixed(_) => Ok(()),
            ModRm::InOpcode => f.write_str("+r"),
            ModRm::Register => f.write_str(if self.has_no_rm { " /r0" } else { " /r" }),
            ModRm::Digit(digit) if self.has_no_rm => write!(f, " {}", hex(0xC0 | digit << 3)),
            ModRm::Digit(digit) => write!(f, " /{digit}"),
        }?;
        self.suffix.map_or(Ok(()), |suffix| write!(f, " {}", hex(suffix)))
    }
}
