//! The typed tree of one function.
//!
//! Nodes lie in flat vectors and name each other by 32-bit indices. A [`Function`] refers to nothing
//! outside itself but types and symbols, so the tree of an inline function can be kept; otherwise
//! its vectors are reused for the next function. Only a tree without errors is lowered.
//!
//! Generated code has long `else if` chains and long left-nested expressions, so a walk loops along
//! `otherwise` and `left` instead of recursing. All other nesting is bounded by the parser.

mod expr;
mod stmt;

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

pub(crate) use expr::{BinaryOp, CompareOp, Expr, ExprKind, Part, UnaryOp, Update};
pub(crate) use stmt::{
    Asm, AsmOperand, Case, Initializer, Stmt, StmtKind, Store, StoreKind, Switch,
};

use super::symbols::SymbolId;
use super::types::Type;
use crate::source::{Loc, Name};

/// The index of a `T` in its function.
pub(crate) struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    /// The position among the function's nodes of this kind, for side tables.
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    pub(crate) fn from_index(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> std::fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{}", self.index())
    }
}

/// Consecutive `T`s of a function; indexing the function with it gives a slice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    pub(crate) fn len(&self) -> usize {
        self.len as usize
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The first `len` items, or all if there are fewer.
    pub(crate) fn prefix(self, len: u64) -> Self {
        Self { len: len.min(self.len.into()) as u32, ..self }
    }
}

pub(crate) type ExprId = Id<Expr>;
pub(crate) type StmtId = Id<Stmt>;
pub(crate) type LocalId = Id<Local>;
pub(crate) type LabelId = Id<Label>;
pub(crate) type ScopeId = Id<Scope>;

/// An object with automatic storage: a variable, a parameter, or, without a name, a compound literal,
/// an array's length or another temporary.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Local {
    pub(crate) name: Option<Name>,
    pub(crate) ty: Type,
    pub(crate) loc: Loc,
    /// The alignment that `aligned` or `_Alignas` asks for, or 0.
    pub(crate) align: u32,
    /// Its address is taken, or it is or holds an array that is used as a pointer.
    pub(crate) address_taken: bool,
    /// How many expressions name it, apart from the statements that only assign to it.
    pub(crate) reads: u32,
    /// There is such a statement.
    pub(crate) is_assigned: bool,
    pub(crate) may_be_unused: bool,
    pub(crate) declared_register: bool,
    /// The register of `register int x asm("rax")`.
    pub(crate) register: Option<Name>,
    /// The call to make when it goes out of scope, from the `cleanup` attribute.
    pub(crate) cleanup: Option<ExprId>,
    /// If this local is a guard, the innermost other guard in scope at its declaration. A guard is a
    /// local whose scope cannot be left silently: one with a cleanup, or of variable size.
    pub(crate) outer_guard: Option<LocalId>,
}

impl Local {
    /// Whether only the function's own assignments can change it, and reading it has no effect.
    pub(crate) fn is_private(&self) -> bool {
        !(self.address_taken || self.ty.is_volatile() || self.ty.is_atomic())
    }

    pub(crate) fn new(name: Option<Name>, ty: Type, loc: Loc) -> Self {
        Self {
            name,
            ty,
            loc,
            align: 0,
            address_taken: false,
            reads: 0,
            is_assigned: false,
            may_be_unused: false,
            declared_register: false,
            register: None,
            cleanup: None,
            outer_guard: None,
        }
    }
}

/// A place to jump to: a named label, a `case`, or the target of `break` or `continue`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Label {
    pub(crate) name: Option<Name>,
    pub(crate) loc: Loc,
    /// The innermost guard in scope here. A jump leaves each guard that is in scope at its start
    /// and is not on the chain from this one through [`Local::outer_guard`].
    pub(crate) guard: Option<LocalId>,
    pub(crate) defined: bool,
    /// Some jump, `case` or `&&label` names it.
    pub(crate) used: bool,
    /// The symbol by which static data refers to it.
    pub(crate) symbol: Option<crate::ir::SymbolId>,
    /// A computed `goto` may reach it.
    pub(crate) address_taken: bool,
    /// It has the attribute `cold`.
    pub(crate) is_cold: bool,
}

