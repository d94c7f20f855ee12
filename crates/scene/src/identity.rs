//! Comparing shared values without looking into them.

use std::ops::Deref;
use std::sync::Arc;

/// Requests are compared in every frame to see whether a picture is still current, so identity must be enough.
pub struct ByIdentity<T: ?Sized>(Arc<T>);

impl<T: ?Sized> ByIdentity<T> {
    pub fn new(shared: &Arc<T>) -> Self {
        ByIdentity(shared.clone())
    }
}

impl<T: ?Sized> Clone for ByIdentity<T> {
    fn clone(&self) -> Self {
        ByIdentity::new(&self.0)
    }
}

impl<T: ?Sized> PartialEq for ByIdentity<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> Deref for ByIdentity<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
