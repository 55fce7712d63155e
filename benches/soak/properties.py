"""The seeded property tests of `cargo test`, on seeds that it does not use."""

import os
import re
import subprocess
import time

from .trial import Trial

# The test target, the test, and the number of seeds.
TESTS = [
    ("--lib", "any_text_joins_to_a_normal_path_or_is_refused", 50),
    ("--lib", "what_is_committed_is_what_is_read_back_across_compactions", 10),
    ("--lib", "an_altered_log_gives_a_state_that_once_was_and_never_passes_for_the_last", 10),
    ("--lib", "a_forged_index_is_refused_or_read_within_bounds", 10),
    ("--test=integration", "no_path_reaches_outside_its_folder", 10),
    ("--test=integration", "pages_of_any_size_add_up_to_the_whole_listing", 10),
    ("--test=integration", "random_file_calls_end_as_they_do_natively_even_across_forks", 10),
    ("--test=integration", "cells_mean_what_they_would_as_scripts", 100),
    ("--test=integration", "python_cells_are_undisturbed", 10),
    ("--test=integration", "javascript_cells_are_undisturbed", 10),
]


def run(trial: Trial) -> None:
    """Run each test once, over a range of seeds."""
    for target, name, count in TESTS:
        first = 1000 * trial.seed
        seeds = f"{first}..{first + trial.scaled(count)}"
        done = subprocess.run(
            ["cargo", "test", "--release", "--locked", target, name],
            env=os.environ | {"CELLKEEP_SEEDS": seeds},
            capture_output=True,
            text=True,
            check=False,
            timeout=trial.deadline - time.monotonic(),
        )
        # A name that matches no test passes too.
        passed = re.search(r"test result: ok\. 1 passed", done.stdout) is not None
        if not passed:
            print(done.stdout[-3000:], done.stderr[-3000:], sep="\n")
            # A test prints each seed as it begins on it, so the last is the one that failed.
            begun = re.findall(r"^CELLKEEP_SEEDS=(\d+)$", done.stdout, re.MULTILINE)
            seeds = begun[-1] if begun else seeds
        trial.check(name, passed, f"CELLKEEP_SEEDS={seeds}")
