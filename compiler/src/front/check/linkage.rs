//! Symbols with linkage (C11 6.2.2, 6.9.2): merging their declarations, both models of `inline`, and
//! what is settled when the unit ends.

use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::Rare;
use super::declare::{self, Declaration, Storage};
use super::hindsight::{self, Hindsight};
use super::late::{self, Late, postpone};
use super::{library, lint, pedantic, settings};
use crate::front::context::{Context, error, warning};
use crate::front::initializer::{self, Image};
use crate::front::scopes::Entity;
use crate::front::symbols::{Linkage, Marks, Symbol, SymbolFlags, SymbolId};
use crate::front::types::{Arity, Length, Type};
use crate::ir::{self, Binding, Item, Retention, Visibility};
use crate::source::{Loc, Name, Standard};

/// What is known about symbols beyond the scopes.
#[derive(Default)]
pub(in crate::front) struct Linker {
    /// The functions whose skipped bodies have turned out to be used.
    pub(in crate::front) wanted: Vec<SymbolId>,
    /// From `#pragma GCC visibility`.
    pub(in crate::front) visibility: Option<Visibility>,
    /// How many objects have a definition, tentative or not.
    pub(in crate::front) object_count: u32,
    /// The symbols that were first declared in a block.
    hidden: FxHashMap<Name, SymbolId>,
    /// The C library's functions that were called by their built-in names.
    library: FxHashMap<Name, SymbolId>,
    /// What pragmas have said about names that were not yet declared.
    weak_names: FxHashSet<Name>,
    link_names: FxHashMap<Name, Name>,
    pub(super) late: Vec<(SymbolId, Late, Loc)>,
    /// The symbols that were changed too late, and what an earlier translation knows of such.
    pub(super) revised: Vec<SymbolId>,
    pub(in crate::front) hindsight: Hindsight,
    /// The `always_inline` functions that were used before their definitions.
    pub(in crate::front) awaited: Vec<SymbolId>,
    /// Optimised code uses `printf` or a relative that writes to standard output.
    pub(super) prints: bool,
    /// Under `-pedantic`, the inline functions that use something static, and where.
    pub(super) static_in_inline: Vec<(SymbolId, Loc)>,
}

/// The symbol with linkage that `name` denotes in this unit, even if no declaration of it is visible.
#[inline]
pub(in crate::front) fn find(cx: &Context, name: Name) -> Option<SymbolId> {
    let visible =
        cx.scopes.shadow_chain(name, &cx.pp.names).find_map(|binding| match binding.entity {
            Entity::Symbol(symbol) if cx.symbols[symbol].linkage != Linkage::None => Some(symbol),
            _ => None,
        });
    visible.or_else(|| cx.linker.hidden.get(&name).copied())
}

/// A symbol that is declared for the first time.
pub(in crate::front) fn add(
    cx: &mut Context,
    name: Name,
    ty: Type,
    loc: Loc,
    linkage: Linkage,
) -> SymbolId {
    let mut symbol = Symbol::new(name, ty, loc, linkage);

    symbol.flags.set(SymbolFlags::WEAK, cx.linker.weak_names.contains(&name));
    let id = cx.symbols.add(symbol);
    if let Some(&link_name) = cx.linker.link_names.get(&name) {
        cx.symbols.details_mut(id).link_name = Some(link_name);
    }
    hindsight::foresee(cx, id);
    if !cx.scopes.at_file_scope() {
        cx.linker.hidden.insert(name, id);
    }
    id
}

/// The C library's function `name`, apart from any inline wrapper that a header puts in its place.
pub(super) fn library_function(
    cx: &mut Context,
    name: Name,
    loc: Loc,
    ty: impl FnOnce(&mut Context) -> Type,
) -> SymbolId {
    if let Some(&symbol) = cx.linker.library.get(&name) {
        return symbol;
    }
    let ty = ty(cx);
    let symbol = cx.symbols.add(Symbol::new(name, ty, loc, Linkage::External));
    cx.symbols.details_mut(symbol).marks |= Marks::SPELLED_BUILTIN;
    if let Some(link_name) =
        find(cx, name).and_then(|declared| cx.symbols.details(declared).link_name)
    {
        cx.symbols.details_mut(symbol).link_name = Some(link_name);
    }
    cx.linker.library.insert(name, symbol);
    symbol
}

