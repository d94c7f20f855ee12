//! What a picture can tell of a point without asking.

use model::Item;

/// An item, and where it is drawn.
#[derive(Clone, Copy, Debug)]
pub struct HitBox<T> {
    pub item: Item,
    pub shape: T,
}
