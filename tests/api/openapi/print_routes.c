/* Prints the route table as JSON: {"METHOD path": {"field": whether it is required}}. */
#include <stdio.h>

#include "api/router/routes.h"

int main(void)
{
    struct arena arena = {0};
    json_object *table = json_out_object();
    for (const struct route *route = routes; route->operation; route++) {
        const char *name =
            arena_printf(&arena, "%s %s", route->operation->method, route->operation->path);
        json_object *fields = json_out_add(table, name, json_out_object());
        for (const struct field *field = route->operation->fields; field->name; field++)
            json_out_bool(fields, field->name, field->required);
    }
    struct buffer text = {0};
    json_out_finish(table, &text);
    puts(text.data);
    buffer_free(&text);
    arena_free(&arena);
    return 0;
}
