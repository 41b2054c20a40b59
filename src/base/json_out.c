#include "base/json_out.h"

#include "base/memory.h"

json_object *json_out_object(void)
{
    return memory_checked(json_object_new_object());
}

json_object *json_out_array(void)
{
    return memory_checked(json_object_new_array());
}

/* To json-c a NULL child is the value null. */
static void attach(json_object *parent, const char *key, json_object *child)
{
    const unsigned flags = JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT;
    const int failed = key ? json_object_object_add_ex(parent, key, child, flags)
                           : json_object_array_add(parent, child);
    memory_checked(failed ? NULL : parent);
}

json_object *json_out_add(json_object *parent, const char *key, json_object *child)
{
    attach(parent, key, memory_checked(child));
    return child;
}

void json_out_null(json_object *parent, const char *key)
{
    attach(parent, key, NULL);
}

void json_out_bool(json_object *parent, const char *key, bool value)
{
    json_out_add(parent, key, json_object_new_boolean(value));
}

void json_out_int(json_object *parent, const char *key, int64_t value)
{
    json_out_add(parent, key, json_object_new_int64(value));
}

void json_out_text(json_object *parent, const char *key, const char *text)
{
    json_out_bytes(parent, key, bytes_of(text));
}

void json_out_bytes(json_object *parent, const char *key, struct bytes text)
{
    if (text.data)
        json_out_add(parent, key, json_object_new_string_len(text.data, (int)text.size));
}

void json_out_names(json_object *parent, const char *key, const struct name_list *names)
{
    json_object *array = json_out_add(parent, key, json_out_array());
    for (size_t i = 0; i < names->count; i++)
        json_out_text(array, NULL, names->at[i]);
}

static int print_verbatim(json_object *string, struct printbuf *out, int level, int flags)
{
    (void)level;
    (void)flags;
    return printbuf_memappend(out, json_object_get_string(string),
                              json_object_get_string_len(string));
}

void json_out_raw(json_object *parent, const char *key, struct bytes json)
{
    if (!json.data)
        return;
    json_object *string = json_object_new_string_len(json.data, (int)json.size);
    json_object_set_serializer(json_out_add(parent, key, string), print_verbatim, NULL, NULL);
}

void json_out_finish(json_object *value, struct buffer *out)
{
    struct bytes text;
    text.data = json_object_to_json_string_length(
        value, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE, &text.size);
    memory_checked(text.data ? value : NULL);
    buffer_add(out, text);
    json_object_put(value);
}
