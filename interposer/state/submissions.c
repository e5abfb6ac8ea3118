#include "interposer/state/submissions.h"

#include "interposer/state/storage.h"

enum { MOST_PARTS = 64, MOST_STRETCHES = 1 << 15 };

static Submission *kept[SUBMISSIONS_KEPT];
static uint64_t count;
static uint64_t settled; /* all before this are complete */

bool submissions_are_executed(void) {
    return channel_settings()->simulate && !channel_settings()->skips_kernels;
}

static uint64_t oldest_kept(void) {
    return count > SUBMISSIONS_KEPT ? count - SUBMISSIONS_KEPT : 0;
}

static Submission *at(uint64_t serial) {
    return kept[serial % SUBMISSIONS_KEPT];
}

static void note_unordered(Submission *submission, const Timeline *timeline) {
    settled = settled > oldest_kept() ? settled : oldest_kept();
    while (settled < count && order_is_complete(at(settled)->launch.moment))
        settled++;
    for (uint64_t serial = settled; serial < count; serial++)
        if (!order_precedes(at(serial)->launch.moment, timeline))
            submission->unordered[serial % SUBMISSIONS_KEPT / 64] |= UINT64_C(1) << serial % 64;
}

Submission *submissions_add(Call *call, Moment moment) {
    Submission *submission = storage_take(sizeof *submission), **place = &kept[count % SUBMISSIONS_KEPT];
    launches_describe(&submission->launch, call, moment);
    submission->references = 1;
    note_unordered(submission, moment.timeline);
    submissions_release(*place);
    submission->serial = count++;
    return *place = submission;
}

static size_t part_bytes(size_t stretches) {
    return sizeof(Part) + stretches * sizeof(Stretch);
}

static void drop_oldest_part(Submission *submission) {
    Part **link = &submission->parts;
    while ((*link)->next)
        link = &(*link)->next;
    storage_give(*link, part_bytes((*link)->count));
    *link = NULL;
    submission->part_count--;
}

const Part *submissions_add_part(Submission *submission, const Completion *completion) {
    const WorkFootprint *footprint = &completion->footprint;
    size_t stretches = footprint->count < MOST_STRETCHES ? footprint->count : MOST_STRETCHES;
    if (!stretches)
        return NULL;
    if (submission->part_count == MOST_PARTS)
        drop_oldest_part(submission);
    Part *part = storage_take(part_bytes(stretches));
    bool lacks_flags = stretches < footprint->count && footprint->stretches[footprint->count - 1].deed >= DEED_POLLS;
    *part = (Part){submission->parts, completion->symbol != NULL, lacks_flags, completion->place, stretches};
    memcpy(part->stretches, footprint->stretches, stretches * sizeof(Stretch));
    submission->part_count++;
    return submission->parts = part;
}

void submissions_release(Submission *submission) {
    if (!submission || --submission->references)
        return;
    for (Part *part = submission->parts, *next; part; part = next) {
        next = part->next;
        storage_give(part, part_bytes(part->count));
    }
    storage_give(submission, sizeof *submission);
}

static bool are_unordered(const Submission *earlier, const Submission *later) {
    return later->serial - earlier->serial <= SUBMISSIONS_KEPT &&
           later->unordered[earlier->serial % SUBMISSIONS_KEPT / 64] >> earlier->serial % 64 & 1;
}

bool parts_are_unordered(const Part *one, const Part *other) {
    if (one->place.serial < other->place.serial)
        return parts_are_unordered(other, one);
    uint64_t gap = one->place.serial - other->place.serial - 1;
    return gap < 64 && one->place.unordered >> gap & 1;
}

const Submission *submissions_next_rival(const Submission *submission, const Submission *previous) {
    for (uint64_t serial = previous ? previous->serial + 1 : oldest_kept(); serial < count; serial++) {
        const Submission *other = at(serial);
        if (other->parts && other != submission &&
            (serial < submission->serial ? are_unordered(other, submission) : are_unordered(submission, other)))
            return other;
    }
    return NULL;
}
