//! Which attributes exist.
//!
//! Each is honoured, or is a hint that may be dropped, or is refused because dropping it would change
//! what the program does. One that gcc does not know either gets a warning.

use crate::front::symbols::{Marks, SymbolFlags};
use crate::front::types::Calling;
use crate::ir::Promises;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::front) enum Attribute {
    /// Sets a flag; any arguments are dropped.
    Flag(SymbolFlags),
    Mark(Marks),
    /// With arguments, it promises nothing.
    Promise(Promises),
    NoIpa,
    MustTail,
    Packed,
    TransparentUnion,
    Aligned,
    Mode,
    VectorSize,
    Format,
    Section,
    Visibility,
    TlsModel,
    Alias,
    WeakReference,
    Indirect,
    Constructor,
    Destructor,
    Cleanup,
    Target,
    CallError,
    CallWarning,
    FormatArgument,
    Version,
    Copy,
    Optimize,
    AllocationSize,
    Access,
    Calling(Calling),
    Nonnull,
    Sentinel,
    Fallthrough,
    DesignatedInit,
    WarnIfNotAligned,
    Hint,
    /// A convention that only preserves more. rcc can call such a function, but not define one.
    OnlyInLibraries,
    Refused,
    Unknown,
}

impl Attribute {
    /// The GNU attribute `name`, which has no `__` around it.
    pub(in crate::front) fn gnu(name: &str) -> Self {
        match name {
            "always_inline" => Self::Flag(SymbolFlags::ALWAYS_INLINE),
            "noinline" => Self::Flag(SymbolFlags::NOINLINE),
            "noipa" => Self::NoIpa,
            "noclone" => Self::Mark(Marks::OPAQUE),
            "flatten" => Self::Mark(Marks::FLATTENS),
            "musttail" => Self::MustTail,
            "const" => Self::Promise(Promises::CONST),
            "pure" => Self::Promise(Promises::PURE),
            "malloc" => Self::Promise(Promises::ALLOCATES),
            "cold" => Self::Promise(Promises::COLD),
            "gnu_inline" => Self::Flag(SymbolFlags::GNU_INLINE),
            "noreturn" | "volatile" => Self::Flag(SymbolFlags::NORETURN),
            // Both need a mark where the call comes back to.
            "returns_twice" | "indirect_return" => Self::Flag(SymbolFlags::RETURNS_TWICE),
            "weak" => Self::Flag(SymbolFlags::WEAK),
            "used" => Self::Flag(SymbolFlags::KEEP),
            "unused" => Self::Flag(SymbolFlags::MAYBE_UNUSED),
            "deprecated" => Self::Flag(SymbolFlags::DEPRECATED),
            "unavailable" => Self::Flag(SymbolFlags::UNAVAILABLE),
            "warn_unused_result" => Self::Flag(SymbolFlags::WARN_UNUSED_RESULT),
            "common" => Self::Flag(SymbolFlags::COMMON),
            "nocommon" => Self::Flag(SymbolFlags::NO_COMMON),
            "no_stack_protector" => Self::Flag(SymbolFlags::NO_STACK_PROTECTOR),
            "force_align_arg_pointer" => Self::Flag(SymbolFlags::REALIGNS_STACK),
            "format_arg" => Self::FormatArgument,
            "symver" => Self::Version,
            "copy" => Self::Copy,
            "packed" => Self::Packed,
            "transparent_union" => Self::TransparentUnion,
            "aligned" => Self::Aligned,
            "mode" => Self::Mode,
            "vector_size" => Self::VectorSize,
            "format" => Self::Format,
            "section" => Self::Section,
            "visibility" => Self::Visibility,
            "tls_model" => Self::TlsModel,
            "alias" => Self::Alias,
            "weakref" => Self::WeakReference,
            "ifunc" => Self::Indirect,
            "constructor" => Self::Constructor,
            "destructor" => Self::Destructor,
            "cleanup" => Self::Cleanup,
            "target" => Self::Target,
            "error" => Self::CallError,
            "warning" => Self::CallWarning,
            "go_abi0" => Self::Calling(Calling::GoAbi0),
            "nocf_check" => Self::Calling(Calling::Untracked),
            "noplt" => Self::Mark(Marks::NO_PLT),
            "nodirect_extern_access" => Self::Mark(Marks::NO_DIRECT_ACCESS),
            "stack_protect" => Self::Mark(Marks::STACK_PROTECT),
            "externally_visible" => Self::Mark(Marks::EXTERNALLY_VISIBLE),
            "optimize" => Self::Optimize,
            "alloc_size" => Self::AllocationSize,
            "nonnull" => Self::Nonnull,
            "sentinel" => Self::Sentinel,
            "fallthrough" => Self::Fallthrough,
            "designated_init" => Self::DesignatedInit,
            "warn_if_not_aligned" => Self::WarnIfNotAligned,
            "access" => Self::Access,
            "aarch64_vector_pcs" => Self::OnlyInLibraries,
            _ if HINTS.iter().flat_map(|group| group.split(' ')).any(|hint| hint == name) => {
                Self::Hint
            }
            _ if REFUSED.split(' ').any(|refused| refused == name) => Self::Refused,
            _ => Self::Unknown,
        }
    }

