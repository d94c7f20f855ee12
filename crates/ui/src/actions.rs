//! The one table of commands that feeds the menus, the keys and the help sheet.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};
use model::{Filter, Topology};
use scene::View;

use crate::widgets::Explained;

use crate::clocks::is_repaired;

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
const COMMAND: Modifiers = Modifiers::COMMAND;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Menu {
    File,
    View,
    Go,
    Lanes,
    Analysis,
    Help,
}

impl Menu {
    pub const ALL: [Menu; 6] = [Menu::File, Menu::View, Menu::Go, Menu::Lanes, Menu::Analysis, Menu::Help];

    pub fn name(self) -> &'static str {
        match self {
            Menu::File => "File",
            Menu::View => "View",
            Menu::Go => "Go",
            Menu::Lanes => "Lanes",
            Menu::Analysis => "Analysis",
            Menu::Help => "Help",
        }
    }
}

macro_rules! actions {
    ($($menu:ident $action:ident $label:literal [$($modifiers:ident $key:ident),*] $hint:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Action { $($action),* }

        impl Action {
            pub const ALL: &[Action] = &[$(Action::$action),*];

            pub fn menu(self) -> Menu { match self { $(Action::$action => Menu::$menu),* } }
            pub fn label(self) -> &'static str { match self { $(Action::$action => $label),* } }
            pub fn hint(self) -> &'static str { match self { $(Action::$action => $hint),* } }
            pub fn shortcuts(self) -> &'static [KeyboardShortcut] {
                match self { $(Action::$action => const { &[$(KeyboardShortcut::new($modifiers, Key::$key)),*] }),* }
            }
        }
    };
}

