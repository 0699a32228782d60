//! The constraints, register names and operand modifiers of x86-64.

use rcc_isa::x86_64::Gpr;
use rcc_isa::x86_64::dynamic::Reg;

use crate::inline_asm::{
    Base, Bridge, Crossing, Dialect, Letter, Located, Register, numbered, runs,
};
use crate::ir::{PhysReg, RegSet, Syntax};

pub(crate) static DIALECT: Dialect = Dialect {
    letter,
    register,
    order: &ORDER,
    last_resort: RegSet::of(&[phys(Gpr::RBP)]),
    lasting: RegSet::range(phys(Gpr::R12), phys(Gpr::R15)),
    stack_pointer: phys(Gpr::RSP),
    general_bridge: None,
    word_size: 8,
    widest_float: 64,
    has_rich_addresses: true,
    has_choices: true,
    jump: "jmp",
    print,
};

const fn phys(reg: Gpr) -> PhysReg {
    PhysReg::general(reg.number())
}

/// The selector's scratch registers hold no values, so they come first. Code for Go needs `r14`.
const ORDER: [PhysReg; 31] = runs(&[
    (phys(Gpr::R10), 2),
    (phys(Gpr::RAX), 3),
    (phys(Gpr::R8), 2),
    (phys(Gpr::RSI), 2),
    (phys(Gpr::R12), 2),
    (phys(Gpr::R15), 1),
    (phys(Gpr::RBX), 1),
    (phys(Gpr::R14), 1),
    (phys(Gpr::RBP), 1),
    (PhysReg::float(14), 2),
    (PhysReg::float(0), 14),
]);

const GENERAL: RegSet = RegSet::range(phys(Gpr::RAX), phys(Gpr::R15)).without(phys(Gpr::RSP));
const LEGACY: RegSet = GENERAL.intersection(RegSet::range(phys(Gpr::RAX), phys(Gpr::RDI)));
/// Those whose second byte has a name.
const WITH_HIGH_BYTE: RegSet = RegSet::range(phys(Gpr::RAX), phys(Gpr::RBX));
const VECTOR: RegSet = RegSet::range(PhysReg::float(0), PhysReg::float(15));

/// The registers that gcc also knows by a number.
const NUMBERED: [Gpr; 8] =
    [Gpr::RAX, Gpr::RDX, Gpr::RCX, Gpr::RBX, Gpr::RSI, Gpr::RDI, Gpr::RBP, Gpr::RSP];

static MASKS: [&str; 7] = ["k1", "k2", "k3", "k4", "k5", "k6", "k7"];
static MMX: [&str; 8] = ["mm0", "mm1", "mm2", "mm3", "mm4", "mm5", "mm6", "mm7"];
static CONDITIONS: [&str; 30] = [
    "a", "ae", "b", "be", "c", "e", "g", "ge", "l", "le", "na", "nae", "nb", "nbe", "nc", "ne",
    "ng", "nge", "nl", "nle", "no", "np", "ns", "nz", "o", "p", "pe", "po", "s", "z",
];

static FLAG_BRIDGE: Bridge = Bridge {
    enter: None,
    leave: |Crossing { near, far, .. }| {
        format!("set%V{far} %b{near}\n{{movzbl %b{near}, %k{near}|movzx %k{near}, %b{near}}}")
    },
};
static MASK_BRIDGE: Bridge = Bridge {
    enter: Some(|it| copy(mask_move(it.size), &whole(it.near, it.size), &it.far.to_string())),
    leave: |it| copy(mask_move(it.size), &it.far.to_string(), &whole(it.near, it.size)),
};
static MMX_BRIDGE: Bridge = Bridge {
    enter: Some(|it| copy("movq", &whole(it.near, 8), &it.far.to_string())),
    leave: |it| copy("movq", &it.far.to_string(), &whole(it.near, 8)),
};

fn copy(mnemonic: &str, from: &str, to: &str) -> String {
    format!("{mnemonic} {{%{from}, %{to}|%{to}, %{from}}}")
}

fn mask_move(size: u8) -> &'static str {
    match size {
        8 => "kmovq",
        4 => "kmovd",
        _ => "kmovw",
    }
}

/// A reference to a general register by its name for 32 or 64 bits.
fn whole(operand: usize, size: u8) -> String {
    format!("{}{operand}", if size == 8 { 'q' } else { 'k' })
}

