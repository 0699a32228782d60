//! The x86-64's optional instruction sets, as `-m…`, `-march=` and `target` choose them.
//!
//! What every x86-64 has, up to SSE2, is no feature here: the code generator relies on it.

/// A set of features that holds whatever its members build on. The default is a plain x86-64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Features(u64);

struct Feature {
    /// As in gcc's `-m` option, and in the instruction tables.
    name: &'static str,
    macro_name: &'static str,
    /// Itself and the features that it builds on.
    implies: Features,
    is_native: fn() -> bool,
}

/// Whether this processor has what Rust calls `$name`, or what has no name there but a bit of `cpuid`.
macro_rules! detected {
    ($leaf:literal $register:ident $bit:literal) => {
        || {
            #[cfg(target_arch = "x86_64")]
            return std::arch::x86_64::__get_cpuid_max($leaf & 0x8000_0000).0 >= $leaf
                && std::arch::x86_64::__cpuid_count($leaf, 0).$register >> $bit & 1 == 1;
            #[cfg(not(target_arch = "x86_64"))]
            false
        }
    };
    ($name:tt) => {
        || {
            #[cfg(target_arch = "x86_64")]
            return std::arch::is_x86_feature_detected!($name);
            #[cfg(not(target_arch = "x86_64"))]
            false
        }
    };
}

macro_rules! features {
    ($($id:ident $name:literal $macro_name:literal [$($base:ident)*] ($($native:tt)+),)*) => {
        #[expect(clippy::upper_case_acronyms, reason = "named like the constants")]
        enum Bit { $($id,)* }

        impl Features {
            $(pub(crate) const $id: Self = Self(1 << Bit::$id as u32 $(| Self::$base.0)*);)*
        }

        static ALL: &[Feature] = &[$(Feature {
            name: $name,
            macro_name: $macro_name,
            implies: Features::$id,
            is_native: detected!($($native)+),
        },)*];
    };
}

features! {
    SSE3 "sse3" "__SSE3__" [] ("sse3"),
    SSSE3 "ssse3" "__SSSE3__" [SSE3] ("ssse3"),
    SSE4_1 "sse4.1" "__SSE4_1__" [SSSE3] ("sse4.1"),
    POPCNT "popcnt" "__POPCNT__" [] ("popcnt"),
    CRC32 "crc32" "__CRC32__" [] ("sse4.2"),
    SSE4_2 "sse4.2" "__SSE4_2__" [SSE4_1] ("sse4.2"),
    XSAVE "xsave" "__XSAVE__" [] ("xsave"),
    XSAVEOPT "xsaveopt" "__XSAVEOPT__" [XSAVE] ("xsaveopt"),
    XSAVEC "xsavec" "__XSAVEC__" [XSAVE] ("xsavec"),
    XSAVES "xsaves" "__XSAVES__" [XSAVE] ("xsaves"),
    AVX "avx" "__AVX__" [SSE4_2 XSAVE] ("avx"),
    AVX2 "avx2" "__AVX2__" [AVX] ("avx2"),
    FMA "fma" "__FMA__" [AVX] ("fma"),
    F16C "f16c" "__F16C__" [AVX] ("f16c"),
    AVXVNNI "avxvnni" "__AVXVNNI__" [AVX2] ("avxvnni"),
    AVX512F "avx512f" "__AVX512F__" [AVX2] ("avx512f"),
    AVX512VL "avx512vl" "__AVX512VL__" [AVX512F] ("avx512vl"),
    AVX512BW "avx512bw" "__AVX512BW__" [AVX512F] ("avx512bw"),
    AVX512DQ "avx512dq" "__AVX512DQ__" [AVX512F] ("avx512dq"),
    AVX512CD "avx512cd" "__AVX512CD__" [AVX512F] ("avx512cd"),
    AVX512IFMA "avx512ifma" "__AVX512IFMA__" [AVX512F] ("avx512ifma"),
    AVX512VBMI "avx512vbmi" "__AVX512VBMI__" [AVX512BW] ("avx512vbmi"),
    AVX512VBMI2 "avx512vbmi2" "__AVX512VBMI2__" [AVX512BW] ("avx512vbmi2"),
    AVX512VNNI "avx512vnni" "__AVX512VNNI__" [AVX512F] ("avx512vnni"),
    AVX512BITALG "avx512bitalg" "__AVX512BITALG__" [AVX512BW] ("avx512bitalg"),
    AVX512VPOPCNTDQ "avx512vpopcntdq" "__AVX512VPOPCNTDQ__" [AVX512F] ("avx512vpopcntdq"),
    AES "aes" "__AES__" [] ("aes"),
    PCLMUL "pclmul" "__PCLMUL__" [] ("pclmulqdq"),
    SHA "sha" "__SHA__" [] ("sha"),
    GFNI "gfni" "__GFNI__" [] ("gfni"),
    VAES "vaes" "__VAES__" [] ("vaes"),
    VPCLMULQDQ "vpclmulqdq" "__VPCLMULQDQ__" [] ("vpclmulqdq"),
    BMI "bmi" "__BMI__" [] ("bmi1"),
    BMI2 "bmi2" "__BMI2__" [] ("bmi2"),
    LZCNT "lzcnt" "__LZCNT__" [] ("lzcnt"),
    ABM "abm" "__ABM__" [LZCNT POPCNT] ("abm"),
    ADX "adx" "__ADX__" [] ("adx"),
    MOVBE "movbe" "__MOVBE__" [] ("movbe"),
    RDRND "rdrnd" "__RDRND__" [] ("rdrand"),
    RDSEED "rdseed" "__RDSEED__" [] ("rdseed"),
    CX16 "cx16" "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16" [] ("cmpxchg16b"),
    SAHF "sahf" "__LAHF_SAHF__" [] ("sse4.2"),
    PRFCHW "prfchw" "__PRFCHW__" [] (0x8000_0001 ecx 8),
    CLFLUSHOPT "clflushopt" "__CLFLUSHOPT__" [] (7 ebx 23),
    CLWB "clwb" "__CLWB__" [] (7 ebx 24),
}

