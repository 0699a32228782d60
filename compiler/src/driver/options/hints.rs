//! The options of gcc that have no row in the table: hints, which are ignored, and those refused.
//!
//! A hint tunes an optimiser or a message that rcc does not have, grants a freedom that rcc does not
//! take, or asks for what rcc always does. An option that would change a program's meaning is never
//! a hint.

use crate::driver::command::Goal;
use crate::driver::{Command, Failure};
use crate::target::Arch;

/// Whole options. A last `*` stands for any text.
const OPTIONS: &str = "\
    -pipe -no-canonical-prefixes -shared-libgcc \
    -mtune=* -mcmodel=small -mvzeroupper -mno-vzeroupper -mprefer-avx128 \
    -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer \
    -fsigned-bitfields -fdollars-in-identifiers -fexcess-precision=* -finput-charset=UTF-8 \
    -finput-charset=utf-8 -fexec-charset=UTF-8 -fexec-charset=utf-8 -static-libstdc++ -pass-exit-codes \
    -fzero-initialized-in-bss -fasm -fextended-identifiers -fstrict-flex-arrays=0 \
    -ftrivial-auto-var-init=uninitialized -fzero-call-used-regs=skip -fstack-check=no -finline-limit-* \
    -fdiagnostics-format=text -fopt-info* -Wanalyzer-* -mtls-dialect=* -mieee-fp -malign-data=* \
    -maccumulate-outgoing-args -mpreferred-stack-boundary=4 -fopenmp-simd -nostdinc++";

/// Whole options that ask for what rcc always does on one processor, or allow more than it uses.
fn for_processor(arch: Arch) -> &'static str {
    match arch {
        Arch::X86_64 => "-m64 -mfpmath=sse",
        Arch::Aarch64 => {
            "\
            -march=armv8* -march=armv9* -march=native -mcpu=* -mabi=lp64 -mlittle-endian \
            -moutline-atomics -mno-outline-atomics -mno-strict-align -mtls-dialect=desc"
        }
        Arch::PowerPc => {
            "-m32 -mcpu=powerpc -mbig-endian -mhard-float -msecure-plt -mlong-double-128"
        }
    }
}

/// The options that would change the program, and that rcc does not implement.
const UNSUPPORTED: &str = "\
    -m16 -m32 -m64 -mx32 -mabi=* -mcmodel=* -mfpmath=* -msoft-float -mlong-double-* -mms-bitfields \
    -mgeneral-regs-only -p -pg --coverage -fprofile-* -ftest-coverage -finstrument-functions \
    -fsanitize* -ftrapv -fstrict-flex-arrays* -fopenmp -fopenacc -fshort-wchar \
    -funsigned-bitfields -fsingle-precision-constant -fnon-call-exceptions -fsplit-stack \
    -fstack-check* -ftrivial-auto-var-init=* -fzero-call-used-regs=* -finput-charset=* \
    -fexec-charset=* -fwide-exec-charset=* -traditional* -save-temps* -fstack-usage \
    -fstack-protector-explicit -fharden* -ffixed-* -fcall-saved-* -fcall-used-* -fplan9-extensions \
    -fpcc-struct-return -fleading-underscore -fkeep-inline-functions -fkeep-static-functions";