/// Whether calling `id` does what the C library's function of its name does.
pub(super) fn is_from_library(cx: &Context, id: SymbolId) -> bool {
    let symbol = &cx.symbols[id];
    cx.symbols.details(id).marks.contains(Marks::SPELLED_BUILTIN)
        || (symbol.linkage == Linkage::External
            && !symbol.is(SymbolFlags::DEFINED)
            && cx.options.is_builtin(cx.text(symbol.name)))
}

/// Declares a function, or an object with linkage.
pub(in crate::front) fn declare(cx: &mut Context, declaration: &Declaration) -> SymbolId {
    let Declaration { name, loc, ty, storage, .. } = *declaration;
    let existing = find(cx, name).filter(|&existing| merge(cx, existing, declaration));
    let linkage = if storage == Storage::Static || declaration.has(SymbolFlags::CONSTEXPR) {
        Linkage::Internal
    } else {
        Linkage::External
    };
    if !cx.linker.link_names.is_empty() && !may_be_renamed(cx, declaration) {
        cx.linker.link_names.remove(&name);
    }
    let id = existing.unwrap_or_else(|| add(cx, name, ty, loc, linkage));
    match cx.scopes.ordinary_in_innermost(name, &cx.pp.names).map(|binding| binding.entity) {
        Some(Entity::Symbol(bound)) if bound == id => {}
        // After a conflict, the new declaration takes over.
        Some(Entity::Symbol(bound)) if cx.symbols[bound].linkage != Linkage::None => {
            cx.bind(name, loc, Entity::Symbol(id))
        }
        _ if declare::is_new_name(cx, name, loc) => cx.bind(name, loc, Entity::Symbol(id)),
        _ => {}
    }
    let is_function = cx.types.is_function(ty);
    if is_function {
        settings::inherit(cx, id);
    }
    if existing.is_none() {
        apply_attributes(cx, id, declaration);
    } else {
        // What was compiled for a strong symbol serves for a weak one that the unit defines.
        let is_alias = declaration.attributes.rare.as_ref().is_some_and(|it| it.alias.is_some());
        if (declaration.is_definition || is_alias) && declaration.has(SymbolFlags::WEAK) {
            cx.symbols[id].flags |= SymbolFlags::WEAK;
        }
        hindsight::revise(cx, id, |cx| apply_attributes(cx, id, declaration));
    }
    if is_function {
        note_inline(cx, id, declaration);
    } else if storage != Storage::Extern {
        note_tentative(cx, id);
    }
    id
}

/// Makes sure that an object gets a definition, and a place after those that have one.
pub(super) fn note_tentative(cx: &mut Context, id: SymbolId) {
    if !cx.symbols[id].is(SymbolFlags::TENTATIVE) {
        cx.symbols[id].flags |= SymbolFlags::TENTATIVE;
        cx.linker.object_count += 1;
        cx.symbols.details_mut(id).position = cx.linker.object_count;
    }
}

/// Whether an earlier `#pragma redefine_extname` applies to `declaration`, as gcc has it.
fn may_be_renamed(cx: &Context, declaration: &Declaration) -> bool {
    declaration.storage != Storage::Static
        && declaration.asm_label.is_none()
        && !(declaration.is_definition && cx.types.is_function(declaration.ty))
}

