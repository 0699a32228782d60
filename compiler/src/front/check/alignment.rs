//! The attribute `warn_if_not_aligned`, by which a type or member asks how it is placed in a record.

use std::iter::successors;

use super::attributes::Attributes;
use crate::front::context::{Context, warning};
use crate::front::types::{Field, RecordId, Type};

/// Remembers what `attributes` want of the new type `ty`.
#[inline]
pub(super) fn note_wanted(cx: &mut Context, ty: Type, attributes: &Attributes) {
    if let Some(rare) = attributes.rare.as_ref().filter(|rare| rare.wanted_align != 0) {
        cx.wanted_alignments.insert(ty.unqualified(), rare.wanted_align);
    }
}

/// Warns of the members of a finished record that may lie at an address which they do not want.
#[inline]
pub(super) fn check_members(cx: &mut Context, id: RecordId) {
    if cx.wanted_alignments.is_empty() {
        return;
    }
    for field in cx.types.record(id).field_ids() {
        let Field { ty, loc, offset, .. } = *cx.types.field(field);
        let inner = |&ty: &Type| {
            cx.types.alias(ty).map(|alias| alias.of).or(cx.types.array(ty).map(|it| it.element))
        };
        let wanted =
            successors(Some(ty), inner).find_map(|it| cx.wanted_alignments.get(&it.unqualified()));
        if let Some(&wanted) = wanted
            && (cx.types.record(id).align < wanted || !offset.is_multiple_of(wanted.into()))
        {
            warning!(cx, IfNotAligned, loc, "this member is not aligned to {wanted} bytes");
        }
    }
}
