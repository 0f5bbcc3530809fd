#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# "test" lets no failure pass. It runs here in a tree with one made-up test.
#
# seconds: 5

# shellcheck source=../machine/tap.sh
. selftests/rig/machine/tap.sh

tree=$(mktemp -d) || exit
trap 'rm -rf "$tree"' EXIT
rig=$tree/selftests/rig
mkdir -p "$rig/host" "$rig/expected-skips"
cp -r selftests/rig/test selftests/rig/lib selftests/rig/cells "$rig"
printf '%s\n' 'host @(fake|inner) may skip # why' 'amd-* fake elsewhere' \
	>"$rig/expected-skips/fake"

# fake OUTPUT [STATUS]
fake() {
	printf '#!/bin/sh\nprintf "%s\\n"\nexit %s\n' "$1" "${2:-0}" \
		>"$rig/host/fake.sh"
	chmod +x "$rig/host/fake.sh"
}

# counts NAME PASSED FAILED SKIPPED OUTPUT [STATUS]
counts() {
	fake "$5" "${6:-0}"
	check "$1" ends_with $(($3 > 0)) "^$2 passed, $3 failed, $4 skipped\$" \
		"$rig/test" host
}

counts "passes" 2 0 0 '1..2\nok 1 a\nok 2 b'
counts "a failure" 1 1 0 '1..2\nok 1 a\nnot ok 2 b' 1
counts "a failure with status 0" 0 1 0 '1..1\nnot ok 1 a'
counts "a bad status alone" 1 1 0 '1..1\nok 1 a' 3
counts "a kernel warning" 1 1 0 '1..1\nok 1 a' 123
counts "no output" 0 1 0 ''
counts "no plan" 1 1 0 'ok 1 a'
counts "fewer tests than planned" 1 1 0 '1..2\nok 1 a'
counts "an expected skip" 0 0 1 '1..1\nok 1 may skip # SKIP no PMU'
counts "an unexpected skip" 0 1 0 '1..1\nok 1 a # SKIP no PMU'
counts "a skip expected in another cell" 0 1 0 '1..1\nok 1 elsewhere # SKIP'
counts "an expected failure" 1 0 0 '1..1\nok 1 a # XFAIL defect of KVM'

inner='1..1\n# selftests: vpmu: inner\n'
counts "nested results" 1 0 1 \
	"$inner# 1..2\n# ok 1 a\n# ok 2 may skip # SKIP\nok 1 inner"
counts "a nested failure counts once" 1 1 0 \
	"$inner# 1..2\n# ok 1 a\n# not ok 2 b\nnot ok 1 inner # exit=1"
counts "a nested program that crashes" 1 1 0 \
	"$inner# 1..2\n# ok 1 a\nnot ok 1 inner # exit=139"
counts "a nested program that stops early" 1 1 0 \
	"$inner# 1..2\n# ok 1 a\nok 1 inner"
counts "a nested program that skips whole" 0 1 0 \
	"$inner# 1..0 # SKIP\nok 1 inner # SKIP"
counts "a machine that dies in a nested program" 1 1 0 "$inner# 1..2\n# ok 1 a" 125

check "--resume repeats a failed job" \
	ends_with 1 'fake.* [0-9]+  FAILED' "$rig/test" --resume host
counts "passes again" 1 0 0 '1..1\nok 1 a'
check "--resume keeps a job that passed" \
	ends_with 0 'fake +1 .* earlier  ok' "$rig/test" --resume host
echo >"$tree/new-source"
check "--resume repeats it after any change" \
	ends_with 0 'fake +1 .* [0-9]+  ok' "$rig/test" --resume host

check "a run saves its results" test -s "$tree/build/test/results.txt"
check "a kernel that cannot be built is refused" \
	ends_with 125 'rig: ' "$rig/test" --kernel "$tree/no-kernel"
check "and leaves no older results to compare" \
	test ! -e "$tree/build/test/results.txt"

check "a misspelt cell is refused" ends_with 125 'no cell' "$rig/test" host intle
check "a misspelt test is refused" \
	ends_with 125 'has a test' "$rig/test" --only fake,fkae host
finish
