//! The intrinsics for each operation, by the stems that the tables' `c` gives them. `-` is none.

use super::{LaneKind, Shape};
use crate::ir::Type;

/// For integers of 8, 16, 32 and 64 bits, for singles and for doubles.
#[derive(Clone, Copy)]
pub(super) struct ByLane(&'static str);

/// For registers of 128, 256 and 512 bits.
#[derive(Clone, Copy)]
pub(super) struct ByWidth(&'static str);

fn column(stems: &str, index: u32) -> Option<&str> {
    stems.split_whitespace().nth(index as usize).filter(|&stem| stem != "-")
}

impl ByLane {
    pub(super) fn of(self, shape: Shape) -> Option<&'static str> {
        let floats_after = if shape.kind == LaneKind::Float { 2 } else { 0 };
        column(self.0, (shape.bits / 8).ilog2() + floats_after)
    }
}

impl ByWidth {
    pub(super) fn of(self, register: Type) -> Option<&'static str> {
        column(self.0, (register.size() / Type::V128.size()).ilog2())
    }
}

macro_rules! stems {
    ($($kind:ident { $($name:ident $stems:literal)* })*) => {
        $($(pub(super) const $name: $kind = $kind($stems);)*)*

        #[cfg(test)]
        const ALL: &[&str] = &[$($($stems,)*)*];
    };
}

