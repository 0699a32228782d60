//! Writes down all that the tables say of a form, so that `--mutate` can tell whether it has changed.
//!
//! Left out is what nothing is generated from: its place, the order within its lists, the names of
//! members that no method takes, and options that say what holds anyway.

use std::collections::BTreeSet;
use std::path::Path;

use rcc_encoder_gen::Location;
use rcc_encoder_gen::x86_64::{Encoding, Form, Space};

use super::Rows;

impl Rows<'_> {
    pub(super) fn describe(&self, index: usize) -> String {
        let (form, go) = (&self.table.forms[index], &self.table.go[index]);
        let go = (go.names.first().map(|name| (name, &go.slots)), BTreeSet::from_iter(&go.names));
        let has_method = !form.method.is_empty();
        let family = form.family.clone().filter(|_| has_method);
        let members = form.members.iter().filter(|_| family.is_some()).map(|&(fold, member)| {
            (&self.table.folds[fold].name, &self.table.folds[fold].members[member].name)
        });
        let members = Vec::from_iter(members);
        let lists = (
            BTreeSet::from_iter(
                form.also.iter().filter(|it| ![&form.name, &form.att].contains(it)),
            ),
            BTreeSet::from_iter(&form.shorthands),
            BTreeSet::from_iter(form.intrinsics.iter().map(|it| format!("{it:?}"))),
            BTreeSet::from_iter(form.prefixes.iter().map(|it| it.name())),
            self.features(form),
        );
        let encoding = form.encoding;
        let rest = Form {
            also: Vec::new(),
            shorthands: Vec::new(),
            intrinsics: Vec::new(),
            prefixes: Vec::new(),
            needs: Vec::new(),
            members: Vec::new(),
            family,
            sized_method: String::from_iter(
                form.sized_method.chars().filter(|_| has_method && form.size.is_some()),
            ),
            encoding: Encoding {
                disp8_element: form.memory().map(|_| form.disp8_unit()),
                element: encoding.broadcasts.then(|| encoding.element_bits()),
                ignores_length: encoding.ignores_length && encoding.space != Space::Legacy,
                shuns_rex2: !encoding.takes_rex2(),
                defaults_to_64: false,
                ..encoding
            },
            line: (0, 0),
            at: Location { path: Path::new("").into(), line: 0, column: 0 },
            ..form.clone()
        };
        format!("{:?}", (rest, lists, members, go))
    }
}
