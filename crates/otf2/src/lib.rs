//! Reads OTF2 archives into the builder.
