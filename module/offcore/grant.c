// SPDX-License-Identifier: GPL-2.0
/* Which VMs get the registers, and when that may change. */
#include <linux/module.h>

#include "discover.h"
#include "emulator.h"
#include "offcore.h"

#define MAX_PIDS 256
#define MAX_VCPUS_LIMIT 4096
#define SEPARATORS ", \t\r\n"
#define EXPIRY_PERIOD HZ

/* It holds the pids themselves, so a reused number is another process. */
struct grant {
	bool all;
	unsigned int nr_pids;
	struct pid *pids[MAX_PIDS];
};

static unsigned int max_vcpus = 256;
module_param(max_vcpus, uint, 0444);
MODULE_PARM_DESC(max_vcpus, "Most vCPUs that all granted VMs may have");

/* The probes are attached exactly while there is a grant. */
static DEFINE_MUTEX(grant_lock);
static struct grant __rcu *granted;
/* During a change, a VM must be named by this one too. */
static const struct grant __rcu *proposed;
static const struct grant nothing;
static struct grant *asked_at_load;
static enum {
	LOADING,
	LOADED,
	UNLOADING
} phase;

static bool names(const struct grant *grant, const struct vpmu_vm *vm)
{
	unsigned int i;

	for (i = 0; grant && i < grant->nr_pids; i++) {
		if (grant->pids[i] == vm->vmm)
			return true;
	}
	return grant && grant->all;
}

static bool covers(struct vpmu_vm *vm)
{
	const struct grant *next =
		rcu_dereference_check(proposed, !preemptible());

	return !vm->mediated && READ_ONCE(vm->nr_vcpus) <= max_vcpus &&
	       (!next || names(next, vm)) &&
	       names(rcu_dereference_check(granted, !preemptible()), vm);
}

static const struct vpmu_emulator emulator = { .covers = covers };

/* In this order: once another vCPU has got @vm admitted, it may no longer fit. */
bool offcore_may_admit(struct vpmu_vm *vm)
{
	return (covers(vm) && vpmu_vm_fits(vm, max_vcpus)) ||
	       READ_ONCE(vm->emulator);
}

bool offcore_admit(struct vpmu_vm *vm)
{
	return READ_ONCE(vm->emulator) ||
	       (covers(vm) && vpmu_vm_rely_on(vm, THIS_MODULE, max_vcpus));
}

static void free_grant(struct grant *grant)
{
	while (grant && grant->nr_pids)
		put_pid(grant->pids[--grant->nr_pids]);
	kfree(grant);
}

static int add_word(struct grant *grant, const char *word)
{
	struct task_struct *task;
	int nr;

	if (!strcasecmp(word, "all")) {
		grant->all = true;
		return 0;
	}
	if (kstrtoint(word, 10, &nr) || nr <= 0) {
		pr_err("vms: \"%*pE\" is neither a pid nor \"all\"\n",
		       (int)strnlen(word, 32), word);
		return -EINVAL;
	}
	if (grant->nr_pids == MAX_PIDS) {
		pr_err("vms: more than %d pids; use \"all\"\n", MAX_PIDS);
		return -E2BIG;
	}

	rcu_read_lock();
	task = pid_task(find_vpid(nr), PIDTYPE_PID);
	if (task)
		grant->pids[grant->nr_pids++] =
			get_task_pid(task, PIDTYPE_TGID);
	rcu_read_unlock();
	if (!task)
		pr_err("vms: no process has the pid %d; see \"vpmu list\"\n",
		       nr);
	return task ? 0 : -ESRCH;
}

/* NULL for a text that grants nothing. */
static struct grant *parse_grant(const char *text)
{
	struct grant *grant = kzalloc(sizeof(*grant), GFP_KERNEL);
	char *copy = kstrdup(text, GFP_KERNEL), *rest = copy, *word;
	int ret = grant && copy ? 0 : -ENOMEM;

	while (!ret && (word = strsep(&rest, SEPARATORS))) {
		if (*word)
			ret = add_word(grant, word);
	}
	kfree(copy);
	if (!ret && (grant->all || grant->nr_pids))
		return grant;
	free_grant(grant);
	return ERR_PTR(ret);
}

/* Whether @grant suits the VMs that live now. */
static int check_vms(const struct grant *grant)
{
	unsigned int nr_vcpus = 0;
	struct vpmu_vm *vm;
	int ret = 0;

	vpmu_for_each_vm(vm) {
		if (ret || READ_ONCE(vm->died_ns))
			continue;
		if (names(grant, vm) && vm->mediated) {
			pr_err("pid %d has a mediated vPMU, which has no host events to give a mask to\n",
			       pid_nr(vm->vmm));
			ret = -EOPNOTSUPP;
		} else if (names(grant, vm)) {
			nr_vcpus += READ_ONCE(vm->nr_vcpus);
		} else if (READ_ONCE(vm->emulator)) {
			pr_err("the guest of pid %d relies on the registers; stop that VM first\n",
			       pid_nr(vm->vmm));
			ret = -EBUSY;
		}
	}
	if (!ret && nr_vcpus > max_vcpus) {
		pr_err("these VMs have %u vCPUs, and max_vcpus is %u; load the module with a higher one\n",
		       nr_vcpus, max_vcpus);
		ret = -ENOSPC;
	}
	return ret;
}

static struct grant *current_grant(void)
{
	return rcu_dereference_protected(granted, lockdep_is_held(&grant_lock));
}

static void expire(struct work_struct *work);
static DECLARE_DELAYED_WORK(expiry_work, expire);

