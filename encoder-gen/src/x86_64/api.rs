//! Plans the typed encoder: its methods, and which operand types each accepts.
//!
//! Most mnemonics take the same operands as many others and differ only in their opcodes. What
//! they share is a [`Shape`], which becomes one trait with an implementation for each list of
//! operand types; a [`Method`] is then only a table of encodings. So the generated code grows with
//! the number of shapes, not of forms.
//!
//! A method is always planned from all its forms. A tier only decides which lists of types it
//! takes, so a call that compiles means the same in every tier.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Table;
use super::encoding::Space;
use super::form::{Form, Prefix, Tier};
use super::operand::{Class, Field, Kind, Operand};
use super::overload::plan;
pub use super::overload::signatures;
use crate::source::Errors;

/// The hand-written methods of the assembler, which no mnemonic may take.
const RESERVED: &[&str] = &[
    "new",
    "new_32_bit",
    "sized",
    "position",
    "label",
    "labels",
    "bind",
    "here",
    "bytes",
    "label_difference",
    "align",
    "finish",
    "instruction",
    "relocate",
    "refer_to_label",
    "align_within",
    "constant",
    "label_address",
    "patchable_call",
    "patchable_jump",
    "restrict",
    "set_base",
];

/// One of `rcc-isa`'s operand types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Base {
    Reg(Class),
    Gpr,
    Mem,
    Ptr(u16),
    Vsib(Class),
    Broadcast(u16),
    Rounded(Class),
    Sae(Class),
    Absolute,
    Imm,
    Label,
    Symbol,
    RegMem,
    Rm(u16),
    XmmMem,
}

impl Base {
    pub fn is_memory(self) -> bool {
        matches!(self, Self::Mem | Self::Ptr(_) | Self::Vsib(_) | Self::Broadcast(_))
    }

    /// Whether this is an enum, and `part` one of the two types that it holds.
    pub fn holds(self, part: Self) -> bool {
        match (self, part) {
            (Self::RegMem | Self::XmmMem, Self::Mem) => true,
            (Self::Rm(bits), Self::Ptr(other)) => bits == other,
            _ => part.union().is_some_and(|(union, _)| union == self),
        }
    }

    /// The type that holds this register or memory, and the type of that memory.
    pub(super) fn union(self) -> Option<(Self, Self)> {
        match self {
            Self::Gpr => Some((Self::RegMem, Self::Mem)),
            Self::Reg(Class::Xmm) => Some((Self::XmmMem, Self::Mem)),
            Self::Reg(class) if class.is_general() => {
                Some((Self::Rm(class.bits()), Self::Ptr(class.bits())))
            }
            _ => None,
        }
    }
}

/// The types of an instruction's operands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signature {
    pub types: Vec<Base>,
    /// Whether the first is wrapped in `Masked`.
    pub is_masked: bool,
}

/// What is done with one operand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Goes(Field),
    Equals(u8),
    ShortJump,
}

/// How to write a form, apart from its encoding word.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Recipe {
    pub space: Space,
    pub lead: Option<u8>,
    pub roles: Vec<Role>,
    pub has_modrm: bool,
    pub has_suffix: bool,
    pub is_reversible: bool,
}

/// A form that may be used for a signature.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Candidate {
    pub recipe: Recipe,
    /// Its column in the method's table.
    pub slot: usize,
    /// Whether some members of the family lack it.
    pub has_holes: bool,
    /// Whether some of them need a CPU feature.
    pub is_optional: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Body {
    /// The first that fits the operands' values is used.
    Candidates(Vec<Candidate>),
    /// The operand at this position is a register or memory, which other signatures handle.
    Split(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    pub arity: usize,
    pub slots: usize,
    pub signatures: BTreeMap<Signature, Body>,
    /// The immediates, by signature and position, in whose place nothing else can stand. Rust
    /// infers their type, as in `x.into()`, which it could not if they took every integer.
    pub inferred: Vec<(Signature, usize)>,
}

impl Shape {
    /// Whether any of its forms needs a CPU feature.
    pub fn is_optional(&self) -> bool {
        self.signatures.values().any(|body| match body {
            Body::Candidates(candidates) => candidates.iter().any(|it| it.is_optional),
            Body::Split(_) => false,
        })
    }

    /// Whether the operand at `position` is an immediate of any type, rather than an `i64`.
    pub fn takes_any_integer(&self, signature: &Signature, position: usize) -> bool {
        // A register or memory is taken apart, and both cases must take the immediate's type.
        let leads_to = |other: &Signature| {
            let mut pairs = signature.types.iter().zip(&other.types);
            other.is_masked == signature.is_masked && pairs.all(|(a, b)| a == b || a.holds(*b))
        };
        signature.types[position] == Base::Imm
            && !self.inferred.iter().any(|(other, at)| *at == position && leads_to(other))
    }
}

/// What a method's table holds for one form.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Slot {
    /// Zero where a family has no such member.
    pub word: u64,
    /// An index into [`Api::needs`].
    pub needs: usize,
}

