//! A legend file, parsed and checked. docs/legend.md describes the format, which must keep opening.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use toml::Spanned;

use super::Colour;
use crate::trace::{Function, PARADIGMS, ROLES};

/// One string, or a list of them.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum Strings {
    One(String),
    Many(Vec<String>),
}

fn list(strings: Option<Strings>) -> Vec<String> {
    match strings {
        Some(Strings::One(only)) => vec![only],
        Some(Strings::Many(all)) => all,
        None => Vec::new(),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    version: Option<Spanned<u64>>,
    counters: Option<BTreeSet<String>>,
    #[serde(default)]
    group: Vec<GroupEntry>,
    #[serde(default)]
    function: Vec<Spanned<FunctionEntry>>,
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
struct FunctionEntry {
    name: Option<Spanned<Strings>>,
    pattern: Option<Strings>,
    regex: Option<String>,
    file: Option<Strings>,
    paradigm: Option<Strings>,
    role: Option<Strings>,
    category: Option<Strings>,
    on_accelerator: Option<bool>,
    group: Option<String>,
    #[serde(alias = "color")]
    colour: Option<Colour>,
    description: Option<String>,
}

/// A function fits if it meets every condition that is given.
pub struct Rule {
    has_names: bool,
    name_patterns: Vec<Regex>,
    file_pattern: Option<Regex>,
    paradigms: Vec<String>,
    roles: Vec<String>,
    categories: Vec<String>,
    on_accelerator: Option<bool>,
    pub group: Option<String>,
    pub colour: Option<Colour>,
    pub description: Option<String>,
}

impl Rule {
    fn fits(&self, function: &Function) -> bool {
        let allows =
            |words: &[String], own: &str| words.is_empty() || words.iter().any(|word| word.eq_ignore_ascii_case(own));
        allows(&self.paradigms, function.paradigm_name())
            && allows(&self.roles, function.role_name())
            && allows(&self.categories, &function.category)
            && self.on_accelerator.is_none_or(|wanted| wanted == function.on_accelerator)
            && self.name_patterns.iter().all(|pattern| pattern.is_match(&function.name))
            && self.file_pattern.iter().all(|pattern| pattern.is_match(&function.file))
    }
}

pub struct LegendFile {
    pub counters: Option<BTreeSet<String>>,
    pub groups: Vec<GroupEntry>,
    pub rules: Vec<Rule>,
    rule_of_name: FxHashMap<String, usize>,
    unnamed_rules: Vec<usize>,
}

/// Globs, with `*`, `?`, `[A-Z]` and `[!A-Z]`, as one expression that must match a whole name.
fn glob_expression(globs: &[String]) -> Option<String> {
    static WILDCARDS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)\[[!^]?[\w-]+\]|.").expect("it is valid"));
    let translate = |piece: &regex::Captures| match &piece[0] {
        "*" => ".*".into(),
        "?" => ".".into(),
        class if class.len() > 1 && class.starts_with('[') => class.replace("[!", "[^"),
        literal => regex::escape(literal),
    };
    let any = globs.iter().map(|glob| WILDCARDS.replace_all(glob, translate)).collect::<Vec<_>>().join("|");
    (!globs.is_empty()).then(|| format!("(?s)^(?:{any})$"))
}

fn rule(entry: FunctionEntry, has_names: bool) -> Result<Rule, String> {
    let compile = |expression: String| {
        Regex::new(&expression).map_err(|error| format!("this entry's pattern is not valid: {error}"))
    };
    let known = |words: Vec<String>, what: &str, all: &[&str]| match words
        .iter()
        .find(|word| !all.iter().any(|own| own.eq_ignore_ascii_case(word)))
    {
        Some(word) => Err(format!("`{word}` is no {what}; use one of {}", all.join(", "))),
        None => Ok(words),
    };
    let rule = Rule {
        has_names,
        name_patterns: glob_expression(&list(entry.pattern))
            .into_iter()
            .chain(entry.regex)
            .map(compile)
            .collect::<Result<_, _>>()?,
        file_pattern: glob_expression(&list(entry.file)).map(compile).transpose()?,
        paradigms: known(list(entry.paradigm), "paradigm", &PARADIGMS)?,
        roles: known(list(entry.role), "role", &ROLES)?,
        categories: list(entry.category),
        on_accelerator: entry.on_accelerator,
        group: entry.group.map(|group| group.trim().to_owned()).filter(|group| !group.is_empty()),
        colour: entry.colour,
        description: entry.description,
    };
    let words = rule.name_patterns.len() + rule.paradigms.len() + rule.roles.len() + rule.categories.len();
    let has_condition = has_names || words > 0 || rule.file_pattern.is_some() || rule.on_accelerator.is_some();
    if has_condition {
        Ok(rule)
    } else {
        Err("this entry does not say which functions it is for; give it a name or a pattern".into())
    }
}

/// The parser's message, and what to write where the mistake is a common one.
fn with_remedy(message: &str) -> String {
    let remedy = if message.contains("map, expected a sequence") {
        "; an entry starts with double brackets, as in [[function]] or [[group]]"
    } else if message.contains("escape") {
        "; put text with a backslash in 'single quotes'"
    } else {
        ""
    };
    format!("{}{remedy}", message.trim_end())
}

impl LegendFile {
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = std::fs::read_to_string(path).map_err(|error| {
            let remedy = if error.kind() == ErrorKind::InvalidData { " Save it as UTF-8." } else { "" };
            format!("The legend file {} cannot be read: {error}.{remedy}", path.display())
        })?;
        Self::parse(&text).map_err(|problem| format!("The legend file {}, {problem}.", path.display()))
    }

    /// The error starts with its line.
    pub fn parse(text: &str) -> Result<Self, String> {
        let line_of =
            |offset: usize| 1 + text.as_bytes()[..offset.min(text.len())].iter().filter(|&&byte| byte == b'\n').count();
        let at = |offset, problem: &str| format!("line {}: {}", line_of(offset), problem.trim_end());
        let document: Document = toml::from_str(text)
            .map_err(|error| at(error.span().map_or(0, |span| span.start), &with_remedy(error.message())))?;
        if let Some(version) = document.version.filter(|version| *version.get_ref() > 1) {
            return Err(at(version.span().start, "this format is from a newer tracelane"));
        }
        let mut first_use = FxHashMap::default();
        let mut claim =
            |what: &'static str, name: &str, offset: usize| match first_use.insert((what, name.to_owned()), offset) {
                Some(first) => Err(format!(
                    "lines {} and {}: two entries for the {what} `{name}`; merge them",
                    line_of(first),
                    line_of(offset)
                )),
                None => Ok(()),
            };
        for group in &document.group {
            claim("group", &group.name.get_ref().trim().to_lowercase(), group.name.span().start)?;
        }
        let (mut rules, mut rule_of_name) = (Vec::new(), FxHashMap::default());
        for entry in document.function {
            let (start, mut entry) = (entry.span().start, entry.into_inner());
            let (offset, names) = entry
                .name
                .take()
                .map_or((start, Vec::new()), |name| (name.span().start, list(Some(name.into_inner()))));
            for name in &names {
                claim("function", name, offset)?;
                rule_of_name.insert(name.clone(), rules.len());
            }
            rules.push(rule(entry, !names.is_empty()).map_err(|problem| at(start, &problem))?);
        }
        let unnamed_rules = (0..rules.len()).filter(|&index| !rules[index].has_names).collect();
        Ok(LegendFile { counters: document.counters, groups: document.group, rules, rule_of_name, unnamed_rules })
    }

    /// The rules that fit a function: the one with its name, and then the others in their order.
    pub fn rules_for<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = &'a Rule> {
        let candidates = self.rule_of_name.get(&*function.name).into_iter().chain(&self.unnamed_rules);
        candidates.map(|&index| &self.rules[index]).filter(|rule| rule.fits(function))
    }
}
