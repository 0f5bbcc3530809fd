#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# "make demo" shows what it promises.
#
# seconds: 80
# tier: all

# shellcheck source=../machine/tap.sh
. selftests/rig/machine/tap.sh

out=$(selftests/rig/demo 2>&1)
check "the demo runs to its end" test $? = 0
diag "$out"

count=$(echo "$out" | sed -n 's/^ *\([0-9]*\)  *instructions:u.*/\1/p')
check "the guest counts its loop" between "$count" 3145731 3200000
check "debugfs shows a counter" matches "$out" '^counter=.* state=counting '
check "the probe is refused" matches "$out" 'OFFCORE_RSP_0 .*outcome=faulted'
check "LLC-loads fails" matches "$out" '<not supported> +LLC-loads'
check "doctor says why" matches "$out" '\[extra-reg-refused\]'
check "LLC-loads counts" matches "$out" '^ *[1-9][0-9]* +LLC-loads'
check "the probe is emulated" matches "$out" 'OFFCORE_RSP_0 .*outcome=emulated'
count=$(echo "$out" | sed -n 's/^ *\([0-9]*\)  *branches .*/\1/p')
check "the guest loses branches" between "$count" 5000000 9500000
check "history measures the loss" matches "$out" '^ +branches +stolen +.* uncounted'
check "doctor explains it" matches "$out" 'held by +the NMI watchdog'
finish
