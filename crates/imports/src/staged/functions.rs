//! Gives each name a number.

use model::Function;
use model::limits::NAME_BYTES;
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct Region {
    pub function: Function,
    pub line: u32,
}

impl From<Function> for Region {
    fn from(function: Function) -> Self {
        Region { function, line: 0 }
    }
}

#[derive(Default)]
pub struct Functions {
    pub all: Vec<Region>,
    numbers: FxHashMap<Box<[u8]>, u32>,
}

impl Functions {
    /// `describe` is called for a new name only.
    pub fn number(&mut self, name: &[u8], describe: impl FnOnce(&str) -> Region) -> u32 {
        let name = &name[..name.len().min(NAME_BYTES)];
        if let Some(&known) = self.numbers.get(name) {
            return known;
        }
        let number = self.all.len() as u32;
        self.all.push(describe(&String::from_utf8_lossy(name)));
        self.numbers.insert(name.into(), number);
        number
    }
}
