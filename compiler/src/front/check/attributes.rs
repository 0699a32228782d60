//! What the arguments of attributes mean, and what they do to a type.

use super::attribute_names::{Attribute, bare};
use super::builtin::literal_text;
use super::mode::{vector, with_mode};
use crate::front::ast::{ExprId, ExprKind};
use crate::front::constant::evaluate;
use crate::front::context::{Context, error, reject};
use crate::front::symbols::{Format, FormatStyle, Marks, Nonnull, SymbolFlags, SymbolId};
use crate::front::types::{Calling, Type};
use crate::ir::{Promises, Visibility};
use crate::source::{Loc, Name};
use crate::target::Target;

/// The largest alignment that ELF tools agree on.
const MAX_ALIGNMENT: i128 = 1 << 28;

/// The attributes of one declaration or type.
#[derive(Clone, Default)]
pub(in crate::front) struct Attributes {
    pub(in crate::front) flags: SymbolFlags,
    /// The strictest alignment that is asked for, or 0.
    pub(in crate::front) align: u32,
    pub(in crate::front) packed: bool,
    pub(in crate::front) transparent: bool,
    pub(in crate::front) format: Option<Format>,
    pub(in crate::front) nonnull: Nonnull,
    pub(in crate::front) promises: Promises,
    pub(in crate::front) rare: Option<Box<Rare>>,
}

/// The attributes that few declarations have, apart so that the others pay nothing for them.
#[derive(Clone, Default)]
pub(in crate::front) struct Rare {
    /// What `_Alignas` asks for, which has stricter rules than the attribute.
    alignas: Option<u32>,
    /// A type has the alignment that it is given last, and loses it (0) to `mode` or `vector_size`.
    type_align: Option<u32>,
    /// `packed` comes after `aligned`, and so does nothing to an enumeration.
    pub(super) is_packed_late: bool,
    mode: Option<(Name, Loc)>,
    vector_size: Option<(i128, Loc)>,
    calling: Option<(Calling, Loc)>,
    pub(in crate::front) marks: Marks,
    /// The options of all `optimize` attributes, with commas between them.
    pub(in crate::front) optimize: Option<Name>,
    pub(in crate::front) size_arguments: Option<[u16; 2]>,
    pub(in crate::front) accesses: Vec<[u8; 2]>,
    pub(in crate::front) section: Option<Name>,
    pub(in crate::front) visibility: Option<Visibility>,
    pub(in crate::front) alias: Option<Name>,
    pub(in crate::front) resolver: Option<Name>,
    /// Further names, each with a version after its `@`.
    pub(in crate::front) versions: Vec<Name>,
    /// With its priority, if it has one.
    pub(in crate::front) constructor: Option<Option<u16>>,
    pub(in crate::front) destructor: Option<Option<u16>>,
    pub(in crate::front) cleanup: Option<ExprId>,
    pub(in crate::front) target: Option<Name>,
    pub(in crate::front) call_error: Option<Name>,
    pub(in crate::front) call_warning: Option<Name>,
    pub(super) sentinel: Option<u16>,
    pub(in crate::front) fallthrough: Option<Loc>,
    pub(in crate::front) must_tail: Option<Loc>,
    pub(super) designated_init: bool,
    /// The number of `warn_if_not_aligned`, or 0.
    pub(super) wanted_align: u32,
}

/// An attribute as it is written.
pub(in crate::front) struct Written<'a> {
    pub(in crate::front) attribute: Attribute,
    pub(in crate::front) name: Name,
    pub(in crate::front) loc: Loc,
    pub(in crate::front) word: Option<Name>,
    /// Values.
    pub(in crate::front) arguments: &'a [ExprId],
}

