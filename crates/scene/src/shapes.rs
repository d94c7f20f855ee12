//! Shapes, in points from the top left.

use std::ops::Range;
use std::sync::Arc;

use model::Colour;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

pub fn point(x: f32, y: f32) -> Point {
    Point { x, y }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub width: f32,
    pub height: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Area {
    pub fn new(x: Range<f32>, y: Range<f32>) -> Self {
        Area { left: x.start, top: y.start, right: x.end, bottom: y.end }
    }

    pub fn width(self) -> f32 {
        self.right - self.left
    }

    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    pub fn contains(self, at: Point) -> bool {
        (self.left..=self.right).contains(&at.x) && (self.top..=self.bottom).contains(&at.y)
    }
}

/// The lengths of dash and gap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dashes {
    pub dash: f32,
    pub gap: f32,
}

impl Dashes {
    /// Of messages and collectives alike.
    pub(crate) const NON_BLOCKING: Dashes = Dashes { dash: 6.0, gap: 3.0 };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub colour: Colour,
    pub width: f32,
    pub dashes: Option<Dashes>,
}

impl Pen {
    pub(crate) fn solid(colour: Colour, width: f32) -> Self {
        Pen { colour, width, dashes: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// Opaque pixels, line by line.
#[derive(Debug, PartialEq)]
pub struct Image {
    pub width: usize,
    pub pixels: Vec<Colour>,
}

impl Image {
    pub(crate) fn filled(width: usize, height: usize, colour: Colour) -> Self {
        Image { width, pixels: vec![colour; width * height] }
    }

    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    #[inline]
    pub(crate) fn pixel_mut(&mut self, x: usize, y: usize) -> &mut Colour {
        &mut self.pixels[y * self.width + x]
    }

    pub(crate) fn lines_mut(&mut self) -> impl Iterator<Item = &mut [Colour]> {
        self.pixels.chunks_exact_mut(self.width)
    }

    /// From the top.
    pub(crate) fn column_mut(&mut self, x: usize) -> impl Iterator<Item = &mut Colour> {
        self.pixels.iter_mut().skip(x).step_by(self.width)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Fill(Area, Colour),
    Line(Vec<Point>, Pen),
    Triangle([Point; 3], Colour),
    Dot {
        centre: Point,
        radius: f32,
        colour: Colour,
    },
    /// Centred vertically on `at`. The text is printable.
    Text {
        at: Point,
        align: Align,
        text: String,
        size: f32,
        colour: Colour,
    },
    Image(Area, Arc<Image>),
    /// Another scene, with its origin at the area's top left, and cut to the area.
    Inset(Area, Scene),
}

/// Later shapes are drawn over earlier ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub shapes: Vec<Shape>,
}

impl Scene {
    pub(crate) fn of_image(area: Area, image: Image) -> Self {
        Scene { shapes: vec![Shape::Image(area, Arc::new(image))] }
    }

    pub(crate) fn add(&mut self, shape: Shape) {
        self.shapes.push(shape);
    }

    pub(crate) fn append(&mut self, other: Scene) {
        self.shapes.extend(other.shapes);
    }

    pub(crate) fn fill(&mut self, area: Area, colour: Colour) {
        self.add(Shape::Fill(area, colour));
    }

    pub(crate) fn line(&mut self, from: Point, to: Point, pen: Pen) {
        self.add(Shape::Line(vec![from, to], pen));
    }

    pub(crate) fn outline(&mut self, Area { left, top, right, bottom }: Area, pen: Pen) {
        self.add(Shape::Line(
            vec![point(left, top), point(right, top), point(right, bottom), point(left, bottom), point(left, top)],
            pen,
        ));
    }

    pub(crate) fn text(&mut self, at: Point, align: Align, text: String, size: f32, colour: Colour) {
        self.add(Shape::Text { at, align, text, size, colour });
    }

    pub(crate) fn inset(&mut self, area: Area, inset: Scene) {
        self.add(Shape::Inset(area, inset));
    }
}
