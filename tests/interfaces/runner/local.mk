# `restante work`, with real programs.
C_TESTS += tests/interfaces/runner/descendants
C_TESTS += tests/interfaces/runner/limits
C_TESTS += tests/interfaces/runner/outcomes
C_TESTS += tests/interfaces/runner/reruns
C_TESTS += tests/interfaces/runner/steps
C_TESTS += tests/interfaces/runner/streaming
C_TESTS += tests/interfaces/runner/suspending
C_TESTS += tests/interfaces/runner/waits
C_TESTS += tests/interfaces/runner/work

RUNNER_SCENE = tests/interfaces/runner/scene.c tests/interfaces/runner/scene.h
tests_interfaces_runner_descendants_SOURCES = tests/interfaces/runner/descendants.c $(RUNNER_SCENE)
tests_interfaces_runner_limits_SOURCES = tests/interfaces/runner/limits.c $(RUNNER_SCENE)
tests_interfaces_runner_outcomes_SOURCES = tests/interfaces/runner/outcomes.c $(RUNNER_SCENE)
tests_interfaces_runner_reruns_SOURCES = tests/interfaces/runner/reruns.c $(RUNNER_SCENE)
tests_interfaces_runner_steps_SOURCES = tests/interfaces/runner/steps.c $(RUNNER_SCENE)
tests_interfaces_runner_streaming_SOURCES = tests/interfaces/runner/streaming.c $(RUNNER_SCENE)
tests_interfaces_runner_suspending_SOURCES = tests/interfaces/runner/suspending.c $(RUNNER_SCENE)
tests_interfaces_runner_waits_SOURCES = tests/interfaces/runner/waits.c $(RUNNER_SCENE)
tests_interfaces_runner_work_SOURCES = tests/interfaces/runner/work.c $(RUNNER_SCENE)