/// The names of what every x86-64 has.
const BASELINE: [&str; 5] = ["mmx", "sse", "sse2", "fxsr", "80387"];

/// What rcc's code does without anyway, so that it can be turned off though not on.
const NEVER_USED: &str = "\
    mmx 3dnow 3dnowa sse4a fma4 xop tbm lwp hle rtm sgx pku shstk waitpkg fsgsbase rdpid mwaitx clzero \
    avx512pf avx512er avx512bf16 avx512fp16 avx5124vnniw avx5124fmaps avx512vp2intersect \
    amx-tile amx-int8 amx-bf16 amx-fp16 amx-complex apxf avxifma avxneconvert avxvnniint8 avxvnniint16 \
    cmpccxadd raoint sha512 sm3 sm4 kl widekl movdiri movdir64b enqcmd uintr usermsr prefetchi prefetchwt1 \
    cldemote hreset pconfig ptwrite serialize tsxldtrk wbnoinvd \
    avx256-split-unaligned-load avx256-split-unaligned-store";

/// Each processor's names, the processor that it extends, and what it adds.
#[rustfmt::skip]
const PROCESSORS: &[(&str, &str, &str)] = &[
    ("x86-64 k8 opteron athlon64", "", ""),
    ("k8-sse3 opteron-sse3 athlon64-sse3", "x86-64", "sse3"),
    ("amdfam10 barcelona", "nocona", "abm sahf prfchw"),
    ("btver2", "sandybridge", "aes abm bmi f16c movbe prfchw"),
    ("nocona", "x86-64", "sse3 cx16"),
    ("core2 atom bonnell", "nocona", "ssse3 sahf"),
    ("x86-64-v2 nehalem corei7", "core2", "sse4.2"),
    ("x86-64-v3", "x86-64-v2", "avx2 fma f16c bmi bmi2 lzcnt movbe"),
    ("x86-64-v4", "x86-64-v3", "avx512vl avx512bw avx512dq avx512cd"),
    ("westmere", "nehalem", "pclmul"),
    ("silvermont slm", "westmere", "movbe rdrnd prfchw"),
    ("goldmont goldmont-plus tremont", "silvermont", "aes sha rdseed xsaveopt xsavec xsaves clflushopt"),
    ("sandybridge corei7-avx", "westmere", "avx xsaveopt"),
    ("ivybridge core-avx-i", "sandybridge", "f16c rdrnd"),
    ("haswell core-avx2", "ivybridge", "avx2 fma bmi bmi2 lzcnt movbe"),
    ("broadwell", "haswell", "adx rdseed prfchw"),
    ("skylake", "broadwell", "aes xsavec xsaves clflushopt"),
    ("alderlake raptorlake meteorlake", "skylake", "sha gfni vaes vpclmulqdq clwb avxvnni"),
    ("skylake-avx512", "skylake", "avx512vl avx512bw avx512dq avx512cd clwb"),
    ("cascadelake cooperlake", "skylake-avx512", "avx512vnni"),
    ("cannonlake", "skylake", "avx512vl avx512dq avx512cd avx512ifma avx512vbmi sha"),
    ("icelake-client rocketlake", "cannonlake", "avx512vbmi2 avx512vnni avx512bitalg avx512vpopcntdq gfni vaes vpclmulqdq"),
    ("icelake-server tigerlake", "icelake-client", "clwb"),
    ("sapphirerapids emeraldrapids", "icelake-server", "avxvnni"),
    ("znver1", "skylake", "sha abm"),
    ("znver2", "znver1", "clwb"),
    ("znver3", "znver2", "vaes vpclmulqdq"),
    ("znver4", "icelake-server", "abm"),
    ("znver5", "znver4", "avxvnni"),
];

impl Features {
    pub(crate) const NONE: Self = Self(0);
    /// SSE4.2 brings these along, but does not need them.
    const COMPANIONS: Self = Self(Self::POPCNT.0 | Self::CRC32.0);

