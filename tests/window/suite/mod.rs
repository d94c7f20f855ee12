mod analysis;
mod comparison;
mod driver;
mod lanes;
mod opening;
mod panels;
mod probes;
mod records;
mod saving;
mod seam;
mod settings;
mod timeline;
mod tooltips;

use super::RELAY_MS;
