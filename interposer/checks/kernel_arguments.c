/* host-ptr-to-device, and what a kernel's fault is traced to. A kernel may carry a pointer that it never follows, so a
 * suspect argument is a note until the GPU faults, and a warning where no kernel runs. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/checks/words.h"
#include "interposer/state/address_space.h"
#include "interposer/state/launches.h"
#include "interposer/state/process.h"
#include "interposer/state/status.h"
#include "interposer/state/threads.h"

#include <string.h>

enum { SHARED_WORDS_SEARCHED = 64 };

/* From the weakest to the strongest. */
typedef enum {
    SUSPECT_NONE,
    SUSPECT_NULL,
    SUSPECT_FIELD,
    SUSPECT_WILD,
    SUSPECT_INSIDE,
    SUSPECT_HOST,
    SUSPECT_REPORTED
} Suspicion;

typedef struct {
    Suspicion suspicion;
    Use use;
    Place place;
    StackId upload;
} Suspect;

/* Constants are left out of what is only found in a struct: those are mostly tables of virtual functions. */
static Place pageable_place(uintptr_t word, bool is_typed) {
    if (!(is_typed ? address_is_plausible(word) : address_is_likely(word)) || memory_is_live(memory_at(word)) ||
        memory_is_live(memory_at(word - 1)))
        return PLACE_NOWHERE;
    Place place = address_place_cached(word);
    return place_is_pageable(place) && (is_typed || place != PLACE_CONSTANT) ? place : PLACE_NOWHERE;
}

/* Reading managed memory would move it, so the host's own stores there are searched only when that costs nothing. */
static Suspect search_contents(const Use *use, bool may_read) {
    const Allocation *allocation = use->allocation;
    Suspect suspect = {SUSPECT_INSIDE, *use, PLACE_NOWHERE, 0};
    uintptr_t words[SHARED_WORDS_SEARCHED];
    if (allocation->embedded) {
        for (int i = 0; i < allocation->embedded->count && !suspect.place; i++)
            suspect.place = pageable_place(allocation->embedded->values[i], false);
        suspect.upload = allocation->embedded->stack;
    } else if (may_read && allocation->space == SPACE_MANAGED && memory_size(allocation) <= sizeof words) {
        ssize_t bytes = address_read(words, memory_start(allocation), memory_size(allocation));
        for (ssize_t i = 0; i < bytes / (ssize_t)sizeof *words && !suspect.place; i++)
            suspect.place = pageable_place(words[i], false);
    }
    return suspect.place ? suspect : (Suspect){0};
}

static Suspect judge(const Use *use, bool has_faulted) {
    uintptr_t address = use->touch.address;
    if (memory_is_live(use->allocation))
        return search_contents(use, has_faulted || channel_settings()->simulate);
    if (has_faulted && use->allocation && use->allocation->resource.blamed) /* freed under the kernel */
        return (Suspect){.suspicion = SUSPECT_REPORTED};
    Place place = pageable_place(address, !use->touch.in_field);
    if (place)
        return (Suspect){use->touch.in_field ? SUSPECT_FIELD : SUSPECT_HOST, *use, place, 0};
    if (!use->touch.in_field && !address)
        return (Suspect){.suspicion = SUSPECT_NULL, .use = *use};
    if (!use->touch.in_field && has_faulted && !memory_at(address - 1) && address_place(address) == PLACE_NOWHERE)
        return (Suspect){.suspicion = SUSPECT_WILD, .use = *use};
    return (Suspect){0};
}

static void keep_stronger(Suspect *strongest, Suspect other) {
    if (other.suspicion > strongest->suspicion)
        *strongest = other;
}

static void say_suspect(Draft *draft, const Kernel *kernel, const Suspect *suspect) {
    const Use *use = &suspect->use;
    ChannelSubject subject = {CHANNEL_LAUNCH, use->argument};
#define GETS "kernel '%s' gets " NAMED " as argument %u, "
    if (suspect->suspicion == SUSPECT_FIELD)
        draft_say(draft, subject, GETS "whose field at offset %u points to memory %s", kernel->name, use->touch.address,
                  use->argument, use->field, place_text(suspect->place));
    else if (suspect->suspicion == SUSPECT_INSIDE)
        draft_say(draft, subject, GETS "which holds a pointer to memory %s", kernel->name, use->touch.address,
                  use->argument, place_text(suspect->place));
    else
        draft_say(draft, subject, GETS "which is %s", kernel->name, use->touch.address, use->argument,
                  suspect->suspicion == SUSPECT_NULL ? "null" : place_text(suspect->place));
#undef GETS
    draft_note(draft, suspect->upload, "this copies the host's pointer to the device, but not what it points to");
}

