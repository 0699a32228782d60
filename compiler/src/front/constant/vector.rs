//! Constant expressions of vector type, evaluated lane by lane.

use super::Bits;
use super::evaluate::{Base, Evaluator, Value};
use crate::front::ast::{Expr, ExprId, ExprKind, Id, Initializer, StoreKind};
use crate::front::builtins::Builtin;
use crate::front::context::Context;
use crate::front::initializer::Image;
use crate::front::types::Type;

/// The lanes of a vector, if they are constants.
pub(in crate::front) fn lanes(cx: &Context, vector: ExprId) -> Option<Vec<Bits>> {
    Evaluator::new(cx).lanes(vector)
}

impl Evaluator<'_, '_, '_> {
    /// A scalar counts as one lane.
    fn lanes(self, expr: ExprId) -> Option<Vec<Bits>> {
        let (inner, types, Expr { kind, ty, .. }) =
            (self.deeper()?, &self.cx.types, self.cx.tree[expr]);
        let Some((element, count)) = types.vector(ty) else {
            return Some(vec![inner.scalar(expr)?]);
        };
        let pairs = |left, right| Some(inner.lanes(left)?.into_iter().zip(inner.lanes(right)?));
        match kind {
            ExprKind::Load(place) if !self.cx.ty(place).is_volatile() => inner.stored_lanes(place),
            ExprKind::Convert(scalar) => Some(vec![inner.scalar(scalar)?; count.into()]),
            ExprKind::Reinterpret(operand) => inner.reinterpreted(operand, ty),
            ExprKind::Unary { op, operand } => inner
                .lanes(operand)?
                .into_iter()
                .map(|lane| super::unary(types, op, element, lane))
                .collect(),
            ExprKind::Binary { op, left, right } => pairs(left, right)?
                .map(|(a, b)| Some(super::binary(types, op, element, a, b)?.bits))
                .collect(),
            ExprKind::Compare { op, left, right } => {
                let (compared, _) = self.shape(self.cx.ty(left));
                let mask =
                    |(a, b)| Bits::from(super::compare(types, op, compared, a, b)).wrapping_neg();
                Some(pairs(left, right)?.map(mask).collect())
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                inner.lanes(if inner.truth(condition)? { then } else { otherwise })
            }
            ExprKind::Builtin { builtin, arguments } => {
                inner.rearranged(builtin, &self.cx.tree[arguments], element)
            }
            _ => None,
        }
    }

    fn rearranged(
        self,
        builtin: Builtin,
        arguments: &[ExprId],
        element: Type,
    ) -> Option<Vec<Bits>> {
        let joined = |operands: &[ExprId]| {
            let each: Option<Vec<_>> =
                operands.iter().map(|&operand| self.lanes(operand)).collect();
            Some(each?.concat())
        };
        match builtin {
            Builtin::PickLanes { sources } => {
                let (sources, indices) = arguments.split_at(sources.into());
                let all = joined(sources)?;
                Some(joined(indices)?.into_iter().map(|index| all[index as usize]).collect())
            }
            Builtin::ConvertLanes => {
                let (from, _) = self.shape(self.cx.ty(arguments[0]));
                let convert = |lane| super::convert(&self.cx.types, lane, from, element);
                joined(arguments)?.into_iter().map(convert).collect()
            }
            _ => None,
        }
    }

    /// The lanes of a compound literal or of a constant object.
    fn stored_lanes(self, place: ExprId) -> Option<Vec<Bits>> {
        let Expr { kind, ty, .. } = self.cx.tree[place];
        if let ExprKind::CompoundLiteral { initializer, .. } = kind {
            return self.read(&self.painted(initializer)?, 0, ty);
        }
        let Value::Address { base: Base::Symbol(symbol), offset } = self.address(place)? else {
            return None;
        };
        self.read(self.cx.constant_objects.get(&symbol)?, offset.try_into().ok()?, ty)
    }

    fn painted(self, initializer: Id<Initializer>) -> Option<Image> {
        let (tree, mut image) = (&self.cx.tree, Image::default());
        for store in &tree[tree[initializer].stores] {
            match store.kind {
                StoreKind::Value(value) => self.paint(&mut image, store.offset, value)?,
                StoreKind::Zero { size } => image.clear(store.offset, size),
                _ => return None,
            }
        }
        Some(image)
    }

    /// The bits of `operand` as the lanes of `ty`.
    pub(super) fn reinterpreted(self, operand: ExprId, ty: Type) -> Option<Vec<Bits>> {
        let mut image = Image::default();
        self.paint(&mut image, 0, operand)?;
        self.read(&image, 0, ty)
    }

    fn paint(self, image: &mut Image, offset: u64, value: ExprId) -> Option<()> {
        let (element, _) = self.shape(self.cx.ty(value));
        image.write_lanes(&self.cx.types, offset, element, &self.lanes(value)?);
        Some(())
    }

    fn read(self, image: &Image, offset: u64, ty: Type) -> Option<Vec<Bits>> {
        let (types, (element, count)) = (&self.cx.types, self.shape(ty));
        let lane = |index| match image.value_at(
            types,
            offset + index * types.size_of(element),
            element,
            None,
        )? {
            Value::Scalar(bits) => Some(bits),
            _ => None,
        };
        (0..u64::from(count)).map(lane).collect()
    }

    fn shape(self, ty: Type) -> (Type, u16) {
        self.cx.types.vector(ty).unwrap_or((ty, 1))
    }
}
