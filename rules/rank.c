#include "rules/rank.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *rank;
    const char *size;
    const char *job;
    const char *step;
} Launcher;

/* Launchers nest, and the inner ones come first: mpirun and torchrun inherit the variables of Slurm or Flux. */
static const Launcher launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", NULL},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", NULL, NULL},
    {"MVP_COMM_WORLD_RANK", "MVP_COMM_WORLD_SIZE", NULL, NULL},
    {"PMI_RANK", "PMI_SIZE", NULL, NULL},
    {"RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID", NULL},
    {"PMIX_RANK", "PMIX_SIZE", "PMIX_NAMESPACE", NULL},
    {"PALS_RANKID", NULL, "PALS_APID", NULL},
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", NULL, NULL},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID", NULL},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID"},
};
static const Launcher *const launchers_end = launchers + sizeof launchers / sizeof *launchers;

static const char *text_of(const char *variable) {
    const char *text = variable ? getenv(variable) : NULL;
    return text ? text : "";
}

/* -1 for anything but a number. */
static int number_of(const char *variable) {
    const char *text = text_of(variable);
    size_t digits = strspn(text, "0123456789");
    return digits && digits < 10 && !text[digits] ? (int)strtol(text, NULL, 10) : -1;
}

static const Launcher *innermost_launcher(void) {
    for (const Launcher *launcher = launchers; launcher < launchers_end; launcher++)
        if (number_of(launcher->rank) >= 0)
            return launcher;
    return NULL;
}

/* PMIx gives a rank but seldom a size. That is then asked of whoever else gave the same rank. */
static int size_of_job(const Launcher *launcher, int rank) {
    for (; launcher < launchers_end; launcher++)
        if (number_of(launcher->rank) == rank && number_of(launcher->size) > rank)
            return number_of(launcher->size);
    /* A batch script is task 0 too, but its SLURM_NTASKS only says how many tasks it may start. */
    int is_task = number_of("SLURM_PROCID") == rank && (rank > 0 || !*text_of("SLURM_JOB_ID"));
    return is_task && number_of("SLURM_NTASKS") > rank ? number_of("SLURM_NTASKS") : 0;
}

int rank_from_environment(int *ranks) {
    const Launcher *launcher = innermost_launcher();
    int rank = launcher ? number_of(launcher->rank) : -1;
    *ranks = launcher ? size_of_job(launcher, rank) : 0;
    return rank;
}

void rank_job_name(char *name, size_t size) {
    const Launcher *launcher = innermost_launcher();
    const char *job = text_of(launcher ? launcher->job : NULL), *step = text_of(launcher ? launcher->step : NULL);
    (void)snprintf(name, size, "%s%s%s", job, *step ? "." : "", step);
}
