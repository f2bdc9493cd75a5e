//! The eight skills. Each reads the drive, decides in a pure function and returns records. None writes.
