//! The constraints, register names and operand modifiers of AArch64.

use rcc_isa::aarch64::{self, Size};

use crate::inline_asm::{
    Base, Bridge, Crossing, Dialect, Letter, Located, Register, numbered, runs,
};
use crate::ir::{PhysReg, RegSet, Syntax};

pub(crate) static DIALECT: Dialect = Dialect {
    letter,
    register,
    order: &ORDER,
    last_resort: RegSet::of(&[PhysReg::general(28)]),
    lasting: RegSet::range(PhysReg::general(18), PhysReg::general(27)),
    stack_pointer: STACK_POINTER,
    general_bridge: Some(&GENERAL_BRIDGE),
    word_size: 8,
    widest_float: 16,
    has_rich_addresses: false,
    has_choices: false,
    jump: "b",
    print,
};

const FRAME_POINTER: PhysReg = PhysReg::general(29);
const LINK: PhysReg = PhysReg::general(30);
const STACK_POINTER: PhysReg = PhysReg::general(31);

/// The selector needs `x14` to `x17` to move operands.
const ORDER: [PhysReg; 57] = runs(&[
    (PhysReg::general(8), 6),
    (PhysReg::general(0), 8),
    (PhysReg::general(18), 11),
    (PhysReg::float(16), 16),
    (PhysReg::float(0), 16),
]);

static CONDITIONS: [&str; 16] = [
    "eq", "ne", "cs", "hs", "cc", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le",
];

static FLAG_BRIDGE: Bridge =
    Bridge { enter: None, leave: |Crossing { near, far, .. }| format!("cset %w{near}, %{far}") };
static GENERAL_BRIDGE: Bridge = Bridge {
    enter: Some(|Crossing { near, far, .. }| format!("mov %x{far}, %x{near}")),
    leave: |Crossing { near, far, .. }| format!("mov %x{near}, %x{far}"),
};

fn letter(text: &str) -> Option<(Letter, usize)> {
    if let Some(condition) = text.strip_prefix("@cc") {
        let name = CONDITIONS.iter().find(|&&it| it == condition)?;
        return Some((Letter::Bridged(&FLAG_BRIDGE, std::slice::from_ref(name)), text.len()));
    }
    let floats = |last| Letter::Registers(RegSet::range(PhysReg::float(0), PhysReg::float(last)));
    let letter = match text.as_bytes() {
        [b'U', b'm', b'p' | b'q', ..] | [b'U', b't', b'v', ..] => return Some((Letter::Memory, 3)),
        [b'r', ..] => Letter::Registers(RegSet::range(PhysReg::general(0), PhysReg::general(28))),
        [b'w', ..] => floats(31),
        [b'x', ..] => floats(15),
        [b'y', ..] => floats(7),
        [b'Q', ..] => Letter::Memory,
        [b'S', ..] => Letter::Symbols,
        [b'I', ..] => Letter::Integers(is_addend),
        [b'J', ..] => Letter::Integers(|it| is_addend(it.wrapping_neg())),
        [b'K', ..] => Letter::Integers(|it| is_word(it) && is_bitmask(repeated(it))),
        [b'L', ..] => Letter::Integers(|it| is_bitmask(it.cast_unsigned())),
        [b'M', ..] => Letter::Integers(|it| {
            let word = it as u32;
            is_word(it)
                && (is_bitmask(repeated(it))
                    || is_halfword(word.into())
                    || is_halfword((!word).into()))
        }),
        [b'N', ..] => Letter::Integers(|it| {
            let bits = it.cast_unsigned();
            is_bitmask(bits) || is_halfword(bits) || is_halfword(!bits)
        }),
        [b'Z', ..] => Letter::Integers(|it| it == 0),
        _ => return None,
    };
    Some((letter, 1))
}

/// Twelve bits, shifted by none or by twelve.
fn is_addend(value: i64) -> bool {
    value & !0xfff == 0 || value & !0xfff_000 == 0
}

fn is_word(value: i64) -> bool {
    i32::try_from(value).is_ok() || u32::try_from(value).is_ok()
}

fn repeated(word: i64) -> u64 {
    u64::from(word as u32) * 0x1_0000_0001
}

/// Whether all bits that are set lie in one aligned halfword.
fn is_halfword(bits: u64) -> bool {
    (0..64).step_by(16).any(|shift| bits & !(0xffff << shift) == 0)
}

fn is_bitmask(bits: u64) -> bool {
    aarch64::is_bitmask(Size::X, bits.cast_signed())
}

fn register(name: &str) -> Option<Register> {
    let find = |prefixes: &[&str], count| prefixes.iter().find_map(|it| numbered(name, it, count));
    let reg = match name {
        _ if name == "ffr" || numbered(name, "p", 16).is_some() => return Some(Register::Apart),
        "fp" => FRAME_POINTER,
        "lr" => LINK,
        "sp" => STACK_POINTER,
        "ip0" => PhysReg::general(16),
        "ip1" => PhysReg::general(17),
        _ => (find(&["x", "w", "r", ""], 31).map(PhysReg::general)).or(find(
            &["z", "v", "q", "d", "s", "h", "b"],
            32,
        )
        .map(PhysReg::float))?,
    };
    Some(Register::Ordinary(reg))
}

fn register_name(reg: PhysReg, modifier: Option<char>) -> Option<String> {
    let prefix = match (reg.is_general(), modifier) {
        (true, Some('w')) if reg == STACK_POINTER => return Some("wsp".into()),
        (true, _) if reg == STACK_POINTER => return Some("sp".into()),
        (true, None) => 'x',
        (false, None) => 'v',
        (false, Some('Z')) => 'z',
        (true, Some(width @ ('w' | 'x')))
        | (false, Some(width @ ('b' | 'h' | 's' | 'd' | 'q'))) => width,
        _ => return None,
    };
    Some(format!("{prefix}{}", reg.number()))
}

fn print(operand: &Located, modifier: Option<char>, _: Syntax) -> Option<String> {
    Some(match (modifier, operand) {
        (Some('H' | 'R'), &Located::Register { second, .. }) => register_name(second?, None)?,
        (Some('Q'), &Located::Register { reg, .. }) => register_name(reg, None)?,
        (Some('a'), &Located::Register { reg, .. })
        | (None, &Located::Memory { base: Base::Register(reg), offset: 0, .. }) => {
            format!("[{}]", register_name(reg, None)?)
        }
        (_, &Located::Register { reg, .. }) => register_name(reg, modifier)?,
        (Some(width @ ('w' | 'x')), Located::Integer(0)) => format!("{width}zr"),
        (Some('n'), Located::Integer(value)) => value.wrapping_neg().to_string(),
        (None | Some('c' | 'w' | 'x'), Located::Integer(value)) => value.to_string(),
        (None | Some('c' | 'l' | 'A'), Located::Symbol(text) | Located::Label(text)) => {
            text.clone()
        }
        (Some('L'), Located::Symbol(text)) => format!(":lo12:{text}"),
        (None, Located::Named(name)) => (*name).into(),
        _ => return None,
    })
}