impl Attributes {
    fn rare(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    /// Takes in an attribute that is more than a flag.
    pub(in crate::front) fn add(&mut self, cx: &mut Context, written: &Written) -> Option<()> {
        let loc = written.loc;
        match (written.attribute, written.word, written.arguments) {
            (Attribute::Packed, _, []) => {
                if self.align != 0 && !self.packed {
                    self.rare().is_packed_late = true;
                }
                self.packed = true
            }
            (Attribute::TransparentUnion, _, []) => self.transparent = true,
            (Attribute::Aligned, _, []) => self.add_aligned(Target::MAX_ALIGN),
            (Attribute::Aligned, _, &[align]) => self.add_aligned(alignment(cx, align)?),
            (Attribute::Mode, Some(mode), []) => {
                (self.rare().mode, self.rare().type_align) = (Some((mode, loc)), Some(0))
            }
            (Attribute::VectorSize, _, &[size]) => {
                self.rare().type_align = Some(0);
                self.rare().vector_size =
                    Some((evaluate::required_integer(cx, size, "vector size")?, loc));
            }
            (Attribute::Format, Some(style), &[string, first_value]) => {
                self.format = format(cx, style, string, first_value)
            }
            (Attribute::FormatArgument, _, &[string]) => {
                self.format = Some(Format {
                    style: FormatStyle::Translation,
                    string: position(cx, string)?,
                    first_value: 0,
                })
            }
            (Attribute::Version, _, &[name]) => {
                let name = text(cx, name)?;
                self.rare().versions.push(name);
            }
            (Attribute::Copy, _, &[model]) if let Some(model) = named_symbol(cx, model) => {
                self.copy(cx, model)
            }
            (Attribute::Section, _, &[name]) => self.rare().section = Some(text(cx, name)?),
            (Attribute::Visibility, _, &[name]) => {
                let name = text(cx, name)?;
                self.rare().visibility = Some(visibility(cx, name, loc)?);
            }
            (Attribute::TlsModel, _, &[name]) => {
                let name = text(cx, name)?;
                self.flags |= tls_model(cx, name, loc)?;
            }
            (Attribute::Alias, _, &[target]) => self.rare().alias = Some(text(cx, target)?),
            (Attribute::WeakReference, _, [] | [_]) => {
                self.flags |= SymbolFlags::WEAK_REFERENCE;
                self.rare().alias = Some(text(cx, *written.arguments.first()?)?);
            }
            (Attribute::Indirect, _, &[resolver]) => {
                self.rare().resolver = Some(text(cx, resolver)?)
            }
            (Attribute::Constructor, _, [] | [_]) => {
                self.rare().constructor = Some(priority(cx, written.arguments))
            }
            (Attribute::Destructor, _, [] | [_]) => {
                self.rare().destructor = Some(priority(cx, written.arguments))
            }
            (Attribute::Calling(calling), _, []) => self.rare().calling = Some((calling, loc)),
            (Attribute::Access, Some(_), [_]) => {}
            (Attribute::Access, Some(_), &[pointer, count]) => {
                let pair = [pointer, count].map(|it| u8::try_from(position(cx, it)?).ok());
                self.rare().accesses.push([pair[0]?, pair[1]?]);
            }
            (Attribute::Mark(mark), _, []) => self.rare().marks |= mark,
            (Attribute::NoIpa, _, []) => {
                self.flags |= SymbolFlags::NOINLINE;
                self.rare().marks |= Marks::OPAQUE;
            }
            (Attribute::MustTail, _, []) => self.rare().must_tail = Some(loc),
            (Attribute::Optimize, _, [_, ..]) => {
                let earlier = self.rare().optimize;
                self.rare().optimize = Some(optimize_text(cx, earlier, written.arguments)?);
            }
            (Attribute::AllocationSize, _, [_] | [_, _]) => {
                let factor = |cx: &mut Context, index| match written.arguments.get(index) {
                    Some(&argument) => position(cx, argument),
                    None => Some(0),
                };
                self.rare().size_arguments = Some([factor(cx, 0)?, factor(cx, 1)?]);
            }
            (Attribute::Cleanup, _, &[function]) => self.rare().cleanup = Some(function),
            (Attribute::Target, _, [_, ..]) => {
                self.rare().target = Some(joined_text(cx, written.arguments)?)
            }
            (Attribute::Sentinel, _, []) => self.rare().sentinel = Some(0),
            (Attribute::Sentinel, _, &[after]) => self.rare().sentinel = position(cx, after),
            (Attribute::Fallthrough, _, []) => self.rare().fallthrough = Some(loc),
            (Attribute::DesignatedInit, _, []) => self.rare().designated_init = true,
            (Attribute::WarnIfNotAligned, _, []) => self.rare().wanted_align = Target::MAX_ALIGN,
            (Attribute::WarnIfNotAligned, _, &[align]) => {
                self.rare().wanted_align = alignment(cx, align)?
            }
            (Attribute::CallWarning, _, &[message]) => {
                self.rare().call_warning = Some(text(cx, message)?)
            }
            (Attribute::CallError, _, &[message]) => {
                self.rare().call_error = Some(text(cx, message)?)
            }
            _ => {
                _ = error!(
                    cx,
                    loc,
                    "wrong arguments for the attribute '{}'",
                    bare(cx.text(written.name))
                )
            }
        }
        Some(())
    }

    /// Takes the attributes of `model` that say nothing about its linkage or inlining.
    fn copy(&mut self, cx: &Context, model: SymbolId) {
        let copied = SymbolFlags::NORETURN
            | SymbolFlags::RETURNS_TWICE
            | SymbolFlags::WARN_UNUSED_RESULT
            | SymbolFlags::KEEP
            | SymbolFlags::NO_STACK_PROTECTOR
            | SymbolFlags::REALIGNS_STACK;
        let details = cx.symbols.details(model);
        self.flags |= cx.symbols[model].flags & copied;
        self.promises |= cx.symbols[model].promises;
        self.add_aligned(details.align);
        self.format = self.format.or(details.format);
        let rare = self.rare();
        rare.section = rare.section.or(details.section);
        rare.marks |= details.marks & (Marks::NO_PLT | Marks::STACK_PROTECT);
        rare.size_arguments.get_or_insert(details.size_arguments);
    }

    /// Whether one of them means something only for a function or an object with static storage.
    pub(in crate::front) fn need_symbol(&self) -> bool {
        let names_place = |rare: &Rare| {
            rare.section.or(rare.alias).or(rare.resolver).is_some() || !rare.versions.is_empty()
        };
        self.flags.intersects(SymbolFlags::WEAK | SymbolFlags::WEAK_REFERENCE)
            || self.rare.as_deref().is_some_and(names_place)
    }

    pub(in crate::front) fn add_aligned(&mut self, align: u32) {
        if align != 0 {
            (self.align, self.rare().type_align) = (self.align.max(align), Some(align));
        }
    }

    /// Takes away the alignment that the attributes give to a type.
    #[inline]
    pub(in crate::front) fn take_type_align(&mut self) -> Option<u32> {
        self.rare.as_mut()?.type_align.take()
    }

    #[inline]
    pub(in crate::front) fn set_type_align(&mut self, align: Option<u32>) {
        if let Some(rare) = &mut self.rare {
            rare.type_align = align;
        }
    }

    /// The alignment that the attributes give to a type, or 0.
    pub(in crate::front) fn type_align(&self) -> u32 {
        self.rare.as_ref().and_then(|rare| rare.type_align).unwrap_or(0)
    }

    pub(in crate::front) fn alignas(&self) -> Option<u32> {
        self.rare.as_ref()?.alignas
    }

    pub(in crate::front) fn add_alignas(&mut self, align: u32) {
        self.align = self.align.max(align);
        self.rare().alignas = self.alignas().max(Some(align));
    }

    pub(in crate::front) fn only_alignas(&self) -> Self {
        let mut only = Self::default();
        self.alignas().into_iter().for_each(|align| only.add_alignas(align));
        only
    }

    /// Whether `_Alignas` asks for less than `ty` has (C11 6.7.5p4).
    pub(in crate::front) fn lower_alignment_of(&self, cx: &Context, ty: Type) -> bool {
        self.alignas().is_some_and(|align| (1..cx.required_align(ty)).contains(&align))
    }

    /// Applies `vector_size`, which changes the type that a declarator starts from.
    #[inline]
    pub(in crate::front) fn take_vector_size(&mut self, cx: &mut Context, element: Type) -> Type {
        match self.rare.as_mut().and_then(|rare| rare.vector_size.take()) {
            Some((size, loc)) => {
                let element = self.take_mode(cx, element);
                vector(cx, element, size, loc)
            }
            None => element,
        }
    }

    /// Applies `mode`, which changes the declared type.
    #[inline]
    pub(in crate::front) fn take_mode(&mut self, cx: &mut Context, ty: Type) -> Type {
        let mode = self.rare.as_mut().and_then(|rare| rare.mode.take());
        mode.map_or(ty, |(mode, loc)| Self::apply_mode(cx, ty, mode, loc))
    }

    /// Applies `go_abi0` or `nocf_check` to the declared type.
    #[inline]
    pub(in crate::front) fn take_convention(&mut self, cx: &mut Context, ty: Type) -> Type {
        let calling = self.rare.as_mut().and_then(|rare| rare.calling.take());
        calling.map_or(ty, |(calling, loc)| super::derive::with_calling(cx, ty, calling, loc))
    }

    #[cold]
    fn apply_mode(cx: &mut Context, ty: Type, mode: Name, loc: Loc) -> Type {
        let name = bare(cx.text(mode)).to_owned();
        with_mode(cx, ty, &name, loc).map(|changed| changed.with(ty.qualifiers())).unwrap_or_else(
            || {
                error!(cx, loc, "the mode '{name}' is not supported for {}", cx.quote(ty));
                Type::ERROR
            },
        )
    }
}

/// The value of an alignment; 0 asks for nothing.
pub(in crate::front) fn alignment(cx: &mut Context, expr: ExprId) -> Option<u32> {
    let align = evaluate::required_integer(cx, expr, "alignment")?;
    if !(0..=MAX_ALIGNMENT).contains(&align) || align.count_ones() > 1 {
        reject!(
            cx,
            cx.tree[expr].span.0,
            [expr],
            "an alignment must be a power of two, at most {MAX_ALIGNMENT}"
        );
        return None;
    }
    Some(align as u32)
}

pub(in crate::front) fn visibility(cx: &mut Context, name: Name, loc: Loc) -> Option<Visibility> {
    match cx.text(name) {
        "default" => Some(Visibility::Default),
        "hidden" => Some(Visibility::Hidden),
        "protected" => Some(Visibility::Protected),
        "internal" => Some(Visibility::Internal),
        other => {
            error!(
                cx,
                loc,
                "unknown visibility '{other}'; use 'default', 'hidden', 'protected' or 'internal'"
            );
            None
        }
    }
}

fn tls_model(cx: &mut Context, name: Name, loc: Loc) -> Option<SymbolFlags> {
    match cx.text(name) {
        "global-dynamic" | "local-dynamic" => Some(SymbolFlags::empty()),
        "initial-exec" | "local-exec" => Some(SymbolFlags::STATIC_TLS),
        other => {
            error!(cx, loc, "unknown model of thread-local storage '{other}'");
            None
        }
    }
}

fn text(cx: &mut Context, argument: ExprId) -> Option<Name> {
    joined_text(cx, &[argument])
}

/// String arguments, joined by commas.
fn joined_text(cx: &mut Context, arguments: &[ExprId]) -> Option<Name> {
    let mut pieces = Vec::new();
    for &argument in arguments {
        let Some(bytes) = literal_text(cx, argument) else {
            reject!(
                cx,
                cx.tree[argument].span.0,
                [argument],
                "this argument must be a string literal"
            );
            return None;
        };
        pieces.push(String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned());
    }
    Some(cx.pp.names.intern(&pieces.join(",")))
}

/// The `earlier` options of `optimize`, and then these. A number is a level.
fn optimize_text(cx: &mut Context, earlier: Option<Name>, arguments: &[ExprId]) -> Option<Name> {
    let mut pieces = Vec::from_iter(earlier.map(|name| cx.text(name).to_owned()));
    for &argument in arguments {
        pieces.push(match cx.constant(argument) {
            Some(level) => level.to_string(),
            None => text(cx, argument).map(|name| cx.text(name).to_owned())?,
        });
    }
    Some(cx.pp.names.intern(&pieces.join(",")))
}

fn priority(cx: &mut Context, arguments: &[ExprId]) -> Option<u16> {
    let &argument = arguments.first()?;
    let priority = u16::try_from(evaluate::required_integer(cx, argument, "priority")?).ok();
    if priority.is_none() {
        reject!(cx, cx.tree[argument].span.0, [argument], "a priority must be from 0 to 65535");
    }
    priority
}

fn format(cx: &mut Context, style: Name, string: ExprId, first_value: ExprId) -> Option<Format> {
    let style = match bare(cx.text(style)) {
        "printf" | "gnu_printf" => FormatStyle::Printf,
        "scanf" | "gnu_scanf" => FormatStyle::Scanf,
        _ => return None,
    };
    Some(Format { style, string: position(cx, string)?, first_value: position(cx, first_value)? })
}

fn position(cx: &mut Context, argument: ExprId) -> Option<u16> {
    u16::try_from(evaluate::required_integer(cx, argument, "argument position")?).ok()
}

fn named_symbol(cx: &Context, value: ExprId) -> Option<SymbolId> {
    let (ExprKind::Address(place) | ExprKind::Load(place)) = cx.tree[value].kind else {
        return None;
    };
    if let ExprKind::Global(symbol) = cx.tree[place].kind { Some(symbol) } else { None }
}
