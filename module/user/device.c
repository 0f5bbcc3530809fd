// SPDX-License-Identifier: GPL-2.0
/* /dev/vpmu */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "state/info.h"
#include "state/settle.h"
#include "state/snapshot.h"
#include "user/array.h"
#include "user/user.h"

/* A checked request, and what it names. */
struct call {
	struct vpmu_request request;
	struct vpmu_vm *vm;
	struct vpmu_vcpu *v;
};

static int get_status(struct call *call, struct vpmu_array *out)
{
	struct vpmu_status status;

	vpmu_status_read(&status);
	return vpmu_array_append(&out[0], &status);
}

static int list_vms(struct call *call, struct vpmu_array *out)
{
	struct vpmu_vm_info info;
	struct vpmu_vm *vm;
	int ret;

	vpmu_for_each_vm(vm) {
		vpmu_read_vm_info(vm, &info);
		ret = vpmu_array_append(&out[0], &info);
		if (ret) {
			vpmu_vm_put(vm);
			return ret;
		}
		cond_resched();
	}
	return 0;
}

static int list_vcpus(struct call *call, struct vpmu_array *out)
{
	struct vpmu_vcpu_info info;
	struct vpmu_vcpu *v;

	vpmu_for_each_vcpu(v, call->vm) {
		vpmu_read_vcpu_info(v, &info);
		if (vpmu_array_append(&out[0], &info))
			return -EFAULT;
		cond_resched();
	}
	return 0;
}

static int get_filter(struct call *call, struct vpmu_array *out)
{
	struct vpmu_filter_copy *copy = vpmu_read_filter(call->vm);
	struct vpmu_filter_entry entry;
	unsigned int position = 0;
	int ret;

	if (!copy)
		return -ENOMEM;
	ret = vpmu_array_append(&out[0], &copy->filter);
	while (!ret && vpmu_arch_next_filter_entry(copy, &position, &entry)) {
		ret = vpmu_array_append(&out[1], &entry);
		cond_resched();
	}
	kfree(copy);
	return ret;
}

static int get_snapshot(struct call *call, struct vpmu_array *out)
{
	struct vpmu_snapshot *snapshot = vpmu_snapshot_take(
		call->v, call->request.flags, call->request.cursor);
	unsigned int i;
	int ret;

	if (IS_ERR(snapshot))
		return PTR_ERR(snapshot);
	ret = vpmu_array_append(&out[0], &snapshot->pmu);
	for (i = 0; !ret && i < snapshot->nr_counters; i++)
		ret = vpmu_array_append(&out[1], &snapshot->counters[i]);
	kfree(snapshot);
	return ret;
}

static int get_totals(struct call *call, struct vpmu_array *out)
{
	struct vpmu_vcpu_totals *all = &call->v->rec.totals;
	struct vpmu_counter_totals counter;
	struct vpmu_reg_totals reg;
	struct vpmu_totals totals;
	unsigned int i;
	int ret;

	vpmu_totals_read(all, &totals);
	totals.records = vpmu_log_head(&call->v->rec.log);
	ret = vpmu_array_append(&out[0], &totals);
	for (i = 0; i < VPMU_MAX_COUNTERS && !ret; i++) {
		if (vpmu_totals_read_counter(all, i, &counter))
			ret = vpmu_array_append(&out[1], &counter);
	}
	for (i = 0; i < vpmu_nr_regs() && !ret; i++) {
		if (vpmu_totals_read_reg(all, vpmu_reg_in_slot(i), &reg))
			ret = vpmu_array_append(&out[2], &reg);
	}
	return ret;
}

