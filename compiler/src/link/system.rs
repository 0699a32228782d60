//! Finds the target's C library and, where one is installed, its libgcc.
//!
//! rcc's own code needs no libgcc on x86-64, but objects from gcc and the static glibc do.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::Options;
use crate::target::{Arch, Target};

/// The places where a target's libraries lie on this machine.
pub(crate) struct System {
    pub(super) target: Target,
    /// In the order of the search.
    pub(crate) library_dirs: Vec<PathBuf>,
}

impl System {
    pub(crate) fn find(target: &Target, options: &Options) -> Self {
        let root = options.sysroot.as_deref().unwrap_or(Path::new("/"));
        let triple = target.triple;
        let mut library_dirs = options.prefixes.clone();
        library_dirs.extend(libgcc_dir(root, target));
        let own =
            [format!("usr/{triple}/lib"), format!("usr/lib/{triple}"), format!("lib/{triple}")];
        library_dirs.extend(own.iter().map(|dir| root.join(dir)));
        if options.sysroot.is_some() || target.triple == Target::HOST.triple {
            let local = format!("usr/local/lib/{triple}");
            let general = [
                "usr/lib64",
                "lib64",
                "usr/lib",
                "lib",
                &local,
                "usr/local/lib64",
                "usr/local/lib",
            ];
            library_dirs.extend(general.map(|dir| root.join(dir)));
        }
        // GNU ld searches these too.
        for dir in [format!("usr/local/lib/{triple}"), format!("usr/{triple}/lib64")]
            .map(|dir| root.join(dir))
        {
            if !library_dirs.contains(&dir) {
                library_dirs.push(dir);
            }
        }
        library_dirs.retain(|dir| dir.is_dir());
        Self { target: *target, library_dirs }
    }

    /// The path of a start file or a library.
    pub(crate) fn file(&self, name: impl AsRef<OsStr>) -> Option<PathBuf> {
        self.library_dirs.iter().map(|dir| dir.join(name.as_ref())).find(|path| path.exists())
    }

    /// Like [`System::file`], for a part of the C library that the link cannot do without.
    pub(super) fn libc_file(&self, name: &str) -> Result<PathBuf, String> {
        self.file(name)
            .ok_or_else(|| format!("cannot find '{name}'; {}", self.target.libc_advice()))
    }

    /// Like [`System::file`], for a part of libgcc that the link cannot do without.
    pub(super) fn libgcc_file(&self, name: &str) -> Result<PathBuf, String> {
        let missing = || {
            format!("cannot find '{name}', which the static glibc needs; {}", self.libgcc_advice())
        };
        self.file(name).ok_or_else(missing)
    }

    /// What to add to the message of a failed link, if a library that it may need is missing.
    pub(super) fn advice(&self) -> String {
        if self.target.arch == Arch::X86_64 || self.file("libgcc.a").is_some() {
            return String::new();
        }
        format!("\nsome arithmetic on this target needs libgcc; {}", self.libgcc_advice())
    }

    fn libgcc_advice(&self) -> String {
        format!(
            "on Debian, install the package {} or a later one",
            self.target.debian_package("libgcc-12-dev")
        )
    }

    /// The program that loads shared libraries, as the target finds it.
    pub(super) fn dynamic_loader(&self) -> &'static str {
        match self.target.arch {
            Arch::X86_64 if self.target.is_musl() => "/lib/ld-musl-x86_64.so.1",
            Arch::Aarch64 if self.target.is_musl() => "/lib/ld-musl-aarch64.so.1",
            Arch::X86_64 => "/lib64/ld-linux-x86-64.so.2",
            Arch::Aarch64 => "/lib/ld-linux-aarch64.so.1",
            Arch::PowerPc => "/lib/ld.so.1",
        }
    }
}

/// The newest directory like `/usr/lib/gcc/x86_64-linux-gnu/12` that holds a `libgcc.a`.
fn libgcc_dir(root: &Path, target: &Target) -> Option<PathBuf> {
    let processor = target.triple.split_inclusive('-').next()?;
    let subdirectories = |dir: PathBuf| fs::read_dir(dir).into_iter().flatten().flatten();
    let is_for_target = |name: &str| {
        name.starts_with(processor) && name.contains("linux") && !name.contains("android")
    };
    let major_version = |name: &str| name.split('.').next()?.parse::<u32>().ok();
    (["usr/lib/gcc", "usr/lib/gcc-cross", "usr/lib64/gcc"].into_iter())
        .flat_map(|dir| subdirectories(root.join(dir)))
        .filter(|triple| triple.file_name().to_str().is_some_and(is_for_target))
        .flat_map(|triple| subdirectories(triple.path()))
        .filter_map(|version| Some((major_version(version.file_name().to_str()?)?, version.path())))
        .filter(|(_, dir)| dir.join("libgcc.a").exists())
        .max()
        .map(|(_, dir)| dir)
}
