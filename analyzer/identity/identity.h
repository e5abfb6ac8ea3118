/* Digests of this build's sources, made by build_identity.cmake. Cached and exported data is valid only for the code
 * that made it. */
#ifndef ANALYZER_IDENTITY_IDENTITY_H
#define ANALYZER_IDENTITY_IDENTITY_H

extern const char frontend_identity[]; /* of the code that decides a file's IR */
extern const char analyzer_identity[]; /* of the code that decides a program's findings */

#endif
