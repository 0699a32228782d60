//! The attributes and pragmas `optimize` and `target`, which change how single functions are compiled.

use rustc_hash::FxHashMap;

use crate::front::Refusal;
use crate::front::context::{Context, error, warning};
use crate::front::symbols::{Marks, SymbolFlags, SymbolId};
use crate::preprocess::FunctionOptions;
use crate::source::{Loc, Name};
use crate::target::{Arch, Features, Settings, StackProtector, optimize_options};

/// The settings that are not the command line's.
#[derive(Default)]
pub(in crate::front) struct Overrides {
    /// For the functions that are declared from here on.
    by_pragma: Option<Settings>,
    pub(in crate::front) features: Option<Features>,
    pub(super) functions: FxHashMap<SymbolId, Settings>,
}

/// The settings that `function` is compiled with.
#[inline]
pub(in crate::front) fn of(cx: &Context, function: SymbolId) -> Settings {
    let mut settings = *cx.overrides.functions.get(&function).unwrap_or(&cx.options.settings);
    if settings.stack_protector == StackProtector::Off {
        return settings;
    }
    if cx.symbols[function].is(SymbolFlags::NO_STACK_PROTECTOR) {
        settings.stack_protector = StackProtector::Off;
    } else if cx.symbols.details(function).marks.contains(Marks::STACK_PROTECT) {
        settings.stack_protector = StackProtector::All;
    }
    settings
}

/// Follows `#pragma GCC optimize`, `target`, `pop_options` or `reset_options`.
pub(in crate::front) fn pragma(cx: &mut Context, options: FunctionOptions, loc: Loc) {
    let mut settings = cx.options.settings;
    options.optimize.inspect(|&text| optimize(cx, &mut settings, text, loc));
    options.target.inspect(|&text| machine(cx, &mut settings, text, loc));
    cx.overrides.by_pragma = Some(settings).filter(|settings| *settings != cx.options.settings);
    cx.overrides.features = options.features;
}

/// Gives a function that is being declared what the pragmas ask for, unless it has its own.
#[inline]
pub(super) fn inherit(cx: &mut Context, function: SymbolId) {
    if let Some(settings) = cx.overrides.by_pragma {
        cx.overrides.functions.entry(function).or_insert(settings);
    }
}

/// Like [`inherit`], for the processor's features of a function that is being defined.
pub(super) fn inherit_features(cx: &mut Context, function: SymbolId) {
    if let Some(features) = cx.overrides.features {
        cx.symbols.details_mut(function).features.get_or_insert(features);
    }
}

pub(super) fn optimize_attribute(cx: &mut Context, function: SymbolId, text: Name, loc: Loc) {
    change(cx, function, |cx, settings| optimize(cx, settings, text, loc));
}

pub(super) fn target_attribute(cx: &mut Context, function: SymbolId, text: Name, loc: Loc) {
    if cx.types.target.arch != Arch::X86_64 {
        return change(cx, function, |cx, settings| machine(cx, settings, text, loc));
    }
    let known = cx.symbols.details(function).features.or(cx.overrides.features);
    match known.unwrap_or(cx.types.target.features).with_target(cx.text(text)) {
        Ok(features) => cx.symbols.details_mut(function).features = Some(features),
        Err(message) => _ = error!(cx, loc, "{message}"),
    }
}

fn change(cx: &mut Context, function: SymbolId, apply: impl FnOnce(&mut Context, &mut Settings)) {
    let mut settings = *cx.overrides.functions.get(&function).unwrap_or(&cx.options.settings);
    apply(cx, &mut settings);
    cx.overrides.functions.insert(function, settings);
}

fn adjust(cx: &Context, settings: &mut Settings, option: &str) -> Result<(), Refusal> {
    cx.options.adjust.map_or(Ok(()), |adjust| adjust(settings, cx.types.target, option))
}

fn optimize(cx: &mut Context, settings: &mut Settings, text: Name, loc: Loc) {
    for option in Vec::from_iter(optimize_options(cx.text(text))) {
        let is_machine = option.starts_with("-m");
        match if is_machine { Err(Refusal::Misplaced) } else { adjust(cx, settings, &option) } {
            Ok(()) => {}
            Err(Refusal::Misplaced) => {
                warning!(
                    cx,
                    Attributes,
                    loc,
                    "'optimize' does not take '{option}', and ignores it"
                );
            }
            Err(Refusal::Unsupported) => {
                _ = error!(cx, loc, "rcc does not support '{option}' here")
            }
        }
    }
}

/// The words of `target` on a processor whose features rcc does not choose among.
fn machine(cx: &mut Context, settings: &mut Settings, text: Name, loc: Loc) {
    for word in Vec::from_iter(cx.text(text).split(',').map(str::to_owned)) {
        // A list of extensions may stand without the architecture that it extends.
        let option = if word.starts_with('+') {
            format!("-march=armv8-a{word}")
        } else {
            format!("-m{word}")
        };
        if adjust(cx, settings, &option).is_err() {
            error!(cx, loc, "the target '{word}' is not supported for {}", cx.types.target.triple);
        }
    }
}
