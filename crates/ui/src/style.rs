//! egui's look, in the timeline's colours.

use eframe::egui::{self, Color32, FontId, Stroke, TextStyle};
use model::Colour;
use scene::Theme;

use crate::settings::{Preferences, ThemeChoice};

pub const TEXT_SIZE: f32 = 13.0;
const SCALES: std::ops::RangeInclusive<f32> = 0.5..=3.0;

pub fn rgba(Colour([red, green, blue, opacity]): Colour) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, opacity)
}

pub fn theme_of(context: &egui::Context) -> Theme {
    if context.theme() == egui::Theme::Dark { Theme::DARK } else { Theme::LIGHT }
}

pub fn apply_theme(context: &egui::Context, choice: ThemeChoice) {
    context.set_theme(match choice {
        ThemeChoice::System => egui::ThemePreference::System,
        ThemeChoice::Light => egui::ThemePreference::Light,
        ThemeChoice::Dark => egui::ThemePreference::Dark,
    });
}

pub fn install(context: &egui::Context, preferences: &Preferences) {
    // The monospace font has the arrows that the proportional one lacks.
    let mut fonts = egui::FontDefinitions::default();
    let monospace = fonts.families.get(&egui::FontFamily::Monospace).cloned().unwrap_or_default();
    fonts.families.entry(egui::FontFamily::Proportional).or_default().extend(monospace.into_iter().take(1));
    context.set_fonts(fonts);
    context.options_mut(|options| {
        options.fallback_theme = egui::Theme::Light;
        // The phase to zoom into is often only a few points wide.
        options.input_options.max_click_dist = 3.0;
    });
    context.style_mut_of(egui::Theme::Light, |style| dress(style, &Theme::LIGHT));
    context.style_mut_of(egui::Theme::Dark, |style| dress(style, &Theme::DARK));
    apply_theme(context, preferences.theme);
    context.set_zoom_factor(preferences.scale.clamp(*SCALES.start(), *SCALES.end()));
}

fn dress(style: &mut egui::Style, theme: &Theme) {
    for (text_style, size) in [
        (TextStyle::Body, TEXT_SIZE),
        (TextStyle::Button, TEXT_SIZE),
        (TextStyle::Small, 11.0),
        (TextStyle::Heading, 17.0),
    ] {
        style.text_styles.insert(text_style, FontId::proportional(size));
    }
    style.spacing.button_padding = egui::vec2(7.0, 2.0);
    style.spacing.item_spacing = egui::vec2(6.0, 4.0);
    style.spacing.scroll = egui::style::ScrollStyle::solid();
    style.interaction.tooltip_delay = 0.3;
    // Each frame of an animation costs a software renderer, and `ssh -X`, the whole window.
    style.animation_time = 0.0;
    colour(&mut style.visuals, theme);
}

fn colour(visuals: &mut egui::Visuals, theme: &Theme) {
    visuals.text_cursor.blink = false;
    // The built-in font is a light one, and too faint without this.
    visuals.text_options.color_transfer_function = egui::epaint::FontColorTransferFunction::Gamma(0.7);
    // The window is cleared to the panels' colour, which costs a software renderer far less than filling them.
    visuals.panel_fill = Color32::TRANSPARENT;
    visuals.window_fill = rgba(theme.panel);
    visuals.extreme_bg_color = rgba(theme.background);
    visuals.hyperlink_color = rgba(theme.accent);
    visuals.warn_fg_color = rgba(theme.warning);
    visuals.error_fg_color = rgba(theme.warning);
    visuals.weak_text_color = Some(rgba(theme.weak_text));
    visuals.faint_bg_color = rgba(theme.background.mixed(theme.panel, 0.7));
    visuals.selection.bg_fill = rgba(theme.background.mixed(theme.accent, 0.28));
    visuals.selection.stroke = Stroke::new(1.0, rgba(theme.text));
    visuals.window_stroke = Stroke::new(1.0, rgba(theme.rule));
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke = visuals.window_stroke;
    widgets.noninteractive.fg_stroke.color = rgba(theme.text);
    for (state, shade) in [
        (&mut widgets.inactive, 0.5),
        (&mut widgets.hovered, 0.9),
        (&mut widgets.active, 1.0),
        (&mut widgets.open, 1.0),
    ] {
        state.fg_stroke.color = rgba(theme.text);
        state.weak_bg_fill = rgba(theme.panel.mixed(theme.rule, shade));
        state.bg_fill = rgba(theme.rule);
    }
    // Also the look of the control that has the keyboard.
    widgets.active.bg_stroke = Stroke::new(1.5, rgba(theme.accent));
}
