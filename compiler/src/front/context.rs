//! The state that parsing and checking share, and the ways to add to the tree and to complain.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use super::ast::{Expr, ExprId, ExprKind, Function, Local, LocalId, Wide};
use super::check::access::MemberIndex;
use super::check::body::Body;
use super::check::linkage::Linker;
use super::check::settings::Overrides;
use super::constant::Bits;
use super::initializer::{Budget, Choices, Image};
use super::lower::Measuring;
use super::program::Subjects;
use super::scopes::{Binding, Entity, Scopes};
use super::symbols::{SymbolId, Symbols};
use super::types::{Kind, RecordId, Type, Types};
use crate::ir;
use crate::preprocess::Preprocessor;
use crate::source::{Loc, Name, Standard};
use crate::target::{Settings, Target};

/// Reports an error whose message is formatted from the arguments, which may read the context.
macro_rules! error {
    ($cx:expr, $loc:expr, $($message:tt)+) => {{
        let (loc, message) = ($loc, format!($($message)+));
        $cx.pp.diagnostics.error(loc, message)
    }};
}

/// Like [`error`], for the named [`crate::diagnostics::Warning`].
macro_rules! warning {
    ($cx:expr, $warning:ident, $loc:expr, $($message:tt)+) => {{
        let warning = $crate::diagnostics::Warning::$warning;
        let message = if $cx.pp.diagnostics.is_enabled(warning) { format!($($message)+) } else { String::new() };
        let loc = $loc;
        $cx.pp.diagnostics.warning(warning, loc, message)
    }};
}

/// Reports an error with the given expressions underlined, unless one of them is already wrong, and
/// gives the expression that stands for the mistake.
macro_rules! reject {
    ($cx:expr, $loc:expr, [$($operand:expr),*], $($message:tt)+) => {{
        let (loc, message) = ($loc, format!($($message)+));
        $cx.reject(loc, &[$($operand),*], message)
    }};
}

pub(super) use {error, reject, warning};

pub(super) struct Context<'a, 'unit> {
    pub(super) pp: &'a mut Preprocessor,
    pub(super) unit: &'a mut ir::Unit<'unit>,
    pub(super) options: &'a Options,
    /// Those of the function being read, or else the command line's.
    pub(super) settings: Settings,
    pub(super) types: Types,
    pub(super) symbols: Symbols,
    pub(super) scopes: Scopes,
    pub(super) linker: Linker,
    pub(super) overrides: Overrides,
    pub(super) members: MemberIndex,
    /// The function being read; between functions, the expressions of the current declaration.
    pub(super) tree: Function,
    pub(super) body: Body,
    /// The evaluations that variably modified types need, until a declaration or operator takes them.
    pub(super) pending_sizes: Vec<ExprId>,
    /// The contents of small constant objects, which later constant expressions may read.
    pub(super) constant_objects: FxHashMap<SymbolId, Image>,
    pub(super) literal_choices: Vec<Choices>,
    pub(super) budget: Budget,
    /// Where typedefs, members and enumerators with the attribute `deprecated` are declared.
    pub(super) deprecated: FxHashSet<Loc>,
    /// The function types behind pointers that are declared `noreturn`.
    pub(super) noreturn_types: FxHashSet<Type>,
    /// How many enclosing operands are never evaluated, so that their values deserve no warning.
    pub(super) unevaluated: u32,
    /// `__extension__` encloses what is being read.
    pub(super) in_extension: bool,
    /// The records with the attribute `designated_init`.
    pub(super) designated_records: FxHashSet<RecordId>,
    /// The unqualified types with the attribute `warn_if_not_aligned`, and its number.
    pub(super) wanted_alignments: FxHashMap<Type, u32>,
    /// What the functions so far call for, skipped ones included.
    pub(super) measuring: Measuring,
    pub(super) va_list: Type,
    /// These two are filled only for debug information.
    pub(super) subjects: Subjects,
    pub(super) cast_types: Vec<Type>,
    /// How many more times a name may be compared with all others, which keeps messages linear in cost.
    suggestions_left: Cell<u8>,
}

impl<'a, 'unit> Context<'a, 'unit> {
    pub(super) fn new(
        pp: &'a mut Preprocessor,
        target: Target,
        options: &'a Options,
        unit: &'a mut ir::Unit<'unit>,
    ) -> Self {
        Self {
            pp,
            unit,
            options,
            settings: options.settings,
            types: Types::new(target),
            symbols: Symbols::default(),
            scopes: Scopes::new(),
            linker: Linker::default(),
            overrides: Overrides::default(),
            members: MemberIndex::default(),
            tree: Function::default(),
            body: Body::default(),
            pending_sizes: Vec::new(),
            constant_objects: FxHashMap::default(),
            literal_choices: Vec::new(),
            budget: Budget::default(),
            deprecated: FxHashSet::default(),
            noreturn_types: FxHashSet::default(),
            unevaluated: 0,
            in_extension: false,
            designated_records: FxHashSet::default(),
            wanted_alignments: FxHashMap::default(),
            measuring: Measuring::Never,
            va_list: Type::ERROR,
            subjects: Subjects::default(),
            cast_types: Vec::new(),
            suggestions_left: Cell::new(50),
        }
    }

    pub(super) fn at_least(&self, standard: Standard) -> bool {
        self.options.dialect.at_least(standard)
    }

