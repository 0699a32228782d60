//! The language of GNU C's `asm` statements: constraints, templates and operand modifiers.
//!
//! Lowering reads the [`constraint`]s and the [`template`], and [`solve`] decides how each operand
//! reaches the text. Once values have homes, the code generator writes the operands out. All that
//! differs between targets is a [`Dialect`], which lies with its processor.

pub(crate) mod constraint;
pub(crate) mod solve;
pub(crate) mod template;

use crate::ir::{Admits, PhysReg, RegSet, Syntax};

pub(crate) struct Dialect {
    /// The meaning of the constraint at the start of the text, and its length.
    pub(crate) letter: fn(&str) -> Option<(Letter, usize)>,
    /// The meaning of a name in a list of clobbers or on a register variable.
    pub(crate) register: fn(&str) -> Option<Register>,
    /// Every register that an operand can be moved to. Those that cost least to give up come first.
    pub(crate) order: &'static [PhysReg],
    /// Those of them that the frame may turn out to need.
    pub(crate) last_resort: RegSet,
    /// The general registers that calls leave alone and that no frame needs.
    pub(crate) lasting: RegSet,
    pub(crate) stack_pointer: PhysReg,
    /// The way into a general register that is not in [`Self::order`].
    pub(crate) general_bridge: Option<&'static Bridge>,
    /// The bytes of a general register.
    pub(crate) word_size: u8,
    /// The bytes of the widest float register.
    pub(crate) widest_float: u64,
    /// Whether an operand can name any place in the frame and any near symbol, with an offset.
    pub(crate) has_rich_addresses: bool,
    /// Whether `{a|b}` in a template chooses by syntax.
    pub(crate) has_choices: bool,
    /// The mnemonic of a plain jump.
    pub(crate) jump: &'static str,
    /// Writes an operand, or says that the modifier does not suit it.
    pub(crate) print: fn(&Located, Option<char>, Syntax) -> Option<String>,
}

impl Dialect {
    /// Looks up a name as the source has it, with or without a sigil.
    pub(crate) fn find_register(&self, name: &str) -> Result<Register, String> {
        (self.register)(name.trim_start_matches(['%', '#']))
            .ok_or_else(|| format!("'{name}' is no register that an 'asm' can use"))
    }
}

/// What a constraint admits.
#[derive(Clone, Copy)]
pub(crate) enum Letter {
    Registers(RegSet),
    Memory,
    Integers(Admits),
    Symbols,
    /// A register of the x87's stack, at this depth or at any.
    Stack(Option<u8>),
    /// One of these names.
    Bridged(&'static Bridge, &'static [&'static str]),
}

/// What a register's name stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Register {
    Ordinary(PhysReg),
    /// A register of the x87's stack, by its depth.
    Stack(u8),
    /// One that holds nothing of the code generator's from one statement to the next.
    Apart,
}

/// The instructions that carry a value between a general register and a place that the code
/// generator cannot move values to, such as the flags. They become part of the template.
pub(crate) struct Bridge {
    pub(crate) enter: Option<fn(Crossing) -> String>,
    pub(crate) leave: fn(Crossing) -> String,
}

/// The operand numbers of the two ends of a [`Bridge`], and the bytes that cross.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    pub(crate) near: usize,
    pub(crate) far: usize,
    pub(crate) size: u8,
}

/// An operand whose place is final.
pub(crate) enum Located {
    /// A value of two words continues in `second`.
    Register {
        reg: PhysReg,
        second: Option<PhysReg>,
        size: u8,
    },
    Named(&'static str),
    Integer(i64),
    /// An expression for an address.
    Symbol(String),
    Label(String),
    Memory {
        base: Base,
        offset: i64,
        size: u64,
    },
}

pub(crate) enum Base {
    Register(PhysReg),
    Symbol(String),
    /// The offset is the whole address.
    Zero,
}

/// The number in a name such as `r12`, if it has this prefix and is below `count`.
pub(crate) fn numbered(name: &str, prefix: &str, count: u8) -> Option<u8> {
    name.strip_prefix(prefix)?.parse().ok().filter(|&number| number < count)
}

/// Runs of registers, one after another: the first of each, and how many it has.
pub(crate) const fn runs<const N: usize>(runs: &[(PhysReg, u8)]) -> [PhysReg; N] {
    let (mut all, mut filled, mut run) = ([runs[0].0; N], 0, 0);
    while run < runs.len() {
        let (members, mut next) = (PhysReg::run::<32>(runs[run].0), 0);
        while next < runs[run].1 as usize {
            all[filled] = members[next];
            (filled, next) = (filled + 1, next + 1);
        }
        run += 1;
    }
    assert!(filled == N);
    all
}
