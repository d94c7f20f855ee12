//! The program's source, which lies where the archive does.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{FunctionId, SourcePath};

/// Where the producer says that a function starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourcePlace {
    pub function: FunctionId,
    pub file: Arc<str>,
    /// Counted from 1, or 0 if it is not known.
    pub line: u32,
    /// The function that it calls, where that was asked about and has no source of its own.
    pub callee: Option<FunctionId>,
}

/// Files that were recorded under one folder lie under another now. Settings store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderMapping {
    pub recorded: String,
    pub actual: String,
}

/// The lines around a place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadSource {
    pub place: SourcePlace,
    pub mappings: Vec<FolderMapping>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SourceText {
    pub path: SourcePath,
    /// It was found by its name alone, so it may be another file.
    pub is_guess: bool,
    /// The number of the first of `lines`.
    pub first_line: u32,
    pub lines: Vec<String>,
    /// The lines after the place that name the callee, up to where the next recorded function starts.
    pub call_lines: Vec<u32>,
}

#[derive(Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
pub enum NoSource {
    #[error("It is neither there nor beside the archive.")]
    NotFound,
    #[error("{path} cannot be read: {cause}.")]
    Unreadable { path: SourcePath, cause: String },
    #[error("{path} is larger than {}.", crate::text::bytes(crate::limits::SOURCE_BYTES))]
    TooLarge { path: SourcePath },
}
