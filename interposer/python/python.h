/* What the hooks tell the part of the guard that knows Python. It links to no interpreter and no framework: the package
 * _cudaguard finds out how their objects are laid out, and calls the functions of interface.c. */
#ifndef INTERPOSER_PYTHON_PYTHON_H
#define INTERPOSER_PYTHON_PYTHON_H

/* The process sets what SIGPIPE does, as an interpreter does just before it imports site. */
void python_notice_start(void);
/* CUDA has started. */
void python_note_cuda(void);
/* There is a second stream, so that what operators touch matters from now on. */
void python_wake_operators(void);
/* At exit: names a framework whose arrays were not seen. */
void python_check_coverage(void);

#endif