    /// The attribute `name` of C23, and the date that `__has_c_attribute` gives for it.
    pub(in crate::front) fn standard(name: &str) -> (Self, u32) {
        match name {
            "deprecated" => (Self::Flag(SymbolFlags::DEPRECATED), 201_904),
            "fallthrough" => (Self::Fallthrough, 201_910),
            "maybe_unused" => (Self::Flag(SymbolFlags::MAYBE_UNUSED), 202_106),
            "nodiscard" => (Self::Flag(SymbolFlags::WARN_UNUSED_RESULT), 202_003),
            "noreturn" | "_Noreturn" => (Self::Flag(SymbolFlags::NORETURN), 202_202),
            "unsequenced" | "reproducible" => (Self::Hint, 202_207),
            _ => (Self::Unknown, 0),
        }
    }

    /// Whether its first argument is a word of its own rather than an expression.
    pub(in crate::front) fn takes_word(self) -> bool {
        matches!(self, Self::Mode | Self::Format | Self::Access)
    }
}

/// The attributes that may be dropped, in groups that have one reason.
const HINTS: [&str; 7] = [
    // Promises of the program's, which rcc's optimiser does not rely on.
    "nothrow leaf alloc_align assume_aligned returns_nonnull",
    // They forbid what rcc never does, or ask for what it always does.
    "may_alias no_icf no_reorder uninitialized sysv_abi gcc_struct cf_check",
    // They exempt a function from something that rcc refuses to add.
    "no_instrument_function no_profile_instrument_function no_sanitize no_sanitize_address \
     no_sanitize_thread no_sanitize_undefined no_sanitize_coverage no_address_safety_analysis \
     no_split_stack no_stack_limit",
    // They are about speed, and the plain function gives the same results.
    "hot target_clones simd",
    // The linker makes a call reach as far as it must.
    "longcall shortcall",
    // They concern warnings that rcc lacks, or how a debugger shows a wrapper.
    "nonstring tainted_args warn_unused artificial",
    // gcc too ignores the conventions of 32-bit x86 on these targets.
    "cdecl stdcall fastcall thiscall regparm sseregparm callee_pop_aggregate_return",
];

const REFUSED: &str = "ms_abi ms_struct naked interrupt no_caller_saved_registers scalar_storage_order retain \
    noinit persistent patchable_function_entry zero_call_used_regs ms_hook_prologue ext_vector_type \
    overloadable address_space preserve_most preserve_all vectorcall altivec hardbool \
    function_return indirect_branch";

/// A name without the `__` that may surround it.
pub(in crate::front) fn bare(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}
