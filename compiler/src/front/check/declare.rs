//! Declarations (C11 6.7): what a declarator binds its name to, and what its initializer completes.

use std::num::NonZeroU32;

use super::attributes::Attributes;
use super::body::{self, Start};
use super::{access, alignment, call, derive, global_register, linkage, lint, pedantic, size, tag};
use crate::front::ast::{ExprId, Local, LocalId, StmtKind};
use crate::front::context::{Context, error, warning};
use crate::front::scopes::Entity;
use crate::front::symbols::{Linkage, Marks, Symbol, SymbolFlags, SymbolId};
use crate::front::types::{Kind, Qualifiers, Type};
use crate::source::{Loc, Name, Standard};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::front) enum Storage {
    #[default]
    None,
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

/// One declared name, with all that its specifiers and its declarator say.
pub(in crate::front) struct Declaration {
    pub(in crate::front) name: Name,
    pub(in crate::front) loc: Loc,
    pub(in crate::front) ty: Type,
    pub(in crate::front) storage: Storage,
    /// These include the flags of `inline`, `_Noreturn`, `_Thread_local` and `constexpr`.
    pub(in crate::front) attributes: Attributes,
    pub(in crate::front) asm_label: Option<Name>,
    /// An initializer or a body follows.
    pub(in crate::front) is_definition: bool,
}

impl Declaration {
    pub(in crate::front) fn has(&self, flags: SymbolFlags) -> bool {
        self.attributes.flags.intersects(flags)
    }
}

/// What an initializer would initialize.
#[derive(Clone, Copy)]
pub(in crate::front) enum Declared {
    Local(LocalId),
    Static(SymbolId),
    /// A typedef, a function, or something that was refused.
    Nothing,
}

pub(in crate::front) fn declare(cx: &mut Context, declaration: &mut Declaration) -> Declared {
    if declaration.has(SymbolFlags::CONSTEXPR) {
        declaration.ty = declaration.ty.with(Qualifiers::CONST);
    }
    if let Some(mistake) = mistake(cx, declaration) {
        error!(cx, declaration.loc, "'{}' {mistake}", cx.text(declaration.name));
        if cx.scopes.ordinary_in_innermost(declaration.name, &cx.pp.names).is_none() {
            cx.bind(declaration.name, declaration.loc, Entity::Undeclared);
        }
        return Declared::Nothing;
    }
    if declaration.has(SymbolFlags::INLINE) && !cx.types.is_function(declaration.ty) {
        warning!(cx, IgnoredSpecifier, declaration.loc, "'inline' applies only to functions");
    }
    match declaration.storage {
        Storage::Typedef => typedef(cx, declaration),
        _ if cx.types.is_function(declaration.ty) => _ = linkage::declare(cx, declaration),
        Storage::Register if cx.scopes.at_file_scope() => global_register::declare(cx, declaration),
        storage if storage == Storage::Extern || cx.scopes.at_file_scope() => {
            return Declared::Static(linkage::declare(cx, declaration));
        }
        storage if storage == Storage::Static || declaration.has(SymbolFlags::CONSTEXPR) => {
            return Declared::Static(block_static(cx, declaration));
        }
        _ => return Declared::Local(local(cx, declaration)),
    }
    Declared::Nothing
}

/// What is wrong with a declaration in itself, as the end of a sentence about its name.
#[inline]
fn mistake(cx: &Context, declaration: &Declaration) -> Option<&'static str> {
    let Declaration { ty, storage, is_definition, .. } = *declaration;
    let in_block = !cx.scopes.at_file_scope();
    let is_thread_local = declaration.has(SymbolFlags::THREAD_LOCAL);
    let attributes = &declaration.attributes;
    if (attributes.rare.is_some() || declaration.has(SymbolFlags::CONSTEXPR | SymbolFlags::WEAK))
        && let Some(mistake) = rare_mistake(cx, declaration)
    {
        return Some(mistake);
    }
    Some(match storage {
        Storage::Typedef if is_thread_local => "is a typedef, which cannot be thread-local",
        Storage::Typedef if is_definition => "is a typedef, which cannot have an initializer",
        Storage::Typedef => return None,
        _ if cx.types.is_function(ty) => match storage {
            _ if is_definition => "is a function, which cannot have an initializer",
            _ if is_thread_local => "is a function, which cannot be thread-local",
            Storage::Auto | Storage::Register => {
                "is a function, which cannot have this storage class"
            }
            Storage::Static if in_block => {
                "is declared 'static' in a block, which a function cannot be"
            }
            _ => return None,
        },
        Storage::Register if !in_block && declaration.asm_label.is_some() => {
            return global_register::mistake(cx, declaration);
        }
        Storage::Auto | Storage::Register if !in_block => {
            "cannot have this storage class at file scope"
        }
        Storage::Extern if in_block && is_definition => {
            "is declared 'extern' in a block, so it cannot have an initializer"
        }
        Storage::Extern if in_block && cx.types.is_variably_modified(ty) => {
            "has linkage, so its type cannot be variably modified"
        }
        Storage::Static if cx.types.has_variable_size(ty) => {
            "has static storage, so its size must be constant"
        }
        Storage::None | Storage::Auto | Storage::Register if in_block && is_thread_local => {
            "is thread-local, so it must be 'static' or 'extern' in a block"
        }
        _ => return None,
    })
}

