//! Which group each function belongs to, and its colour. Both depend only on the function, so they hold across runs.

mod colour;

pub use colour::Colour;

use crate::trace::{Function, FunctionId, GroupId, IdVec, Trace};

pub struct Group {
    pub name: &'static str,
    /// The first stands for the group; a function's name picks one of them.
    shades: &'static [u32],
    paradigms: &'static [u8],
    /// Producers often leave the paradigm at "user", so names count too.
    prefixes: &'static [&'static str],
}

impl Group {
    pub fn colour(&self) -> Colour {
        Colour::rgb(self.shades[0])
    }
}

const USER_CODE: GroupId = GroupId(0);
const GPU_KERNELS: GroupId = GroupId(1);
const IO: GroupId = GroupId(3);
const MEASUREMENT: GroupId = GroupId(4);

/// In the order they stack in a pixel that holds several, from the top.
#[rustfmt::skip]
const GROUPS: [Group; 9] = [
    Group { name: "User code", paradigms: &[], prefixes: &[], shades: &[
        0x3f88c5, 0x2aa198, 0x6fb1e4, 0x2f6ba8, 0x5cc2c0, 0x5a7fd0, 0x1f8a9e, 0x8fc7dd, 0x3aa6d0, 0x7d9fdc, 0x2d7f86,
    ] },
    Group { name: "GPU kernels", paradigms: &[], prefixes: &[], shades: &[0x8e5bc9, 0xa678dd, 0x7549b3, 0xb58fe0, 0x9b4fc0] },
    Group { name: "GPU API", paradigms: &[5, 18, 19, 23], prefixes: &[], shades: &[0xcc79a7, 0xdb93bd, 0xb86293] },
    Group { name: "I/O", paradigms: &[], prefixes: &["fwrite", "fread", "fopen", "fclose"], shades: &[0x4ca64c, 0x6dbb5a, 0x3a8f47] },
    Group { name: "Measurement", paradigms: &[6], prefixes: &["EZTrace"], shades: &[0x969ba3] },
    Group { name: "Pthreads", paradigms: &[7], prefixes: &["pthread_"], shades: &[0xa89a4f, 0xbdb06a, 0x918441] },
    Group { name: "OpenMP", paradigms: &[3], prefixes: &["!$omp", "omp_", "OpenMP "], shades: &[0xeeb331, 0xf4c95d, 0xdba11f] },
    Group { name: "SHMEM", paradigms: &[13], prefixes: &["shmem_", "nvshmem", "rocshmem"], shades: &[0xc2456b, 0xd8648a, 0xa93658] },
    Group { name: "MPI", paradigms: &[4], prefixes: &["MPI_", "mpi_"], shades: &[0xdd5a2c, 0xee7b4a, 0xc4431f, 0xe2574c, 0xf09268, 0xb8492f, 0xf0855f] },
];

pub struct Legend {
    pub groups: IdVec<GroupId, Group>,
    pub group_of: IdVec<FunctionId, GroupId>,
    pub colour_of: IdVec<FunctionId, Colour>,
}

impl Legend {
    pub fn new(trace: &Trace) -> Self {
        let groups: IdVec<GroupId, Group> = GROUPS.into_iter().collect();
        let group_of = trace.functions.map(|function| classify(function, &groups));
        let colour_of =
            trace.functions.pairs().map(|(id, function)| shade(&function.name, groups[group_of[id]].shades));
        Legend { colour_of: colour_of.collect(), groups, group_of }
    }
}

fn classify(function: &Function, groups: &IdVec<GroupId, Group>) -> GroupId {
    const FILE_ROLES: [u8; 2] = [27, 38];
    const ARTIFICIAL_ROLE: u8 = 31;
    let first = |holds: &dyn Fn(&Group) -> bool| groups.pairs().find(|(_, group)| holds(group)).map(|(id, _)| id);
    let by_name = first(&|group| group.prefixes.iter().any(|prefix| function.name.starts_with(prefix)));
    let by_use = match function.role {
        _ if function.name.ends_with(" IDLE") => Some(MEASUREMENT),
        ARTIFICIAL_ROLE if function.on_accelerator => Some(MEASUREMENT),
        _ if function.on_accelerator => Some(GPU_KERNELS),
        role => FILE_ROLES.contains(&role).then_some(IO),
    };
    by_name.or(by_use).or_else(|| first(&|group| group.paradigms.contains(&function.paradigm))).unwrap_or(USER_CODE)
}

fn shade(name: &str, shades: &[u32]) -> Colour {
    // FNV-1a, written out because a library's hash may change and take every colour with it.
    let hash =
        name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)) as usize;
    let colour = Colour::rgb(shades[hash % shades.len()]);
    [colour, colour.mixed(Colour::WHITE, 0.12), colour.mixed(Colour::BLACK, 0.08)][hash / shades.len() % 3]
}
