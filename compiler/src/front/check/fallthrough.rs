//! `-Wimplicit-fallthrough`: code that runs on into a `case` without an attribute or comment to say so.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::reachability;
use crate::front::ast::StmtId;
use crate::front::context::{Context, warning};
use crate::source::Loc;

pub(super) fn check(cx: &mut Context, body: StmtId) {
    for (code, labels) in reachability::falls_into_cases(cx, body) {
        if !labels.iter().any(|&label| is_announced(cx, label)) {
            warning!(cx, ImplicitFallthrough, code, "this statement may fall through")
                .note(labels[0], "into this label");
        }
    }
}

/// Whether a comment right before `label` says that falling into it is meant.
fn is_announced(cx: &Context, label: Loc) -> bool {
    let (sources, level) = (&cx.pp.sources, cx.pp.diagnostics.fallthrough_level());
    [sources.expansion_site(label), sources.spelling_site(label)].into_iter().any(|site| {
        let start = sources.file_of(site).map_or(site.raw(), |file| sources.range(file).start);
        let before = &sources.text()[start as usize..site.raw() as usize];
        any_last_comment(before, |comment| announces(&String::from_utf8_lossy(comment), level))
    })
}

/// Whether `accept` takes the text of one of the comments that `text` ends with.
fn any_last_comment(mut text: &[u8], accept: impl Fn(&[u8]) -> bool) -> bool {
    use memchr::memmem::{find_iter, rfind};
    loop {
        let code = text.trim_ascii_end();
        let line_start = memchr::memrchr(b'\n', code).map_or(0, |newline| newline + 1);
        let block = code.strip_suffix(b"*/").and_then(|open| rfind(open, b"/*"));
        let has_ended = text[code.len()..].contains(&b'\n');
        // Slashes before those of the comment may lie in a string.
        let slashes = find_iter(&code[line_start..], b"//").map(|column| line_start + column);
        let mut slashes =
            slashes.filter(|&at| has_ended && block.is_none_or(|block| at < block)).peekable();
        let Some(start) = slashes.peek().copied().or(block) else { return false };
        if slashes.any(|at| accept(&code[at + 2..]))
            || block.is_some_and(|at| accept(&code[at + 2..code.len() - 2]))
        {
            return true;
        }
        text = &code[..start];
    }
}

/// The forms of comment that gcc's manual gives for each level.
fn announces(comment: &str, level: u8) -> bool {
    fn pattern(text: &str) -> Regex {
        Regex::new(text).expect("the pattern is valid")
    }
    static LOOSE: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)falls?[ \t-]*thr(ough|u)"));
    static USUAL: LazyLock<Regex> = LazyLock::new(|| {
        let capitals = "(ELSE,? |INTENTIONAL(LY)? )?FALL(S | |-)?THR";
        let title = "(Else,? |Intentional(ly)? )?Fall((s | |-)[Tt]|t)hr";
        let small = "([Ee]lse,? |[Ii]ntentional(ly)? )?fall(s | |-)?thr";
        let words = format!("{capitals}(OUGH|U)|({title}|{small})(ough|u)");
        pattern(&format!("^[ \t.!]*({words})[ \t.!]*(-[^\n\r]*)?$"))
    });
    let is_for_lint = matches!(comment, "-fallthrough" | "@fallthrough@")
        || comment.trim_end_matches([' ', '\t']) == "lint -fallthrough";
    let is_plain = matches!(comment.trim_matches([' ', '\t']), "FALLTHROUGH" | "FALLTHRU");
    match level {
        1 => true,
        2 => LOOSE.is_match(comment),
        3 => is_for_lint || is_plain || USUAL.is_match(comment),
        4 => is_for_lint || is_plain,
        _ => false,
    }
}
