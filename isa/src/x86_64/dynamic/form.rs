//! What the tables say about one form of an instruction.

use core::fmt;

use super::operand::{Reg, RegClass};
use super::plan::Plan;
use super::{data, entry, name_at};
use crate::x86_64::encoding::Encoding;
use crate::x86_64::{Mode, Size};

/// One mnemonic with one list of operands and one encoding: a line of the processor manual.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Form(pub(crate) u16);

/// What an operand may be. Widths are in bits, and memory of width zero has no particular one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OperandKind {
    /// Any register of a class.
    Reg(RegClass),
    /// Memory.
    Mem(u16),
    /// A register or memory.
    RegMem(RegClass, u16),
    /// Memory indexed by a vector register, with the width of one element.
    Vsib(RegClass, u16),
    /// The register of a class that has this number.
    Fixed(RegClass, u8),
    /// This number.
    Const(u8),
    /// An immediate of the first width, sign-extended to the second.
    Imm(u16, u16),
    /// A branch's distance.
    Rel(u16),
    /// Memory at an address that follows the opcode, and has 64 bits in 64-bit mode.
    Moffs(u16),
    /// The memory that a string instruction reaches through the general register of this number.
    Indirect(u8, u16),
}

impl OperandKind {
    pub(super) fn memory_bits(self) -> Option<u16> {
        match self {
            Self::Mem(bits) | Self::RegMem(_, bits) | Self::Vsib(_, bits) => Some(bits),
            Self::Moffs(bits) | Self::Indirect(_, bits) => Some(bits),
            _ => None,
        }
    }
}

/// What an instruction does with an operand. A write that keeps part of the old value, or that
/// may not happen, also reads; so does a destination under a merging mask, which is not shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Neither reads nor writes it, as with the address of `lea`.
    None,
    /// Reads it.
    Read,
    /// Writes it.
    Write,
    /// Reads and writes it.
    ReadWrite,
}

/// Where in the instruction an operand is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Field {
    Nowhere,
    Reg,
    Rm,
    Vvvv,
    Opcode,
    Is4,
    Nibble,
    Immediate,
    SecondImmediate,
    RegAndRm,
}

/// One operand of a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandSpec {
    /// What it may be.
    pub kind: OperandKind,
    /// Whether it is read and written.
    pub access: Access,
    /// Whether it holds a branch's target, which AT&T syntax marks with `*`.
    pub is_indirect: bool,
    /// Whether [`Mnemonic::select`](super::Mnemonic::select) supplies it when it is left out.
    pub is_optional: bool,
    /// How many consecutive registers it stands for. They start at a multiple of that count.
    pub group: u8,
    pub(super) field: Field,
}

/// The kind of prefix that a form has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// REX, REX2 or none.
    Legacy,
    /// VEX, or AMD's XOP, which has its layout.
    Vex,
    /// EVEX.
    Evex,
}

/// How a form's destination can be masked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Masking {
    /// It cannot.
    None,
    /// Unselected elements can be kept.
    Merge,
    /// Unselected elements can be kept or zeroed.
    MergeOrZero,
    /// It must be, as in a gather.
    Required,
}

/// What a form can override when all its operands are registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Embedded {
    /// Nothing.
    None,
    /// The rounding mode.
    Rounding,
    /// Whether exceptions are raised.
    Sae,
}

/// A prefix that only some forms allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prefix {
    /// Makes an update of memory atomic.
    Lock,
    /// Repeats a string instruction `rcx` times. As the same byte as `Repe`, it may stand for it.
    Rep,
    /// Repeats a string comparison while the elements are equal.
    Repe,
    /// Repeats a string comparison while the elements differ.
    Repne,
    /// Lets an indirect branch land elsewhere than on `endbr64`.
    Notrack,
}

impl Prefix {
    pub(super) const ALL: [Self; 5] =
        [Self::Lock, Self::Rep, Self::Repe, Self::Repne, Self::Notrack];

    pub(super) const fn byte(self) -> u8 {
        [0xF0, 0xF3, 0xF3, 0xF2, 0x3E][self as usize]
    }
}

