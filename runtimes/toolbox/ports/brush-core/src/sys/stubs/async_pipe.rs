//! Nothing here is asynchronous.
