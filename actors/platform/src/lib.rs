//! AgentSwitch as a drive, and a fake of the platform that the same client code can talk to.

pub mod wire;
