//! Writes a C function for each intrinsic, which takes its arguments from a block of memory.

use crate::prototype::Prototype;

/// The values to try for a constant parameter, by a part of the intrinsic's name. The first fit counts.
#[rustfmt::skip]
const CONSTANTS: &[(&str, &[u8])] = &[
    ("gather_ scatter_", &[1, 4, 8]),
    ("128_p 128_si 64x4 32x8 32x4 64x2 \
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
    gather_ scatter_ slli srli srai _m_psllwi _m_pslldi _m_psllqi _m_psrawi _m_psradi _m_psrlwi _m_psrldi _m_psrlqi \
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

/// The bytes of the result that mean something, if not all do.
pub fn defined_size(prototype: &Prototype) -> Option<u8> {
    let widens_128 = has_part(prototype, "castps128_ castpd128_ castsi128_si");
    let widens_256 = has_part(prototype, "castps256_ps512 castpd256_pd512 castsi256_si512");
    widens_128.then_some(16).or(widens_256.then_some(32))
}

/// The argument for a parameter that cannot take just any value.
fn restricted(prototype: &Prototype, index: usize, constant: u8) -> Option<String> {
    let (ty, from_end) = (&prototype.parameters[index], prototype.parameters.len() - index);
    let is_avx512 = prototype.family.starts_with("avx512");
    let is_index = from_end == if is_avx512 || prototype.name.contains("mask") { 3 } else { 2 };
    Some(if is_constant(prototype, index) {
        let is_rounding = is_avx512 && from_end == 1 && prototype.name.contains("_round");
        if is_rounding { rounding(prototype, constant) } else { constant }.to_string()
    } else if ty.ends_with('*') {
        format!("(void *)(b->memory + {})", 1024 + 64 * index)
    } else if is_index && has_part(prototype, "i32gather i32scatter") {
        format!("*({ty} *)b->indices32")
    } else if is_index && has_part(prototype, "i64gather i64scatter") {
        format!("*({ty} *)b->indices64")
    } else if has_part(prototype, "__bsf __bsr") {
        format!("*({ty} *)b->arguments[{index}] | 256")
    } else if has_part(prototype, "cmpestr") && ty == "int" {
        format!("*(int *)b->arguments[{index}] % 20")
    } else {
        return None;
    })
}

/// `_MM_FROUND_NO_EXC`, with a direction where the instruction takes one.
fn rounding(prototype: &Prototype, constant: u8) -> u8 {
    let rounds = "add_ sub_ mul_ div_ sqrt_ scalef_ _cvt_roundps_ep _cvt_roundpd _cvt_roundep";
    8 | if has_part(prototype, rounds) { constant % 4 } else { 0 }
}

/// The values to try for its constant parameters.
pub fn constants(prototype: &Prototype) -> &'static [u8] {
    let has_constant = (0..prototype.parameters.len()).any(|index| is_constant(prototype, index));
    let fit = CONSTANTS.iter().find(|(parts, _)| parts.is_empty() || has_part(prototype, parts));
    fit.filter(|_| has_constant).map_or(&[0], |(_, constants)| constants)
}

/// A call, whose free arguments come from `choose`, given their types, or else from the block.
pub fn call(
    prototype: &Prototype,
    constant: u8,
    mut choose: impl FnMut(&str) -> Option<String>,
) -> String {
    let argument = |(index, ty): (usize, &String)| {
        let chosen = restricted(prototype, index, constant).or_else(|| choose(ty));
        chosen.unwrap_or_else(|| format!("*({ty} *)b->arguments[{index}]"))
    };
    let arguments: Vec<_> = prototype.parameters.iter().enumerate().map(argument).collect();
    format!("{}({})", prototype.name, arguments.join(", "))
}

/// The name and the definition of a probe for each constant.
pub fn probes(prototype: &Prototype) -> impl Iterator<Item = (String, String)> {
    constants(prototype).iter().map(|&constant| {
        let (call, ty) = (call(prototype, constant, |_| None), &prototype.result);
        let body = if ty == "void" {
            call
        } else if is_integer(ty) {
            // Widening shows the sign of the result's type.
            format!("*(long long *)b->result = {call}")
        } else {
            let size = defined_size(prototype).map_or("sizeof result".into(), |it| it.to_string());
            format!("{ty} result = {call}; __builtin_memcpy(b->result, &result, {size})")
        };
        let name = format!("{}_{constant}", prototype.name);
        let definition = format!("PROBE({name}) {{ {body}; }}\n");
        (name, definition)
    })
}

pub fn is_integer(ty: &str) -> bool {
    ty.ends_with("int") || ty.ends_with("char") || ty.contains("__mmask")
}
