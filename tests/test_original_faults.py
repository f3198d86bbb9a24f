import subprocess
import sys
from pathlib import Path


def test_the_scenarios_catch_each_original_fault():
    command = [sys.executable, "-m", "proof.original_faults"]
    run = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True, text=True)
    assert (run.returncode, run.stdout.count("caught by")) == (0, 5), run.stdout + run.stderr
