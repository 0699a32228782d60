//! The `front` stage.
