//! Types. Each is described when something first refers to it.

use gimli::constants::{self as dw, DwAte, DwTag};
use gimli::write::{AttributeValue as Value, Expression, UnitEntryId};
use rustc_hash::FxHashMap;

use super::entries::Entries;
use crate::front::types::{
    Arity, EnumId, IntKind, Kind, Length, Qualifiers, RecordId, RecordKind, Signature, Type,
};
use crate::target::Endian;

#[derive(Default)]
pub(super) struct DescribedTypes {
    by_handle: FxHashMap<Type, UnitEntryId>,
    /// Pointer types are not interned, so they are shared by what they point to.
    pointers: FxHashMap<Option<UnitEntryId>, UnitEntryId>,
    /// By the index of its local, each array length of the function at hand.
    pub(super) lengths: FxHashMap<usize, Option<Bound>>,
}

/// Where the length of a variable-length array is.
#[derive(Clone)]
pub(super) enum Bound {
    Address(Expression),
    /// In the artificial variable with this entry.
    Variable(UnitEntryId),
}

/// Each with the version that brought its tag.
const QUALIFIER_TAGS: [(Qualifiers, DwTag, u16); 4] = [
    (Qualifiers::CONST, dw::DW_TAG_const_type, 2),
    (Qualifiers::VOLATILE, dw::DW_TAG_volatile_type, 2),
    (Qualifiers::RESTRICT, dw::DW_TAG_restrict_type, 3),
    (Qualifiers::ATOMIC, dw::DW_TAG_atomic_type, 5),
];

/// Gives `entry` the type `ty`; `void` is written by leaving the attribute out.
pub(super) fn set_type(entries: &mut Entries, entry: UnitEntryId, ty: Type) {
    if let Some(described) = describe(entries, ty) {
        entries.set(entry, dw::DW_AT_type, Value::UnitRef(described));
    }
}

pub(super) fn set_signature(entries: &mut Entries, entry: UnitEntryId, signature: Signature) {
    set_type(entries, entry, signature.result);
    if signature.arity != Arity::Unspecified {
        entries.set_flag(entry, dw::DW_AT_prototyped);
    }
}

/// Describes what a user may well name in a debugger although no variable has it: the types in casts,
/// and the enumerations of the program's own files.
pub(super) fn describe_unused(entries: &mut Entries) {
    let (program, sources) = (entries.unit.program, entries.unit.sources);
    let own_enums = program
        .types
        .enumerations()
        .filter(|enumeration| !sources.is_in_system_header(enumeration.loc));
    let casts =
        program.cast_types.iter().copied().filter(|&ty| !program.types.is_variably_modified(ty));
    for ty in own_enums.map(|enumeration| enumeration.ty).chain(casts) {
        describe(entries, ty);
    }
}

fn describe(entries: &mut Entries, ty: Type) -> Option<UnitEntryId> {
    if let Some(&entry) = entries.types.by_handle.get(&ty) {
        return Some(entry);
    }
    let types = &entries.unit.program.types;
    let alias = types.alias(ty);
    // The qualifiers of an array are written on its element, and those of a typedef inside it.
    let inherited = match alias {
        Some(alias) => alias.of.qualifiers(),
        None if types.is_array(ty) => ty.qualifiers(),
        None => Qualifiers::empty(),
    };
    let outer = QUALIFIER_TAGS
        .iter()
        .find(|&&(qualifier, ..)| (ty.qualifiers() - inherited).contains(qualifier));
    let entry = match (outer, alias) {
        // A reader that skipped the unknown tag would lose the type behind it.
        (Some(&(qualifier, _, version)), _) if version > entries.unit.options.version => {
            describe(entries, ty.without(qualifier))?
        }
        (Some(&(qualifier, tag, _)), _) => wrap(entries, tag, ty.without(qualifier)),
        (None, Some(alias)) if alias.name.is_some() && ty.qualifiers() == inherited => {
            let entry = entries.add_to_unit(dw::DW_TAG_typedef);
            remember(entries, ty, entry);
            entries.set_name(entry, alias.name);
            set_type(entries, entry, alias.of);
            entry
        }
        (None, Some(alias)) => describe(entries, alias.of.unqualified().with(ty.qualifiers()))?,
        (None, None) => describe_plain(entries, ty)?,
    };
    remember(entries, ty, entry);
    Some(entry)
}

