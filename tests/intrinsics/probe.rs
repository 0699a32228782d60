//! Writes a C function for each intrinsic, which takes its arguments from a block of memory.

use std::fmt::Write;

use crate::prototype::Prototype;

/// The values to try for a constant parameter, by a part of the intrinsic's name. The first fit counts.
#[rustfmt::skip]
const CONSTANTS: &[(&str, &[u8])] = &[
    ("gather_ scatter_", &[1, 4, 8]),
    ("128_p 128_si 64x4 32x8 _mm256_extractf32x4 _mm256_extracti32x4 _mm256_insertf32x4 _mm256_inserti32x4 \
      _mm_extract_epi64 _mm_insert_epi64", &[0, 1]),
    ("permute2", &[0x02, 0x31, 0x83]),
    ("extract_epi8 insert_epi8", &[0, 5, 15]),
    ("extract insert_epi insert_pi _m_pextrw _m_pinsrw insertf inserti", &[0, 1, 3]),
    ("_mm_blend_pd _mm_permute_pd _mm_shuffle_pd prefetch", &[1, 2, 3]),
    ("blend_p _mm_blend_epi32 _mm256_permute_pd _mm256_shuffle_pd round_ _mm_sha1rnds4", &[0, 2, 3]),
    ("_cmp_ep", &[1, 4, 6]),
    ("_cmp_ comi_", &[1, 14, 20]),
    ("getmant", &[1, 2]),
    ("alignr", &[1, 7, 19]),
    ("range_ shuffle_f shuffle_i", &[1, 2]),
    ("", &[1, 13, 0x4e, 0xb1]),
];

/// Those whose last parameter is a constant, though gcc's prototype does not say `const`.
const UNMARKED_CONSTANTS: &str = "\
    slli srli srai _m_psllwi _m_pslldi _m_psllqi _m_psrawi _m_psradi _m_psrlwi _m_psrldi _m_psrlqi \
    shldi shrdi _ror_ _rol_ kshift cvtps_ph cvt_roundps_ph round_ reduce_p reduce_s range_ roundscale \
    shuffle_p shuffle_f shuffle_i shuffle_epi32 shufflehi shufflelo prefetch _mm_alignr_pi8";

/// What is known of a parameter beyond its type.
fn is_constant(prototype: &Prototype, index: usize) -> bool {
    let ty = prototype.parameters[index].as_str();
    let is_marked =
        ty.contains("_ENUM") || ty.contains("enum ") || ty.contains("const") && ty.ends_with("int");
    let is_integer = matches!(ty, "int" | "unsigned int");
    let is_last = prototype.parameters[index + 1..].iter().all(|it| it.ends_with("int"));
    is_marked
        || is_integer
            && is_last
            && has_part(prototype, UNMARKED_CONSTANTS)
            && !is_converted(prototype, index)
}

/// The integer of `_mm_cvt_roundi32_ss` is data, though only a constant follows it.
fn is_converted(prototype: &Prototype, index: usize) -> bool {
    prototype.name.contains("cvt_round") && index + 1 < prototype.parameters.len()
}

fn has_part(prototype: &Prototype, parts: &str) -> bool {
    parts.split_whitespace().any(|part| prototype.name.contains(part))
}

/// The bytes of the result that mean something.
fn defined_size(prototype: &Prototype) -> &'static str {
    match () {
        () if has_part(prototype, "castps128_ castpd128_ castsi128_si")
            && !prototype.name.starts_with("_mm_") =>
        {
            "16"
        }
        () if has_part(prototype, "castps256_ps512 castpd256_pd512 castsi256_si512") => "32",
        () => "sizeof result",
    }
}

fn argument(prototype: &Prototype, index: usize, constant: u8) -> String {
    let ty = &prototype.parameters[index];
    let is_rounding = index + 1 == prototype.parameters.len() && prototype.name.contains("_round");
    let is_index = index
        + if prototype.family == "avx2" && !prototype.name.contains("mask") { 2 } else { 3 }
        == prototype.parameters.len();
    match () {
        () if is_constant(prototype, index)
            && is_rounding
            && prototype.family.starts_with("avx512") =>
        {
            "8".into()
        }
        () if is_constant(prototype, index) => constant.to_string(),
        () if ty.ends_with('*') => format!("(void *)(b->memory + {})", 1024 + 64 * index),
        () if is_index && has_part(prototype, "i32gather i32scatter") => {
            format!("*({ty} *)b->indices32")
        }
        () if is_index && has_part(prototype, "i64gather i64scatter") => {
            format!("*({ty} *)b->indices64")
        }
        () if has_part(prototype, "__bsf __bsr") => format!("*({ty} *)b->arguments[{index}] | 256"),
        () if has_part(prototype, "cmpestr") && ty == "int" => {
            format!("*(int *)b->arguments[{index}] % 20")
        }
        () => format!("*({ty} *)b->arguments[{index}]"),
    }
}

/// The probes' names and their definitions, each of which has `PROBE(name)` for its head.
pub fn probes(prototype: &Prototype) -> Vec<(String, String)> {
    let count = prototype.parameters.len();
    let has_constant = (0..count).any(|index| is_constant(prototype, index));
    let fit = CONSTANTS.iter().find(|(parts, _)| parts.is_empty() || has_part(prototype, parts));
    let constants = fit.filter(|_| has_constant).map_or(&[0][..], |(_, constants)| constants);
    let probe = |&constant: &u8| {
        let arguments: Vec<_> =
            (0..count).map(|index| argument(prototype, index, constant)).collect();
        let (name, call) = (
            format!("{}_{constant}", prototype.name),
            format!("{}({})", prototype.name, arguments.join(", ")),
        );
        let mut text = format!("PROBE({name}) {{ ");
        // Writing to a string cannot fail.
        let _ = match prototype.result.as_str() {
            "void" => writeln!(text, "{call}; }}"),
            ty if ty.starts_with("__m") && !ty.contains("mask")
                || matches!(ty, "float" | "double") =>
            {
                writeln!(
                    text,
                    "{ty} result = {call}; __builtin_memcpy(b->result, &result, {}); }}",
                    defined_size(prototype)
                )
            }
            // Widening shows the sign of the result's type.
            _ => writeln!(text, "*(long long *)b->result = {call}; }}"),
        };
        (name, text)
    };
    constants.iter().map(probe).collect()
}
