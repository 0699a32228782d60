//! The `driver` stage.
