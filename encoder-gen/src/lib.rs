//! Generates typed machine-code encoders from instruction tables.
