//! The operation behind each spelling that tracers and language bindings give MPI's functions.

/// Operations without a family. A non-blocking one adds `i` before its name, and a persistent one `_init` after it.
#[rustfmt::skip]
const OPERATIONS: &[&str] = &[
    "abort", "accumulate", "address", "allgather", "allgatherv", "alloc_mem", "allreduce", "alltoall", "alltoallv",
    "alltoallw", "barrier", "bcast", "bsend", "cancel", "cartdim_get", "close_port", "compare_and_swap", "dims_create",
    "exscan", "fetch_and_op", "finalize", "finalized", "free_mem", "gather", "gatherv", "get", "get_accumulate",
    "get_address", "get_count", "get_elements", "get_elements_x", "get_library_version", "get_processor_name",
    "get_version", "graphdims_get", "init", "init_thread", "initialized", "is_thread_main", "lookup_name", "mprobe",
    "mrecv", "open_port", "pack", "pack_external", "pack_external_size", "pack_size", "parrived", "pcontrol", "pready",
    "pready_list", "pready_range", "precv", "probe", "psend", "publish_name", "put", "query_thread", "raccumulate", "recv",
    "reduce", "reduce_local", "reduce_scatter", "reduce_scatter_block", "register_datarep", "rget", "rget_accumulate",
    "rput", "rsend", "scan", "scatter", "scatterv", "send", "sendrecv", "sendrecv_replace", "ssend", "start", "startall",
    "test", "test_cancelled", "testall", "testany", "testsome", "topo_test", "unpack", "unpack_external",
    "unpublish_name", "wait", "waitall", "waitany", "waitsome", "wtick", "wtime",
];

#[rustfmt::skip]
const FAMILIES: &[&str] = &[
    "add_error_", "aint_", "attr_", "buffer_", "cart_", "comm_", "dist_graph_", "errhandler_", "error_", "file_", "graph_",
    "grequest_", "group_", "ineighbor_", "info_", "intercomm_", "keyval_", "neighbor_", "op_", "request_", "session_",
    "status_", "type_", "win_",
];

/// What the Fortran bindings and the large counts append, outermost first.
const SUFFIXES: [&str; 5] = ["_f08ts", "_f08", "_fts", "_f", "_c"];

/// C's spelling is reserved for MPI. Fortran's has no case, and programs call their own routines `mpi_setup`, so there
/// only the standard's operations count.
pub fn operation(name: &str) -> Option<String> {
    // TAU appends `()`, the language and a source path.
    let symbol = name.split(['(', ' ']).next()?;
    let (prefix, rest) = symbol.split_once('_')?;
    let is_identifier = rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !is_identifier || !["MPI", "PMPI", "MPIX", "PMPIX"].iter().any(|known| prefix.eq_ignore_ascii_case(known)) {
        return None;
    }
    let lower_case = rest.to_ascii_lowercase();
    let mut operation = lower_case.trim_end_matches('_');
    for suffix in SUFFIXES {
        operation = operation.strip_suffix(suffix).unwrap_or(operation);
    }
    let is_spelled_as_in_c = prefix.contains("MPI") && rest.bytes().any(|byte| byte.is_ascii_lowercase());
    (is_spelled_as_in_c || is_standard(operation)).then(|| operation.into())
}

fn is_standard(operation: &str) -> bool {
    let forms = [Some(operation), operation.strip_prefix('i'), operation.strip_suffix("_init")];
    forms.iter().flatten().any(|form| OPERATIONS.contains(form))
        || FAMILIES.iter().any(|family| operation.starts_with(family))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_bare_operation() {
        #[rustfmt::skip]
        let sends = [
            "MPI_Send", "PMPI_Send", "mpi_send", "mpi_send_", "pmpi_send__", "MPI_SEND", "mpi_send_f08_", "MPI_Send_f08ts",
            "mpi_send_c_f08_", "MPI_Send()", "MPI_Send() C", "MPI_Send()  [{/src/wrap.c} {3,0}]", "MPI_Send_c",
        ];
        for name in sends {
            assert_eq!(operation(name).as_deref(), Some("send"), "{name}");
        }
        let others = [
            ("MPI_Init_thread()", "init_thread"),
            ("mpi_win_fence_", "win_fence"),
            ("MPI_IALLREDUCE", "iallreduce"),
            ("mpi_recv_init_", "recv_init"),
            ("MPI_Comm_f2c", "comm_f2c"),
            ("MPIX_Comm_agree", "comm_agree"),
        ];
        for (name, expected) in others {
            assert_eq!(operation(name).as_deref(), Some(expected), "{name}");
        }
    }

    #[test]
    fn a_programs_own_names_give_none() {
        for name in ["", "MPI_", "mpi", "init_mpi", "mpi_setup_", "MPI_SETUP", "mpi_send_halo()", "MPI_Grid::step()"] {
            assert_eq!(operation(name), None, "{name}");
        }
    }
}
