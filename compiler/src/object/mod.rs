//! The `object` stage.