fn letter(text: &str) -> Option<(Letter, usize)> {
    if let Some(condition) = text.strip_prefix("@cc") {
        let name = CONDITIONS.iter().find(|&&it| it == condition)?;
        return Some((Letter::Bridged(&FLAG_BRIDGE, std::slice::from_ref(name)), text.len()));
    }
    let only = |regs: &[Gpr]| {
        Letter::Registers(regs.iter().fold(RegSet::EMPTY, |set, &it| set.with(phys(it))))
    };
    let (letter, length) = match text.as_bytes() {
        [b'Y', b'z', ..] => (Letter::Registers(RegSet::of(&[PhysReg::float(0)])), 2),
        [b'Y', b'k', ..] => (Letter::Bridged(&MASK_BRIDGE, &MASKS), 2),
        [b'Y', b'v' | b'w', ..] => (Letter::Registers(VECTOR), 2),
        [b'W', b's', ..] => (Letter::Symbols, 2),
        [b'r' | b'q' | b'l', ..] => (Letter::Registers(GENERAL), 1),
        [b'R', ..] => (Letter::Registers(LEGACY), 1),
        [b'Q', ..] => (Letter::Registers(WITH_HIGH_BYTE), 1),
        [b'U', ..] => {
            let preserved = RegSet::range(phys(Gpr::R12), phys(Gpr::R15));
            (
                Letter::Registers(
                    GENERAL.minus(preserved).without(phys(Gpr::RBX)).without(phys(Gpr::RBP)),
                ),
                1,
            )
        }
        [b'a', ..] => (only(&[Gpr::RAX]), 1),
        [b'b', ..] => (only(&[Gpr::RBX]), 1),
        [b'c', ..] => (only(&[Gpr::RCX]), 1),
        [b'd', ..] => (only(&[Gpr::RDX]), 1),
        [b'S', ..] => (only(&[Gpr::RSI]), 1),
        [b'D', ..] => (only(&[Gpr::RDI]), 1),
        [b'A', ..] => (only(&[Gpr::RAX, Gpr::RDX]), 1),
        [b'x' | b'v', ..] => (Letter::Registers(VECTOR), 1),
        [b'k', ..] => (Letter::Bridged(&MASK_BRIDGE, &MASKS), 1),
        [b'y', ..] => (Letter::Bridged(&MMX_BRIDGE, &MMX), 1),
        [b't', ..] => (Letter::Stack(Some(0)), 1),
        [b'u', ..] => (Letter::Stack(Some(1)), 1),
        [b'f', ..] => (Letter::Stack(None), 1),
        [first, ..] => (Letter::Integers(integers(*first)?), 1),
        [] => return None,
    };
    Some((letter, length))
}

fn integers(letter: u8) -> Option<fn(i64) -> bool> {
    Some(match letter {
        b'I' => |it| (0..32).contains(&it),
        b'J' => |it| (0..64).contains(&it),
        b'K' => |it| i8::try_from(it).is_ok(),
        b'L' => |it| matches!(it, 0xff | 0xffff | 0xffff_ffff),
        b'M' => |it| (0..4).contains(&it),
        b'N' => |it| u8::try_from(it).is_ok(),
        b'O' => |it| (0..128).contains(&it),
        b'e' => |it| i32::try_from(it).is_ok(),
        b'Z' => |it| u32::try_from(it).is_ok(),
        // Floating constants, which the operand's other letters have to serve.
        b'C' | b'G' => |_| false,
        _ => return None,
    })
}

fn register(name: &str) -> Option<Register> {
    let vector = ["xmm", "ymm", "zmm"].into_iter().find_map(|prefix| numbered(name, prefix, 32));
    let depth = name.strip_suffix(')').and_then(|rest| numbered(rest, "st(", 8));
    let is_named = |&reg: &Gpr| {
        ['b', 'h', 'w', 'k', 'q']
            .into_iter()
            .any(|width| general(reg, width).as_deref() == Some(name))
    };
    match name {
        _ if let Some(number) = numbered(name, "", NUMBERED.len() as u8) => {
            Some(Register::Ordinary(phys(NUMBERED[usize::from(number)])))
        }
        "st" => Some(Register::Stack(0)),
        "flags" | "fpsr" | "fpcr" | "dirflag" | "redzone" => Some(Register::Apart),
        _ if numbered(name, "mm", 8).or(numbered(name, "k", 8)).is_some() => Some(Register::Apart),
        // Compiled code keeps nothing in tiles, nor in APX's registers.
        _ if numbered(name, "tmm", 8).is_some() => Some(Register::Apart),
        _ if numbered(name, "r", 32).is_some_and(|it| it >= 16) => Some(Register::Apart),
        _ if depth.is_some() => depth.map(Register::Stack),
        _ if vector.is_some() => vector.map(|number| Register::Ordinary(PhysReg::float(number))),
        _ => Gpr::ALL.into_iter().find(is_named).map(|reg| Register::Ordinary(phys(reg))),
    }
}

/// The name of the part of `reg` that a modifier asks for.
fn general(reg: Gpr, width: char) -> Option<String> {
    let name = match width {
        'b' => Reg::from(reg.byte()).to_string(),
        'w' => Reg::from(reg.word()).to_string(),
        'k' => Reg::from(reg.dword()).to_string(),
        'q' => Reg::from(reg.qword()).to_string(),
        'h' if WITH_HIGH_BYTE.contains(phys(reg)) => general(reg, 'b')?.replace('l', "h"),
        _ => return None,
    };
    Some(name)
}

