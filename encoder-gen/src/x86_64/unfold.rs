//! Turns one row into its forms: one for each member of its folds, each of its `ops`, each of its
//! `forms`, each operand size, each kind of prefix (MMX, SSE, VEX, EVEX), each vector length and each
//! size of addresses; and then those that APX adds.

use super::Table;
use super::apx::Promotion;
use super::effects::{Flags, Implicit};
use super::encoding::{Embedded, Encoding, Masking, Space};
use super::form::{Form, Prefix};
use super::intrinsic::{Item, Kin};
use super::mode::{Mode, Modes};
use super::operand::{self, Access, Class, Field, Kind, Operand, Widths};
use super::row::{File, Row};
use crate::fold::{Bindings, check_identifier};
use crate::schema::Version;
use crate::source::{Blame, Fault, Sources};

const LENGTHS: [u16; 3] = [128, 256, 512];
/// The feature that EVEX forms shorter than 512 bits need beside their own.
const SHORT_EVEX_FEATURE: &str = "avx512vl";
/// The feature that the forms of the `apx` column need beside their own.
const APX_FEATURE: &str = "apxf";

/// Which of a row's columns of features a form comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Plain,
    Mmx,
    Sse,
    Vex,
    Evex,
}

/// All that is decided for one form.
#[derive(Clone)]
struct Choice<'a> {
    bindings: Bindings,
    name: &'a str,
    args: Option<&'a str>,
    enc: &'a str,
    line: (usize, usize),
    size: Option<u16>,
    /// The size of addresses, if an operand follows it.
    address: Option<u16>,
    column: Column,
    features: Option<&'a str>,
    length: u16,
    /// Whether some operand is as long as the vector length, or a part of it.
    follows_length: bool,
}

struct Unfolder<'a, 't> {
    table: &'t Table,
    sources: &'t Sources,
    row: &'t Row<'a>,
    /// The items of `c` and of `kin` that no form has fitted yet.
    unfitted: Vec<&'a str>,
}

pub(super) fn unfold<'a>(
    table: &Table,
    sources: &'a Sources,
    file: &File<'a>,
    row: &Row<'a>,
    row_index: usize,
) -> Result<Vec<Form>, Fault<'a>> {
    let texts = row.texts();
    let anchor = texts.first().copied().unwrap_or(&sources.0[0].text);
    check_outline(row, file.schema).blame(anchor)?;
    let names = row.name.map(|name| (name, None)).into_iter();
    let names = names.chain(row.ops.0.iter().map(|&(name, op)| (name, Some(op))));
    let lines = row.enc.map(|enc| (row.args, enc)).into_iter();
    let lines: Vec<_> = lines.chain(row.forms.iter().map(|&(a, enc)| (Some(a), enc))).collect();
    let sizes = if row.sizes.is_empty() {
        vec![None]
    } else {
        row.sizes.iter().copied().map(Some).collect()
    };
    let unfitted = row.intrinsics().chain(row.kin()).collect();
    let mut unfolder = Unfolder { table, sources, row, unfitted };
    let mut forms = Vec::new();
    for (name, op) in names {
        for mut bindings in Bindings::default().unfold(&table.folds, &texts) {
            if let Some(op) = op {
                bindings.set("op", &bindings.fill(op).blame(op)?);
            }
            for (line, &(args, enc)) in lines.iter().enumerate() {
                let filled = args.map(|args| bindings.fill(args).blame(args)).transpose()?;
                let follows_length = filled.as_deref().is_some_and(operand::has_vector);
                let addresses: &[_] = match filled.as_deref().is_some_and(|it| it.contains("raddr"))
                {
                    true => &[Some(64), Some(32), Some(16)],
                    false => &[None],
                };
                let widths =
                    || sizes.iter().flat_map(|&size| addresses.iter().map(move |&it| (size, it)));
                for (column, features, length) in columns(file, row, filled.as_deref()) {
                    for (size, address) in widths() {
                        let (bindings, line) = (bindings.clone(), (row_index, line));
                        let choice = Choice {
                            bindings,
                            name,
                            args,
                            enc,
                            line,
                            size,
                            address,
                            column,
                            features,
                            length,
                            follows_length,
                        };
                        unfolder.add_forms(choice, &mut forms)?;
                    }
                }
            }
        }
    }
    if forms.is_empty() {
        return Err("the row gives no form: check its `lengths` and `modes`".into()).blame(anchor);
    }
    match unfolder.unfitted.first() {
        Some(item) if row.kin().any(|it| it == *item) => {
            Err("this names none of the row's mnemonics".into()).blame(item)
        }
        Some(item) => Err("this intrinsic fits none of the row's forms".into()).blame(item),
        None => Ok(forms),
    }
}

