//! Words and tables as HTML. All text goes through here, and stays text.

use std::io::{self, Write};

use model::query::TablePage;
use model::text;

use crate::escape::html_text;

pub struct Markup<'a>(pub &'a mut dyn Write);

impl Markup<'_> {
    /// `tag` may have attributes.
    pub fn text(&mut self, tag: &'static str, text: &str) -> io::Result<()> {
        self.element(tag, &html_text(text))
    }

    /// What stands between backticks is set as code.
    pub fn prose(&mut self, tag: &'static str, message: &str) -> io::Result<()> {
        let piece = |piece: text::Piece| match piece.is_code {
            true => format!("<code>{}</code>", html_text(piece.text)),
            false => html_text(piece.text),
        };
        self.element(tag, &text::pieces(message).into_iter().map(piece).collect::<String>())
    }

    fn element(&mut self, tag: &'static str, contents: &str) -> io::Result<()> {
        writeln!(self.0, "<{tag}>{contents}</{}>", tag.split(' ').next().unwrap_or(tag))
    }

    pub fn within(&mut self, tag: &'static str, contents: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        writeln!(self.0, "<{tag}>")?;
        contents(self)?;
        writeln!(self.0, "</{tag}>")
    }

    pub fn term(&mut self, term: &str, message: &str) -> io::Result<()> {
        self.text("dt", term)?;
        self.prose("dd", message)
    }

    /// `svg` has its text escaped already.
    pub fn figure(&mut self, svg: &str, caption: &str) -> io::Result<()> {
        self.within("figure", |html| {
            html.0.write_all(svg.as_bytes())?;
            html.text("figcaption", caption)
        })
    }

    pub fn table(&mut self, page: &TablePage) -> io::Result<()> {
        let headings = page.headings.iter().enumerate();
        let columns: Vec<_> = headings.filter(|(_, heading)| heading.title.is_some()).collect();
        let write_row = |html: &mut Self, [of_text, of_number]: [&'static str; 2], cell: &dyn Fn(usize) -> String| {
            html.within("tr", |html| {
                for &(index, heading) in &columns {
                    html.text(if heading.is_text { of_text } else { of_number }, &cell(index))?;
                }
                Ok(())
            })
        };
        self.within("table", |html| {
            let title = |index: usize| page.headings[index].title.clone().unwrap_or_default();
            html.within("thead", |html| write_row(html, ["th", "th class=number"], &title))?;
            for row in &page.rows {
                write_row(html, ["td", "td class=number"], &|index| row.cells[index].for_people())?;
            }
            Ok(())
        })?;
        match page.total_rows - page.rows.len() {
            0 => Ok(()),
            rest => self.text("p class=weak", &format!("And {}.", text::counted(rest as u64, "smaller row"))),
        }
    }
}