actions! {
    File Open "Open…" [COMMAND O] "Choose an archive in the desktop's file dialog"
    File OpenPath "Open a typed path…" [COMMAND L] "Type or paste the path of an archive or its folder"
    File OpenRemote "Open remote…" [] "Open an archive on another machine through ssh, as host:path"
    File OpenExample "Open the example" [] "A small synthetic MPI and OpenMP run with one slow rank"
    File Reload "Open again" [] "Read the archive once more, and keep the view"
    File BuildIndex "Build an index" [] "Write an index to the cache folder, with which this archive opens at once, with its findings"
    File SavePicture "Save picture…" [COMMAND S] "Save the view as PNG, SVG or PDF, with ruler, lane names and legend"
    File SaveReport "Save a report…" [] "One HTML file with the findings and their pictures, efficiency, profile and trust report"
    File SaveView "Save the view…" [] "A small file with the range, filters, lanes, plots, bookmarks and notes, which fits any copy of this archive"
    File OpenView "Open a view…" [] "Show this archive as a view file says"
    File CopyCommand "Copy command for this view" [] "The command line that opens this range with these filters"
    File Export "Export for Perfetto…" [] "Save the visible range of the shown lanes as Chrome trace JSON"
    File Close "Close the archive" [COMMAND W] "Return to the start page"
    File Quit "Quit" [COMMAND Q] "Close the window"
    View ShowAll "Show all" [PLAIN Num0, PLAIN Home] "Show the whole run"
    View SkipStartUp "Skip start-up" [PLAIN Num1] "Show the run between MPI_Init and MPI_Finalize"
    View ZoomIn "Zoom in" [PLAIN W] "Zoom in at the pointer"
    View ZoomOut "Zoom out" [PLAIN S] "Zoom out at the pointer"
    View PanLeft "Pan left" [PLAIN A, PLAIN ArrowLeft] "Move to earlier times"
    View PanRight "Pan right" [PLAIN D, PLAIN ArrowRight] "Move to later times"
    View UndoZoom "Undo zoom" [PLAIN Backspace] "Return to the range before"
    View RedoZoom "Redo zoom" [SHIFT Backspace] "Go forward in the zoom history"
    View FrameSelection "Zoom to selection" [PLAIN F] "Zoom to the measured range, or else to the selected call, message or collective"
    View ClearSelection "Clear selection" [PLAIN Escape] "Drop the selection, then the measured range, then the greying out"
    View ClearFilters "Clear filters" [] "Show every lane, function and message again"
    View ToggleSidebar "Sidebar on or off" [PLAIN I] "The inspector and the legend"
    View TogglePanels "Panels on or off" [PLAIN P] "The tables and charts under the timeline"
    View NextPanel "Next panel" [COMMAND PageDown] "The next tab under the timeline"
    View PreviousPanel "Previous panel" [COMMAND PageUp] "The previous tab under the timeline"
    View JoinNumbered "Join numbered functions on or off" [] "Open the archive again, with one function for those that differ only in a thread's number"
    View ToggleTimes "Frame times on or off" [] "How long frames and pictures take"
    Go Search "Search" [PLAIN Slash, COMMAND F] "Find functions by name"
    Go NextMatch "Next match" [PLAIN N] "The next call that the search finds"
    Go PreviousMatch "Previous match" [SHIFT N] "The previous call that the search finds"
    Go LongestMatch "Longest match" [PLAIN L] "The longest call that the search finds"
    Go TypeRange "Type a time range" [PLAIN G] "Type the start and end of the visible range"
    Go SelectLater "Select the next call" [SHIFT ArrowRight] "On the selected lane, or else in the middle of the first"
    Go SelectEarlier "Select the previous call" [SHIFT ArrowLeft] "On the selected lane, or else in the middle of the first"
    Go SelectAbove "Select the call above" [SHIFT ArrowUp] "At the same time, on the lane above"
    Go SelectBelow "Select the call below" [SHIFT ArrowDown] "At the same time, on the lane below"
    Go Measure "Measure to the selection" [PLAIN M] "Measure the selected item, or widen the measured range to it"
    Go PreviousStep "Previous step" [PLAIN Comma] "Show the step of PyTorch's profiler before this one"
    Go NextStep "Next step" [PLAIN Period] "Show the step of PyTorch's profiler after this one"
    Go ToSender "Go to the sender" [PLAIN OpenBracket] "Follow the selected message, or the one that the selected call receives; from a kernel, go to its launch"
    Go ToReceiver "Go to the receiver" [PLAIN CloseBracket] "Follow the selected message, or the one that the selected call sends; from a launch, go to its kernel"
    Go ShowSource "Show the source" [PLAIN V] "That of the selected call, or of its caller"
    Go JumpBack "Jump back" [PLAIN J] "Return to where the last jump started"
    Go AddBookmark "Add bookmark…" [PLAIN B] "Give the visible range a name"
    Lanes FitLanes "Fit the height" [PLAIN H] "Make all lanes fit the window"
    Lanes TallerLanes "Taller" [PLAIN Plus, PLAIN Equals] "Make the lanes taller"
    Lanes ShorterLanes "Shorter" [PLAIN Minus] "Make the lanes shorter"
    Lanes ScrollUp "Scroll up" [PLAIN ArrowUp, PLAIN PageUp] "Show the lanes above"
    Lanes ScrollDown "Scroll down" [PLAIN ArrowDown, PLAIN PageDown] "Show the lanes below"
    Lanes ToggleStack "Call stack of the selection" [PLAIN E] "Expand or fold the selected item's lane"
    Lanes ToggleProcess "Process of the selection" [SHIFT E] "Collapse or open the selected item's process"
    Lanes TogglePin "Pin or unpin its lane" [PLAIN K] "Keep the selected item's lane at the top"
    Lanes HideLane "Hide its lane" [PLAIN X] "Hide the selected item's lane"
    Lanes MoveLaneUp "Move its lane up" [ALT ArrowUp] "Put the selected item's lane one place higher"
    Lanes MoveLaneDown "Move its lane down" [ALT ArrowDown] "Put the selected item's lane one place lower"
    Lanes CollapseProcesses "Collapse processes" [] "One row for each process"
    Lanes CollapseNodes "Collapse nodes" [] "One row for each node"
    Lanes OrderByNode "Order by node" [] "Each node's ranks together"
    Lanes OrderByRank "Order by rank" [] "Ranks in order, whatever their node"
    Lanes ResetLanes "Reset lanes" [] "Undo all collapsing, expanding, pinning and ordering"
    Analysis ToCause "Go to the cause" [PLAIN C] "From the selected waiting call, one step towards the computation that started it"
    Analysis ToggleWaiting "Colour by waiting" [PLAIN Num2] "Colour the timeline by the kind of waiting, or by function again"
    Analysis TogglePath "Critical path on or off" [PLAIN Num3] "Draw the critical path over the timeline"
    Analysis ToggleSteps "Logical time on or off" [PLAIN Num4] "Communication lined up by step and coloured by lateness, under the timeline"
    Analysis Compare "Compare with another run…" [] "Show a second archive under this one, with linked zoom"
    Analysis SwitchRun "Inspect the other run" [PLAIN R] "Make the sidebar, the panels and the keys those of the other of two compared runs"
    Analysis StopComparing "Stop comparing" [] "Close the second archive"
    Analysis RepairClocks "Clock repair on or off" [] "Open the archive again, with or without an offset and a drift fitted to each clock"
    Analysis Analyse "Analyse" [] "Look for waiting, its causes and the critical path"
    Analysis StopAnalysis "Cancel the analysis" [] "Stop looking for waiting and its causes"
    Help ShowKeys "Keys and gestures" [PLAIN Questionmark, PLAIN F1] "This list"
    Help ShowTrust "Trust report" [PLAIN T] "What did not fit in this archive, and what that does to the numbers"
}

impl Action {
    pub fn needs_archive(self) -> bool {
        !matches!(
            self,
            Action::Open
                | Action::OpenPath
                | Action::OpenRemote
                | Action::OpenExample
                | Action::Quit
                | Action::ShowKeys
        )
    }

