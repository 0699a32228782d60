//! Makes the object that takes the place of gcc's `crtbegin.o` in a link.
//!
//! glibc's `atexit` refers to `__dso_handle` and leaves defining it to the compiler. In a program
//! it is a null pointer; a shared library also needs the code in `startup.c`.

use super::{Command, Failure, compile};
use crate::link::{Input, Product};
use crate::object::{Binding, Definition, Object, SectionKind, SymbolKind, Visibility};
use crate::target::{Hardening, RelocationModel, Target};

const NAME: &str = "rcc-startup.c";

/// The first input of the command's link, if it needs one.
pub(super) fn object(command: &Command) -> Result<Option<Input>, Failure> {
    let object = match command.link.product {
        _ if command.link.no_start_files => None,
        Product::Relocatable => None,
        Product::Shared => for_library(command)?,
        _ => Some(for_program(command.target)),
    };
    Ok(object.map(|object| Input::Compiled { source: NAME.into(), object: Box::new(object) }))
}

fn for_program(target: Target) -> Object {
    let mut object = Object::new(target);
    let size = target.pointer_size.into();
    // This keeps the segment for data from being empty, which musl's loader would not survive.
    let section = object.section(b".data", SectionKind::DATA);
    let offset = object[section].align_to(size);
    object[section].append_zeros(size);
    let id = object.symbol(b"__dso_handle");
    let handle = &mut object[id];
    handle.definition = Definition::InSection { section, offset };
    handle.binding = Binding::Weak;
    handle.visibility = Visibility::Hidden;
    handle.kind = SymbolKind::Data;
    handle.size = size;
    // A program has only the protections that all its objects claim, and this one has no code.
    Hardening { branch_targets: true, returns: true, ..Hardening::default() }.add_note(&mut object);
    object
}

fn for_library(link: &Command) -> Result<Option<Object>, Failure> {
    let mut command = Command::new(link.target);
    command.settings.hardening = link.settings.hardening;
    command.preprocess.relocation_model = RelocationModel::Pic;
    command.share_settings();
    compile::text(&command, NAME, include_str!("startup.c"))
}
