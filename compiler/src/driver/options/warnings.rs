//! The `-W` options, of which gcc knows more than rcc has warnings for.

use std::ffi::OsStr;

use super::unlisted;
use crate::driver::command::Goal;
use crate::driver::{Command, Failure};
use crate::output::tell;

/// gcc's warnings for C, with or without a value.
const WARNINGS: &str = "\
    abi absolute-value address address-of-packed-member aggregate-return \
    aggressive-loop-optimizations alloc-size alloc-size-larger-than alloc-zero alloca \
    alloca-larger-than arith-conversion array-bounds array-compare array-parameter \
    attribute-alias attribute-warning attributes bad-function-cast bidi-chars bool-compare \
    bool-operation builtin-declaration-mismatch builtin-macro-redefined c++-compat c11-c23-compat \
    c11-c2x-compat c90-c99-compat c99-c11-compat calloc-transposed-args cannot-profile cast-align \
    cast-function-type cast-qual char-subscripts clobbered comment comments conversion \
    coverage-invalid-line-number coverage-mismatch cpp dangling-else dangling-pointer date-time \
    declaration-after-statement declaration-missing-parameter-type deprecated \
    deprecated-declarations designated-init disabled-optimization discarded-array-qualifiers \
    discarded-qualifiers div-by-zero double-promotion duplicate-decl-specifier \
    duplicated-branches duplicated-cond empty-body endif-labels enum-compare enum-conversion \
    enum-int-mismatch expansion-to-defined flex-array-member-not-at-end float-conversion \
    float-equal format format-contains-nul format-diag format-extra-args format-nonliteral \
    format-overflow format-security format-signedness format-truncation format-y2k \
    format-zero-length frame-address frame-larger-than free-nonheap-object hardened header-guard \
    if-not-aligned ignored-attributes ignored-qualifiers implicit implicit-fallthrough \
    implicit-function-declaration implicit-int incompatible-pointer-types infinite-recursion \
    init-self inline int-conversion int-in-bool-context int-to-pointer-cast invalid-memory-model \
    invalid-pch invalid-utf8 jump-misses-init larger-than logical-not-parentheses logical-op \
    long-long lto-type-mismatch main maybe-uninitialized memset-elt-size memset-transposed-args \
    misleading-indentation mismatched-dealloc missing-attributes missing-braces \
    missing-declarations missing-field-initializers missing-format-attribute missing-include-dirs \
    missing-noreturn missing-parameter-type missing-profile missing-prototypes \
    missing-variable-declarations multichar multistatement-macros narrowing nested-externs \
    nonnull nonnull-compare normalized null-dereference odr old-style-declaration \
    old-style-definition openacc-parallelism openmp-simd overflow overlength-strings \
    override-init override-init-side-effects packed packed-bitfield-compat packed-not-aligned \
    padded parentheses pedantic pointer-arith pointer-compare pointer-sign pointer-to-int-cast \
    pragmas prio-ctor-dtor psabi redundant-decls restrict return-local-addr return-type \
    scalar-storage-order sequence-point shadow shadow-compatible-local shadow-local \
    shift-count-negative shift-count-overflow shift-negative-value shift-overflow sign-compare \
    sign-conversion sizeof-array-argument sizeof-array-div sizeof-pointer-div \
    sizeof-pointer-memaccess stack-protector stack-usage strict-aliasing strict-flex-arrays \
    strict-overflow strict-prototypes string-compare stringop-overflow stringop-overread \
    stringop-truncation suggest-attribute suggest-final-methods suggest-final-types switch \
    switch-bool switch-default switch-enum switch-outside-range switch-unreachable sync-nand \
    system-headers tautological-compare traditional traditional-conversion trampolines trigraphs \
    trivial-auto-var-init tsan type-limits undef uninitialized unknown-pragmas unreachable-code \
    unsafe-loop-optimizations unsuffixed-float-constants unterminated-string-initialization \
    unused unused-but-set-parameter unused-but-set-variable unused-const-variable unused-function \
    unused-label unused-local-typedefs unused-macros unused-parameter unused-result unused-value \
    unused-variable use-after-free useless-cast varargs variadic-macros \
    vector-operation-performance vla vla-larger-than vla-parameter volatile-register-var \
    write-strings xor-used-as-pow zero-as-null-pointer-constant zero-length-bounds";

/// Like gcc, takes any name after `-Wno-`, so that newer compilers' warnings can be turned off.
pub(super) fn option(command: &mut Command, option: &OsStr) -> Result<(), Failure> {
    let option = option.to_string_lossy();
    if command.diagnostics.apply(&option) {
        return Ok(());
    }
    if let Some(name) = option.strip_prefix("no-") {
        let name = format!("-W{}", name.strip_prefix("error=").unwrap_or(name));
        command.unchecked_errors.retain(|unchecked| *unchecked != name);
        return Ok(());
    }
    match option.strip_prefix("error=") {
        Some(name) if is_known(name) => {
            let name = format!("-W{name}");
            if !command.unchecked_errors.contains(&name) {
                command.unchecked_errors.push(name);
            }
            Ok(())
        }
        None if is_known(&option) => Ok(()),
        _ => unlisted::accept(command, &format!("-W{option}")),
    }
}

fn is_known(option: &str) -> bool {
    let name = option.split_once('=').map_or(option, |(name, _)| name);
    WARNINGS.split(' ').any(|known| known == name)
}

/// Says which options have no effect here.
///
/// CMake and Meson take gcc's wording to mean that a probe for the option has failed.
pub(super) fn report_idle_options(command: &Command) {
    if command.diagnostics.silent {
        return;
    }
    for option in &command.foreign_options {
        tell!("rcc: warning: command-line option '{option}' is valid for C++/ObjC++ but not for C");
    }
    let compiles = command.sources().any(|source| !source.language.is_assembly());
    if compiles && command.goal >= Goal::Check && !command.unchecked_errors.is_empty() {
        tell!("rcc: note: rcc has no check for {}", command.unchecked_errors.join(", "));
    }
}
