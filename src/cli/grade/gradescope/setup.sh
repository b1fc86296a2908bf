#!/usr/bin/env bash
# Gradescope runs this once, when it builds the autograder. It fails if the binary cannot run there.
set -euo pipefail
cd "$(dirname "$0")"
chmod +x rlisp
./rlisp --version
