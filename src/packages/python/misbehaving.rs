//! Releases whose metadata admits the guest's Python, but which have been seen not to work on it.
//!
//! They are never chosen, even by number.

use pep440_rs::{Version, VersionSpecifiers};

use super::requirement::ProjectName;
use crate::packages::{Cause, Release};

struct Misbehaviour {
    project: &'static str,
    versions: &'static str,
    pythons: &'static str,
    /// What goes wrong, and which releases are right.
    how: &'static str,
}

const KNOWN: [Misbehaviour; 2] = [
    Misbehaviour {
        project: "pydantic",
        // These look for a class's annotations in its namespace, which no longer has them (PEP 649).
        versions: "<1.10.25",
        pythons: ">=3.14",
        how: "its models find no fields, and so validate nothing. pydantic>=1.10.25,<2 works",
    },
    Misbehaviour {
        project: "fastapi",
        // Later ones declare that they need pydantic 2.
        versions: ">=0.119.1,<0.126",
        pythons: ">=3.14",
        how: "it cannot be imported without pydantic 2, which has native code. fastapi 0.119.0 works",
    },
];

pub(super) fn check(name: &ProjectName, version: &Version, python: &str) -> Result<(), Cause> {
    let is_in = |range: &str, version: &Version| {
        range.parse::<VersionSpecifiers>().is_ok_and(|range| range.contains(version))
    };
    let found = KNOWN.iter().find(|known| {
        known.project == name.as_str()
            && is_in(known.versions, version)
            && python.parse().is_ok_and(|python| is_in(known.pythons, &python))
    });
    found.map_or(Ok(()), |known| {
        let release = Release::new(name, version);
        Err(Cause::Misbehaves { release, python: python.into(), how: known.how })
    })
}
