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
use super::encoding::{Embedded, Masking, ModRm, Space};
use super::form::{Form, Prefix, Tier};
use super::mode::Mode;
use super::operand::{Class, Field, Kind, Operand};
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
    fn union(self) -> Option<(Self, Self)> {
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
type IsOffered<'a> = &'a dyn Fn(&Form) -> bool;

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
fn required_operands(form: &Form) -> impl Iterator<Item = &Operand> {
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

/// The signatures that reach `form` through a method of `receiver`.
pub fn signatures(form: &Form, receiver: Receiver, prefix: Option<Prefix>) -> Vec<Signature> {
    let mut lists = vec![Vec::new()];
    for operand in required_operands(form) {
        let choices = types(form, operand, receiver);
        let extend = |list: &Vec<Base>, &choice| [&list[..], &[choice]].concat();
        lists =
            lists.iter().flat_map(|list| choices.iter().map(move |it| extend(list, it))).collect();
    }
    let overriding = lists.iter().filter_map(|types| with_override(types, form.encoding.embedded));
    lists.extend(overriding.collect::<Vec<_>>());
    if prefix == Some(Prefix::Lock) {
        lists.retain(|types| types.iter().any(|base| base.is_memory()));
    }
    let maskings: &[bool] = match form.encoding.masking {
        Masking::None => &[false],
        Masking::Merge | Masking::MergeOrZero => &[false, true],
        Masking::Required => &[true],
    };
    let masked = |types: Vec<Base>| {
        maskings.iter().map(move |&is_masked| Signature { types: types.clone(), is_masked })
    };
    lists.into_iter().flat_map(masked).collect()
}

/// Wraps the last register, if the form has rounding or `sae` and these types have no memory.
fn with_override(types: &[Base], embedded: Embedded) -> Option<Vec<Base>> {
    let mut wrapped = types.to_vec();
    let last = wrapped.iter_mut().rfind(|base| **base != Base::Imm)?;
    *last = match (*last, embedded) {
        (Base::Reg(class), Embedded::Rounding) => Base::Rounded(class),
        (Base::Reg(class), Embedded::Sae) => Base::Sae(class),
        _ => return None,
    };
    types.iter().all(|base| !base.is_memory()).then_some(wrapped)
}

fn types(form: &Form, operand: &Operand, receiver: Receiver) -> Vec<Base> {
    let has_no_width = receiver == Receiver::SizedAssembler && operand.is_sized;
    let mut types = match operand.kind {
        Kind::Vsib(class, _) => return vec![Base::Vsib(class)],
        Kind::Const(_) | Kind::Imm(..) => return vec![Base::Imm],
        Kind::Rel(8) => return vec![Base::Label],
        Kind::Rel(_) => return vec![Base::Label, Base::Symbol],
        Kind::Moffs(_) => return vec![Base::Absolute],
        _ => Vec::new(),
    };
    if let Some(class) = operand.kind.class() {
        types.push(if has_no_width { Base::Gpr } else { Base::Reg(class) });
    }
    if let Some(bits) = operand.kind.memory() {
        // In `jmp(mem)` the width is that of 64-bit mode.
        let is_taken = bits != 0 && form.operands.len() == 1 && !form.modes.has(Mode::Bits64);
        types.extend((has_no_width || !is_taken).then_some(Base::Mem));
        types.extend((bits != 0 && !has_no_width).then_some(Base::Ptr(bits)));
        types.extend(form.encoding.broadcasts.then_some(Base::Broadcast(bits)));
    }
    types
}

/// The entries that fit each signature, best first, within one variant of a method. There are none
/// where a plain `Mem` would leave the width open.
type Choices = BTreeMap<Signature, Vec<Entry>>;

fn choices(table: &Table, method: &Method, variant: usize) -> Choices {
    let mut entries: Vec<_> = method.entries.iter().filter(|it| it.variant == variant).collect();
    entries.sort_by_key(|entry| entry.form);
    let mut choices = Choices::new();
    for entry in entries {
        for signature in signatures(&table.forms[entry.form], method.receiver, entry.prefix) {
            choices.entry(signature).or_default().push(*entry);
        }
    }
    for (signature, entries) in &mut choices {
        drop_twins_of_32(table, entries);
        let width = |entry: &Entry| table.forms[entry.form].memory();
        let has_one_width = entries.iter().all(|entry| width(entry) == width(&entries[0]));
        if !has_one_width && signature.types.contains(&Base::Mem) {
            entries.clear();
        }
        let all = entries.clone();
        entries.retain(|entry| {
            let mut earlier = all.iter().take_while(|other| other.form != entry.form);
            !earlier.any(|other| shadows(&table.forms[other.form], &table.forms[entry.form]))
        });
    }
    choices
}

/// A call means the same in both modes, so 32-bit mode only adds what 64-bit mode cannot take.
fn drop_twins_of_32(table: &Table, entries: &mut Vec<Entry>) {
    let form = |entry: &Entry| &table.forms[entry.form];
    let wide: Vec<_> = entries.iter().map(form).filter(|it| it.modes.has(Mode::Bits64)).collect();
    let is_taken = |narrow: &Form| wide.iter().any(|wide| !is_pickier(wide, narrow));
    entries.retain(|entry| form(entry).modes.has(Mode::Bits64) || !is_taken(form(entry)));
}

/// Whether `first` wants a particular register or number that `later` does not.
fn is_pickier(first: &Form, later: &Form) -> bool {
    let mut pairs = first.operands.iter().zip(&later.operands);
    pairs.any(|(a, b)| matches!(a.kind, Kind::Fixed(..) | Kind::Const(_)) && a.kind != b.kind)
}

/// Whether `first` takes all the operands that `later` does, given that their types agree.
fn shadows(first: &Form, later: &Form) -> bool {
    let reaches_as_far = first.encoding.space == later.encoding.space && !first.is_reversible;
    let needs_no_more = first.needs.iter().all(|feature| later.needs.contains(feature));
    !is_pickier(first, later)
        && reaches_as_far
        && needs_no_more
        && first.immediate() >= later.immediate()
}

/// Works out a method's shape and fills in its table.
fn plan(
    table: &Table,
    method: &mut Method,
    is_offered: IsOffered<'_>,
    needs: &mut Vec<Vec<usize>>,
) -> Shape {
    let sizes = if method.receiver == Receiver::SizedAssembler { 4 } else { 1 };
    let members: usize = method.folds.iter().map(|&fold| table.folds[fold].members.len()).product();
    let variants: Vec<_> = (0..members * sizes).map(|it| choices(table, method, it)).collect();
    let mut columns: BTreeMap<&Signature, BTreeMap<_, Vec<Slot>>> = BTreeMap::new();
    let mut offered = Vec::new();
    for (variant, choices) in variants.iter().enumerate() {
        // A type that only some members take, such as `Ptr<32>` with a precision, is left out.
        let peers = variants.iter().skip(variant % sizes).step_by(sizes);
        let is_common = |it: &Signature| peers.clone().all(|p| p.is_empty() || p.contains_key(it));
        let is_clear =
            |it: &Signature| variants.iter().all(|v| v.get(it).is_none_or(|e| !e.is_empty()));
        for (signature, entries) in choices.iter().filter(|(it, _)| is_common(it) && is_clear(it)) {
            for entry in entries {
                let form = &table.forms[entry.form];
                let key = (form.rank(), recipe(form, signature));
                let column = columns.entry(signature).or_default().entry(key);
                let word =
                    if sizes > 1 { form.sized_word(entry.prefix) } else { form.word(entry.prefix) };
                column.or_insert_with(|| vec![Slot::default(); variants.len()])[variant] =
                    Slot { word, needs: intern(needs, &form.needs) };
                offered.extend(
                    (is_offered(form) && !offered.contains(&signature)).then_some(signature),
                );
            }
        }
    }
    columns.retain(|signature, _| offered.contains(signature));
    let inferred = columns.keys().flat_map(|it| inferred_immediates(it, &offered)).collect();
    let mut slots: Vec<Vec<Slot>> = Vec::new();
    let mut signatures = BTreeMap::new();
    for (signature, columns) in columns {
        let candidates = columns.into_iter().map(|((_, recipe), column)| Candidate {
            recipe,
            slot: intern(&mut slots, &column),
            has_holes: column.iter().any(|slot| slot.word == 0),
            is_optional: column.iter().any(|slot| slot.needs != 0),
        });
        signatures.insert(signature.clone(), Body::Candidates(candidates.collect()));
    }
    add_unions(&mut signatures);
    let row = |variant: usize| slots.iter().map(|column| column[variant]).collect();
    method.table = (0..variants.len()).map(row).collect();
    let arity = required_operands(&table.forms[method.entries[0].form]).count();
    Shape { arity, slots: slots.len(), signatures, inferred }
}

/// The immediates of `signature` that the operands before them leave no alternative to.
fn inferred_immediates(signature: &Signature, all: &[&Signature]) -> Vec<(Signature, usize)> {
    let Signature { types, is_masked } = signature;
    let is_inferred = |&position: &usize| {
        let mut alike = all.iter().filter(|other| {
            other.is_masked == *is_masked && other.types[..position] == types[..position]
        });
        types[position] == Base::Imm && alike.all(|other| other.types[position] == Base::Imm)
    };
    (1..types.len()).filter(is_inferred).map(|position| (signature.clone(), position)).collect()
}

fn recipe(form: &Form, signature: &Signature) -> Recipe {
    let role = |operand: &Operand| match operand.kind {
        Kind::Fixed(_, value) | Kind::Const(value) => Role::Equals(value),
        Kind::Rel(8) => Role::ShortJump,
        _ => Role::Goes(operand.field),
    };
    Recipe {
        space: form.encoding.space,
        lead: form.encoding.lead,
        roles: required_operands(form).map(role).collect(),
        has_modrm: matches!(form.encoding.modrm, ModRm::Register | ModRm::Digit(_)),
        has_suffix: form.encoding.suffix.is_some(),
        is_reversible: form.is_reversible && !signature.types.iter().any(|it| it.is_memory()),
    }
}

/// Lets an operand that may be a register or memory be one of the enums that hold either.
fn add_unions(signatures: &mut BTreeMap<Signature, Body>) {
    let mut unions = Vec::new();
    for signature in signatures.keys().filter(|signature| !signature.is_masked) {
        for (position, base) in signature.types.iter().enumerate() {
            let Some((union, memory)) = base.union() else {
                continue;
            };
            let with = |base| {
                let mut changed = signature.clone();
                changed.types[position] = base;
                changed
            };
            if signatures.contains_key(&with(memory)) {
                unions.push((with(union), Body::Split(position)));
            }
        }
    }
    signatures.extend(unions);
}
