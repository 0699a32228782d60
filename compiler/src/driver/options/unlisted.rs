//! The options of gcc that have no row of their own: those that rcc may ignore, each with the reason,
//! and those that it refuses.
//!
//! An option may be ignored only if that cannot change what a program does, its ABI, its protection or
//! whether it builds. `--help=ignored` prints the table.

use std::fmt::Write;

use crate::driver::{Command, Failure};
use crate::target::Arch;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Treatment {
    Ignored,
    /// Ignored with gcc's warning. Projects in both languages often pass these to both compilers.
    ForCxx,
    Refused,
}

/// Options that are treated alike for one reason.
struct Class {
    treatment: Treatment,
    reason: &'static str,
    /// The one processor that it holds for.
    arch: Option<Arch>,
    /// A word with a dash is a whole option, in which a last `*` stands for any text. Any other word
    /// may follow `-f` or `-fno-`, with or without a value.
    options: &'static str,
}

const fn ignored(reason: &'static str, options: &'static str) -> Class {
    Class { treatment: Treatment::Ignored, reason, arch: None, options }
}

const fn refused(reason: &'static str, options: &'static str) -> Class {
    Class { treatment: Treatment::Refused, ..ignored(reason, options) }
}

impl Class {
    const fn on(self, arch: Arch) -> Self {
        Self { arch: Some(arch), ..self }
    }

    fn holds_for(&self, arch: Arch) -> bool {
        self.arch.is_none_or(|own| own == arch)
    }

    fn lists(&self, option: &str) -> bool {
        let name = option.strip_prefix("-fno-").or(option.strip_prefix("-f"));
        let name = name.map(|name| name.split_once('=').map_or(name, |(name, _)| name));
        self.options.split(' ').any(|word| match word.strip_suffix('*') {
            Some(prefix) => option.starts_with(prefix),
            None if word.starts_with('-') => option == word,
            None => name == Some(word),
        })
    }
}

const ALWAYS: &str = "They ask for what rcc always does";

