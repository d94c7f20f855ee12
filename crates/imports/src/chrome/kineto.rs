//! What PyTorch's profiler means by its categories and arguments.

use std::sync::Arc;

use model::Function;
use serde::Deserialize;

use super::event::Scalar;
use crate::nccl::{Action, Facts};
use crate::staged::Region;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Category {
    Operator,
    Annotation,
    Python,
    Runtime,
    Kernel,
    Copy,
    /// It tells which stream a call of the runtime waits for.
    Synchronisation,
    /// The profiler's own time, and repeats of the host's ranges on a stream.
    NoWork,
    Other,
}

/// Which of the lanes of one pid and tid an event belongs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Host,
    Device,
    NoWork,
}

impl Category {
    /// Those with a capital are from 2021.
    pub fn of(category: &[u8]) -> Category {
        match category {
            b"cpu_op" | b"Operator" => Category::Operator,
            b"user_annotation" => Category::Annotation,
            b"python_function" => Category::Python,
            b"cuda_runtime" | b"cuda_driver" | b"Runtime" => Category::Runtime,
            b"kernel" | b"Kernel" => Category::Kernel,
            b"gpu_memcpy" | b"gpu_memset" | b"Memcpy" | b"Memset" => Category::Copy,
            b"cuda_sync" => Category::Synchronisation,
            b"gpu_user_annotation" | b"overhead" | b"Trace" => Category::NoWork,
            _ => Category::Other,
        }
    }

    /// Whether no other producer has such a category.
    pub fn is_distinctive(category: &[u8]) -> bool {
        matches!(category, b"cpu_op" | b"user_annotation" | b"python_function" | b"cuda_runtime" | b"gpu_memcpy")
    }

    pub fn side(self) -> Side {
        match self {
            Category::Kernel | Category::Copy => Side::Device,
            Category::Synchronisation | Category::NoWork => Side::NoWork,
            _ => Side::Host,
        }
    }

    pub fn region(self, name: &str) -> Region {
        let of_kind = |paradigm, role| Function::of_kind(name, paradigm, role);
        match self {
            Category::Operator => of_kind("compiler", "function").into(),
            // As Score-P records NVTX's ranges.
            Category::Annotation => of_kind("cuda", "code").into(),
            Category::Python => python_region(name),
            Category::Runtime => of_kind(if name.starts_with("hip") { "hip" } else { "cuda" }, "wrapper").into(),
            Category::Kernel => of_kind("unknown", "kernel").into(),
            Category::Copy => of_kind("unknown", "data_transfer").into(),
            Category::Synchronisation | Category::NoWork | Category::Other => of_kind("unknown", "function").into(),
        }
    }
}

/// A frame is named like `torch/nn/module.py(1951): __getattr__`.
fn python_region(name: &str) -> Region {
    let place = name.split_once("): ").and_then(|(place, _)| place.rsplit_once('('));
    let (file, line) = place.and_then(|(file, line)| Some((file, line.parse().ok()?))).unwrap_or(("", 0));
    let function = Function::of_kind(name, "compiler", "function");
    Region { function: Function { file: file.into(), category: "python_function".into(), ..function }, line }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Arguments<'a> {
    #[serde(borrow)]
    pub correlation: Scalar<'a>,
    pub bytes: Scalar<'a>,
    pub cuda_sync_kind: Scalar<'a>,
    #[serde(rename = "Collective name")]
    operation: Scalar<'a>,
    #[serde(rename = "Process Group Name")]
    group: Scalar<'a>,
    #[serde(rename = "Process Group Description")]
    description: Scalar<'a>,
    #[serde(rename = "Seq")]
    sequence: Scalar<'a>,
    #[serde(rename = "In msg nelems")]
    elements_in: Scalar<'a>,
    #[serde(rename = "Out msg nelems")]
    elements_out: Scalar<'a>,
    dtype: Scalar<'a>,
}

fn bytes_of_element(dtype: &str) -> Option<u64> {
    Some(match dtype {
        "Double" | "Long" | "ComplexFloat" => 8,
        "Float" | "Int" => 4,
        "Half" | "BFloat16" | "Short" => 2,
        "Byte" | "Char" | "Bool" => 1,
        _ => return dtype.starts_with("Float8").then_some(1),
    })
}

impl Arguments<'_> {
    pub fn is_wait(&self) -> bool {
        self.operation.text() == Some("wait")
    }

    pub fn nccl_facts(&self) -> Facts {
        let name = |scalar: Scalar| scalar.text().filter(|text| !text.is_empty()).map(Arc::from);
        let bytes = |elements: Scalar| elements.number::<u64>()?.checked_mul(bytes_of_element(self.dtype.text()?)?);
        Facts {
            action: self.operation.text().and_then(Action::named),
            group: name(self.group),
            description: name(self.description),
            sequence: self.sequence.number(),
            sent: bytes(self.elements_in),
            received: bytes(self.elements_out),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DistributedInfo {
    /// It is -1 in a process that belongs to no group.
    pub rank: Option<i64>,
    pub world_size: Option<i64>,
}
