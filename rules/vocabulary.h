/* What the names of a framework's C++ API mean to the rules. The rows are in rules/frameworks/, and a project adds its
 * own in its configuration. Names are qualified, without template arguments or inline namespaces. */
#ifndef RULES_VOCABULARY_H
#define RULES_VOCABULARY_H

typedef enum {
    MEANS_NOTHING,
    MEANS_NAMESPACE, /* its other functions may wait and may write what they are given, but select no device */
    MEANS_CHECK,     /* checks the status that it is given, or else the last error */

    MEANS_TENSOR,     /* a class that holds memory on some device, whose work goes to the current stream */
    MEANS_DATA,       /* gives a tensor's pointer, or a view that begins with it */
    MEANS_COUNT,      /* gives the number of its elements */
    MEANS_DIMENSION,  /* gives its size along the axis that it is told */
    MEANS_FITS_INT,   /* is true if its elements can be counted in an int */
    MEANS_PROPERTY,   /* gives a number that depends only on the tensor and the arguments */
    MEANS_DESCRIPTOR, /* gives an object that answers MEANS_ON_DEVICE for the tensor */
    MEANS_ON_DEVICE,  /* is true if the memory is a GPU's */

    MEANS_STREAM,         /* a class that converts to cudaStream_t */
    MEANS_CURRENT_STREAM, /* gives it, or an object that stands for it */
    MEANS_STREAM_HANDLE,  /* gives the cudaStream_t of such an object */
    MEANS_DEVICE_GUARD,   /* a class that selects a device for as long as it lives */
    MEANS_SELECT_DEVICE,

    MEANS_ROUNDED_UP_QUOTIENT,
} Meaning;

Meaning vocabulary_find(const char *name);

#endif
