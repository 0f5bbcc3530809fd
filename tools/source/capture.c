// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "source/capture.h"
#include "source/schema.h"
#include "util/file.h"

#define MAX_MIB 256
#define MAX_BYTES ((size_t)MAX_MIB << 20)
#define MAX_DEPTH 16
/* json-c needs some 800 bytes for an empty object, so bytes are no bound. */
#define MAX_CONTAINERS 750000
#define MAX_VALUES 6000000

/* The most that json-c allocates, with the overhead of malloc(). */
#define BYTES_PER_CONTAINER 1024
#define BYTES_PER_VALUE 256
#define BYTES_PER_BYTE 3 /* a string, and the buffer that doubles to hold it */
#define HEAP_SLACK (1 << 20)

#define UTF8_BOM "\xef\xbb\xbf"

static size_t records_within(const struct model *model, size_t share)
{
	size_t sum = 0;

	for_each_vm(vm, model)
		for_each_vcpu(vcpu, vm)
			sum += vcpu->nr_records < share ? vcpu->nr_records :
							  share;
	return sum;
}

/* Short logs leave their room to the long ones. */
size_t capture_trim_logs(struct model *model)
{
	size_t dropped = 0, share = 0;

	for (size_t step = CAPTURE_MAX_RECORDS; step; step /= 2)
		if (records_within(model, share + step) <= CAPTURE_MAX_RECORDS)
			share += step;
	for_each_vm(vm, model) {
		for_each_vcpu(vcpu, vm) {
			if (vcpu->nr_records <= share)
				continue;
			memmove(vcpu->log, vcpu->log + vcpu->nr_records - share,
				share * sizeof(*vcpu->log));
			dropped += vcpu->nr_records - share;
			vcpu->nr_records = share;
		}
	}
	return dropped;
}

/* Whether the guest wrote 0, and whether KVM kept anything, stays visible. */
static void withhold(u64 *value, u64 *kept)
{
	*value = *value ? WITHHELD_ADDRESS : 0;
	*kept = *kept ? WITHHELD_ADDRESS : 0;
}

static void withhold_in_vcpu(const struct arch *arch, struct vcpu *vcpu)
{
	for_each_reg(reg, vcpu) {
		if (!reg_holds_address(arch, reg->reg))
			continue;
		withhold(&reg->last_write.value, &reg->last_write.kept);
		withhold(&reg->last_refused.value, &reg->last_refused.kept);
	}
	for_each(record, vcpu->log, vcpu->nr_records)
		if (record_is_access(record) &&
		    reg_holds_address(arch, record->reg))
			withhold(&record->value, &record->kept);
}

void capture_withhold_addresses(struct model *model)
{
	for_each_vm(vm, model)
		for_each_vcpu(vcpu, vm)
			withhold_in_vcpu(model_arch(model), vcpu);
}

struct json_size {
	size_t bytes, containers, values;
};

static struct json_size measure(const char *text, size_t length)
{
	struct json_size size = { .bytes = length };
	bool in_string = false;

	for (size_t i = 0; i < length; i++) {
		if (in_string && text[i] == '\\')
			i++;
		else if (text[i] == '"')
			in_string = !in_string;
		else if (!in_string && (text[i] == '{' || text[i] == '['))
			size.containers++;
		else if (!in_string && text[i] == ',')
			size.values++;
	}
	return size;
}

static bool is_too_large(struct json_size size)
{
	return size.bytes > MAX_BYTES || size.containers > MAX_CONTAINERS ||
	       size.values > MAX_VALUES;
}

/*
 * The parser of json-c 0.16 does not report a failed allocation: it returns a
 * part of the document as a success, drops a key, or crashes. So make sure
 * beforehand that the kernel grants as much as the parser can need. The pages
 * are never touched.
 */