fn check_outline(row: &Row<'_>, version: Version) -> Result<(), String> {
    let is_vector = [row.mmx, row.sse, row.vex, row.evex].iter().any(Option::is_some);
    let mistakes = [
        (row.name.is_some() != row.ops.0.is_empty(), "a row has either `name` or `ops`"),
        (row.enc.is_some() != row.forms.is_empty(), "a row has either `enc` or `forms`"),
        (row.args.is_some() && row.enc.is_none(), "`args` goes with `enc`, not with `forms`"),
        (row.needs.is_some() && is_vector, "`mmx`, `sse`, `vex` and `evex` replace `needs`"),
        (row.sizes.iter().any(|s| !matches!(s, 8 | 16 | 32 | 64)), "a size is 8, 16, 32 or 64"),
        (row.lengths.iter().any(|l| !LENGTHS.contains(l)), "a length is 128, 256 or 512"),
        (row.modes.iter().any(|m| !matches!(m, 16 | 32 | 64)), "a mode is 16, 32 or 64"),
        (
            row.prefix.text.is_some() && version != Version::One,
            "`prefix` is a list, such as `[Lock]`",
        ),
    ];
    mistakes.iter().find(|mistake| mistake.0).map_or(Ok(()), |mistake| Err(mistake.1.into()))
}

/// Each column that the row fills, with its text, at each length that it covers.
fn columns<'a>(
    file: &File<'a>,
    row: &Row<'a>,
    args: Option<&str>,
) -> Vec<(Column, Option<&'a str>, u16)> {
    let lengths: &[u16] = match &row.lengths[..] {
        [] if args.is_some_and(operand::has_vector) => &LENGTHS,
        [] => &[128],
        lengths => lengths,
    };
    let mut columns = Vec::new();
    columns.extend(row.mmx.map(|text| (Column::Mmx, Some(text), 128)));
    columns.extend(row.sse.map(|text| (Column::Sse, Some(text), 128)));
    for (column, text, longest) in [(Column::Vex, row.vex, 256), (Column::Evex, row.evex, 512)] {
        let covered = lengths.iter().filter(|&&length| text.is_some() && length <= longest);
        columns.extend(covered.map(|&length| (column, text, length)));
    }
    if columns.is_empty() && row.vex.is_none() {
        columns.push((Column::Plain, row.needs.or(file.needs), 128));
    }
    columns
}

