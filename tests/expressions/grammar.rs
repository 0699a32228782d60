//! Writes programs of many small functions from the grammars in `grammars/`.
//!
//! A rule is a line `name:` and then its alternatives. Each is indented by two spaces, starts with its
//! weight, and may go on over lines that are indented further. A rule that is nested [`NESTING`] deep in
//! itself takes its first alternative, so that one must lead to an end.
//!
//! | In an alternative | Becomes |
//! |---|---|
//! | `$name` | the text bound to `name`, or else an alternative of that rule |
//! | `$(a or b or c)` | one of the texts |
//! | `$(-3..9)` | a number from -3 to 9 |
//! | `$(repeat 1..4 text)` | one to four expansions of the text |
//! | `$(let name text)` | nothing; one expansion is bound to `name` for the rest of the enclosing text |
//! | `$fresh` | a number that no other `$fresh` gives |
//!
//! The rule `case` defines `u64 f$N(u64 a, u64 b, u64 c)`, which `cases.h` calls with many arguments.
//! Expressions have no side effects, so the order of evaluation never matters.

use std::collections::HashMap;

use fastrand::Rng;

const NESTING: usize = 3;

/// The text up to the start of `main`'s body, and statements that each print a line.
pub fn program(grammar: &'static str, seed: u64, count: usize) -> (String, Vec<String>) {
    let mut rules = read(include_str!("grammars/common.txt"));
    rules.extend(read(grammar));
    let rng = Rng::with_seed(seed);
    let mut writer = Writer { rules: &rules, rng, bound: Vec::new(), open: Vec::new(), fresh: 0 };
    let mut head = include_str!("cases.h").to_owned();
    for index in 0..count {
        writer.bound = vec![("N", index.to_string())];
        head += &format!("#if WANTED({index})\n{}\n#endif\n", writer.expand("$case"));
    }
    let call = |index| format!("#if WANTED({index})\nrun(f{index});\n#endif");
    (head + "int main(void) {\n", (0..count).map(call).collect())
}

/// Each rule's alternatives, repeated by their weights.
type Rules<'a> = HashMap<&'a str, Vec<&'a str>>;

fn read(grammar: &str) -> Rules<'_> {
    let mut rules = Rules::new();
    let (mut name, mut start) = ("", 0);
    let ends = grammar.match_indices('\n').map(|(end, _)| end);
    for end in ends.filter(|&end| !grammar[end + 1..].starts_with("   ")) {
        let entry = &grammar[start..end];
        start = end + 1;
        if let Some(alternative) = entry.strip_prefix("  ") {
            let (weight, text) = alternative.split_once(' ').expect("a weight and a text");
            let weight = weight.parse().expect("a weight is a number");
            rules.entry(name).or_default().extend(std::iter::repeat_n(text, weight));
        } else if !entry.is_empty() && !entry.starts_with('#') {
            name = entry.strip_suffix(':').expect("a rule's name ends in a colon");
        }
    }
    rules
}

struct Writer<'a> {
    rules: &'a Rules<'a>,
    rng: Rng,
    bound: Vec<(&'a str, String)>,
    /// The rules that are being expanded.
    open: Vec<&'a str>,
    fresh: u32,
}

impl<'a> Writer<'a> {
    fn expand(&mut self, mut text: &'a str) -> String {
        let (mut result, outer) = (String::new(), self.bound.len());
        while let Some((plain, rest)) = text.split_once('$') {
            result += plain;
            if let Some(rest) = rest.strip_prefix('(') {
                let end = outside_parentheses(rest, ")").expect("a `$(` is closed");
                result += &self.form(&rest[..end]);
                text = &rest[end + 1..];
            } else {
                let end = rest.find(|it: char| !it.is_alphanumeric() && it != '_');
                let name;
                (name, text) = rest.split_at(end.unwrap_or(rest.len()));
                result += &self.named(name);
            }
        }
        self.bound.truncate(outer);
        result + text
    }

    fn named(&mut self, name: &'a str) -> String {
        if name == "fresh" {
            self.fresh += 1;
            return self.fresh.to_string();
        }
        if let Some((_, text)) = self.bound.iter().rfind(|(bound, _)| *bound == name) {
            return text.clone();
        }
        let alternatives = self.rules.get(name).unwrap_or_else(|| panic!("no rule is `{name}`"));
        let is_deep = self.open.iter().filter(|&&open| open == name).count() >= NESTING;
        let chosen = if is_deep { 0 } else { self.rng.usize(..alternatives.len()) };
        self.open.push(name);
        let text = self.expand(alternatives[chosen]);
        self.open.pop();
        text.trim().to_owned()
    }

    /// Expands what stands between `$(` and `)`.
    fn form(&mut self, mut text: &'a str) -> String {
        let operands = |keyword| text.strip_prefix(keyword)?.split_once(' ');
        if let Some((name, value)) = operands("let ") {
            let value = self.form(value);
            self.bound.push((name, value));
            return String::new();
        }
        if let Some((range, repeated)) = operands("repeat ") {
            let count = self.number(range).expect("`repeat` has a range");
            return (0..count).map(|_| self.form(repeated)).collect::<Vec<_>>().join("\n");
        }
        if let Some(number) = self.number(text) {
            return number.to_string();
        }
        let mut choices = Vec::new();
        while let Some(end) = outside_parentheses(text, " or ") {
            choices.push(&text[..end]);
            text = &text[end + " or ".len()..];
        }
        choices.push(text);
        let chosen = choices[self.rng.usize(..choices.len())];
        self.expand(chosen)
    }

    fn number(&mut self, range: &str) -> Option<i64> {
        let (least, greatest) = range.split_once("..")?;
        Some(self.rng.i64(least.parse::<i64>().ok()?..=greatest.parse::<i64>().ok()?))
    }
}

/// Where `wanted` first stands in `text` with no parenthesis open.
fn outside_parentheses(text: &str, wanted: &str) -> Option<usize> {
    let mut depth = 0;
    text.bytes().enumerate().position(|(at, byte)| {
        let is_found = depth == 0 && text.as_bytes()[at..].starts_with(wanted.as_bytes());
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        is_found
    })
}
