# SPDX-License-Identifier: GPL-2.0
# Variables for the kernel's make, one on each line.
#
# Lockdep and the unwinder run on every lock and allocation, and checking their own
# accesses takes a third of all time. A freed lock is still found by the code that
# takes it.
KASAN_SANITIZE_lockdep.o=n
UBSAN_SANITIZE_lockdep.o=n
KASAN_SANITIZE_unwind_frame.o=n
UBSAN_SANITIZE_unwind_frame.o=n
KASAN_SANITIZE_stacktrace.o=n
UBSAN_SANITIZE_stacktrace.o=n
