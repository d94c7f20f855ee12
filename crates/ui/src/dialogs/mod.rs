//! The dialogs.

mod browsing;
mod document;
mod keys;
mod open;
mod prompt;
mod save;
mod typed_path;

pub use browsing::FileDialogs;
pub use document::Document;
pub use keys::keys;
pub use open::{OpenDialog, Wanted};
pub use prompt::{Prompt, PromptLabels, PromptOutcome};
pub use save::{SaveDialog, SaveOutcome};
pub use typed_path::typed_path;
