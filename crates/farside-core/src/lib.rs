//! The one-sided communication core.