/// A variably modified type depends on the frame of the function at hand, so it is not shared.
fn remember(entries: &mut Entries, ty: Type, entry: UnitEntryId) {
    if !entries.unit.program.types.is_variably_modified(ty) {
        entries.types.by_handle.insert(ty, entry);
    }
}

fn wrap(entries: &mut Entries, tag: DwTag, inner: Type) -> UnitEntryId {
    let entry = entries.add_to_unit(tag);
    set_type(entries, entry, inner);
    entry
}

fn describe_plain(entries: &mut Entries, ty: Type) -> Option<UnitEntryId> {
    let types = &entries.unit.program.types;
    let encoding = |signed, unsigned| {
        if types.integer(ty).is_some_and(|range| range.signed) { signed } else { unsigned }
    };
    Some(match types.kind(ty) {
        Kind::Void | Kind::Error => return None,
        Kind::Bool => base(entries, ty, dw::DW_ATE_boolean),
        Kind::Int(kind) if kind <= IntKind::UChar => {
            base(entries, ty, encoding(dw::DW_ATE_signed_char, dw::DW_ATE_unsigned_char))
        }
        Kind::Int(_) | Kind::BitInt(_) => {
            base(entries, ty, encoding(dw::DW_ATE_signed, dw::DW_ATE_unsigned))
        }
        Kind::Float(_) => base(entries, ty, dw::DW_ATE_float),
        // gcc's code for a pair of integers, which DWARF lacks.
        Kind::Complex(part) if types.is_integer(part) => base(entries, ty, dw::DW_ATE_lo_user),
        Kind::Complex(_) => base(entries, ty, dw::DW_ATE_complex_float),
        Kind::Pointer(pointee) => pointer(entries, pointee),
        Kind::NullPtr => pointer(entries, Type::VOID),
        Kind::Array(_) => {
            types.array(ty).map(|shape| array(entries, shape.element, shape.length))?
        }
        Kind::Vector { element, lanes } => {
            let entry = array(entries, element, Length::Fixed(lanes.into()));
            if !entries.unit.options.is_strict {
                entries.set_flag(entry, dw::DW_AT_GNU_vector);
            }
            entry
        }
        Kind::Function(_) => function(entries, types.signature(ty)?),
        Kind::Record(id) => record(entries, ty, id),
        Kind::Enum(id) => enumeration(entries, ty, id),
    })
}

fn set_size(entries: &mut Entries, entry: UnitEntryId, ty: Type) {
    entries.set(entry, dw::DW_AT_byte_size, Value::Udata(entries.unit.program.types.size_of(ty)));
}

fn base(entries: &mut Entries, ty: Type, encoding: DwAte) -> UnitEntryId {
    let (entry, name) = (
        entries.add_to_unit(dw::DW_TAG_base_type),
        entries.unit.program.types.spell(ty, entries.unit.names),
    );
    entries.set(entry, dw::DW_AT_name, Value::String(name.replace("_Complex", "complex").into()));
    entries.set(entry, dw::DW_AT_encoding, Value::Encoding(encoding));
    set_size(entries, entry, ty);
    entry
}

fn pointer(entries: &mut Entries, pointee: Type) -> UnitEntryId {
    let target = describe(entries, pointee);
    if let Some(&entry) = entries.types.pointers.get(&target) {
        return entry;
    }
    let entry = entries.add_to_unit(dw::DW_TAG_pointer_type);
    entries.types.pointers.insert(target, entry);
    set_size(entries, entry, Type::VOID_POINTER);
    target.inspect(|&target| entries.set(entry, dw::DW_AT_type, Value::UnitRef(target)));
    entry
}

fn array(entries: &mut Entries, element: Type, length: Length) -> UnitEntryId {
    let entry = wrap(entries, dw::DW_TAG_array_type, element);
    let subrange = entries.add(entry, dw::DW_TAG_subrange_type);
    set_type(entries, subrange, entries.unit.program.types.size_t());
    let has_count = entries.unit.options.version >= 3;
    let extent = match length {
        Length::Fixed(count) if has_count => Some(Value::Udata(count)),
        Length::Fixed(count) => count.checked_sub(1).map(Value::Udata),
        Length::Variable(local) => {
            match entries.types.lengths.get(&local.index()).cloned().flatten() {
                Some(Bound::Address(mut address)) => {
                    address.op_deref();
                    if !has_count {
                        address.op_constu(1);
                        address.op(dw::DW_OP_minus);
                    }
                    Some(Value::Exprloc(address))
                }
                Some(Bound::Variable(entry)) => has_count.then_some(Value::UnitRef(entry)),
                None => None,
            }
        }
        Length::Unknown | Length::Unspecified => None,
    };
    if let Some(extent) = extent {
        entries.set(
            subrange,
            if has_count { dw::DW_AT_count } else { dw::DW_AT_upper_bound },
            extent,
        );
    }
    entry
}