/// What a form does beside its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effects {
    /// The flags that it reads, as their bits in `rflags`.
    pub flags_read: u16,
    /// The flags that it sets, clears or computes.
    pub flags_written: u16,
    /// The flags that it leaves undefined.
    pub flags_undefined: u16,
    /// The general registers that it reads though they are not operands, one bit for each number.
    pub registers_read: u16,
    /// Those that it writes.
    pub registers_written: u16,
}

/// What is rarely needed, and shared by many forms.
pub(super) struct Traits {
    pub plan: Plan,
    pub size: Option<Size>,
    /// `None` where the bit is ignored.
    pub w: Option<bool>,
    pub masking: Masking,
    pub embedded: Embedded,
    /// One bit for each [`Prefix`].
    pub prefixes: u8,
    /// One bit for each [`Mode`].
    pub modes: u8,
    pub operand_count: u8,
    pub broadcasts: bool,
    pub ignores_length: bool,
    pub is_alias: bool,
    /// Whether a later form with `reg` and `r/m` exchanged can have a shorter VEX prefix.
    pub is_reversible: bool,
    /// Whether this is the form that is meant when the width of memory is left open.
    pub is_default: bool,
    /// Whether a text that gives no size means it only in the mode that has its size.
    pub is_native: bool,
    /// Whether it has REX2, or APX's kind of EVEX.
    pub is_apx: bool,
    pub keeps_flags: bool,
    pub keeps_order: bool,
    /// Whether it can have `r16` to `r31`.
    pub reaches_extended: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum ModRm {
    Absent,
    Register,
    Digit,
    /// A whole byte, which the encoding holds as the last of the opcode.
    Fixed,
}

/// The 16-bit columns of a form's record, which follow the four of its encoding.
#[derive(Clone, Copy)]
enum Column {
    Name = 4,
    AttName,
    Operands,
    Traits,
    Effects,
    Features,
}

const COLUMNS: usize = Column::Features as usize + 1;

impl Form {
    /// Every form in the tables.
    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..(data::FORMS.len() / (2 * COLUMNS)) as u16).map(Self)
    }

    #[inline]
    fn column(self, column: Column) -> usize {
        entry(&data::FORMS, usize::from(self.0) * COLUMNS + column as usize)
    }

    #[inline]
    pub(super) fn encoding(self) -> Encoding {
        let record = data::FORMS[usize::from(self.0) * 2 * COLUMNS..].first_chunk();
        Encoding(record.map_or(0, |word| u64::from_le_bytes(*word)))
    }

    #[inline]
    pub(super) fn traits(self) -> &'static Traits {
        &data::TRAITS[self.column(Column::Traits)]
    }

    /// The mnemonic in Intel's syntax.
    pub fn name(self) -> &'static str {
        name_at(self.column(Column::Name))
    }

    /// The mnemonic in AT&T's syntax, with its suffix.
    pub fn att_name(self) -> &'static str {
        name_at(self.column(Column::AttName))
    }

    /// The operands, destination first.
    #[inline]
    pub fn operands(self) -> &'static [OperandSpec] {
        &data::OPERANDS[self.column(Column::Operands)..][..self.traits().operand_count.into()]
    }

    /// The operand size, if the instruction comes in the sizes of the general registers.
    pub fn size(self) -> Option<Size> {
        self.traits().size
    }

    /// The CPU features that it needs, all of them, named as in gcc's `-m` options.
    pub fn features(self) -> impl Iterator<Item = &'static str> + Clone {
        name_at(self.column(Column::Features)).split_ascii_whitespace()
    }

    /// The flags and registers that it uses beside its operands.
    pub fn effects(self) -> Effects {
        data::EFFECTS[self.column(Column::Effects)]
    }

    /// The kind of its prefix.
    #[inline]
    pub fn space(self) -> Space {
        self.traits().plan.space
    }

    /// How its destination can be masked.
    pub fn masking(self) -> Masking {
        self.traits().masking
    }

    /// The width of the element that it can broadcast from memory.
    pub fn broadcast_bits(self) -> Option<u16> {
        self.traits().broadcasts.then(|| 8 << self.encoding().broadcast_shift())
    }

    /// Whether it can override rounding or suppress exceptions.
    pub fn embedded(self) -> Embedded {
        self.traits().embedded
    }

    /// Whether `prefix` is legal before it. `lock` also needs the operand to be memory.
    pub fn allows(self, prefix: Prefix) -> bool {
        self.traits().prefixes >> prefix as u8 & 1 != 0
    }

    /// Whether it exists in `mode`.
    #[inline]
    pub fn is_in(self, mode: Mode) -> bool {
        self.traits().modes >> mode as u8 & 1 != 0
    }

    /// Whether it is APX's variant that leaves the flags alone, which [`Modifiers::keep_flags`] asks for.
    ///
    /// [`Modifiers::keep_flags`]: super::Modifiers::keep_flags
    pub fn keeps_flags(self) -> bool {
        self.traits().keeps_flags
    }

    /// Whether AT&T's syntax has its operands in Intel's order, as with `enter` and `bound`.
    pub fn keeps_order(self) -> bool {
        self.traits().keeps_order
    }

    /// The one size of addresses that it has, as with `jecxz` and `movdir64b`.
    pub fn address_size(self) -> Option<Size> {
        self.traits().plan.address_size
    }

    /// Whether it needs the prefix `66` for its operand size in `mode`.
    pub(super) fn has_size_prefix(self, mode: Mode) -> bool {
        self.traits().plan.operand_size == Some(mode.other_operand_size())
    }

    /// Whether it is another spelling of bytes that decode to some other form.
    pub fn is_alias(self) -> bool {
        self.traits().is_alias
    }

    pub(super) fn memory_bits(self) -> Option<u16> {
        self.operands().iter().find_map(|operand| operand.kind.memory_bits())
    }

    /// How many elements a broadcast makes.
    pub(super) fn broadcast_count(self) -> Option<u8> {
        Some((self.memory_bits()? / self.broadcast_bits()?) as u8)
    }
}

