//! Keeps a table up to date with the view.

use super::*;
use crate::ui::widgets::placeholder;

/// A report that follows the view, in the order that the user chose.
#[derive(Default)]
pub struct Report<Options = ()> {
    built: Latest<(Subject, Options), Arc<dyn Table>>,
    sorted: Latest<(Same<dyn Table>, Sort), Arc<dyn Table>>,
    pub view: TableView,
    /// What is on screen.
    pub shown: Option<Arc<dyn Table>>,
}

impl Report {
    pub fn ui(
        &mut self,
        ui: &mut egui::Ui,
        bench: &mut Bench,
        build: fn(&Arc<Scope>, Span) -> Box<dyn Table>,
        if_empty: &str,
    ) {
        self.ui_with(ui, bench, ((), move |scope: &Arc<Scope>, span, ()| build(scope, span)), if_empty);
    }
}

impl<Options: Clone + PartialEq + Send + 'static> Report<Options> {
    /// `if_empty` says why there are no rows.
    pub fn ui_with(
        &mut self,
        ui: &mut egui::Ui,
        bench: &mut Bench,
        (options, build): (Options, impl FnOnce(&Arc<Scope>, Span, Options) -> Box<dyn Table> + Send + 'static),
        if_empty: &str,
    ) {
        let built = bench
            .ask(&mut self.built, (bench.subject(), options), move |((scope, span), options)| {
                Arc::from(build(&scope, span, options))
            })
            .map(|table| (*table).clone());
        let sorted = built.clone().zip(self.view.sort).and_then(|(table, sort)| {
            self.sorted.ask(bench.jobs, (Same(table), sort), |(table, sort)| Arc::new(Sorted::new(table.0, sort)))
        });
        self.shown = sorted.map(|table| (*table).clone()).or(built);
        let Some(table) = &self.shown else { return placeholder(ui, "Counting…") };
        if table.rows() == 0 {
            return placeholder(ui, if_empty);
        }
        let paint = bench.view.paint();
        let colour = |row| {
            if let Target::Function(function) = table.target(row) { Some(paint.colour_of[function]) } else { None }
        };
        self.view.ui(ui, bench, &**table, &|row| Prefix { colour: colour(row), ..Prefix::default() });
    }
}
