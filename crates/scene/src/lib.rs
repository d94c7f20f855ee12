//! The view, and pictures of it as plain shapes, SVG and PNG.
