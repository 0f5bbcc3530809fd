#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# vpmu top in a real terminal. It watches a capture, which is then replaced.

# shellcheck source=selftests/unit/tap.sh
. ./tap.sh
needs jq tmux

terminal() {
	tmux -u -f /dev/null -S "$tmp/socket" "$@"
}

trap 'terminal kill-server; rm -rf "$tmp"' EXIT

# shows REGEX: waits for it on the screen, whose lines end in '|' here.
shows() {
	local screen deadline=$((SECONDS + 60))

	while ((SECONDS < deadline)); do
		screen=$(terminal capture-pane -p | tr '\n' '|')
		[[ $screen =~ $1 ]] && return
		sleep 0.05
	done
	tr '|' '\n' <<<"$screen"
	return 1
}

# after KEY REGEX
after() {
	terminal send-keys "$1" && shows "$2"
}

# resized COLUMNS LINES REGEX
resized() {
	terminal resize-window -x "$1" -y "$2" && shows "$3"
}

# Runs top again and again, and says how it left the terminal.
cat >"$tmp/session" <<EOT
trap : INT
settings=\$(stty -g)
for run in 1 2 3; do
	"$VPMU" top --delay 50ms --from "$tmp/now"
	echo "run \$run: status \$? \$([ "\$(stty -g)" = "\$settings" ] && echo restored)"
	read -r line
done
TERM=dumb "$VPMU" top --from "$fixture"
read -r line
EOT

edited now '.'
terminal new-session -d -x 100 -y 20 sh "$tmp/session" \; set status off || {
	echo "Bail out! tmux found no terminal; in a chroot, mount /dev/pts"
	exit 1
}
check "the first picture has no rates" shows '\|web1 +[0-9]+ +sampling +- +- +- '
check "a finding, at its counter" shows '\|    1 LLC-loads[^|]*extra-reg-dropped'

# Two seconds on: 6e9 instructions, 8,000 interrupts and 500 reads more.
edited now '(.time_ns, .vms[].vcpus[].pmu.time_ns) += 2e9 |
	.vms[0].vcpus[0].counters[0].value += 6e9 |
	.vms[0].vcpus[1].totals |= (.interrupts += 8000 | .interrupt_ns += 2e9) |
	.vms[1].vcpus[0].totals.rdpmc += 500'
check "a counter's rate" shows '\|    0 instructions +pending +3G'
check "a VM's rates, sorted by exits" \
	shows '\|db +[0-9]+ +absent +250 +0 .*\|web1 +[0-9]+ +sampling +0 +4k +3G'
check "s sorts VMs and vCPUs" after s 'by interrupts.*web1.*vCPU 1.*vCPU 0.*\|db'
check "r reverses" after r 'reversed.*\|db.*\|web1'

check "a small window" resized 30 6 '^[^|]{30}\|\|NAME[^|]*\|db[^|]*\|[^|]*\|q quit[^|]*\|$'
check "End scrolls down" after End 'NAME[^|]*\|  vCPU 1[^|]*\|    0 cycles'
check "Right scrolls sideways" after Right '\|\| +PID'
check "the smallest window" resized 2 2 '^vp\|'
check "a large one again" resized 120 30 'FINDINGS\|db.*0 cycles[^|]*\|{5,}q quit'
check "d leaves only the VMs" after d 'FINDINGS\|db[^|]*\|web1[^|]*\|\|'
check "q quits" after q 'run 1: status 0 restored'

# To doctor, those reads mean that db wants a PMU, and a fault is never hidden.
edited now '.'
check "a second run" after Enter 'FINDINGS.*\|db'
check "i hides what is idle" after i 'idle hidden.*FINDINGS\|web1([^|]*\|)( [^|]*\|)*\|'
check "Ctrl-C quits" after C-c 'run 2: status 0 restored'

check "a third run" after Enter FINDINGS
rm "$tmp/now"
check "an error outlives the screen" shows 'cannot read.*run 3: status 2 restored'
check "a dumb terminal" after Enter "type 'dumb'; set TERM, or use --batch"

check "no terminal" prints 2 "use --batch" top --from "$fixture"
check "batch mode" diff <(printf '%s\n' vpmu NAME db web1 '' vpmu NAME db web1) \
	<("$VPMU" top -b -n 2 -d 1ms -s NAME --depth vms --from "$fixture" | cut -d' ' -f1)
finish