static bool has_memory_to_parse(struct json_size size)
{
	size_t need = size.containers * BYTES_PER_CONTAINER +
		      size.values * BYTES_PER_VALUE +
		      size.bytes * BYTES_PER_BYTE + HEAP_SLACK;
	void *room = mmap(NULL, need, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return room != MAP_FAILED && !munmap(room, need);
}

static int fail_no_memory(const char *name)
{
	return fail(
		"out of memory while reading %s; free some, or raise the limit that 'ulimit -v' shows",
		name);
}

static int fail_too_large(const char *name)
{
	return fail(
		"%s is too large: the limits are %d MiB, %s objects and arrays, and %s values; capture one VM at a time",
		name, MAX_MIB, text_count(MAX_CONTAINERS).s,
		text_count(MAX_VALUES).s);
}

int capture_check_size(const char *text)
{
	return is_too_large(measure(text, strlen(text))) ?
		       fail_too_large("the capture") :
		       0;
}

static size_t line_at(const char *text, size_t offset)
{
	size_t line = 1;

	for (size_t i = 0; i < offset; i++)
		line += text[i] == '\n';
	return line;
}

static int fail_foreign(const char *name)
{
	return fail(
		"%s is not a vpmu capture; make one with 'vpmu capture -o FILE'",
		name);
}

static void fail_syntax(const char *name, const char *text, size_t length,
			struct json_tokener *tokener)
{
	enum json_tokener_error error = json_tokener_get_error(tokener);
	size_t line = line_at(text, json_tokener_get_parse_end(tokener));

	if (error == json_tokener_error_depth)
		fail("%s is nested too deep for a vpmu capture: the limit is %d levels",
		     name, MAX_DEPTH);
	else if (!memmem(text, length, CAPTURE_KEY, strlen(CAPTURE_KEY)) &&
		 (error != json_tokener_continue || text[0] != '{'))
		fail("%s is not a vpmu capture: line %zu is not valid JSON (%s); a capture is plain UTF-8, as 'vpmu capture -o FILE' writes it",
		     name, line, json_tokener_error_desc(error));
	else if (error == json_tokener_continue)
		fail("%s is truncated: it ends in line %zu; copy it again",
		     name, line);
	else
		fail("%s is damaged: line %zu is not valid JSON (%s)", name,
		     line, json_tokener_error_desc(error));
}

static struct json_object *parse_json(const char *name, const char *text,
				      size_t length)
{
	struct json_tokener *tokener = must(json_tokener_new_ex(MAX_DEPTH));
	struct json_object *json;

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	errno = 0;
	json = json_tokener_parse_ex(tokener, text, (int)length);
	if (!json || json_tokener_get_parse_end(tokener) < length) {
		/* Another process may have taken the memory meanwhile. */
		if (errno == ENOMEM)
			fail_no_memory(name);
		else if (!json)
			fail_syntax(name, text, length, tokener);
		else /* json-c stops at a NUL, and ignores what follows. */
			fail("%s is damaged: line %zu has a NUL byte", name,
			     line_at(text,
				     json_tokener_get_parse_end(tokener)));
		json_object_put(json);
		json = NULL;
	}
	json_tokener_free(tokener);
	return json;
}

static int check_format(const char *name, struct json_object *json)
{
	struct json_object *format;

	if (!json_object_object_get_ex(json, CAPTURE_KEY, &format))
		return fail_foreign(name);
	if (!json_object_is_type(format, json_type_int) ||
	    json_object_get_int64(format) < 1)
		return fail("%s is damaged: ." CAPTURE_KEY
			    " must be a whole number above 0",
			    name);
	if (json_object_get_int64(format) > CAPTURE_FORMAT)
		return fail(
			"%s is too new: it has format %s, and this vpmu reads up to %d; upgrade vpmu",
			name, json_object_get_string(format), CAPTURE_FORMAT);
	return 0;
}

static const char *find_vcpu_flaw(const struct vcpu *vcpu)
{
	for_each_counter(counter, vcpu)
		if (counter->id >= 64 || counter->width > 64)
			return "a counter's id or width is out of range";
	for_each(history, vcpu->counter_totals, vcpu->nr_counter_totals)
		if (history->id >= 64)
			return "a counter's id is out of range";
	if (vcpu->nr_counters > 64 || vcpu->nr_counter_totals > 64 ||
	    vcpu->nr_regs > 1024)
		return "a vCPU has too many counters or registers";
	for (size_t i = 1; i < vcpu->nr_records; i++)
		if (vcpu->log[i].seq != vcpu->log[i - 1].seq + 1)
			return "a log has a gap";
	return NULL;
}

/* What the module guarantees, and the rest of vpmu relies on. */
static const char *find_flaw(const struct model *model)
{
	const char *flaw = NULL;

	for_each_vm(vm, model) {
		if (model->module == MODULE_LOADED && vm > model->vms &&
		    vm[-1].info.id >= vm->info.id)
			return "the VMs are not in the order of their ids";
		for_each_vcpu(vcpu, vm) {
			if (vcpu > vm->vcpus &&
			    vcpu_compare(vcpu - 1, vcpu) >= 0)
				return "the vCPUs are not in the order of their ids";
			flaw = flaw ?: find_vcpu_flaw(vcpu);
		}
	}
	return flaw;
}

static int read_model(const char *name, struct json_object *json,
		      struct model *model)
{
	char error[SCHEMA_ERROR_SIZE];
	const char *flaw;

	flaw = schema_read(model_schema, json, model, &model->unknown, error) ?
		       find_flaw(model) :
		       error;
	if (flaw)
		return fail("%s is damaged: %s", name, flaw);

	for_each_vm(vm, model) {
		vm->info.pid = vm->process.pid;
		vm->info.ns_pid = vm->process.container_pid ?: vm->process.pid;
		TEXT_COPY(vm->info.comm, vm->process.comm);
		for_each_vcpu(vcpu, vm)
			if (!model_knows_indexes(model))
				vcpu->info.index = vcpu->info.id;
	}
	return 0;
}

int capture_parse(const char *name, const char *text, size_t length,
		  struct model *model)
{
	struct json_object *json;
	struct json_size size;
	int err;

	if (length >= strlen(UTF8_BOM) &&
	    !memcmp(text, UTF8_BOM, strlen(UTF8_BOM))) {
		text += strlen(UTF8_BOM);
		length -= strlen(UTF8_BOM);
	}
	if (!length)
		return fail("%s is empty, not a vpmu capture", name);
	size = measure(text, length);
	if (is_too_large(size))
		return fail_too_large(name);
	if (!has_memory_to_parse(size))
		return fail_no_memory(name);

	json = parse_json(name, text, length);
	if (!json)
		return -1;
	err = check_format(name, json) ?: read_model(name, json, model);
	json_object_put(json);
	return err;
}

int capture_read(const char *path, struct model *model)
{
	bool is_stdin = !strcmp(path, "-");
	const char *name = is_stdin ? "the input" : path;
	size_t length;
	char *text = is_stdin ? file_read_fd(STDIN_FILENO, MAX_BYTES, &length) :
				file_read(path, MAX_BYTES, &length);
	int err;

	if (!text && errno == EFBIG)
		return fail_too_large(name);
	if (!text)
		return fail("cannot read %s: %s", name, strerror(errno));
	err = capture_parse(name, text, length, model);
	free(text);
	return err;
}
