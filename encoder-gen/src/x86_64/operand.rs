//! Operands: their notation in a row's `args`, and the field of the encoding that each goes to.

use std::fmt;

use super::effects::list;
use super::encoding::{Encoding, ModRm, Space};

pub const MAX_OPERANDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Gpr8,
    Gpr16,
    Gpr32,
    Gpr64,
    St,
    Mmx,
    Xmm,
    Ymm,
    Zmm,
    Kreg,
    Segment,
    Cr,
    Dr,
    Tmm,
    /// The flags that `ccmp` sets when its condition fails, which `vvvv` holds like a register.
    Dfv,
}

/// Each class with its notation and its width, in the order of the enum.
const CLASSES: [(Class, &str, u16); 15] = [
    (Class::Gpr8, "r8", 8),
    (Class::Gpr16, "r16", 16),
    (Class::Gpr32, "r32", 32),
    (Class::Gpr64, "r64", 64),
    (Class::St, "st", 80),
    (Class::Mmx, "mm", 64),
    (Class::Xmm, "xmm", 128),
    (Class::Ymm, "ymm", 256),
    (Class::Zmm, "zmm", 512),
    (Class::Kreg, "k", 64),
    (Class::Segment, "sreg", 16),
    (Class::Cr, "cr", 64),
    (Class::Dr, "dr", 64),
    (Class::Tmm, "tmm", 8192),
    (Class::Dfv, "dfv", 4),
];

const GENERAL_NAMES: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
const SEGMENT_NAMES: [&str; 6] = ["es", "cs", "ss", "ds", "fs", "gs"];

impl Class {
    pub fn bits(self) -> u16 {
        CLASSES[self as usize].2
    }

    pub fn is_general(self) -> bool {
        self <= Self::Gpr64
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Self::Xmm | Self::Ymm | Self::Zmm)
    }

    fn notation(self) -> &'static str {
        CLASSES[self as usize].1
    }

    pub fn general(bits: u16) -> Option<Self> {
        CLASSES[..4].iter().find(|entry| entry.2 == bits).map(|entry| entry.0)
    }

    /// The smallest vector register that holds `bits`.
    fn vector(bits: u16) -> Self {
        match bits {
            ..=128 => Self::Xmm,
            129..=256 => Self::Ymm,
            _ => Self::Zmm,
        }
    }

    /// The name of this class's register `number`.
    pub fn register_name(self, number: u8) -> String {
        match (self, GENERAL_NAMES.get(usize::from(number))) {
            (Self::Gpr8, Some(name)) => format!("{}l", name.trim_end_matches('x')),
            (Self::Gpr16, Some(name)) => (*name).into(),
            (Self::Gpr32, Some(name)) => format!("e{name}"),
            (Self::Gpr64, Some(name)) => format!("r{name}"),
            (Self::Gpr8, None) => format!("r{number}b"),
            (Self::Gpr16, None) => format!("r{number}w"),
            (Self::Gpr32, None) => format!("r{number}d"),
            (Self::Gpr64, None) => format!("r{number}"),
            (Self::Segment, _) => SEGMENT_NAMES[usize::from(number)].into(),
            (Self::Dfv, _) => {
                let flags = ["of", "sf", "zf", "cf"].into_iter().zip([8, 4, 2, 1]);
                let set: Vec<_> = flags.filter(|it| number & it.1 != 0).map(|it| it.0).collect();
                format!("{{dfv={}}}", set.join(","))
            }
            _ => format!("{}{number}", self.notation()),
        }
    }
}

/// What an operand may be. Widths are in bits, and memory of width zero has no particular one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Reg(Class),
    Mem(u16),
    RegMem(Class, u16),
    /// Memory with a vector of indices, and the width of one element.
    Vsib(Class, u16),
    Fixed(Class, u8),
    Const(u8),
    /// An immediate of the first width, sign-extended to the second.
    Imm(u16, u16),
    Rel(u16),
    /// Memory at an address that follows the opcode.
    Moffs(u16),
    /// The memory at `rsi` or `rdi` that a string instruction may spell out.
    Indirect(u8, u16),
}

impl Kind {
    pub fn class(self) -> Option<Class> {
        match self {
            Self::Reg(class) | Self::RegMem(class, _) | Self::Fixed(class, _) => Some(class),
            _ => None,
        }
    }

