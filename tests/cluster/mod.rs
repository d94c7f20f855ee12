//! What a cluster adds: logins, MPI jobs and caps on memory. These run once, without the relay.

mod memory;
#[cfg(feature = "mpi")]
mod mpi;
mod ssh;
mod sshd;