/// The first class that lists an option decides.
#[rustfmt::skip]
static CLASSES: &[Class] = &[
    refused("They would return small structures in registers", "-fno-pcc-struct-return").on(Arch::PowerPc),
    ignored(ALWAYS, "\
        -mcmodel=small -fsigned-bitfields -fdollars-in-identifiers -fextended-identifiers \
        -finput-charset=UTF-8 -finput-charset=utf-8 -fexec-charset=UTF-8 -fexec-charset=utf-8 \
        -fzero-initialized-in-bss -fstrict-flex-arrays=0 -ftrivial-auto-var-init=uninitialized \
        -fzero-call-used-regs=skip -fstack-check=no -fdiagnostics-format=text -shared-libgcc \
        -pass-exit-codes -no-canonical-prefixes -mieee-fp -maccumulate-outgoing-args \
        -mpreferred-stack-boundary=4 -mno-omit-leaf-frame-pointer"),
    ignored(ALWAYS, "-m64 -mfpmath=sse").on(Arch::X86_64),
    ignored(ALWAYS, "-mabi=lp64 -mlittle-endian -mno-strict-align").on(Arch::Aarch64),
    ignored(ALWAYS, "-m32 -mcpu=powerpc -mbig-endian -mhard-float -msecure-plt -mlong-double-128")
        .on(Arch::PowerPc),
    ignored("They allow instructions that rcc does not use, and whose macros it leaves undefined",
        "-march=armv8* -march=armv9* -march=native -mcpu=* -moutline-atomics -mno-outline-atomics")
        .on(Arch::Aarch64),
    ignored("They grant or withhold a freedom that rcc does not take", "\
        aggressive-loop-optimizations allow-store-data-races associative-math cx-fortran-rules \
        cx-limited-range finite-loops finite-math-only fp-contract keep-static-consts lifetime-dse \
        merge-all-constants printf-return-value reciprocal-math signed-zeros tree-loop-distribute-patterns \
        strict-aliasing strict-overflow unsafe-loop-optimizations \
        unsafe-math-optimizations wrapv wrapv-pointer isolate-erroneous-paths-dereference \
        -fopenmp-simd -momit-leaf-frame-pointer"),
    ignored("They concern excess precision, which float and double have on none of the targets",
        "-fexcess-precision=* float-store"),
    ignored("They choose between ways to the same result, which work with each other", "\
        -mtune=* -mtls-dialect=* -mprefer-avx128 -malign-data=* \
        align-jumps align-labels -falign-loops=* inline-atomics section-anchors -pipe"),
    ignored("They tune link-time optimisation; rcc's objects always hold machine code",
        "fat-lto-objects lto-partition use-linker-plugin devirtualize-at-ltrans"),
    ignored("They tune one pass, which changes only speed and size", "\
        auto-inc-dec bit-tests branch-count-reg caller-saves code-hoisting combine-stack-adjustments \
        compare-elim conserve-stack cprop-registers cse-follow-jumps cse-skip-blocks dce \
        defer-pop delayed-branch devirtualize devirtualize-speculatively early-inlining \
        expensive-optimizations force-addr forward-propagate function-cse gcse gcse-after-reload \
        gcse-las gcse-lm gcse-sm graphite graphite-identity guess-branch-probability \
        hoist-adjacent-loads if-conversion2 indirect-inlining \
        inline-limit -finline-limit-* ipa-bit-cp ipa-cp-clone \
        ipa-icf ipa-modref ipa-pta ipa-ra ipa-reference ipa-sra ipa-vrp \
        ira-hoist-pressure ira-loop-pressure ivopts live-range-shrinkage loop-block loop-interchange \
        loop-nest-optimize loop-strip-mine loop-unroll-and-jam modulo-sched \
        optimize-strlen partial-inlining peel-loops peephole peephole2 predictive-commoning \
        prefetch-loop-arrays ree regmove rename-registers reorder-blocks reorder-blocks-and-partition \
        reorder-functions rerun-cse-after-loop sched-interblock sched-pressure sched-spec \
        schedule-insns schedule-insns2 split-ivs-in-unroller split-loops split-paths \
        split-wide-types ssa-phiopt store-merging strength-reduce tracer tree-ccp tree-ch \
        tree-coalesce-vars tree-copy-prop tree-dce tree-dominator-opts tree-forwprop tree-fre \
        tree-loop-distribution tree-loop-if-convert \
        tree-loop-ivcanon tree-loop-linear tree-loop-optimize tree-loop-vectorize tree-partial-pre \
        tree-pre tree-pta tree-reassoc tree-sink tree-slp-vectorize tree-slsr tree-sra \
        tree-switch-conversion tree-tail-merge tree-ter tree-vectorize tree-vrp unroll-all-loops \
        unswitch-loops variable-expansion-in-unroller vect-cost-model web"),
    ignored("They ask for reports that rcc does not make, or shape the text of messages", "\
        analyzer -Wanalyzer-* -fopt-info* diagnostics-plain-output diagnostics-show-caret \
        diagnostics-show-labels diagnostics-show-line-numbers diagnostics-show-location \
        diagnostics-show-option diagnostics-urls message-length show-column tabstop \
        track-macro-expansion"),
    ignored("They shape comments, notes or debugging information, none of which is loaded", "\
        debug-types-section dwarf2-cfi-asm eliminate-unused-debug-symbols \
        eliminate-unused-debug-types ident merge-debug-strings record-gcc-switches var-tracking \
        var-tracking-assignments verbose-asm canonical-system-headers"),
    ignored("They concern what rcc has none of: precompiled headers, random names and C++", "\
        pch-deps pch-preprocess random-seed gnu-unique -nostdinc++ -static-libstdc++"),
    Class { treatment: Treatment::ForCxx, ..ignored("They are for C++ alone, and get a warning", "\
        access-control aligned-new char8_t concepts constexpr-depth coroutines elide-constructors \
        enforce-eh-specs gnu-keywords implicit-templates operator-names permissive rtti \
        sized-deallocation strict-enums template-backtrace-limit template-depth threadsafe-statics \
        use-cxa-atexit visibility-inlines-hidden \
        -Wc++11-compat -Wc++14-compat -Wc++17-compat -Wc++20-compat -Waligned-new* -Wcatch-value* \
        -Wclass-memaccess -Wconversion-null -Wctor-dtor-privacy -Wdelete-non-virtual-dtor \
        -Wdeprecated-copy -Weffc++ -Wextra-semi -Winvalid-offsetof -Wmismatched-tags -Wnoexcept \
        -Wnon-virtual-dtor -Wold-style-cast -Woverloaded-virtual* -Wpessimizing-move -Wredundant-move \
        -Wregister -Wreorder -Wsign-promo -Wstrict-null-sentinel -Wsuggest-override") },
    refused("They would change the program, and are errors; their -fno- forms are ignored", "\
        -m16 -m32 -m64 -mx32 -mabi=* -mcmodel=* -mfpmath=* -msoft-float -mlong-double-* -mms-bitfields \
        -mgeneral-regs-only -p -pg --coverage -fprofile-* -ftest-coverage -finstrument-functions \
        -fsanitize* -ftrapv -fstrict-flex-arrays* -fopenmp -fopenacc -fshort-wchar \
        -funsigned-bitfields -fsingle-precision-constant -fnon-call-exceptions -fsplit-stack \
        -fstack-check* -ftrivial-auto-var-init=* -fzero-call-used-regs=* -finput-charset=* \
        -fexec-charset=* -fwide-exec-charset=* -traditional* -save-temps* -fstack-usage -fharden* \
        -ffixed-* -fcall-saved-* -fcall-used-* -fplan9-extensions -fpcc-struct-return \
        -fleading-underscore -fno-zero-initialized-in-bss -fno-dollars-in-identifiers -mstackrealign \
        -fkeep-inline-functions -fkeep-static-functions"),
];

