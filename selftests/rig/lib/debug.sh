# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The debug kernel: Debian's source, with the configuration in ../debug.
#
# Its folder is laid out like a stock kernel's (see kernel.sh), and also has
# "cmdline", the parameters to boot it with.

declare -A KBUILD_ARCH=([amd64]=x86_64 [arm64]=arm64)

fetch_debug_source() {
	local dir=$1 version=$2 deb

	deb=$(apt_download "${KERNEL_SUITE[$version]}" amd64 "linux-source-$version")
	dpkg-deb --fsys-tarfile "$deb" |
		tar -xO "./usr/src/linux-source-$version.tar.xz" | xz -d -T0 |
		tar -x -C "$dir" --strip-components=1 --no-same-owner
}

build_debug_kernel() {
	local dir=$1 version=$2 arch=$3 source=debug-source-$2
	local target=vmlinux image=vmlinux flags missing
	local variables=$RIG/debug/${KBUILD_ARCH[$arch]}.make
	# Kept, so that a change of configuration rebuilds only what it affects.
	local build=$CACHE/debug-build-$version-$arch

	need bc bison flex "${TRIPLET[$arch]}-gcc"
	cached "$source" fetch_debug_source "$version"
	flags=("ARCH=${KBUILD_ARCH[$arch]}" "CROSS_COMPILE=${TRIPLET[$arch]}-")
	[[ ! -f $variables ]] ||
		mapfile -t -O ${#flags[@]} flags < <(grep -v '^#' "$variables")
	[[ $arch == amd64 ]] || target=Image image=arch/arm64/boot/Image

	say "building the $arch debug kernel (about 11 CPU minutes)"
	find "$CACHE" -maxdepth 1 -name "debug-$version-$arch-*" ! -path "$dir" \
		-exec rm -r {} +
	cat "$RIG/debug/"{common,"${KBUILD_ARCH[$arch]}"}.config >"$dir/wanted"
	quietly make -C "$CACHE/$source" O="$build" "${flags[@]}" \
		KCONFIG_ALLCONFIG="$dir/wanted" allnoconfig
	# Kconfig silently overrules a choice that breaks a dependency.
	if missing=$(grep -E '^(# )?CONFIG_' "$dir/wanted" |
		grep -vxFf "$build/.config"); then
		die "Linux $version does not accept: $missing"
	fi
	quietly make -C "$build" "${flags[@]}" -j"$(nproc)" "$target" modules

	cp -r "$RIG/debug/fail_probe" "$build"
	quietly make -C "$build" "${flags[@]}" M="$build/fail_probe" modules

	cp "$build/$image" "$dir/image"
	cp "$build/include/config/kernel.release" "$dir/release"
	mkdir "$dir/modules"
	ln -s "$build" "$dir/build"
	find "$build/" -name '*.ko' -exec cp -t "$dir/modules" {} +
	echo kasan_multi_shot >"$dir/cmdline"
	cat >"$dir/make" <<-EOF
		#!/bin/sh
		exec make -C "$build" ${flags[*]} "\$@"
	EOF
	chmod +x "$dir/make"
}

# debug_kernel VERSION ARCH: print the kernel's folder.
debug_kernel() {
	local name

	[[ $1 == 6.12 ]] || die "the debug kernel is Linux 6.12; leave out --kernel"
	name=debug-$1-$2-$(cd "$RIG/debug" &&
		digest_files . common.config fail_probe "${KBUILD_ARCH[$2]}".*)
	cached "$name" build_debug_kernel "$1" "$2"
	echo "$CACHE/$name"
}
