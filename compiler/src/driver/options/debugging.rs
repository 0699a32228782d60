//! Reads what follows `-g`: a level, a version of DWARF, or a choice about its encoding.

use std::ffi::OsStr;

use crate::debuginfo::Detail;
use crate::driver::{Command, Failure};

/// What has no effect after `-g` or `-gno-`, each with the reason why none is needed.
#[rustfmt::skip]
const IGNORED: [(&str, &str); 8] = [
    ("dwarf32", "offsets always have 32 bits"),
    ("pubnames", "the table is an index, which a debugger otherwise builds itself"),
    ("gnu-pubnames", "the same"),
    ("record-gcc-switches", "the options would only lengthen the producer's name"),
    ("statement-frontiers", "it refines where a debugger stops in optimised code"),
    ("variable-location-views", "it refines location lists, and rcc writes none"),
    ("inline-points", "it refines where a debugger enters an inlined call"),
    ("as-loc-support", "it chooses who encodes the line table"),
];

pub(super) fn option(command: &mut Command, text: &OsStr) -> Result<(), Failure> {
    let options = &mut command.debuginfo;
    let text = text.to_string_lossy();
    let (is_on, name) = text.strip_prefix("no-").map_or((true, &*text), |name| (false, name));
    match (text.strip_prefix("gdb").unwrap_or(&text), name) {
        ("0", _) => options.detail = Detail::None,
        ("1" | "line-tables-only", _) => options.detail = Detail::Lines,
        ("2", _) => options.detail = Detail::Full,
        ("3", _) => options.detail = Detail::Macros,
        // Without a level, these raise a lower one and keep a higher.
        ("" | "dwarf", _) => options.detail = options.detail.max(Detail::Full),
        (version @ ("dwarf-2" | "dwarf-3" | "dwarf-4" | "dwarf-5"), _) => {
            options.detail = options.detail.max(Detail::Full);
            options.version = u16::from(version.as_bytes()["dwarf-".len()] - b'0');
        }
        ("z" | "z=zlib", _) => options.is_compressed = true,
        ("z=none", _) | (_, "z") => options.is_compressed = false,
        (_, "split-dwarf") => options.is_split = is_on,
        (_, "strict-dwarf") => options.is_strict = is_on,
        (_, "column-info") => options.has_columns = is_on,
        _ if IGNORED.iter().any(|&(ignored, _)| ignored == name) => {}
        _ => {
            let choices = "0, 1, 2, 3 or dwarf-2 to dwarf-5";
            return Err(
                format!("a kind of debugging information takes {choices}, not '{text}'").into()
            );
        }
    }
    Ok(())
}
