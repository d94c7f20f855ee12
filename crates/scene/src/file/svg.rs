//! A scene as SVG.

use std::fmt::{self, Write};

use base64::Engine;
use model::Colour;
use report::html_text;

use super::png;
use crate::font;
use crate::shapes::{Align, Area, Dashes, Image, Pen, Point, Scene, Shape, Size};

pub fn document(scene: &Scene, size: Size) -> Result<String, fmt::Error> {
    of_shapes(&scene.shapes, size)
}

pub(super) fn of_shapes(shapes: &[Shape], Size { width, height }: Size) -> Result<String, fmt::Error> {
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"Ubuntu, sans-serif\">\n"
    );
    write_shapes(&mut svg, shapes)?;
    Ok(svg + "</svg>\n")
}

fn write_shapes(svg: &mut String, shapes: &[Shape]) -> fmt::Result {
    for shape in shapes {
        write_shape(svg, shape)?;
    }
    Ok(())
}

fn write_shape(svg: &mut String, shape: &Shape) -> fmt::Result {
    match shape {
        Shape::Fill(area, colour) => writeln!(svg, "<rect {} {}/>", frame(*area), paint("fill", *colour)),
        Shape::Line(points, pen) => {
            writeln!(svg, "<polyline points=\"{}\" fill=\"none\" {}/>", list(points), stroke(*pen))
        }
        Shape::Triangle(points, colour) => {
            writeln!(svg, "<polygon points=\"{}\" {}/>", list(points), paint("fill", *colour))
        }
        Shape::Dot { centre: Point { x, y }, radius, colour } => {
            writeln!(svg, "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" {}/>", paint("fill", *colour))
        }
        Shape::Text { at, align, text, size, colour } => {
            // Its length is stated, so that it still fits where a reader has another font.
            let length = font::width(text, *size);
            let x = match align {
                Align::Left => at.x,
                Align::Centre => at.x - length / 2.0,
                Align::Right => at.x - length,
            };
            let baseline = (at.y + size * 0.34).round();
            let fill = paint("fill", *colour);
            write!(
                svg,
                "<text x=\"{x:.1}\" y=\"{baseline}\" font-size=\"{size:.1}\" textLength=\"{length:.1}\" {fill} "
            )?;
            writeln!(svg, "lengthAdjust=\"spacingAndGlyphs\" xml:space=\"preserve\">{}</text>", html_text(text))
        }
        Shape::Image(area, image) => {
            write!(svg, "<image {} preserveAspectRatio=\"none\" image-rendering=\"optimizeSpeed\" ", frame(*area))?;
            writeln!(svg, "style=\"image-rendering:pixelated\" xlink:href=\"{}\"/>", data_url(image).ok_or(fmt::Error)?)
        }
        Shape::Inset(area, inset) => {
            writeln!(svg, "<svg {}>", frame(*area))?;
            write_shapes(svg, &inset.shapes)?;
            writeln!(svg, "</svg>")
        }
    }
}

fn paint(property: &str, colour: Colour) -> String {
    let opacity =
        if colour.opacity() < 1.0 { format!(" {property}-opacity=\"{:.2}\"", colour.opacity()) } else { String::new() };
    format!("{property}=\"{}\"{opacity}", colour.hex())
}

fn stroke(Pen { colour, width, dashes }: Pen) -> String {
    let dashes = dashes.map(|Dashes { dash, gap }| format!(" stroke-dasharray=\"{dash} {gap}\"")).unwrap_or_default();
    format!("{} stroke-width=\"{width}\"{dashes}", paint("stroke", colour))
}

fn frame(area: Area) -> String {
    let Area { left, top, .. } = area;
    let width = area.width().max(0.0);
    let height = area.height().max(0.0);
    format!("x=\"{left:.2}\" y=\"{top:.2}\" width=\"{width:.2}\" height=\"{height:.2}\"")
}

fn list(points: &[Point]) -> String {
    points.iter().map(|Point { x, y }| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

fn data_url(image: &Image) -> Option<String> {
    let png = png::encode(bytemuck::cast_slice(&image.pixels), image.width as u32, image.height() as u32).ok()?;
    Some(format!("data:image/png;base64,{}", base64::prelude::BASE64_STANDARD.encode(png)))
}
