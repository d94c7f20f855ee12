//! Replies as tables and text.
