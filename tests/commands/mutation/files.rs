//! Damaged files of the other formats, packs, indices and view files.

use synthetic::mutated;

use super::super::sandbox::Sandbox;
use super::super::{chrome, nsight, packed, pytorch};
use super::{Ending, Trial, tally};

/// Most damage to bytes only breaks JSON's syntax, so half of the trials change numbers and keep that.
fn mutated_json(text: &str, random: &mut fastrand::Rng) -> Vec<u8> {
    const NUMBERS: [&str; 10] =
        ["0", "1", "2", "-1", "0.5", "4294967295", "18446744073709551615", "1e300", "-1e300", "null"];
    if random.bool() {
        return mutated(text.as_bytes(), random);
    }
    let mut text = text.to_string();
    for _ in 0..random.usize(1..4) {
        let numbers = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let mut start = 0;
        let mut places = Vec::new();
        for piece in numbers {
            places.extend(piece[0].is_ascii_digit().then_some(start..start + piece.len()));
            start += piece.len();
        }
        text.replace_range(random.choice(places).unwrap(), NUMBERS[random.usize(..NUMBERS.len())]);
    }
    text.into_bytes()
}

#[test]
fn other_formats_and_packs() {
    let sound = Sandbox::new();
    synthetic::medley().write(&sound.path("run")).unwrap();
    packed::tar(&sound, "-cf input.tar run");
    packed::tar(&sound, "-czf input.tgz run");
    sound.put("input.zip", packed::zipped(&sound));
    sound.put("input.json.gz", chrome::gzipped(&chrome::whole()));
    nsight::write_rank(&sound, 1);
    std::fs::rename(sound.path("run?/1.sqlite"), sound.path("input.sqlite")).unwrap();

    let endings = tally("files of other formats, and packs", 120, |trial| {
        let Trial { sandbox, random, seed } = trial;
        let name = ["input.json", "input", "input.sqlite", "input.json.gz", "input.tar", "input.tgz", "input.zip"]
            [[0, 0, 1, 1, 1, 2, 2, 2, 3, 4, 5, 6][*seed as usize % 12]];
        match name {
            "input.json" => sandbox.put(name, mutated_json(&chrome::whole(), random)),
            "input" => {
                for rank in 1..4 {
                    sandbox.put(&format!("input/{rank}.json"), pytorch::Rank::new(rank).json());
                }
                sandbox.put("input/0.json", mutated_json(&pytorch::Rank::new(0).json(), random));
            }
            _ => sandbox.put(name, mutated(&sound.read(name), random)),
        }
        trial.any_command(name, "input")
    });
    assert_eq!(endings, [Ending::Opened, Ending::Salvaged, Ending::Refused]);
}

#[test]
fn indices() {
    let sound = Sandbox::new();
    synthetic::medley().write(&sound.path("run")).unwrap();
    sound.run("index run").says(0, &[]);
    let path = &sound.files_in("cache/tracelane")[0];
    let name = format!("cache/tracelane/{}", path.file_name().unwrap().display());
    let endings = tally("indices", 60, |trial| {
        trial.sandbox.put(&name, mutated(&sound.read(&name), &mut trial.random));
        trial.any_command(sound.path("run").to_str().unwrap(), "is ignored")
    });
    assert_eq!(endings, [Ending::Opened, Ending::Salvaged]);
}

#[test]
fn view_files() {
    let sound = Sandbox::with_example();
    let endings = tally("view files", 60, |trial| {
        trial.sandbox.put("mutated.view", mutated_json(include_str!("../../fixtures/view-v1.view"), &mut trial.random));
        trial.any_command(&format!("{} --view mutated.view", sound.path("run").display()), "view")
    });
    assert_eq!(endings, [Ending::Opened, Ending::Salvaged, Ending::Refused]);
}
