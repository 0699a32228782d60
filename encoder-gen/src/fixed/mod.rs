//! Tables of instructions that are all 32 bits wide, for any number of architectures.
//!
//! A row gives an instruction's text with named operands, and its bits with fields made from them.
//! `isa/aarch64-common.ron` opens with the legend.

mod bits;
mod emit_data;
mod emit_driver;
mod emit_encoder;
mod features;
mod image;
mod manual;
mod method;
mod names;
mod operand;
mod outline;
mod row;
mod syntax;
mod tree;
mod unfold;
mod validate;

use proc_macro2::TokenStream;

pub use self::bits::{Field, Rule, Sum};
pub use self::emit_driver::emit_driver;
pub use self::features::{Feature, Needs};
pub use self::image::Image;
pub use self::method::{Method, Parameter};
pub use self::names::{Name, NameSet};
pub use self::operand::{Kind, Operand};
pub(crate) use self::row::File;
pub use self::row::{ByteOrder, Role};
pub use self::syntax::Token;
use crate::Description;
use crate::fold::Fold;
use crate::source::{Errors, Location, Sources};

/// The instructions of one architecture.
pub struct Table {
    pub arch: String,
    pub order: ByteOrder,
    pub features: Vec<Feature>,
    pub folds: Vec<Fold>,
    pub name_sets: Vec<NameSet>,
    pub forms: Vec<Form>,
    pub methods: Vec<Method>,
}

/// One spelling of one instruction.
#[derive(Clone, Debug)]
pub struct Form {
    pub at: Location,
    pub mnemonic: String,
    /// The text after the mnemonic.
    pub syntax: Vec<Token>,
    /// The same as the table has it.
    pub args: String,
    pub operands: Vec<Operand>,
    pub bits: u32,
    pub mask: u32,
    pub fields: Vec<Field>,
    pub rules: Vec<Rule>,
    pub needs: Needs,
    pub role: Role,
}

impl Form {
    pub fn operand_count(&self) -> usize {
        self.operands.len()
    }

    /// Whether an operand is a register or another name, and not a number.
    pub fn is_name(&self, operand: usize) -> bool {
        matches!(self.operands[operand].kind, Kind::Names(_))
    }

    /// Whether the form's text may mean an earlier form.
    pub fn is_input_only(&self) -> bool {
        matches!(self.role, Role::Input | Role::Fallback)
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
        self.forms.iter().map(|form @ Form { mnemonic, bits, mask, at, .. }| {
            let bit =
                |n: u32| ['.', '.', '0', '1'][(2 * (mask >> n & 1) + (bits >> n & 1)) as usize];
            let pattern = (0..32).rev().map(bit).collect();
            Description {
                names: vec![mnemonic.clone()],
                columns: [self.synopsis(form), pattern, self.arch.clone(), at.to_string()],
            }
        })
    }

    /// The typed encoder and the data, for the architecture's module in `rcc-isa`.
    pub fn emit(&self) -> Vec<TokenStream> {
        self.emit_for(|_| true)
    }

    /// The same, less the methods whose Cargo feature is not on.
    pub fn emit_for(&self, is_on: impl Fn(&str) -> bool) -> Vec<TokenStream> {
        let mut items = emit_encoder::emit(self, &is_on);
        items.extend(emit_data::emit(self));
        items
    }

    /// The data alone, from which `rcc-isa` can make an `InstructionSet` at run time.
    pub fn image(&self) -> Image {
        emit_data::with_types(self).0.finish()
    }

    /// The features `needs`, and all that they imply.
    pub fn implied_by(&self, needs: &[usize]) -> Needs {
        features::closure(&self.features, needs)
    }
}
