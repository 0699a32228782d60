//! Spells types as C does, for messages.

use super::{
    Arity, Calling, FloatKind, IntKind, Kind, Length, Qualifiers, RecordKind, Type, Types,
};
use crate::source::{Name, Names};

/// The most derivations that are spelled out, which keeps a message short whatever the type.
const MAX_STEPS: u32 = 64;

impl IntKind {
    pub(crate) fn spelling(self) -> &'static str {
        match self {
            Self::Char => "char",
            Self::SChar => "signed char",
            Self::UChar => "unsigned char",
            Self::Short => "short",
            Self::UShort => "unsigned short",
            Self::Int => "int",
            Self::UInt => "unsigned int",
            Self::Long => "long",
            Self::ULong => "unsigned long",
            Self::LongLong => "long long",
            Self::ULongLong => "unsigned long long",
            Self::Int128 => "__int128",
            Self::UInt128 => "unsigned __int128",
        }
    }
}

impl FloatKind {
    pub(crate) fn spelling(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Float32 => "_Float32",
            Self::Float32x => "_Float32x",
            Self::Double => "double",
            Self::Float64 => "_Float64",
            Self::Float64x => "_Float64x",
            Self::LongDouble => "long double",
            Self::Float128 => "_Float128",
        }
    }
}

impl RecordKind {
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Struct => "struct",
            Self::Union => "union",
        }
    }
}

impl Types {
    /// `ty` as the source names it.
    pub(crate) fn spell(&self, ty: Type, names: &Names) -> String {
        Speller { types: self, names, typedefs: Typedefs::Keep, steps: 0 }
            .declare(ty, String::new())
    }

    /// `ty` in quotes, followed by what it is without typedefs if that reads differently.
    pub(crate) fn quote(&self, ty: Type, names: &Names) -> String {
        let spell = |typedefs| {
            Speller { types: self, names, typedefs, steps: 0 }.declare(ty, String::new())
        };
        let (written, plain) = (spell(Typedefs::Keep), spell(Typedefs::Expand));
        if written == plain || plain.contains("(unnamed)") {
            format!("'{written}'")
        } else {
            format!("'{written}' (aka '{plain}')")
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Typedefs {
    Keep,
    Expand,
}

struct Speller<'a> {
    types: &'a Types,
    names: &'a Names,
    typedefs: Typedefs,
    steps: u32,
}

impl Speller<'_> {
    /// The declaration that gives `declarator` the type `ty`.
    fn declare(&mut self, ty: Type, declarator: String) -> String {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return join("...".into(), &declarator);
        }
        if let Some(alias) = self.types.alias(ty).filter(|_| self.typedefs == Typedefs::Keep) {
            return match alias.name {
                Some(name) if ty.qualifiers().contains(alias.of.qualifiers()) => {
                    let added = qualifier_words(ty.qualifiers() - alias.of.qualifiers());
                    join(added + self.names.text(name), &declarator)
                }
                _ => self.declare(alias.of.unqualified().with(ty.qualifiers()), declarator),
            };
        }
        let qualifiers = qualifier_words(ty.qualifiers());
        if let Some(pointee) = self.types.pointee(ty) {
            return self.declare(pointee, format!("*{qualifiers}{declarator}").trim_end().into());
        }
        match self.suffix(ty) {
            Some((inner, suffix)) if declarator.starts_with('*') => {
                self.declare(inner, format!("({declarator}){suffix}"))
            }
            Some((inner, suffix)) => self.declare(inner, declarator + &suffix),
            None => join(qualifiers + &self.specifier(ty), &declarator),
        }
    }

    /// For an array or function: what it is derived from, and its brackets or parameters.
    fn suffix(&mut self, ty: Type) -> Option<(Type, String)> {
        if let Some(array) = self.types.array(ty) {
            let suffix = match array.length {
                Length::Fixed(length) => format!("[{length}]"),
                Length::Unknown => "[]".into(),
                Length::Variable(_) | Length::Unspecified => "[*]".into(),
            };
            return Some((array.element, suffix));
        }
        let signature = self.types.signature(ty)?;
        let parameters = self.types.parameters(signature).iter().take(MAX_STEPS as usize);
        let mut words: Vec<_> = parameters.map(|&ty| self.declare(ty, String::new())).collect();
        match signature.arity {
            Arity::Variadic => words.push("...".into()),
            Arity::Fixed if words.is_empty() => words.push("void".into()),
            _ => {}
        }
        let attribute = match signature.calling {
            Calling::C => "",
            Calling::Untracked => " __attribute__((nocf_check))",
            Calling::GoAbi0 => " __attribute__((go_abi0))",
        };
        Some((signature.result, format!("({}){attribute}", words.join(", "))))
    }

    fn specifier(&mut self, ty: Type) -> String {
        let tagged = |keyword: &str, tag: Option<Name>| {
            format!("{keyword} {}", tag.map_or("(unnamed)", |tag| self.names.text(tag)))
        };
        match self.types.kind(ty) {
            Kind::Void => "void".into(),
            Kind::Bool => "_Bool".into(),
            Kind::NullPtr => "nullptr_t".into(),
            Kind::Int(kind) => kind.spelling().into(),
            Kind::Float(kind) => kind.spelling().into(),
            Kind::BitInt(range) => {
                format!("{}_BitInt({})", if range.signed { "" } else { "unsigned " }, range.bits)
            }
            Kind::Enum(id) => tagged("enum", self.types.enumeration(id).tag),
            Kind::Record(id) => {
                tagged(self.types.record(id).kind.keyword(), self.types.record(id).tag)
            }
            Kind::Complex(part) => format!("_Complex {}", self.specifier(part)),
            Kind::Vector { element, lanes } => {
                format!("vector of {lanes} {}", self.specifier(element))
            }
            Kind::Error | Kind::Pointer(_) | Kind::Array(_) | Kind::Function(_) => "int".into(),
        }
    }
}

fn join(specifiers: String, declarator: &str) -> String {
    let gap = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
    specifiers + gap + declarator
}

/// The keywords of `qualifiers`, each followed by a space.
fn qualifier_words(qualifiers: Qualifiers) -> String {
    let words = ["const ", "volatile ", "restrict ", "_Atomic "];
    Qualifiers::all()
        .iter()
        .zip(words)
        .filter(|&(one, _)| qualifiers.contains(one))
        .map(|(_, word)| word)
        .collect()
}