/// The mistakes that take `constexpr`, `_Alignas` or an attribute.
fn rare_mistake(cx: &Context, declaration: &Declaration) -> Option<&'static str> {
    let Declaration { ty, storage, is_definition, ref attributes, .. } = *declaration;
    let is_object = storage != Storage::Typedef && !cx.types.is_function(ty);
    let is_constexpr = declaration.has(SymbolFlags::CONSTEXPR);
    let is_automatic = is_object
        && !cx.scopes.at_file_scope()
        && !matches!(storage, Storage::Static | Storage::Extern);
    Some(match storage {
        _ if is_constexpr && (!is_object || storage == Storage::Extern) => {
            "is no definition of an object, so it cannot be 'constexpr'"
        }
        _ if is_constexpr && !is_definition => "is 'constexpr', so it needs an initializer",
        _ if is_constexpr && ty.qualifiers() != Qualifiers::CONST => {
            "is 'constexpr', so it cannot be volatile, atomic or restricted"
        }
        _ if attributes.alignas().is_some() && (!is_object || storage == Storage::Register) => {
            "is no object in memory, so '_Alignas' cannot apply to it"
        }
        _ if attributes.lower_alignment_of(cx, ty) => {
            "cannot be aligned less strictly than its type by '_Alignas'"
        }
        _ if attributes.need_symbol() && (is_automatic || storage == Storage::Typedef) => {
            "has an attribute that applies only to functions and static objects"
        }
        _ => return None,
    })
}

/// Whether `name` is still free in the innermost scope; reports it if not.
#[inline]
pub(in crate::front) fn is_new_name(cx: &mut Context, name: Name, loc: Loc) -> bool {
    match cx.scopes.ordinary_in_innermost(name, &cx.pp.names) {
        Some(binding) if !matches!(binding.entity, Entity::Undeclared) => {
            let previous = binding.loc;
            error!(cx, loc, "redefinition of '{}'", cx.text(name))
                .note(previous, "previous declaration is here");
            false
        }
        _ => true,
    }
}

fn typedef(cx: &mut Context, declaration: &Declaration) {
    let Declaration { name, loc, ty, ref attributes, .. } = *declaration;
    let (ty, mut align) = (derive::nameable(cx, ty, loc), attributes.type_align());
    if let Some(&binding) = cx.scopes.ordinary_in_innermost(name, &cx.pp.names)
        && let Entity::Typedef(previous) = binding.entity
    {
        if !cx.types.compatible(previous, ty)
            || cx.types.is_complete(previous) != cx.types.is_complete(ty)
            || cx.types.is_variably_modified(ty)
        {
            let (new, old) = (
                cx.quote(ty),
                cx.quote(cx.types.alias(previous).map_or(previous, |alias| alias.of)),
            );
            error!(cx, loc, "typedef '{}' is redefined as {new}; it was {old}", cx.text(name))
                .note(binding.loc, "previous definition is here");
        }
        if !cx.pp.sources.is_in_system_header(cx.pp.sources.spelling_site(binding.loc)) {
            pedantic::since(cx, Standard::C11, loc, "repeating a typedef");
        }
        // A repetition can raise the alignment, but not lower it.
        if align == 0 && cx.types.has_asked_align(ty) {
            align = cx.types.align_of(ty);
        }
        if align == 0 {
            return;
        }
        align = align.max(cx.types.align_of(previous));
    } else if !is_new_name(cx, name, loc) {
        return;
    }
    if let (true, Kind::Record(id)) = (attributes.transparent, cx.types.kind(ty)) {
        tag::make_transparent(cx, id, loc);
    }
    if cx.types.is_variably_modified(ty) {
        cx.body.raise_barrier(loc, "the scope of a variably modified type");
    }
    lint::note_deprecated(cx, attributes, loc);
    let alias = cx.types.alias_of(ty, Some(name), NonZeroU32::new(align));
    alignment::note_wanted(cx, alias, attributes);
    cx.bind(name, loc, Entity::Typedef(alias));
}

/// `ty`, if an object that is being defined may have it: a complete type, or an array whose
/// initializer will give the length.
fn object_type(cx: &mut Context, declaration: &Declaration) -> Type {
    let ty = declaration.ty;
    if cx.types.is_complete(ty) || (declaration.is_definition && cx.types.is_array(ty)) {
        return ty;
    }
    report_incomplete(cx, declaration.name, ty, declaration.loc);
    Type::ERROR
}

