/* The file that node_exporter's textfile collector reads. */
#ifndef RESTANTE_SWEEPER_TEXTFILE_H
#define RESTANTE_SWEEPER_TEXTFILE_H

#include "base/bytes.h"

/* Replaces it in one step, readable by all. False, with errno set, on failure. */
bool textfile_write(const char *path, struct bytes text);

#endif