impl<'a> Unfolder<'a, '_> {
    /// Adds the forms of one choice. It has none if no mode can encode it, or if a byte-sized `simm8`
    /// would repeat the row's `imm`.
    fn add_forms(
        &mut self,
        mut choice: Choice<'a>,
        forms: &mut Vec<Form>,
    ) -> Result<(), Fault<'a>> {
        if choice.size == Some(8) && choice.args.is_some_and(|args| args.contains("simm8")) {
            return Ok(());
        }
        let form = self.form(&mut choice)?;
        let promoted =
            self.parsed(&choice, self.row.apx, |text| match form.modes.has(Mode::Bits64) {
                true => Promotion::parse(text)?.forms(&form, self.feature(APX_FEATURE)?),
                false => Ok(Vec::new()),
            })?;
        forms.extend(form.modes.iter().next().map(|_| form));
        forms.extend(promoted);
        Ok(())
    }

    fn form(&mut self, choice: &mut Choice<'a>) -> Result<Form, Fault<'a>> {
        let row = self.row;
        if let Some(size) = choice.size {
            choice.bindings.set("s", ["b", "w", "l", "q"][size.ilog2() as usize - 3]);
        }
        let bare_name = self.text(choice, choice.name).blame(choice.name)?;
        choice.bindings.set("name", &bare_name);
        let choice = &*choice;
        let (mut encoding, needs) = self.encoding(choice)?;
        let name = self.mnemonic(choice, &bare_name).blame(choice.name)?;
        let operands = self.operands(choice, &encoding);
        let operands = operands.map_err(|cause| format!("in `{name}`, {cause}"));
        let operands = operands.blame(choice.args.unwrap_or(choice.enc))?;
        restrict_decorations(&mut encoding, &operands, choice);
        let has_suffix = choice.size.is_some() && !choice.name.contains('|');
        let att = match row.att {
            Some(att) => self.name(choice, att)?,
            None if has_suffix => {
                choice.bindings.fill(&format!("{name}{{s}}")).blame(choice.name)?
            }
            None => name.clone(),
        };
        // A method takes its registers as wide as the addresses of 64-bit mode.
        let is_narrow = choice.address.is_some_and(|bits| bits < 64);
        let method = if is_narrow { "" } else { row.method.unwrap_or(choice.name) };
        let first_size = Choice { size: row.sizes.first().copied(), ..choice.clone() };
        let mut form = Form {
            name,
            att,
            also: self.parsed(choice, row.also, |text| {
                text.split_whitespace().map(|name| self.mnemonic(choice, name)).collect()
            })?,
            shorthands: self.shorthands(choice)?,
            intrinsics: Vec::new(),
            method: if method.is_empty() { String::new() } else { self.name(choice, method)? },
            sized_method: self
                .name(&first_size, if method.is_empty() { choice.name } else { method })?,
            family: row.family.map(|family| self.name(choice, family)).transpose()?,
            size: choice.size,
            needs,
            modes: Modes::of(&row.modes, &encoding, &operands),
            keeps_flags: false,
            has_twin_in_32: false,
            flags: self.parsed(choice, row.flags, Flags::parse)?,
            implicit: self.parsed(choice, row.uses, Implicit::parse)?,
            prefixes: self.prefixes(choice, &operands)?,
            operands,
            encoding,
            is_alias: row.alias,
            is_reversible: false,
            line: choice.line,
            at: self.sources.locate(if row.forms.is_empty() { choice.name } else { choice.enc }),
            members: choice.bindings.members.clone(),
        };
        for item in row.intrinsics() {
            let declared = self.intrinsics(choice, item, &form, &bare_name).blame(item)?;
            self.unfitted.retain(|&other| other != item || declared.is_empty());
            form.intrinsics.extend(declared);
        }
        for item in row.kin() {
            let text = self.text(choice, item).blame(item)?;
            if let Some(kin) = Kin::parse(&text, [&bare_name, &form.name]).blame(item)? {
                self.unfitted.retain(|&other| other != item);
                form.intrinsics.iter_mut().for_each(|intrinsic| intrinsic.kin = kin.clone());
            }
        }
        Ok(form)
    }

    /// What one item of `c` declares for a form, which the row calls `mnemonic`.
    fn intrinsics(
        &self,
        choice: &Choice<'_>,
        text: &str,
        form: &Form,
        mnemonic: &str,
    ) -> Result<Vec<super::Intrinsic>, String> {
        let text = choice.bindings.fill(text)?;
        let item = Item::parse(&text)?;
        let name = item.names.get(if item.names.len() > 1 { self.pick(choice) } else { 0 });
        let length = choice.follows_length.then_some(choice.length);
        match name.filter(|_| item.mnemonic.is_none_or(|it| it == mnemonic || it == form.name)) {
            None | Some(&"-") => Ok(Vec::new()),
            Some(name) => item.intrinsics(name, form, length),
        }
    }

    /// The index into `a|b|c`.
    fn pick(&self, choice: &Choice<'_>) -> usize {
        let by_size = self.row.sizes.iter().position(|&size| Some(size) == choice.size);
        by_size.unwrap_or(usize::from(choice.length / 256))
    }

    /// Fills in variables, and picks from `a|b|c` by operand size or else by vector length.
    fn text(&self, choice: &Choice<'_>, text: &str) -> Result<String, String> {
        let filled = choice.bindings.fill(text)?;
        if !filled.contains('|') {
            return Ok(filled);
        }
        let picked = filled.split('|').nth(self.pick(choice));
        Ok(picked.ok_or("there must be a choice between `|` for each size or length")?.into())
    }

    fn parsed<T: Default>(
        &self,
        choice: &Choice<'_>,
        text: Option<&'a str>,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, Fault<'a>> {
        let Some(text) = text else {
            return Ok(T::default());
        };
        self.text(choice, text).and_then(|text| parse(&text)).blame(text)
    }

    fn name(&self, choice: &Choice<'_>, text: &'a str) -> Result<String, Fault<'a>> {
        self.parsed(choice, Some(text), |name| self.mnemonic(choice, name))
    }

    /// A row that has an SSE form is named for it, and its VEX and EVEX forms gain a `v`.
    fn mnemonic(&self, choice: &Choice<'_>, name: &str) -> Result<String, String> {
        check_identifier(name)?;
        let gains_v = self.row.sse.is_some() && matches!(choice.column, Column::Vex | Column::Evex);
        Ok(if gains_v { format!("v{name}") } else { name.into() })
    }

    fn shorthands(&self, choice: &Choice<'_>) -> Result<Vec<(String, u8)>, Fault<'a>> {
        let mut shorthands = Vec::new();
        for item in self.row.shorthands.into_iter().flat_map(str::split_whitespace) {
            for bindings in choice.bindings.unfold(&self.table.folds, &[item]) {
                let filled = bindings.fill(item).blame(item)?;
                let parts = filled.split_once('=');
                let parts = parts.and_then(|(name, value)| Some((name, value.parse().ok()?)));
                let (name, value) = parts.ok_or("expected `mnemonic=number`".into()).blame(item)?;
                shorthands.push((self.mnemonic(choice, name).blame(item)?, value));
            }
        }
        Ok(shorthands)
    }

    /// The encoding with the column's options applied, and the features that the column names.
    fn encoding(&self, choice: &Choice<'a>) -> Result<(Encoding, Vec<usize>), Fault<'a>> {
        let space = match choice.column {
            Column::Vex => Space::Vex,
            Column::Evex => Space::Evex,
            _ => Space::Legacy,
        };
        let parse = |text: &str| Encoding::parse(text, space, choice.size);
        let mut encoding = self.parsed(choice, Some(choice.enc), parse)?;
        encoding.length = choice.length;
        encoding.address_size = choice.address.or(encoding.address_size);
        encoding.needs_sib = choice.args.is_some_and(|args| args.contains("sibmem"));
        if space == Space::Legacy && choice.size == Some(32) && self.row.sizes.contains(&16) {
            encoding.operand_size = choice.size;
        }
        if space == Space::Evex && encoding.is_apx {
            encoding.move_size_into_pp().blame(choice.enc)?;
        }
        if choice.column == Column::Mmx {
            encoding.mandatory = None;
        }

        let is_short = space == Space::Evex && choice.follows_length && choice.length < 512;
        let needs = self.parsed(choice, choice.features, |text| {
            let names = text.split_whitespace().filter(|word| !encoding.take_option(word));
            let by_length = |word: &'_ str| {
                let choices: Vec<_> = word.split('/').collect();
                self.feature(choices[usize::from(choice.length / 256).min(choices.len() - 1)])
            };
            names.chain(is_short.then_some(SHORT_EVEX_FEATURE)).map(by_length).collect()
        })?;
        Ok((encoding, needs))
    }

    /// The prefixes that the row names, less `lock` for the forms that write no memory.
    fn prefixes(
        &self,
        choice: &Choice<'_>,
        operands: &[Operand],
    ) -> Result<Vec<Prefix>, Fault<'a>> {
        let parse = |text: &str| text.split_whitespace().map(Prefix::parse).collect();
        let mut prefixes: Vec<_> = self.parsed(choice, self.row.prefix.text, parse)?;
        prefixes.extend(&self.row.prefix.list);
        let writes_memory =
            operands.iter().any(|it| it.access.writes() && it.kind.memory().is_some());
        prefixes.retain(|&prefix| prefix != Prefix::Lock || writes_memory);
        Ok(prefixes)
    }

    fn feature(&self, name: &str) -> Result<usize, String> {
        let found = self.table.features.iter().position(|(feature, _)| feature == name);
        found.ok_or_else(|| format!("`{name}` is neither an option nor in any table's `features`"))
    }

    fn operands(&self, choice: &Choice<'_>, encoding: &Encoding) -> Result<Vec<Operand>, String> {
        let Choice { size, length, address, .. } = *choice;
        let widths = Widths { size, length, address, element: encoding.element_bits() };
        let mut operands = operand::parse(&self.text(choice, choice.args.unwrap_or(""))?, widths)?;
        if matches!(choice.column, Column::Mmx | Column::Sse) {
            operand::assign_fields(&mut operands, &Encoding { space: Space::Evex, ..*encoding })?;
            drop_vvvv(&mut operands);
        } else {
            operand::assign_fields(&mut operands, encoding)?;
        }
        if choice.column == Column::Mmx {
            for operand in &mut operands {
                operand.kind = match operand.kind {
                    Kind::Reg(Class::Xmm) => Kind::Reg(Class::Mmx),
                    Kind::RegMem(Class::Xmm, bits) => Kind::RegMem(Class::Mmx, bits.min(64)),
                    Kind::Mem(bits) => Kind::Mem(bits.min(64)),
                    other => other,
                };
            }
        }
        Ok(operands)
    }
}

/// Without `vvvv`, the first two operands are one, which is both read and written.
fn drop_vvvv(operands: &mut Vec<Operand>) {
    if let Some(index) = operands.iter().position(|operand| operand.field == Field::Vvvv) {
        operands.remove(index);
        operands[0].access = Access::ReadWrite;
    }
}

/// Keeps, of what the `evex` column allows, what makes sense for these operands and this length.
fn restrict_decorations(encoding: &mut Encoding, operands: &[Operand], choice: &Choice<'_>) {
    let kinds = || operands.iter().map(|operand| operand.kind);
    let rm = operands.iter().find(|operand| operand.field == Field::Rm).map(|it| it.kind);
    if encoding.masking == Masking::MergeOrZero {
        if kinds().any(|kind| matches!(kind, Kind::Vsib(..))) {
            encoding.masking = Masking::Required;
        } else if !kinds().next().and_then(Kind::class).is_some_and(Class::is_vector) {
            encoding.masking = Masking::Merge;
        }
    }
    encoding.broadcasts &= rm.and_then(Kind::memory).is_some();
    let is_short = choice.follows_length && choice.length < 512;
    if is_short || rm.and_then(Kind::class).is_none() {
        encoding.embedded = Embedded::None;
    }
}
