extends: [recommended-strict]
telemetry: off
rules:
  info-license: off # the project has none yet
  no-ambiguous-paths: error
