//! The memory that Linux's control groups leave to a process, as a batch job's do.

use std::fs;
use std::path::{Path, PathBuf};

/// The names of one version's files and figures.
struct Version {
    folder: &'static str,
    limit: &'static str,
    usage: &'static str,
    page_cache: [&'static str; 2],
}

const FIRST: Version = Version {
    folder: "memory",
    limit: "memory.limit_in_bytes",
    usage: "memory.usage_in_bytes",
    page_cache: ["total_active_file", "total_inactive_file"],
};
const SECOND: Version =
    Version { folder: "", limit: "memory.max", usage: "memory.current", page_cache: ["active_file", "inactive_file"] };

pub struct LimitedGroup {
    folder: PathBuf,
    version: &'static Version,
    pub limit: u64,
}

fn number_in(file: PathBuf) -> Option<u64> {
    fs::read_to_string(file).ok()?.trim().parse().ok()
}

impl LimitedGroup {
    /// The page cache counts as used, but is given up on demand.
    pub fn room(&self) -> u64 {
        let figures = fs::read_to_string(self.folder.join("memory.stat")).unwrap_or_default();
        let cached = figures
            .lines()
            .filter_map(|line| line.split_once(' '))
            .filter(|(name, _)| self.version.page_cache.contains(name));
        let cached: u64 = cached.filter_map(|(_, bytes)| bytes.parse::<u64>().ok()).sum();
        let usage = number_in(self.folder.join(self.version.usage)).unwrap_or(0);
        self.limit.saturating_sub(usage.saturating_sub(cached))
    }
}

/// Those of this process's groups and all their ancestors that have a limit. A job's steps share the job's.
pub fn limited_groups() -> Vec<LimitedGroup> {
    limited_among(Path::new("/sys/fs/cgroup"), &fs::read_to_string("/proc/self/cgroup").unwrap_or_default())
}

fn limited_among(root: &Path, memberships: &str) -> Vec<LimitedGroup> {
    /// The first version writes no limit as nearly the largest number.
    const UNLIMITED: u64 = 1 << 60;
    let mut groups = Vec::new();
    for (controllers, path) in memberships.lines().filter_map(|line| line.split_once(':')?.1.split_once(':')) {
        let version = match controllers {
            "" => &SECOND,
            _ if controllers.split(',').any(|controller| controller == "memory") => &FIRST,
            _ => continue,
        };
        // In a container only the upper ones may be there.
        for ancestor in Path::new(path.trim_start_matches('/')).ancestors() {
            let folder = root.join(version.folder).join(ancestor);
            let limit = number_in(folder.join(version.limit)).filter(|&limit| limit < UNLIMITED);
            groups.extend(limit.map(|limit| LimitedGroup { folder, version, limit }));
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_room_is_the_least_over_all_ancestors() {
        for (version, memberships, no_limit) in [
            (&SECOND, "0::/job/step/task\n", "max"),
            (&FIRST, "5:cpu:/\n4:memory:/job/step/task\n0::/\n", "9223372036854771712"),
        ] {
            let root = tempfile::tempdir().unwrap();
            // Another step uses most of the job's memory.
            for (group, limit, usage) in
                [("job", "1000", "950"), ("job/step", "600", "150"), ("job/step/task", no_limit, "150")]
            {
                let folder = root.path().join(version.folder).join(group);
                fs::create_dir_all(&folder).unwrap();
                fs::write(folder.join(version.limit), limit).unwrap();
                fs::write(folder.join(version.usage), usage).unwrap();
                let [active, inactive] = version.page_cache;
                fs::write(folder.join("memory.stat"), format!("shmem 7\n{active} 20\n{inactive} 30\n")).unwrap();
            }
            assert_eq!(
                Vec::from_iter(limited_among(root.path(), memberships).iter().map(LimitedGroup::room)),
                [500, 100]
            );
        }
    }
}
