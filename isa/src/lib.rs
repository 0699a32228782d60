//! A typed machine-code encoder, generated from instruction tables.
