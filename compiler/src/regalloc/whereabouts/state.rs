//! What is known at one point of the code: which places and variables hold equal values.

use rustc_hash::FxHashMap;

use crate::ir::{Base, Holder, Part, Reg, Term, Type};

/// The most parts of variables that are followed at once.
const MAX_ENTRIES: usize = 256;

/// A value. Two places of one class agree in as many low bytes as both hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Class(u32);

impl Class {
    const UNKNOWN: Self = Self(0);
    /// Set in the class of a constant or an address, which is the same on every path.
    const FIXED: u32 = 1 << 31;

    fn is_fixed(self) -> bool {
        self.0 & Self::FIXED != 0
    }
}

#[derive(Default)]
pub(super) struct Classes {
    count: u32,
    fixed: FxHashMap<(Base<()>, i64), Class>,
    /// While two states meet: the class for each pair of theirs, and the first partner of each known one.
    pairs: FxHashMap<(Class, Class), Class>,
    partners: FxHashMap<Class, Class>,
}

impl Classes {
    fn fresh(&mut self) -> Class {
        self.count += 1;
        Class(self.count)
    }

    fn fixed(&mut self, term: Term<()>, size: u32) -> Class {
        let bits = if size <= 4 { i64::from(term.addend as u32) } else { term.addend };
        let next = Class(Class::FIXED | self.fixed.len() as u32);
        *self.fixed.entry((term.base, bits)).or_insert(next)
    }

    /// The class of what is `known` on one path and `arriving` on another.
    fn join(&mut self, known: Class, arriving: Class) -> Class {
        if known == Class::UNKNOWN || arriving == Class::UNKNOWN {
            return Class::UNKNOWN;
        }
        let partner = if known.is_fixed() { known } else { arriving };
        let stays = *self.partners.entry(known).or_insert(partner) == arriving;
        *self.pairs.entry((known, arriving)).or_insert_with(|| {
            self.count += u32::from(!stays);
            if stays { known } else { Class(self.count) }
        })
    }
}

/// What a register or a cell holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Content {
    class: Class,
    pub(super) ty: Type,
    /// The virtual register whose latest value this is.
    name: Option<Reg>,
}

impl Content {
    pub(super) const UNKNOWN: Self = Self { class: Class::UNKNOWN, ty: Type::I32, name: None };

    pub(super) fn fresh(classes: &mut Classes, ty: Type) -> Self {
        Self { class: classes.fresh(), ty, name: None }
    }

    pub(super) fn fixed(classes: &mut Classes, term: Term<()>, ty: Type) -> Self {
        Self { class: classes.fixed(term, ty.size()), ty, name: None }
    }

    pub(super) fn named(self, name: Option<Reg>) -> Self {
        Self { name, ..self }
    }

    /// What is left of it in a place that takes a `ty`.
    pub(super) fn cut(self, ty: Type) -> Self {
        if ty.size() <= self.ty.size() { Self { ty, ..self } } else { self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) part: Part,
    pub(super) term: Term<Holder>,
    /// That of the term's value, or of the whole term if that has none.
    class: Class,
    /// Where it was found last, and the index of the stay that says so.
    place: usize,
    pub(super) stay: usize,
}

impl Entry {
    /// A place that holds it and `suits`: the one that it was found in last, if that still does.
    pub(super) fn find(
        &mut self,
        contents: &[Content],
        suits: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        if !contents.get(self.place).is_some_and(|it| self.is_in(it) && suits(self.place)) {
            self.place = (0..contents.len()).find(|&it| self.is_in(&contents[it]) && suits(it))?;
        }
        Some(self.place)
    }

    fn is_in(&self, content: &Content) -> bool {
        content.class == self.class
            && self.class != Class::UNKNOWN
            && content.ty.size() >= self.term.bytes_for(self.part)
    }

    /// The same variable, as the value of its class.
    fn relative(&self) -> Term<Holder> {
        let term = self.term.value().map_or(Term::of(Holder::Current(Reg(0))), |_| self.term);
        Term { base: Base::Value(Holder::Current(Reg(0))), ..term }
    }

    fn needs_place(&self) -> bool {
        matches!(self.term.value(), Some(Holder::Current(_)))
    }
}

#[derive(Default)]
pub(super) struct State {
    /// By place.
    pub(super) contents: Vec<Content>,
    /// In the order of their parts.
    pub(super) entries: Vec<Entry>,
    /// The bytes whose slots may lack their values, in order, each with the index of its last stay.
    pub(super) stale: Vec<(Part, usize)>,
    pub(super) has_frame: bool,
}

impl State {
    pub(super) fn unknown(places: usize) -> Self {
        Self {
            contents: vec![Content::UNKNOWN; places],
            entries: Vec::new(),
            stale: Vec::new(),
            has_frame: false,
        }
    }

    /// A copy in the memory of one of the `spare` states.
    pub(super) fn copy(&self, spare: &mut Vec<Self>) -> Self {
        let mut copy = spare.pop().unwrap_or_default();
        copy.contents.clone_from(&self.contents);
        copy.entries.clone_from(&self.entries);
        copy.stale.clone_from(&self.stale);
        Self { has_frame: self.has_frame, ..copy }
    }

