//! The report's parts, in order.

use std::io::{self, Write};

use model::query::{Caveats, Diagnosis, Efficiencies, Finding, Subject, Summarise, Table, TableKind, describe_doubts};
use model::{Asker, Catalogue, Occurrences, text};

use super::markup::Markup;
use crate::ReportError;
use crate::clocks::repair_notice;
use crate::efficiency::{NO_EFFICIENCY, efficiency_lines};
use crate::filters::describe_filters;
use crate::findings::{
    Trimmed, describe_call_path, describe_gain, describe_lost, describe_range, describe_share, why_no_findings,
};
use crate::info::{describe_place, facts};

/// The policy keeps a browser from loading or running anything, whatever a name may hold.
const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">"#;

/// As SVG.
pub struct Figures {
    pub run: String,
    /// One for each finding.
    pub findings: Vec<String>,
}

pub struct RunReport<'a> {
    pub catalogue: &'a Catalogue,
    /// Its span is the trimmed one.
    pub subject: Subject,
    pub range: Trimmed,
    pub diagnosis: Diagnosis,
    pub figures: Figures,
    pub notes: &'a str,
}

impl RunReport<'_> {
    pub fn write(&self, asker: &Asker, out: &mut dyn Write) -> Result<(), ReportError> {
        writeln!(out, "{HEAD}\n<style>\n{}</style>", include_str!("style.css"))?;
        let html = &mut Markup(out);
        self.opening(html)?;
        self.findings(html)?;
        self.efficiency(asker, html)?;
        self.table(asker, html, "Profile", TableKind::Profile { splits_comms: true })?;
        self.table(asker, html, "Causes of waiting", TableKind::Causes)?;
        self.trust(html)?;
        self.archive(asker, html)
    }

    fn opening(&self, html: &mut Markup) -> io::Result<()> {
        let catalogue = self.catalogue;
        html.text("title", &format!("{} - tracelane", catalogue.facts.title()))?;
        html.text("h1", &catalogue.facts.title())?;
        if !self.notes.is_empty() {
            html.text("p class=notes", self.notes)?;
        }
        let mut sentences = vec![format!("{}.", describe_range(&catalogue.clock, self.range))];
        sentences
            .extend(describe_filters(catalogue, &self.subject.filter).into_iter().map(|filter| filter.words + "."));
        sentences.extend(repair_notice(catalogue).map(String::from));
        if self.diagnosis.lost > 0.0 {
            sentences.push(describe_lost(&catalogue.clock, self.range.span, &self.diagnosis));
        }
        html.prose("p", &sentences.join(" "))?;
        html.figure(&self.figures.run, "Time runs to the right. Hatching marks the part of a call that waits.")
    }

    fn findings(&self, html: &mut Markup) -> io::Result<()> {
        html.text("h2", "Findings")?;
        for ((number, finding), figure) in (1..).zip(&self.diagnosis.findings).zip(&self.figures.findings) {
            html.prose("h3", &format!("{number}. {}", finding.title))?;
            html.within("dl", |html| self.finding(html, finding))?;
            html.figure(figure, "Its worst instance.")?;
        }
        if self.diagnosis.findings.is_empty() {
            html.text("p", why_no_findings(self.catalogue, self.range.span))?;
            if let Some(doubts) = describe_doubts(&self.diagnosis.doubts) {
                html.text("p class=caveat", &doubts)?;
            }
        }
        Ok(())
    }

    fn finding(&self, html: &mut Markup, finding: &Finding) -> io::Result<()> {
        let clock = &self.catalogue.clock;
        let span = self.range.span;
        html.term(
            "Cost",
            &format!("{}, {}", clock.duration(finding.ticks as u64), describe_share(clock, span, finding)),
        )?;
        html.term("Gain", &describe_gain(clock, span, finding))?;
        if !finding.call_path.is_empty() {
            html.term("Where", &describe_call_path(self.catalogue, finding))?;
        }
        html.term("When", finding.pattern.describe())?;
        html.term("Evidence", &finding.evidence)?;
        html.term("Try", &finding.advice)?;
        if let Some(doubts) = describe_doubts(&finding.doubts) {
            html.text("dt", "Caveat")?;
            html.text("dd class=caveat", &doubts)?;
        }
        Ok(())
    }

    fn efficiency(&self, asker: &Asker, html: &mut Markup) -> Result<(), ReportError> {
        html.text("h2", "Efficiency")?;
        let efficiencies = asker.ask(Efficiencies { subject: self.subject.clone(), parts: 0 })?;
        let Some(whole) = efficiencies.first() else { return Ok(html.text("p", NO_EFFICIENCY)?) };
        if let Some(doubts) = describe_doubts(&asker.ask(Caveats { subject: self.subject.clone() })?) {
            html.text("p class=caveat", &doubts)?;
        }
        Ok(html.within("table", |html| {
            for line in efficiency_lines(self.catalogue, whole) {
                html.within("tr", |html| {
                    html.text("td", line.figure.name())?;
                    html.text("td class=number", &text::percent(line.share))?;
                    html.text("td class=weak", &line.meaning)
                })?;
            }
            Ok(())
        })?)
    }

    fn table(&self, asker: &Asker, html: &mut Markup, title: &str, kind: TableKind) -> Result<(), ReportError> {
        const MOST_ROWS: usize = 25;
        let page = asker.ask(Table { rows: 0..MOST_ROWS, ..Table::whole(self.subject.clone(), kind) })?;
        if !page.rows.is_empty() {
            html.text("h2", title)?;
            html.table(&page)?;
        }
        Ok(())
    }

    fn trust(&self, html: &mut Markup) -> io::Result<()> {
        html.text("h2", "Trust report")?;
        if self.catalogue.diagnostics.is_empty() {
            html.text("p", "Every file is whole, and every record fits.")?;
        }
        for Occurrences { kind, count, places } in self.catalogue.diagnostics.iter() {
            html.text("h3", &format!("{}: {}", kind.title(), text::count(*count)))?;
            html.prose("p", kind.effect())?;
            html.within("ul", |html| {
                for place in places {
                    html.text("li class=weak", &describe_place(self.catalogue, place))?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn archive(&self, asker: &Asker, html: &mut Markup) -> Result<(), ReportError> {
        let span = self.range.asked;
        let summary = asker.ask(Summarise { subject: self.subject.during(span) })?;
        html.text("h2", "Archive")?;
        Ok(html.within("dl", |html| {
            for fact in facts(self.catalogue, span, &summary) {
                html.text("dt", fact.label)?;
                html.text("dd", &text::shortened(&fact.value, 500))?;
            }
            Ok(())
        })?)
    }
}
