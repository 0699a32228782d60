//! Tables of instructions that are all 32 bits wide, for any number of architectures.
//!
//! A row gives an instruction's text with named operands, and its bits with fields made from them.
//! `isa/aarch64-common.ron` opens with the legend.

mod bits;
mod emit_data;
mod emit_driver;
mod emit_encoder;
mod operand;
mod row;
mod unfold;
mod validate;

use proc_macro2::TokenStream;

use self::bits::{Field, Rule};
pub use self::emit_driver::emit_driver;
use self::operand::{Kind, Operand};
pub(crate) use self::row::File;
use self::row::{ByteOrder, Role};
use crate::Description;
use crate::fold::Fold;
use crate::source::{Errors, Location, Sources};

/// The instructions of one architecture.
pub struct Table {
    pub arch: String,
    order: ByteOrder,
    folds: Vec<Fold>,
    pub forms: Vec<Form>,
    methods: Vec<Method>,
}

/// One spelling of one instruction.
#[derive(Clone)]
pub struct Form {
    pub at: Location,
    pub mnemonic: String,
    /// The text after the mnemonic, with a `%` for each operand.
    syntax: String,
    /// The same as the table has it.
    pub args: String,
    operands: Vec<Operand>,
    bits: u32,
    mask: u32,
    fields: Vec<Field>,
    rules: Vec<Rule>,
    role: Role,
}

/// A method of the typed encoder.
struct Method {
    name: String,
    /// The folds that it takes as arguments.
    folds: Vec<usize>,
    /// A form for each choice of members, with the last fold counting fastest.
    forms: Vec<usize>,
}

impl Form {
    pub fn operand_count(&self) -> usize {
        self.operands.len()
    }

    /// Whether an operand is a register or another name, and not a number.
    pub fn is_name(&self, operand: usize) -> bool {
        matches!(self.operands[operand].kind, Kind::Register { .. } | Kind::Choice { .. })
    }

    /// Whether the form is only another way to write some other form.
    pub fn is_input_only(&self) -> bool {
        self.role == Role::Input
    }
}

impl Table {
    /// One table for each architecture that `files` name.
    pub(crate) fn build_all(sources: &Sources, files: &[File]) -> Result<Vec<Self>, Errors> {
        let mut errors = Errors::default();
        let mut tables: Vec<Self> = Vec::new();
        for &File { arch, .. } in files {
            if tables.iter().all(|table| table.arch != arch) {
                let own: Vec<_> = files.iter().filter(|file| file.arch == arch).collect();
                let table = unfold::table(sources, &own, &mut errors);
                validate::check(&table, &mut errors);
                tables.push(table);
            }
        }
        errors.or(tables)
    }

    pub(crate) fn describe(&self) -> impl Iterator<Item = Description> {
        self.forms.iter().map(|Form { mnemonic, args, bits, mask, at, .. }| {
            let bit =
                |n: u32| ['.', '.', '0', '1'][(2 * (mask >> n & 1) + (bits >> n & 1)) as usize];
            let pattern = (0..32).rev().map(bit).collect();
            Description {
                names: vec![mnemonic.clone()],
                columns: [format!("{mnemonic} {args}"), pattern, self.arch.clone(), at.to_string()],
            }
        })
    }

    /// The typed encoder and the data, for the architecture's module in `rcc-isa`.
    pub fn emit(&self) -> Vec<TokenStream> {
        let mut items = emit_encoder::emit(self);
        items.push(emit_data::emit(self));
        items
    }
}
