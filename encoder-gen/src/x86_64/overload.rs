//! Works out the lists of operand types that one method takes, and the forms that each list tries.

use std::collections::BTreeMap;

use super::Table;
use super::api::{
    Base, Body, Candidate, Entry, IsOffered, Method, Receiver, Recipe, Role, Shape, Signature,
    Slot, intern, required_operands,
};
use super::encoding::{Embedded, Masking, ModRm};
use super::form::{Form, Prefix};
use super::mode::Mode;
use super::operand::{Kind, Operand};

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
pub(super) fn plan(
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
