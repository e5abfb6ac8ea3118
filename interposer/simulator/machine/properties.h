/* The simulated card, and where cudaDeviceProp keeps each attribute in CUDA 12 and in CUDA 13. */
#ifndef INTERPOSER_SIMULATOR_MACHINE_PROPERTIES_H
#define INTERPOSER_SIMULATOR_MACHINE_PROPERTIES_H

#include "interposer/simulator/machine/machine.h"

#define CARD_NAME "cudaguard simulated GPU"
#define CARD_MEMORY ((size_t)80 << 30)
enum { CARD_ARCHITECTURE = 90, WARP = 32 };

/* The runtime and the driver number attributes alike. One that the table lacks is 0. */
int card_attribute(int attribute, int device);
void card_uuid(char uuid[16], int device);
void card_properties(void *properties, int runtime_major, int device);

/* Turns the properties of device 0, real or simulated, into those of `device`. */
void properties_distinguish(void *properties, int runtime_major, int device);

#endif
