use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::encoding::{MappedFile, with_columns_into};
use super::spill::Spill;
use super::writer::ColumnFile;
use crate::column::{Column, Spillable};

#[derive(Serialize, Deserialize)]
struct Sample {
    odd_length: Column<u16>,
    changed: Column<u64>,
    empty: Column<u32>,
    never_spilled: Column<u32>,
}

/// Spills and changes some of a sample's columns, and encodes it.
fn write_sample(file: &File) -> Vec<u8> {
    // SAFETY: the file has no name, and is mapped again only after this function has dropped its columns.
    let columns = Arc::new(unsafe { ColumnFile::new(file.try_clone().unwrap(), 5) });
    let mut sample = Sample {
        odd_length: vec![1, 2, 3].into(),
        changed: vec![4, 5].into(),
        empty: Column::default(),
        never_spilled: vec![6].into(),
    };
    columns.spill_columns(vec![&mut sample.odd_length, &mut sample.empty, &mut sample.changed]).unwrap();
    sample.changed[0] = 40;
    assert_eq!(sample.odd_length.place(), Some(8..14));
    assert_eq!(sample.changed.place(), Some(16..32));
    with_columns_into(&columns, || postcard::to_stdvec(&sample)).unwrap().unwrap()
}

fn decode<T: DeserializeOwned>(file: &File, encoded: &[u8]) -> postcard::Result<T> {
    // SAFETY: the file has no name, and no test writes to it after this.
    unsafe { MappedFile::new(file) }.unwrap().with_columns(|| postcard::from_bytes(encoded))
}

#[test]
fn columns_come_back_whether_they_were_spilled_or_not() {
    let file = tempfile::tempfile().unwrap();
    let sample: Sample = decode(&file, &write_sample(&file)).unwrap();
    assert_eq!(*sample.odd_length, [1, 2, 3]);
    assert_eq!(*sample.changed, [40, 5]);
    assert!(sample.empty.is_empty());
    assert_eq!(*sample.never_spilled, [6]);
}

#[test]
fn changing_a_column_that_was_read_changes_no_other() {
    let file = tempfile::tempfile().unwrap();
    let encoded = write_sample(&file);
    let mut first: Sample = decode(&file, &encoded).unwrap();
    let second: Sample = decode(&file, &encoded).unwrap();
    first.changed[1] = 50;
    assert_eq!(*first.changed, [40, 50]);
    assert_eq!(*second.changed, [40, 5]);
}

#[test]
fn a_column_that_does_not_fit_its_file_is_an_error() {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(&[0; 16]).unwrap();
    let encoded = |start: u64, end: u64| postcard::to_stdvec(&(start..end)).unwrap();
    let is_accepted = |start, end| decode::<Column<u64>>(&file, &encoded(start, end)).is_ok();
    assert!(is_accepted(8, 16));
    assert!(!is_accepted(8, 24));
    assert!(!is_accepted(16, 8));
    assert!(!is_accepted(4, 12));
    assert!(!is_accepted(0, 12));
    assert!(postcard::from_bytes::<Column<u64>>(&encoded(8, 16)).is_err(), "there is no file");
}

#[test]
fn a_change_reaches_every_item_of_a_spilled_column_and_not_its_neighbour() {
    const LONGER_THAN_A_BUFFER: usize = 300_001;
    // SAFETY: the file has no name.
    let file = unsafe { ColumnFile::new(tempfile::tempfile().unwrap(), 0) };
    let spill = Spill::to(&file);
    let mut long = Column::from(vec![1_u64; LONGER_THAN_A_BUFFER]);
    let mut neighbour = Column::from(vec![7_u64]);
    let mut in_memory = Column::from(vec![1_u64; 2]);
    spill.columns([&mut long as &mut dyn Spillable, &mut neighbour].into_iter()).unwrap();
    for column in [&mut long, &mut in_memory] {
        spill.change(column, |index, item| *item += index as u64).unwrap();
    }
    assert!(long.place().is_some() && long.iter().copied().eq(1..=LONGER_THAN_A_BUFFER as u64));
    assert_eq!([&*neighbour, &*in_memory], [&[7][..], &[1, 2]]);
}
