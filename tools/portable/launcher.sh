#!/bin/sh
# stagesim and its libraries follow the last line. They are unpacked once per user and version.
set -eu
home="${TMPDIR:-/tmp}/stagesim-$(id -u)"
mkdir -m 700 "$home" 2>/dev/null || true
if [ -z "$(find "$home" -prune -type d -user "$(id -u)" -perm 700)" ]; then
  echo "stagesim: $home is not a private folder; set TMPDIR to another place" >&2
  exit 2
fi
files="$home/@DIGEST@"
if [ ! -x "$files/stagesim" ]; then
  fresh=$(mktemp -d "$home/XXXXXX")
  tail -n "+$(awk '/^exec / { print NR + 1; exit }' "$0")" "$0" | tar -xzof - -C "$fresh"
  ln -sfn "$fresh" "$files"
fi
exec "$files/loader" --library-path "$files" "$files/stagesim" "$@"
