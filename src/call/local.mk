noinst_LIBRARIES += libcall.a
libcall_a_SOURCES = \
	src/call/call.c src/call/call.h \
	src/call/decode.c src/call/decode.h \
	src/call/field.h \
	src/call/operation.h \
	src/call/schema.c src/call/schema.h \
	src/call/shape.c src/call/shape.h

CALL_LINK = libcall.a $(COORDINATOR_LINK)
