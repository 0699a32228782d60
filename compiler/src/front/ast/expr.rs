//! Typed expressions, with every implicit conversion written out.
//!
//! A *place* designates an object or a function and has its qualified type; all other expressions
//! are values of unqualified type. A place appears only where a variant says so, and a
//! [`ExprKind::Load`] reads it. A *condition* is a value of any scalar type, true unless it equals zero.
//! Operations on integer and real floating constants are already folded.

use super::{ExprId, Id, Initializer, LabelId, List, LocalId, StmtId, Wide};
use crate::front::builtins::Builtin;
use crate::front::symbols::SymbolId;
use crate::front::types::{FieldId, Type};
use crate::source::Loc;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) ty: Type,
    /// The operator, or the expression's only token.
    pub(crate) loc: Loc,
    /// Its first and last token, parentheses included.
    pub(crate) span: (Loc, Loc),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ExprKind {
    /// What was reported as wrong.
    Error,
    /// An integer or pointer of at most 8 bytes, extended by its sign, or the bits of such a float.
    Constant(u64),
    /// An integer or float of 16 bytes.
    Wide(Id<Wide>),

    /// A place. For an array of variable size, the storage that its declaration allocated.
    Local(LocalId),
    /// A place: a function, or an object with static or thread storage.
    Global(SymbolId),
    /// A place: a string literal's bytes in the target's order, with the terminator.
    String(List<u8>),
    /// The place that a pointer points to.
    Deref(ExprId),
    /// A place, perhaps a bit-field. `base` is a place or else a record value, which then needs a
    /// temporary that lasts until the end of the full expression.
    Member {
        base: ExprId,
        field: FieldId,
    },
    /// A place: initializes the local, each time it is evaluated, and designates it.
    CompoundLiteral {
        local: LocalId,
        initializer: Id<Initializer>,
    },
    /// A part of a complex number: a place if `complex` is one, else a value.
    Part {
        part: Part,
        complex: ExprId,
    },

    /// The value in a place, whose type says whether the access is volatile or atomic. A bit-field's
    /// value has its declared type.
    Load(ExprId),
    /// The address of a place: `&`, and the decay of arrays and functions.
    Address(ExprId),
    /// `&&label`
    LabelAddress(LabelId),
    /// A value converted to this node's type: scalar to scalar, anything to `void`, or a scalar of the
    /// element type to each lane of a vector. Conversion to `_Bool`, or to an enumeration of that
    /// underlying type, tests a condition.
    Convert(ExprId),
    /// The bits of a value as another type of the same size, one of the two being a vector.
    Reinterpret(ExprId),
    MakeComplex {
        real: ExprId,
        imaginary: ExprId,
    },

    /// The operand has this node's type.
    Unary {
        op: UnaryOp,
        operand: ExprId,
    },
    /// Both operands have this node's arithmetic or vector type, except that a shift count has any
    /// promoted integer type and that one operand of a complex floating operation may be real.
    Binary {
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    },
    /// Gives an `int`. The operands have one arithmetic type or are both pointers. Vectors give a
    /// vector of 0 and -1.
    Compare {
        op: CompareOp,
        left: ExprId,
        right: ExprId,
    },
    /// `pointer + index * scale`, in bytes; `index` is a `ptrdiff_t`, and `scale` may be negative.
    Offset {
        pointer: ExprId,
        index: ExprId,
        scale: i32,
    },
    /// `(left - right) / scale` of two pointers, where the division is exact.
    Distance {
        left: ExprId,
        right: ExprId,
        scale: u32,
    },
    /// `!condition`, an `int`.
    Not(ExprId),
    /// `&&` of two conditions, an `int`.
    And {
        left: ExprId,
        right: ExprId,
    },
    /// `||` of two conditions, an `int`.
    Or {
        left: ExprId,
        right: ExprId,
    },
    /// Both arms have this node's type.
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// Evaluates `left`, a value of any type, for its effects.
    Comma {
        left: ExprId,
        right: ExprId,
    },

    /// Stores `value`, which has the place's type, and gives what was stored (a bit-field cuts it).
    Assign {
        place: ExprId,
        value: ExprId,
    },
    /// `place op= operand`, `++` and `--`. Evaluates `operand`, loads the place, converts it to
    /// `operation`, applies `op` as [`Self::Binary`] does, converts back and stores. When `operation` is a
    /// pointer, `op` adds or subtracts and `operand` is a `ptrdiff_t` that counts bytes.
    Update {
        op: BinaryOp,
        yields: Update,
        place: ExprId,
        operand: ExprId,
        operation: Type,
    },

    /// `callee` points to a function; a direct call has the address of a [`Self::Global`]. Arguments are
    /// converted or promoted; one for a transparent union has the type of the union's first member.
    Call {
        callee: ExprId,
        arguments: List<ExprId>,
    },
    Builtin {
        builtin: Builtin,
        arguments: List<ExprId>,
    },
    /// The next variable argument. The operand points to the `va_list`'s structure.
    VaArg(ExprId),
    /// `({ ... })`: runs the statements of `block`, a block, and evaluates `value` before leaving its scope.
    Statements {
        block: StmtId,
        value: Option<ExprId>,
    },
}

impl ExprKind {
    /// Whether this is a place, whatever its operands are; see [`Self::Part`] for the one that depends.
    pub(crate) fn is_place(self) -> bool {
        matches!(
            self,
            Self::Local(_)
                | Self::Global(_)
                | Self::String(_)
                | Self::Deref(_)
                | Self::Member { .. }
                | Self::CompoundLiteral { .. }
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Real,
    Imaginary,
}

/// The value that an [`ExprKind::Update`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    Old,
    New,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Negate,
    /// `~`, which conjugates a complex number.
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}
