//! The passes that need to know neither loops nor other functions' bodies.

pub(crate) mod answers;
mod available;
mod cases;
pub(crate) mod choose;
pub(crate) mod dead;
pub(crate) mod forward;
mod library;
pub(crate) mod lift;
pub(crate) mod merge_bytes;
pub(crate) mod object_size;
pub(crate) mod propagate;
pub(crate) mod regroup;
pub(crate) mod simplify;
pub(crate) mod sink;
pub(crate) mod split;
pub(crate) mod stores;
pub(crate) mod tabulate;
pub(crate) mod tail;
pub(crate) mod thread;
pub(crate) mod tidy;
pub(crate) mod unpair;