/// Accepts an option that has no row in the table, if it may be ignored.
pub(super) fn accept(command: &mut Command, option: &str) -> Result<(), Failure> {
    match treatment(option, command.target.arch) {
        Some(Treatment::Ignored) => {}
        Some(Treatment::ForCxx) => command.foreign_options.push(option.to_owned()),
        Some(Treatment::Refused) => return Err(format!("rcc does not support '{option}'").into()),
        None => return Err(super::unknown(option)),
    }
    Ok(())
}

/// What becomes of `option`, unless it is unknown.
pub(super) fn treatment(option: &str, arch: Arch) -> Option<Treatment> {
    if option.contains("+nofp") {
        return Some(Treatment::Refused);
    }
    let find = |option: &str| {
        let class = CLASSES.iter().find(|class| class.holds_for(arch) && class.lists(option));
        class.map(|class| class.treatment)
    };
    find(option).or_else(|| {
        let declined = find(&format!("-f{}", option.strip_prefix("-fno-")?));
        (declined == Some(Treatment::Refused)).then_some(Treatment::Ignored)
    })
}

/// The text of `--help=ignored`.
pub(in crate::driver) fn help(arch: Arch) -> String {
    let mut text = String::new();
    // Writing to a string cannot fail.
    let mut reason = "";
    for class in CLASSES.iter().filter(|class| class.holds_for(arch)) {
        if std::mem::replace(&mut reason, class.reason) != class.reason {
            let _ = writeln!(text, "{reason}:");
        }
        let is_outranked =
            |word: &&str| treatment(word, arch).is_some_and(|it| it != class.treatment);
        for word in class.options.split(' ').filter(|word| !is_outranked(word)) {
            let family = if word.starts_with('-') { "" } else { "-f[no-]" };
            let _ = writeln!(text, "  {family}{word}");
        }
    }
    text.trim_end().into()
}
