/* Defines an exported function whose symbol is `name` without redeclaring the toolkit's prototype. One build serves
 * CUDA 12 and 13, whose headers disagree on some signatures and rename others by macro. */
#ifndef INTERPOSER_COMMON_EXPORT_H
#define INTERPOSER_COMMON_EXPORT_H

#define VISIBLE __attribute__((visibility("default")))

#define EXPORT_AS(symbol, type, identifier, parameters)                                                                \
    VISIBLE type identifier parameters __asm__(symbol);                                                                \
    type identifier parameters

#define EXPORT(type, name, parameters) EXPORT_AS(#name, type, export_##name, parameters)

/* For a parameter that has no effect. */
#define IGNORED __attribute__((unused))

#endif