static int get_history(struct call *call, struct vpmu_array *out)
{
	struct vpmu_history_copy *copy = vpmu_read_history(call->v);
	unsigned int i;
	int ret = 0;

	if (IS_ERR(copy))
		return PTR_ERR(copy);
	for (i = 0; i < copy->nr_rows && !ret; i++)
		ret = vpmu_array_append(&out[0], &copy->rows[i]);
	for (i = 0; i < copy->nr_losses && !ret; i++)
		ret = vpmu_array_append(&out[1], &copy->losses[i]);
	for (i = 0; i < copy->nr_holders && !ret; i++)
		ret = vpmu_array_append(&out[2], &copy->holders[i]);
	kfree(copy);
	return ret;
}

static int get_refusals(struct call *call, struct vpmu_array *out)
{
	struct vpmu_refusal refusal;
	unsigned int i;
	int ret = 0;

	for (i = 0; i < VPMU_MAX_REFUSALS && !ret; i++) {
		if (vpmu_refusals_read(&call->v->rec.refusals, i, &refusal))
			ret = vpmu_array_append(&out[0], &refusal);
	}
	return ret;
}

/* A command line can hold secrets, and /proc may be hiding it from the caller. */
static bool may_read_cmdline(struct vpmu_vm *vm)
{
	return __kuid_val(current_euid()) == vm->vmm->uid ||
	       ns_capable_noaudit(&init_user_ns, CAP_SYS_PTRACE);
}

static int read_cmdline(struct call *call, struct vpmu_array *out)
{
	const struct vpmu_cmdline *cmdline;

	/* Pairs with cmpxchg() in vpmu_vm_keep_cmdline(). */
	cmdline = smp_load_acquire(&call->vm->cmdline);
	if (cmdline && may_read_cmdline(call->vm))
		return vpmu_array_append(&out[0], cmdline);
	/* The caller's element is filled up with zeros. */
	return __vpmu_array_append(&out[0], "", 0);
}

static int read_log(struct call *call, struct vpmu_array *out)
{
	struct vpmu_log *log = &call->v->rec.log;
	struct vpmu_cursor cursor;
	struct vpmu_record record;
	int ret;

	ret = vpmu_log_seek(log, &cursor, call->request.cursor);
	while (!ret && out[0].count < out[0].capacity &&
	       vpmu_log_next(log, &cursor, &record)) {
		ret = vpmu_array_append(&out[0], &record);
		cond_resched();
	}
	call->request.cursor = cursor.next;
	call->request.lost = cursor.lost;
	return ret;
}

enum {
	TAKES_VM = BIT(0),
	TAKES_VCPU = BIT(1),
	TAKES_CURSOR = BIT(2),
};

#define INDEX(nr) ((nr)-VPMU_GET_STATUS)

static const struct command {
	int (*run)(struct call *call, struct vpmu_array *out);
	unsigned int nr_outputs;
	unsigned int takes;
	u32 flags;
} commands[] = {
	[INDEX(VPMU_GET_STATUS)] = { get_status, 1 },
	[INDEX(VPMU_LIST_VMS)] = { list_vms, 1 },
	[INDEX(VPMU_LIST_VCPUS)] = { list_vcpus, 1, TAKES_VM },
	[INDEX(VPMU_GET_FILTER)] = { get_filter, 2, TAKES_VM },
	[INDEX(VPMU_GET_SNAPSHOT)] = { get_snapshot, 2, TAKES_VM | TAKES_VCPU,
				       VPMU_REQUEST_NO_IPI |
					       VPMU_REQUEST_NO_WAIT },
	[INDEX(VPMU_GET_TOTALS)] = { get_totals, 3, TAKES_VM | TAKES_VCPU },
	[INDEX(VPMU_READ_LOG)] = { read_log, 1,
				   TAKES_VM | TAKES_VCPU | TAKES_CURSOR },
	[INDEX(VPMU_GET_HISTORY)] = { get_history, 3, TAKES_VM | TAKES_VCPU },
	[INDEX(VPMU_GET_REFUSALS)] = { get_refusals, 1, TAKES_VM | TAKES_VCPU },
	[INDEX(VPMU_GET_CMDLINE)] = { read_cmdline, 1, TAKES_VM },
};

