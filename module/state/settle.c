// SPDX-License-Identifier: GPL-2.0
/* Looking at counters, and handing what is seen to the account. */
#include "state/holders.h"
#include "state/settle.h"

bool vpmu_keeps_history __read_mostly;

static void settle(struct vpmu_vcpu *v, unsigned int id,
		   const struct vpmu_look *look, unsigned int how)
{
	struct vpmu_account *account = &v->rec.account;
	struct vpmu_shadow *shadow = vpmu_shadow(account, id);
	bool stolen = look->cause == VPMU_CAUSE_STOLEN;

	if (look->event && shadow->enables == VPMU_ENABLED) {
		vpmu_totals_set_stolen(&v->rec.totals, id, stolen);
		if (unlikely(stolen) && !shadow->stolen)
			vpmu_find_holders(&account->history, look->event,
					  shadow->sound_ns,
					  account->tick_ns - look->stolen_ns);
	}
	vpmu_account_settle(account, id, look, how);
}

void vpmu_settle_look(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
		      unsigned int id, const struct vpmu_look *look,
		      unsigned int how)
{
	struct vpmu_account *account = &v->rec.account;

	if (vpmu_steady_settle(account, id, look, how, &vcpu->stat.exits) ||
	    !READ_ONCE(vpmu_keeps_history))
		return;
	raw_write_seqcount_begin(&account->history.seq);
	vpmu_account_tick(account, vcpu->stat.exits);
	settle(v, id, look, how);
	raw_write_seqcount_end(&account->history.seq);
}

void vpmu_settle(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu, unsigned long ids,
		 unsigned int how)
{
	struct vpmu_account *account = &v->rec.account;
	struct vpmu_look look;

	if (!ids || !READ_ONCE(vpmu_keeps_history))
		return;
	raw_write_seqcount_begin(&account->history.seq);
	vpmu_account_tick(account, vcpu->stat.exits);
	for (; ids; ids &= ids - 1) {
		vpmu_arch_look(vcpu, &v->rec.totals, __ffs(ids), &look);
		settle(v, __ffs(ids), &look, how);
	}
	raw_write_seqcount_end(&account->history.seq);
}

void vpmu_settle_all(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu)
{
	struct vpmu_account *account = &v->rec.account;
	unsigned long ids = account->enabled;

	if (!READ_ONCE(vpmu_keeps_history))
		return;
	if (unlikely(account->unsettled) || (v->vm->mediated && account->used))
		ids = U64_MAX;
	account->unsettled = false;
	vpmu_account_read_clock(account);
	if (ids)
		vpmu_settle(v, vcpu, ids & vpmu_arch_counters(vcpu), 0);
}

void vpmu_settle_in_interrupt(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu)
{
	/* The guest has run, though KVM may not have counted the exit yet. */
	v->rec.account.exits = vcpu->stat.exits - 1;
	vpmu_settle_all(v, vcpu);
}

void vpmu_settle_unsteady(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu)
{
	unsigned int i;

	vpmu_settle_all(v, vcpu);
	for (i = 0; i < VPMU_MAX_COUNTERS; i++)
		v->rec.account.shadows[i].steady = NULL;
}

void __vpmu_guest_has_read(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu,
			   unsigned int id)
{
	struct vpmu_account *account = &v->rec.account;

	if (unlikely(account->stopped))
		vpmu_settle(v, vcpu, account->stopped & BIT(id), 0);
	if (likely(!vpmu_shadow(account, id)->altered))
		return;
	raw_write_seqcount_begin(&account->history.seq);
	vpmu_account_used(account, id);
	raw_write_seqcount_end(&account->history.seq);
}

void vpmu_note_gain(struct vpmu_vcpu *v, unsigned int id, enum vpmu_cause cause)
{
	struct vpmu_account *account = &v->rec.account;

	raw_write_seqcount_begin(&account->history.seq);
	vpmu_account_loss(account, id, cause, VPMU_LOSS_GAINED, 1);
	raw_write_seqcount_end(&account->history.seq);
}

void vpmu_settle_and_forget(struct vpmu_vcpu *v, struct kvm_vcpu *vcpu)
{
	struct vpmu_account *account = &v->rec.account;

	vpmu_settle_all(v, vcpu);
	raw_write_seqcount_begin(&account->history.seq);
	vpmu_account_forget(account);
	raw_write_seqcount_end(&account->history.seq);
}

struct vpmu_history_copy *vpmu_read_history(struct vpmu_vcpu *v)
{
	if (!READ_ONCE(vpmu_keeps_history))
		return ERR_PTR(-EOPNOTSUPP);
	return vpmu_account_read(&v->rec.account, !READ_ONCE(v->vm->died_ns)) ?:
		       ERR_PTR(-ENOMEM);
}
