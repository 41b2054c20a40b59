/* One of everything that a request can point at. */
#ifndef RESTANTE_SYSTEM_RIGHTS_SCENE_H
#define RESTANTE_SYSTEM_RIGHTS_SCENE_H

#include "support/api.h"

/* In its errors and checkpoints, which no client may see. */
#define RIGHTS_INTERNAL "for runners only"

struct rights_scene {
    const char *parts; /* a JSON object, by <word> */
};

/* Made by `owner`. Every name in it starts with `label`, after any kind, and every payload is that
 * label's secret. */
struct rights_scene rights_scene_new(struct caller owner, const char *label);

/* A client's token for the name of its queue, in the workspace of `maker`. */
const char *rights_scene_client(const struct rights_scene *scene, struct caller maker,
                                bool has_its_conversations);

/* Puts in the parts, and " for '. */
const char *rights_scene_fill(const struct rights_scene *scene, const char *form);

#endif
