//! Where a call stands in the source, and finding that file on this machine.

use std::path::{Component, Path, PathBuf};

use model::limits::SOURCE_BYTES;
use model::query::{NoSource, ReadSource, SourcePlace, SourceText};
use model::{Function, LaneCall, Topology};
use store::{CallPath, Trace};

const LINES_AROUND: u32 = 1000;

/// Score-P puts a library's name, such as `MPI`, where it has no file.
fn is_file_name(file: &str) -> bool {
    file.contains(['.', '/'])
}

/// TAU appends it to the name, as in `solve() [{/src/solve.c} {12,0}]`.
fn place_in_name(function: &Function) -> Option<(&str, u32)> {
    let (file, lines) = function.name.split_once(" [{")?.1.split_once("} {")?;
    Some((file, lines.split_once(',')?.0.parse().ok()?))
}

pub fn is_recorded(trace: &Trace) -> bool {
    trace.regions.iter().any(|region| is_file_name(&region.file))
        || trace.functions.iter().any(|function| place_in_name(function).is_some())
}

fn place_of_path(trace: &Trace, path: &CallPath) -> Option<SourcePlace> {
    let function = &trace.functions[path.function];
    let region = &trace.regions[path.region];
    // EZTrace and TAU give MPI's functions the source of their own wrappers.
    if function.is_mpi() {
        return None;
    }
    let recorded = is_file_name(&region.file).then_some((&*region.file, region.line));
    let (file, line) = recorded.or_else(|| place_in_name(function))?;
    Some(SourcePlace { function: path.function, file: file.into(), line, callee: None })
}

/// That of the call, or else of the nearest call around it that has one.
pub fn place_of(trace: &Trace, LaneCall { lane, call }: LaneCall) -> Option<SourcePlace> {
    const MOST_CALLERS: usize = 200;
    let mut callee = None;
    for path in trace.lanes[lane].calls.ancestors(call.path).take(MOST_CALLERS) {
        if let Some(place) = place_of_path(trace, path) {
            return Some(SourcePlace { callee, ..place });
        }
        callee = Some(path.function);
    }
    None
}

/// The ends of the recorded path, longest first, in the archive's folder and the two above it.
fn beside_the_archive(anchor: &Path, recorded: &Path) -> Vec<PathBuf> {
    const FOLDERS: usize = 3;
    const MOST_NAMES: usize = 6;
    let is_name = |part: &Component| matches!(part, Component::Normal(_));
    let names: Vec<_> = recorded.components().rev().take_while(is_name).take(MOST_NAMES).collect();
    let mut places = Vec::new();
    for length in (1..=names.len()).rev() {
        let end: PathBuf = names[..length].iter().rev().collect();
        places.extend(anchor.ancestors().skip(1).take(FOLDERS).map(|folder| folder.join(&end)));
    }
    places
}

pub fn read(trace: &Trace, ReadSource { place, mappings }: &ReadSource) -> Result<SourceText, NoSource> {
    let recorded = Path::new(&*place.file);
    let mapped =
        mappings.iter().filter_map(|to| Some(Path::new(&to.actual).join(recorded.strip_prefix(&to.recorded).ok()?)));
    let known = mapped.chain([recorded.into()]).find(|path| path.is_absolute() && path.is_file());
    let is_guess = known.is_none();
    let guess = || beside_the_archive(&trace.facts.anchor, recorded).into_iter().find(|path| path.is_file());
    let path = known.or_else(guess).ok_or(NoSource::NotFound)?;
    let unreadable =
        |error: std::io::Error| NoSource::Unreadable { path: path.clone().into(), cause: error.to_string() };
    match path.metadata().map_err(unreadable)?.len() {
        // Files under /proc claim to be empty, and some never end.
        0 => return Err(NoSource::NotFound),
        1..=SOURCE_BYTES => {}
        _ => return Err(NoSource::TooLarge { path: path.into() }),
    }
    let bytes = std::fs::read(&path).map_err(unreadable)?;
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    let first_line = place.line.min(text.lines().count() as u32).saturating_sub(LINES_AROUND) + 1;
    let lines = text.lines().skip(first_line as usize - 1).take(2 * LINES_AROUND as usize);
    let lines: Vec<_> = lines.map(|line| line.chars().take(400).collect()).collect();
    let call_lines = call_lines(trace, place, (first_line..).zip(&lines));
    Ok(SourceText { path: path.into(), is_guess, first_line, lines, call_lines })
}

fn call_lines<'a>(trace: &Trace, place: &SourcePlace, lines: impl Iterator<Item = (u32, &'a String)>) -> Vec<u32> {
    let Some(callee) = place.callee.map(|callee| &trace.functions[callee]) else { return Vec::new() };
    let wanted = match callee.mpi_operation() {
        Some(operation) => format!("mpi_{operation}"),
        None => callee.label().split('(').next().unwrap_or_default().to_lowercase(),
    };
    let is_function = |path: &&CallPath| matches!(trace.functions[path.function].role_name(), "function" | "unknown");
    let main_lanes = trace.lanes.indices().filter(|&lane| trace.main_lane_of(lane) == lane).take(8);
    let paths = main_lanes.flat_map(|lane| trace.lanes[lane].calls.paths.iter().skip(1)).filter(is_function);
    let starts = paths.map(|path| &trace.regions[path.region]).filter(|region| region.file == place.file);
    let end = starts.map(|region| region.line).filter(|&line| line > place.line).min().unwrap_or(u32::MAX);
    let names_it = |line: &str| {
        let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
        line.to_lowercase().split(|character| !is_in_name(character)).any(|word| word == wanted)
    };
    lines
        .filter(|(number, line)| (place.line..end).contains(number) && names_it(line))
        .map(|(number, _)| number)
        .collect()
}
