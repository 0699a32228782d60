//! Shows the functions of an ELF file: each instruction's address, bytes, text and relocations.

mod file;
mod names;

use std::io::{self, Write};
use std::ops::Range;

use rcc_isa::x86_64::Mode;
use regex_lite::Regex;

use super::{Fidelity, Link, Notation, Site, decoder, hexadecimal};
use crate::target::Arch;
use file::{Code, Elf};
use names::Namer;

/// The bytes that fit in their column.
const COLUMN_BYTES: usize = 10;

#[derive(Default)]
pub(crate) struct Options {
    /// Which functions to show.
    pub(crate) pattern: Option<Regex>,
    pub(crate) notation: Notation,
    /// The mode that x86 code runs in, which no file records.
    pub(crate) mode: Mode,
    /// Whether to name the parts of each instruction.
    pub(crate) fields: bool,
}

pub(crate) struct Dump<'a> {
    file: Elf<'a>,
    options: &'a Options,
}

/// A function, or the code between two.
struct Stretch<'a> {
    code: &'a Code<'a>,
    names: Vec<&'a str>,
    range: Range<usize>,
}

impl<'a> Dump<'a> {
    /// An error says what is wrong with the file.
    pub(crate) fn new(bytes: &'a [u8], options: &'a Options) -> Result<Self, String> {
        let dump = Self { file: Elf::read(bytes)?, options };
        if dump.file.arch != Arch::X86_64 && options.notation != Notation::Gnu {
            return Err("only x86-64 code has a choice of syntax".into());
        }
        let has_modes = dump.file.arch == Arch::X86_64 && options.notation != Notation::Go;
        if options.mode != Mode::Bits64 && !has_modes {
            return Err("only x86 code in the syntax att or intel has a choice of mode".into());
        }
        match &options.pattern {
            Some(pattern) if dump.stretches().next().is_none() => {
                Err(format!("no function matches '{pattern}'"))
            }
            _ => Ok(dump),
        }
    }

    pub(crate) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        for (index, stretch) in self.stretches().enumerate() {
            let gap = if index == 0 { "" } else { "\n" };
            writeln!(out, "{gap}{} in {}:", stretch.names.join(", "), stretch.code.name)?;
            self.write_stretch(&stretch, out)?;
        }
        Ok(())
    }

    fn stretches(&self) -> impl Iterator<Item = Stretch<'_>> {
        let is_wanted = |stretch: &Stretch| {
            self.options
                .pattern
                .as_ref()
                .is_none_or(|it| stretch.names.iter().any(|name| it.is_match(name)))
        };
        self.file.code.iter().flat_map(|code| self.divide(code)).filter(is_wanted)
    }

    fn divide<'s>(&'s self, code: &'s Code) -> Vec<Stretch<'s>> {
        /// What follows a function is its padding if it is shorter than this.
        const MAX_PADDING: usize = 64;
        let places = &self.file.places;
        let first =
            places.partition_point(|it| (it.space, it.address) < (Some(code.space), code.address));
        let within = places[first..].iter().map_while(|it| {
            Some((code.offset_of(it.address).filter(|_| it.space == Some(code.space))?, it))
        });
        let mut starts: Vec<(usize, usize, Vec<&str>)> = Vec::new();
        for (offset, symbol) in within {
            match starts.last_mut() {
                Some((start, _, names)) if *start == offset => names.push(&symbol.name),
                Some((start, size, _)) if offset - *start < *size && symbol.size == 0 => {}
                _ => starts.push((offset, symbol.size as usize, vec![&symbol.name])),
            }
        }
        let unnamed = |range: Range<usize>| Stretch { code, names: vec!["(no symbol)"], range };
        let ends: Vec<_> = starts.iter().map(|it| it.0).chain([code.bytes.len()]).collect();
        let mut stretches = Vec::from_iter((ends[0] > 0).then(|| unnamed(0..ends[0])));
        for ((start, size, names), &next) in starts.into_iter().zip(&ends[1..]) {
            let end = if size == 0 { next } else { next.min(start.saturating_add(size)) };
            stretches.push(Stretch { code, names, range: start..end });
            stretches.extend((next - end >= MAX_PADDING).then(|| unnamed(end..next)));
        }
        stretches
    }

    fn write_stretch(&self, stretch: &Stretch, out: &mut impl Write) -> io::Result<()> {
        let Stretch { code, ref range, .. } = *stretch;
        let (mut decoder, mut namer) = (
            decoder(self.file.arch, self.options.mode),
            Namer { file: &self.file, space: code.space },
        );
        let width =
            3 * if self.file.arch == Arch::X86_64 { COLUMN_BYTES } else { decoder.alignment() };
        let mut offset = range.start;
        while offset < range.end {
            let (bytes, address) = (&code.bytes[offset..range.end], code.address + offset as u64);
            let links = &code.links[code.links.partition_point(|it| it.address < address)..];
            let site = Site {
                bytes,
                address,
                links,
                notation: self.options.notation,
                fidelity: Fidelity::Reading,
            };
            let decoded = decoder
                .decode(site, &mut namer)
                .or_else(|| decoder.decode(Site { links: &[], ..site }, &mut namer));
            let length =
                decoded.as_ref().map_or(decoder.alignment().min(bytes.len()), |it| it.length);
            let text = decoded
                .map_or("(unknown)".into(), |it| it.text.replace("\n\t", "; ").replace('\t', " "));
            writeln!(
                out,
                "{address:8x}:  {:width$} {text}",
                hexadecimal(&bytes[..length], "", " ")
            )?;
            if self.options.fields {
                for (name, contents) in decoder.fields(&bytes[..length]) {
                    writeln!(out, "{:13}{name:13}{contents}", "")?;
                }
            }
            site.links(length).iter().try_for_each(|link| self.write_link(link, width, out))?;
            offset += length;
        }
        Ok(())
    }

    fn write_link(&self, link: &Link, width: usize, out: &mut impl Write) -> io::Result<()> {
        let symbol = self.file.symbols.get(&link.symbol).map_or("", |it| &it.name);
        let addend = if link.addend == 0 { String::new() } else { format!("{:+}", link.addend) };
        let kind = names::relocation(self.file.arch, link.kind);
        writeln!(out, "{:11}{:width$}   {:x}: {kind} {symbol}{addend}", "", "", link.address)
    }
}
