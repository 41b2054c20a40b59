/* Random arguments. Most are likely to mean something; some are stale, or another workspace's. */
#ifndef RESTANTE_MODEL_DRAW_H
#define RESTANTE_MODEL_DRAW_H

#include "operations/sending.h"
#include "promises/model/run.h"
#include "promises/proof/dice.h"

/* Each tells the story what it drew, after `label` if it takes one. */

/* From `first` up to but not including `end`. */
int draw_lane(const char *label, int first, int end);
int draw_number(const char *label, int count);
bool draw_flag(const char *label, uint32_t percent);

/* With a chance of `percent`, one of the first `count` tags; otherwise absent. */
struct bytes draw_tag(const char *label, uint32_t percent, int count);

/* With a chance of `percent`, 1 to `most` seconds; otherwise 0. */
int64_t draw_time(const char *label, uint32_t percent, int most);

/* An address, with a chance of `percent`; otherwise NULL. */
const char *draw_address(const char *label, uint32_t percent);

/* With a chance of `percent`, the list that holds only WORLD_CHOICE; otherwise empty. */
struct name_list draw_choices(uint32_t percent);

/* WORLD_CHOICE, or something else. */
struct bytes draw_answer(void);

/* Each with a chance of `percent`; otherwise absent. */
struct bytes draw_step_name(uint32_t percent);
struct bytes draw_usage(uint32_t percent);

struct claim_terms draw_terms(void);
struct mail draw_mail(void);

/* `room` holds `most`. */
struct sending_list draw_batch(struct mail *room, int least, int most);

/* A recent item's id, most often of that kind. */
int64_t draw_item(struct run *run, enum item_kind kind);

/* A recent receipt, most often one that stands. The second is most often a turn's. */
struct id_receipt draw_receipt(struct run *run);
struct id_receipt draw_turn_receipt(struct run *run);

#endif
