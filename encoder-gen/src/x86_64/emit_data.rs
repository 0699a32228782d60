//! Writes the tables behind `rcc_isa::x86_64::dynamic`: the forms, the index of mnemonics for the
//! matcher, and the index of opcodes for the decoder.
//!
//! They hold indices and no pointers, so they need no relocation when a program starts. The large
//! ones are strings of 16-bit numbers, which cost the compiler next to nothing.

use std::collections::{BTreeMap, HashMap};

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::encoding::MAPS;
use super::{Form, Kind, ModRm, Operand, Table};

/// Stands for the immediate of a mnemonic that gives none, and for a name that Go lacks.
const ABSENT: usize = 0xFFFF;

/// The forms that a mnemonic stands for, each with the immediate that a shorthand gives it.
pub type Spellings = BTreeMap<String, Vec<(usize, Option<u8>)>>;

/// The items of the module `data`, or why the tables are too large for its indices.
pub fn emit_data(table: &Table) -> Result<Vec<TokenStream>, String> {
    let mut names = Names::default();
    let [mut operands, mut traits, mut effects] = [(); 3].map(|()| Pool::default());
    let mut records = Vec::new();
    for form in &table.forms {
        let word = form.word(None);
        records.extend([0, 16, 32, 48].map(|shift| usize::from((word >> shift) as u16)));
        let features: Vec<_> = form.needs.iter().map(|&it| table.features[it].0.as_str()).collect();
        records.extend([
            names.offset(&form.name),
            names.offset(&form.att),
            operands.index(form.operands.iter().map(operand_spec).collect()),
            traits.index(vec![traits_of(form)]),
            effects.index(vec![effects_of(form)]),
            names.offset(&features.join(" ")),
        ]);
    }
    let mut items = vec![
        numbers("FORMS", &records)?,
        operands.emit("OPERANDS", "OperandSpec")?,
        traits.emit("TRAITS", "Traits")?,
        effects.emit("EFFECTS", "Effects")?,
    ];
    items.extend(mnemonic_index(table, &mut names)?);
    items.extend(opcode_index(table)?);
    items.push(go_forms(table, &mut names)?);
    let text = &names.text;
    items.push(quote!(pub(super) const NAMES: &str = #text;));
    Ok(items)
}

/// Strings, each led by its length. They start at even offsets, of which the tables hold the half.
#[derive(Default)]
struct Names {
    text: String,
    offsets: HashMap<String, usize>,
}

impl Names {
    fn offset(&mut self, name: &str) -> usize {
        *self.offsets.entry(name.into()).or_insert_with(|| {
            let offset = self.text.len();
            self.text.push(char::from(name.len() as u8));
            self.text.push_str(name);
            self.text.extend(name.len().is_multiple_of(2).then_some(' '));
            offset / 2
        })
    }
}

/// An array of Rust expressions in which equal runs are stored once.
#[derive(Default)]
pub(super) struct Pool {
    items: Vec<String>,
    starts: HashMap<Vec<String>, usize>,
}

impl Pool {
    pub(super) fn index(&mut self, run: Vec<String>) -> usize {
        *self.starts.entry(run).or_insert_with_key(|run| {
            self.items.extend_from_slice(run);
            self.items.len() - run.len()
        })
    }

    pub(super) fn emit(&self, name: &str, element: &str) -> Result<TokenStream, String> {
        let (count, items) = (self.items.len(), self.items.join(","));
        let item = format!("pub(super) static {name}: [{element}; {count}] = [{items}];");
        item.parse().map_err(|error| format!("{name} is not Rust: {error}"))
    }
}

pub(super) fn numbers(name: &str, values: &[usize]) -> Result<TokenStream, String> {
    let mut bytes = Vec::new();
    for &value in values {
        let value =
            u16::try_from(value).map_err(|_| format!("the tables are too large for {name}"))?;
        bytes.extend(value.to_le_bytes());
    }
    let (name, count) = (format_ident!("{name}"), bytes.len());
    let bytes = Literal::byte_string(&bytes);
    Ok(quote!(pub(super) static #name: [u8; #count] = *#bytes;))
}

fn operand_spec(operand: &Operand) -> String {
    let Operand { kind, access, field, is_indirect, is_optional, group, .. } = operand;
    let mut kind_text = format!("{kind:?}");
    if kind.class().is_some() || matches!(kind, Kind::Vsib(..)) {
        kind_text = kind_text.replacen('(', "(RegClass::", 1);
    }
    format!(
        "OperandSpec {{ kind: OperandKind::{kind_text}, access: Access::{access:?}, \
         field: Field::{field:?}, is_indirect: {is_indirect}, is_optional: {is_optional}, \
         group: {group} }}"
    )
}

fn traits_of(form: &Form) -> String {
    let Form { encoding, is_alias, is_reversible, keeps_flags, modes, .. } = form;
    let super::Encoding { space, w, masking, embedded, lead, broadcasts, .. } = encoding;
    let super::Encoding { ignores_length, is_apx, is_native, suffix, .. } = encoding;
    let [size, operand_size, address_size] =
        [form.size, encoding.operand_size, encoding.address_size].map(|bits| match bits {
            None => "None",
            Some(8) => "Some(Size::Byte)",
            Some(16) => "Some(Size::Word)",
            Some(32) => "Some(Size::Dword)",
            Some(_) => "Some(Size::Qword)",
        });
    let modrm = match encoding.modrm {
        ModRm::Absent | ModRm::InOpcode => "Absent",
        ModRm::Register => "Register",
        ModRm::Digit(_) => "Digit",
        ModRm::Fixed(_) => "Fixed",
    };
    let prefixes: u8 = form.prefixes.iter().fold(0, |set, &prefix| set | 1 << prefix as u8);
    let (operand_count, is_default) = (form.operands.len(), form.is_default());
    let (has_suffix, modes, reaches_extended) =
        (suffix.is_some(), modes.0, form.reaches_extended());
    let keeps_order = form.keeps_order();
    format!(
        "Traits {{ plan: Plan {{ space: Space::{space:?}, modrm: ModRm::{modrm}, lead: {lead:?}, \
         has_suffix: {has_suffix}, operand_size: {operand_size}, address_size: {address_size} }}, \
         size: {size}, w: {w:?}, masking: Masking::{masking:?}, embedded: Embedded::{embedded:?}, \
         prefixes: {prefixes}, modes: {modes}, operand_count: {operand_count}, \
         broadcasts: {broadcasts}, ignores_length: {ignores_length}, is_alias: {is_alias}, \
         is_reversible: {is_reversible}, is_default: {is_default}, is_native: {is_native}, \
         keeps_order: {keeps_order}, \
         is_apx: {is_apx}, keeps_flags: {keeps_flags}, reaches_extended: {reaches_extended} }}"
    )
}

fn effects_of(Form { flags, implicit, .. }: &Form) -> String {
    format!(
        "Effects {{ flags_read: {}, flags_written: {}, flags_undefined: {}, \
         registers_read: {}, registers_written: {} }}",
        flags.read, flags.written, flags.undefined, implicit.read, implicit.written
    )
}

/// What each mnemonic means in AT&T's syntax, and in Intel's.
pub fn spellings(table: &Table) -> [Spellings; 2] {
    let att_names: HashMap<_, _> =
        table.forms.iter().map(|form| ((&form.att, form.kinds()), &form.name)).collect();
    let [mut att, mut intel] = [Spellings::new(), Spellings::new()];
    for (index, form) in table.forms.iter().enumerate() {
        let add = |spellings: &mut Spellings, name: &str, shorthand| {
            let forms = spellings.entry(name.into()).or_default();
            forms.extend((!forms.contains(&(index, shorthand))).then_some((index, shorthand)));
        };
        add(&mut att, &form.att, None);
        add(&mut intel, &form.name, None);
        // AT&T's syntax takes Intel's name too, unless it means another instruction by it.
        let owner = att_names.get(&(&form.name, form.kinds()));
        if owner.is_none_or(|&owner| *owner == form.name) {
            add(&mut att, &form.name, None);
        }
        for other in &form.also {
            add(&mut att, other, None);
            add(&mut intel, other, None);
            if form.size.is_some()
                && let Some(suffix) = form.att.strip_prefix(&form.name)
            {
                add(&mut att, &format!("{other}{suffix}"), None);
            }
        }
        for (name, value) in &form.shorthands {
            add(&mut att, name, Some(*value));
            add(&mut intel, name, Some(*value));
        }
    }
    [att, intel]
}

/// The forms of each mnemonic, each with its shorthand's immediate, or in Go its order of operands.
type Candidates = BTreeMap<String, Vec<[usize; 2]>>;

fn with_shorthands(spellings: Spellings) -> Candidates {
    let candidate =
        |(form, shorthand): (_, Option<u8>)| [form, shorthand.map_or(ABSENT, usize::from)];
    spellings
        .into_iter()
        .map(|(name, forms)| (name, forms.into_iter().map(candidate).collect()))
        .collect()
}

fn go_candidates(table: &Table) -> Candidates {
    let mut candidates = Candidates::new();
    for (form, spelling) in table.go.iter().enumerate() {
        for name in &spelling.names {
            candidates.entry(name.clone()).or_default().push([form, spelling.packed_slots()]);
        }
    }
    candidates
}

/// For each form, its name in Go and its order of operands.
fn go_forms(table: &Table, names: &mut Names) -> Result<TokenStream, String> {
    let records = table.go.iter().flat_map(|spelling| {
        [spelling.names.first().map_or(ABSENT, |name| names.offset(name)), spelling.packed_slots()]
    });
    numbers("GO_FORMS", &Vec::from_iter(records))
}

/// One open-addressed hash table for each syntax, over a shared list of mnemonics.
fn mnemonic_index(table: &Table, names: &mut Names) -> Result<Vec<TokenStream>, String> {
    let (mut mnemonics, mut candidates, mut items) = (Vec::new(), Vec::new(), Vec::new());
    let [att, intel] = spellings(table).map(with_shorthands);
    for (title, spellings) in
        [("ATT_SLOTS", att), ("INTEL_SLOTS", intel), ("GO_SLOTS", go_candidates(table))]
    {
        let mut slots = vec![0; (2 * spellings.len() + 1).next_power_of_two()];
        for (name, forms) in &spellings {
            mnemonics.extend([names.offset(name), candidates.len() / 2]);
            candidates.extend(forms.as_flattened());
            let mut slot = hash(name) as usize % slots.len();
            while slots[slot] != 0 {
                slot = (slot + 1) % slots.len();
            }
            slots[slot] = mnemonics.len() / 2;
        }
        items.push(numbers(title, &slots)?);
    }
    mnemonics.extend([0, candidates.len() / 2]);
    items.extend([numbers("MNEMONICS", &mnemonics)?, numbers("CANDIDATES", &candidates)?]);
    Ok(items)
}

/// FNV-1a, as the matcher computes it.
fn hash(name: &str) -> u32 {
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193);
    name.bytes().fold(0x811C_9DC5, step)
}

/// The forms for each kind of prefix, map and opcode, with the more specific ones first.
fn opcode_index(table: &Table) -> Result<[TokenStream; 2], String> {
    let mut buckets = vec![Vec::new(); 3 * MAPS.len() * 256];
    for (index, form) in table.forms.iter().enumerate().filter(|(_, form)| !form.is_alias) {
        let encoding = &form.encoding;
        let key = (encoding.space as usize * MAPS.len() + usize::from(encoding.map)) * 256;
        let count = if encoding.modrm == ModRm::InOpcode { 8 } else { 1 };
        for bucket in &mut buckets[key + usize::from(encoding.opcode)..][..count] {
            bucket.push(index);
        }
    }
    let mut starts = vec![0];
    for bucket in &mut buckets {
        let is_specific = |modrm| matches!(modrm, ModRm::Absent | ModRm::Fixed(_));
        bucket.sort_by_key(|&index| !is_specific(table.forms[index].encoding.modrm));
        starts.push(starts[starts.len() - 1] + bucket.len());
    }
    Ok([numbers("OPCODE_STARTS", &starts)?, numbers("BY_OPCODE", &buckets.concat())?])
}
