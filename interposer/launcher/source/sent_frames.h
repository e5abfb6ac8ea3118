/* Frames that a process sends as text, since they have no address: Python's, and those inside a simulated kernel. */
#ifndef INTERPOSER_LAUNCHER_SOURCE_SENT_FRAMES_H
#define INTERPOSER_LAUNCHER_SOURCE_SENT_FRAMES_H

#include "report/finding.h"

#include <stdbool.h>

/* An array that keeps such frames, and frees them. */
GPtrArray *sent_frames_new(void);
/* Appends an Address for each frame in the text, which lasts as long as `owner`. Python's frames of cudaguard's own, or
 * of no source, are left out. */
void sent_frames_read(GPtrArray *owner, const char *text, bool is_python, GArray *addresses);

#endif
