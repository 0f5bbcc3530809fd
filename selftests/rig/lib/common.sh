# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every part of the rig shares: paths, messages and the cache.

set -euo pipefail
shopt -s inherit_errexit nullglob
export LC_ALL=C TZ=UTC
umask 022

RIG=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd -P)
# shellcheck disable=SC2034 # used by the files that source this one
TOP=${RIG%/selftests/rig}
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/vpmu-rig
# shellcheck disable=SC2034 # likewise
MAX_TIMEOUT=86400

# Every clock and time stamp inside a machine starts here: 2026-01-01.
export SOURCE_DATE_EPOCH=1767225600

say() {
	echo "rig: $*" >&2
}

# The status is that of env(1) and timeout(1) for a failure of their own.
die() {
	say "$@"
	exit 125
}

# need PROGRAM...
need() {
	local program list

	for program; do
		! command -v "$program" >/dev/null || continue
		list=$(grep -lx -e "$program" "$TOP"/scripts/deps/*.list | tail -n 1) || true
		die "$program is missing; run scripts/install-deps $(basename "${list:-rig}" .list)"
	done
}

# A short digest of standard input.
digest() {
	local sum

	sum=$(sha256sum)
	echo "${sum:0:16}"
}

# digest_files DIR PATH...: of the names and contents below DIR.
digest_files() (
	cd "$1"
	shift
	find "$@" -type f -print0 | sort -z | xargs -0r sha256sum | digest
)

# locked FILE COMMAND...: run COMMAND in a subshell, holding a lock on FILE.
locked() (
	mkdir -p "${1%/*}"
	exec {lock}>>"$1"
	flock "$lock"
	shift
	"$@"
)

# quietly COMMAND...: show the program's output only if it fails.
quietly() {
	local output

	output=$("$@" 2>&1) && return
	echo "$output" >&2
	die "failed: $*"
}

# cached NAME FUNCTION [ARG]...
#
# Make sure that $CACHE/NAME exists. If it does not, call FUNCTION DIR ARG... to
# fill an empty folder, which gets its name only once it is complete. Like all
# that relies on "set -e", this must not be called as part of a condition.
cached() {
	[[ -d $CACHE/$1 ]] || locked "$CACHE/locks/${1//\//_}" fill_cache "$@"
	touch "$CACHE/$1"
}

# Each change of the sources leaves entries behind: drop those long unused.
prune_cache() {
	local entry unused=$CACHE/unused.$$

	mkdir "$unused"
	for entry in "$CACHE"/{base,checkpoints,modules,parts}/*; do
		# Moved first, so that an interruption leaves no half of one.
		find "$entry" -maxdepth 0 -mtime +14 -exec mv -b {} "$unused" \;
	done
	rm -r "$unused"
}

fill_cache() {
	local entry=$CACHE/$1 fill=$2

	shift 2
	[[ ! -d $entry ]] || return 0
	rm -rf "$entry.partial"
	mkdir -p "$entry.partial"
	"$fill" "$entry.partial" "$@" >&2
	mv "$entry.partial" "$entry"
}

# end_tree PID: end a process of ours and all that it has started.
end_tree() {
	local children child

	children=$(cat /dev/null /proc/"$1"/task/*/children 2>/dev/null) || true
	kill "$1" 2>/dev/null || true
	for child in $children; do
		end_tree "$child"
	done
}

end_jobs() {
	local job

	for job in $(jobs -pr); do
		end_tree "$job"
	done
}