/// A form, as one of the things that a method can emit.
#[derive(Clone, Copy)]
pub struct Entry {
    pub form: usize,
    pub prefix: Option<Prefix>,
    /// Its row in the method's table, which the size and the members of the folds select.
    pub variant: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Receiver {
    Assembler,
    SizedAssembler,
}

pub struct Method {
    pub receiver: Receiver,
    pub name: String,
    /// The folds whose members are arguments.
    pub folds: Vec<usize>,
    pub entries: Vec<Entry>,
    pub shape: usize,
    /// The slots of each variant.
    pub table: Vec<Vec<Slot>>,
}

pub struct Api {
    pub methods: Vec<Method>,
    /// Each with the name of its trait.
    pub shapes: Vec<(String, Shape)>,
    /// The sets of CPU features that forms need, starting with the empty one.
    pub needs: Vec<Vec<usize>>,
}

impl Api {
    pub fn new(table: &Table, tier: Tier) -> Self {
        let is_offered = |form: &Form| tier.includes(form.tier());
        let mut methods = gather(table, &is_offered);
        let mut needs = vec![Vec::new()];
        let mut shapes = Vec::new();
        let mut known = HashMap::new();
        for method in &mut methods {
            let shape = plan(table, method, &is_offered, &mut needs);
            method.entries.retain(|entry| is_offered(&table.forms[entry.form]));
            method.shape = *known.entry(shape).or_insert_with_key(|shape| {
                shapes.push((trait_name(method), shape.clone()));
                shapes.len() - 1
            });
        }
        Self { methods, shapes, needs }
    }
}

/// Whether a form belongs to the tier that is being generated.
pub(super) type IsOffered<'a> = &'a dyn Fn(&Form) -> bool;

/// The index of `item`, which is added if it is new.
pub(super) fn intern<T: Clone + PartialEq>(known: &mut Vec<T>, item: &T) -> usize {
    known.iter().position(|other| other == item).unwrap_or_else(|| {
        known.push(item.clone());
        known.len() - 1
    })
}

fn trait_name(method: &Method) -> String {
    let words = method.name.split('_').filter(|word| !word.is_empty());
    let name: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    match method.receiver {
        Receiver::Assembler => format!("Like{name}"),
        Receiver::SizedAssembler => format!("SizedLike{name}"),
    }
}

/// A method's receiver and name, and the members of folds that select a form through it.
type Place<'a> = (Receiver, &'a str, &'a [(usize, usize)]);

/// The methods that a form belongs to.
fn homes(form: &Form) -> Vec<Place<'_>> {
    if form.method.is_empty() {
        return Vec::new();
    }
    let mut homes = vec![(Receiver::Assembler, form.method.as_str(), &[][..])];
    homes.extend(form.family.as_deref().map(|name| (Receiver::Assembler, name, &form.members[..])));
    if form.size.is_some() {
        homes.push((Receiver::SizedAssembler, &form.sized_method, &[]));
        let family = form.family.as_deref();
        homes.extend(family.map(|name| (Receiver::SizedAssembler, name, &form.members[..])));
    }
    homes
}

pub(super) fn check(table: &Table, errors: &mut Errors) {
    let mut first_seen = BTreeMap::new();
    for form in table.forms.iter().filter(|form| !form.is_alias) {
        for (receiver, name, members) in homes(form) {
            let folds: Vec<_> = members.iter().map(|&(fold, _)| fold).collect();
            let arguments = (folds, required_operands(form).count());
            let (first, expected) =
                first_seen.entry((receiver, name)).or_insert_with(|| (form, arguments.clone()));
            if RESERVED.contains(&name) {
                errors.add(form.at.clone(), format!("`{name}` is taken: give the row a `method`"));
            } else if *expected != arguments {
                let message = format!(
                    "the method `{name}` takes other arguments for `{first}` at {}: \
                     give this row a `method` or `family` of its own",
                    first.at
                );
                errors.add(form.at.clone(), message);
            }
        }
    }
}

/// The operands that a method takes: a string instruction's are all implied.
pub(super) fn required_operands(form: &Form) -> impl Iterator<Item = &Operand> {
    let is_string = form.operands.iter().any(|it| matches!(it.kind, Kind::Indirect(..)));
    form.operands.iter().filter(move |_| !is_string)
}

/// Sorts the forms into methods. An alias with another number of operands is only for text.
fn gather(table: &Table, is_offered: IsOffered<'_>) -> Vec<Method> {
    let offered = table.forms.iter().filter(|form| is_offered(form)).flat_map(homes);
    let offered: HashSet<_> = offered.map(|(_, name, _)| name).collect();
    let mut methods = BTreeMap::new();
    let (aliases, forms): (Vec<_>, _) =
        table.forms.iter().enumerate().partition(|it| it.1.is_alias);
    for (index, form) in forms.into_iter().chain(aliases) {
        for (receiver, name, members) in homes(form).into_iter().filter(|it| offered.contains(it.1))
        {
            let choose = |variant, &(fold, member): &(usize, usize)| {
                variant * table.folds[fold].members.len() + member
            };
            let mut variant = members.iter().fold(0, choose);
            if let (Receiver::SizedAssembler, Some(size)) = (receiver, form.size) {
                variant = variant * 4 + size.ilog2() as usize - 3;
            }
            let folds: Vec<_> = members.iter().map(|&(fold, _)| fold).collect();
            for prefix in form.prefixes.iter().copied().map(Some).chain([None]) {
                let name = prefix.map_or(name.into(), |it| format!("{}_{name}", it.name()));
                let method = methods.entry((receiver, name.clone())).or_insert_with(|| {
                    let (folds, entries, table) = (folds.clone(), Vec::new(), Vec::new());
                    Method { receiver, name, folds, entries, shape: 0, table }
                });
                let first = method.entries.first().map_or(form, |it| &table.forms[it.form]);
                let arity = |form| required_operands(form).count();
                if arity(first) == arity(form) && method.folds == folds {
                    method.entries.push(Entry { form: index, prefix, variant });
                }
            }
        }
    }
    let is_wanted = |it: &Method| it.entries.iter().any(|it| is_offered(&table.forms[it.form]));
    methods.into_values().filter(is_wanted).collect()
}
