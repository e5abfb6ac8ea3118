/* Which CUDA runtime the program was built for. */
#ifndef INTERPOSER_SIMULATOR_MACHINE_RUNTIME_VERSION_H
#define INTERPOSER_SIMULATOR_MACHINE_RUNTIME_VERSION_H

/* 12 or 13: the two runtimes give some functions different signatures under one name. */
int machine_runtime_major(void);
void machine_note_static_runtime(int version);

#endif
