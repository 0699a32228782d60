//! The C intrinsics that are one instruction, as the rows name them.
//!
//! ```
//! use rcc_isa::x86_64::dynamic::intrinsic::{CType, Intrinsic, Kin, Lanes};
//!
//! let add = Intrinsic::find("_mm256_add_epi32").unwrap();
//! assert_eq!(add.result(), CType::Vector(Lanes::Integers, 256));
//! assert_eq!(add.form().to_string(), "vpaddd ymm, ymm, ymm/m256");
//! assert_eq!(add.kin(), Some(Kin::Commutes));
//! ```

use super::{Form, entry};
use crate::x86_64::Cond;

mod data {
    use super::CType::{self, *};
    use super::Lanes::*;
    use super::Signature;
    use super::Unselected::*;
    use crate::x86_64::Cond::*;

    include!(concat!(env!("OUT_DIR"), "/x86_64_intrinsics.rs"));
}

/// A C function that stands for one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Intrinsic(u16);

/// The type of a parameter or of the result. Widths are in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CType {
    /// No result.
    Void,
    /// A signed integer.
    Signed(u16),
    /// An unsigned integer or a mask.
    Unsigned(u16),
    /// A `float` or `double`.
    Float(u16),
    /// `__m128` or one of its relatives. `__m64` lies in the low half of an SSE register.
    Vector(Lanes, u16),
    /// The address of the memory operand.
    Pointer,
    /// A constant for the immediate, or for a gather's scale. A second one starts at bit 2.
    Immediate,
    /// One of the `_MM_FROUND_` constants.
    Rounding,
    /// An `int` that says whether the condition holds afterwards.
    Flag(Cond),
}

/// What a vector consists of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    /// As in `__m128i`.
    Integers,
    /// As in `__m128`.
    Singles,
    /// As in `__m128d`.
    Doubles,
}

/// What becomes of the lanes that a write mask leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unselected {
    /// The form settles it: its destination is memory, a mask, an input or a blend.
    AsTheFormSays,
    /// They come from the first input, which precedes those that the form reads.
    FirstInput,
    /// They are zero.
    Zero,
}

/// What a compiler may do with an intrinsic, by the `kin` of its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kin {
    /// Its first two inputs may change places. With floats, that may choose the other of two NaNs.
    Commutes,
    /// It only copies, loads or stores a whole vector.
    Copies,
    /// Its memory is the low bytes of a vector, and a load clears the rest.
    Low,
    /// Its result does not follow from its inputs.
    Volatile,
    /// It shifts by an immediate, and this twin takes the count from a vector.
    Counts(Intrinsic),
    /// It overwrites a factor. This twin overwrites the addend, with the first two inputs exchanged.
    Accumulates(Form),
    /// It gathers too few lanes to fill more than half of its result, and clears the rest.
    Halves,
}

struct Signature {
    result: CType,
    first_parameter: u16,
    parameter_count: u8,
    inputs: [Option<u8>; 3],
    mask: Option<(u8, Unselected)>,
    immediate: Option<u8>,
}

/// The 16-bit columns of an intrinsic's record.
#[derive(Clone, Copy)]
enum Column {
    NameHigh,
    NameLow,
    NameLength,
    LegacyForm,
    VexForm,
    Signature,
    Kin,
    Twin,
}

const COLUMNS: usize = Column::Twin as usize + 1;
const COUNT: u16 = (data::INTRINSICS.len() / (2 * COLUMNS)) as u16;
const NO_FORM: u16 = 0xFFFF;

impl Intrinsic {
    /// The intrinsic called `name`.
    pub fn find(name: &str) -> Option<Self> {
        let (mut low, mut high) = (0, COUNT);
        while low < high {
            let middle = Self(low.midpoint(high));
            match middle.name().cmp(name) {
                core::cmp::Ordering::Less => low = middle.0 + 1,
                core::cmp::Ordering::Equal => return Some(middle),
                core::cmp::Ordering::Greater => high = middle.0,
            }
        }
        None
    }

    /// The intrinsic that has this [`number`](Self::number).
    pub fn numbered(number: u16) -> Option<Self> {
        (number < COUNT).then_some(Self(number))
    }

    /// Its place among all intrinsics, in the order of their names.
    pub fn number(self) -> u16 {
        self.0
    }

    fn column(self, column: Column) -> usize {
        entry(&data::INTRINSICS, usize::from(self.0) * COLUMNS + column as usize)
    }

    fn signature(self) -> &'static Signature {
        &data::SIGNATURES[self.column(Column::Signature)]
    }

    /// Its name in C.
    pub fn name(self) -> &'static str {
        let start = self.column(Column::NameHigh) << 16 | self.column(Column::NameLow);
        &data::NAMES[start..][..self.column(Column::NameLength)]
    }

    /// The form that asks the least of the processor.
    pub fn form(self) -> Form {
        self.either(Column::LegacyForm, Column::VexForm)
    }

    /// The form for code that uses AVX.
    pub fn avx_form(self) -> Form {
        self.either(Column::VexForm, Column::LegacyForm)
    }

    fn either(self, preferred: Column, other: Column) -> Form {
        let [preferred, other] = [preferred, other].map(|column| self.column(column) as u16);
        Form(if preferred == NO_FORM { other } else { preferred })
    }

    /// The type of its result.
    pub fn result(self) -> CType {
        self.signature().result
    }

    /// The types of its parameters.
    pub fn parameters(self) -> &'static [CType] {
        let Signature { first_parameter, parameter_count, .. } = *self.signature();
        &data::PARAMETERS[first_parameter.into()..][..parameter_count.into()]
    }

    /// The parameter for each value that the instruction reads, or `None` for zero. The operands
    /// come in order, with a gather's base before its indices, and then `rcx`, `rdi` or `edx:eax`.
    pub fn inputs(self) -> [Option<u8>; 3] {
        self.signature().inputs
    }

    /// The parameter that is the write mask.
    pub fn mask(self) -> Option<(u8, Unselected)> {
        self.signature().mask
    }

    /// What a compiler may do with it. With a write mask, only `Counts` and `Halves` hold.
    pub fn kin(self) -> Option<Kin> {
        let twin = self.column(Column::Twin) as u16;
        match self.column(Column::Kin) {
            5 => Some(Kin::Counts(Self(twin))),
            7 => Some(Kin::Halves),
            _ if self.mask().is_some() => None,
            1 => Some(Kin::Commutes),
            2 => Some(Kin::Copies),
            3 => Some(Kin::Low),
            4 => Some(Kin::Volatile),
            6 => Some(Kin::Accumulates(Form(twin))),
            _ => None,
        }
    }

    /// Whether it does nothing but compute its result from its arguments.
    pub fn is_pure(self) -> bool {
        self.result() != CType::Void
            && !self.parameters().contains(&CType::Pointer)
            && self.kin() != Some(Kin::Volatile)
    }

    /// The immediate, if the name implies it.
    pub fn immediate(self) -> Option<u8> {
        self.signature().immediate
    }
}
