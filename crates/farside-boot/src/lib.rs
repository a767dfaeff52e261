//! Start-up: ranks, nodes, settings and launchers.
