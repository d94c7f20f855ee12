//! Saving a table, an export or a picture.

use super::*;

impl Workbench {
    pub(super) fn save_table(&mut self, name: &str, table: Arc<dyn Table>) {
        let trace = self.view.trace().clone();
        let file_name = format!("{}-{name}.csv", trace.title());
        let save =
            move |path: &std::path::Path| output::save(&trace, path, |out| report::write(&*table, Format::Csv, out));
        self.save_dialog = Some(SaveDialog::new("Save the table", "CSV file", &file_name, Arc::new(save)));
    }

    pub(super) fn export(&mut self) {
        let (scope, span) = (self.view.scope().clone(), self.view.focus());
        let file_name = format!("{}.json", scope.trace.title());
        let save = move |path: &std::path::Path| {
            output::save(&scope.trace, path, |out| report::chrome::write(&scope, span, out))
        };
        self.save_dialog = Some(SaveDialog::new("Export for Perfetto", "JSON file", &file_name, Arc::new(save)));
    }

    pub(super) fn save_picture(&mut self, jobs: &Jobs) {
        /// Sharp enough for print.
        const PIXELS_PER_POINT: f32 = 2.0;
        let Some(([width, height], scrolled)) = self.timeline.framing() else { return };
        let page = Page { scrolled: Some(scrolled), ..Page::of(&self.view, style::theme_of(&jobs.context)) };
        let (file_name, size) =
            (format!("{}.png", self.view.trace().title()), [width.round(), (height + Page::FRAME_HEIGHT).round()]);
        let save = move |path: &std::path::Path| {
            let format = PictureFormat::of(path).map_err(|problem| format!("Not saved: {problem}."))?;
            output::save(&page.scope.trace, path, |out| out.write_all(&format.encode(&page, size, PIXELS_PER_POINT)?))
        };
        let title = match (&self.comparison, self.shows_steps) {
            (Some(_), _) => "Save a picture of run A",
            (None, true) => "Save a picture of the upper timeline",
            (None, false) => "Save a picture",
        };
        self.save_dialog = Some(SaveDialog::new(title, "File, ending in .png or .svg", &file_name, Arc::new(save)));
    }
}