/// What may follow `-f` or `-fno-`, with or without a value.
const TUNING: &str = "\
    aggressive-loop-optimizations align-functions align-jumps align-labels align-loops \
    associative-math auto-inc-dec branch-count-reg caller-saves code-hoisting \
    combine-stack-adjustments conserve-stack cprop-registers crossjumping cse-follow-jumps \
    cx-limited-range dce defer-pop delete-null-pointer-checks devirtualize dse early-inlining \
    expensive-optimizations fast-math fat-lto-objects finite-loops finite-math-only float-store \
    forward-propagate fp-contract function-cse gcse gcse-after-reload gcse-las gcse-lm gcse-sm \
    graphite graphite-identity guess-branch-probability if-conversion if-conversion2 \
    indirect-inlining inline-functions inline-functions-called-once inline-limit \
    inline-small-functions ipa-cp ipa-cp-clone ipa-icf ipa-pta ipa-pure-const ipa-ra ipa-sra \
    ira-loop-pressure isolate-erroneous-paths-dereference ivopts jump-tables lifetime-dse \
    loop-block loop-interchange loop-nest-optimize loop-strip-mine lto lto-partition math-errno \
    merge-all-constants merge-constants modulo-sched move-loop-invariants \
    optimize-strlen partial-inlining peel-loops peephole peephole2 predictive-commoning \
    prefetch-loop-arrays reciprocal-math rename-registers reorder-blocks \
    reorder-blocks-and-partition reorder-functions rerun-cse-after-loop \
    sched-pressure schedule-insns schedule-insns2 semantic-interposition shrink-wrap \
    signed-zeros split-loops split-paths split-wide-types stack-reuse \
    store-merging strength-reduce strict-aliasing strict-overflow thread-jumps \
    toplevel-reorder tracer trapping-math tree-ccp tree-ch tree-dce tree-dominator-opts tree-dse \
    tree-fre tree-loop-distribute-patterns tree-loop-distribution tree-loop-if-convert \
    tree-loop-im tree-loop-ivcanon tree-loop-optimize tree-loop-vectorize tree-pre tree-pta \
    tree-reassoc tree-sink tree-slp-vectorize tree-sra tree-switch-conversion tree-tail-merge \
    tree-ter tree-vectorize tree-vrp unit-at-a-time unroll-all-loops unroll-loops \
    unsafe-loop-optimizations unsafe-math-optimizations unswitch-loops use-linker-plugin \
    variable-expansion-in-unroller vect-cost-model web whole-program analyzer \
    asynchronous-unwind-tables debug-types-section diagnostics-show-caret diagnostics-show-labels \
    diagnostics-show-line-numbers diagnostics-show-location diagnostics-show-option \
    diagnostics-plain-output diagnostics-urls dwarf2-cfi-asm eliminate-unused-debug-symbols \
    eliminate-unused-debug-types ident message-length pch-deps pch-preprocess random-seed \
    show-column tabstop track-macro-expansion unwind-tables var-tracking var-tracking-assignments \
    verbose-asm working-directory \
    allow-store-data-races bit-tests canonical-system-headers compare-elim cse-skip-blocks \
    cx-fortran-rules delayed-branch devirtualize-at-ltrans devirtualize-speculatively force-addr \
    gnu-unique hoist-adjacent-loads inline-atomics ipa-bit-cp ipa-modref ipa-reference ipa-vrp \
    ira-hoist-pressure keep-static-consts lax-vector-conversions live-range-shrinkage \
    loop-unroll-and-jam merge-debug-strings printf-return-value ree regmove sched-interblock \
    sched-spec section-anchors split-ivs-in-unroller ssa-phiopt strict-volatile-bitfields \
    tree-coalesce-vars tree-copy-prop tree-forwprop tree-loop-linear tree-partial-pre tree-slsr \
    plt record-gcc-switches wrapv wrapv-pointer";

/// What may follow `-f`, `-fno-` or `-W` for C++ alone. Projects in both languages often pass these to
/// both compilers.
const FOR_CXX: &str = "\
    access-control aligned-new char8_t concepts constexpr-depth coroutines elide-constructors \
    enforce-eh-specs gnu-keywords implicit-templates operator-names permissive rtti \
    sized-deallocation strict-enums template-backtrace-limit template-depth threadsafe-statics \
    use-cxa-atexit visibility-inlines-hidden \
    c++11-compat c++14-compat c++17-compat c++20-compat catch-value class-memaccess \
    conversion-null ctor-dtor-privacy delete-non-virtual-dtor deprecated-copy effc++ extra-semi \
    invalid-offsetof mismatched-tags noexcept non-virtual-dtor old-style-cast overloaded-virtual \
    pessimizing-move redundant-move register reorder sign-promo strict-null-sentinel suggest-override";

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

/// Accepts an option that has no row in the table, if it is a hint.
pub(super) fn accept(command: &mut Command, option: &str) -> Result<(), Failure> {
    let tuning = option.strip_prefix("-fno-").or(option.strip_prefix("-f"));
    let declined = option.strip_prefix("-fno-").map(|name| format!("-f{name}"));
    let is_hint = matches_any(OPTIONS, option)
        || matches_any(for_processor(command.target.arch), option) && !option.contains("+nofp")
        || tuning.is_some_and(|name| is_listed(TUNING, name))
        || declined.is_some_and(|option| matches_any(UNSUPPORTED, &option));
    if is_hint {
        Ok(())
    } else if tuning.or(option.strip_prefix("-W")).is_some_and(|name| is_listed(FOR_CXX, name)) {
        command.foreign_options.push(option.to_owned());
        Ok(())
    } else if matches_any(UNSUPPORTED, option) {
        Err(format!("rcc does not support '{option}'").into())
    } else {
        Err(super::unknown(option))
    }
}

/// CMake and Meson take gcc's wording to mean that a probe for the option has failed.
pub(super) fn warn_of_foreign_options(command: &Command) {
    if command.diagnostics.silent {
        return;
    }
    for option in &command.foreign_options {
        eprintln!(
            "rcc: warning: command-line option '{option}' is valid for C++/ObjC++ but not for C"
        );
    }
    let compiles = command.sources().any(|source| !source.language.is_assembly());
    if compiles && command.goal >= Goal::Check && !command.unchecked_errors.is_empty() {
        eprintln!("rcc: note: rcc has no check for {}", command.unchecked_errors.join(", "));
    }
}

/// Whether gcc knows what follows `-W`.
pub(super) fn is_warning(name: &str) -> bool {
    is_listed(WARNINGS, name)
}

fn is_listed(names: &str, option: &str) -> bool {
    let name = option.split_once('=').map_or(option, |(name, _)| name);
    names.split(' ').any(|known| known == name)
}

fn matches_any(patterns: &str, option: &str) -> bool {
    patterns.split(' ').any(|pattern| match pattern.strip_suffix('*') {
        Some(prefix) => option.starts_with(prefix),
        None => option == pattern,
    })
}
