//! Operands whose kind is known only at run time, and the names of the registers.

use core::fmt;

use crate::ErrorKind;
use crate::x86_64::memory::{IndexClass, NO_BASE, NO_INDEX, traits};
use crate::x86_64::mode::PAIRS_16;
use crate::x86_64::register::{HIGH_BYTE, NUMBER, general_code};
use crate::x86_64::{
    Cr, Dfv, Dr, Gpr, Gpr8, Gpr16, Gpr32, Gpr64, Kreg, Mem, Mmx, Ptr, Segment, Size, St, Tmm, Xmm,
    Ymm, Zmm,
};

macro_rules! register_classes {
    ($($class:ident $notation:literal),*) => {
        /// A class of registers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum RegClass {
            $(#[doc = concat!("[`", stringify!($class), "`]")] $class,)*
            /// `rip` (number 0) and `eip` (number 1), which can only be an address's base.
            Rip,
        }

        impl RegClass {
            pub(super) fn notation(self) -> &'static str {
                match self {
                    $(Self::$class => $notation,)*
                    Self::Rip => "rip",
                }
            }

            pub(super) fn count(self) -> u8 {
                match self {
                    _ if self.is_general() => 32,
                    $(Self::$class => $class::ALL.len() as u8,)*
                    Self::Rip => 2,
                }
            }
        }

        $(
            impl From<$class> for Reg {
                fn from(register: $class) -> Self {
                    Self { class: RegClass::$class, code: register.0 }
                }
            }

            impl From<$class> for Operand {
                fn from(register: $class) -> Self {
                    Self::Reg(register.into())
                }
            }
        )*
    };
}

register_classes!(
    Gpr8 "r8", Gpr16 "r16", Gpr32 "r32", Gpr64 "r64", St "st", Mmx "mm", Xmm "xmm", Ymm "ymm",
    Zmm "zmm", Kreg "k", Segment "sreg", Cr "cr", Dr "dr", Tmm "tmm", Dfv "dfv"
);

impl RegClass {
    pub(super) fn is_general(self) -> bool {
        matches!(self, Self::Gpr8 | Self::Gpr16 | Self::Gpr32 | Self::Gpr64)
    }

    pub(super) fn is_vector(self) -> bool {
        matches!(self, Self::Xmm | Self::Ymm | Self::Zmm)
    }
}

/// A register of any class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg {
    pub(super) class: RegClass,
    /// Its number, with the mark of a high byte or of `r16` to `r31`.
    pub(super) code: u8,
}

const GENERAL_NAMES: [[u8; 2]; 8] =
    [*b"ax", *b"cx", *b"dx", *b"bx", *b"sp", *b"bp", *b"si", *b"di"];
const SEGMENT_LETTERS: &[u8; 6] = b"ecsdfg";

impl Reg {
    /// The register of `class` that has this number in the hardware.
    #[inline]
    pub fn new(class: RegClass, number: u8) -> Option<Self> {
        let code = if class.is_general() { general_code(number) } else { number };
        (number < class.count()).then_some(Self { class, code })
    }

    /// The register called `name`, in either case and without `%`. `st(3)` is `st3` here.
    pub fn named(name: &[u8]) -> Option<Self> {
        let mut buffer = [0; 5];
        let lower = buffer.get_mut(..name.len())?;
        lower.copy_from_slice(name);
        lower.make_ascii_lowercase();
        let general = |stem: [u8; 2]| Some(GENERAL_NAMES.iter().position(|&it| it == stem)? as u8);
        let (class, number) = match *lower {
            [b'r', b'0'..=b'9', ..] => return Self::numbered_general(&lower[1..]),
            [b'r', b'i', b'p'] => (RegClass::Rip, 0),
            [b'e', b'i', b'p'] => (RegClass::Rip, 1),
            [b'r', a, b] => (RegClass::Gpr64, general([a, b])?),
            [b'e', a, b] => (RegClass::Gpr32, general([a, b])?),
            [b'x', b'm', b'm', ref digits @ ..] => (RegClass::Xmm, number(digits)?),
            [b'y', b'm', b'm', ref digits @ ..] => (RegClass::Ymm, number(digits)?),
            [b'z', b'm', b'm', ref digits @ ..] => (RegClass::Zmm, number(digits)?),
            [b't', b'm', b'm', ref digits @ ..] => (RegClass::Tmm, number(digits)?),
            [b'm', b'm', ref digits @ ..] => (RegClass::Mmx, number(digits)?),
            [b'k', ref digits @ ..] => (RegClass::Kreg, number(digits)?),
            [b's', b't'] => (RegClass::St, 0),
            [b's', b't', ref digits @ ..] => (RegClass::St, number(digits)?),
            [b'c', b'r', ref digits @ ..] => (RegClass::Cr, number(digits)?),
            [b'd', b'r', ref digits @ ..] => (RegClass::Dr, number(digits)?),
            [a, b's'] => (RegClass::Segment, SEGMENT_LETTERS.iter().position(|&it| it == a)? as u8),
            [a, b'l'] => (RegClass::Gpr8, general([a, b'x'])?),
            [a, b'h'] => return Some(Gpr8(HIGH_BYTE + 4 + general([a, b'x'])?).into()),
            [a, b @ (b'p' | b'i'), b'l'] => (RegClass::Gpr8, general([a, b])?),
            [a, b] => (RegClass::Gpr16, general([a, b])?),
            _ => return None,
        };
        Self::new(class, number)
    }