static int replace_grant(struct grant *old, struct grant *new)
{
	int ret;

	/* No VM that is about to lose its grant may start relying on it. */
	rcu_assign_pointer(proposed, new ?: &nothing);
	synchronize_rcu();
	ret = check_vms(new);
	if (!ret && new && !old)
		ret = offcore_attach(max_vcpus);
	if (!ret)
		rcu_assign_pointer(granted, new);
	synchronize_rcu();
	RCU_INIT_POINTER(proposed, NULL);
	synchronize_rcu();

	if (!ret && old && !new)
		offcore_detach();
	return ret;
}

/* Takes over @new. */
static int change_grant(struct grant *new)
{
	struct grant *old = current_grant();
	int ret;

	/* Check first: a mere proposal already turns guests away. */
	ret = vpmu_scan() ?: check_vms(new) ?: replace_grant(old, new);
	free_grant(ret ? new : old);
	if (current_grant())
		schedule_delayed_work(&expiry_work, EXPIRY_PERIOD);
	return ret;
}

static bool lives(struct pid *pid)
{
	bool found;

	rcu_read_lock();
	found = pid_task(pid, PIDTYPE_TGID);
	rcu_read_unlock();
	return found;
}

static bool has_expired(const struct grant *grant)
{
	bool needed = grant->all;
	struct vpmu_vm *vm;
	unsigned int i;

	for (i = 0; i < grant->nr_pids; i++)
		needed |= lives(grant->pids[i]);
	if (needed)
		return false;
	/* A child of the VMM can keep its VM alive. */
	vpmu_for_each_vm(vm)
		needed |= READ_ONCE(vm->emulator) && !READ_ONCE(vm->died_ns);
	return !needed;
}

/* Once the named processes are gone, other VMs need not pay for the probes. */
static void expire(struct work_struct *work)
{
	struct grant *grant;

	mutex_lock(&grant_lock);
	grant = phase == LOADED ? current_grant() : NULL;
	if (grant && has_expired(grant))
		change_grant(NULL);
	else if (grant && !grant->all)
		schedule_delayed_work(&expiry_work, EXPIRY_PERIOD);
	mutex_unlock(&grant_lock);
}

static int set_vms(const char *text, const struct kernel_param *param)
{
	struct grant *grant = parse_grant(text);
	int ret = 0;

	if (IS_ERR(grant))
		return PTR_ERR(grant);
	mutex_lock(&grant_lock);
	if (phase == LOADED) {
		ret = change_grant(grant);
		grant = NULL;
	} else if (phase == LOADING) {
		swap(asked_at_load, grant);
	} else {
		ret = -ENODEV;
	}
	mutex_unlock(&grant_lock);
	free_grant(grant);
	return ret;
}

static int get_vms(char *buffer, const struct kernel_param *param)
{
	struct grant *grant;
	unsigned int i;
	int length = 0;

	mutex_lock(&grant_lock);
	grant = current_grant();
	if (grant && grant->all)
		length = sysfs_emit(buffer, "all");
	for (i = 0; grant && !grant->all && i < grant->nr_pids; i++) {
		if (lives(grant->pids[i]))
			length += sysfs_emit_at(buffer, length, "%s%d",
						length ? "," : "",
						pid_vnr(grant->pids[i]));
	}
	mutex_unlock(&grant_lock);
	return length + sysfs_emit_at(buffer, length, "\n");
}

/* Also called if loading fails before the module's own code has run. */
static void free_vms(void *arg)
{
	free_grant(asked_at_load);
}

static const struct kernel_param_ops vms_ops = {
	.set = set_vms,
	.get = get_vms,
	.free = free_vms,
};
module_param_cb(vms, &vms_ops, NULL, 0644);
MODULE_PARM_DESC(vms,
		 "Pids of the VMMs whose guests get the registers, or all");

static int set_missed(const char *text, const struct kernel_param *param)
{
	return -EPERM;
}

static int get_missed(char *buffer, const struct kernel_param *param)
{
	unsigned long missed;

	mutex_lock(&grant_lock);
	missed = offcore_missed();
	mutex_unlock(&grant_lock);
	return sysfs_emit(buffer, "%lu\n", missed);
}

static const struct kernel_param_ops missed_ops = {
	.set = set_missed,
	.get = get_missed,
};
module_param_cb(missed, &missed_ops, NULL, 0444);
MODULE_PARM_DESC(missed,
		 "Probe hits that were missed; each may have been a #GP");

static int __init offcore_init(void)
{
	int ret;

	if (!max_vcpus || max_vcpus > MAX_VCPUS_LIMIT) {
		pr_err("max_vcpus=%u: give 1 to %u\n", max_vcpus,
		       MAX_VCPUS_LIMIT);
		return -EINVAL;
	}
	ret = offcore_check_host();
	if (ret)
		return ret;

	mutex_lock(&grant_lock);
	if (asked_at_load)
		ret = change_grant(asked_at_load);
	asked_at_load = NULL;
	phase = ret ? UNLOADING : LOADED;
	mutex_unlock(&grant_lock);
	if (!ret)
		vpmu_set_emulator(&emulator);
	return ret;
}
module_init(offcore_init);

/* No VM relies on the module, and none can start to: it cannot be pinned. */
static void __exit offcore_exit(void)
{
	struct grant *grant;

	vpmu_set_emulator(NULL);
	mutex_lock(&grant_lock);
	phase = UNLOADING;
	grant = current_grant();
	if (grant)
		offcore_detach();
	RCU_INIT_POINTER(granted, NULL);
	mutex_unlock(&grant_lock);
	free_grant(grant);
	cancel_delayed_work_sync(&expiry_work);
}
module_exit(offcore_exit);

MODULE_DESCRIPTION("Gives chosen KVM guests Intel's OFFCORE_RSP registers");
MODULE_LICENSE("GPL");
