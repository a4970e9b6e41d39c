#!/bin/sh
# Run a command with Quarto on the PATH, installing it under .tools or .venv if need be.
set -e
if command -v quarto > /dev/null; then
    exec "$@"
elif command -v micromamba > /dev/null; then
    [ -x .tools/quarto/bin/quarto ] || micromamba create -q -y -p "$PWD/.tools/quarto" -c conda-forge quarto
    exec micromamba run -p "$PWD/.tools/quarto" "$@"
else
    .venv/bin/pip install -q quarto-cli
    exec "$@"
fi