    /// `r8` to `r31` in any width, from the text after the `r`.
    fn numbered_general(text: &[u8]) -> Option<Self> {
        let (class, digits) = match text.split_last()? {
            (b'b', digits) => (RegClass::Gpr8, digits),
            (b'w', digits) => (RegClass::Gpr16, digits),
            (b'd', digits) => (RegClass::Gpr32, digits),
            _ => (RegClass::Gpr64, text),
        };
        Self::new(class, number(digits).filter(|&number| number >= 8)?)
    }

    /// Its class.
    pub fn class(self) -> RegClass {
        self.class
    }

    /// Its number in the hardware, which is 4 to 7 for `ah` to `bh`.
    pub fn number(self) -> u8 {
        self.code & NUMBER
    }

    /// Whether it is `ah`, `ch`, `dh` or `bh`.
    pub fn is_high_byte(self) -> bool {
        self.code & HIGH_BYTE != 0
    }
}

pub(super) fn number(digits: &[u8]) -> Option<u8> {
    match *digits {
        [ones @ b'0'..=b'9'] => Some(ones - b'0'),
        [tens @ b'1'..=b'9', ones @ b'0'..=b'9'] => Some(10 * (tens - b'0') + ones - b'0'),
        _ => None,
    }
}

/// The name, without `%`.
impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.number();
        let stem = |number: u8| GENERAL_NAMES[usize::from(number & 7)].map(char::from);
        let [a, b] = stem(number);
        match (self.class, number) {
            (RegClass::Gpr8, _) if self.is_high_byte() => write!(f, "{}h", stem(number - 4)[0]),
            (RegClass::Gpr8, 0..4) => write!(f, "{a}l"),
            (RegClass::Gpr8, 4..8) => write!(f, "{a}{b}l"),
            (RegClass::Gpr16, 0..8) => write!(f, "{a}{b}"),
            (RegClass::Gpr32, 0..8) => write!(f, "e{a}{b}"),
            (RegClass::Gpr64, 0..8) => write!(f, "r{a}{b}"),
            (RegClass::Gpr8, _) => write!(f, "r{number}b"),
            (RegClass::Gpr16, _) => write!(f, "r{number}w"),
            (RegClass::Gpr32, _) => write!(f, "r{number}d"),
            (RegClass::Gpr64, _) => write!(f, "r{number}"),
            (RegClass::St, _) => write!(f, "st({number})"),
            (RegClass::Dfv, _) => {
                let flags = [("of", Dfv::OF), ("sf", Dfv::SF), ("zf", Dfv::ZF), ("cf", Dfv::CF)];
                let set = flags.iter().filter(|(_, flag)| number & flag.0 != 0);
                f.write_str("{dfv=")?;
                for (index, (name, _)) in set.enumerate() {
                    write!(f, "{}{name}", if index == 0 { "" } else { "," })?;
                }
                f.write_str("}")
            }
            (RegClass::Rip, 1) => f.write_str("eip"),
            (RegClass::Rip, _) => f.write_str("rip"),
            (RegClass::Segment, _) => {
                write!(f, "{}s", char::from(SEGMENT_LETTERS[usize::from(number)]))
            }
            (class, _) => write!(f, "{}{number}", class.notation()),
        }
    }
}

/// An operand of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand {
    /// A register.
    Reg(Reg),
    /// Memory, with its width in bits, or zero to leave that to the other operands.
    Mem(Mem, u16),
    /// A number.
    Imm(i64),
    /// A number that will be filled in later, so that no short form may be counted on.
    UnknownImm,
    /// A branch's distance from the end of the instruction.
    Rel(i64),
    /// Memory at a 64-bit address.
    Absolute(u64),
}

impl From<Reg> for Operand {
    fn from(register: Reg) -> Self {
        Self::Reg(register)
    }
}

impl From<Mem> for Operand {
    fn from(address: Mem) -> Self {
        Self::Mem(address, 0)
    }
}

impl<const BITS: u16> From<Ptr<BITS>> for Operand {
    fn from(pointer: Ptr<BITS>) -> Self {
        Self::Mem(pointer.0, BITS)
    }
}

impl From<i64> for Operand {
    fn from(value: i64) -> Self {
        Self::Imm(value)
    }
}

/// The parts of a [`Mem`], as a parser finds them and a printer wants them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    /// The segment override.
    pub segment: Option<Reg>,
    /// A general register of 32 or 64 bits, `rip` or `eip`; or `bx`, `bp`, `si` or `di`.
    pub base: Option<Reg>,
    /// A general register of the base's width, or a vector register.
    pub index: Option<Reg>,
    /// What the index is multiplied by.
    pub scale: u8,
    /// The constant part.
    pub displacement: i64,
}

