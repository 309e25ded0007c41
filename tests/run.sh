#!/bin/sh
# Run pytest with whatever `make` has fetched, and on loopback only where that can be arranged.
# Tests that need something missing skip, and say why.
set -eu
bin=$1
shift
tools=$PWD/.tools
[ ! -x "$tools/node_modules/.bin/claude" ] || export CLAUDE_BIN="$tools/node_modules/.bin/claude"
[ ! -x "$tools/node_modules/.bin/codex" ] || export CODEX_BIN="$tools/node_modules/.bin/codex"
[ ! -x "$tools/node_modules/.bin/copilot" ] || export COPILOT_BIN="$tools/node_modules/.bin/copilot"
[ ! -x "$tools/node_modules/.bin/gemini" ] || export GEMINI_BIN="$tools/node_modules/.bin/gemini"
# Both versions of OpenCode claim the same name in .bin.
opencode1=$tools/node_modules/opencode-ai/bin/opencode.exe
[ ! -x "$opencode1" ] || export OPENCODE1_BIN="$opencode1"
[ ! -x "$tools/node_modules/.bin/opencode2" ] || export OPENCODE2_BIN="$tools/node_modules/.bin/opencode2"
[ ! -f "$tools/model/tokenizer.json" ] || export TIERS_TEST_MODEL="$tools/model"

# Tests often wait for a worker, so one more process than there are cores keeps them busy.
processes=$(($(getconf _NPROCESSORS_ONLN) + 1))
set -- "$bin/pytest" --quiet --numprocesses "$processes" "$@"
if "$bin/python" tests/drive_claude.py isolate true 2>/dev/null; then
    exec "$bin/python" tests/drive_claude.py isolate "$@"
fi
exec "$@"
