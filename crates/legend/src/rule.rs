//! One `[[function]]` entry, checked and compiled.

use model::{Colour, Function, PARADIGMS, ROLES};
use regex::Regex;

use crate::document::{FunctionEntry, Strings};
use crate::error::EntryError;
use crate::patterns::Patterns;

/// A function fits if it meets every condition that is given.
pub struct Rule {
    name_patterns: Patterns,
    name_regex: Option<Regex>,
    file_patterns: Patterns,
    paradigms: Vec<String>,
    roles: Vec<String>,
    categories: Vec<String>,
    on_accelerator: Option<bool>,
    is_mpi: Option<bool>,
    pub group: Option<String>,
    pub colour: Option<Colour>,
    pub description: Option<String>,
}

impl Rule {
    pub fn new(entry: &FunctionEntry) -> Result<Rule, EntryError> {
        let rule = Rule {
            name_patterns: Patterns::new(entry.pattern.as_slice())?,
            name_regex: entry.regex.as_deref().map(Regex::new).transpose().map_err(EntryError::pattern)?,
            file_patterns: Patterns::new(entry.file.as_slice())?,
            paradigms: known_words(&entry.paradigm, "paradigm", &PARADIGMS)?,
            roles: known_words(&entry.role, "role", &ROLES)?,
            categories: entry.category.as_slice().to_vec(),
            on_accelerator: entry.on_accelerator,
            is_mpi: entry.is_mpi,
            group: entry.group.as_deref().map(str::trim).filter(|group| !group.is_empty()).map(String::from),
            colour: entry.colour,
            description: entry.description.clone(),
        };
        if entry.names().is_empty() && rule.is_unconditional() {
            return Err(EntryError::NoCondition);
        }
        Ok(rule)
    }

    fn is_unconditional(&self) -> bool {
        self.name_patterns.is_empty()
            && self.name_regex.is_none()
            && self.file_patterns.is_empty()
            && self.paradigms.is_empty()
            && self.roles.is_empty()
            && self.categories.is_empty()
            && self.on_accelerator.is_none()
            && self.is_mpi.is_none()
    }

    /// It leaves the entry's exact names to the file, which looks them up.
    pub fn fits(&self, function: &Function) -> bool {
        let both = [&*function.name, function.label()];
        let names = if both[0] == both[1] { &both[..1] } else { &both[..] };
        allows(&self.paradigms, function.paradigm_name())
            && allows(&self.roles, function.role_name())
            && allows(&self.categories, &function.category)
            && self.on_accelerator.is_none_or(|wanted| wanted == function.on_accelerator)
            && self.is_mpi.is_none_or(|wanted| wanted == function.is_mpi())
            && (names.iter().any(|name| self.name_patterns.allow(name)) || self.fits_as_spelled_in_c(function))
            && self.name_regex.as_ref().is_none_or(|regex| names.iter().any(|name| regex.is_match(name)))
            && self.file_patterns.allow(&function.file)
    }

    /// So that an entry for `MPI_Send` also fits `mpi_send_` and `MPI_Send()`, if it asks for MPI.
    fn fits_as_spelled_in_c(&self, function: &Function) -> bool {
        let in_c = |operation: String| {
            let (initial, rest) = operation.split_at_checked(1)?;
            Some(format!("MPI_{}{rest}", initial.to_ascii_uppercase()))
        };
        self.is_mpi == Some(true)
            && function.mpi_operation().and_then(in_c).is_some_and(|name| self.name_patterns.allow(&name))
    }
}

fn allows(words: &[String], actual: &str) -> bool {
    words.is_empty() || words.iter().any(|word| word.eq_ignore_ascii_case(actual))
}

fn known_words(words: &Strings, what: &'static str, known: &'static [&str]) -> Result<Vec<String>, EntryError> {
    for word in words.as_slice() {
        if !known.iter().any(|name| name.eq_ignore_ascii_case(word)) {
            return Err(EntryError::UnknownWord { word: word.clone(), what, known });
        }
    }
    Ok(words.as_slice().to_vec())
}
