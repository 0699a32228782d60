//! The C types of intrinsics, and what an intrinsic's name says about them.

use crate::x86_64::Class;

/// See `rcc_isa::x86_64::dynamic::intrinsic`, which has these same types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CType {
    Void,
    Signed(u16),
    Unsigned(u16),
    Float(u16),
    Vector(Lanes, u16),
    Pointer,
    Immediate,
    Rounding,
    Flag(Cond),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    Integers,
    Singles,
    Doubles,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cond {
    A,
    Ae,
    B,
    Be,
    E,
    Ne,
    O,
    S,
}

impl CType {
    /// A write mask of any width: an instruction ignores the bits beyond its lanes.
    pub(super) const MASK: Self = Self::Unsigned(64);

    /// Whether a register of `class` can hold it.
    pub(super) fn fits(self, class: Class) -> bool {
        match self {
            Self::Signed(_) | Self::Unsigned(_) => class.is_general() || class == Class::Kreg,
            Self::Float(_) | Self::Vector(..) => class.is_vector(),
            _ => false,
        }
    }
}

/// What a name such as `cvtps_epi32` implies.
#[derive(Clone, Copy)]
pub(super) struct Naming {
    pub length: u16,
    lanes: Lanes,
    /// Those of a conversion's source.
    source_lanes: Lanes,
    mask_bits: u16,
    /// Its vectors are `__m64`, which lies in the low half of an SSE register.
    is_half: bool,
}

impl Naming {
    /// A name that is given in full says its own length.
    pub(super) fn new(name: &str, length: u16) -> Self {
        let length = match name.get(..6) {
            Some("_mm256") => 256,
            Some("_mm512") => 512,
            _ if name.starts_with('_') => 128,
            _ => length,
        };
        let last = name.trim_end_matches("_mask").rsplit('_').next().unwrap_or(name);
        let (lanes, element_bits) = element(last);
        let conversion = name.split('_').find(|word| word.starts_with("cvt"));
        let stated_bits = name.split('_').find_map(|word| word.strip_prefix("mask")?.parse().ok());
        Self {
            length,
            lanes,
            is_half: name.starts_with("_m_")
                || matches!(last, "pi8" | "pi16" | "pi32" | "pu8" | "pu16"),
            source_lanes: conversion.map_or(lanes, |word| element(word).0),
            mask_bits: stated_bits
                .filter(|&bits| bits >= 8)
                .unwrap_or(length / element_bits)
                .max(8),
        }
    }

    pub(super) fn of_source(self) -> Self {
        Self { lanes: self.source_lanes, ..self }
    }

    /// The type that `word` stands for in a register of `class`, if it is in one.
    pub(super) fn c_type(self, word: &str, class: Option<Class>) -> Result<CType, String> {
        let (letters, digits) = word.split_at(word.find(char::is_numeric).unwrap_or(word.len()));
        let bits = digits.parse().unwrap_or(class.map_or(128, Class::bits));
        Ok(match letters {
            "v" if self.is_half => CType::Vector(Lanes::Integers, 64),
            "v" => CType::Vector(self.lanes, bits),
            "i" => CType::Vector(Lanes::Integers, bits),
            "f" => CType::Vector(Lanes::Singles, bits),
            "d" => CType::Vector(Lanes::Doubles, bits),
            "k" => CType::Unsigned(self.mask_bits),
            "signed" => CType::Signed(bits),
            "unsigned" => CType::Unsigned(bits),
            "char" => CType::Signed(8),
            "short" => CType::Signed(16),
            "int" => CType::Signed(32),
            "long" => CType::Signed(64),
            "uchar" => CType::Unsigned(8),
            "ushort" => CType::Unsigned(16),
            "uint" => CType::Unsigned(32),
            "ulong" => CType::Unsigned(64),
            "float" => CType::Float(32),
            "double" => CType::Float(64),
            "ptr" => CType::Pointer,
            "void" => CType::Void,
            "above" => CType::Flag(Cond::A),
            "cf" => CType::Flag(Cond::B),
            "na" => CType::Flag(Cond::Be),
            "nc" => CType::Flag(Cond::Ae),
            "nz" => CType::Flag(Cond::Ne),
            "zf" => CType::Flag(Cond::E),
            "of" => CType::Flag(Cond::O),
            "sf" => CType::Flag(Cond::S),
            _ => return Err(format!("`{word}` is not a type of an intrinsic")),
        })
    }
}

/// The lanes that the end of a word names, as in `ps`, `epu16` or `insertf64x2`, and their width.
fn element(word: &str) -> (Lanes, u16) {
    let shape = word.rsplit_once('x').filter(|(_, count)| count.parse::<u8>().is_ok());
    let word = shape.map_or(word, |(element, _)| element);
    let ends_with = |endings: [&str; 3]| endings.iter().any(|ending| word.ends_with(ending));
    if ends_with(["ps", "ss", "f32"]) {
        (Lanes::Singles, 32)
    } else if ends_with(["pd", "sd", "f64"]) {
        (Lanes::Doubles, 64)
    } else {
        let bits = word.trim_start_matches(char::is_alphabetic).parse().ok();
        (Lanes::Integers, bits.filter(|&bits| bits > 0).unwrap_or(64))
    }
}
