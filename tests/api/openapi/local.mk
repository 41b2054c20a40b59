SLOW_TESTS += tests/api/openapi/fields.sh tests/api/openapi/routes.mjs tests/api/openapi/replies.mjs
EXTRA_DIST += tests/api/openapi/document.mjs tests/api/openapi/redocly.yaml

check_PROGRAMS += tests/api/openapi/print_routes
tests_api_openapi_print_routes_LDADD = $(API_LINK)

# It reads the replies that those tests record.
tests/api/openapi/replies.log: $(addsuffix .log,$(filter tests/api/system/% tests/api/turns/% tests/interfaces/cli/% tests/promises/drills/% tests/promises/isolation/%,$(C_TESTS)))