fn register_name(reg: PhysReg, size: u64, modifier: Option<char>) -> Option<String> {
    let natural = match size {
        1 => 'b',
        2 => 'w',
        4 => 'k',
        32 => 't',
        64 => 'g',
        _ => 'q',
    };
    let width = modifier.filter(|it| "bhwkqxtg".contains(*it)).unwrap_or(natural);
    match width {
        _ if reg.is_general() => general(Gpr::ALL[usize::from(reg.number())], width),
        't' => Some(format!("ymm{}", reg.number())),
        'g' => Some(format!("zmm{}", reg.number())),
        _ => Some(format!("xmm{}", reg.number())),
    }
}

fn print(operand: &Located, modifier: Option<char>, syntax: Syntax) -> Option<String> {
    let sigil = |att| if syntax == Syntax::Gnu { att } else { "" };
    let address = |base, offset| memory(&base, offset, syntax);
    Some(match (modifier, operand) {
        (Some('z'), &Located::Register { size, .. }) => sigil(suffix(size.into())?).into(),
        (Some('z'), &Located::Memory { size, .. }) => sigil(suffix(size)?).into(),
        (Some(letter @ ('B' | 'W' | 'L' | 'Q')), _) if syntax == Syntax::Gnu => {
            letter.to_lowercase().to_string()
        }
        (Some('B' | 'W' | 'L' | 'Q'), _) => String::new(),
        (Some('A'), _) => format!("{}{}", sigil("*"), print(operand, Some('q'), syntax)?),
        (Some('d'), _) => print(operand, None, syntax)?,
        (Some('a' | 'E'), &Located::Register { reg, .. }) => address(Base::Register(reg), 0),
        (Some('a' | 'E'), Located::Symbol(text) | Located::Label(text)) => {
            address(Base::Symbol(text.clone()), 0)
        }
        (Some('n'), Located::Integer(value)) => value.wrapping_neg().to_string(),
        (Some('a' | 'E' | 'c' | 'p' | 'P'), Located::Integer(value)) => value.to_string(),
        (Some('c' | 'p' | 'P' | 'l'), Located::Symbol(text) | Located::Label(text)) => text.clone(),
        (Some('V'), Located::Named(name)) => (*name).into(),
        (Some('V'), &Located::Register { reg, size, .. }) => register_name(reg, size.into(), None)?,
        (Some('H'), Located::Memory { base, offset, .. }) => memory(base, offset + 8, syntax),
        (Some('p' | 'P'), Located::Memory { base: Base::Symbol(text), offset, .. }) => {
            format!("{text}{offset:+}")
        }
        (Some(other), _) if !"bhwkqxtgypP".contains(other) => return None,
        (_, Located::Named(name)) => format!("{}{name}", sigil("%")),
        (_, &Located::Register { reg, size, .. }) => {
            format!("{}{}", sigil("%"), register_name(reg, size.into(), modifier)?)
        }
        (_, Located::Integer(value)) => format!("{}{value}", sigil("$")),
        (_, Located::Symbol(text) | Located::Label(text)) if syntax == Syntax::Gnu => {
            format!("${text}")
        }
        (_, Located::Symbol(text) | Located::Label(text)) => format!("offset {text}"),
        (_, Located::Memory { base, offset, .. }) if syntax == Syntax::Gnu => {
            memory(base, *offset, syntax)
        }
        (_, Located::Memory { base, offset, size }) => {
            format!("{}{}", intel_width(*size, modifier), memory(base, *offset, syntax))
        }
    })
}

fn suffix(size: u64) -> Option<&'static str> {
    [(1, "b"), (2, "w"), (4, "l"), (8, "q")].into_iter().find(|it| it.0 == size).map(|it| it.1)
}

fn intel_width(size: u64, modifier: Option<char>) -> &'static str {
    match (modifier, size) {
        (Some('b'), _) | (None, 1) => "byte ptr ",
        (Some('w'), _) | (None, 2) => "word ptr ",
        (Some('k'), _) | (None, 4) => "dword ptr ",
        (Some('q'), _) | (None, 8) => "qword ptr ",
        (Some('x'), _) | (None, 16) => "xmmword ptr ",
        (Some('t'), _) | (None, 32) => "ymmword ptr ",
        (Some('g'), _) | (None, 64) => "zmmword ptr ",
        _ => "",
    }
}

fn memory(base: &Base, offset: i64, syntax: Syntax) -> String {
    let name = |reg: &PhysReg| Reg::from(Gpr::ALL[usize::from(reg.number())].qword());
    match (base, syntax) {
        (Base::Register(reg), Syntax::Gnu) if offset == 0 => format!("(%{})", name(reg)),
        (Base::Register(reg), Syntax::Gnu) => format!("{offset}(%{})", name(reg)),
        (Base::Symbol(symbol), Syntax::Gnu) => format!("{symbol}{offset:+}(%rip)"),
        (Base::Zero, Syntax::Gnu) => offset.to_string(),
        (Base::Register(reg), Syntax::Intel) => format!("[{}{offset:+}]", name(reg)),
        (Base::Symbol(symbol), Syntax::Intel) => format!("[rip+{symbol}{offset:+}]"),
        (Base::Zero, Syntax::Intel) => format!("[{offset}]"),
    }
}