    /// The feature `name`, with those that it builds on.
    pub(crate) fn named(name: &str) -> Option<Self> {
        ALL.iter().find(|feature| feature.name == name).map(|feature| feature.implies)
    }

    /// What `-march=name` turns on.
    pub(crate) fn of_processor(name: &str) -> Option<Self> {
        if name == "native" {
            let native = ALL.iter().filter(|feature| (feature.is_native)());
            return Some(native.map(|feature| feature.implies).collect());
        }
        let (_, base, added) =
            PROCESSORS.iter().find(|(names, ..)| names.split(' ').any(|it| it == name))?;
        Some(added.split(' ').filter_map(Self::named).chain(Self::of_processor(base)).collect())
    }

    pub(crate) const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The bytes in the widest vector register.
    pub(crate) fn vector_size(self) -> u64 {
        match (self.contains(Self::AVX512F), self.contains(Self::AVX)) {
            (true, _) => 64,
            (_, true) => 32,
            _ => 16,
        }
    }

    /// The macros that tell a program of what `self` has and `other` lacks.
    pub(crate) fn macros_beyond(self, other: Self) -> impl Iterator<Item = &'static str> {
        self.members_beyond(other).map(|feature| feature.macro_name)
    }

    /// What a caller must have to inline a function that has `self`, where all are `given` some.
    pub(crate) fn needed_beyond(self, given: Self) -> Self {
        let implied = if self.contains(Self::SSE4_2) { Self::COMPANIONS.0 } else { 0 };
        self.beyond(Self(given.0 | implied))
    }

    /// What `self` has and `other` lacks, with the features that it builds on.
    fn beyond(self, other: Self) -> Self {
        self.members_beyond(other).map(|feature| feature.implies).collect()
    }

    /// The fewest names that turn on what `self` has and `enabled` lacks.
    pub(crate) fn missing_from(self, enabled: Self) -> impl Iterator<Item = &'static str> {
        let is_implied = move |feature: &Feature| {
            self.members().any(|it| it.name != feature.name && it.implies.contains(feature.implies))
        };
        self.members_beyond(enabled).filter(move |it| !is_implied(it)).map(|it| it.name)
    }

    fn members_beyond(self, other: Self) -> impl Iterator<Item = &'static Feature> {
        self.members().filter(move |feature| !other.contains(feature.implies))
    }

    fn members(self) -> impl Iterator<Item = &'static Feature> {
        ALL.iter().filter(move |feature| self.contains(feature.implies))
    }

    /// Applies the text of a `target` attribute or pragma, such as `avx2,no-fma`.
    pub(crate) fn with_target(self, text: &str) -> Result<Self, String> {
        let mut request = Request { processor: self, ..Request::default() };
        for word in text.split(',').map(str::trim).filter(|&word| word != "default") {
            request.apply(word)?;
        }
        // A function has no less than the command line gave it, unless it says `no-`.
        request.processor = [request.processor, self].into_iter().collect();
        Ok(request.features())
    }
}

impl FromIterator<Self> for Features {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        Self(sets.into_iter().fold(0, |all, set| all | set.0))
    }
}

/// A series of `-m` options. One that names a feature outranks `-march=`, whatever their order.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Request {
    processor: Features,
    /// The bits of the features that are turned on by name, and off.
    on: u64,
    off: u64,
}

impl Request {
    /// Takes an option without its `-m`.
    pub(crate) fn apply(&mut self, option: &str) -> Result<(), String> {
        let unknown = || format!("'{option}' is not a processor feature that rcc knows");
        match (option.split_once('='), option.strip_prefix("no-")) {
            (Some(("arch", name)), _) => {
                self.processor = Features::of_processor(name).ok_or_else(|| {
                    format!("unknown processor '{name}'; try 'native', or 'x86-64' to 'x86-64-v4'")
                })?;
            }
            (Some(("tune" | "prefer-vector-width", _) | ("fpmath", "sse")), _) => {}
            (_, None) if BASELINE.contains(&option) => {}
            (_, None) => {
                let name = if option == "sse4" { "sse4.2" } else { option };
                let added = Features::named(name).ok_or_else(unknown)?.0;
                (self.on, self.off) = (self.on | added, self.off & !added);
            }
            (_, Some(name)) if NEVER_USED.split_whitespace().any(|it| it == name) => {}
            (_, Some(name)) if BASELINE.contains(&name) => {
                return Err(format!("rcc cannot generate code without '{name}'"));
            }
            (_, Some(name)) => {
                let name = if name == "sse4" { "sse4.1" } else { name };
                self.off |= 1 << ALL.iter().position(|it| it.name == name).ok_or_else(unknown)?;
            }
        }
        Ok(())
    }

    pub(crate) fn features(self) -> Features {
        let allowed = |bits: u64| Features(bits & !self.off).beyond(Features::NONE);
        let chosen = allowed(self.processor.0 | self.on);
        if chosen.contains(Features::SSE4_2) {
            allowed(chosen.0 | Features::COMPANIONS.0)
        } else {
            chosen
        }
    }
}
