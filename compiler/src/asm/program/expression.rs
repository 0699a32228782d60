//! Expressions, and their values.
//!
//! Whatever is known is folded at once. The rest waits as a tree until the layout is known, and
//! must then come to a number plus at most one symbol and minus at most one.

use super::symbols::Meaning;
use super::{Mark, Program, StreamId, Symbol};
use crate::asm::fault::Parsed;
use crate::object::{Definition, SectionId};

/// The most symbols and operators that one evaluation may visit. It also ends circular definitions.
const MAX_STEPS: u32 = 1000;
const NOT_A_NUMBER: &str = "the expression must be a number that is known here";

/// What `@PLT`, `:lo12:` or the like asks for. Each architecture numbers its own from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::asm) struct Modifier {
    pub(in crate::asm) code: u8,
    /// Whether it says that its symbol is thread-local.
    pub(in crate::asm) is_thread_local: bool,
}

impl Modifier {
    pub(in crate::asm) const NONE: Self = Self { code: 0, is_thread_local: false };
}

/// A term plus a number. The modifier applies to the whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::asm) struct Expr {
    term: Term,
    pub(in crate::asm) addend: i64,
    pub(in crate::asm) modifier: Modifier,
    sign: Sign,
}

/// What GNU as remembers of a number beyond its 64 bits, for the directives that emit more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Sign {
    /// The 65th bit. Sums work it out, and other operators keep that of their left side.
    is_negative: bool,
    /// Whether the number starts with `-`.
    is_written: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Term {
    #[default]
    Zero,
    Symbol(Symbol),
    Node(u32),
}

pub(super) struct Node {
    operator: Operator,
    left: Expr,
    right: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::asm) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    OrNot,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Both,
    Either,
}

impl Operator {
    /// A comparison that holds gives -1.
    fn apply(self, left: i64, right: i64) -> Parsed<i64> {
        let count = u32::try_from(right).unwrap_or(u32::MAX);
        Ok(match self {
            Self::Divide | Self::Remainder if right == 0 => return Err("division by zero".into()),
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.wrapping_div(right),
            Self::Remainder => left.wrapping_rem(right),
            Self::ShiftLeft => left.unbounded_shl(count),
            Self::ShiftRight => left.cast_unsigned().unbounded_shr(count).cast_signed(),
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::OrNot => left | !right,
            Self::Equal => -i64::from(left == right),
            Self::NotEqual => -i64::from(left != right),
            Self::Less => -i64::from(left < right),
            Self::LessOrEqual => -i64::from(left <= right),
            Self::Greater => -i64::from(left > right),
            Self::GreaterOrEqual => -i64::from(left >= right),
            Self::Both => i64::from(left != 0 && right != 0),
            Self::Either => i64::from(left != 0 || right != 0),
        })
    }
}

impl From<i64> for Expr {
    #[inline]
    fn from(addend: i64) -> Self {
        Self {
            addend,
            sign: Sign { is_negative: addend < 0, is_written: false },
            ..Self::default()
        }
    }
}

impl From<Symbol> for Expr {
    #[inline]
    fn from(symbol: Symbol) -> Self {
        Self { term: Term::Symbol(symbol), ..Self::default() }
    }
}

impl Expr {
    #[inline]
    pub(in crate::asm) fn constant(self) -> Option<i64> {
        (self.term == Term::Zero && self.modifier == Modifier::NONE).then_some(self.addend)
    }

    #[inline]
    pub(in crate::asm) fn unsigned(number: u64) -> Self {
        Self { addend: number.cast_signed(), ..Self::default() }
    }

    /// Its number with all 65 bits.
    pub(super) fn exact(self) -> i128 {
        i128::from(self.addend.cast_unsigned()) - (i128::from(self.sign.is_negative) << i64::BITS)
    }

    /// `-self`, if it is a number.
    #[inline]
    pub(in crate::asm) fn negated(self) -> Option<Self> {
        let exact = -self.constant().map(|_| self.exact())?;
        Some(Self {
            addend: exact as i64,
            sign: Sign { is_negative: exact < 0, is_written: true },
            ..self
        })
    }

