//! Spells C's types in Go, and declares the structures among them.

use rustc_hash::FxHashMap;

use super::Unit;
use super::identifiers::Scope;
use crate::front::types::{FloatFormat, IntKind, Kind, Length, RecordId, RecordKind, Type};

const POINTER_SIZE: u32 = 8;

pub(super) struct GoTypes<'a> {
    unit: Unit<'a>,
    /// That of the package.
    pub(super) scope: Scope,
    alignments: FxHashMap<RecordId, Option<u32>>,
    names: FxHashMap<RecordId, String>,
    /// The structures that have a name and no declaration yet.
    waiting: Vec<RecordId>,
    pub(super) needs_unsafe: bool,
}

impl<'a> GoTypes<'a> {
    pub(super) fn new(unit: Unit<'a>) -> Self {
        let (scope, alignments, names, waiting) = Default::default();
        Self { unit, scope, alignments, names, waiting, needs_unsafe: false }
    }

    /// The alignment of the Go type with the same layout, if there is one.
    pub(super) fn alignment(&mut self, ty: Type) -> Option<u32> {
        let types = &self.unit.program.types;
        let size = types.size_of(ty) as u32;
        match types.kind(ty) {
            Kind::Bool | Kind::Int(_) | Kind::Enum(_) | Kind::Pointer(_) => {
                Some(size).filter(|&it| it <= POINTER_SIZE)
            }
            Kind::Float(kind) => {
                matches!(types.format_of(kind), FloatFormat::Single | FloatFormat::Double)
                    .then_some(size)
            }
            Kind::Complex(part) if !types.is_integer(part) => self.alignment(part),
            Kind::Array(_) => {
                let array = types.array(ty).filter(|it| matches!(it.length, Length::Fixed(1..)))?;
                self.alignment(array.element)
            }
            Kind::Record(id) => self.alignments.get(&id).copied().unwrap_or_else(|| {
                let alignment = self.record_alignment(id);
                self.alignments.insert(id, alignment);
                alignment
            }),
            _ => None,
        }
    }

    fn record_alignment(&mut self, id: RecordId) -> Option<u32> {
        let types = &self.unit.program.types;
        let record =
            Some(types.record(id)).filter(|it| it.complete && it.kind == RecordKind::Struct)?;
        let mut largest = 0;
        for field in types.fields(record) {
            let fits =
                |&align: &u32| field.bits.is_none() && field.offset.is_multiple_of(align.into());
            largest = largest.max(self.alignment(field.ty).filter(fits)?);
        }
        (largest == record.align).then_some(largest)
    }

    /// The type must have an [alignment](Self::alignment).
    pub(super) fn spell(&mut self, ty: Type) -> String {
        let types = &self.unit.program.types;
        let bits = 8 * types.size_of(ty);
        match (types.kind(ty), types.array(ty)) {
            (Kind::Bool, _) => "bool".into(),
            (Kind::Float(_), _) => format!("float{bits}"),
            (Kind::Complex(_), _) => format!("complex{bits}"),
            (Kind::Pointer(pointee), _) if self.alignment(pointee).is_some() => {
                format!("*{}", self.in_memory(pointee))
            }
            (Kind::Pointer(_), _) => {
                self.needs_unsafe = true;
                "unsafe.Pointer".into()
            }
            (Kind::Record(id), _) => self.record_name(id, ty),
            (_, Some(array)) => format!(
                "[{}]{}",
                types.size_of(ty) / types.size_of(array.element),
                self.in_memory(array.element)
            ),
            _ if types.integer(ty).is_some_and(|it| it.signed) => format!("int{bits}"),
            _ => format!("uint{bits}"),
        }
    }

    /// Where they are not numbers of their own, plain characters are Go's bytes.
    fn in_memory(&mut self, ty: Type) -> String {
        match self.unit.program.types.kind(ty) {
            Kind::Int(IntKind::Char | IntKind::UChar) => "byte".into(),
            _ => self.spell(ty),
        }
    }

    fn record_name(&mut self, id: RecordId, ty: Type) -> String {
        let types = &self.unit.program.types;
        let name = self.names.entry(id).or_insert_with(|| {
            self.waiting.push(id);
            let name = types.alias(ty).and_then(|alias| alias.name).or(types.record(id).tag);
            self.scope.claim(name.map_or("record", |name| self.unit.names.text(name)))
        });
        name.clone()
    }

    /// The declarations of the structures that have been spelled.
    pub(super) fn declarations(&mut self) -> String {
        let mut text = String::new();
        while let Some(id) = self.waiting.pop() {
            let fields = self.fields(id);
            let width = fields.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
            text += &format!("\ntype {} struct {{\n", self.names[&id]);
            text.extend(fields.iter().map(|(name, ty)| format!("\t{name:width$} {ty}\n")));
            text += "}\n";
        }
        text
    }

    /// Each field's name and type, with padding where Go would leave less.
    fn fields(&mut self, id: RecordId) -> Vec<(String, String)> {
        let types = &self.unit.program.types;
        let (record, mut scope, mut fields, mut end) =
            (types.record(id), Scope::default(), Vec::new(), 0_u64);
        for field in types.fields(record) {
            if field.offset > end.next_multiple_of(self.alignment(field.ty).unwrap_or(1).into()) {
                fields.push(("_".into(), format!("[{}]byte", field.offset - end)));
            }
            let name =
                scope.claim(field.name.map_or("anonymous", |name| self.unit.names.text(name)));
            fields.push((name, self.spell(field.ty)));
            end = field.offset + types.size_of(field.ty);
        }
        // Older versions of `go vet` leave the padding at the end out of a size.
        fields.extend(
            (record.size > end).then(|| ("_".into(), format!("[{}]byte", record.size - end))),
        );
        fields
    }
}
