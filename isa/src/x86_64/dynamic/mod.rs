//! Instructions as data: look a mnemonic up, choose a form for operands known only at run time,
//! encode, decode and print.
//!
//! This covers every form in the tables, whichever Cargo features are on. The tables are plain
//! bytes in the binary, so there is nothing to set up.
//!
//! [`Modifiers::mode`] and [`decode_in`] choose 32-bit or 16-bit mode.
//!
//! ```
//! use rcc_isa::x86_64::dynamic::{Mnemonic, Modifiers, Syntax, decode};
//! use rcc_isa::x86_64::{Mem, regs::*};
//!
//! let add = Mnemonic::find(b"addl", Syntax::Att).unwrap();
//! let instruction = add.select(&[Mem::at(RDI, 8).into(), 1.into()], Modifiers::default())?;
//! assert_eq!(instruction.encode()?.bytes(), [0x83, 0x47, 0x08, 0x01]);
//!
//! let (decoded, _) = decode(&[0x83, 0x47, 0x08, 0x01])?;
//! assert_eq!(decoded.text(Syntax::Att).to_string(), "addl $1, 8(%rdi)");
//! assert_eq!(decoded.text(Syntax::Intel).to_string(), "add dword ptr [rdi + 8], 1");
//! # Ok::<(), rcc_isa::ErrorKind>(())
//! ```

mod decode;
mod encode;
mod form;
pub mod go;
mod head;
mod instruction;
// It serves rcc's front end alone, and its types grow with every new kind of vector.
#[doc(hidden)]
pub mod intrinsic;
mod mnemonic;
mod operand;
mod plan;
mod text;

mod data {
    use super::form::*;
    use super::operand::RegClass;
    use super::plan::Plan;
    use crate::x86_64::Size;

    include!(concat!(env!("OUT_DIR"), "/x86_64_data.rs"));
}

pub use decode::{decode, decode_in};
pub use encode::{Encoded, Part};
pub use form::{Access, Effects, Embedded, Form, Masking, OperandKind, OperandSpec, Prefix, Space};
pub use instruction::{Hint, Instruction, MAX_OPERANDS, Modifiers};
pub use mnemonic::{Mnemonic, Syntax};
pub use operand::{Address, Operand, Reg, RegClass};
pub use text::Text;
pub(super) use text::{intel_address, width_name};
#[doc(hidden)]
pub use {form::Field, form::ModRm, plan::Plan};

/// The 16-bit entry `index` of a generated table.
#[inline]
fn entry(table: &[u8], index: usize) -> usize {
    usize::from(u16::from_le_bytes([table[2 * index], table[2 * index + 1]]))
}

/// The name at twice `half` in the generated text, where each is led by its length.
#[inline]
fn name_at(half: usize) -> &'static str {
    let offset = 2 * half;
    &data::NAMES[offset + 1..][..usize::from(data::NAMES.as_bytes()[offset])]
}
