/* The temporary folder, which is the working directory while the benchmark runs. */
#ifndef RESTANTE_BENCH_FOLDER_H
#define RESTANTE_BENCH_FOLDER_H

#include "base/buffer.h"

/* The output of the program that was started last. It is shown if the run fails. */
#define FOLDER_LOG "server.log"

/* Makes the folder under `parent`, and returns inside it in a new process. The old process waits
 * for that one and all that it started, however they end, then removes the folder and exits. */
void folder_enter(const char *parent);

/* Harmless if there is nothing at `path`. */
void folder_remove(const char *path);

/* Writes out what is still in the page cache, so that a trial does not pay for the one before. */
void folder_flush(void);

/* The median milliseconds to overwrite 4 KiB and sync it, as a commit does. */
double folder_time_sync(void);

/* Replaces what is in `text`. False if the file cannot be read. */
bool folder_read(const char *path, struct buffer *text);

#endif