    /// Whether it would do anything in this view.
    pub fn is_possible(self, view: &View) -> bool {
        let catalogue = view.catalogue();
        match self {
            Action::UndoZoom => view.zoom().can_undo(),
            Action::RedoZoom => view.zoom().can_redo(),
            Action::SkipStartUp => catalogue.after_start_up != catalogue.clock.run,
            Action::FrameSelection => view.selection().is_some() || view.measured().is_some(),
            Action::ClearFilters => *view.filter() != Filter::default(),
            Action::NextMatch | Action::PreviousMatch | Action::LongestMatch => {
                matches!(view.paint().found, Some(Ok(_)))
            }
            Action::ToSender | Action::ToReceiver | Action::Measure => view.selection().is_some(),
            Action::ToggleStack
            | Action::ToggleProcess
            | Action::TogglePin
            | Action::HideLane
            | Action::MoveLaneUp
            | Action::MoveLaneDown => view.selected_lane().is_some(),
            Action::PreviousStep | Action::NextStep => !catalogue.steps.is_empty(),
            Action::ShowSource => catalogue.contents.has_sources,
            Action::JumpBack => view.can_jump_back(),
            Action::ToCause => view.selected_wait().is_some(),
            Action::ToggleWaiting | Action::TogglePath => view.analysed().is_some(),
            Action::ToggleSteps => catalogue.has_communication(),
            Action::RepairClocks => is_repaired(catalogue) || catalogue.contradictions.count > 0,
            _ => true,
        }
    }

    /// Whether it starts from what is selected or measured, and so must wait for an answer that may change that.
    pub fn follows_selection(self) -> bool {
        matches!(
            self,
            Action::FrameSelection
                | Action::NextMatch
                | Action::PreviousMatch
                | Action::LongestMatch
                | Action::SelectLater
                | Action::SelectEarlier
                | Action::SelectAbove
                | Action::SelectBelow
                | Action::Measure
                | Action::ToSender
                | Action::ToReceiver
                | Action::JumpBack
                | Action::ToggleStack
                | Action::ToggleProcess
                | Action::TogglePin
                | Action::HideLane
                | Action::MoveLaneUp
                | Action::MoveLaneDown
                | Action::ToCause
        )
    }

    pub fn keys(self, context: &egui::Context) -> Vec<String> {
        let name = |shortcut: &KeyboardShortcut| match shortcut.logical_key {
            key @ (Key::Slash
            | Key::OpenBracket
            | Key::CloseBracket
            | Key::Questionmark
            | Key::Plus
            | Key::Equals
            | Key::Minus) => key.symbol_or_name().to_owned(),
            _ => context.format_shortcut(shortcut),
        };
        self.shortcuts().iter().map(name).collect()
    }

    /// The hint, with the first key.
    pub fn tooltip(self, context: &egui::Context) -> String {
        self.keys(context).first().map_or(self.hint().into(), |key| format!("{} ({key})", self.hint()))
    }

    /// Shift may be needed to type a symbol at all, so it counts only where the table lists the key with it.
    fn for_key(key: Key, held: Modifiers) -> Option<Action> {
        let find = |fits: &dyn Fn(Modifiers) -> bool| {
            let is_it = |shortcut: &KeyboardShortcut| shortcut.logical_key == key && fits(shortcut.modifiers);
            Action::ALL.iter().copied().find(|action| action.shortcuts().iter().any(is_it))
        };
        find(&|wanted| held.matches_exact(wanted)).or_else(|| find(&|wanted| held.matches_logically(wanted)))
    }

    /// The actions whose keys were pressed. Plain keys go to a text field, menu or dialog if one is open.
    pub fn pressed(context: &egui::Context, was_typing: bool) -> Vec<Action> {
        let is_busy =
            was_typing || context.any_popup_open() || context.memory(|memory| memory.top_modal_layer().is_some());
        let arrows_move_focus = context.memory(|memory| memory.focused().is_some());
        let action_of = |event: &egui::Event| match *event {
            egui::Event::Key {
                key: Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown,
                modifiers,
                ..
            } if arrows_move_focus && modifiers.is_none() => None,
            egui::Event::Key { key, pressed: true, modifiers, .. } if !is_busy || modifiers.command => {
                Action::for_key(key, modifiers)
            }
            _ => None,
        };
        context.input(|input| input.events.iter().filter_map(action_of).collect())
    }

    /// A menu entry. Returns whether it was chosen.
    pub fn entry(self, ui: &mut egui::Ui, is_enabled: bool) -> bool {
        let key = self.keys(ui.ctx()).into_iter().next().unwrap_or_default();
        ui.add_enabled(is_enabled, egui::Button::new(self.label()).shortcut_text(key)).explained(self.hint()).clicked()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_leads_to_its_own_action() {
        for &action in Action::ALL {
            for shortcut in action.shortcuts() {
                assert_eq!(Action::for_key(shortcut.logical_key, shortcut.modifiers), Some(action));
            }
        }
        assert_eq!(Action::for_key(Key::Questionmark, SHIFT), Some(Action::ShowKeys));
    }
}
