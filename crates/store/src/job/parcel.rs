//! Plain values, one after the other, on their way to another rank.

use bytemuck::Pod;

#[derive(Clone, Default)]
pub struct Parcel {
    pub(super) bytes: Vec<u8>,
}

impl Parcel {
    pub fn push<T: Pod>(&mut self, value: T) {
        self.bytes.extend_from_slice(bytemuck::bytes_of(&value));
    }

    pub fn push_list<T: Pod>(&mut self, items: &[T]) {
        self.push(items.len());
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
    }

    pub fn unpacker(&self) -> Unpacker<'_> {
        Unpacker { rest: &self.bytes }
    }
}

/// It must be asked for the types that were pushed, in their order.
pub struct Unpacker<'a> {
    rest: &'a [u8],
}

impl Unpacker<'_> {
    /// Nothing at the parcel's end.
    pub fn value<T: Pod>(&mut self) -> Option<T> {
        self.rest.split_off(..size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub fn list<T: Pod>(&mut self) -> Vec<T> {
        let length: usize = self.value().unwrap_or(0);
        let bytes = self.rest.split_off(..length * size_of::<T>()).unwrap_or_default();
        bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }
}
