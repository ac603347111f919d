"""Fails when prompt.md has become worse than it is on main. Install promptab, then run `pytest`.

The model's key comes from OPENAI_API_KEY. The queries and the prompt are model-written.
"""

import subprocess
from pathlib import Path

import pytest


def test_the_prompt_is_no_worse_than_on_main():
    command = """promptab --queries-file tickets.csv --rounds 1 --require not-worse --quiet
        --system-v1 git:main:prompt.md --system-v2 prompt.md"""
    done = subprocess.run(
        command.split(), cwd=Path(__file__).parent, capture_output=True, text=True, timeout=300
    )
    # Status 3 is a failed gate, 2 is bad input, and 1 is a run that could not finish.
    if done.returncode != 0:
        pytest.fail(done.stdout + done.stderr, pytrace=False)
