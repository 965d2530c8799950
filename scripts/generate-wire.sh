#!/usr/bin/env bash
# Writes the wire's TypeScript from schemas/. Needs flatc 25.12.
set -euo pipefail
cd "$(dirname "$0")/.."
out=src/main/hosts/sidecar/generated
rm -rf "$out"
flatc --ts --ts-omit-entrypoint -o "$out" schemas/wire.fbs