/// In the notation of the processor manuals, such as `add r/m32, simm8`.
impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.keeps_flags() { "{nf} " } else { "" }, self.name())?;
        for (index, operand) in self.operands().iter().enumerate() {
            write!(f, "{}{}", if index == 0 { " " } else { ", " }, operand.kind)?;
            if operand.group > 1 {
                write!(f, "+{}", operand.group - 1)?;
            }
            if index == 0 {
                f.write_str(["", "{k}", "{k}{z}", "{k}"][self.masking() as usize])?;
            }
            if operand.field == Field::Rm {
                self.broadcast_bits().map_or(Ok(()), |bits| write!(f, "/m{bits}bcst"))?;
                f.write_str(["", "{er}", "{sae}"][self.embedded() as usize])?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}({self})", self.space())
    }
}

impl fmt::Display for OperandKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Reg(class) => f.write_str(class.notation()),
            Self::Mem(0) => f.write_str("mem"),
            Self::Mem(bits) => write!(f, "m{bits}"),
            Self::RegMem(class, bits) if class.is_general() && 8 << class as u8 == bits => {
                write!(f, "r/m{bits}")
            }
            Self::RegMem(class, bits) => write!(f, "{}/m{bits}", class.notation()),
            Self::Vsib(class, bits) => write!(f, "m{bits}[{}]", class.notation()),
            Self::Fixed(RegClass::St, code) => write!(f, "st{code}"),
            Self::Fixed(class, code) => Reg { class, code }.fmt(f),
            Self::Const(value) => value.fmt(f),
            Self::Imm(bits, width) => write!(f, "{}imm{bits}", if bits < width { "s" } else { "" }),
            Self::Rel(bits) => write!(f, "rel{bits}"),
            Self::Moffs(bits) => write!(f, "moffs{bits}"),
            Self::Indirect(code, bits) => {
                write!(f, "m{bits}[{}]", Reg { class: RegClass::Gpr64, code })
            }
        }
    }
}