/// Adds what `declaration` says to an earlier symbol; reports a conflict instead if there is one.
fn merge(cx: &mut Context, id: SymbolId, declaration: &Declaration) -> bool {
    let (old, Declaration { name, loc, ty, storage, .. }) = (cx.symbols[id], declaration);
    let (name, loc, ty) = (*name, *loc, *ty);
    let is_function = cx.types.is_function(ty);
    let returns_nothing =
        cx.types.signature(ty).is_some_and(|signature| cx.types.is_void(signature.result));
    if old.is(SymbolFlags::IMPLICIT) && is_function && (returns_nothing || !returns_int(cx, old.ty))
    {
        if !cx.types.compatible(old.ty, ty) {
            warning!(
                cx,
                BuiltinDeclarationMismatch,
                loc,
                "'{}' conflicts with its implicit declaration",
                cx.text(name)
            )
            .note(old.loc, "the call is here");
        }
        cx.symbols[id].ty = ty;
    }
    let old = cx.symbols[id];
    let conflict = match (old.linkage, storage) {
        _ if !cx.types.compatible(old.ty, ty) && !completes_old_style(cx, old.ty, declaration) => {
            format!(
                "conflicting types for '{}': {}, but it was {}",
                cx.text(name),
                cx.quote(ty),
                cx.quote(old.ty)
            )
        }
        _ if let Some(defined) = cx.symbols.details(id).old_style
            && !cx.types.compatible(defined, ty) =>
        {
            format!(
                "conflicting types for '{}': {}, but its definition takes {}",
                cx.text(name),
                cx.quote(ty),
                cx.quote(defined)
            )
        }
        (Linkage::External, Storage::Static) if !is_replaceable(cx, &old) => {
            format!("static declaration of '{}' follows a non-static one", cx.text(name))
        }
        (Linkage::Internal, Storage::None)
            if !is_function && !declaration.has(SymbolFlags::CONSTEXPR) =>
        {
            format!("non-static declaration of '{}' follows a static one", cx.text(name))
        }
        _ if old.is(SymbolFlags::THREAD_LOCAL) != declaration.has(SymbolFlags::THREAD_LOCAL) => {
            format!("declarations of '{}' disagree on whether it is thread-local", cx.text(name))
        }
        _ if declaration.is_definition
            && old.is(SymbolFlags::DEFINED)
            && !is_replaceable(cx, &old) =>
        {
            format!("redefinition of '{}'", cx.text(name))
        }
        _ => {
            let symbol = &mut cx.symbols[id];
            symbol.ty = cx.types.composite(old.ty, ty);
            symbol.flags -= SymbolFlags::IMPLICIT;
            if *storage == Storage::Static {
                symbol.linkage = Linkage::Internal;
            }
            return true;
        }
    };
    error!(cx, loc, "{conflict}").note(old.loc, "previous declaration is here");
    false
}

fn returns_int(cx: &Context, function: Type) -> bool {
    cx.types.signature(function).is_some_and(|signature| {
        signature.result == Type::INT && cx.types.parameters(signature).is_empty()
    })
}

/// Whether `declaration` is a definition without a prototype, for which gcc lets an earlier one stand
/// even if it has narrow parameters. The parameters are compared when they are known.
fn completes_old_style(cx: &Context, old: Type, declaration: &Declaration) -> bool {
    cx.types.signature(old).zip(cx.types.signature(declaration.ty)).is_some_and(|(old, new)| {
        declaration.is_definition
            && new.arity == Arity::Unspecified
            && cx.types.compatible(old.result, new.result)
    })
}

pub(super) fn has_gnu_inline_model(cx: &Context, symbol: &Symbol) -> bool {
    cx.options.gnu89_inline || !cx.at_least(Standard::C99) || symbol.is(SymbolFlags::GNU_INLINE)
}

/// Whether a function's body is a GNU `extern inline` one, which a real definition may follow.
fn is_replaceable(cx: &Context, symbol: &Symbol) -> bool {
    symbol.is(SymbolFlags::INLINE_ONLY) && has_gnu_inline_model(cx, symbol)
}

