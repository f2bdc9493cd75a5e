//! The models, the loop that drives them, and the assembly of a run.

pub mod model;
