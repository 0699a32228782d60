//! The typed methods' way for whatever is rare: an address that has a prefix, a label or a symbol,
//! APX's registers, `ah` to `bh`, and 32-bit mode.

use super::dynamic::Space;
use super::encoding::{Encoding, legacy, rules};
use super::memory::{IndexClass, traits};
use super::raw::Name;
use super::register::EXTENDED;
use super::writer::{ADDRESS_SIZE_PREFIX, Fields, LONGEST, RmField, VexLength, Writer};
use super::{Assembler, Feature, Mem, Mode, mode};
use crate::ErrorKind;

/// Which of the writer's functions a form takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    /// A legacy form without ModR/M.
    Plain,
    Legacy,
    Vex,
    Evex,
}

impl Way {
    fn space(self) -> Space {
        match self {
            Self::Plain | Self::Legacy => Space::Legacy,
            Self::Vex => Space::Vex,
            Self::Evex => Space::Evex,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum AnyRm {
    Register(u8),
    Address(Mem),
}

impl AnyRm {
    #[inline(always)]
    pub(super) fn new(rm: impl RmField) -> Self {
        rm.address().map_or(Self::Register(rm.register()), |&address| Self::Address(address))
    }
}

impl RmField for AnyRm {
    fn register(&self) -> u8 {
        if let Self::Register(register) = *self { register } else { 0 }
    }

    fn address(&self) -> Option<&Mem> {
        if let Self::Address(address) = self { Some(address) } else { None }
    }
}

/// The ways out of the [`common`](super::common) case. They take everything in whole registers, so
/// that it costs each caller next to nothing to be ready for them.
impl Assembler {
    #[cold]
    #[inline(never)]
    pub(super) fn legacy_with_address(
        &mut self,
        name: Name,
        form: Encoding,
        reg: usize,
        address: &Mem,
        immediate: i64,
    ) {
        let fields = Fields::new(reg as u8, 0, *address, if_any(form, immediate), 0);
        if self.common_relative(name, form, &fields).is_none() {
            self.write_legacy(name, Way::Legacy, form, reg, AnyRm::Address(*address), immediate);
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn legacy_with_register(
        &mut self,
        name: Name,
        form: Encoding,
        reg: usize,
        rm: usize,
        immediate: i64,
    ) {
        self.write_legacy(name, Way::Legacy, form, reg, AnyRm::Register(rm as u8), immediate);
    }

    #[cold]
    #[inline(never)]
    pub(super) fn plain_with_register(
        &mut self,
        name: Name,
        form: Encoding,
        code: usize,
        immediate: i64,
    ) {
        self.write_legacy(name, Way::Plain, form, 0, AnyRm::Register(code as u8), immediate);
    }

    #[inline(always)]
    fn write_legacy(
        &mut self,
        name: Name,
        way: Way,
        form: Encoding,
        reg: usize,
        rm: AnyRm,
        immediate: i64,
    ) {
        self.renew_room();
        self.write_unusual(
            name,
            way,
            form,
            &Fields::new(reg as u8, 0, rm, if_any(form, immediate), 0),
        );
    }
}

fn if_any(form: Encoding, immediate: i64) -> Option<i64> {
    (form.immediate_len() != 0).then_some(immediate)
}

impl Assembler {
    #[inline(always)]
    pub(super) fn is_unusual(&self, way: Way, fields: &Fields<impl RmField>) -> bool {
        let rare = if way == Way::Evex { fields.registers() & EXTENDED } else { 0 };
        rare | self.mode as u8 | fields.rm.address().map_or(0, |it| it.traits | it.segment) != 0
    }

    #[inline(never)]
    pub(super) fn write_unusual(
        &mut self,
        name: Name,
        way: Way,
        form: Encoding,
        given: &Fields<AnyRm>,
    ) {
        let (form, fields) = match self.adapt(way.space(), form, given) {
            Ok(adapted) => adapted,
            Err(kind) => return self.refuse(name, kind),
        };
        let (start, mut field) = (self.position(), None);
        self.write(name, |writer| {
            write(writer, way, form, &fields)?;
            if writer.len > LONGEST {
                return Err(ErrorKind::InstructionTooLong);
            }
            field = Some(start.wrapping_add(writer.displacement_at as u32));
            Ok(())
        });
        if let Some((field, address)) = field.zip(given.rm.address().filter(|it| it.has_target())) {
            self.link_field(name, start, field, address);
        }
    }

    /// Checks what the writer does not, and gives what it must see in this assembler's mode.
    fn adapt(
        &self,
        space: Space,
        form: Encoding,
        fields: &Fields<AnyRm>,
    ) -> Result<(Encoding, Fields<AnyRm>), ErrorKind> {
        let is_legacy = space == Space::Legacy;
        let has_fixed_address_size = if is_legacy {
            form.is(legacy::FIXED_ADDRESS_SIZE)
        } else {
            form.has_rule(rules::FIXED_ADDRESS_SIZE)
        };
        if self.mode != Mode::Bits64 {
            return in_32_bit_mode(space, form, fields, has_fixed_address_size);
        }
        if is_legacy && form.is(legacy::NOT_IN_64) {
            Err(ErrorKind::WrongMode)
        } else if fields.registers() & EXTENDED != 0
            && self.is_restricted()
            && !self.has_features([Feature::Apxf.name()])
        {
            Err(ErrorKind::MissingFeature)
        } else if has_fixed_address_size
            && fields.rm.address().is_some_and(|it| it.has(traits::ADDRESS32))
        {
            Err(ErrorKind::InvalidAddress)
        } else {
            Ok((form, *fields))
        }
    }
}

fn in_32_bit_mode(
    space: Space,
    mut form: Encoding,
    fields: &Fields<AnyRm>,
    has_fixed_address_size: bool,
) -> Result<(Encoding, Fields<AnyRm>), ErrorKind> {
    if form.is_only_in_64()
        || fields.rm.address().is_some_and(|it| it.index_class == IndexClass::Word)
    {
        return Err(ErrorKind::WrongMode);
    }
    mode::check_registers(space, form, fields)?;
    if has_fixed_address_size {
        // The word has `67` for 32 bits and none for 16, which is the other way round here.
        form = match form.prefixes()[..form.prefix_len()] {
            [ADDRESS_SIZE_PREFIX, ..] => form.without_first_prefix(),
            _ => form.with_first_prefix(ADDRESS_SIZE_PREFIX),
        };
    }
    let address = fields.rm.address().map(|it| it.outside_64(false)).transpose()?;
    Ok((form, fields.with_rm(address.map_or(fields.rm, AnyRm::Address))))
}

fn write(
    writer: &mut Writer<'_>,
    way: Way,
    form: Encoding,
    fields: &Fields<AnyRm>,
) -> Result<(), ErrorKind> {
    match way {
        Way::Plain | Way::Legacy if fields.needs_rex2(form) => {
            writer.rex2(form, fields, way == Way::Legacy)
        }
        Way::Plain => writer.plain(form, fields.rm.register(), fields.immediate),
        Way::Legacy => writer.legacy(form, fields),
        Way::Vex => writer.vex(form, fields, VexLength::Shortest),
        Way::Evex => writer.evex(form, fields),
    }
}
