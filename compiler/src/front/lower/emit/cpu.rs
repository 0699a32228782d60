//! `__builtin_cpu_supports` and `__builtin_cpu_is`, as tests of the words that `cpuid` gives.

use std::ops::RangeInclusive;

use super::{Emitter, Test, Typed, Value};
use crate::front::builtins::{CpuQuery, SystemAccess};
use crate::front::lower::runtime::Library;
use crate::front::types::Type;
use crate::ir::{self, BinaryOp as Op, Cond, Operand};
use crate::source::Loc;
use crate::target::Arch;

/// What the run-time routine can be asked for.
#[derive(Clone, Copy)]
enum Word {
    BasicEcx,
    BasicEdx,
    StructuredEbx,
    StructuredEcx,
    StructuredEdx,
    /// Subleaf 1 of the structured features.
    LaterEax,
    XsaveEax,
    ExtendedEcx,
    ExtendedEdx,
    /// `XCR0`: the registers that the system saves.
    SavedState,
    /// The first four letters of the maker's name.
    Vendor,
    /// The family, above eight bits for the model.
    Model,
}

/// The bits of [`Word::SavedState`] that instructions depend on.
const ANY_STATE: u32 = 0;
const YMM_STATE: u32 = 0x6;
const ZMM_STATE: u32 = 0xe6;
const TILE_STATE: u32 = 0x6_0000;

/// Each feature is its name and its bit.
#[rustfmt::skip]
const FEATURES: [(Word, u32, &str); 18] = [
    (Word::BasicEdx, ANY_STATE, "cmpxchg8b:8 cmov:15 mmx:23 fxsave:24 sse:25 sse2:26"),
    (Word::BasicEcx, ANY_STATE, "sse3:0 pclmul:1 ssse3:9 cmpxchg16b:13 sse4.1:19 sse4.2:20 movbe:22 popcnt:23 aes:25 xsave:26 osxsave:27 rdrnd:30"),
    (Word::BasicEcx, YMM_STATE, "fma:12 avx:28 f16c:29"),
    (Word::StructuredEbx, ANY_STATE, "fsgsbase:0 sgx:2 bmi:3 hle:4 bmi2:8 rtm:11 rdseed:18 adx:19 clflushopt:23 clwb:24 sha:29"),
    (Word::StructuredEbx, YMM_STATE, "avx2:5"),
    (Word::StructuredEbx, ZMM_STATE, "avx512f:16 avx512dq:17 avx512ifma:21 avx512pf:26 avx512er:27 avx512cd:28 avx512bw:30 avx512vl:31"),
    (Word::StructuredEcx, ANY_STATE, "prefetchwt1:0 pku:4 waitpkg:5 shstk:7 gfni:8 rdpid:22 cldemote:25 movdiri:27 movdir64b:28 enqcmd:29"),
    (Word::StructuredEcx, YMM_STATE, "vaes:9 vpclmulqdq:10"),
    (Word::StructuredEcx, ZMM_STATE, "avx512vbmi:1 avx512vbmi2:6 avx512vnni:11 avx512bitalg:12 avx512vpopcntdq:14"),
    (Word::StructuredEdx, ANY_STATE, "uintr:5 serialize:14 tsxldtrk:16 pconfig:18 ibt:20"),
    (Word::StructuredEdx, ZMM_STATE, "avx5124vnniw:2 avx5124fmaps:3 avx512vp2intersect:8 avx512fp16:23"),
    (Word::StructuredEdx, TILE_STATE, "amx-bf16:22 amx-tile:24 amx-int8:25"),
    (Word::LaterEax, YMM_STATE, "sha512:0 sm3:1 sm4:2 avxvnni:4 avxifma:23"),
    (Word::LaterEax, ZMM_STATE, "avx512bf16:5"),
    (Word::XsaveEax, ANY_STATE, "xsaveopt:0 xsavec:1 xsaves:3"),
    (Word::ExtendedEcx, ANY_STATE, "lahf_lm:0 abm:5 lzcnt:5 sse4a:6 prfchw:8 lwp:15 tbm:21 mwaitx:29"),
    (Word::ExtendedEcx, YMM_STATE, "xop:11 fma4:16"),
    (Word::ExtendedEdx, ANY_STATE, "lm:29 3dnowp:30 3dnow:31"),
];

