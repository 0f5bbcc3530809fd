# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The user's own kernel: a build directory, which is used as it is, or a source
# tree, which is configured small and built in the cache.
#
# Its folder is laid out like a stock kernel's (see kernel.sh), and also has
# "cmdline" and "stamp", which changes with each build.

# An option with "=y" must be built in, and the others may be modules.
NEEDED_BY_RIG='PERF_EVENTS=y BLK_DEV_INITRD=y BINFMT_ELF=y BINFMT_SCRIPT=y
	DEVTMPFS=y PROC_FS=y SYSFS=y PRINTK=y SERIAL_8250=y KVM'
declare -A NEEDED_ON=(
	[amd64]='PVH=y ACPI=y SERIAL_8250_CONSOLE=y X86_IOPL_IOPERM=y'
	[arm64]='HW_PERF_EVENTS=y SERIAL_AMBA_PL011_CONSOLE=y PCI_HOST_GENERIC=y
		SERIAL_8250_PCI=y'
	[intel]=KVM_INTEL [amd]=KVM_AMD [nopmu]=KVM_AMD
)

is_own_kernel() {
	[[ -z $1 || -z ${KERNEL_SUITE[$1]:-} ]]
}

# own_arch DIR: print the architecture of a build directory, and nothing for a
# source tree.
own_arch() {
	[[ -f $1/.config ]] || return 0
	if grep -qx CONFIG_ARM64=y "$1/.config"; then
		echo arm64
	elif grep -qx CONFIG_X86_64=y "$1/.config"; then
		echo amd64
	else
		die "the kernel in '$1' is for neither x86-64 nor arm64"
	fi
}

# check_own_kernel DIR
check_own_kernel() {
	[[ -f $1/.config || (-f $1/Kconfig && -d $1/virt/kvm) ]] ||
		usage_error "--kernel takes one of: $(kernel_versions | xargs)," \
			"or a kernel's source tree or build directory; not '$1'"
	[[ $(realpath "$1") != *[!-+./0-9@A-Z_a-z]* ]] ||
		die "the kernel's make cannot build in '$1';" \
			"use a path without spaces or special characters"
}