/// Decides, again at each declaration, whether a function's body here is also its external definition:
/// by C11 6.7.4p7, or, in the GNU model, unless it is `extern inline`.
#[inline]
fn note_inline(cx: &mut Context, id: SymbolId, declaration: &Declaration) {
    let this = match (declaration.has(SymbolFlags::INLINE), declaration.storage) {
        _ if !cx.scopes.at_file_scope() => return,
        (false, _) => SymbolFlags::DECLARED_PLAIN,
        (true, Storage::Extern) => SymbolFlags::DECLARED_EXTERN_INLINE,
        (true, _) => SymbolFlags::DECLARED_BARE_INLINE,
    };
    cx.symbols[id].flags |= this;
    let symbol = cx.symbols[id];
    if !symbol.is(SymbolFlags::INLINE) {
        return;
    }
    let is_inline_only = if has_gnu_inline_model(cx, &symbol) {
        let is_extern_inline = if declaration.is_definition {
            this == SymbolFlags::DECLARED_EXTERN_INLINE
        } else {
            symbol.is(SymbolFlags::INLINE_ONLY)
        };
        is_extern_inline && !symbol.is(SymbolFlags::DECLARED_BARE_INLINE)
    } else {
        !symbol.is(SymbolFlags::DECLARED_PLAIN | SymbolFlags::DECLARED_EXTERN_INLINE)
    };
    cx.symbols[id]
        .flags
        .set(SymbolFlags::INLINE_ONLY, is_inline_only && symbol.linkage == Linkage::External);
}

#[inline]
pub(super) fn apply_attributes(cx: &mut Context, id: SymbolId, declaration: &Declaration) {
    let attributes = &declaration.attributes;
    cx.symbols[id].flags |= attributes.flags;
    cx.symbols[id].promises |= attributes.promises;
    cx.symbols[id].nonnull.0 |= attributes.nonnull.0;
    if attributes.align != 0 || attributes.format.is_some() {
        let details = cx.symbols.details_mut(id);
        details.align = details.align.max(attributes.align);
        details.format = attributes.format.or(details.format);
    }
    if let Some(label) = declaration.asm_label {
        set_link_name(cx, id, label, declaration.loc);
    }
    if let Some(rare) = &attributes.rare {
        apply_rare(cx, id, rare, declaration.loc);
    }
    cx.symbols[id].visibility = cx.symbols[id].visibility.or(cx.linker.visibility);
    if declaration.has(SymbolFlags::WEAK) && cx.symbols[id].linkage != Linkage::External {
        error!(
            cx,
            declaration.loc,
            "'{}' is weak, so it must have external linkage",
            cx.text(declaration.name)
        );
    }
}

fn set_link_name(cx: &mut Context, id: SymbolId, link_name: Name, loc: Loc) {
    if *cx.symbols.details_mut(id).link_name.get_or_insert(link_name) != link_name {
        let name = cx.symbols[id].name;
        warning!(cx, Pragmas, loc, "'{}' keeps the symbol name it was given first", cx.text(name));
    }
}

fn apply_rare(cx: &mut Context, id: SymbolId, rare: &Rare, loc: Loc) {
    if rare.section.zip(cx.symbols.details(id).section).is_some_and(|(new, old)| new != old) {
        error!(
            cx,
            loc,
            "an earlier declaration puts '{}' in another section",
            cx.text(cx.symbols[id].name)
        );
    }
    let is_run = rare.constructor.or(rare.destructor).is_some() || rare.resolver.is_some();
    if is_run && !cx.types.is_function(cx.symbols[id].ty) {
        error!(cx, loc, "'constructor', 'destructor' and 'ifunc' apply only to functions");
    }
    rare.versions.iter().for_each(|&name| postpone(cx, id, Late::Version(name), loc));
    if let Some(asked) = rare.visibility
        && *cx.symbols[id].visibility.get_or_insert(asked) != asked
    {
        let name = cx.symbols[id].name;
        warning!(
            cx,
            Attributes,
            loc,
            "'{}' keeps the visibility it was given first",
            cx.text(name)
        );
    }
    let details = cx.symbols.details_mut(id);
    details.section = rare.section.or(details.section);
    details.call_error = rare.call_error.or(details.call_error);
    details.call_warning = rare.call_warning.or(details.call_warning);
    details.sentinel = rare.sentinel.or(details.sentinel);
    details.marks |= rare.marks;
    details.accesses.iter_mut().zip(&rare.accesses).for_each(|(kept, &given)| *kept = given);
    details.size_arguments = rare.size_arguments.unwrap_or(details.size_arguments);
    rare.optimize.inspect(|&text| settings::optimize_attribute(cx, id, text, loc));
    rare.target.inspect(|&text| settings::target_attribute(cx, id, text, loc));

    if let Some(target) = rare.alias.filter(|_| cx.symbols[id].is(SymbolFlags::WEAK_REFERENCE)) {
        cx.symbols[id].linkage = Linkage::External;
        cx.symbols[id].flags |= SymbolFlags::WEAK;
        return set_link_name(cx, id, target, loc);
    }
    let late = [
        rare.alias.map(Late::Alias),
        rare.resolver.map(Late::Indirect),
        rare.constructor.map(Late::Constructor),
        rare.destructor.map(Late::Destructor),
    ];
    late.into_iter().flatten().for_each(|late| postpone(cx, id, late, loc));
}

