//! The names of targets: their triples, and the packages that hold their libraries.

use super::{Arch, Target};

impl Target {
    /// Reads `PROCESSOR-linux-LIBC`, with or without a vendor after the processor.
    pub(crate) fn from_triple(triple: &str) -> Result<Self, String> {
        let unknown = || {
            format!(
                "unknown target '{triple}'; rcc compiles for x86_64-linux-gnu, aarch64-linux-gnu, \
                 powerpc-linux-gnu, x86_64-linux-musl and aarch64-linux-musl"
            )
        };
        let (processor, system) = triple.split_once('-').ok_or_else(unknown)?;
        let target = match processor {
            "x86_64" | "amd64" => Self::X86_64,
            "aarch64" | "arm64" => Self::AARCH64,
            "powerpc" | "ppc" => Self::POWERPC,
            _ => return Err(unknown()),
        };
        match system.split_once("linux") {
            Some((_vendor, "" | "-gnu")) => Ok(target),
            Some((_vendor, "-musl")) => target.with_musl(),
            _ => Err(unknown()),
        }
    }

    /// The same processor with musl as its C library.
    pub(crate) fn with_musl(self) -> Result<Self, String> {
        let triple = match self.arch {
            Arch::X86_64 => "x86_64-linux-musl",
            Arch::Aarch64 => "aarch64-linux-musl",
            Arch::PowerPc => return Err("rcc does not support musl on PowerPC".into()),
        };
        Ok(Self { triple, ..self })
    }

    pub(crate) fn is_musl(&self) -> bool {
        self.triple.ends_with("-musl")
    }

    /// What to tell a user who lacks the C library's headers or start files.
    pub(crate) fn libc_advice(&self) -> String {
        let package =
            if self.is_musl() { "musl-dev".into() } else { self.debian_package("libc6-dev") };
        format!(
            "install the C library's development files for {} (on Debian, the package {package})",
            self.triple
        )
    }

    /// The package that has for this target what the package `native` has for the host.
    pub(crate) fn debian_package(&self, native: &str) -> String {
        let architecture = match self.arch {
            arch if arch == Self::HOST.arch => return native.to_owned(),
            Arch::X86_64 => "amd64",
            Arch::Aarch64 => "arm64",
            Arch::PowerPc => "powerpc",
        };
        format!("{native}-{architecture}-cross")
    }
}
