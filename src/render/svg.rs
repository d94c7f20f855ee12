//! A scene as SVG.

use std::fmt::{self, Write};

use base64::Engine;

use super::font;
use super::scene::{Align, Area, Image, Pen, Point, Scene, Shape};
use crate::legend::Colour;

pub fn document(scene: &Scene, width: f32, height: f32) -> Result<String, fmt::Error> {
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"Ubuntu, sans-serif\">\n"
    );
    scene.0.iter().try_for_each(|shape| write_shape(&mut svg, shape))?;
    Ok(svg + "</svg>\n")
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn paint(property: &str, colour: Colour) -> String {
    let opacity =
        if colour.opacity() < 1.0 { format!(" {property}-opacity=\"{:.2}\"", colour.opacity()) } else { String::new() };
    format!("{property}=\"{}\"{opacity}", colour.hex())
}

fn frame(area: Area) -> String {
    format!(
        "x=\"{:.2}\" y=\"{:.2}\" width=\"{:.2}\" height=\"{:.2}\"",
        area.left,
        area.top,
        area.width().max(0.0),
        area.height().max(0.0)
    )
}

fn list(points: &[Point]) -> String {
    points.iter().map(|Point { x, y }| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

fn data_url(image: &Image) -> Option<String> {
    let png =
        super::file::png(bytemuck::cast_slice(&image.pixels), [image.width as u32, image.height() as u32]).ok()?;
    Some(format!("data:image/png;base64,{}", base64::prelude::BASE64_STANDARD.encode(png)))
}

fn write_shape(svg: &mut String, shape: &Shape) -> fmt::Result {
    match shape {
        Shape::Fill(area, colour) => writeln!(svg, "<rect {} {}/>", frame(*area), paint("fill", *colour)),
        Shape::Line(points, Pen { colour, width, dashes }) => {
            let dashes = dashes.map(|(dash, gap)| format!(" stroke-dasharray=\"{dash} {gap}\"")).unwrap_or_default();
            writeln!(
                svg,
                "<polyline points=\"{}\" fill=\"none\" {} stroke-width=\"{width}\"{dashes}/>",
                list(points),
                paint("stroke", *colour)
            )
        }
        Shape::Triangle(points, colour) => {
            writeln!(svg, "<polygon points=\"{}\" {}/>", list(points), paint("fill", *colour))
        }
        Shape::Dot(Point { x, y }, radius, colour) => {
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
            let (baseline, fill) = ((at.y + size * 0.34).round(), paint("fill", *colour));
            write!(
                svg,
                "<text x=\"{x:.1}\" y=\"{baseline}\" font-size=\"{size:.1}\" textLength=\"{length:.1}\" {fill} "
            )?;
            writeln!(svg, "lengthAdjust=\"spacingAndGlyphs\" xml:space=\"preserve\">{}</text>", escaped(text))
        }
        Shape::Image(area, image) => writeln!(
            svg,
            "<image {} preserveAspectRatio=\"none\" image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" xlink:href=\"{}\"/>",
            frame(*area),
            data_url(image).ok_or(fmt::Error)?
        ),
        Shape::Inset(area, inset) => {
            writeln!(svg, "<svg {}>", frame(*area))?;
            inset.0.iter().try_for_each(|shape| write_shape(svg, shape))?;
            writeln!(svg, "</svg>")
        }
    }
}
