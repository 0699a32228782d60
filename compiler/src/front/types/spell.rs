//! Spells types as C does, for messages.