    /// `~self`, if it is a number.
    pub(in crate::asm) fn complemented(self) -> Option<Self> {
        let sign = Sign { is_negative: !self.sign.is_negative, ..self.sign };
        Some(Self { addend: !self.constant()?, sign, ..self })
    }

    pub(super) fn symbol(self) -> Option<Symbol> {
        let Term::Symbol(symbol) = self.term else { return None };
        Some(symbol)
    }

    /// Whether it is one symbol plus a number.
    pub(in crate::asm) fn is_address(self) -> bool {
        matches!(self.term, Term::Symbol(_))
    }

    pub(in crate::asm) fn with_modifier(self, modifier: Modifier) -> Self {
        Self { modifier, ..self }
    }

    #[inline]
    pub(in crate::asm) fn plus(self, more: i64) -> Self {
        Self { addend: self.addend.wrapping_add(more), ..self }
    }
}

/// `plus - minus + addend`.
#[derive(Clone, Copy, Default)]
pub(super) struct Value {
    pub(super) plus: Option<Symbol>,
    pub(super) minus: Option<Symbol>,
    pub(super) addend: i64,
    /// The name that the expression has for `plus`, if that is another. Its binding counts.
    pub(super) alias: Option<Symbol>,
}

impl Value {
    pub(super) fn constant(self) -> Parsed<i64> {
        match self {
            Self { plus: None, minus: None, addend, .. } => Ok(addend),
            _ => Err(NOT_A_NUMBER.into()),
        }
    }
}

/// Places between which distances are known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Region {
    /// The fixed bytes after this many stretches.
    Run(StreamId, u32),
    Stream(StreamId),
    Section(SectionId),
}

impl Program {
    pub(in crate::asm) fn combine(
        &mut self,
        left: Expr,
        operator: Operator,
        right: Expr,
    ) -> Parsed<Expr> {
        let modifier = match (left.modifier, right.modifier) {
            (modifier, Modifier::NONE) | (Modifier::NONE, modifier) => modifier,
            _ => return Err("an expression can have only one relocation suffix".into()),
        };
        let (term, addend) = match (left.term, operator, right.term) {
            (Term::Zero, _, Term::Zero) | (_, Operator::Add | Operator::Subtract, Term::Zero) => {
                (left.term, operator.apply(left.addend, right.addend)?)
            }
            (Term::Zero, Operator::Add, term) => (term, left.addend.wrapping_add(right.addend)),
            (Term::Symbol(to), Operator::Subtract, Term::Symbol(from))
                if let Some(distance) = self.distance(to, from) =>
            {
                (Term::Zero, distance.wrapping_add(left.addend).wrapping_sub(right.addend))
            }
            _ => {
                self.nodes.push(Node { operator, left, right });
                (Term::Node(self.nodes.len() as u32 - 1), 0)
            }
        };
        let is_negative = match operator {
            _ if (left.term, right.term) != (Term::Zero, Term::Zero) => addend < 0,
            Operator::Add => left.exact() + right.exact() < 0,
            Operator::Subtract => left.exact() < right.exact(),
            _ => left.sign.is_negative,
        };
        Ok(Expr { term, addend, modifier, sign: Sign { is_negative, ..left.sign } })
    }

    /// Like [`Self::constant`], for a field of 16 bytes.
    pub(in crate::asm) fn wide_constant(&self, expr: Expr) -> Parsed<i128> {
        let number = self.constant(expr)?.cast_unsigned();
        Ok(if expr.sign.is_written && expr.constant().is_some() {
            expr.exact()
        } else {
            number.into()
        })
    }

    /// The value of an expression that must be known by now.
    pub(in crate::asm) fn constant(&self, expr: Expr) -> Parsed<i64> {
        match expr.constant() {
            Some(constant) => Ok(constant),
            None if expr.modifier != Modifier::NONE => Err(NOT_A_NUMBER.into()),
            None => self.evaluate(expr)?.constant(),
        }
    }

    #[inline]
    pub(super) fn evaluate(&self, expr: Expr) -> Parsed<Value> {
        match expr.term {
            Term::Symbol(symbol)
                if !matches!(self.symbols[symbol].meaning, Meaning::Equated(..)) =>
            {
                Ok(Value { plus: Some(symbol), addend: expr.addend, ..Value::default() })
            }
            _ => self.value(expr, &mut { MAX_STEPS }),
        }
    }

