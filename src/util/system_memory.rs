//! How much memory the machine, or the container, has left. Linux seldom refuses an allocation, and
//! kills the process later instead, so a large search has to ask.

use std::fs::read_to_string;
use std::path::Path;

/// For each version of control groups: its line in `/proc/self/cgroup`, its folder, the files of
/// its limit and its use, and the part of that use which is only a cache.
const CONTROL_GROUPS: [[&str; 5]; 2] = [
    ["0::/", "sys/fs/cgroup", "memory.max", "memory.current", "inactive_file "],
    [
        ":memory:/",
        "sys/fs/cgroup/memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_inactive_file ",
    ],
];

/// `None` where the system does not say.
pub(super) fn spare_bytes() -> Option<usize> {
    let bytes = cfg!(target_os = "linux").then(|| spare_bytes_under(Path::new("/"))).flatten()?;
    Some(usize::try_from(bytes).unwrap_or(usize::MAX))
}

fn spare_bytes_under(root: &Path) -> Option<u64> {
    let in_machine = number_in(&root.join("proc/meminfo"), "MemAvailable:").map(|kib| kib << 10);
    let membership = read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    let in_groups = CONTROL_GROUPS.into_iter().filter_map(|[line, folder, limit, used, cache]| {
        let (_, own) = membership.lines().find_map(|text| text.split_once(line))?;
        let spare_in = |group: &Path| {
            let group = root.join(folder).join(group);
            let cached = number_in(&group.join("memory.stat"), cache).unwrap_or(0);
            let used = number_in(&group.join(used), "")?.saturating_sub(cached);
            Some(number_in(&group.join(limit), "")?.saturating_sub(used))
        };
        Path::new(own).ancestors().filter_map(spare_in).min()
    });
    in_groups.chain(in_machine).min()
}

/// The number after `label`, on the first line that begins so.
fn number_in(file: &Path, label: &str) -> Option<u64> {
    let text = read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_of_the_machine_and_all_enclosing_groups_counts() {
        let root = std::env::temp_dir().join(format!("spielbaum-memory-{}", std::process::id()));
        let spare_with = |files: &[(&str, &str)]| {
            for (name, text) in files {
                std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
                std::fs::write(root.join(name), text).unwrap();
            }
            spare_bytes_under(&root)
        };
        assert_eq!(spare_with(&[]), None);
        let machine = ("proc/meminfo", "MemTotal: 90 kB\nMemAvailable:     8 kB\n");
        assert_eq!(spare_with(&[machine]), Some(8192));
        let version_2 = [
            ("proc/self/cgroup", "0::/pod/job\n"),
            ("sys/fs/cgroup/pod/job/memory.max", "max\n"),
            ("sys/fs/cgroup/pod/job/memory.current", "10\n"),
            ("sys/fs/cgroup/pod/memory.max", "5000\n"),
            ("sys/fs/cgroup/pod/memory.current", "3000\n"),
            ("sys/fs/cgroup/pod/memory.stat", "anon 7\ninactive_file 500\n"),
        ];
        assert_eq!(spare_with(&version_2), Some(2500));
        let version_1 = [
            ("proc/self/cgroup", "4:memory:/outside/the/container\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "900\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "200\n"),
        ];
        assert_eq!(spare_with(&version_1), Some(700));
        std::fs::remove_dir_all(root).unwrap();
    }
}
