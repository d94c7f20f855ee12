//! The whole run in one strip.

use model::Catalogue;
use model::query::{Cell, Overview};

use crate::cells;
use crate::identity::ByIdentity;
use crate::shapes::Image;
use crate::theme::Theme;
use crate::view::View;

#[derive(Clone, PartialEq)]
pub struct OverviewRequest {
    catalogue: ByIdentity<Catalogue>,
    question: Overview,
    height: usize,
    theme: Theme,
}

impl OverviewRequest {
    /// Of all that the view can zoom out to. The sides are in pixels.
    pub fn new(view: &View, width: usize, height: usize, theme: Theme) -> Self {
        let question = Overview { subject: view.subject(view.zoom().whole()), buckets: width };
        OverviewRequest { catalogue: ByIdentity::new(view.catalogue()), question, height, theme }
    }

    pub fn question(&self) -> Overview {
        self.question.clone()
    }

    /// The share of each group of functions, over all shown lanes.
    pub fn image(&self, cells: &[Cell]) -> Image {
        let legend = &self.catalogue.legend;
        let mut image = Image::filled(cells.len().max(1), self.height.max(1), self.theme.idle);
        cells::paint(cells, |function, _| legend.group(function).colour, self.theme.idle, &mut image);
        image
    }
}