/// `#pragma weak name` or `#pragma weak name = target`
pub(in crate::front) fn pragma_weak(cx: &mut Context, name: Name, target: Option<Name>, loc: Loc) {
    cx.linker.weak_names.insert(name);
    let declared = find(cx, name);
    if let Some(id) = declared {
        hindsight::revise(cx, id, |cx| cx.symbols[id].flags |= SymbolFlags::WEAK);
    }
    if let Some(target) = target {
        let id = declared.unwrap_or_else(|| add(cx, name, Type::VOID, loc, Linkage::External));
        postpone(cx, id, Late::Alias(target), loc);
    }
}

/// `#pragma redefine_extname name link_name`
pub(in crate::front) fn pragma_rename(cx: &mut Context, name: Name, link_name: Name, loc: Loc) {
    cx.linker.link_names.insert(name, link_name);
    if let Some(id) = find(cx, name).filter(|&id| cx.symbols[id].linkage == Linkage::External) {
        hindsight::revise(cx, id, |cx| set_link_name(cx, id, link_name, loc));
    }
}

/// Defines what is still tentative, and tells the unit all about each symbol.
pub(in crate::front) fn finish(cx: &mut Context) {
    if pedantic::is_on(cx) {
        pedantic::finish(cx);
    }
    for id in cx.symbols.ids() {
        let symbol = &cx.symbols[id];
        if symbol.is(SymbolFlags::TENTATIVE)
            && !symbol.is(SymbolFlags::DEFINED | SymbolFlags::WEAK_REFERENCE)
        {
            define_tentative(cx, id);
        }
        if cx.symbols[id].is(SymbolFlags::DEFINED) {
            lint::unused_symbol(cx, id);
        } else {
            lint::undefined_symbol(cx, id);
        }
    }
    late::add_items(cx);
    // Several symbols may share a name in the object; the one that knows most about it comes last.
    let mut emitted: Vec<_> =
        cx.symbols.ids().filter(|&id| cx.symbols.has_object_symbol(id)).collect();
    emitted.sort_by_key(|&id| {
        let symbol = &cx.symbols[id];
        let has_body = symbol.is(SymbolFlags::DEFINED);
        (
            !symbol.is(SymbolFlags::WEAK_REFERENCE),
            has_body,
            !symbol.is(SymbolFlags::INLINE_ONLY),
            symbol.visibility.is_some(),
            symbol.is(SymbolFlags::WEAK),
        )
    });
    for id in emitted {
        settle(cx, id);
    }
    if cx.options.settings.optimizes() || !cx.overrides.functions.is_empty() {
        library::offer_substitutes(cx);
    }
    if cx.pp.diagnostics.has_errors() {
        // Laying out the object would only delay the messages.
        for symbol in cx.unit.symbol_ids() {
            cx.unit.symbol_mut(symbol).retention = Retention::Never;
        }
    }
}