static int check_request(const struct command *command,
			 struct vpmu_request *request)
{
	struct vpmu_array *array = request->out;
	unsigned int i;
	int ret;

	if (request->pad || (request->flags & ~command->flags) ||
	    (request->vm_id && !(command->takes & TAKES_VM)) ||
	    (request->vcpu_id && !(command->takes & TAKES_VCPU)) ||
	    (request->lost && !(command->takes & TAKES_CURSOR)) ||
	    (request->cursor && !(command->takes & TAKES_CURSOR) &&
	     !(request->flags & VPMU_REQUEST_NO_WAIT)))
		return -EINVAL;

	for (i = 0; i < ARRAY_SIZE(request->out); i++, array++) {
		if (i >= command->nr_outputs &&
		    memchr_inv(array, 0, sizeof(*array)))
			return -EINVAL;
		ret = vpmu_array_check(array);
		if (ret)
			return ret;
		array->count = 0;
	}
	return 0;
}

static int fetch_request(struct vpmu_request *request,
			 struct vpmu_request __user *from)
{
	u32 size;
	int ret;

	if (get_user(size, &from->size))
		return -EFAULT;
	if (size < sizeof(*request))
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;
	ret = copy_struct_from_user(request, sizeof(*request), from, size);
	request->size = size;
	return ret;
}

static int run_command(const struct command *command, struct call *call)
{
	int ret = -ENOENT;

	if (!(command->takes & TAKES_VM))
		return command->run(call, call->request.out);

	call->vm = vpmu_vm_get(call->request.vm_id);
	if (!call->vm)
		return -ENOENT;
	call->v = xa_load(&call->vm->vcpus_by_id, call->request.vcpu_id);
	if (call->v || !(command->takes & TAKES_VCPU))
		ret = command->run(call, call->request.out);
	vpmu_vm_put(call->vm);
	return ret;
}

static long device_ioctl(struct file *file, unsigned int nr, unsigned long arg)
{
	struct vpmu_request __user *user = (void __user *)arg;
	unsigned int index = INDEX(nr);
	const struct command *command;
	struct call call = {};
	int ret;

	if (!perfmon_capable())
		return -EPERM;
	if (index >= ARRAY_SIZE(commands))
		return -ENOTTY;
	command = &commands[array_index_nospec(index, ARRAY_SIZE(commands))];

	ret = fetch_request(&call.request, user);
	if (!ret)
		ret = check_request(command, &call.request);
	if (!ret)
		ret = run_command(command, &call);
	if (!ret && copy_to_user(user, &call.request, sizeof(call.request)))
		ret = -EFAULT;
	return ret;
}

/* All that a file remembers is the last change that it has seen. */
static void catch_up(struct file *file)
{
	WRITE_ONCE(file->private_data, (void *)vpmu_notify_arm());
}

static int device_open(struct inode *inode, struct file *file)
{
	if (!perfmon_capable())
		return -EPERM;
	catch_up(file);
	return stream_open(inode, file);
}

static ssize_t device_read(struct file *file, char __user *buffer, size_t size,
			   loff_t *position)
{
	u64 generation;

	if (!perfmon_capable())
		return -EPERM;
	if (size < sizeof(generation))
		return -EINVAL;
	catch_up(file);
	generation = atomic64_read(&vpmu_generation);
	if (copy_to_user(buffer, &generation, sizeof(generation)))
		return -EFAULT;
	return sizeof(generation);
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	unsigned long seen = (unsigned long)READ_ONCE(file->private_data);

	return vpmu_notify_poll(file, table, seen) ? EPOLLIN | EPOLLRDNORM : 0;
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.read = device_read,
	.poll = device_poll,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "vpmu",
	.fops = &device_fops,
	.mode = 0600,
};

int vpmu_device_init(void)
{
	return misc_register(&device);
}

void vpmu_device_exit(void)
{
	misc_deregister(&device);
}
