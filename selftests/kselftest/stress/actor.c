// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdio.h>
#include <sys/klog.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stress.h"

#define PROGRESS_LIFETIMES 100
#define MIN_NAP_US 2000
#define NAPS_IN_A_LIFE 12
#define SYSLOG_ACTION_READ_ALL 3

struct shared *shared;

pid_t spawn(void (*actor)(u64 seed), u64 seed)
{
	pid_t pid;

	fflush(NULL);
	pid = MUST(fork());
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	actor(seed);
	_exit(0);
}

/* With exception-trace on, the kernel has said where the process crashed. */
static void show_end_of_kernel_log(void)
{
	static char text[4096];
	char *rest = text;

	MUST(klogctl(SYSLOG_ACTION_READ_ALL, text, sizeof(text) - 1));
	while (rest && *rest)
		printf("# %s\n", strsep(&rest, "\n"));
}

void reap(pid_t pid)
{
	int status;

	MUST(waitpid(pid, &status, 0));
	if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL) {
		show_end_of_kernel_log();
		die("process %d died of signal %d", pid, WTERMSIG(status));
	}
	if (WIFEXITED(status) && WEXITSTATUS(status))
		die("process %d failed", pid);
}

void nap(void)
{
	u64 limit =
		MIN_NAP_US + READ_ONCE(shared->life_ns) / 1000 / NAPS_IN_A_LIFE;
	u64 random = now_ns();

	usleep(limit / 2 + random_below(&random, limit));
}

static bool nap_unless(bool done)
{
	siginfo_t info = {};

	MUST(waitid(P_ALL, 0, &info, WEXITED | WNOHANG));
	if (info.si_pid)
		die("process %d ended early", info.si_pid);
	if (!done)
		nap();
	return done;
}

/* A full run under emulation takes long. */
static void show_progress(u64 lifetimes)
{
	static u64 shown;

	if (lifetimes < shown + PROGRESS_LIFETIMES)
		return;
	shown = lifetimes;
	printf("# so far %llu VMs and %llu guest writes\n", lifetimes,
	       READ_ONCE(shared->writes));
	fflush(stdout);
}

void allow_vms(u64 count)
{
	u64 goal = READ_ONCE(shared->lifetimes) + count;

	if (goal > shared->allowed_launches)
		WRITE_ONCE(shared->allowed_launches, goal);
}

void let_vms_pass(u64 count)
{
	u64 start = READ_ONCE(shared->lifetimes);

	show_progress(start);
	/* One more goes on beside whatever the caller does next. */
	allow_vms(count + 1);
	for (u64 n = 1; n <= count; n++)
		WAIT_FOR(nap_unless(READ_ONCE(shared->lifetimes) >= start + n));
}

static bool a_vm_is_alive(void)
{
	allow_vms(1);
	return READ_ONCE(shared->vms_alive);
}

void let_a_vm_start(void)
{
	WAIT_FOR(nap_unless(a_vm_is_alive()));
}
