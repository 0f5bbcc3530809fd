# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Usage: sh inspect.sh PREFIX
#
# On an emulated host: inspect a Linux guest with what is in installed/ alone.

# shellcheck source=../rig/machine/tap.sh
. /rig/tap.sh
# shellcheck source=../rig/machine/guest.sh
. /rig/guest.sh

installed() {
	chroot /work/installed "$@"
}

rm /usr/bin/vpmu /lib/modules/*/vpmu*.ko
for folder in dev proc sys; do
	mkdir installed/$folder && mount -o bind /$folder installed/$folder
done

check "Debian's modprobe loads the module" installed /usr/sbin/modprobe vpmu
check "the guest boots" guest_start web1 || finish
check "the guest counts" guest_count web1 instructions:u
guest_run web1 'loop 1000000'
value=$(installed /usr/bin/example | sed -n 's/.* value=\([0-9]*\) counting$/\1/p')
check "the example sees its counter" test -n "$value"
check "the command sees the same" \
	matches "$(installed "$1/bin/vpmu" show web1 --json)" "\"value\": ?$value\>"
check "the command knows the guest" \
	matches "$(installed "$1/bin/vpmu" list)" 'web1.*counting'
guest_stop web1
check "the module can be removed" installed /usr/sbin/modprobe -r vpmu
finish
