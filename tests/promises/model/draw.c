#include "promises/model/draw.h"

#include <inttypes.h>

#include "promises/model/story.h"

int draw_lane(const char *label, int first, int end)
{
    const int lane = first + dice_roll(end - first);
    story_tell(" %s=%s", label, world_lane_names[lane]);
    return lane;
}

int draw_number(const char *label, int count)
{
    const int number = dice_roll(count);
    story_tell(" %s=%d", label, number);
    return number;
}

bool draw_flag(const char *label, uint32_t percent)
{
    const bool flag = dice_chance(percent);
    if (flag)
        story_tell(" %s", label);
    return flag;
}

struct bytes draw_tag(const char *label, uint32_t percent, int count)
{
    static const char *const tags[] = {"1", "2", "3", "4", "5", "6", "7", "8", "9"};
    if (!dice_chance(percent))
        return (struct bytes){0};
    const char *tag = tags[dice_roll(count)];
    story_tell(" %s=%s", label, tag);
    return bytes_of(tag);
}

int64_t draw_time(const char *label, uint32_t percent, int most)
{
    if (!dice_chance(percent))
        return 0;
    const int seconds = 1 + dice_roll(most);
    story_tell(" %s=%ds", label, seconds);
    return seconds * CLOCK_SECOND;
}

const char *draw_address(const char *label, uint32_t percent)
{
    return dice_chance(percent) ? world_lane_names[draw_lane(label, 0, WORLD_FIRST_CONVERSATION)]
                                : NULL;
}

struct name_list draw_choices(uint32_t percent)
{
    static const char *only[] = {"1"};
    return draw_flag("choices", percent) ? (struct name_list){only, 1} : (struct name_list){0};
}

struct bytes draw_answer(void)
{
    static const char *const answers[] = {"\"1\"", "\"1\"", "\"2\"", "1"};
    const char *answer = answers[dice_roll(4)];
    story_tell(" answer=%s", answer);
    return bytes_of(answer);
}

struct bytes draw_step_name(uint32_t percent)
{
    return draw_tag("step", percent, WORLD_STEP_NAMES);
}

struct bytes draw_usage(uint32_t percent)
{
    static const char *const usages[] = {"{\"n\":1}", "{\"n\":20}"};
    return bytes_of(dice_chance(percent) ? usages[draw_number("usage", 2)] : NULL);
}

struct claim_terms draw_terms(void)
{
    const int64_t max = 1 + draw_number("max-1", 3);
    return (struct claim_terms){.max = max, .lease = draw_time("lease", 50, 6)};
}

/* One statement for each draw, since C does not fix the order within an initializer. */
struct mail draw_mail(void)
{
    struct mail mail = {.to = draw_address("to", 100)};
    mail.from = draw_address("from", 40);
    mail.reply_to = draw_address("replyTo", 30);
    mail.kind = draw_flag("question", 25) ? ITEM_QUESTION : ITEM_MESSAGE;
    if (mail.kind == ITEM_QUESTION)
        mail.choices = draw_choices(25);
    mail.key = draw_tag("key", 30, 2);
    mail.payload = draw_tag("payload", 100, mail.key.data ? 2 : 9);
    mail.delay = draw_time("delay", 15, 6);
    mail.ttl = draw_time("ttl", 30, 12);
    return mail;
}

struct sending_list draw_batch(struct mail *room, int least, int most)
{
    const struct sending_list batch = {room, (size_t)(least + dice_roll(most - least + 1))};
    for (size_t i = 0; i < batch.count; i++) {
        story_tell(" (");
        room[i] = draw_mail();
        story_tell(" )");
    }
    return batch;
}

int64_t draw_item(struct run *run, enum item_kind kind)
{
    struct world *world = &run->world;
    const int reach = dice_chance(80) ? 15 : 150;
    int64_t id = 1;
    for (int tries = dice_chance(90) ? 10 : 1; tries > 0 && world->last_id > 0; tries--) {
        id = world->last_id - dice_roll(reach) % world->last_id;
        const struct world_item *item = world_own_item(world, id);
        if (item && item->kind == kind)
            break;
    }
    story_tell(" item=%" PRId64, id);
    return id;
}

static struct id_receipt draw_receipt_of(struct run *run, bool turns_only)
{
    struct id_receipt receipt = {0};
    for (int tries = dice_chance(turns_only ? 90 : 70) ? 12 : 1; tries > 0; tries--) {
        receipt = run->receipts[dice_roll(RUN_RECEIPTS)];
        const struct world_item *item = world_own_item(&run->world, receipt.item);
        if (item && item->receipt == receipt.nonce && (!turns_only || item->kind == ITEM_TURN) &&
            (item->state != ITEM_DONE || item->ack_is_due) &&
            (!turns_only || item->state != ITEM_CANCELLED ||
             world_lane_of(&run->world, item)->held_until > run->world.now))
            break;
    }
    story_tell(" receipt=%" PRId64 "/%03" PRIx64, receipt.item, receipt.nonce & 0xFFF);
    return receipt;
}

struct id_receipt draw_receipt(struct run *run)
{
    return draw_receipt_of(run, false);
}

struct id_receipt draw_turn_receipt(struct run *run)
{
    return draw_receipt_of(run, true);
}
