//! A legend file as it is written. docs/legend.md describes the format, which must keep opening.

use std::collections::BTreeSet;

use model::Colour;
use serde::Deserialize;
use toml::Spanned;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Document {
    pub version: Option<Spanned<u64>>,
    pub counters: Option<BTreeSet<String>>,
    #[serde(default)]
    pub group: Vec<GroupEntry>,
    #[serde(default)]
    pub function: Vec<Spanned<FunctionEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroupEntry {
    pub name: Spanned<String>,
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    #[serde(default)]
    pub shades: Vec<Colour>,
    pub description: Option<String>,
    pub counters: Option<BTreeSet<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FunctionEntry {
    pub name: Option<Spanned<Strings>>,
    #[serde(default)]
    pub pattern: Strings,
    pub regex: Option<String>,
    #[serde(default)]
    pub file: Strings,
    #[serde(default)]
    pub paradigm: Strings,
    #[serde(default)]
    pub role: Strings,
    #[serde(default)]
    pub category: Strings,
    pub on_accelerator: Option<bool>,
    pub is_mpi: Option<bool>,
    pub group: Option<String>,
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    pub description: Option<String>,
}

impl FunctionEntry {
    pub fn names(&self) -> &[String] {
        self.name.as_ref().map_or(&[], |names| names.get_ref().as_slice())
    }
}

/// One string, or a list of them.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Strings {
    One(String),
    Many(Vec<String>),
}

impl Default for Strings {
    fn default() -> Self {
        Strings::Many(Vec::new())
    }
}

impl Strings {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Strings::One(only) => std::slice::from_ref(only),
            Strings::Many(all) => all,
        }
    }
}
