//! Shapes, in points from the top left.

use std::sync::Arc;

use crate::legend::Colour;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

pub fn point(x: f32, y: f32) -> Point {
    Point { x, y }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Area {
    pub fn new(x: std::ops::Range<f32>, y: std::ops::Range<f32>) -> Self {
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub colour: Colour,
    pub width: f32,
    /// The lengths of dash and gap.
    pub dashes: Option<(f32, f32)>,
}

impl Pen {
    pub fn solid(colour: Colour, width: f32) -> Self {
        Pen { colour, width, dashes: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// Opaque pixels, row by row.
#[derive(Debug, PartialEq)]
pub struct Image {
    pub width: usize,
    pub pixels: Vec<Colour>,
}

impl Image {
    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Fill(Area, Colour),
    Line(Vec<Point>, Pen),
    Triangle([Point; 3], Colour),
    Dot(Point, f32, Colour),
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene(pub Vec<Shape>);

impl Scene {
    pub fn add(&mut self, shape: Shape) {
        self.0.push(shape);
    }

    pub fn fill(&mut self, area: Area, colour: Colour) {
        self.add(Shape::Fill(area, colour));
    }

    pub fn line(&mut self, from: Point, to: Point, pen: Pen) {
        self.add(Shape::Line(vec![from, to], pen));
    }

    pub fn outline(&mut self, Area { left, top, right, bottom }: Area, pen: Pen) {
        self.add(Shape::Line(
            vec![point(left, top), point(right, top), point(right, bottom), point(left, bottom), point(left, top)],
            pen,
        ));
    }

    pub fn text(&mut self, at: Point, align: Align, text: String, size: f32, colour: Colour) {
        self.add(Shape::Text { at, align, text, size, colour });
    }
}
