SLOW_TESTS += tests/python/behaviours.py tests/python/habits.py tests/python/package.py \
	tests/python/team.py tests/python/guest.py tests/python/runner.py tests/python/steps.py
EXTRA_DIST += tests/python/harness.py tests/python/relay.py tests/python/scene.py \
	tests/python/behaviour.py tests/python/behaviours_network.py tests/python/behaviours_outcomes.py \
	tests/python/either.py tests/python/stage.py tests/python/crash_worker.py \
	tests/python/behaviours_calls.py tests/python/behaviours_requests.py \
	tests/python/behaviours_worker.py tests/python/steps_in_python.py \
	tests/python/steps_anywhere.py tests/python/steps_at_length.py tests/python/steps_with_a_server.py \
	tests/support/python.sh tests/bench/turns.py examples/team \
	clients/python/README.md clients/python/generate.py clients/python/pyproject.toml \
	clients/python/src

PY_LOG_COMPILER = $(LOG_COMPILER) $(srcdir)/tests/support/python.sh

GENERATED += clients/python/src/restante/types.py clients/python/src/restante/_calls.py
generated/clients/python/src/restante/types.py: generated/docs/openapi.yaml clients/python/generate.py
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	    /usr/bin/python3 $(srcdir)/clients/python/generate.py generated/docs/openapi.yaml $(@D)
generated/clients/python/src/restante/_calls.py: generated/clients/python/src/restante/types.py
