/* JSON values that must be accepted, and texts that must be refused. Each list ends with NULL. */
#ifndef RESTANTE_SUPPORT_JSON_CASES_H
#define RESTANTE_SUPPORT_JSON_CASES_H

extern const char *const json_cases_valid[];
extern const char *const json_cases_invalid[];

#endif
