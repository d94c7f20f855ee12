//! A `Source` that passes every query and reply through its encoding, with a delay.