stems! {
    ByLane {
        ADD "add_epi8 add_epi16 add_epi32 add_epi64 add_ps add_pd"
        SUBTRACT "sub_epi8 sub_epi16 sub_epi32 sub_epi64 sub_ps sub_pd"
        MULTIPLY "- mullo_epi16 mullo_epi32 mullo_epi64 mul_ps mul_pd"
        MULTIPLY_EVEN "mullo_epi16 - mul_epu32"
        DIVIDE "- - - - div_ps div_pd"

        LEFT "- slli_epi16 slli_epi32 slli_epi64"
        RIGHT "- srli_epi16 srli_epi32 srli_epi64"
        RIGHT_SIGNED "- srai_epi16 srai_epi32 srai_epi64"
        EACH_LEFT "- sllv_epi16 sllv_epi32 sllv_epi64"
        EACH_RIGHT "- srlv_epi16 srlv_epi32 srlv_epi64"
        EACH_RIGHT_SIGNED "- srav_epi16 srav_epi32 srav_epi64"

        EQUAL "cmpeq_epi8 cmpeq_epi16 cmpeq_epi32 cmpeq_epi64 cmpeq_ps cmpeq_pd"
        GREATER "cmpgt_epi8 cmpgt_epi16 cmpgt_epi32 cmpgt_epi64 cmpgt_ps cmpgt_pd"
        NOT_EQUAL "- - - - cmpneq_ps cmpneq_pd"
        GREATER_OR_EQUAL "- - - - cmpge_ps cmpge_pd"
        COMPARE "- - - - cmp_ps cmp_pd"
        TO_MASK "cmp_epi8_mask cmp_epi16_mask cmp_epi32_mask cmp_epi64_mask cmp_ps_mask cmp_pd_mask"
        UNSIGNED_TO_MASK "cmp_epu8_mask cmp_epu16_mask cmp_epu32_mask cmp_epu64_mask"
        MASKED "maskz_mov_epi8 maskz_mov_epi16 maskz_mov_epi32 maskz_mov_epi64 maskz_mov_ps maskz_mov_pd"

        // Conversions, by the lanes of their result.
        FROM_S8 "- cvtepi8_epi16 cvtepi8_epi32 cvtepi8_epi64"
        FROM_U8 "- cvtepu8_epi16 cvtepu8_epi32 cvtepu8_epi64"
        FROM_S16 "cvtepi16_epi8 - cvtepi16_epi32 cvtepi16_epi64"
        FROM_U16 "cvtepi16_epi8 - cvtepu16_epi32 cvtepu16_epi64"
        FROM_S32 "cvtepi32_epi8 cvtepi32_epi16 - cvtepi32_epi64 cvtepi32_ps cvtepi32_pd"
        FROM_U32 "cvtepi32_epi8 cvtepi32_epi16 - cvtepu32_epi64 cvtepu32_ps cvtepu32_pd"
        FROM_S64 "cvtepi64_epi8 cvtepi64_epi16 cvtepi64_epi32 - cvtepi64_ps cvtepi64_pd"
        FROM_U64 "cvtepi64_epi8 cvtepi64_epi16 cvtepi64_epi32 - cvtepu64_ps cvtepu64_pd"
        FROM_SINGLES "- - cvttps_epi32 cvttps_epi64 - cvtps_pd"
        FROM_DOUBLES "- - cvttpd_epi32 cvttpd_epi64 cvtpd_ps"
        UNSIGNED_FROM_SINGLES "- - cvttps_epu32 cvttps_epu64"
        UNSIGNED_FROM_DOUBLES "- - cvttpd_epu32 cvttpd_epu64"

        // Between a scalar and the first lane.
        FROM_SCALAR "cvtsi32_si128 cvtsi32_si128 cvtsi32_si128 cvtsi64_si128 __rcc_from_float __rcc_from_double"
        TO_SCALAR "cvtsi128_si32 cvtsi128_si32 cvtsi128_si32 cvtsi128_si64 cvtss_f32 cvtsd_f64"
        BROADCAST "broadcastb_epi8 broadcastw_epi16 broadcastd_epi32 broadcastq_epi64 broadcastd_epi32 broadcastq_epi64"
        EXTRACT "extract_epi8 extract_epi16 extract_epi32 extract_epi64"
        INSERT "insert_epi8 insert_epi16 insert_epi32 insert_epi64"

        LOW_HALVES "unpacklo_epi8 unpacklo_epi16 unpacklo_epi32 unpacklo_epi64 unpacklo_ps unpacklo_pd"
        HIGH_HALVES "unpackhi_epi8 unpackhi_epi16 unpackhi_epi32 unpackhi_epi64 unpackhi_ps unpackhi_pd"
        BLEND "- - blend_ps blend_pd blend_ps blend_pd"
        PERMUTE "permutexvar_epi8 permutexvar_epi16 permutexvar_epi32 permutexvar_epi64 permutexvar_epi32 permutexvar_epi64"
    }
    ByWidth {
        AND "and_si128 and_si256 and_si512"
        OR "or_si128 or_si256 or_si512"
        XOR "xor_si128 xor_si256 xor_si512"
        // The first AVX has these alone for 256 bits.
        AND_FLOATS "- and_ps"
        OR_FLOATS "- or_ps"
        XOR_FLOATS "- xor_ps"

        FROM_HALF "- castsi128_si256 castsi256_si512"
        INSERT_HALF "- insertf128_si256 inserti64x4"
        FIRST_128 "- castsi256_si128 castsi512_si128"
        FIRST_256 "- - castsi512_si256"
        EXTRACT_128 "- extractf128_si256 extracti32x4_epi32"
        EXTRACT_256 "- - extracti64x4_epi64"

        // These stay within blocks of 128 bits.
        BYTES_RIGHT "srli_si128"
        SHUFFLE_BYTES "shuffle_epi8 shuffle_epi8 shuffle_epi8"
        SHUFFLE_LOW_WORDS "shufflelo_epi16 shufflelo_epi16 shufflelo_epi16"
        SHUFFLE_HIGH_WORDS "shufflehi_epi16 shufflehi_epi16 shufflehi_epi16"
        SHUFFLE_DWORDS "shuffle_epi32 shuffle_epi32 shuffle_epi32"
        SHUFFLE_TWO "shuffle_ps shuffle_ps shuffle_ps"
        PERMUTE_SINGLES "permutevar_ps"
        ALIGN "alignr_epi8 alignr_epi8 alignr_epi8"

        CLEAR_HIGH_HALF "move_epi64"
        BLEND_SINGLES_BY "blendv_ps blendv_ps"
        BLEND_DOUBLES_BY "blendv_pd blendv_pd"
    }
}

#[cfg(test)]
mod tests {
    use super::super::of_stem;
    use crate::ir::Type::{V128, V256, V512};

    #[test]
    fn the_tables_have_every_stem() {
        for stem in super::ALL.iter().flat_map(|it| it.split_whitespace()).filter(|&it| it != "-") {
            let is_known = [V128, V256, V512].iter().any(|&it| of_stem(it, stem).is_some());
            assert!(is_known, "no intrinsic has the stem {stem}");
        }
    }
}
