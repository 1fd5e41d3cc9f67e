"""Runs kmp-sepcheck."""

import subprocess
from pathlib import Path

TIMEOUT_SECONDS = 300


class ToolError(Exception):
    """kmp-sepcheck gave no answer."""


def run_tool(tool: Path, *arguments: str | Path) -> str:
    command = [tool, *arguments]
    try:
        result = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    except subprocess.TimeoutExpired as timeout:
        raise ToolError(f"no answer in {TIMEOUT_SECONDS} s") from timeout
    if result.returncode not in (0, 1, 3):
        raise ToolError(f"exit status {result.returncode}: {result.stderr.strip()[:200]}")
    return result.stdout
