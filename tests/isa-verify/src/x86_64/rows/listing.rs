//! Follows a function's parameters through gcc's assembly, to see which reaches which operand.

use std::collections::HashMap;

use rcc_encoder_gen::x86_64::{CType, Class};

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Parameter(usize),
    Zero,
    Unknown,
}

/// One instruction, with the origins that its operands have before it runs.
pub(super) struct Step {
    pub mnemonic: String,
    /// Those of the registers, and of an address's base and index, in the order of the text.
    pub origins: Vec<Origin>,
    pub immediate: Option<i64>,
    pub mask: Option<Origin>,
    pub zeroes: bool,
    pub has_memory: bool,
}

/// The instructions of a function in Intel's syntax. Constant parameters take no register.
pub(super) fn follow(listing: &str, parameters: &[CType]) -> Vec<Step> {
    let mut integers = ["di", "si", "dx", "cx", "r8", "r9"].into_iter().map(String::from);
    let mut vectors = (0..8).map(|number| format!("v{number}"));
    let homes = parameters.iter().enumerate().filter_map(|(index, parameter)| {
        let home = match parameter {
            CType::Immediate | CType::Rounding => None,
            CType::Vector(..) | CType::Float(_) => vectors.next(),
            _ => integers.next(),
        };
        Some((home?, Origin::Parameter(index)))
    });
    let mut held = HashMap::from_iter(homes);
    listing.lines().map(|line| step(line, &mut held)).collect()
}

fn step(line: &str, held: &mut HashMap<String, Origin>) -> Step {
    let line = line.trim_start_matches("{vex}").trim_start();
    let (mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
    let mask = operands.split_once("{k").map(|(_, rest)| format!("k{}", &rest[..1]));
    let outside_braces = String::from_iter(operands.split(['{', '}']).step_by(2));
    let operands = Vec::from_iter(outside_braces.split(", "));
    let places = Vec::from_iter(operands.iter().flat_map(|operand| places(operand)));
    let origin = |place: &String| held.get(place).copied().unwrap_or(Origin::Unknown);
    let step = Step {
        mnemonic: mnemonic.into(),
        origins: places.iter().map(origin).collect(),
        immediate: operands
            .iter()
            .rev()
            .find_map(|operand| operand.trim_start_matches("0x").parse().ok()),
        mask: mask.as_ref().map(origin),
        zeroes: line.contains("{z}"),
        has_memory: line.contains('['),
    };
    if let [destination, sources @ ..] = &places[..]
        && (!operands[0].contains('[') || operands[0].contains("sp"))
    {
        let clears = mnemonic.contains("xor") && sources.iter().all(|it| it == destination);
        let known = step.origins[1..].iter().rfind(|it| **it != Origin::Unknown).copied();
        let kept = if sources.is_empty() && step.immediate != Some(0) {
            step.origins[0]
        } else {
            Origin::Unknown
        };
        let is_zero = clears || mnemonic == "mov" && step.immediate == Some(0);
        held.insert(
            destination.clone(),
            if is_zero { Origin::Zero } else { known.unwrap_or(kept) },
        );
    }
    step
}

/// The registers in an operand, without their widths. A slot on the stack counts as one.
fn places(operand: &str) -> Vec<String> {
    if operand.contains("[rsp") || operand.contains("[rbp") {
        return vec![operand.rsplit(' ').next().unwrap_or(operand).into()];
    }
    let place = |word: &str| {
        if let Some(number) = word.get(1..).and_then(|rest| rest.strip_prefix("mm")) {
            return Some(format!("v{number}"));
        }
        let classes = [Class::Gpr64, Class::Gpr32, Class::Gpr16, Class::Gpr8];
        let number =
            (0..16).find(|&it| classes.iter().any(|class| class.register_name(it) == word));
        let general =
            number.map(|it| if it < 8 { Class::Gpr16 } else { Class::Gpr64 }.register_name(it));
        general.or((word.len() == 2 && word.starts_with('k')).then(|| word.into()))
    };
    let words = operand.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| word.starts_with(char::is_lowercase)).filter_map(place).collect()
}
