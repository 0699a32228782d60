//! Builds the tree that leads the decoder from a word to the few forms that may fit it.
//!
//! A node tests only bits that all its forms fix, so each form is in one leaf, in the table's order.

use super::Form;
use super::row::Role;

const WIDEST_TEST: u32 = 6;
const SMALL_LEAF: usize = 3;

/// Adds the tree to `words`, and gives the place of its root.
pub(super) fn append(forms: &[Form], words: &mut Vec<u32>) -> u32 {
    let empty = words.len() as u32;
    words.push(0);
    let printed = (0..forms.len()).filter(|&number| forms[number].role != Role::Input);
    Tree { forms, words, empty }.node(&printed.collect::<Vec<_>>())
}

struct Tree<'a> {
    forms: &'a [Form],
    words: &'a mut Vec<u32>,
    /// The one leaf without forms.
    empty: u32,
}

impl Tree<'_> {
    fn node(&mut self, numbers: &[usize]) -> u32 {
        let Some(first) = numbers.first().map(|&number| &self.forms[number]) else {
            return self.empty;
        };
        let (mut fixed, mut differing) = (u32::MAX, 0);
        for form in numbers.iter().map(|&number| &self.forms[number]) {
            (fixed, differing) = (fixed & form.mask, differing | form.bits ^ first.bits);
        }
        let node = match fixed & differing {
            useful @ 1.. if numbers.len() > SMALL_LEAF => self.branch(numbers, useful),
            _ => [numbers.len() << 16].iter().chain(numbers).map(|&word| word as u32).collect(),
        };
        self.words.extend(&node);
        (self.words.len() - node.len()) as u32
    }

    /// A node that tests the highest run of the `useful` bits.
    fn branch(&mut self, numbers: &[usize], useful: u32) -> Vec<u32> {
        let width = (useful << useful.leading_zeros()).leading_ones().min(WIDEST_TEST);
        let position = u32::BITS - useful.leading_zeros() - width;
        let mut children = vec![Vec::new(); 1 << width];
        for &number in numbers {
            children[(self.forms[number].bits >> position) as usize % (1 << width)].push(number);
        }
        let children = children.iter().map(|child| self.node(child));
        [width << 8 | position].into_iter().chain(children).collect()
    }
}