    /// Binds a part of a variable that has a slot.
    pub(super) fn bind_in_slot(
        &mut self,
        classes: &mut Classes,
        part: Part,
        term: Option<Term<Holder>>,
    ) {
        self.entries.retain(|it| !part.overlaps(it.part));
        self.stale.retain(|it| !part.covers(it.0));
        if term != Some(Term::in_memory()) {
            self.add_stale(part);
            self.bind(classes, part, term);
        }
    }

    /// Returns whether that is news.
    fn add_stale(&mut self, part: Part) -> bool {
        let index = self.stale.binary_search_by_key(&part, |it| it.0).err();
        let index = index.filter(|_| self.stale.len() < MAX_ENTRIES);
        index.map(|index| self.stale.insert(index, (part, 0))).is_some()
    }

    pub(super) fn bind(&mut self, classes: &mut Classes, part: Part, term: Option<Term<Holder>>) {
        let class = term.and_then(|term| match term.value() {
            Some(Holder::Current(name)) => {
                self.contents.iter().find(|it| it.name == Some(name)).map(|it| it.class)
            }
            Some(Holder::Awaited(_)) => Some(Class::UNKNOWN),
            None => Some(classes.fixed(term.and_then(|_| None)?, part.size.into())),
        });
        if self.entries.len() == MAX_ENTRIES {
            self.drop_lost();
        }
        let entry =
            term.zip(class).map(|(term, class)| Entry { part, term, class, place: 0, stay: 0 });
        match (self.entries.binary_search_by_key(&part, |it| it.part), entry) {
            (Ok(index), Some(entry)) => self.entries[index] = entry,
            (Ok(index), None) => _ = self.entries.remove(index),
            (Err(index), Some(entry)) if self.entries.len() < MAX_ENTRIES => {
                self.entries.insert(index, entry)
            }
            (Err(_), _) => {}
        }
    }

    /// The content of a place that is about to be copied.
    pub(super) fn read(&mut self, classes: &mut Classes, place: usize, ty: Type) -> Content {
        if self.contents[place].class == Class::UNKNOWN {
            self.contents[place] = Content::fresh(classes, ty);
        }
        self.contents[place]
    }

    /// The content of a place, extended to 64 bits. It keeps its class unless something tells those apart.
    pub(super) fn widen(&mut self, classes: &mut Classes, place: usize) -> Content {
        let Content { class, .. } = self.read(classes, place, Type::I32);
        let is_narrow = !class.is_fixed()
            && self.contents.iter().all(|it| it.class != class || it.ty == Type::I32)
            && self.entries.iter().all(|it| it.class != class || it.term.bytes_for(it.part) <= 4);
        Content {
            class: if is_narrow { class } else { classes.fresh() },
            ty: Type::I64,
            name: None,
        }
    }

    /// Notes that `name` gets another value, which is `content`.
    pub(super) fn redefine(&mut self, name: Reg, content: Content) {
        self.contents.iter_mut().filter(|it| it.name == Some(name)).for_each(|it| it.name = None);
        for entry in
            self.entries.iter_mut().filter(|it| it.term.value() == Some(Holder::Awaited(name)))
        {
            (entry.term.base, entry.class) = (Base::Value(Holder::Current(name)), content.class);
        }
    }

    /// Forgets the variables whose values are nowhere.
    pub(super) fn drop_lost(&mut self) {
        let contents = &self.contents;
        self.entries.retain_mut(|it| !it.needs_place() || it.find(contents, |_| true).is_some());
    }

    /// Keeps what `arriving` agrees with, and returns whether less is known for it.
    pub(super) fn meet(&mut self, classes: &mut Classes, arriving: &Self) -> bool {
        classes.pairs.clear();
        classes.partners.clear();
        let mut is_changed = self.has_frame && !arriving.has_frame;
        self.has_frame &= arriving.has_frame;
        arriving.stale.iter().for_each(|it| is_changed |= self.add_stale(it.0));
        for (own, other) in self.contents.iter_mut().zip(&arriving.contents) {
            let both = match classes.join(own.class, other.class) {
                Class::UNKNOWN => Content::UNKNOWN,
                class => {
                    Content { class, name: own.name.filter(|_| own.name == other.name), ..*own }
                        .cut(if other.ty.size() < own.ty.size() { other.ty } else { own.ty })
                }
            };
            is_changed |= std::mem::replace(own, both) != both;
        }
        let (count, mut others) = (self.entries.len(), arriving.entries.iter().peekable());
        self.entries.retain_mut(|own| {
            while others.next_if(|it| it.part < own.part).is_some() {}
            let Some(other) = others.next_if(|it| it.part == own.part) else { return false };
            if !own.needs_place() && own.term == other.term {
                return true;
            }
            let class = classes.pairs.get(&(own.class, other.class));
            let Some(&class) = class.filter(|_| own.relative() == other.relative()) else {
                return false;
            };
            is_changed |= class != own.class || !own.needs_place();
            (own.class, own.term) = (class, own.relative());
            true
        });
        is_changed || self.entries.len() < count
    }
}
