//! The syntax of C, by recursive descent: one function for each rule of the grammar.
//!
//! Parsing and checking are one pass. Each rule hands what it has read to [`super::check`], and gets
//! back a typed node. A syntax error unwinds to the enclosing block, record or file, which skips to
//! the end of the statement or declaration and goes on.

mod asm;
mod attribute;
mod builtin;
mod constants;
mod cursor;
mod declaration;
mod declarator;
mod definition;
mod expression;
mod initializer;
mod postfix;
mod specifier;
mod statement;
mod tag;

use rustc_hash::FxHashMap;

use self::declarator::Derivation;
use self::definition::SkippedBodies;
use super::ast::ExprId;
use super::check::attribute_names::Attribute;
use super::check::hindsight::Hindsight;
use super::check::{derive, late, linkage, pedantic};
use super::context::Context;
use super::emit::Emitter;
use super::program::Program;
use super::scopes::Entity;
use super::types::{Member, RecordId, Type};
use crate::source::{Loc, Name, Token, TokenKind};

/// A syntax error, which has been reported.
#[derive(Clone, Copy)]
struct SyntaxError;

type Parsed<T> = Result<T, SyntaxError>;

struct Parser<'a, 'unit> {
    cx: Context<'a, 'unit>,
    emitter: Emitter,
    token: Token,
    /// The place of the token before.
    previous: Loc,
    /// The token after the last stray one, where a syntax error has no other cause.
    after_stray: Option<Loc>,
    /// The tokens that come before the preprocessor's next, last first.
    ahead: Vec<Token>,
    /// How many constructs enclose this one.
    depth: u32,
    /// From `#pragma pack`: see [`crate::preprocess::Pragma::Pack`].
    pack: Option<u32>,
    /// What `aligned` has said of records that are not yet defined.
    forward_alignments: FxHashMap<RecordId, u32>,
    stacks: Stacks,
    /// What the parameter list of the latest function declarator at file scope has bound.
    parameter_scope: Vec<(Name, Loc, Entity)>,
    attribute_names: FxHashMap<Name, Attribute>,
    skipped: SkippedBodies,
}

/// The parts of the constructs that are being read. Each rule takes back what it pushed.
#[derive(Default)]
struct Stacks {
    arguments: Vec<ExprId>,
    derivations: Vec<Derivation>,
    parameter_types: Vec<Type>,
    members: Vec<Member>,
}

/// What a syntax error has to undo.
#[derive(Clone, Copy)]
struct Checkpoint {
    scope_depth: usize,
    unevaluated: u32,
    in_extension: bool,
    lengths: [usize; 5],
}

impl Parser<'_, '_> {
    fn checkpoint(&self) -> Checkpoint {
        let Stacks { arguments, derivations, parameter_types, members } = &self.stacks;
        Checkpoint {
            scope_depth: self.cx.scopes.depth(),
            unevaluated: self.cx.unevaluated,
            in_extension: self.cx.in_extension,
            lengths: [
                arguments.len(),
                derivations.len(),
                parameter_types.len(),
                members.len(),
                self.cx.pending_sizes.len(),
            ],
        }
    }

    /// Returns to `checkpoint` after a syntax error, and skips the rest of the statement or declaration.
    #[cold]
    fn recover(&mut self, checkpoint: Checkpoint) {
        self.restore(checkpoint);
        self.skip_statement();
    }

    fn restore(&mut self, checkpoint: Checkpoint) {
        let [arguments, derivations, parameter_types, members, pending_sizes] = checkpoint.lengths;
        self.stacks.arguments.truncate(arguments);
        self.stacks.derivations.truncate(derivations);
        self.stacks.parameter_types.truncate(parameter_types);
        self.stacks.members.truncate(members);
        self.cx.pending_sizes.truncate(pending_sizes);
        self.cx.leave_scopes_to(checkpoint.scope_depth);
        self.cx.unevaluated = checkpoint.unevaluated;
    }
}

/// Reads the whole unit, and adds its functions and data to the context's [`crate::ir::Unit`].
pub(super) fn translation_unit(mut cx: Context) -> Program {
    derive::declare_builtin_types(&mut cx);
    let mut p = Parser {
        emitter: Emitter::new(cx.types.target),
        cx,
        token: Token::default(),
        previous: Loc::NONE,
        after_stray: None,
        ahead: Vec::new(),
        depth: 0,
        pack: None,
        forward_alignments: FxHashMap::default(),
        stacks: Stacks::default(),
        parameter_scope: Vec::new(),
        attribute_names: FxHashMap::default(),
        skipped: SkippedBodies::default(),
    };
    p.advance();
    let checkpoint = p.checkpoint();
    if p.at(TokenKind::Eof) && !p.cx.pp.has_seen_pragma() {
        pedantic::extension(&mut p.cx, p.token.loc, "an empty translation unit");
    }
    while !p.at(TokenKind::Eof) {
        if declaration::external(&mut p).is_err() {
            p.recover(checkpoint);
        }
        definition::forget_tree(&mut p);
        p.cx.in_extension = false;
    }
    let go_header =
        if p.cx.options.go_header { constants::go_header(&mut p) } else { String::new() };
    late::use_alias_targets(&mut p.cx);
    definition::read_remaining_bodies(&mut p);
    p.emitter.finish(&mut p.cx);
    linkage::finish(&mut p.cx);
    let hindsight = Hindsight::of(&p.cx);
    let Context { types, symbols, subjects, cast_types, .. } = p.cx;
    Program { types, symbols, subjects, cast_types, go_header, hindsight }
}
