//! A legend file, parsed and checked.

use std::collections::BTreeSet;

use model::Function;
use model::query::LegendText;
use rustc_hash::FxHashMap;

use crate::document::{Document, GroupEntry};
use crate::error::{LegendError, Mistake};
use crate::rule::Rule;

pub struct LegendFile {
    pub counters: Option<BTreeSet<String>>,
    pub groups: Vec<GroupEntry>,
    pub rules: Vec<Rule>,
    /// Indices into `rules`, as are `unnamed_rules`.
    rule_of_name: FxHashMap<String, usize>,
    unnamed_rules: Vec<usize>,
}

impl LegendFile {
    pub fn new(file: &LegendText) -> Result<Self, LegendError> {
        Self::parse(&file.text).map_err(|mistake| LegendError::Invalid { name: file.name.clone(), mistake })
    }

    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let document = parse_document(text)?;
        let mut group_names = UniqueNames::new("group", text);
        for group in &document.group {
            group_names.add(&group.name.get_ref().trim().to_lowercase(), group.name.span().start)?;
        }
        let mut function_names = UniqueNames::new("function", text);
        let mut rules = Vec::new();
        let mut rule_of_name = FxHashMap::default();
        let mut unnamed_rules = Vec::new();
        for (index, entry) in document.function.iter().enumerate() {
            let start = entry.span().start;
            let entry = entry.get_ref();
            let names_start = entry.name.as_ref().map_or(start, |names| names.span().start);
            for name in entry.names() {
                function_names.add(name, names_start)?;
                rule_of_name.insert(name.clone(), index);
            }
            if entry.names().is_empty() {
                unnamed_rules.push(index);
            }
            rules.push(Rule::new(entry).map_err(|problem| Mistake::Entry { line: line_at(text, start), problem })?);
        }
        Ok(LegendFile { counters: document.counters, groups: document.group, rules, rule_of_name, unnamed_rules })
    }

    /// The rules that fit a function: the one with its name, and then the others in their order.
    pub fn rules_for(&self, function: &Function) -> impl Iterator<Item = &Rule> {
        let candidates = self.rule_of_name.get(&*function.name).into_iter().chain(&self.unnamed_rules);
        candidates.map(|&index| &self.rules[index]).filter(|rule| rule.fits(function))
    }
}

fn parse_document(text: &str) -> Result<Document, Mistake> {
    let document: Document = toml::from_str(text).map_err(|error| Mistake::Syntax {
        line: line_at(text, error.span().map_or(0, |span| span.start)),
        message: error.message().into(),
    })?;
    match &document.version {
        Some(version) if *version.get_ref() > 1 => {
            Err(Mistake::NewerFormat { line: line_at(text, version.span().start) })
        }
        _ => Ok(document),
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// The names that a file has given to entries of one kind.
struct UniqueNames<'a> {
    what: &'static str,
    text: &'a str,
    offsets: FxHashMap<String, usize>,
}

impl<'a> UniqueNames<'a> {
    fn new(what: &'static str, text: &'a str) -> Self {
        UniqueNames { what, text, offsets: FxHashMap::default() }
    }

    fn add(&mut self, name: &str, offset: usize) -> Result<(), Mistake> {
        let Some(first) = self.offsets.insert(name.into(), offset) else { return Ok(()) };
        Err(Mistake::Duplicate {
            first_line: line_at(self.text, first),
            line: line_at(self.text, offset),
            what: self.what,
            name: name.into(),
        })
    }
}