/// A block that declares something. Its locals need their storage from its start to its end, even
/// when a jump skips their declarations.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scope {
    pub(crate) locals: List<LocalId>,
    pub(crate) statics: List<SymbolId>,
}

/// A value too wide for an [`ExprKind::Constant`]: a 128-bit integer or the bits of a 16-byte float.
/// A double-double has its larger part in the low half.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wide(pub(crate) u128);

/// A function's definition.
#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    /// In order, with the types that callers pass; they belong to no [`Scope`].
    pub(crate) parameters: Vec<LocalId>,
    /// A [`StmtKind::Block`]. Running off its end returns no value; `main` has an explicit `return 0`.
    pub(crate) body: Option<StmtId>,
    /// Its closing brace.
    pub(crate) end: Loc,
    /// The calls that `musttail` applies to, in ascending order.
    pub(crate) tail_calls: Vec<ExprId>,
    pub(crate) nodes: Nodes,
}

/// Something that a function stores in a vector of its own.
pub(crate) trait Node: Sized {
    fn all(nodes: &Nodes) -> &Vec<Self>;
    fn all_mut(nodes: &mut Nodes) -> &mut Vec<Self>;
}

macro_rules! nodes {
    ($($field:ident: $node:ty,)*) => {
        /// The vectors that ids and lists index.
        #[derive(Clone, Debug, Default)]
        pub(crate) struct Nodes {
            $($field: Vec<$node>,)*
        }

        impl Nodes {
            fn clear(&mut self) {
                $(self.$field.clear();)*
            }
        }

        $(impl Node for $node {
            #[inline]
            fn all(nodes: &Nodes) -> &Vec<Self> {
                &nodes.$field
            }

            #[inline]
            fn all_mut(nodes: &mut Nodes) -> &mut Vec<Self> {
                &mut nodes.$field
            }
        })*
    };
}

nodes! {
    exprs: Expr,
    stmts: Stmt,
    locals: Local,
    labels: Label,
    scopes: Scope,
    wides: Wide,
    initializers: Initializer,
    stores: Store,
    switches: Switch,
    cases: Case,
    asms: Asm,
    asm_operands: AsmOperand,
    bytes: u8,
    expr_lists: ExprId,
    stmt_lists: StmtId,
    local_lists: LocalId,
    label_lists: LabelId,
    symbol_lists: SymbolId,
    string_lists: List<u8>,
}

impl Function {
    #[inline]
    pub(crate) fn add<T: Node>(&mut self, node: T) -> Id<T> {
        let all = T::all_mut(&mut self.nodes);
        all.push(node);
        Id::from_index(all.len() - 1)
    }

    pub(crate) fn add_list<T: Node + Copy>(&mut self, items: &[T]) -> List<T> {
        let all = T::all_mut(&mut self.nodes);
        let start = all.len() as u32;
        all.extend_from_slice(items);
        List { start, len: items.len() as u32, item: PhantomData }
    }

    /// Every node of one kind, in the order of [`Id::index`].
    pub(crate) fn all<T: Node>(&self) -> &[T] {
        T::all(&self.nodes)
    }

    /// Forgets the nodes of one kind that were added after the first `count`.
    pub(crate) fn truncate<T: Node>(&mut self, count: usize) {
        T::all_mut(&mut self.nodes).truncate(count);
    }

    pub(crate) fn clear(&mut self) {
        self.parameters.clear();
        self.body = None;
        self.tail_calls.clear();
        self.nodes.clear();
    }

    /// The guards from `innermost` outwards.
    pub(crate) fn guards(&self, innermost: Option<LocalId>) -> impl Iterator<Item = LocalId> {
        std::iter::successors(innermost, |&guard| self[guard].outer_guard)
    }
}

impl<T: Node> Index<Id<T>> for Function {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        &T::all(&self.nodes)[id.index()]
    }
}

impl<T: Node> IndexMut<Id<T>> for Function {
    #[inline]
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut T::all_mut(&mut self.nodes)[id.index()]
    }
}

impl<T: Node> Index<List<T>> for Function {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &T::all(&self.nodes)[list.start as usize..][..list.len as usize]
    }
}