fn function(entries: &mut Entries, signature: Signature) -> UnitEntryId {
    // The lengths in a prototype are not those of the function at hand.
    let lengths = std::mem::take(&mut entries.types.lengths);
    let entry = entries.add_to_unit(dw::DW_TAG_subroutine_type);
    set_signature(entries, entry, signature);
    for &ty in entries.unit.program.types.parameters(signature) {
        let parameter = entries.add(entry, dw::DW_TAG_formal_parameter);
        set_type(entries, parameter, ty);
    }
    if signature.arity != Arity::Fixed {
        entries.add(entry, dw::DW_TAG_unspecified_parameters);
    }
    entries.types.lengths = lengths;
    entry
}

fn record(entries: &mut Entries, ty: Type, id: RecordId) -> UnitEntryId {
    let types = &entries.unit.program.types;
    let record = types.record(id);
    let entry = entries.add_to_unit(if record.kind == RecordKind::Struct {
        dw::DW_TAG_structure_type
    } else {
        dw::DW_TAG_union_type
    });
    remember(entries, ty, entry);
    entries.set_name(entry, record.tag);
    if !record.complete {
        entries.set_flag(entry, dw::DW_AT_declaration);
        return entry;
    }
    set_size(entries, entry, ty);
    entries.set_place(entry, record.loc);
    for field in
        types.fields(record).iter().filter(|field| field.name.is_some() || field.bits.is_none())
    {
        let member = entries.add(entry, dw::DW_TAG_member);
        entries.set_name(member, field.name);
        set_type(entries, member, field.ty);
        let Some(bits) = field.bits else {
            set_member_offset(entries, member, field.offset);
            continue;
        };
        let (start, width) = (u64::from(bits.start), u64::from(bits.width));
        entries.set(member, dw::DW_AT_bit_size, Value::Udata(width));
        if entries.unit.options.version >= 4 {
            let offset = field.offset.wrapping_mul(8) + start;
            entries.set(member, dw::DW_AT_data_bit_offset, Value::Udata(offset));
            continue;
        }
        // The older attribute counts from the most significant bit of the bytes that hold the field.
        let size = (start + width).div_ceil(8);
        let is_big = entries.object.target().endian == Endian::Big;
        let offset = if is_big { start } else { 8 * size - start - width };
        entries.set(member, dw::DW_AT_byte_size, Value::Udata(size));
        entries.set(member, dw::DW_AT_bit_offset, Value::Udata(offset));
        set_member_offset(entries, member, field.offset);
    }
    entry
}

fn set_member_offset(entries: &mut Entries, member: UnitEntryId, offset: u64) {
    let value = if entries.unit.options.version >= 3 {
        Value::Udata(offset)
    } else {
        let mut sum = Expression::new();
        sum.op_plus_uconst(offset);
        Value::Exprloc(sum)
    };
    entries.set(member, dw::DW_AT_data_member_location, value);
}

fn enumeration(entries: &mut Entries, ty: Type, id: EnumId) -> UnitEntryId {
    let types = &entries.unit.program.types;
    let enumeration = types.enumeration(id);
    let entry = entries.add_to_unit(dw::DW_TAG_enumeration_type);
    if entries.unit.options.allows(3) {
        set_type(entries, entry, enumeration.underlying);
    }
    entries.set_name(entry, enumeration.tag);
    set_size(entries, entry, ty);
    entries.set_place(entry, enumeration.loc);
    let is_signed = types.integer(ty).is_some_and(|range| range.signed);
    for constant in types.enumerators(id) {
        let enumerator = entries.add(entry, dw::DW_TAG_enumerator);
        entries.set_name(enumerator, Some(constant.name));
        let value = if is_signed {
            Value::Sdata(constant.value as i64)
        } else {
            Value::Udata(constant.value)
        };
        entries.set(enumerator, dw::DW_AT_const_value, value);
    }
    entry
}
