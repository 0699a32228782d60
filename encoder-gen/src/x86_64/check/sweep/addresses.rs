//! The addresses that a form is checked with, in each mode.

use super::Sweep;
use crate::x86_64::check::{Address, AddressBase};
use crate::x86_64::{Class, Kind, Mode, Prefix, Space};

/// The number of the segment register `ds`.
const DS: u8 = 3;
/// The bases and indices of 16-bit addresses: `bx` or `bp`, `si` or `di`, both, or neither.
const PAIRS_16: [(u8, Option<u8>); 8] = [
    (3, Some(6)),
    (3, Some(7)),
    (5, Some(6)),
    (5, Some(7)),
    (3, None),
    (5, None),
    (6, None),
    (7, None),
];

impl Sweep<'_> {
    /// The sizes that an address can have, the usual one first.
    fn address_sizes(&self, kind: Kind) -> Vec<u16> {
        let sizes = [self.mode.bits(), if self.mode == Mode::Bits32 { 16 } else { 32 }];
        let fits = |bits: &u16| {
            self.form.encoding.address_size.is_none_or(|fixed| fixed == *bits)
                && (*bits > 16 || !matches!(kind, Kind::Vsib(..)))
        };
        sizes.into_iter().filter(fits).collect()
    }

    fn general_count(&self) -> u8 {
        if self.mode == Mode::Bits64 { 16 } else { 8 }
    }

    fn indices(&self, kind: Kind) -> Vec<Option<(Class, u8)>> {
        let count = self.general_count();
        match kind {
            Kind::Vsib(class, _) => {
                let has_32 = self.form.encoding.space == Space::Evex && self.mode == Mode::Bits64;
                (0..if has_32 { 32 } else { count }).map(|number| Some((class, number))).collect()
            }
            _ => (0..count).map(|number| (number != 4).then_some((Class::Gpr64, number))).collect(),
        }
    }

    pub(super) fn random_address(&mut self, kind: Kind) -> Address {
        self.random_address_of(kind, self.address_sizes(kind)[0])
    }

    fn random_address_of(&mut self, kind: Kind, bits: u16) -> Address {
        let (base, index) = if bits == 16 {
            let (base, index) = PAIRS_16[self.rng.usize(..PAIRS_16.len())];
            (base, index.map(|number| (Class::Gpr64, number)))
        } else {
            (self.rng.u8(..self.general_count()), self.rng.choice(self.indices(kind)).flatten())
        };
        Address {
            base: AddressBase::Reg(base),
            index,
            scale: if index.is_some() && bits > 16 { 1 << self.rng.u8(..4) } else { 1 },
            displacement: self.rng.i32(-2..3) * 64,
            segment: None,
            bits,
        }
    }

    /// Each base with each index and scale, and with no, a short and a long displacement.
    pub(super) fn shapes(&mut self, kind: Kind) -> Vec<Address> {
        let unit = i32::from(self.form.disp8_unit());
        let plain = self.random_address(kind);
        let mut shapes = Vec::new();
        for (base, index) in self.bases_and_indices(kind, plain.bits) {
            let scales: &[u8] = match index {
                Some(_) if base == AddressBase::Rip => &[],
                Some(_) if plain.bits > 16 => &[1, 2, 4, 8],
                _ => &[1],
            };
            for &scale in scales {
                let long = self.rng.i32(..) >> (32 - plain.bits.min(32));
                let displacements = [0, i32::from(self.rng.i8(..) | 1) * unit, long];
                let shape = |displacement| Address { base, index, scale, displacement, ..plain };
                shapes.extend(displacements.map(shape));
            }
        }
        // Only a register can show that an address has another size than the mode's.
        let shows_size = |it: &Address| {
            matches!(it.base, AddressBase::Reg(_)) || it.index.is_some_and(|it| it.0.is_general())
        };
        shapes.retain(|it| it.bits == self.mode.bits() || shows_size(it));
        shapes
    }

    fn bases_and_indices(&self, kind: Kind, bits: u16) -> Vec<(AddressBase, Option<(Class, u8)>)> {
        if bits == 16 {
            let pair = |(base, index): (u8, Option<u8>)| {
                (AddressBase::Reg(base), index.map(|it| (Class::Gpr64, it)))
            };
            return PAIRS_16.map(pair).into_iter().chain([(AddressBase::None, None)]).collect();
        }
        let rip = (self.mode == Mode::Bits64).then_some(AddressBase::Rip);
        let bases =
            (0..self.general_count()).map(AddressBase::Reg).chain([AddressBase::None]).chain(rip);
        let indices = self.indices(kind);
        bases.flat_map(|base| indices.iter().map(move |&index| (base, index))).collect()
    }

    /// The displacements around the limits of disp8, of disp8 times `unit`, and of disp32.
    pub(super) fn displacement_edges(&mut self, kind: Kind, unit: i32) -> Vec<Address> {
        let unused = 32 - self.address_sizes(kind)[0].min(32);
        let plain = [1, -1, 127, 128, -128, -129, i32::MAX >> unused, i32::MIN >> unused];
        let scaled = [1, -1, 127, 128, -128, -129].map(|units| units * unit);
        let all = plain.into_iter().chain(scaled).chain([unit / 2, unit + 1, 127 * unit + 1]);
        all.map(|displacement| Address { displacement, ..self.random_address(kind) }).collect()
    }

    /// Each segment, and the other size of address. Before an indirect branch, `ds` would be `notrack`.
    pub(super) fn unusual_addresses(&mut self, kind: Kind) -> Vec<Address> {
        let is_branch = self.form.prefixes.contains(&Prefix::Notrack);
        let sizes = self.address_sizes(kind);
        let segments = (0..6).filter(|&it| !(is_branch && it == DS)).map(|it| (Some(it), sizes[0]));
        let others = sizes[1..].iter().flat_map(|&bits| [None, None, Some(4)].map(|it| (it, bits)));
        let all = segments.chain(others);
        // With a long displacement too, some instructions would pass 15 bytes.
        let address = |(segment, bits)| Address {
            segment,
            displacement: 64,
            ..self.random_address_of(kind, bits)
        };
        all.map(address).collect()
    }
}