fn define_tentative(cx: &mut Context, id: SymbolId) {
    let symbol = cx.symbols[id];
    if let Some(array) = cx.types.array(symbol.ty).filter(|array| array.length == Length::Unknown) {
        if symbol.linkage == Linkage::Internal {
            pedantic::extension(cx, symbol.loc, "a static array whose length is never given");
        }
        cx.symbols[id].ty = cx.types.array_of(array.element, Length::Fixed(1));
    } else if !cx.types.is_complete(symbol.ty) {
        return declare::report_incomplete(cx, symbol.name, symbol.ty, symbol.loc);
    }
    let ty = cx.symbols[id].ty;
    let may_be_common = symbol.linkage == Linkage::External
        && !symbol.is(SymbolFlags::NO_COMMON | SymbolFlags::THREAD_LOCAL | SymbolFlags::WEAK)
        && cx.symbols.details(id).section.is_none()
        && !is_private_to_program(cx, id);
    if may_be_common && (cx.options.common || symbol.is(SymbolFlags::COMMON)) {
        cx.symbols[id].flags |= SymbolFlags::DEFINED | SymbolFlags::COMMON;
        let item = Item::Common {
            symbol: cx.object_symbol(id),
            size: cx.types.size_of(ty),
            align: placement(cx, id).align,
        };
        cx.unit.add(item);
    } else {
        initializer::define(cx, id, Image::default());
    }
}

/// Where the definition of a symbol goes.
pub(in crate::front) fn placement(cx: &Context, id: SymbolId) -> ir::Placement {
    let (details, ty) = (cx.symbols.details(id), cx.symbols[id].ty);
    let of_type = if cx.types.is_function(ty) { 0 } else { cx.types.align_of(ty) };
    let align = match (details.align, details.section) {
        (0, None) => of_type.max(cx.types.least_variable_align(ty)),
        (0, Some(_)) => of_type,
        (asked, _) => asked,
    };
    ir::Placement {
        section: details.section.map(|name| cx.text(name).as_bytes().into()),
        align,
        position: details.position,
    }
}

/// Whether `-fwhole-program` makes a symbol static.
fn is_private_to_program(cx: &Context, id: SymbolId) -> bool {
    cx.options.whole_program
        && cx.text(cx.symbols[id].name) != "main"
        && !cx.symbols[id].is(SymbolFlags::KEEP)
        && !cx.symbols.details(id).marks.contains(Marks::EXTERNALLY_VISIBLE)
}

/// Whether a static definition goes into the object even if nothing refers to it.
fn stays_unused(cx: &Context, id: SymbolId) -> bool {
    let symbol = cx.symbols[id];
    if symbol.is(SymbolFlags::KEEP) {
        true
    } else if symbol.is(SymbolFlags::INLINE | SymbolFlags::CONSTEXPR) {
        false
    } else if symbol.linkage == Linkage::None {
        cx.symbols.details(id).marks.contains(Marks::LASTING)
    } else if cx.types.is_function(symbol.ty) {
        let settings = settings::of(cx, id);
        !settings.optimizes() || settings.keeps_unused()
    } else {
        let mut element = symbol.ty;
        while let Some(array) = cx.types.array(element).filter(|_| !element.is_volatile()) {
            element = array.element;
        }
        element.is_volatile() || cx.options.settings.keeps_unused()
    }
}

/// Tells the unit what is known so far about a symbol, and gives its name there.
pub(in crate::front) fn settle(cx: &mut Context, id: SymbolId) -> ir::SymbolId {
    let symbol = cx.symbols[id];
    let is_defined = symbol.is(SymbolFlags::DEFINED) && !symbol.is(SymbolFlags::INLINE_ONLY);
    let is_local =
        is_defined && (symbol.linkage != Linkage::External || is_private_to_program(cx, id));
    let by_default = if is_defined { cx.options.visibility } else { Visibility::Default };
    let object = cx.object_symbol(id);
    *cx.unit.symbol_mut(object) = ir::Symbol {
        binding: match symbol.is(SymbolFlags::WEAK) {
            _ if is_local => Binding::Local,
            true => Binding::Weak,
            false => Binding::Global,
        },
        visibility: if is_local {
            Visibility::Default
        } else {
            symbol.visibility.unwrap_or(by_default)
        },
        is_thread_local: symbol.is(SymbolFlags::THREAD_LOCAL),
        retention: match symbol.is(SymbolFlags::INLINE_ONLY) {
            true => Retention::Never,
            false if is_local && !stays_unused(cx, id) => Retention::IfReferenced,
            false => Retention::Always,
        },
        size: cx.types.size_of_static(symbol.ty),
        without_newline: None,
        substitute: None,
    };
    object
}
