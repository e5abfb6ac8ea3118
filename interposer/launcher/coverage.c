#include "interposer/launcher/coverage.h"

#include "report/files.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

struct Coverage {
    const RunFile *run;
    Report *report;
    GHashTable *inspected; /* a set of programs' paths */
    bool has_seen_rank;
    bool used_srun;
    guint64 programs;
    guint64 cuda_processes;
    guint64 counters[COUNTER_COUNT];
};

Coverage *coverage_new(const RunFile *run, Report *report) {
    Coverage coverage = {
        .run = run, .report = report, .inspected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return g_memdup2(&coverage, sizeof coverage);
}

void coverage_free(Coverage *coverage) {
    g_hash_table_unref(coverage->inspected);
    g_free(coverage);
}

static bool section_holds(Elf *elf, const char *name, const char *text) {
    size_t names;
    for (Elf_Scn *section = NULL; elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || g_strcmp0(elf_strptr(elf, names, header.sh_name), name) != 0)
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        return data && data->d_buf && memmem(data->d_buf, data->d_size, text, strlen(text));
    }
    return false;
}

/* Stripping leaves the runtime's own error texts, and a program that links the shared one names it. cudaguard
 * itself has these words too. */
static bool embeds_runtime(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    bool embeds =
        elf && !section_holds(elf, ".dynstr", "libcudart.so") && section_holds(elf, ".rodata", "libcuda.so.1") &&
        section_holds(elf, ".rodata", "cudaErrorCudartUnloading") && !section_holds(elf, ".rodata", RUN_VARIABLE);
    elf_end(elf);
    close(file);
    return embeds;
}

static const char *what_needs_shared_runtime(const RunFile *run) {
    if (run->settings.simulate)
        return "--simulate cannot replace it";
    if (run->settings.virtual_gpus)
        return "--virtual-gpus cannot present more devices to it";
    return *run->inject ? "--inject cannot make its calls fail" : NULL;
}

static bool check_runtime(Report *report, const char *path, const char *consequence) {
    if (!embeds_runtime(path))
        return true;
    report_add_gap(report, path,
                   "the CUDA runtime is linked statically, so %s. Relink it with -cudart=shared: for nvcc set "
                   "NVCC_APPEND_FLAGS=-cudart=shared, and for CMake -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared",
                   consequence);
    return false;
}

bool coverage_check_program(const RunFile *run, Report *report, const char *program) {
    const char *consequence = what_needs_shared_runtime(run);
    g_autofree char *found = consequence ? g_find_program_in_path(program) : NULL;
    g_autofree char *path = found ? g_canonicalize_filename(found, NULL) : NULL;
    return !path || check_runtime(report, path, consequence);
}

/* These have their commands run where the library is not loaded. srun does hand it on, to the tasks on this host. */
static void check_delegation(Coverage *coverage, const char *path) {
    static const char *const delegates[] = {"ssh",  "sbatch", "docker", "podman", "kubectl", "systemd-run",
                                            "sudo", "su",     "doas",   "pkexec", NULL};
    coverage->used_srun |= g_str_equal(path_name(path), "srun");
    if (g_strv_contains(delegates, path_name(path)))
        report_add_gap(coverage->report, NULL, "whatever was run through %s: start cudaguard on its far side",
                       path_name(path));
}

void coverage_add_program(Coverage *coverage, const StartRecord *start, const char *path) {
    check_delegation(coverage, path);
    coverage->programs++;
    coverage->has_seen_rank |= start->rank >= 0 && start->rank < start->ranks;
    jobs_add_rank(report_summary(coverage->report)->jobs, start->rank, start->ranks);
    const char *consequence = what_needs_shared_runtime(coverage->run);
    if (!consequence && start->no_cupti)
        consequence = coverage->run->settings.no_cupti
                          ? "with --no-cupti its calls cannot be seen"
                          : "its calls cannot be seen while another tool has taken " INJECTION_VARIABLE;
    if (consequence && g_hash_table_add(coverage->inspected, g_strdup(path)))
        check_runtime(coverage->report, path, consequence);
}

void coverage_add_board(Coverage *coverage, const Board *board) {
    guint64 calls_before = coverage->counters[COUNTER_CALLS];
    for (int slot = 0; slot < BOARD_THREADS; slot++)
        for (int counter = 0; counter < COUNTER_COUNT; counter++)
            coverage->counters[counter] += board->threads[slot].counters[counter];
    coverage->cuda_processes += coverage->counters[COUNTER_CALLS] > calls_before;
    report_add_process(coverage->report, board->process, board->rank);
}

static void check_ranks(const Coverage *coverage) {
    if (coverage->used_srun && !coverage->has_seen_rank)
        report_add_gap(coverage->report, NULL,
                       "the tasks that srun started on other hosts: use srun cudaguard PROGRAM");
    summary_name_unseen_ranks(report_summary(coverage->report));
}

guint64 coverage_finish(Coverage *coverage) {
    Report *report = coverage->report;
    check_ranks(coverage);
    if (!coverage->programs && !coverage->cuda_processes)
        report_add_gap(report, NULL,
                       "the program did not load cudaguard's library: it failed to start, is linked fully statically, "
                       "or is setuid");
    report_count(report, "calls", "CUDA calls checked", coverage->counters[COUNTER_CALLS]);
    report_count(report, "processes", "processes that used CUDA", coverage->cuda_processes);
    if (coverage->run->settings.simulate)
        report_count(report, "kernels_not_executed", "kernels not executed (--simulate)",
                     coverage->counters[COUNTER_KERNELS_NOT_EXECUTED]);
    if (*coverage->run->inject)
        report_count(report, "faults_injected", "calls made to fail (--inject)",
                     coverage->counters[COUNTER_FAULTS_INJECTED]);
    if (*coverage->run->inject && !coverage->counters[COUNTER_FAULTS_INJECTED])
        report_add_gap(report, NULL, "any error path: --inject %s matched no call", coverage->run->inject);
    return coverage->counters[COUNTER_CALLS];
}
