//! Waits, their causes, the critical path and logical time.
