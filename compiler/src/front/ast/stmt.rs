//! Statements and the initializers of automatic objects.
//!
//! A label is a statement of its own, beside the statement it marks, so a run of `case` labels is flat.
//! `break` and `continue` are jumps to unnamed labels.

use super::{ExprId, Id, LabelId, List, LocalId, ScopeId, StmtId};
use crate::front::types::BitField;
use crate::source::{Loc, Name};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stmt {
    pub(crate) kind: StmtKind,
    pub(crate) loc: Loc,
    /// It is or holds a [`StmtKind::Label`], so it may run even where control cannot flow into it.
    pub(crate) has_label: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum StmtKind {
    /// Evaluates a value for its effects.
    Expr(ExprId),
    /// Runs the statements, then leaves the guards that they declared. An empty statement is an
    /// empty block.
    Block {
        statements: List<StmtId>,
        scope: Option<ScopeId>,
    },
    /// Initializes a whole local, which is no array, with a value of its type.
    Assign {
        local: LocalId,
        value: ExprId,
    },
    /// Initializes a local piece by piece.
    Initialize {
        local: LocalId,
        initializer: Id<Initializer>,
    },
    /// Gives a local of variable size `size` bytes of the stack and enters it as a guard.
    Allocate {
        local: LocalId,
        size: ExprId,
    },
    /// Enters a local with a cleanup as a guard. (If it has variable size, it is one already.)
    Guard(LocalId),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    /// `while` and `for`. `next` lies between the body and `step`, and `end` after the loop.
    While {
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
        next: LabelId,
        end: LabelId,
    },
    DoWhile {
        body: StmtId,
        condition: ExprId,
        next: LabelId,
        end: LabelId,
    },
    Switch(Id<Switch>),
    Label(LabelId),
    Goto(LabelId),
    /// `goto *pointer`, which leaves no guard.
    ComputedGoto(ExprId),
    /// The value has the function's result type, which may be `void`. It may be missing although the
    /// function has a result.
    Return(Option<ExprId>),
    Asm(Id<Asm>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Switch {
    /// Of promoted integer type.
    pub(crate) value: ExprId,
    pub(crate) body: StmtId,
    /// Disjoint, and ascending in the order of the value's type.
    pub(crate) cases: List<Case>,
    pub(crate) default: Option<LabelId>,
    /// Lies after the body.
    pub(crate) end: LabelId,
}

/// The values from `low` to `high`, both included and extended by the sign of the switch's type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub(crate) low: i128,
    pub(crate) high: i128,
    pub(crate) label: LabelId,
}

/// The stores, in order, that initialize an object. The first clears it if the rest leave a gap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Initializer {
    pub(crate) stores: List<Store>,
    /// Where the context keeps the members that it chose, unless each union has its first.
    pub(crate) choices: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Store {
    pub(crate) offset: u64,
    pub(crate) kind: StoreKind,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum StoreKind {
    /// A scalar, vector or record.
    Value(ExprId),
    /// A value of the bit-field's declared type.
    Bits {
        value: ExprId,
        bits: BitField,
    },
    /// The characters of a string literal.
    Bytes(List<u8>),
    Zero {
        size: u64,
    },
    /// Copies the `size` bytes at the offset to `copies` later places, each `stride` after the last.
    Repeat {
        size: u64,
        stride: u64,
        copies: u64,
    },
}

/// An `asm` statement. Its strings have no terminator.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Asm {
    pub(crate) template: List<u8>,
    /// It has a colon, so `%` in the template refers to operands.
    pub(crate) extended: bool,
    /// Their expressions are places.
    pub(crate) outputs: List<AsmOperand>,
    /// An lvalue is still a [`super::ExprKind::Load`] or, for an array or function, an
    /// [`super::ExprKind::Address`] of its place, which a memory constraint can look through.
    pub(crate) inputs: List<AsmOperand>,
    pub(crate) clobbers: List<List<u8>>,
    pub(crate) labels: List<LabelId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct AsmOperand {
    pub(crate) name: Option<Name>,
    pub(crate) constraint: List<u8>,
    pub(crate) expr: ExprId,
}
