//! The command line, and all that touches files and processes.
