//! The directives that define and describe a listing's symbols.

use super::names::Namer;
use super::{Contents, Mark, Rank, data, is_code};
use crate::object::{Binding, Definition, Object, SymbolId, SymbolKind, Visibility};

/// Marks the symbols in sections, and returns the directives for the others.
pub(super) fn describe(
    object: &Object,
    namer: &mut Namer,
    contents: &mut [Contents],
) -> Vec<String> {
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for id in object.listed_symbols().into_iter().filter(|&id| !object.is_temporary(id)) {
        let symbol = &object[id];
        let (name, mut lines) = (namer.name(id), attributes(object, id, namer));
        match symbol.definition {
            _ if symbol.kind == SymbolKind::File => {
                files.push(format!(".file\t{}", data::quoted(object.symbol_name(id))));
                lines.clear();
            }
            Definition::Undefined => {}
            Definition::Absolute(value) => lines.push(format!(".set\t{name}, {value}")),
            Definition::Common { align } => {
                lines.push(format!(".comm\t{name}, {}, {align}", symbol.size))
            }
            Definition::InSection { section, offset } => {
                let (marks, size) = (&mut contents[section.index()].marks, object[section].size());
                let is_measured = is_code(object, section)
                    && symbol.size > 0
                    && offset.saturating_add(symbol.size) <= size;
                if symbol.size > 0 && !is_measured {
                    lines.push(format!(".size\t{name}, {}", symbol.size));
                }
                let mut text: String = lines.drain(..).map(|line| format!("\t{line}\n")).collect();
                let anchor = offset.min(size);
                text += &match offset.wrapping_sub(anchor).cast_signed() {
                    0 => format!("{name}:"),
                    distance => format!("\t.set\t{name}, .{distance:+}"),
                };
                marks.push(Mark { offset: anchor, rank: Rank::Symbol, text: namer.guarded(text) });
                if is_measured {
                    let text = format!("\t.size\t{0}, .-{0}", namer.name(id));
                    marks.push(Mark {
                        offset: offset + symbol.size,
                        rank: Rank::SymbolEnd,
                        text: namer.guarded(text),
                    });
                }
            }
        }
        // These come before the syntax is chosen.
        namer.take_misread();
        others.append(&mut lines);
    }
    [files, others].concat()
}

fn attributes(object: &Object, id: SymbolId, namer: &mut Namer) -> Vec<String> {
    let symbol = &object[id];
    let binding = match (symbol.binding, symbol.definition) {
        (Binding::Weak, _) => Some("weak"),
        (_, Definition::Undefined) if symbol.is_required => Some("globl"),
        (Binding::Local, _) | (_, Definition::Undefined | Definition::Common { .. }) => None,
        (Binding::Global, _) => Some("globl"),
    };
    let visibility = match symbol.visibility {
        Visibility::Default => None,
        Visibility::Internal => Some("internal"),
        Visibility::Hidden => Some("hidden"),
        Visibility::Protected => Some("protected"),
    };
    let kind = match symbol.kind {
        SymbolKind::Unknown | SymbolKind::File => None,
        SymbolKind::Function => Some("function"),
        SymbolKind::Data => Some("object"),
        SymbolKind::ThreadLocal => Some("tls_object"),
        SymbolKind::IndirectFunction => Some("gnu_indirect_function"),
    };
    let name = namer.name(id);
    let lines =
        binding.into_iter().chain(visibility).map(|directive| format!(".{directive}\t{name}"));
    lines.chain(kind.map(|kind| format!(".type\t{name}, @{kind}"))).collect()
}

/// Whether a symbol without a name stands for a label within a function.
pub(super) fn has_code_labels(object: &Object) -> bool {
    object.symbol_ids().any(|id| {
        matches!(object[id].definition, Definition::InSection { section, .. }
            if is_code(object, section) && object.is_temporary(id) && id != object[section].start())
    })
}
