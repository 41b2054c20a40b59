# `restante work`, with real programs.
C_TESTS += tests/runner/descendants
C_TESTS += tests/runner/limits
C_TESTS += tests/runner/outcomes
C_TESTS += tests/runner/reruns
C_TESTS += tests/runner/steps
C_TESTS += tests/runner/streaming
C_TESTS += tests/runner/suspending
C_TESTS += tests/runner/waits
C_TESTS += tests/runner/work

RUNNER_SCENE = tests/runner/scene.c tests/runner/scene.h
tests_runner_descendants_SOURCES = tests/runner/descendants.c $(RUNNER_SCENE)
tests_runner_limits_SOURCES = tests/runner/limits.c $(RUNNER_SCENE)
tests_runner_outcomes_SOURCES = tests/runner/outcomes.c $(RUNNER_SCENE)
tests_runner_reruns_SOURCES = tests/runner/reruns.c $(RUNNER_SCENE)
tests_runner_steps_SOURCES = tests/runner/steps.c $(RUNNER_SCENE)
tests_runner_streaming_SOURCES = tests/runner/streaming.c $(RUNNER_SCENE)
tests_runner_suspending_SOURCES = tests/runner/suspending.c $(RUNNER_SCENE)
tests_runner_waits_SOURCES = tests/runner/waits.c $(RUNNER_SCENE)
tests_runner_work_SOURCES = tests/runner/work.c $(RUNNER_SCENE)
