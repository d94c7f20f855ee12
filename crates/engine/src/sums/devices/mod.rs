//! What each GPU spends its time on, why it is idle, and who launches its kernels.

mod idling;
mod kernels;
mod usage;

pub use idling::{IdleCause, IdlePart};
pub use kernels::{KernelSum, kernels};
pub use usage::{DeviceUse, devices};
