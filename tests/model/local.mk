C_TESTS += tests/model/model
tests_model_model_SOURCES = \
	tests/model/admin_rules.c \
	tests/model/agent_operations.c \
	tests/model/child_rules.c \
	tests/model/conversation_rules.c \
	tests/model/draw.c \
	tests/model/draw.h \
	tests/model/journal_operations.c \
	tests/model/journal_rules.c \
	tests/model/lease_rules.c \
	tests/model/limit_rules.c \
	tests/model/mail_rules.c \
	tests/model/model.c \
	tests/model/operations.h \
	tests/model/operator_operations.c \
	tests/model/output_rules.c \
	tests/model/question_rules.c \
	tests/model/rules.h \
	tests/model/run.c \
	tests/model/run.h \
	tests/model/story.c \
	tests/model/story.h \
	tests/model/suspension_rules.c \
	tests/model/team_rules.c \
	tests/model/transcript_rules.c \
	tests/model/turn_operations.c \
	tests/model/turn_rules.c \
	tests/model/world.c \
	tests/model/world.h
tests_model_model_LDADD = $(PROOF_LINK)