    /// What `_Alignof` gives here. A vector that is wider than the processor's is laid out at a multiple
    /// of its size, but need not lie at one.
    pub(super) fn required_align(&self, ty: Type) -> u32 {
        let (align, target) = (self.types.align_of(ty), self.types.target);
        if align <= Target::MAX_ALIGN || self.types.has_asked_align(ty) {
            return align;
        }
        let own = |function| self.symbols.details(function).features;
        let features =
            self.body.function.map_or(self.overrides.features, own).unwrap_or(target.features);
        align.min(Target { features, ..target }.biggest_align())
    }

    pub(super) fn text(&self, name: Name) -> &str {
        self.pp.names.text(name)
    }

    /// A type as messages spell it, with its quotes.
    pub(super) fn quote(&self, ty: Type) -> String {
        self.types.quote(ty, &self.pp.names)
    }

    pub(super) fn quote_type_of(&self, expr: ExprId) -> String {
        self.quote(self.ty(expr))
    }

    #[inline]
    pub(super) fn lookup(&self, name: Name) -> Option<&Binding> {
        self.scopes.ordinary(name, &self.pp.names)
    }

    #[inline]
    pub(super) fn bind(&mut self, name: Name, loc: Loc, entity: Entity) {
        self.scopes.bind(name, loc, entity, &mut self.pp.names);
    }

    #[inline]
    pub(super) fn leave_scopes_to(&mut self, depth: usize) {
        self.scopes.leave_to(depth, &mut self.pp.names);
    }

    pub(super) fn object_symbol(&mut self, symbol: SymbolId) -> ir::SymbolId {
        self.symbols.object_symbol(symbol, &self.pp.names, self.unit)
    }

    #[inline]
    pub(super) fn ty(&self, expr: ExprId) -> Type {
        self.tree[expr].ty
    }

    #[inline]
    pub(super) fn kind_of(&self, expr: ExprId) -> Kind {
        self.types.kind(self.ty(expr))
    }

    #[inline]
    pub(super) fn node(&mut self, kind: ExprKind, ty: Type, loc: Loc) -> ExprId {
        self.tree.add(Expr { kind, ty, loc, span: (loc, loc) })
    }

    /// A node that the source does not spell, at the place of `operand`.
    #[inline]
    pub(super) fn implicit(&mut self, kind: ExprKind, ty: Type, operand: ExprId) -> ExprId {
        self.tree.add(Expr { kind, ty, ..self.tree[operand] })
    }

    pub(super) fn error_node(&mut self, loc: Loc) -> ExprId {
        self.node(ExprKind::Error, Type::ERROR, loc)
    }

    /// See [`reject`].
    #[cold]
    pub(super) fn reject(&mut self, loc: Loc, operands: &[ExprId], message: String) -> ExprId {
        if !operands.iter().any(|&operand| self.kind_of(operand) == Kind::Error) {
            let diagnostic = self.pp.diagnostics.error(loc, message);
            for &operand in operands {
                let (first, last) = self.tree[operand].span;
                diagnostic.range(first, last);
            }
        }
        self.error_node(loc)
    }

    /// The value of a folded integer, pointer or real floating constant.
    #[inline]
    pub(super) fn constant(&self, expr: ExprId) -> Option<Bits> {
        match self.tree[expr].kind {
            ExprKind::Constant(bits) => {
                let is_negative = (bits as i64) < 0
                    && self.types.integer(self.ty(expr)).is_some_and(|int| int.signed);
                Some(if is_negative { bits as i64 as Bits } else { bits.into() })
            }
            ExprKind::Wide(id) => Some(self.tree[id].0),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn constant_kind(&mut self, bits: Bits, ty: Type) -> ExprKind {
        if self.types.size_of(ty) == 16 {
            ExprKind::Wide(self.tree.add(Wide(bits)))
        } else {
            ExprKind::Constant(bits as u64)
        }
    }

    pub(super) fn constant_node(&mut self, bits: Bits, ty: Type, loc: Loc) -> ExprId {
        let kind = self.constant_kind(bits, ty);
        self.node(kind, ty, loc)
    }

    pub(super) fn size_node(&mut self, size: u64, loc: Loc) -> ExprId {
        self.node(ExprKind::Constant(size), self.types.size_t(), loc)
    }

    /// An unnamed local of the current block.
    pub(super) fn temporary(&mut self, ty: Type, loc: Loc) -> LocalId {
        let local = self.tree.add(Local::new(None, ty, loc));
        self.body.add_local(local);
        local
    }

    pub(super) fn local_node(&mut self, local: LocalId, loc: Loc) -> ExprId {
        self.node(ExprKind::Local(local), self.tree[local].ty, loc)
    }

    /// The end of a message that offers the candidate most like `name`, if any is close.
    #[cold]
    pub(super) fn suggest(&self, name: Name, candidates: impl Iterator<Item = Name>) -> String {
        const LONGEST: usize = 100;
        let wrong = self.text(name);
        let limit = wrong.len() / 3;
        if limit == 0
            || wrong.len() > LONGEST
            || self.suggestions_left.replace(self.suggestions_left.get().saturating_sub(1)) == 0
        {
            return String::new();
        }
        let close = candidates
            .map(|candidate| self.text(candidate))
            .filter(|text| text.len().abs_diff(wrong.len()) <= limit);
        let rated = close.map(|text| (strsim::osa_distance(wrong, text), text));
        match rated
            .filter(|&(distance, _)| (1..=limit).contains(&distance))
            .min_by_key(|&(distance, _)| distance)
        {
            Some((_, text)) => format!("; did you mean '{text}'?"),
            None => String::new(),
        }
    }
}