/// The levels of the psABI (3.1.1).
const LEVELS: [(&str, &str); 4] = [
    ("x86-64", "cmov cmpxchg8b fxsave mmx sse sse2"),
    ("x86-64-v2", "x86-64 cmpxchg16b lahf_lm popcnt sse3 sse4.1 sse4.2 ssse3"),
    ("x86-64-v3", "x86-64-v2 avx avx2 bmi bmi2 f16c fma lzcnt movbe osxsave"),
    ("x86-64-v4", "x86-64-v3 avx512f avx512bw avx512cd avx512dq avx512vl"),
];

const INTEL: &[u8; 4] = b"Genu";
const AMD: &[u8; 4] = b"Auth";

/// The maker, and the values of [`Word::Model`].
fn processor(name: &str) -> Option<(&'static [u8; 4], Vec<RangeInclusive<u32>>)> {
    let intel = |models: &[u32]| (INTEL, models.iter().map(|it| 0x600 + it..=0x600 + it).collect());
    let amd = |models: &[RangeInclusive<u32>]| (AMD, models.to_vec());
    let any_of = |names: &str| {
        (INTEL, names.split(' ').filter_map(processor).flat_map(|(_, models)| models).collect())
    };
    Some(match name {
        "intel" => (INTEL, vec![0..=u32::MAX]),
        "atom" | "bonnell" => intel(&[0x1c, 0x26]),
        "slm" | "silvermont" => intel(&[0x37, 0x4a, 0x4c, 0x4d, 0x5a, 0x5d]),
        "goldmont" => intel(&[0x5c, 0x5f]),
        "goldmont-plus" => intel(&[0x7a]),
        "tremont" => intel(&[0x86, 0x96, 0x9c]),
        "knl" => intel(&[0x57]),
        "knm" => intel(&[0x85]),
        "core2" => intel(&[0x0f, 0x17, 0x1d]),
        "nehalem" => intel(&[0x1a, 0x1e, 0x1f, 0x2e]),
        "westmere" => intel(&[0x25, 0x2c, 0x2f]),
        "sandybridge" => intel(&[0x2a, 0x2d]),
        "ivybridge" => intel(&[0x3a, 0x3e]),
        "haswell" => intel(&[0x3c, 0x3f, 0x45, 0x46]),
        "broadwell" => intel(&[0x3d, 0x47, 0x4f, 0x56]),
        "skylake" => intel(&[0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6]),
        "skylake-avx512" | "cascadelake" | "cooperlake" => intel(&[0x55]),
        "cannonlake" => intel(&[0x66]),
        "icelake-client" => intel(&[0x7d, 0x7e, 0x9d]),
        "icelake-server" => intel(&[0x6a, 0x6c]),
        "tigerlake" => intel(&[0x8c, 0x8d]),
        "rocketlake" => intel(&[0xa7]),
        "alderlake" => intel(&[0x97, 0x9a, 0xb7, 0xba, 0xbe, 0xbf]),
        "sapphirerapids" => intel(&[0x8f, 0xcf]),
        "graniterapids" => intel(&[0xad]),
        "corei7" => any_of(
            "nehalem westmere sandybridge ivybridge haswell broadwell skylake skylake-avx512 cannonlake \
             icelake-client icelake-server tigerlake rocketlake alderlake sapphirerapids graniterapids",
        ),
        "amd" => amd(&[0..=u32::MAX]),
        "amdfam10h" => amd(&[0x1000..=0x10ff]),
        "barcelona" => amd(&[0x1002..=0x1002]),
        "shanghai" => amd(&[0x1004..=0x1004]),
        "istanbul" => amd(&[0x1008..=0x1008]),
        "btver1" => amd(&[0x1400..=0x14ff]),
        "amdfam15h" => amd(&[0x1500..=0x15ff]),
        "bdver1" => amd(&[0x1500..=0x1501]),
        "bdver2" => amd(&[0x1502..=0x1502, 0x1510..=0x152f]),
        "bdver3" => amd(&[0x1530..=0x154f]),
        "bdver4" => amd(&[0x1560..=0x157f]),
        "btver2" => amd(&[0x1600..=0x16ff]),
        "amdfam17h" => amd(&[0x1700..=0x17ff]),
        "znver1" => amd(&[0x1700..=0x172f]),
        "znver2" => amd(&[0x1730..=0x17ff]),
        "amdfam19h" => amd(&[0x1900..=0x19ff]),
        "znver3" => amd(&[0x1900..=0x190f, 0x1920..=0x195f]),
        "znver4" => amd(&[0x1910..=0x191f, 0x1960..=0x19af]),
        "amdfam1ah" | "znver5" => amd(&[0x1a00..=0x1aff]),
        _ => return None,
    })
}

