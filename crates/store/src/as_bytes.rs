//! For `#[serde(with)]`: a long list of plain values as its bytes, which is many times as quick as value by value.

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serializer};

pub fn serialize<T: Pod, S: Serializer>(items: &impl AsRef<[T]>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(items.as_ref()))
}

pub fn deserialize<'de, T: Pod, L: AsRef<[T]> + FromIterator<T>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<L, D::Error> {
    let bytes = <&[u8]>::deserialize(deserializer)?;
    Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
}