    fn value(&self, expr: Expr, steps: &mut u32) -> Parsed<Value> {
        *steps = steps.checked_sub(1).ok_or("the expression is circular or too complex")?;
        let value = match expr.term {
            Term::Zero => Value::default(),
            Term::Symbol(symbol) => self.symbol_value(symbol, steps)?,
            Term::Node(node) => {
                let Node { operator, left, right } = self.nodes[node as usize];
                self.operate(self.value(left, steps)?, operator, self.value(right, steps)?)?
            }
        };
        Ok(Value { addend: value.addend.wrapping_add(expr.addend), ..value })
    }

    /// An exported name for a label stands for itself, since the linker may replace it.
    fn symbol_value(&self, symbol: Symbol, steps: &mut u32) -> Parsed<Value> {
        match self.symbols[symbol].meaning {
            Meaning::Equated(value, _)
                if !self.is_replaceable(symbol) || self.locate(symbol).is_none() =>
            {
                let value = self.value(value, steps)?;
                let is_own = !self.symbols[symbol].is_weak_reference;
                Ok(Value { alias: is_own.then_some(symbol).or(value.alias), ..value })
            }
            _ => Ok(Value { plus: Some(symbol), ..Value::default() }),
        }
    }

    fn operate(&self, left: Value, operator: Operator, right: Value) -> Parsed<Value> {
        const UNSUPPORTED: &str = "a linker cannot compute this from the addresses of symbols";
        let number = |addend| Value { addend, ..Value::default() };
        let (mut plus, mut minus) = match operator {
            Operator::Add => ([left.plus, right.plus], [left.minus, right.minus]),
            Operator::Subtract => ([left.plus, right.minus], [left.minus, right.plus]),
            _ => {
                let (left, right) =
                    left.constant().ok().zip(right.constant().ok()).ok_or(UNSUPPORTED)?;
                return operator.apply(left, right).map(number);
            }
        };
        let mut addend = operator.apply(left.addend, right.addend)?;
        for to in &mut plus {
            for from in &mut minus {
                if let Some(distance) = to.zip(*from).and_then(|(to, from)| self.distance(to, from))
                {
                    (*to, *from, addend) = (None, None, addend.wrapping_add(distance));
                }
            }
        }
        match (plus, minus) {
            ([Some(_), Some(_)], _) | (_, [Some(_), Some(_)]) => Err(UNSUPPORTED.into()),
            _ => {
                let alias = if plus[0].is_some() {
                    left.alias
                } else {
                    right.alias.filter(|_| operator == Operator::Add)
                };
                Ok(Value { plus: plus[0].or(plus[1]), minus: minus[0].or(minus[1]), addend, alias })
            }
        }
    }

    fn distance(&self, to: Symbol, from: Symbol) -> Option<i64> {
        if to == from {
            return Some(0);
        }
        let ((region, to), (other, from)) = (self.locate(to)?, self.locate(from)?);
        (region == other).then(|| to.wrapping_sub(from).cast_signed())
    }

    /// Where a symbol lies, as far as that is known.
    #[inline]
    pub(super) fn locate(&self, symbol: Symbol) -> Option<(Region, u64)> {
        let entry = &self.symbols[symbol];
        if let Meaning::Label(mark) = entry.meaning {
            return Some(self.locate_mark(mark));
        }
        match self.object[entry.listed.filter(|_| self.is_placed)?].definition {
            Definition::InSection { section, offset } => Some((Region::Section(section), offset)),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn locate_mark(&self, mark: Mark) -> (Region, u64) {
        let stream = &self.streams[mark.stream.index()];
        let Some(shift) = stream.shifts.get(mark.stretches as usize) else {
            return (Region::Run(mark.stream, mark.stretches), mark.position);
        };
        let region = if self.is_placed {
            Region::Section(stream.section)
        } else {
            Region::Stream(mark.stream)
        };
        (region, stream.base + mark.position + shift)
    }

    /// The offset in its section of a place whose stream is laid out.
    #[inline]
    pub(super) fn offset(&self, mark: Mark) -> u64 {
        self.locate_mark(mark).1
    }
}