    /// The width of the memory that ModR/M can address for this operand.
    pub fn memory(self) -> Option<u16> {
        match self {
            Self::Mem(bits) | Self::RegMem(_, bits) | Self::Vsib(_, bits) => Some(bits),
            _ => None,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Reg(class) => f.write_str(class.notation()),
            Self::Mem(0) => f.write_str("mem"),
            Self::Mem(bits) => write!(f, "m{bits}"),
            Self::RegMem(class, bits) if class.is_general() && class.bits() == bits => {
                write!(f, "r/m{bits}")
            }
            Self::RegMem(class, bits) => write!(f, "{}/m{bits}", class.notation()),
            Self::Vsib(class, bits) => write!(f, "m{bits}[{}]", class.notation()),
            Self::Fixed(class, number) => f.write_str(&class.register_name(number)),
            Self::Const(value) => write!(f, "{value}"),
            Self::Imm(bits, width) if bits < width => write!(f, "simm{bits}"),
            Self::Imm(bits, _) => write!(f, "imm{bits}"),
            Self::Rel(bits) => write!(f, "rel{bits}"),
            Self::Moffs(bits) => write!(f, "moffs{bits}"),
            Self::Indirect(base, bits) => {
                write!(f, "m{bits}[{}]", Class::Gpr64.register_name(base))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    None,
    Read,
    Write,
    ReadWrite,
}

impl Access {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::ReadWrite)
    }
}

/// Where in the instruction an operand is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Field {
    Nowhere,
    Reg,
    Rm,
    Vvvv,
    /// The low three bits of the opcode.
    Opcode,
    /// The high four bits of a trailing byte.
    Is4,
    /// The low four bits of that byte.
    Nibble,
    Immediate,
    SecondImmediate,
    /// Both `reg` and `r/m`.
    RegAndRm,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub kind: Kind,
    pub access: Access,
    pub field: Field,
    /// Whether its width is the row's operand size.
    pub is_sized: bool,
    /// Whether it holds a branch's target, which AT&T syntax marks with `*`.
    pub is_indirect: bool,
    /// Whether assembly text may leave it out.
    pub is_optional: bool,
    /// How many consecutive registers it stands for.
    pub group: u8,
}

/// The widths that `r`, `v` and their like stand for in one form.
#[derive(Clone, Copy)]
pub(super) struct Widths {
    pub size: Option<u16>,
    pub length: u16,
    /// One element of a gather or scatter.
    pub element: u16,
    pub address: Option<u16>,
}

/// Whether `args` has an operand that follows the vector length.
pub(super) fn has_vector(args: &str) -> bool {
    let mut words = args.split([',', ':', '/', ' ', '+']).map(|word| word.split('@').next());
    words.any(|word| word.is_some_and(|word| share(word).is_some() || word.starts_with("vsib")))
}

/// By how much a vector operand is shorter than the vector length.
fn share(name: &str) -> Option<u16> {
    [("v", 1), ("vh", 2), ("vq", 4), ("ve", 8)].iter().find(|it| it.0 == name).map(|it| it.1)
}

pub(super) fn parse(args: &str, widths: Widths) -> Result<Vec<Operand>, String> {
    let operands = list(args).map(|text| parse_one(text, widths));
    let operands = operands.collect::<Result<Vec<_>, _>>()?;
    if operands.len() > MAX_OPERANDS {
        return Err("an instruction has at most five operands".into());
    }
    Ok(operands)
}

fn parse_one(text: &str, widths: Widths) -> Result<Operand, String> {
    let (access, text) = split_access(text)?;
    let (text, field) = match text.split_once('@') {
        None => (text, Field::Nowhere),
        Some((text, "reg")) => (text, Field::Reg),
        Some((text, "rm")) => (text, Field::Rm),
        Some((text, "vvvv")) => (text, Field::Vvvv),
        Some((text, "reg+rm")) => (text, Field::RegAndRm),
        Some((text, "is4")) => (text, Field::Is4),
        Some((text, "last")) => (text, Field::SecondImmediate),
        Some((_, other)) => {
            return Err(format!("`{other}` is not `reg`, `rm`, `vvvv`, `reg+rm`, `is4` or `last`"));
        }
    };
    let (text, group) = match text.split_once('+') {
        None => (text, 1),
        Some((text, "1")) => (text, 2),
        Some((text, "3")) => (text, 4),
        Some(_) => return Err("a group of registers is `+1` or `+3`".into()),
    };
    let name = text.trim_start_matches('*').trim_end_matches('?');
    let is_sized = matches!(name, "r" | "m" | "r/m" | "acc" | "moffs" | "[rsi]" | "[rdi]");
    let kind = kind(name, widths).ok_or_else(|| match widths.size {
        None if is_sized || name.contains("imm") => {
            format!("`{name}` is not an operand, or needs the row to have `sizes`")
        }
        _ => format!("`{name}` is not an operand"),
    })?;
    let (is_indirect, is_optional) = (text.starts_with('*'), text.ends_with('?'));
    if is_optional && !matches!(kind, Kind::Fixed(..) | Kind::Const(_) | Kind::Indirect(..)) {
        return Err(format!("`{name}` cannot be optional, since it has no fixed value"));
    }
    if group > 1 && !matches!(kind, Kind::Reg(_)) {
        return Err(format!("`{name}` is no register, so it cannot start a group"));
    }
    let is_sized = is_sized && widths.size.is_some();
    Ok(Operand { kind, access, field, is_sized, is_indirect, is_optional, group })
}

