//! Opens an archive and answers queries: the local `Source`.
