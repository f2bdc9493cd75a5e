//! A real folder or mounted share as a drive.
