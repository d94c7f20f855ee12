//! Seeded damage to a file's bytes.

use fastrand::Rng;

/// `bytes` after one to three changes of the kinds that disks, copies and crashes make.
pub fn mutated(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    /// Record types, sizes and escapes, which steer a parser more than other values do.
    const TELLING: [u8; 14] = [0, 1, 2, 3, 4, 5, 6, 8, 18, 31, 83, 0x7f, 0x80, 0xff];
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..=3) {
        if bytes.is_empty() {
            break;
        }
        let at = random.usize(..bytes.len());
        let longest = [4, 16, 4096][random.usize(..3)];
        let stretch = at..bytes.len().min(at + random.usize(1..=longest));
        match random.u8(..12) {
            0 => bytes.truncate(at),
            1 => bytes[stretch].fill(0),
            2 => bytes[stretch].fill(0xff),
            3 => random.fill(&mut bytes[stretch]),
            4 => drop(bytes.drain(stretch)),
            5 => drop(bytes.splice(at..at, bytes[stretch].to_vec())),
            6 | 7 => bytes[at] = TELLING[random.usize(..TELLING.len())],
            8 | 9 => bytes[at] ^= 1 << random.u8(..8),
            _ => bytes[at] = random.u8(..),
        }
    }
    bytes
}
