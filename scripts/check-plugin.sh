#!/bin/bash
# Lints, type-checks and tests the Hermes plugin. Its tools go into the folder that is named, or else one under node_modules.
set -eu
cd "$(dirname "$0")/.."
tools=${1:-node_modules/.cache/plugin-tools}
[ -x "$tools/bin/python" ] || "${PYTHON:-python3}" -m venv "$tools"
"$tools/bin/python" -m pip install --quiet --disable-pip-version-check -r plugin/tests/requirements.txt
"$tools/bin/ruff" check --no-cache plugin
"$tools/bin/ruff" format --no-cache --check plugin
"$tools/bin/mypy" --config-file plugin/pyproject.toml --cache-dir "$tools/mypy-cache" plugin
"$tools/bin/python" -B -m unittest discover --start-directory plugin/tests --top-level-directory .