impl Emitter<'_, '_> {
    pub(crate) fn system_access(
        &mut self,
        access: SystemAccess,
        arguments: &[Typed],
        result: Type,
        loc: Loc,
    ) -> Value {
        if access.arch() == self.types.target.arch {
            return self.call_runtime(Library::System, access.name(), arguments, result);
        }
        self.error(loc, format_args!("'__builtin_{}' is for another processor", access.name()));
        self.constant(result, 0)
    }

    /// `name` is the argument, if that is a string literal.
    pub(crate) fn cpu_query(&mut self, query: CpuQuery, name: Option<&[u8]>, loc: Loc) -> Operand {
        let name = name.map(String::from_utf8_lossy);
        let answer = match (query, &name) {
            _ if self.types.target.arch != Arch::X86_64 => {
                Err("only an x86 processor can be identified".into())
            }
            (CpuQuery::Init, _) => return Operand::ZERO,
            (_, None) => {
                Err("the name of a processor or a feature must be a string literal".into())
            }
            (CpuQuery::Is, Some(name)) => {
                self.cpu_is(name).ok_or(format!("unknown processor '{name}'"))
            }
            (CpuQuery::Supports, Some(name)) => {
                self.cpu_supports(name).ok_or(format!("unknown feature '{name}'"))
            }
        };
        answer.map(|test| self.materialize(test)).unwrap_or_else(|message: String| {
            self.error(loc, message);
            Operand::ZERO
        })
    }

    fn cpu_word(&mut self, word: Word) -> Operand {
        let which = Typed::scalar(Type::INT, self.ir.constant(ir::Type::I32, word as i64));
        self.call_runtime(Library::Cpu, "cpu_word", &[which], Type::UINT).scalar()
    }

    fn has_bits(&mut self, word: Word, bits: u32) -> Test {
        let (word, bits) = (self.cpu_word(word), self.ir.constant(ir::Type::I32, bits.into()));
        Test::new(Cond::Eq, ir::Type::I32, self.ir.binary(Op::And, ir::Type::I32, word, bits), bits)
    }

    fn cpu_supports(&mut self, name: &str) -> Option<Test> {
        if let Some((_, features)) = LEVELS.iter().find(|level| level.0 == name) {
            let tests: Vec<_> =
                features.split(' ').filter_map(|it| self.cpu_supports(it)).collect();
            return tests.into_iter().reduce(|all, test| all.and(self.ir, test));
        }
        let (word, state, bit) = FEATURES.iter().find_map(|&(word, state, features)| {
            let bit =
                features.split(' ').find_map(|it| it.strip_prefix(name)?.strip_prefix(':'))?;
            Some((word, state, bit.parse::<u32>().ok()?))
        })?;
        let test = self.has_bits(word, 1 << bit);
        Some(if state == ANY_STATE {
            test
        } else {
            self.has_bits(Word::SavedState, state).and(self.ir, test)
        })
    }

    fn cpu_is(&mut self, name: &str) -> Option<Test> {
        let ((vendor, models), int) = (processor(name)?, ir::Type::I32);
        let (model, mut is_model) = (self.cpu_word(Word::Model), Test::nonzero(int, Operand::ZERO));
        for range in models {
            let distance = self.ir.binary_constant(Op::Sub, int, model, (*range.start()).into());
            let span = self.ir.constant(int, (range.end() - range.start()).into());
            is_model = is_model.or(self.ir, Test::new(Cond::ULe, int, distance, span));
        }
        let vendor = self.ir.constant(int, u32::from_le_bytes(*vendor).into());
        let mut test =
            Test::new(Cond::Eq, int, self.cpu_word(Word::Vendor), vendor).and(self.ir, is_model);
        // Three generations share a model, and differ in their features.
        let generations = ["skylake-avx512", "cascadelake", "cooperlake"];
        if let Some(generation) = generations.iter().position(|&it| it == name) {
            for (index, feature) in ["avx512vnni", "avx512bf16"].into_iter().enumerate() {
                let has_it = self.cpu_supports(feature)?;
                test =
                    test.and(self.ir, if index < generation { has_it } else { has_it.negated() });
            }
        }
        Some(test)
    }
}