pub(super) fn split_access(text: &str) -> Result<(Access, &str), String> {
    match text.split_once(':') {
        None => Ok((Access::Read, text)),
        Some(("n", rest)) => Ok((Access::None, rest)),
        Some(("w", rest)) => Ok((Access::Write, rest)),
        Some(("rw", rest)) => Ok((Access::ReadWrite, rest)),
        Some((other, _)) => Err(format!("`{other}:` is not `w:`, `rw:` or `n:`")),
    }
}

fn kind(name: &str, widths: Widths) -> Option<Kind> {
    let Widths { size, length, element, address } = widths;
    if let Some((register, memory)) = name.split_once("/m") {
        let (class, whole) = match (register, memory_bits(memory)) {
            ("r", Some(bits)) => (Class::general(bits)?, bits),
            _ => class(register, widths)?,
        };
        return Some(Kind::RegMem(
            class,
            if memory.is_empty() { whole } else { memory_bits(memory)? },
        ));
    }
    Some(match name {
        "m" => Kind::Mem(size.unwrap_or(length)),
        "mem" | "sibmem" => Kind::Mem(0),
        "raddr" => Kind::Reg(Class::general(address?)?),
        "vsib" => Kind::Vsib(Class::vector(length), element),
        "vsibh" => Kind::Vsib(Class::vector(length / 2), element),
        "acc" => Kind::Fixed(Class::general(size?)?, 0),
        "imm" => Kind::Imm(size?.min(32), size?),
        "simm8" => Kind::Imm(8, size?),
        "imm4" => Kind::Imm(4, 4),
        "imm8" => Kind::Imm(8, 8),
        "imm16" => Kind::Imm(16, 16),
        "imm32" => Kind::Imm(32, 32),
        "imm64" => Kind::Imm(64, 64),
        "rel8" => Kind::Rel(8),
        "rel16" => Kind::Rel(16),
        "rel32" => Kind::Rel(32),
        "moffs" => Kind::Moffs(size?),
        "[rsi]" => Kind::Indirect(6, size?),
        "[rdi]" => Kind::Indirect(7, size?),
        _ => class(name, widths)
            .map(|(class, _)| Kind::Reg(class))
            .or_else(|| name.strip_prefix('m').and_then(memory_bits).map(Kind::Mem))
            .or_else(|| name.parse().ok().map(Kind::Const))
            .or_else(|| fixed_register(name))?,
    })
}

fn memory_bits(digits: &str) -> Option<u16> {
    digits
        .parse()
        .ok()
        .filter(|bits| matches!(bits, 8 | 16 | 32 | 48 | 64 | 80 | 128 | 256 | 384 | 512))
}

/// A class of registers, and how many of a register's bits the operand uses.
fn class(name: &str, widths: Widths) -> Option<(Class, u16)> {
    if let Some(share) = share(name) {
        let bits = widths.length / share;
        return Some((Class::vector(bits), bits));
    }
    let class = match name {
        "r" => Class::general(widths.size?)?,
        _ => CLASSES.iter().find(|entry| entry.1 == name)?.0,
    };
    Some((class, class.bits()))
}

pub(super) fn fixed_register(name: &str) -> Option<Kind> {
    let classes = [Class::Gpr64, Class::Gpr32, Class::Gpr16, Class::Gpr8];
    let general = classes.into_iter().flat_map(|class| (0..16).map(move |number| (class, number)));
    let others = [(Class::St, 0), (Class::St, 1), (Class::Xmm, 0)];
    let segments = (0..6).map(|number| (Class::Segment, number));
    let mut all = others.into_iter().chain(segments).chain(general);
    let (class, number) = all.find(|&(class, number)| class.register_name(number) == name)?;
    Some(Kind::Fixed(class, number))
}

