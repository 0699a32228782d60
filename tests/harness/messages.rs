//! Sources that carry the messages they must cause, each in a comment on the offending line.
//!
//! ```c
//! int n = p->lenght;  // error: no member named 'lenght'
//! ```
//!
//! The text is any part of the message. `// error +1:` and `// error -2:` speak of another line.
//! Every error and warning must be expected; a `note` may be.

use libtest_mimic::Failed;
use rcc_tests::toolchain;

use crate::case::Case;

const SEVERITIES: [&str; 3] = ["error", "warning", "note"];

/// A message about a line of the test. Line 0 stands for any other place.
struct Message<'a> {
    line: usize,
    severity: &'a str,
    text: &'a str,
}

pub fn check(case: &Case) -> Result<(), Failed> {
    let expected: Vec<Message> = (1..).zip(case.text.lines()).flat_map(expectations).collect();
    if expected.is_empty() {
        return Err("the file expects no message".into());
    }
    let scratch = tempfile::tempdir()?;
    let object = scratch.path().join("test.o");
    let compiler =
        toolchain::rcc().args(case.flags()).args(["-c", "-o"]).args([&object, &case.path]);
    let output = compiler.output()?;
    let printed = String::from_utf8_lossy(&output.stderr);
    let file = case.path.to_string_lossy();
    let actual = printed.lines().filter_map(|line| parse_message(line, &file)).collect();

    let mut faults = mismatches(&expected, actual);
    let must_fail = expected.iter().any(|message| message.severity == "error");
    if output.status.code() != Some(must_fail.into()) || object.exists() == must_fail {
        faults.push("the exit status or the presence of the object is wrong".to_owned());
    }
    if faults.is_empty() {
        Ok(())
    } else {
        Err(format!("{}\n\n{}", faults.join("\n"), compiler.describe(&output)).into())
    }
}

fn expectations((number, line): (usize, &str)) -> impl Iterator<Item = Message<'_>> {
    let comments = line.split("// ").flat_map(|part| part.split("/* ")).skip(1);
    comments.filter_map(move |comment| {
        let (label, text) = comment.split_once(": ")?;
        let (severity, distance) = label.split_once(' ').unwrap_or((label, "0"));
        let line = number.checked_add_signed(distance.parse().ok()?)?;
        let text = text.split("*/").next()?.trim();
        SEVERITIES.contains(&severity).then_some(Message { line, severity, text })
    })
}

/// Reads `FILE:LINE:COLUMN: SEVERITY: TEXT`. Quoted source lines have a bar in their margin.
fn parse_message<'a>(line: &'a str, file: &str) -> Option<Message<'a>> {
    let (place, rest) = line.split_once(": ").filter(|(place, _)| !place.contains(" |"))?;
    let (severity, text) = rest.trim_start_matches("fatal ").split_once(": ")?;
    let number = place.strip_prefix(file).and_then(|place| place.split(':').nth(1)?.parse().ok());
    SEVERITIES.contains(&severity).then_some(Message { line: number.unwrap_or(0), severity, text })
}

fn mismatches(expected: &[Message], mut actual: Vec<Message>) -> Vec<String> {
    let describe = |fault, Message { line, severity, text }: &Message| {
        format!("line {line}: {fault} {severity}: {text}")
    };
    let mut faults = Vec::new();
    for wanted in expected {
        let is_wanted = |message: &Message| {
            (message.line, message.severity) == (wanted.line, wanted.severity)
                && message.text.contains(wanted.text)
        };
        match actual.iter().position(is_wanted) {
            Some(index) => drop(actual.remove(index)),
            None => faults.push(describe("missing", wanted)),
        }
    }
    let unexpected = actual.iter().filter(|message| message.severity != "note");
    faults.extend(unexpected.map(|message| describe("unexpected", message)));
    faults
}