void check_kernel_arguments(Call *call) {
    Suspect suspect = {0};
    for (const Use *use = call->uses; call->work == API_LAUNCH && use < call->uses + call->use_count; use++)
        if (!memory_is_live(use->allocation) || use->allocation->embedded || use->allocation->space == SPACE_MANAGED)
            keep_stronger(&suspect, judge(use, false));
    const Failure *failure = &call->thread->failed_allocation;
    bool never_got = suspect.suspicion == SUSPECT_NULL && failure->status && failure->is_injected;
    if ((!suspect.place && !never_got) || call_owner(call) != OWNER_PROGRAM)
        return;
    Draft *draft = never_got ? draft_of(call, RULE_UNALLOCATED_PTR, SEVERITY_ERROR)
                             : draft_of(call, RULE_HOST_PTR_TO_DEVICE,
                                        channel_settings()->skips_kernels ? SEVERITY_WARNING : SEVERITY_NOTE);
    if (!draft)
        return;
    say_suspect(draft, call->launch.kernel, &suspect);
    if (never_got)
        draft_note(draft, failure->stack, "this %s was made to fail, and the program carried on",
                   failure->function->name);
    draft_send(draft);
}

static Suspect search_launch(const PastLaunch *past) {
    Suspect strongest = {0};
    for (int i = 0; past->kernel && i < past->kernel->parameter_count; i++) {
        const KernelParameter *parameter = &past->kernel->parameters[i];
        bool is_typed = parameter->kind == PARAMETER_POINTER;
        for (size_t at = 0;
             (is_typed || parameter->kind == PARAMETER_OPAQUE) && at + sizeof(void *) <= parameter->size &&
             parameter->offset + at + sizeof(void *) <= past->bytes;
             at += sizeof(void *)) {
            Use use = {.touch.in_field = !is_typed, .argument = (uint16_t)(i + 1), .field = (uint16_t)at};
            memcpy(&use.touch.address, (const char *)past->arguments + parameter->offset + at, sizeof(void *));
            use.allocation = memory_at(use.touch.address);
            keep_stronger(&strongest, judge(&use, true));
        }
    }
    return strongest;
}

/* Those that nothing has waited for; failing that, the newest. */
static bool may_have_faulted(const PastLaunch *past, unsigned age) {
    return age == 0 || !order_is_complete(past->moment);
}

