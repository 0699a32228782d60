//! The C types of intrinsics: as gcc declares them, and as a probe must write them.

use std::collections::HashSet;

use rcc_encoder_gen::x86_64::{CType, Lanes};

use super::Rows;
use crate::oracle::{Verdict, declarations, own_definitions};

/// Whether gcc's `declared` is `ours`. A write mask is as wide as gcc likes.
pub(super) fn is_declared_as(ours: CType, declared: &str, is_mask: bool) -> bool {
    let plain = declared.replace("const ", "");
    match ours {
        CType::Pointer => declared.ends_with('*'),
        CType::Immediate | CType::Rounding | CType::Flag(_) => {
            plain.contains("_ENUM") || plain.starts_with("enum") || integer(&plain).is_some()
        }
        CType::Unsigned(_) if is_mask => plain.starts_with("__mmask"),
        CType::Signed(_) | CType::Unsigned(_) => integer(&plain) == Some(ours),
        _ => plain.trim_end_matches("_u") == c_name(ours),
    }
}

fn integer(name: &str) -> Option<CType> {
    if let Some(bits) = name.strip_prefix("__mmask") {
        return bits.parse().ok().map(CType::Unsigned);
    }
    let widths = [("char", 8), ("short", 16), ("long", 64), ("int", 32)];
    let (_, bits) =
        widths.into_iter().find(|(word, _)| name.contains(word) && !name.ends_with('*'))?;
    Some(if name.contains("unsigned") { CType::Unsigned(bits) } else { CType::Signed(bits) })
}

pub(super) fn c_name(ty: CType) -> String {
    let integer =
        |bits: u16| ["char", "short", "int", "long long"][bits.clamp(8, 64).ilog2() as usize - 3];
    match ty {
        CType::Void => "void".into(),
        CType::Signed(bits) => integer(bits).into(),
        CType::Unsigned(bits) => format!("unsigned {}", integer(bits)),
        CType::Float(32) => "float".into(),
        CType::Float(_) => "double".into(),
        CType::Vector(_, 64) => "__m64".into(),
        CType::Vector(Lanes::Integers, bits) => format!("__m{bits}i"),
        CType::Vector(Lanes::Singles, bits) => format!("__m{bits}"),
        CType::Vector(Lanes::Doubles, bits) => format!("__m{bits}d"),
        CType::Pointer => "void *".into(),
        CType::Immediate | CType::Rounding | CType::Flag(_) => "int".into(),
    }
}

impl Rows<'_> {
    /// What gcc's headers define must come from a row, or else from rcc's own headers.
    pub(super) fn check_missing_intrinsics(&self) -> Verdict {
        let intrinsics = self.table.forms.iter().flat_map(|form| &form.intrinsics);
        let (known, own) =
            (HashSet::<_>::from_iter(intrinsics.map(|it| &it.name)), own_definitions()?);
        let missing = declarations()?
            .functions
            .iter()
            .filter(|(name, _)| !known.contains(name) && !own.contains(*name));
        let complaints = missing.map(|(name, it)| {
            self.facts.gaps.object("no intrinsic", format!("{} {name}", it.header))
        });
        let mut complaints = Vec::from_iter(complaints.filter_map(Result::err));
        complaints.sort();
        if complaints.is_empty() { Ok(()) } else { Err(complaints.join("; ")) }
    }
}