#[cold]
pub(in crate::front) fn report_incomplete(cx: &mut Context, name: Name, ty: Type, loc: Loc) {
    error!(cx, loc, "variable '{}' has the incomplete type {}", cx.text(name), cx.quote(ty));
}

fn block_static(cx: &mut Context, declaration: &Declaration) -> SymbolId {
    let Declaration { name, loc, .. } = *declaration;
    let ty = object_type(cx, declaration);
    let symbol = cx.symbols.add(Symbol::new(name, ty, loc, Linkage::None));
    let is_inline = |function| cx.symbols[function].is(SymbolFlags::INLINE);
    let is_in_inline = cx.body.function.is_some_and(is_inline);
    if cx.settings.keeps_unused() && cx.body.function.is_some() && !is_in_inline {
        cx.symbols.details_mut(symbol).marks |= Marks::LASTING;
    }
    linkage::note_tentative(cx, symbol);
    linkage::apply_attributes(cx, symbol, declaration);
    if is_in_inline && cx.symbols[symbol].is(SymbolFlags::KEEP) {
        let flags = &mut cx.symbols[symbol].flags;
        *flags = (*flags - SymbolFlags::KEEP) | SymbolFlags::MAYBE_UNUSED;
        cx.symbols.details_mut(symbol).marks |= Marks::LASTS_WITH_FUNCTION;
    }
    cx.body.add_static(symbol);
    if is_new_name(cx, name, loc) {
        cx.bind(name, loc, Entity::Symbol(symbol));
    }
    symbol
}

fn local(cx: &mut Context, declaration: &Declaration) -> LocalId {
    let Declaration { name, loc, .. } = *declaration;
    let ty = object_type(cx, declaration);
    let declared_register = declaration.storage == Storage::Register;
    let local = cx.tree.add(Local {
        align: declaration.attributes.align,
        may_be_unused: declaration.has(SymbolFlags::MAYBE_UNUSED),
        declared_register,
        register: declaration.asm_label.filter(|_| declared_register),
        ..Local::new(Some(name), ty, loc)
    });
    cx.body.add_local(local);
    if is_new_name(cx, name, loc) {
        cx.bind(name, loc, Entity::Local(local));
    }
    if cx.types.is_variably_modified(ty) {
        cx.body.raise_barrier(loc, "the scope of a variably modified type");
    }
    if cx.types.has_variable_size(ty) {
        let (size, start) = (size::of_complete(cx, ty, loc), cx.body.start(loc));
        body::enter_guard(cx, local);
        body::add(cx, StmtKind::Allocate { local, size }, start);
    }
    local
}

/// Before C23, the first clause of a `for` may declare only automatic objects (C11 6.8.5p3).
pub(in crate::front) fn check_loop_declares_locals(cx: &mut Context) {
    let mut bindings = cx.scopes.innermost().iter();
    let other = bindings.find(|binding| match binding.entity {
        Entity::Symbol(symbol) => !cx.symbols[symbol].is(SymbolFlags::IMPLICIT),
        entity => matches!(entity, Entity::Typedef(ty) if !cx.types.is_error(ty)),
    });
    if let Some(&binding) = other.filter(|_| !cx.at_least(Standard::C23)) {
        error!(
            cx,
            binding.loc,
            "'{}' is declared in a 'for', so it must be an automatic variable",
            cx.text(binding.name)
        );
    }
}

/// Arranges for `function(&local)` to be called when the local's scope is left.
pub(in crate::front) fn add_cleanup(
    cx: &mut Context,
    declared: Declared,
    function: ExprId,
    start: Start,
) {
    let Declared::Local(local) = declared else {
        warning!(
            cx,
            Attributes,
            start.loc,
            "'cleanup' is ignored: it applies only to automatic variables"
        );
        return;
    };
    let place = cx.local_node(local, start.loc);
    let address = access::address_of(cx, place, start.loc);
    let call = call::call(cx, function, &mut [address], start.loc);
    (cx.tree[local].cleanup, cx.tree[local].may_be_unused) = (Some(call), true);
    if !cx.types.has_variable_size(cx.tree[local].ty) {
        body::enter_guard(cx, local);
        body::add(cx, StmtKind::Guard(local), start);
    }
}

/// A parameter in a prototype, whose array brackets may hold `qualifiers`.
#[inline]
pub(in crate::front) fn parameter(
    cx: &mut Context,
    name: Option<Name>,
    ty: Type,
    qualifiers: Qualifiers,
    loc: Loc,
) -> LocalId {
    let mut ty = derive::parameter_type(cx, ty).with(qualifiers);
    if cx.types.is_void(ty) {
        error!(
            cx,
            loc, "a parameter cannot have type 'void', unless it is the only one and has no name"
        );
        ty = Type::ERROR;
    }
    let local = cx.tree.add(Local::new(name, ty, loc));
    if let Some(name) = name.filter(|&name| is_new_name(cx, name, loc)) {
        cx.bind(name, loc, Entity::Local(local));
    }
    local
}
