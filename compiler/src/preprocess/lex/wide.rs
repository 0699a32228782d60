//! Looks at sixteen bytes of text at once.
//!
//! The padding after each file keeps every chunk inside the buffer.

pub(super) const WIDTH: usize = 16;

/// The sixteen bytes from `at` on.
#[inline(always)]
pub(super) fn window(text: &[u8], at: usize) -> &[u8; WIDTH] {
    text[at..at + WIDTH].try_into().expect("the slice has the array's length")
}

/// The offset of the first of `needles` from `at` on. There must be one.
#[inline(always)]
pub(super) fn find<const N: usize>(text: &[u8], mut at: usize, needles: [u8; N]) -> usize {
    loop {
        let found = lanes::equal_to_any(window(text, at), needles);
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += WIDTH;
    }
}

/// The offset of the first `/` from `at` on or of a zero byte, in steps that suit comments.
#[inline(always)]
pub(super) fn find_slash(text: &[u8], mut at: usize) -> usize {
    loop {
        let block: &[u8; 2 * WIDTH] =
            text[at..at + 2 * WIDTH].try_into().expect("the slice has the array's length");
        let [low, high] =
            [0, WIDTH].map(|half| lanes::equal_to_any(window(block, half), [b'/', 0]));
        if low | high != 0 {
            return at + (low | high << WIDTH).trailing_zeros() as usize;
        }
        at += 2 * WIDTH;
    }
}

/// The offset after the spaces and tabs at `at`, or after the first sixteen of them.
#[inline(always)]
pub(super) fn skip_indent(text: &[u8], at: usize) -> usize {
    at + indent_length(window(text, at))
}

/// The number of spaces and tabs that `window` starts with.
#[inline(always)]
pub(super) fn indent_length(window: &[u8; WIDTH]) -> usize {
    lanes::equal_to_any(window, [b' ', b'\t']).trailing_ones() as usize
}

/// The number of ASCII letters, digits and underscores that `window` starts with.
#[inline(always)]
pub(super) fn word_length(window: &[u8; WIDTH]) -> usize {
    lanes::word_bytes(window).trailing_ones() as usize
}

/// The offset after the ASCII letters, digits and underscores at `at`.
#[inline(always)]
pub(super) fn skip_word(text: &[u8], mut at: usize) -> usize {
    loop {
        let length = word_length(window(text, at));
        at += length;
        if length < WIDTH {
            return at;
        }
    }
}

/// Each function gives one bit for each byte, the first byte's lowest.
#[cfg(target_arch = "x86_64")]
mod lanes {
    use std::arch::x86_64::{
        _mm_add_epi8, _mm_cmpeq_epi8, _mm_cmplt_epi8, _mm_loadu_si128, _mm_movemask_epi8,
        _mm_or_si128, _mm_set1_epi8, _mm_setzero_si128,
    };

    #[inline(always)]
    pub(super) fn equal_to_any<const N: usize>(window: &[u8; 16], needles: [u8; N]) -> u32 {
        // SAFETY: every x86-64 has SSE2, and the load reads exactly `window`.
        unsafe {
            let bytes = _mm_loadu_si128(window.as_ptr().cast());
            let mut found = _mm_setzero_si128();
            for needle in needles {
                found = _mm_or_si128(found, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(needle as i8)));
            }
            _mm_movemask_epi8(found) as u32
        }
    }

    #[inline(always)]
    pub(super) fn word_bytes(window: &[u8; 16]) -> u32 {
        // SAFETY: every x86-64 has SSE2, and the load reads exactly `window`.
        unsafe {
            // Comparisons are signed, so a range is first moved to start at the lowest value.
            let within = |bytes, first: u8, count: i8| {
                let moved = _mm_add_epi8(bytes, _mm_set1_epi8(i8::MIN.wrapping_sub(first as i8)));
                _mm_cmplt_epi8(moved, _mm_set1_epi8(i8::MIN + count))
            };
            let bytes = _mm_loadu_si128(window.as_ptr().cast());
            let letters = within(_mm_or_si128(bytes, _mm_set1_epi8(0x20)), b'a', 26);
            let underscores = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(b'_' as i8));
            _mm_movemask_epi8(_mm_or_si128(
                _mm_or_si128(letters, underscores),
                within(bytes, b'0', 10),
            )) as u32
        }
    }
}

/// Each function gives one bit for each byte, the first byte's lowest.
#[cfg(not(target_arch = "x86_64"))]
mod lanes {
    fn matching(window: &[u8; 16], test: impl Fn(u8) -> bool) -> u32 {
        window.iter().rfold(0, |bits, &byte| bits << 1 | u32::from(test(byte)))
    }

    pub(super) fn equal_to_any<const N: usize>(window: &[u8; 16], needles: [u8; N]) -> u32 {
        matching(window, |byte| needles.contains(&byte))
    }

    pub(super) fn word_bytes(window: &[u8; 16]) -> u32 {
        matching(window, |byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }
}
