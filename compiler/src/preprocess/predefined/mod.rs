//! The macros that are defined before the main file starts.
//!
//! They are text like any header, and their bodies are not read until they are used.

use std::os::unix::ffi::OsStrExt;

use super::{Language, MacroOption, Options, Preprocessor};
use crate::source::{FileKind, Loc, Standard};
use crate::target::{Arch, Features, Optimize, RelocationModel, Signedness, Target};

impl Preprocessor {
    pub(super) fn read_predefined(&mut self) {
        let start = self.sources.text().len() as u32;
        for part in standard_macros(&self.options) {
            self.sources.append(part.as_bytes());
        }
        if !self.options.only_standard_macros {
            for part in target_macros(self.target)
                .into_iter()
                .chain(option_macros(&self.options, self.target))
            {
                self.sources.append(part.as_bytes());
            }
            for name in self.target.features.macros_beyond(Features::NONE) {
                self.sources.append(format!("#define {name} 1\n").as_bytes());
            }
        }
        self.read_generated("<built-in>", start, FileKind::System);
        if !self.options.macros.is_empty() {
            let start = self.sources.append(&command_line(&self.options.macros));
            self.read_generated("<command-line>", start, FileKind::User);
        }
    }

    fn read_generated(&mut self, name: &str, start: u32, kind: FileKind) {
        let file = self.files.add_generated(name, start, kind, Loc::NONE, &mut self.sources);
        self.enter_file(file);
        self.discard_file();
    }
}

fn standard_macros(options: &Options) -> [&'static str; 4] {
    let version = match options.dialect.standard {
        _ if options.language == Language::Assembly => "#define __ASSEMBLER__ 1\n",
        Standard::C89 => "",
        Standard::C94 => "#define __STDC_VERSION__ 199409L\n",
        Standard::C99 => "#define __STDC_VERSION__ 199901L\n",
        Standard::C11 => "#define __STDC_VERSION__ 201112L\n",
        Standard::C17 => "#define __STDC_VERSION__ 201710L\n",
        Standard::C23 => "#define __STDC_VERSION__ 202311L\n",
    };
    let hosting = if options.freestanding {
        "#define __STDC_HOSTED__ 0\n"
    } else {
        "#define __STDC_HOSTED__ 1\n\
         #define __STDC_IEC_559__ 1\n\
         #define __STDC_IEC_559_COMPLEX__ 1\n\
         #define __STDC_ISO_10646__ 201706L\n"
    };
    let always = "#define __STDC__ 1\n\
                  #define __STDC_UTF_16__ 1\n\
                  #define __STDC_UTF_32__ 1\n";
    let embedding = "#define __STDC_EMBED_NOT_FOUND__ 0\n\
                     #define __STDC_EMBED_FOUND__ 1\n\
                     #define __STDC_EMBED_EMPTY__ 2\n";
    [always, version, hosting, embedding]
}

fn target_macros(target: Target) -> [&'static str; 4] {
    let version = concat!("#define __VERSION__ \"12.2.0 (rcc ", env!("CARGO_PKG_VERSION"), ")\"\n");
    let data_model =
        if target.pointer_size == 8 { include_str!("lp64.h") } else { include_str!("ilp32.h") };
    let architecture = match target.arch {
        Arch::X86_64 => include_str!("x86_64.h"),
        Arch::Aarch64 => include_str!("aarch64.h"),
        Arch::PowerPc => include_str!("powerpc.h"),
    };
    [version, include_str!("linux.h"), data_model, architecture]
}

fn option_macros(options: &Options, target: Target) -> impl Iterator<Item = &'static str> {
    let (dialect, model) = (options.dialect, options.relocation_model);
    let (pic, pie) = if options.is_small_pic {
        ("#define __PIC__ 1\n#define __pic__ 1\n", "#define __PIE__ 1\n#define __pie__ 1\n")
    } else {
        ("#define __PIC__ 2\n#define __pic__ 2\n", "#define __PIE__ 2\n#define __pie__ 2\n")
    };
    let has_gnu_inline = options.gnu89_inline || !dialect.at_least(Standard::C99);
    [
        (dialect.gnu, "#define linux 1\n#define unix 1\n"),
        (!dialect.gnu, "#define __STRICT_ANSI__ 1\n"),
        (has_gnu_inline, "#define __GNUC_GNU_INLINE__ 1\n"),
        (!has_gnu_inline, "#define __GNUC_STDC_INLINE__ 1\n"),
        (options.optimize == Optimize::Nothing, "#define __NO_INLINE__ 1\n"),
        (options.optimize != Optimize::Nothing, "#define __OPTIMIZE__ 1\n"),
        (options.optimize == Optimize::Size, "#define __OPTIMIZE_SIZE__ 1\n"),
        (model != RelocationModel::Static, pic),
        (model == RelocationModel::Pie, pie),
        (target.char_sign == Signedness::Unsigned, "#define __CHAR_UNSIGNED__ 1\n"),
        (target.biggest_align() == 16, "#define __BIGGEST_ALIGNMENT__ 16\n"),
        (target.biggest_align() == 32, "#define __BIGGEST_ALIGNMENT__ 32\n"),
        (target.biggest_align() == 64, "#define __BIGGEST_ALIGNMENT__ 64\n"),
    ]
    .into_iter()
    .filter_map(|(applies, text)| applies.then_some(text))
}

/// `-D` and `-U` as directives. As in gcc, a newline ends a definition.
fn command_line(macros: &[MacroOption]) -> Vec<u8> {
    let mut text = Vec::new();
    for option in macros {
        let (MacroOption::Define(operand) | MacroOption::Undefine(operand)) = option;
        let operand = operand.as_bytes().split(|&byte| byte == b'\n').next().unwrap_or_default();
        let parts: [&[u8]; 4] = match (option, memchr::memchr(b'=', operand)) {
            (MacroOption::Undefine(_), _) => [b"#undef ", operand, b"", b""],
            (_, Some(equals)) => [b"#define ", &operand[..equals], b" ", &operand[equals + 1..]],
            (_, None) => [b"#define ", operand, b" ", b"1"],
        };
        text.extend(parts.concat());
        // A last backslash must not splice the next definition on.
        text.extend_from_slice(if operand.trim_ascii_end().ends_with(b"\\") {
            b"/**/\n"
        } else {
            b"\n"
        });
    }
    text
}