static void report_fault(Call *call, const PastLaunch *culprit, const Suspect *suspect) {
    RuleId rule = suspect->place                               ? RULE_HOST_PTR_TO_DEVICE
                  : suspect->suspicion                         ? RULE_UNALLOCATED_PTR
                  : call->status == cudaErrorMisalignedAddress ? RULE_MISALIGNED_POINTER
                                                               : RULE_API_ERROR;
    const char *status = status_name(call->status, call->function->family);
    Draft *draft = draft_at(culprit->stack, rule, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_escalate(draft, SEVERITY_NOTE);
    if (suspect->suspicion)
        say_suspect(draft, culprit->kernel, suspect);
    else
        draft_say(draft, (ChannelSubject){0}, "kernel '%s' failed with %s",
                  culprit->kernel ? culprit->kernel->name : "in a graph", status);
    draft_note(draft, call_stack(call), "the GPU faulted, as this %s found", call->function->name);
    const PastLaunch *past;
    for (unsigned age = 0; !suspect->suspicion && (past = launches_back(age)); age++)
        if (past->stack != culprit->stack && may_have_faulted(past, age))
            draft_note(draft, past->stack, "it may also have been this one; CUDA_LAUNCH_BLOCKING=1 tells them apart");
    draft->finding.status = status;
    draft->finding.thread = culprit->thread;
    draft->finding.device = culprit->device;
    draft_send(draft);
}

void check_kernel_fault(Call *call) {
    const PastLaunch *culprit = launches_back(0), *past;
    bool is_explained = process.fault || call->explained;
    Suspect strongest = {0};
    for (unsigned age = 0; !is_explained && (past = launches_back(age)); age++) {
        if (!may_have_faulted(past, age))
            continue;
        is_explained = past->explained;
        Suspect suspect = call->status == cudaErrorIllegalAddress ? search_launch(past) : (Suspect){0};
        if (suspect.suspicion && suspect.suspicion >= strongest.suspicion) {
            strongest = suspect;
            culprit = past;
        }
    }
    if (!is_explained && culprit && strongest.suspicion != SUSPECT_REPORTED)
        report_fault(call, culprit, &strongest);
    call->explained = is_explained || culprit;
}

void check_unexecuted_arguments(const Submission *submission) {
    const PastLaunch *launch = &submission->launch;
    Suspect suspect = search_launch(launch);
    Draft *draft = suspect.place
                       ? draft_of_submission(submission, launch->stack, RULE_HOST_PTR_TO_DEVICE, SEVERITY_WARNING)
                       : NULL;
    if (!draft)
        return;
    draft_escalate(draft, SEVERITY_NOTE);
    say_suspect(draft, launch->kernel, &suspect);
    draft_send(draft);
}

static RuleId rule_of_stray(uintptr_t address, const Allocation *allocation, const Suspect *suspect) {
    enum { NULL_REACH = 1 << 28 }; /* of an index into a null pointer */
    if (allocation)
        return memory_is_live(allocation) ? RULE_WRONG_DEVICE_PTR : RULE_USE_AFTER_FREE;
    if (place_is_pageable(address_place(address)))
        return RULE_HOST_PTR_TO_DEVICE;
    if (address < NULL_REACH)
        return RULE_UNALLOCATED_PTR;
    return suspect->place                       ? RULE_HOST_PTR_TO_DEVICE
           : suspect->suspicion == SUSPECT_WILD ? RULE_UNALLOCATED_PTR
                                                : RULE_API_ERROR;
}

static void say_stray(Draft *draft, const Executed *kernel, uintptr_t address, const Allocation *allocation) {
    RuleId rule = draft->finding.rule;
    const char *where = rule == RULE_USE_AFTER_FREE       ? "in memory that has been released"
                        : rule == RULE_WRONG_DEVICE_PTR   ? "in memory of another device"
                        : rule == RULE_HOST_PTR_TO_DEVICE ? place_text(address_place(address))
                        : rule == RULE_UNALLOCATED_PTR    ? "reached from a null pointer"
                                                          : "in no memory that it can reach";
    draft_say(draft, (ChannelSubject){0}, "kernel '%s' accesses 0x%" PRIxPTR ", which is %s", kernel->name, address,
              where);
    if (allocation)
        draft_story(draft, &allocation->resource);
}

/* The simulator knows the address that a card would fault on, and so the rule. */
void check_stray_access(const Executed *kernel, const Incident *incident) {
    const PastLaunch *launch = kernel->submission ? &kernel->submission->launch : NULL;
    const Allocation *allocation = memory_at(incident->address);
    if ((launch && launch->explained) || (allocation && !memory_is_live(allocation) && allocation->resource.blamed))
        return;
    Suspect suspect = launch && !allocation ? search_launch(launch) : (Suspect){0};
    RuleId rule = rule_of_stray(incident->address, allocation, &suspect);
    Draft *draft = draft_of_submission(kernel->submission, launch_stack(kernel), rule, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_escalate(draft, SEVERITY_NOTE);
    bool is_unset = suspect.suspicion == SUSPECT_NULL || suspect.suspicion == SUSPECT_WILD;
    if (launch && (rule == RULE_HOST_PTR_TO_DEVICE ? suspect.place : rule == RULE_UNALLOCATED_PTR && is_unset))
        say_suspect(draft, launch->kernel, &suspect);
    else
        say_stray(draft, kernel, incident->address, allocation);
    note_access(draft, kernel, incident);
    draft_send(draft);
}
