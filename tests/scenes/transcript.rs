//! A scene as a few lines that a person can read. What is left out of them goes into a hash, so that it counts too.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use model::Colour;
use scene::{Area, Image, Point, Scene, Shape};

/// Of a longer run of alike shapes, only the first few are listed.
const MOST_FIGURES: usize = 3;
const MOST_TEXTS: usize = 10;
const MOST_CORNERS: usize = 10;
const MAP_WIDTH: usize = 80;
const PIXELS_PER_MAP_LINE: usize = 10;
/// For an image's most frequent colours. All others are a dot.
const MAP_LETTERS: &str = "ABCDEFGH";

pub fn of_scene(scene: &Scene) -> String {
    lines_of_scene(scene).join("\n")
}

pub fn of_image(image: &Image) -> String {
    lines_of_image(image).join("\n")
}

/// FNV-1a, since the standard hasher may change with the compiler.
fn hash(bytes: impl Iterator<Item = u8>) -> String {
    let mut hash = 0x811c9dc5_u32;
    for byte in bytes {
        hash = (hash ^ u32::from(byte)).wrapping_mul(0x01000193);
    }
    format!("hash {hash:08x}")
}

/// The first `most` items, and a hash of the others.
fn abridged(mut items: Vec<String>, most: usize) -> Vec<String> {
    if items.len() > most + 1 {
        let rest = items.split_off(most);
        items.push(format!("and {} more, {}", rest.len(), hash(rest.concat().bytes())));
    }
    items
}

fn number(value: f32) -> String {
    // Adding zero takes the sign off a negative zero.
    ((value * 10.0).round() / 10.0 + 0.0).to_string()
}

fn place(Point { x, y }: Point) -> String {
    format!("{},{}", number(x), number(y))
}

fn places(points: &[Point]) -> String {
    abridged(points.iter().copied().map(place).collect(), MOST_CORNERS).join(" ")
}

fn frame(area: Area) -> String {
    format!("{}..{} by {}..{}", number(area.left), number(area.right), number(area.top), number(area.bottom))
}

fn ink(colour: Colour) -> String {
    if colour.opacity() < 1.0 { format!("{} at {:.0}%", colour.hex(), 100.0 * colour.opacity()) } else { colour.hex() }
}

/// How many of a run of such shapes are listed. Images and insets always are.
fn most_listed(shape: &Shape) -> Option<usize> {
    match shape {
        Shape::Image(..) | Shape::Inset(..) => None,
        Shape::Text { .. } => Some(MOST_TEXTS),
        Shape::Fill(..) | Shape::Line(..) | Shape::Triangle(..) | Shape::Dot { .. } => Some(MOST_FIGURES),
    }
}

fn lines_of_scene(scene: &Scene) -> Vec<String> {
    let mut lines = Vec::new();
    for alike in scene.shapes.chunk_by(|a, b| most_listed(a) == most_listed(b)) {
        let all = alike.iter().flat_map(lines_of_shape).collect();
        lines.extend(match most_listed(&alike[0]) {
            Some(most) => abridged(all, most),
            None => all,
        });
    }
    lines
}

fn under(heading: String, lines: Vec<String>) -> Vec<String> {
    let indented = lines.into_iter().map(|line| format!("  {line}"));
    [heading].into_iter().chain(indented).collect()
}

fn lines_of_shape(shape: &Shape) -> Vec<String> {
    let line = match shape {
        Shape::Image(area, image) => return under(format!("image {}", frame(*area)), lines_of_image(image)),
        Shape::Inset(area, inset) => return under(format!("inset {}", frame(*area)), lines_of_scene(inset)),
        Shape::Fill(area, colour) => format!("fill {} {}", frame(*area), ink(*colour)),
        Shape::Line(points, pen) => {
            let dashes = pen.dashes.map(|dashes| format!(" dashed {}/{}", dashes.dash, dashes.gap)).unwrap_or_default();
            format!("line {} {} width {}{dashes}", places(points), ink(pen.colour), pen.width)
        }
        Shape::Triangle(corners, colour) => format!("triangle {} {}", places(corners), ink(*colour)),
        Shape::Dot { centre, radius, colour } => format!("dot {} radius {radius} {}", place(*centre), ink(*colour)),
        Shape::Text { at, align, text, size, colour } => {
            format!("text {text:?} {align:?} {} size {} {}", place(*at), number(*size), ink(*colour))
        }
    };
    vec![line]
}

/// Evenly spread pixels, line by line. A line that repeats the one above is left out.
fn samples(image: &Image) -> Vec<Vec<Colour>> {
    let width = MAP_WIDTH.min(image.width);
    let sampled = |line: &[Colour]| (0..width).map(|x| line[(2 * x + 1) * image.width / (2 * width)]).collect();
    let lines = image.pixels.chunks_exact(image.width).skip(PIXELS_PER_MAP_LINE / 2).step_by(PIXELS_PER_MAP_LINE);
    let mut samples: Vec<_> = lines.map(sampled).collect();
    samples.dedup();
    samples
}

/// The letters of the most frequent colours, by their hex codes.
fn palette(samples: &[Vec<Colour>]) -> BTreeMap<String, char> {
    let mut counts = BTreeMap::<String, usize>::new();
    for colour in samples.iter().flatten() {
        *counts.entry(colour.hex()).or_default() += 1;
    }
    let mut colours: Vec<_> = counts.keys().cloned().collect();
    colours.sort_by_key(|colour| Reverse(counts[colour]));
    colours.into_iter().zip(MAP_LETTERS.chars()).collect()
}

/// Its size and hash, and a coarse map with its key.
fn lines_of_image(image: &Image) -> Vec<String> {
    let samples = samples(image);
    let palette = palette(&samples);
    let mut key: Vec<_> = palette.iter().map(|(colour, letter)| format!("{letter} {colour}")).collect();
    key.sort();
    let bytes = image.pixels.iter().flat_map(|colour| colour.0);
    let mut lines = vec![format!("{} by {} pixels, {}", image.width, image.height(), hash(bytes)), key.join("  ")];
    for line in &samples {
        lines.push(line.iter().map(|colour| palette.get(&colour.hex()).unwrap_or(&'.')).collect());
    }
    lines
}