# check_config CONFIG ARCH MACHINE
check_config() {
	local option missing=()

	for option in $NEEDED_BY_RIG ${NEEDED_ON[$2]} ${NEEDED_ON[${3%-spr}]}; do
		grep -qE "^CONFIG_$option(=[ym])?\$" "$1" ||
			missing+=("CONFIG_${option%=y}=y")
	done
	((${#missing[@]})) || return 0
	say "the rig cannot boot this kernel. Add these lines to $1, and build again:"
	printf '%s\n' "${missing[@]}" | sort -u >&2
	exit 125
}

# The debug kernel's options without its checks. A kernel that lacks one of
# them leaves it out, and check_config tells whether that matters.
small_config() {
	sed '/^# The checks/,$d' "$RIG/debug/common.config"
	cat "$RIG/debug/${KBUILD_ARCH[$1]}.config" "$RIG/own.config"
}

# build_source SOURCE BUILD ARCH TARGET FLAG...
build_source() {
	local source=$1 build=$2 arch=$3 target=$4 wanted

	shift 4
	need bc bison flex "${TRIPLET[$arch]}-gcc"
	mkdir -p "$build"
	wanted=$(small_config "$arch")
	if [[ ! -f $build/.config || $wanted != "$(<"$build/wanted")" ]]; then
		say "building a small kernel from $source (about 11 CPU minutes)"
		echo "$wanted" >"$build/wanted"
	fi
	# Another commit may have other options, and an equal result rebuilds nothing.
	quietly make -C "$source" O="$build" "$@" \
		KCONFIG_ALLCONFIG="$build/wanted" allnoconfig
	quietly make -s -C "$build" "$@" -j"$(nproc)" "$target" modules
}

# check_fresh BUILD IMAGE: after a patch or a step of a bisection, the old kernel
# must not pass for the new one. A change need not relink the image, but each run
# of make writes a temporary file in include/config.
check_fresh() {
	local source=$1 file

	[[ ! -d $1/source ]] || source=$1/source
	[[ -e $source/.git ]] || return 0
	while read -r file; do
		[[ ! $source/$file -nt $2 || ! $source/$file -nt $1/include/config ]] ||
			die "$file has changed since the kernel was built; run make in '$1'"
	done < <(git -C "$source" ls-files '*.[chS]')
}

# copy_module BUILD DIR ARCH NAME: with all that it depends on, unless built in.
copy_module() {
	local file name

	file=$(grep -sm1 -E "/${4//[-_]/[-_]}\.k?o\$" "$1/modules.order") || return 0
	file=$1/${file%.*}.ko
	[[ -f $file ]] || die "$file is missing; run \"make modules\" there"
	"${TRIPLET[$3]}-objcopy" --strip-debug "$file" "$2/${file##*/}"
	for name in $(PATH=$PATH:/usr/sbin:/sbin modinfo -F depends "$file" | tr , ' '); do
		copy_module "$1" "$2" "$3" "$name"
	done
}

# update_own_kernel FOLDER DIR ARCH MACHINE
update_own_kernel() {
	local dir=$1 build=$2 arch=$3 target=vmlinux image=vmlinux flags name

	flags=("ARCH=${KBUILD_ARCH[$arch]}" "CROSS_COMPILE=${TRIPLET[$arch]}-")
	[[ $arch == amd64 ]] || target=Image image=arch/arm64/boot/Image
	if [[ ! -f $build/.config ]]; then
		# Otherwise each commit would give every module a new version.
		flags+=(LOCALVERSION=)
		build=$dir/output
		build_source "$2" "$build" "$arch" $target "${flags[@]}"
	elif [[ $(own_arch "$build") != "$arch" ]]; then
		die "the kernel in '$build' is not for --machine $4"
	elif grep -qx CONFIG_CC_IS_CLANG=y "$build/.config"; then
		flags+=(LLVM=1)
	fi
	check_config "$build/.config" "$arch" "$4"
	[[ -f $build/$image ]] || die "$build/$image is missing; build the kernel first"
	[[ $build != "$2" ]] || check_fresh "$build" "$build/$image"

	if [[ $arch != amd64 ]]; then
		cp -u "$build/$image" "$dir/image"
	elif [[ $build/$image -nt $dir/image ]]; then
		objcopy --strip-debug "$build/$image" "$dir/image"
	fi
	mkdir -p "$dir/new"
	for name in kvm kvm-intel kvm-amd msr; do
		copy_module "$build" "$dir/new" "$arch" $name
	done
	# Another run may be using them, so only what has changed is replaced.
	rsync -rc --delete "$dir/new/" "$dir/modules"
	rm -r "$dir/new"
	ln -sfn "$build" "$dir/build"
	replace_file "$dir/release" <"$build/include/config/kernel.release"
	digest_files "$dir" image modules | replace_file "$dir/stamp"
	# RHEL's own entropy code crashes on a small machine that waits for it.
	echo random.trust_cpu=on | replace_file "$dir/cmdline"
	replace_file "$dir/make" <<-EOF
		#!/bin/sh
		exec make -C "$build" ${flags[*]} "\$@"
	EOF
	chmod +x "$dir/make"
}

replace_file() {
	cat >"$1.new"
	if cmp -s "$1.new" "$1"; then rm "$1.new"; else mv "$1.new" "$1"; fi
}

# own_kernel DIR ARCH MACHINE: bring the kernel's folder up to date, and print it.
own_kernel() {
	local source dir

	need rsync
	source=$(realpath "$1")
	dir=$CACHE/own-$2-$(digest <<<"$source")
	locked "$dir/lock" update_own_kernel "$dir" "$source" "$2" "$3" >&2
	echo "$dir"
}