impl Default for Address {
    fn default() -> Self {
        Self { segment: None, base: None, index: None, scale: 1, displacement: 0 }
    }
}

impl TryFrom<Address> for Mem {
    type Error = ErrorKind;

    fn try_from(address: Address) -> Result<Self, ErrorKind> {
        let Address { segment, base, index, scale, mut displacement } = address;
        let is_narrow =
            |it: Reg| it.class == RegClass::Gpr32 || (it.class, it.code) == (RegClass::Rip, 1);
        let general_index = index.filter(|index| !index.class.is_vector());
        if base.or(index).is_some_and(|it| it.class == RegClass::Gpr16) {
            return address_16(address).and_then(|memory| with_segment(memory, segment));
        }
        let is_32_bit = base.or(general_index).is_some_and(is_narrow);
        if is_32_bit && let Ok(unsigned) = u32::try_from(displacement) {
            displacement = unsigned.cast_signed().into();
        }
        let general = if is_32_bit { RegClass::Gpr32 } else { RegClass::Gpr64 };
        let mut memory = match base {
            None => Self::absolute(displacement),
            Some(Reg { class: RegClass::Rip, .. }) => Self::rip(displacement),
            Some(Reg { class, code }) if class == general => Self::at(Gpr(code), displacement),
            Some(_) => return Err(ErrorKind::InvalidAddress),
        };
        if let Some(Reg { class, code }) = index {
            memory = match class {
                RegClass::Xmm => memory.indexed(IndexClass::Xmm, code, scale),
                RegClass::Ymm => memory.indexed(IndexClass::Ymm, code, scale),
                RegClass::Zmm => memory.indexed(IndexClass::Zmm, code, scale),
                _ if class == general => memory.index(Gpr(code), scale),
                _ => return Err(ErrorKind::InvalidAddress),
            };
        }
        memory = with_segment(memory, segment)?;
        if memory.has(traits::FAULTY) {
            return Err(memory.fault);
        }
        Ok(if is_32_bit { memory.address32() } else { memory })
    }
}

fn with_segment(memory: Mem, segment: Option<Reg>) -> Result<Mem, ErrorKind> {
    match segment {
        None => Ok(memory),
        Some(Reg { class: RegClass::Segment, code }) => Ok(memory.segment(Segment(code))),
        Some(_) => Err(ErrorKind::InvalidAddress),
    }
}

/// An address of 16 bits, whose two registers may stand in either order.
fn address_16(Address { base, index, scale, displacement, .. }: Address) -> Result<Mem, ErrorKind> {
    let is_word = [base, index].iter().flatten().all(|it| it.class == RegClass::Gpr16);
    let [a, b] = [base, index].map(|it| it.map_or(NO_INDEX, |it| it.code));
    let pair = PAIRS_16.into_iter().find(|&pair| pair == (a, b) || pair == (b, a));
    let (base, index) = pair.filter(|_| is_word && scale == 1).ok_or(ErrorKind::InvalidAddress)?;
    if !(-0x8000..0x1_0000).contains(&displacement) {
        return Err(ErrorKind::DisplacementOutOfRange);
    }
    Ok(Mem { index, ..Mem::at(Gpr(base), displacement) }.with_size(Size::Word))
}

/// A label or symbol in the address is left out.
impl From<Mem> for Address {
    fn from(memory: Mem) -> Self {
        let size = memory.address_size();
        let class =
            [RegClass::Gpr8, RegClass::Gpr16, RegClass::Gpr32, RegClass::Gpr64][size as usize];
        let base = match memory.has(traits::RIP) {
            true => Reg::new(RegClass::Rip, (size == Size::Dword).into()),
            false => (memory.base != NO_BASE).then_some(Reg { class, code: memory.base }),
        };
        // A decoded SIB byte that names no index leaves the number of `rsp` here.
        let index = match memory.vector_index_class() {
            Some(class) => Reg::new(class, memory.index),
            None => (memory.index & !HIGH_BYTE != NO_INDEX & 7)
                .then_some(Reg { class, code: memory.index }),
        };
        // A narrow address is extended with zeroes.
        let unsigned = (size != Size::Qword && base.or(index).is_none())
            .then(|| (1 << (8 * size.bytes())) - 1);
        Self {
            segment: Reg::new(RegClass::Segment, memory.segment.wrapping_sub(1)),
            base,
            index,
            scale: if index.is_some() { 1 << memory.scale_log2 } else { 1 },
            displacement: i64::from(memory.displacement) & unsigned.unwrap_or(-1),
        }
    }
}

impl Mem {
    #[inline]
    pub(super) fn vector_index_class(&self) -> Option<RegClass> {
        match self.index_class {
            IndexClass::General | IndexClass::Word => None,
            IndexClass::Xmm => Some(RegClass::Xmm),
            IndexClass::Ymm => Some(RegClass::Ymm),
            IndexClass::Zmm => Some(RegClass::Zmm),
        }
    }
}
