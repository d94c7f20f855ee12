//! From where one file lies now, to where all of its project do.

use std::path::Path;

use model::query::FolderMapping;

/// `actual` is the file or its folder. The ends that both paths share are taken off, so that it holds for other folders too.
pub fn mapping(recorded_file: &Path, actual: &Path) -> FolderMapping {
    let mut recorded = recorded_file;
    let mut actual = actual;
    if actual.file_name() != recorded.file_name() {
        recorded = recorded.parent().unwrap_or(recorded);
    }
    while recorded.file_name().is_some() && recorded.file_name() == actual.file_name() {
        recorded = recorded.parent().unwrap_or(recorded);
        actual = actual.parent().unwrap_or(actual);
    }
    FolderMapping { recorded: recorded.display().to_string(), actual: actual.display().to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_file_tells_where_its_project_is() {
        let expected = FolderMapping { recorded: "/scratch/u".into(), actual: "/home/me".into() };
        for typed in ["/home/me/app/src", "/home/me/app/src/", "/home/me/app/src/a.c"] {
            assert_eq!(mapping(Path::new("/scratch/u/app/src/a.c"), Path::new(typed)), expected);
        }
        assert_eq!(mapping(Path::new("a.c"), Path::new("/src")).recorded, "");
    }
}
