//! What tracelane asks of the operating system: files written whole, folders, priorities and memory.
