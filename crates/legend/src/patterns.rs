//! Patterns for whole names, with `*`, `?`, `[A-Z]` and `[!A-Z]`.
//!
//! `glob` matches them, since globset's `?` and classes take single bytes. Legend files know fewer signs than either
//! crate does, so that C++ names need no escapes.

use std::sync::LazyLock;

use glob::Pattern;
use regex::Regex;
use regex_syntax::hir::{Class, HirKind};

use crate::error::EntryError;

pub struct Patterns {
    alternatives: Vec<Pattern>,
}

impl Patterns {
    pub fn new(patterns: &[String]) -> Result<Self, EntryError> {
        let alternatives = patterns.iter().map(|pattern| compile(pattern)).collect::<Result<_, _>>()?;
        Ok(Patterns { alternatives })
    }

    pub fn is_empty(&self) -> bool {
        self.alternatives.is_empty()
    }

    /// Without any pattern, all text is allowed.
    pub fn allow(&self, text: &str) -> bool {
        self.is_empty() || self.alternatives.iter().any(|pattern| pattern.matches(text))
    }
}

fn compile(pattern: &str) -> Result<Pattern, EntryError> {
    static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)\[(?<negation>[!^])?(?<members>[\w-]+)\]|(?<stars>\*+)|.").expect("it is valid")
    });
    let mut glob = String::new();
    for token in TOKENS.captures_iter(pattern) {
        if let Some(members) = token.name("members") {
            let negation = if token.name("negation").is_some() { "!" } else { "" };
            glob += &format!("[{negation}{}]", ranges_of(members.as_str())?);
        } else if token.name("stars").is_some() {
            // To `glob`, two stars stand for folders.
            glob.push('*');
        } else if &token[0] == "?" {
            glob.push('?');
        } else {
            glob += &Pattern::escape(&token[0]);
        }
    }
    Pattern::new(&glob).map_err(EntryError::pattern)
}

/// A class's members mean what they do in a regular expression. As plain ranges, they mean the same to `glob`.
fn ranges_of(members: &str) -> Result<String, EntryError> {
    const NO_CHARACTER: &str = "z-a";
    let class = regex_syntax::parse(&format!("[{members}]")).map_err(EntryError::pattern)?;
    Ok(match class.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().map(|range| format!("{}-{}", range.start(), range.end())).collect()
        }
        HirKind::Literal(only) => String::from_utf8_lossy(&only.0).into_owned(),
        _ => NO_CHARACTER.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, name: &str) -> bool {
        Patterns::new(&[pattern.into()]).unwrap().allow(name)
    }

    #[test]
    fn only_stars_question_marks_and_plain_classes_are_special() {
        let cases = [
            ("*.py", "/home/.me/a\nb.py", "a.pyc"),
            ("a?c", "aéc", "aééc"),
            ("a?c", "a/c", "ac"),
            ("[à-ü]", "é", "e"),
            ("[!a]", "é", "a"),
            ("[^a-]", "\n", "-"),
            ("operator[]", "operator[]", "operator"),
            ("*[]*]", "a[]b]", "a]"),
            ("{lambda*", "{lambda(int)#1}", "lambda"),
            ("{a,b}", "{a,b}", "a"),
            (r"a\b", r"a\b", "ab"),
            (r"a\*", r"a\bc", "a*"),
            ("char**", "char const*", "cha"),
            ("**/a", "x/y/a", "a"),
            ("a[b", "a[b", "ab"),
            ("[a b]", "[a b]", "a"),
            ("[!]", "[!]", "a"),
            ("", "", "a"),
            ("mpi", "mpi", "MPI"),
        ];
        for (pattern, fitting, other) in cases {
            assert!(matches(pattern, fitting), "{pattern} should match {fitting}");
            assert!(!matches(pattern, other), "{pattern} should not match {other}");
        }
    }

    /// The slow twin: the pattern as a regular expression.
    fn as_regex(pattern: &str, tokens: &Regex) -> Result<Regex, regex::Error> {
        let translate = |token: &regex::Captures| match &token[0] {
            "*" => ".*".into(),
            "?" => ".".into(),
            class if class.len() > 1 && class.starts_with('[') => class.replace("[!", "[^"),
            literal => regex::escape(literal),
        };
        Regex::new(&format!("(?s)^(?:{})$", tokens.replace_all(pattern, translate)))
    }

    fn random_text(random: &mut fastrand::Rng, pieces: &[&str], most: usize) -> String {
        (0..random.usize(..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    }

    #[test]
    fn a_pattern_agrees_with_its_regular_expression() {
        const SIGNS: [&str; 14] = ["a", "b", "c", "é", "-", "*", "?", "[", "]", "!", "^", "/", "\\", "\n"];
        let tokens = Regex::new(r"(?s)\[[!^]?[\w-]+\]|.").unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1500 {
            let negation = random_text(&mut random, &["!", "^"], 1);
            let class = format!("[{negation}{}]", random_text(&mut random, &["a", "c", "é", "-", "-"], 5));
            let mut pieces = SIGNS.to_vec();
            pieces.extend([class.as_str(); 6]);
            let pattern = random_text(&mut random, &pieces, 3);
            let twin = as_regex(&pattern, &tokens);
            let compiled = compile(&pattern);
            assert_eq!(compiled.is_ok(), twin.is_ok(), "{pattern:?}");
            let Ok(twin) = twin else { continue };
            let compiled = compiled.unwrap();
            for _ in 0..100 {
                let name = random_text(&mut random, &SIGNS, 3);
                assert_eq!(compiled.matches(&name), twin.is_match(&name), "{pattern:?} on {name:?}");
            }
        }
    }
}