/// Gives a field to each operand that the row did not give one with `@`.
///
/// `r/m` goes to the operand that can be memory, or else to the last register. The other
/// registers take `reg`, `vvvv` and the trailing byte, in that order.
pub(super) fn assign_fields(operands: &mut [Operand], encoding: &Encoding) -> Result<(), String> {
    let mut free = register_fields(encoding);
    for operand in operands.iter_mut() {
        if operand.kind.memory().is_some() {
            if !matches!(operand.field, Field::Nowhere | Field::Rm) {
                return Err("memory can only be encoded in `r/m`".into());
            }
            operand.field = Field::Rm;
        }
        let taken: &[Field] = match operand.field {
            Field::Nowhere => &[],
            Field::SecondImmediate if matches!(operand.kind, Kind::Imm(8 | 16, _)) => &[],
            Field::RegAndRm => &[Field::Reg, Field::Rm],
            _ => std::slice::from_ref(&operand.field),
        };
        for field in taken {
            let fits = matches!(operand.kind, Kind::Reg(_)) || operand.kind.memory().is_some();
            let place = free.iter().position(|free| free == field).filter(|_| fits);
            free.remove(place.ok_or(format!("the encoding has no field for `{}`", operand.kind))?);
        }
    }
    let is_open = |it: &&mut Operand| matches!(it.kind, Kind::Reg(_)) && it.field == Field::Nowhere;
    if free.first() == Some(&Field::Rm) {
        let last = operands.iter_mut().rfind(is_open);
        last.ok_or("the encoding has ModR/M, but no operand goes to `r/m`")?.field = free.remove(0);
    }
    let mut free = free.into_iter();
    for operand in operands.iter_mut().filter(is_open) {
        let kind = operand.kind;
        operand.field = free.next().ok_or(format!("the encoding has no field for `{kind}`"))?;
    }
    if free.any(|field| matches!(field, Field::Reg | Field::Opcode)) {
        return Err("the encoding has `/r` or `+r`, but no register goes there".into());
    }
    assign_immediates(operands, encoding)
}

fn register_fields(encoding: &Encoding) -> Vec<Field> {
    let mut fields = match encoding.modrm {
        ModRm::Register if encoding.has_no_rm => vec![Field::Reg],
        ModRm::Digit(_) if encoding.has_no_rm => Vec::new(),
        ModRm::Register => vec![Field::Rm, Field::Reg],
        ModRm::Digit(_) => vec![Field::Rm],
        ModRm::InOpcode => return vec![Field::Opcode],
        ModRm::Absent | ModRm::Fixed(_) => return Vec::new(),
    };
    if encoding.space != Space::Legacy {
        fields.push(Field::Vvvv);
    }
    if encoding.space == Space::Vex {
        fields.push(Field::Is4);
    }
    fields
}

fn assign_immediates(operands: &mut [Operand], encoding: &Encoding) -> Result<(), String> {
    let has = |operands: &[Operand], field| operands.iter().any(|it| it.field == field);
    for index in 0..operands.len() {
        let Operand { kind, field, .. } = operands[index];
        if field != Field::Nowhere || !matches!(kind, Kind::Imm(..) | Kind::Rel(_) | Kind::Moffs(_))
        {
            continue;
        }
        let has_is4 = has(operands, Field::Is4);
        let is_first = !has_is4 && !has(operands, Field::Immediate) && encoding.suffix.is_none();
        operands[index].field = match kind {
            Kind::Imm(4, _) if has_is4 && !has(operands, Field::Nibble) => Field::Nibble,
            Kind::Imm(4, _) => {
                return Err("one `imm4` goes with a register in the last byte".into());
            }
            _ if is_first => Field::Immediate,
            Kind::Imm(8, 8)
                if !has(operands, Field::SecondImmediate) && encoding.suffix.is_none() =>
            {
                Field::SecondImmediate
            }
            _ => return Err("only one `imm8` may follow another immediate".into()),
        };
    }
    let count = |field| operands.iter().filter(|it| it.field == field).count();
    if count(Field::SecondImmediate) > count(Field::Immediate) + count(Field::Is4) {
        return Err("an immediate with `@last` must follow another".into());
    }
    Ok(())
}
