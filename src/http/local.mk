noinst_LIBRARIES += libhttp.a
libhttp_a_SOURCES = \
	src/http/exchange.c src/http/exchange.h \
	src/http/fcgi.c src/http/fcgi.h \
	src/http/headers.c src/http/headers.h \
	src/http/listener.c src/http/listener.h \
	src/http/sse.c src/http/sse.h \
	src/http/url.c src/http/url.h

HTTP_LINK = libhttp.a $(FCGI_LIBS) $(EV_LIBS)
