/* The bus's hub. It has a thread of its own, so a long sweep does not make it look dead. */
#ifndef RESTANTE_BUS_HUB_H
#define RESTANTE_BUS_HUB_H

struct hub;

/* NULL, with errno set, if it cannot listen at `path`. */
struct hub *hub_start(const char *path);
void hub_stop(struct hub *hub);

#endif
