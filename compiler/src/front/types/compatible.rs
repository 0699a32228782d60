//! Compatible and composite types (C11 6.2.7).

use smallvec::SmallVec;

use super::{Arity, Kind, Length, Qualifiers, Signature, Type, Types};

impl Types {
    /// Whether two types are compatible, qualifiers included.
    #[inline]
    pub(crate) fn compatible(&self, left: Type, right: Type) -> bool {
        left == right || self.compatible_kinds(left, right)
    }

    fn compatible_kinds(&self, left: Type, right: Type) -> bool {
        match (self.kind(left), self.kind(right)) {
            (Kind::Error, _) | (_, Kind::Error) => true,
            _ if left.qualifiers() != right.qualifiers() => false,
            (a, b) if a == b => true,
            (Kind::Pointer(a), Kind::Pointer(b)) | (Kind::Complex(a), Kind::Complex(b)) => {
                self.compatible(a, b)
            }
            (Kind::Enum(_), Kind::Enum(_)) => false,
            (Kind::Enum(id), other) | (other, Kind::Enum(id)) => {
                let enumeration = self.enumeration(id);
                enumeration.complete && self.kind(enumeration.underlying) == other
            }
            (Kind::Vector { element: a, lanes: m }, Kind::Vector { element: b, lanes: n }) => {
                m == n && self.compatible(a, b)
            }
            (Kind::Array(a), Kind::Array(b)) => {
                let (a, b) = (self.arrays[a.0 as usize], self.arrays[b.0 as usize]);
                !matches!((a.length, b.length), (Length::Fixed(m), Length::Fixed(n)) if m != n)
                    && self.compatible(a.element, b.element)
            }
            (Kind::Function(a), Kind::Function(b)) => self.compatible_signatures(
                self.signatures[a.0 as usize],
                self.signatures[b.0 as usize],
            ),
            _ => false,
        }
    }

    fn compatible_signatures(&self, left: Signature, right: Signature) -> bool {
        if left.calling != right.calling
            || !self.compatible(left.result.unqualified(), right.result.unqualified())
        {
            return false;
        }
        let (a, b) = (self.parameters(left), self.parameters(right));
        let survive_promotion = |parameters: &[Type]| {
            parameters.iter().all(|&ty| self.compatible(ty, self.promoted_argument(ty)))
        };
        match (left.arity, right.arity) {
            (Arity::Unspecified, Arity::Unspecified) => true,
            (Arity::Unspecified, Arity::Fixed) => survive_promotion(b),
            (Arity::Fixed, Arity::Unspecified) => survive_promotion(a),
            (m, n) => {
                m == n
                    && a.len() == b.len()
                    && a.iter().zip(b).all(|(&a, &b)| self.compatible_parameters(a, b))
            }
        }
    }

    /// A transparent union matches a parameter of any of its members' types.
    fn compatible_parameters(&self, left: Type, right: Type) -> bool {
        let stands_for = |union: Type, other: Type| {
            self.as_record(union).is_some_and(|record| {
                record.transparent
                    && self
                        .fields(record)
                        .iter()
                        .any(|field| self.compatible(field.ty.unqualified(), other))
            })
        };
        self.compatible(left, right) || stands_for(left, right) || stands_for(right, left)
    }

    /// The type that says all that two compatible types say; `left` itself where that suffices.
    pub(crate) fn composite(&mut self, left: Type, right: Type) -> Type {
        if left == right {
            return left;
        }
        match (self.kind(left), self.kind(right)) {
            (Kind::Pointer(a), Kind::Pointer(b)) => match self.composite(a, b) {
                pointee if pointee == a => left,
                pointee => self.pointer_to(pointee).with(left.qualifiers()),
            },
            (Kind::Array(a), Kind::Array(b)) => {
                let (a, b) = (self.arrays[a.0 as usize], self.arrays[b.0 as usize]);
                let length = match (a.length, b.length) {
                    (Length::Unknown, length) | (_, length @ Length::Fixed(_)) | (length, _) => {
                        length
                    }
                };
                match self.composite(a.element, b.element) {
                    element if element == a.element && length == a.length => left,
                    element => self.array_of(element.with(left.qualifiers()), length),
                }
            }
            (Kind::Function(a), Kind::Function(b)) => {
                let (a, b) = (self.signatures[a.0 as usize], self.signatures[b.0 as usize]);
                match (a.arity, b.arity) {
                    (_, Arity::Unspecified) => left,
                    (Arity::Unspecified, _) => right,
                    _ => self.composite_prototype(a, b).unwrap_or(left),
                }
            }
            _ => left,
        }
    }

    /// The composite of two prototypes, unless it is the same as `left`.
    fn composite_prototype(&mut self, left: Signature, right: Signature) -> Option<Type> {
        let result = self.composite(left.result, right.result);
        let parameters: SmallVec<[Type; 16]> =
            (0..left.parameter_count.min(right.parameter_count).into())
                .map(|index: usize| {
                    self.composite(self.parameters(left)[index], self.parameters(right)[index])
                })
                .collect();
        (result != left.result || parameters[..] != *self.parameters(left))
            .then(|| self.function(result, parameters, left.arity))
            .map(|ty| self.called_as(ty, left.calling))
    }

    /// Whether two types are compatible once `const`, `volatile` and `restrict` are dropped.
    pub(crate) fn compatible_unqualified(&self, left: Type, right: Type) -> bool {
        let dropped = !Qualifiers::ATOMIC;
        self.compatible(left.without(dropped), right.without(dropped))
    }
}
