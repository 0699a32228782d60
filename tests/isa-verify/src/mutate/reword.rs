//! The slips that a person might make within one string, number or word of a table.

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use regex_lite::Regex;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("it is valid")
}

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\w+\}|[A-Za-z0-9]+"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^\s,]+"));
static ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"\S+\s*"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b[0-9A-F]{2}\b|\d+"));
/// A letter, or something that adds to an operand or a name.
static DETAIL: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b[a-z]+:|[@^/=+]\w+|\{\w+\}|[^\s,]"));

/// `text` with one slip, for which `other`, from the same field of another row, lends words.
pub(super) fn reword(text: &str, other: &str, rng: &mut Rng) -> Option<String> {
    let mut pick = |kind: &Regex, text: &str| {
        rng.choice(Vec::from_iter(kind.find_iter(text).map(|it| it.range())))
    };
    let [token, word, item, number, detail] =
        [&TOKEN, &WORD, &ITEM, &NUMBER, &DETAIL].map(|kind| pick(kind, text));
    let [second_token, second_word] = [&TOKEN, &WORD].map(|kind| pick(kind, text));
    let lent_word = pick(&WORD, other).map(|span| &other[span]);
    let with =
        |span: Range<usize>, new: &str| [&text[..span.start], new, &text[span.end..]].concat();
    Some(match rng.u8(..12) {
        0..3 => {
            let token = token?;
            let lent = TOKEN.find_iter(other).map(|it| it.as_str());
            let alike = lent.filter(|it| look(it) == look(&text[token.clone()]));
            with(token.clone(), rng.choice(Vec::from_iter(alike))?)
        }
        3..5 => with(number.clone()?, &nudge(&text[number?], rng)?),
        5 => with(word?, lent_word?),
        6 => format!("{text} {}", lent_word?).trim_start().into(),
        7 => with(item?, "").trim_end_matches([' ', ',']).into(),
        8 => with(detail?, ""),
        9 => exchange(text, token?, second_token?)?,
        10 => exchange(text, word?, second_word?)?,
        _ => other.into(),
    })
}

/// What tokens have in common that could be mistaken for each other.
fn look(token: &str) -> (bool, bool, bool, usize) {
    let is_bits = token.bytes().all(|byte| matches!(byte, b'0' | b'1'));
    let is_number = token.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'F'));
    let is_capital = !is_number && token.starts_with(char::is_uppercase);
    (token.starts_with('{'), is_number, is_capital, if is_bits { token.len() } else { 0 })
}

/// One bit flipped, one more or less, or half or twice as much.
fn nudge(digits: &str, rng: &mut Rng) -> Option<String> {
    let width = digits.len();
    if let Ok(bits) = u64::from_str_radix(digits, 2) {
        return Some(format!("{:0width$b}", bits ^ 1 << rng.usize(..width)));
    }
    match digits.parse::<u64>() {
        Ok(number) => {
            rng.choice([number + 1, number - 1, number * 2, number / 2]).map(|it| it.to_string())
        }
        Err(_) => Some(format!("{:02X}", u8::from_str_radix(digits, 16).ok()? ^ 1 << rng.u8(..8))),
    }
}

pub(super) fn exchange(text: &str, a: Range<usize>, b: Range<usize>) -> Option<String> {
    let (a, b) = if a.start < b.start { (a, b) } else { (b, a) };
    let between = text.get(a.end..b.start)?;
    Some([&text[..a.start], &text[b.clone()], between, &text[a], &text[b.end..]].concat())
}
